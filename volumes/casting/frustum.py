"""What planning must know of a camera, and cutting volumes down to its view in float64."""

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.geometry.aabb import aabb_corners
from volumes.geometry.clipping import clip_triangles
from volumes.geometry.transforms import measured_from

# Up to this many times the size of the nearest things in view, float32 rounds by a small part of a pixel.
FLOAT32_REACH = 2048
# Stands in for infinity, in distances to the farthest caster. It is enough for a lamp just off a face, and
# leaves float64 enough digits to cut with.
FAR_ENOUGH = 1e8
LEVEL = 1 / FLOAT32_REACH  # radians. A ray this close to the image plane ends very far off the screen.
NEAR = 4  # among the planes of a view


class Frustum:
    """A subclass fills these in from our own camera, or from someone else's matrices."""

    eye: Floats
    orthographic: bool
    near_sphere: tuple[Floats, float]  # the centre and radius of one that holds the near rectangle
    scale: float  # how large the nearest things that can fill the view are
    extent: float  # how far an orthographic view reaches from the eye
    inner_planes: Floats  # its sides and near plane, from the eye; a little inside the driver's
    anchor: Floats  # the point that float32 positions are measured from
    anchor_reach: float  # those positions are rounded as if they were up to this much larger
    clips_first = True  # the driver can be left to clip a triangle that reaches behind the eye

    def may_pass_eye(self, bounds: Floats, light: Floats) -> Bools:
        """Whether the shadows of some AABBs may reach the near plane, or run all but parallel to it."""
        near, corners = self.inner_planes[NEAR], aabb_corners(bounds) - self.eye
        rays = light[3] * corners - measured_from(self.eye, light)[:3]
        level = LEVEL * np.linalg.norm(near[:3]) * np.linalg.norm(rays, axis=2)
        return np.asarray(((corners @ near[:3] + near[3] <= 0) | (rays @ near[:3] <= level)).any(axis=1))

    def cut(self, triangles: Floats, light: Floats, size: float) -> tuple[Floats, Ints]:
        """The parts in view of homogeneous triangles, and which triangle each came from.

        `triangles` and `light` are measured from the eye, and `size` is how far from it the casters reach.
        A driver would cut them in float32, and so move large ones by whole pixels.
        """
        if self.orthographic:
            # This view has no place for a point at infinity, so each is brought in along its ray.
            start = light[3] * light[:3]
            reach = size + self.extent + float(np.linalg.norm(start))
            lengths = np.linalg.norm(triangles[..., :3], axis=2, keepdims=True).clip(1e-300)
            brought = np.ones_like(triangles)
            brought[..., :3] = start + FAR_ENOUGH * reach * (triangles[..., :3] / lengths)
            triangles = np.where(triangles[..., 3:] == 0, brought, triangles)
        inside, sources = clip_triangles(triangles, self.inner_planes)
        return self.turned(inside), sources

    def turned(self, triangles: Floats) -> Floats:
        """From the world's axes to those that cut triangles are drawn in."""
        raise NotImplementedError
