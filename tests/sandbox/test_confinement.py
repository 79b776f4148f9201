"""What a command cannot reach. Every file and server here is the test's own."""

import os
import select
import shlex
import socket
import subprocess
import sys

import pytest

from moot.errors import MootError
from moot.repo.types import File
from moot.sandbox import bubblewrap, folders
from moot.sandbox.sandbox import Sandbox

linux = pytest.mark.skipif(sys.platform != "linux", reason="this is bubblewrap's")


def python(code):
    return f"python3 -IS -c {shlex.quote(code)}"


def test_it_reads_the_visible_files_masked_and_no_others(world):
    world.fill("second", File("idea.txt", world.private.encode()))
    names = [p for p in world.top.rglob("*") if p.is_file() and world.private in p.read_text()]
    assert len(names) == 8
    done = world.run(f"id -u; cat {' '.join(map(str, names))}; grep -R '' . ~/ ../")
    assert done.text.startswith(f"{os.getuid()}\n")
    assert "the app" in done.text and "TOKEN = " in done.text and "original" in done.text
    assert world.private not in done.text and world.token not in done.text


def test_it_has_none_of_the_users_variables(world):
    done = world.run("env; cat /proc/1/environ")
    assert "PATH=" in done.text
    assert world.private not in done.text and "MOOT_HOME" not in done.text


def test_it_changes_neither_the_checkout_nor_its_dependencies(world):
    def state():
        files = [*world.root.rglob("*"), *(world.top / "home").rglob("*")]
        return {path: path.is_file() and path.read_bytes() for path in files}

    before = state()
    targets = " ".join(map(str, before))
    linked = ".venv/lib/dependency.py node_modules/left/index.js ~/.cargo/registry/crate.rs"
    world.run(f"for f in {linked} app.py {targets}; do echo changed > $f; done; rm -rf .venv/*")
    assert state() == before
    assert world.run("cat app.py").text == "changed\n"


def test_it_reaches_no_socket_outside(world):
    with socket.create_server(("127.0.0.1", 0)) as port, socket.socket(socket.AF_UNIX) as file:
        file.bind(str(world.top / "socket"))
        file.listen()
        with socket.socket(socket.AF_UNIX) as abstract:
            servers = [port, file]
            if sys.platform == "linux":
                abstract.bind(f"\0{world.top}")
                abstract.listen()
                servers.append(abstract)
            for server in servers:
                reach = f"socket({server.family.value}).connect({server.getsockname()!r})"
                assert "Error" in world.run(python(f"import socket; socket.{reach}")).text
            assert select.select(servers, [], [], 0)[0] == []


@linux
def test_it_has_a_loopback_of_its_own_and_no_privilege(world):
    code = (
        "import os, socket; server = socket.create_server(('localhost', 0)); "
        "socket.create_connection(server.getsockname()); "
        "print(os.statvfs('/proc').f_flag & os.ST_RDONLY)"
    )
    done = world.run(f"{python(code)}; grep CapEff /proc/self/status")
    assert done.text == "1\nCapEff:\t0000000000000000\n"


def test_a_link_that_it_leaves_is_never_followed(world):
    home = world.top / "home"
    world.run(
        f"rm -r node_modules app.py; ln -s {home} node_modules; ln -s {home}/notes.txt app.py"
    )
    assert world.private not in world.run("cat app.py node_modules/notes.txt").text
    folders.write(world.copy.tree, [File("app.py", b"new"), File("node_modules/notes.txt", b"new")])
    assert world.run(f"cat app.py; ln -s {home} away; mkdir -m 0 shut").text == "new"
    folders.remove(world.copy.folder)
    assert (home / "notes.txt").read_text() == world.private
    assert not world.copy.folder.exists()


@linux
@pytest.mark.parametrize(
    ("script", "said"),
    [
        (None, "No sandbox is installed. Install bubblewrap"),
        ("echo 'bwrap: No permissions' >&2; exit 1", "did not start (bwrap: No permissions)"),
        ('while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done; shift; exec "$@"', "let its trial"),
    ],
)
def test_a_sandbox_that_is_missing_broken_or_open_is_refused(tmp_path, monkeypatch, script, said):
    fake = tmp_path / "bwrap"
    fake.write_text(f"#!/bin/sh\n{script}\n")
    fake.chmod(0o755)
    monkeypatch.setattr(bubblewrap, "program", lambda: script and str(fake))
    with pytest.raises(MootError) as caught:
        Sandbox.open(tmp_path)
    assert caught.value.code == "no-sandbox"
    assert said in caught.value.message and "--sandbox none" in caught.value.message


@linux
@pytest.mark.parametrize("mode", [0o755, 0o4755])
def test_a_setuid_bwrap_is_not_asked_to_disable_namespaces(unopened, monkeypatch, mode):
    fake = unopened.top / "bwrap"
    fake.write_text('#!/bin/sh\necho --disable-userns; echo "$@" > "$0.asked"\n')
    fake.chmod(mode)
    monkeypatch.setattr(bubblewrap, "program", lambda: str(fake))
    with pytest.raises(MootError):
        Sandbox.open(unopened.root)
    assert ("--disable-userns" in fake.with_suffix(".asked").read_text()) == (mode == 0o755)


def test_on_windows_it_imports_and_refuses():
    code = """
import os, pathlib, sys, subprocess, moot.files, moot.sandbox.types
sys.modules["fcntl"] = None
del os.O_DIRECTORY, os.O_NOFOLLOW
from moot.sandbox.sandbox import Sandbox
sys.platform = "win32"
Sandbox.open(pathlib.Path(), "none")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith("on Windows. Run it in WSL 2.\n")
