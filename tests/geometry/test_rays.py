import numpy as np
from trimesh import creation
from trimesh.ray.ray_pyembree import RayMeshIntersector

from tests.support.stages import floor
from volumes.geometry.rays import TriangleTree, rays_triangles


def test_first_hits_agree_with_embree():
    torus, rng = creation.torus(1, 0.4), np.random.default_rng(2)
    starts, directions = rng.uniform(-1.5, 1.5, (2, 500, 3))
    rays, distances, _ = TriangleTree(np.array(torus.triangles)).hits(starts, directions)
    nearest = np.full(500, np.inf)
    np.minimum.at(nearest, rays, distances)
    points, hit, _ = RayMeshIntersector(torus).intersects_location(starts, directions, multiple_hits=False)
    assert len(hit) > 50 and set(hit) == set(rays)
    np.testing.assert_allclose(starts[hit] + nearest[hit, None] * directions[hit], points, atol=1e-6)


def test_a_ray_down_a_shared_edge_hits_and_one_going_away_does_not():
    triangles = TriangleTree(np.array(floor().triangles))
    rays, distances, _ = triangles.hits(np.array([(0.0, 2, 0)] * 2), np.array([(0.0, -1, 0), (0, 1, 0)]))
    assert set(rays) == {0} and set(distances) == {2}


def test_a_triangle_holds_its_edges_and_its_margin_from_either_side():
    triangle = np.array([(0.0, 0, 0), (1, 0, 0), (0, 1, 0)])
    starts = np.array([(0.2, 0.2, 4), (0.5, 0.5, 4), (0, 0, 4), (-0.01, 0.5, 4), (-0.1, 0.5, 4)])
    for way in 2.0, -2.0:
        inside, distances = rays_triangles(triangle, starts, np.array([0, 0, way]))
        assert inside.tolist() == [True, True, True, False, False] and (distances == -4 / way).all()
        assert rays_triangles(triangle, starts, np.array([0, 0, way]), 0.02)[0].tolist() == [1, 1, 1, 1, 0]
    assert not rays_triangles(triangle, np.array([-1, 0.2, 0]), np.array([1.0, 0, 0]))[0]  # in its plane
