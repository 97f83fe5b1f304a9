"""`Scene.place`, against positions that are worked out here."""

import copy
import pickle

import numpy as np
import pytest
import trimesh
from trimesh.transformations import compose_matrix, transform_points, translation_matrix

import volumes as sv
from tests.formats.gltf.test_posed_shadows import posed_meshes, read_glb
from tests.support import oracle
from tests.support.gltf import TRIANGLE, Gltf, turn
from tests.support.stages import floor
from volumes.geometry.mesh.intake import posed

THERE = compose_matrix(scale=(0.5, 0.7, 0.6), angles=(0.2, 1, 0), translate=(2, 0.5, -1))
MIRRORED = compose_matrix(scale=(-1, 1, 1), translate=(-1.5, 0, 0))

# In 2 seconds a triangle is carried 4 up, its first corner moves 2 along z, and it goes from black to white.
WORLD = """#X3D V4.0 utf8
DEF Clock TimeSensor { loop TRUE cycleInterval 2 }
DEF Move PositionInterpolator { key [0 1] keyValue [0 0 0, 0 4 0] }
DEF Tint ColorInterpolator { key [0 1] keyValue [0 0 0, 1 1 1] }
DEF Bend CoordinateInterpolator { key [0 1] keyValue [1 0 0, 0 1 0, 0 0 1,  1 0 2, 0 1 0, 0 0 1] }
DEF Carrier Transform { children [
    SpotLight { location 0 1 0 direction 1 0 0 radius 5 attenuation 1 0 8 global FALSE }
    Shape {
        appearance Appearance { material DEF Paint Material {} }
        geometry TriangleSet { coord DEF Points Coordinate { point [1 0 0, 0 1 0, 0 0 1] } } } ] }
Viewpoint {} Shape { geometry Box {} }
ROUTE Clock.fraction_changed TO Move.set_fraction ROUTE Move.value_changed TO Carrier.translation
ROUTE Clock.fraction_changed TO Bend.set_fraction ROUTE Bend.value_changed TO Points.point
ROUTE Clock.fraction_changed TO Tint.set_fraction ROUTE Tint.value_changed TO Paint.diffuseColor
"""


@pytest.fixture
def host():
    return sv.Scene(
        [sv.Object(floor(), casts=False)], [sv.PointLight((1, 6, 2))], sv.Camera((0, 4, 4.5), (0, 0, 0))
    )


@pytest.fixture
def tentacle(pytestconfig):
    return pytestconfig.rootpath / "meshes/tentacle.glb"


@pytest.fixture
def arm(tmp_path):
    file = Gltf()
    hand = file.node(mesh=file.mesh(morphs=[TRIANGLE]), translation=[0, 2, 0])
    elbow = file.node(children=[hand])
    file.clip(
        (elbow, "rotation", [0, 2], [turn((0, 0, 1), 0), turn((0, 0, 1), 120)]),
        (hand, "weights", [0, 2], [0, 1]),
    )
    return file.save(tmp_path / "arm.glb")


@pytest.fixture
def world(tmp_path):
    (tmp_path / "world.x3dv").write_text(WORLD)
    return sv.load_scene(tmp_path / "world.x3dv")


def true_meshes(path, time, matrix):
    return [mesh.apply_transform(matrix) for mesh in posed_meshes(*read_glb(path), 0, time)]


def assert_is_at(placement, meshes):
    got = np.concatenate([posed(item)[:, item.mesh.faces].reshape(-1, 3) for item in placement.objects])
    true = np.concatenate([mesh.triangles.reshape(-1, 3) for mesh in meshes])
    assert got.shape == true.shape
    np.testing.assert_allclose(np.sort(got, axis=0), np.sort(true, axis=0), atol=1e-5)


@pytest.mark.parametrize("name", ["tentacle", "arm"])
@pytest.mark.parametrize("up", "yz")
def test_one_model_twice_each_with_its_own_clock(host, request, name, up):
    path = request.getfixturevalue(name)
    model, camera = sv.load_scene(path, up=up), host.camera
    standing = compose_matrix(angles=(-np.pi / 2 * (up == "z"), 0, 0))
    first, second = host.place(model, THERE), host.place(model, MIRRORED, time_offset=0.4)
    assert_is_at(second, true_meshes(path, 0.4, MIRRORED @ standing))
    for time in 1.3, 0.2, 0.2:
        host.pose(time)
        assert_is_at(first, true_meshes(path, time, THERE @ standing))
        assert_is_at(second, true_meshes(path, time + 0.4, MIRRORED @ standing))
    assert host.objects[1:] == first.objects + second.objects and len(first.objects) == len(model.objects) - 1
    assert (len(host.lights), host.camera, host.duration) == (1, camera, model.duration)
    assert first.objects[0].mesh is second.objects[0].mesh


def test_their_shadows_are_exact(renderer, host, tentacle):
    model = sv.load_scene(tentacle)
    host.place(model, THERE)
    host.place(model, MIRRORED, time_offset=0.8)
    (got,) = renderer.visibility(host, sv.Stencil(), time=0.3)
    meshes = [*true_meshes(tentacle, 0.3, THERE), *true_meshes(tentacle, 1.1, MIRRORED), floor()]
    truth = oracle.truth_for(meshes, host.lights[0], host.camera, got.shape[::-1])
    assert (truth == 0).mean() > 0.005
    oracle.assert_exact(got, truth, "placed")


def test_a_placement_moves_by_a_function_or_by_assignment_and_can_be_placed_itself(host, arm):
    placed = host.place(sv.load_scene(arm), lambda time: translation_matrix((time, 0, 0)))
    host.pose(1.5)
    assert_is_at(placed, true_meshes(arm, 1.5, translation_matrix((1.5, 0, 0))))
    host.animations.append(lambda time: setattr(placed, "transform", translation_matrix((0, 0, time))))
    host.pose(0.5)
    assert_is_at(placed, true_meshes(arm, 0.5, translation_matrix((0, 0, 0.5))))
    outer = sv.Scene([], [], host.camera)
    nested = outer.place(host, THERE)
    outer.pose(1)
    assert_is_at(
        nested, [floor().apply_transform(THERE), *true_meshes(arm, 1, THERE @ translation_matrix((0, 0, 1)))]
    )


def test_x3d_with_its_morph_its_colour_and_its_light(host, world):
    matrix = compose_matrix(scale=(2, 2, 2), angles=(0, np.pi / 2, 0), translate=(5, 0, 0))
    lit, unlit = host.place(world, matrix, lights=True), host.place(world, time_offset=0.5)
    host.pose(1)
    corners = np.array([(1, 2, 1), (0, 3, 0), (0, 2, 1)])
    np.testing.assert_allclose(posed(lit.objects[0])[0], transform_points(corners, matrix), atol=1e-9)
    # The file's greys of 0.5 and 0.75 are display values.
    assert [each.objects[0].material.color[0] for each in (lit, unlit)] == pytest.approx(
        [0.214, 0.5225], abs=1e-3
    )
    [spot] = host.lights[1:]  # and no headlight
    assert spot.position == pytest.approx([5, 6, 0]) and spot.direction == pytest.approx([0, 0, -2])
    assert (spot.radius, spot.attenuation, spot.objects) == (10, (1, 0, 2), lit.objects[:1])


def test_what_the_user_sets_on_one_copy_stays_and_is_its_own(host, world):
    first, second = host.place(world), host.place(world)
    first.objects[0].casts, first.objects[0].material.emissive = False, (1, 0, 0)
    host.pose(1)
    assert [(each.objects[0].casts, each.objects[0].material.emissive[0]) for each in (first, second)] == [
        (False, 1),
        (True, 0),
    ]


def test_a_still_model_leaves_the_scene_still_until_it_is_given_a_path(host):
    placed = host.place(sv.stage(trimesh.creation.box()), THERE)
    assert not host.animations and np.array_equal(host.objects[1].transform, THERE)
    placed.transform = lambda time: translation_matrix((time, 0, 0))
    host.pose(3)
    assert host.objects[1].transform[0, 3] == 3


@pytest.mark.parametrize(("own", "both"), [(0, 2), (0.5, 2), (3, 6), (10, 10), (np.pi, np.pi), (0.7071, 2)])
def test_the_duration_holds_both_loops(host, arm, own, both):
    host.duration = own
    host.place(sv.load_scene(arm))
    assert host.duration == both


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))])
def test_a_copy_of_the_host_animates_itself(host, world, duplicate):
    host.place(world, THERE, lights=True)
    twin = duplicate(host)
    twin.pose(1)
    assert np.array_equal(host.objects[1].transform, THERE)
    assert twin.objects[1].transform == pytest.approx(THERE @ translation_matrix((0, 2, 0)))


def test_a_refusal_names_the_cause_and_adds_nothing(host, world):
    for mistake, cause in (
        (lambda: host.place("fox.glb"), "load_scene"),
        (lambda: host.place(host), "another Scene"),
        (lambda: host.place(world, (1, 0, 0)), r"shape \(4, 4\)"),
        (lambda: host.place(world, lambda time: THERE.T), "transpose"),
        (lambda: host.place(world, time_offset=np.nan), "time_offset"),
    ):
        with pytest.raises(sv.InputError, match=cause):
            mistake()
    assert (len(host.objects), host.animations, host.duration) == (1, [], 0)
