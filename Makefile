PYTHON ?= python3
BIN := .venv/bin
TORCH := 2.13.0

.PHONY: demo test lint bench

demo: .venv/installed
	$(BIN)/vgroup segment samples/crossing.png -o vgroup-out

test: lint
	$(BIN)/pytest -q

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.scaling

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/python
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q grouping
	touch $@

.venv/installed-dev: setup.cfg | $(BIN)/python
	$(BIN)/pip install -q torch==$(TORCH) -e ".[dev,cluster,learn]"
	$(BIN)/python -m compileall -q grouping
	touch $@
