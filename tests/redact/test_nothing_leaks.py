"""A marked text is planted in each place that text can come from, and no request holds one."""

import random
import string

import pytest

import moot
from moot.testing import Scripted, call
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
        return sorted(place for mark, place in self.marks.items() if mark in text.lower())


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)


def planted(make_repo, git, plant):
    """The arguments of a run on a worktree and a branch."""
    plan = f"# Plan\n\nThe total skips a price.\n{plant.prose('the plan')}"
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
    assert "The total skipped a price." in text_of(model)
    assert plant.found_in(text_of(model)) == []
