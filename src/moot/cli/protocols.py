"""The five protocols' commands, each with the flags that are its own."""

from typing import Annotated

import typer

from moot.cli.asking import protocol
from moot.cli.common import text

Criteria = Annotated[
    list[str] | None,
    text(
        "--criterion",
        "NAME=WEIGHT",
        'Reweigh a criterion, drop it with 0, or add one: "latency=20: p99 under load".',
    ),
]


@protocol
def pick(
    quick: Annotated[
        bool, typer.Option("--quick", help="Two blind examiners, and the rest only if they differ.")
    ] = False,
    criteria: Criteria = None,
    max_options: Annotated[
        int | None, text("--max-options", "N", "Allow five or six options.")
    ] = None,
) -> None:
    """Advocates argue 2 to 4 options before three blind judges."""


@protocol
def debate(
    both_ways: Annotated[
        bool, typer.Option("--both-ways", help="Run it again with the sides swapped.")
    ] = False,
    plan: Annotated[str | None, text("--plan", "NAME", "The plan that it belongs to.")] = None,
) -> None:
    """Argue two options in turns, and put the debate on record."""


@protocol
def council(
    kind: Annotated[
        str | None,
        text("--kind", "KIND", "scope, architecture, testing or api."),
    ] = None,
    roles: Annotated[
        list[str] | None, text("--role", '"NAME: PRIORITY"', "An advisor's role. Repeat it.")
    ] = None,
    stakes: Annotated[
        str | None, text("--stakes", "TEXT", "The cost of being wrong each way.")
    ] = None,
    negotiable: Annotated[
        list[str] | None, text("--negotiable", "TEXT", "Something that could give way.")
    ] = None,
    ruled_out: Annotated[
        list[str] | None, text("--ruled-out", "TEXT", "Something already ruled out, and why.")
    ] = None,
    advisors: Annotated[int | None, text("--advisors", "N", "3, or 1 for a single one.")] = None,
) -> None:
    """Hear three advisors with clashing priorities, then decide."""


@protocol
def consult(
    debate: Annotated[
        bool, typer.Option("--debate", help="Run even if the question shows no choice.")
    ] = False,
    domain: Annotated[
        str | None, text("--domain", "tech|general", "The kind of expert. Default: detected.")
    ] = None,
) -> None:
    """Answer a quick "X or Y?", in English or Spanish."""


@protocol
def arbitrate(
    criteria: Criteria = None,
    experts: Annotated[
        list[str] | None, text("--expert", '"NAME: EXPERTISE"', "An expert. Give two or more.")
    ] = None,
    withhold: Annotated[
        list[str] | None, text("--withhold", "EXPERT:GLOB", "Files that one expert may not see.")
    ] = None,
    closed: Annotated[
        bool, typer.Option("--closed", help="Only the listed options are in scope.")
    ] = False,
    proof: Annotated[str | None, text("--proof", "TEXT", "What counts as proof.")] = None,
    stop_when: Annotated[str | None, text("--stop-when", "TEXT", "When to stop.")] = None,
) -> None:
    """Have blind experts propose, and settle their facts on evidence."""
