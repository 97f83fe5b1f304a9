"""Among many edges, a soft shadow takes shortcuts. It must still be what a ray to each sample finds."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import volumes as sv
from tests.support.brute_force import SOFT_LIGHTS, Thicket
from tests.support.meshes import raw
from tests.support.soft import (
    AHEAD,
    CAMERA,
    DOWN,
    HARD_CASES,
    LIFT,
    Traced,
    box,
    confetti,
    hard_case,
    part,
    sheet,
    soft_shadow,
    unit,
)
from tests.support.stages import floor
from volumes.casting.soft import emitter as shape
from volumes.casting.soft.occluders import gather_occluders
from volumes.casting.soft.samples import closer, is_too_close, spread_samples, weight_of
from volumes.techniques.soft.technique import occluders_of

LIGHTS = {
    "panel": sv.RectLight((0.5, 5, 0), DOWN, (2, 1.5), AHEAD),
    "ball": sv.PointLight((-1, 5, -0.5), source_radius=0.8),
    "sun": sv.DirectionalLight((0.2, -1, 0.1), source_angle=25),
}
OPAQUE, RED, BLUE = (0.0, 0.0, 0.0), (0.9, 0.3, 0.1), (0.2, 0.5, 0.8)
CROWD = confetti(300, (-2, 0.2, -2), (2, 3.5, 2))
EACH_LIGHT = pytest.mark.parametrize("light", LIGHTS.values(), ids=LIGHTS)
# How many samples there are decides how many edges are too many to count.
COUNTED_OR_TRACED = pytest.mark.parametrize("samples", [48, 2])


def cross(a, b):
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def by_rays(parts, light, points, normals, samples):
    """Every ray against every triangle. Only the rays' ends and weights come from the product."""
    emitter = shape.emitter_of(light)
    triangles = np.vstack([each.points[:, each.topology.faces].reshape(-1, 3, 3) for each in parts])
    counts = [len(each.points) * len(each.topology.faces) for each in parts]
    passed = np.repeat([each.transmission for each in parts], counts, axis=0)
    shares, corners = np.zeros((len(points), 3)), triangles.transpose(1, 2, 0).copy()
    logs = np.log(passed.clip(1e-30))
    for share, place, normal in zip(shares, points + LIFT * normals, normals, strict=True):
        if (within := shape.is_within(emitter, place)) or shape.is_behind(emitter, place):
            share[:] = within
            continue
        pattern = spread_samples(samples, emitter.radius > 0)
        while is_too_close(pattern, emitter, place):
            pattern = closer(pattern)
        u, v = np.array(pattern[:2], float)
        *axes, sine = shape.seen_from(emitter, place)
        rays = np.c_[u, v, np.ones(samples)] @ axes
        # A ray that meets a triangle is a sum of the rays to its corners, with no negative weight.
        a, b, c = corners - place[:, None]
        sides = np.array([cross(b, c), cross(c, a), cross(a, b)])
        mixes = (sides / (a * sides[0]).sum(axis=0)).mT @ rays.T
        lengths = shape.ray_length(emitter, sine, u, v)
        met = (mixes >= 0).all(axis=0) & (mixes.sum(axis=0) > 1 / lengths)
        arrives = np.exp(met.T @ logs).round(9) * (rays @ normal > 0)[:, None]
        share[:] = np.average(arrives, axis=0, weights=weight_of(pattern, sine, u, v))
    return shares


def assert_as_rays(parts, light, points, normals, samples=48):
    """All points are shaded together. Some of them are checked, and their shares are returned."""
    got = soft_shadow(gather_occluders(parts), shape.emitter_of(light), points, normals, samples)
    seen = np.flatnonzero(~np.isnan(got[..., 0]))
    chosen = np.random.default_rng(0).permutation(seen)[:250]
    got, points, normals = (rows.reshape(-1, rows.shape[-1])[chosen] for rows in (got, points, normals))
    truth = by_rays(parts, light, points, normals, samples)
    assert abs(got - truth).max() < 0.003
    return truth


def on_floor(half=2.5):
    x, z = np.random.default_rng(0).uniform(-half, half, (2, 1, 600))
    return np.stack([x, 0 * x, z], axis=-1), np.tile((0.0, 1, 0), (1, 600, 1))


@COUNTED_OR_TRACED
@pytest.mark.parametrize("name", HARD_CASES)
def test_things_that_touch_and_align(name, samples):
    meshes, light = hard_case(name)
    seen = Traced(meshes, CAMERA, (40, 26))
    assert_as_rays([part(mesh) for mesh in (*meshes, CROWD)], light, seen.points, seen.normals, samples)


@EACH_LIGHT
def test_planks_hide_the_light_together_but_not_through_a_slit(light):
    plank = box((0, 1, 0), (0.25, 0.1, 6))
    moves = [(0.25 * k + 0.03 * (k > 0), 0, 0) for k in range(-10, 11)]
    truth = assert_as_rays([part(plank, moves=moves), part(CROWD)], light, *on_floor())
    assert (truth == 0).mean() > 0.3 and (truth > 0).mean() > 0.02


@EACH_LIGHT
@COUNTED_OR_TRACED
@pytest.mark.parametrize("crowd", [OPAQUE, BLUE])
def test_a_large_pane_tints_and_does_not_hide(light, samples, crowd):
    parts = [part(sheet(1, (-9, 1), (-9, 9)), RED), part(sheet(2, (-9, -0.2), (-9, 9))), part(CROWD, crowd)]
    truth = assert_as_rays(parts, light, *on_floor(), samples)
    assert (truth[:, 0] == 0).any() and (truth[:, 0] > truth[:, 1]).any()


@pytest.mark.parametrize(("samples", "opaque"), [(32, 300), (1, 300), (32, 1)])
@pytest.mark.parametrize("kind", SOFT_LIGHTS)
def test_cut_outs_and_stained_glass(renderer, kind, samples, opaque):
    """There are more cut-outs in one shaft than a first search lists."""
    thicket = Thicket(2, [kind])
    for material, count in ("masked", 600), ("opaque", opaque):
        thicket.scatter(material, confetti(count, (-0.4, 2, -0.4), (0.4, 2.5, 0.4), size=0.06))
    with renderer._frame(thicket.scene, sv.Stencil(), 0) as frame:
        occluders = occluders_of(frame, frame.lights()[0])
    (points, normals), emitter = on_floor(), shape.emitter_of(thicket.scene.lights[0])
    points += 0.01 * normals
    got = soft_shadow(occluders, emitter, points, normals, samples)[0]

    pattern = spread_samples(samples, emitter.radius > 0)
    u, v = np.array(pattern[:2], float)[..., None]
    plane = shape.seen_from(emitter, tuple(points[0].T))
    rays, starts = np.stack(shape.ray_to(plane, u, v), axis=-1), np.tile(points[0], (samples, 1))
    arrives = thicket.through(
        starts, rays.reshape(-1, 3), shape.ray_length(emitter, plane.sine, u, v).ravel()
    )
    weights = weight_of(pattern, plane.sine, u, v)[..., None]
    truth = (weights * arrives.reshape(samples, -1, 3)).sum(axis=0) / weights.sum(axis=0)
    assert (truth < 0.9).mean() > 0.05 and abs(got - truth).max() < 0.005


@pytest.mark.parametrize("name", ["panel", "ball"])
def test_a_face_hides_nothing_where_it_is_beyond_the_light(name):
    """A roof slopes down past the light. It blocks on one side, and is behind the light on the other."""
    light = LIGHTS[name]
    roof = raw(np.array([(-30, -15, -30), (-30, -15, 30), (30, 15, 0)]) + light.position, [(0, 1, 2)])
    points, normals = on_floor()
    truth = assert_as_rays([part(roof), part(CROWD)], light, points, normals)
    assert (truth > 0).mean() > 0.3


@EACH_LIGHT
def test_a_ray_under_the_horizon_proves_nothing(light):
    """The points float with no surface, so such a ray can reach the light."""
    points, normals = on_floor(1)
    sideways = unit(np.random.default_rng(1).normal(size=normals.shape) * (1, 0.05, 1))
    slats = part(box((0, 2, 0), (0.5, 0.1, 9)), moves=[(k, 0, 0) for k in range(-3, 4)])
    truth = assert_as_rays([slats, part(CROWD)], light, points, sideways)
    assert (truth == 0).any() and (truth > 0).any()


@EACH_LIGHT
def test_points_all_in_one_spot(light):
    points, normals = on_floor(0)
    assert 0 < assert_as_rays([part(CROWD)], light, points, normals).min() < 1


@pytest.mark.parametrize("count", [20, 600])
@pytest.mark.parametrize("light", [sv.PointLight((0, 2, 0), source_radius=0.6), LIGHTS["panel"]])
def test_points_all_around_a_light(light, count):
    """A group's middle may be inside the ball. Its shaft must reach the far side of the light."""
    ways = Rotation.random(count, random_state=0).apply((0, 1, 0))[None]
    crowd = confetti(60, np.subtract(light.position, 1.3), np.add(light.position, 1.3))
    truth = assert_as_rays([part(crowd)], light, light.position + 2 * ways, -ways)
    assert ((truth > 0) & (truth < 1)).any()


@pytest.mark.parametrize(("scale", "shift", "ground"), [(1e-5, 0, 6), (1e5, 0, 6), (1, 1e5, 6), (1, 0, 1e6)])
def test_float32_loses_no_edge(scale, shift, ground):
    meshes = (
        CROWD,
        sheet(1, (-9, 0), (-9, 9)),
        floor(ground).apply_translation((0.9 * ground, 0, 0.9 * ground)),
    )
    parts = [part(raw(mesh.vertices * scale + shift, mesh.faces)) for mesh in meshes]
    light = sv.PointLight(np.array([1, 5, 0]) * scale + shift, source_radius=0.5 * scale)
    points, normals = on_floor()
    assert_as_rays(parts, light, (points + 0.01 * normals) * scale + shift, normals)
