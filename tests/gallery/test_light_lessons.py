"""Each lesson about lights shows its fault, and its cure removes it."""

import numpy as np
import pytest

import volumes as sv
from tests.support.lessons import EXACT, set_to
from volumes.gallery.lessons import LESSONS
from volumes.view.opening import open_view


def picture(renderer, setup, technique=None):
    return renderer.render(setup.scene, technique or setup.technique).astype(int)


def brighter(one, other):
    """The share of pixels where `one` is plainly the brighter."""
    return ((one - other).max(axis=2) > 10).mean()


@pytest.mark.parametrize("name", ["lights", "disco"])
def test_light_leaks_until_every_light_casts(renderer, name):
    lesson = LESSONS[name]
    truth = picture(renderer, lesson.build(), sv.RayTraced())
    leaking, cured = picture(renderer, open_view(lesson, at_fault=True)), picture(renderer, lesson.build())
    assert brighter(leaking, truth) > 0.02
    assert brighter(cured, truth) + brighter(truth, cured) < EXACT


@pytest.mark.parametrize("kind", ["directional", "point", "spot"])
def test_each_kind_of_light_has_shadows_to_show(renderer, kind):
    setup = set_to("lights", kind)
    [casting] = [light for light in setup.scene.lights if light.shadows]
    assert type(casting).__name__ == f"{kind.title()}Light"
    assert brighter(picture(renderer, setup, sv.NoShadows()), picture(renderer, setup)) > 2 * EXACT


def test_the_disco_balls_spots_turn(renderer):
    scene = LESSONS["disco"].build().scene
    scene.objects = [thing for thing in scene.objects if thing.rig is None]
    before, after = (renderer.render(scene, sv.NoShadows(), time).astype(int) for time in (0, 1))
    assert brighter(before, after) > 0.05


def test_each_use_of_the_lamp_adds_light_and_a_shadow_of_its_own(renderer):
    lesson = LESSONS["reused-light"]
    setup, cured = open_view(lesson, at_fault=True), lesson.build()
    truth, got = picture(renderer, cured, sv.RayTraced()), picture(renderer, cured)
    assert brighter(truth, picture(renderer, setup)) > 0.1
    assert brighter(got, truth) + brighter(truth, got) < EXACT

    assert len({tuple(np.round(light.position, 6)) for light in cured.scene.lights}) == lesson.control.cure
    for light in cured.scene.lights:
        light.shadows = False
        assert brighter(picture(renderer, cured), got) > EXACT
        light.shadows = True
