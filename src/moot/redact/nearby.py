"""Values that look made up, and stand near words of logging in, though no name is bound to them."""

import re
from collections.abc import Iterator

from moot.patterns import lazy
from moot.redact.literals import Looks, looks
from moot.redact.views import Span

# A digit after a letter or a sign is rare in code, and nearly every such value has one.
_DIGIT = lazy(r"\d(?<=[A-Za-z!@#$%^&*]\d)|\d[!@#$%*]")
_PART = lazy(r"[\w!@#$%^&*+-]{0,300}+", re.A)
_PASSWORD = lazy(r"(?=.*[a-z]{2})(?=.*[A-Z])(?=.*[!#$%^&@])[^\W_][^_+]{7,39}")
_NO_PASSWORD = lazy(r"%[\dA-F]{2}|&&|\d#[A-Za-z-]{4,}$")
_KEY = lazy(r"(?=.*[a-z])(?=.*[A-Z])\w[\w+-]{19,}")
_LOGGING_IN = lazy(
    r"(?i)pass(?:w|phrase|\b)|pwd|secret|secure|cred|auth(?!or\b)|log ?in|sign(?:\(| in)|admin|root"
    r"|connect|key(?:s\b|store)|jwt|hmac|cipher|fernet|crypt|hook|bind|community|sql|redis|ldap"
)
_NO_SECRET = lazy(
    r"(?i)(?:sha\d*|hash|digest|sum|integrity|commit|public|(?<![a-z])id|nonce|etag|print|h1|base64)"
    r"\w{0,4}\W{0,6}$"
)


def nearby(text: str) -> Iterator[Span]:
    done = 0
    while digit := _DIGIT.search(text, done):
        at = digit.start()
        start = at - _length(text[max(at - 300, done) : at][::-1])
        done = max(at + _length(text[at : at + 300]), digit.end())
        if done - start >= 8 and _is_secret(text, start, done):
            yield start, done


def _length(text: str) -> int:
    return found.end() if (found := _PART.match(text)) else 0


def _is_secret(text: str, start: int, end: int) -> bool:
    value, before = text[start:end], text[max(start - 120, 0) : start]
    after = text[end : end + 60].partition("\n")[0]
    if (
        re.match(r"[(\[./\\]\S|=\w", after)
        or before.endswith((".", "\\"))
        or _NO_SECRET.search(before)
    ):
        return False
    if _PASSWORD.fullmatch(value) and not _NO_PASSWORD.search(value):
        return looks(value, "") >= Looks.MIXED and bool(_LOGGING_IN.search(before + after))
    # The line above counts if it opens a list or a call, of which the value is the first part.
    line = before.rstrip(" \n-\"'").rpartition("\n")[2]
    is_key = _KEY.fullmatch(value) and _LOGGING_IN.search(line) and not _NO_SECRET.match(value[:7])
    return bool(is_key) and looks(value, "") is Looks.RANDOM
