# Each target first builds .venv, once. Choose the interpreter with, say, `make run PYTHON=python3.12`.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lab figures

run: $(READY)
	$(BIN)/plainlab run --profile sample

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup

# Working copies, so that saving never touches the published notebooks.
lab: $(READY)
	$(BIN)/plainlab init work
	cd work && ../$(BIN)/jupyter lab

figures: $(READY)
	$(BIN)/plainlab run --profile full
	$(BIN)/plainlab publish

$(READY): constraints.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' || { \
		echo "plainlab needs Python 3.11, 3.12 or 3.13, and $(PYTHON) is not one of them." \
			"Name one, as in: make run PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[cluster,dev]"
	touch $@
