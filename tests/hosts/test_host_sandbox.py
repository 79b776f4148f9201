import errno
import os
import socket

import pytest

from moot import MootError
from tests.support.command import moot
from tests.support.shop import FILES, examiners, quick


def test_a_hosts_sandbox_is_not_answered_with_advice_to_move_the_home(make_repo, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    root = make_repo(FILES)
    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(MootError, match="Never move this folder into the workspace"):
        quick(root, examiners())


def test_a_sandbox_that_forbids_sending_on_a_socket_is_refused_at_once(make_repo, monkeypatch):
    """Codex's does. asyncio swallows the error, and then no thread can wake it."""

    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    root = make_repo(FILES)
    monkeypatch.setattr(socket.socket, "send", refuse)
    done = moot("compare", "--worktrees", "--check", "true", "--repo", root)
    assert done.code == 1 and "ask to run moot outside it" in done.err
    with pytest.raises(MootError, match="ask to run moot outside it"):
        quick(root, examiners())
