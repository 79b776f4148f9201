"""What `git apply` would pass over or misplace in silence, found before it is asked."""

import re

from moot.text import one_line, shortened

_HUNK = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_UNSHOWN = re.compile(
    rb"Only in .+: |(?:Files|Symbolic links) .+ and .+ differ|File .+ is a .+ while file "
)
_BINARY = re.compile(rb"Binary files .+ differ")
_COMMIT = re.compile(rb"(?m)^(?=From [0-9a-f]{40,64} )")
_MOST_LOST_LINES = 10


class Unsound(Exception):
    """Completes "The patch would not apply whole: …"."""


def commits(data: bytes) -> list[bytes]:
    """A series, in parts. Given it whole, git keeps a file that is added and then deleted."""
    parts = []
    for mail in _COMMIT.split(data):
        seen, start = set[bytes](), 0
        for header in re.finditer(rb"(?m)^diff --git .*", mail):
            if header[0] in seen:
                parts.append(mail[start : header.start()])
                seen, start = set(), header.start()
            seen.add(header[0])
        parts.append(mail[start:])
    return [part for part in parts if re.search(rb"(?m)^(?:diff --git |\+\+\+ )", part)]


def checked(data: bytes) -> tuple[bytes, str | None]:
    """The patch with the blank lines that hunks lost at their ends, and a hunk with no context.

    That hunk is None if any has context, and empty if each starts at the top of its file.
    """
    lines, at = data.split(b"\n")[:-1], 0
    mended: list[bytes] = []
    unanchored, has_context = "", False
    while at < len(lines):
        line, at = lines[at], at + 1
        follows_index = bool(mended) and mended[-1].startswith(b"index ")
        mended.append(line)
        if hunk := _HUNK.match(line):
            body, at = _body(lines, at, hunk)
            mended += body
            if any(row[:1] in b" \r" for row in body):
                has_context = True
            elif int(hunk[1]) > 1:
                unanchored = unanchored or hunk[0].decode()
        elif line.startswith(b"@@"):
            raise Unsound(f"the hunk {_quoted(line)} has no line numbers")
        elif _UNSHOWN.match(line) or (_BINARY.match(line) and not follows_index):
            raise Unsound(f"it says {_quoted(line)}, and lacks that change")
    return b"\n".join([*mended, b""]), unanchored or (None if has_context else "")


def _body(lines: list[bytes], start: int, hunk: re.Match[bytes]) -> tuple[list[bytes], int]:
    """A hunk's lines, and where the patch goes on after them."""
    old, new, at = int(hunk[2] or 1), int(hunk[3] or 1), start
    while at < len(lines) and (old > 0 or new > 0) and lines[at][:1] in b" \r+-\\":
        if old == new and _starts_file(lines, at):
            break
        sign, at = lines[at][:1], at + 1
        old, new = old - (sign not in (b"+", b"\\")), new - (sign not in (b"-", b"\\"))
    after = at
    while after < len(lines) and lines[after][:1] in b" \r\\":
        after += 1
    is_signature = lines[after : after + 1] in ([b"-- "], [b"--"]) and not (old or new)
    goes_on = after < len(lines) and lines[after][:1] in b"+-"
    is_longer = goes_on and not (is_signature or _starts_file(lines, after))
    if is_longer or old != new or not 0 <= old <= _MOST_LOST_LINES:
        raise Unsound(f"the hunk {hunk[0].decode()} does not have the lines that it counts")
    if at < len(lines) and lines[at].startswith(b"\\"):
        at += 1
    return [*lines[start:at], *[b" "] * old], at


def _starts_file(lines: list[bytes], at: int) -> bool:
    return [line[:4] for line in lines[at : at + 3]] == [b"--- ", b"+++ ", b"@@ -"]


def _quoted(line: bytes) -> str:
    return f'"{shortened(one_line(line.decode(errors="replace")), 100)}"'
