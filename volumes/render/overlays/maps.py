"""Where a shadow map's cascades lie, and the view that they were fitted to."""

from itertools import cycle, pairwise
from typing import cast

import numpy as np
from attrs import frozen

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import AABB_EDGES, aabb_corners
from volumes.gl.api import GL
from volumes.gl.state import configure
from volumes.render.canvas import Canvas
from volumes.render.overlays import colors
from volumes.render.overlays.brushes import draw_lines, loop
from volumes.render.overlays.counts import FLAT
from volumes.techniques.base import ShadowTerm, Technique, Workings
from volumes.techniques.shadow_map.technique import MapTerm

SHIFTED = """
uniform vec3 eye_shift;
vec3 transmittance(vec3 position, vec3 normal) { return as_built(position + eye_shift, normal); }
"""
TINT = """
uniform vec3 eye_shift, tints[8];
out vec4 color;
void main() {
    int cascade = cascade_at(position + eye_shift);
    color = vec4(cascade < 0 ? vec3(1.0) : mix(vec3(1.0), tints[max(cascade, 0)], 0.55), 1.0);
    discard_holes();
}
"""


@frozen(eq=False)
class _AsBuilt(Technique):
    technique: Technique
    built: Frame

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        made_for = next((its for its in self.built.lights() if its.index == light.index), None)
        if made_for is None or not (made_for.casters.any() and made_for.receivers.any()):
            return ShadowTerm()
        term = self.technique.shadow(self.built, made_for)
        shift = {"eye_shift": frame.eye - self.built.eye}
        return ShadowTerm(
            glsl=term.glsl.replace("transmittance", "as_built") + SHIFTED, uniforms={**term.uniforms, **shift}
        )


def maps_of(technique: Technique, frame: Frame, light: FrameLight) -> MapTerm:
    """For a technique that can show depth maps."""
    return cast(MapTerm, technique.shadow(frame, light))


def as_built_for(technique: Technique, built: Frame) -> Technique:
    """The shadows that were made for another view. Only maps outlast the view that they were made for."""
    return _AsBuilt(technique, built) if Workings.DEPTH_MAPS in technique.can_show else technique


def tint_cascades(frame: Frame, canvas: Canvas, term: MapTerm, built: CameraView) -> None:
    canvas.target.bind()
    configure(depth=GL.GL_EQUAL, blend="multiply")
    tinting = {"eye_shift": frame.view.eye - built.eye, "tints": colors.CASCADES}
    frame.draw(frame.layer, term.glsl + TINT, term.uniforms, tinting)


def cascade_ends(term: MapTerm) -> list[float]:
    """Depths from the camera. A lamp's maps are no cascades, and have none."""
    return [view.far for view in term.views if not view.perspective]


def boxes(term: MapTerm, built: CameraView) -> list[Floats]:
    """The (8, 3) corners of each map. A cascade's box is cut short where the light has passed its slice."""
    map_boxes = []
    ends = pairwise([built.near, *(min(end, built.farthest) for end in cascade_ends(term))])
    for view in term.views:
        if view.perspective:
            map_boxes.append(view.corners)
            continue
        along = (np.concatenate([built.section(depth) for depth in next(ends)]) - view.origin) @ view.axes[2]
        depths = np.clip([along.min(), along.max()], *view.depths)
        map_boxes.append(aabb_corners(np.c_[view.window, depths]) @ view.axes + view.origin)
    return map_boxes


def draw_boxes(frame: Frame, term: MapTerm, built: CameraView, width: float, hidden: float) -> None:
    """Into the bound target: each map's box, and where its slice of the view ends."""
    for corners, color in zip(boxes(term, built), cycle(colors.CASCADES)):
        draw_lines(frame, corners[AABB_EDGES], color, width, hidden=hidden)
    for end, color in zip(cascade_ends(term), cycle(colors.CASCADES)):
        draw_lines(frame, loop(built.section(min(end, built.farthest))), color, width / 2, hidden=hidden)


def outlines_from_above(term: MapTerm, built: CameraView) -> list[tuple[Floats, Floats]]:
    """For each map, two outlines: its slice of the view, and what it covers of the ground.

    The ground is the level of the camera's target. A lamp's map has no slice, so it is shown as a wedge.
    """
    outlines = []
    ends = pairwise([built.near, *(min(end, built.farthest) for end in cascade_ends(term))])
    for view in term.views:
        if view.perspective:
            corners = view.corners[[1, 3, 7, 5]]
            outlines.append((np.array([view.origin, *corners, corners[0]]), corners))
            continue
        near, far = (built.section(depth) for depth in next(ends))
        corners = view.corners[[0, 2, 6, 4]]
        if view.axes[2, 1] < -0.05:
            corners += np.outer((built.camera.target[1] - corners[:, 1]) / view.axes[2, 1], view.axes[2])
        outlines.append(
            (np.array([near[0] + near[3], far[0] + far[3], far[1] + far[2], near[1] + near[2]]) / 2, corners)
        )
    return outlines


def draw_outlines(frame: Frame, outlines: list[tuple[Floats, Floats]], width: float) -> None:
    """Into the bound target: the slices filled in, and the maps as outlines. The nearest come last."""
    for (piece, covered), color in reversed(list(zip(outlines, cycle(colors.CASCADES)))):
        fan = np.c_[piece, np.ones(len(piece))][[(0, index, index + 1) for index in range(1, len(piece) - 1)]]
        configure(blend="over")
        frame.draw_triangles(fan, frame.lights()[0], FLAT, ink=(*color, 0.6))
        draw_lines(frame, loop(covered), color, width, hidden=1)


def draw_frustum(frame: Frame, built: CameraView, width: float, hidden: float) -> None:
    """Into the bound target. It has no far plane, so it is drawn out to the farthest thing in the scene."""
    near, far = built.section(built.near), built.section(built.farthest)
    screen = built.section(max(built.near, 0.1 * float(built.depths(built.camera.target))))
    edges = np.concatenate([loop(near), loop(screen), loop(far), np.stack([near, far], axis=1)])
    draw_lines(frame, edges, colors.WHITE, width, hidden=hidden)
