import math

import numpy as np
import pytest
import trimesh
from pytest import approx

pytestmark = pytest.mark.filterwarnings("error::volumes.errors.InputWarning")
# Two unit squares side by side, facing +z: 0 1 2 along the bottom and 3 4 5 along the top.
POINTS = "coord Coordinate { point [0 0 0, 1 0 0, 2 0 0, 0 1 0, 1 1 0, 2 1 0] }"
SQUARES = f"{POINTS} coordIndex [0 1 4 3 -1 1 2 5 4]"
RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]


@pytest.fixture
def shape(read):
    return lambda geometry: read(f"Shape {{ geometry {geometry} }}").objects[0]


@pytest.mark.parametrize(
    ("node", "volume", "extents"),
    [
        ("Box { size 1 2 3 }", 6, (1, 2, 3)),
        ("Sphere { radius 2 }", 32 * math.pi / 3, (4, 4, 4)),
        ("Cylinder { radius 2 height 3 }", 12 * math.pi, (4, 3, 4)),
        ("Cone { bottomRadius 2 height 3 }", 4 * math.pi, (4, 3, 4)),
    ],
)
def test_primitives_are_exactly_closed_and_face_outwards(shape, node, volume, extents):
    mesh = shape(node).mesh
    assert mesh.volume == approx(volume, rel=0.01)
    assert mesh.bounds == approx(np.outer([-0.5, 0.5], extents))
    points, welded = np.unique(mesh.vertices, axis=0, return_inverse=True)
    assert trimesh.Trimesh(points, welded[mesh.faces], process=False).is_volume
    assert (
        np.einsum("fcx,fx->fc", mesh.vertex_attributes["normal"][mesh.faces], mesh.face_normals).min() > 0.99
    )


@pytest.mark.parametrize(
    ("node", "point", "normal", "uv"),
    [
        ("Box {}", (1, 1, 1), (0, 0, 1), (1, 1)),
        ("Box {}", (1, 1, 1), (1, 0, 0), (0, 1)),
        ("Box {}", (1, 1, 1), (0, 1, 0), (1, 0)),
        ("Box {}", (-1, -1, -1), (0, 0, -1), (1, 0)),
        ("Box {}", (-1, -1, -1), (-1, 0, 0), (0, 0)),
        ("Box {}", (-1, -1, -1), (0, -1, 0), (0, 0)),
        ("Sphere {}", (0, 0, 1), (0, 0, 1), (0.5, 0.5)),
        ("Sphere {}", (-1, 0, 0), (-1, 0, 0), (0.25, 0.5)),
        ("Cylinder {}", (1, 1, 0), (1, 0, 0), (0.75, 1)),
        ("Cylinder {}", (0, 1, 1), (0, 1, 0), (0.5, 0)),
        ("Cone {}", (0, -1, 1), (0, -1, 0), (0.5, 1)),
        ("Rectangle2D { size 4 2 }", (2, -1, 0), (0, 0, 1), (1, 0)),
    ],
)
def test_textures_wrap_primitives_as_the_standard_says(shape, node, point, normal, uv):
    mesh = shape(node).mesh
    here = np.isclose(np.c_[mesh.vertices, mesh.vertex_attributes["normal"]], (*point, *normal)).all(axis=1)
    assert mesh.vertex_attributes["uv0"][here][0] == approx(uv)


def test_parts_of_a_cylinder_can_be_left_out(shape):
    assert shape("Cylinder { side FALSE top FALSE }").mesh.area == approx(math.pi, rel=0.01)


@pytest.mark.parametrize(("ccw", "facing"), [("TRUE", 1), ("FALSE", -1)])
def test_a_concave_face_keeps_its_area_and_winding(shape, ccw, facing):
    points = "3 1 0, 1 1 0, 1 3 0, 0 3 0, 0 0 0, 3 0 0"
    mesh = shape(
        f"IndexedFaceSet {{ ccw {ccw} coordIndex [0 1 2 3 4 5] coord Coordinate {{ point [{points}] }} }}"
    ).mesh
    assert mesh.area == approx(5)
    assert mesh.face_normals[:, 2] == approx([facing] * 4)


@pytest.mark.parametrize(
    "node",
    [
        f"IndexedFaceSet {{ {POINTS} coordIndex [-1 0 1 -1 -1 0 1 4 3 -1 1 2 5 4 -1] }}",
        f"IndexedTriangleSet {{ {POINTS} index [0 2 5 0 5 3 1] }}",
        f"IndexedQuadSet {{ {POINTS} index [0 2 5 3] }}",
        f"IndexedTriangleStripSet {{ {POINTS} index [3 0 4 1 5 -1 5 1 2] }}",
        f"IndexedTriangleFanSet {{ {POINTS} index [1 2 5 4 3 0] }}",
        "TriangleSet { coord Coordinate { point [0 0 0 2 0 0 2 1 0 0 0 0 2 1 0 0 1 0] } }",
        "QuadSet { coord Coordinate { point [0 0 0 2 0 0 2 1 0 0 1 0] } }",
        "TriangleStripSet { stripCount 4 coord Coordinate { point [0 1 0 0 0 0 2 1 0 2 0 0] } }",
        "TriangleFanSet { fanCount 4 coord Coordinate { point [0 0 0 2 0 0 2 1 0 0 1 0] } }",
    ],
    ids=lambda node: node.split()[0],
)
def test_every_set_can_make_the_same_rectangle(shape, node):
    mesh = shape(node).mesh
    assert (mesh.area, *mesh.centroid) == approx((2, 1, 0.5, 0))
    assert (mesh.face_normals[:, 2] > 0.99).all()
    # By default s spans the longest side, and t goes up at the same rate.
    assert mesh.vertex_attributes["uv0"] == approx(mesh.vertices[:, :2] / 2)


@pytest.mark.parametrize(
    ("fields", "left", "right"),
    [
        ("colorPerVertex FALSE", RED, GREEN),
        ("colorPerVertex FALSE colorIndex [2 0]", BLUE, RED),
        ("colorIndex [1 1 1 1 -1 2 2 2 2 -1]", GREEN, BLUE),
    ],
)
def test_colours_by_face_and_by_corner(shape, fields, left, right):
    mesh = shape(f"IndexedFaceSet {{ {SQUARES} {fields} color Color {{ color [1 0 0 0 1 0 0 0 1] }} }}").mesh
    assert mesh.visual.vertex_colors[mesh.faces.ravel(), :3].tolist() == [left] * 6 + [right] * 6


def test_normals_and_texture_coordinates_follow_their_own_indices(shape):
    mesh = shape(f"""IndexedFaceSet {{ {SQUARES} normalPerVertex FALSE normalIndex [1 0]
        normal Normal {{ vector [0 0 1, 0 0.6 0.8] }} texCoordIndex [0 1 2 3 -1 0 1 2 3]
        texCoord TextureCoordinate {{ point [0 0, 1 0, 1 1, 0 1] }} }}""").mesh
    corners, on_right = mesh.faces.ravel(), np.repeat([0, 1], 6)
    assert mesh.vertex_attributes["normal"][corners, 1] == approx(0.6 * (1 - on_right))
    assert mesh.vertex_attributes["uv0"][corners] == approx(
        mesh.vertices[corners, :2] - np.outer(on_right, (1, 0))
    )


@pytest.mark.parametrize(("field", "degrees"), [("", 0), ("creaseAngle 1", 57.29578), ("creaseAngle 4", 180)])
def test_crease_angle(shape, field, degrees):
    assert shape(f"IndexedFaceSet {{ {SQUARES} {field} }}").crease == approx(degrees)


def test_elevation_grid_runs_along_x_first(shape):
    mesh = shape(
        "ElevationGrid { xDimension 3 zDimension 2 xSpacing 2 zSpacing 5 height [0 1 2 3 4 5] }"
    ).mesh
    assert mesh.vertices.tolist() == [[0, 0, 0], [2, 1, 0], [4, 2, 0], [0, 3, 5], [2, 4, 5], [4, 5, 5]]
    assert mesh.vertex_attributes["uv0"] == approx(mesh.vertices[:, ::2] / (4, 5))
    assert len(mesh.faces) == 4 and (mesh.face_normals[:, 1] > 0).all()


@pytest.mark.parametrize("heights", ["", "height []"])
def test_an_elevation_grid_with_no_heights_is_flat(shape, heights):
    mesh = shape(f"ElevationGrid {{ xDimension 3 zDimension 2 xSpacing 2 zSpacing 5 {heights} }}").mesh
    assert (mesh.bounds.tolist(), mesh.area) == ([[0, 0, 0], [4, 0, 5]], 20)
