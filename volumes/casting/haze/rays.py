"""The rays of some pixels through the haze, and the spans of them that a light reaches.

For each light, a band of rays goes through these steps:

1. `glow.py` cuts each ray down to the light's radius and cone.
2. `crossings.py` puts the ray's crossings of shadow volumes in order, and keeps the spans between shadows.
3. `texels.py` cuts those spans where they lie behind leaves, stained glass or a projector's picture.
4. `glow.py` integrates the light over what is left.

All positions are measured from the eye. A place on a ray is given by its depth along the view's axis.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from volumes.arrays import Float64s, Floats, Int32s, Ints, double
from volumes.compiling import inlined
from volumes.geometry.pool import Ragged
from volumes.geometry.vectors import Homogeneous, Matrix, Vector, times

# For each ray, its spans in order. A span is a row of five numbers: the depths of its START and its END, and
# the SHARE of red, green and blue that gets there.
Spans: TypeAlias = Ragged
START, END, SHARE, SPAN_WIDTH = 0, 1, 2, 5


class Lens(NamedTuple):
    """Between the pixels of a picture and their rays."""

    origins: Matrix  # times (column, line, 1): where the ray has depth 0
    steps: Matrix  # likewise: its step for each unit of depth
    to_pixels: tuple[Homogeneous, Homogeneous, Homogeneous]  # from a point to a multiple of (column, line, 1)
    forward: Vector


class Rays(NamedTuple):
    """Sorted by line, and then by column. A pixel may have none, or several."""

    columns: Int32s
    lines: Int32s
    starts: Float64s  # depths
    ends: Float64s
    lens: Lens

    def only(self, chosen: Ints | slice) -> "Rays":
        columns, lines, starts, ends, lens = self
        return Rays(columns[chosen], lines[chosen], starts[chosen], ends[chosen], lens)

    def in_space(self) -> tuple[Floats, Floats]:
        """The (n, 3) origins and steps."""
        pixels = np.column_stack([self.columns, self.lines, np.ones(len(self.lines))])
        return pixels @ np.transpose(self.lens.origins), pixels @ np.transpose(self.lens.steps)


def whole_spans(rays: Rays) -> Spans:
    """Those of rays that nothing shadows."""
    values = np.ones((len(rays.ends), SPAN_WIDTH))
    values[:, START], values[:, END] = rays.starts, rays.ends
    return Ragged(values, np.arange(len(values) + 1, dtype=np.int64))


@inlined
def ray_of(rays: Rays, ray: int) -> tuple[Vector, Vector]:
    """Its origin and its step."""
    pixel = double(rays.columns[ray]), double(rays.lines[ray]), 1.0
    return times(rays.lens.origins, pixel), times(rays.lens.steps, pixel)


@inlined
def where_positive(at_origin: float, per_step: float, start: float, end: float) -> tuple[float, float]:
    """Narrows a range of depths to where a linear function is positive. It may then end before it starts."""
    if per_step > 0:
        return max(start, -at_origin / per_step), end
    if per_step < 0:
        return start, min(end, -at_origin / per_step)
    return start, end if at_origin > 0 else -np.inf


@inlined
def share_of(spans: Float64s, span: int) -> Vector:
    return spans[span, SHARE], spans[span, SHARE + 1], spans[span, SHARE + 2]


@inlined
def put_span(spans: Float64s, span: int, start: float, end: float, share: Vector) -> None:
    spans[span, START], spans[span, END] = start, end
    spans[span, SHARE], spans[span, SHARE + 1], spans[span, SHARE + 2] = share
