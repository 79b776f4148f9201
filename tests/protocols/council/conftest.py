import pytest

import moot

FILES = {
    "jobs/store.py": "def save_job(job):\n    # The job store is used by four workers at once.\n",
    "tests/test_store.py": "def test_job_store():\n    assert save_job(1) is None\n",
    "AGENTS.md": "# Conventions\n\nAdd no service without an owner.\n",
    "docs/adr/0001-one-host.md": (
        "# 1. Run the job store on one host\n\n## Status\n\nAccepted\n\n"
        "## Decision\n\nThe job store runs on one host.\n"
    ),
}


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


@pytest.fixture
def convene(repo):
    def run(model, question="SQLite or Postgres for the job store?", **given):
        return moot.council(
            question, model=model, **{"repo": repo, "clerk": False, "seed": 1} | given
        )

    return run
