import pytest

import volumes as sv
from volumes.compiling import Policy, following


@pytest.fixture(scope="session", autouse=True)
def machine_code():
    """Tests run the compiled kernels, whatever is on disk. `tests/compiling` holds Python equal to them."""
    with following(Policy.ALWAYS_WAIT):
        yield


@pytest.fixture(scope="session")
def renderer():
    with sv.Renderer(size=(480, 360), headless=True) as shared:
        yield shared
