"""`--feature @FILE`."""

import pytest

import moot
from moot.errors import InputError
from moot.testing import Scripted
from tests.support.shop import FILES, OPTIONS, QUESTION


def feature_of(root, given):
    more = {"options": OPTIONS, "clerk": False, "dry_run": True}
    return moot.pick(QUESTION, repo=root, model=Scripted(), feature=given, **more).brief.feature


@pytest.mark.parametrize("name", ["task.md", "the task.md"])
def test_the_feature_is_read_from_a_file_as_an_editor_saved_it(make_repo, tmp_path, name):
    (tmp_path / name).write_bytes("Sessions outlive a restart.\r\n".encode("utf-16"))
    assert feature_of(make_repo(FILES), f"@{tmp_path / name}") == "Sessions outlive a restart."


def test_a_sentence_that_starts_with_a_decorator_is_no_file(make_repo):
    assert feature_of(make_repo(FILES), "@cache keeps sessions.") == "@cache keeps sessions."


def test_a_missing_file_is_named(make_repo):
    with pytest.raises(InputError, match="tsak"):
        feature_of(make_repo(FILES), "@tsak.md")


def test_the_file_is_not_also_a_file_of_the_repository(make_repo):
    root = make_repo(FILES | {"task.txt": "Sessions should live in a table or in memory.\n"})
    more = {"options": OPTIONS, "clerk": False, "dry_run": True}
    result = moot.pick(QUESTION, repo=root, model=Scripted(), feature="@task.txt", **more)
    assert "task.txt" not in {span.path for span in result.dossier}
