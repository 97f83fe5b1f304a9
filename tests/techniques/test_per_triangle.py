"""Per-triangle volumes on plain meshes, against rays and against their own definition."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support import oracle
from tests.support.meshes import awkward_meshes
from tests.support.stages import SIZE, floor, from_above, placed, random_scene, staged_scenes

MESHES = awkward_meshes(np.random.default_rng(0))


@pytest.mark.parametrize("name", MESHES)
def test_any_mesh_casts_what_rays_find(smaller, name):
    for view, scene, parts, _ in staged_scenes(MESHES[name], np.random.default_rng(1)):
        truth = oracle.truth_for(parts, scene.lights[0], scene.camera, smaller.size)
        oracle.assert_exact(smaller.visibility(scene, "per-triangle")[0], truth, view)


@pytest.mark.parametrize("seed", [0, 2, 6, 7])  # two suns, a lamp, and an orthographic camera
def test_the_kernel_gives_what_the_definition_does(seed):
    scene = random_scene(np.random.default_rng(seed))
    with (
        sv.Renderer((48, 36), headless=True) as fast,
        sv.Renderer((48, 36), headless=True, disable="tuned") as plain,
    ):
        np.testing.assert_array_equal(
            fast.visibility(scene, "per-triangle"), plain.visibility(scene, "per-triangle")
        )


def test_a_lamp_casts_in_every_direction(renderer):
    rng = np.random.default_rng(0)
    places = oracle.unit(rng.normal(size=(60, 3)))
    parts = [creation.box((6, 6, 6)), *(creation.box([0.2] * 3).apply_translation(place) for place in places)]
    camera = sv.Camera((2.9, 2.8, 2.7), (0, 0, 0), fov=110)
    scene = sv.Scene(list(map(sv.Object, parts)), [sv.PointLight((0, 0, 0))], camera)
    truth = oracle.truth_for(parts, scene.lights[0], camera, SIZE)
    oracle.assert_exact(renderer.visibility(scene, "per-triangle")[0], truth)


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "raytraced"])
@pytest.mark.parametrize("tint", [None, (0.5, 0.5, 0.5)])
def test_a_ray_along_a_seam_crosses_it_once(technique, tint):
    """Pixel centres lie exactly under the tiles' sides, diagonals and corners."""
    places = [placed((x, 1, z)) for x in np.arange(-1.5, 2) for z in np.arange(-1.5, 2)]
    tiles = sv.Object(floor(0.5), places, material=sv.Material(transmission=tint))
    scene = sv.Scene([tiles, sv.Object(floor())], [sv.DirectionalLight((0, -1, 0))], from_above(33 / 16))
    with sv.Renderer((33, 33), headless=True) as renderer:
        assert renderer.visibility(scene, technique) == pytest.approx(0.5 if tint else 0, abs=1e-4)


@pytest.mark.parametrize("technique", ["per-triangle", "raytraced", "soft"])
@pytest.mark.parametrize("height", [41, 42, 43])
def test_the_horizon_of_a_large_floor_is_lit(technique, height):
    sun = sv.DirectionalLight((0.2, -1, 0), source_angle=2 * (technique == "soft"))
    scene = sv.Scene([sv.Object(floor(1e4))], [sun], sv.Camera((0, 1.7, 0), (0, 1.7, -1)))
    with sv.Renderer((60, height), headless=True) as renderer:
        assert np.nanmin(renderer.visibility(scene, technique)) == 1
