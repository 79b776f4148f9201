"""`verify --rerun` of a user's check."""

from tests.support.command import moot

CHECK = 'import os\npassword = "correct-horse-9"\nassert os.environ["DB_PASSWORD"] == password\n'
PATCH = "--- /dev/null\n+++ b/{0}.txt\n@@ -0,0 +1 @@\n+{0}\n"


def test_a_check_runs_again_as_given_on_true_files_or_says_that_it_cannot(make_repo, tmp_path):
    root = make_repo({"check.py": CHECK})
    for name in "ab":
        (tmp_path / f"{name}.patch").write_text(PATCH.format(name))
    patches = [f"--patch={tmp_path}/{name}.patch" for name in "ab"]
    check = "DB_PASSWORD=correct-horse-9 python3 check.py"
    done = moot("compare", "--repo", root, *patches, "--check", check, "--sandbox=none", "--json")
    again = moot("verify", done.json["run"], "--rerun", "--sandbox=none")
    assert (again.code, again.out.count(": passes")) == (0, 3), again
    assert "Same: " in again.out and "correct-horse" not in again.out

    moot("export", done.json["run"], "-o", bundle := tmp_path / "run.moot.json")
    again = moot("verify", bundle, "--rerun", "--repo", root, "--sandbox=none")
    assert again.code == 1 and "NOT RUN" in again.out and "could not be run as given" in again.err
