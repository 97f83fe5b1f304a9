import attrs
import numpy as np
import pytest

import volumes as sv
from volumes.frame.camera_view import CameraView
from volumes.view import navigation
from volumes.view.light_handles import handles
from volumes.view.navigation import distance, place_of

CAMERA = sv.Camera((0, 3, 8), (0, 1, 0))
both_projections = pytest.mark.parametrize("camera", [CAMERA, attrs.evolve(CAMERA, height=6)])


def view_of(camera):
    return CameraView(camera, (200, 100))


def test_orbiting_keeps_the_distance_and_turns_the_scene_with_the_mouse():
    camera = navigation.orbited(CAMERA, 0.3, 0.2)
    assert distance(camera) == pytest.approx(distance(CAMERA))
    assert (place_of(view_of(camera), (CAMERA.eye + CAMERA.target) / 2) > 0.5).all()


def test_orbiting_stops_overhead_and_comes_back_level():
    overhead = navigation.orbited(navigation.orbited(CAMERA, 1, 9), 0.5, 9)
    assert overhead.axes()[2] == pytest.approx((0, 1, 0))
    right, up, _ = navigation.orbited(overhead, 0, -1).axes()
    assert right[1] == pytest.approx(0, abs=1e-9) and up[1] > 0


def test_looking_around_keeps_the_eye():
    camera = navigation.turned(CAMERA, 0.2, 0.1)
    assert (camera.eye == CAMERA.eye).all() and (place_of(view_of(camera), CAMERA.target) < 0.5).all()


@both_projections
def test_panning_keeps_the_scene_under_the_mouse(camera):
    assert place_of(view_of(navigation.panned(camera, 0.2, 0.1)), camera.target) == pytest.approx((0.6, 0.6))


@both_projections
def test_zooming_magnifies_but_never_reaches_the_target(camera):
    point = np.array([1.0, 1, 0])
    before, after = (place_of(view_of(c), point)[0] - 0.5 for c in (camera, navigation.zoomed(camera, 0.5)))
    assert after == pytest.approx(2 * before)
    for _ in range(100):
        camera = navigation.zoomed(camera, 0.5)
    assert (camera.height or distance(camera)) > camera.near


@both_projections
@pytest.mark.parametrize(
    "light",
    [
        sv.PointLight((1, 2, 1)),
        sv.PointLight((30, 40, 90)),
        sv.SpotLight((2, 3, 0), (-1, -1, 0)),
        sv.DirectionalLight((1, -2, -3)),
    ],
)
def test_a_light_has_a_handle_on_screen_that_follows_the_mouse(camera, light):
    view, place = view_of(camera), np.array([0.3, 0.25])
    [handle] = handles(sv.Scene([], [light], camera), view)
    start = place_of(view, handle.point)
    assert (abs(start - 0.5) < 0.5).all()
    assert attrs.evolve(light, **handle.dragged_to(view, start)).homogeneous == pytest.approx(
        light.homogeneous
    )

    *point, w = attrs.evolve(light, **handle.dragged_to(view, place)).homogeneous
    towards, wanted = place_of(view, camera.target + 1e-3 * (point - w * camera.target)) - 0.5, place - 0.5
    assert towards / np.linalg.norm(towards) == pytest.approx(wanted / np.linalg.norm(wanted))


def test_a_camera_off_its_axis_is_steered_by_the_middle_of_its_picture():
    camera = attrs.evolve(CAMERA, shift=(1.5, -0.7), pixel_aspect=1.4)
    middle = navigation.point_at(view_of(camera), (0.5, 0.5), distance(camera))
    for moved in navigation.orbited(camera, 0.3, 0.2), navigation.zoomed(camera, 0.5):
        assert place_of(view_of(moved), middle) == pytest.approx((0.5, 0.5))
    assert place_of(view_of(navigation.panned(camera, 0.2, 0.1)), middle) == pytest.approx((0.6, 0.6))
    [handle] = handles(sv.Scene([], [sv.PointLight((1, 9, 1))], camera), view_of(camera))
    assert handle.share > 0 and (abs(place_of(view_of(camera), handle.point) - 0.5) < 0.5).all()


@both_projections
def test_a_narrow_picture_sees_as_wide_as_one_of_four_by_three(camera):
    narrow, usual = (CameraView(navigation.fitted(camera), size) for size in ((100, 150), (400, 300)))
    assert narrow.image_plane.half[0] == pytest.approx(usual.image_plane.half[0])
    assert usual.image_plane.half == pytest.approx(camera.image_plane((400, 300)).half)


def test_the_wheel_turns_the_same_way_on_macos_where_pyglet_negates_it():
    assert navigation.wheel_steps(-1, "darwin") == navigation.wheel_steps(1, "linux") == 1
