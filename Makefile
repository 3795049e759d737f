PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
QUICK := tests/unit tests/integration

.PHONY: help demo test test-quick test-extras check docs constraints hotpotqa

help:
	@echo "make demo         load a small knowledge base and ask it a two-hop question"
	@echo "make test         run the tests on real Postgres, Neo4j and the embedder"
	@echo "make test-quick   run the quick ones: no Neo4j, browser or install test"
	@echo "make test-extras  test the models extra; it installs PyTorch, which takes some GB"
	@echo "make check        run Ruff, mypy and import-linter"
	@echo "make docs         write docs/reference, the list of public names and the TypeScript types"
	@echo "make constraints  pin the newest versions that pyproject.toml allows"
	@echo "make hotpotqa     evaluate retrieval; ARGS='--data PATH' reads a local copy"

# The extra gets an environment of its own, so that the other tests see a default install.
.venv/.ready: EXTRAS := dev
.venv-extras/.ready: EXTRAS := dev,models
%/.ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Recollect needs Python 3.11 or later: run make PYTHON=/path/to/python")'
	@echo "Installing Recollect and its dependencies into $*"
	@$(PYTHON) -m venv $*
	@$*/bin/python -m pip install --quiet --disable-pip-version-check \
		--constraint constraints.txt --editable '.[$(EXTRAS)]'
	@touch $@

demo: $(READY)
	@$(BIN)/python -m demo

# There is one process more than two cores need, since these tests often wait for a server.
test: $(READY)
	$(BIN)/python -m pytest --numprocesses=3 --dist=loadfile $(ARGS)

test-quick: $(READY)
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile $(QUICK) -k 'not neo4j' $(ARGS)

test-extras: .venv-extras/.ready
	.venv-extras/bin/python -m pytest tests/extras $(ARGS)

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python -m reference
	cd clients/typescript && npm ci --silent
	$(BIN)/python -m reference.openapi | npm --prefix clients/typescript run --silent types

# One file serves every platform and Python. It holds names and versions, and no index's address.
constraints: $(READY)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

hotpotqa: $(READY)
	$(BIN)/python -m benchmarks.hotpotqa $(ARGS)
