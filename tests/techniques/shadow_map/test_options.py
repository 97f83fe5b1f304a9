"""Biases, filters, blending, holes, reuse and refusals."""

from copy import deepcopy

import numpy as np
import pytest

import volumes as sv
from tests.support.maps import BOX, SUN, floor_points, from_above, term_for, yard
from tests.support.stages import floor, placed
from volumes.techniques.options import description, with_options

BIASES = ["bias", "slope_bias", "normal_offset"]
UNBIASED = dict.fromkeys(BIASES, 0)
FILTERS = ["hard", "pcf", "pcss"]


def bare_floor(light):
    return sv.Scene([sv.Object(floor())], [light], sv.Camera((0, 5, 3), (0, 0, 0)))


@pytest.mark.parametrize("filter_", FILTERS)
@pytest.mark.parametrize(
    "light",
    [sv.DirectionalLight((0, -1, 0)), sv.DirectionalLight((1, -0.05, 0.8)), sv.PointLight((-7, 0.5, 1))],
)
def test_defaults_leave_no_acne(smaller, filter_, light):
    assert np.nanmin(smaller.visibility(bare_floor(light), sv.ShadowMap(filter=filter_))) == 1


@pytest.mark.parametrize("name", BIASES)
def test_each_bias_goes_from_acne_to_peter_panning(renderer, name):
    cards = [placed((-0.5, 0.05, 0), (0.3, 1, 2)), placed((0, 1, 0), (0.3, 1, 2))]
    things = [sv.Object(floor(3)), sv.Object(floor(1), cards, visible=False)]
    scene = sv.Scene(things, [sv.DirectionalLight((1, -1, 0))], from_above(3))
    x = floor_points(scene.camera, renderer.size)[..., 0]

    def lit(amount):
        """The lit share of open floor, of the low card's shadow, and of the high one's."""
        technique = sv.ShadowMap(512, 1, filter="hard", **UNBIASED | {name: amount})
        arrives = renderer.visibility(scene, technique)[0]
        return [arrives[abs(x - middle) < 0.1].mean() for middle in (-1.5, -0.45, 0.9)]

    assert lit(0) == pytest.approx([0.5, 0, 0], abs=0.15)
    assert lit(1) == [1, 0, 0]
    assert lit(15) == [1, 1, 0]


def edge_profile(renderer, light, height, technique):
    """Across the shadow of a straight edge over x = 0: each column's x, and the light that arrives."""
    card = sv.Object(floor(2), placed((-2, height, 0)), visible=False)
    scene = sv.Scene([sv.Object(floor(4)), card], [light], from_above(1))
    return floor_points(scene.camera, renderer.size)[0, :, 0], renderer.visibility(scene, technique)[0]


def test_hard_is_all_or_nothing_and_pcf_is_a_ramp_across_the_same_edge(renderer):
    overhead = sv.DirectionalLight((0, -1, 0))
    _, hard = edge_profile(renderer, overhead, 1, sv.ShadowMap(32, 1, filter="hard"))
    assert set(np.unique(hard)) == {0, 1}
    _, soft = edge_profile(renderer, overhead, 1, sv.ShadowMap(32, 1))
    assert (np.diff(soft[0]) >= 0).all() and len(np.unique(soft)) > 20
    assert np.array_equal(soft > 0.5, hard > 0.5)


@pytest.mark.parametrize("height", [1, 3])
@pytest.mark.parametrize("light", [sv.DirectionalLight((0, -1, 0)), sv.PointLight((0, 8, 0))])
def test_pcss_gives_the_penumbra_of_a_disc(smaller, light, height):
    x, got = edge_profile(smaller, light, height, sv.ShadowMap(filter="pcss", light_size=10))
    cut = np.clip(x / (height * np.tan(np.radians(5))), -1, 1)
    uncovered = 0.5 + (cut * np.sqrt(1 - cut**2) + np.arcsin(cut)) / np.pi
    assert abs(got.mean(axis=0) - uncovered).max() < 0.08


@pytest.mark.parametrize(
    ("light", "height", "half_width"),
    [
        (sv.DirectionalLight((0, -1, 0), source_angle=20), 2, 2 * np.tan(np.radians(10))),
        (sv.PointLight((0, 4, 0), source_radius=0.3), 1, 0.1),
        (sv.PointLight((0, 4, 0), source_radius=0.15), 3, 0.45),
        (sv.SpotLight((0, 4, 0), (0, -1, 0), 40, source_radius=0.3), 2, 0.3),
        (sv.RectLight((0, 4, 0), (0, -1, 0), (0.6, 0.6)), 2, 0.6 / np.sqrt(np.pi)),
    ],
)
def test_pcss_takes_its_width_from_the_light(smaller, light, height, half_width):
    x, got = edge_profile(smaller, light, height, sv.ShadowMap(filter="pcss"))
    cut = np.clip(x / half_width, -1, 1)
    uncovered = 0.5 + (cut * np.sqrt(1 - cut**2) + np.arcsin(cut)) / np.pi
    assert abs(got.mean(axis=0) - uncovered).max() < 0.08


def test_a_light_size_that_is_given_wins_even_if_it_equals_the_default(smaller):
    def edge(source_radius, **told):
        light, technique = sv.PointLight((0, 4, 0), source_radius=source_radius), sv.ShadowMap(**told)
        return edge_profile(smaller, light, 2, deepcopy(with_options(technique, {"filter": "pcss"})))[1]

    usual = edge(0, light_size=3)
    assert all(np.array_equal(usual, same) for same in (edge(0), edge(0.3, light_size=3.0)))
    assert np.array_equal(edge(0.3), edge(0.3, light_size=None)) and abs(edge(0.3) - usual).max() > 0.2
    assert sv.ShadowMap().light_size is None and sv.ShadowMap() != sv.ShadowMap(light_size=3.0)
    assert description(sv.ShadowMap(light_size=3.0)) == "ShadowMap(light_size=3.0)"
    assert description(deepcopy(sv.ShadowMap())) == "ShadowMap()"


def test_blending_fades_each_cascade_into_the_next(smaller):
    roof = sv.Object(floor(40), placed((0, 9, 0)), visible=False)
    camera = sv.Camera((0, 3, 0), (0, 0, -6))
    scene = sv.Scene([sv.Object(floor(40)), roof], [sv.DirectionalLight((0, -1, 0))], camera)
    got = smaller.visibility(scene, sv.ShadowMap(splits=(6, 16), blend=0.5))[0]
    depth = (camera.eye - floor_points(camera, smaller.size)) @ camera.axes()[2]
    seen = np.isfinite(got)
    assert got[seen] == pytest.approx(np.clip((depth[seen] - 11) / 5, 0, 1), abs=1e-3)


def test_inside_a_blend_the_answer_lies_between_two_cascades(smaller):
    scene = yard(sv.DirectionalLight(SUN))
    scene.objects[1:] = [sv.Object(o.mesh, o.transform, visible=False) for o in scene.objects[1:]]
    scene.objects.append(sv.Object(BOX, placed((60, 1, 60))))
    scene.objects[0] = sv.Object(floor(80))
    depth = (scene.camera.eye - floor_points(scene.camera, smaller.size)) @ scene.camera.axes()[2]
    near, far, blended = (
        smaller.visibility(scene, sv.ShadowMap(128, splits=splits, blend=blend))[0]
        for splits, blend in (((8,), 0), ((1e-3, 400), 0), ((8, 400), 0.5))
    )
    band = (depth > 4) & (depth < 8)
    assert abs(near - far)[band].max() > 0.5
    assert blended[band] == pytest.approx((near + (far - near) * (depth - 4) / 4)[band], abs=1e-3)


def leaf_scene(light):
    """A 2 by 2 card with a 1 by 1 hole in its alpha, over a floor."""
    pixels = np.full((4, 4, 4), 255, np.uint8)
    pixels[1:3, 1:3, 3] = 0
    card = floor(1)
    card.vertex_attributes["uv0"] = (card.vertices[:, ::2] + 1) / 2
    material = sv.Material(textures=[sv.Texture(pixels, smooth=False)], alpha_cutoff=0.5)
    leaf = sv.Object(card, placed((0, 1, 0)), visible=False, material=material)
    return sv.Scene([sv.Object(floor()), leaf], [light], from_above(6))


def shadow_area(renderer, scene, technique):
    return (1 - renderer.visibility(scene, technique)).mean() * 6 * 8


@pytest.mark.parametrize("light, growth", [(sv.DirectionalLight(SUN), 1), (sv.PointLight((0, 2, 0)), 4)])
def test_masked_leaves_cut_holes_in_maps_and_cast_as_cards_only_in_counted_volumes(renderer, light, growth):
    scene = leaf_scene(light)
    assert shadow_area(renderer, scene, sv.ShadowMap()) == pytest.approx(3 * growth, rel=0.03)
    assert shadow_area(renderer, scene, sv.Stencil()) == pytest.approx(3 * growth, rel=0.03)
    assert shadow_area(renderer, scene, sv.ReferenceStencil()) == pytest.approx(4 * growth, rel=0.03)
    scene.objects[1].material.alpha_cutoff = None
    assert shadow_area(renderer, scene, sv.ShadowMap()) == pytest.approx(4 * growth, rel=0.03)


@pytest.mark.parametrize("light", [sv.DirectionalLight(SUN), sv.PointLight((-2, 4, -2))])
def test_maps_are_kept_until_something_they_show_changes(smaller, light):
    scene, technique = yard(light), sv.ShadowMap(256, 1)
    with sv.Renderer(smaller.size, headless=True, disable=["reuse"]) as forgetful:

        def redrawn():
            kept = smaller.visibility(scene, technique)
            assert np.nanmean(abs(kept - forgetful.visibility(scene, technique))) < 1e-4
            assert forgetful.stats.shadow_triangles > 0
            return smaller.stats.shadow_triangles > 0

        assert redrawn()
        assert not redrawn()
        scene.camera.eye = scene.camera.eye + 0.01
        technique.bias = 2
        assert not redrawn()
        scene.objects[1].transform[0, 3] += 0.3
        assert redrawn()
        scene.lights = [sv.DirectionalLight((1, -1, 0))]
        assert redrawn()


def test_only_casters_that_a_map_sees_are_drawn(renderer):
    scene = yard(sv.SpotLight((-2, 5, 1), (0, -1, 0), 8))
    renderer.visibility(scene, sv.ShadowMap())
    assert renderer.stats.shadow_triangles == 2 + len(BOX.faces)
    assert renderer.stats.cpu_seconds > 0


def test_cube_faces_that_light_nothing_in_view_are_not_drawn(renderer):
    scene = yard(sv.PointLight((0, 20, 0)))
    assert sum(view.needed for view in term_for(renderer, scene, sv.ShadowMap()).views) == 1


@pytest.mark.parametrize(
    "name, value",
    [
        *[("size", value) for value in (0, 100_000, 512.5, "big")],
        *[("cascades", value) for value in (0, 9)],
        *[("splits", value) for value in ((), (5, 5), (0, 1), (1, np.nan), range(1, 10), "far", [[1, 2]])],
        ("blend", 2),
        ("stable", "no"),
        ("snap", None),
        ("bias", -1),
        ("slope_bias", np.nan),
        ("normal_offset", np.inf),
        ("filter", "soft"),
        *[("kernel", value) for value in (0, 2.5, 33, None)],
        *[("taps", value) for value in (0, 1.5, 1025, "many")],
        ("light_size", 90),
    ],
)
def test_bad_options_are_refused_by_name(name, value):
    with pytest.raises(sv.InputError, match=f"ShadowMap {name} must be"):
        sv.ShadowMap(**{name: value})
    with pytest.raises(sv.InputError, match=name):
        setattr(sv.ShadowMap(), name, value)
