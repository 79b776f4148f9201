"""Which of this machine's folders a command may read: programs and libraries, never keys."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from moot.repo.types import File
from moot.sandbox import folders, history, variables
from moot.sandbox.mirror import FOLDER, KEPT, Entry
from moot.sandbox.types import Kind

_SYSTEM = """
    usr bin sbin lib lib32 lib64 libx32 nix/store sys/devices/system/cpu
    etc/alternatives etc/ld.so.* etc/localtime etc/os-release etc/mime.types etc/protocols
    etc/services etc/fonts etc/ssl/certs etc/ssl/openssl.cnf etc/java* etc/python3* etc/perl
    etc/maven/m2.conf etc/maven/logging etc/php/*/cli etc/php/*/mods-available etc/R
    etc/timezone etc/debian_version etc/shells etc/ssl/cert.pem etc/pki/tls/certs etc/pki/java
    etc/pki/ca-trust etc/crypto-policies etc/chromium* etc/groovy etc/ImageMagick* sys/fs/cgroup
    opt/homebrew/etc/openssl*/*.cnf opt/homebrew/etc/openssl*/cert.pem
    opt/homebrew/etc/ca-certificates opt/homebrew/etc/fonts
    System/Library System/Cryptexes System/Volumes/Preboot/Cryptexes Library/Apple
    Library/Developer/CommandLineTools Library/Frameworks Library/Java Applications/Xcode*.app
    var/db/dyld var/db/timezone var/db/xcode_select_link var/select
"""
CACHES = Path("/.moot/caches")
_GO_BUILDS = "Library/Caches/go-build" if sys.platform == "darwin" else ".cache/go-build"
# Homebrew's Node exits if it is refused OpenSSL's settings.
_PUBLIC_SETTINGS = ("openssl", "ca-certificates", "fonts")

# A tool's usual folder under the home folder, the variable that moves it, and its parts to show.
# A part with a colon is a cache. Its number is how many folders deep the tool writes, and with
# none it is of use only under an overlay. One with a star may hold the project's own code, so it
# is for checks alone.
_HOME = (
    (".pyenv", "PYENV_ROOT", "."),
    (".rbenv", "RBENV_ROOT", "."),
    (".rustup", "RUSTUP_HOME", "toolchains settings.toml"),
    (".cargo", "CARGO_HOME", "bin registry:2 git:2"),
    (".nvm", "NVM_DIR", "versions"),
    (".volta", "VOLTA_HOME", "bin tools"),
    (".asdf", "ASDF_DATA_DIR", "bin lib installs plugins shims"),
    (".sdkman", "SDKMAN_DIR", "candidates"),
    (".gradle", "GRADLE_USER_HOME", "caches/modules-2:2 wrapper:3 jdks:0 *caches:"),
    (".local/share/mise", "MISE_DATA_DIR", "installs shims"),
    (".local/share/uv/python", "UV_PYTHON_INSTALL_DIR", "."),
    ("go/pkg/mod", "GOMODCACHE", ".:1"),
    (_GO_BUILDS, "GOCACHE", "*.:"),
    (".npm", "npm_config_cache", "*_cacache: *_npx:"),
    (".local/share/pnpm", "PNPM_HOME", "*.:1"),
    (".cache", "XDG_CACHE_HOME", "node/corepack ms-playwright *uv: *pre-commit: *ccache: *deno:"),
    (".", "", ".m2/repository:0 .m2/wrapper:1 .nuget/packages:0 .local/lib .tool-versions"),
    (".", "", "*.gem *.local/share/gem *.yarn/berry: *.bun/install:"),
)
_SETTINGS = """
    .cargo/config.toml .cargo/config .m2/settings.xml .m2/toolchains.xml .gradle/gradle.properties
    .config/go/env .config/git/ignore
"""
_PROGRAMS = """
    python python3 pytest uv ruff node npm pnpm yarn bun deno go cargo java mvn gradle ruby php
    dotnet ghc zig julia just
"""
_PARTS = """
    bin sbin lib lib64 libexec include share pyvenv.cfg Cellar opt Frameworks jmods *-linux-gnu
"""
# Names that are too common to show in any other folder.
_PARTS_BESIDE = {"go.env": "go.env VERSION src pkg", "jmods": "conf release"}


def system() -> list[Path]:
    return [path for pattern in _SYSTEM.split() for path in Path("/").glob(pattern)]


def _real(place: str) -> Path:
    """Where this user keeps what is usually at this place under the home folder."""
    for usual, variable, _ in _HOME:
        if f"{place}/".startswith(f"{usual}/") and (moved := os.environ.get(variable)):
            return Path(moved, Path(place).relative_to(usual)).absolute()
    if place == "go/pkg/mod" and (moved := os.environ.get("GOPATH")):
        return Path(moved.split(os.pathsep)[0], "pkg/mod")
    return Path.home() / place


def _found(is_true: bool) -> Iterator[tuple[str, Path, str | None]]:
    """Each part's usual place, its real one and, for a cache, its depth."""
    for usual, _, parts in _HOME:
        for part in parts.split():
            name, is_cache, depth = part.removeprefix("*").partition(":")
            place = str(Path(usual, name))
            if (is_true or part[0] != "*") and os.access(real := _real(place), os.R_OK):
                yield place, real, depth if is_cache else None


def in_home(is_true: bool) -> list[Path]:
    """Version managers and caches."""
    return [real for _, real, _ in _found(is_true)]


def caches(is_true: bool) -> dict[str, Path]:
    """The outermost, by their usual places."""
    found = {place: real for place, real, depth in _found(is_true) if depth is not None}
    return {
        place: real for place, real in found.items() if {*found.values()}.isdisjoint(real.parents)
    }


def movers() -> list[str]:
    """The variables that would lead a tool away from the links in a copy's home."""
    return ["GOPATH", *(variable for _, variable, _ in _HOME)]


def home_links(is_true: bool, layered: bool, kind: Kind) -> dict[str, Entry]:
    """A home folder in which tools find their own. With no overlay to write in, a cache is real
    folders as deep as its tool writes, and links below that.
    """
    found: dict[str, Entry] = {}
    for place, real, depth in _found(is_true):
        if layered or depth is None:
            found[place] = Entry.link(real)
            continue
        # Go's cache is by content, and a check that found it empty would compile the whole library.
        found[place] = KEPT if place == _GO_BUILDS else FOLDER
        if depth:
            seen_at = CACHES / place if kind == "bubblewrap" else real
            found |= {
                f"{place}/{path}": entry for path, entry in _opened(real, int(depth), seen_at)
            }
    return found


def named_links(named: Iterable[Path], taken: Iterable[str]) -> dict[str, Entry]:
    """For a copy's home: the programs that a check names in the real one."""
    own = (prefix for prefix in installations(named) if Path.home() in prefix.parents)
    found = {str(real.relative_to(Path.home())): Entry.link(real) for real in own}
    clashes = {p for p in found for t in taken if os.path.commonpath((p, t)) in (p, t)}
    return {place: link for place, link in found.items() if place not in clashes}


def _opened(real: Path, depth: int, seen_at: Path) -> Iterator[tuple[str, Entry]]:
    for path, inner in folders.walk(real, lambda path: path.count("/") < depth):
        if not path.endswith((".lck", ".lock")):
            is_open = inner.is_dir(follow_symlinks=False) and path.count("/") < depth
            yield path, FOLDER if is_open else Entry.link(f"{seen_at}/{path}")


def private() -> list[Path]:
    """What may hold a key, and may lie within a folder that is shown, as in /usr/local/cargo."""
    places = (*_SETTINGS.split(), ".cargo/credentials.toml", ".cargo/credentials")
    local = [p for p in Path("/usr/local/etc").glob("*") if not p.name.startswith(_PUBLIC_SETTINGS)]
    return [Path("/usr/etc"), Path("/usr/local/var"), *local, *map(_real, places)]


def settings_places() -> dict[str, Path]:
    places = {place: _real(place) for place in _SETTINGS.split()}
    return {place: real for place, real in places.items() if os.access(real, os.R_OK)}


def settings() -> Iterator[File]:
    """For a check's home. A mirror that one of them names decides where a cache is looked for."""
    yield File(".gitconfig", history.user_settings().encode())
    for place, real in settings_places().items():
        yield File(place, os.fsencode(variables.without_keys(os.fsdecode(real.read_bytes()))))


def named_in(values: Iterable[str]) -> Iterator[Path]:
    """The folders that variables such as PATH and JAVA_HOME name, and what their links need."""
    whole = {_real(usual) for usual, _, _ in _HOME}
    for folder in {Path(path) for value in values for path in value.split(os.pathsep)} - whole:
        if folder.is_absolute() and len(folder.parts) > 2 and os.access(folder, os.R_OK):
            yield folder.parent if folder.match("node_modules/.bin") else folder
            if folder.is_relative_to(Path.home()) and folder.name == "bin":
                links = (Path(found) for found in folders.listed(folder) if found.is_symlink())
                yield from (part for link in links for part in program(link))


def paths_in(command: str, start: Path) -> Iterator[Path]:
    """Each word that leads somewhere, as a shell that starts in this folder would take it."""
    command = os.path.expandvars(command)
    for word in (*re.split(r"""[\s'"=:;&|()<>]""", command), *re.split("['\"]", command)):
        # Path's own forms raise on a word that is too long, or that names no user.
        if "/" in word and os.path.exists(path := start / os.path.expanduser(word)):  # noqa: PTH110, PTH111
            yield Path(os.path.normpath(path))


def installations(paths: Iterable[Path]) -> list[Path]:
    """Those whose `bin` folder is, or holds, one of these paths."""
    return [up.parent for path in paths for up in (path, path.parent) if up.name == "bin"]


def search_path() -> list[Path]:
    return [Path(entry) for entry in os.get_exec_path() if entry.startswith("/")]


def own_python() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def installed() -> Iterator[Path]:
    """What the programs on the PATH need. Of the user's own folders, only known tools count."""
    places = search_path()
    for folder in places:
        if folder.name == "bin" and not folder.is_relative_to(Path.home()):
            yield from parts(folder.parent)
    for name in _PROGRAMS.split():
        if found := shutil.which(name, path=os.pathsep.join(map(str, places))):
            yield from program(Path(found))
    yield from program(own_python())


def program(path: Path) -> Iterator[Path]:
    """The program, each link on the way to it, and the installations that they are part of."""
    for _ in range(8):
        if not (os.access(path, os.X_OK) and path.is_file()):
            return
        if path.parent.name == "bin":
            yield from parts(path.parent.parent)
        yield next((up for up in reversed(path.parents) if up.name == "node_modules"), path)
        if not path.is_symlink():
            return
        path = Path(os.path.normpath(path.parent / path.readlink()))


def parts(prefix: Path) -> list[Path]:
    """The programs and libraries of an installation or a virtual environment."""
    home = Path.home()
    if home.is_relative_to(prefix) or prefix == home / ".local" or not os.access(prefix, os.R_OK):
        return []
    entries = {path.name: path for path in prefix.glob("*")}
    if ".git" in entries and "Cellar" not in entries:
        return []
    wanted = " ".join([_PARTS, *(more for sign, more in _PARTS_BESIDE.items() if sign in entries)])
    # A link out of the installation could lead anywhere.
    return [
        path
        for name, path in sorted(entries.items())
        if any(fnmatch(name, pattern) for pattern in wanted.split())
        and os.path.realpath(path).startswith(f"{prefix.resolve()}/")
    ]
