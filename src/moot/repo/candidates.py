"""Branches, worktrees and patches, each as the tree that merging it into one base would give."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from moot.brief import Notice
from moot.errors import InputError
from moot.repo import git
from moot.repo.branches import Base, Repository, Source
from moot.repo.listing import listing
from moot.repo.merging import Merged, Merger
from moot.repo.paths import located
from moot.repo.store import Store
from moot.repo.types import Candidate, Candidates, File, Tree
from moot.text import some

MAX_CANDIDATES, MAX_NAMED = 24, 200
_LETTERS = "bcdfghjkmnpqrstvwxz"


@dataclass(frozen=True)
class Wanted:
    """`folders` has the worktree that a name of `branches` stood for in an earlier run.

    No tree holds the untracked files at or under a path of `skip`.
    """

    branches: Sequence[str] = ()
    patches: Sequence[str] = ()
    worktrees: bool = False
    base: str | None = None
    folders: Mapping[str, str] = field(default_factory=dict)
    skip: Sequence[Path] = ()


class Found(NamedTuple):
    """`sources` has, by neutral name, all that gave that tree."""

    store: Store
    candidates: Candidates
    sources: dict[str, list[Source]]
    left_out: list[str]
    notices: list[Notice]


def read_candidates(root: Path, wanted: Wanted) -> Found:
    """The options are sorted by name, so that the order in which they were typed tells nothing."""
    root = root.resolve()
    top = _top(root)
    store = Store.temporary(top, "" if top == root else f"{root.relative_to(top).as_posix()}/")
    base, branches, left_out = _base_and_branches(root, top, wanted)
    sources = [*branches, *map(Source, dict.fromkeys(wanted.patches))]
    _limit(len(sources), MAX_NAMED, "branches, worktrees and patches")
    skip = [*wanted.skip, *(located(patch, root).resolve() for patch in wanted.patches)]
    merger = Merger(store, root, base, skip)
    with store.attributes(merger.tree) as attributes, ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(partial(merger.merged, attributes=attributes), sources))
    alike: dict[str, list[Merged]] = {}
    for source, result in zip(sources, results, strict=True):
        if isinstance(result, Merged):
            alike.setdefault(result.digest, []).append(result)
        elif source.matched:
            left_out.append(result.message)
        else:
            raise result
    if not alike and (wanted.branches or wanted.patches or wanted.worktrees):
        why = " ".join(left_out) or "There is no other worktree. See: git worktree list"
        raise InputError(f"There is nothing to compare. {why}")
    _limit(len(alike), MAX_CANDIDATES, "different changes")
    named = dict(sorted(zip(_neutral_names(alike), alike.values(), strict=True)))
    base_tree, *trees = merger.finished([first for first, *_ in named.values()])
    options = tuple(
        Candidate(
            name=name,
            typed=first.source.typed,
            tree=tree,
            changes=store.changes(base_tree.id, tree.id),
            commit=first.source.commit,
            names=tuple(dict.fromkeys(n for m in named[name] for n in m.source.names(base))),
            is_worktree=bool(first.source.folder),
        )
        for (name, (first, *_)), tree in zip(named.items(), trees, strict=True)
    )
    candidates = Candidates(
        base=base_tree, commit=base.commit, options=options, as_it_stands=base.as_it_stands
    )
    given = {name: [merged.source for merged in group] for name, group in named.items()}
    notices = [Notice(code="left-out", message=f"Left out: {why}") for why in left_out]
    remarks = [*merger.remarks(), *(said for group in named.values() for said in _remarks(group))]
    notices += (Notice(code="code-options", message=remark) for remark in remarks)
    for typed, tree in (("the base", base_tree), *((c.typed, c.tree) for c in options)):
        said = f"A check of {typed} cannot give what it gives by hand, and names no winner."
        notices += (Notice(code="untrue-copy", message=f"{said} {why}") for why in tree.untrue)
    return Found(store, candidates, given, left_out, notices)


def _remarks(alike: Sequence[Merged]) -> Iterator[str]:
    if alike[1:]:
        names = some([merged.source.typed for merged in alike], MAX_CANDIDATES)
        yield f"{names} are the same change, and count as one option."
    yield from (remark for merged in alike for remark in merged.remarks)


def from_files(
    root: Path, at: str | None, options: Mapping[str, Iterable[File]], typed: Mapping[str, str]
) -> tuple[Store, Candidates]:
    """For a run that kept only its options' files: those, over a commit or the working tree."""
    store, bare, *_ = read_candidates(root, Wanted(base=at))
    made = []
    for name, files in options.items():
        tree = Tree(id=store.with_files(bare.base.id, files), checkout=bare.base.checkout)
        changes = store.changes(bare.base.id, tree.id)
        made.append(Candidate(name=name, typed=typed.get(name, name), tree=tree, changes=changes))
    return store, bare.model_copy(update={"options": tuple(made)})


def _top(root: Path) -> Path:
    """A folder that the repository around it ignores is a plain one."""
    top = git.repository_root(root).resolve()
    return top if top == root or listing(root).by_git else root


def _base_and_branches(
    root: Path, top: Path, wanted: Wanted
) -> tuple[Base, list[Source], list[str]]:
    if not ((top / ".git").exists() and git.line(top, "rev-parse", "--git-dir")):
        if wanted.branches or wanted.worktrees or wanted.base:
            raise InputError(
                "--branch, --worktrees and --base need a git repository, and git finds none at "
                f"{root}. Give --repo one, or use --patch alone."
            )
        return Base("the folder", None, top, as_it_stands=True), [], []
    repository = Repository(root, top)
    branches = repository.branches(wanted.branches, wanted.folders)
    if wanted.worktrees:
        branches = repository.with_worktrees(branches)
    base = repository.base(branches) if wanted.base is None else repository.named_base(wanted.base)
    rivals = [b for b in branches if not (b.matched and base.is_in(b))]
    return base, rivals, repository.left_out


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            f"These are {count} {what}, and moot compares up to {MAX_CANDIDATES}. Give fewer.",
            code="too-large",
        )


def _neutral_names(digests: Iterable[str]) -> list[str]:
    """Letters that follow from the content. They spell no word, and suggest no rank or age."""

    def name(digest: str, length: int) -> str:
        number, base = int(digest, 16), len(_LETTERS)
        return "patch-" + "".join(_LETTERS[number // base**at % base] for at in range(length))

    lengths = ([name(digest, length) for digest in digests] for length in range(4, 64))
    return next(names for names in lengths if len(set(names)) == len(names))
