"""Values that look made up, and stand near words of logging in, though no name is bound to them."""

import re
from collections.abc import Iterator

from moot.patterns import lazy
from moot.redact.documents import is_document
from moot.redact.literals import Looks, looks
from moot.redact.untracked import is_code_or_record
from moot.redact.views import Span
from moot.repo.file_types import is_secret_file

# A digit beside a letter or a sign is rare in code, and nearly every such value has one.
_DIGIT = lazy(r"\d(?<=[A-Za-z!@#$%^&*_-]\d)|\d[!@#$%*]")
_PART = lazy(r"[\w!@#$%^&*+-]{0,300}+", re.A)
_PASSWORD = lazy(r"(?=.*[a-z]{2})(?=.*[A-Z])(?=.*[!#$%^&@])[^\W_][^_+]{7,39}")
_NO_PASSWORD = lazy(r"%[\dA-F]{2}|&&|\d#[A-Za-z-]{4,}$|\w@[a-z]+$")
_LOGGING_IN = lazy(
    r"(?i)pass(?:w|phrase|\b)|pwd|secret|secure|cred|auth(?!or\b)|log ?in|sign(?:\(| in)|admin|root"
    r"|connect|key(?:s\b|store)|jwt|hmac|cipher|fernet|crypt|hook|bind|community|sql|redis|ldap"
)
_UNLOCKS = lazy(r"(?i)token|key\b|cookie|session|bearer|account|wallet|licen[cs]e|dsn|sig\w*=|seed")
_NAMED = lazy(
    r"(?i)pass(?:w|phrase|code|\b)|\bpw|pwd|secret|cred|log ?in|community|psk|wi-?fi|wpa|unlock"
    r"|kennwort|contrase|mot de passe|senha|wachtwoord|has[lł]o|l[oö]senord|пароль|密码|パスワード"
)
_NO_SECRET = lazy(
    r"(?i)(?:sha\d*|hash|digest|sum|integrity|commit|public|pub|(?<![a-z])u?u?id|(?-i:Id)|nonce"
    r"|etag|print|h1|base64|name|user|host|rev|ref|version|image|address|site|cache|idempotency|arn)"
    r"[\w-]{0,6}\W{0,6}$"
)
_BYTES = lazy(r"0x[\dA-Fa-f]{2}(?:,\s*+0x[\dA-Fa-f]{2}){15,63}+(?!,\s*0x)")
_COLUMN = lazy(r"(?i)\W*(?:\w+[ _])?(?:pass(?:word|phrase)?|pwd?|secret|api.?(?:key|token))\W*")
_LONGEST_HEADING = 300


def nearby(text: str, path: str) -> Iterator[Span]:
    done, is_code = 0, is_code_or_record(path, b"") and not is_document(path)
    while digit := _DIGIT.search(text, done):
        at = digit.start()
        start = at - _length(text[max(at - 300, done) : at][::-1])
        done = max(at + _length(text[at : at + 300]), digit.end())
        if done - start >= 8 and _is_secret(text, (start, done), path, is_code):
            yield start, done
    for found in _BYTES.finditer(text):
        before = text[max(found.start() - 120, 0) : found.start()]
        if re.search(r"(?i)key|secret|psk", before) and "pub" not in before.lower():
            yield found.span()
    if path.lower().endswith((".csv", ".tsv")) or is_document(path):
        yield from _columns(text, {".csv": ",", ".tsv": "\t"}.get(path[-4:].lower(), "|"))


def _columns(text: str, sign: str) -> Iterator[Span]:
    """The cells under a heading that names a secret."""
    names, secret = list[str](), list[int]()
    for line in re.finditer(".+", text) if sign in text else ():
        cells = line[0].split(sign)
        if len(cells) != len(names):
            names = cells if len(cells) > 1 and len(line[0]) < _LONGEST_HEADING else []
            secret = [n for n, name in enumerate(names) if _COLUMN.fullmatch(name)]
            continue
        for column in secret:
            value = cells[column].strip(' `"*')
            if " " not in value and looks(value, names[column]):
                at = text.index(value, line.start() + sum(map(len, cells[:column])) + column)
                yield at, at + len(value)


def _length(text: str) -> int:
    return found.end() if (found := _PART.match(text)) else 0


def _is_secret(text: str, span: Span, path: str, is_code: bool) -> bool:
    """The plainer the words around it, the less it must look like a secret."""
    start, end = span
    value, before = text[start:end], text[max(start - 120, 0) : start]
    after = text[end : end + 60].partition("\n")[0]
    if (
        re.match(r"[(\[./\\]\S|=\w", after)
        or before.endswith((".", "\\"))
        or value.startswith("-")
        or re.fullmatch(r"[a-z]+\d*(?:_[a-z]+\d*)+", value)
        or _NO_SECRET.search(before[-30:])
        or not (strength := looks(value, ""))
    ):
        return False
    if _PASSWORD.fullmatch(value) and not _NO_PASSWORD.search(value):
        return strength >= Looks.MIXED and bool(_LOGGING_IN.search(before + after))
    # The line above counts if it opens a list or a call, of which the value is the first part.
    line = before.rstrip(" \n-\"'").rpartition("\n")[2]
    if strength is Looks.RANDOM and len(value) >= 20:
        is_key = _LOGGING_IN.search(line) or _UNLOCKS.search(line) or _NAMED.search(line)
        return bool(is_key or is_secret_file(path)) and not _NO_SECRET.match(value[:7])
    is_whole = before[-1:] in "\"'`" and after[:1] == before[-1:]
    is_value = is_whole or not (is_code or before.endswith("/") or re.match(r" ?[:=]", after))
    is_told = _NAMED.search(line[-60:]) or (is_secret_file(path) and not after)
    return bool(is_value and is_told) and strength >= Looks.MIXED and "_" not in value
