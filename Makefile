PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIN := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--no-annotate --custom-compile-command "make requirements"

.PHONY: run test lint bench requirements programs

run: $(VENV)/.app
	$(BIN)/python app.py $(ARGS)

test: programs $(VENV)/.tools $(VENV)/axe
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.tools
	@test -f "$(TABLES)/manifest.json" || { echo "Give a folder with a manifest.json: make bench TABLES=FOLDER"; exit 1; }
	$(if $(findstring --interpret,$(ARGS))$(findstring --t-boost,$(ARGS)),$(BIN)/pip install --quiet -c tests/requirements.txt -e ".[slow-peers]")
	$(BIN)/python -m benchmarks.tables "$(TABLES)" --write $(ARGS)

requirements: | $(BIN)/python
	$(BIN)/pip install --quiet uv
	$(PIN) --extra test --extra bench -o tests/requirements.txt
	$(PIN) -c tests/requirements.txt --extra compare --extra team -o requirements.txt

# The programs that the tests drive. Each line names a package if its program is absent.
programs:
	@absent=$$( \
	    command -v chromedriver >/dev/null || echo chromium chromium-driver fonts-noto-cjk; \
	    command -v soffice >/dev/null || echo libreoffice-calc; \
	    command -v redis-server >/dev/null || echo redis-server; \
	    command -v npm >/dev/null || echo npm; \
	    command -v nginx >/dev/null || [ -x /usr/sbin/nginx ] || echo nginx-light; \
	    command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || echo postgresql); \
	[ -z "$$absent" ] \
	|| { [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq \
	    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$absent; } \
	|| { echo "The tests need more programs. On Debian: sudo apt-get install" $$absent; exit 1; }

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@

$(VENV)/.tools: tests/requirements.txt $(VENV)/.app
	$(BIN)/pip install --quiet --disable-pip-version-check -r tests/requirements.txt
	touch $@

$(VENV)/axe: | programs $(BIN)/python
	npm install --silent --no-save --no-package-lock --prefix $@ axe-core@4.14.1
