"""What the user may set, and the contract that it becomes."""

import hashlib
import json
from typing import Literal, Self

from pydantic import field_validator, model_validator

from moot.brief import Brief, Criterion, Frozen, Option
from moot.redact.secrets import mask
from moot.repo.globs import matcher
from moot.text import did_you_mean, fold, listing, one_line

MOST_EXPERTS = 6
_LONGEST_NAME, _LONGEST_TEXT = 40, 2_000


class Expert(Frozen):
    name: str
    expertise: str
    withheld: tuple[str, ...] = ()


def _halves(text: str) -> tuple[str, str]:
    name, _, rest = one_line(text).partition(":")
    return name.strip(), rest.strip()


def _wording(text: str) -> str:
    if not (line := one_line(text)):
        raise ValueError("is empty. Give some words, or leave it out")
    if len(line) > _LONGEST_TEXT:
        raise ValueError(f"is over the limit of {_LONGEST_TEXT:,} characters. Shorten it")
    return mask(line)


def _is_glob(glob: str) -> bool:
    try:
        matcher([glob])
    except ValueError:
        return False
    # As in a .gitignore file, these would be read as a comment and an exception, and hide nothing.
    return bool(glob) and not glob.startswith(("#", "!"))


class ArbitrateTerms(Frozen):
    """An expert is `"name: expertise"`, and a withholding is `"EXPERT:GLOB"`.

    With `closed`, only the listed options are in scope.
    """

    experts: tuple[str, ...] = (
        "maintainer: how this code is designed, and what will be costly to change",
        "operator: how software behaves in production: failure, load, security and recovery",
    )
    withhold: tuple[str, ...] = ()
    closed: bool = False
    proof: str = (
        "A checked quote from the code, the brief or an exhibit, or a search that finds nothing. "
        "Experience and general knowledge are opinion."
    )
    stop_when: str = (
        "One proposal meets every hard constraint and leads on the criteria, or a missing proof "
        "is shown to decide the matter."
    )

    @field_validator("proof", "stop_when")
    @classmethod
    def _worded(cls, text: str) -> str:
        return _wording(text)

    @field_validator("experts")
    @classmethod
    def _distinct(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        shape = 'Write each as "name: expertise"'
        if not 2 <= len(given) <= MOST_EXPERTS:
            raise ValueError(f"needs 2 to {MOST_EXPERTS}, and has {len(given)}. {shape}")
        experts = sorted(map(_wording, given), key=fold)
        names, fields = set(), set()
        for name, expertise in map(_halves, experts):
            if not 0 < len(name) <= _LONGEST_NAME:
                raise ValueError(f"each needs a name of 1 to {_LONGEST_NAME} characters. {shape}")
            if fold(name) in names:
                raise ValueError(f"two are named {name!r}. Give each a name of its own")
            if fold(expertise or name) in fields:
                raise ValueError(f"two have the expertise {expertise or name!r}. Make them differ")
            names.add(fold(name))
            fields.add(fold(expertise or name))
        return tuple(experts)

    @model_validator(mode="after")
    def _withheld_from_experts(self) -> Self:
        names = [_halves(expert)[0] for expert in self.experts]
        for entry in self.withhold:
            name, glob = _halves(entry)
            if not _is_glob(glob):
                example = f"{names[0]}:docs/**"
                raise ValueError(f"withhold: {entry!r} is not EXPERT:GLOB, as in {example!r}")
            if fold(name) not in map(fold, names):
                hint = did_you_mean(name, names)
                raise ValueError(
                    f"withhold: there is no expert {name!r}.{hint} Name {listing(names, 'or')}"
                )
        return self

    def seated(self) -> tuple[Expert, ...]:
        """An expert given by name alone has that name as its expertise."""
        kept = sorted({(fold(name), glob) for name, glob in map(_halves, self.withhold)})
        return tuple(
            Expert(
                name=name,
                expertise=expertise or name,
                withheld=tuple(glob for whom, glob in kept if whom == fold(name)),
            )
            for name, expertise in map(_halves, self.experts)
        )


class Contract(Frozen):
    """What every seat works under. `constraints` are by ID. `digest` is the SHA-256 of the rest."""

    question: str
    feature: str
    options: tuple[Option, ...]
    closed: bool
    criteria: tuple[Criterion, ...]
    constraints: dict[str, str]
    proof: str
    stop_when: str
    read_only: Literal[True] = True
    digest: str = ""


def contract_of(brief: Brief[ArbitrateTerms]) -> Contract:
    """Options are sorted, so that neither the typed order nor the seed changes the hash."""
    contract = Contract(
        question=brief.question,
        feature=brief.feature,
        options=brief.in_order(sorted(brief.names)),
        closed=brief.terms.closed,
        criteria=brief.criteria,
        constraints={f"K{n}": text for n, text in enumerate(brief.constraints, 1)},
        proof=brief.terms.proof,
        stop_when=brief.terms.stop_when,
    )
    text = json.dumps(contract.model_dump(mode="json", exclude={"digest"}), sort_keys=True)
    return contract.model_copy(update={"digest": hashlib.sha256(text.encode()).hexdigest()})
