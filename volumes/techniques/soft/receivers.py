"""The point that each pixel shows, read back from the G-buffer."""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Float32s, Floats, Ints, signed
from volumes.compiling import each, kernel
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.vectors import Vector, point

# The driver's points may lie just under their surface, most of all on long thin triangles. So they are lifted
# off it. A point that is lifted too far sees past the small faces around it.
LIFT = 3e-3  # of the size of a typical face of its mesh
MOST_LIFT = 0.08  # of a pixel's width
LEAST_LIFT = 4e-6  # of its distance from the eye


class Receivers(NamedTuple):
    """Images with the bottom row first, as OpenGL has them."""

    points: Floats  # in the world
    normals: Floats
    instances: Ints  # places in the draw list; -1 where there is no surface

    def shaded_by(self, frame: Frame, light: FrameLight) -> Bools:
        """The pixels where the light's shadows can show."""
        shaded: Bools = np.append(light.receivers[frame.draw_list.order], False).take(self.instances)
        if light.reach is not None:
            _keep_within(light.reach, self.points, shaded)
        return shaded


class _Lift(NamedTuple):
    by_instance: Floats
    most: float  # at the eye
    most_per_unit: float  # how much that grows with distance


def receivers_of(frame: Frame) -> Receivers:
    """They are kept while only lights move."""
    key = "receivers", frame.size, frame.layer_number

    def read() -> Receivers:
        shape = frame.size[::-1]
        # Writing over the last ones is faster than touching new memory.
        receivers: Receivers = frame.device.kept(key) or Receivers(
            np.empty((*shape, 3)), np.empty((*shape, 3)), np.empty(shape, np.intp)
        )
        places, normals = (frame.g_buffer.read(index)[::-1] for index in range(2))
        table, view = frame.table, frame.view
        face_sizes = np.linalg.norm(np.ptp(table.bounds, axis=1), axis=1) / np.sqrt(
            table.placement.table.face_counts.clip(1)
        )
        most = MOST_LIFT * 2 * float(view.half[1]) / shape[0]
        limits = (most, 0.0) if view.orthographic else (0.0, most)
        lift = _Lift(LIFT * face_sizes[frame.draw_list.order], *limits)
        _convert(places, normals, tuple(frame.eye), lift, receivers)
        return receivers

    return frame.device.keep(key, read, stamp=(frame.surfaces_stamp, frame.draw_list))


@kernel(small=math.inf)
def _convert(places: Float32s, normals: Float32s, eye: Vector, lift: _Lift, receivers: Receivers) -> None:
    """A pixel of `places` holds its point, measured from the eye, and its place in the draw list plus 1."""
    height, width = receivers.instances.shape
    for y in range(height):
        for x in each(width):
            instance, place = signed(places[y, x, 3] - 1), point(places[y], x)
            distance = np.maximum(np.maximum(abs(place[0]), abs(place[1])), abs(place[2]))
            amount = np.minimum(lift.by_instance[instance], lift.most + lift.most_per_unit * distance)
            amount = np.maximum(amount, LEAST_LIFT * distance)
            receivers.instances[y, x] = instance
            for k in range(3):
                receivers.normals[y, x, k] = normals[y, x, k]
                receivers.points[y, x, k] = eye[k] + place[k] + amount * normals[y, x, k]


@kernel(small=math.inf)
def _keep_within(box: Floats, points: Floats, kept: Bools) -> None:
    for y in range(len(kept)):
        for x in each(kept.shape[1]):
            for k in range(3):
                kept[y, x] &= (box[0, k] <= points[y, x, k]) & (points[y, x, k] <= box[1, k])
