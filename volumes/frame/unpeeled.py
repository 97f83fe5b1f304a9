"""The translucent triangles that may still have fragments to peel. Each layer draws only those."""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Float32s, Int32s, Ints, UInt32s
from volumes.frame.camera_view import CameraView
from volumes.frame.screen_spans import BOX, between, spans_of
from volumes.frame.shown import PixelList
from volumes.frame.surfaces.draw_list import DrawList, Indices, Selection
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import aabb_around
from volumes.gl.buffers import Buffer


class _Items(NamedTuple):
    """Each is a triangle. But instances that share their triangles are drawn whole, and each has a box."""

    corners: Int32s  # (n, 3), as `spans_of` takes them
    rows: Ints
    draws: Ints  # the `first` of each one's draw
    indices: UInt32s  # (n, 3), in that draw's batch
    meshed: Ints  # the points are the vertices of these rows,
    boxed: Ints  # and then the corners of these rows' boxes


class Unpeeled:
    """What is left to peel of these `rows`. They cover no more than the `rectangle` of the screen."""

    def __init__(self, table: SceneTable, draw_list: DrawList, view: CameraView, rows: Bools) -> None:
        device, self._row_count, stamp = table.device, len(rows), (draw_list, rows.tobytes())
        self._items = device.keep("translucent items", lambda: _items_of(table, draw_list, rows), stamp=stamp)
        self._draws = [draw.first for draw in draw_list.draws(rows)]
        self._buffer = device.keep("translucent indices", lambda: Buffer(device, np.empty(0)))
        boxes = table.placement.corners[self._items.boxed].reshape(-1, 3)
        points = np.concatenate([table.placement.world_points(self._items.meshed).values, boxes])
        self._spans = spans_of(self._items.corners, points, view)

        left, bottom, right, top = self._spans.pixels.T
        seen = np.flatnonzero((left < right) & (bottom < top))
        # Draw by draw, and from near to far, so that the depth test spares most of the shading.
        self._left: Ints = seen[np.argsort((self._items.draws + self._spans.nearest / 2).take(seen))]
        rectangles = self._spans.pixels.take(seen, axis=0).reshape(-1, 2, 2)
        self.rectangle: Ints = aabb_around(rectangles).astype(int) if len(seen) else np.zeros((2, 2), int)

    def narrowed(self, pixels: PixelList, starts: Float32s, limits: Float32s) -> Selection:
        """Drops for good each item that has no fragment between a pixel's start and its limit."""
        self._left = between(self._spans, self._left, pixels, starts, limits)
        return self._selection(self._left)

    def at(self, pixels: PixelList, depths: Float32s) -> Selection:
        """The items that may have a fragment at one of these pixels, with its depth."""
        return self._selection(between(self._spans, self._left, pixels, depths, depths))

    def _selection(self, left: Ints) -> Selection:
        """It is valid until the next is made, since they share one index buffer."""
        items, rows = self._items, np.zeros(self._row_count, bool)
        rows[items.rows.take(left)] = True
        triangles = left[items.corners[left, 1] != BOX]
        self._buffer.write(items.indices.take(triangles, axis=0))
        draws = items.draws.take(triangles)
        firsts, stops = (draws.searchsorted(self._draws, side).tolist() for side in ("left", "right"))
        runs = zip(self._draws, firsts, stops, strict=True)
        return Selection(rows, {draw: Indices(self._buffer, *run) for draw, *run in runs if run[0] < run[1]})


def _items_of(table: SceneTable, draw_list: DrawList, rows: Bools) -> _Items:
    parts: list[tuple[Ints, ...]] = []
    meshed, points = [], 0
    for draw in draw_list.draws(rows):
        for slot in np.flatnonzero(rows[draw.rows]).tolist() if draw.batch.has_own_indices(draw.rows) else ():
            row = int(draw.rows[slot])
            shape, indices = table.shape(row), draw.batch.indices_of(slot)
            corners, count = shape.drawn_welded[shape.indices] + points, len(indices)
            parts.append((corners, np.full(count, row), np.full(count, draw.first), indices))
            meshed.append(row)
            points += len(shape.source.caster.points)
    boxed = np.setdiff1d(np.flatnonzero(rows), meshed)
    corners = np.full((len(boxed), 3), BOX)
    corners[:, 0] = points + 8 * np.arange(len(boxed))
    parts.append((corners, boxed, np.zeros_like(boxed), np.zeros_like(corners)))
    corners, owners, draws, indices = map(np.concatenate, zip(*parts, strict=True))
    return _Items(
        corners.astype(np.int32), owners, draws, indices.astype(np.uint32), np.array(meshed, np.int64), boxed
    )
