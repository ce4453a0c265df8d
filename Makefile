PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test lint check lock

setup: .venv/ready

.venv/ready: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "crowdlab needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet --constraint requirements.lock uv; }
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode --requirement requirements.lock --editable .
	touch $@

demo: setup
	$(BIN)/crowdlab demo $(if $(PORT),--port $(PORT))

test: setup
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(TESTS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests that depend on the database or the broker. The fault suite starts servers of its own.
ON_SERVERS := tests/experiments tests/crowdlab tests/journeys --ignore tests/experiments/console -m 'not one_database'

# Everything that CI runs. It needs Chromium, PostgreSQL, Redis and the real data, and skips nothing.
check: lint
	CROWDLAB_TEST_EVERYTHING=1 $(MAKE) test
	CROWDLAB_TEST_EVERYTHING=1 $(BIN)/python -m tests.support.services $(MAKE) test TESTS="$(ON_SERVERS)"
	$(BIN)/python -m tests.support.check_wheel

lock: setup
	$(BIN)/uv pip compile --quiet pyproject.toml --group dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.lock
