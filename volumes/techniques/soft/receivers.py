"""The point that each pixel shows, read back from the G-buffer."""

from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.compiling import kernel
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight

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
        limit = (most, 0.0) if view.orthographic else (0.0, most)
        _convert(
            places, normals, tuple(frame.eye), LIFT * face_sizes[frame.draw_list.order], limit, *receivers
        )
        return receivers

    return frame.device.keep(key, read, stamp=(frame.surfaces_stamp, frame.draw_list))


@kernel
def _convert(
    places: Any, given: Any, eye: Any, lifts: Any, limit: Any, points: Any, normals: Any, instances: Any
) -> None:
    """`limit` is the most lift at the eye, and how much it grows with each unit of distance."""
    for y, x in np.ndindex(instances.shape):
        instances[y, x] = places[y, x, 3] - 1
        distance = max(abs(places[y, x, 0]), abs(places[y, x, 1]), abs(places[y, x, 2]))
        lift = max(LEAST_LIFT * distance, min(lifts[instances[y, x]], limit[0] + limit[1] * distance))
        for k in range(3):
            normals[y, x, k] = given[y, x, k]
            points[y, x, k] = eye[k] + places[y, x, k] + lift * given[y, x, k]


@kernel
def _keep_within(box: Any, points: Any, kept: Any) -> None:
    for y, x in np.ndindex(kept.shape):
        for k in range(3):
            kept[y, x] &= (box[0, k] <= points[y, x, k]) & (points[y, x, k] <= box[1, k])
