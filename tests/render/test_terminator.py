"""Where nothing is in the way of a light, shadows change nothing: not even where the light sets."""

import pytest
from trimesh import creation

import volumes as sv
from tests.support.stages import floor, placed

WHITE = sv.Material((1, 1, 1))
CAMERA = sv.Camera((0, 2, 5), (0, 0, 0))


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "raytraced"])
@pytest.mark.parametrize("light", [sv.DirectionalLight((1, -0.3, 0.1)), sv.PointLight((-4, 3, -1))])
def test_normals_that_lean_far_do_not_light_a_face_that_is_turned_away(renderer, technique, light):
    rounded_box = sv.Object(creation.box((2, 2, 2)), material=WHITE, crease=120)
    scene = sv.Scene([rounded_box], [light], CAMERA)
    away = renderer.visibility(scene, "none")[0] == 0
    lit = renderer.render(scene, "none").astype(int)
    assert away.sum() > 1000
    assert abs(renderer.render(scene, technique) - lit)[away].max() <= 1


@pytest.mark.parametrize("technique", [sv.SoftVolumes(64), sv.RayTraced(16)], ids=["soft", "raytraced"])
@pytest.mark.parametrize(
    "light",
    [
        sv.RectLight((-4, 1, 0), (1, 0, 0), size=(6, 6)),
        sv.PointLight((-9, 1, 0), source_radius=2.5),
        sv.DirectionalLight((1, -0.15, 0), source_angle=40),
    ],
    ids=["panel", "ball", "sun"],
)
@pytest.mark.parametrize("mesh", [floor(3), creation.icosphere(2, 1.5)], ids=["floor", "ball"])
def test_a_surface_takes_nothing_from_a_light_that_is_partly_below_its_horizon(
    smaller, technique, light, mesh
):
    scene = sv.Scene([sv.Object(mesh, material=WHITE)], [light], CAMERA)
    share = smaller.visibility(scene, technique)[0]
    assert ((share > 0.5) & (share < 0.9)).sum() > 250  # for `visibility`, that part is still blocked
    apart = abs(smaller.render(scene, technique).astype(int) - smaller.render(scene, "none")).max(axis=2)
    assert (apart > 1).sum() <= 1


@pytest.mark.parametrize("wide", [0.5, 30], ids=["small shadow", "large shadow"])
@pytest.mark.parametrize("fine", [0, 4], ids=["coarse", "with a fine mesh"])
def test_the_same_one_of_two_coinciding_floors_shows_in_light_and_in_shadow(renderer, wide, fine):
    floors = [
        sv.Object(floor(9), material=sv.Material(color), casts=False) for color in ((1, 0, 0), (0, 1, 0))
    ]
    bar = sv.Object(creation.box((wide, 0.1, wide)).slice_plane((0, 0, 0), (1, 0, 0)), placed((0, 3, 0)))
    ball = sv.Object(creation.icosphere(fine, 1), placed((0, 1, 0)), material=sv.Material((0, 0, 1)))
    posts = sv.Object(creation.box(), [placed((x, 3, z)) for x in (-wide, wide) for z in (-wide, wide)])
    scene = sv.Scene([*floors, bar, ball, posts], [sv.DirectionalLight((0, -1, 0))], CAMERA)
    assert ((renderer.render(scene) == 0) == (renderer.render(scene, "none") == 0)).all()
