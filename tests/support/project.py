"""A small project with a plan and a review, and models that decide its questions."""

from moot.testing import Scripted, prefers
from tests.support.debate import argue, concede, quote, rules

QUESTION = "SQLite or Redis for the job queue?"
RECORD = "docs/adr/use-sqlite-for-the-job-queue.md"
PLAN = """\
# Jobs

| ID | Work | State |
|---|---|---|
| P1 | Store the queue | todo |
| P2 | Retry failed jobs | todo |

## Later

- P3: Report on slow jobs, with
  a daily mail
- P4: Drop the cron table
"""
REVIEW = """\
# Review of the jobs plan

Items tagged `[orchestrator:decision]` are debated.

## Storage

1. **[orchestrator:decision]** Where do queued jobs live?
   - Evidence: src/db.py allows one writer
   - A: SQLite
   - **B: Redis.** A list for each queue
2. **[orchestrator:user-decision]** Do we keep the old admin page?
   - A: Keep it
   - B: Remove it

## Retries

1. **[orchestrator:decision]** Where does the retry limit live?
   - **(A) In the client.** Each caller knows its own work
   - **(B) In the queue.** One place for all clients
2. **[orchestrator:decision]** How are failures reported?
   - **Option A**: By mail
   - **Option B**: On a dashboard
"""
FILES = {
    "src/db.py": "import sqlite3\n\nWRITERS = 1\n",
    "src/queue.py": "def enqueue(job):\n    return CLIENTS[job.kind].push(job)\n",
    "tests/test_queue.py": "def test_the_job_queue():\n    assert enqueue\n",
}
PLANNED = FILES | {
    "plans/jobs/plan.md": PLAN,
    "plans/jobs/review.md": REVIEW,
    "docs/design.md": "# Design\n\n## Rules\n\n* Jobs are idempotent.\n\n## Layout\n\nFlat.\n",
    "moot.toml": '[debate]\ndesign_page = "docs/design.md"\n',
}
ONE_WRITER = quote("src/db.py", "WRITERS = 1", premise=True)


def picking(option, claim="There is one writer, so a file is enough.", **traits):
    case = {"claims": [{"why_it_works": claim, "evidence": [ONE_WRITER]}]}
    reason = f"{option} meets the need with the least to run."
    script = {"advocate-sqlite": case, "judge-*": prefers(option, deciding_reason=reason)}
    return Scripted(script, **traits)


def debate_turn(request):
    """Storage ends in a concession and retries in a ruling. The rest end with nothing to land."""
    asked = request.prompt
    if "Where do queued jobs live?" in asked:
        if request.seat.endswith("-1"):
            return argue("There is one writer, so a file is enough.", ONE_WRITER)
        return concede(
            "T1.1",
            dissent="A second host would need a server.",
            rows={"P1": "Use a table in app.db.", "P3": "Read it from the jobs table."},
            design_rule="Only the worker writes to the queue.",
            follow_up=["Measure lock waits with two workers."],
        )
    if "Where does the retry limit live?" in asked:
        if request.seat == "judge":
            return rules("In the queue", "T2.1", "T1.1", rows={"P2": "The queue counts tries."})
        mine = "Callers know their own work." if "-a-" in request.seat else "All pass one place."
        return argue(mine, quote("src/queue.py", "CLIENTS[job.kind].push(job)", premise=True))
    return argue() if request.seat.endswith("-1") else concede("T1.1")


def prompts(model):
    """All the text that each seat was first sent."""
    return {request.seat: request.shared + request.prompt for request in model.requests[::-1]}


def debating():
    return Scripted({"advocate-*": debate_turn, "judge": debate_turn})
