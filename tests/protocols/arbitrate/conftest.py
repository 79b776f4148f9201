import pytest

import moot
from tests.support.arbitrate import FILES, QUESTION


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


@pytest.fixture
def arbitrate(repo):
    def run(model, question=QUESTION, **arguments):
        usual = {"repo": repo, "model": model, "clerk": False, "seed": 1}
        return moot.arbitrate(question, **usual | arguments)

    return run
