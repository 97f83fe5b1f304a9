"""With antialiasing, every sample gets its own answer. And many lights add up."""

import numpy as np
import pytest
from scipy import ndimage
from trimesh import creation

import volumes as sv
from tests.support.stages import floor, from_above, placed


@pytest.fixture(scope="module")
def smooth():
    with sv.Renderer((120, 90), samples=4, headless=True) as renderer:
        yield renderer


def yard(light, *more):
    post = creation.box(bounds=[(-1, 0, 1), (-0.97, 1.5, 1.03)])  # thinner than a pixel
    shiny = sv.Material(specular=(1, 1, 1))
    things = [sv.Object(mesh, material=shiny) for mesh in (floor(2.5), post, creation.icosphere(1, 0.7))]
    return sv.Scene([*things, *more], [light] if light else [], sv.Camera((3, 3, 4), (0, 0.6, 0)))


class Dark(sv.Technique):
    def shadow(self, frame, light):
        return sv.ShadowTerm(mask=0 * frame.surfaces()[0])


class Clear(sv.Technique):
    def shadow(self, frame, light):
        return sv.ShadowTerm()


@pytest.mark.parametrize(
    ("technique", "angle", "tint"),
    [
        ("soft", 3, None),
        (sv.RayTraced(4), 3, None),
        ("raytraced", 0, None),
        ("per-triangle", 0, None),
        ("stencil", 0, (1, 0, 0)),
        (Dark(), 0, None),
    ],
)
def test_no_light_leaks_along_outlines(smooth, technique, angle, tint):
    roof = sv.Object(
        floor(30).apply_translation((0, 9, 0)), visible=False, material=sv.Material(transmission=tint)
    )
    sun = sv.DirectionalLight((-1, -2, -1), source_angle=angle)
    lit, unlit = (smooth.render(yard(light, roof), technique)[..., 1].astype(int) for light in (sun, None))
    assert abs(lit - unlit).max() <= 2


def test_where_no_shadow_falls_both_kinds_of_antialiasing_agree(smooth):
    scene = yard(sv.SpotLight((1, 3, 2), (-1, -3, -2), 30, beam=29))
    # The driver rounds its own sRGB blend, and again its mean of the samples.
    assert abs(smooth.render(scene, Clear()).astype(int) - smooth.render(scene, "none")).max() <= 2


@pytest.mark.parametrize("technique", ["per-triangle", "raytraced"])
def test_the_edges_of_shadows_are_as_smooth_as_the_stencil_makes_them(smooth, technique):
    scene = yard(sv.DirectionalLight((2, -0.8, -0.3)))
    counted = smooth.render(scene, "stencil").astype(int)
    assert (abs(counted - smooth.render(scene, "none")).max(axis=2) > 10).sum() > 200
    assert (abs(counted - smooth.render(scene, technique)).max(axis=2) > 10).sum() < 10


def test_a_frame_that_is_drawn_for_each_sample_is_counted_once(smooth):
    counts = []
    for technique in "none", Clear():
        smooth.draw(yard(sv.DirectionalLight((1, -2, -0.3))), technique)
        counts.append(smooth.stats.receivers)
    assert counts == [3, 3]


@pytest.mark.parametrize(
    ("samples", "count", "srgb"), [(1, 7, False), (4, 7, True), (1, 300, True), (4, 300, False)]
)
def test_one_sun_split_into_many_is_as_bright(samples, count, srgb):
    level = 210.2 if srgb else 163.2
    suns = [sv.DirectionalLight((0, -1, 0), intensity=0.6 / count) for _ in range(count)]
    scene = sv.Scene([sv.Object(floor(), material=sv.Material())], suns, from_above(), srgb=srgb)
    with sv.Renderer((16, 12), samples=samples, headless=True) as renderer:
        assert renderer.render(scene) == pytest.approx(np.full((12, 16, 3), level), abs=1.3)


def test_many_faint_lamps_of_short_range_add_up_where_they_overlap():
    def brightness(count):
        lamps = [sv.PointLight((0, 1, 0), radius=2, intensity=0.6 / count) for _ in range(count)]
        apart = [sv.PointLight((x, 1, 0), radius=1.1) for x in (-5, 5)]
        with sv.Renderer((15, 15), headless=True) as renderer:
            return int(renderer.render(sv.Scene([sv.Object(floor())], lamps + apart, from_above()))[7, 7, 1])

    assert abs(brightness(200) - brightness(1)) <= 1


def test_bright_edges_are_as_smooth_under_many_lights_as_under_one(smooth):
    def picture(count):
        scene = yard(None)
        scene.lights = [sv.DirectionalLight((-1, -2, -1), intensity=5 / count) for _ in range(count)]
        return smooth.render(scene).astype(int)

    assert abs(picture(8) - picture(1)).max() <= 3


@pytest.mark.parametrize("technique", ["soft", sv.RayTraced(16)])
def test_a_soft_shadow_that_is_thinner_than_a_pixel_is_found(smooth, technique):
    pixel = 2 / 90
    places = [placed((x, 0.6, 0)) for x in pixel * (np.arange(-8, 8) * 5.13)]
    bars = sv.Object(creation.box((0.3 * pixel, 1e-3, 9)), places)
    sun = sv.DirectionalLight((0, -1, 0), source_angle=0.01)
    row = smooth.render(sv.Scene([bars, sv.Object(floor())], [sun], from_above()), technique)[45, :, 1]
    assert ndimage.label(row < row.max() - 10)[1] == len(places)
