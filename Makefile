# Every target sets up what it needs, in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PACKAGES := api classify formats kernels pipelines

.PHONY: install demo test test-clusters lint bench clean

install: $(VENV)/.base

demo: install
	$(BIN)/compoundry demo

test: $(VENV)/.test
	$(BIN)/pytest -q

test-clusters:
	infra/test-clusters.sh

# mypy finds the folders under their installed name through a link.
lint: $(VENV)/.test $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p $(VENV)/typing/compoundry
	$(foreach name,$(PACKAGES),ln -sfn $(CURDIR)/$(name) $(VENV)/typing/compoundry/$(name);)
	cd $(VENV)/typing && ../bin/mypy --config-file $(CURDIR)/pyproject.toml \
		$(addprefix -p compoundry.,$(PACKAGES))

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(STAGES)

clean:
	rm -rf $(VENV) build dist *.egg-info

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv

INSTALL = $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable

$(VENV)/.base: pyproject.toml setup.py | $(BIN)/uv
	$(INSTALL) .
	touch $@

$(VENV)/.%: pyproject.toml setup.py | $(BIN)/uv
	$(INSTALL) '.[$*]'
	touch $@
