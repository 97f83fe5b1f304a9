"""Penumbra wedges: for each silhouette edge, the space where it hides a part of the light."""

import numpy as np

from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, glsl
from volumes.gl.state import configure
from volumes.render.canvas import Canvas
from volumes.render.overlays import colors
from volumes.render.overlays.lines import draw_lines
from volumes.render.overlays.sheets import cleared_sheet
from volumes.techniques.wedges.geometry import WEDGE_EDGES, WEDGE_FACES
from volumes.techniques.wedges.technique import wedges_of

OUTLINED = 5  # wedges, as examples. The lines of all would hide everything.


def draw_wedges(frame: Frame, canvas: Canvas, light: FrameLight, scale: float) -> int:
    """Returns how many there are."""
    corners = wedges_of(frame, light)
    if not len(corners):
        return 0
    layers = cleared_sheet(frame, GL.GL_RGBA32F)
    configure(depth=GL.GL_LESS, blend="add")
    triangles = np.pad(corners[:, WEDGE_FACES].reshape(-1, 3, 3), ((0, 0), (0, 0), (0, 1)), constant_values=1)
    opacity = float(np.clip(3 / len(corners), 0.004, 0.2))  # the more there are, the more overlap
    shader = glsl(__package__, "shells.glsl")
    frame.draw_triangles(triangles, light, shader, ink=(*colors.WEDGES, opacity), viewer=frame.view.viewer)
    canvas.target.bind()
    configure(blend="over")
    cover_screen(frame.device, glsl(__package__, "glass.glsl"), {"layers": layers.colors[0]})
    examples = corners[np.linspace(0, len(corners) - 1, OUTLINED).astype(int)]
    draw_lines(frame, examples[:, WEDGE_EDGES].reshape(-1, 2, 3), colors.WHITE, 1.2 * scale, hidden=0)
    draw_lines(frame, corners[:, :2], colors.SILHOUETTE, 1.6 * scale, hidden=0)
    return len(corners)
