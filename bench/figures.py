"""Shares with their intervals, and Markdown tables."""

from collections.abc import Iterable, Sequence
from math import sqrt

Z95 = 1.959964


def wilson(hits: int, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    centre = hits + Z95**2 / 2
    spread = Z95 * sqrt(hits * (total - hits) / total + Z95**2 / 4)
    return max(0, centre - spread) / (total + Z95**2), (centre + spread) / (total + Z95**2)


def share(outcomes: Iterable[bool]) -> str:
    seen = list(outcomes)
    if not seen:
        return "–"
    low, high = wilson(sum(seen), len(seen))
    return (
        f"{sum(seen)}/{len(seen)}, {sum(seen) / len(seen):.0%} ({low * 100:.0f}–{high * 100:.0f})"
    )


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
