from itertools import permutations

import pytest

from moot.dossier import shortlist
from moot.dossier.build import build_dossier
from moot.dossier.chunks import chunks_of
from moot.dossier.types import Precedent
from moot.errors import InputError
from moot.redact.snapshot import Snapshot
from moot.redact.types import Exhibit
from moot.text import count_tokens


def functions(word, count):
    body = "def {0}_{1}(value):\n    total{1} = value * {1}\n    return {0}.put(total{1})\n\n\n"
    return "".join(body.format(word, number) for number in range(count))


NOISE = {f"misc/part{n}.py": functions(f"other{n}", 12) for n in range(25)}
STORES = {
    "redis_store.py": functions("redis", 200),
    "kafka_store.py": functions("kafka", 40),
    "sqlite_store.py": functions("sqlite", 40),
}


def text_of(dossier, path=""):
    return "\n".join(e.text for e in dossier.excerpts if e.path.startswith(path))


def reasons(dossier):
    return {cut.path: cut.reason for cut in dossier.cuts}


@pytest.mark.parametrize("tokens", [1_000, 4_000, 16_000])
def test_it_stays_within_its_size_and_holds_true_lines_once_in_order(snapshot_of, ask, tokens):
    snapshot = snapshot_of(STORES | NOISE)
    dossier = build_dossier(snapshot, ask(options=["Redis", "Kafka", "SQLite"]), tokens=tokens)
    places = [(e.path, n) for e in dossier.excerpts for n in range(e.start, e.end + 1)]
    assert places == sorted(set(places))
    shown = ""
    for number, excerpt in enumerate(dossier.excerpts, 1):
        lines = snapshot.text(excerpt.path).split("\n")[excerpt.start - 1 : excerpt.end]
        assert (excerpt.id, excerpt.text) == (f"E{number}", "\n".join(lines))
        shown += f"{excerpt.id}: {excerpt.path}, lines {excerpt.start}-{excerpt.end}"
        shown += f" ({excerpt.note})\n```data\n```\n\n"
        shown += "".join(f"{n}| {line}\n" for n, line in enumerate(lines, excerpt.start))
    assert tokens / 2 < count_tokens(shown) <= tokens


def test_an_option_with_more_code_gets_no_more_room(snapshot_of, ask):
    brief = ask(options=["Redis", "Kafka", "SQLite"])
    dossier = build_dossier(snapshot_of(STORES), brief, tokens=2_000)
    sizes = [len(text_of(dossier, path)) for path in STORES]
    assert min(sizes) > 0.7 * max(sizes)


@pytest.mark.parametrize("indexed", [shortlist.INDEX_BYTES, 25_000])
def test_the_order_of_the_options_changes_nothing(snapshot_of, ask, monkeypatch, indexed):
    monkeypatch.setattr(shortlist, "INDEX_BYTES", indexed)
    snapshot = snapshot_of(STORES | NOISE)
    orders = permutations(["Redis: put values", "Kafka", "SQLite: one total"])
    dossiers = {build_dossier(snapshot, ask(options=order), tokens=1_000) for order in orders}
    assert len(dossiers) == 1 and dossiers.pop().excerpts


@pytest.mark.parametrize("indexed", [shortlist.INDEX_BYTES, 5_000])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_subject_is_found_in_any_encoding_and_size_of_repository(
    snapshot_of, ask, monkeypatch, indexed, encoding
):
    monkeypatch.setattr(shortlist, "INDEX_BYTES", indexed)
    project = {
        "app/upload.py": "from app.guard import vet_blob\n\n\ndef upload(video):\n"
        "    return vet_blob(video, conf.chunk_quota)\n",
        "vendor/upload.py": "def upload(video):\n    pass\n",
    }
    snapshot = snapshot_of({path: text.encode(encoding) for path, text in project.items()} | NOISE)
    text = text_of(build_dossier(snapshot, ask("How should we upload videos?"), tokens=1_000))
    assert "vet_blob(video" in text


def test_the_code_under_a_long_docstring_comes_first_and_is_named(snapshot_of, ask):
    about = "".join(f"        Jobs are claimed by priority, in manner {n}.\n" for n in range(80))
    code = f'class Queue:\n    def claim(self):\n        """\n{about}        """\n'
    snapshot = snapshot_of({"queue.py": code + "        return min(self.jobs)\n"})
    last = build_dossier(snapshot, ask("How are jobs claimed?"), tokens=400).excerpts[-1]
    assert last.text.endswith("return min(self.jobs)")
    assert last.note == "starts in Queue.claim"


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "async def send_job(job):"),
        ("a.go", "func (q *Queue) send_job(job Job) error {"),
        ("a.rs", "pub(crate) fn send_job(job: Job) {"),
        ("a.ts", "export const send_job = async (job) => {"),
        ("a.java", "    public static void send_job(Job job) {"),
        ("a.c", "static int send_job(struct job *job)"),
        ("a.rb", "  def send_job"),
        ("a.sql", "CREATE TABLE IF NOT EXISTS send_job ("),
    ],
)
def test_definitions_start_a_chunk_in_many_languages(path, line):
    _, chunk = chunks_of(path, f"first\n\n{line}\n    body\n", 20)
    assert (chunk.start, chunk.inside) == (3, ("send_job",))


def test_standing_files_go_in_whatever_the_question(snapshot_of, ask):
    standing = {"AGENTS.md": "Be brief.", "CLAUDE.md": "Be brief.", "go.mod": "module shop"}
    dossier = build_dossier(
        snapshot_of(standing | {"adr/1.md": "# Tabs", "pin.txt": "a\nb\nc\nd"} | NOISE),
        ask(files=("pin.txt:2-3",)),
        tokens=4_000,
        exhibits=[Exhibit(path="exhibit:run.txt", text="12 ms")],
        precedents=[Precedent(path="adr/1.md", note="binding")],
    )
    assert [(e.path, e.kind, e.text, e.note) for e in dossier.excerpts if e.kind != "search"] == [
        ("AGENTS.md", "conventions", "Be brief.", ""),
        ("adr/1.md", "record", "# Tabs", "binding"),
        ("exhibit:run.txt", "exhibit", "12 ms", ""),
        ("go.mod", "manifest", "module shop", ""),
        ("pin.txt", "pinned", "b\nc", ""),
    ]
    assert dossier.cuts == ()


def test_whatever_is_cut_or_unreadable_is_listed_with_the_reason(snapshot_of, ask):
    project = {
        "long.py": functions("redis", 200),
        "AGENTS.md": "".join(f"Rule {n} holds.\n" for n in range(900)),
        "one-line.json": "x" * 90_000,
        "empty.py": "",
        "logo.png": b"\x89PNG\0\0\0\x01",
        "docs/flow.png": b"\x89PNG\0\0\0\x02",
        "unasked.png": b"\x89PNG\0\0\0\x03",
        "gen.py": "x",
    }
    pins = ("long.py", "one-line.json", "empty.py", "logo.png", "gen.py")
    dossier = build_dossier(
        snapshot_of(project, exclude=["gen.py"]),
        ask("Which fits flow.png?", files=pins),
        tokens=1_000,
        exhibits=[Exhibit(path="exhibit:log.txt", text="slow\n" * 900)],
        precedents=[Precedent(path="gone.md", note="binding")],
    )
    listed = reasons(dossier)
    missing = 600 - len([line for line in text_of(dossier, "long.py").split("\n") if line])
    assert listed.pop("long.py") == f"shortened: no room for {missing} lines in 1,000 tokens"
    assert all("no room" in listed.pop(path) for path in ("AGENTS.md", "exhibit:log.txt"))
    assert listed == {
        "docs/flow.png": "left out: it is not text",
        "empty.py": "left out: it is empty",
        "gen.py": "left out: it is ignored, excluded or empty",
        "gone.md": "left out: it is hidden",
        "logo.png": "left out: it is not text",
        "one-line.json": "left out: no room in 1,000 tokens",
    }


@pytest.mark.parametrize("pin", ["misc", "misc/*.py"])
def test_each_file_of_a_pinned_folder_is_whole_or_listed(snapshot_of, ask, pin):
    dossier = build_dossier(snapshot_of(NOISE), ask(files=(pin,)), tokens=4_000)
    whole = {e.path for e in dossier.excerpts if e.text == NOISE[e.path].rstrip()}
    assert reasons(dossier).keys() == NOISE.keys() - whole


def test_a_long_pinned_file_keeps_the_part_that_was_asked_about(snapshot_of, ask):
    code = functions("redis", 200) + "def refund(order):\n    return None\n"
    brief = ask("Who may refund?", files=("a.py",))
    assert "def refund" in text_of(build_dossier(snapshot_of({"a.py": code}), brief, tokens=1_000))


def test_a_reading_list_goes_in_whole_or_is_refused(snapshot_of, ask):
    snapshot, brief = snapshot_of(STORES), ask(files=("kafka_store.py",))
    dossier = build_dossier(snapshot, brief, tokens=1_400, whole=True)
    assert text_of(dossier, "kafka") == STORES["kafka_store.py"].rstrip()
    with pytest.raises(InputError, match="does not fit in 1,000 tokens"):
        build_dossier(snapshot, brief, tokens=1_000, whole=True)


@pytest.mark.parametrize(
    ("pin", "advice"),
    [
        ("stor.py", r"Did you mean store\.py"),
        ("store.py:8-9", "the file has 1"),
        ("../elsewhere.py", "Give it with --exhibit"),
    ],
)
def test_a_bad_pin_is_refused(snapshot_of, ask, pin, advice):
    with pytest.raises(InputError, match=advice):
        build_dossier(snapshot_of({"store.py": "x = 1\n"}), ask(files=(pin,)), tokens=1_000)


@pytest.mark.parametrize("question", ["", '" OR NEAR( * name: ^', "队列 ¿cuál?", "a_b " * 300])
@pytest.mark.parametrize("project", [{}, {"a.py": "x = 1\n", "b.md": "\n\n", "c.py": '"""\n'}])
def test_odd_questions_and_empty_projects_build_a_dossier(make_folder, ask, question, project):
    dossier = build_dossier(Snapshot.take(make_folder(project)), ask(question), tokens=1_000)
    assert dossier.cuts == () and "b.md" not in {excerpt.path for excerpt in dossier.excerpts}


def test_code_fills_the_room_that_one_note_on_the_subject_leaves(snapshot_of, ask):
    files = {"NOTES.md": "Redis or Kafka is still open.", "app.py": "WORKERS = 4\n"}
    dossier = build_dossier(snapshot_of(files), ask(options=["Redis", "Kafka"]), tokens=4_000)
    assert [excerpt.path for excerpt in dossier.excerpts] == ["NOTES.md", "app.py"]


def test_how_a_service_is_run_is_shown_though_no_word_matches(snapshot_of, ask):
    files = STORES | {"deploy/uwsgi.ini": "[uwsgi]\nprocesses = 4\n"}
    dossier = build_dossier(snapshot_of(files), ask(options=["Redis", "Kafka"]), tokens=4_000)
    assert "processes = 4" in text_of(dossier, "deploy/")
