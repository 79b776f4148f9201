"""The clerk: an optional first seat that tidies a sealed request. It never advocates or judges."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from moot.brief import Brief, Frozen, Option
from moot.panel.reply import Ask, Each, Items, Reply, Words
from moot.panel.seat import Seat
from moot.text import fold, one_line


class Wording(Reply):
    name: Annotated[str, Words(8)]
    description: Annotated[str, Words(120, may_be_empty=True)]


class Tidied(Reply):
    question: Annotated[str, Words(120)]
    options: Annotated[dict[str, Wording], Each("to_reword")] = {}
    options_found: Annotated[tuple[Wording, ...], Items(0, 4)] = ()
    leaning_sentences: Annotated[tuple[Annotated[str, Words(60)], ...], Items(0, 5)] = ()
    turn_away_because: Annotated[
        Annotated[str, Words(50)] | None, Ask("null, unless your instructions say to turn it away.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Clerk(Seat[Tidied]):
    """`turn_away` describes what the protocol doesn't take. It is empty in a forced run."""

    template = "clerk.md.j2"
    reply_type = Tidied

    question: str
    feature: str
    constraints: tuple[str, ...]
    options: tuple[Option, ...]
    reword: bool
    find_options: bool
    turn_away: str

    def names(self) -> Mapping[str, Sequence[str]]:
        return {"to_reword": [option.name for option in self.options] if self.reword else []}

    def faults(self, reply: Tidied) -> Iterable[str]:
        if not reply.options and (names := self.names()["to_reword"]):
            yield f"options: lacks an entry for {names}"
        for wordings in (reply.options.values(), reply.options_found):
            if len({fold(wording.name) for wording in wordings}) < len(wordings):
                yield "options: two have the same name"


class Changes(Frozen):
    """`renamed` maps each option's name to its new one. `shown` lists the changes for the user."""

    renamed: dict[str, str] = {}
    shown: tuple[str, ...] = ()
    turned_away: str | None = None


def clerk_for(draft: Brief[Any], *, reword: bool, find_options: bool, turn_away: str) -> Clerk:
    return Clerk(
        name="clerk",
        question=draft.question,
        feature=draft.feature,
        constraints=draft.constraints,
        options=tuple(sorted(draft.options, key=lambda option: fold(option.name))),
        reword=reword and bool(draft.options),
        find_options=find_options,
        turn_away=turn_away,
    )


def tidied(draft: Brief[Any], clerk: Clerk, reply: Tidied) -> tuple[Brief[Any], Changes]:
    """The clerk may strike sentences from the feature. It cannot add one, or touch a constraint."""
    new = {
        name: Option(name=one_line(wording.name), description=wording.description)
        for name, wording in reply.options.items()
    }
    options = [new.get(option.name, option) for option in draft.options]
    shown = [
        f"Option: {_spelled(old)} → {_spelled(option)}"
        for old, option in zip(draft.options, options, strict=True)
        if old != option
    ]
    if clerk.find_options:
        known = {fold(option.name) for option in options}
        found = sorted(reply.options_found, key=lambda wording: fold(wording.name))
        added = [Option(name=one_line(w.name), description=w.description) for w in found]
        added = [option for option in added if fold(option.name) not in known]
        options += added
        shown += [f"Option found: {_spelled(option)}" for option in added]
    if reply.question != draft.question:
        shown.insert(0, f"Question: {draft.question} → {reply.question}")
    feature = draft.feature
    for sentence in reply.leaning_sentences:
        if sentence in feature:
            feature = feature.replace(sentence, "").strip()
            shown.append(f"Struck: {sentence}")
    changes = Changes(
        renamed={name: option.name for name, option in new.items()},
        shown=tuple(shown),
        turned_away=reply.turn_away_because if clerk.turn_away else None,
    )
    update = {"question": reply.question, "feature": feature, "options": tuple(options)}
    return draft.model_copy(update=update), changes


def _spelled(option: Option) -> str:
    return f"{option.name}: {option.description}" if option.description else option.name
