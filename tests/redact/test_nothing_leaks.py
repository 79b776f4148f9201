"""A marked text is planted in each place that text can come from, and no request holds one."""

import marshal
import random
import string
from importlib.util import MAGIC_NUMBER

import pytest

import moot
from moot.testing import Scripted, call
from tests.support.command import moot as command
from tests.support.shop import FILES, RIGHT, WRONG, any_seat, text_of

PREFERENCES = (
    "I recommend {name} for {mark}.",
    "I prefer {name} for {mark}.",
    "I'm leaning toward {name} for {mark}.",
    "My vote is {name} for {mark}.",
)


class Planter:
    """Makes up texts, and keeps each one's mark with the place where it went."""

    def __init__(self, seed):
        self.chance, self.marks = random.Random(seed), {}
        self.name, self.rival, self.folder = (self.mark("a name") for _ in range(3))
        self.branch = f"{self.chance.choice(['agent', 'ana', 'try'])}/{self.name}"

    def mark(self, place):
        mark = "".join(self.chance.choices("bcdfghjkmnpqrstvwxz", k=9))
        self.marks[mark] = place
        return mark

    def secret(self, place):
        tail = "".join(self.chance.choices(string.ascii_uppercase + string.digits, k=6))
        return f"{self.mark(f'a secret in {place}')}7{tail}"

    def lines(self, place):
        spelling = self.chance.choice([self.branch, f"origin/{self.branch}", self.folder])
        mark = self.mark(f"a preference in {place}")
        return [
            f'The password is "{self.secret(place)}" for now.',
            f"See {spelling} too.",
            self.chance.choice(PREFERENCES).format(name=self.branch, mark=mark),
        ]

    def prose(self, place):
        return "\n\n".join(self.lines(place)) + "\n"

    def comments(self, place):
        return "".join(f"# {line}\n" for line in self.lines(place))

    def private(self, place):
        return f"The buyer is {self.mark(f'a line of {place}')} of Ohio\n"

    def found_in(self, text):
        """Each as its place, and the text before it."""
        found = ((place, text.lower().find(mark)) for mark, place in self.marks.items())
        return [(place, text[at - 50 : at + 20]) for place, at in found if at >= 0]


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)


def planted(make_repo, git, plant):
    """The arguments of a run on a worktree and a branch."""
    plan = f"# Plan\n\nThe total skips 1 price.\n{plant.prose('the plan')}"
    base = {
        "PLAN.md": plan,
        "CLAUDE.md": plant.prose("the conventions"),
        "store.py": FILES["store.py"] + plant.comments("a comment"),
        f"notes/{plant.name}.md": "The total is wrong.\n",
        "deal/terms.txt": plant.private("an excluded file"),
        ".env.test": f"UPSTREAM={plant.secret('a file of secrets')}\n",
        "moot.toml": 'exclude = ["deal/"]\n',
        ".gitignore": "local/\n__pycache__/\n",
        "old.py": f'TOKEN = "{plant.secret("the history")}"\n',
    }
    root = make_repo(FILES | base)
    git(root, "rm", "old.py")
    for subject in plant.lines("a commit's subject"):
        write(root, {"price.py": (root / "price.py").read_text() + "\n"})
        git(root, "commit", "-am", subject)
    worktree, other = root.parent / plant.folder, root.parent / "other"
    git(root, "worktree", "add", "-b", plant.branch, worktree)
    git(root, "worktree", "add", "-b", f"bo/{plant.rival}", other)
    own = {
        "price.py": plant.comments("a candidate's comment") + RIGHT,
        "PLAN.md": plan.replace("skips", "skipped"),
        "NOTES.md": plant.prose("a candidate's note"),
        f"test_{plant.name}.py": f"def test_{plant.name}_total():\n    pass\n",
        "deal/terms.txt": plant.private("a candidate's excluded file"),
    }
    write(worktree, own)
    git(worktree, "add", "-A")
    git(worktree, "commit", "-m", plant.lines("a candidate's commit")[-1])
    for checkout in (root, worktree):
        write(checkout, {f"people-{checkout == root}.csv": plant.private("an untracked file")})
        write(checkout, {"local/key": plant.secret("an ignored file")})
    write(other, {"price.py": WRONG + f"# Unlike {plant.name}, this keeps {plant.rival} whole.\n"})
    git(other, "commit", "-am", f"Beat {plant.branch}")
    git(root, "worktree", "remove", other)
    write(root.parent, {f"{plant.name}.md": plant.prose("an exhibit")})
    write(root.parent, {"run.log": plant.prose("an exhibit that is a log")})
    return {
        "question": f"Should {plant.branch} or bo/{plant.rival} fix the total?",
        "repo": root,
        "branches": [plant.chance.choice([plant.branch, str(worktree)]), f"bo/{plant.rival}"],
        "feature": plant.prose("the feature"),
        "constraints": plant.lines("a constraint"),
        "options": [f"Rewrite: {' '.join(plant.lines('an option'))}"],
        "exhibits": [root.parent / f"{plant.name}.md", root.parent / "run.log"],
        "leaning": plant.folder,
        "files": ["PLAN.md"],
        "clerk": False,
        "seed": 1,
    }


def curious_seats():
    """Each seat that has tools searches every tree for every line."""

    def reply(request):
        if request.tools and not request.history:
            return call("grep", pattern="[a-z]{9}")
        return any_seat(request)

    return Scripted({"*": reply})


@pytest.mark.parametrize(
    ("protocol", "seed"),
    [("pick", 0), ("pick", 1), ("debate", 2), ("council", 3), ("consult", 4), ("arbitrate", 5)],
)
def test_no_request_holds_what_was_planted(make_repo, git, protocol, seed):
    arguments = planted(make_repo, git, plant := Planter(seed))
    if protocol == "pick":
        arguments["rubric"] = {"speed": {"weight": 5, "description": plant.prose("a criterion")}}
    if protocol == "debate":
        del arguments["options"]
    result = getattr(moot, protocol)(**arguments, model=(model := curious_seats()))
    assert result.status == "finished"
    assert "return sum(prices)" in text_of(model)
    assert "The total skipped 1 price." in text_of(model)
    assert plant.found_in(text_of(model)) == []


PRINTS_ALL = """\
import glob, marshal, os, subprocess
from settings import PASSWORD
print(PASSWORD, open(".env.test").read().partition("=")[2], open("local/key").read())
print(marshal.loads(open("__pycache__/gone.pyc", "rb").read()[16:]), os.getcwd())
for path in sorted({*glob.glob("*.md"), *glob.glob("*.csv"), *glob.glob("*.py")}):
    print(path, open(path).read(), sep="\\n", flush=True)
subprocess.run("git log -p; git branch -a; git show HEAD~4:old.py | cut -d= -f2", shell=True)
print("All of it was printed.")
"""


def printing(make_repo, git, plant):
    arguments = planted(make_repo, git, plant)
    root = arguments["repo"]
    check = f"DB_PASSWORD={plant.secret('the command')} python3 show.py {plant.branch}"
    write(root, {"show.py": PRINTS_ALL, "settings.py": f'PASSWORD = "{plant.secret("code")}"\n'})
    git(root, "add", "show.py", "settings.py")
    git(root, "commit", "-m", "Show it all")
    for checkout in (root, root.parent / plant.folder):
        (checkout / "__pycache__").mkdir()
        cache = marshal.dumps((plant.secret("a compiled cache"), None))
        (checkout / "__pycache__/gone.pyc").write_bytes(MAGIC_NUMBER + bytes(12) + cache)
    return arguments | {"checks": [check], "sandbox": "none"}


def shared_forms(run, folder):
    command("export", run, "--output", folder / "run.moot.json")
    command("show", run, "--html", folder / "page.html")
    return (folder / "run.moot.json").read_text() + (folder / "page.html").read_text()


def test_what_a_check_prints_reaches_no_seat_and_no_secret_a_page_or_bundle(
    make_repo, git, tmp_path
):
    arguments = printing(make_repo, git, plant := Planter(6))
    result = moot.pick(**arguments, model=(model := curious_seats()))
    shown = shared_forms(result.run, tmp_path)
    assert "All of it was printed." in shown
    printed = "".join(output.text for output in result.checks[0].outputs.values())
    assert plant.found_in(text_of(model) + printed) == []
    assert [found for found in plant.found_in(shown) if "secret" in found[0]] == []


def test_a_comparison_shows_no_secret_and_no_excluded_line(make_repo, git, tmp_path):
    arguments = printing(make_repo, git, plant := Planter(8))
    flags = [f"--branch={name}" for name in arguments["branches"]]
    flags += ["--repo", arguments["repo"], "--check", *arguments["checks"], "--sandbox=none"]
    shown = shared_forms(command("compare", *flags, "--json").json["run"], tmp_path)
    assert "All of it was printed." in shown
    assert [
        found for found in plant.found_in(shown) if found[0].startswith(("a secret", "a line"))
    ] == []
