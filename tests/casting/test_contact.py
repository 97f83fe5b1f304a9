"""One rule for each tie: `blocks` and `shadow_on_plane` agree about whatever touches a surface.

For a longer run:

    python -m tests.casting.test_contact 10000
"""

import sys

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation
from trimesh import creation

import volumes as sv
from tests.drawing.test_outlines_on_a_grid import failures
from tests.support.meshes import raw
from tests.support.stages import placed

CAMERA = np.array([(0, 3, 9), (0, 0, 0)])  # outside every shape
LOW, HIGH = np.array([(-1, -1, -2), (1, 2, 1)])  # of the box, which reaches below the floor
BOX = creation.box(bounds=[LOW, HIGH])
WALL = raw(BOX.vertices, BOX.faces[BOX.face_normals[:, 0] > 0.5])
SHAPES = {
    "box": BOX,
    "inside out": raw(BOX.vertices, BOX.faces[:, ::-1]),
    "two boxes": BOX + creation.box(bounds=[(1, -1, -2), (3, 2, 1)]),
    "box with an awning": BOX + raw([(1, 2, -2), (1, 2, 1), (3, 2, 0)], [(0, 1, 2)]),
    "hollow": creation.box((9, 9, 9)) + raw(BOX.vertices, BOX.faces[:, ::-1]),
    "sheet": WALL,
}


def world_of(rng):
    """A turn, a scale and an offset that reaches map coordinates."""
    scale = 10.0 ** rng.choice([0, rng.uniform(-4, 6)])
    world = placed(scale * rng.choice([0, 3, 100, 5e6]) * rng.uniform(-1, 1, 3), scale)
    if rng.random() < 0.5:
        world[:3, :3] = scale * Rotation.random(random_state=rng).as_matrix()
    return world, scale


def in_world(points, world):
    return points @ world[:3, :3].T + world[:3, 3]


def answers(thing, light, world, scale, places):
    """For (x, -z) `places` on the floor: what the scene, a caster and the polygon say."""
    points = in_world(np.column_stack([places[:, 0], 0 * places[:, 0], -places[:, 1]]), world)
    plane = {"origin": world[:3, 3], "normal": world[:3, 1], "up": -world[:3, 2]}
    scene = sv.Scene([thing], [], sv.Camera(*in_world(CAMERA, world), near=0.1 * scale))
    shadow = sv.shadow_on_plane(scene, light, **plane, within=shapely.box(*scale * np.array([-5, -5, 5, 5])))
    # The floor may be rounded at the shadow's border.
    clear = ~shapely.dwithin(shapely.points(scale * places), shadow.boundary, 2e-3 * scale)
    caster = sv.Caster(thing.mesh, transform=thing.transform)
    said = (
        scene.blocks(light, points),
        caster.blocks(light, points),
        shapely.contains_xy(shadow, scale * places),
    )
    return np.array(said)[:, clear], places[clear]


def check_lamp(seed):
    rng = np.random.default_rng(seed)
    name, (world, scale) = rng.choice(list(SHAPES)), world_of(rng)
    # The lamp is on 1, 2 or 3 of the box's planes. Then it goes in or out, by about the tolerance.
    sides = rng.choice([-1, 1], 3) * (rng.permutation(3) <= rng.integers(3))
    sides[1] = abs(sides[1])
    lamp = np.choose(sides + 1, [LOW, rng.uniform((-0.9, 0.5, -1.9), (0.9, 1.9, 0.9)), HIGH])
    reach = min(1 + abs(world[:3, 3]).max() / scale, 300)
    gap = rng.choice([-1, 0, 1], p=[0.6, 0.1, 0.3]) * reach * 10 ** rng.uniform(-7.5, -4.5)
    light = sv.PointLight(in_world(lamp + gap * sides, world))
    mesh = SHAPES[name]
    if rng.random() < 0.5:
        thing = sv.Object(mesh, world)
    else:
        precision = rng.choice([np.float32, np.float64]) if reach < 300 else np.float64
        thing = sv.Object(raw(in_world(mesh.vertices, world).astype(precision), mesh.faces))

    places = rng.uniform(-5, 5, (300, 2))
    places = places[(abs(places - places.round()) > 0.01).all(axis=1)]  # none in the plane of a wall
    said, places = answers(thing, light, world, scale, places)
    assert (said == said[0]).all()
    within = ((places > -1) & (places < (1, 2))).all(axis=1)
    if name == "box" and gap >= 0:  # a lamp that is not inside lights nothing inside
        assert said[0, within].all()
    if name == "inside out" and gap <= 0:  # this one is a room, and a lamp on its wall is in it
        assert (said[0] == ~within).all()


def check_floor(seed):
    """The top of a slab is in the floor, or a little above it."""
    rng = np.random.default_rng(seed)
    world, scale = world_of(rng)
    reach = min(5 + abs(world[:3, 3]).max() / scale, 2000)
    # `shadow_on_plane` asks about whole faces and `blocks` about points, so keep clear of the limit itself.
    gap, dark = [(0, False), (1e-8 * reach, False), (4e-6 * reach, True)][seed % 3]
    slab = creation.box(bounds=[(-6, -1, -6), (6, gap, 6)])
    thing = sv.Object(slab, world) if rng.random() < 0.5 else sv.Object(slab.apply_transform(world))
    sun = sv.DirectionalLight(world[:3, :3] @ (1, -2, 0.5))
    assert (answers(thing, sun, world, scale, rng.uniform(3, 5, (50, 2)))[0] == dark).all()


CHECKS = [check_lamp, check_floor]


@pytest.mark.parametrize("check", CHECKS)
def test_blocks_and_shadow_on_plane_agree(check):
    assert failures(check, range(250 if check is check_lamp else 45)) == []


def test_a_floor_that_was_turned_in_float32_is_lit():
    ground = creation.box(bounds=[(-6, -6, -1), (6, 6, 0)]).subdivide().subdivide()
    cosine = np.cos(np.float32(np.pi / 2))  # -4e-8
    ground = raw(ground.vertices @ np.array([(1, 0, 0), (0, cosine, -1), (0, 1, cosine)]), ground.faces)
    places = np.random.default_rng(0).uniform(-5, 5, (100, 2))
    assert not answers(sv.Object(ground), sv.DirectionalLight((1, -2, 0)), np.eye(4), 1, places)[0].any()


@pytest.mark.parametrize("kind", ["wall of a solid", "sheet with two sides", "wall of a hollow"])
@pytest.mark.parametrize("error", [-3e-7, 0, 3e-7])
def test_a_lamp_on_a_surface_lights_the_open_air(kind, error):
    back = raw(BOX.vertices + np.array((2, 0, 0)), BOX.faces[BOX.face_normals[:, 0] < -0.5])
    voxels = creation.box((9, 9, 9)) + creation.box((9, 9, 9)).apply_translation((9, 9, 0))
    mesh, dark = {
        "wall of a solid": (SHAPES["box with an awning"], [True, False]),
        "sheet with two sides": (WALL + back, [False, False]),
        "wall of a hollow": (voxels + SHAPES["inside out"], [False, True]),
    }[kind]
    lamp, either_side = sv.PointLight((1 + error, 1, 0.3)), np.array([(0.5, 0), (1.5, 0)])
    assert answers(sv.Object(mesh), lamp, np.eye(4), 1, either_side)[0].tolist() == [dark] * 3


def test_a_mesh_is_a_solid_whichever_pose_a_lamp_first_touched():
    caster, lamp = sv.Caster(BOX), sv.PointLight((1, 1, 0))
    caster.update(BOX.vertices * (0, 1, 1) + (1, 0, 0))
    caster.silhouette(lamp)
    caster.update(BOX.vertices)
    assert caster.blocks(lamp, [(0, 0, 0), (2, 0, 0)]).tolist() == [True, False]


def test_a_lamp_near_a_wall_of_a_surveyed_site_is_not_moved():
    site = np.array([500_000, 0, 4_000_000])
    town = creation.box(bounds=site + np.array([(0, 0, 0), (10, 10, 10)]))
    town += creation.box(bounds=site + np.array([(990, 0, 0), (1000, 10, 10)]))
    indoors = sv.PointLight(site + np.array((5, 5, 0.05)))
    assert sv.Caster(town).blocks(indoors, site + np.array([(5, 5, 5), (5, 5, -5)])).tolist() == [False, True]


if __name__ == "__main__":
    for each in CHECKS:
        print(each.__name__, "fails for the seeds", failures(each, range(int(sys.argv[1]))), flush=True)
