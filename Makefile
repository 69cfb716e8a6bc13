PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/pip install --disable-pip-version-check --quiet -c constraints.txt

.PHONY: run install test lint lock

run: install
	$(BIN)/recsite serve --port $(PORT)

install: .venv/.installed

test: .venv/.installed-dev
	scripts/browser.sh
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. `make lock ARGS=--upgrade` moves to the newest versions.
lock:
	uv pip compile pyproject.toml requirements-dev.txt --all-extras --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o constraints.txt $(ARGS)

.venv/.installed: pyproject.toml requirements.txt constraints.txt
	@echo "Installing into .venv, which takes a minute the first time."
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(INSTALL) -e '.[published,dask,postgres]' -r requirements-dev.txt
	touch $@
