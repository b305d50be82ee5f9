# Needs only Python 3.11 to 3.14. Each target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test samples

run: .venv/installed
	@$(BIN)/epcaw tour

# The tests check bounds, so they have compiled code of their own.
test: .venv/installed-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/epcaw compile
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile

# The picture of the page needs chromium.
samples: .venv/installed
	$(BIN)/pip install --disable-pip-version-check -q playwright
	$(BIN)/python docs/make_samples.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("epcaw-sim needs Python 3.11 to 3.14. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -q -e .
	@touch $@

.venv/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -q -e ".[test]"
	@touch $@ .venv/installed
