"""What a caller can be told while a run goes on."""

from collections.abc import Sequence

from moot.backends.types import Usage
from moot.brief import Notice
from moot.compare.types import Matrix
from moot.result import AnyResult


class Progress:
    """Ignores everything. Override what you want to hear of. `bars` allows a download's bar.

    `notices` are the caller's own warnings, which the run keeps with its others.
    """

    bars = False
    notices: tuple[Notice, ...] = ()

    def admit(self, notes: Sequence[str]) -> Sequence[str]:
        """Which of these untracked notes, which may bear on the decision, seats may read."""
        return ()

    def began(self, run: str) -> None:
        """The run is stored, and its checks are about to run."""

    def commands(self, name: str, ended: int, asked: int) -> None:
        """How far the checks on a candidate or on the base are. It is called from any thread."""

    def compared(self, matrix: Matrix) -> None:
        """What the tests showed, before a protocol opens its models."""

    def planned(self, plan: AnyResult) -> None:
        """Before the first seat: the brief as understood, the seats and the likely cost."""

    def say(self, line: str) -> None:
        """Something slow or unexpected, such as a model's conversion."""

    def seat(self, name: str, phase: str, usage: Usage) -> None:
        """`phase` is waiting, reading, retrying, done or failed."""
