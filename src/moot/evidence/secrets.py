"""Files that hold secrets, and the masking of secrets in other text."""

import re
from collections.abc import Iterator
from functools import cache

MASK = "[MASKED]"

Span = tuple[int, int]

_SECRET_NAME = re.compile(
    r"\.env(\..+|rc)?|.+\.env|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|dockercfg|s3cfg|boto)"
    r"|\.git-credentials|\.vault-token|\.my\.cnf|kubeconfig|credentials"
    r"|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?"
    r"|\.?(secrets?|credentials)(\.\w+)?\.(json|ya?ml|toml|ini|txt|cfg|conf|properties)"
    r"|(client_secret|service[-_]?account).*\.json"
    r"|.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup)"
)
_SECRET_FOLDER = re.compile(r"(^|/)(\.(ssh|aws|gnupg|kube|secrets)/|\.docker/config\.json$)")
_SAMPLE = (".example", ".sample", ".template", ".dist")

# Each rule of detect-secrets needs one of these near its match, so text with none is spared the
# import. A test holds them against the installed rules. Each starts with a literal, for speed.
_SIGNS = (
    r"AKC[a-zA-Z0-9]{10}",
    r"A(?:P[\dA-F][a-zA-Z0-9]{8}|(?:3T.|BIA|CCA|KIA|SIA)[0-9A-Z]{16}|C[a-z0-9]{32}|ccountKey=)",
    r"S(?:K[a-z0-9]{32}|G\.[\w-]{22}\.)",
    r"GR1348941|T3BlbkFJ",
    r":(?://[^:/\s]{1,200}:[^:/@\s]{1,200}@|_authToken=|(?<=\d{8}:)[\w-]{35})",
    r"\.[\w-]{6}\.[\w-]{27}",
    r"g(?:h[pousr]_\w{36}|l[a-z]{2,5}-[\w-]{20})",
    r"eyJ[\w=-]",
    r"-(?:us\d|AgE)",
    r"k_live_",
    r"sq0csp-",
)
_ASSIGNED = r"""["']?\]?[ :=>]{1,80}["']?[\w-]{24}"""
_LOWER_SIGNS = (
    r"""aws.{0,50}["'][0-9a-z/+]{40}["']""",
    r"xox[abposr]-",
    r"hooks\.slack\.com",
    r"softlayer",
    rf"key{_ASSIGNED}",
    rf"token{_ASSIGNED}",
    rf"p(?:wd?|ass(?:word)?){_ASSIGNED}",
)
# Shapes that are newer than detect-secrets' rules: OpenAI, Anthropic, OpenRouter, Google,
# GitHub, Hugging Face, a bearer token, and a URL with a password and no user.
_SHAPES = (
    r"(sk-(?<![\w-]sk-)(?:(?:proj|svcacct|admin|ant|or)-[\w-]{20,}|[A-Za-z0-9]{32,}))",
    r"(AIza[\w-]{35,})",
    r"(GOCSPX-[\w-]{20,})",
    r"(ya29\.[\w-]{30,})",
    r"(github_pat_\w{30,})",
    r"(hf_(?<!\whf_)[A-Za-z0-9]{34,})",
    r"Bearer (?=[\w.~+/-]{0,40}\d)([\w.~+/-]{20,}=*)",
)
_URL_PASSWORD = r"""://[^:/\s"'\[]{0,200}:([^/\s"'\[]{1,200})@(?=[\w\[${])"""
# What follows the name of a secret: a quoted value, or a bare one that ends the line.
_VALUE = (
    r"""(?:_?(?:access_?)?key(?:_base)?|_?value|_?\d)?"""
    r"""["'\]]{0,2}(?:: ?(?:str|string))?[ \t]{0,40}"""
    r"""(?:(?::=|=>|[=!]==?|[=:])[ \t]{0,40}[bru@]?(?P<mark>["'`])"""
    r"""(?P<quoted>(?:\\.|(?!(?P=mark))[^\\\n]){1,400}+)(?P=mark)"""
    r"""|[=:][ \t]?(?P<bare>[^\s"'`()\[\]{}<>,;]{6,400}+)(?=[ \t]{0,40}(?:$|\#)))"""
)
_NAMES = (
    r"key(?:(?<=api.key)|(?<=apikey)|(?<=auth.key)|(?<=authkey)|(?<=priv.key)|(?<=privkey)"
    r"|(?<=db.key)|(?<=dbkey)|(?<=client.key)|(?<=clientkey)|(?<=database.key)|(?<=databasekey)"
    r"|(?<=(?:service|account|private|signing).key)|(?<=(?:service|account|private|signing)key))",
    r"p(?:assword|asswd|assphrase|wd|ass(?:(?<=_pass)|(?<=dbpass)|(?<=keypass)|(?<=basepass)))",
    r"secret",
    r"contrase.a",
    r"token",
)
_PLACEHOLDER = re.compile(
    r"[$%<{].*|.*(\$\{|\{\{|\{\w*\}).*|\W*|[A-Z]+(_[A-Z]+)+"
    r"|(?i:([a-z]+[ _.-])*(pass(word)?|secret|token|(api)?key)([ _.-][a-z]+)*[.:]? ?)"
    r"|(?i:true|false|none|null|str|string|required|optional)"
)
_KEY_START = r"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?|Private-Lines: \d+"
_KEY_END = re.compile(r"-{4,5} ?(?:END|BEGIN) |Private-MAC")
_KEY_BYTES = 16_000
_NOT_A_KEY = re.compile(r"[(){};]| [a-z]+ ")
_REST = re.compile(r"[\w+/=-]*")
_REST_OF_JWT = re.compile(r"[\w+/=.-]*")


def is_secret_file(path: str) -> bool:
    """By its name alone. A sample such as `.env.example` is not one."""
    lower = path.lower()
    if lower.endswith(_SAMPLE):
        return False
    named = _SECRET_NAME.fullmatch(lower.rpartition("/")[2])
    return bool(named or ((lower[:1] == "." or "/." in lower) and _SECRET_FOLDER.search(lower)))


def mask(text: str) -> str:
    """The text with each secret replaced by `[MASKED]`. Every line keeps its number."""
    # One character for one, so that offsets in it are offsets in the text.
    lower = text.encode("ascii", "replace").decode().lower()
    found = [*_detected(text, lower), *_shaped(text), *_assigned(text, lower), *_keys(text)]
    pieces, done = [], 0
    for start, end in sorted(found):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text


@cache
def _compiled(*patterns: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(pattern, re.MULTILINE) for pattern in patterns)


def _all(text: str, *patterns: str) -> Iterator[re.Match[str]]:
    for pattern in _compiled(*patterns):
        yield from pattern.finditer(text)


@cache
def maintained_rules() -> tuple[re.Pattern[str], ...]:
    """Only the patterns are taken: a detector's own methods may verify a secret online."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    # An address is no secret, and the rule for private keys finds only their first line.
    skipped = ("IPPublicDetector", "PrivateKeyDetector")
    detectors = get_mapping_from_secret_type_to_class().values()
    return tuple(
        rule
        for detector in detectors
        if detector.__name__ not in skipped
        for rule in getattr(detector, "denylist", ())
    )


def signs(text: str, lower: str) -> list[int]:
    """Where a maintained rule might match."""
    return sorted(found.start() for found in (*_all(text, *_SIGNS), *_all(lower, *_LOWER_SIGNS)))


def _detected(text: str, lower: str) -> Iterator[Span]:
    """Some rules are quadratic, so each sees a short piece of one line at a time."""
    covered = -1
    for at in signs(text, lower):
        if at <= covered:
            continue
        start = max(at - 200, 0)
        start = max(start, text.rfind("\n", start, at) + 1)
        end = text.find("\n", at, at + 700)
        end, covered = (end, end) if end >= 0 else (at + 700, at + 250)
        for rule in maintained_rules():
            for found in rule.finditer(text, start, end):
                if span := _secret_in(found):
                    yield span


def _secret_in(found: re.Match[str]) -> Span | None:
    text = found.string
    # A first group is the secret, unless it is the prefix with which the match starts.
    grouped = found.lastindex and found.start(1) > found.start() + len("glcbt-")
    start, end = found.span(1 if grouped or found[0].startswith("://") else 0)
    value = text[start:end].strip(' \t"=:')
    start = text.index(value, start)
    end = start + len(value)
    if MASK in value or _PLACEHOLDER.fullmatch(value):
        return None
    if not found[0].startswith("://") and _is_a_name(value):
        return None
    if not grouped and text[start - 1 : start].isalnum() and text[start - 2 : start - 1] != "\\":
        return None
    rest = (_REST_OF_JWT if value.startswith("eyJ") else _REST).match(text, end, end + _KEY_BYTES)
    return start, rest.end() if rest else end


def _is_a_name(value: str) -> bool:
    """Two loose rules also match APACHELICENSE, or a snake_case name of just 44 characters."""
    if value.startswith(("AP", "AKC")):
        return value.isupper() or value.isalpha()
    return bool(re.fullmatch(r"[a-z]+([_.-][a-z]+){3,}", value))


def _shaped(text: str) -> Iterator[Span]:
    for found in _all(text, *_SHAPES):
        yield found.span(1)
    for found in _all(text, _URL_PASSWORD):
        if not _PLACEHOLDER.fullmatch(found[1]):
            yield found.span(1)


def _assigned(text: str, lower: str) -> Iterator[Span]:
    for found in _all(lower, *(name + _VALUE for name in _NAMES)):
        start, end = found.span("quoted" if found["quoted"] else "bare")
        value = text[start:end]
        random = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
        if value == MASK or _PLACEHOLDER.fullmatch(value) or value.startswith((" ", "/", "./")):
            continue
        if found["bare"] and (
            not random or re.fullmatch(r"\w+(\.\w+)+|[a-z]+(_[a-z]+\d?)+", value)
        ):
            continue
        # A lexer has tokens too.
        if found[0].startswith("token") and not (random and len(value) >= 16 and " " not in value):
            continue
        yield start, end


def _keys(text: str) -> Iterator[Span]:
    """The body of each private key, line by line."""
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    starts = list(_all(text, _KEY_START))
    for found, stop in zip(starts, [*(s.start() for s in starts[1:]), len(text)], strict=False):
        stop = min(stop, found.end() + _KEY_BYTES)
        closing = _KEY_END.search(text, found.end(), stop)
        stop = closing.start() if closing else stop
        # Code that handles keys has the same first and last lines, with statements between.
        plain = closing and not _NOT_A_KEY.search(text, found.end(), stop)
        (runs,) = _compiled(rf"\[MASKED\]|\\[nr]|([A-Za-z0-9+/=]{{{2 if plain else 40},}})")
        yield from (run.span() for run in runs.finditer(text, found.end(), stop) if run[1])
