"""Variance and moment shadow maps, against rays and against what their bounds must give."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.lessons import floor_points
from tests.support.oracle import truth_for, wrong_shares
from tests.support.soft import CAMERA, box, sheet
from tests.support.stages import floor

NOON = sv.DirectionalLight((0, -1, 0))
ABOVE = sv.Camera((0, 8, 0), (0, 0, 0), up=(0, 0, -1), height=0.6)
LIGHTS = {
    "sun": sv.DirectionalLight((1, -2, 0.5)),
    "far lamp": sv.PointLight((-3, 9, 2)),
    "lamp among the casters": sv.PointLight((0.2, 1.7, 0.3)),
    "wide spot": sv.SpotLight((0.2, 1.7, 0.3), (0, -1, 0), 85),
}
MOMENTS = pytest.mark.parametrize("moments", [2, 4])


@MOMENTS
@pytest.mark.parametrize("name", LIGHTS)
def test_every_kind_of_light_is_close_to_rays(smaller, moments, name):
    ball = creation.icosphere(2, 0.5).apply_translation((1.5, 1, 0))
    meshes = [ball, box((-1.2, 0.5, 0.5)), box((0, 1, -1.5), (2, 0.5, 0.3)), floor(3)]
    scene = sv.Scene(list(map(sv.Object, meshes)), [LIGHTS[name]], CAMERA)
    truth = truth_for(meshes, LIGHTS[name], CAMERA, smaller.size)
    got = smaller.visibility(scene, sv.MomentShadowMap(moments=moments, blur=1))[0]
    anywhere, interior = wrong_shares(got, truth)
    assert (truth == 0).mean() > 0.03 and anywhere < 0.008 and interior < 0.004


def test_a_spot_spends_its_texels_inside_its_cone(renderer):
    objects = [sv.Object(floor(50)), sv.Object(box((0, 1, 0), (0.2, 0.2, 0.2)), visible=False)]
    scene = sv.Scene(objects, [sv.SpotLight((0, 9, 0), (0, -1, 0), 4)], ABOVE)
    got, truth = (renderer.visibility(scene, each)[0] for each in (sv.MomentShadowMap(256), sv.RayTraced()))
    assert wrong_shares(got, truth)[0] < 0.015


@MOMENTS
@pytest.mark.parametrize("light", [NOON, sv.DirectionalLight((1, -0.2, 0.8)), sv.PointLight((-1, 1, 1))])
def test_a_bare_floor_has_no_acne(renderer, moments, light):
    scene = sv.Scene([sv.Object(floor(3))], [light], CAMERA)
    assert np.nanmin(renderer.visibility(scene, sv.MomentShadowMap(256, moments=moments))) > 0.98


def across(renderer, cards, technique, floor_casts=True):
    """The light that arrives along a line of the floor, and where."""
    objects = [sv.Object(floor(2), casts=floor_casts), *(sv.Object(card, visible=False) for card in cards)]
    got = renderer.visibility(sv.Scene(objects, [NOON], ABOVE), technique)[0, 180]
    return got, floor_points(ABOVE, renderer.size)[180, :, 0]


@MOMENTS
@pytest.mark.parametrize("floor_casts", [True, False])
def test_an_edge_becomes_a_ramp_as_wide_as_the_blur(renderer, moments, floor_casts):
    technique = sv.MomentShadowMap(128, moments=moments, blur=6)
    cards = [sheet(2, (-2, 0), (-2, 2)), sheet(2, (1.5, 2), (-2, 2))]
    got, x = across(renderer, cards, technique, floor_casts)
    width = 13 * 4 / (128 - 16)
    assert got == pytest.approx(np.clip(0.5 + x / width, 0, 1), abs=0.05)


def test_variance_bleeds_as_chebyshev_says_and_moments_or_a_cut_do_not(renderer):
    cards = [sheet(3, (-2, 0), (-2, 2)), sheet(1, (-2, 2), (-2, 2))]
    variance, cut, moments = (
        across(renderer, cards, sv.MomentShadowMap(blur=6, **options))[0].max()
        for options in ({"moments": 2}, {"moments": 2, "cut": 0.3}, {})
    )
    # With a share p of the upper card, the variance is 4 p (1 - p), and the floor is 1 + 2 p behind the mean.
    p = np.linspace(0, 1, 99)
    assert variance == pytest.approx((4 * p * (1 - p) / (4 * p * (1 - p) + (1 + 2 * p) ** 2)).max(), abs=0.01)
    assert cut == 0 and moments < 0.01


@pytest.mark.parametrize("options", [{"size": 8}, {"moments": 3}, {"blur": 1.5}, {"cut": 1}])
def test_bad_options_are_refused(options):
    with pytest.raises(sv.InputError, match=next(iter(options))):
        sv.MomentShadowMap(**options)
