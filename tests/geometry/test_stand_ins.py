import numpy as np
import pytest
from trimesh import creation, transformations

from tests.support.meshes import awkward_meshes, raw
from volumes.geometry.mesh.ellipsoids import fit_ellipsoid
from volumes.geometry.mesh.parts import MOST_PIECES, NO_JOINT, SHAPES, split_into_parts, stand_in_for

MESHES = awkward_meshes(np.random.default_rng(0)) | {"card": raw(np.eye(3), [(0, 1, 2)])}
TURN = transformations.euler_matrix(0.3, 0.9, 0.5)


@pytest.mark.parametrize("kind", SHAPES)
def test_any_mesh_gets_a_small_closed_convex_shape(kind):
    for name, mesh in MESHES.items():
        shape = raw(*stand_in_for(mesh.vertices, mesh.faces, kind))
        assert shape.is_volume and shape.is_convex and len(shape.faces) <= 92, name


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("kind", ["boxes", "hulls"])
def test_a_turned_box_stands_for_itself(kind, scale):
    box = creation.box((1, 2, 3), TURN)
    vertices, faces = stand_in_for(box.vertices * scale, box.faces, kind)
    assert raw(vertices / scale, faces).volume == pytest.approx(6)


def test_a_box_holds_its_part_and_a_hull_nearly_fills_it():
    torus = creation.torus(1, 0.3).apply_transform(TURN)
    box, hull = (raw(*stand_in_for(torus.vertices, torus.faces, kind)) for kind in ("boxes", "hulls"))
    assert np.vecdot(torus.vertices[:, None] - box.triangles_center, box.face_normals).max() < 1e-9
    assert 0.8 < hull.volume / torus.convex_hull.volume <= 1


def test_the_ellipsoid_of_a_box_has_its_moments_however_it_is_cut():
    box = creation.box((2, 2, 2)).apply_translation((5, 0, 0))
    for mesh in box, box.subdivide(face_index=[0, 3]):
        ellipsoid, area = fit_ellipsoid(mesh.triangles)
        assert area == pytest.approx(24)
        np.testing.assert_allclose(ellipsoid.centres, (5, 0, 0), atol=1e-12)
        np.testing.assert_allclose(ellipsoid.spreads, np.eye(3) * 5 / 3, atol=1e-12)


def test_pieces_are_found_across_seams():
    assert len(split_into_parts(MESHES["unwelded"].vertices, MESHES["unwelded"].faces)) == 1
    assert len(split_into_parts(MESHES["overlapping"].vertices, MESHES["overlapping"].faces)) == 2


def test_many_pieces_are_grouped_by_nearness():
    rng = np.random.default_rng(1)
    vertices = (rng.uniform(0, 16, (3000, 1, 3)) + rng.uniform(0, 0.1, (3000, 3, 3))).reshape(-1, 3)
    parts = [faces for _, faces in split_into_parts(vertices, np.arange(9000).reshape(-1, 3))]
    assert len(parts) == MOST_PIECES and sum(map(len, parts)) == 3000
    assert max(np.ptp(vertices[faces.ravel()], axis=0).max() for faces in parts) < 5


def test_faces_go_with_their_strongest_joint_or_with_none():
    joints, weights = np.tile([4, 7], (9, 1)), np.repeat([(0.2, 0.8), (0.9, 0.1), (0, 0)], 3, axis=0)
    parts = split_into_parts(np.zeros((9, 3)), np.arange(9).reshape(3, 3), joints, weights)
    assert {joint: faces[0, 0] for joint, faces in parts} == {7: 0, 4: 3, NO_JOINT: 6}
