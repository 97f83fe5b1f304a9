import numpy as np
import pytest

import volumes as sv
from tests.support.meshes import awkward_meshes, raw
from tests.support.soft import (
    AHEAD,
    CAMERA,
    DOWN,
    HARD_CASES,
    LIFT,
    Traced,
    assert_alike,
    box,
    hard_case,
    part,
    sheet,
    soft_shadow,
)
from tests.support.stages import floor, staged
from volumes.casting.soft.definition import light_coverage
from volumes.casting.soft.emitter import emitter_of
from volumes.casting.soft.occluders import gather_occluders
from volumes.casting.soft.samples import spread_samples

MESHES = awkward_meshes(np.random.default_rng(3))
PANEL = sv.RectLight((0, 4, 0), DOWN, (2, 1), AHEAD)
LIGHTS = (
    sv.RectLight((2, 6, -1), (-2, -6, 1), (2, 1)),
    sv.PointLight((-2, 5, -1), source_radius=0.7),
    sv.DirectionalLight((1, -2, 1), source_angle=12),
)
RED, BLUE = (0.9, 0.3, 0.0), (0.2, 0.5, 0.8)
UP = np.array([0.0, 1, 0])


def on_floor(parts, light, x, samples=256):
    points = np.c_[x, 0 * x, 0 * x][None]
    return soft_shadow(gather_occluders(parts), emitter_of(light), points, UP + 0 * points, samples)[0]


def assert_as_defined(occluders, light, seen, samples=256):
    """Compares the kernel with the definition on lit, dark and partly lit pixels, and returns its picture."""
    got = soft_shadow(occluders, emitter_of(light), seen.points, seen.normals, samples)
    red, rng = got[..., 0], np.random.default_rng(0)
    for chosen, count in ((red == 0, 5), (red == 1, 5), ((red > 0) & (red < 1), 15)):
        for y, x in rng.permutation(np.argwhere(chosen))[:count]:
            coverage = light_coverage(
                occluders,
                emitter_of(light),
                seen.points[y, x] + LIFT * seen.normals[y, x],
                seen.normals[y, x],
                samples,
            )
            assert coverage.share == pytest.approx(got[y, x] * np.ones(3), abs=1e-3)
    return got


@pytest.mark.parametrize("name", MESHES)
def test_broken_meshes_cast_what_rays_find(name):
    meshes, light = staged(MESHES[name]), LIGHTS[list(MESHES).index(name) % 3]
    seen = Traced(meshes, CAMERA, (49, 28))
    got = assert_as_defined(gather_occluders(map(part, meshes)), light, seen)
    assert_alike(got[..., 0], seen.share(light))


@pytest.mark.parametrize("name", HARD_CASES)
def test_things_that_touch_and_align_cast_what_rays_find(name):
    meshes, light = hard_case(name)
    seen = Traced(meshes, CAMERA, (70, 40))
    got = assert_as_defined(gather_occluders(map(part, meshes)), light, seen)
    assert_alike(got[..., 0], seen.share(light))


@pytest.mark.parametrize("name", HARD_CASES)
def test_glass_among_opaque_things_is_as_defined(name):
    meshes, light = hard_case(name)
    parts = map(part, meshes, [RED, (0.0, 0.0, 0.0), BLUE, RED, BLUE, RED])
    assert_as_defined(gather_occluders(parts), light, Traced(meshes, CAMERA, (70, 40)), samples=61)


@pytest.mark.parametrize("name", HARD_CASES)
def test_a_point_gets_the_same_alone_as_in_a_group(name):
    meshes, light = hard_case(name)
    seen, occluders = Traced(meshes, CAMERA, (200, 130)), gather_occluders(map(part, meshes))
    together = soft_shadow(occluders, emitter_of(light), seen.points, seen.normals, 64)
    order = np.random.default_rng(0).permutation(200 * 130)  # scattered points make wide boxes
    points, normals = (rows.reshape(-1, 3)[order, None] for rows in (seen.points, seen.normals))
    apart = soft_shadow(occluders, emitter_of(light), points, normals, 64)
    assert np.allclose(apart.ravel(), together.ravel()[order], atol=2e-3, equal_nan=True)


@pytest.mark.parametrize("samples", [1, 16, 256, 4096])
def test_a_straight_edge_under_a_panel_gives_a_straight_ramp(samples):
    x = np.linspace(-1.5, 1.5, 1001)
    got = on_floor([part(sheet(2, (-9, 0), (-9, 9))), part(floor())], PANEL, x, samples)[:, 0]
    assert got == pytest.approx(np.clip((x + 1) / 2, 0, 1), abs=0.5 / samples + 6e-4)
    assert got[0] == 0 and got[-1] == 1 and (np.diff(got) >= 0).all()


def test_a_straight_edge_under_the_sun_gives_the_area_of_a_segment():
    x, half = np.linspace(-1, 1, 201), np.tan(np.radians(1))
    sun = sv.DirectionalLight(DOWN, source_angle=2)
    got = on_floor([part(sheet(1, (-9, 0), (-9, 9)))], sun, half * x)[:, 0]
    assert got == pytest.approx(0.5 + (x * np.sqrt(1 - x * x) + np.arcsin(x)) / np.pi, abs=0.02)


@pytest.mark.parametrize("gap", [0.2, 0.05, 1e-2, 1e-3, 1e-4, 1e-5])
def test_a_point_that_almost_touches_a_ball(gap):
    """A sheet, between it and the ball, has an edge that it sees at some angle from the ball's centre."""
    ball, sine = sv.PointLight((0, 1 + gap, 0), source_radius=1), 1 / (1 + gap)
    for angle in np.radians([-40, -15, 5, 25, 45]):
        parts = [part(sheet(gap / 2, (-9, gap / 2 * np.tan(angle)), (-9, 9)))]
        cosines, turns = np.meshgrid(np.linspace(np.sqrt(1 - sine**2), 1, 200), np.arange(200) / 100 * np.pi)
        truth = (np.sqrt(1 - cosines**2) * np.cos(turns) > cosines * np.tan(angle)).mean()
        defined = light_coverage(gather_occluders(parts), emitter_of(ball), LIFT * UP, UP, 256).share
        assert [on_floor(parts, ball, np.zeros(1))[0, 0], *defined] == pytest.approx([truth] * 4, abs=0.025)


@pytest.mark.parametrize("disc", [False, True])
def test_an_edge_at_any_angle_passes_the_samples_evenly(disc):
    """A regular grid of 256 is off by 0.018, in 16 visible bands."""
    u, v = spread_samples(256, disc)[:2]
    fine = np.stack(np.meshgrid(*[np.linspace(-1, 1, 201)] * 2), axis=-1).reshape(-1, 2) * 200 / 201
    fine = fine[np.hypot(*fine.T) < 1] if disc else fine
    for angle in np.radians(np.arange(0, 180, 7.5)):
        along = np.array([np.cos(angle), np.sin(angle)])
        shares = np.searchsorted(np.sort(fine @ along), np.sort(np.c_[u, v] @ along)) / len(fine)
        assert np.std(shares - (np.arange(256) + 0.5) / 256) < 0.006


def test_stacked_panes_multiply_and_panes_side_by_side_mix():
    wide, x = (-9, 9), np.linspace(-1, 1, 41)
    stacked = [part(sheet(1, wide, wide), RED), part(box((0, 2, 0), (20, 0.1, 20)), BLUE)]
    assert on_floor(stacked, PANEL, x) == pytest.approx(np.tile(np.square(BLUE) * RED, (41, 1)), abs=1e-4)
    beside = [part(sheet(2, (-9, 0), wide), RED), part(sheet(2, (0, 9), wide), BLUE)]
    mix = (x[:, None] + 1) / 2
    assert on_floor(beside, PANEL, x) == pytest.approx((1 - mix) * RED + mix * BLUE, abs=0.003)


def test_instances_cast_as_copies_do():
    moves, x = [(-1, 1, 0), (0.2, 2, 0.3), (1.5, 1, 0)], np.linspace(-4, 4, 200)
    copies = [part(MESHES["fins"].copy().apply_translation(move)) for move in moves]
    got = on_floor([part(MESHES["fins"], moves=moves)], PANEL, x)
    assert got.min() < 0.5 and (got == on_floor(copies, PANEL, x)).all()


def test_a_wall_parts_points_that_no_edge_comes_near():
    x = np.linspace(-0.1, 0.1, 100)
    wall = raw([(0, -50, -50), (0, -50, 50), (0, 50, 0)], [(0, 1, 2)])
    got = on_floor([part(wall)], sv.PointLight((3, 1, 0), source_radius=0.1), x)
    assert (got[:, 0] == (x > 0)).all()


def test_with_nothing_in_the_way_only_the_horizon_blocks():
    x = np.array([0.0, np.nan])
    assert np.array_equal(on_floor([], PANEL, x)[:, 0], [1, np.nan], equal_nan=True)
    assert on_floor([], sv.RectLight((2, 0.25, 0), (-1, 0, 0)), x)[0] == pytest.approx(0.75)
    assert on_floor([], sv.RectLight((0, 4, 0), UP), x)[0] == 0


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1e4, 0), (1, 1e4)])
def test_scale_and_place_do_not_matter(scale, shift):
    def shadow(scale, shift):
        torus = raw(MESHES["torus"].vertices * scale + UP * 1.5 * scale + shift, MESHES["torus"].faces)
        light = sv.PointLight(np.array([1, 5, 2]) * scale + shift, source_radius=scale)
        points = np.stack(np.meshgrid(np.linspace(-3, 3, 50), 0, np.linspace(-3, 3, 50)), axis=-1)[0]
        occluders = gather_occluders([part(torus)])
        return soft_shadow(occluders, emitter_of(light), points * scale + shift, UP + 0 * points, 256)

    assert shadow(scale, shift) == pytest.approx(shadow(1, 0), abs=0.005)


def test_the_coverage_shows_the_edge_across_the_light_as_the_point_sees_it():
    occluders = gather_occluders([part(sheet(2, (-9, 0.25), (-9, 9)))])
    coverage = light_coverage(occluders, emitter_of(PANEL), np.zeros(3), UP, 256)
    # Looking up with -z at the top of the view, +x is on the left. So the sheet covers the right.
    assert coverage.edges == pytest.approx(np.array([[(-0.5, 1), (-0.5, -1)]]), abs=1e-5)
    assert coverage.counts.tolist() == [1] and not coverage.disc
    assert (coverage.blocked == (coverage.samples[:, 0] > -0.5)).all()
    assert coverage.share == pytest.approx([0.25] * 3)
