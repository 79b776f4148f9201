"""The command line that confines a command on Linux."""

import os
import shutil
import stat
import subprocess
from functools import cache
from pathlib import Path

from moot.sandbox import dependencies, folders, toolchains
from moot.sandbox.copies import Copy
from moot.sandbox.view import View

HOME = Path("/.moot/home")
TEMP = Path("/tmp")
SIDE = Path("/.moot/side")

Mounts = dict[Path, tuple[str | Path, ...]]


def program() -> str | None:
    found = shutil.which("bwrap")
    # A relative result comes from the current folder, which may be the repository.
    return found if found and Path(found).is_absolute() else None


@cache
def _can_disable_namespaces(bwrap: str) -> bool:
    return b"--disable-userns" in subprocess.run([bwrap, "--help"], capture_output=True).stdout


def home_inside(copy: Copy) -> Path:
    """A build remembers where its dependencies were, so a check's home has the real one's path."""
    home = Path.home()
    is_free = home != home.parent and not home.is_relative_to(copy.layout.top)
    return home if copy.layout.is_true and is_free else HOME


def arguments(view: View, copy: Copy) -> list[str]:
    bwrap, layout = program() or "/usr/bin/bwrap", copy.layout
    mounts = _system(copy) | _machine(view, copy)
    mounts = {path: how for path, how in mounts.items() if not path.is_relative_to(layout.top)}
    mounts |= _project(view, copy, mounts)

    words: list[str | Path] = [bwrap, "--unshare-all", "--cap-drop", "ALL"]
    # As PID 1 the shell is what bwrap waits for, and it ends only after every other process.
    words += ["--die-with-parent", "--as-pid-1", "--new-session", "--hostname", "sandbox"]
    # A setuid bwrap is for a kernel that forbids user namespaces, and refuses to disable them.
    if not Path(bwrap).stat().st_mode & stat.S_ISUID:
        # A check may start a browser, which makes a sandbox of its own.
        is_last = not layout.is_true and _can_disable_namespaces(bwrap)
        words += ["--unshare-user", *(["--disable-userns"] if is_last else [])]
    if layout.is_true and os.getuid() == 0:
        words += ["--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_NET_BIND_SERVICE"]
    for path in sorted(mounts):
        words += [*mounts[path], path]
    # What a seat can write must be on disk, where it is counted. Root owns the kernel's settings
    # in /proc, and needs no capability to change them.
    in_memory = [path for path, how in mounts.items() if how[0] == "--tmpfs"] + [Path("/")]
    for path in (Path("/proc"), Path("/dev"), *(() if layout.is_true else in_memory)):
        words += ["--remount-ro", path]
    return [*map(str, words), "--chdir", str(layout.top / layout.prefix), "--"]


def _system(copy: Copy) -> Mounts:
    user = os.environ.get("USER", "user") if copy.layout.is_true else "user"
    texts = {
        "passwd": f"{user}:x:{os.getuid()}:{os.getgid()}::{home_inside(copy)}:/bin/sh\n",
        "group": f"{user}:x:{os.getgid()}:\n",
        "hosts": "127.0.0.1 localhost sandbox\n::1 localhost ip6-localhost ip6-loopback\n",
        "host.conf": "multi on\n",
    }
    for name, text in (texts | {"empty": ""}).items():
        (copy.scratch / name).write_text(text)
    for name in ("shm", "var"):
        (copy.scratch / name).mkdir()
    return {
        Path("/proc"): ("--proc",),
        Path("/dev"): ("--dev",),
        Path("/dev/shm"): ("--bind", copy.scratch / "shm"),
        Path("/var/tmp"): ("--bind", copy.scratch / "var"),
        TEMP: ("--bind", copy.scratch / "tmp"),
        SIDE: ("--bind", copy.side),
        **{Path("/etc", name): ("--ro-bind", copy.scratch / name) for name in texts},
    }


def _machine(view: View, copy: Copy) -> Mounts:
    mounts: Mounts = {}
    for seen, real in view.readable.items():
        mounts[seen] = ("--ro-bind", real)
        for path in view.hidden:
            if str(path).startswith(f"{real}/"):
                cover = ("--tmpfs",) if path.is_dir() else ("--ro-bind", copy.scratch / "empty")
                mounts.setdefault(seen / path.relative_to(real), cover)
    home = home_inside(copy)
    for place, real in view.caches.items():
        if copy.layout.layered:
            mounts[real] = _throwaway(real)
        elif (copy.home / place).is_dir():
            mounts[toolchains.CACHES / place] = ("--ro-bind", real)
            mounts |= {real: ("--bind", copy.home / place)} if home != HOME else {}
    if home == HOME:
        return mounts | {HOME: ("--bind", copy.home)}
    # Mount points are made in this home, so it is new for each command.
    (copy.scratch / "home").mkdir()
    mounts[home] = ("--bind", copy.scratch / "home")
    for place, real in {".gitconfig": home / ".gitconfig", **toolchains.settings_places()}.items():
        if (copy.home / place).is_file():
            mounts[real] = ("--bind", copy.home / place)
    return mounts


def _project(view: View, copy: Copy, others: Mounts) -> Mounts:
    layout, top = copy.layout, copy.layout.top
    # Node looks upwards from a package's real place, and so finds a workspace's packages.
    modules = dependencies.INSTALLS.parent / dependencies.MODULES
    mounts: Mounts = {top: ("--bind", copy.tree), modules: ("--symlink", top / modules.name)}
    if layout.lower:
        (copy.folder / "work").mkdir(exist_ok=True)
        mounts[top] = ("--overlay-src", layout.lower, "--overlay", copy.tree, copy.folder / "work")
    for name, real in layout.mounted:
        # An earlier command may have put a link there.
        if (copy.tree / name).resolve() == copy.tree / name:
            mounts[top / name] = _throwaway(real)
    for alias in sorted(view.aliases):
        if any(mounts.get(up, ("",))[0] == "--symlink" for up in alias.parents):
            continue
        if alias in others or any(alias in path.parents for path in (top, *others)):
            # It must stay a folder, so each of its entries leads to the copy.
            names = {found.name for found in folders.listed(copy.tree) + folders.listed(top)}
            needed = {up for path in (top, *others) for up in (path, *path.parents)}
            mounts |= {alias / n: ("--symlink", top / n) for n in names if alias / n not in needed}
        else:
            mounts[alias] = ("--symlink", top)
    return mounts


def _throwaway(folder: Path) -> tuple[str | Path, ...]:
    return ("--overlay-src", folder, "--tmp-overlay")


def remedy() -> str:
    if program() is None:
        return "Install bubblewrap (apt install bubblewrap, or dnf install bubblewrap)"
    restricted = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
    if os.access(restricted, os.R_OK) and restricted.read_text().strip() == "1":
        return "Give bwrap an AppArmor profile that allows userns (Ubuntu's bwrap-userns-restrict)"
    return "In an agent's sandbox, ask to run moot outside it. Elsewhere, allow user namespaces"
