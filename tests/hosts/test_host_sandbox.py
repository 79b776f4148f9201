import errno
import os

import pytest

from moot import MootError
from tests.support.shop import FILES, examiners, quick


def test_a_hosts_sandbox_is_not_answered_with_advice_to_move_the_home(make_repo, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    root = make_repo(FILES)
    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(MootError, match="Never move this folder into the workspace"):
        quick(root, examiners())
