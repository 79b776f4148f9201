"""The masking of secrets in text."""

import re
from bisect import bisect
from collections.abc import Iterator

from moot.patterns import lazy
from moot.redact.bindings import bound
from moot.redact.comments import literals
from moot.redact.literals import Looks, looks
from moot.redact.nearby import nearby
from moot.redact.views import Span, replaced
from moot.repo.file_types import is_settings

MASK = "[MASKED]"
WHY_MASKED = (
    f"{MASK} stands for what looked like a secret, such as a value after `pw:` or `token=`. "
    "If it is none, print it under another label."
)

# Files in which text must be quoted.
_TYPED = (".py", ".js", ".mjs", ".cjs", ".ts", ".go", ".json", ".toml")
_YAML = (".yaml", ".yml")

# Tokens that their issuer marks, and so need no name. A literal start keeps each search fast.
_ISSUED = (
    r"sk-(?:(?:proj|svcacct|admin|ant|or)-[\w-]{20}|[A-Za-z0-9]{32})",
    r"A(?:(?:3T.|BIA|CCA|KIA|SIA)[0-9A-Z]{16}|Iza[\w-]{35}|C[a-f0-9]{32}|GE-SECRET-KEY-\w{20})",
    r"A(?:KC|P[\dA-F])(?=\w{0,40}[a-z])(?=\w{0,40}\d)[a-zA-Z0-9]{16}",
    r"S(?:K[a-f0-9]{32}|G\.[\w-]{22}\.[\w-]{20})",
    r"G(?:R1348941|OCSPX-)[\w-]{20}",
    r"g(?:h[pousr]_\w{36}|ithub_pat_\w{30}|sk_\w{40}|l(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-[\w-]{20})",
    r"s(?:k_(?:live|test)_\w{16}|q0csp-[\w-]{40}|hp(?:at|ss)_\w{32})",
    r"d(?:o[opr]_v1_|api|ckr_pat_|p\.(?:pt|st)\.)(?=\w{0,30}\d)[\w-]{27}",
    r"hv[sb]\.[\w-]{24}",
    r"key-[\da-f]{32}",
    r"lin_api_\w{32}",
    r"PMAK-\w{24}",
    r"\$(?:2[aby]|[156y]|apr1)\$[\w$./]{22,}+",
    r"rk_live_\w{16}",
    r"whsec_\w{24}",
    r"x(?:ox[abposr]|app)-\d[\w-]{10}",
    r"ya29\.[\w-]{30}",
    r"hf_[A-Za-z0-9]{34}",
    r"npm_[A-Za-z0-9]{36}",
    r"pypi-AgE[\w-]{50}",
    r"eyJ[\w=-]{8,2000}+\.eyJ[\w=-]{2,8000}+\.?",
)
# Places that only a secret fills. Each comes with how much its group must look like one.
_PLACES = (
    (r"""://[^:/\s"'\[]{0,200}:([^/\s"'\[]{1,200})@(?=[\w\[${])""", Looks.PLAIN),
    (r"://(\w{16,200})@", Looks.RANDOM),
    (r"sqlplus \w{1,40}/([^\s@]{4,200})", Looks.PLAIN),
    (r"Basic ([A-Za-z0-9+/]{12,}+=*)", Looks.RANDOM),
    (r"Bearer ([\w.~+/-]{16,}+=*)", Looks.RANDOM),
    (r""" (?:-u|--user) ["']?[\w.@-]{1,80}:([^\s"']{4,200})""", Looks.MIXED),
    (r"""mysql\w{0,5} (?:\S{1,80} ){0,8}-p["']?([^\s"']{4,200})""", Looks.PLAIN),
    # The last argument of a call that logs in, after the user's name.
    (
        r"\((?:(?<=ogin\()|(?<=onnection\()|(?<=uthenticate\()|(?<=Fi\.begin\()|(?<=Auth\()|(?<=redentials\()|(?<=redential\())"
        r"""[^()\n]{0,200}["'\w],\s*["']([^\n"']{6,200})["']\)""",
        Looks.PLAIN,
    ),
    (r""",(?:(?<=root["'],)|(?<=admin["'],)) ?["']([^\s"']{6,200})["']""", Looks.MIXED),
    (r"""sshpass -p ?["']?([^\s"']{4,200})""", Looks.PLAIN),
    (r"""login (?:\S{1,80} ){0,8}-p ["']?([^\s"']{4,200})""", Looks.PLAIN),
    (
        r"/(?:services/T\w{1,20}/B\w{1,20}|api/webhooks/\d{1,20}|soap/v3(?:\.1)?)/([\w-]{20,}+)",
        Looks.RANDOM,
    ),
    (r":(?<=\d{8}:)([\w-]{35})(?![\w-])", Looks.RANDOM),
    (r"\.(?<=[MNO][\w-]{23}\.)[\w-]{6}\.([\w-]{27,}+)", Looks.RANDOM),
)
# These end with their mark, so they are looked for in the text just before it.
_MARKED_AFTER = (("@tcp(", r"""\w:([^\s"':]{4,100})$"""), ("-us", r"\b([0-9a-f]{32})$"))
_DATA = lazy(r"^(?:stringD|d)ata: *\n(?: .*\n?)+", re.M)
_ENTRY = lazy(r"""^  [\w.-]+: +["']?([^\s"']+)["']? *$""", re.M)
_KEY_START = lazy(r"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?|Private-Lines: \d+")
_KEY_END = lazy(r"-{4,5} ?(?:END|BEGIN) |Private-MAC")
_KEY_BYTES = 16_000
_NOT_A_KEY = lazy(r"[(){};]| [a-z]+ ")


def mask(text: str, path: str = "") -> str:
    """The text with each secret replaced by `[MASKED]`. Every line keeps its number.

    The `path` tells the syntax, so that the file still parses.
    """
    spans = secret_spans(text, path)
    quoted = literals(path, text) if spans and path.lower().endswith(_TYPED + _YAML) else []

    def mark(start: int, end: int) -> str | None:
        inside = quoted[bisect(quoted, (start, len(text))) - 1] if quoted else (0, 0)
        if text.startswith("0x", start) and "," in text[start:end]:
            return "0" if path.endswith(_TYPED) else f"0 /* {MASK} */"
        return MASK if inside[0] <= start < inside[1] else _unquoted(text, start, end, path.lower())

    marks = ((*span, shown) for span in spans if (shown := mark(*span)))
    return replaced(text, marks) if spans else text


def in_a_copy(masked: str) -> str:
    """URL parsers take brackets for an IPv6 address, and refuse the URL."""
    return masked.replace(f":{MASK}@", f":{MASK[1:-1]}@")


def _unquoted(text: str, start: int, end: int, path: str) -> str | None:
    """What may stand for a value that is in no string. None if it is only the name of something."""
    if path.endswith(_YAML):
        before = text[max(start - 200, 0) : start].rpartition("\n")[2]
        opens = before.endswith((": ", "- ")) and text[end : end + 2].split("\n")[0].strip(" #")
        return MASK[1:-1] if opens or re.search(r"[:-] [\[{]", before) else MASK
    if not path.endswith(_TYPED):
        return MASK
    value = text[start:end]
    if re.fullmatch(r"-?\d[\w.]*", value):
        return f'"{MASK}"'
    is_name = re.fullmatch(r"[\w.$]+", value) and looks(value, "") < Looks.RANDOM
    return None if is_name and not path.endswith((".json", ".toml")) else MASK


def secret_spans(text: str, path: str = "") -> list[Span]:
    # One character for one, so that offsets in it are offsets in the text.
    lower = text.encode("ascii", "replace").decode().lower()
    return sorted(
        [
            *bound(text, lower, is_settings(path)),
            *_shaped(text),
            *nearby(text, path),
            *_keys(text),
            *_manifests(text),
        ]
    )


def _shaped(text: str) -> Iterator[Span]:
    for pattern in _ISSUED:
        for found in re.finditer(pattern + r"[\w+/=-]*+", text):
            before = text[max(found.start() - 2, 0) : found.start()]
            if not re.search(r"(?<!\\)[^\W_]\Z", before) and "xxxxx" not in found[0].lower():
                yield found.span()
    for pattern, least in _PLACES:
        for found in re.finditer(pattern, text):
            if looks(found[1], "") >= least:
                yield found.span(1)
    for mark, pattern in _MARKED_AFTER:
        for at in (found.start() for found in re.finditer(re.escape(mark), text)):
            secret = re.compile(pattern).search(text, max(at - 110, 0), at)
            if secret and looks(secret[1], ""):
                yield secret.span(1)


def _manifests(text: str) -> Iterator[Span]:
    """Every value of a Kubernetes Secret, whatever its name."""
    for document in re.finditer(r"(?ms).+?(?:^---|\Z)", text) if "kind: Secret" in text else ():
        is_secret = re.search(r"(?m)^kind: Secret\s*$", document[0])
        for data in _DATA.finditer(text, *document.span()) if is_secret else ():
            values = _ENTRY.finditer(text, *data.span())
            yield from (value.span(1) for value in values if looks(value[1], ""))


def _keys(text: str) -> Iterator[Span]:
    """The body of each private key, line by line."""
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    starts = list(_KEY_START.finditer(text))
    for found, stop in zip(starts, [*(s.start() for s in starts[1:]), len(text)], strict=False):
        stop = min(stop, found.end() + _KEY_BYTES)
        closing = _KEY_END.search(text, found.end(), stop)
        stop = closing.start() if closing else stop
        # Code that handles keys has the same first and last lines, with statements between.
        plain = closing and not _NOT_A_KEY.search(text, found.end(), stop)
        runs = re.compile(rf"\[MASKED\]|\\[nr]|([A-Za-z0-9+/=]{{{2 if plain else 40},}})")
        yield from (run.span() for run in runs.finditer(text, found.end(), stop) if run[1])
