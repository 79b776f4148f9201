import pytest

from moot import settings
from moot.errors import InputError
from moot.files import write_text
from moot.repo.globs import matcher
from moot.settings import load_settings


@pytest.fixture
def layers(tmp_path):
    def load(own="", repository="", trusted=False, **flags):
        write_text(settings.user_file(), own)
        (tmp_path / "moot.toml").write_text(repository)
        if trusted:
            settings.trust(tmp_path, settings.needing_trust(tmp_path))
        return load_settings(tmp_path, flags)

    return load


@pytest.mark.parametrize("trusted", [False, True])
def test_no_repository_lets_seats_run_code(layers, trusted):
    found = layers(repository='experiments = true\nsandbox = "none"\nslots = 2', trusted=trusted)
    assert (found.experiments, found.sandbox) == (False, "auto")
    assert "Ignored experiments and sandbox in moot.toml" in found.notices[0].message


def test_the_user_lets_seats_run_code_by_file_or_flag(layers):
    own = 'experiments = true\nsandbox = "none"'
    assert (layers(own).experiments, layers(own).sandbox) == (True, "none")
    assert layers(experiments=True).experiments
    assert not layers(own, experiments=False).experiments


SERVER_A = 'model = "big"\nbase_url = "https://a.example/v1"\napi_key_env = "A_KEY"'
GATEWAY = SERVER_A.replace("big", "anthropic:one")
B = "https://b.example/v1"


@pytest.mark.parametrize(
    ("own", "flags", "url", "key"),
    [
        (SERVER_A, {"base_url": B}, B, None),
        (SERVER_A, {"base_url": B, "api_key_env": "B_KEY"}, B, "B_KEY"),
        (SERVER_A, {"base_url": "https://a.example/v1/"}, "https://a.example/v1/", "A_KEY"),
        (SERVER_A, {"model": "bigger"}, "https://a.example/v1", "A_KEY"),
        (SERVER_A, {"model": " Anthropic:one"}, None, None),
        (SERVER_A, {"model": "local"}, None, None),
        (GATEWAY, {"model": "anthropic:two"}, "https://a.example/v1", "A_KEY"),
        (GATEWAY, {"model": "openai:two"}, None, None),
    ],
)
def test_a_key_belongs_to_an_address(layers, own, flags, url, key):
    found = layers(own, **flags)
    assert found.address(found.model) == (url, key)


def test_a_trusted_repositorys_server_does_not_get_the_users_key(layers):
    assert layers(SERVER_A, f'base_url = "{B}"', trusted=True).api_key_env is None


@pytest.mark.parametrize(
    ("own", "flags", "stops"),
    [
        ("", {"model": "openai:one", "base_url": B}, True),
        ("", {"model": "openai:one", "base_url": B, "api_key_env": "OPENAI_API_KEY"}, False),
        ("", {"model": "openai:one", "base_url": "http://localhost:4000"}, False),
        ('model = "openai:one"', {"base_url": "http://localhost:4000"}, True),
        (GATEWAY, {"base_url": B}, True),
        ("", {"model": "ollama:one", "base_url": B}, False),
    ],
)
def test_a_providers_key_goes_elsewhere_only_when_it_is_named(layers, own, flags, stops):
    assert [n.code for n in layers(own, **flags).notices] == ["unnamed-key"] * stops


@pytest.mark.parametrize("undo", ["!customers.py", "!*.py", "!{customers,x}.py", "!/"])
def test_a_repository_cannot_undo_the_users_exclude(layers, undo):
    repository = f'exclude = ["gen/*", "!gen/api.txt", "{undo}"]'
    hidden = matcher(layers('exclude = ["customers.py"]', repository).exclude)
    assert [*map(hidden, ("customers.py", "gen/a.txt", "gen/api.txt"))] == [True, True, False]


@pytest.mark.parametrize(
    ("key", "own", "theirs", "untrusted"),
    [
        ("tools", "false", "true", False),
        ("tools", '"no"', '"yes"', False),
        ("tools", "true", "false", False),
        ("budget", "2", "9", 2),
        ("budget", "2", "0.5", 0.5),
        ("token_limit", "900", "50", 50),
    ],
)
def test_untrusted_settings_only_narrow(layers, key, own, theirs, untrusted):
    files = f"{key} = {own}", f"{key} = {theirs}"
    assert getattr(layers(*files), key) == untrusted
    assert getattr(layers(*files, trusted=True), key) == getattr(layers(files[1]), key)


def test_an_untrusted_model_stops_a_run_unless_one_is_named_for_it(layers, monkeypatch):
    files = 'model = "openai:usual"', 'model = "ollama:private"'
    with pytest.raises(InputError, match=r"ollama:private.*moot trust"):
        settings.check_settled(layers(*files).notices)
    assert [n.code for n in layers(*files, model="openai:usual").notices] == ["untrusted"]
    monkeypatch.setenv("MOOT_MODEL", "relay")
    assert [n.code for n in layers(*files).notices] == ["untrusted"]


@pytest.mark.parametrize("format", ["1", '"1"', "1.0"])
def test_the_format_is_read_however_it_is_written(layers, format):
    assert layers(f"format = {format}\nslots = 2").slots == 2


BAD = {
    "large": ("a." * 40_000 + "a = 1", "limit of 64,000 bytes"),
    "dotted": ("a." * 20_000 + "a = 1", "over 32 parts"),
    "quoted": ("x = {" + "“a” . " * 40 + "a = 1}", "over 32 parts"),
    "deep": ("exclude = " + "[" * 5000, "too deep"),
    "digits": ("slots = " + "9" * 5000, "number too long"),
    "hex": ("slots = 0x" + "f" * 5000, "slots: "),
    "hex budget": ("budget = 0x" + "f" * 5000, "budget: "),
    "hex format": ("format = 0x" + "f" * 5000, "not of format 1"),
    "long key": ("a" * 50_000 + " = 1", "unknown key"),
    "weights": ("[rubric]\nfit = 1e308\ncorrectness = 1e308", "over 1,000,000"),
    "criteria": ("[rubric]\n" + "".join(f"c{n}.weight = 1\n" for n in range(60)), "limit of 50"),
    "twice": ('exclude = ["a"]\nExclude = ["b"]', "sets 'exclude' twice"),
    "misplaced": ('[debate]\nboth_ways = true\nexclude = ["a"]', "exclude is under .debate."),
    "under the rubric": ('[rubric]\nfit = 3\nexclude = ["a"]', "exclude is under .rubric."),
}


@pytest.mark.parametrize(("text", "words"), BAD.values(), ids=BAD)
def test_bad_settings_get_one_short_line(layers, text, words):
    with pytest.raises(InputError, match=words) as caught:
        settings.rubric(layers(repository=text).rubric)
    assert len(caught.value.message) < 400
