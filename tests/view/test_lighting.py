"""The torch, the ambient light and the haze that a view puts in place of its scene's."""

import numpy as np
import pytest
from attrs import evolve

import volumes as sv
from tests.support.painting import two_slabs
from volumes.scene.lights import torch
from volumes.view.opening import open_view
from volumes.view.settings import change


def picture(scene, **settings):
    return sv.Slide(scene, size=(64, 48), samples=1, legend=False, **settings).render()


def test_a_slide_draws_them_and_leaves_the_scene_alone():
    scene = two_slabs()
    scene.lights.append(torch())
    scene.animations.append(lambda time: None)  # or the slide would copy the lights anyway
    scene.environment = sv.EnvironmentLight((0.1, 0.2, 0.4))
    before = repr(scene)
    got = picture(scene, torch=False, ambient=0.1, haze=0.05, haze_color=(1, 0.5, 0))
    assert repr(scene) == before
    dim, haze = sv.EnvironmentLight((0.025, 0.05, 0.1)), sv.Haze(0.05, (1, 0.5, 0))
    assert np.array_equal(got, picture(evolve(scene, lights=scene.lights[:1], environment=dim, haze=haze)))


def test_a_scene_with_no_torch_and_no_ambient_light_gets_them():
    scene = evolve(two_slabs(), lights=[], environment=sv.EnvironmentLight((0, 0, 0)))
    dark, torchlit, flat = picture(scene), picture(scene, torch=True), picture(scene, ambient=0.5)
    assert dark[30, 32].max() == 0 < torchlit[30, 32].min() and torchlit[-1, 0].max() == 0 < flat[-1, 0].min()
    assert scene.lights == []


@pytest.mark.parametrize("setting", [{"torch": True}, {"ambient": 0}, {"haze": 0}, {"haze_color": (1, 0, 0)}])
def test_each_makes_a_new_picture_until_the_view_is_reset(setting):
    view = open_view(evolve(two_slabs(), haze=sv.Haze(0.1)))
    before = view.picture_stamp()
    assert change(view, **setting).picture_stamp() != before
    view.reset()
    assert view.picture_stamp() == before


def test_a_control_that_sets_the_haze_takes_it_back_from_the_panel():
    view = change(open_view("dungeon", at_fault=True), control="shadows", haze=0.5)
    view.choose("lights")
    assert view.haze.density == 0.5
    view.choose("haze")
    assert view.haze is view.scene.haze is not None


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"ambient": -1}, "ambient light"),
        ({"haze": float("nan")}, "density"),
        ({"haze_color": (1, 1, 1)}, "no haze"),
        ({"haze": 1, "haze_color": "red"}, "color"),
    ],
)
def test_bad_values(setting, words):
    with pytest.raises(sv.InputError, match=words):
        picture(two_slabs(), **setting)


def test_bright_beams_do_not_turn_a_view_with_no_shadows_white():
    def sky(haze_intensity):
        sun = sv.DirectionalLight((0, -1, 0), intensity=0.5, haze_intensity=haze_intensity)
        scene = sv.Scene([], [sun], sv.Camera((0, 0, 1), (0, 0, 0)), haze=sv.Haze(1), srgb=False)
        glow = picture(scene, technique="none")[24, 32, 0] / 255
        assert scene.haze.color == (1, 1, 1)
        return glow

    assert [sky(0.5), sky(4)] == pytest.approx([0.25, 0.5], abs=0.01)
