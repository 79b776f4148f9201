"""A run's winner, or the user's own choice, put into their repository."""

import re
from collections.abc import Iterator
from pathlib import Path

from moot.brief import Frozen
from moot.errors import InputError
from moot.protocols.pick.types import PickDetail, ProposedPatch
from moot.redact.aliases import AUTHOR, STAND_IN
from moot.redact.secrets import MASK
from moot.redact.views import PICTURE, WITHHELD
from moot.repo.applying import Applier
from moot.repo.patches import Patch
from moot.repo.types import Candidates, Change, Tree
from moot.result import AnyResult
from moot.run import archive
from moot.run.store import Run, elsewhere, find
from moot.text import decode, did_you_mean, listing, slug

_MARKS = (MASK, f":{MASK[1:-1]}@", WITHHELD, PICTURE, STAND_IN, AUTHOR)


class Applied(Frozen):
    """`changes` went onto the new `branch` or else into `checkout`. If none, they were there."""

    option: str
    checkout: str
    branch: str | None
    changes: tuple[Change, ...]
    dry_run: bool


def apply(
    run: str | Path, *, choose: str | None = None, to: str | None = None, dry_run: bool = False
) -> Applied:
    """Put the winner's change, or that of `choose`, into the working tree or on a new branch."""
    found = find(run)
    if run == "last" and (other := elsewhere(found)):
        raise InputError(
            f"No run is about this folder. To apply the last, which is about {other}, "
            f"give its ID: {found.header.id}"
        )
    result = archive.finished(found, "apply")
    if not (found.candidates and found.candidates.options):
        raise InputError(
            f"Run {found.header.id} holds no candidate's files, so there is nothing to apply. "
            "A bundle, an earlier release's run and a decision in words hold none."
        )
    candidates, patches = found.candidates, proposed_patches(result)
    trees = {candidate.typed: candidate.tree for candidate in candidates.options}
    name = _chosen(result, choose, [*trees, *patches])
    tree = trees.get(name) or _amended(found, candidates, patches[name])
    applier = Applier(found.trees, candidates, name, tree)
    before, after = (
        applier.into_checkout(dry_run=dry_run)
        if to is None
        else applier.onto_branch(to, dry_run=dry_run)
    )
    changes = found.trees.changes(before, after, whole=True)
    checkout = candidates.base.checkout
    return Applied(option=name, checkout=checkout, branch=to, changes=changes, dry_run=dry_run)


def proposed_patches(result: AnyResult) -> dict[str, ProposedPatch]:
    selection = result.detail.selection if isinstance(result.detail, PickDetail) else None
    return {patch.name: patch for patch in selection.patches} if selection else {}


def saved_patch(run: Run, patch: ProposedPatch) -> Path:
    """An examiner's patch with the change that it amends, as a file for --patch."""
    assert run.folder and run.candidates
    trees = (run.candidates.base.id, _amended(run, run.candidates, patch).id)
    file = run.folder / f"{slug(patch.name)}.patch"
    file.write_bytes(run.trees.objects.run("diff-tree", "-r", "--patch", "--binary", *trees))
    return file


def _chosen(result: AnyResult, choose: str | None, names: list[str]) -> str:
    among = listing(names, "or")
    if choose is None:
        if result.needs_choice:
            why = f"The check of {result.winner} still fails" if result.winner else "No option won"
            raise InputError(
                f"{why}. To apply one anyway, give --choose {among}.", code="no-choice"
            )
        choose = str(result.winner)
    short = [name for name in names if Path(choose).name in (Path(name).name, Path(name).stem)]
    if choose in names:
        return choose
    if choose in result.brief.names:
        raise InputError(f"{choose} is an option in words, with no code. Give --choose {among}.")
    if len(short) == 1 and ("/" not in choose.rstrip("/") or Path(choose).is_dir()):
        return short[0]
    hint = did_you_mean(choose, names) or f" Give {among}."
    raise InputError(f"--choose {choose} is none of the candidates.{hint}")


def _unsealed(run: Run, tree: Tree, diff: str) -> Iterator[str]:
    """With the true line for each old one whose comment was withheld. Lines kept their numbers."""
    true, number = list[str](), 0
    for line in diff.split("\n"):
        if line.startswith("--- a/"):
            path = line.removeprefix("--- a/").rstrip("\t")
            true = (decode(run.trees.files(tree.id, [path])[path].data or b"") or "").split("\n")
        elif hunk := re.match(r"@@ -(\d+)", line):
            number = int(hunk[1])
        elif line.startswith((" ", "-")):
            is_sealed, number = WITHHELD in line and number <= len(true), number + 1
            yield line[0] + true[number - 2] if is_sealed else line
            continue
        yield line


def _amended(run: Run, candidates: Candidates, patch: ProposedPatch) -> Tree:
    """The examiner edited a redacted copy, so its patch must stay clear of what was hidden."""
    tree = next((c.tree for c in candidates.options if c.typed == patch.amends), candidates.base)
    diff = "\n".join(_unsealed(run, tree, patch.diff))
    lines = (line for line in diff.split("\n") if line.startswith(("+", "-", " ")))
    if any(mark in line for line in lines for mark in _MARKS):
        raise InputError(
            f"{patch.name} touches text that was hidden from its examiner. "
            f"Make its edit by hand. To see it: moot show {run.header.id}"
        )
    amended = Patch(patch.name, diff.encode(), run.trees).apply(tree.id, patch.amends)
    return tree.model_copy(update={"id": amended})
