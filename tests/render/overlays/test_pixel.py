"""The sums that explain a pixel are found on the processor; the stencil buffer is filled by the driver."""

import numpy as np
import pytest
import trimesh

import volumes as sv
from tests.support import oracle
from tests.support.driver import rounding
from tests.support.painting import headless, two_slabs
from tests.support.stages import staged_scenes
from volumes.frame.frame import Frame
from volumes.gallery.lessons import LESSONS
from volumes.gl.device import Device
from volumes.render.overlays import optimisations_for
from volumes.render.overlays.pixel import explain
from volumes.view.navigation import place_of
from volumes.view.opening import open_view

SIZE = 96, 72


@pytest.fixture(scope="module")
def device():
    with headless():
        yield Device()


def frame_of(device, scene):
    return Frame(device, scene, SIZE, optimisations=optimisations_for({"volumes"}))


def explained(frame, technique, count):
    pixels = np.random.default_rng(1).integers((16, 16), np.subtract(SIZE, (16, 0)), (count, 2))
    return {(x, y): explain(frame, technique, frame.lights()[0], (x, y)) for x, y in pixels.tolist()}


def assert_sums_are_the_stencils(explanations):
    assert any(each.before or each.behind for each in explanations.values())
    differing = [
        pixel
        for pixel, each in explanations.items()
        if (each.zpass, each.zfail) != (each.stencil["zpass"], each.stencil["zfail"])
    ]
    assert len(differing) <= rounding() // 16, differing  # with 4 bits, an edge may cross a pixel's centre


def test_sums_agree_with_the_stencil_and_with_ray_casts(device):
    rng = np.random.default_rng(0)
    for name, scene, meshes, methods in staged_scenes(trimesh.creation.torus(1, 0.4, 16, 8), rng):
        explanations = explained(frame_of(device, scene), sv.Stencil(), 25)
        assert_sums_are_the_stencils(explanations)
        truth = oracle.truth_for(meshes, scene.lights[0], scene.camera, SIZE)
        for (x, y), each in explanations.items():
            assert np.isinf(each.surface) == np.isnan(truth[y, x])
            if truth[y, x] in (0, 1):
                assert (each.faces_light and not each.inside) == truth[y, x], (name, x, y)
                assert "zpass" not in methods or each.zpass == each.zfail == each.inside


def test_soft_volumes_under_a_point_of_light_have_the_sums_of_stencil(device):
    for _, scene, _, _ in staged_scenes(trimesh.creation.torus(1, 0.4, 16, 8), np.random.default_rng(0)):
        soft, hard = (explained(frame_of(device, scene), kind(), 8) for kind in (sv.SoftVolumes, sv.Stencil))
        assert_sums_are_the_stencils(soft)
        assert all(each.zfail == each.inside == hard[pixel].inside for pixel, each in soft.items())


@pytest.mark.parametrize(
    "technique",
    [sv.Stencil(length=1.5), sv.Stencil(length=3, spike=True), sv.Stencil(caps=False)],
    ids=["finite", "spike", "open"],
)
@pytest.mark.parametrize("height", [None, 7], ids=["perspective", "orthographic"])
def test_sums_agree_for_every_kind_of_volume(device, technique, height):
    scene = two_slabs(sv.PointLight((2, 7, -1)), sv.Camera((1.3, 4.1, 8.2), (0.1, 0.5, 0), height=height))
    assert_sums_are_the_stencils(explained(frame_of(device, scene), technique, 20))


@pytest.mark.parametrize("name", ["camera-in-shadow", "stand-ins", "broken-meshes"])
def test_sums_agree_in_lessons_that_go_wrong_on_purpose(device, name):
    setup = open_view(LESSONS[name], at_fault=True)
    setup.scene.pose(0)
    assert_sums_are_the_stencils(explained(frame_of(device, setup.scene), setup.technique, 15))


def test_crossings_lie_where_the_ray_meets_the_volumes(device):
    frame = frame_of(device, two_slabs(camera=sv.Camera((0.5, 0.8, 8), (0.5, 0, 0.5))))
    pixel = (place_of(frame.view, np.array([0.5, 0, 0.5])) * SIZE).astype(int)
    found = explain(frame, sv.Stencil(), frame.lights()[0], tuple(pixel))
    crossings = [(round(found.ray.at(c.distance)[2], 4), c.sign) for c in (*found.before, *found.behind)]
    assert crossings == [(2, 1), (1, 1), (0, -1), (-1, -1)]
    assert found.ray.at(found.surface)[1] == pytest.approx(0, abs=1e-9)
    assert len(found.before) == found.inside == 2


def test_zpass_is_short_by_the_volumes_that_hold_the_eye(device):
    frame = frame_of(device, two_slabs(camera=sv.Camera((0.5, 0.6, 0.5), (4, 0, 0.5))))
    found = explain(frame, sv.Stencil("zpass"), frame.lights()[0], (48, 36))
    assert (found.zpass, found.zfail, found.inside) == (-2, 0, 0)
    assert found.stencil == {"zpass": -2, "zfail": 0, "own": -2}
