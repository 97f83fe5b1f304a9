"""A shadow map's insides: its cascades, and the view that they were fitted to."""

from itertools import cycle, pairwise

import numpy as np
from attrs import evolve

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.frame.frame import Frame
from volumes.geometry.aabb import AABB_EDGES
from volumes.geometry.transforms import homogeneous
from volumes.gl.api import GL
from volumes.gl.state import configure
from volumes.render.canvas import Canvas, present
from volumes.render.held_shadows import HeldShadows
from volumes.render.overlays import colors
from volumes.render.overlays.brushes import FLAT, dim, draw_lines, loop
from volumes.render.overlays.subject import Inset, Legend, Subject
from volumes.render.passes import draw_frame
from volumes.scene.camera import Camera, pivot_of
from volumes.techniques.base import NoShadows, Technique, Workings
from volumes.techniques.shadow_map.light_views import MapTerm

TINT = """
uniform vec3 eye_shift, tints[8];
out vec4 color;
void main() {
    int cascade = cascade_at(position + eye_shift);
    color = vec4(cascade < 0 ? vec3(1.0) : mix(vec3(1.0), tints[max(cascade, 0)], 0.55), 1.0);
    discard_holes();
}
"""


def as_built_for(technique: Technique, built: Frame) -> Technique:
    """The shadows that were made for another view. Only maps outlast the view that they were made for."""
    return HeldShadows(technique, built) if Workings.DEPTH_MAPS in technique.can_show else technique


def tint_cascades(subject: Subject) -> Legend | None:
    if (term := subject.maps) is None:
        return None
    frame = subject.frame
    subject.canvas.target.bind()
    configure(depth=GL.GL_EQUAL, blend="multiply")
    tinting = {"eye_shift": frame.eye - subject.built.eye, "tints": colors.CASCADES}
    frame.draw(frame.layer, term.glsl + TINT, term.uniforms, tinting)
    ends = [f"{end:,.0f}" if end >= 100 else f"{end:.3g}" for end in cascade_ends(term)]
    heading = "Cascades end at" if ends else "A colour for each of the lamp's maps"
    return Legend(heading, list(zip(colors.CASCADES, ends, strict=False)))


def cascade_ends(term: MapTerm) -> list[float]:
    """Depths from the camera. A lamp's maps are no cascades, and have none."""
    return [view.far for view in term.views if not view.perspective]


def _slices(term: MapTerm, built: CameraView) -> list[Floats]:
    """(2, 4, 3) for each cascade: the near and far corners of its slice of the view."""
    depths = [built.near, *(min(end, built.farthest) for end in cascade_ends(term))]
    return [np.array([built.section(near), built.section(far)]) for near, far in pairwise(depths)]


def boxes(term: MapTerm, built: CameraView) -> list[Floats]:
    """The (8, 3) corners of each map. A cascade's box is cut short where the light has passed its slice."""
    if term.views[0].perspective:
        return [view.corners for view in term.views]
    map_boxes: list[Floats] = []
    for view, piece in zip(term.views, _slices(term, built), strict=True):
        along = (piece - view.origin) @ view.axes[2]
        depths = np.clip([along.min(), along.max()], *view.depths)
        map_boxes.append(evolve(view, depths=tuple(depths)).corners)
    return map_boxes


def draw_frozen_view(subject: Subject) -> None:
    """It has no far plane, so it is drawn out to the farthest thing in the scene."""
    frame, built, scale = subject.frame, subject.built.view, subject.scale
    near, far = built.section(built.near), built.section(built.farthest)
    screen = built.section(max(built.near, 0.1 * float(built.depths(built.camera.target))))
    edges = np.concatenate([loop(near), loop(screen), loop(far), np.stack([near, far], axis=1)])
    term = subject.maps if "cascade-boxes" in subject.findings.shown else None
    subject.canvas.target.bind()
    draw_lines(frame, edges, colors.WHITE, 1.6 * scale, hidden=0.25)
    if term:
        for corners, color in zip(boxes(term, built), cycle(colors.CASCADES)):
            draw_lines(frame, corners[AABB_EDGES], color, 2 * scale, hidden=0.25)
        for (_, end), color in zip(_slices(term, built), cycle(colors.CASCADES)):
            draw_lines(frame, loop(end), color, scale, hidden=0.25)


def outlines_from_above(term: MapTerm, built: CameraView) -> list[tuple[Floats, Floats]]:
    """For each map, two outlines: its slice of the view, and what it covers of the ground.

    The ground is the level of the camera's target. A lamp's map has no slice, so it is shown as a wedge.
    """
    if term.views[0].perspective:
        bases = [view.corners[[1, 3, 7, 5]] for view in term.views]
        return [(np.array([term.views[0].origin, *base, base[0]]), base) for base in bases]
    outlines = []
    for view, (near, far) in zip(term.views, _slices(term, built), strict=True):
        corners = view.corners[[0, 2, 6, 4]]
        if view.axes[2, 1] < -0.05:
            corners += np.outer((pivot_of(built.camera)[1] - corners[:, 1]) / view.axes[2, 1], view.axes[2])
        piece = np.array([near[0] + near[3], far[0] + far[3], far[1] + far[2], near[1] + near[2]]) / 2
        outlines.append((piece, corners))
    return outlines


def draw_outlines(frame: Frame, outlines: list[tuple[Floats, Floats]], width: float) -> None:
    """Into the bound target: the slices filled in, and the maps as outlines. The nearest come last."""
    for (piece, covered), color in reversed(list(zip(outlines, cycle(colors.CASCADES)))):
        fan = homogeneous(piece)[[(0, index, index + 1) for index in range(1, len(piece) - 1)]]
        configure(blend="over")
        frame.draw_triangles(fan, frame.lights()[0], FLAT, ink=(*color, 0.6))
        draw_lines(frame, loop(covered), color, width, hidden=1)


def draw_from_above(subject: Subject) -> None:
    if (term := subject.maps) is None:
        return
    frame, canvas = subject.built, subject.canvas
    inset = Inset("from above", *subject.free_corner, max(round(0.42 * min(canvas.size)), 1))
    view, device, size = frame.view, frame.device, (inset.side, inset.side)
    bounds = frame.table.bounds[frame.table.visible].reshape(-1, 3)
    outlines = outlines_from_above(term, view)
    points = np.concatenate([[view.eye], *(piece for piece, _ in outlines)])
    least, most = points.min(axis=0), points.max(axis=0)
    span, middle = 1.2 * float((most - least)[::2].max()), (least + most) / 2
    top = max(most[1], bounds[:, 1].max())
    camera = Camera((middle[0], top + span, middle[2]), middle, (0, 0, -1), near=1e-3 * span, height=span)
    above = Frame(device, frame.scene, size, camera=camera, carrier=frame.carrier)
    small = device.keep(("from above", size, canvas.srgb), lambda: Canvas(device, size, srgb=canvas.srgb))
    draw_frame(above, small, NoShadows())
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
    dim(small)
    draw_outlines(above, outlines, 1.6 * subject.scale)
    present(small, canvas.target.name, inset.viewport(canvas))
    subject.findings.insets.append(inset)
