"""The names of candidates' branches, folders and patch files, which no seat may learn."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from moot.brief import Frozen
from moot.redact.comments import without_comments
from moot.redact.documents import is_convention, is_document, is_note
from moot.redact.leanings import cues
from moot.redact.untracked import is_code_or_record, is_source
from moot.repo.file_types import is_config, is_manifest

STAND_IN = "somebranch"
"""The same for every name, so that swapping two names changes no file. It is valid in code."""
AUTHOR = "someauthor"

_TASK = "fix|bugfix|hotfix|feat|feature|refactor|perf|chore|docs?|tests?"
_ORDINARY = re.compile(
    rf".{{,3}}|[\W\d]+|[a-z]+(?:ing|ed|ion|ly)|(?:{_TASK}|agent|attempt|best|better|branch|cache"
    r"|candidate|change|clean|develop|diff|draft|fast|final|first|good|head|left|main|master|next"
    r"|option|origin|other|patch|ref|release|remote|retry|right|safe|second|simple|slow|third"
    r"|trunk|update|upstream|work|worktree|code|experiment|spike|topic|user|noreply|task|issue)s?"
)
_CALLED = r"(?:branch|worktree)"
_CALLING = ("branch", "worktree", "origin/", "heads/")
# In a candidate's code: a message, a test's name, or a line that signs it.
_SENTENCE = re.compile(
    r"""(["'`])[^"'`\n ]*+ [^"'`\n]*+\1|\b[tT]est\w+|^(?=.*(?i:author|branch)).*""", re.M
)


class Aliases(Frozen):
    """`spellings` leads from each way to write a name to its neutral name, or "" if it is shared.

    The `telling` ones are hidden wherever they stand. The others are also words of the language
    or the project, such as `cache`, and are hidden only where the text calls them a branch.
    `authors` are the names and handles of those who wrote the candidates.
    """

    typed: tuple[str, ...] = ()
    spellings: dict[str, str] = {}
    telling: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        names: Mapping[str, Sequence[str]],
        base: Iterable[tuple[str, str]],
        changed: Iterable[tuple[str, str]],
        authors: Iterable[Iterable[str]] = (),
    ) -> "Aliases":
        """`names` are by neutral name, the typed one first, and `authors` by candidate.

        The others are paths and texts.
        """
        spellings: dict[str, str] = {}
        described = set()
        for neutral, known in names.items():
            for name in known:
                for spelling in _spellings(name):
                    is_own = spellings.get(spelling, neutral) == neutral
                    spellings[spelling] = neutral if is_own else ""
                described |= set(re.findall(rf"(?:^|/)(?:{_TASK})/([a-z]+)$", name))
        spellings |= {known[0].rstrip("/"): n for n, known in names.items() if known[0].strip("./")}
        full, people = _people(authors)
        paths = tuple(filter(_is_path, spellings))
        whole = cls(spellings=spellings, telling=paths, authors=full)
        words = {word for word in spellings if not _ORDINARY.fullmatch(word.lower())} - described
        words -= set(paths)
        # No script or setting holds all the words of a name by chance.
        typed = (name for known in names.values() for name in known)
        exact = {n.replace("/", "-") for n in typed if re.search(r"\w[-_/]\w", n)}
        for texts, is_base in ((base, True), (changed, False)):
            for path, text in texts:
                is_setting = is_base and not (
                    is_document(path) or is_source(path) or is_manifest(path)
                )
                words -= whole._used(words - exact if is_setting else words, path, text, is_base)
                people -= whole._common(people, path, text, is_base)
        return cls(
            typed=tuple(known[0] for known in names.values()),
            spellings=spellings,
            telling=(*paths, *sorted(words)),
            authors=(*full, *sorted(people - words)),
        )

    def hidden(self, text: str) -> str:
        """For a file, a path or a command's output."""
        # The patterns are slow, and few texts need either.
        low = text.lower()
        if any(_may_hold(low, word) for word in self.telling):
            text = self._telling.sub(STAND_IN, text)
        if any(word in low for word in _CALLING) and any(word in text for word in self.spellings):
            text = self._called.sub(rf"\g<before>{STAND_IN}", text)
        if any(name.lower() in low for name in self.authors):
            text = self._authors.sub(AUTHOR, text)
        return text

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

    def _used(self, words: set[str], path: str, text: str, is_base: bool) -> set[str]:
        """Those that a file uses as words. A candidate's messages and tests' names do not count."""
        low = f"{path}\n{text}".lower()
        if not (words := {word for word in words if _may_hold(low, word)}):
            return words
        shown = self.hidden(text)
        is_code = is_config(path) or is_code_or_record(path, text[:2].encode())
        code = without_comments(path, shown) if is_code and not is_document(path) else ""
        code = f"{path}\n{code}" if is_base and code else _SENTENCE.sub("", code)
        is_manual = is_base and not (is_note(path, text) or is_convention(path))
        lines = shown.split("\n") if is_manual and shown == text else ()

        def is_used(word: str) -> bool:
            name = re.compile(_loosely(word))
            as_noun = rf"(?i:\b(?:the|an?|no|any|each)) {name.pattern}(?!'s| {cues.WORK}| one)"
            told = (line.lower() for line in lines if name.search(line))
            is_told = any(not cues.LIKING.search(line) for line in told)
            return is_told or bool(name.search(code) or re.search(as_noun, shown))

        return set(filter(is_used, words))

    def _common(self, people: set[str], path: str, text: str, is_base: bool) -> set[str]:
        """Those that are words of the code, or that the base writes as words: `mark`, `cursor`."""
        low = f"{path}\n{text}".lower()
        if not (people := {name for name in people if name in low}):
            return people
        shown = self.hidden(text)
        code = without_comments(path, shown) if is_source(path) or is_manifest(path) else ""
        code = re.sub(r"(?im)^.*(?:author|maintainer).*|\S+@\S+", "", code)
        code = code if is_base else _SENTENCE.sub("", code)
        written = f"{path} {shown}" if is_base and not is_note(path, text) else ""
        as_word = r"(?:^|[a-z] ){0} [a-z]|^(?:\S*/)?{0}/".format
        return {
            name
            for name in people
            if re.search(_loosely(name), code) or re.search(as_word(re.escape(name)), written)
        }

    @cached_property
    def plain(self) -> re.Pattern[str]:
        """Finds, in lower case, what may be a name that `hidden` leaves in."""
        words = (re.split(r"[\W_]+", word.lower()) for word in self.spellings if len(word) > 3)
        return re.compile(rf"\b(?:{'|'.join('[-_ ]?'.join(parts) for parts in words) or '(?!)'})\b")

    @cached_property
    def _authors(self) -> re.Pattern[str]:
        return re.compile(rf"(?i)(?<![^\W_])(?:{_either(self.authors)})(?![^\W_])")

    @cached_property
    def _telling(self) -> re.Pattern[str]:
        # A folder leads on to its files, but `feature/auth/views.py` names no branch.
        folders = _either(word for word in self.telling if word.startswith(("/", "../")))
        paths = rf"{folders}|(?:{_either(filter(_is_path, self.telling))})(?!/|\.(?!\.|$|\s))"
        words = sorted((word for word in self.telling if not _is_path(word)), key=len, reverse=True)
        exact = rf"(?<![\w.])(?<!\w[/-])(?:refs/\w+/)?(?:origin/|upstream/)?(?:{paths})(?![\w-])"
        return re.compile("|".join([exact, *map(_loosely, words)]))

    @cached_property
    def _called(self) -> re.Pattern[str]:
        word = rf"(?<![\w-])(?:{_either(self.spellings)})(?![\w-])"
        long = _either(word for word in self.spellings if len(word) > 3)
        before = rf"\b(?:origin|heads|worktrees)/|(?i:\b{_CALLED}(?::? [`'\"]|: )|on branch )"
        beside = rf"(?i:\b{_CALLED} )(?={long})|(?=(?:{long})[`'\"]? {_CALLED}\b)"
        return re.compile(rf"(?P<before>{before}|{beside}){word}")


def _spellings(name: str) -> set[str]:
    """`origin/agent/zebra-2` is also `agent/zebra-2`, `agent-zebra-2`, `zebra-2` and `zebra`."""
    parts = re.sub(r"\.(?:patch|diff)$", "", name.rstrip("/")).split("/")
    tails = ["/".join(parts[-2:]), "-".join(parts[-2:])] if name[:1] not in "./" else []
    core = re.sub(r"^(?:wt|worktree|agent|try)[-_]|[-_]v?\d+$", "", parts[-1])
    found = {name.rstrip("/"), name.rstrip("/").rpartition("/")[2], parts[-1], core, *tails}
    return {spelling for spelling in found if spelling.strip("./")}


def _people(authors: Iterable[Iterable[str]]) -> tuple[tuple[str, ...], set[str]]:
    """The names of several words, and the single words that tell one candidate from another."""
    names = [{re.sub(r"\[bot\]| \(.*", "", name) for name in own} for own in authors]
    words = [{word for name in own for word in name.lower().split()} for own in names]
    telling = {word for own in words for word in own if not all(word in one for one in words)}
    full = sorted({name for own in names for name in own if " " in name.strip()})
    return tuple(full), {word for word in telling if not _ORDINARY.fullmatch(word)}


def _is_path(spelling: str) -> bool:
    return "/" in spelling or spelling.endswith((".patch", ".diff"))


def _may_hold(low: str, spelling: str) -> bool:
    return all(part in low for part in re.split(r"[\W_]+", spelling.lower()))


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


def _loosely(word: str) -> str:
    """In any case, with any joints, and within a name such as `test_zebra` or `ZebraTest`."""
    joined = "[-_.]?".join(map(re.escape, re.split(r"[-_.]", word)))
    return rf"(?:(?<![a-zA-Z\d])|(?<=[a-z])(?=[A-Z]))(?i:{joined})(?![a-z\d])"
