"""The tagged items of a review."""

import pytest

from moot.brief import Option
from moot.decisions.review_items import parse_review
from moot.intake.item import sealed_item
from moot.intake.seal import Seal
from moot.redact.leanings.names import Names
from moot.text import decode

HEAD = "1. **[orchestrator:decision]** Where does the retry limit live?"
REVIEW = f"""\
# Review of the café plan

Items tagged `[orchestrator:decision]` are debated.

## Design

{HEAD}
   - Evidence: `client.py` retries forever
   - A: in the client
   - B: in the queue
2. An ordinary remark about the `[orchestrator:decision]` tag.
3. **[orchestrator:user-decision]** Do we pay for a second region?

## Tests

1. [Orchestrator: Decision] Which clock?
   - A: real
   - B: fake
2. [x] **[orchestrator:decision]** Ticked?
3. **[orchestrator:decision]** Settled?
   - Decided: yes

```
{HEAD}
```
"""


def test_items_are_found_by_section_and_number_however_the_file_was_saved(saved):
    first, second, third = parse_review(decode(saved(REVIEW)))
    assert [(item.tag, item.section, item.number) for item in (first, second, third)] == [
        ("decision", "Design", 1),
        ("user-decision", "Design", 3),
        ("decision", "Tests", 1),
    ]
    assert first.question == "Where does the retry limit live?"
    assert first.evidence == ("Evidence: `client.py` retries forever",)
    assert [option.name for option in third.options] == ["real", "fake"]


def test_an_item_is_kept_word_for_word_with_its_line():
    first = parse_review(REVIEW)[0]
    assert (first.line, first.verbatim) == (7, "\n".join(REVIEW.split("\n")[6:10]))


@pytest.mark.parametrize("indent", ["   ", "  ", "\t", ""])
@pytest.mark.parametrize(
    "form",
    [
        "- {0}: {1}. {2}",
        "- **{0}: {1}.** {2}",
        "- **({0}) {1}.** {2}",
        "- **Option {0}**: {1}. {2}",
        "- **Option {0} — {1}:** {2}",
        "* {0}) {1} — {2}",
    ],
)
def test_options_are_read_in_every_form(form, indent):
    options = [("In the client", "Each sets its own"), ("In the queue", "One place for all")]
    lines = [indent + form.format(x, *option) for x, option in zip("AB", options, strict=True)]
    (item,) = parse_review("\n".join([HEAD, *lines]))
    assert [(option.name, option.description) for option in item.options] == options


def test_options_on_the_items_own_line():
    (item,) = parse_review(f"{HEAD} (A) client or (B) queue")
    assert [option.name for option in item.options] == ["client", "queue"]


def test_seats_get_the_items_facts_and_none_of_its_leaning():
    options = [Option(name="Client"), Option(name="Queue", description="one place")]
    seal = Seal(Names(["Client", "Queue"]))
    item = (
        f"{HEAD}\n   - It retries `**forever**`\n   - A: Client\n   - **B: Queue** ⭐ one place\n"
        "     - my favourite\n   - I recommend B, because it is simpler.\n   - We run 3 workers."
    )
    assert sealed_item(item, options, seal).split("\n") == [
        HEAD,
        "   - It retries `**forever**`",
        "   - A: Client",
        "   - B: Queue: one place",
        "   - We run 3 workers.",
    ]
    assert seal.favoured == ["Queue"]
