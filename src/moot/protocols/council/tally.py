"""The advisors' orders, and what their opinions come to."""

from collections.abc import Sequence

from moot.brief import Option
from moot.protocols.council.types import Opinion, Outcome

_ORDERS = {
    2: ((0, 1), (1, 0), (0, 1)),
    3: ((0, 1, 2), (1, 2, 0), (2, 0, 1)),
    4: ((0, 1, 2, 3), (3, 2, 1, 0), (1, 0, 3, 2)),
}


def orders(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Each pair comes both ways round. With three or four, no option has one place twice."""
    return [tuple(names[at] for at in order) for order in _ORDERS[len(names)]]


def backing(opinions: Sequence[Opinion]) -> dict[str, tuple[str, ...]]:
    """The roles behind each choice, the best backed first."""
    choices = sorted({opinion.choice for opinion in opinions if opinion.choice})
    roles = {name: tuple(o.role.name for o in opinions if o.choice == name) for name in choices}
    return dict(sorted(roles.items(), key=lambda item: -len(item[1])))


def new_options(opinions: Sequence[Opinion]) -> tuple[Option, ...]:
    offered = {o.choice: o.instead for o in opinions if o.choice and o.stance == "offers"}
    return tuple(Option(name=name, description=text) for name, text in offered.items())


def outcome(opinions: Sequence[Opinion]) -> Outcome:
    stances = [opinion.stance for opinion in opinions]
    if "rejects-frame" in stances:
        return "reframe"
    # Half is enough: of two advisors, the one that is left cannot converge with anyone.
    if stances.count("needs-context") * 2 >= len(stances):
        return "needs-context"
    return "converged" if len(backing(opinions)) == 1 else "split"
