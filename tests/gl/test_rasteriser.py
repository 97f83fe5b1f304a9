"""Triangles that reach behind the eye, or end level with it. `make test-swiftshader` is the real trial."""

import numpy as np
import pytest
from trimesh import creation
from trimesh.transformations import rotation_matrix

import volumes as sv
from tests.support import oracle
from tests.support.stages import SIZE, floor, placed, world_meshes
from volumes.gl import rasteriser
from volumes.gl.api import GL, checking

CRATE = sv.Object(creation.box(), placed((0, 0.5, 0)))
LEVEL = sv.Camera((0.25, 2, 6), (0.25, 2, 0), fov=70, near=0.05)  # over an edge of the floor


@pytest.fixture(params=["as found", "not trusted"])
def drawing(request, monkeypatch):
    with sv.Renderer(SIZE, headless=True) as renderer:
        renderer.draw(sv.Scene([CRATE], [], LEVEL))
        if request.param == "not trusted":
            monkeypatch.setattr(rasteriser, "_answers", dict.fromkeys(rasteriser._answers, False))
        yield renderer


def test_the_drivers_that_we_know_are_told_apart(renderer):
    renderer.draw(sv.Scene([CRATE], [], LEVEL))
    assert len(rasteriser._answers) == 2
    for (driver, _), answer in rasteriser._answers.items():
        for name, expected in ("llvmpipe", True), ("softpipe", True), ("SwiftShader", False):
            assert name not in driver or answer is expected


@pytest.mark.parametrize(
    "light",
    [sv.DirectionalLight((1, -1, 0)), sv.DirectionalLight((0.3, -1, 2)), sv.PointLight((-2, 3, 0.5))],
    ids=["sun across the view", "sun towards the eye", "lamp level with a face"],
)
def test_corners_level_with_the_eye_move_no_shadow(drawing, light):
    scene = sv.Scene([CRATE, sv.Object(floor(6))], [light], LEVEL)
    truth = oracle.truth_for(world_meshes(scene), light, LEVEL, SIZE)
    assert 0.002 < (truth == 0).mean() < 0.2
    for technique in "stencil", "zfail", "reference", "per-triangle":
        oracle.assert_exact(drawing.visibility(scene, technique)[0], truth, technique)


@pytest.mark.parametrize("half", [6, 300])
def test_a_map_holds_a_floor_that_passes_its_lamp(drawing, half):
    """The floor's edge is level with the lamp in some faces of the cube, and far behind it in others."""
    lamp, camera = sv.PointLight((-2, 1.5, 0.5)), sv.Camera((1, 5, 4), (1, 0, 0), near=0.05)
    objects = [CRATE, sv.Object(floor(half), placed((half - 2, 0, 0)))]
    scene = sv.Scene(objects, [sv.PointLight(lamp.position, radius=12)], camera)
    truth = oracle.truth_for(world_meshes(scene), lamp, camera, SIZE)
    assert oracle.wrong_shares(drawing.visibility(scene, "map")[0], truth)[1] < 0.005


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "raytraced", "none"])
def test_a_wall_with_the_sun_in_its_plane_gets_no_light(renderer, technique):
    wall = sv.Object(creation.box((5, 1, 0.1)), rotation_matrix(0.7, (1, 2, 3)))
    sun = sv.DirectionalLight(-wall.transform[:3, 1])
    scene = sv.Scene([wall], [sun], sv.Camera(wall.transform[:3, :3] @ (2, -0.3, 4), (0, 0, 0)))
    assert np.nanmax(renderer.visibility(scene, technique)) == 0


def test_a_trial_hides_no_error_of_the_frame_that_it_interrupts(renderer, monkeypatch):
    def refuse_a_call(*arguments):
        GL.glEnable(0)

    monkeypatch.setattr(rasteriser, "_answers", {})
    monkeypatch.setattr("volumes.frame.camera_view.CameraView._fit_depths", refuse_a_call)
    with checking(False), pytest.raises(sv.GraphicsError, match="GL_INVALID_ENUM"):
        renderer.draw(sv.Scene([CRATE], [], sv.Camera((1, 2, 7), (0, 0, 0))))
