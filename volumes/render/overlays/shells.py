"""Silhouettes, and the volumes and penumbra wedges that are swept from them."""

from collections.abc import Collection, Sequence
from typing import Literal, TypeAlias

import numpy as np

from volumes.arrays import Floats
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, glsl
from volumes.gl.state import configure
from volumes.render.canvas import Canvas
from volumes.render.overlays import colors
from volumes.render.overlays.brushes import cleared_sheet, draw_lines
from volumes.scene.materials import Color
from volumes.techniques.penumbra_wedges import WEDGE_EDGES, WEDGE_FACES, wedges_of
from volumes.techniques.stencil.volumes import CountedVolume

Part: TypeAlias = Literal["sides", "near caps", "far caps"]

PARTS: tuple[Part, ...] = ("sides", "near caps", "far caps")
# A spike's whole taper is its far cap, and its shadow must show through.
SIDE_OPACITY, NEAR_OPACITY, FAR_OPACITY = 0.2, 1.0, 0.25
BEFORE_SURFACE = -1, -8  # a polygon offset that shows a cap on the faces that it copies


def triangles_of(volume: Volume, part: Part) -> Floats:
    return volume.vertices[
        {"sides": volume.sides, "near caps": volume.near_cap, "far caps": volume.far_cap}[part]
    ]


def draw_silhouettes(frame: Frame, canvas: Canvas, volumes: Sequence[Volume], scale: float) -> None:
    segments = np.concatenate([np.empty((0, 2, 3)), *map(silhouette_of, volumes)])
    canvas.target.bind()
    draw_lines(frame, segments, colors.WHITE, 4 * scale, hidden=0)  # to stand out from any colour
    draw_lines(frame, segments, colors.SILHOUETTE, 2.2 * scale, hidden=0.4)


def draw_volumes(
    frame: Frame, canvas: Canvas, light: FrameLight, volumes: Sequence[Volume], parts: Collection[Part]
) -> dict[str, Color]:
    """Just the triangles that are counted, as tinted glass. Returns the colour of each kind that there is."""
    drawn = {}
    layers = cleared_sheet(frame, GL.GL_RGBA32F)
    configure(depth=GL.GL_LESS, blend="add", offset=BEFORE_SURFACE)
    for volume in volumes:
        zpass = isinstance(volume, CountedVolume) and volume.method == "zpass"
        inks = {
            "sides": (*(colors.ZPASS_SIDES if zpass else colors.ZFAIL_SIDES), SIDE_OPACITY),
            "near caps": (*colors.NEAR_CAPS, NEAR_OPACITY),
            "far caps": (*colors.FAR_CAPS, FAR_OPACITY),
        }
        for part in (part for part in PARTS if part in parts):
            if len(triangles_of(volume, part)):
                drawn[f"z-{'pass' if zpass else 'fail'} sides" if part == "sides" else part] = inks[part][:3]
            shader = glsl(__package__, "shells.glsl")
            frame.draw_triangles(
                triangles_of(volume, part), light, shader, ink=inks[part], viewer=frame.view.viewer
            )
    canvas.target.bind()
    configure(blend="over")
    cover_screen(frame.device, glsl(__package__, "glass.glsl"), {"layers": layers.colors[0]})
    return drawn


def silhouette_of(volume: Volume) -> Floats:
    """(n, 2, 3): the edges that the sides start from."""
    if isinstance(volume, CountedVolume):
        return volume.edges
    near = volume.vertices[:, 3] != 0
    if near.all():  # a finite volume
        near = np.isin(np.arange(len(near)), volume.near_cap)
    sides = volume.sides[near[volume.sides].sum(axis=1) == 2]
    ends = volume.vertices[sides[near[sides]].reshape(-1, 2)]
    return np.asarray(ends[..., :3] / ends[..., 3:])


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
