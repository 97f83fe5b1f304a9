"""`blocks`, against brute-force ray casts and exact answers on grids; and a caster's transform."""

import copy
import pickle
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
import trimesh
from trimesh import creation, transformations

import volumes as sv
from tests.support import rays
from tests.support.casters import MESHES, lights, probes
from tests.support.meshes import raw
from tests.support.stages import floor, placed

CAMERA = sv.Camera((0, 3, 9), (0, 0, 0))
NOON = sv.DirectionalLight((0, -1, 0))
TURN = transformations.rotation_matrix(0.7, (1, 2, 3))
TRANSFORMS = {
    "turned": placed((0.2, -0.1, 0.3), (1.5, 0.7, 1)) @ TURN,
    "mirrored": TURN @ placed((0.1, 0, 0), (-1, 1, 2)),
    "flattened": TURN @ placed(scale=(1, 0, 1)),
}


def moved(mesh, transform):
    return raw(transformations.transform_points(mesh.vertices, transform), mesh.faces)


@pytest.mark.parametrize("name", MESHES)
def test_any_mesh_blocks_what_rays_say(name):
    mesh, rng = MESHES[name], np.random.default_rng(1)
    caster = sv.Caster(mesh)
    for light in lights(rng):
        points = probes(mesh.triangles, light.homogeneous, rng)
        assert np.array_equal(
            caster.blocks(light, points), rays.blocked(mesh.triangles, points, light.homogeneous)
        )


@pytest.mark.parametrize("how", TRANSFORMS)
@pytest.mark.parametrize("name", ["box", "hollow", "moebius"])
def test_a_transform_is_as_good_as_moving_the_vertices(name, how):
    rng, world = np.random.default_rng(2), moved(MESHES[name], TRANSFORMS[how])
    caster = sv.Caster(MESHES[name], transform=placed((9, 9, 9)))
    caster.silhouette(NOON)
    caster.transform = TRANSFORMS[how]
    assert np.allclose(caster.vertices, world.vertices)
    for light in lights(rng):
        points = probes(world.triangles, light.homogeneous, rng)
        truth = rays.blocked(world.triangles, points, light.homogeneous)
        assert np.array_equal(caster.blocks(light, points), truth)
        volume = caster.volume(light)
        *place, w = light.homogeneous  # nothing close to the light is in its shadow
        eye = np.multiply(place, 1 if w else 100) + 1e-5 * np.array((3, 5, 2))
        assert np.array_equal(
            rays.stencil_counts(volume.vertices[volume.faces], points, (*eye, 1)) > 0, truth
        )


@pytest.mark.parametrize("how", ["turned", "mirrored"])
def test_a_placed_casters_results_are_in_the_world(how):
    mesh, lamp = creation.icosphere(1), sv.PointLight((1, 6, 2))
    ours, baked = sv.Caster(mesh, transform=TRANSFORMS[how]), sv.Caster(moved(mesh, TRANSFORMS[how]))
    assert set(map(tuple, ours.silhouette(lamp).edges)) == set(map(tuple, baked.silhouette(lamp).edges))
    for options in {"length": 2}, {"length": 9, "spike": True}:
        shell, same = (caster.volume(lamp, **options).to_trimesh() for caster in (ours, baked))
        assert shell.volume == pytest.approx(same.volume) and np.allclose(shell.bounds, same.bounds)


def test_overlapping_shadows_are_shadow_though_contains_says_not():
    pair = creation.box() + creation.box().apply_translation((0.2, 2, 0.1))
    caster, point = sv.Caster(pair), [(0.1, -1, 0.23)]
    assert caster.blocks(NOON, point).tolist() == [True]
    assert not caster.volume(NOON, length=9).to_trimesh().contains(point)[0]


@pytest.mark.parametrize(("scale", "origin"), [(1, 0), (0.1, 0), (1e-6, 0), (0.3, 5e6)])
def test_blocks_on_a_grid_cast_the_exact_closed_shadow(scale, origin):
    """Whole numbers decide the truth. The rays run along edges, through corners and down seams."""
    rng = np.random.default_rng(3)
    cells = np.array([cell for cell in product(range(4), range(1, 3), range(4)) if rng.random() < 0.5])
    ground = np.array([(x, 0, z) for x, z in product(np.arange(-4, 8, 0.5), repeat=2)])
    things = sv.Object(creation.box(), [placed((cell + 0.5) * scale + origin, scale) for cell in cells])
    scene = sv.Scene([things], [], CAMERA)
    for *place, w in (0, 1, 0, 0), (1, 1, 0, 0), (1, 2, -1, 0), (2, 6, 2, 1), (0, 4, 1, 1):
        steps = (place - w * ground)[:, None]
        with np.errstate(all="ignore"):
            ends = np.sort([(cells + side - ground[:, None]) / steps for side in (0, 1)], axis=0)
        within = (cells <= ground[:, None]) & (ground[:, None] <= cells + 1)
        enter = np.where(steps == 0, np.where(within, -np.inf, np.inf), ends[0]).max(axis=2)
        truth = (enter <= np.where(steps == 0, np.inf, ends[1]).min(axis=2)).any(axis=1)
        light = (
            sv.PointLight(np.multiply(place, scale) + origin)
            if w
            else sv.DirectionalLight(np.negative(place))
        )
        assert np.array_equal(scene.blocks(light, ground * scale + origin), truth), place
        assert np.array_equal(sv.Caster(things).blocks(light, ground * scale + origin), truth), place


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_lit_surface_is_lit_and_the_far_side_is_not(dtype):
    transform = placed((300, 20, -100)) @ TURN
    mesh, lamp = creation.icosphere(2), sv.PointLight((303, 26, -98))
    world = moved(mesh, transform)
    facing = np.vecdot(world.face_normals, lamp.position - world.triangles_center) / 7
    points = np.concatenate([world.triangles_center[:, None], world.triangles], axis=1).astype(dtype)
    blocked = sv.Caster(mesh, transform=transform).blocks(lamp, points)
    assert not blocked[facing > 0.05].any() and blocked[facing < -0.5].all()


def test_ties_with_the_light():
    x, z = np.meshgrid(np.arange(-2, 2.1, 0.25), np.arange(-2, 2.1, 0.25))
    level = np.stack([x, 0 * x, z], axis=-1)
    tiles = sv.Object(
        creation.box(), [placed((i - 1.5, -0.5, j - 1.5)) for i, j in product(range(4), repeat=2)]
    )
    slab = sv.Caster(creation.box(), transform=placed((0, -0.5, 0), (-4, 1, 4)))
    for casters in sv.CasterBatch([tiles]), slab:
        for height in 0, -1e-8, 1e-8:  # a lamp on the tiles lights them and the air, but nothing below
            lamp = sv.PointLight((0.3, height, 0.4))
            assert not casters.blocks(lamp, [level, level + np.array((0, 1, 0))]).any()
            assert casters.blocks(lamp, level - (0, 2, 0)).all()
    sheet = sv.Caster(floor())
    assert not sheet.blocks(sv.PointLight((1, 0, 2)), [(0, 1, 0), (0, -1, 0), (3, 0, 3)]).any()
    assert sheet.blocks(NOON, [(0, 1e-9, 0), (0, 0, 0), (0, -1e-6, 0)]).tolist() == [False, False, True]
    assert sheet.blocks(sv.PointLight((0, -1, 0)), [(0, -2, 0), (0, 1, 0)]).tolist() == [False, True]


def test_a_scene_says_what_casts_and_follows_changes():
    roof, below = sv.Object(creation.box(), placed((0, 2, 0)), visible=False), (0.1, 0, 0.2)
    scene = sv.Scene([roof, sv.Object(floor())], [NOON], sv.Camera((0, 9, 0), (0, 0, 0)))
    assert scene.blocks(NOON, below) and scene.blocks(sv.Headlight(shadows=True), below)
    assert pickle.loads(pickle.dumps(scene)).blocks(NOON, below)
    assert not scene.blocks(sv.DirectionalLight((0, -1, 0), shadows=False), below)
    assert not scene.blocks(sv.DirectionalLight((0, -1, 0), objects=scene.objects[1:]), below)
    for change in (
        lambda roof: setattr(roof, "casts", False),
        lambda roof: setattr(roof, "material", sv.Material(transmission=(1, 0, 0))),
        lambda roof: roof.transform.__setitem__((0, 3), 5),
        lambda roof: roof.mesh.apply_translation((5, 0, 0)),
        lambda roof: setattr(roof, "transform", np.empty((0, 4, 4))),
        lambda roof: setattr(roof, "transform", placed(scale=0)),
        lambda roof: setattr(roof, "mesh", trimesh.Trimesh()),
    ):
        other = copy.deepcopy(scene)
        assert other.blocks(NOON, below)
        change(other.objects[0])
        assert not other.blocks(NOON, below)
    scene.objects.clear()
    assert not scene.blocks(NOON, below)


def test_a_new_pose_is_seen_and_bad_input_is_refused():
    caster = sv.Caster(creation.box())
    assert caster.blocks(NOON, (0, -1, 0)) and caster.blocks(NOON, []).shape == (0,)
    caster.update(creation.box().vertices + np.array((3, 0, 0)))
    assert caster.blocks(NOON, [(0, -1, 0), (3, -1, 0)]).tolist() == [False, True]
    for mistake in (
        lambda: caster.blocks(NOON, [(0, 1)]),
        lambda: caster.blocks(NOON, [(0, np.nan, 0)]),
        lambda: caster.blocks((0, 1, 0), [(0, 0, 0)]),
        lambda: sv.Scene([], [], CAMERA).blocks("sun", [(0, 0, 0)]),
        lambda: sv.Caster(creation.box(), transform=placed((1, 2, 3)).T),
    ):
        with pytest.raises(sv.InputError):
            mistake()


def test_it_needs_no_opengl_and_no_embree():
    script = """
import sys
sys.modules.update(dict.fromkeys(["OpenGL", "pyglet", "embreex"]))
import trimesh, volumes as sv
box, sun = trimesh.creation.box(), sv.DirectionalLight((0, -1, 0))
assert sv.Scene([sv.Object(box)], [], sv.Camera((0, 0, 9), (0, 0, 0))).blocks(sun, (0, -1, 0))
assert len(sv.CasterBatch(box).volumes(sun).triangles) == 6
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=200).returncode == 0


@pytest.mark.parametrize("kind", [sv.Caster, sv.CasterBatch])
def test_slips_in_the_arguments_are_named(kind):
    caster = kind(creation.box())
    for arguments in (sv.PointLight, (0, -2, 0)), ((0, -2, 0), NOON):
        with pytest.raises(sv.InputError, match="light must be"):
            caster.blocks(*arguments)
    with pytest.raises(sv.InputError, match=r"\(3,\) or \(n, 3\), not \(1, 2\)"):
        caster.blocks(NOON, [(0, -2)])
    assert caster.blocks(NOON, np.tile((0, -2, 0), (2, 1, 2, 3, 1))).sum() == 12


def test_a_transform_in_place_of_the_faces_is_named():
    with pytest.raises(sv.InputError, match="transform="):
        sv.Caster(creation.box(), np.eye(4))
