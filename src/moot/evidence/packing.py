"""Lines chosen for a dossier, and what they will cost once they are rendered."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from moot.evidence.types import Excerpt, ExcerptKind
from moot.text import count_tokens

FRAME_TOKENS = 22
"""What a header and a fence take, beside the path and the note."""

Run = tuple[int, int, ExcerptKind]


class Packer:
    """Holds each line once, and joins lines that touch into one excerpt."""

    def __init__(self, text: Callable[[str], str], note: Callable[[str, int], str]) -> None:
        """`note` gives what stands beside the path of an excerpt that starts at a line."""
        self.spent = 0
        self._text, self._note = text, note
        self._lines: dict[str, list[str]] = {}
        self._held: dict[str, dict[int, ExcerptKind]] = {}
        self._costs: dict[str, int] = {}
        self._run_costs: dict[tuple[str, int, int], int] = {}

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            text = self._text(path).rstrip()
            self._lines[path] = text.split("\n") if text else []
        return self._lines[path]

    def held(self, path: str) -> Mapping[int, ExcerptKind]:
        return self._held.get(path, {})

    def add(self, path: str, numbers: Iterable[int], kind: ExcerptKind, limit: int) -> bool:
        """Take all of the lines if the total then stays within `limit`, else none."""
        held = dict.fromkeys(numbers, kind) | dict(self.held(path))
        cost = self.cost(path, held)
        spent = self.spent + cost - self._costs.get(path, 0)
        if spent > max(limit, self.spent):
            return False
        self._held[path], self._costs[path], self.spent = held, cost, spent
        return True

    def cost(self, path: str, held: Mapping[int, ExcerptKind]) -> int:
        return sum(self._run_cost(path, start, end) for start, end, _ in self._runs(path, held))

    def _run_cost(self, path: str, start: int, end: int) -> int:
        if (run := (path, start, end)) not in self._run_costs:
            lines = enumerate(self.lines(path)[start - 1 : end], start)
            header = FRAME_TOKENS + count_tokens(path + self._note(path, start))
            self._run_costs[run] = header + count_tokens("".join(f"{n}| {s}\n" for n, s in lines))
        return self._run_costs[run]

    def excerpts(self) -> tuple[Excerpt, ...]:
        runs = [(p, *run) for p, held in sorted(self._held.items()) for run in self._runs(p, held)]
        return tuple(
            Excerpt(
                id=f"E{number}",
                kind=kind,
                path=path,
                start=start,
                end=end,
                text="\n".join(self.lines(path)[start - 1 : end]),
                note=self._note(path, start),
            )
            for number, (path, start, end, kind) in enumerate(runs, 1)
        )

    def _runs(self, path: str, held: Mapping[int, ExcerptKind]) -> Iterator[Run]:
        """A gap of blank lines costs less than a second header, so it is bridged."""
        lines = self.lines(path)
        start = end = 0
        for number in sorted(held):
            if number > len(lines):
                break
            gap = number - end - 1
            joins = end and held[number] == held[end] and gap <= 3
            if not joins or (gap and any(map(str.strip, lines[end : number - 1]))):
                if end:
                    yield start, end, held[end]
                start = number
            end = number
        if end:
            yield start, end, held[end]
