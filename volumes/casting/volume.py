"""A finished shadow volume."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from trimesh import Trimesh

from volumes.arguments import finite_array
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.geometry.mesh.adjacency import unpinched
from volumes.geometry.mesh.topology import checked_faces


@dataclass(eq=False)
class Volume:
    """A closed surface around a shadow, wound counter-clockwise seen from outside.

    `vertices` (n, 4) are homogeneous: w is 1, or 0 at infinity. `faces` (m, 3) lists the near cap, the sides
    and the far cap, and `near_cap`, `sides` and `far_cap` are those three parts of it.
    """

    vertices: Floats
    faces: Ints
    near_cap: Ints
    sides: Ints
    far_cap: Ints

    def to_trimesh(self) -> Trimesh:
        """The volume as a `trimesh.Trimesh`. It must be finite. That of a clean closed mesh is watertight.

        Do not ask its `contains()` whether a point is in shadow: use `Caster.blocks`. `contains()` counts
        crossings as odd or even, so a point in two layers of shadow comes out as lit.
        """
        if not self.vertices[:, 3].all():
            raise InputError("an infinite volume has no mesh: give Caster.volume a length")
        # Twice: a spike has two rings of side faces, the straight one and the tapering one.
        return Trimesh(*unpinched(*unpinched(self.vertices[:, :3], self.faces)), process=False)


def volume_of(vertices: Floats, near_cap: Ints, sides: Ints, far_cap: Ints) -> Volume:
    """A volume of these faces, without the vertices that they do not use."""
    faces = np.vstack([near_cap, sides, far_cap])
    used = np.bincount(faces.ravel(), minlength=len(vertices)) > 0
    faces = (np.cumsum(used) - 1)[faces]
    return Volume(vertices[used], faces, *np.split(faces, np.cumsum([len(near_cap), len(sides)])))


def loose_volume(near_cap: Floats, sides: Floats, far_cap: Floats) -> Volume:
    """A volume of (n, 3, 4) triangles that share no vertices."""
    vertices = np.concatenate([near_cap, sides, far_cap], dtype=float).reshape(-1, 4)
    faces = np.arange(len(vertices)).reshape(-1, 3)
    return volume_of(vertices, *np.split(faces, np.cumsum([len(near_cap), len(sides)])))


def volume_from(built: Any, caster: Floats) -> Volume:
    """The volume that a user's `build` function returned as (vertices, faces), for these `caster` vertices.

    A face whose corners are all the caster's is in the near cap, and one with none of them in the far cap.
    """
    from scipy.spatial import KDTree  # slow to import

    if not isinstance(built, tuple | list) or len(built) != 2:
        raise InputError(f"build must return (vertices, faces), not {built!r:.40}")
    vertices = finite_array(built[0], "the vertices that build returns", (None, 4))
    faces = np.empty((0, 3), np.int64)
    if np.size(built[1]):
        faces = checked_faces(built[1], len(vertices)).astype(np.int64)
    on_caster, finite = np.zeros(len(vertices), bool), vertices[:, 3] != 0
    gaps = KDTree(caster).query(vertices[finite, :3] / vertices[finite, 3:])[0]
    on_caster[finite] = gaps <= 1e-3 * np.ptp(caster, axis=0).max()
    corners = on_caster[faces].sum(axis=1)
    parts = faces[corners == 3], faces[corners % 3 > 0], faces[corners == 0]
    return Volume(vertices, np.concatenate(parts), *parts)
