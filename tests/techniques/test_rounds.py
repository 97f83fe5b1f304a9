"""Volumes counted in rounds, component by component: less fill, and the shadows that rays find."""

import numpy as np
import pytest
from trimesh import creation, transformations, util

import volumes as sv
from tests.support import oracle
from tests.support.driver import trust_its_clipping
from tests.support.meshes import awkward_meshes, raw
from tests.support.painting import headless
from tests.support.puppets import dumbbell, swung
from tests.support.stages import card, floor, placed, random_scene, random_transform
from volumes.frame.optimisations import ALL, all_but
from volumes.gl.device import Device
from volumes.techniques.stencil import rounds
from volumes.view.description import View
from volumes.view.painter import Painter

LIGHTS = {
    "lamp": sv.PointLight((-3, 9, 2)),
    "lamp among them": sv.PointLight((0.1, 1.3, 0.2)),
    "sun": sv.DirectionalLight((0.5, -1, -0.3)),
    "noon": sv.DirectionalLight((0, -1, 0)),
}
CAMERAS = {
    "outside": sv.Camera((5, 5, 8), (0, 1, 0)),
    "in shadow": sv.Camera((0.9, 0.25, 1.1), (-2, 0.6, -2), fov=80, near=0.02),
    "orthographic": sv.Camera((5, 6, 8), (0, 1, 0), height=9),
}


@pytest.fixture
def always(monkeypatch):
    """Scenes that are small enough to test would not pay for the rounds."""
    monkeypatch.setattr(rounds, "REST", 0)
    monkeypatch.setattr(rounds, "LEAST_RATIO", 0)
    monkeypatch.setattr(rounds, "LEAST_RATIO_ON_CARD", 0)


def level(seed, parts=60):
    """One mesh of many parts, open and closed, that cross one another. A roof covers some."""
    rng = np.random.default_rng(seed)
    shapes = [mesh for mesh in awkward_meshes(rng).values() if len(mesh.faces) < 900]
    pieces = [creation.box((2.5, 0.1, 3), placed((1, 3.2, 0.5)))]
    for number in rng.integers(len(shapes), size=parts):
        shape, turn = shapes[number], random_transform(rng)[:3, :3]
        points = (shape.vertices - shape.bounds.mean(0)) @ turn.T
        points *= rng.uniform(0.2, 0.9) / np.ptp(points, axis=0).max()
        pieces.append(raw(points + rng.uniform((-3, 0.5, -3), (3, 3, 3)), shape.faces))
    return util.concatenate(pieces)


def assert_as_traced(renderer, scene, methods=("auto", "zfail")):
    truth = renderer.visibility(scene, sv.RayTraced())[0]
    for method in methods:
        oracle.assert_exact(renderer.visibility(scene, sv.Stencil(method))[0], truth, method)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("light", LIGHTS)
def test_a_level_in_one_mesh_casts_what_an_independent_tracer_finds(always, smaller, light, camera):
    meshes, light, camera = [level(1), floor(9)], LIGHTS[light], CAMERAS[camera]
    scene = sv.Scene([sv.Object(mesh) for mesh in meshes], [light], camera)
    if camera.height:
        assert_as_traced(smaller, scene)
        return
    truth = oracle.truth_for(meshes, light, camera, smaller.size)
    for method in "auto", "zfail":
        oracle.assert_exact(smaller.visibility(scene, sv.Stencil(method))[0], truth, method)


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("camera", ["outside", "in shadow"])
def test_mirrored_unseen_one_sided_and_skinned_casters(always, smaller, light, camera):
    puppet = dumbbell(transform=placed((0, 1.5, 2)))
    puppet.joint_matrices = swung(70)
    things = [
        sv.Object(level(2, 15), [placed(scale=(-1, 1, 1)), placed((1, 0, -2), 0.6)]),
        sv.Object(level(3, 15), visible=False),
        sv.Object(level(4, 15), material=sv.Material(double_sided=False)),
        puppet,
        sv.Object(floor(9)),
    ]
    assert_as_traced(smaller, sv.Scene(things, [LIGHTS[light]], CAMERAS[camera]))


@pytest.mark.parametrize("seed", range(8))
def test_scenes_with_nothing_arranged(always, smaller, seed):
    assert_as_traced(smaller, random_scene(np.random.default_rng(seed)))


def test_boxes_that_share_only_an_edge_or_a_corner_are_one_component(always, smaller):
    cells = [
        (x, y, z) for x in range(-3, 3) for y in (1, 2) for z in range(-3, 3) if (x + y + z) % 2 and x * z < 3
    ]
    boxes = util.concatenate([creation.box(transform=placed(cell)) for cell in cells])
    for light in LIGHTS["lamp"], LIGHTS["sun"]:
        assert_as_traced(
            smaller, sv.Scene([sv.Object(boxes), sv.Object(floor(9))], [light], CAMERAS["outside"])
        )


@pytest.mark.parametrize("count", [254, 255, 256, 257, 512, 2560])
def test_no_number_of_layers_wraps_the_count_over_the_rounds(always, smaller, count):
    cards = [card(0.5, 1 + i / count) for i in range(count)]
    # Turned, they leave lit corners in the box around their shadow, so none is left out.
    stack = util.concatenate(cards).apply_transform(transformations.rotation_matrix(0.5, (0, 1, 0)))
    things = [sv.Object(stack, visible=False), sv.Object(floor(), casts=False)]
    scene = sv.Scene(things, [LIGHTS["noon"]], sv.Camera((0, 4, 3), (0, 0, 0)))
    assert smaller.visibility(scene)[0, 90, 120] == 0


@pytest.mark.parametrize("light", ["sun", "noon", "lamp"])
def test_a_cup_that_is_cut_short_does_not_undo_the_shadow_inside_it(always, renderer, light):
    """Only its rim is lit, and no floor lies behind it. So the last lit pixel is above its bottom."""
    cup = creation.revolve([(0, 0), (0.5, 0), (1, 2), (0.9, 2), (0.45, 0.1), (0, 0.1)], sections=24)
    cup.apply_transform(transformations.rotation_matrix(-np.pi / 2, (1, 0, 0)))
    light = LIGHTS[light]
    towards = light.homogeneous[:3] / light.homogeneous[1]
    plank = creation.box((9, 0.05, 1.6), placed(3 * towards + np.array((0, 0.9, 0))))
    things = [sv.Object(cup), sv.Object(plank, visible=False)]
    assert_as_traced(renderer, sv.Scene(things, [light], sv.Camera((0.3, 4, 0.6), (0, 0, 0))))


def drawn(scene, disable=()):
    with sv.Renderer((320, 240), disable=disable) as renderer:
        return renderer.render(scene).astype(int), renderer.stats.shadow_triangles


def test_parts_in_the_shadow_of_a_roof_or_out_of_sight_are_left_out(always):
    balls = [
        creation.icosphere(2, 0.2).apply_translation((x, 1, z)) for x in (-1, 0, 1, 40) for z in (-1, 0, 1)
    ]
    roof = creation.box((5, 0.1, 5), placed((0, 3, 0)))

    def triangles(parts):
        things = [sv.Object(util.concatenate(parts)), sv.Object(floor(50), casts=False)]
        return drawn(sv.Scene(things, [sv.PointLight((0.2, 30, 0.1))], sv.Camera((0, 2, 9), (0, 1, 0))))[1]

    assert triangles([roof, *balls]) < triangles(balls) / 4
    assert triangles(balls) == triangles(balls[:9])


def test_a_heavy_level_is_counted_in_rounds_unasked_and_the_fill_view_shows_it(monkeypatch):
    trust_its_clipping(monkeypatch)
    monkeypatch.setattr(Device, "is_software", True)
    scene = sv.Scene([sv.Object(level(5, 500)), sv.Object(floor(9))], [LIGHTS["lamp"]], CAMERAS["outside"])
    assert (abs(drawn(scene)[0] - drawn(scene, "components")[0]).max(axis=2) > 2).mean() < 5e-4

    def screens_of_fill(optimisations):
        view = View(scene, sv.Stencil(), size=(320, 240), samples=1, overlays={"fill"})
        view.optimisations = optimisations
        return Painter().paint(view).sides[0].findings.figure

    with headless():
        assert screens_of_fill(ALL) < 0.8 * screens_of_fill(all_but("components"))


def test_rounds_that_save_nothing_are_given_up_for_a_while(monkeypatch):
    trust_its_clipping(monkeypatch)
    monkeypatch.setattr(rounds, "LEAST_RATIO", 0)
    monkeypatch.setattr(rounds, "LEAST_RATIO_ON_CARD", 0)
    monkeypatch.setattr(rounds, "REST", 3)
    scene = sv.Scene([sv.Object(level(6, 3)), sv.Object(floor(9))], [LIGHTS["lamp"]], CAMERAS["outside"])
    tried = []
    with sv.Renderer((64, 48)) as renderer:
        for _ in range(5):
            renderer.draw(scene)
            tried.append(renderer.stats.uploaded_bytes > 0)  # with a still light, only the rounds upload
    assert tried == [True, False, False, True, False]
