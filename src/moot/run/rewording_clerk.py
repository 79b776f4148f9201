"""The clerk of a run that was stored with no task. It answered in its own words, not in spans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from moot.brief import Brief, Option
from moot.intake.clerk import Changes
from moot.panel.reply import Each, Items, Reply, Words
from moot.panel.seat import Seat
from moot.text import fold, one_line


class Wording(Reply):
    name: Annotated[str, Words(8)]
    description: Annotated[str, Words(120, may_be_empty=True)]


class Reworded(Reply):
    question: Annotated[str, Words(120)]
    options: Annotated[dict[str, Wording], Each("to_reword")] = {}
    options_found: Annotated[tuple[Wording, ...], Items(0, 4)] = ()
    leaning_sentences: Annotated[tuple[Annotated[str, Words(60)], ...], Items(0, 5)] = ()
    turn_away_because: Annotated[str, Words(50)] | None = None


@dataclass(frozen=True, kw_only=True)
class Rewording(Seat[Reworded]):
    """It has no template: it is seated only where the journal already holds its request."""

    reply_type = Reworded

    to_reword: tuple[str, ...]

    def names(self) -> Mapping[str, Sequence[str]]:
        return {"to_reword": sorted(self.to_reword, key=fold)}


def reworded(draft: Brief[Any], reply: Reworded, *, finds: bool) -> tuple[Brief[Any], Changes]:
    new = {name: _option(wording) for name, wording in reply.options.items()}
    options = [new.get(option.name, option) for option in draft.options]
    pairs = zip(draft.options, options, strict=True)
    shown = [f"Option: {_spelled(old)} → {_spelled(now)}" for old, now in pairs if old != now]
    known = {fold(option.name) for option in options}
    for found in sorted(map(_option, reply.options_found), key=lambda option: fold(option.name)):
        if finds and fold(found.name) not in known:
            options.append(found)
            shown.append(f"Option found: {_spelled(found)}")
    if reply.question != draft.question:
        shown.insert(0, f"Question: {draft.question} → {reply.question}")
    feature = draft.feature
    for sentence in reply.leaning_sentences:
        if sentence in feature:
            feature = feature.replace(sentence, "").strip()
            shown.append(f"Struck: {sentence}")
    update = {"question": reply.question, "feature": feature, "options": tuple(options)}
    renamed = {name: option.name for name, option in new.items()}
    return draft.model_copy(update=update), Changes(renamed=renamed, shown=tuple(shown))


def _option(wording: Wording) -> Option:
    return Option(name=one_line(wording.name), description=wording.description)


def _spelled(option: Option) -> str:
    return f"{option.name}: {option.description}" if option.description else option.name
