import asyncio
import os
import re
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from moot.mcp.jobs import Jobs
from moot.mcp.server import build

QUEUE = "import sqlite3\n\n\ndef enqueue(job):\n    sqlite3.connect('jobs.db').execute(job)\n"


class Host:
    """The official client, with results as text."""

    def __init__(self, client):
        self.client = client

    async def call(self, tool, *, fails=False, progress=None, **arguments):
        result = await self.client.call_tool(f"moot_{tool}", arguments, progress_callback=progress)
        text = result.content[0].text
        assert result.is_error == fails, text
        return text

    async def start(self, **arguments):
        return re.search(r"Run (\w{10}) ", await self.call("start", **arguments))[1]

    async def until(self, run, words):
        for _ in range(200):
            if words in (text := await self.call("wait", run=run, seconds=0.1)):
                return text
            await asyncio.sleep(0.05)
        raise AssertionError(text)


@pytest.fixture
def asked(make_repo):
    repo = make_repo({"jobs.py": QUEUE, ".env": "TOKEN=hunter2hunter2\n"})
    return {
        "question": "Which database should hold the job queue's schema?",
        "options": ["SQLite: one file beside the app", "Postgres: a separate server"],
        "leaning": "Postgres",
        "repo": str(repo),
    }


@pytest.fixture
def connect():
    """To a server in this process, or to the command `process` over its standard streams."""

    @asynccontextmanager
    async def connected(process=None):
        jobs = Jobs()
        server = build(jobs)
        if process:
            command, *args = process
            server = StdioServerParameters(command=command, args=args, env=dict(os.environ))
        async with Client(server) as client:
            yield Host(client)
        await jobs.stop(patience=5)

    return connected
