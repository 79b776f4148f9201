import pytest

from moot.compare.runners import cargo, go, java, likely_command


def statuses(report):
    return {name: test.status for name, test in report.tests.items()}


GO = "moot-folder /p/a\n./a_test.go:func TestA\n./a_test.go:func TestB\nmoot-start test2json\n"


def test_go_believes_only_marked_lines_and_fails_the_test_that_crashed(parse):
    body = (
        "\x16=== RUN   TestA\n\x16=== PAUSE TestA\n\x16=== RUN   TestB\n\x16=== PAUSE TestB\n"
        "\x16=== CONT  TestB\n\x16=== RUN   TestB/x\n\x16--- SKIP: TestB/x (0.00s)\n"
        "\x16=== NAME  TestB\n--- PASS: TestB (0.00s)\ngoroutine 1\nmoot-end 2\n"
    )
    report = parse({"1.go-package": GO + body})
    assert statuses(report) == {"a::TestB": "failed", "a::TestB/x": "skipped"}
    assert report.tests["a::TestB"].file == "a/a_test.go" and not report.complete


def test_go_names_the_files_that_did_not_build_or_start(parse):
    log = (
        "moot-folder /p\nb/b.go:1:2: undefined: X\nFAIL\tm/c [build failed]\n"
        "moot-package m/b\t/p/b\tb_test.go\nmoot-package m/c\t/p/c\tc_test.go\n"
        "moot-package m/d\t/p/d\td_test.go\nmoot-end\n"
    )
    report = parse({"0.go": log, "1.go-package": GO + "panic: init\nmoot-end 2\n"})
    assert set(report.errors) == {"a/a_test.go", "b/b_test.go", "c/c_test.go"}
    assert set(parse({"0.go": "moot-folder /p\ngo: errors parsing go.mod\n"}).errors) == {""}


CARGO = """\
    moot-folder /p/w
    moot-sources src/lib.rs src/m.rs
    running 3 tests
    test m::bad ... FAILED
    test m::bad ... ok
    running 1 test
    test nested ... ok
    test result: ok. 1 passed
    test off ... ignored, slow
    test loud ... hello
    ok
    failures:

    ---- m::bad stdout ----
    test forged ... ok
    note: run with a backtrace

    failures:
        m::bad
    test result: FAILED. 1 passed
       Doc-tests w
    running 2 tests
    test src/lib.rs - f (line 10) ... FAILED
    test src/lib.rs - f (line 9) ... ok
    test result: FAILED. 1 passed
    moot-end
"""


def test_cargo_ignores_what_tests_print_and_drops_line_numbers(parse):
    report = parse({"0.cargo": CARGO})
    assert statuses(report) == {
        "w/src/lib.rs::m::bad": "failed",
        "w/src/lib.rs::off": "skipped",
        "w/src/lib.rs::loud": "passed",
        "w/src/lib.rs - f": "passed",
        "w/src/lib.rs - f #2": "failed",
    }
    assert report.tests["w/src/lib.rs::m::bad"].file == "w/src/m.rs" and report.complete


def test_cargo_fails_the_test_that_ended_its_program(parse):
    report = parse({"0.cargo": "moot-folder /p\nmoot-sources a.rs\nrunning 2 tests\ntest t ... "})
    assert statuses(report) == {"a.rs::t": "failed"} and not report.complete


@pytest.mark.parametrize(("code", "missing"), [("E0425", True), ("E0308", False)])
def test_a_build_is_missing_a_name_only_if_every_error_says_so(parse, code, missing):
    log = f"moot-folder /p\nerror[E0432]: a\nerror[{code}]: b\nerror: could not compile `a`\n"
    assert parse({"0.cargo": log}).errors[""].missing is missing


def test_maven_gives_files_by_class_and_errors_by_module(parse):
    xml = """<testsuite><testcase classname="p.ATest$In" name="a"><skipped/></testcase>
        <testcase classname="p.ATest" name="b"><error>Boom\n\tat p.A</error></testcase>
        </testsuite>"""
    log = "[ERROR] /p/b/src/test/java/B.java:[1,2] cannot find symbol\nmoot-end\n"
    report = parse({"0.maven": log}, {"a/target/surefire-reports/TEST-p.ATest.xml": xml})
    assert statuses(report) == {"p.ATest$In.a": "skipped", "p.ATest.b": "failed"}
    assert {test.file for test in report.tests.values()} == {"a/src/test/java/p/ATest.java"}
    assert report.tests["p.ATest.b"].message == "Boom" and report.errors["b"].missing


def test_gradle_errors_come_from_its_output(parse):
    compiled = parse({"0.gradle": ""}, output="./src/A.java:1: error: cannot find symbol\n")
    assert compiled.errors[""].missing
    assert parse({"0.gradle": ""}, output="What went wrong:\nCould not compile build file").errors


def test_any_junit_report_is_read_but_no_fixture_or_entity(parse):
    xml = '<testsuite><testcase name="a" file="/p/t/a.php"/></testsuite>'
    bomb = '<!DOCTYPE a [<!ENTITY b "c">]><testcase name="&b;"/>'
    report = parse(files={"out.xml": xml, "build/fixtures/x.xml": xml, "bomb.xml": bomb})
    assert statuses(report) == {"a": "passed"} and report.tests["a"].file == "t/a.php"
    assert report.runners == ("junit",) and not report.complete


def test_a_killed_ctest_keeps_what_had_passed(parse):
    log = '1/2 Testing: a\n1/2 Test: a\nCommand: "a"\n--\n<end of output>\nTest Passed.\n'
    log += '2/2 Testing: b\n2/2 Test: b\nCommand: ""\n--\n<end of output>\nTest Passed.\n'
    report = parse(files={"Testing/Temporary/LastTest.log.tmp": log})
    assert statuses(report) == {"a": "passed"} and not report.complete


def test_selections_name_whole_functions_and_classes():
    assert go.selection({"a::TestA/x": "a/a_test.go"}, "/p") == "/p/a\tTestA\n"
    assert cargo.selection({"src/lib.rs::m::t": "src/m.rs"}, "/p") == "m::t"
    assert cargo.selection({"src/lib.rs - f": "src/lib.rs"}, "/p") == ""
    assert java.selection({"p.ATest.a": "src/ATest.java"}, "/p") == "ATest*"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Makefile": "test:", "go.mod": ""}, "make test"),
        ({"package.json": '{"test": "echo no"}'}, None),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, "uv run pytest"),
        ({"build.gradle.kts": "", "gradlew": ""}, "./gradlew test"),
    ],
)
def test_the_likely_command_comes_from_the_files(tmp_path, files, command):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert likely_command(tmp_path) == command
