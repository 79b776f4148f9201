"""The command that probably runs a project's tests, judged by its files."""

import re
from pathlib import Path

# A file, what it must hold, and the command. The project's own entry points come first.
_SIGNS = (
    ("[Mm]akefile", r"^test *:", "make test"),
    ("package.json", r'"test"\s*:\s*"(?!echo )', "npm test"),
    ("Cargo.toml", r"^\[workspace\]", "cargo test --workspace"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pom.xml", "", "mvn test"),
    ("*.gradle*", "", "gradle test"),
    ("CMakeLists.txt", "", "cmake -B build && cmake --build build && ctest --test-dir build"),
    ("pytest.ini", "", "pytest"),
    ("conftest.py", "", "pytest"),
    *((name, "pytest", "pytest") for name in ("*.toml", "*.cfg", "tox.ini", "requirements*.txt")),
    ("manage.py", "", "python3 manage.py test"),
    ("test*/test*.py", r"^def test|pytest", "pytest"),
    ("test*.py", r"^def test|pytest", "pytest"),
    ("tests/test*.py", "unittest", "python3 -m unittest discover -s tests"),
    ("test*.py", "unittest", "python3 -m unittest"),
    ("test*/*.*js", "node:test", "node --test"),
    ("*.test.*js", "node:test", "node --test"),
    ("[Mm]akefile", r"^check *:", "make check"),
)
# A program, a file which shows that the project starts it another way, and that way.
_LAUNCHERS = (
    ("npm", "pnpm-lock.yaml", "pnpm"),
    ("npm", "yarn.lock", "yarn"),
    ("mvn", "mvnw", "./mvnw"),
    ("gradle", "gradlew", "./gradlew"),
    ("pytest", ".venv/bin/pytest", ".venv/bin/pytest"),
    ("pytest", "uv.lock", "uv run pytest"),
    ("pytest", "poetry.lock", "poetry run pytest"),
    ("python3", ".venv/bin/python", ".venv/bin/python"),
)


def likely_command(root: Path) -> str | None:
    for pattern, sign, command in _SIGNS:
        texts = (path.read_bytes() for path in root.glob(pattern) if path.is_file())
        if any(re.search(sign.encode(), text, re.MULTILINE) for text in texts):
            first = command.split()[0]
            ways = (
                way for name, file, way in _LAUNCHERS if name == first and (root / file).exists()
            )
            return command.replace(first, next(ways, first), 1)
    return None
