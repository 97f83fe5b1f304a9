"""What one map sees, and what it covers. In its own space x is right, y is up, and z is along the light."""

import numpy as np
from attrs import evolve, frozen

from volumes.arrays import Bools, Floats
from volumes.frame.camera_view import CameraView
from volumes.geometry.aabb import AABB_EDGES, aabb_corners, reach_inside
from volumes.geometry.clipping import side_planes
from volumes.geometry.transforms import UP, looking_along

BORDER = 4  # texels drawn all round a window, so that a filter at its edge finds neighbours and no seam
PENUMBRAE_ACROSS = 4  # PCSS reaches at most a quarter of a map from its point
MOST_BOXES = 32  # past this, the receivers' AABBs are merged
ONE = np.array([0, 0, 0, 1.0])  # the row that gives 1 for any position


@frozen(eq=False, kw_only=True)
class MapView:
    """A cascade, a spot's frustum or a cube's face.

    `window` holds the least and greatest (x / w, y / w). With `perspective` w is z, and else 1 + `warp` * y.
    """

    origin: Floats
    axes: Floats
    perspective: bool
    window: Floats
    depths: tuple[float, float]  # of the near and far planes
    far: float  # the distance up to which it is used: from the camera for a cascade, or else from the lamp
    needed: bool = True  # false if the camera sees nothing that it could shadow
    warp: float = 0.0
    border: int = BORDER

    @property
    def corners(self) -> Floats:
        """(8, 3) in the world, in the order of `aabb_corners`."""
        corners = aabb_corners(np.c_[self.window, self.depths])
        starts, steps = self.rays(corners[:, :2])
        return starts + corners[:, 2:] * steps

    def rays(self, places: Floats) -> tuple[Floats, Floats]:
        """The light's rays through (n, 2) places of the window: each one's point at z = 0, and its step."""
        across = places / (1 - self.warp * places[:, 1:]) @ self.axes[:2]
        if self.perspective:
            return self.origin + 0 * across, self.axes[2] + across
        return self.origin + across, self.axes[2] + 0 * across

    def texel(self, size: int) -> Floats:
        """Its width and height in the window, for a map of `size` texels."""
        sides: Floats = (self.window[1] - self.window[0]) / (size - 2 * self.border)
        return sides

    def bordered(self, size: int) -> Floats:
        """The window that a whole map of `size` texels shows."""
        border = self.border * self.texel(size)
        return np.array([self.window[0] - border, self.window[1] + border])

    def snapped(self, size: int) -> "MapView":
        """The view moved onto a grid of its own texels. Wherever it goes, they then sample the same rays."""
        texel, corner = self.texel(size), self.window[0]
        return evolve(self, window=self.window - corner + np.round(corner / texel) * texel)

    def to_clip(self, size: int, eye: Floats) -> Floats:
        """The projection, for positions measured from `eye`."""
        (least, most), near = self.bordered(size), self.depths[0]
        x, y, z = np.c_[self.axes, self.axes @ (eye - self.origin)]
        w = z if self.perspective else ONE + self.warp * y
        across = (2 * np.array([x, y]) - np.outer(least + most, w)) / (most - least)[:, None]
        if self.perspective:  # this row only clips at the near plane: the shader writes the depth
            return np.array([*across, z - 2 * near * ONE, w])
        # Divided by w, depth still keeps its order along each ray. The least w keeps it from being clipped.
        least_w = 1 / (1 - self.warp * least[1])
        return np.array([*across, least_w * (2 * self.to_depth(eye) - ONE), w])

    def to_depth(self, eye: Floats) -> Floats:
        """The row that gives 0 at the near plane and 1 at the far plane."""
        near, far = self.depths
        row: Floats = np.append(self.axes[2], self.axes[2] @ (eye - self.origin) - near) / (far - near)
        return row

    def sees(self, bounds: Floats, size: int) -> Bools:
        """Whether each of (n, 2, 3) boxes in the world may show in the map."""
        to_clip = self.to_clip(size, np.zeros(3))
        return reach_inside(np.vstack([side_planes(to_clip), to_clip[3]]), bounds)


def axes_along(direction: Floats, up: Floats = UP) -> Floats:
    """The rotation from the world to the space of a map that looks along `direction`."""
    return looking_along(direction, up) * [[1], [1], [-1]]


def nonzero_width(window: Floats) -> Floats:
    """Never zero, even for a card that is edge-on to the light."""
    width: Floats = window[1] - window[0]
    return width.clip(max(1e-3 * width.max(), 1e-9 * abs(window).max(), 1e-20))


def rounded_up(length: Floats | float, steps: int) -> Floats:
    """The next of a fixed series of lengths, `steps` to each doubling. Small changes leave it the same."""
    rounded: Floats = 2 ** (np.ceil(steps * np.log2(length)) / steps)
    return rounded


def seen_parts(view: CameraView, receivers: Floats, near: float, far: float) -> Floats:
    """(n, k, 3) points in the world: the hulls of the n sets hold what is seen of these AABBs, in a slice."""
    planes = np.array([*view.planes[:4], (*-view.axes[2], -near), (*view.axes[2], far)])
    boxes = _boxes_in(planes, receivers - view.eye)
    boxes = boxes + np.array([[-1e-9], [1e-9]]) * far  # so that rounding cannot miss a flat one
    frustum = np.stack([view.section(near), view.section(far)], axis=1)[[0, 3, 1, 2]].reshape(8, 3) - view.eye

    # Each corner of the part that two convex solids share lies on an edge of one of them.
    box_edges, frustum_edges = aabb_corners(boxes)[:, AABB_EDGES], frustum[AABB_EDGES]
    in_boxes = [frustum_edges - boxes[:, 0, None, None], boxes[:, 1, None, None] - frustum_edges]
    first, first_left = _clipped(box_edges, box_edges @ planes[:, :3].T + planes[:, 3])
    second, second_left = _clipped(frustum_edges, np.concatenate(in_boxes, axis=-1))
    ends, left = np.concatenate([first, second], axis=1), np.concatenate([first_left, second_left], axis=1)
    # An edge that was cut away repeats one that was not.
    spare = ends[np.arange(len(ends)), left.argmax(axis=1), None]
    ends = np.where(left[..., None, None], ends, spare)[left.any(axis=1)]
    parts: Floats = ends.reshape(-1, 4 * len(AABB_EDGES), 3) + view.eye
    return parts


def _boxes_in(planes: Floats, boxes: Floats) -> Floats:
    """The (n, 2, 3) boxes that may reach inside the planes, merged until they are few."""
    boxes = boxes[reach_inside(planes, boxes)]
    if len(boxes) <= MOST_BOXES:
        return boxes
    starts = np.arange(MOST_BOXES) * len(boxes) // MOST_BOXES
    return np.stack([np.minimum.reduceat(boxes[:, 0], starts), np.maximum.reduceat(boxes[:, 1], starts)], 1)


def _clipped(edges: Floats, heights: Floats) -> tuple[Floats, Bools]:
    """Cuts (..., 2, 3) edges to where their (..., 2, planes) heights are positive. Says which are left."""
    start, end = heights[..., 0, :], heights[..., 1, :]
    crossing = start / np.where(start == end, 1, start - end)
    entry, leave = np.where(start < 0, crossing, 0).max(axis=-1), np.where(end < 0, crossing, 1).min(axis=-1)
    shares = np.stack([entry, leave], axis=-1)[..., None]
    left = (entry <= leave) & ~((start < 0) & (end < 0)).any(axis=-1)
    return edges[..., :1, :] + shares * (edges[..., 1:, :] - edges[..., :1, :]), left
