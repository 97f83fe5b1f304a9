"""The pieces that a volume is made from: each triangle of a caster, and each quad of the sides."""

from collections.abc import Sequence

import numpy as np

from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gl.api import GL
from volumes.gl.state import configure
from volumes.render.canvas import Canvas
from volumes.render.overlays import colors
from volumes.render.overlays.brushes import draw_lines
from volumes.render.overlays.shells import BEFORE_SURFACE

FLAT = "uniform vec3 ink; out vec4 color; void main() { color = vec4(ink, 1.0); }"
FEW_LINES = 200
MOST_OUTLINED = 2000  # triangles; the edges of more would hide their colours


def draw_facing(frame: Frame, canvas: Canvas, light: FrameLight, scale: float) -> None:
    """Colours each triangle of the casters by whether the side that is seen faces the light."""
    corners = frame.table.triangles(np.flatnonzero(light.casters))[0]
    a, b, c = corners.transpose(1, 0, 2)
    normals, viewer = np.cross(b - a, c - a), np.array(frame.view.viewer)
    to_light = light.position[:3] - light.position[3] * a
    to_eye = viewer[:3] - viewer[3] * (a - frame.eye)
    lit = np.vecdot(normals, to_light) * np.vecdot(normals, to_eye) > 0
    triangles = np.concatenate([corners, np.ones_like(corners[..., :1])], axis=-1)
    canvas.target.bind()
    configure(depth=GL.GL_LESS, offset=BEFORE_SURFACE)
    frame.draw_triangles(triangles[lit], light, FLAT, ink=colors.LIT)
    frame.draw_triangles(triangles[~lit], light, FLAT, ink=colors.UNLIT)
    if len(corners) <= MOST_OUTLINED:
        edges = corners[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2, 3)
        draw_lines(frame, edges, colors.INK, scale, hidden=0)


def draw_quads(
    frame: Frame, canvas: Canvas, light: FrameLight, volumes: Sequence[Volume], scale: float
) -> None:
    """The lines between neighbouring quads: those edges of the sides that run along the light."""
    sides = np.concatenate([np.empty((0, 3, 4)), *(volume.vertices[volume.sides] for volume in volumes)])
    edges = sides[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2, 4)
    edges = np.where(edges[:, :1, 3:] == 0, edges[:, ::-1], edges)  # so that the finite end comes first
    starts, ends = edges[edges[:, 0, 3] != 0].transpose(1, 0, 2)
    starts = starts[:, :3] / starts[:, 3:]
    steps = ends[:, :3] - ends[:, 3:] * starts
    away = light.position[3] * starts - light.position[:3]
    lengths = np.linalg.norm(steps, axis=1)
    along = np.linalg.norm(np.cross(steps, away), axis=1) < 1e-3 * lengths * np.linalg.norm(away, axis=1)
    starts, steps, lengths, w = starts[along], steps[along], lengths[along, None], ends[along, 3:]
    steps = steps / np.where(w == 0, lengths / (4 * frame.reach), w)
    canvas.target.bind()
    width = 1.6 * scale if len(starts) <= FEW_LINES else 0.3 * scale
    draw_lines(frame, np.stack([starts, starts + steps], axis=1), colors.WHITE, width, hidden=0)
