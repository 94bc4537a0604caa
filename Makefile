# Each target sets up what it needs in .venv. Only Python 3.11 or later is assumed.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench pictures

demo: .venv/.package
	$(BIN)/seqmine search sample:gapminder --like Zimbabwe --normalize zscore --k 5 --plot demo.html --format table

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto
	NUMBA_BOUNDSCHECK=1 NUMBA_CPU_NAME=generic $(BIN)/pytest -q -n auto -m kernels

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ONLY)

pictures: .venv/.package
	$(BIN)/python docs/pictures.py

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"

.venv/.package: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.%: .venv/.package
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
