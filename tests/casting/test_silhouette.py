from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from trimesh import creation

import volumes as sv
from tests.support.casters import MESHES, lights
from tests.support.meshes import raw

LAMP = sv.PointLight((3, 4, 5))


def runs(rim):
    found = dict(zip(map(tuple, rim.edges.tolist()), rim.counts.tolist(), strict=True))
    assert len({frozenset(edge) for edge in found}) == len(rim.edges)
    return found


def drawn(rim):
    """The silhouette by position, whatever the vertices are called."""
    return sorted(zip(rim.segments.reshape(-1, 6).tolist(), rim.counts.tolist(), strict=True))


@pytest.mark.parametrize("name", MESHES)
def test_tuned_equals_the_definition(name):
    mesh = MESHES[name]
    plain, searched, scanned = sv.Caster(mesh, tuned=False), sv.Caster(mesh), sv.Caster(mesh)
    on_mesh = [sv.PointLight(mesh.vertices[0]), sv.PointLight(mesh.triangles_center[0])]
    for light in lights(np.random.default_rng(1)) + on_mesh:
        scanned.update(mesh.vertices)
        assert runs(searched.silhouette(light)) == runs(plain.silhouette(light))
        assert runs(scanned.silhouette(light)) == runs(plain.silhouette(light))


@pytest.mark.parametrize("height", [None, 3])
def test_a_cameras_silhouette_lies_between_the_faces_that_turn_to_it_and_away(height):
    ring, eye, target = creation.torus(1, 0.4), np.array([1.3, 2.1, 1.7]), (0.4, -0.3, 0.2)
    to_eye = eye - (target if height else ring.triangles_center)
    turned = (np.vecdot(ring.face_normals, to_eye) > 0)[ring.face_adjacency]
    truth = ring.face_adjacency_edges[turned[:, 0] != turned[:, 1]]
    rim = sv.Caster(ring).silhouette(sv.Camera(eye, target, height=height, shift=(0.3, 0.1)))
    assert sorted(np.sort(rim.edges).tolist()) == sorted(np.sort(truth).tolist())


def test_an_eye_on_a_face_is_on_the_side_that_it_looks_to():
    box, eye = sv.Caster(creation.box()), (0.5, 0.1, 0.2)
    assert len(box.silhouette(sv.Camera(eye, (9, 0, 0))).edges) == 4
    assert len(box.silhouette(sv.Camera(eye, (0, 0, 0))).edges) == 0


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    arrays(int, (8, 3), elements=st.integers(-2, 2), fill=st.nothing()),
    arrays(int, st.tuples(st.integers(1, 16), st.just(3)), elements=st.integers(0, 7), fill=st.nothing()),
    arrays(int, 3, elements=st.integers(-3, 3)),
)
def test_any_soup_on_a_grid_has_one_closed_silhouette(vertices, faces, position):
    light = sv.PointLight(position)
    rim = sv.Caster(vertices, faces).silhouette(light)
    assert runs(rim) == runs(sv.Caster(vertices, faces, tuned=False).silhouette(light))
    assert Counter(edge for loop in rim.loops(indices=True) for edge in pairwise(loop)) == runs(rim)


@pytest.mark.parametrize("subdivisions", [0, 2, 5])
def test_a_clean_mesh_has_the_textbook_silhouette(subdivisions):
    rng = np.random.default_rng(2)
    ball = creation.icosphere(subdivisions)
    ball.vertices *= 1 + 0.2 * np.sin(ball.vertices @ rng.normal(0, 4, (3, 1)))
    caster = sv.Caster(ball)
    for light in lights(rng):
        source = light.homogeneous
        lit = np.vecdot(ball.face_normals, source[:3] - source[3] * ball.triangles_center) > 1e-9
        expected = ball.face_adjacency_edges[lit[ball.face_adjacency].sum(axis=1) == 1]
        rim = caster.silhouette(light)
        assert sorted(np.sort(rim.edges).tolist()) == sorted(np.sort(expected).tolist())
        assert (rim.counts == 1).all()


@pytest.mark.parametrize("name", MESHES)
def test_loops_are_closed_and_run_each_edge_as_often_as_it_counts(name):
    rim = sv.Caster(MESHES[name]).silhouette(LAMP)
    loops = rim.loops(indices=True)
    assert all(loop[0] == loop[-1] and len(set(loop)) == len(loop) - 1 for loop in loops)
    assert Counter(edge for loop in loops for edge in pairwise(loop)) == runs(rim)
    assert np.array_equal(rim.loops()[0], MESHES[name].vertices[loops[0]])


def test_a_box_at_noon_is_outlined_counter_clockwise_by_its_top():
    (loop,) = sv.Caster(creation.box()).silhouette(sv.DirectionalLight((0, 0, -1))).loops()
    assert len(loop) == 5 and (loop[:, 2] == 0.5).all()
    assert np.cross(loop[:-1], loop[1:])[:, 2].sum() / 2 == 1


def test_a_spot_light_is_a_point_light():
    caster = sv.Caster(MESHES["torus"])
    assert runs(caster.silhouette(sv.SpotLight((3, 4, 5), (0, -1, 0)))) == runs(caster.silhouette(LAMP))


def test_flaws_that_change_no_shadow_change_no_silhouette():
    torus, rng = MESHES["torus"], np.random.default_rng(3)
    expected = sv.Caster(torus).silhouette(LAMP)
    doubled = raw(torus.vertices, [*torus.faces[:, ::-1], *torus.faces])
    for mesh in MESHES["mixed-winding"], MESHES["unwelded"], doubled:
        assert drawn(sv.Caster(mesh).silhouette(LAMP)) == drawn(expected)

    corners = creation.box(bounds=[(0, 0, 0), (1, 1, 1)]).triangles.reshape(-1, 3)
    noisy = sv.Caster(corners + rng.normal(0, 1e-16, corners.shape), np.arange(36).reshape(-1, 3))
    assert len(noisy.silhouette(LAMP).edges) == 6


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1e4, 0), (1, 5e6), (1e-2, -3e6)])
def test_scale_and_distance_from_the_origin_do_not_matter(scale, shift):
    for mesh in MESHES["torus"], MESHES["holed"]:
        moved = sv.Caster(mesh.vertices * scale + shift, mesh.faces)
        rim = moved.silhouette(sv.PointLight(LAMP.position * scale + shift))
        assert runs(rim) == runs(sv.Caster(mesh).silhouette(LAMP))


@pytest.mark.parametrize("tuned", [True, False])
def test_update_gives_what_a_new_caster_would(tuned):
    mesh, rng = MESHES["unwelded"], np.random.default_rng(4)
    caster = sv.Caster(mesh, tuned=tuned)
    before = caster.silhouette(LAMP)
    drawn_before = drawn(before)
    bent = mesh.vertices + 0.2 * np.sin(3 * mesh.vertices[:, ::-1])
    torn = bent + rng.normal(0, 0.01, bent.shape) * (rng.random((len(bent), 1)) < 0.1)
    for pose in bent, torn:
        caster.update(pose)
        expected = runs(sv.Caster(pose, mesh.faces).silhouette(LAMP))
        # Often enough for the pose to earn a tree.
        assert all(runs(caster.silhouette(LAMP)) == expected for _ in range(35 if tuned else 1))
    assert drawn(before) == drawn_before


def test_the_callers_arrays_are_neither_changed_nor_followed():
    box = creation.box()
    vertices, faces = np.asfortranarray(box.vertices), box.faces[:, ::-1].astype(np.uint32)
    caster = sv.Caster(vertices, faces)
    expected = drawn(caster.silhouette(LAMP))
    assert np.array_equal(faces, box.faces[:, ::-1])
    vertices[:], faces[:] = 0, 0
    assert drawn(caster.silhouette(LAMP)) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([(0, 0, 0), (1, 0, 0), (0, np.nan, 0)], [(0, 1, 2)]), "vertices must be finite"),
        ((np.eye(3)[:, :2], [(0, 1, 2)]), "vertices must have shape"),
        ((np.eye(3), [(0, 1, 3)]), "vertex 3, but there are 3"),
        ((np.eye(3), [(0, 1, -1)]), "vertex -1"),
        ((np.eye(3), []), "no faces"),
        ((np.eye(3), [(0, 1, 2, 0, 1)]), r"shape \(n, 3\)"),
        ((np.eye(3), [(0, 1, 2), (0, 1)]), "triangles"),
        ((np.eye(3), [(0, 1, 1.5)]), "whole numbers"),
        ((np.eye(3),), "vertices and faces"),
        (("part.stl",), "Trimesh"),
    ],
)
def test_bad_meshes_are_refused(arguments, cause):
    with pytest.raises(sv.InputError, match=cause):
        sv.Caster(*arguments)


def test_a_refused_call_leaves_the_caster_as_it_was():
    caster = sv.Caster(creation.box())
    for pose in np.zeros((7, 3)), np.full((8, 3), np.inf):
        with pytest.raises(sv.InputError, match="vertices"):
            caster.update(pose)
    with pytest.raises(sv.InputError, match="PointLight"):
        caster.silhouette((3, 4, 5))
    assert len(caster.silhouette(LAMP).edges) == 6
