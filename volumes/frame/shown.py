"""The view samples of one layer of a frame, read back from its G-buffer."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volumes.arrays import Bools, Float32s, Int32s, Ints, UInt16s, unsigned
from volumes.casting.fragments import LIFT, Fragments, instance_of, normal_of, sample_lift, sample_point
from volumes.casting.view_samples import ViewSamples
from volumes.compiling import each, in_threads, kernel, shares
from volumes.frame.camera_view import CameraView
from volumes.frame.surfaces.draw_list import DrawList
from volumes.frame.table import SceneTable

TILE = 64  # pixels. Samples are listed tile by tile, so that neighbours in the list are near one another.


class PixelList:
    """Some pixels, counted from the lower left. Its images cover a `rectangle`, bottom row first."""

    def __init__(self, columns: Int32s, lines: Int32s) -> None:
        self.columns, self.lines = columns, lines
        self._numbers: dict[bytes, Ints] = {}

    def only(self, chosen: Ints) -> "PixelList":
        return PixelList(self.columns.take(chosen), self.lines.take(chosen))

    @cached_property
    def rectangle(self) -> Ints:
        if not len(self.lines):
            return np.zeros((2, 2), int)
        return np.array(
            [(self.columns.min(), self.lines.min()), (self.columns.max() + 1, self.lines.max() + 1)], int
        )

    def numbers_in(self, rectangle: Ints) -> Ints:
        """Each one's place in such an image, counted row by row."""
        if (key := rectangle.tobytes()) not in self._numbers:
            (left, bottom), (right, _) = rectangle.tolist()
            numbers = (self.lines - bottom) * (right - left) + (self.columns - left)
            self._numbers[key] = numbers.astype(np.intp)
        return self._numbers[key]

    def taken_from(self, image: NDArray[Any], rectangle: Ints) -> NDArray[Any]:
        return image.reshape(-1, *image.shape[2:]).take(self.numbers_in(rectangle), axis=0)

    def image_of(self, values: NDArray[Any], rectangle: Ints, elsewhere: int) -> NDArray[Any]:
        """One value, or one row of them, for each pixel of the list."""
        width, height = (rectangle[1] - rectangle[0]).tolist()
        image = np.full((height, width, *values.shape[1:]), elsewhere, values.dtype)
        whole = np.dtype((np.void, values.itemsize * math.prod(values.shape[1:])))  # a row is copied as one
        rows = np.ascontiguousarray(values).reshape(-1).view(whole)
        image.reshape(-1).view(whole)[self.numbers_in(rectangle)] = rows
        return image


class Shown(NamedTuple):
    """View samples, each with the pixel and the row of the table that it comes from."""

    samples: ViewSamples
    columns: Int32s  # from the left
    lines: Int32s  # from the bottom
    rows: Int32s

    @property
    def pixels(self) -> PixelList:
        return PixelList(self.columns, self.lines)

    def only(self, wanted: Bools) -> "Shown":
        if len(chosen := np.flatnonzero(wanted)) == len(wanted):
            return self
        samples = ViewSamples._make(column.take(chosen, axis=0) for column in self.samples)
        return Shown(samples, self.columns.take(chosen), self.lines.take(chosen), self.rows.take(chosen))


def fragments_in(
    places: Float32s, normals: UInt16s, view: CameraView, table: SceneTable, draw_list: DrawList
) -> Fragments:
    """From a G-buffer's two images, bottom row first."""
    sizes = np.linalg.norm(table.bounds[:, 1] - table.bounds[:, 0], axis=1)
    lifts = LIFT * sizes / np.sqrt(table.placement.table.face_counts.clip(1))
    x, y, z, w = map(float, view.viewer)
    return Fragments(
        places.ravel(),
        normals.ravel(),
        (places.shape[1], places.shape[0]),
        np.append(0.0, lifts[draw_list.order]),
        tuple(view.eye.tolist()),
        (x, y, z, w),
        view.pixel_width,
        float(view.depth_step(1)),
    )


def shown_in(fragments: Fragments, numbers: Ints, pixels: PixelList, draw_list: DrawList) -> Shown:
    """From the fragments with these `numbers`, which are those of the `pixels`."""
    count = len(numbers)
    samples = ViewSamples(np.empty((count, 3)), np.empty((count, 3), np.float32), np.empty(count, np.float32))
    shown = Shown(samples, pixels.columns, pixels.lines, np.empty(count, np.int32))
    in_threads(
        lambda part: _convert(fragments, numbers, draw_list.order, shown, part.start, part.stop),
        shares(count, least=50_000),
    )
    return shown


def filled_pixels(image: Float32s) -> PixelList:
    """The pixels of a (height, width) image that are not 0, tile by tile."""
    lines, columns = _filled_pixels(image)
    return PixelList(columns, lines)


def _filled_pixels_in_numpy(places: Float32s) -> tuple[Int32s, Int32s]:
    lines, columns = np.array(places.nonzero(), np.int32)
    order = np.lexsort([columns // TILE, lines // TILE])
    return lines[order], columns[order]


@kernel(definition=_filled_pixels_in_numpy)
def _filled_pixels(places: Float32s) -> tuple[Int32s, Int32s]:
    height, width, count = places.shape[0], places.shape[1], 0
    lines, columns = np.empty(height * width + 1, np.int32), np.empty(height * width + 1, np.int32)
    for bottom in range(0, height, TILE):
        for left in range(0, width, TILE):
            for line in range(bottom, min(bottom + TILE, height)):
                for column in range(left, min(left + TILE, width)):
                    lines[count], columns[count] = line, column
                    count += places[line, column] != 0
    return lines[:count].copy(), columns[:count].copy()


@kernel(small=math.inf)
def _convert(fragments: Fragments, numbers: Ints, row_of: Ints, shown: Shown, first: int, end: int) -> None:
    samples = shown.samples
    for number in each(end - first):
        i = unsigned(first + number)
        pixel = numbers[i]
        place, normal = sample_point(fragments, pixel), normal_of(fragments, pixel)
        for k in range(3):
            samples.points[i, k], samples.normals[i, k] = fragments.eye[k] + place[k], normal[k]
        samples.lifts[i] = sample_lift(fragments, pixel)
        shown.rows[i] = row_of[instance_of(fragments, pixel) - 1]
