"""Triangles that are far larger than the view, such as a huge floor, cut down to it in float64.

The driver would clip them in float32, and so move them by whole pixels.
"""

import numpy as np

from volumes.frame.batch import SLOT
from volumes.frame.table import SceneTable
from volumes.frame.view import View
from volumes.geometry.clipping import clip_triangles
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray

PLACED = 8  # the attribute, as in place.glsl, for a position that is already measured from the eye


class ClippedSurface:
    """The part of one rigid row that is in view."""

    def __init__(self, table: SceneTable, view: View, row: int, slot: int) -> None:
        shape, transform = table.shape(row), table.placement.transforms[row]
        local = shape.source.caster.points[shape.drawn_welded]
        placed = local @ transform[:3, :3].T + (transform[:3, 3] - view.eye)
        vertices = np.column_stack([placed, np.ones(len(placed)), shape.drawn, np.full(len(placed), slot)])
        triangles = clip_triangles(vertices[shape.indices], view.inner_planes)[0].astype(np.float32)
        self._count, self._array = len(triangles), VertexArray(table.device)
        self._array.attach(Buffer(table.device, triangles), {PLACED: 4, **shape.widths, SLOT: 1})

    def draw(self) -> int:
        self._array.bind()
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3 * self._count)
        return self._count
