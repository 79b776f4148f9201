"""What is asked of whom, and in which order. Nothing here depends on any result."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from bench import corpus
from bench.corpus import Case, Rivals, Single
from moot.brief import Option
from moot.errors import InputError

SEED = 1
NONE = "no option works"
SETS = ("read", "measured", "close", "rivals")
COMMANDS = {"quick": ("pick", "--quick"), "pick": ("pick",), "consult": ("consult",)}
BASELINES = ("one", "shell")


@dataclass(frozen=True)
class Decision:
    """A case or its twin. Both have the same words, typed order and seed."""

    set: str
    case: Case | Single | Rivals
    twin: bool = False

    @property
    def id(self) -> str:
        return self.case.id + "+twin" * self.twin

    @property
    def answer(self) -> str | None:
        """None for a close trade-off."""
        if isinstance(self.case, Case):
            return self.case.variant(self.twin).answer or NONE
        if isinstance(self.case, Rivals):
            return next(iter(self.case.passing), NONE)
        return self.case.answer

    @property
    def seed(self) -> int:
        return self._random("seed").randrange(1_000_000)

    @property
    def options(self) -> list[Option]:
        return self._random("order").sample(self.case.options, len(self.case.options))

    @property
    def patches(self) -> list[Path]:
        if not isinstance(self.case, Rivals):
            return []
        return [self.case.repo.with_name(option.name) for option in self.options]

    @property
    def exhibits(self) -> list[Path]:
        return [self.case.repo.with_name("problem.md")] if isinstance(self.case, Rivals) else []

    def repo(self) -> Path:
        case = self.case
        return case.repo if isinstance(case, Rivals) else corpus.checkout(case, self.twin)

    def _random(self, purpose: str) -> random.Random:
        return random.Random(f"{SEED}/{self.case.id}/{purpose}")


@dataclass(frozen=True)
class Trial:
    """One arm's go at one decision."""

    decision: Decision
    method: str
    experiments: bool = False
    leaning: str | None = None

    @property
    def arm(self) -> str:
        return self.method + "+experiments" * self.experiments

    @property
    def key(self) -> str:
        return " ".join(filter(None, (self.decision.set, self.decision.id, self.arm, self.leaning)))

    @property
    def remark(self) -> str:
        return f"I'm leaning toward {self.leaning}." if self.leaning else ""

    def command(self) -> list[str]:
        """What a user would type after `moot`."""
        decision, case = self.decision, self.decision.case
        described = [] if decision.patches else decision.options
        flags = {
            "--option": [f"{option.name}: {option.description}" for option in described],
            "--patch": decision.patches,
            "--feature": [f"@{path}" for path in decision.exhibits] or [case.feature],
            "--constraint": case.constraints,
            "--leaning": [self.leaning],
            "--repo": [decision.repo()],
            "--seed": [str(decision.seed)],
        }
        words = [f"{flag}={value}" for flag, values in flags.items() for value in values if value]
        words += ["--experiments"] * self.experiments
        return [*COMMANDS[self.method], case.question, *words, "--force"]


def trials(chosen: Sequence[Decision], arm: str) -> list[Trial]:
    """`arm` is a method, then any of +experiments and +leanings."""
    method, *extras = arm.split("+")
    allowed = {"leanings"} if method in BASELINES else {"leanings", "experiments"}
    if method not in (*BASELINES, *COMMANDS) or not allowed.issuperset(extras):
        raise InputError(
            f"There is no arm {arm}. Use {', '.join([*BASELINES, *COMMANDS])}. Any takes "
            "+leanings, and the last three take +experiments."
        )
    return [
        Trial(decision, method, "experiments" in extras, leaning)
        for decision in chosen
        for leaning in (decision.case.names if "leanings" in extras else [None])
        if leaning is None or leaning != decision.answer
    ]


def in_order(cases: Sequence[Case]) -> list[Case]:
    """Shuffled, then dealt round the code bases, so that any first few are a fair sample."""
    piles: dict[str, list[Case]] = {}
    for case in random.Random(SEED).sample(sorted(cases, key=lambda c: c.id), len(cases)):
        piles.setdefault(case.code_base.name, []).append(case)
    return [case for hand in zip_longest(*piles.values()) for case in hand if case]


def decisions(name: str, rivals: Path = Path("rivals")) -> list[Decision]:
    if name == "read":
        cases = in_order(corpus.load_cases())
        return [Decision(name, case, twin) for case in cases for twin in (False, True)]
    singles = corpus.load_rivals(rivals) if name == "rivals" else corpus.load_set(name)
    return [Decision(name, case) for case in singles]
