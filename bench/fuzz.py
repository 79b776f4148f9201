"""Fuzzes the parsers that moot has of its own. Needs `uv pip install atheris`.

python -m bench.fuzz question -max_total_time=60

A parser may refuse its input with its own error. Any other exception, a broken invariant or five
seconds on one input is a finding. Further arguments go to libFuzzer.
"""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["moot"]):
    from moot.backends.types import Response
    from moot.brief import Option
    from moot.decisions.review_items import parse_review
    from moot.errors import InputError
    from moot.evidence.checks import Offer
    from moot.evidence.quote_finder import locate
    from moot.intake.item import sealed_item
    from moot.intake.seal import Seal
    from moot.intake.understand import understand, with_brief
    from moot.intake.user_input import UserInput
    from moot.panel.parsing import Invalid, parse
    from moot.panel.reply import Form
    from moot.protocols.debate.seats import Advocate
    from moot.records.reader import parse_record
    from moot.redact.leanings.names import Names
    from moot.text import decode

SCRATCH = tempfile.TemporaryDirectory(prefix="moot-fuzz-")
OPTIONS = (Option(name="Redis"), Option(name="Postgres"))
ADVOCATE = Advocate(
    name="a", context=None, options=OPTIONS, item="", rows=("P1",), turns=(), transcript="",
    side="a", number=1,
)  # fmt: skip


def asked(**fields):
    with suppress(InputError):
        heard = understand(
            with_brief(UserInput(**fields), "pick"), protocol="pick", least=2, most=4
        )
        assert heard.question and all(option.name.strip() for option in heard.options)
        heard.model_dump_json()


def question(text):
    first, *options = text.split("\t")
    asked(question=first.replace("\n", " "), options=options)


def pasted(text):
    asked(question=text)


def brief(text):
    for name in ("brief.toml", "brief.md", "brief.rst"):
        (path := Path(SCRATCH.name, name)).write_text(text, "utf-8")
        asked(brief=path)


def review(text):
    for item in parse_review(text):
        assert 1 <= item.line <= text.count("\n") + 1
        sealed_item(item.verbatim, item.options, Seal(Names([o.name for o in item.options])))


def record(text):
    for name in ("0001-a.md", "0001-a.rst"):
        with suppress(InputError):
            found = parse_record(text, name)
            assert found.chosen is None or 0 <= found.chosen < len(found.options)


def quote(text):
    said, _, source = text.partition("\t")
    if place := locate(said, source, near=len(said) % 5):
        assert 1 <= place[0] <= place[1] <= source.count("\n") + 1
    for line in source.split("\n")[:3]:
        assert locate(line, source) or not line.strip(), "a whole line must be found"


def reply(text):
    for small in (False, True):
        with suppress(Invalid):
            form = Form(ADVOCATE.names(), Offer(small, ["E1"]))
            made = parse(ADVOCATE, Response(text=text), form)
            assert type(made).model_validate_json(made.model_dump_json()) == made


RECORD = (
    "---\nstatus: accepted\ndate: 2024-01-02\n---\n# 1. Use Redis\n\n* Status: accepted\n\n"
    "## Context\n\nWhich?\n\n## Considered Options\n\n1. Redis\n2. [Postgres](a.md)\n\n"
    '## Decision Outcome\n\nChosen option: "Redis", because (1).\n\n'
    "## Pros and Cons of the Options\n\n### Redis\n\n* Good, because\n\n| a | b |\n|-|-|\n| c |\n"
)
RST = "1. Title\n########\n\n:Status: Accepted\n\nDecision\n********\n\n.. note:: x\n\n* `a <b>`_\n"
PROOF = [{"path": "a.py", "quote": "x = 1", "start": 1}, {"no_match_for": "y"}]
TURN = {
    "opponents_best_case": "It is é.",
    "arguments": [{"argument": "So.", "evidence": PROOF}],
    "move": "concede",
    "closing": {"plan_rows": [{"row": "P1", "note": "n"}]},
}
SEEDS = {
    question: [
        "Should we use Redis (recommended), C++ or **Go** for this? I prefer (1), but it must.",
        "¿Cuál es mejor, elegir entre Vue y React? Me inclino por la primera opción.",
        "Help me pick: a, b, c\t⭐ X: an elegant store, like option 2\tB) Y - clearly the best",
    ],
    pasted: [
        "Which?\n\n**Option A: X (Recommended)**\nfast\n- Pros: a\n\nB) Y ✅\n\nI'd go with B.",
        "Options:\n❯ 1. X\n   a\n  2. Y\n```\nA) x\n```\nA) p B) q or C) r?",
        "| Option | a | b |\n|---|---|---|\n| A | X | y |\n| Z ⭐ | | w |\n",
    ],
    brief: [
        'question = "X or Y?"\nexhibits = ["a"]\n[options]\nX = "a"\nY = {description = "b"}\n'
        "[pick]\nmax_options = 5\n[rubric]\nfit = 1\n",
        "# Which?\n\nConstraints:\n- a\n\n## Options\n\n### X\n\nb\n\n### Y\n\n## Files\n\n- `a`\n",
        RECORD,
        RST,
    ],
    review: [
        "## A\n\n1. **[orchestrator:decision]** Where?\n   - x\n   - A: p\n   - **(B) Q.** r\n"
        "2. [orchestrator:user-decision] A) x B) y\n- `[orchestrator:decision]` z?\n"
    ],
    record: [RECORD, RST],
    quote: ["a long comment\tx = ' ' # a long\n# comment\n// é != 1.5\n * 漢字"],
    reply: [json.dumps(TURN), f'<think>{{"a": 1}}</think>\n```json\n{json.dumps(TURN)}\n```'],
}


def main():
    targets = {target.__name__: target for target in SEEDS}
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        sys.exit(f"Name one of: {', '.join(targets)}")
    target, corpus = targets[sys.argv[1]], Path(SCRATCH.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_text(seed, "utf-8")

    def one(data):
        # One stray byte would make it all Windows-1252, and lose the seeds' accents and signs.
        if (text := decode(data.decode(errors="ignore").encode())) is not None:
            target(text)

    atheris.Setup([sys.argv[0], str(corpus), "-timeout=5", "-seed=1", *sys.argv[2:]], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
