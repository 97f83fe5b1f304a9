"""Light space perspective shadow maps, against rays."""

import numpy as np
import pytest

import volumes as sv
from tests.support.maps import BOX, SUN, assert_matches_rays, from_above, term_for, yard
from tests.support.oracle import wrong_shares
from tests.support.stages import floor, placed


def street(direction):
    """Posts of one size, from the camera's feet to 60 m."""
    posts = [placed((0.8 * (-1) ** n, 0.5, -2 - 1.5 * n), (0.15, 1, 0.15)) for n in range(40)]
    wings = [placed((x, 0.5, -60)) for x in (-40, 40)]
    things = [sv.Object(floor(70)), sv.Object(BOX, posts + wings)]
    return sv.Scene(things, [sv.DirectionalLight(direction)], sv.Camera((0, 1.6, 0), (0, 0, -5)))


def errors(renderer, scene):
    truth = renderer.visibility(scene, sv.RayTraced())[0]
    maps = (sv.ShadowMap(512, 1, filter="hard", stable=False, warp=warp) for warp in ("none", "lispsm"))
    return [wrong_shares(renderer.visibility(scene, each)[0], truth)[0] for each in maps]


def test_it_helps_under_a_sun_from_the_side(renderer):
    plain, warped = errors(renderer, street((1, -1, 0)))
    assert warped < plain / 3


@pytest.mark.parametrize("seed", range(12))
def test_any_camera_and_any_sun_are_close_to_rays(smaller, seed):
    rng = np.random.default_rng(seed)
    scene = yard(sv.DirectionalLight(rng.uniform((-1, -1, -1), (1, -0.5, 1))))
    bearing = rng.uniform(0, 7)
    scene.camera = sv.Camera((5 * np.sin(bearing), rng.uniform(2, 5), 5 * np.cos(bearing)), (0, 0.3, 0))
    options = {"cascades": 1 + seed % 3, "filter": ("hard", "pcf")[seed % 2], "blend": 0.2 * (seed % 4 == 1)}
    assert_matches_rays(smaller, scene, sv.ShadowMap(warp="lispsm", **options))


@pytest.mark.parametrize("camera", [sv.Camera(-7 * np.array(SUN), (0, 0, 0)), from_above(8)])
def test_there_is_no_warp_along_the_light_or_without_perspective(renderer, camera):
    scene = yard(sv.DirectionalLight(SUN))
    scene.camera = camera
    assert not any(view.warp for view in term_for(renderer, scene, sv.ShadowMap(warp="lispsm")).views)


@pytest.mark.parametrize("filter_", ["hard", "pcf", "pcss"])
@pytest.mark.parametrize("direction", [(1, -0.4, 0.2), (-0.3, -1, -0.6), (0.5, -0.3, 1)])
def test_skewed_texels_give_no_acne(renderer, direction, filter_):
    camera = sv.Camera((0, 1, 0), (0, 0, -3), fov=90)
    scene = sv.Scene([sv.Object(floor(40))], [sv.DirectionalLight(direction)], camera)
    technique = sv.ShadowMap(
        256, 1, warp="lispsm", filter=filter_, bias=0.05, slope_bias=0.51, normal_offset=0
    )
    assert term_for(renderer, scene, technique).views[0].warp
    assert np.nanmin(renderer.visibility(scene, technique)) > 0.999


@pytest.mark.parametrize("options", [{"warp": "lispsm"}, {"stable": False}])
def test_a_close_view_of_a_penumbra_keeps_its_width(smaller, options):
    card = sv.Object(BOX, placed((0, 2, 0), (2, 0.01, 2)), visible=False)
    camera = sv.Camera((1.6, 0.35, 0), (1.08, 0, 0), fov=15, near=0.01)
    sun = sv.DirectionalLight((0, -1, 0), source_angle=20)
    scene = sv.Scene([sv.Object(floor(), casts=False), card], [sun], camera)
    truth = smaller.visibility(scene, sv.RayTraced(64))
    tight, stable = (
        abs(smaller.visibility(scene, sv.ShadowMap(filter="pcss", **each)) - truth).mean()
        for each in (options, {})
    )
    assert np.ptp(truth) > 0.3 and tight < 1.2 * stable < 0.06  # what remains is the noise of 32 taps


def test_a_penumbra_is_as_wide_as_in_a_plain_map(smaller):
    """At the side of the view, where texels are skewed the most."""
    card = sv.Object(BOX, placed((4, 3, -5), (2, 0.01, 2)), visible=False)
    posts = sv.Object(BOX, [placed((x, 0.5, z)) for x, z in ((-9, -30), (9, -30), (-1, -1))], visible=False)
    camera = sv.Camera((0, 2, 0), (0, 0, -5), fov=90)
    scene = sv.Scene(
        [sv.Object(floor(40), casts=False), card, posts],
        [sv.DirectionalLight((0, -1, 0), source_angle=12)],
        camera,
    )
    truth = smaller.visibility(scene, sv.RayTraced(256))[0]
    penumbra = (truth > 0.05) & (truth < 0.95) & (np.arange(truth.shape[1]) > 150)
    got = smaller.visibility(scene, sv.ShadowMap(cascades=1, filter="pcss", warp="lispsm"))[0]
    assert penumbra.sum() > 125 and abs(got - truth)[penumbra].mean() < 0.045
