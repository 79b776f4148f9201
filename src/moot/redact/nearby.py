"""Values that look made up, and stand near words of logging in, though no name is bound to them."""

import re
from collections.abc import Iterator

from moot.patterns import lazy
from moot.redact.bindings import matched
from moot.redact.documents import is_document
from moot.redact.literals import Looks, looks
from moot.redact.untracked import is_source
from moot.redact.views import Span
from moot.repo.file_types import is_secret_file, weight

# A digit beside a letter or a sign is rare in code, and nearly every such value has one.
_DIGIT = lazy(r"\d(?<=[A-Za-z!@#$%^&*_-]\d)|\d[!@#$%*]")
_PART = lazy(r"[\w!@#$%^&*+-]{0,300}+", re.A)
_PASSWORD = lazy(r"(?=.*[a-z]{2})(?=.*[A-Z])(?=.*[!#$%^&@])[^\W_][^_+]{7,39}")
_MADE_UP = lazy(r"(?=.*[a-z]\d+[a-zA-Z]|.*[A-Z]).{8,40}")
_KEY = lazy(r"(?=.*[a-z])(?=.*[A-Z])(?!.*[A-Z][a-z]{5})[^\W_][\w-]{23,79}")
# A flag, a public key, a variable, or the name of a test, a class or an algorithm.
_A_NAME = lazy(
    r"^(?:-|AAAA|Test[A-Z_]|[a-z]+\d*(?:_[a-z]+\d*)+$)|(?i:^password\d$|sha\d|md5|kdf|sql|(?:en|de)crypt)"
    r"|(?:Key|Error|Hasher|Type)$"
)
_NO_PASSWORD = lazy(r"%[\dA-F]{2}|&&|\d#[A-Za-z-]{4,}$|\w@[a-z]+$")
_LOGGING_IN = lazy(
    r"(?i)pass(?:w|phrase|\b)|pwd|secret|secure|cred|auth(?!or\b)|log ?in|sign(?:\(| in)|admin|root"
    r"|connect|key(?:s\b|store)|jwt|hmac|cipher|fernet|crypt|hook|bind|community|sql|redis|ldap"
)
_UNLOCKS = lazy(r"(?i)token|key\b|cookie|session|bearer|account|wallet|licen[cs]e|dsn|sig\w*=|seed")
_NAMED = lazy(
    r"(?i)pass(?:w|phrase|code|\b)|\bpw|pwd|secret|cred|log ?in|community|psk|wi-?fi|wpa|unlock"
    r"|recovery|\.sign\(|cookie_?parser|net user|\bclave"
    r"|kennwort|contrase|mot de passe|senha|wachtwoord|has[lł]o|l[oö]senord|пароль|密码|パスワード"
)
_NO_SECRET = lazy(
    r"(?i)(?:sha\d*|hash|digest|sum|integrity|commit|public|pub|(?<![a-z])(?:u?u?id|pk)|(?-i:Id)|nonce"
    r"|etag|print|h1|base64|name|user|host|rev|ref|version|image|address|site|cache|idempotency|arn)"
    r"[\w-]{0,6}\W{0,6}$"
)
_BYTES = lazy(r"0x[\dA-Fa-f]{2}(?:,\s*+0x[\dA-Fa-f]{2}){15,63}+(?!,\s*0x)")
_COLUMN = lazy(r"(?i)\W*(?:\w+[ _])?(?:pass(?:word|phrase)?|pwd?|secret|api.?(?:key|token))\W*")
_LONGEST_HEADING = 300


def nearby(text: str, path: str) -> Iterator[Span]:
    done, is_code = 0, is_source(path)
    while digit := _DIGIT.search(text, done):
        at = digit.start()
        start = at - matched(_PART, text[max(at - 300, done) : at][::-1])
        done = max(at + matched(_PART, text[at : at + 300]), digit.end())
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


def _is_secret(text: str, span: Span, path: str, is_code: bool) -> bool:
    """The plainer the words around it, the less it must look like a secret."""
    start, end = span
    value = text[start:end]
    before, after = text[max(start - 120, 0) : start], text[end : end + 60].partition("\n")[0]
    is_whole = before[-1:] in "\"'`" and after[:1] == before[-1:]
    is_value = is_whole or not (is_code or before.endswith("/") or re.match(r" ?[:=]", after))
    # Formulas such as `a**2*b**3` end here. A mathematical library has them by the 100,000.
    if not (is_value or len(value) >= 20 or _PASSWORD.fullmatch(value)):
        return False
    if _A_NAME.search(value) or (strength := looks(value, "")) < Looks.MIXED:
        return False
    is_part = re.match(r"[(\[./\\]\S|=\w", after) or before.endswith((".", "\\"))
    if is_part or _NO_SECRET.search(before[-30:]):
        return False
    if _PASSWORD.fullmatch(value) and _LOGGING_IN.search(before + after):
        return not _NO_PASSWORD.search(value)
    # The line above counts if it opens a list or a call, of which the value is the first part.
    line = before.rstrip(" \n-\"'").rpartition("\n")[2]
    is_told = any(words.search(f"{line} {after}") for words in (_LOGGING_IN, _NAMED))
    if strength is Looks.RANDOM and len(value) >= 20:
        is_told = is_told or bool(_UNLOCKS.search(line + after)) or is_secret_file(path)
        is_key = is_told or (is_value and _KEY.fullmatch(value) and weight(path) > 0.35)
        return bool(is_key) and not _NO_SECRET.match(value[:7])
    if not is_value or "_" in value:
        return False
    if _NAMED.search(line[-60:]) or (is_secret_file(path) and not after):
        return True
    if is_whole:
        return bool(is_told and re.search(r"\(.*,$", line) and _MADE_UP.fullmatch(value))
    is_argument = re.search(r" -[a-zA-Z]$", line) or (is_told and re.search(r"\w:$", line))
    return bool(is_argument and _MADE_UP.fullmatch(value))
