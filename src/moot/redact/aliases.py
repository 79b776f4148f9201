"""The names of candidates' branches, folders and patch files, which no seat may learn."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from moot.brief import Frozen
from moot.redact.comments import without_comments
from moot.redact.documents import is_document

STAND_IN = "candidate"
"""The same for every name, so that swapping two names changes no file. It is valid in code."""

# A word in this many files is the project's own, even if none of them is code.
_WIDESPREAD = 5
_TASK = "fix|bugfix|hotfix|feat|feature|refactor|perf|chore|docs?|tests?"
_ORDINARY = re.compile(
    rf".{{,3}}|[\W\d]+|[a-z]+(?:ing|ed|ion|ly)|(?:{_TASK}|agent|attempt|best|better|branch|cache"
    r"|candidate|change|clean|develop|diff|draft|fast|final|first|good|head|left|main|master|next"
    r"|option|origin|other|patch|ref|release|remote|retry|right|safe|second|simple|slow|third"
    r"|trunk|update|upstream|work|worktree)s?"
)
_CALLED = r"(?:branch|worktree|checkout|candidate)"
_SENTENCE = re.compile(r"""(["'`])[^"'`\n]* [^"'`\n]*\1|\b[tT]est\w+|.*(?i:author|branch).*""")


class Aliases(Frozen):
    """`spellings` leads from each way to write a name to its neutral name, or "" if it is shared.

    The `telling` ones are hidden wherever they stand. The others are also words of the language
    or the project, such as `cache`, and are hidden only where the text calls them a branch.
    """

    typed: tuple[str, ...] = ()
    spellings: dict[str, str] = {}
    telling: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        names: Mapping[str, Sequence[str]],
        base: Iterable[tuple[str, str]],
        changed: Iterable[tuple[str, str]],
    ) -> "Aliases":
        """`names` are by neutral name, the typed one first. The others are paths and texts."""
        spellings: dict[str, str] = {}
        described = set()
        for neutral, known in names.items():
            for name in known:
                for spelling in _spellings(name):
                    is_own = spellings.get(spelling, neutral) == neutral
                    spellings[spelling] = neutral if is_own else ""
                described |= set(re.findall(rf"(?:^|/)(?:{_TASK})/([a-z]+)$", name))
        spellings |= {known[0].rstrip("/"): n for n, known in names.items() if known[0].strip("./")}
        whole = cls(spellings=spellings, telling=tuple(filter(_is_path, spellings)))
        words = {word for word in spellings if not _ORDINARY.fullmatch(word.lower())} - described
        words -= {*whole.telling, *whole._used(words, base, changed)}
        typed = tuple(known[0] for known in names.values())
        return cls(typed=typed, spellings=spellings, telling=(*whole.telling, *sorted(words)))

    def hidden(self, text: str) -> str:
        """For a file, a path or a command's output."""
        low = text.lower()
        if not any(word in low for word in self._hints):
            return text
        return self._called.sub(rf"\g<before>{STAND_IN}", self._telling.sub(STAND_IN, text))

    def neutral(self, text: str) -> str:
        """For the user's own words, which must still tell the candidates apart.

        A plain word is taken for a name where it is called one, or is listed beside another.
        """
        known = {word: name for word, name in self.spellings.items() if name}
        one = rf"(?<![\w./-])(?:(?:refs/\w+|origin|upstream)/)*({_either(known)})/?(?![\w/-]|\.\w)"
        listed = re.finditer(
            rf"(?:{one}, ){{0,24}}{one},? (?:or|vs\.?|versus|and|over|o|y) {one}", text
        )
        named = [found.span() for found in (*listed, *self._called.finditer(text))]

        def neutral(found: re.Match[str]) -> str:
            is_plain = found[0].isalpha() and found[1] not in self.telling
            is_name = not is_plain or any(start < found.end() <= end for start, end in named)
            return known[found[1]] if is_name else found[0]

        return self.hidden(re.sub(one, neutral, text))

    def _used(
        self, words: set[str], base: Iterable[tuple[str, str]], changed: Iterable[tuple[str, str]]
    ) -> set[str]:
        """Those that code depends on. A candidate's messages and tests' names do not count."""
        files = dict.fromkeys(words - set(self.telling), 0)
        patterns = {word: re.compile(_loosely(word)) for word in files}
        for texts, is_base in ((base, True), (changed, False)):
            for path, text in texts if files else ():
                low = f"{path if is_base else ''}\n{text}".lower()
                for word in (word for word, count in files.items() if count < _WIDESPREAD):
                    if _hint(word) in low and patterns[word].search(low):
                        code = "" if is_document(path) else without_comments(path, text)
                        code = f"{path}\n{code}" if is_base and code else _SENTENCE.sub("", code)
                        in_code = patterns[word].search(self.hidden(code))
                        files[word] += _WIDESPREAD if in_code else is_base
        return {word for word, count in files.items() if count >= _WIDESPREAD}

    @cached_property
    def _hints(self) -> set[str]:
        return set(map(_hint, self.spellings))

    @cached_property
    def _telling(self) -> re.Pattern[str]:
        # A folder leads on to its files, but `feature/auth/views.py` names no branch.
        folders = _either(word for word in self.telling if word.startswith(("/", "../")))
        paths = rf"{folders}|(?:{_either(filter(_is_path, self.telling))})(?!/|\.(?!\.|$|\s))"
        words = sorted((word for word in self.telling if not _is_path(word)), key=len, reverse=True)
        exact = rf"(?<![\w.-])(?<!\w/)(?:refs/\w+/)?(?:origin/|upstream/)?(?:{paths})(?![\w-])"
        return re.compile("|".join([exact, *map(_loosely, words)]))

    @cached_property
    def _called(self) -> re.Pattern[str]:
        word = rf"(?<![\w-])(?:{_either(self.spellings)})(?![\w-])"
        long = _either(word for word in self.spellings if len(word) > 3)
        before = rf"\b(?:origin|heads|worktrees)/|(?i:\b{_CALLED}(?::? [`'\"]|: )|on branch )"
        beside = rf"(?i:\b{_CALLED} )(?={long})|(?=(?:{long})[`'\"]? {_CALLED}\b)"
        return re.compile(rf"(?P<before>{before}|{beside}){word}")


def _spellings(name: str) -> set[str]:
    """`origin/agent/zebra` is also `agent/zebra`, `agent-zebra` and `zebra`."""
    parts = re.sub(r"\.(?:patch|diff)$", "", name.rstrip("/")).split("/")
    tails = ["/".join(parts[-2:]), "-".join(parts[-2:])] if name[:1] not in "./" else []
    found = {name.rstrip("/"), name.rstrip("/").rpartition("/")[2], parts[-1], *tails}
    return {spelling for spelling in found if spelling.strip("./")}


def _is_path(spelling: str) -> bool:
    return "/" in spelling or spelling.endswith((".patch", ".diff"))


def _hint(spelling: str) -> str:
    return max(re.split(r"[\W_]+", spelling.lower()), key=len)


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


def _loosely(word: str) -> str:
    """In any case, with any joints, and within a name such as `test_zebra` or `ZebraTest`."""
    joined = "[-_.]?".join(map(re.escape, re.split(r"[-_.]", word)))
    return rf"(?:(?<![a-zA-Z\d])|(?<=[a-z])(?=[A-Z]))(?i:{joined})(?![a-z\d])"
