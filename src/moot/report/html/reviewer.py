"""The top of the page, for someone who was not there and has never heard of moot."""

from moot.protocols.account import Account, Points, Prose
from moot.report import facts
from moot.result import AnyResult
from moot.text import one_line, shortened


def reason(result: AnyResult, account: Account) -> str:
    """The first sentence or two of the section that says why."""
    own = (s for s in account.sections if not (result.reopened and s.title.startswith("Since ")))
    for block in (section.block for section in own):
        if isinstance(block, Prose | Points):
            text = block.text if isinstance(block, Prose) else block.points[0].text
            return shortened(one_line(text), 280)
    return ""


def introduction(result: AnyResult) -> str:
    say = facts.speaker(result)
    said = (
        "Language models argued and judged this.",
        "They were not told which option the asker favoured." * result.is_blind,
        "moot, a program, checked their evidence and did the counting.",
    )
    return " ".join(map(say, filter(None, said))) if result.detail else ""
