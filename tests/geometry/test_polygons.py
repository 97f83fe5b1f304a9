import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation
from trimesh import Trimesh

from volumes.geometry.mesh.polygons import triangulate_corners


def assert_covers(ring, area, rng):
    """Turned any way and started anywhere, the ring gives triangles of that area, with it as their border."""
    turn = Rotation.from_quat(rng.normal(size=4))
    vertices = turn.apply(np.pad(ring, ((0, 0), (0, 1))))
    polygon = np.roll(np.arange(len(ring)), rng.integers(len(ring)))
    mesh = Trimesh(
        vertices, polygon[triangulate_corners(vertices, polygon, np.array([len(polygon)]))], process=False
    )
    signed = mesh.triangles_cross @ turn.apply((0, 0, 1)) / 2
    assert len(mesh.faces) == len(ring) - 2
    assert (signed.sum(), abs(signed).sum()) == pytest.approx((area, area))
    edges = set(map(tuple, mesh.edges.tolist()))
    assert {(a, b) for a, b in edges if (b, a) not in edges} == set(
        zip(polygon, np.roll(polygon, -1), strict=True)
    )


def test_random_stars():
    rng = np.random.default_rng(0)
    for count in rng.integers(4, 30, 100):
        angles = (np.arange(count) + rng.random(count)) * 2 * np.pi / count
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.1, 1, (count, 1))
        assert_covers(ring, shapely.Polygon(ring).area, rng)


def test_corners_in_line_stay_joined():
    rng = np.random.default_rng(0)
    ring = np.array(
        [(0, 0), (1, 0), (2, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2), (0, 1)], float
    )
    for _ in range(30):
        assert_covers(ring, 5, rng)
