import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.driver import trust_its_clipping
from tests.support.output import messages
from tests.support.stages import floor, placed
from volumes.cache import IDLE_FRAMES
from volumes.gl.api import GL
from volumes.gl.contexts.opening import open_context
from volumes.gl.device import Device
from volumes.gl.state import integer, integers
from volumes.gl.targets import Target
from volumes.gl.textures import Image

SIZE = 96, 64


def box_scene():
    things = [sv.Object(creation.box(), placed((0, 1, 0))), sv.Object(floor(3))]
    return sv.Scene(things, [sv.PointLight((2, 5, 1))], sv.Camera((1, 3, 6), (0, 1, 0)))


def fresh_picture(scene):
    with sv.Renderer(SIZE, headless=True) as renderer:
        return renderer.render(scene, sv.Stencil())


def test_results_have_the_promised_shapes(renderer):
    scene = box_scene()
    scene.lights += [sv.PointLight((0, 9, 0), on=False)]
    picture, seen = renderer.render(scene, sv.Stencil()), renderer.visibility(scene, sv.Stencil())
    assert (picture.shape, picture.dtype, seen.shape, seen.dtype) == (
        (360, 480, 3),
        np.uint8,
        (2, 360, 480),
        np.float32,
    )
    assert np.isnan(seen[:, 0]).all() and np.nanmax(seen[0]) == 1 and np.nanmax(seen[1]) == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda scene: scene.objects[0].mesh.apply_scale(1.5),
        lambda scene: scene.objects[0].mesh.vertices.__setitem__(7, (1, 1, 1)),
        lambda scene: setattr(scene.objects[0].mesh.visual, "face_colors", (255, 0, 0)),
        lambda scene: scene.objects[0].transform.__setitem__((0, 3), 1),
        lambda scene: scene.lights[0].position.__setitem__(0, -2),
        lambda scene: setattr(scene.objects[0], "casts", False),
        lambda scene: scene.objects.pop(),
        lambda scene: scene.objects.clear(),
    ],
)
def test_changes_between_frames_show(change):
    scene = box_scene()
    with sv.Renderer(SIZE) as renderer:
        before = renderer.render(scene, sv.Stencil())
        change(scene)
        after = renderer.render(scene, sv.Stencil())
    assert (after != before).any() and (after == fresh_picture(scene)).all()


def test_antialiasing_softens_edges_and_nothing_else():
    with sv.Renderer(SIZE, samples=4) as renderer:
        smooth = renderer.render(box_scene(), sv.Stencil()).astype(int)
    with sv.Renderer((8 * SIZE[0], 8 * SIZE[1])) as renderer:
        fine = renderer.render(box_scene(), sv.Stencil())
    ideal = ((fine / 255) ** 2.2).reshape(SIZE[1], 8, SIZE[0], 8, 3).mean(axis=(1, 3)) ** (1 / 2.2) * 255
    assert ((smooth - ideal) ** 2).mean() < 0.3 * ((fresh_picture(box_scene()) - ideal) ** 2).mean()


def test_several_renderers_at_once_and_in_threads():
    expected = fresh_picture(box_scene())
    with sv.Renderer(SIZE) as first:
        with sv.Renderer((32, 32)) as second:
            first.draw(box_scene(), sv.ShadowMap())
            second.draw(box_scene(), sv.Stencil())
        assert (first.render(box_scene(), sv.Stencil()) == expected).all()
    with ThreadPoolExecutor(2) as threads:
        assert (np.array(list(threads.map(fresh_picture, [box_scene() for _ in range(4)]))) == expected).all()


def test_it_draws_in_the_callers_context_and_leaves_its_state():
    expected, context = fresh_picture(box_scene()), open_context(headless=True)
    with context.current():
        device = Device()
        target = Target(device, [Image(device, (200, 100), GL.GL_RGBA8)], None)  # it has no stencil
        target.clear((0, 1, 0, 1))
        GL.glViewport(10, 20, *SIZE)
        GL.glEnable(GL.GL_CULL_FACE)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glScissor(0, 0, 1, 1)
        GL.glDepthFunc(GL.GL_GREATER)
        GL.glStencilMask(3)
        GL.glActiveTexture(GL.GL_TEXTURE5)
        names = (
            GL.GL_CULL_FACE,
            GL.GL_SCISSOR_TEST,
            GL.GL_DEPTH_FUNC,
            GL.GL_STENCIL_WRITEMASK,
            GL.GL_ACTIVE_TEXTURE,
        )
        names += (
            GL.GL_DRAW_FRAMEBUFFER_BINDING,
            GL.GL_CURRENT_PROGRAM,
            GL.GL_VERTEX_ARRAY_BINDING,
            GL.GL_BLEND,
        )
        before = [*map(integer, names), integers(GL.GL_VIEWPORT, 4)]
        with sv.Renderer(SIZE) as renderer:
            renderer.draw(box_scene(), sv.Stencil())
        assert [*map(integer, names), integers(GL.GL_VIEWPORT, 4)] == before
        assert sum(map(GL.glIsTexture, range(1, 50))) == 1 and not any(map(GL.glIsBuffer, range(1, 50)))
        pixels = target.read()[..., :3]
    context.close()
    assert abs(pixels[16:80, 10:106].astype(int) - expected).max() <= 1
    assert (pixels[:16] == (0, 255, 0)).all()


@pytest.mark.parametrize("technique", [sv.Stencil(), sv.ShadowMap(size=64), sv.Blob(), sv.RayTraced()])
def test_moving_scenes_leak_no_gl_objects(technique, monkeypatch):
    trust_its_clipping(monkeypatch)  # or the box would change from one buffer to another
    scene, counts = box_scene(), []
    with sv.Renderer((16, 16)) as renderer:
        for step in range(4 * IDLE_FRAMES):
            scene.lights = [sv.PointLight((2, 5, step / 20))]
            scene.objects[0] = sv.Object(creation.box(), placed((step / 50, 1, 0)))
            renderer.draw(scene, technique)
            if (step + 1) % (2 * IDLE_FRAMES) == 0:
                gc.collect()
                counts.append(len(renderer._device._owned) - len(renderer._device._orphans))
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": (0, 5)}, "size"),
        ({"size": 7}, "size"),
        ({"size": (10**6, 5)}, "limit"),
        ({"samples": 0}, "samples"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(sv.InputError, match=cause):
        sv.Renderer(**options)


def test_misuse_is_named(renderer):
    with pytest.raises(sv.InputError, match="technique"):
        renderer.draw(box_scene(), sv.Stencil)
    with pytest.raises(sv.InputError, match="time"):
        renderer.draw(box_scene(), sv.Stencil(), time=float("nan"))
    closed = sv.Renderer(SIZE)
    closed.close()
    with pytest.raises(sv.GraphicsError, match="closed"):
        closed.draw(box_scene(), sv.Stencil())


@pytest.mark.skipif(sys.platform != "linux", reason="Mesa and EGL are switched off through their environment")
@pytest.mark.parametrize(
    "fault", [{"MESA_GL_VERSION_OVERRIDE": "2.1"}, {"__EGL_VENDOR_LIBRARY_FILENAMES": "none"}]
)
def test_a_machine_without_opengl_gets_one_message(fault, tmp_path):
    creation.box().export(tmp_path / "box.stl")
    command = [sys.executable, "-m", "volumes", "render", "box.stl", "-o", "box.png"]
    bare = {name: os.environ[name] for name in ("PYTHONPATH", "OPENBLAS_NUM_THREADS")}
    done = subprocess.run(command, env=bare | fault, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and len(messages(done.stderr)) == 1
    assert "OpenGL 3.3" in done.stderr and "install" in done.stderr


def test_silhouettes_load_no_graphics():
    program = (
        "import sys, trimesh, volumes as sv, volumes.flat\n"
        "sv.Caster(trimesh.creation.box()).silhouette(sv.PointLight((3, 4, 5)))\n"
        "sv.stage(trimesh.creation.box())\n"
        "print({'OpenGL', 'pyglet'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
