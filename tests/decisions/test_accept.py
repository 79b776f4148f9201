import json
import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

import moot
from moot.cli import accept as command
from moot.cli import run as moot_command
from moot.records.folder import load_records
from moot.records.outline import outline
from moot.redact.own_output import is_own_output
from moot.testing import Scripted, prefers
from tests.support import arbitrate, consult, council, debate
from tests.support.project import FILES, QUESTION, RECORD, picking

NYGARD = "# 1. Use Redis\n\nDate: 2020-01-01\n\n## Status\n\nAccepted\n\n## Decision\n\nCafé.\n"


@pytest.fixture
def root(make_repo):
    return make_repo(FILES)


def decided(root, model=None, question=QUESTION, protocol=moot.pick, **more):
    result = protocol(question, repo=root, model=model or picking("SQLite"), clerk=False, **more)
    assert result.status == "finished", result.error
    return result.run


def only_record(root):
    (record,) = load_records(root)[0]
    return record, (root / record.path).read_text("utf-8")


def choice(record):
    return None if record.chosen is None else record.options[record.chosen].name


def test_the_record_holds_the_verdict_and_its_evidence(root, git):
    accepted = moot.accept(decided(root, constraints=["No new service"]))
    record, text = only_record(root)
    assert (accepted.record, record.status, choice(record)) == (RECORD, "accepted", "SQLite")
    assert (record.title, record.drivers) == ("Use SQLite for the job queue", ("No new service",))
    assert "3 blind judges" in record.outcome
    assert "Quote verified: `src/db.py:3`" in record.outcome
    assert "the lines quoted from `src/db.py` have changed" in text
    assert git(root, "rev-list", "--count", "HEAD") == "1"


def test_a_dry_run_shows_the_diff_and_accepting_twice_changes_nothing(root, git, capsys):
    run = decided(root)
    assert moot_command(["accept", run, "--dry-run", "--bundle"]) == 0
    assert f"+++ b/{RECORD}\n" in capsys.readouterr().out
    assert git(root, "status", "--short") == ""
    command.accept(run)
    before = (root / RECORD).read_bytes()
    capsys.readouterr()
    assert moot_command(["accept", run, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["files"] == []
    assert (root / RECORD).read_bytes() == before


def test_a_choice_against_the_verdict_says_so_and_keeps_the_verdicts_reason(root):
    accepted = moot.accept(decided(root), choose="redis", because="We run it already.")
    record, text = only_record(root)
    assert (accepted.against_verdict, choice(record)) == (True, "Redis")
    assert 'against the verdict, which was "SQLite"' in record.outcome
    assert "* We run it already." in record.outcome
    assert "SQLite meets the need" in text.partition("What speaks against")[2]


def test_with_no_winner_the_user_must_choose_one_of_the_options(root):
    run = decided(root, Scripted({"judge-*": prefers(lambda order: order[0])}))
    with pytest.raises(moot.InputError, match="--choose with"):
        moot.accept(run)
    with pytest.raises(moot.InputError, match="Did you mean Redis"):
        moot.accept(run, choose="Reddis")
    assert not moot.accept(run, choose="Redis").against_verdict
    assert "named no winner" in only_record(root)[0].outcome


def test_an_unfinished_run_is_not_recorded(root):
    waiting = moot.pick(QUESTION, repo=root, model="relay")
    with pytest.raises(moot.InputError, match="moot resume"):
        moot.accept(waiting.run, choose="Redis")


def test_a_council_records_the_framing_and_the_counter_argument(root):
    model = council.council(council.recommends("SQLite"), council.offers("Plain files"))
    run = decided(root, model, protocol=moot.council, kind="architecture")
    preview = moot.accept(run, choose="plain", dry_run=True).files[0].diff
    assert 'Chosen option: "Plain files"' in preview
    assert "Something that was not on the list." in preview
    assert "(presumed, since none was stated): extensibility-advocate (" in preview
    moot.accept(run, choose="SQLite", framing="simplicity", counter="One host only.")
    outcome = only_record(root)[0].outcome
    assert "The framing that weighed most: simplicity-maximizer (" in outcome
    assert "The counter-argument accepted: One host only." in outcome


def test_on_a_terminal_a_councils_questions_are_asked(root, monkeypatch):
    run = decided(root, council.council(council.recommends("SQLite")), protocol=moot.council)
    answers = iter(["sqlite", "Sleep", "1"])
    monkeypatch.setattr(command, "interactive", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(answers))
    command.accept(run)
    outcome = only_record(root)[0].outcome
    assert "weighed most: Sleep" in outcome
    assert "accepted: The best argument against SQLite." in outcome


@pytest.mark.parametrize(
    ("protocol", "model", "tag"),
    [
        ("consult", lambda: consult.consensus("Redis"), "consult"),
        ("debate", lambda: debate.debate(debate.argue(), debate.concede("T1.1")), "consensus"),
        ("debate", lambda: debate.debate(ruling=debate.rules("Redis", "T2.1", "T1.1")), "judged"),
        ("arbitrate", lambda: arbitrate.selected("SQLite", "Redis"), "arbitrate"),
    ],
)
def test_each_protocols_winner_is_recorded_and_can_be_reopened(root, protocol, model, tag):
    run = decided(root, model(), protocol=getattr(moot, protocol))
    moot.accept(run)
    record, text = only_record(root)
    assert choice(record) == moot.show(run).winner is not None
    assert outline(text).front_matter["tags"] == [tag]
    again = moot.reopen(record.path, repo=root, model=model())
    assert again.reopened.changed == ()
    assert again.reopened.unchanged > 0


def test_a_debates_hybrid_is_recorded_with_its_description(root):
    model = debate.debate(
        debate.argue(), debate.propose("Both", "Redis in front."), debate.accept()
    )
    assert not moot.accept(decided(root, model, protocol=moot.debate)).against_verdict
    record, _ = only_record(root)
    assert (choice(record), record.options[2].description) == ("Both", "Redis in front.")


def test_the_experts_own_proposals_are_the_options_of_an_open_question(root):
    model = arbitrate.synthesized("Layers", "SQLite", "Flat files")
    moot.accept(decided(root, model, arbitrate.QUESTION, moot.arbitrate))
    record, _ = only_record(root)
    assert {option.name for option in record.options} == {"Layers", "SQLite", "Flat files"}
    assert choice(record) == "Layers"


def test_a_record_that_was_the_brief_is_superseded(make_repo):
    draft = "# Job queue\n\n* Status: proposed\n\n## Considered Options\n\n* SQLite\n* Redis\n"
    root = make_repo(FILES | {"adr/0001-queue.md": draft})
    run = decided(root, question="", brief=root / "adr/0001-queue.md")
    moot.accept(run)
    assert [record.status for record in load_records(root)[0]] == ["superseded", "accepted"]
    assert moot.accept(run).files == ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_superseding_links_both_and_keeps_encoding_and_line_ends(make_repo, encoding):
    old = NYGARD.replace("\n", "\r\n")
    root = make_repo(FILES | {"doc/adr/0001-use-redis.md": old.encode(encoding)})
    new = moot.accept(decided(root), supersedes="1").record
    link = f"Superseded by [2. Use SQLite for the job queue]({new.removeprefix('doc/adr/')})"
    marked = old.replace("Accepted", link).encode(encoding)
    assert (root / "doc/adr/0001-use-redis.md").read_bytes() == marked
    written = (root / new).read_bytes()
    assert b"Supersedes [1. Use Redis](0001-use-redis.md)" in written
    assert written.count(b"\n") == written.count(b"\r\n")


def test_two_commands_at_once_get_different_numbers(make_repo):
    root = make_repo(FILES | {".adr-dir": "doc/adr"})
    runs = [decided(root, picking(option)) for option in ("SQLite", "Redis")]
    started = [subprocess.Popen([sys.executable, "-m", "moot", "accept", run]) for run in runs]
    assert [process.wait() for process in started] == [0, 0]
    assert [record.number for record in load_records(root)[0]] == [1, 2]


def test_code_that_moved_since_the_run_is_a_warning(root):
    run = decided(root)
    (root / "src/db.py").write_text("WRITERS = 8\n")
    assert [warning.code for warning in moot.accept(run).warnings] == ["stale"]


def test_a_bundle_is_accepted_where_the_user_is_whatever_root_it_names(
    root, make_repo, tmp_path, monkeypatch
):
    bundle = json.loads(moot.export(decided(root)))
    bundle["run"]["root"] = str(root)
    (tmp_path / "run.json").write_text(json.dumps(bundle))
    monkeypatch.chdir(clone := make_repo(FILES, "clone"))
    moot.accept(tmp_path / "run.json")
    assert [(place / RECORD).exists() for place in (root, clone)] == [False, True]


def test_hostile_words_of_a_model_stay_text(make_repo):
    root = make_repo(FILES | {"docs/adr/0001-a.md": "---\ntitle: A\nstatus: accepted\n---\n# A\n"})
    name = '../../x" --> <b>: #\\'
    words = (
        "---\nstatus: rejected\n---\n# Mine <script>a</script> ![i](https://example.com) <!-- moot:"
    )
    model = debate.debate(debate.argue(words), debate.propose(name, words), debate.accept())
    path = moot.accept(decided(root, model, protocol=moot.debate)).record
    assert path.rpartition("/")[0] == "docs/adr"
    text = (root / path).read_text("utf-8")
    front = outline(text).front_matter
    assert (front.keys(), front["status"]) == ({"title", "status", "date", "tags"}, "accepted")
    assert name in front["title"]
    page = MarkdownIt().render(text.split("\n---\n", 1)[1])
    assert (page.count("<h1>"), page.count("<!--"), page.count("-->")) == (1, 1, 1)
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))


@pytest.mark.parametrize(
    "project",
    [
        "adr--madr",
        "JabRef--jabref",
        "theupdateframework--python-tuf",
        "thomvaill--log4brains",
        "mrwilson--adr-viewer",
        "openedx--openedx-events",
    ],
)
def test_a_record_in_a_real_project_reads_back_and_leaves_the_rest(shared_data, root, project):
    shutil.copytree(shared_data / "adr" / project, root, dirs_exist_ok=True)
    before = load_records(root)[0]
    accepted = moot.accept(decided(root))
    *rest, record = load_records(root)[0]
    assert (rest, record.path) == (before, accepted.record)
    assert (record.title, record.status, choice(record)) == (accepted.title, "accepted", "SQLite")
    assert record.path.rpartition("/")[0] == before[-1].path.rpartition("/")[0]
    assert moot_command(["adr", "check", "--repo", str(root)]) == 0


@pytest.mark.filterwarnings("ignore::DeprecationWarning:adr_viewer")
def test_adr_viewer_reads_a_nygard_record_and_the_one_it_supersedes(make_repo):
    from adr_viewer.parse import parse_adr

    root = make_repo(FILES | {"doc/adr/0001-use-redis.md": NYGARD})
    moot.accept(decided(root), supersedes="1")
    old, new = (parse_adr(path.read_text("utf-8")) for path in sorted(root.glob("doc/adr/*.md")))
    assert (old.status, new.status) == ("superseded", "accepted")
    assert new.title == "2. Use SQLite for the job queue"


def test_a_later_run_gets_the_record_without_moots_comment(root):
    moot.accept(decided(root))
    decided(root, model := picking("SQLite"))
    assert "accepted: binds" in model.requests[0].shared
    assert "<!-- moot:" not in model.requests[0].shared


def test_an_option_that_the_clerk_renamed_is_known_by_both_names(root):
    model = Scripted({"clerk": {"leaning": ["2: Shiny"]}})
    given = {"options": ["Shiny Redis", "SQLite"], "repo": root, "model": model, "clerk": True}
    result = moot.pick("Which store for the job queue?", **given)
    assert result.renamed == {"Shiny Redis": "Redis"}
    assert moot.accept(result.run, choose="shiny redis").chosen == "Redis"


def test_a_record_says_who_accepted_it_and_which_models_judged(root, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Ada")
    run = decided(root)
    assert moot.show(run).record is None
    moot.accept(run)
    text = only_record(root)[1]
    assert all(
        said in text for said in ("by Ada", "`scripted` as advocates and judges", "Main cost")
    )
    assert moot.show(run).record.status == "accepted"


def test_a_councils_advice_is_a_choice(root):
    model = council.council(council.recommends("SQLite"))
    run = decided(root, model, protocol=moot.council, stakes="A week of rework")
    assert not moot.accept(run, choose="synthesis").against_verdict
    record = only_record(root)[0]
    assert choice(record) == moot.show(run).detail.synthesis.advice
    assert "At stake: A week of rework" in record.outcome
    assert "What all the advisors missed" in record.outcome


def test_a_choice_may_be_in_the_users_own_words(root):
    assert moot.accept(decided(root), choose="Keep the cron table for now").against_verdict
    record = only_record(root)[0]
    assert choice(record) == "Keep the cron table for now"
    assert "no seat argued it" in record.outcome


def test_a_secret_scanner_finds_nothing_in_a_record_or_its_bundle(root, monkeypatch):
    monkeypatch.setattr("moot.run.store.secrets.token_hex", lambda _: "0c1a9b38ef")
    (root / "src/twin.py").write_text("WRITERS = 1\n")
    moot.accept(decided(root), bundle=True)
    scan = [sys.executable, "-m", "detect_secrets", "-c1", "scan", "-n", "--all-files", "docs"]
    assert json.loads(subprocess.check_output(scan, cwd=root))["results"] == {}
    bundle = root / RECORD.replace(".md", ".moot.json")
    assert moot_command(["verify", str(bundle)]) == 0
    assert is_own_output(bundle.read_bytes())
