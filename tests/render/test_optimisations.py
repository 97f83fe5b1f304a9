"""No optimisation changes the picture, and each does save something."""

import re
from unittest.mock import patch

import numpy as np
import pytest
from attrs import asdict
from trimesh import creation, util

import volumes as sv
from tests.support.driver import rounding, trust_its_clipping
from tests.support.meshes import awkward_meshes, raw
from tests.support.opengl import counted_calls
from tests.support.painting import headless
from tests.support.stages import card, floor, placed
from volumes.compiling.kernels import Kernel
from volumes.frame.optimisations import OPTIMISATIONS
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.state import answer
from volumes.techniques.stencil import optimized, rounds

SIZE = 240, 180
MESHES = awkward_meshes(np.random.default_rng(1))


def busy_scene():
    ball = creation.icosphere(2, 0.5)
    things = [sv.Object(ball, placed((x, 0.8, z))) for x in (-14, -2, 0, 2) for z in (-2, 1.5)]
    things += [
        sv.Object(MESHES["torus"], placed((0, 1.7, 0), (-1, 1, 1))),
        sv.Object(creation.icosphere(5), placed((-3.5, 1, 1), (1, -0.6, 1.2))),  # partly off screen
        sv.Object(MESHES["leaves"], placed((3, 2, -1))),
        sv.Object(creation.box((1, 0.2, 1)), placed((1, 5, 4))),  # shades the camera
        sv.Object(floor(3), [placed((x, 0, z)) for x in (-3, 3, 9) for z in (-9, -3, 3)], casts=False),
    ]
    lights = [
        sv.PointLight((2, 7, 1), intensity=0.6, shadow_intensity=0.8),
        sv.DirectionalLight((0.4, -1, -0.2), color=(0.2, 0.3, 0.5)),
    ]
    return sv.Scene(things, lights, sv.Camera((0, 3, 7), (0, 0.8, 0)))


def pictures(disable):
    scene = busy_scene()
    with sv.Renderer(SIZE, disable=disable) as renderer:
        drawn = []
        for technique in (
            sv.Stencil(),
            sv.Stencil("zfail"),
            sv.Stencil(length=2),
            sv.Stencil(spike=True),
            sv.Stencil(),
        ):
            drawn.append(renderer.render(scene, technique))
            scene.objects[2].transform[1, 3] += 0.1
            scene.camera.eye += (0.05, 0, 0)
        return np.array(drawn, int)


@pytest.fixture(scope="module")
def usual():
    return pictures(())


@pytest.mark.parametrize("disable", [*OPTIMISATIONS, tuple(OPTIMISATIONS)])
def test_the_picture_is_the_same_without(usual, disable):
    # Summing in one pass rounds once, not twice; and a shadow's edge may round to the next pixel.
    assert (abs(pictures(disable) - usual).max(axis=3) > 2).mean() < 2e-4 * rounding()


def test_a_coarse_mesh_has_room_for_every_varying_and_every_uniform_that_is_handed_on():
    random, mesh = np.random.default_rng(0), creation.box()
    mesh.visual.vertex_colors = random.integers(150, 256, (8, 4))
    mesh.vertex_attributes |= {f"uv{n}": random.random((8, 2)) for n in range(4)}
    mesh.vertex_attributes["tangent"] = np.tile([0.6, 0, 0.8, 1], (8, 1))
    texture = sv.Texture(random.integers(200, 256, (4, 4, 4), np.uint8))
    stages = [sv.TextureStage(texture, coordinates=n) for n in (0, 1, 2, 3, "coord", "sphere-local")]
    maps = {"textures": stages, "normal_texture": texture, "occlusion_texture": texture}
    shares = dict.fromkeys(["metallic", "roughness", "normal_scale", "occlusion_strength", "ambient"], 0.6)
    glass = {"emissive": (0.1, 0, 0), "transmission": (0.2, 0.3, 0.1), "alpha_cutoff": 0.1}
    scene = sv.Scene(
        [sv.Object(mesh, material=sv.Material((0.9, 0.8, 0.7), **maps, **shares, **glass))],
        [sv.PointLight((1, 3, 2), color=(1, 0.9, 0.8), intensity=2)],
        sv.Camera((1, 1, 2), (0, 0, 0)),
        environment=sv.EnvironmentLight((0.5, 0.6, 0.9), ground=(0.3, 0.2, 0.1)),
    )
    with sv.Renderer((64, 48)) as usual, sv.Renderer((64, 48), disable="constants") as plain:
        picture = usual.render(scene).astype(int)
        assert abs(picture - plain.render(scene)).max() <= 1 < picture.std(axis=(0, 1)).min()


def leafy_scene():
    scene = busy_scene()
    holes = sv.Texture(np.uint8([[[255] * 4, [0] * 4]]))
    scene.objects.append(sv.Object(card(1, 3), material=sv.Material(textures=[holes], alpha_cutoff=0.5)))
    return scene


def lamp_behind_a_wall():
    wall = sv.Object(creation.box((20, 20, 0.2)), casts=False)
    hidden = [sv.Object(creation.box(), placed((0, y, -4))) for y in (0, -1.5)]
    lamps = [sv.PointLight((0, 2, -4), radius=3.5), sv.PointLight((0, 0, 1), radius=3, shadows=False)]
    return sv.Scene([wall, *hidden], lamps, sv.Camera((0, 0, 0.3), (0, 0, 0)))


def small_lamps():
    lamps = [sv.PointLight((x, 1, 0), radius=1.5) for x in (-2, 2)]
    return sv.Scene([sv.Object(floor(9))], lamps, sv.Camera((0, 5, 7), (0, 0, 0)))


def slab_over_a_ledge():
    """Its volume would go on below the ledge, where nothing is."""
    things = [sv.Object(creation.box((2, 0.1, 2)), placed((0, 1, 0))), sv.Object(floor(1.5), casts=False)]
    return sv.Scene(things, [sv.DirectionalLight((0, -1, 0))], sv.Camera((1, 2, 9), (0, 0, 0)))


def balls_under_a_roof():
    parts = [
        creation.icosphere(1, 0.3).apply_translation((x, 1, z)) for x in range(-2, 3) for z in range(-2, 3)
    ]
    level = util.concatenate([creation.box((9, 0.1, 9), placed((0, 3, 0))), *parts])
    things = [sv.Object(level), sv.Object(floor(9), casts=False)]
    return sv.Scene(things, [sv.PointLight((0, 12, 0))], sv.Camera((0, 2, 9), (0, 0.5, 0)))


def work(figure, scene, technique, disable):
    """What a second frame does, counted by the renderer, by the driver, and at the calls between them."""
    with headless(), sv.Renderer(SIZE, disable=disable) as renderer:
        with counted_calls() as first_calls, spying_on(Kernel, "in_python") as in_python:
            renderer.render(scene, technique)
        if figure == "fragments":  # only then, as Mesa compiles each shader again to count them
            GL.glGenQueries(1, query := np.zeros(1, np.uint32))
            GL.glBeginQuery(GL.GL_SAMPLES_PASSED, int(query[0]))
            renderer.render(scene, technique)
            GL.glEndQuery(GL.GL_SAMPLES_PASSED)
            return answer(GL.glGetQueryObjectiv, int(query[0]), GL.GL_QUERY_RESULT)
        with counted_calls() as calls:
            renderer.render(scene, technique)
        figures = asdict(renderer.stats) | {
            "kernels run as Python": in_python.call_count,
            "uniforms": first_calls["glGetActiveUniform"],
            "draw calls": sum(n for name, n in calls.items() if re.match("gl(Multi)?Draw[AE]", name)),
        }
        return figures[figure]


def spying_on(owner, name):
    return patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


SHORT, ZPASS = sv.Stencil("zfail", length=2), sv.Stencil("zpass")
SAVINGS = {
    "tuned": ("kernels run as Python", busy_scene, SHORT),
    "reuse": ("uploaded_bytes", busy_scene, SHORT),
    "instancing": ("draw calls", busy_scene, SHORT),
    "single-pass": ("triangles", busy_scene, SHORT),
    "constants": ("uniforms", busy_scene, SHORT),
    "scissor": ("fragments", small_lamps, "stencil"),
    "depth-first": ("shadow_triangles", lamp_behind_a_wall, "stencil"),
    "backfaces": ("fragments", busy_scene, "none"),
    "chunks": ("triangles", busy_scene, SHORT),
    "outside": ("shadow_triangles", busy_scene, SHORT),
    "fans": ("shadow_triangles", busy_scene, SHORT),
    "cull": ("shadow_triangles", busy_scene, SHORT),
    "clamp": ("fragments", slab_over_a_ledge, ZPASS),
    "components": ("shadow_triangles", balls_under_a_roof, "stencil"),
    "handover": ("shadow_triangles", leafy_scene, "stencil"),
    "reach": ("shadowed_receivers", busy_scene, SHORT),
}


@pytest.mark.parametrize("name", OPTIMISATIONS)
def test_it_saves_work(name, monkeypatch):
    trust_its_clipping(monkeypatch)
    monkeypatch.setattr(Device, "is_software", True)
    # These two wait for a scene that is too heavy for a quick test.
    if name == "handover":
        monkeypatch.setattr(optimized, "MANY_TRIANGLES", 100)
    if name == "components":
        monkeypatch.setattr(rounds, "LEAST_RATIO", 0)
        monkeypatch.setattr(rounds, "REST", 0)
    figure, make, technique = SAVINGS[name]
    assert work(figure, make(), technique, ()) < work(figure, make(), technique, name)


def test_a_still_light_over_still_casters_rebuilds_and_uploads_nothing(renderer, monkeypatch):
    trust_its_clipping(monkeypatch)
    scene = busy_scene()
    renderer.draw(scene, sv.Stencil())
    scene.camera.eye += 0.01
    renderer.draw(scene, sv.Stencil())
    stats = renderer.stats
    assert (
        stats.uploaded_bytes
        == stats.silhouette_seconds
        == stats.extrusion_seconds
        == 0
        < stats.shadow_triangles
    )


def test_instances_share_their_prepared_mesh(renderer):
    def first_upload(count):
        ball = creation.icosphere(3)
        things = [sv.Object(ball, placed((x, 0, 0))) for x in range(count)]
        renderer.draw(sv.Scene(things, [], sv.Camera((0, 0, 9), (0, 0, 0))), sv.Stencil())
        return renderer.stats.uploaded_bytes

    assert first_upload(50) < 1.1 * first_upload(1)


def test_an_unknown_saving_is_refused():
    with pytest.raises(sv.InputError, match="turbo"):
        sv.Renderer(disable=["turbo"])


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(
    "eye", [(0, 3, 7), (0.3, 1, 0.5), (2.02, 1, 0)], ids=["outside", "among", "in a ball"]
)
def test_the_far_sides_of_solids_in_one_large_mesh_are_never_missed(eye, mirror):
    """Beside them are a ball that is wound inwards, a bowl, and a room around all."""
    ball = creation.icosphere(4, 0.4)
    parts = [ball.copy().apply_translation((x, 1, z)) for x in (-2, 2) for z in (-2, 0)]
    parts += [
        raw(ball.vertices + np.array((0, 1, -1)), ball.faces[:, ::-1]),
        MESHES["bowl"],
        creation.box((30, 30, 30)),
    ]
    thing = sv.Object(util.concatenate(parts), placed(scale=(mirror, 1, 1)))
    scene = sv.Scene([thing], [sv.PointLight((1, 5, 3))], sv.Camera(eye, (0, 1, -2), fov=80, near=0.1))
    drawn = []
    for disable in (), "backfaces":
        with sv.Renderer(SIZE, disable=disable) as renderer:
            drawn.append(renderer.render(scene, "none").astype(int))
    assert (abs(drawn[0] - drawn[1]).max(axis=2) > 2).mean() < 2e-4
