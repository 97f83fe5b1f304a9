"""A light that follows the camera is the same as one that is put there by hand."""

import numpy as np
import pytest
from attrs import evolve
from trimesh.creation import box

import volumes as sv
from tests.support.gltf import Gltf, turn
from tests.support.painting import two_slabs
from tests.support.stages import floor
from volumes.render.overlays import OVERLAYS
from volumes.scene.lights import torch
from volumes.techniques.registry import TECHNIQUES
from volumes.view.headless import view_renderer
from volumes.view.opening import open_view
from volumes.view.settings import change
from volumes.viewer.walking.body import RADIUS

# It looks along -x, so its right is -z and its back is +x.
CAMERA = sv.Camera((7, 3, 0.5), (0, 3, 0.5), fov=70)
STRIPES = sv.Texture(np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]]))
KINDS = {
    "spot": lambda at, way, **rest: sv.SpotLight(at, way, 35, **rest),
    "ball": lambda at, way, **rest: sv.PointLight(at, source_radius=0.3, **rest),
    "sun": lambda at, way, **rest: sv.DirectionalLight(way, **rest),
    "panel": lambda at, way, **rest: sv.RectLight(at, way, (1, 0.2), **rest),
    "projector": lambda at, way, **rest: sv.Projector(at, way, STRIPES, **rest),
    "window": lambda at, way, **rest: sv.ParallelProjector(at, way, STRIPES, window=(-3, -3, 3, 3), **rest),
}


def pair(kind="spot"):
    """Scenes whose own camera is elsewhere."""
    carried = KINDS[kind]((1, 0.5, -0.25), (-0.1, -0.4, -1), follows_camera=True)
    return two_slabs(carried), two_slabs(KINDS[kind]((6.75, 3.5, -0.5), (-1, -0.4, 0.1)))


@pytest.fixture(scope="module")
def draw():
    with view_renderer() as renderer:

        def draw(scene, **settings):
            settings = {"size": (96, 72), "samples": 1, "legend": False, "camera": CAMERA} | settings
            view = change(open_view(scene, circling=False), **settings)
            view.walking = True  # so that a fixed light has no symbol either
            return renderer.render(view).astype(int)

        yield draw


def assert_same(first, second):
    assert first.std() > 10 and (abs(first - second).max(axis=2) > 3).sum() <= 3


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind(draw, kind):
    assert_same(*(draw(scene, technique="soft") for scene in pair(kind)))


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_each_technique(draw, technique):
    assert_same(*(draw(scene, technique=technique) for scene in pair()))


@pytest.mark.parametrize(
    "settings", [*({"show": name} for name in OVERLAYS), {"probe": (0.52, 0.8)}], ids=str
)
def test_overlays_and_the_probe(draw, settings):
    assert_same(*(draw(scene, **settings) for scene in pair()))


@pytest.mark.parametrize("technique", ["stencil", "map", "raytraced"])
def test_haze(draw, technique):
    assert_same(*(draw(scene, technique=technique, haze=0.1) for scene in pair()))


def test_a_frozen_camera_keeps_its_light(draw):
    assert_same(*(draw(scene, frozen=CAMERA, camera=scene.camera) for scene in pair()))


def test_blocks():
    points = np.random.default_rng(0).uniform((-5, 0, -3), (2, 2, 3), (500, 3))
    carried, fixed = (evolve(scene, camera=CAMERA).blocks(scene.lights[0], points) for scene in pair())
    assert 20 < fixed.sum() < 400 and (carried == fixed).all()


def test_a_torch_does_not_poke_through_a_wall_but_a_lamp_may(renderer):
    wall = sv.Object(box(bounds=[(0.1, 0, -9), (0.15, 3, 9)]))
    torch = sv.SpotLight((0.3, -0.2, 0), (0, -0.3, -1), follows_camera=True)
    scene = sv.Scene([sv.Object(floor()), wall], [torch], sv.Camera((0, 1.6, 0), (0, 1, -3)))
    either_side = [(-0.5, 0, -3), (0.7, 0, -3)]
    assert scene.blocks(torch, either_side).tolist() == [False, True]
    assert scene.blocks(sv.PointLight(torch.position, follows_camera=True), either_side).tolist() == [
        True,
        False,
    ]
    for wall.casts in True, False:
        assert np.nanmean(renderer.visibility(scene)[0]) > 0.99


@pytest.mark.parametrize("up", ["y", "z"])
def test_lights_below_a_gltf_camera(tmp_path, up):
    file = Gltf()
    file.node(mesh=file.mesh())
    kinds = [{"type": "spot", "spot": {}}, {"type": "directional"}, {"type": "point"}]
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": kinds}}
    spot, sun, _ = (
        file.node(
            translation=[1, 0, 0],
            rotation=turn((0, 1, 0), 90),
            extensions={"KHR_lights_punctual": {"light": n}},
        )
        for n in range(3)
    )
    hand = file.node(children=[spot])
    lens = file.add("cameras", type="perspective", perspective={"yfov": 0.6, "znear": 0.2})
    camera = file.node(camera=lens, children=[hand, sun], scale=[2, 2, 2], rotation=turn((1, 0, 0), 30))
    file.clip(
        (hand, "translation", [0, 2], [(0, 0, 0), (0, -1, 0)]),
        (camera, "translation", [0, 2], [(0, 0, 9), (5, 0, 9)]),
    )
    scene = sv.load_scene(file.save(tmp_path / "level.glb"), up=up)
    scene.pose(1)
    spot, sun, _ = scene.lights
    assert [light.follows_camera for light in scene.lights] == [True, True, False]
    assert [*spot.position, *spot.direction, *sun.direction] == pytest.approx(
        [2, -1, 0, -2, 0, 0, -2, 0, 0], abs=1e-6
    )


def test_the_torch_lights_part_of_a_wall_that_a_walker_stands_against():
    wall = sv.Object(box(bounds=[(-9, -9, -1), (9, 9, -1.6 * RADIUS)]))
    scene = sv.Scene([wall], [torch()], sv.Camera((0, 0, 0), (0, 0, -1), fov=60, near=0.06))
    scene.environment.intensity = 0
    with sv.Renderer((40, 30), headless=True) as renderer:
        assert (renderer.render(scene).max(axis=2) > 40).mean() > 0.25
