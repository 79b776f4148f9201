"""The advisors' roles, and which three suit a question."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from moot.brief import Frozen
from moot.text import did_you_mean, fold, listing, one_line, slug

SEATS = 3


class Role(Frozen):
    """`priority` is what it puts first, as a phrase. `asks` is what it wants to know."""

    name: str
    priority: str
    asks: str = ""


_KNOWN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
ROLES = {name: Role(name=name, **role) for name, role in _KNOWN["roles"].items()}
KINDS = {name: tuple(kind["roles"]) for name, kind in _KNOWN["kinds"].items()}
_CUES = {name: "|".join(kind["cues"]) for name, kind in _KNOWN["kinds"].items()}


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
