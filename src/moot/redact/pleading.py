"""The comments and notes that a candidate adds. Seats judge its code, so they get none of them."""

import re
from collections.abc import Iterator

from moot.patterns import lazy
from moot.redact.choice import speaks
from moot.redact.comments import only_comments
from moot.redact.documents import is_convention, is_document, is_note
from moot.redact.leanings.prose import FENCE, shadow, unbulleted
from moot.redact.untracked import is_code_or_record
from moot.redact.views import WITHHELD, Span, is_notebook
from moot.repo.file_types import is_changelog, is_config, is_test

# What a tool reads: `type: ignore`, `go:build`, `@ts-ignore`, `+goose Up`, `noqa`, `#include`.
_DIRECTIVE = lazy(
    r"[-+@<$][\w*]|\+ \w+\(|[a-z_.-]+(?::\s*[\w-]+\S*(?: \S+)?$|[:=]\S)|[\w-]+-(?:dis|en)able|"
    r"(?:noqa|nolint|nosec|NOSONAR|NOLINT|shellcheck|istanbul|c8|pylint|type:|clang-format|export"
    r" \w+$|\w+-ignore|include\s*[<\"]|(?:define|ifn?def|endif|pragma|import)\b|\W*$)"
)
_EXAMPLE = lazy(r"^ *(?:>>>|(?:Unordered o|O)utput:).*(?:\n.*\S.*)*", re.M)
_MANUAL = lazy(r"(?i)^[^/]+$|(?:^|/)(?:docs?\w*/|\.\w+/|readme)")
_TESTS_DATA = lazy(r"(?:^|/)(?:fixtures?|test_?data|roots|golden|\w*snapshots\w*)/")
_SENTENCE = lazy(r"\w\W? \W?\w+\W? \W?\w")
_PARAGRAPH = lazy(r"\S.*(?:\n.*\S.*)*")
_LINE = lazy(r"\S(?:.*\S)?")
_ONLY_A_MARK = lazy(rf"\+\s*(?:[#/*;<!+-]*\s*{re.escape(WITHHELD)}[\s*/>-]*)?")


def added_prose(path: str, text: str, old: str, code: str) -> list[Span]:
    """A span for each line. `code` is all that the candidate writes in other files than documents.

    Examples, directives, tests' data and a document that the code loads are its work, and stay.
    """
    if is_notebook(path) or _TESTS_DATA.search(path) or '\nimport "C"' in text:
        return []
    if is_written(path):
        is_told = _MANUAL.search(path) or is_note(path, text) or is_convention(path)
        if is_test(path) or not (is_told or is_changelog(path)) or path.split("/")[-1] in code:
            return []
        lines = [line for line in _new_lines(text, old) if _SENTENCE.search(line[0])]
        return [(line.end() - len(unbulleted(line[0])[1]), line.end()) for line in lines]
    if not (is_config(path) or is_code_or_record(path, text[:2].encode())):
        return []
    comments = only_comments(path, text, docstrings=False)
    prose = comments if is_test(path) else only_comments(path, text)
    # A program may read its docstrings, so they lose only a paragraph that has a voice of its own.
    voiced = [found.span() for found in _PARAGRAPH.finditer(prose) if speaks(shadow(found[0]))]
    return [
        line.span()
        for line in _new_lines(prose, only_comments(path, old))
        if not _DIRECTIVE.match(line[0])
        and (
            comments[slice(*line.span())] == line[0]
            or any(a <= line.start() < b for a, b in voiced)
        )
    ]


def is_written(path: str) -> bool:
    """Whether all of the file is prose."""
    return is_document(path) or is_changelog(path)


def without_empty_hunks(hunks: str) -> str:
    """Less those that only add a comment which is withheld."""

    def is_empty(hunk: str) -> bool:
        edits = [line for line in hunk.split("\n") if line.startswith(("+", "-"))]
        return WITHHELD in hunk and all(map(_ONLY_A_MARK.fullmatch, edits))

    return "".join(h for h in re.split(r"(?m)^(?=@@ )", hunks) if not is_empty(h)).rstrip("\n")


def _new_lines(prose: str, old: str) -> Iterator[re.Match[str]]:
    """A line that was only moved or indented is not new."""
    known = set(_LINE.findall(old))
    for example in (FENCE, _EXAMPLE):
        prose = example.sub(lambda found: " " * len(found[0]), prose)
    return (line for line in _LINE.finditer(prose) if line[0] not in known)
