"""Glass as the camera sees it: every fragment, in its own pixel's order."""

import gc
import tracemalloc

import numpy as np
import pytest
from trimesh import creation, transformations

import volumes as sv
from tests.support.stages import floor, from_above, placed
from volumes.compiling import uncompiled
from volumes.frame import peeling, screen_spans
from volumes.techniques.registry import TECHNIQUES

WHITE = sv.Background((1, 1, 1))
NOON = sv.DirectionalLight((0, -1, 0))


@pytest.fixture(scope="module")
def small():
    with sv.Renderer((64, 48), headless=True) as renderer:
        yield renderer


def film(color, alpha):
    return sv.Material(color, translucent=True, alpha=alpha, unlit=True)


def seen(renderer, *things, camera=None):
    scene = sv.Scene(things, [], camera or from_above(eye=5), background=WHITE, srgb=False)
    return renderer.render(scene) / 255


def test_a_bottle_shows_through_a_long_window_whose_centre_is_behind_it(small):
    window = sv.Object(([(0, -9, 3), (0, 9, 3), (0, 0, -90)], [(0, 1, 2)]), material=film((1, 0, 0), 0.5))
    bottle = sv.Object(creation.box(), placed((-2, 0, 0)), material=film((0, 0, 1), 0.5))
    got = seen(small, window, bottle, camera=sv.Camera((3, 0, 3), (-2, 0, 0)))[24, 32]
    assert got == pytest.approx(0.5 * np.array([1, 0, 0]) + 0.5 * np.array([0.25, 0.25, 1]), abs=0.005)


@pytest.mark.parametrize("count", [15, 16, 17, 33, 200])
def test_layers_past_the_limit_are_not_dropped(small, monkeypatch, count):
    monkeypatch.setattr(peeling, "MANY_FRAGMENTS", 0)
    places = [placed((0, 0.01 * i, 0)) for i in np.random.default_rng(0).permutation(count)]
    got = seen(small, sv.Object(floor(), places, material=film((0.6, 0.1, 0), 0.02)))
    assert got[24, 32] == pytest.approx(np.array([0.6, 0.1, 0]) * (1 - 0.98**count) + 0.98**count, abs=0.005)


@pytest.mark.parametrize("alpha", [0.6, 1])
def test_cards_behind_many_panes_keep_their_order(small, alpha):
    clear = sv.Object(
        floor(), [placed((0, 1 + 0.01 * i, 0)) for i in range(40)], material=film((0, 0, 0), 0.005)
    )
    green = sv.Object(floor(), placed((0, 0.5, 0)), material=film((0, 1, 0), alpha))
    got = seen(small, clear, sv.Object(floor(), material=film((1, 0, 0), 1)), green)
    assert got[24, 32] == pytest.approx(0.995**40 * np.array([1 - alpha, alpha, 0]), abs=0.005)


@pytest.mark.parametrize("technique", ["stencil", "raytraced"])
def test_a_card_behind_many_panes_has_its_own_shadow(small, technique):
    """The roof is between the panes and the card, and covers x < 0."""
    clear = sv.Object(
        floor(),
        [placed((0, 2 + 0.01 * i, 0)) for i in range(20)],
        material=film((0, 0, 0), 0.005),
        casts=False,
    )
    card = sv.Object(floor(), material=sv.Material((1, 1, 1), translucent=True, ambient=0), casts=False)
    roof = sv.Object(creation.box(bounds=[(-9, 1, -9), (0, 1.1, 9)]), visible=False)
    scene = sv.Scene([clear, card, roof], [NOON], from_above(eye=5), srgb=False)
    assert small.render(scene, technique)[24, [8, 56], 0] / 255 == pytest.approx([0, 0.995**20], abs=0.01)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_pixel_goes_on_to_deeper_layers_after_others_are_finished(small, side):
    lid = sv.Object(floor(5), placed((0, 1, 5 * side)), material=film((0, 0, 0), 1))
    places = [placed((0, 0.1 * i, 0)) for i in range(4)]
    got = seen(small, lid, sv.Object(floor(), places, material=film((0, 0, 0), 0.25)))
    covered, bare = (got[:24], got[24:])[::-side]
    assert covered.max() == 0 and bare == pytest.approx(0.75**4, abs=0.005)


def test_flush_solids_of_two_colours_show_four_walls_and_do_not_flicker(small):
    lower = sv.Object(creation.box(bounds=[(-50, -1, -50), (50, 0, 50)]), material=film((1, 0, 0), 0.3))
    upper = sv.Object(creation.box(bounds=[(-43, 0, -61), (57, 1, 39)]), material=film((0, 0, 1), 0.3))
    got = seen(small, lower, upper, camera=sv.Camera((1.1, 5, 2.3), (0, 0, 0))).reshape(-1, 3)
    assert np.ptp(got, axis=0).max() <= 1 / 255 and got[0, 1] == pytest.approx(0.7**4, abs=0.005)


def test_glass_that_lies_on_a_floor_shows_everywhere(small):
    ground = sv.Object(floor(50), material=sv.Material((1, 1, 1), unlit=True))
    sticker = sv.Object(floor(37), placed((3, 0, -5)), material=film((0, 0, 0), 0.5))
    assert seen(small, ground, sticker, camera=sv.Camera((1.1, 5, 2.3), (0, 0, 0))) == pytest.approx(
        0.5, abs=0.005
    )


def test_what_is_brighter_than_white_stays_bright_behind_dark_glass(small):
    lamp = sv.Object(floor(), material=sv.Material((0, 0, 0), emissive=(3, 3, 3)))
    shade = sv.Object(floor(), placed((0, 1, 0)), material=film((0, 0, 0), 0.8))
    assert seen(small, lamp, shade) == pytest.approx(0.6, abs=0.005)


class Westward(sv.Technique):
    def shadow(self, frame, light):
        x, y, _ = frame.surfaces()[0].T
        return sv.ShadowTerm(mask=(x > y - 2).T)


@pytest.mark.parametrize(
    "technique",
    [Westward(), *(name for name in TECHNIQUES if name not in ("none", "blob", "planar", "spike", "zpass"))],
)
def test_each_layer_of_one_object_gets_its_own_shadow(small, technique):
    """The sun is at 45 degrees, so at height y the roof shadows x < y - 2."""
    glass = sv.Material((1, 1, 1), translucent=True, alpha=0.5, ambient=0)
    panes = sv.Object(floor(2.5), [placed((0, 1, 0)), placed((0, 3, 0))], material=glass, casts=False)
    roof = sv.Object(creation.box(bounds=[(-9, 5.99, -9), (3.99, 6, 9)]), visible=False)
    sun = sv.DirectionalLight((-1, -1, 0), intensity=2**0.5)
    scene = sv.Scene(
        [panes, roof], [sun], from_above(3.6, eye=5), background=sv.Background((0, 0, 0)), srgb=False
    )
    assert small.render(scene, technique)[24, [8, 32, 56], 0] / 255 == pytest.approx(
        [0, 0.25, 0.75], abs=0.02
    )


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "raytraced"])
def test_glass_that_touches_and_glass_that_is_deep_are_crossed_in_full(small, technique):
    flush = [creation.box(bounds=[(-4, y, -4), (4, y + 0.5, 4)]) for y in (1.5, 2)]
    deep = [floor(4).apply_translation((0, 1.5 + 0.01 * i, 0)) for i in range(100)]
    for parts, tint, crossings in (flush, 0.8, 4), (deep, 0.993, 100):
        glass = [sv.Object(part, material=sv.Material(transmission=(tint,) * 3)) for part in parts]
        scene = sv.Scene([*glass, sv.Object(floor())], [sv.DirectionalLight((0.01, -1, 0.02))], from_above())
        assert small.visibility(scene, technique) == pytest.approx(tint**crossings, abs=1e-3)


def test_deep_layers_draw_only_what_lies_behind_their_pixels(small):
    glass = sv.Material(transmission=(0.9, 0.9, 0.9))
    spread = [placed((x, 0, z)) for x in np.linspace(-1.2, 1.2, 20) for z in np.linspace(-0.9, 0.9, 20)]
    stacked = [placed((0, 0.1 * (i + 1), 0)) for i in range(12)]
    seen(small, sv.Object(floor(0.05), [*spread, *stacked], material=glass))
    assert small.stats.triangles < 8 * 2 * len(spread)  # of the 27 times that 13 whole layers would take


def test_soft_shadows_keep_no_image_for_each_pane():
    def kept(count):
        panes = [
            sv.Object(floor(0.05), placed((0, 0.1 * i, 0)), material=film((1, 1, 1), 0.1))
            for i in range(count)
        ]
        scene = sv.Scene(panes, [sv.DirectionalLight((0, -1, 0), source_angle=5)], from_above(eye=5))
        scene.objects[0].material = scene.objects[-1].material = sv.Material(transmission=(1, 1, 0.5))
        with sv.Renderer((400, 300), headless=True) as renderer:
            tracemalloc.start()
            renderer.draw(scene, "soft")
            gc.collect()
            size = tracemalloc.get_traced_memory()[0]
            tracemalloc.stop()
        return size

    kept(2)
    assert kept(12) - kept(2) < 400 * 300 * 4


@pytest.mark.parametrize("tilt", [0, 1e-4, 0.7])
def test_a_sticker_shows_in_an_orthographic_view_face_on(small, tilt):
    turn = transformations.rotation_matrix(tilt * (tilt > 0.1), (1, 0, 0.3))
    ground = sv.Object(floor(50), turn, material=sv.Material((1, 1, 1), unlit=True))
    sticker = sv.Object(floor(7), turn @ placed((0.3, 0, -0.5)), material=film((0, 0, 0), 0.5))
    camera = sv.Camera(turn[:3, :3] @ (0, 8, 8 * tilt * (tilt < 0.1)), (0, 0, 0), up=(0, 0, -1), height=3)
    assert seen(small, ground, sticker, camera=camera) == pytest.approx(0.5, abs=0.005)


def test_glass_just_behind_a_wall_stays_hidden():
    """Some of the cubes' sides are seen almost edge on, so their depths change fast within a pixel."""
    wall = sv.Object(floor(4), material=sv.Material((1, 1, 1), unlit=True))
    places = [placed((x, -0.32, z), 0.6) for x, z in np.random.default_rng(0).uniform(-1, 1, (100, 2))]
    cubes = sv.Object(creation.box(), places, material=film((0, 0, 0), 0.9))
    with sv.Renderer((200, 150), headless=True) as renderer:
        assert (seen(renderer, wall, cubes, camera=sv.Camera((0, 5, 0), (0, 0, 0), (0, 0, -1))) == 1).all()


@pytest.mark.parametrize("seed", range(3))
def test_leaving_out_triangles_loses_no_fragment(monkeypatch, seed):
    """Slivers, instances, a mirror and triangles that reach behind the eye, in very many layers."""
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-1, 1, (300, 1, 3)) + rng.normal(size=(300, 3, 3)) * rng.choice(
        [0.01, 0.5, 2], (300, 3, 1)
    )
    soup = corners.reshape(-1, 3), np.arange(900).reshape(-1, 3)
    things = [
        sv.Object(soup, material=film((0.9, 0.2, 0), 0.3)),
        sv.Object(soup, placed((0.3, 0, 0), (-0.5, 0.5, 0.5)), material=film((0, 0.3, 0.9), 0.5)),
        sv.Object(
            creation.icosphere(4, 0.3),
            [placed((x, 0, 1)) for x in (-1, -0.8, 1)],
            material=film((0, 1, 0), 0.4),
        ),
        sv.Object(creation.box()),
    ]
    camera = sv.Camera(rng.normal((0, 0, 3)), (0, 0, 0), height=5 if seed % 3 == 0 else None)
    with sv.Renderer((160, 120)) as renderer:
        got, triangles = seen(renderer, *things, camera=camera), renderer.stats.triangles
        monkeypatch.setattr(screen_spans, "_find_spans", uncompiled(screen_spans._find_spans))
        monkeypatch.setattr(screen_spans, "_search", uncompiled(screen_spans._search))
        assert abs(got - seen(renderer, *things, camera=camera)).max() <= 1.01 / 255
        assert triangles < renderer.stats.triangles
