"""Casters cut off at a plane. A parallel projector's light starts at its window: nothing behind it blocks."""

from functools import partial

import numpy as np
from trimesh import Trimesh

from volumes.arrays import Bools, Floats
from volumes.casting.caster_set import CasterSet
from volumes.casting.opacity import corner_colors, uv_set
from volumes.casting.texturing import decoded
from volumes.geometry.clipping import clip_triangles
from volumes.limits import UV_SETS
from volumes.scene.materials import to_srgb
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
            stamp = casters.placement.stamp(np.array([row])), casters.mesh(row), plane.tobytes(), casters.srgb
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
    """The part of a row that is in front of the plane, with its colours and texture coordinates.

    It stays in the row's own space, because texture coordinates may be generated from the vertices.
    """
    source, transform = casters.mesh(row), casters.placement.transforms[row]
    triangles, own = casters.placement.points(row)[source.welded_faces], corner_colors(source.mesh)
    linear = np.dstack([decoded(own[..., :3], casters.srgb), own[..., 3:] / 255])  # as they blend on a face
    sets = {f"uv{n}": uv[source.faces] for n in range(UV_SETS) if (uv := uv_set(source.mesh, n)) is not None}
    columns = [triangles, np.ones((len(triangles), 3, 1)), linear, *sets.values()]
    clipped = clip_triangles(np.concatenate(columns, axis=2), (plane @ transform)[None])[0]
    starts = np.cumsum([column.shape[2] for column in columns[:-1]])
    points, _, colors, *uvs = np.split(clipped.reshape(-1, clipped.shape[2]), starts, axis=1)
    mesh = Trimesh(points, np.arange(len(points)).reshape(-1, 3), process=False)
    mesh.vertex_attributes.update(zip(sets, uvs, strict=True))
    if source.mesh.visual.kind in ("vertex", "face"):
        if casters.srgb:
            colors[:, :3] = to_srgb(colors[:, :3])
        mesh.visual.vertex_colors = (255 * colors).round().astype(np.uint8)
    return Object(mesh, transform.copy(), visible=False)
