"""A command's environment. A seat's is fixed. A check has the user's, less what may be a key."""

import os
import re

_OFFLINE = {
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}
SEATS = _OFFLINE | {
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "USER": "user",
    "CI": "1",
    "NO_COLOR": "1",
    "PYTHONUNBUFFERED": "1",
}

_KEY = r"key|token|secret|passw|passphrase|credential|auth|cookie|private"
_SECRET_NAME = re.compile(rf"(?i){_KEY}|(^|_)(pass|pwd?|pat|pin|dsn|salt)(_|$)")
_SECRET_VALUE = re.compile(rf"(?i)://[^/\s]*@|({_KEY})[\w.-]*[\"']?\s*(=|:[\s\"'])")
# These tie a process to the user's desktop, shell, agent or repository.
_SESSION = re.compile(
    r"(SSH|GPG|XDG(?!_CACHE)|DBUS|WAYLAND|TMUX|GIT|MOOT|BASH|DIRENV|GITHUB|RUNNER|VSCODE|CLAUDE|CODEX)(_.*)?"
    r"|.*_(PROXY|proxy|SOCK|SOCKET)|PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER.*)|NODE_TEST_CONTEXT"
    r"|DISPLAY|OLDPWD|SHLVL|_|ENV|TE?MP|GOTMPDIR|MAKE(LEVEL|FLAGS)|MFLAGS"
)
_TOOLS = re.compile(
    r"LANG(UAGE)?|TZ|(COLOR)?TERM|USER|LOGNAME|CC|CXX|FC|AR|LD|SOURCE_DATE_EPOCH|DATABASE_URL"
    r"|.*(FLAGS|_OPTS|_OPTIONS|PATH|_ENV|_VERSION|_TOOLCHAIN|_PROFILE|_SETTINGS_MODULE)"
    r"|(PYTHON|RUST|RUBY|PERL|GO(?!OGLE)|DOTNET).*"
    r"|(LC|PYTEST|NODE|JEST|VITEST|CARGO|CGO|JAVA|MAVEN|GRADLE|CMAKE|CTEST|BUNDLE|OPENBLAS)_.*"
)
_TOOL_PATHS = re.compile(
    r"(PYTHON|CLASS|C|NODE_|GEM_|(LD_|DYLD_)?LIBRARY_|PKG_CONFIG_|CMAKE_PREFIX_|.*_INCLUDE_)?PATH"
    r"|(JAVA|JDK|M2|MAVEN|GRADLE|ANDROID|CUDA|GEM)_HOME|(GO|DOTNET_|SDK|VCPKG_)ROOT|.*_BROWSERS_PATH"
)
# A switch, a small number or a word, such as DEBUG=1 or STAGE=test.
_PLAIN = re.compile(r"\d{0,5}|[A-Za-z][a-z]{0,11}")


def by_hand(command: str = "") -> dict[str, str]:
    """Tools' settings, plain values, paths that exist, and what the command itself names."""
    named = re.findall(r"\$\{?(\w+)", command)
    kept = {
        name: value
        for name, value in os.environ.items()
        if not (_SESSION.fullmatch(name) or _SECRET_NAME.search(name))
        and not _SECRET_VALUE.search(value)
        and (name in named or _TOOLS.fullmatch(name) or _PLAIN.fullmatch(value) or _is_path(value))
    }
    # No other user exists in the sandbox, so root could not give an archive's files their owners.
    return {"TAR_OPTIONS": "--no-same-owner"} | kept | _OFFLINE


def tool_paths() -> list[str]:
    """The values that say where programs and libraries are. Other paths may lead to a key."""
    return [value for name, value in by_hand().items() if _TOOL_PATHS.fullmatch(name)]


def _is_path(value: str) -> bool:
    return value.startswith("/") and os.access(value, os.F_OK)


def without_keys(settings: str) -> str:
    """A tool's settings file, less Maven's logins and each line that may hold a key."""
    settings = re.sub(r"(?s)<(servers|proxies|password|passphrase)>.*?</\1>", "", settings)
    settings = re.sub(r"://[^/\s]*@", "://", settings)
    return "".join(line for line in settings.splitlines(True) if not _SECRET_VALUE.search(line))
