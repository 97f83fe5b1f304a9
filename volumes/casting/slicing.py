"""Casters cut off at a plane. A parallel projector's light starts at its window: nothing behind it blocks."""

from functools import partial

import numpy as np
from trimesh import Trimesh

from volumes.arrays import Bools, Floats
from volumes.casting.caster_set import CasterSet
from volumes.casting.opacity import corner_alphas, uv_set
from volumes.geometry.clipping import clip_triangles
from volumes.scene.objects import Object
from volumes.scene.projectors import ParallelProjector


class Slices:
    """`pieces` are invisible objects: the front part of each caster that the window's plane cuts."""

    def __init__(self, casters: CasterSet, projector: ParallelProjector) -> None:
        plane = np.append(projector.direction, -projector.direction @ projector.position)
        heights = casters.placement.corners @ plane[:3] + plane[3]
        self._whole: Bools = heights.min(axis=1) >= 0
        self.pieces: dict[Object, int] = {}  # and the row that each was cut from
        for row in np.flatnonzero(casters.casts & ~self._whole & (heights.max(axis=1) > 0)).tolist():
            stamp = casters.placement.stamp(np.array([row])), casters.mesh(row), plane.tobytes()
            piece = casters.cache.keep(
                ("slice", row, projector), partial(_front_of, plane, casters, row), stamp=stamp
            )
            piece.material = casters.material(row)
            self.pieces[piece] = row

    def in_front(self, rows: Bools, casters: CasterSet) -> Bools:
        """What is left of these rows. `casters` has the rows of the set that was cut, and then the pieces."""
        front = casters.rows_of([piece for piece, row in self.pieces.items() if rows[row]], "pieces")
        front[: len(self._whole)] = rows[: len(self._whole)] & self._whole
        return front


def _front_of(plane: Floats, casters: CasterSet, row: int) -> Object:
    """It keeps what decides where light gets through: texture coordinates, and the alpha of its colours."""
    source, triangles = casters.mesh(row), casters.triangles(np.array([row])).values
    visual, uv = source.mesh.visual, uv_set(source.mesh, 0)
    extras = np.ones((len(triangles), 3, 4))  # w, u, v and alpha
    if uv is not None:
        extras[..., 1:3] = uv[source.faces, :2]
    extras[..., 3] = 255 * corner_alphas(source.mesh)
    corners = clip_triangles(np.concatenate([triangles, extras], axis=2), plane[None])[0].reshape(-1, 7)
    mesh = Trimesh(corners[:, :3], np.arange(len(corners)).reshape(-1, 3), process=False)
    if uv is not None:
        mesh.vertex_attributes["uv0"] = corners[:, 4:6]
    if visual.kind in ("vertex", "face"):
        mesh.visual.vertex_colors = corners[:, [6] * 4].round().astype(np.uint8)
    return Object(mesh, visible=False)
