# Each target does its own set-up. ARGS goes to the program: make run ARGS="cases.csv --port 9000".
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: run test lint benchmark constraints chromium
.DELETE_ON_ERROR:

run: .venv/ready-to-run
	$(BIN)/python app.py $(ARGS)

# There is a process for each core already.
test: export OPENBLAS_NUM_THREADS = 1
test: .venv/ready-to-develop chromium build/axe.min.js
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: .venv/ready-to-develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 lint --error-on-warnings

benchmark: .venv/ready-to-develop chromium
	$(BIN)/python -m benchmarks $(ARGS)

# Pins the image's packages anew, keeping the pins that still fit. ARGS=--upgrade takes the latest of each.
constraints: | $(BIN)/pip
	$(BIN)/python -m pip install --quiet uv
	echo "psycopg[binary]" | $(BIN)/uv pip compile requirements.txt - --output-file constraints.txt $(ARGS) \
		--python-version 3.11 --python-platform x86_64-manylinux_2_36 --only-binary :all: \
		--quiet --no-header --no-annotate

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/ready-to-run: requirements.txt | $(BIN)/pip
	$(BIN)/python -m pip install --requirement requirements.txt
	touch $@

.venv/ready-to-develop: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@

# The one on PATH, or else Debian's, or else Playwright's own.
chromium: .venv/ready-to-develop
	@$(BIN)/python -c "from tests.browser.driver import CHROMIUM; raise SystemExit(not CHROMIUM)" \
		|| sh .ci/install-packages chromium-headless-shell \
		|| $(BIN)/python -m playwright install chromium

# Without npm, the accessibility tests are skipped.
build/axe.min.js:
	@command -v npm >/dev/null || sh .ci/install-packages npm || true
	-npm install --prefix build --no-save --no-audit --no-fund --ignore-scripts axe-core@4.14 \
		&& cp build/node_modules/axe-core/axe.min.js $@
