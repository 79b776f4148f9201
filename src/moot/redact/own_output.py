"""Knowing a report that moot saved, by its content. It holds a verdict, and often the leaning."""

import re

from moot.patterns import lazy
from moot.text import decode, printable

_EDGE = 2_048
_RUN = r"(?:[0-9a-f]{10}|dry run)"
_PAGE = lazy(
    r'(?i:\s*<!doctype html>).*(?:<meta name="generator" content="moot\b| moot \w+</title>)', re.S
)
_JSON_KEYS = (
    r'"protocol": ?"',
    r'"winner": ?(?:"|null)',
    r'"(?:run|id)": ?(?:"(?:\\u00\d)?[0-9a-f]{10}"|null)',
)
_COMMENT = rf"<sub>moot \w+ `?{_RUN}`? "
# A console in another code page writes the dot between a run's facts as other characters.
_TERMINAL = (
    rf"[a-z]+ {_RUN} [^\x00-\x3e\x40-\x7f]{{1,3}} .*\s.*\b\d[\d,]*\s(?:seat|puesto|token)"
    r"|compare [0-9a-f]{10}\b.*\s(?:.*\s){0,6}.*moot\sshow\s[0-9a-f]{10}"
    r"|Dry run of \w+\. No model was asked\.$"
    r"|(?:[A-Z][\w ]{1,30}: )?moot\s(?:accept|show)\s[0-9a-f]{10}\b.*\s.*moot\sshow\s[0-9a-f]{10}"
)
_MARK = lazy(rf"^(?:{_COMMENT}|{_TERMINAL})", re.MULTILINE)
_HINTS = (b"moot", b"token", b"No model was asked")


def is_own_output(data: bytes) -> bool:
    """Whether the whole file is a page, a Markdown or terminal report, `--json` or a bundle."""
    if not holds_report(data):
        return False
    text = (decode(data) or "").strip()
    if text.startswith(("{", "[", "Dry run of ")) or _PAGE.match(text[:_EDGE]):
        return True
    if re.search(rf"^(?:{_COMMENT})", text, re.MULTILINE):
        return text.startswith("## ") and text.endswith("</sub>")
    ending = " ".join(printable(text[-300:]).split())
    return not text.startswith(("#", "---")) and bool(
        re.search(r"(?:[0-9a-f]{8}|--full|--open|OPTION|tokens|free|\d)$", ending)
    )


def holds_report(data: bytes) -> bool:
    """Also true of a report with notes before or after it, unless they quote it as code."""
    # Dropping zero bytes makes UTF-16 searchable.
    edges = (data[:_EDGE] + b"\n" + data[-_EDGE:]).replace(b"\0", b"")
    if edges.lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").startswith((b"{", b"[")):
        named = b'"protocol"' in data or b'"protocol"' in edges
        if named and all(re.search(key, decode(data) or "") for key in _JSON_KEYS):
            return True
    if not any(hint in edges for hint in _HINTS):
        return False
    if not re.search(rb"moot|[0-9a-f]{10} [?\x80-\xff]|No model was asked", edges):
        return False
    text = printable(decode(data) or "")
    unquoted = "".join(re.split(r"(?m)^ {0,3}(?:```|~~~)|\"\"\"", text)[::2])
    return bool(_PAGE.match(text[:_EDGE]) or _MARK.search(unquoted))
