"""Each lesson about soft or coloured shadows shows its fault, and its cure removes it."""

from itertools import combinations

import numpy as np
import pytest

import volumes as sv
from tests.support.lessons import EXACT, sampled, set_to
from volumes.gallery.lessons import LESSONS
from volumes.gallery.soft import glass, penumbra


@pytest.fixture(scope="module")
def small():
    with sv.Renderer((160, 120), headless=True) as renderer:
        yield renderer


def off(renderer, name, samples=64):
    """For each choice, the share of pixels that are off from ray tracing by a tenth of the first light."""
    setup, control, shares = LESSONS[name].build(), LESSONS[name].control, []
    del setup.scene.lights[1:]
    truth = renderer.transmittance(setup.scene, sv.RayTraced(samples))
    for choice in control.choices:
        control.apply(setup, choice)
        shares.append(
            (abs(renderer.transmittance(setup.scene, setup.technique) - truth) > 0.1).any(axis=3).mean()
        )
    return shares


def test_more_points_of_the_light_come_closer_to_the_truth(small):
    centre, four, sixteen, cured = off(small, "soft")
    assert centre > 0.05 and centre > four > sixteen > cured and cured < EXACT


@pytest.mark.parametrize("time", [0, 4, 12])
def test_the_ball_on_the_floor_has_an_umbra_and_the_highest_has_none(renderer, time):
    setup = LESSONS["soft"].build()
    shares = renderer.visibility(setup.scene, setup.technique, time)[0]
    light = setup.scene.lights[0].position
    shadows = light + (penumbra.BALLS - light) * light[1] / (light[1] - penumbra.BALLS[:, 1:2])
    lowest, _, highest = sampled(shares, setup.scene.camera, shadows)
    assert lowest == 0 and 0.05 < highest < 0.6


def test_a_map_takes_glass_to_be_solid(small):
    solid, cured = off(small, "glass")
    assert solid > 0.05 and cured < EXACT


def test_the_discs_shadows_are_the_products_of_their_colours(renderer):
    setup = set_to("glass", "volumes")
    colors = renderer.transmittance(setup.scene, setup.technique).reshape(-1, 3)
    for count in 1, 2, 3:
        for tints in combinations(glass.TINTS, count):
            assert (abs(colors - np.prod(tints, axis=0)).max(axis=1) < 0.005).mean() > 2 * EXACT


def test_the_chapel_needs_shadows_that_are_both_coloured_and_soft(small):
    solid, hard, cured = off(small, "chapel")
    assert solid > hard > 0.03 and cured < 2 * EXACT
