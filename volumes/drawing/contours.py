"""Smooth contours: where the interpolated normal is at right angles to the view.

On a scan the silhouette edges zigzag and branch, because noise turns single faces away from the eye. Normals
that are averaged at the vertices change smoothly, and their contour crosses the faces in unbroken curves.
"""

import numpy as np
from scipy.sparse import coo_array

from volumes.arrays import Floats, Ints
from volumes.casting.contact import ROUNDING
from volumes.drawing.projection import Projection
from volumes.drawing.surface import Surface
from volumes.geometry.clipping import zero_lines
from volumes.geometry.mesh.adjacency import linked_groups
from volumes.geometry.transforms import unit_rows

_SHARP = np.radians(60)  # normals are not averaged across an edge that bends by more
_PASSES = 2  # of averaging each normal with its neighbours
_CLEARANCE = 0.5  # of the width of the faces nearby


class SmoothSurface:
    """A surface whose vertices have normals. One on a sharp edge is split, with a normal for each side."""

    def __init__(self, surface: Surface) -> None:
        self._face_normals = surface.normals
        self._faces, self._seams = _split_at_sharp_edges(surface)
        faces = np.arange(len(self._faces)).repeat(3)
        touches = coo_array((np.ones(len(faces)), (self._faces.ravel(), faces))).tocsr()
        self._points = np.empty((touches.shape[0], 3))
        self._points[self._faces] = surface.points[surface.faces]
        self._normals = unit_rows(touches @ surface.area_vectors)
        # Only small faces are noisy. Averaging further over large ones would bend the true shape.
        fine = surface.side_lengths.max(axis=1, keepdims=True) < 0.04 * surface.size
        for _ in range(_PASSES):
            around = touches @ (self._normals[self._faces].mean(axis=1) * fine)
            self._normals = unit_rows(self._normals + around)
        widths = touches @ surface.widths / touches.sum(axis=1)
        self._clearances = np.minimum(_CLEARANCE * widths, 0.01 * surface.size)
        # A line shorter than this is taken for noise.
        self.speck = min(6 * float(np.median(surface.side_lengths)), 0.03 * surface.size)

    def contours(self, view: Projection) -> Floats:
        """(k, 2, 2, 3): each end of each segment, and the same lifted clear of the facets that it crosses."""
        # What is edge-on within rounding counts as turned away.
        facing = np.vecdot(self._normals, view.towards_eye(self._points)) - ROUNDING
        return np.concatenate([self._across_faces(facing, view), self._along_seams(facing)])

    def _across_faces(self, facing: Floats, view: Projection) -> Floats:
        values = facing[self._faces]
        crossed = (values.min(axis=1) < 0) & (values.max(axis=1) >= 0)
        faces, values = self._faces[crossed], values[crossed]
        corners, lifts = self._points[faces], self._normals[faces] * self._clearances[faces, None]
        ends, lifts = np.split(zero_lines(np.dstack([corners, lifts]), values), 2, axis=2)

        # The contour must be lifted to the outer side of the fold, but the mesh may be wound either way.
        # The normals point to that side if `facing` grows as we move along the surface towards the eye.
        opposite_sides = np.roll(corners, -2, axis=1) - np.roll(corners, -1, axis=1)
        gradients = np.cross(self._face_normals[crossed], np.einsum("fk,fkd->fd", values, opposite_sides))
        outwards = np.where(np.vecdot(gradients, view.towards_eye(corners[:, 0])) < 0, -1, 1)
        return np.stack([ends, ends + outwards[:, None, None] * lifts], axis=2)

    def _along_seams(self, facing: Floats) -> Floats:
        """The parts of sharp edges where one side faces the eye and the other does not."""
        starts, ends = facing[self._seams].transpose(2, 0, 1)
        turns = np.divide(starts, starts - ends, out=np.zeros_like(starts), where=(starts < 0) != (ends < 0))
        stops = np.sort(np.column_stack([np.zeros(len(turns)), turns, np.ones(len(turns))]), axis=1)
        middles = (stops[:, :-1, None] + stops[:, 1:, None]) / 2
        away = starts[:, None] + middles * (ends - starts)[:, None] < 0
        seam, stretch = np.nonzero(away[..., 0] != away[..., 1])
        shares = np.stack([stops[seam, stretch], stops[seam, stretch + 1]], axis=1)[..., None]
        edges = self._points[self._seams[seam, 0]]
        segments: Floats = (1 - shares) * edges[:, :1] + shares * edges[:, 1:]
        return np.stack([segments, segments], axis=2)


def _split_at_sharp_edges(surface: Surface) -> tuple[Ints, Ints]:
    """The faces with their new vertex numbers, and (k, 2, 2) seams: the two copies of each split edge."""
    sides = np.flatnonzero(surface.mates > np.arange(len(surface.mates)))
    mates, corners = surface.mates[sides], surface.faces.ravel()
    after_sides, after_mates = (half - half % 3 + (half + 1) % 3 for half in (sides, mates))
    # (edge, face, end): a corner of a face, numbered as its side is
    copies = np.stack([sides, after_sides, after_mates, mates], axis=1).reshape(-1, 2, 2)
    wound_alike = corners[sides] == corners[after_mates]
    smooth = np.vecdot(surface.normals[sides // 3], surface.normals[mates // 3]) >= np.cos(_SHARP)
    vertices = linked_groups(copies[smooth & wound_alike].swapaxes(1, 2).reshape(-1, 2), len(corners))
    return vertices.reshape(-1, 3), vertices[copies[~smooth & wound_alike]]
