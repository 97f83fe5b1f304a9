"""A map, seen from the light, of the farthest pixel that is still lit in each direction.

A volume can darken nothing past the farthest lit pixel that it covers, so it may end there.
"""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Float32s, Float64s, Floats, Int32s, Ints, UInt32s, int32, single, unsigned
from volumes.casting.extrusion.components import ComponentVolumes
from volumes.casting.extrusion.outlines import SIDES, Outlines
from volumes.casting.light_space import (
    LightSpace,
    cube_face,
    face_windows,
    in_light_space,
    light_space,
    projected,
)
from volumes.casting.table import RowPlacement, Rows, points_of
from volumes.compiling import in_threads, inlined, kernel, shares
from volumes.geometry.aabb import aabb_corners
from volumes.geometry.vectors import Vector, dot, minus, plus, point, scaled, times

CELLS = 256  # along each side of a face of the cube
NARROW = 0.5  # the sine of the widest half angle of a volume that is cut short
_NOTHING = single(-np.inf)


class Footprints(NamedTuple):
    """The shadows of some volumes, on the map. Distances are from a lamp, or along a sun's rays."""

    narrow: Bools  # whether it lies in one face, and well away from the lamp. If not, the rest is unknown.
    cells: Ints  # (n, 5): its face, its first and last column, and its first and last row
    nearest: Floats  # the distances at which its caster begins and ends, along the middle of its shadow
    farthest: Floats

    def only(self, chosen: Ints) -> "Footprints":
        return Footprints._make(column[chosen] for column in self)

    @property
    def areas(self) -> Ints:
        _, left, right, bottom, top = self.cells.T
        return np.asarray((right + 1 - left) * (top + 1 - bottom))


class LitMap:
    """A grid on each face of a cube around the light, fitted to the casters' AABB `bounds`."""

    def __init__(self, light: Floats, bounds: Floats) -> None:
        self.space = light_space(light, bounds.mean(axis=0))
        windows = face_windows(self.space, aabb_corners(bounds))
        windows = windows.clip(-1, 1) if light[3] else windows
        # For each face, the column is u times the first number plus the second. The others give the row.
        scales = (CELLS - 2) / np.maximum(windows[:, 1::2] - windows[:, ::2], 1e-200)
        self._scales = np.dstack([scales, 1 - scales * windows[:, ::2]]).reshape(-1, 4)
        self._cells: Int32s | None = None

    def footprints_of(self, placement: RowPlacement, volumes: ComponentVolumes) -> Footprints:
        count = len(volumes.bounds)
        out = Footprints(
            np.empty(count, bool), np.zeros((count, 5), np.int64), np.empty(count), np.empty(count)
        )
        rows, bounds = volumes.plan.rows, volumes.bounds
        _find_footprints(placement.packed, rows, volumes.outlines, bounds, self.space, self._scales, out)
        return out

    def fill(self, pixels: UInt32s, to_world: Floats, no_surface: int) -> None:
        """From 24 bits of depth above 8 of stencil. `to_world` takes (column, line, depth, 1) to a point.

        A pixel is lit if its stencil is 0. The depths must be the same in each call.
        """
        parts = shares(len(pixels), least=50_000 // pixels.shape[1])
        if self._cells is None:
            self._cells = np.empty(pixels.shape, np.int32)
            self._distances = np.empty(pixels.shape, np.float32)
            axes, origin = np.array(self.space.axes), np.array(self.space.origin)
            matrix = np.vstack([axes @ (to_world[:3] - np.outer(origin, to_world[3])), to_world[3]])
            placing = matrix, no_surface, self.space, self._scales, self._cells, self._distances
            in_threads(lambda part: _place_pixels(pixels, part.start, part.stop, *placing), parts)
        cells, distances, maps = self._cells, self._distances, len(self._scales)
        own = in_threads(lambda part: _farthest_lit(pixels[part], cells[part], distances[part], maps), parts)
        self._map: Float32s = np.maximum.reduce(own).reshape(maps, CELLS, CELLS)

    def farthest_in(self, footprints: Footprints) -> Floats:
        """The distance of the farthest lit pixel that each narrow footprint may hold, or minus infinity."""
        return _farthest_in(self._map, footprints.cells)

    def planes_at(self, bounds: Floats, distances: Floats) -> Floats:
        """For each AABB, a plane across its shadow at its distance. The light is on the positive side."""
        origin = np.array(self.space.origin)
        away = bounds.mean(axis=1) - origin if self.space.is_lamp else np.array([self.space.axes[2]])
        away = np.broadcast_to(away / np.linalg.norm(away, axis=1)[:, None].clip(1e-200), (len(bounds), 3))
        return np.column_stack([-away, away @ origin + distances])


@inlined
def _distance(space: LightSpace, place: Vector) -> float:
    distance: float = np.sqrt(dot(place, place)) if space.is_lamp else place[2]
    return distance


@kernel
def _find_footprints(
    table: Rows,
    rows: Ints,
    outlines: Outlines,
    bounds: Floats,
    space: LightSpace,
    scales: Float64s,
    out: Footprints,
) -> None:
    for i in range(len(rows)):
        low, high = point(bounds[i], 0), point(bounds[i], 1)
        centre, half = scaled(plus(low, high), 0.5), scaled(minus(high, low), 0.5)
        face, seen = cube_face(space, in_light_space(space, centre))
        distance = _distance(space, seen)
        x, y, z = scaled(minus(centre, space.origin), 1 / distance) if space.is_lamp else space.axes[2]
        depth = dot((abs(x), abs(y), abs(z)), half)
        out.nearest[i], out.farthest[i] = distance - depth, distance + depth
        out.narrow[i] = dot(half, half) < (NARROW * distance) ** 2 or not space.is_lamp

        # The shadow lies within its silhouette.
        points, matrix = points_of(table, rows[i]), table.transforms[rows[i]]
        turn = point(matrix, 0), point(matrix, 1), point(matrix, 2)
        left, right, bottom, top, first = np.inf, -np.inf, np.inf, -np.inf, outlines.measures.firsts[SIDES, i]
        for side in range(first, first + outlines.measures.lengths[SIDES, i]):
            vertex = times(turn, point(points, outlines.triples[side, 0]))
            vertex = plus(vertex, (matrix[0, 3], matrix[1, 3], matrix[2, 3]))
            own_face, seen = cube_face(space, in_light_space(space, vertex))
            u, v, _ = projected(space, seen)
            left, right, bottom, top = min(left, u), max(right, u), min(bottom, v), max(top, v)
            out.narrow[i] &= own_face == face
        if out.narrow[i] and left <= right:
            out.cells[i, 0] = face
            out.cells[i, 1], out.cells[i, 3] = _cell_of(scales, face, left, bottom)
            out.cells[i, 2], out.cells[i, 4] = _cell_of(scales, face, right, top)


@inlined
def _cell_of(scales: Float64s, face: int, u: float, v: float) -> tuple[int, int]:
    """The outermost cells take all that lies beyond them."""
    column, row = u * scales[face, 0] + scales[face, 1], v * scales[face, 2] + scales[face, 3]
    return int32(min(max(0.0, column), CELLS - 1.0)), int32(min(max(0.0, row), CELLS - 1.0))


@kernel
def _place_pixels(
    pixels: UInt32s,
    first: int,
    end: int,
    matrix: Float64s,
    no_surface: int,
    space: LightSpace,
    scales: Float64s,
    cells: Int32s,
    distances: Float32s,
) -> None:
    """Fills in the cell and the distance of each pixel of some lines. The `matrix` leads to light space."""
    width = pixels.shape[1]
    to_xyz, to_w = (point(matrix, 0), point(matrix, 1), point(matrix, 2)), point(matrix, 3)
    shift, w_shift, line_of = (matrix[0, 3], matrix[1, 3], matrix[2, 3]), matrix[3, 3], np.empty((3, width))
    for line in range(first, end):
        # Short loops with no branches run on several pixels at once.
        for i in range(width):
            pixel = float(int32(i)), float(line), float(int32(pixels[line, i] >> 8))
            place = scaled(plus(times(to_xyz, pixel), shift), 1 / (dot(to_w, pixel) + w_shift))
            line_of[0, i], line_of[1, i], line_of[2, i] = place
            distances[line, i] = _NOTHING if pixel[2] == no_surface else single(_distance(space, place))
        for i in range(width):
            cells[line, i], seen = cube_face(space, (line_of[0, i], line_of[1, i], line_of[2, i]))
            line_of[0, i], line_of[1, i], _ = projected(space, seen)
        for i in range(width):
            face = unsigned(cells[line, i])
            column, row = _cell_of(scales, face, line_of[0, i], line_of[1, i])
            cells[line, i] = (cells[line, i] * CELLS + row) * CELLS + column


@kernel
def _farthest_lit(pixels: UInt32s, cells: Int32s, distances: Float32s, maps: int) -> Float32s:
    farthest = np.full(maps * CELLS * CELLS, _NOTHING, np.float32)
    for line in range(len(pixels)):
        for i in range(pixels.shape[1]):
            cell = unsigned(cells[line, i])
            if not pixels[line, i] & 0xFF and distances[line, i] > farthest[cell]:
                farthest[cell] = distances[line, i]
    return farthest


@kernel
def _farthest_in(maps: Float32s, cells: Ints) -> Floats:
    farthest = np.empty(len(cells))
    for i in range(len(cells)):
        face, left, right, bottom, top = cells[i]
        most = _NOTHING
        for row in range(unsigned(bottom), unsigned(top + 1)):
            for column in range(unsigned(left), unsigned(right + 1)):
                most = max(most, maps[face, row, column])
        farthest[i] = most
    return farthest
