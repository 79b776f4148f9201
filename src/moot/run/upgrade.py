"""What moot stored in format 1, as today's code would have stored it.

Each function takes JSON whose checksum, if it has one, has been checked, and may change it in
place. Nothing is written back. 0.1.0 wrote format 1 too, with fewer fields than later releases.
"""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moot.brief import Brief
from moot.compare.types import BASE
from moot.intake.clerk_task import clerk_task
from moot.intake.user_input import Understood
from moot.panel.experiments import Experiments
from moot.redact.secrets import MASK
from moot.repo.types import Tree

if TYPE_CHECKING:
    from moot.run.store import Run

Json = dict[str, Any]

UPGRADED = "upgraded"
"""A key in every journal that began in format 1, and in each copy of a result from that time."""


def file(name: str, value: Json) -> Json:
    """`name` is run, sealed, snapshot or result: a run's file, or that part of a bundle."""
    if name == "snapshot" and value.get("pinned") is None:
        value["pinned"] = ["*"]
    return _result(value) if name == "result" else value


def rerun(value: Json) -> Json:
    """From a record's comment, where only its description told that an option was code."""
    if "candidates" not in value and isinstance(brief := value.get("brief"), dict):
        options = [one for one in brief.get("options") or () if isinstance(one, dict)]
        code = [one for one in options if "Seats knew it as patch-" in str(one.get("description"))]
        value["candidates"] = [one.get("name") for one in code]
    return value


def _result(result: Json) -> Json:
    for seat in result["seats"]:
        seat.setdefault("by_host", seat["model"] == "relay")
        seat.setdefault("beyond", seat["read"] if seat["status"] == "done" else None)
    if result.get("checks"):
        result["matrix"] = _matrix(result)
    return result


def _matrix(result: Json) -> Json:
    """Each command was one test, and a candidate that failed one which another passed was out."""
    tests = []
    reasons: dict[str, str] = {}
    lost: list[str] = []
    for number, check in enumerate(result["checks"]):
        outputs = check["outputs"]
        said = {n: output["text"] for n, output in outputs.items() if output["exit_code"] != 0}
        got = {name: "failed" if name in said else "passed" for name in outputs}
        last = {name: text.strip().rpartition("\n")[2] for name, text in said.items()}
        row = {"id": check["command"], "by": BASE, "results": got, "messages": last}
        tests.append(row | {"check": number})
        own = {name: status for name, status in got.items() if name != BASE}
        failing = [name for name, status in own.items() if status == "failed"]
        reasons = dict.fromkeys(own, "Passes the check.") | reasons
        reasons |= dict.fromkeys(failing, f"Fails {check['command']}.")
        lost += failing if len(failing) < len(own) else ()
    all_fail = len(set(lost)) == len(result["options"])
    return {
        "tests": tests,
        "out": [] if all_fail else sorted(set(lost)),
        "groups": [[name] for name in sorted(reasons, key=lost.count)],
        "winner": None if result["detail"] else result["winner"],
        "reasons": reasons,
        "all_fail": all_fail,
    }


def entry(
    draft: Json, earlier: Mapping[str, Any], key: str, value: Any
) -> Iterator[tuple[str, Any]]:
    """The entries that stand for one line of a journal. `earlier` has those before it."""
    if not earlier:
        yield UPGRADED, True
        if key != "work":
            yield "work", _clerk_task(draft)
    if key == "opening":
        for traits in value["traits"]:
            traits.pop("warm_first", None)
            traits.setdefault("by_host", traits["name"] == "relay")
    elif key == "execution":
        value["checks"] = [check["command"] for check in value["checks"]]
    elif key == "code-options":
        value = list(map(_code_option, value))
    elif fnmatchcase(key, "seat/*/answer"):
        value["beyond"] = value.get("beyond", value["read"])
    elif fnmatchcase(key, "seat/*/pardon"):
        key = key.removesuffix("pardon") + "retry"
    elif fnmatchcase(key, "seat/*/request") and _saw_old_checks(earlier, key):
        yield key.removesuffix("request") + "outdated", True
    elif key.startswith("result/"):
        value |= {"result": _result(value["result"]), UPGRADED: True}
    yield key, value


def restore_trees(run: "Run") -> None:
    """Give an unfinished run the trees that its checks need. It kept only what seats could read.

    They are not saved, since `moot apply` must never write a masked file.
    """
    kept = Experiments(run.journal)
    if UPGRADED not in run.journal or not kept.execution.checks:
        return
    from moot.repo.candidates import from_files

    state, files = run.snapshot.state, {option.name: option.files for option in kept.options}
    at = state.commit if state.from_commit else None
    run.trees, found = from_files(Path(state.root), at, files, run.sealed.rivals)
    warned = " ".join(notice.message for notice in run.header.notices)

    def doubted(tree: Tree, is_untrue: bool) -> Tree:
        why = "This run began under an earlier moot, which did not keep its true files."
        return tree.model_copy(update={"untrue": (*tree.untrue, why)}) if is_untrue else tree

    options = []
    for option in found.options:
        is_masked = any(MASK.encode() in (file.data or b"") for file in files[option.name])
        tree = doubted(option.tree, is_masked or f"{option.typed} also changes " in warned)
        options.append(option.model_copy(update={"tree": tree}))
    base = doubted(found.base, bool(run.snapshot.changed()))
    run.candidates = found.model_copy(update={"base": base, "options": tuple(options)})


def _code_option(option: Json) -> Json:
    """Each file had its own diff, whose heading said what had happened to it."""
    diffs = {file["path"]: file["diff"] for file in option["files"] if file["diff"]}
    changes = []
    for path, diff in diffs.items():
        said = re.match(r" \((?:(new|deleted)|renamed from (.+?))[,)]", diff[len(f"=== {path}") :])
        how, old_path = said.groups() if said else ("modified", None)
        status = {"new": "added", None: "renamed"}.get(how, how)
        counts = {"added": diff.count("\n+"), "removed": diff.count("\n-")}
        changes.append({"path": path, "status": status, "old_path": old_path, **counts})
    files = [[file["path"], file["data"], file["mode"]] for file in option["files"]]
    return {"name": option["name"], "files": files, "changes": changes, "diffs": diffs}


def _saw_old_checks(earlier: Mapping[str, Any], key: str) -> bool:
    """Checks ran on masked files, and each candidate took only its own tests."""
    return "check/1" in earlier and key != "seat/clerk/request"


def _clerk_task(draft: Json) -> Json:
    """The clerk of 0.1.0 had none. It named the options only for consult, which takes three."""
    brief = Brief[Any].model_validate(draft)
    heard = Understood(question=brief.question, lacks=() if brief.options[1:] else ("options",))
    return clerk_task(brief, heard, (), (), 3).model_dump(mode="json")
