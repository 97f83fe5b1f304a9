"""Extrusion, in plain NumPy. `triangles.py` makes the same triangles for many casters at once.

The faces that count are the near cap. Each silhouette edge is swept away from the light into a side, and a
far cap closes the end (Crow 1977; to infinity with w = 0, Everitt and Kilgard 2002).
"""

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.far_ends import Cap, FarEnd, apex, far_cap, meets_at_a_point, swept
from volumes.casting.volume import Volume, volume_of
from volumes.geometry.mesh.topology import Mesh
from volumes.geometry.vectors import Homogeneous, Vector, xyz


def extrude(
    points: Floats,
    mesh: Mesh,
    weights: Ints,
    edges: Ints,
    lit_only: Bools,
    light: Homogeneous,
    end: FarEnd,
    centre: Vector,
) -> Volume:
    """The shadow volume of the faces with these `weights`.

    `edges` is their boundary, with each edge repeated as often as it counts.
    """
    # Of n vertices, vertex v has its swept copy at v + n. The last is the apex, where a fan meets.
    n = len(points)
    vertices = np.ones((2 * n + 1, 4))
    vertices[:n, :3] = points
    vertices[-1] = apex(end, centre, light)
    with np.errstate(all="ignore"):  # a vertex that no face uses may lie anywhere
        for k, coordinates in enumerate(swept(end, xyz(points), light)):
            vertices[n:-1, k] = coordinates

    a, b = edges.astype(np.int64).T
    top = np.full_like(a, 2 * n)
    if meets_at_a_point(end.kind, light):
        sides = np.stack([b, a, top], axis=1)
    else:
        sides = np.stack([b, a, a + n, b, a + n, b + n], axis=1).reshape(-1, 3)

    near, cap = cap_faces(mesh.faces, weights), far_cap(end.kind, light, fan_closes=False)
    if cap == Cap.NONE:
        far = sides[:0]
    elif cap == Cap.FAN:
        far = np.stack([b + n, a + n, top], axis=1)
    elif cap == Cap.FACES:
        far = near[:, ::-1] + n
    else:
        far = cap_faces(mesh.faces, lit_only[mesh.component_of] - weights) + n
    return volume_of(vertices, near, sides, far)


def cap_faces(faces: Ints, weights: Ints) -> Ints:
    """The faces of weight +1 as they are, and those of weight -1 turned over."""
    counted = np.flatnonzero(weights)
    cap, over = faces.take(counted, axis=0).astype(np.int64), np.flatnonzero(weights[counted] < 0)
    cap[over] = cap[over, ::-1]
    return cap
