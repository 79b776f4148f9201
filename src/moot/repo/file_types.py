"""What kind of file a path names, and how likely that kind is to settle a decision."""

import re

from moot.patterns import lazy

PROSE = (".md", ".markdown", ".mdx", ".rst", ".adoc")
CONVENTIONS = ("AGENTS.md", "CLAUDE.md")

_CONFIG = (".toml", ".yaml", ".yml", ".json", ".ini", ".cfg", ".conf", ".properties", ".example")
_MANIFEST = lazy(
    r"pyproject\.toml|setup\.(py|cfg)|requirements\.(txt|in)|Pipfile|package\.json|deno\.json"
    r"|go\.mod|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.(gradle(\.kts)?|sbt|zig\.zon)"
    r"|mix\.exs|Package\.swift|pubspec\.yaml|CMakeLists\.txt|.+\.(csproj|fsproj|gemspec|cabal)"
)
_TEST = r"/(tests?|specs?|__tests__|e2e)/|/test_|/conftest\.py$|[._-](test|spec)s?\.\w+$"
_CHANGELOG = r"/(change(log|s)|history|news|release[-_]?notes)(\.(md|rst|txt))?$|/changelogs?/"
_TOOLING = (
    r"/\.(?!env)|/(docker[^/]*|compose[^/]*\.ya?ml|makefile|(tox|mypy|ruff|pytest)\.\w+|noxfile\.py"
    r"|(gulp|grunt)file\.\w+|[jt]sconfig[^/]*|\w*(lint|prettier|jest)\.config\.\w+)$|\.(s?css|less)$"
)
# The first that matches decides.
_WEIGHTS = (
    (0.05, r"(\.lock|-lock\.\w+|go\.sum|\.min\.\w+|\.map|\.svg|\.snap|\.pot?|/pkg-info)$"),
    (0.05, r"/(licen[cs]e|copying|notice|authors|code_of_conduct)([-.][\w-]+)?(?<!\.py)$"),
    (0.2, r"/(_?vendor(ed)?|third[-_]?party|node_modules|dist|generated)/|_pb2\.py$|\.pb\.go$"),
    (0.25, _CHANGELOG),
    (0.2, r"/built/|[-.](?=[a-f]*\d)[\da-f]{8,}\.(m?js|css)$|/releases/|/locales?/"),
    (0.2, r"/(fixtures?|test_?data|__snapshots__)/|\.(csv|tsv|jsonl|log|ipynb)$"),
    (0.2, r"\.(css_t|bat)$|/manifest\.in$|^/docs?/(conf\.py|makefile|_\w+/.*)$"),
    (0.35, _TEST),
    (0.35, _TOOLING),
    (0.5, r"/(examples?|samples?|demos?|bench(marks?)?)/"),
    (0.6, r"\.(md|markdown|mdx|rst|adoc|txt)$"),
)
_COMPILED = tuple((weight, lazy(pattern)) for weight, pattern in _WEIGHTS)


_SECRET_NAME = lazy(
    r"\.env(\..+|rc)?|.+\.env|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|dockercfg|s3cfg|boto)"
    r"|\.git-credentials|\.vault-token|\.my\.cnf|kubeconfig|credentials"
    r"|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?"
    r"|\.?(secrets?|credentials)(\.\w+)?\.(json|ya?ml|toml|ini|txt|cfg|conf|properties)"
    r"|(client_secret|service[-_]?account).*\.json"
    r"|.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup)"
)
_SECRET_FOLDER = lazy(r"(^|/)(\.(ssh|aws|gnupg|kube|secrets)/|\.docker/config\.json$)")
_SAMPLE = (".example", ".sample", ".template", ".dist")


def is_secret_file(path: str) -> bool:
    """By its name alone. A sample such as `.env.example` is not one."""
    lower = path.lower()
    if lower.endswith(_SAMPLE):
        return False
    named = _SECRET_NAME.fullmatch(lower.rpartition("/")[2])
    return bool(named or ((lower[:1] == "." or "/." in lower) and _SECRET_FOLDER.search(lower)))


def is_prose(path: str) -> bool:
    return path.lower().endswith((*PROSE, ".txt"))


def is_config(path: str) -> bool:
    return path.lower().endswith(_CONFIG)


def is_settings(path: str) -> bool:
    """Whether an unquoted word in this file is a value, and not the name of a variable."""
    return is_config(path) or path.lower().endswith((".cnf", ".sample", ".service", ".dist"))


def is_test(path: str) -> bool:
    return bool(re.search(_TEST, f"/{path.lower()}"))


def is_changelog(path: str) -> bool:
    return bool(re.search(_CHANGELOG, f"/{path.lower()}"))


def is_generated(path: str) -> bool:
    """Lock files, minified code and the like, which nobody reads."""
    return bool(re.search(r"(\.lock|-lock\.\w+|/go\.sum|\.min\.\w+|\.map)$", f"/{path.lower()}"))


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(path.rpartition("/")[2]))


def weight(path: str) -> float:
    """1 for source and configuration; less for docs, tests, changelogs and what was not written."""
    rooted = f"/{path.lower()}"
    return next((weight for weight, pattern in _COMPILED if pattern.search(rooted)), 1.0)
