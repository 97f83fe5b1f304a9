"""Faces, quads, the slice and a map's texel, against answers worked out by hand."""

import numpy as np
import pytest

import volumes as sv
from tests.render.overlays.test_overlays import LOW, SIZE, Shot
from tests.support.painting import headless, two_slabs
from tests.support.stages import placed
from tests.support.swatch import square
from volumes.frame.frame import Frame
from volumes.gl.device import Device
from volumes.render.overlays import colors, optimisations_for, slices
from volumes.render.overlays.pixel import ray_through
from volumes.render.overlays.slices import counts_within, slice_along
from volumes.render.overlays.texel import texel_at
from volumes.render.visibility import visibility
from volumes.view.navigation import place_of


@pytest.fixture(scope="module")
def device():
    with headless():
        yield Device()


def pixel_of(frame, point):
    return tuple((place_of(frame.view, np.array(point)) * frame.size).astype(int).tolist())


def test_faces_are_coloured_by_whether_the_light_meets_them(device):
    for direction, color in ((0, -1, 0), colors.LIT), ((0, 1, 0), colors.UNLIT):
        shot = Shot(device, two_slabs(sv.DirectionalLight(direction)), {"facing"})
        pixels = [shot.picture[shot.index(x, 2.05, 1)] for x in (0.4, 1.6)]
        assert np.array(pixels) == pytest.approx(np.array([color, color]), abs=0.01)
        assert not shot.changed[shot.index(-3, 0, 3)]


@pytest.mark.parametrize("technique", [sv.Stencil(), sv.Stencil(length=1.8), sv.ReferenceStencil()])
def test_quads_are_parted_by_lines_under_the_corners(device, technique):
    shot = Shot(device, two_slabs(sv.DirectionalLight((0, -1, 0))), {"quads"}, technique)
    assert shot.changed[shot.index(2, 1, 2)] and not shot.changed[shot.index(1.6, 1.3, 2)]


@pytest.mark.parametrize("technique", [sv.Stencil(), sv.Stencil(caps=False)])
def test_a_slice_has_the_crossings_and_the_counts_of_the_scene(device, technique):
    scene = two_slabs(camera=sv.Camera((0.5, 0.8, 8), (0.5, 0, 0.5)))
    frame = Frame(device, scene, (101, 101), optimisations=optimisations_for({"slice"}))
    ray = ray_through(frame, 50, 50)
    cut = slice_along(frame, technique, frame.lights()[0], ray, ray.start[1] / -ray.step[1])
    found = [(round(cut.ray.at(each.distance)[2], 3), each.sign) for each in (*cut.before, *cut.behind)]
    assert found == [(2, 1), (1, 1), (0, -1), (-1, -1)] and len(cut.before) == 2
    # The plane is x = 0.5. Each unit is 10 pixels, and the columns run from z = 8 down.
    start = cut.ray.start
    counts = counts_within(10 * (np.add(cut.shadows, (8 - start[2], start[1]))), (100, 30))
    for (y, z), count in {
        (0.5, 3): 0,
        (0.5, 1.5): 1,
        (0.5, 0.5): 2,
        (1.5, 0.5): 1,
        (1.5, -0.5): 0,
        (2.5, 1): 0,
    }.items():
        assert counts[int(10 * y), int(10 * (8 - z))] == count


@pytest.mark.parametrize("clicked", [False, True])
@pytest.mark.parametrize(
    "material",
    [
        sv.Material(transmission=(1, 1, 1)),
        sv.Material(textures=[sv.Texture(np.zeros((1, 1, 4), np.uint8))], alpha_cutoff=0.5),
    ],
    ids=["glass", "hole"],
)
def test_a_slices_ray_goes_on_through_glass_and_holes(device, monkeypatch, material, clicked):
    cuts = []
    monkeypatch.setattr(slices, "diagram", lambda cut, _: cuts.append(cut) or np.zeros((1, 1, 4), np.uint8))
    scene = two_slabs(camera=sv.Camera((0.5, 0.8, 8), (0.5, 0, 0.5)))
    scene.objects.append(sv.Object(square(3), placed((0, 0, 5)), material=material, casts=False))
    other = Frame(device, scene, SIZE, camera=sv.Camera((0, 0.8, 8), (-0.5, 0, -0.5)))
    Shot(device, scene, {"slice"}, clicked=(other, (SIZE[0] // 2, SIZE[1] // 2)) if clicked else None)
    _, height, z = cuts[0].ray.at(cuts[0].surface)
    assert height == pytest.approx(0, abs=1e-9) and z == pytest.approx(-0.5 if clicked else 0.5, abs=0.4)
    assert sum(each.sign for each in cuts[0].before) == (1 if clicked else 2)


@pytest.mark.parametrize(
    "light", [sv.DirectionalLight((0, -1, 0)), sv.SpotLight((0.5, 9, 0.5), (0, -1, 0), 40)]
)
def test_a_texel_holds_the_top_slab_and_its_patch_holds_the_point(device, light):
    frame = Frame(device, two_slabs(light, LOW), SIZE)
    technique = sv.ShadowMap(size=64, cascades=1, filter="hard", bias=2, slope_bias=0, normal_offset=0)
    texel = texel_at(frame, technique, frame.lights()[0], pixel_of(frame, (0.5, 0, 0.5)))
    assert texel.own - texel.stored == pytest.approx(2.05, abs=1e-3)
    assert texel.bias == pytest.approx(2 * np.ptp(texel.corners, axis=0).max(), rel=0.01)
    assert (texel.arrives, texel.holds_own_surface) == (0, False)
    assert (abs(texel.point - texel.corners.mean(axis=0)) <= np.ptp(texel.corners, axis=0) / 2 + 1e-9).all()
    assert texel_at(frame, technique, frame.lights()[0], (0, 0)) is None


@pytest.mark.parametrize("light", [sv.DirectionalLight((1, -1, 0.3)), sv.PointLight((-7, 3, 1))])
def test_a_texels_depths_give_the_acne_that_is_drawn(device, light):
    scene = two_slabs(light)
    scene.objects[-1].casts = True
    frame = Frame(device, scene, SIZE)
    technique = sv.ShadowMap(size=64, cascades=1, filter="hard", bias=0.1, slope_bias=0, normal_offset=0)
    drawn, lit = visibility(frame, technique)[0], []
    for x in np.linspace(-2, 0, 12):
        column, row = pixel_of(frame, (x, 0, 3 + x / 3))
        texel = texel_at(frame, technique, frame.lights()[0], (column, row))
        lit.append(texel.own - texel.bias <= texel.stored)
        assert texel.holds_own_surface and lit[-1] == texel.arrives == drawn[row, column]
    assert any(lit) and not all(lit)
