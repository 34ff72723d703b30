PYTHON ?= python3
# uv from the PATH if it is there; otherwise a private copy, so that Python is all one needs.
UV := $(or $(shell command -v uv),.uv/bin/uv)
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder

# Tests start many commands, and each would compile the whole source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install install-dev demo test test-slow test-scaled drill lint

install: $(UV)
	$(UV) sync --frozen --no-dev --inexact

install-dev: install
	$(UV) sync --frozen

demo: install
	$(BIN)/qrelsmith demo $(if $(PORT),--port $(PORT))

test: install-dev
	$(PYTEST) -m "not slow"

# The rest: browsers, real servers, real data, and walks over every route.
test-slow: install-dev
	$(PYTEST) -m slow

# Both on PostgreSQL and Redis, with real workers. The library and the demo use neither.
WITHOUT_SERVICES := qrelsmith benchmarks test_installing.py real_data/test_opensearch.py \
    $(patsubst %,browser/test_%.py,accessibility demo results)
# Autovacuum cannot see rows inside a test's transaction. It would record the tables as empty,
# and the plans for such tables can make a large test take an hour.
test-scaled: export AUTOVACUUM = off
test-scaled: install-dev
	tests/with_services.sh $(PYTEST) $(addprefix --ignore=tests/,$(WITHOUT_SERVICES))

# The short form. `python -m benchmarks.drill` is the whole.
drill: install-dev
	$(BIN)/python -m benchmarks.drill --short

# Loading the settings makes a data folder, which must not be the user's own.
lint: export QRELSMITH_DATA = .venv/scratch
lint: install-dev
	$(UV) lock --check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet 'uv>=0.8'
