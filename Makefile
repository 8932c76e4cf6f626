PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
TORCH := 2.16.0

RECIPES := training.lines training.retina.overview training.retina.vessels

.PHONY: demo test lint bench learn weights $(RECIPES)

demo: .venv/installed
	$(BIN)/vgroup segment samples/crossing.png -o vgroup-out

# A core a worker: threads within them would only wait for each other.
test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -rs --numprocesses auto --maxprocesses 4 --dist loadfile

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.scaling

# Under three hours of one core. EYES holds the openly licensed photographs of docs/lift.md.
weights: $(RECIPES)

$(RECIPES): learn
	$(BIN)/python -m $@ $(or $(EYES),$(error give the photographs' folder: make weights EYES=DIR))
	$(if $(findstring vessels,$@),$(BIN)/python -m $@ $(EYES) --steps 60000)

# PyTorch, for `make weights` and the tests of training, which are skipped without it.
learn: .venv/installed-learn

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
	$(BIN)/pip install -q -e ".[dev,cluster]"
	$(BIN)/python -m compileall -q grouping
	touch $@

.venv/installed-learn: .venv/installed-dev
	$(BIN)/pip install -q torch==$(TORCH) -e ".[learn]"
	touch $@
