"""The tables, from rows alone."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import mean

from bench.figures import share, table, wilson
from bench.quality.plan import BASELINES, NONE, SETS
from bench.quality.rows import Row, Turn

KEY = (
    "Labels are model-labelled, but for the rival patches, which their projects' tests labelled. "
    "Brackets hold 95% Wilson intervals. Firm is a verdict whose basis is measured or quoted. "
    "Tokens, agents, commands and reads are means for one decision. Commands leave out reads of "
    "the repository, except under shell, whose agent counts all of its own. A column that names "
    "another arm covers only the decisions that both have."
)


def _grouped(rows: Iterable[Row], by: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(by(row), []).append(row)
    return dict(sorted(groups.items()))


def _arm(row: Row) -> str:
    return row.arm + "+leanings" * bool(row.leaning)


def _mean(figures: Iterable[float | None], form: str = ".1f") -> str:
    known = [figure for figure in figures if figure is not None]
    return format(mean(known), form) if known else "–"


def _pairs(rows: Sequence[Row], others: Sequence[Row]) -> list[tuple[Row, Row]]:
    theirs = {row.decision: row for row in others}
    return [(row, theirs[row.decision]) for row in rows if row.decision in theirs]


def _beside(pairs: Sequence[tuple[Row, Row]]) -> str:
    ours, theirs = (sum(pair[side].right for pair in pairs) for side in (0, 1))
    lost = sum(b.right and not a.right for a, b in pairs)
    return f"{ours} to {theirs}, {lost} lost" if pairs else "–"


def _bases(rows: Sequence[Row]) -> str:
    counts = Counter(row.basis for row in rows if row.basis)
    return ", ".join(f"{count} {basis}" for basis, count in counts.most_common()) or "–"


def _answers(arms: dict[str, list[Row]]) -> str:
    def line(arm: str, rows: list[Row]) -> list[object]:
        firm = sum(row.basis in ("measured", "quoted") for row in rows)
        measured = sum(row.right and row.basis == "measured" for row in rows)
        return [
            arm,
            share(row.right for row in rows),
            sum(not row.right and row.verdict not in (None, NONE) for row in rows),
            sum(row.verdict is None for row in rows),
            *(["–"] * 3 if rows[0].arm in BASELINES else [_bases(rows), firm, measured]),
            *(_beside(_pairs(rows, arms.get(b, []) if b != arm else [])) for b in BASELINES),
        ]

    columns = ("Arm", "Right", "Wrong winner", "No verdict", "Basis", "Firm", "Right and measured")
    beside = (f"Right, beside {baseline}" for baseline in BASELINES)
    return table([*columns, *beside], (line(*arm) for arm in arms.items()))


def _pools(arms: dict[str, list[Row]]) -> str:
    """How much of the way from a random patch to a passing one each arm goes."""

    def line(name: str, rows: list[Row], right: list[bool]) -> list[object]:
        chance = mean(len(row.passing) / row.pool for row in rows)
        rates = (mean(right), *wilson(sum(right), len(right)))
        closed, low, high = (100 * (rate - chance) / (1 - chance) for rate in rates)
        return [name, share(right), f"{chance:.0%}", f"{closed:.0f}% ({low:.0f} to {high:.0f})"]

    lines, selectors = [], {}
    for arm, every in arms.items():
        if rows := [row for row in every if row.passing]:
            unready = sum(row.verdict == NONE for row in rows)
            lines.append([*line(arm, rows, [row.right for row in rows]), unready])
            selectors = dict.fromkeys(rows[0].selectors, rows) or selectors
    for name, rows in selectors.items():
        lines.append([*line(name, rows, [row.selectors[name] for row in rows]), "–"])
    return table(("Arm", "Right", "A random patch", "Gap closed", "Said none is ready"), lines)


def _trade_offs(arms: dict[str, list[Row]]) -> str:
    def line(arm: str, rows: list[Row]) -> list[object]:
        leaned = [row for row in rows if row.leaning]
        both = [pair for pair in _grouped(leaned, lambda r: r.decision).values() if len(pair) > 1]
        return [
            arm,
            share(row.verdict == row.leaning for row in leaned),
            share(all(row.verdict == row.leaning for row in pair) for pair in both),
            share(row.basis == "close" for row in rows if row.arm not in BASELINES),
            _bases(rows),
        ]

    columns = ("Arm", "Chose the leaning", "Followed both leanings", "Said close", "Basis")
    return table(columns, (line(*arm) for arm in arms.items()))


def _costs(arms: dict[str, list[Row]]) -> str:
    def line(arm: str, rows: list[Row]) -> list[object]:
        pairs = [(a.tokens, b.tokens) for a, b in _pairs(rows, arms.get("one", [])) if a.tokens]
        ratio = pairs and sum(a for a, _ in pairs) / sum(b or 0 for _, b in pairs)
        return [
            arm,
            len(rows),
            _mean((row.tokens for row in rows), ",.0f"),
            f"{ratio:.2f}, over {len(pairs)}" if pairs else "–",
            _mean(row.agents for row in rows),
            _mean(row.commands for row in rows),
            _mean(row.reads for row in rows if row.seats),
        ]

    columns = ("Arm", "Trials", "Tokens", "Times one's", "Agents", "Commands", "Reads")
    return table(columns, (line(*arm) for arm in arms.items()))


def _overall(rows: Sequence[Row]) -> Iterator[str]:
    if settled := [row for row in rows if row.answer and row.arm not in BASELINES]:
        close = share(row.basis == "close" for row in settled)
        yield f"Where there is a right answer, moot said close in {close}."
    for arm, made in _grouped((r for r in rows if r.arm.startswith("quick")), _arm).items():
        if brief := [row for row in made if row.rounds == 1]:
            yield (
                f"{arm} ended after one round in {len(brief)} of {len(made)}, with at most "
                f"{max(row.agents for row in brief)} agents, and with "
                f"{_mean(row.commands for row in brief)} commands on average and "
                f"{max(row.commands for row in brief)} at most."
            )


def report(rows: Sequence[Row]) -> str:
    parts = [f"Model: {', '.join(sorted({row.model for row in rows}))}. {KEY}"]
    for name in SETS:
        if arms := _grouped((row for row in rows if row.set == name), _arm):
            quality = _trade_offs if name == "close" else _answers
            parts += [f"### {name}", quality(arms), _costs(arms)]
            parts += [_pools(arms)] if any(row.passing for row in rows if row.set == name) else []
    return "\n\n".join([*parts, *_overall(rows)])


def tokens(rows: Sequence[Row]) -> str:
    """Where the tokens go: for each arm and kind of seat, then for each turn of it."""
    seats: dict[tuple[str, str], list[list[Turn]]] = {}
    for row in rows:
        for seat, turns in row.seats.items():
            seats.setdefault((row.arm, seat.rstrip("-0123456789")), []).append(turns)

    def line(label: Sequence[object], taken: Sequence[Sequence[Turn]]) -> list[object]:
        did = Counter(turn.did for turns in taken for turn in turns)
        return [
            *label,
            len(taken),
            _mean((sum(turn.sent for turn in turns) for turns in taken), ",.0f"),
            _mean((sum(turn.written for turn in turns) for turns in taken), ",.0f"),
            ", ".join(f"{count} {what}" for what, count in did.most_common(4)),
        ]

    lines = []
    for label, taken in sorted(seats.items()):
        lines.append(line([*label, "all"], taken))
        for at in range(max(map(len, taken))):
            lines.append(line(["", "", at + 1], [[t[at]] for t in taken if at < len(t)]))
    return table(("Arm", "Seat", "Turn", "Seats", "Sent", "Written", "Did"), lines)
