# run.py does the work, so that a machine without make takes the same path.
PYTHON ?= python3
VENV ?= .venv
export EBM_VENV := $(VENV)
BIN := $(VENV)/bin
PIN := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--no-annotate --custom-compile-command "make requirements"

.PHONY: run test lint install quick-install programs bench requirements

run:
	$(PYTHON) run.py $(ARGS)

test:
	$(PYTHON) run.py test $(ARGS)

lint install programs:
	$(PYTHON) run.py $@

# uv unpacks the packages in a fifth of pip's time. pip then checks them, and adds any that uv
# could not get, as it does not read pip's settings.
quick-install: | $(BIN)/python
	-$(BIN)/pip install --quiet uv && \
		$(BIN)/uv pip install --quiet --python $(BIN)/python -r tests/requirements.txt
	$(PYTHON) run.py install

bench: install
	@test -f "$(TABLES)/manifest.json" || { echo "Give a folder with a manifest.json: make bench TABLES=FOLDER"; exit 1; }
	$(BIN)/pip install --quiet -c tests/requirements.txt -e ".[slow-peers]"
	$(BIN)/python -m benchmarks.tables "$(TABLES)" --write $(ARGS)

requirements: | $(BIN)/python
	$(BIN)/pip install --quiet uv
	$(PIN) --extra test --extra bench -o tests/requirements.txt
	$(PIN) -c tests/requirements.txt --extra compare --extra team -o requirements.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
