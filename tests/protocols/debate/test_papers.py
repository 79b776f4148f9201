"""The four files, where they go, and the report."""

import pytest

from moot.errors import InputError
from moot.protocols.account import Voices
from moot.protocols.debate.plan import plan_file, plan_folder, plan_rows
from moot.protocols.debate.types import DebateTerms
from moot.settings import load_settings, needing_trust
from moot.testing import Scripted
from tests.support.debate import argue, concede, debate, hold, propose, quote, rules, script

SLUG = "where-does-the-retry-limit-live"
IN_QUEUE = quote("jobs.py", "goes through this queue", premise=True)


def judged():
    ruling = rules("Queue", "T2.1", "T1.1", [("It is shared.", IN_QUEUE)], dissent="Allow opt-out.")
    turns = argue("It is there."), argue("All pass here.", IN_QUEUE), propose(), argue(), hold()
    return debate(*turns, ruling=ruling)


def test_a_judged_debate_leaves_four_files(hold_debate, repo, paper):
    result = hold_debate(judged())
    assert result.folder == f"plans/decisions/{SLUG}"
    names = sorted(path.name for path in (repo / result.folder).iterdir())
    assert names == ["brief.md", "debate.md", "decision.md", "ruling.md"]
    assert [line for line in paper(result, "debate.md").split("\n") if line.startswith("#")] == [
        f"# Debate: {SLUG}",
        "### Turn 1 — advocate-a (argue)",
        "### Turn 2 — advocate-b (argue)",
        "### Turn 3 — advocate-a (propose)",
        "### Turn 4 — advocate-b (argue)",
        "### Turn 5 — advocate-a (hold)",
        "### Turn 6 — advocate-b (argue)",
    ]
    for part in ("**Decision**: B, Queue", "> All pass here.", "> It is there.", "It is shared."):
        assert part in paper(result, "ruling.md")
    for part in (
        "**Outcome**: judged: B, Queue",
        "**Reached by**: Neither side yielded",
        "**Decisive argument**: turn 2, advocate-b (T2.1):\n\n> All pass here.",
        "**Dissent to honour**: Allow opt-out.",
        "**Landed in**: nothing yet.",
    ):
        assert part in paper(result, "decision.md")


def test_consensus_has_no_ruling_and_says_who_conceded(hold_debate, repo, paper):
    result = hold_debate(debate(argue(), concede()), plan="retry")
    assert result.folder == f"plans/retry/decisions/{SLUG}"
    assert not (repo / result.folder / "ruling.md").exists()
    assert "The advocate for Queue (advocate-b) conceded in turn 2" in paper(result, "decision.md")


def test_each_turn_is_on_disk_first_and_the_leaning_only_at_the_end(hold_debate, repo, paper):
    during = {}

    def look(_):
        during.update({p.name: p.read_text() for p in (repo / "plans/decisions" / SLUG).iterdir()})
        return concede()

    item = "1. **[orchestrator:decision]** Where?\n   - A: Client\n   - B: Queue (recommended)"
    options = ["Client", "Queue: clearly the best (recommended)"]
    model = debate(argue("Opening words."), look)
    result = hold_debate(model, options=options, item=item, source="review.md:4")
    assert "Opening words." in during["debate.md"] and "recommended" not in during["brief.md"]
    assert "recommended" not in result.brief.model_dump_json()
    for part in (item, options[1], "**Source**: `review.md:4`", "at most 400 words"):
        assert part in paper(result, "brief.md")


def test_an_existing_folder_is_never_overwritten(hold_debate, paper):
    first = hold_debate(debate(concede()))
    before = paper(first, "decision.md")
    second = hold_debate(judged())
    assert second.folder == f"{first.folder}-2" and paper(first, "decision.md") == before
    assert [w.code for w in second.warnings] == []


def test_a_bare_choice_is_filed_under_its_options_whatever_the_clerk_says(hold_debate, paper):
    model = Scripted({"clerk": {"question": "Reworded?"}} | script(concede()))
    result = hold_debate(model, "Redis or Memcached for the cache?", options=[], clerk=True)
    assert result.folder == "plans/decisions/memcached-or-redis-for-the-cache"
    assert paper(result, "debate.md").startswith("# Debate: memcached-or-redis-for-the-cache\n")


def test_settings_move_the_root_and_commands_wait_for_trust(hold_debate, repo):
    (repo / "moot.toml").write_text('[debate]\nplans = "docs/work/"\nafter_land = ["make index"]\n')
    assert hold_debate(debate(concede())).folder == f"docs/work/decisions/{SLUG}"
    assert needing_trust(repo) == {"after_land": ["make index"]}
    assert load_settings(repo).after_land == ()


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"plan": "retyr"}, "no plan at plans/retyr/plan.md. Did you mean retry"),
        ({"plan": "../other"}, "outside the repository"),
        ({"plans": ".git/hooks"}, "outside the repository"),
        ({"after_land": ["make"]}, "unknown key 'after_land'"),
        ({"options": ["One", "Two", "Three"]}, "moot pick"),
    ],
)
def test_bad_terms_are_refused_in_one_line(hold_debate, terms, message):
    with pytest.raises(InputError, match=message):
        hold_debate(debate(), **terms)


@pytest.mark.parametrize(
    ("plan", "file", "folder"),
    [
        ("x", "plans/x/PLAN.md", "plans/x"),
        ("x", "plans/x.md", "plans/x"),
        ("plans/x/", "plans/x/README.md", "plans/x"),
        ("plans/x.md", "plans/x.md", "plans/x"),
        ("docs/y/steps.md", "docs/y/steps.md", "docs/y"),
    ],
)
def test_a_plan_is_named_or_given_by_path(plan, file, folder):
    terms = DebateTerms(plan=plan)
    assert (plan_file(terms, ["README.md", file]), plan_folder(terms)) == (file, folder)


def test_rows_are_found_in_tables_lists_and_headings():
    lines = ["| ID | What |", "|--|--|", "| **API-12** | x |", "| 2.1 | y |", "- [ ] `T3` z"]
    lines += ["### P4: w", "- 3 apples", "- utf8 only", "```", "| Z9 | no |", "```", "- Plain"]
    assert plan_rows("\n".join(lines)) == {"API-12": 3, "2.1": 4, "T3": 5, "P4": 6}


def test_the_account_leads_with_the_result_and_keeps_the_thread_off_the_summary(hold_debate):
    account = hold_debate(judged(), leaning="Client").account()
    assert account.headline == "Queue wins over Client, by ruling. You leaned to Client."
    summary = [section.title for section in account.sections if section.summary]
    assert summary == ["What your leaning missed", "Dissent to honour"]
    (thread,) = (s.block for s in account.sections if isinstance(s.block, Voices))
    assert [voice.side for voice in thread.voices] == [*"ababab", None, None]
    grounds = account.grounds["Queue"]
    assert grounds.reasons[1].checks[0].evidence.premise
    assert grounds.against[0].text == "It is there."
