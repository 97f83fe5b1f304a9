import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import volumes as sv
from tests.support import oracle, rays
from tests.support.display import virtual_display
from tests.support.stages import placed, world_meshes

DEMOS = Path(__file__).parents[2] / "demos"
CAMERA = sv.Camera((0, 4, 8), (0, 0, 0), near=0.5)


def assert_shows_true_shadows(pixels, objects, lamp):
    """The demos draw shadow with a red of 0.1, and the background with none."""
    truth = oracle.truth_for(world_meshes(sv.Scene(objects, [], CAMERA)), lamp, CAMERA, pixels.shape[1::-1])
    assert (truth == 0).mean() > 0.03
    oracle.assert_exact(np.where(pixels[..., 0] > 0, pixels[..., 0] > 27, np.nan), truth)


LAST_FRAME = """
import pickle, sys, pyglet
from OpenGL import GL

def keep(window):
    pixels = bytes(GL.glReadPixels(0, 0, *window.get_framebuffer_size(), GL.GL_RGB, GL.GL_UNSIGNED_BYTE))
    pickle.dump((pixels, demo["batch"].objects, demo["lamp"]), open("frame", "wb"))

demo, sys.argv[1:] = {"__name__": "__main__", "__file__": sys.argv[1]}, ["--frames", "4"]
pyglet.window.Window.flip = keep
exec(compile(open(demo["__file__"], "rb").read(), demo["__file__"], "exec"), demo)
"""


def test_the_pyopengl_demo_agrees_with_rays_in_its_window(tmp_path):
    with virtual_display() as env:
        command = [sys.executable, "-c", LAST_FRAME, DEMOS / "own_pyopengl.py"]
        subprocess.run(command, cwd=tmp_path, env=env, check=True, timeout=200)
    pixels, objects, lamp = pickle.loads((tmp_path / "frame").read_bytes())
    assert_shows_true_shadows(np.frombuffer(pixels, np.uint8).reshape(500, 800, 3)[::-1], objects, lamp)


def test_the_moderngl_demo_agrees_with_rays(tmp_path):
    pytest.importorskip("moderngl")
    script = f"import pickle, runpy; d = runpy.run_path({str(DEMOS / 'own_moderngl.py')!r}); "
    script += "pickle.dump((d['batch'].objects, d['lamp']), open('scene', 'wb'))"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=200)
    with Image.open(tmp_path / "own_moderngl.png") as picture:
        assert_shows_true_shadows(np.asarray(picture), *pickle.loads((tmp_path / "scene").read_bytes()))


def test_the_hiding_places_agree_with_rays(capsys):
    demo = runpy.run_path(DEMOS / "in_shadow.py")
    demo["cart"].transform = placed((3, 0.5, 0))
    triangles = np.concatenate([mesh.triangles for mesh in world_meshes(demo["scene"])])
    # The border of a shadow is in it: a point is hidden if one very close to it is.
    nudges = [(x * 1e-7, 1e-9, z * 1e-7) for x in (-1.3, 0.1, 1.1) for z in (-1, 0.03, 1)]
    ground, lamp = demo["ground"].reshape(-1, 3), demo["lamp"].homogeneous
    truth = np.any([rays.blocked(triangles, ground + nudge, lamp) for nudge in nudges], axis=0)
    # The feet of the sides that face the lamp are on a lit surface.
    x, _, z = ground.T
    truth &= ~(
        ((z == -2.5) & (abs(x + 2.5) <= 2))
        | ((z == -0.5) & (abs(x - 3) <= 0.5))
        | ((x == 2.5) & (abs(z) <= 0.5))
        | ((x == -0.5) & (abs(z + 2) <= 0.5))
    )
    assert truth.sum() > 100 and np.array_equal(demo["hidden"].ravel(), truth)
    assert capsys.readouterr().out.endswith("Behind the cart: hidden\n")
