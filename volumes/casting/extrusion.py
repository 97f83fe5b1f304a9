"""Extrusion, in plain NumPy. `accel.extrusion` makes the same triangles for many casters at once.

The faces that count are the near cap. Each silhouette edge is swept away from the light into a side, and a
far cap closes the end (Crow 1977; to infinity with w = 0, Everitt and Kilgard 2002).

Triangles are wound counter-clockwise seen from outside. Of n vertices, vertex v has
its swept copy at `v + n`, and `2 * n` is the apex, where the sides of a spike or of a parallel shadow meet.
"""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.spike import Spike
from volumes.geometry.mesh.topology import Topology


class Shell(NamedTuple):
    vertices: Floats  # (2 n + 1, 4), homogeneous
    near_cap: Ints
    sides: Ints
    far_cap: Ints


def extrude(
    points: Floats,
    topology: Topology,
    weights: Ints,
    edges: Ints,
    lit_only: Bools,
    light: Floats,
    length: float | None,
    spike: Spike | None,
) -> Shell:
    """The shadow volume of the faces with these `weights`: infinite, `length` long, or a `spike`.

    `edges` is their boundary, with each edge repeated as often as it counts.
    """
    n = len(points)
    a, b = edges.astype(np.int64).T
    near_cap = _turned(topology.faces, weights)
    sides = np.stack([b, a, a + n, b, a + n, b + n], axis=1).reshape(-1, 3)
    far_cap = near_cap[:, ::-1] + n

    away = light[3] * points - light[:3]
    near, apex = _homogeneous(points, 1), -light
    if spike is not None:
        # Follow the light until past the caster, and only then taper, so that no lit face is covered.
        with np.errstate(all="ignore"):  # a vertex that no face uses may lie anywhere
            steps = -(near @ spike.shoulder) / (away @ spike.shoulder[:3])
            far, apex = _homogeneous(points + steps[:, None] * away, 1), np.append(spike.tip, 1)
        far_cap = np.stack([b + n, a + n, np.full_like(a, 2 * n)], axis=1)
    elif length is not None:
        distances = np.linalg.norm(away, axis=1, keepdims=True)
        far = _homogeneous(points + away * (length / np.where(distances > 0, distances, 1)), 1)
        # The shadow of a solid is measured from where the light would leave it: its unlit half.
        far_cap = _turned(topology.faces, lit_only[topology.component_of] - weights) + n
    else:
        far = _homogeneous(away, 0)  # w = 0: infinitely far in that direction
        if light[3] == 0:  # parallel rays all end at one point, so a side is one triangle and needs no cap
            sides, far_cap = np.stack([b, a, np.full_like(a, 2 * n)], axis=1), far_cap[:0]
    return Shell(np.vstack([near, far, apex]), near_cap, sides, far_cap)


def _turned(faces: Ints, weights: Ints) -> Ints:
    return np.where(weights[:, None] > 0, faces, faces[:, ::-1]).compress(weights != 0, 0).astype(np.int64)


def _homogeneous(points: Floats, w: float) -> Floats:
    return np.column_stack([points, np.full(len(points), w)])
