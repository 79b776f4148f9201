"""Lines chosen for a dossier, and what they will cost once they are rendered."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from statistics import harmonic_mean

from moot.dossier.types import Dossier, Excerpt, ExcerptKind
from moot.text import count_tokens

FRAME_TOKENS = 22
"""What a header and a fence take, beside the path and the note."""

Run = tuple[int, int, ExcerptKind]


def best_of(dossier: Dossier, tokens: int) -> Dossier:
    """The best excerpts that fit, with their IDs. Those of rank 0 stay even if they do not fit."""
    room = tokens - sum(map(commit_cost, dossier.commits))
    kept = set()
    for excerpt in sorted(dossier.excerpts, key=lambda excerpt: excerpt.rank):
        cost = _cost(excerpt.path, excerpt.note, excerpt.start, excerpt.text.split("\n"))
        if cost <= room or not excerpt.rank:
            kept.add(excerpt.id)
            room -= cost
    excerpts = tuple(excerpt for excerpt in dossier.excerpts if excerpt.id in kept)
    return dossier.model_copy(update={"excerpts": excerpts})


def commit_cost(subject: str) -> int:
    return count_tokens(subject) + 5


def _cost(path: str, note: str, start: int, lines: Iterable[str]) -> int:
    numbered = "".join(f"{number}| {line}\n" for number, line in enumerate(lines, start))
    return FRAME_TOKENS + count_tokens(path + note) + count_tokens(numbered)


class Packer:
    """Holds each line once, and joins lines that touch into one excerpt."""

    def __init__(self, text: Callable[[str], str], note: Callable[[str, int], str]) -> None:
        """`note` gives what stands beside the path of an excerpt that starts at a line."""
        self.spent = 0
        self._text, self._note = text, note
        self._lines: dict[str, list[str]] = {}
        self._held: dict[str, dict[int, ExcerptKind]] = {}
        self._costs: dict[str, int] = {}
        self._taken_at: dict[tuple[str, int], int] = {}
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
        cost = sum(self._run_cost(path, start, end) for start, end, _ in self._runs(path, held))
        spent = self.spent + cost - self._costs.get(path, 0)
        if spent > max(limit, self.spent):
            return False
        self._taken_at |= {(path, n): spent for n in held.keys() - self.held(path).keys()}
        self._held[path], self._costs[path], self.spent = held, cost, spent
        return True

    def _run_cost(self, path: str, start: int, end: int) -> int:
        if (run := (path, start, end)) not in self._run_costs:
            lines = self.lines(path)[start - 1 : end]
            self._run_costs[run] = _cost(path, self._note(path, start), start, lines)
        return self._run_costs[run]

    def excerpts(self, essential: Container[str]) -> tuple[Excerpt, ...]:
        """Ranked by how early their lines were taken. `essential` paths have rank 0."""
        runs = [(p, *run) for p, held in sorted(self._held.items()) for run in self._runs(p, held)]
        ranked = (run for run in runs if run[0] not in essential or run[3] == "search")
        ranks = {run: rank for rank, run in enumerate(sorted(ranked, key=self._lateness), 1)}
        return tuple(
            Excerpt(
                id=f"E{number}",
                kind=kind,
                path=path,
                start=start,
                end=end,
                text="\n".join(self.lines(path)[start - 1 : end]),
                note=self._note(path, start),
                rank=ranks.get((path, start, end, kind), 0),
            )
            for number, (path, start, end, kind) in enumerate(runs, 1)
        )

    def _lateness(self, run: tuple[str, int, int, ExcerptKind]) -> float:
        path, start, end, _ = run
        return harmonic_mean(
            [self._taken_at[path, n] for n in range(start, end + 1) if n in self._held[path]]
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
