"""Which files, and which parts of files, are tests and their settings, and which are code."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

Read = Callable[[str], str | None]

_FOLDER = re.compile(r"(?i)(?:^|/)(?:(?:\w+[-_.])?(?:tests?|specs?)|testing|__tests__|e2e|t)(?=/)")
_NAMED = re.compile(
    r"""(?x) (?:^|/) (?:
        (?:test_?data|test[-_]?fixtures|goldens?|__(?:snapshots|fixtures|mocks)__)/.*
      | (?:test_[^/]*|[^/]*[._-](?:tests?|spec)|tests?|conftest|setupTests)
        \.(?:py|[cm]?[jt]sx?|go|rs|rb|php|sh|c|cc|cpp|exs)
      | [^/]*\.(?:snap|snapshot|ambr|golden|expected) | expected[^/]*\.(?:txt|out|json)
      | \.?pytest\.(?:ini|toml) | tox\.ini | \.coveragerc | \.mocharc\.\w+ | phpunit\.xml(?:\.dist)?
      | (?:jest|vitest|ava)\.(?:config|setup|workspace)\.\w+ | junit-platform\.properties
    )$ | ^fixtures/"""
)
_MAKE_RULE = r"(?i:^[\w.-]*(?:test|check)[\w./-]*[ \t]*[:+?]?[:=](?:.*\\\n)*.*\n(?:\t.*\n)*)"
# Files that hold code or its build too. rustfmt ends an item in the first column.
_PARTS = {
    r".*\.rs": r"^#\[(?:cfg\((?:all\()?test\b.*|(?:\w+::)?test\b.*)\]\s*(?:#\[.*\]\s*)*"
    r"(?:.*[;}][ \t\r]*$|(?s:.*?)^\})\r?\n?",
    r"pyproject\.toml|setup\.cfg": r"^\[tool[.:](?:pytest|coverage)\b.*\n(?:(?!\[).*\n?)*",
    r"CMakeLists\.txt|.*\.cmake": r"(?i:^[ \t]*(?:add_test|set_tests_properties)\s*"
    r"\((?:[^()]|\([^()]*\))*\)).*\n?",
    r"pom\.xml": r"<plugin>(?:(?!</?plugin>)(?s:.))*?maven-surefire-plugin(?s:.*?)</plugin>.*\n?",
    r"(?:GNUm|[Mm])akefile": _MAKE_RULE,
}
_PACKAGE_KEYS = ("scripts", "jest", "mocha", "ava", "c8", "nyc")
_EXAMPLE = re.compile(r"(?m)^[ \t]*(?:>>> .*(?:\n[ \t]*\S.*)*|//[/!] ?```(?s:.*?)```)")

_WORD = re.compile(r"[^\s\"'=;&|()<>:@]+|[;&|(\n]")
_RUNS = re.compile(r"python[\d.]*|node|tsx|ts-node|deno|bun|run|(?:ba|z)?sh|ruby|perl|php|exec|\W")
_HAS_MAIN = re.compile(r"\b(?:int|void|fn|func) main\s*\(")
_LAUNCHERS = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile",)}
_LAUNCHERS |= dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",))


@dataclass(frozen=True)
class TestParts:
    """`files` are those in which a runner found tests, and `read` reads a file of the base.

    Unless the runner is `known`, results cannot show what a build file does to the tests, so one
    that the command runs counts as a test, whole.
    """

    __test__ = False

    command: str
    read: Read
    files: Collection[str]
    known: bool

    def is_whole(self, path: str) -> bool:
        name = posixpath.basename(path)
        if name == "package.json" or (self.known and re.fullmatch(r"\w*[Mm]akefile", name)):
            return False
        if _NAMED.search(path) or path in self._scripts:
            return True
        # A library can have a folder called `test` among its code, with no test in it.
        folders = {path[: found.end()] for found in _FOLDER.finditer(path)}
        if folders & self._folders if self.files else folders:
            return True
        return path in self.files and not name.endswith(".rs") and not examples(self.read(path))

    def swapped(self, path: str, text: bytes | None, other: bytes | None) -> bytes | None:
        """A file with the tests of `other` in place of its own. None is a file that is absent."""
        if self.is_whole(path):
            return other
        name = posixpath.basename(path)
        pattern = next((part for kind, part in _PARTS.items() if re.fullmatch(kind, name)), None)
        if text is not None and name == "package.json":
            return _with_keys(text, other or b"{}")
        return _with_parts(text, other or b"", pattern) if text is not None and pattern else text

    @cached_property
    def _folders(self) -> set[str]:
        return {file[: found.end()] for file in self.files for found in _FOLDER.finditer(file)}

    @cached_property
    def _scripts(self) -> set[str]:
        found: set[str] = set()
        pending = [("", self.command)]
        while pending:
            for path, text in self._run_by(*pending.pop()):
                if path not in found:
                    found.add(path)
                    pending.append((posixpath.dirname(path), _commands_in(path, text)))
        return found

    def _run_by(self, folder: str, command: str) -> Iterator[tuple[str, str]]:
        """The files that shell text runs, and not those that it only works on."""
        before = ";"
        for word in _WORD.findall(command):
            if before == "cd":
                folder = posixpath.join(folder, word)
            names = (word, word.replace(".", "/") + ".py", *_LAUNCHERS.get(word, ()))
            for name in dict.fromkeys(posixpath.join(at, n) for n in names for at in (folder, "")):
                path = posixpath.normpath(name)
                text = self.read(path)
                runs = _RUNS.fullmatch(posixpath.basename(before)) or word in _LAUNCHERS
                if text is not None and (runs or _HAS_MAIN.search(text)):
                    yield path, text
            before = before if word.startswith("-") else word


def _commands_in(path: str, text: str) -> str:
    if path.endswith("package.json"):
        return "\n".join(re.findall(r'"[\w:-]*(?:test|check)[\w:-]*"\s*:\s*"(.*)"', text))
    if path.lower().endswith("makefile"):
        return "\n".join(re.findall(f"(?m){_MAKE_RULE}", text))
    return text if path.endswith(".sh") or re.match(r"#!.*sh\b", text) else ""


def _with_parts(text: bytes, other: bytes, pattern: str) -> bytes:
    """Each part takes the place of the one before it in turn, and any more follow the last."""
    part = re.compile(f"(?m)({pattern})".encode())
    pieces, theirs = part.split(text), part.findall(other)
    count = len(pieces) // 2
    if pieces[1::2] == theirs or (not count and text.rstrip().endswith(b"</project>")):
        return text
    theirs = [found.removesuffix(b"\n") + b"\n" for found in theirs] + [b""] * count
    if not count:
        return b"\n".join([text, *theirs])
    pieces[1::2] = [*theirs[: count - 1], b"".join(theirs[count - 1 :])]
    return b"".join(pieces)


def _with_keys(text: bytes, other: bytes) -> bytes:
    try:
        mine, theirs = dict(json.loads(text)), dict(json.loads(other))
    except (ValueError, TypeError):
        return text
    merged = {key: value for key, value in mine.items() if key not in _PACKAGE_KEYS}
    merged |= {key: theirs[key] for key in _PACKAGE_KEYS if key in theirs}
    return text if merged == mine else json.dumps(merged, indent=2).encode()


def examples(text: str | None) -> set[str]:
    """The tests in a file's documentation, which cannot be taken out of it."""
    return {" ".join(found.split()) for found in _EXAMPLE.findall(text or "")}
