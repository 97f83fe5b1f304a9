"""What tests must know of the driver that they run on."""

from contextlib import closing
from functools import cache

from volumes.frame import camera_view
from volumes.gl.api import GL
from volumes.gl.contexts.opening import open_context
from volumes.gl.state import integer, text


@cache
def rounding():
    """How many times farther it may move a triangle's corner than a driver with 8 subpixel bits does.

    A bound on errors that come from that alone is multiplied by this.
    """
    with closing(open_context(headless=True)) as context, context.current():
        exact = "softpipe" in text(GL.GL_RENDERER)  # it reports 4 bits, but works in floats
        return 1 if exact else 2 ** max(8 - integer(GL.GL_SUBPIXEL_BITS), 0)


def trust_its_clipping(monkeypatch):
    """For tests of saved work. A volume that is cut to the view is neither kept nor counted in rounds."""
    monkeypatch.setattr(camera_view, "clips_first", lambda device: True)
