import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import threading
from functools import wraps

import pytest

import moot
from moot.files import write_text
from moot.mcp import tools
from moot.mcp.arguments import LONGEST_WAIT, TERMS, Start
from moot.mcp.jobs import Jobs
from moot.mcp.server import INSTRUCTIONS
from moot.protocols.registry import NAMES, procedure
from moot.run import relay
from moot.settings import user_file
from moot.testing import Scripted, filled, prefers
from moot.text import count_tokens
from tests.support import shop
from tests.support.servers import ModelServer, Says, Status


def run_async(test):
    @wraps(test)
    def plain(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return plain


def reply_to(schema):
    """Valid for any seat of a pick. Judges prefer SQLite."""
    fields = schema["properties"]
    if "scores" in fields:
        marks = {"SQLite": {"marks": {"*": 9}}, "Postgres": {"marks": {"*": 4}}}
        return filled(schema, {"scores": marks})
    return filled(schema)


@pytest.fixture
def model(monkeypatch):
    """The user's settings name a server, whose judges answer only once `go` is set."""
    go = threading.Event()

    def respond(request):
        if not request.schema:
            return Says(text="ok")
        if "scores" in request.schema["properties"]:
            go.wait(60)
        return server.refusal or Says(answer=reply_to(request.schema))

    monkeypatch.setattr(tools, "GRACE", 0)
    with ModelServer(respond, "chat") as server:
        server.go, server.refusal = go, None
        write_text(user_file(), f'model = "{server.spec}"\nbase_url = "{server.url}"\n')
        yield server
        go.set()


def not_judging(server):
    return [r for r in server.requests if r.schema and "scores" not in r.schema["properties"]]


@run_async
async def test_a_run_outlives_a_killed_server_and_pays_for_nothing_twice(
    connect, asked, model, tmp_path
):
    pid = tmp_path / "pid"
    launcher = f"import os, runpy; print(os.getpid(), file=open({str(pid)!r}, 'w'), flush=True);"
    first = (
        sys.executable,
        "-c",
        launcher + "runpy.run_module('moot', run_name='__main__')",
        "mcp",
    )
    async with connect(first) as host:
        run = await host.start(**asked)
        await host.until(run, "judge-1 at work")
        async with connect() as other:
            assert "in another process" in await other.call("wait", run=run, seconds=0)
            assert "Stop it there" in await other.call("cancel", run=run, fails=True)
        os.kill(int(pid.read_text()), getattr(signal, "SIGKILL", signal.SIGTERM))
    paid = len(not_judging(model))
    model.go.set()
    async with connect((sys.executable, "-m", "moot", "mcp")) as host:
        assert run in await host.call("show")
        assert f'moot_resume with run="{run}"' in await host.call("wait", run=run)
        assert "has finished" in await host.call("resume", run=run)
        result = json.loads(await host.call("show", run=run, form="json"))
    assert (result["winner"], result["leaning"]) == ("SQLite", "Postgres")
    assert len(not_judging(model)) == paid >= 2


@run_async
async def test_a_wait_is_capped_and_reports_progress(connect, asked, model, monkeypatch):
    assert LONGEST_WAIT < 45
    monkeypatch.setattr("moot.mcp.arguments.LONGEST_WAIT", 0.3)
    monkeypatch.setattr(tools, "_TICK", 0.01)
    heard = []

    async def progress(done, total, message):
        heard.append((done, message))

    async with connect() as host:
        run = await host.start(**asked)
        await host.until(run, "judge-1 at work")
        text = await host.call("wait", run=run, seconds=3600, progress=progress)
    assert "is running" in text and "advocate-sqlite done" in text
    assert "judge-1 at work" in heard[0][1]
    assert [done for done, _ in heard] == sorted({done for done, _ in heard})


@run_async
async def test_a_cancelled_run_stops_and_can_be_resumed(connect, asked, model):
    async with connect() as host:
        run = await host.start(**asked)
        await host.until(run, "judge-1 at work")
        assert "has stopped" in await host.call("cancel", run=run)
        assert "has stopped" in await host.call("wait", run=run)
        model.go.set()
        assert "has finished" in await host.call("resume", run=run)
        assert "already finished" in await host.call("cancel", run=run)


@run_async
async def test_the_id_comes_before_a_slow_repository_is_read(connect, asked, model, monkeypatch):
    read = threading.Event()
    monkeypatch.setattr(tools, "prepare", lambda *_: read.wait(60))
    async with connect() as host:
        run = await host.start(**asked)
        assert "Reading the repository" in await host.call("wait", run=run, seconds=0)
        assert "nothing was kept" in await host.call("cancel", run=run)
        read.set()


@run_async
async def test_a_refused_key_is_named_with_the_way_on(connect, asked, model):
    model.refusal = Status(401)
    async with connect() as host:
        run = await host.start(**asked)
        text = await host.call("wait", run=run, fails=True)
    assert "401" in text and f'moot_resume with run="{run}"' in text


async def sit(host, run, seat):
    """What a fresh agent does. Returns its task."""
    parts = [await host.call("seat", run=run, seat=seat)]
    while "call again with part" in parts[-1][-100:]:
        parts.append(await host.call("seat", run=run, seat=seat, part=len(parts) + 1))
    task = "".join(re.sub(r"\n\[End of part .*\]$", "", part) for part in parts)
    schema = (await asyncio.to_thread(asyncio.run, relay.request_of(run, seat))).reply_schema
    assert all(f'"{field}": ' in task for field in schema["properties"])
    reply = reply_to(schema)
    assert "Accepted" in await host.call("answer", run=run, seat=seat, reply=json.dumps(reply))
    return task


@run_async
async def test_with_no_model_named_the_hosts_agents_fill_the_seats(connect, asked, monkeypatch):
    monkeypatch.setattr("moot.report.relay.PART_CHARACTERS", 4000)
    told, tasks = [], {}
    async with connect() as host:
        run = await host.start(**asked)
        text = await host.call("wait", run=run)
        while seats := re.findall(r'Call moot_seat with run="\w+" seat="(.+?)"', text):
            told.append(text)
            done = await asyncio.gather(*(sit(host, run, seat) for seat in seats))
            tasks |= dict(zip(seats, done, strict=True))
            told += [await host.call("wait", run=run), await host.call("show", run=run)]
            assert "moot_resume" in told[-1]
            text = await host.call("resume", run=run)
        assert "has finished" in text and "SQLite leads" in text
        assert "[End of part 1 of" in await host.call("show", run=run, form="json")
        assert "judge-1" in await host.call("show", run=run)
    assert {"advocate-sqlite", "judge-3"} <= tasks.keys()
    assert "def enqueue" in tasks["judge-1"]
    assert not re.search("(?i)leaning|def enqueue|scripted sentence", "\n".join(told))


@pytest.mark.parametrize("protocol", NAMES)
@run_async
async def test_every_protocol_reaches_its_own_seats(connect, asked, protocol):
    async with connect() as host:
        run = await host.start(**asked, protocol=protocol)
        seat = re.search(r'seat="(.+?)"', await host.call("wait", run=run))[1]
        assert seat != "clerk" and "moot_answer" in await host.call("seat", run=run, seat=seat)


@run_async
async def test_a_seat_reads_the_snapshot_repairs_and_answers_once(connect, asked):
    async with connect() as host:
        run = await host.start(**asked)
        await host.call("wait", run=run)
        seat = {"run": run, "seat": "advocate-sqlite"}
        read, found, listed, hidden = await asyncio.gather(
            host.call("seat", **seat, action="read", path="jobs.py", start=4, end=4),
            host.call("seat", **seat, action="grep", pattern="import", path="*.py"),
            host.call("seat", **seat, action="list"),
            host.call("seat", **seat, action="read", path=".env"),
        )
        assert "def enqueue" in read and "import sqlite3" not in read
        assert "import sqlite3" in found and "jobs.py" in listed and "hunter2" not in hidden
        assert "cannot be used" in await host.call("answer", **seat, reply={"a": 1}, fails=True)
        assert "either" in await host.call("answer", **seat, fails=True)
        await sit(host, **seat)
        assert "has been answered" in await host.call("answer", **seat, reply="{}", fails=True)
        failed = await host.call("answer", run=run, seat="advocate-postgres", fail="it crashed")
        assert "one fresh agent" in failed


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"options": ["SQLite"]}, "option"),
        ({"protocol": "pik"}, "Did you mean pick?"),
        ({"repo": "no-such-folder"}, "no folder"),
        ({"terms": {"max_option": 5}}, "max_options"),
        ({"base_url": "http://127.0.0.1:9"}, "unknown key 'base_url'"),
        ({"question": None}, "question"),
    ],
)
@run_async
async def test_bad_input_is_one_line(connect, asked, monkeypatch, change, words):
    monkeypatch.setattr(tools, "GRACE", 30)
    async with connect() as host:
        text = await host.call("start", **asked | change, fails=True)
        assert words in text and "\n" not in text
        assert await host.call("show") == "There are no runs yet."


@run_async
async def test_a_dry_run_keeps_nothing(connect, asked, monkeypatch):
    monkeypatch.setattr(tools, "GRACE", 30)
    async with connect() as host:
        assert "judge-3" in await host.call("start", **asked, dry_run=True)
        assert "no run" in await host.call("wait", run="last", fails=True)


@run_async
async def test_definitions_take_under_two_thousand_tokens(connect):
    async with connect() as host:
        listed = (await host.client.list_tools()).tools
    sent = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in listed]
    assert len(sent) == 10
    assert count_tokens("".join(sent) + INSTRUCTIONS) < 2000


@pytest.mark.parametrize("protocol", NAMES)
def test_the_terms_described_are_the_protocols_own(protocol):
    fields = procedure(protocol).terms.model_json_schema()["properties"]
    for term in TERMS[protocol].split(", "):
        assert (fields[term.removesuffix("[]")].get("type") == "array") == term.endswith("[]")


def test_standard_output_holds_only_the_protocol(asked):
    noisy = (
        "import os, moot.cli, moot.mcp.tools as t; real = t.prepare; t.GRACE = 30\n"
        "def prepare(*given): print('noise'); os.write(1, b'noise'); return real(*given)\n"
        "t.prepare = prepare; moot.cli.main()"
    )
    hello = {"protocolVersion": "2025-06-18", "capabilities": {"sampling": {}}}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": hello | {"clientInfo": {"name": "t", "version": "1"}},
        },
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "moot_start", "arguments": asked}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    buffered = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
    command = [sys.executable, "-c", noisy, "mcp"]
    with subprocess.Popen(command, text=True, env=buffered, **pipes) as server:
        lines = []
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            lines += [server.stdout.readline()] if "id" in message else []
        rest, errors = server.communicate(timeout=60)
    assert [json.loads(line)["id"] for line in lines] == [1, 2]
    assert "waits for 2 seats" in lines[1]
    assert (rest, errors.count("noise"), server.returncode) == ("", 2, 0)


def test_the_server_ends_when_told_to_though_its_input_is_open():
    command, pipe = [sys.executable, "-m", "moot", "mcp"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=server.stdin, flush=True
        )
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert server.wait(30) == 0


@run_async
async def test_a_start_that_is_cancelled_stops_its_run(asked, monkeypatch):
    read, prepare = threading.Event(), tools.prepare
    monkeypatch.setattr(tools, "prepare", lambda *given: read.wait(60) and prepare(*given))
    start = asyncio.create_task(tools.Tools(Jobs(), None).start(Start(**asked)))
    while not (work := asyncio.all_tasks() - {start, asyncio.current_task()}):
        await asyncio.sleep(0)
    start.cancel()
    await asyncio.wait([start])
    read.set()
    await asyncio.wait(work)
    assert start.cancelled()
    assert not moot.runs()


@run_async
async def test_the_project_is_the_one_that_the_host_names(connect, asked, monkeypatch, make_repo):
    monkeypatch.chdir(make_repo({"notes.txt": "Elsewhere.\n"}, "elsewhere"))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", asked.pop("repo"))
    async with connect() as host:
        assert "jobs.py" in await host.call("start", **asked, dry_run=True)


@run_async
async def test_an_argument_cannot_switch_on_running_code(connect, asked):
    async with connect() as host:
        assert "experiments" in await host.call("start", **asked, checks=["true"], fails=True)
        await host.call("start", **asked, experiments=True, fails=True)
        await host.call("start", **asked, terms={"experiments": True}, fails=True)


@run_async
async def test_a_finished_run_is_followed_up_with_a_new_fact(connect, asked):
    model = Scripted({"judge-*": prefers("SQLite")})
    first = await moot.pick_async(**asked, model=model, clerk=False)
    async with connect() as host:
        text = await host.call("reopen", run=first.run, facts=["Eight writers run at once."])
        second = re.search(r"Run (\w{10}) ", text)[1]
        await host.until(second, "waits for")
    assert "Eight writers run at once." in moot.show(second).brief.feature


@run_async
async def test_worktrees_are_compared_only_once_the_user_lets_code_run(
    connect, make_repo, git, tmp_path
):
    repo = make_repo(shop.FILES)
    for name, text in {"plain": shop.RIGHT, "indexed": shop.WRONG}.items():
        git(repo, "worktree", "add", "-qb", name, tmp_path / name)
        (tmp_path / name / "price.py").write_text(text)
    given = {"repo": str(repo), "worktrees": True, "checks": [f"{sys.executable} check.py"]}
    async with connect() as host:
        assert "experiments = true" in await host.call("compare", **given, fails=True)
        write_text(user_file(), 'experiments = true\nsandbox = "none"\n')
        run = re.search(r"Run (\w{10}) ", await host.call("compare", **given))[1]
        await host.until(run, "has finished")
        result = json.loads(await host.call("show", run=run, form="json"))
    assert (result["winner"], result["matrix"]["out"]) == ("plain", ["indexed"])
