"""Every secret here is made up when the test runs, so that no scanner finds one in this file."""

import base64
import json
import random
import string
import tomllib
from xml.etree import ElementTree

import pytest
import yaml

from moot.dossier.build import build_dossier
from moot.panel.tools import run_tool
from moot.redact.exhibits import load_exhibits
from moot.redact.secrets import MASK, mask
from moot.redact.snapshot import Snapshot
from moot.repo.file_types import is_secret_file

HEX, LOWER = "0123456789abcdef", string.ascii_lowercase + string.digits


def noise(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length - 1)) + "7"


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


# The line, and the part of it that must not be shown.
SECRETS = {
    "artifactory token": ("use AKC{} here", noise(20)),
    "artifactory password": ("use AP6{} here", noise(21)),
    "aws id": ("id: AKIA{}", noise(16, string.ascii_uppercase)),
    "aws secret": ("aws_secret_access_key = '{}'", noise(40)),
    "azure": ("AccountKey={}==", noise(86)),
    "discord": ("M" + noise(23) + ".abc123.{}", noise(27)),
    "github": ("clone with ghp_{}", noise(36)),
    "github fine-grained": ("github_pat_{}", noise(60)),
    "gitlab": ("use glpat-{} here", noise(20)),
    "gitlab runner": ("use GR1348941{} here", noise(20)),
    "gitlab job": ("use glcbt-{} here", noise(22)),
    "gitlab feed": ("use glimt-{} here", noise(25)),
    "gitlab trigger": ("use glptt-{} here", noise(40)),
    "gitlab agent": ("use glagent-{} here", noise(50)),
    "gitlab oauth": ("use gloas-{} here", noise(64)),
    "cloudant": ("cloudant_pw = '{}'", noise(64, HEX)),
    "cloudant key": ("cloudant_key = '{}'", noise(23, string.ascii_lowercase)[:-1] + "ab"),
    "cloudant url": ("https://me:{}@me.cloudant.com", noise(64, HEX)),
    "cloudant url key": ("https://me:{}@me.cloudant.com", "qwrtypsdfghjklzxcvbnmqwr"),
    "ibm iam": ("ibm_cloud_iam_key = '{}'", noise(44)),
    "ibm cos": ("cos_hmac_secret_access_key = '{}'", noise(48, HEX)),
    "jwt": (encoded('{"alg":"HS256"}') + "." + encoded('{"sub":"1"}') + ".{}", noise(43)),
    "mailchimp": ("{}-us12", noise(32, HEX)),
    "npm": ("//registry.example.com/:_authToken=npm_{}", noise(36)),
    "openai": ("sk-" + noise(20) + "T3Blbk" + "FJ{}", noise(20, LOWER)),
    "openai project": ("sk-proj-{}", noise(80)),
    "anthropic": ("sk-ant-api03-{}", noise(90)),
    "google": ("?key=AIza{}", noise(35)),
    "hugging face": ("login('hf_{}')", noise(34)),
    "pypi": ("pypi-AgEIcHlwaS5vcmc{}", noise(70)),
    "test pypi": ("pypi-AgENdGVzdC5weXBpLm9yZw{}", noise(70)),
    "sendgrid": ("SG." + noise(22) + ".{}", noise(43)),
    "slack": ("xoxb" + "-123-456-{}", noise(24, LOWER)),
    "slack hook": ("https://hooks.slack.com/services/T01/B02/{}", noise(24)),
    "softlayer": ("softlayer_api_key = '{}'", noise(64, LOWER)),
    "softlayer url": ("https://api.softlayer.com/soap/v3/{}", noise(64, LOWER)),
    "square": ("sq0csp-{}", noise(43)),
    "stripe": ("sk_live_{}", noise(24)),
    "telegram": ("123456789:{}", noise(35)),
    "twilio account": ("AC{}", noise(32, HEX)),
    "twilio key": ("SK{}", noise(32, HEX)),
    "url": ("postgres://app:{}@db.example.com/app", noise(12)),
    "url with no user": ("redis://:{}@cache:6379", noise(13)),
    "bearer": ("Authorization: Bearer {}", noise(30)),
    "python": ('DB_PASSWORD = "{}"', noise(9)),
    "typed": ('api_key: str = "{}"', noise(18)),
    "json": ('{{"clientSecret": "{}"}}', noise(19)),
    "yaml": ("  password: {}", noise(11)),
    "shell": ("export SECRET_KEY={}", noise(17)),
    "after wide characters": ('İ😀 = 1; password = "{}"', noise(10)),
}


@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_is_masked_and_its_neighbours_are_not(kind):
    line, secret = SECRETS[kind]
    masked = mask(f"before\n{line.format(secret)}\nafter\n")
    assert secret[:8] not in masked and secret[-8:] not in masked
    assert masked.split("\n")[::2] == ["before", "after"]
    assert MASK in masked and mask(masked) == masked


@pytest.mark.parametrize("joint", ["\n", "\\n"])
def test_a_private_key_is_masked_line_by_line(joint):
    body = [noise(64), noise(63) + "+", noise(9) + "="]
    edge = "-----{} RSA PRIVATE" + " KEY-----"
    text = joint.join([edge.format("BEGIN"), *body, edge.format("END")])
    assert mask(text).split(joint)[1:-1] == [MASK] * 3


@pytest.mark.parametrize(
    "line",
    [
        'password = os.environ["DB_PASSWORD"]',
        "password = request.form.password",
        'password: "${DB_PASSWORD}"',
        'url = f"postgres://{user}:{password}@{host}/db"',
        'token = "block_begin"',
        "def login(password: str) -> None:",
        "https://example.com:8080/@someone",
        'commit = "' + noise(40, HEX) + '"',
    ],
)
def test_code_that_only_handles_secrets_is_left_alone(line):
    assert mask(line) == line


@pytest.mark.parametrize("piece", ["password=", "a", "://a:", "eyJa", "key: 'a", " ", "aws"])
def test_masking_ends_on_a_long_line_of_near_misses(piece):
    assert "\n" not in mask(piece * (50_000 // len(piece)))


def test_secret_files_are_known_by_name():
    secret = [".env", "api/.env.production", "ID_RSA", "tls/site.pem", ".aws/config", ".npmrc"]
    plain = [".env.example", "secrets.py", "id_rsa.pub", "docs/keys.md", "environment.yml"]
    assert list(filter(is_secret_file, secret + plain)) == secret


def test_no_way_of_reading_shows_a_secret(make_repo, git, ask):
    secret = noise(14)
    settings = f'DATABASE = "postgres://app:{secret}@db/app"\n'
    root = make_repo({"database.py": settings, ".env": f"DATABASE={secret}"}, commit=False)
    git(root, "add", "-A")
    git(root, "commit", "-qm", f"Use postgres://app:{secret}@db/app")
    snapshot = Snapshot.take(root)
    dossier = build_dossier(snapshot, ask("Which database?", files=(".env",)), tokens=4_000)
    shown = [
        dossier.excerpts[0].text,
        dossier.commits[0],
        run_tool(snapshot, "read", {"path": "database.py"}),
        run_tool(snapshot, "grep", {"pattern": "DATABASE"}),
        load_exhibits([root / "database.py"])[0].text,
    ]
    assert all(f"app:{MASK}@db" in text and secret not in text for text in shown)
    assert secret not in dossier.model_dump_json()
    assert [cut.path for cut in dossier.cuts] == [".env"]
    assert "hidden" in run_tool(snapshot, "read", {"path": ".env"})
    assert ".env" not in run_tool(snapshot, "list", {})


@pytest.mark.parametrize("form", ["{}", "app:{}", "(?<=:){}"])
def test_a_search_cannot_tell_a_right_guess_from_a_wrong_one(snapshot_of, form):
    secret = noise(14)
    snapshot = snapshot_of({"a.py": f'URL = "postgres://app:{secret}@db/app"\n'})
    assert snapshot.search(form.format(secret[:4])) == snapshot.search(form.format("zzzz"))


@pytest.mark.parametrize(
    ("path", "text", "parse"),
    [
        ("a.json", '{"password": 48291377}', json.loads),
        ("a.json", '{"password":48291377,"user":"app"}', json.loads),
        ("a.toml", "db = { password = 48291377, port = 1 }", tomllib.loads),
        ("a.py", "connect(password=48291377)", lambda text: eval(text, {"connect": dict})),
        ("a.yaml", "db: {url: postgres://app:48291377@db/x}", yaml.safe_load),
        ("a.yaml", "env: [DB_PASSWORD=48291377, MODE=1]", yaml.safe_load),
        ("a.xml", "<password>48291377&amp;x</password>", ElementTree.fromstring),
    ],
)
def test_a_masked_file_still_parses(path, text, parse):
    masked = mask(text, path)
    parse(masked)
    assert "48291377" not in masked
    assert mask(masked, path) == masked


@pytest.mark.parametrize(
    "line",
    [
        'password = password.encode("latin1")',
        'passphrase = options.get("tlscertificatekeyfilepassword")',
        'if key.lower() == "authmechanismproperties":',
        f'_UNRESERVED_PAT = r"{string.ascii_uppercase}{string.ascii_lowercase}0123456789"',
        r'_cookie_re = re.compile(rb"[\x00-\x19\x7f-\xff]")',
        "POLICY_CREATE_SECRET = 0x00000020",
        "password = fallback2",
        "# Second pass: collect marks in order",
    ],
)
def test_masking_changes_no_behaviour_of_code_that_holds_no_secret(line):
    assert mask(line, "auth.py") == line


@pytest.mark.parametrize(
    "form",
    [
        "new PDO($dsn, 'root', '{}');",
        'echo "{}" | docker login -u me --password-stdin',
        "INSERT INTO users (name, password) VALUES ('a', '{}');",
        "passwords:\n  ops: {}",
        "kind: Secret\ndata:\n  upstream: {}\n",
    ],
)
def test_a_made_up_value_is_masked_near_words_of_logging_in(form):
    assert mask(form.format("Maple!Drift42")) == form.format(MASK)


@pytest.mark.parametrize(
    ("path", "form", "secret"),
    [
        ("a.md", "| Host | Password |\n|---|---|\n| wiki | {} |\n", "plumtart"),
        ("a.csv", "user,password,role\nana,{},ops\n", "Tr4ctor-beam"),
        ("a.log", "> Cookie: sid={}; lang=de\n", "7be1f09c44d2a6e8b35c90d1f7a2e64b"),
        ("a.json", '["--token", "{}"]', "5c1f9e02-7ab4-4d3e-9f60-b8e27d41ac95"),
        ("a.py", 'server.login(user, "{}")', "qmzt hvke wwpa rnco"),
        ("a.js", "const s = process.env.SECRET ??\n  '{}';", "otter-lantern-4417"),
        ("a.ini", "kennwort = {}\n", "Apfelmus"),
        ("a.c", "uint8_t key[] = {{{}}};", ", ".join(f"0x{n * 37 % 256:02x}" for n in range(16))),
    ],
)
def test_a_secret_is_known_by_its_place_or_the_words_around_it(path, form, secret):
    assert secret not in mask(form.format(secret), path)
