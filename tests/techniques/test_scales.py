"""Very different sizes in one view, and lamps on walls, judged by the picture."""

import numpy as np
import pytest
from scipy import ndimage
from trimesh import creation

import volumes as sv
from tests.support import oracle
from tests.support.stages import SIZE, floor, placed, world_meshes

CRATE = sv.Object(creation.box(), placed((0, 0.5, 0)))
CAMERAS = sv.Camera((2, 2, 4), (0, 0, 0), near=0.01), sv.Camera((2, 2, 4), (0, 0, 0), height=4)


def wide_differences(got, truth):
    return ndimage.binary_opening(abs(got.astype(int) - truth).max(axis=2) > 12, np.ones((2, 2))).sum()


@pytest.mark.parametrize("far", [1e6, 1e8, 1.5e11])
@pytest.mark.parametrize("camera", CAMERAS, ids=["perspective", "orthographic"])
def test_a_very_distant_lamp_is_a_sun(renderer, far, camera):
    way, things = np.array([-0.6, 0.7, 0.2]), [CRATE, sv.Object(floor(10))]
    truth = renderer.render(sv.Scene(things, [sv.DirectionalLight(-way)], camera), "raytraced")
    for technique in "stencil", "zfail", "reference":
        assert not wide_differences(
            renderer.render(sv.Scene(things, [sv.PointLight(far * way)], camera), technique), truth
        )


@pytest.mark.parametrize("half", [100, 1e3, 1e5, 1e7])
@pytest.mark.parametrize(
    "light", [sv.PointLight((-2, 3, 1)), sv.DirectionalLight((2, -1, -0.5))], ids=["lamp", "sun"]
)
def test_a_huge_floor_does_not_move_its_shadows(renderer, half, light):
    small = sv.Scene([CRATE, sv.Object(floor(40))], [light], CAMERAS[0])
    truth = oracle.truth_for(world_meshes(small), light, CAMERAS[0], SIZE)
    huge = sv.Scene([CRATE, sv.Object(floor(half), placed((0.3 * half, 0, 0.1 * half)))], [light], CAMERAS[0])
    for technique in "stencil", "zfail", "reference":
        got = renderer.visibility(huge, technique)[0]
        oracle.assert_exact(np.where(np.isnan(truth), np.nan, got), truth, technique)


@pytest.mark.parametrize("technique", ["stencil", "zfail", "reference", "map", "raytraced", "soft"])
def test_a_lamp_on_a_wall_does_not_shine_through_it(smaller, technique):
    wall = creation.box((0.2, 3, 6))
    for x in 0.1, 0.3, 0.7, 1.1:
        things = [sv.Object(floor(), casts=False), sv.Object(wall, placed((x, 1.5, 0)))]
        on, clear = (
            sv.Scene(
                things,
                [sv.PointLight((round(x - 0.1, 1) - gap, 2, 0.5))],
                sv.Camera((x + 1, 7, 0.1), (x, 0, 0)),
            )
            for gap in (0, 1e-3)
        )
        truth = smaller.render(clear, "raytraced")
        assert (
            wide_differences(smaller.render(on, technique), truth)
            <= (technique == "map") * 0.01 * truth[..., 0].size
        )


@pytest.mark.parametrize("technique", ["stencil", "zfail", "reference", "raytraced"])
def test_a_lamp_on_a_sheet_lights_both_sides(smaller, technique):
    sheet = sv.Object(floor(1), placed((0.3, 1.1, 0.7)), visible=False)
    scene = sv.Scene([sheet, sv.Object(floor())], [sv.PointLight(np.float32([0.4, 1.1, 0.5]))], CAMERAS[0])
    assert np.nanmin(smaller.visibility(scene, technique)) == 1
