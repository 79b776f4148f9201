import json

import pytest

from moot.compare.parts import TestParts


def parts(command="pytest", base=None, files=("tests/test_a.py", "pkg/checks.py"), known=True):
    return TestParts(command, (base or {}).get, set(files), known)


@pytest.mark.parametrize(
    ("path", "is_test"),
    [
        *((path, True) for path in ("tests/data/in.csv", "conftest.py", "pkg/checks.py")),
        *((path, True) for path in ("src/a.test.tsx", "x/a_test.go", "x/testdata/a", "a.snap")),
        *((path, True) for path in ("pytest.ini", "vitest.config.ts", "src/__mocks__/db.js")),
        *((path, False) for path in ("django/test/client.py", "api.spec.yaml", "src/latest.py")),
        *((path, False) for path in ("package.json", "Makefile", "pyproject.toml", "src/lib.rs")),
    ],
)
def test_a_file_is_a_test_by_its_name_or_by_what_the_runner_found(path, is_test):
    assert parts().is_whole(path) == is_test


def test_what_a_command_runs_is_a_test_and_what_it_works_on_is_not():
    base = {
        "package.json": '{"scripts": {\n"test": "cd ci && sh all.sh",\n"build": "node gen.js"}}',
        "ci/all.sh": "python3 -u -m checks.retry && gcc fee.c t.c && ruff check app.py",
        "t.c": "int main(void) {}",
        **dict.fromkeys(("checks/retry.py", "fee.c", "app.py", "gen.js"), ""),
    }
    found = parts("npm test", base, (), known=False)
    assert {path for path in base if found.is_whole(path)} == {
        "ci/all.sh",
        "checks/retry.py",
        "t.c",
    }


def rust(code, test):
    tests = (
        f"#[cfg(test)]\nmod tests {{\n    #[test]\n    fn two() {{\n        {test}\n    }}\n}}\n"
    )
    return f"fn fee() -> u8 {{\n    {code}\n}}\n\n{tests}\nfn after() {{}}\n"


def pom(code, test):
    plugins = (
        f"<plugin><artifactId>maven-{name}-plugin</artifactId>{text}</plugin>\n"
        for name, text in (("compiler", code), ("surefire", test))
    )
    return f"<project>{''.join(plugins)}</project>\n"


MIXED = {
    "src/lib.rs": rust,
    "pom.xml": pom,
    "pyproject.toml": lambda code, test: (
        f"[tool.pytest.ini_options]\na = {test}\n[x]\nb = {code}\n"
    ),
    "CMakeLists.txt": lambda code, test: (
        f"add_library(a {code})\nadd_test(NAME t\n  COMMAND {test})\n"
    ),
    "Makefile": lambda code, test: f"test: all\n\tpytest {test}\nall:\n\tcc {code}\n",
    "package.json": lambda code, test: json.dumps({"main": code, "jest": test}, indent=2),
}


@pytest.mark.parametrize("path", MIXED)
def test_a_file_of_code_and_tests_keeps_its_code_and_takes_the_others_tests(path):
    def made(code, test):
        return MIXED[path](code, test).encode()

    assert parts().swapped(path, made("1", "2"), made("3", "4")) == made("1", "4")
    assert parts().swapped(path, made("1", "2"), made("3", "2")) == made("1", "2")
    assert parts().swapped(path, None, made("3", "4")) is None


def test_tests_are_added_to_and_taken_from_a_file_that_has_none():
    plain, tested = b"fn fee() {}\n", rust("1", "2").encode()
    assert b"fn two()" in parts().swapped("a.rs", plain, tested)
    assert b"fn two()" not in parts().swapped("a.rs", tested, plain)
    assert parts().swapped("package.json", b"{oops", b"{}") == b"{oops"
