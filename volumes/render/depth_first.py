"""An optimisation for rooms with several lamps: draw depth alone first, and see where each lamp can show.

From inside a level, a lamp's box often covers the whole screen, though it lights a small patch or lies behind
a wall. The depth buffer tells. It is cut into tiles, and a lamp's scissor rectangle shrinks to the tiles
that may show something in its reach. A lamp with no such tile is skipped. Nor are hidden rooms shaded.
"""

import numpy as np
from attrs import evolve

from volumes.arrays import Floats, Ints
from volumes.frame.frame import Frame
from volumes.frame.light import WIDEST_BOXED_CONE, FrameLight
from volumes.frame.surfaces.offscreen import DEPTH_ONLY
from volumes.geometry.aabb import distances_to, intersection
from volumes.geometry.transforms import looking_along
from volumes.gl.api import GL
from volumes.gl.state import configure
from volumes.gl.targets import FAR_DEPTH, Target
from volumes.render.canvas import Canvas

TILE = 16  # pixels a side
NEAR = 0.05  # of the view's depth. The box of a lamp that is so near gives a poor rectangle.
FEW_TRIANGLES = 20_000  # for more, the extra depth pass costs more than it saves
_TURNS = np.arange(8) * np.pi / 4  # a pyramid of eight sides stands for a cone


def depth_first_pays(frame: Frame, canvas: Canvas, lights: list[FrameLight]) -> bool:
    """A graphics card fills so fast that reading its depth back is not worth the wait."""
    view, table, lamps = frame.view, frame.table, [light for light in lights if light.reach is not None]
    return (
        {"depth-first", "scissor"} <= frame.optimisations
        and frame.device.is_software
        and canvas.samples == 1
        and not view.orthographic
        and frame.culling.seen_parts[1][frame.layer].sum() < FEW_TRIANGLES
        and any(
            distances_to(view.eye, lamp.lit_bounds(table)[None])[0] < NEAR * view.farthest for lamp in lamps
        )
    )


def draw_depth(frame: Frame, canvas: Canvas) -> "Tiles":
    canvas.without_color.clear(depth=True, stencil=True)
    configure(depth=GL.GL_LESS, write_depth=True, write_color=False)
    frame.draw(frame.layer, DEPTH_ONLY)
    return Tiles(frame, canvas.without_color)


class Tiles:
    """What a tile shows lies close to the ray through its middle, between its least and greatest depth."""

    def __init__(self, frame: Frame, target: Target) -> None:
        view, self._table, stored = frame.view, frame.table, frame.read_depths(target)
        ends = np.array([_of_each_tile(pick, stored) >> 8 for pick in (np.minimum, np.maximum)])
        self._view, self._corners = view, TILE * np.indices(ends.shape[1:])[::-1].reshape(2, -1).T
        depths = view.depths_stored_as(ends.reshape(2, -1) / FAR_DEPTH)
        self._nearest, self._farthest = np.minimum(depths, view.farthest)
        self._steps = view.rays_through(*(self._corners + TILE // 2).T)[1]
        # For each unit of depth: more than the way from that ray to any other of the tile.
        self._spread = (TILE + 2) / np.sqrt(2) * view.pixel_width

    def narrowed(self, lights: list[FrameLight]) -> list[FrameLight]:
        """The lights that may show, each with its `rectangle`."""
        shining = []
        for light in lights:
            corners = self._corners[self._reach_into(_planes_around(light, light.lit_bounds(self._table)))]
            if len(corners):
                around = np.array([corners.min(axis=0), corners.max(axis=0) + TILE])
                shining.append(evolve(light, rectangle=intersection(around, self._view.screen)))
        return shining

    def _reach_into(self, planes: Floats) -> Ints:
        """The tiles that may show a point that is inside all the planes."""
        view = self._view
        at_eye = planes[:, :3] @ view.eye + planes[:, 3] + 32 * view.depth_step(view.farthest)
        slopes = planes[:, :3] @ self._steps.T + self._spread
        # Each ray crosses each plane at one depth, on its way in or on its way out.
        crossings = -at_eye[:, None] / np.where(slopes == 0, 1e-30, slopes)
        enters = np.where(slopes >= 0, crossings, -np.inf).max(axis=0)
        leaves = np.where(slopes < 0, crossings, np.inf).min(axis=0)
        return np.flatnonzero(np.maximum(enters, self._nearest) <= np.minimum(leaves, self._farthest))


def _of_each_tile(pick: np.ufunc, image: np.ndarray) -> np.ndarray:
    strips = np.array([pick.reduce(image[line : line + TILE]) for line in range(0, len(image), TILE)])
    return pick.reduceat(strips, np.arange(0, image.shape[1], TILE), axis=1)


def _planes_around(light: FrameLight, bounds: Floats) -> Floats:
    """Planes around all that the light shines on. Their normals have length 1, and point inwards."""
    normals, points = np.vstack([np.eye(3), -np.eye(3)]), bounds.repeat(3, axis=0)
    if light.cone and light.cone[1] < WIDEST_BOXED_CONE:
        axis, angle = light.cone
        outwards = np.c_[np.cos(_TURNS), np.sin(_TURNS)] @ looking_along(axis)[:2]
        normals = np.vstack([normals, np.sin(angle) * axis - np.cos(angle) * outwards])
        points = np.vstack([points, np.tile(light.position[:3], (len(_TURNS), 1))])
    return np.column_stack([normals, -np.vecdot(normals, points)])
