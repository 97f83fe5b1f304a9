import numpy as np
import pytest
from trimesh.transformations import rotation_matrix

import volumes as sv
from tests.support.gltf import TRIANGLE, Gltf, turn
from volumes.geometry.mesh.intake import posed
from volumes.view.opening import open_view

pytestmark = pytest.mark.filterwarnings("error")
X, Y, Z = np.eye(3)


def turned(points, axis, degrees, pivot=None):
    matrix = rotation_matrix(np.radians(degrees), axis, pivot)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


@pytest.fixture
def player(tmp_path):
    """From a file to a function that gives its first object's vertices at a time."""

    def load(file, **options):
        scene = sv.load_scene(file.save(tmp_path / "a.glb"), **options)

        def at(time):
            scene.pose(time)
            return posed(scene.objects[0]).squeeze()

        return at

    return load


def moving(path, times, values, **options):
    file = Gltf()
    file.clip((file.node(mesh=file.mesh()), path, times, values), **options)
    return file


@pytest.mark.parametrize(
    ("time", "linear", "step"), [(0, 2, 2), (1.5, 3, 2), (2, 4, 4), (3, 2, 4), (5.5, 3, 2)]
)
def test_linear_and_step_hold_before_the_first_key_and_loop(player, time, linear, step):
    for interpolation, x in [("LINEAR", linear), ("STEP", step)]:
        at = player(moving("translation", [1, 2, 4], [2 * X, 4 * X, 0 * X], interpolation=interpolation))
        assert at(time) == pytest.approx(TRIANGLE + x * X)


def test_a_cubic_follows_the_polynomial_that_it_samples(player):
    keys = [value * X for t in (0, 2, 5) for value in (3 * t**2 - 4, t**3 - 4 * t, 3 * t**2 - 4)]
    at = player(moving("translation", [0, 2, 5], keys, interpolation="CUBICSPLINE"))
    for t in (0.3, 1, 2.5, 4.9):
        assert at(t) == pytest.approx(TRIANGLE + (t**3 - 4 * t) * X)


@pytest.mark.parametrize("sign", [1, -1])
def test_rotation_is_steady_and_takes_the_shorter_way(player, sign):
    at = player(moving("rotation", [0, 1], [turn(Z, 0), sign * np.array(turn(Z, 160))]))
    for time in (0.1, 0.25, 0.8):
        assert at(time) == pytest.approx(turned(TRIANGLE, Z, 160 * time), abs=1e-6)


def test_a_cubic_rotation_stays_rigid(player):
    keys = [key for degrees in (0, 120) for key in ([0] * 4, turn(Y, degrees), [0] * 4)]
    at = player(moving("rotation", [0, 1], keys, interpolation="CUBICSPLINE"))
    assert at(0.5) == pytest.approx(turned(TRIANGLE, Y, 60), abs=1e-6)


def test_a_child_follows_its_parent_and_stands_up_with_it(player):
    file = Gltf()
    child = file.node(mesh=file.mesh(), translation=[5, 0, 0], rotation=turn(X, 90), scale=[1, 2, 3])
    file.clip((file.node(children=[child]), "rotation", [0, 2], [turn(Y, 0), turn(Y, 90)]))
    expected = turned(turned(TRIANGLE * (1, 2, 3), X, 90) + 5 * X, Y, 45)
    assert player(file)(1) == pytest.approx(expected, abs=1e-6)
    upright = player(file, up="z")
    for _ in range(2):
        assert upright(1) == pytest.approx(turned(expected, X, -90), abs=1e-6)


def test_morphing_comes_before_skinning_and_the_skinned_node_does_not_count(player):
    file = Gltf()
    elbow = file.node(name="elbow", translation=[0, 1, 0])
    shoulder = file.node(name="shoulder", children=[elbow])
    weights = [(1, 0, 0, 0), (0.25, 0.75, 0, 0), (0, 2, 0, 0)]
    mesh = file.mesh(morphs=[[X] * 3, [Y] * 3], attributes=file.influences([(0, 1, 0, 0)] * 3, weights))
    arm = file.node(mesh=mesh, skin=file.skin([shoulder, elbow], [0 * Y, Y]), translation=[9, 9, 9])
    file.clip((elbow, "rotation", [0, 2], [turn(Z, 0), turn(Z, 90)]), (arm, "weights", [0, 2], [0, 0, 1, 4]))
    morphed = TRIANGLE + 0.5 * X + 2 * Y
    share = np.array([[0], [0.75], [1]])
    expected = (1 - share) * morphed + share * turned(morphed, Z, 45, pivot=Y)
    assert player(file)(1) == pytest.approx(expected, abs=1e-6)


def test_instances_share_a_mesh_but_not_their_weights(player):
    file = Gltf()
    mesh = file.mesh(morphs=[[Y] * 3])
    file.json["meshes"][mesh]["weights"] = [2]
    file.node(mesh=mesh)
    file.node(mesh=mesh, weights=[3])
    file.clip((file.node(mesh=mesh), "weights", [0, 1], [0, 1]))
    assert player(file)(0.5) == pytest.approx(np.array([TRIANGLE + y * Y for y in (2, 3, 0.5)]))


def test_choice_of_clip(player):
    file = moving("translation", [0, 1], [X, X], name="walk")
    file.clip((0, "translation", [0, 1], [Y, Y]), name="run")
    for clip, offset in [(None, X), ("run", Y), (1, Y), ("1", Y), (0, X)]:
        assert player(file, clip=clip)(0) == pytest.approx(TRIANGLE + offset)
    for clip in ("jump", 2, -1):
        with pytest.raises(sv.InputError, match=f"no clip {clip!r}: it has 'walk', 'run'"):
            player(file, clip=clip)


def test_the_command_line_finds_a_clip_whose_name_is_a_number(tmp_path):
    file = moving("translation", [0, 1], [X, X], name="01")
    file.clip((0, "translation", [0, 1], [Y, Y]), name="02")
    for typed, offset in ("01", X), ("02", Y), ("1", Y):
        view = open_view(file.save(tmp_path / "a.glb"), clip=typed)
        assert posed(view.scene.objects[0]).squeeze() == pytest.approx(TRIANGLE + offset)


@pytest.mark.parametrize(
    ("times", "values", "cause"),
    [([1, 0], [X, Y], "backwards"), ([0, 1], [X], "one keyframe for each"), ([0, 1], [X, X * np.nan], "NaN")],
)
def test_bad_keyframes(player, times, values, cause):
    with pytest.raises(sv.InputError, match=cause):
        player(moving("translation", times, values))
