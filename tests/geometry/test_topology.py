import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.casters import MESHES
from tests.support.meshes import raw
from volumes.geometry.mesh.topology import Topology

BOX = creation.box()


def report(mesh):
    t = Topology(mesh.vertices, mesh.faces)
    return t.vertex_count, t.border_edges, t.nonmanifold_edges, t.miswound_edges, t.degenerate_faces, t.closed


def test_flaws_are_counted():
    assert report(BOX) == (8, 0, 0, 0, 0, True)
    assert report(raw(BOX.vertices, BOX.faces[1:])) == (8, 3, 0, 0, 0, False)
    assert report(raw(BOX.vertices, [BOX.faces[0, ::-1], *BOX.faces[1:]])) == (8, 0, 0, 3, 0, True)
    assert report(raw(BOX.vertices, [*BOX.faces, (1, 1, 2)])) == (8, 0, 0, 0, 1, True)
    assert report(raw([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2)])) == (3, 3, 0, 0, 1, False)
    assert report(MESHES["fins"]) == (7, 10, 1, 0, 0, False)
    assert report(MESHES["moebius"])[:3] == (24, 24, 0)


def test_welding_joins_equal_positions_only():
    corners = MESHES["unwelded"].vertices
    topology = Topology(corners, MESHES["unwelded"].faces)
    assert topology.vertex_count == len(MESHES["torus"].vertices)
    assert np.array_equal(corners[topology.originals][topology.welded_index], corners)
    points = [(0.0, 0, 0), (-0.0, 0, 0), (1e-9, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1e30, 0, 0)]
    assert Topology(points, [(0, 3, 4)]).welded_index.tolist() == [0, 0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("torus", 1),
        ("unwelded", 1),
        ("overlapping", 1),
        ("inside-out", -1),
        ("mixed-winding", 0),
        ("bowl", 0),
        ("double-sided", 0),
        ("crumpled", 0),
        ("pulled-through", 0),
    ],
)
def test_only_solids_may_be_culled(name, sign):
    assert sv.Caster(MESHES[name])._mesh.solid_sign == sign


def test_a_new_pose_is_certified_again():
    caster = sv.Caster(creation.icosphere(2))
    assert caster._mesh.solid_sign == 1
    caster.update(MESHES["pulled-through"].vertices)
    assert caster._mesh.solid_sign == 0
