"""An examiner's own patch, tried against the confirmed probes and the asker's checks."""

from collections.abc import Iterator, Sequence

from moot.evidence.checks import Experiment
from moot.evidence.measurement import Script
from moot.panel.experiments import Edit, Experiments
from moot.panel.seat import Answer
from moot.protocols.pick.reviewer import ReviewReply
from moot.protocols.pick.types import ProposedPatch, Trial
from moot.sandbox.types import CHECK_LIMITS, SEAT_LIMITS


def proposed(
    answers: Sequence[Answer[ReviewReply]], experiments: Experiments
) -> tuple[ProposedPatch, ...]:
    return tuple(
        ProposedPatch(
            name=f"{answer.seat}-patch",
            description=patch.description,
            seat=answer.seat,
            amends=edit.tree,
            diff=edit.diff,
            trials=tuple(_trials(answer.seat, edit, answers, experiments)),
        )
        for answer in answers
        if (patch := answer.reply.patch) and (edit := experiments.edit(answer.seat))
    )


def _trials(
    seat: str, edit: Edit, answers: Sequence[Answer[ReviewReply]], experiments: Experiments
) -> Iterator[Trial]:
    tested = {
        (check.evidence.script, check.evidence.shows): (stated, check.evidence, check.measured)
        for answer in answers
        for stated in answer.reply.requirements
        for check in answer.checked(stated.evidence)
        if isinstance(check.evidence, Experiment) and check.status == "verified"
    }
    for stated, experiment, measured in tested.values():
        wanted = stated.evidence_shows == "met"
        output = experiments.with_edit(seat, edit, experiment.script, SEAT_LIMITS)
        as_line = experiment.is_line_of(tree.output for tree in measured)
        yield Trial(
            question=stated.requirement,
            passed=not output.stopped and experiment.borne_out(output, as_line=as_line) == wanted,
            passed_before=any(t.holds == wanted for t in measured if t.tree == edit.tree),
            output=output,
        )
    for result in experiments.checks:
        output = experiments.with_edit(seat, edit, Script(command=result.command), CHECK_LIMITS)
        yield Trial(
            question=result.command,
            passed=output.passed,
            passed_before=result.outputs[edit.tree].passed,
            output=output,
        )
