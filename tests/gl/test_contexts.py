import subprocess
import sys

import pytest

from tests.support.display import virtual_display

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="EGL's picture is the truth, under Xvfb")

START = """
import gc
import pyglet
import trimesh
import volumes as sv
from volumes.gl.contexts import opening
from volumes.gl.api import platform
from OpenGL import GL

scene = sv.stage(trimesh.creation.box())

def picture(renderer):
    return renderer.render(scene, sv.Stencil()).tobytes()

with sv.Renderer((64, 48), samples=4) as renderer:
    expected = picture(renderer)
opening.HAS_EGL = {has_egl}
"""

ALONE = """
first, second = (sv.Renderer((64, 48), samples=4) for _ in range(2))
assert not first._context.callers and not second._context.callers
assert picture(first) == picture(second) == picture(first) == expected
first.close()
assert picture(second) == expected
second.close()
with sv.Renderer((64, 48), samples=4) as third:
    assert not third._context.callers and picture(third) == expected
forgotten = sv.Renderer((8, 8))._context._window
gc.collect()
assert forgotten.context is None and not pyglet.app.windows
window = pyglet.window.Window(64, 48)
assert sv.Renderer()._context.callers
window.close()
"""

BESIDE_A_WINDOW = """
window = pyglet.window.Window(64, 48)
handle = platform.GetCurrentContext()
with sv.Renderer((64, 48), samples=4, headless=True) as renderer:
    assert picture(renderer) == expected
    assert platform.GetCurrentContext() == handle and set(pyglet.app.windows) == {window}
assert platform.GetCurrentContext() == handle and pyglet.gl.current_context is window.context
with sv.Renderer((64, 48), samples=4) as renderer:
    assert renderer._context.callers and picture(renderer) == expected
pyglet.shapes.Rectangle(0, 0, 64, 48, (255, 0, 0)).draw()
assert bytes(GL.glReadPixels(9, 9, 1, 1, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE))[:3] == bytes([255, 0, 0])
"""

# A context that is current without pyglet's knowledge, as one from GLFW or Qt would be.
BESIDE_ANOTHER_TOOLKIT = """
window = pyglet.window.Window(64, 48)
handle, pyglet.gl.current_context = platform.GetCurrentContext(), None
with sv.Renderer((64, 48), samples=4, headless=True) as renderer:
    assert platform.GetCurrentContext() == handle
    assert picture(renderer) == expected
    assert platform.GetCurrentContext() == handle
assert platform.GetCurrentContext() == handle
"""

# A forked child is told to spawn, and leaves its parent drawing.
FORK = """
import os, signal
def refused(draw):
    try:
        draw()
    except sv.GraphicsError as error:
        return "spawn" in str(error)

own, forgotten = (sv.Renderer((64, 48), samples=4, headless=True) for _ in range(2))
window = pyglet.window.Window(64, 48)
inherited = [own, sv.Renderer((64, 48), samples=4)]
assert picture(forgotten) == expected and all(picture(renderer) == expected for renderer in inherited)
if not os.fork():
    signal.alarm(60)
    good = refused(sv.Renderer) and all(refused(lambda: picture(renderer)) for renderer in inherited)
    for renderer in inherited:
        renderer.close()
    del forgotten
    gc.collect()
    os._exit(0 if good else 1)
assert os.wait()[1] == 0 and all(picture(renderer) == expected for renderer in inherited)
"""


@pytest.fixture(scope="module")
def display():
    with virtual_display() as env:
        yield env


def run(script, env):
    return subprocess.run(
        [sys.executable, "-c", script], env=env, capture_output=True, text=True, timeout=200
    )


@pytest.mark.parametrize("has_egl", [False, True], ids=["hidden windows", "EGL"])
def test_own_contexts_draw_alike_and_disturb_no_other_even_in_a_fork(display, has_egl):
    start = START.format(has_egl=has_egl) + ("" if has_egl else ALONE)
    done = run(start + BESIDE_A_WINDOW + BESIDE_ANOTHER_TOOLKIT + FORK, display)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr


def test_a_hidden_window_on_an_old_driver_gets_one_message(display):
    script = "from volumes.gl.contexts.windows import HiddenWindowContext; HiddenWindowContext()"
    done = run(script, display | {"MESA_GL_VERSION_OVERRIDE": "2.1"})
    assert "GraphicsError: drawing needs OpenGL 3.3" in done.stderr.splitlines()[-1]


# The hook does what pyglet/app/cocoa.py does on import.
SIGNALS = """
import signal, sys
from volumes.gl.contexts.windows import HiddenWindowContext

taken = []
def take(event, arguments):
    if event == "import" and arguments[0] == "pyglet.app.base":
        taken.extend(signal.signal(number, print) for number in (signal.SIGINT, signal.SIGTERM))

sys.addaudithook(take)
HiddenWindowContext()
assert [signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)] == taken
"""


def test_a_hidden_window_gives_back_the_signals_that_pyglet_takes(display):
    done = run(SIGNALS, display)
    assert done.returncode == 0, done.stderr


def test_egl_1_4_is_enough_for_a_forward_compatible_context(monkeypatch):
    from volumes.gl.api import GL
    from volumes.gl.contexts.egl import EGL, EglContext
    from volumes.gl.state import integer

    def create(display, config, share, attributes, real=EGL.eglCreateContext):
        # All that EGL_KHR_create_context defines.
        assert set(attributes[:-1:2]) <= {0x3098, 0x30FB, 0x30FC, 0x30FD, 0x31BD}
        return real(display, config, share, attributes)

    monkeypatch.setattr(EGL, "eglCreateContext", create)
    with EglContext().current():
        assert integer(GL.GL_CONTEXT_FLAGS) & GL.GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT
