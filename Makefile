PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup serve test

setup: .venv/installed

serve: setup
	$(BIN)/gpface serve

test: setup
	$(BIN)/pytest

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gpface needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable '.[test]'
	touch $@
