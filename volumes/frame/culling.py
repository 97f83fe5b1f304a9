"""What a view can see of each row of the table. It lasts while camera and objects stand still."""

import math
from functools import cached_property

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.frustum import FLOAT32_REACH, LEVEL, NEAR
from volumes.casting.table import boxes_of
from volumes.frame.camera_view import CameraView
from volumes.frame.surfaces.draw_list import DrawList
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import aabb_around, aabb_corners, aabb_of, distances_to, reach_inside
from volumes.geometry.transforms import measured_from, transformed
from volumes.gl.device import TRIANGLES_PER_FLUSH


class Culling:
    """`shown` are the rows that the camera may see."""

    def __init__(
        self,
        view: CameraView,
        table: SceneTable,
        draw_list: DrawList,
        shown: Bools,
        optimisations: frozenset[str],
    ) -> None:
        self.view, self._table, self._draw_list, self._optimisations = view, table, draw_list, optimisations
        placement, planes = table.placement, view.planes
        # (n, 5): how far each box reaches to the inner side of each plane of the view.
        self.innermost: Floats = (placement.centres - view.eye) @ planes[:, :3].T + planes[:, 3]
        self.innermost += abs(placement.axes @ planes[:, :3].T).sum(axis=1)
        self.in_view: Bools = np.asarray((self.innermost >= 0).all(axis=1)) | ("cull" not in optimisations)
        self.shown = shown & self.in_view

        apart = self._are_clear_of_camera(table.bounds)
        # Whether every ray starts outside the row's box.
        self.from_outside = apart | (view.depth_ranges(placement.centres, placement.axes)[0] > view.near)
        # Whether the row hides everything behind its faces.
        self.stops_rays = shown & ~table.masked & ~table.translucent
        self.stops_rays &= table.double_sided | (self.from_outside & (draw_list.solid_signs > 0))

    def shadow_in_view(self, light: Floats, *, near: bool = True) -> Bools:
        """Whether each row, or its shadow from the homogeneous light, may be seen.

        Without the `near` plane, the view starts at the eye.
        """
        light_side = self.view.planes @ measured_from(self.view.eye, light)
        # A shadow leads further out from a plane if the light is further in than the box.
        outside = (self.innermost < 0) & (light[3] * self.innermost < light_side)
        return np.asarray(~outside[:, : NEAR + near].any(axis=1))

    @cached_property
    def drawn_sides(self) -> Ints:
        """1 where only the counter-clockwise triangles on screen are drawn, -1 the clockwise ones, 0 both."""
        solid = self.stops_rays & self.from_outside & ("backfaces" in self._optimisations)
        sides = np.where(self._table.double_sided, solid * self._draw_list.solid_signs, 1)
        return np.where(self._table.placement.mirrored, -sides, sides)

    @cached_property
    def chunks(self) -> dict[int, Ints]:
        """For each large rigid mesh that is drawn by itself, the chunks that may be seen.

        The nearest come first, so that the depth test spares the shading of what they hide.
        """
        table, view = self._table, self.view
        seen: dict[int, Ints] = {}
        for draw in self._draw_list.draws(self.shown) if "chunks" in self._optimisations else ():
            if (
                len(draw.rows) == 1
                and draw.batch.shape.in_chunks
                and not table.placement.table.deforms[draw.rows[0]]
            ):
                from_eye = table.placement.transforms[draw.rows[0]] - np.outer((*view.eye, 0), (0, 0, 0, 1))
                planes, bounds = view.planes @ from_eye, draw.batch.shape.chunks.bounds
                inside = np.flatnonzero(reach_inside(planes, bounds))
                seen[int(draw.rows[0])] = inside[np.argsort(bounds[inside].sum(axis=1) @ planes[NEAR, :3])]
        return seen

    def chunk_groups(self, row: int) -> list[tuple[Ints, int]]:
        """A row's `chunks` in the order to draw them, each group with its `drawn_sides`."""
        side, seen, shape = int(self.drawn_sides[row]), self.chunks[row], self._table.shape(row)
        solid_side = side
        if not side and self._sees_solids_from_outside(row):
            solid_side = -1 if self._table.placement.mirrored[row] else 1
        # A mesh that is drawn in a few steps lets a software driver fill while it sets up the next.
        steps = np.array_split(seen, min(1 + len(shape.indices) // TRIANGLES_PER_FLUSH, 4))
        if solid_side == side:
            return [(some, side) for some in steps]
        solids = [some < shape.chunks.solid_chunks for some in steps]
        return [
            group
            for some, solid in zip(steps, solids, strict=True)
            for group in ((some[solid], solid_side), (some[~solid], side))
        ]

    def _sees_solids_from_outside(self, row: int) -> bool:
        if not (self.stops_rays[row] and "backfaces" in self._optimisations):
            return False
        if self.from_outside[row]:
            return True
        boxes = self._table.shape(row).source.caster.small_solids[1]
        bounds = boxes_of(np.tile(self._table.placement.transforms[row], (len(boxes), 1, 1)), boxes)[2]
        return bool(self._are_clear_of_camera(bounds).all())

    def _are_clear_of_camera(self, bounds: Floats) -> Bools:
        view, (centre, radius) = self.view, self.view.near_sphere
        return distances_to(centre, bounds) > radius + (
            0 if view.orthographic else math.dist(centre, view.eye)
        )

    @cached_property
    def seen_parts(self) -> tuple[Floats, Ints]:
        """The AABB of what may be seen of each row, and its count of triangles."""
        table = self._table
        bounds, triangles = table.bounds.copy(), self._draw_list.triangle_counts.copy()
        for row, seen in self.chunks.items():
            chunks = table.shape(row).chunks
            triangles[row] = np.diff(chunks.starts)[seen].sum()
            if len(seen):
                corners = aabb_corners(aabb_around(chunks.bounds[seen]))
                bounds[row] = aabb_of(transformed(table.placement.transforms[row], corners))
        return bounds, triangles

    @cached_property
    def pixels(self) -> Floats:
        """Roughly how many pixels each row covers."""
        view, bounds = self.view, self.seen_parts[0]
        depths = 1 if view.orthographic else np.maximum(view.depths(bounds.mean(axis=1)), view.near)
        sides = (bounds[:, 1] - bounds[:, 0]).max(axis=1) / (view.pixel_width * depths)
        pixels: Floats = np.minimum(sides, view.size[0]) * np.minimum(sides, view.size[1])
        return pixels

    @cached_property
    def to_cut(self) -> Bools:
        """The rigid rows that the driver would misplace, such as a floor far larger than its distance."""
        view, table = self.view, self._table
        distances = 0 if view.orthographic else distances_to(view.eye, table.bounds)
        most = FLOAT32_REACH * np.maximum(view.scale, distances) * np.ones(len(table))
        oversized: Bools = self.shown & ((table.bounds[:, 1] - table.bounds[:, 0]).max(axis=1) > most)
        for row in np.flatnonzero(oversized):
            shape, stretch = table.shape(row), abs(table.placement.transforms[row, :3, :3])
            oversized[row] = shape.rig is None and (stretch @ shape.longest_steps).max() > most[row]
        return oversized | self.cut_at_eye(self.shown, view.to_clip)

    def cut_at_eye(self, rows: Bools, to_clip: Floats) -> Bools:
        """The rigid `rows` that pass the eye of any projection, if the driver cannot be left to clip them."""
        passing = np.zeros_like(rows)
        if not self.view.clips_first:
            w = (aabb_corners(self._table.bounds) - self.view.eye) @ to_clip[3, :3] + to_clip[3, 3]
            for row in np.flatnonzero(rows & (w.min(axis=1) <= LEVEL * w.max(axis=1))):
                passing[row] = self._table.shape(row).rig is None
        return passing
