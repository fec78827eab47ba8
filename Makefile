PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: check test lint report benchmark

check: $(READY)
	$(BIN)/paper-checks run

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

report: $(READY)
	$(BIN)/paper-checks report --cold
	$(BIN)/paper-checks figures

benchmark: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[peers]'
	$(BIN)/pytest tests/benchmarks -s

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
