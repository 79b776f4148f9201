# Needs Python 3.11 or later. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
# Tests start moot hundreds of times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

export TRY_SANDBOX := import pathlib, moot.sandbox.sandbox as s; s.Sandbox.open(pathlib.Path('examples/tillbox'))

.PHONY: example test test-slow installed lint

example: .venv/installed
	@$(BIN)/python -c "$$TRY_SANDBOX" 2>/dev/null && sandbox=auto || \
		{ sandbox=none; echo "No sandbox works here, so the example passes --sandbox none."; }; \
	set -x; $(BIN)/moot pick "Which change stops a retried request from charging twice?" \
		--repo examples/tillbox --patch examples/cache.patch --patch examples/table.patch \
		--patch examples/skip.patch --check "python3 -m unittest" \
		--leaning cache.patch --sandbox $$sandbox --yes

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto $(COVERAGE) -m "not model and not install and not slow"
	$(BIN)/pytest -q -m "model and not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -m slow

installed: .venv/installed-dev
	$(BIN)/pytest -q -m install -k "not pip"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	@# The embedded model's engine has no wheel for some platforms. moot says so if it is asked for.
	-$(BIN)/uv pip install --quiet --python $(BIN)/python --only-binary xllamacpp --editable ".[local]"
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[dev]"
	touch $@
