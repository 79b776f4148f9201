"""The one place where bytes become text, and the small things done to text everywhere."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from moot.errors import InputError
from moot.patterns import lazy

MAX_INPUT_BYTES = 1_000_000

# With a second Latin code page among them, a lone £ or ï would be read as another letter.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1251", "koi8-r", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_ESCAPES = lazy(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_CONTROLS = lazy("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def encoding_of(data: bytes) -> str:
    # Nearly every file is UTF-8, and is spared the import and the statistics.
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return "utf-8"
    import chardet

    guesses = chardet.detect_all(data, include_encodings=_ENCODINGS)
    # A short text can fit two code pages equally well.
    best = max(guesses, key=lambda g: (g["confidence"], g["encoding"] == "Windows-1252"))
    return best["encoding"] or "cp1252"


def is_binary(data: bytes) -> bool:
    # Most formats have a zero word in their header, and are spared the statistics.
    if any(data[at : at + 4] == b"\0\0\0\0" for at in range(0, 16, 4)):
        return True
    return b"\0" in data and (decode(data[:4096]) is None or decode(data) is None)


def decode(data: bytes) -> str | None:
    """Text with `\\n` line ends and no byte-order mark. None if binary."""
    text = data.decode(encoding_of(data), errors="replace").removeprefix("\ufeff")
    if "\0" in text:
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode_input(data: bytes, what: str, limit: int = MAX_INPUT_BYTES) -> str:
    """Decode something that the user supplied, or say why it is refused."""
    if len(data) > limit:
        raise InputError(f"{what} is over the limit of {limit:,} bytes. Give a shorter one.")
    text = decode(data)
    if text is None:
        raise InputError(f"{what} is not text. Save it as plain text, in UTF-8.")
    return text


def read_text(path: Path, what: str = "file", limit: int = MAX_INPUT_BYTES) -> str:
    """Read a file that the user named. `what` says which kind, for the error."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}.") from error
    return decode_input(data, f"The {what} {path}", limit)


def printable(text: str) -> str:
    """Without escape sequences, control characters and direction overrides."""
    return _CONTROLS.sub("", _ESCAPES.sub("", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shortened(text: str, most: int) -> str:
    """At most `most` characters, the last of them an ellipsis if any were dropped."""
    return text if len(text) <= most else text[: most - 1] + "…"


def fold(text: str) -> str:
    """For comparing what people type: no letter case, no accents, single spaces."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def slug(text: str, most: int = 48) -> str:
    """Lower-case ASCII words joined by hyphens: safe in a file name. May be empty."""
    spelled = re.sub(r"(?<=\w)#", " sharp ", fold(text).replace("++", "pp"))
    whole = "-".join(re.findall(r"[a-z0-9]+", spelled))
    return whole if len(whole) <= most else whole[: most + 1].rsplit("-", 1)[0][:most]


def count_tokens(text: str) -> int:
    """An estimate that needs no tokeniser, and errs high on prose."""
    return (len(text.encode(errors="replace")) * 2 + 6) // 7


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listing(items: Iterable[str], last: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    *most, final = list(items) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def some(names: Sequence[str], most: int = 8) -> str:
    """A `listing` of the first few, and a count of the others."""
    more = [f"{len(names) - most:,} more"] if len(names) > most else []
    return listing([*map(one_line, names[:most]), *more])


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint to append to an error, or nothing."""
    close = get_close_matches(word, list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def ends(text: str, most: int | None) -> str:
    """The start and the end of a long text. A summary or an error mostly comes last."""
    if most is None or len(text) <= most:
        return text
    return f"{text[: most // 3]}\n[… {len(text) - most:,} characters …]\n{text[most // 3 - most :]}"
