"""A literal bound to a secret's name is masked, and what only looks like one stays whole."""

import random
import re

import pytest

from moot.redact.secrets import MASK, mask

# § stands for the value. These hold even for a password of plain letters.
PLAINLY_BOUND = r"""
password:  §
      - "POSTGRES_PASSWORD=§"
"Server=db;Password=§;"
"Server=db;Pwd=§;Encrypt=true"
<password>§</password>
<db:Password encrypted="no"><![CDATA[§]]></db:Password>
os.getenv("PW", "§")
password = os.environ.get("DB_LOGIN", "§")
- name: DB_PASSWORD⏎  value: §
- name: DB_PASSWORD⏎  value: "§"
{"name": "API_KEY", "value": "§"}
<add key="SmtpPassword" value="§" />
<property name="hibernate.connection.password">§</property>
<key>ClientSecret</key>⏎<string>§</string>
variable "db_password" {⏎  type    = string⏎  default = "§"⏎}
POSTGRES_PASSWORD: §
const pw = process.env.DB_PASSWORD || '§';
const pw = process.env["DB_PASSWORD"] ?? `§`;
ENV.fetch("DB_PASSWORD") { "§" }
env::var("DB_PASSWORD").unwrap_or("§".into())
define('DB_PASSWORD', '§');
'password' => env('DB_PASSWORD', '§'),
props.setProperty("mail.smtp.password", "§");
source.setPassword("§");
builder.username("app").password("§").build()
const API_KEY: &'static str = "§";
var dbPassword string = "§"
password := []byte("§")
static const char password[] = "§";
#define WIFI_PASSWORD "§"
public string Password { get; set; } = "§";
Dim password As String = "§"
password: SecretStr = SecretStr("§")
password: str = Field(default="§")
db_password <- "§"
{:user "app" :password "§"}
if (password === "§") {
"{\"password\": \"§\"}"
echo "DB_PASSWORD=§" >> .env
PGPASSWORD=§ psql -h db
export DB_PASSWORD="${DB_PASSWORD:-§}"
url: ${db.password:§}
ENV DB_PASSWORD §
requirepass §
redis-server --requirepass § --port 1
tool --password=§ --verbose
mysql -u root -p§ shop
CREATE USER app WITH PASSWORD '§';
CREATE USER 'app'@'%' IDENTIFIED BY '§';
password: |⏎  §
password: &shared §
const clientSecret =⏎  "§";
"jdbc:mysql://db/shop?user=app&password=§&ssl=true"
"app:§@tcp(db:3306)/shop"
**Password:** `§`
SECRET_KEY_BASE: §
"""
# These could be something else, so the value must look made up.
LOOSELY_BOUND = r"""
Authorization: Basic §
curl -H "Authorization: Token §" https://example.com
headers = {"Authorization": "Basic §"}
curl -u admin:§ https://example.com
requests.get(url, auth=("admin", "§"))
new NetworkCredential("app", "§")
machine example.com login app password §
# The password is § for now
| Password | § |
password = §
token = "§"
STRIPE_KEY = '§'
API_KEY_MAPS = "§"
password = decode("§")
"auth": "§"
"""
WHOLE = r"""
print("Enter password:", name, "ok")
private_key: Ed25519PrivateKey
"@inquirer/password": "^4.0.1"
"next-auth": "5.0.0-beta.25",
password = getpass("Password: ")
password = os.environ["DB_PASSWORD"]
password = config.get("database", "password")
password = request.form.get("pw1", "")
secret = client.get_secret("prod/db/main")
self.password = password
password = candidate
connect(user=user, password=hashed)
connect(⏎    password=candidate,⏎)
  password: hashedPassword
  password: string;
  password?: string | undefined
	Password string `json:"password" db:"pw_hash"`
password: Optional[str] = None
password = models.CharField(max_length=128, help_text="Shown once")
password VARCHAR(255) NOT NULL,
fields = ["username", "password", "email"]
only("password", "email")
query = "password=" + quote(given) + "&next=home"
log.info("bad password for %s", "someone")
<input type="password" name="login" value="">
<label for="password">Your password</label>
"password": "Mot de passe",
"password": "パスワード",
"invalidPassword": "That does not match.",
password: ${{ secrets.DB_PASSWORD }}
PASSWORD=$DB_PASSWORD
PASSWORD=$(cat /run/secrets/db)
POSTGRES_PASSWORD_FILE: /run/secrets/db
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: db⏎      key: password
- name: DB_PASSWORD⏎- name: MODE⏎  value: production
API_KEY=your-api-key-here
api_key = "<your key>"
RESET_PASSWORD = "auth/reset-password"
PASSWORD_MIN_LENGTH = 12
max_tokens: 4096
token_url = "https://example.com/oauth2/token"
cache_key = "9f86d081884c7d659a2feaa0c55ad015"
eos_token = "<|endoftext|>"
id-token: write
'password' => 'required|min:8',
Authorization: Bearer $TOKEN
headers["Authorization"] = f"Bearer {token}"
    password: The password of the account.
The password is stored with argon2id.
Use the --password flag to give one.
if password and mode == "strict":
password = var.db_password
existingSecret: shop-postgres
password: !vault |
"""


def cases(block):
    return [line.replace("⏎", "\n") for line in block.strip("\n").split("\n")]


@pytest.mark.parametrize("path", ["", "a.yaml"])
def test_a_bound_literal_is_masked_and_nothing_else(path):
    tried = [(form, "k3Jx9QpL2mZv8RtY7w") for form in cases(PLAINLY_BOUND) + cases(LOOSELY_BOUND)]
    tried += [
        (form, value) for form in cases(PLAINLY_BOUND) for value in ("bluewalrus", "Tr0ub4#r!")
    ]
    shown = [(form, mask(form.replace("§", value), path)) for form, value in tried]
    assert [got for form, got in shown if got != form.replace("§", MASK)] == []
    assert [got for _, got in shown if mask(got) != got] == []


def test_what_only_looks_like_a_secret_stays_whole():
    assert [mask(line) for line in cases(WHOLE) if mask(line) != line] == []


@pytest.mark.parametrize("value", ["walrus", "my_secret_pw", "correct horse battery", "482913"])
def test_in_settings_a_bare_word_is_a_value(snapshot_of, value):
    snapshot = snapshot_of({"app.ini": f"password = {value}\n", "app.py": "password = walrus\n"})
    assert snapshot.text("app.ini") == f"password = {MASK}\n"
    assert snapshot.text("app.py") == "password = walrus\n"


def test_a_command_that_wraps_the_value_stays():
    line = '$password = ConvertTo-SecureString "{}" -AsPlainText'
    assert mask(line.format("bluewalrus"), "a.ps1") == line.format(MASK)


def test_no_text_breaks_masking_or_moves_a_line():
    chance = random.Random(1)
    pieces = re.findall(r"\w+|\W", (PLAINLY_BOUND + WHOLE).replace("§", "k3Jx9QpL2m"))
    for _ in range(2_000):
        text = "".join(chance.choices([*pieces, *["password"] * 300], k=20))
        assert mask(text).count("\n") == text.count("\n")


def test_a_long_value_is_masked_to_its_end():
    assert mask(f'secret = "{"k3Jx9Q" * 900}" # ok') == f'secret = "{MASK}" # ok'


def test_a_logins_last_argument_is_masked_and_a_resource_name_is_not():
    for form in ('smtp.login("alerts", "§")', "define( 'DB_PASSWORD', '§' );"):
        assert mask(form.replace("§", "bluewalrus")) == form.replace("§", MASK)
    name = '"arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-Ab12Cd"'
    assert mask(name, "iam.json") == name


def test_a_tests_verdict_is_no_password():
    printed = "PASS: test_rotation_after_90_days\n--- PASS: TestV2Parser (0.00s)\n"
    assert mask(printed) == printed
    assert "Summer2024!" not in mask("PASS: Summer2024!\n", "env.yml")
