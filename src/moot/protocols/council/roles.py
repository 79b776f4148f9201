"""The advisors' roles, and which three suit a question."""

import re
from collections.abc import Sequence

from moot.brief import Frozen
from moot.text import did_you_mean, fold, listing, one_line, slug

SEATS = 3


class Role(Frozen):
    """`priority` is what it puts first, as a phrase. `asks` is what it wants to know."""

    name: str
    priority: str
    asks: str = ""


_KNOWN = {
    "scope-minimizer": (
        "the least work that meets the need",
        "What can be left out or put off? Who has asked for the rest?",
    ),
    "future-maintainer": (
        "the person who inherits this in a year",
        "What will surprise them? Which shortcut will they have to undo first?",
    ),
    "risk-auditor": (
        "limiting the worst case",
        "What can go wrong, who would notice, and can it be undone?",
    ),
    "simplicity-maximizer": (
        "the fewest moving parts",
        "Which concepts, layers and dependencies does this add? Which could go?",
    ),
    "extensibility-advocate": (
        "room for the changes that are coming",
        "What does the next planned change cost under each option? Which door closes?",
    ),
    "operational-realist": (
        "running it in production",
        "How is it deployed, watched and rolled back? What does the person on call see?",
    ),
    "shipping-pragmatist": (
        "enough confidence to ship soon",
        "Which check would change the decision to release? Which is ritual?",
    ),
    "regression-paranoid": (
        "catching every break before users do",
        "Which real bug would get past this? What has broken here before?",
    ),
    "cost-conscious": (
        "what it costs to write, run and keep",
        "What does it take in minutes of CI, in flaky failures and in upkeep, and for what?",
    ),
    "api-consumer": (
        "the caller's ease",
        "What does the common call look like? Which mistake does it invite?",
    ),
    "implementer": (
        "an interface that is cheap to build and keep correct",
        "What does it promise that the code will struggle to keep? Where are the edge cases?",
    ),
    "breaking-change-auditor": (
        "not breaking callers, now or later",
        "Who depends on today's behaviour? What could never be taken back once published?",
    ),
    "ship-velocity": (
        "getting it to users soonest",
        "What is the shortest path to something in use? What does each week of delay cost?",
    ),
    "production-safety": (
        "no outage and no lost data",
        "What happens under load, in a partial failure, and halfway through the rollout?",
    ),
    "long-term-maintainability": (
        "the cost of change over years",
        "What debt does this take on, and what will it be tangled with by then?",
    ),
    "user-experience": (
        "what the end user sees and feels",
        "What gets slower, harder or more confusing for them? What do they see when it fails?",
    ),
    "security-paranoid": (
        "what an attacker could do with it",
        "Which input is trusted, which boundary moves, and what is exposed by one mistake?",
    ),
}
ROLES = {name: Role(name=name, priority=p, asks=asks) for name, (p, asks) in _KNOWN.items()}

KINDS = {
    "architecture": ("simplicity-maximizer", "extensibility-advocate", "operational-realist"),
    "scope": ("scope-minimizer", "future-maintainer", "risk-auditor"),
    "testing": ("shipping-pragmatist", "regression-paranoid", "cost-conscious"),
    "api": ("api-consumer", "implementer", "breaking-change-auditor"),
}

_CUES = {
    "architecture": r"architect\w+|arquitectura|(?:micro)?servi(?:ce|cio)s?|monolit\w+|databases?"
    r"|schemas?|storage|queues?|caches?|modules?|layers?|infra\w*|deploy\w*|base de datos",
    "scope": r"scope|mvp|v1|defer\w*|postpone\w*|later|follow-?up|(?:this|next|first) (?:release|pr"
    r"|sprint|milestone|version)|cut|minimal|rewrite|refactor\w*|deadline|while we|alcance"
    r"|posponer|aplazar|mas adelante",
    "testing": r"tests?|testing|tested|coverage|mock\w*|stubs?|fixtures?|e2e|end-to-end|flaky"
    r"|fuzz\w*|pytest|jest|qa|regressions?|pruebas?|cobertura",
    "api": r"apis?|endpoints?|graphql|grpc|sdk|signatures?|callers?|deprecat\w+|breaking"
    r"|backwards?[- ]compat\w+|versioning|pagination|paginate|public (?:interface|method|function)"
    r"|keyword arguments?|return (?:type|value)|status codes?|payloads?|paginacion",
}


def kind_of(question: str, rest: str) -> str:
    """The kind with most cues. Those in the question count double; a tie goes to the earlier."""

    def cues(kind: str, text: str) -> int:
        return len(set(re.findall(rf"\b(?:{_CUES[kind]})\b", fold(text))))

    score = {kind: 2 * cues(kind, question) + cues(kind, rest) for kind in KINDS}
    # One word in one option must not seat the roles that suit that option.
    return max(KINDS, key=score.__getitem__) if max(score.values()) > 1 else "architecture"


def read_role(text: str) -> Role:
    """A known role's name, or `name: priority`."""
    name, colon, priority = (part.strip() for part in one_line(text).partition(":"))
    if name and priority:
        if len(name) > 40:
            raise ValueError(f'the name "{name[:40]}…" is over 40 characters. Shorten it')
        return Role(name=name, priority=priority.rstrip("."))
    if slug(name) in ROLES:
        return ROLES[slug(name)]
    custom = 'A role of your own is written "name: priority"'
    if colon or not name:
        raise ValueError(f'"{one_line(text)[:60]}" lacks a name or a priority. {custom}')
    hint = did_you_mean(slug(name), ROLES) or f" Known roles are {listing(ROLES)}."
    raise ValueError(f'there is no role "{name[:60]}".{hint} {custom}')


def same(one: Role, other: Role) -> bool:
    names = (re.sub(r"[-_ ]", "", fold(role.name)) for role in (one, other))
    return len(set(names)) == 1 or fold(one.priority) == fold(other.priority)


def cast(kind: str, given: Sequence[str], advisors: int) -> tuple[Role, ...]:
    """The roles that were given, then the kind's own until the seats are full."""
    chosen, usual = [read_role(text) for text in given], [ROLES[name] for name in KINDS[kind]]
    if advisors == 1 and not chosen:
        # Alone, a partisan would go unanswered.
        priorities = "; ".join(role.priority for role in usual)
        return (Role(name="generalist", priority=f"the balance of these: {priorities}"),)
    offered = [*usual, *(role for role in ROLES.values() if role not in usual)]
    spare = [role for role in offered if not any(same(role, other) for other in chosen)]
    return (*chosen, *spare)[:advisors]
