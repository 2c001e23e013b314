PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-extras test-live lint extras

demo: .venv/.installed
	$(BIN)/mira run "a 16-bar jig in D major for flute, 110 BPM"

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --ignore tests/live --list-skipped .venv/skipped.txt

# What the last `make test` skipped, with every extra installed and the tagger's weights fetched.
test-extras: .venv/.installed-extras
	$(BIN)/mira fetch
	$(BIN)/pytest -n auto --ignore tests/live @.venv/skipped.txt

# The chat client and the llm planner against a real llama.cpp server, which is fetched once and started for the run.
test-live: .venv/.installed-live
	$(BIN)/python -m tests.live.serve $(BIN)/pytest -n 4 tests/live

# Without this, the tests of in-process models, training, plots and Ray skip.
extras: .venv/.installed-extras

lint: .venv/.installed-extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv/.installed-live: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[live]"
	touch $@

.venv/.installed-extras: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile torch==2.13.0
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev,live,models,train,bench,cluster]"
	touch $@ .venv/.installed-dev .venv/.installed-live
