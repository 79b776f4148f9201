import shutil

import pytest


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def statuses(report):
    return {name: "missing" if test.missing else test.status for name, test in report.tests.items()}


PYTEST = {
    "lib.py": "def typo(): return nmae",
    "test_a.py": """
        import subprocess, sys, pytest, lib
        @pytest.mark.parametrize("n", [2, 1])
        def test_n(n): assert n == 1
        @pytest.mark.xfail
        def test_expected(): assert False
        def test_absent(): lib.absent()
        def test_typo(): lib.typo()
        @pytest.fixture
        def leaky():
            yield
            raise ValueError
        def test_teardown(leaky): pass
        def test_nested():
            assert not subprocess.call([sys.executable, "-m", "pytest", "test_a.py::test_n[1]"])
    """,
    "test_b.py": "from lib import absent",
}


def test_pytest_gives_true_statuses_past_fail_fast_and_beside_the_users_report(run):
    report, code = run("PYTHONPATH=. pytest -x --junitxml=own.xml", PYTEST)
    assert statuses(report) == {
        "test_a.py::test_n[2]": "failed",
        "test_a.py::test_n[1]": "passed",
        "test_a.py::test_expected": "skipped",
        "test_a.py::test_absent": "missing",
        "test_a.py::test_typo": "failed",
        "test_a.py::test_teardown": "failed",
        "test_a.py::test_nested": "passed",
    }
    assert report.errors["test_b.py"].missing
    assert (report.runners, report.complete, code) == (("pytest",), True, 1)


@pytest.mark.parametrize("flags", ["", pytest.param("-p xdist.plugin -n1", marks=pytest.mark.slow)])
def test_a_narrowed_pytest_collects_no_other_file(run, flags):
    only = {"test_a.py::test_n[1]": "test_a.py", "gone.py::test": "gone.py"}
    report, _ = run(f"pytest -x {flags}", PYTEST, only)
    assert set(report.tests) == {"test_a.py::test_n[1]", "test_a.py::test_n[2]"}
    assert report.complete and not report.errors


def test_a_pytest_that_ignores_the_hooks_still_reports(run):
    report, _ = run("python -E -m pytest -k 'test_n and not nested'", PYTEST)
    assert statuses(report) == {"test_a.test_n[2]": "failed", "test_a.test_n[1]": "passed"}
    assert report.errors["test_b.py"].missing


def test_an_exit_fails_the_running_test_and_keeps_the_earlier_ones(run):
    files = {"sub/test_a.py": "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)"}
    report, _ = run("cd sub && pytest", files)
    assert statuses(report) == {
        "sub/test_a.py::test_a": "passed",
        "sub/test_a.py::test_b": "failed",
    }
    assert not report.complete


def test_a_broken_conftest_is_an_error_of_the_whole_run(run):
    report, _ = run("pytest", {"conftest.py": "import absent"})
    assert report.runners == ("pytest",) and "absent" in report.errors[""].message


def test_unittest_reports_subtests_and_keeps_the_projects_sitecustomize(run):
    files = {
        "site/sitecustomize.py": "import builtins; builtins.ONE = 1",
        "test_b.py": "import absent",
        "test_a.py": """
            import unittest
            class A(unittest.TestCase):
                def test_n(self):
                    for n in (2, 1):
                        with self.subTest(n=n): self.assertEqual(n, ONE)
            class B(unittest.TestCase):
                @classmethod
                def setUpClass(cls): raise ValueError
                def test_b(self): pass
        """,
    }
    report, _ = run("python -m unittest -f", files, PYTHONPATH="site")
    assert statuses(report) == {
        "test_a.A.test_n (n=2)": "failed",
        "test_a.A.test_n (n=1)": "passed",
        "test_a.A.test_n": "failed",
        "test_a.B.test_b": "failed",
    }
    assert report.errors["test_b.py"].missing


@needs("node")
def test_node_reports_beside_the_users_reporter(run):
    files = {
        "lib.js": "exports.typo = () => nmae",
        "b.test.js": "require('./absent')",
        "a.test.js": """
            const { describe, it } = require("node:test"), lib = require("./lib");
            describe("s", () => { it("same", () => {}); it("same", lib.typo); it.todo("later") });
            it("absent", () => lib.absent());
        """,
    }
    report, code = run("node --test --test-reporter=dot", files)
    assert statuses(report) == {
        "a.test.js > s > same": "passed",
        "a.test.js > s > same #2": "failed",
        "a.test.js > s > later": "skipped",
        "a.test.js > absent": "missing",
    }
    assert report.errors["b.test.js"].missing and report.complete and code == 1


@needs("go")
@pytest.mark.slow
def test_go_tests_the_packages_that_build(run):
    head = 'package p\nimport "testing"\n'
    files = {
        "go.mod": "module m\ngo 1.19\n",
        "a/a_test.go": head + "func TestA(t *testing.T) { t.Fail() }\nfunc TestB(*testing.T) {}",
        "b/b_test.go": head + "func TestC(*testing.T) { Absent() }",
    }
    report, code = run("go test -failfast ./...", files)
    assert statuses(report) == {"a::TestA": "failed", "a::TestB": "passed"}
    assert report.errors["b/b_test.go"].missing and code
    assert set(run("go test ./...", {}, {"a::TestB": "a/a_test.go"})[0].tests) == {"a::TestB"}


@needs("ctest")
def test_ctest_is_read_behind_make(run):
    lists = """
        project(p NONE)
        enable_testing()
        add_test(NAME bad COMMAND false)
        add_test(NAME absent COMMAND absent)
        add_test(NAME good COMMAND true)
        add_test(NAME off COMMAND false)
        set_tests_properties(off PROPERTIES SKIP_RETURN_CODE 1)
    """
    report, _ = run("cmake -B build && make -C build test", {"CMakeLists.txt": lists})
    expected = {"bad": "failed", "absent": "missing", "good": "passed", "off": "skipped"}
    assert statuses(report) == expected


def test_java_home_leads_to_the_real_java_with_gradle_told_to_go_on(run, tmp_path):
    java = tmp_path / "jdk/bin/java"
    java.parent.mkdir(parents=True)
    (tmp_path / "jdk/release").touch()
    java.write_text('#!/bin/sh\necho "$@" >"$JAVA_HOME/given"; exit 3')
    java.chmod(0o755)
    command = '"$JAVA_HOME/bin/java" org.gradle.wrapper.GradleWrapperMain test --fail-fast'
    report, code = run(command, {"gradlew": ""}, JAVA_HOME=str(tmp_path / "jdk"))
    assert "Main test --continue --init-script" in (tmp_path / "jdk/given").read_text()
    assert (code, report.runners) == (3, ())
