"""Replies into the record of the case: code adds each check, and drops what cannot be."""

import re
from collections.abc import Mapping, Sequence

from moot.dossier.types import BRIEF, Dossier
from moot.evidence.checks import CheckedEvidence, holds
from moot.panel.seat import Answer
from moot.protocols.arbitrate import ledger as ledgers
from moot.protocols.arbitrate.ledger import Ledger
from moot.protocols.arbitrate.seats import (
    BOTH,
    NEITHER,
    OWN,
    DefenceReply,
    DefencesReply,
    RulingReply,
    SortingReply,
    SubmissionReply,
    TestReply,
)
from moot.protocols.arbitrate.tally import tested
from moot.protocols.arbitrate.terms import Expert
from moot.protocols.arbitrate.types import (
    Breach,
    Conflict,
    Defence,
    Obstacle,
    Resolution,
    Ruling,
    Statement,
    Submission,
)
from moot.redact.exhibits import withholds
from moot.redact.types import EXHIBIT
from moot.repo.paths import normal_path
from moot.text import one_line


def file_submission(expert: str, answer: Answer[SubmissionReply], dossier: Dossier) -> Submission:
    reply = answer.reply
    checked = tuple(dict.fromkeys(map(_path, reply.files_checked)))
    quoted = (check.path for check in answer.checks.values() if check.status == "verified")
    seen = {BRIEF, *answer.read, *answer.matched, *quoted, *(e.path for e in dossier.excerpts)}
    title = one_line(reply.short_title).rstrip(".") or "Untitled"
    return answer.filed(
        Submission,
        reply,
        expert=expert,
        proposal=title if reply.option in ("", OWN) else reply.option,
        cases={name: said.case for name, said in reply.criteria.items()},
        marks={name: said.mark for name, said in reply.criteria.items()},
        checked=checked,
        unconfirmed=tuple(path for path in checked if not {path, EXHIBIT + path} & seen),
        changed=answer.changed,
    )


def _path(named: str) -> str:
    bare = re.sub(r":\d+(?:-\d+)?$", "", one_line(named).strip("`"))
    return normal_path(bare) or bare


def file_claims(
    expert: str, answer: Answer[SubmissionReply] | Answer[TestReply]
) -> list[Statement]:
    return [answer.filed(Statement, claim, expert=expert) for claim in answer.reply.claims]


def file_sorting(ledger: Ledger, sorting: SortingReply) -> tuple[Ledger, tuple[Conflict, ...]]:
    """The two sides of a conflict are never merged, and only verified evidence decides one."""
    pairs = [(c.claim, c.opposing_claim) for c in sorting.conflicts]
    head = ledgers.heads([entry.id for entry in ledger], sorting.duplicates, apart=pairs)
    ledger = ledgers.merged(ledgers.discounted(ledger, sorting.beside_the_point), head)
    verified = {entry.id for entry in ledger if entry.best.verified}
    found: dict[frozenset[str], Conflict] = {}
    # Where one pair is listed twice, the graver reading is kept.
    for c in sorted(
        sorting.conflicts, key=lambda c: (not c.constraint, not c.could_change_the_result)
    ):
        sides = (head[c.claim], head[c.opposing_claim])
        if sides[0] == sides[1] or frozenset(sides) in found:
            continue
        favoured = head.get(c.evidence_decides_for or "")
        decided = c.kind == "fact" and favoured in verified.intersection(sides)
        found[frozenset(sides)] = Conflict(
            id=f"X{len(found) + 1}",
            claims=sides,
            about=c.about,
            kind=c.kind,
            constraint=c.constraint,
            material=bool(c.constraint) or c.could_change_the_result,
            decided_for=favoured if decided else None,
        )
    conflicts = tuple(found.values())
    return ledgers.disputed(ledger, conflicts), conflicts


def file_defences(
    ledger: Ledger, conflicts: Sequence[Conflict], answers: Mapping[Expert, Answer[DefencesReply]]
) -> Ledger:
    of_fact = {claim for c in conflicts if c.examined and c.kind == "fact" for claim in c.claims}
    statements = {entry.id: list(entry.statements) for entry in ledger}
    for expert, answer in answers.items():
        for claim, said in answer.reply.answers.items():
            made = statements[claim]
            at = [statement.expert for statement in made].index(expert.name)
            checks = answer.checked(said.evidence)
            made[at] = _defended(made[at], said, checks, expert, of_fact=claim in of_fact)
    return tuple(ledgers.entered(e.id, statements[e.id], e.dissent) for e in ledger)


def _defended(
    first: Statement,
    said: DefenceReply,
    given: tuple[CheckedEvidence, ...],
    expert: Expert,
    *,
    of_fact: bool,
) -> Statement:
    move = said.move
    if move == "amend" and not said.amended_claim:  # A small model is not asked for new words.
        move = "add proof" if given else "cannot"
    checks = () if move in ("cannot", "stand firm") else given
    defence = Defence(
        move=move,
        reason=said.reason,
        checks=checks,
        obstacle=said.obstacle or _obstacle((*first.checks, *checks), expert),
        of_fact=of_fact,
        first_text=first.text,
        first_checks=first.checks,
        first_proved=first.proved,
    )
    update: dict[str, object] = {"defence": defence, "stated": said.confidence}
    # The same lines again are no new proof, however they are quoted.
    had = {check.place for check in first.checks if check.status != "failed"}
    new = tuple(check for check in checks if check.status == "failed" or check.place not in had)
    if move == "amend":
        update |= {"text": said.amended_claim, "checks": checks, "beside_the_point": False}
    elif first.proved:
        update |= {"checks": (*first.checks, *new)}
    elif new or (holds(checks) and not first.beside_the_point):
        update |= {"checks": checks, "beside_the_point": False}
    return first.model_copy(update=update)


def _obstacle(tried: Sequence[CheckedEvidence], expert: Expert) -> Obstacle:
    """For an expert that names none, because it thought its proof would pass."""
    hidden = withholds(expert.withheld)
    if any(check.path and hidden(check.path) for check in tried):
        return "no access"
    return "no such artifact" if tried else "needs an experiment"


def file_ruling(
    answer: Answer[RulingReply], ledger: Ledger, conflicts: Sequence[Conflict]
) -> Ruling:
    reply = answer.reply
    findings = [
        Resolution(
            conflict=conflict,
            said=None if said.evidence_upholds in (NEITHER, BOTH) else said.evidence_upholds,
            both=said.evidence_upholds == BOTH,
            reason=said.reason,
        )
        for conflict, said in reply.findings.items()
    ]
    breaches = [
        answer.filed(Breach, said, constraint=constraint)
        for constraint, made in reply.breaches.items()
        for said in made
    ]
    ruling = answer.filed(Ruling, reply, seat=answer.seat, findings=findings, breaches=breaches)
    return tested(ruling, ledger, conflicts)
