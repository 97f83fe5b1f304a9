"""The real command in a real window, driven as a user would drive it."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageGrab

import volumes as sv
from tests.support.display import virtual_display
from tests.support.output import messages
from volumes.frame.camera_view import CameraView
from volumes.gallery.lessons import LESSONS
from volumes.view.light_handles import handles
from volumes.view.navigation import fitted, place_of
from volumes.viewer.panel.layout import PANEL_WIDTH
from volumes.viewer.walking.body import RADIUS

PATIENCE = 90  # seconds: a cold start compiles kernels
COMMAND = [sys.executable, "-m", "volumes", "demo"]
TECHNIQUE_LIST, NEXT_BUTTON = (150, 162), (257, 22)  # beside a file's few lines of text
PLANAR_IN_LIST = 150, 291
ROOM = """
import trimesh
import volumes as sv
room = sv.Object(trimesh.creation.box(bounds=[(-2, 0, -2), (2, 3, 2)]))
scene = sv.Scene([room], [], sv.Camera((0, 1.6, 0), (0, 1.6, -1)), animations=[lambda time: None])
"""


@pytest.fixture(scope="module")
def screen():
    if not shutil.which("xdotool"):
        pytest.skip("xdotool is not installed")
    with virtual_display() as environment:
        yield environment


@pytest.fixture
def ring(tmp_path):
    trimesh.creation.torus(1, 0.35, 16, 8).export(tmp_path / "ring 100%s.stl")
    return tmp_path / "ring 100%s.stl"


class User:
    def __init__(self, environment, process):
        self.environment, self.process = environment, process
        self.window = self.until("a window", lambda: self.xdotool("search", "--name", "volumes:"))
        self.xdotool("windowfocus", "--sync", self.window)

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout.strip()

    def until(self, what, happened):
        deadline = time.monotonic() + PATIENCE
        while not (result := happened()):
            assert self.process.poll() is None, self.process.stderr.read()
            assert time.monotonic() < deadline, f"waited in vain for {what}"
            time.sleep(0.1)
        return result

    def sees_title(self, text):
        self.until(text, lambda: text in self.xdotool("getwindowname", self.window))

    def drag(self, start, end):
        self.xdotool("mousemove", "--window", self.window, *start, "mousedown", 1)
        self.xdotool("mousemove", "--window", self.window, *end, "mouseup", 1)

    def drop(self, path):
        command = [sys.executable, Path(__file__).parents[1] / "support/dropping.py", self.window, path]
        subprocess.run(command, env=self.environment, check=True, timeout=PATIENCE)

    def picture(self):
        shell = self.xdotool("getwindowgeometry", "--shell", self.window)
        x, y, width, height = (int(line.split("=")[1]) for line in shell.splitlines()[1:5])
        grabbed = ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.environment["DISPLAY"])
        return np.asarray(grabbed.convert("RGB"), int)

    def scene(self):
        """Between the title and the time bar."""
        return self.picture()[50:-50, PANEL_WIDTH:]

    def sees_scene(self, what, holds):
        self.until(what, lambda: holds(self.scene()))
        return self.scene()


def differing(a, b):
    return (abs(a - b).max(axis=2) > 12).mean()


def light_handle(path):
    scene, size = sv.load_scene(path), (640 - PANEL_WIDTH, 400)
    view = CameraView(fitted(scene.camera), size)
    return (place_of(view, handles(scene, view)[0].point) * size + (PANEL_WIDTH, 0)).astype(int)


@contextmanager
def running(environment, folder, *arguments, stdout=None):
    command = [*COMMAND, *map(str, arguments)]
    pipes = {"stdout": stdout, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, cwd=folder, text=True, **pipes) as process:
        try:
            yield User(environment, process)
        finally:
            process.kill()


def test_keys_a_panel_click_a_drag_a_drop_and_a_resize(screen, ring):
    with running(screen, ring.parent, ring.name, "--paused", "--size", "640x400", "--samples", "1") as user:
        user.sees_title("ring 100%s.stl | Stencil volumes")
        shadowed = user.sees_scene("a picture", lambda scene: scene.std() > 10)

        user.xdotool("key", "0")
        user.sees_title("No shadows")
        bare = user.sees_scene("the shadow to go", lambda scene: differing(scene, shadowed) > 0.01)
        assert (bare >= shadowed - 2).all()
        for key, title in (("2", "Spike"), ("4", "Blobs"), ("5", "Ray traced")):
            user.xdotool("key", key)
            user.sees_title(title)
        user.sees_scene("rays to agree with volumes", lambda scene: differing(scene, shadowed) < 0.003)

        closed = user.picture()[170:, :PANEL_WIDTH]
        user.drag(TECHNIQUE_LIST, TECHNIQUE_LIST)
        user.until("the list", lambda: differing(user.picture()[170:, :PANEL_WIDTH], closed) > 0.3)
        user.drag(PLANAR_IN_LIST, PLANAR_IN_LIST)
        user.sees_title("Planar shadows")
        user.xdotool("key", "1")
        user.sees_scene("the first picture, with time stopped", lambda scene: (scene == shadowed).all())

        user.drag((400, 300), (470, 320))
        user.sees_scene("the camera to orbit", lambda scene: differing(scene, shadowed) > 0.05)
        user.xdotool("key", "r")
        user.sees_scene("the view to be reset", lambda scene: (scene == shadowed).all())

        user.drag(light_handle(ring), (560, 60))
        user.sees_scene("the light to move", lambda scene: differing(scene, shadowed) > 0.05)
        user.xdotool("key", "r")
        user.sees_scene("the light to go back", lambda scene: (scene == shadowed).all())

        bad, good = ring.with_name("bad.stl"), ring.with_name("a good box.stl")
        bad.write_bytes(b"")
        user.drop(bad)
        told = user.sees_scene("a message", lambda scene: differing(scene[:60], shadowed[:60]) > 0.1)
        assert (told[-100:] == shadowed[-100:]).all()
        trimesh.creation.box().export(good)
        user.drop(good)
        user.sees_title(good.name)

        user.xdotool("windowsize", "--sync", user.window, 800, 480)
        user.sees_scene("the floor to fill the new corner", lambda scene: scene[-20:, -20:].min() > 30)
        user.xdotool("key", "F12")
        saved = ring.with_name("volumes.png")
        user.until("a screenshot", saved.exists)
        with Image.open(saved) as screenshot:
            assert screenshot.size == (800, 480) and np.asarray(screenshot)[-70, -10].min() > 30

        user.drag(NEXT_BUTTON, NEXT_BUTTON)
        user.sees_title(next(iter(LESSONS.values())).title)
        user.xdotool("key", "Escape", "Escape", "0")
        user.sees_title("No shadows")  # Esc did not quit
        user.xdotool("key", "ctrl+q")
        assert (user.process.wait(PATIENCE), user.process.stderr.read()) == (0, "")


OWN = """
import volumes as sv
class Mine(sv.Technique):
    def shadow(self, frame, light):
        return %s
"""


def test_a_users_technique_that_fails_at_first_is_taken_up_once_it_is_mended(screen, ring):
    own = ring.with_name("mine.py")
    own.write_text(OWN % "1 / 0")
    options = "--paused", "--size", "640x400", "--samples", "1", "--technique", "mine.py:Mine"
    with running(screen, ring.parent, ring.name, *options) as user:
        user.sees_title("Stencil volumes")
        own.write_text(OWN % "sv.ShadowTerm()")
        user.sees_title("| Mine")
        user.xdotool("key", "6")
        user.sees_title("Reference stencil")
        before = user.sees_scene("a picture", lambda scene: scene.std() > 10)
        user.drag((470, 300), (470, 300))
        user.sees_scene("a pixel's card", lambda scene: differing(scene[:80], before[:80]) > 0.3)


def test_a_window_without_opengl_3_3_gives_one_line(screen, ring):
    environment = {**screen, "MESA_GL_VERSION_OVERRIDE": "2.1", "LIBGL_ALWAYS_SOFTWARE": "1"}
    done = subprocess.run([*COMMAND, ring], env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1 and len(messages(done.stderr)) == 1 and "needs OpenGL 3.3" in done.stderr


def step_through_a_map(user):
    """Keys that come faster than pictures each step one pass."""

    def change(one, other):
        return differing(one[90:], other[90:])  # below the message

    user.xdotool("key", "3")
    user.sees_title("Shadow map")
    whole = user.scene()
    user.xdotool("key", "Down")
    ambient = user.sees_scene("the first pass", lambda scene: change(scene, whole) > 0.3)
    user.xdotool("key", "Up")
    user.sees_scene("the whole frame", lambda scene: change(scene, whole) < 0.1)
    user.xdotool("key", "--delay", 0, "Down", "Down")
    user.sees_scene("the map", lambda scene: min(change(scene, each) for each in (whole, ambient)) > 0.3)


def test_soft_shadows_a_light_resized_by_key_and_wheel_and_passes_by_fast_keys(screen, ring):
    with running(screen, ring.parent, ring.name, "--paused", "--size", "640x400", "--samples", "1") as user:
        user.sees_scene("a picture", lambda scene: scene.std() > 10)

        def soft_pixels(scene):
            """Those below the message that are a little darker or lighter than at first."""
            return (abs(scene - hard)[90:].max(axis=2) > 3).sum()

        hard = user.scene()
        user.xdotool("key", "7")
        user.sees_title("Soft shadow volumes")
        narrow = soft_pixels(user.sees_scene("a penumbra", lambda scene: soft_pixels(scene) > 300))
        user.xdotool("type", "]]]]]")
        user.sees_scene("a wider one", lambda scene: soft_pixels(scene) > 1.8 * narrow)
        user.xdotool("mousemove", "--window", user.window, *light_handle(ring))
        user.xdotool("click", "--repeat", 22, "--delay", 5, 5)  # button 5 is the wheel, downwards
        user.xdotool("mousemove", "--window", user.window, 100, 380)  # away from the tooltip
        user.sees_scene("a hard shadow again", lambda scene: soft_pixels(scene) < narrow / 3)
        step_through_a_map(user)


def test_on_a_new_install_the_window_answers_while_soft_shadows_compile(screen, tmp_path):
    cold = screen | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    with running(cold, tmp_path, "soft", "-t", "soft", "--paused") as user:
        user.sees_title("Stencil volumes")  # in place of the soft ones
        user.xdotool("key", "4")
        user.sees_title("Blobs")
        user.xdotool("key", "ctrl+q")
        assert user.process.wait(PATIENCE) == 0 and not user.process.stderr.read()


def test_walking_with_a_torch_into_a_wall_and_looking_round(screen, tmp_path):
    (tmp_path / "room.py").write_text(ROOM)
    arguments = "room.py", "--size", "640x400", "--samples", "1", "--ambient", "0"
    with running(screen, tmp_path, *arguments, stdout=subprocess.PIPE) as user:

        def camera():
            """Its eye and its heading, from the command that the viewer prints."""
            user.xdotool("key", "ctrl+c")
            words = user.process.stdout.readline().split()
            flags = {"--eye": "0,1.6,0"} | dict(pairwise(words))
            eye, target = (np.array(flags[flag].split(","), float) for flag in ("--eye", "--target"))
            return eye, (target - eye) / np.linalg.norm(target - eye)

        user.sees_scene("the dark", lambda scene: scene[100:].max() < 5)
        user.xdotool("key", "y")
        user.sees_scene("the torch", lambda scene: scene[150, 165].min() > 100)
        user.xdotool("key", "F2")
        user.sees_scene("a hint", lambda scene: (scene[:60, :, 0] - scene[:60, :, 2] > 100).any())

        user.xdotool("keydown", "w")
        user.until("the far wall", lambda: camera()[0] == pytest.approx((0, 1.6, 1.6 * RADIUS - 2), abs=1e-3))
        user.xdotool("keydown", "d")
        corner = pytest.approx((2 - 1.6 * RADIUS, 1.6, 1.6 * RADIUS - 2), abs=1e-3)
        user.until("the corner", lambda: camera()[0] == corner)
        user.xdotool("keyup", "w", "keyup", "d")
        # More than one move, since pyglet drops the first after it takes the mouse.
        left = "mousemove_relative", "--", -50, 0
        user.until("a turn to the left", lambda: user.xdotool(*left) or camera()[1][0] < -0.2)
        user.sees_scene("the torch to come along", lambda scene: scene[150:250].max() > 150)
        user.xdotool("click", 1)
        user.until(
            "a probe of the middle",
            lambda: user.xdotool("key", "ctrl+c") or "--probe 0.50" in user.process.stdout.readline(),
        )

        user.xdotool("key", "Escape")
        user.until(
            "the mouse to be free",
            lambda: "x:5 " in user.xdotool("mousemove", 5, 5, "sleep", 0.3, "getmouselocation"),
        )
        user.xdotool("key", "3", "r")
        user.sees_title("Shadow map")
        user.until("the start", lambda: camera()[0] == pytest.approx((0, 1.6, 0)))
