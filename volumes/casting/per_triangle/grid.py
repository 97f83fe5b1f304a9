"""View samples sorted into a grid, as the light sees them, so that a triangle finds its own at once.

The paper walks a hierarchy of screen tiles, which suits a graphics card. On a processor a grid is faster.
Each sample keeps its exact place, so unlike a shadow map's, the size of a cell changes only the speed.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float32s, Float64s, Floats, Int32s, int32, unsigned
from volumes.casting.light_space import LightSpace, face_space
from volumes.casting.per_triangle.receivers import Listed, Receivers, list_receivers
from volumes.compiling import inlined, kernel

SAMPLES_PER_CELL = 2
CELL_SHAPE = 6  # height over width. A row is tested in one run, so few are best.
MOST_CELLS = 2048  # along one side
LANES = 8  # samples that are tested at once


class Scale(NamedTuple):
    """How one axis of the grid is cut into cells.

    A view is crowded near the eye and sparse at the horizon. So cells are small around the `middle` of the
    samples, and grow once they are more than about `spread` from there.
    """

    least: float
    most: float
    middle: float
    spread: float
    cells: int
    offset: float = 0.0  # these two take `least` to the first cell, and `most` to the last
    stretch: float = 1.0


class Grid(NamedTuple):
    """The samples of cell (column, row) run from `starts[row * across.cells + column]` to the next start."""

    space: LightSpace
    across: Scale
    up: Scale
    most_lift: float  # of any sample; for a lamp, times its q
    places: Float64s  # (3, samples + LANES), as `projected` gives them. The last ones are NaN.
    samples: Int32s  # the number of each among the fragments
    starts: Int32s
    row_spans: Float64s  # (rows, 2): the least and greatest v in each row


class Workspace(NamedTuple):
    """One thread's working memory. It is kept, since memory that is new to a process is slow."""

    listed: Listed
    cells: Int32s  # each sample's cell. After the sort, the array is free for other uses.
    sorted_places: Float64s
    sorted_samples: Int32s


def workspace_for(count: int) -> Workspace:
    places, numbers = np.empty((2, 3, count + LANES)), np.empty((4, count + LANES), np.int32)
    return Workspace(Listed(places[0], numbers[0], numbers[1]), numbers[2], places[1], numbers[3])


def grids_of(
    receivers: Receivers,
    light: Floats,
    ahead: LightSpace,
    windows: Float64s,
    workspace: Workspace,
    arriving: Float32s,
) -> Iterator[Grid]:
    """Grids of the receivers that lie in the casters' `face_windows`: a lamp needs one for each cube face.

    `arriving` is set to 0 for the receivers that face away from the light.
    """
    counts, lift = list_receivers(
        receivers, tuple(light.tolist()), ahead, windows, workspace.listed, arriving
    )
    for face in np.flatnonzero(counts).tolist():
        count, (places, faces, samples) = int(counts[face]), workspace.listed
        if count < counts.sum():
            chosen = np.flatnonzero(faces[: counts.sum()] == face)
            places, samples = places.take(chosen, axis=1), samples.take(chosen)
        side = math.sqrt(count / SAMPLES_PER_CELL)
        across = _scale(places[0, :count], side * math.sqrt(CELL_SHAPE))
        up = _scale(places[1, :count], side / math.sqrt(CELL_SHAPE))
        cells = _sort(places, samples[:count], across, up, workspace)
        space = face_space(ahead, face)
        yield Grid(space, across, up, lift, workspace.sorted_places, workspace.sorted_samples[:count], *cells)


def bounding_planes(grid: Grid) -> Floats:
    """(4, 4) planes in the world. Only a caster that reaches inside them all can shadow its samples."""
    (right, up, ahead), origin = np.c_[grid.space.axes, np.zeros(3)], np.array(grid.space.origin)
    w = ahead if grid.space.is_lamp else np.array([0, 0, 0, 1.0])
    across, along = grid.across, grid.up
    planes = np.array(
        [right - across.least * w, across.most * w - right, up - along.least * w, along.most * w - up]
    )
    planes[:, 3] -= planes[:, :3] @ origin
    return planes


def _scale(values: Floats, wanted_cells: float) -> Scale:
    some, cells = np.sort(values[:: 1 + len(values) // 251]), min(1 + int(wanted_cells), MOST_CELLS)
    least, most, (low, middle, high) = values.min(), values.max(), some[len(some) * np.arange(1, 4) // 4]
    spread = max(high - low, 1e-9 * (most - least)) or 1.0
    first, last = ((end - middle) / (abs(end - middle) + spread) for end in (least, most))
    stretch = cells / (last - first) if last > first else 0.0
    return Scale(float(least), float(most), float(middle), float(spread), cells, float(first), float(stretch))


@inlined
def cell_of(scale: Scale, value: float) -> int:
    """A value outside the grid gets the nearest cell."""
    distance = min(max(value, scale.least), scale.most) - scale.middle
    cell = (distance / (abs(distance) + scale.spread) - scale.offset) * scale.stretch
    return int32(min(cell, scale.cells - 1.0))


@kernel
def _sort(
    places: Float64s, samples: Int32s, across: Scale, up: Scale, workspace: Workspace
) -> tuple[Int32s, Float64s]:
    """A counting sort, into the `workspace`. It returns a grid's `starts` and `row_spans`."""
    count, cells, sorted_places = len(samples), workspace.cells, workspace.sorted_places
    starts = np.zeros(across.cells * up.cells + 2, np.int32)
    for i in range(unsigned(count)):
        cells[i] = cell_of(up, places[1, i]) * across.cells + cell_of(across, places[0, i])
    for i in range(unsigned(count)):
        starts[unsigned(cells[i] + 2)] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    for i in range(unsigned(count)):
        slot = unsigned(starts[unsigned(cells[i] + 1)])
        starts[unsigned(cells[i] + 1)] += 1  # in the end, each start has moved on to that of the next cell
        for k in range(3):
            sorted_places[k, slot] = places[k, i]
        workspace.sorted_samples[slot] = samples[i]
    for slot in range(count, count + LANES):
        for k in range(3):
            sorted_places[k, slot] = math.nan

    row_spans = np.empty((up.cells, 2))
    for row in range(up.cells):
        low, high = np.inf, -np.inf
        for slot in range(unsigned(starts[row * across.cells]), unsigned(starts[(row + 1) * across.cells])):
            low, high = min(low, sorted_places[1, slot]), max(high, sorted_places[1, slot])
        row_spans[row, 0], row_spans[row, 1] = low, high
    return starts, row_spans
