import pytest

import moot


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A working folder that is no repository."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


@pytest.fixture
def ask(here):
    def run(model, question="Redis or Memcached for the session cache?", **given):
        return moot.consult(question, model=model, **{"clerk": False, "seed": 1} | given)

    return run


@pytest.fixture
def repo(make_repo):
    return make_repo({"session.py": "# The session cache must survive a restart.\nTTL = 86400\n"})
