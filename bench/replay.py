"""Replays a project's commits under ten premises, and scores each alarm of `moot adr check`.

After an alarm the record is reaffirmed, as a team would. A premise that the check calls gone is
pinned again where its `found_again_by` finds it, or else leaves the replay.
Run, with a clone of github.com/encode/httpx: python -m bench.replay CLONE
"""

import argparse
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from moot.brief import Option
from moot.evidence.checks import Absence, Against, Evidence, Quote, check
from moot.protocols.account import Point
from moot.records.changes import apply
from moot.records.check import plan_reaffirm
from moot.records.decision import Decision
from moot.records.writer import plan_record
from moot.redact.snapshot import Snapshot

CASES = Path(__file__).with_name("replay.toml")


def git(root: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", root, *arguments], text=True)


def evidence(root: Path, premise: dict[str, Any]) -> Evidence:
    if "no_match_for" in premise:
        return Absence(no_match_for=premise["no_match_for"], within=premise["path"], premise=True)
    start, end = premise["lines"]
    lines = (root / premise["path"]).read_text("utf-8").split("\n")[start - 1 : end]
    return Quote(path=premise["path"], quote="\n".join(lines).strip(), premise=True)


def record(root: Path, premise: dict[str, Any]) -> None:
    checked = check(evidence(root, premise), Against(Snapshot.take(root)))
    assert checked.status == "verified", checked.note
    decision = Decision(
        title=premise["says"],
        question="Keep it?",
        options=(Option(name="Yes"), Option(name="No")),
        chosen="Yes",
        reasons=(Point(text=premise["says"], checks=(checked,)),),
        run=premise["says"],
        protocol="pick",
        seed=0,
    )
    apply(root, plan_record(root, decision))


def alarms(root: Path, commits: list[str], premises: list[dict[str, Any]]) -> set[tuple[str, str]]:
    raised = set()
    for commit in commits:
        git(root, "checkout", "-q", commit)
        changes, was = plan_reaffirm(root)
        assert not was.problems, was.problems
        apply(root, changes)
        for stale in was.stale:
            raised.add((stale.title, commit[:8]))
            premise = next(premise for premise in premises if premise["says"] == stale.title)
            if not stale.premises[0].replaceable and (now := successor(root, premise)):
                (root / stale.path).unlink()
                record(root, now)
    return raised


def successor(root: Path, premise: dict[str, Any]) -> dict[str, Any] | None:
    """Where a person would pin a premise again, once the check has lost it."""
    grep = ["git", "grep", "-nE", *premise.get("found_again_by", ())]
    found = len(grep) > 3 and subprocess.run(grep, cwd=root, capture_output=True, text=True).stdout
    if not found:
        return None
    path, line, _ = found.split(":", 2)
    return premise | {"path": path, "lines": [int(line)] * 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--cases", type=Path, default=CASES)
    arguments = parser.parse_args()
    cases = tomllib.loads(arguments.cases.read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        git(root, "clone", "-qsn", str(arguments.clone.resolve()), ".")
        git(root, "checkout", "-q", cases["base"])
        for premise in cases["premises"]:
            record(root, premise)
        span = f"{cases['base']}..{cases['tip']}"
        commits = git(root, "rev-list", "--first-parent", "--reverse", span).split()
        raised = alarms(root, commits, cases["premises"])
    changes = {(p["says"], commit) for p in cases["premises"] for commit in p["changed_by"]}
    for label, wrong in (("Missed", changes - raised), ("False alarm", raised - changes)):
        for says, commit in sorted(wrong):
            print(f"{label} at {commit}: {says}")
    print(
        f"{len(commits)} commits, {len(cases['premises'])} premises: caught "
        f"{len(changes & raised)} of {len(changes)} changes of meaning; "
        f"{len(raised - changes)} of {len(raised)} alarms were false"
    )


if __name__ == "__main__":
    main()
