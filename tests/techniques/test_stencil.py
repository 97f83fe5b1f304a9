"""Stencil shadows against an independent ray tracer, and against geometry worked out by hand."""

import numpy as np
import pytest
from trimesh import creation, util

import volumes as sv
from tests.support import oracle
from tests.support.meshes import awkward_meshes, raw
from tests.support.stages import SIZE, floor, placed, staged_scenes, world_meshes

MESHES = awkward_meshes(np.random.default_rng(0))
CAPPED = ("auto", "zfail")
LIGHTS = [sv.PointLight((2, 6, 1)), sv.DirectionalLight((-0.4, -1, -0.2))]


def truth_of(scene, size=SIZE):
    return oracle.truth_for(world_meshes(scene), scene.lights[0], scene.camera, size)


def assert_exact(renderer, scene, methods=("auto", "zpass", "zfail"), truth=None):
    truth = truth_of(scene) if truth is None else truth
    assert (truth == 0).mean() > 0.005, "the view must show some shadow"
    for method in methods:
        oracle.assert_exact(renderer.visibility(scene, sv.Stencil(method))[0], truth, method)


def over_floor(objects, light, camera=None):
    return sv.Scene([*objects, sv.Object(floor())], [light], camera or sv.Camera((0, 4, 7), (0, 0.8, 0)))


def shadow_area(renderer, objects, light, technique):
    """On the floor, seen from straight above through invisible casters."""
    above = sv.Camera((0, 30, 0), (0, 0, 0), up=(0, 0, -1), height=9)
    dark = renderer.visibility(over_floor(objects, light, above), technique)[0] == 0
    return dark.sum() * (9 / SIZE[1]) ** 2


@pytest.mark.parametrize("name", MESHES)
def test_awkward_meshes_cast_exactly(smaller, name):
    rng = np.random.default_rng(list(MESHES).index(name))
    for view, scene, parts, methods in staged_scenes(MESHES[name], rng):
        truth = oracle.truth_for(parts, scene.lights[0], scene.camera, smaller.size)
        for method in methods:
            oracle.assert_exact(smaller.visibility(scene, sv.Stencil(method))[0], truth, f"{view} {method}")


def test_zpass_fails_in_shadow_and_auto_turns_to_zfail_for_that_caster_alone(renderer):
    roof, ball = (
        sv.Object(creation.box((2, 0.1, 2)), placed((0, 3, 4))),
        sv.Object(MESHES["torus"], placed((0, 1.5, -2))),
    )
    scene = over_floor([roof, ball], sv.DirectionalLight((0, -1, 0.01)), sv.Camera((0, 2, 4), (0, 0, 0)))
    scene.objects[-1].casts = False
    assert_exact(renderer, scene, ["auto"])
    assert (renderer.stats.zfail_casters, renderer.stats.zpass_casters) == (1, 1)
    assert oracle.wrong_shares(renderer.visibility(scene, sv.Stencil("zpass"))[0], truth_of(scene))[0] > 0.3


def test_zfail_needs_its_caps(renderer):
    scene = over_floor([sv.Object(MESHES["box"], placed((0, 1, 0), 2))], LIGHTS[0])
    open_ended = renderer.visibility(scene, sv.Stencil("zfail", caps=False))[0]
    assert oracle.wrong_shares(open_ended, truth_of(scene))[1] > 0.01


@pytest.mark.parametrize(("name", "right"), [("torus", True), ("holed", False), ("mixed-winding", False)])
@pytest.mark.parametrize("method", ["zpass", "zfail"])
def test_the_textbook_rule_is_right_only_on_clean_meshes(renderer, name, right, method):
    scene = over_floor([sv.Object(MESHES[name], placed((0, 1.6, 0)))], LIGHTS[0])
    scene.objects[-1].casts = False
    got = renderer.visibility(scene, sv.Stencil(method, rule="textbook"))[0]
    assert (oracle.wrong_shares(got, truth_of(scene))[0] < 1e-3) == right


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("name", ["torus", "bowl"])
def test_mirrored_and_unevenly_scaled_instances(renderer, light, name):
    stack = [placed((-2, 1.5, 0), (-1, 0.5, 2)), placed((0.5, 2, -1), (0.3, 1.2, 1)), placed((2, 1, 1), -0.7)]
    assert_exact(renderer, over_floor([sv.Object(MESHES[name], stack)], light))
    assert_exact(renderer, over_floor([sv.Object(MESHES[name], stack[0])], light))


@pytest.mark.parametrize("position", [(3, 1.5, 0), (0.5, 4, 0.5), (0.5, 1.5, 3)])
def test_a_light_in_the_plane_of_faces(renderer, position):
    assert_exact(
        renderer, over_floor([sv.Object(MESHES["box"], placed((0, 1, 0)))], sv.PointLight(position)), CAPPED
    )


def test_a_light_and_a_camera_inside_a_room(renderer):
    things = [sv.Object(creation.box((8, 5, 8))), sv.Object(MESHES["torus"], placed((0, -1, -1)))]
    assert_exact(
        renderer, sv.Scene(things, [sv.PointLight((1, 1, 1))], sv.Camera((0, 1, 3.5), (0, -1, -1))), CAPPED
    )


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("near", [4.5, 5.3, 6])
def test_a_near_plane_that_cuts_the_volume_or_the_caster(renderer, light, near):
    camera = sv.Camera((0, 3, 5), (0, 0.5, 0), near=near)
    assert_exact(
        renderer,
        over_floor([sv.Object(creation.icosphere(2), placed((0.3, 1.6, 0.3)))], light, camera),
        CAPPED,
    )


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("name", ["torus", "leaves"])
def test_a_caster_that_is_not_drawn(renderer, light, name):
    scene = over_floor([sv.Object(MESHES[name], placed((0, 1.6, 0)), visible=False)], light)
    assert_exact(renderer, scene, truth=renderer.visibility(scene, sv.RayTraced())[0])


@pytest.mark.parametrize("layers", [256, 512])
@pytest.mark.parametrize("merged", [False, True])
def test_hundreds_of_layers_do_not_wrap_to_lit(renderer, layers, merged):
    sheet, stack = floor(0.5), [placed((0, 1 + level / layers, 0)) for level in range(layers)]
    sheets = sv.Object(sheet, stack)
    if merged:
        sheets = sv.Object(util.concatenate([sheet.copy().apply_transform(place) for place in stack]))
    scene = over_floor([sheets], sv.DirectionalLight((0, -1, 0)))
    scene.objects[-1].casts = False
    block = over_floor([sv.Object(sheet, stack[0])], scene.lights[0])
    on_floor = np.s_[195:]  # the sheets are finer than the pixels
    for method in ("zpass", "zfail"):
        got = renderer.visibility(scene, sv.Stencil(method))[0]
        assert (got[on_floor] == 0).mean() > 0.005
        oracle.assert_exact(got[on_floor], truth_of(block)[on_floor], method)


@pytest.mark.parametrize("samples", [3, 4])  # a driver makes 3 into 4
def test_hundreds_of_layers_with_antialiasing(samples):
    sheets = sv.Object(floor(1), [placed((0, 1 + level / 256, 0)) for level in range(256)], visible=False)
    scene = over_floor([sheets], sv.DirectionalLight((0, -1, 0)))
    with sv.Renderer((160, 120), samples=samples) as smooth:
        deep = smooth.render(scene, sv.Stencil()).astype(int)
        sheets.transform = sheets.transform[0]
        assert (abs(deep - smooth.render(scene, sv.Stencil())) > 2).mean() < 1e-3


@pytest.mark.parametrize(
    ("scale", "offset", "near"), [(1e-4, 0, 1e-6), (1e4, 0, 0.1), (1, 5e6, 0.1), (0.01, 3e6, 1e-3)]
)
@pytest.mark.parametrize("in_vertices", [False, True])
def test_any_scale_and_distance_from_the_origin(smaller, scale, offset, near, in_vertices):
    for _, scene, parts, methods in staged_scenes(MESHES["holed"], np.random.default_rng(3)):
        truth, move = truth_of(scene, smaller.size), placed((offset, -offset, offset), scale)
        things = [
            sv.Object(raw(p.vertices * scale + move[:3, 3], p.faces)) if in_vertices else sv.Object(p, move)
            for p in parts
        ]
        light = scene.lights[0]
        if isinstance(light, sv.PointLight):
            light.position = light.position * scale + move[:3, 3]
        eye, target = (point * scale + move[:3, 3] for point in (scene.camera.eye, scene.camera.target))
        assert_exact(
            smaller, sv.Scene(things, [light], sv.Camera(eye, target, fov=50, near=near)), methods, truth
        )


@pytest.fixture(scope="module")
def unclamped(smaller):
    with sv.Renderer(smaller.size, headless=True, disable="clamp") as renderer:
        yield renderer


@pytest.mark.parametrize("light", [*LIGHTS, sv.PointLight((0, 2.2, 0.4)), sv.DirectionalLight((0, -4, -7))])
@pytest.mark.parametrize("eye", [(0, 4, 7), (2, 6, 1), (0.5, 1.2, 0.5)])
def test_an_orthographic_camera(smaller, unclamped, light, eye):
    camera = sv.Camera(eye, (0, 0, 0), height=6)
    scene = over_floor([sv.Object(MESHES["holed"], placed((0, 1.6, 0)))], light, camera)
    truth = smaller.visibility(scene, sv.RayTraced())[0]
    for renderer in smaller, unclamped:
        for method in CAPPED:
            oracle.assert_exact(renderer.visibility(scene, sv.Stencil(method))[0], truth, method)


@pytest.mark.parametrize("method", ["auto", "zfail"])
def test_a_finite_volume_ends_at_its_length(renderer, method):
    card = [sv.Object(floor(1), placed((0, 2, 0)), visible=False)]
    sun = sv.DirectionalLight((0, -1, 0))
    assert shadow_area(renderer, card, sun, sv.Stencil(method, length=2.1)) == pytest.approx(4, rel=0.02)
    assert shadow_area(renderer, card, sun, sv.Stencil(method, length=1.9)) == 0


@pytest.mark.parametrize("height", [1, 2, 3, 4.5])
def test_a_spike_shrinks_in_proportion_to_height(renderer, height):
    card = [sv.Object(floor(1), placed((0, height, 0)), visible=False)]
    area = shadow_area(renderer, card, sv.DirectionalLight((0, -1, 0)), sv.Stencil(length=4, spike=True))
    assert area == pytest.approx(4 * max(1 - height / 4, 0) ** 2, abs=0.08)


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(
    "technique", [sv.Stencil(spike=True), sv.Stencil("zfail", 3, True), sv.Stencil("zfail", 1)]
)
def test_finite_volumes_and_spikes_leave_lit_faces_lit(renderer, light, technique):
    scene = sv.Scene([sv.Object(creation.icosphere(2, 2))], [light], sv.Camera((0, 4, 7), (0, 0, 0)))
    oracle.assert_exact(renderer.visibility(scene, technique)[0], truth_of(scene))


def test_only_receivers_in_reach_are_stencilled(renderer):
    tiles = sv.Object(
        floor(0.9), [placed((x, 0, z)) for x in range(-4, 5, 2) for z in range(-4, 5, 2)], casts=False
    )
    ball = sv.Object(creation.icosphere(2, 0.5), placed((0, 1, 0)))
    scene = sv.Scene([tiles, ball], [sv.DirectionalLight((0, -1, 0))], sv.Camera((0, 4, 7), (0, 0, 0)))
    assert_exact(renderer, scene, ["auto"], renderer.visibility(scene, sv.Stencil(length=2))[0])
    renderer.draw(scene, sv.Stencil(length=2))
    assert (renderer.stats.shadowed_receivers, renderer.stats.receivers) == (2, 26)


@pytest.mark.parametrize("options", [{"method": "both"}, {"length": 0}, {"length": "far"}, {"rule": None}])
def test_bad_options_are_named(options):
    with pytest.raises(sv.InputError, match=next(iter(options))):
        sv.Stencil(**options)
