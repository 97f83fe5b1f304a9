# Each target sets up what it needs: a virtual environment, and Mesa where that is missing.
PYTHON ?= python3
OGRE_BASE_PYTHON ?= python3.12
BIN := .venv/bin

.PHONY: demo test test-softpipe test-swiftshader lint bench figures

demo: .venv/.product
	@sh scripts/system-packages.sh draw
	$(BIN)/volumes demo

# Tests start many programs, which need bytecode to start quickly. Some machines never write it by themselves.
test: .venv/.test
	@sh scripts/system-packages.sh test
	@$(BIN)/python -m compileall -q volumes
	$(BIN)/pytest -q -n auto --dist worksteal

# Some image tests again, on Mesa's plain OpenGL 3.3 driver. It is slow, and has no antialiasing.
test-softpipe: .venv/.test
	@sh scripts/system-packages.sh draw
	LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=softpipe $(BIN)/pytest -q \
		tests/techniques/test_stencil.py tests/render/test_lights.py tests/render/test_own_renderer.py \
		tests/render/test_maps.py \
		-k 'every_kind_of_pass or zpass_fails or inside_a_room or an_orthographic_camera or throw_their_picture or (stencil_agrees and through)'

# The image tests again, on a rasteriser that shares no code with Mesa's. Left out are those that need geometry
# shaders, and those that need its multisampling to agree with a shifted view at every sample.
NO_GEOMETRY_STAGE := geometry_shader or geometry-shader
ROUNDED_SAMPLES := both_kinds_of_antialiasing or as_smooth_as_the_stencil or (no_light_leaks and soft)
test-swiftshader: .venv/.test
	@sh scripts/system-packages.sh swiftshader
	sh scripts/on-swiftshader.sh $(BIN)/pytest -q -n auto --dist worksteal \
		tests/techniques tests/render tests/frame tests/gl/test_rasteriser.py \
		-k 'not ($(NO_GEOMETRY_STAGE) or $(ROUNDED_SAMPLES))'

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m tests.check_types
	$(BIN)/lint-imports

bench: .venv/.bench .venv-ogre/.ready
	@sh scripts/system-packages.sh test
	$(BIN)/python -m benchmarks

figures: .venv/.bench .venv/.test
	@sh scripts/system-packages.sh test
	$(BIN)/python -m docs.figures

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Python 3.11 or later is needed. Name one, as in: make demo PYTHON=python3.12' >&2; exit 1; }
	$(PYTHON) -m venv .venv

# OGRE's wheels need Python 3.12, so it has an environment of its own.
.venv-ogre/.ready:
	$(OGRE_BASE_PYTHON) -m venv .venv-ogre
	.venv-ogre/bin/pip install --quiet ogre-python numpy
	@touch $@

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
