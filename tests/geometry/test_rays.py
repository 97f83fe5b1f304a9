import numpy as np
from trimesh import creation
from trimesh.ray.ray_pyembree import RayMeshIntersector

from tests.support.stages import floor
from volumes.geometry.rays import Triangles


def test_first_hits_agree_with_embree():
    torus, rng = creation.torus(1, 0.4), np.random.default_rng(2)
    starts, directions = rng.uniform(-1.5, 1.5, (2, 500, 3))
    rays, distances, _ = Triangles(np.array(torus.triangles)).hits(starts, directions)
    nearest = np.full(500, np.inf)
    np.minimum.at(nearest, rays, distances)
    points, hit, _ = RayMeshIntersector(torus).intersects_location(starts, directions, multiple_hits=False)
    assert len(hit) > 50 and set(hit) == set(rays)
    np.testing.assert_allclose(starts[hit] + nearest[hit, None] * directions[hit], points, atol=1e-6)


def test_a_ray_down_a_shared_edge_hits_and_one_going_away_does_not():
    triangles = Triangles(np.array(floor().triangles))
    rays, distances, _ = triangles.hits(np.array([(0.0, 2, 0)] * 2), np.array([(0.0, -1, 0), (0, 1, 0)]))
    assert set(rays) == {0} and set(distances) == {2}
