"""Where triangles and boxes may have fragments, with room for the driver's rounding."""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Float32s, Floats, Int32s, Ints, unsigned
from volumes.compiling import in_threads, inlined, kernel, shares
from volumes.frame.camera_view import CameraView
from volumes.frame.shown import PixelList
from volumes.geometry.clipping import extent_in_strip
from volumes.geometry.vectors import (
    Triangle,
    Vector,
    cross,
    dot,
    highest,
    lowest,
    minus,
    point,
    scaled,
    times,
    triangle_of,
)

BAND = 8  # lines of pixels
BOX = -1  # in place of an item's second corner
ITEMS_PER_THREAD = 1500
SNAP = 1 / 8  # pixels. The rasteriser may move a corner by half of this.
_ANYWHERE = np.array([(0.0, 0, 1), (0, 0, 1), (0, 0, 1), (0, 0, 0), (0, 0, 1)])


class Spans(NamedTuple):
    """Where on screen each item may have fragments. An item is a triangle or a box."""

    pixels: Int32s  # (n, 4): left, bottom, right and top
    # (n, 5, 3): functions a x + b y + c of a pixel. The first three are positive wherever it has a fragment,
    # and the others are at most and at least that fragment's depth.
    planes: Floats
    nearest: Floats  # no fragment has a lesser depth


class _Gaps(NamedTuple):
    """Some pixels, and for each the depths between which a fragment is looked for."""

    columns: Int32s
    lines: Int32s
    starts: Float32s
    limits: Float32s
    rectangle: Ints  # around them all


def spans_of(corners: Int32s, points: Floats, view: CameraView) -> Spans:
    """An item is a triangle of three `corners` among the `points`, or a BOX of eight from its first on."""
    clip, count = (points - view.eye) @ view.to_clip[:, :3].T + view.to_clip[:, 3], len(corners)
    spans = Spans(np.empty((count, 4), np.int32), np.empty((count, 5, 3)), np.empty(count))
    _find_spans(corners, clip, *view.size, 8 * view.depth_rounding, spans)
    return spans


def in_bands(rectangle: Ints) -> PixelList:
    """Its pixels band by band, each column by column. Then a band's part of a triangle is one run."""
    (left, bottom), (right, top) = rectangle.tolist()
    lines = np.arange(bottom // BAND * BAND, -(-top // BAND) * BAND, dtype=np.int32).reshape(-1, 1, BAND)
    columns, lines = np.broadcast_arrays(np.arange(left, right, dtype=np.int32)[:, None], lines)
    inside = (bottom <= lines) & (lines < top)
    return PixelList(columns[inside], lines[inside])


def between(spans: Spans, items: Ints, pixels: PixelList, starts: Float32s, limits: Float32s) -> Ints:
    """The `items` that may have a fragment from a pixel's start to its limit. The pixels are `in_bands`."""
    gaps = _Gaps(pixels.columns, pixels.lines, starts, limits, pixels.rectangle)
    found, threads = np.empty(len(items), bool), len(shares(len(items), least=ITEMS_PER_THREAD))
    in_threads(lambda thread: _search(items, thread, threads, spans, gaps, found), range(threads))
    return items[found]


def _whole_screen(
    corners: Int32s, clip: Floats, width: int, height: int, rounding: float, out: Spans
) -> None:
    """Without machine code, every item is taken to cover every pixel and depth."""
    out.pixels[:], out.planes[:], out.nearest[:] = (0, 0, width, height), _ANYWHERE, 0


@kernel(definition=_whole_screen)
def _find_spans(corners: Int32s, clip: Floats, width: int, height: int, rounding: float, out: Spans) -> None:
    """An item that reaches the near plane gets the whole screen, and every depth."""
    for i in range(len(corners)):
        is_box, ahead = corners[i, 1] == BOX, True
        low, high = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf)
        for corner in range(8 if is_box else 3):
            number = corners[i, 0] + corner if is_box else corners[i, corner]
            place = _on_screen(clip, number, width, height)
            low, high = lowest(low, place), highest(high, place)
            ahead &= clip[number, 2] + clip[number, 3] > 0
        if not ahead:
            low, high = (0.0, 0.0, 0.0), (float(width), float(height), 1.0)
        for k, size in enumerate((width, height)):
            out.pixels[i, k] = min(max(np.ceil(low[k] - SNAP), 0), size)
            out.pixels[i, k + 2] = min(max(np.floor(high[k] + 1 + SNAP), 0), size)
        # On a thin triangle, the driver's depths may run a little past those of the corners.
        planes, out.nearest[i] = out.planes[i], min(max(low[2] - (high[2] - low[2]) / 8 - rounding, 0.0), 1.0)
        for side in range(5):
            for k in range(3):
                planes[side, k] = _ANYWHERE[side, k]
        planes[3, 2], planes[4, 2] = low[2] - rounding, high[2] + rounding
        if ahead and not is_box:
            a, b = (
                _on_screen(clip, corners[i, 0], width, height),
                _on_screen(clip, corners[i, 1], width, height),
            )
            _fill_planes((a, b, _on_screen(clip, corners[i, 2], width, height)), rounding, planes)


@inlined
def _on_screen(clip: Floats, number: int, width: int, height: int) -> Vector:
    """Pixel centres are at whole numbers, and depths run from 0 to 1."""
    x, y, z = scaled(point(clip, number), 0.5 / clip[number, 3])
    return (x + 0.5) * width - 0.5, (y + 0.5) * height - 0.5, z + 0.5


@inlined
def _fill_planes(triangle: Triangle, rounding: float, planes: Floats) -> None:
    a, b, c = triangle
    x, y, area = cross(minus(b, a), minus(c, a))
    if area == 0:
        return
    for side in range(3):
        tail, head = triangle[side], triangle[(side + 1) % 3]
        across, up = np.sign(area) * (tail[1] - head[1]), np.sign(area) * (head[0] - tail[0])
        room = SNAP * (abs(across) + abs(up))
        planes[side, 0], planes[side, 1], planes[side, 2] = across, up, room - across * tail[0] - up * tail[1]
    across, up = -x / area, -y / area
    middle, room = a[2] - across * a[0] - up * a[1], SNAP * (abs(across) + abs(up)) + rounding
    for side, shift in (3, -room), (4, room):
        planes[side, 0], planes[side, 1], planes[side, 2] = across, up, middle + shift


def _keep_all(items: Ints, first: int, step: int, spans: Spans, gaps: _Gaps, found: Bools) -> None:
    """NumPy cannot search fast enough. To draw too much gives the same picture."""
    found[first::step] = True


@kernel(definition=_keep_all)
def _search(items: Ints, first: int, step: int, spans: Spans, gaps: _Gaps, found: Bools) -> None:
    """Threads take the items in turn, since large triangles come together."""
    columns, lines, starts, limits, rectangle = gaps
    x, first_band = rectangle[0, 0], rectangle[0, 1] // BAND
    width, bands = rectangle[1, 0] - x, (rectangle[1, 1] - 1) // BAND + 1 - first_band
    firsts = np.zeros(bands * width + 1, np.int32)  # where each column of each band starts in the list
    for k in range(len(lines)):
        firsts[unsigned((lines[k] // BAND - first_band) * width + columns[k] - x + 1)] += 1
    firsts, pixels = firsts.cumsum(), spans.pixels

    for number in range(first, len(items), step):
        i = items[number]
        edges = triangle_of(spans.planes, i)
        least, most = point(spans.planes[i], 3), point(spans.planes[i], 4)
        nearest, meets = spans.nearest[i], False
        left, right = float(max(pixels[i, 0], x)), float(min(pixels[i, 2], x + width) - 1)
        bottom, top = pixels[i, 1] // BAND - first_band, (pixels[i, 3] - 1) // BAND - first_band
        for band in range(max(bottom, 0), min(top + 1, bands)):
            line = (first_band + band) * BAND
            low, high = extent_in_strip(edges, line, line + BAND - 1, left, right)
            if low > high:
                continue
            start, end = firsts[band * width + int(low) - x], firsts[band * width + int(high) + 1 - x]
            # This loop has no branches, so the processor tests several pixels at once.
            for k in range(unsigned(start), unsigned(end)):
                pixel = float(columns[k]), float(lines[k]), 1.0
                a, b, c = times(edges, pixel)
                in_gap = (dot(most, pixel) >= starts[k]) & (dot(least, pixel) <= limits[k])
                meets |= (a >= 0) & (b >= 0) & (c >= 0) & in_gap & (nearest <= limits[k])
            if meets:
                break
        found[number] = meets
