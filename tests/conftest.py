import gc
import os
import runpy
from functools import cache
from pathlib import Path

import pytest
import typer.main

import volumes as sv

# These hold here, and in the programs that tests start. So they come before NumPy is imported.
os.environ.setdefault("VOLUMES_CHECK_OPENGL", "1")  # each OpenGL call raises its own error
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on the cores of other tests
os.environ.setdefault("GALLIVM_PERF", "nopt")  # Mesa would take longer to tune a shader than tests run it

STARTUP = Path(__file__).parent / "support/startup"
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(STARTUP)]))
runpy.run_path(str(STARTUP / "sitecustomize.py"))

# Typer would build the same parser again for each of the hundreds of commands that tests run.
typer.main.get_command = cache(typer.main.get_command)


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests stay to the end, so no collection need look at them


@pytest.fixture(scope="session", autouse=True)
def machine_code():
    """Tests run the compiled kernels, whatever is on disk. `tests/compiling` holds Python equal to them."""
    from volumes.compiling import Policy, following

    with following(Policy.ALWAYS_WAIT):
        yield


@pytest.fixture(scope="session")
def renderer():
    with sv.Renderer(size=(480, 360), headless=True) as shared:
        yield shared


@pytest.fixture(scope="session")
def smaller():
    """A quarter of the pixels, for tests that draw often and whose bounds do not count pixels."""
    with sv.Renderer(size=(240, 180), headless=True) as shared:
        yield shared
