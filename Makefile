PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: help demo test check hotpotqa

help:
	@echo "make demo      load a small knowledge base and ask it a two-hop question"
	@echo "make test      run the tests on real Postgres, Neo4j and the embedder"
	@echo "make check     run Ruff, mypy and import-linter"
	@echo "make hotpotqa  evaluate retrieval; ARGS='--data PATH' reads a local copy"

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Recollect needs Python 3.11 or later: run make PYTHON=/path/to/python")'
	@echo "Installing Recollect and its dependencies into .venv"
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

demo: $(READY)
	@$(BIN)/python -m demo

test: $(READY)
	$(BIN)/python -m pytest $(ARGS)

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

hotpotqa: $(READY)
	$(BIN)/python -m benchmarks.hotpotqa $(ARGS)
