"""A walker among boxes, whose walls and steps are known exactly."""

import numpy as np
import pytest
import trimesh
from trimesh.creation import box, icosphere

import volumes as sv
from tests.support.meshes import raw
from tests.support.puppets import dumbbell, swung
from tests.support.stages import floor, placed, random_transform, world_meshes
from volumes.cache import Cache
from volumes.casting.caster_set import caster_set_of
from volumes.compiling import uncompiled
from volumes.geometry.bvh import bvh_of_faces, items_in_box
from volumes.geometry.transforms import direction_at
from volumes.viewer.walking.body import HEAD, RADIUS, STEP, Obstacles, Walker
from volumes.viewer.walking.start import eye_height, set_down


def block(least, most):
    return box(bounds=[least, most])


def obstacles_of(things, cache=None):
    objects = [thing if isinstance(thing, sv.Object) else sv.Object(thing) for thing in things]
    casters = caster_set_of(cache or Cache(), objects)
    return Obstacles(casters, np.ones(len(casters), bool))


def walked(things, velocity, seconds, rate=20, feet=(0, 0, 0), height=1):
    walker, obstacles = Walker(np.array(feet, float), height), obstacles_of(things)
    for _ in range(round(seconds * rate)):
        walker.walk(obstacles, np.array(velocity, float), 1 / rate)
    return walker


@pytest.mark.parametrize("rate", [4, 30])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-3, 0), (1e3, 0), (1, 1e6)])
def test_a_runner_slides_along_a_wall_of_no_thickness(rate, scale, shift):
    sheet = raw([(1, 0, -9), (1, 0, 9), (1, 2, 9), (1, 2, -9)], [(0, 1, 2), (0, 2, 3)])
    things = [sv.Object(mesh, placed([shift] * 3, scale)) for mesh in (floor(9), sheet)]
    walker = walked(things, (3, 0, 1), 1, rate, [shift] * 3, scale)
    assert (walker.eye - shift) / scale == pytest.approx((1 - RADIUS, 1, 1), abs=1e-4)


@pytest.mark.parametrize(
    ("obstacle", "passes"),
    [
        (block((1, 0, -2), (1.5, STEP - 0.02, 2)), True),
        (block((1, 0, -2), (1.5, STEP + 0.02, 2)), False),
        (block((1, HEAD + 0.02, -2), (1.5, 2, 2)), True),
        (block((1, HEAD - 0.02, -2), (1.5, 2, 2)), False),
        (floor(2).apply_translation((3, 0.5, 0)), False),  # a table top of no thickness
        (block((1, 0, -0.001), (1.001, 2, 0.001)), False),  # a wire
        (block((1, 0, RADIUS + 0.01), (1.1, 2, 2)) + block((1, 0, -2), (1.1, 2, -RADIUS - 0.01)), True),
        (block((1, 0, RADIUS - 0.03), (1.1, 2, 2)) + block((1, 0, -2), (1.1, 2, -RADIUS + 0.03)), False),
    ],
)
def test_what_it_gets_over_under_and_between(obstacle, passes):
    x, y, _ = walked([floor(), obstacle], (1.3, 0, 0), 2).feet
    assert y == pytest.approx(0) and (x == pytest.approx(2.6) if passes else 1 - RADIUS - 0.01 < x < 1)


@pytest.mark.parametrize("rate", [4, 30])
def test_stairs_up_and_down(rate):
    stairs = [floor(), *(block((1 + 0.16 * n, 0, -1), (5, 0.12 * (n + 1), 1)) for n in range(10))]
    assert walked(stairs, (1.3, 0, 0), 3, rate).eye == pytest.approx((3.9, 2.2, 0), abs=1e-3)
    assert walked(stairs, (-1.3, 0, 0), 4, rate, (3.9, 1.2, 0)).feet == pytest.approx((-1.3, 0, 0), abs=0.2)


@pytest.mark.parametrize(("degrees", "climbs"), [(40, True), (60, False)])
def test_slopes(degrees, climbs):
    rise = np.tan(np.radians(degrees))
    ramp = raw([(1, 0, -2), (1, 0, 2), (5, 4 * rise, 2), (5, 4 * rise, -2)], [(0, 1, 2), (0, 2, 3)])
    x, y, _ = walked([floor(), ramp], (1, 0, 0), 3).feet
    assert (x, y) == pytest.approx((3, 2 * rise) if climbs else (1, 0), abs=RADIUS)


def test_a_step_under_a_low_ceiling_is_not_climbed():
    things = [floor(), block((1, 0, -2), (3, 0.2, 2)), floor().apply_translation((0, HEAD + 0.05, 0))]
    x, y, _ = walked(things, (1, 0, 0), 2).feet
    assert x < 1 and y == 0


def test_a_long_fall_ends_on_a_thin_floor():
    walker = walked([floor(), floor().apply_translation((0, -5, 0))], (0, 0, 0), 4, rate=4, feet=(0, 12, 0))
    assert walker.feet == pytest.approx((0, 0, 0))


def test_falling_out_of_the_scene_leads_back_to_its_edge():
    island = obstacles_of([block((-1, -3, -1), (1, 0, 1))])
    walker, lowest = Walker(np.zeros(3), 1), 0
    for step in range(60):
        walker.walk(island, np.array([1.0 * (step < 30), 0, 0]), 0.05)
        lowest = min(lowest, walker.feet[1])
    assert -3 <= lowest < -2 and walker.feet == pytest.approx((1 - RADIUS, 0, 0), abs=0.06)


def test_a_skinned_figure_pushes_but_not_through_a_wall():
    figure, cache = dumbbell(box((1, 2, 1)), transform=placed((0, 1, 0))), Cache()
    things = [sv.Object(floor()), figure, sv.Object(block((-3, 0, -1.61), (3, 2, -1.6)))]
    walker, path = Walker(np.array([0.9, 0, -0.8]), 1), []
    for degrees in range(0, 100, 2):
        figure.joint_matrices = swung(degrees)
        walker.walk(obstacles_of(things, cache), np.zeros(3), 0.05)
        path.append(walker.feet)
    assert path[0] == pytest.approx((0.9, 0, -0.8)) and -1.6 < np.min(path, axis=0)[2] < -1.2


def test_a_wanderer_never_enters_a_ball_nor_leaves_the_room():
    rng, ball = np.random.default_rng(1), icosphere(3, 0.5)  # with enough faces to be searched by its tree
    centres = [(1, 0.5, 0.2), (-0.8, 0.6, 0.9), (-0.6, 0.5, -1)]
    obstacles = obstacles_of([block((-2, 0, -2), (2, 3, 2)), sv.Object(ball, [*map(placed, centres)])])
    walker, path = Walker(np.zeros(3), 1), []
    for heading in rng.uniform(0, 360, 40).repeat(4):
        walker.walk(obstacles, 3 * direction_at(heading, 0), rng.uniform(0.01, 0.25))
        path.append(walker.feet)
    gaps = np.linalg.norm((np.array(path)[:, None] - centres)[..., ::2], axis=2) - 0.5
    assert gaps.min() == pytest.approx(RADIUS, abs=0.01)
    assert np.abs(path).max(axis=0) == pytest.approx((2 - RADIUS, 0, 2 - RADIUS), abs=0.01)


def names(triangles):
    return set(triangles.sum(axis=(1, 2)).round(6).tolist())


def test_the_triangles_in_a_box_are_those_that_a_scan_finds():
    rng, found = np.random.default_rng(2), 0
    transforms = [*(random_transform(rng) for _ in range(3)), placed(scale=(2, 0, 2))]
    scene = sv.stage([sv.Object(icosphere(3), transforms), sv.Object(box(), transforms)])
    everything = trimesh.util.concatenate(world_meshes(scene)).triangles
    for bounds in np.sort(rng.uniform(-3, 3, (20, 2, 3)), axis=1):
        meets = ((everything.min(axis=1) <= bounds[1]) & (everything.max(axis=1) >= bounds[0])).all(axis=1)
        got = obstacles_of(scene.objects).within(bounds)
        inside = ((bounds[0] <= everything) & (everything <= bounds[1])).all(axis=2).any(axis=1)
        assert names(everything[inside]) <= names(got) <= names(everything[meets])
        found += len(got)
    assert found > 1000
    tree = bvh_of_faces(everything.reshape(-1, 3), np.arange(3 * len(everything)).reshape(-1, 3))
    bounds = np.array([(-1.0, -1, -1), (1, 1, 1)])
    plain = uncompiled(items_in_box)(tree, bounds)
    assert len(plain) and sorted(items_in_box(tree, bounds)) == sorted(plain)


# Where it starts.


def flat(scale):
    """A room with no roof, and a table in the middle."""
    walls = [((-4, 0, -4), (4, 2.7, -3.8)), ((-4, 0, 3.8), (4, 2.7, 4))]
    walls += [((-4, 0, -4), (-3.8, 2.7, 4)), ((3.8, 0, -4), (4, 2.7, 4))]
    parts = [*walls, ((-4, -0.1, -4), (4, 0, 4)), ((-0.6, 0.7, -0.6), (0.6, 0.75, 0.6))]
    return sv.stage([sv.Object(block(*part), placed(scale=scale)) for part in parts])


def started(scene):
    obstacles = obstacles_of(scene.objects)
    return set_down(obstacles, scene.camera, eye_height(obstacles, scene.camera))


@pytest.mark.parametrize("scale", [1e-3, 1, 100, 1000])
def test_from_outside_it_starts_on_the_floor_of_the_room(scale):
    walker, ahead = started(flat(scale))
    x, y, z = walker.feet / scale
    assert 0.6 + RADIUS < max(abs(x), abs(z)) < 3.8 and y == pytest.approx(0, abs=1e-6)
    assert walker.height / scale == pytest.approx(1.6, abs=0.1) and ahead[1] == 0


@pytest.mark.parametrize(("eye", "height"), [((2, 1.5, 1), 1.5), ((2, 2.5, 1), 1.6)])
def test_a_camera_in_the_room_keeps_its_place(eye, height):
    scene = flat(1)
    scene.camera = sv.Camera(eye, np.add(eye, (-1, 0, 0)))
    walker, ahead = started(scene)
    assert [*walker.eye, *ahead] == pytest.approx([2, height, 1, -1, 0, 0])


@pytest.mark.parametrize("unit", [1, 100, 1000])
def test_in_a_street_it_is_no_giant(unit):
    houses = [sv.Object(block((-20, 0, z), (20, 12, z + 6)), placed(scale=unit)) for z in (-10, 4)]
    walker, _ = started(sv.stage(houses))
    assert walker.eye[1] / unit == pytest.approx(1.6, abs=0.05)


def test_it_starts_on_a_flat_scene():
    walker, _ = started(sv.stage(block((-50, -0.5, -50), (50, 0, 50))))
    assert abs(walker.feet).max() < 50 and walker.feet[1] == pytest.approx(0)


@pytest.mark.parametrize("has_floor", [True, False])
def test_it_starts_beside_a_solid_and_faces_it(has_floor):
    walker, ahead = started(sv.stage(box((1, 1, 1)), floor=has_floor))
    assert abs(walker.feet[::2]).max() > 0.5 and walker.feet[1] == pytest.approx(-0.5, abs=0.01)
    assert box((1, 1, 1)).ray.intersects_any([walker.eye], [ahead])
