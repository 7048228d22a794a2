PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The ROS wheels find their libraries through these. A sourced ROS installation, or a parent
# process in another venv, would make ours load the wrong ones.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE LD_LIBRARY_PATH PYTHONPATH AMENT_PREFIX_PATH
# Each of the tests' many processes would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

DEV := $(VENV)/.installed $(VENV)/.dev
# Without npm, the test that reads a bag with Foxglove's libraries is skipped.
FOXGLOVE := $(if $(shell command -v npm),test/tank_trials/bags/foxglove/node_modules)

.PHONY: demo test quick python-test firmware-test lint format validate bench docs lock clean

demo: $(VENV)/.installed
	$(BIN)/neuromast run plume

test:
	$(MAKE) --no-print-directory --jobs 3 firmware-test lint python-test
	@$(MAKE) --no-print-directory -C firmware skipped

# The methods, the guard, the readers and the manual. None needs a solved flow or training.
QUICK := test/test_docs.py test/neuromast_core/test_tables.py test/neuromast_core/test_yaml_files.py \
	test/carl_nav/survey test/carl_nav/sim/test_plant.py test/carl_nav/test_episodes.py \
	test/carl_nav/test_navigator.py test/carl_nav/test_pitot.py \
	test/flow_fields/test_importers.py test/flow_fields/test_stored.py \
	test/flow_observer/test_compensation.py test/flow_observer/test_controller.py \
	test/flow_observer/test_sensing.py test/seamour_gait/devices test/seamour_gait/test_player.py \
	test/seamour_gait/test_strokes.py test/whisker_perception/test_tunnel.py \
	test/tank_trials/bags/test_reader.py test/tank_trials/graph
quick: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --cache-dir .import_cache
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal $(QUICK)

python-test: $(DEV) $(FOXGLOVE)
	$(BIN)/pytest --numprocesses 2 --dist worksteal

firmware-test:
	$(MAKE) -C firmware test

# mypy yields to the tests, some of which run in real time.
lint: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --cache-dir .import_cache
	nice -n 19 $(BIN)/mypy

format: $(VENV)/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

validate: $(VENV)/.installed
	$(BIN)/python bench/lattice_validate.py

bench: $(DEV) $(VENV)/.peers
	$(BIN)/python bench/speed.py

docs: $(VENV)/.installed
	$(BIN)/python -m tank_trials.reference > docs/reference.md

# Needs uv. Keeps the present versions where it can; add UPGRADE=--upgrade to move them.
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header \
	--no-annotate $(UPGRADE)
lock:
	$(LOCK) --all-extras --output-file requirements/dev.txt
	sed -i -E '/^(cuda-|nvidia-|triton)/d' requirements/dev.txt
	$(LOCK) --constraints requirements/dev.txt --output-file requirements/demo.txt
	$(LOCK) --extra pi --constraints requirements/dev.txt --output-file requirements/pi.txt
	sed -i -E '/^(ros-|empy|lark|setuptools)/d' requirements/pi.txt

clean:
	rm -rf $(VENV) build dist

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# pip would compile on one core, and the libraries' own tests too.
$(VENV)/.locked: requirements/demo.txt | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --no-deps --requirement $<
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ $(VENV)/lib || true  # some are for a newer Python
	touch $@

# Python and config/ are used in place. Messages and entry points are built, in about a minute.
$(VENV)/.installed: $(wildcard msg/* srv/* launch/*.py) CMakeLists.txt setup.py setup.cfg | $(VENV)/.locked
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# The lock leaves out CUDA, so that pip adds it only for a build of torch that asks for it.
$(VENV)/.dev: requirements/dev.txt | $(VENV)/.locked
	$(BIN)/pip install --quiet --no-compile --requirement $<
	touch $@

%/node_modules: %/package-lock.json
	npm ci --prefix $* --ignore-scripts --no-audit --no-fund

$(VENV)/.peers: bench/requirements.txt | $(VENV)/.dev
	$(BIN)/pip install --quiet --requirement $<
	touch $@
