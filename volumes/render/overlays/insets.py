"""Small second views in a corner of the picture: from the light, and from above."""

import numpy as np
from attrs import frozen

from volumes.frame.frame import Frame
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, glsl
from volumes.gl.state import configure
from volumes.render.canvas import Canvas
from volumes.render.overlays import colors, maps
from volumes.render.passes import draw_frame
from volumes.render.present import present
from volumes.scene.camera import Camera
from volumes.techniques.base import NoShadows
from volumes.techniques.shadow_map.technique import MapTerm

GAP, HEADROOM = 10, 50  # pixels at scale 1: between insets, and above them for a title
DIM = "out vec4 color; void main() { color = vec4(0.4, 0.4, 0.45, 1.0); }"
FACES = "+x", "-x", "+y", "-y", "-z", "+z"


@frozen
class Inset:
    """A square, in pixels from the picture's top left."""

    label: str
    left: int
    top: int
    side: int

    def viewport(self, canvas: Canvas) -> tuple[int, int, int, int]:
        return self.left, canvas.size[1] - self.top - self.side, self.side, self.side


def free_top(insets: list[Inset], scale: float) -> int | None:
    """The first row of pixels below these, if there are any."""
    return max((inset.top + inset.side + round(GAP * scale) for inset in insets), default=None)


def draw_maps_small(canvas: Canvas, term: MapTerm, scale: float) -> list[Inset]:
    (width, height), gap, count = canvas.size, round(GAP * scale), len(term.views)
    side = max(round(min(0.32 * height, (0.4 + 0.06 * count) * width / count - gap)), 1)
    insets = []
    for index in range(count):
        insets.append(Inset(_label(term, index), gap + index * (side + gap), round(HEADROOM * scale), side))
        _draw_map(canvas, term, index, insets[-1])
    canvas.target.bind()
    return insets


def draw_maps_large(canvas: Canvas, term: MapTerm, scale: float) -> list[Inset]:
    """In the grid that makes them largest, with room for labels above and below."""
    count, gap, top = len(term.views), round(GAP * scale), round(HEADROOM * scale)
    width, height = canvas.size[0] - gap, canvas.size[1] - round(2.6 * top)
    stride, columns = max((min(width // n, height // -(-count // n)), n) for n in range(1, count + 1))
    left = (canvas.size[0] - columns * stride + gap) // 2
    canvas.target.bind()
    configure(blend="multiply")
    cover_screen(canvas.device, DIM)
    insets = []
    for index in range(count):
        row, column = divmod(index, columns)
        insets.append(
            Inset(_label(term, index), left + column * stride, top + row * stride, max(stride - gap, 1))
        )
        _draw_map(canvas, term, index, insets[-1])
    canvas.target.bind()
    return insets


def _label(term: MapTerm, index: int) -> str:
    if not term.views[index].needed:
        return "nothing in view"
    if len(term.views) == 1:
        return "from the light"
    return f"face {FACES[index]}" if term.views[index].perspective else f"cascade {index + 1}"


def _draw_map(canvas: Canvas, term: MapTerm, index: int, inset: Inset) -> None:
    view = term.views[index]
    canvas.target.bind()
    GL.glViewport(*inset.viewport(canvas))
    configure()
    looks = {
        "view": index,
        "side": inset.side,
        "frame_color": colors.CASCADES[index] if len(term.views) > 1 else colors.WHITE,
        "depth_over_width": np.ptp(view.depths) / np.ptp(view.window, axis=0).max(),
        "perspective": view.perspective,
    }
    if view.perspective:
        looks["depth_over_width"] = 1 / np.ptp(view.window, axis=0).max()
    cover_screen(canvas.device, term.preview + glsl(__package__, "map.glsl"), term.uniforms, looks)


def draw_from_above(frame: Frame, canvas: Canvas, term: MapTerm, top: int | None, scale: float) -> Inset:
    side = max(round(0.42 * min(canvas.size)), 1)
    inset = Inset("from above", round(GAP * scale), top or round(HEADROOM * scale), side)
    view, device, size = frame.view, frame.device, (inset.side, inset.side)
    bounds = frame.table.bounds[frame.table.visible].reshape(-1, 3)
    outlines = maps.outlines_from_above(term, view)
    points = np.concatenate([[view.eye], *(piece for piece, _ in outlines)])
    least, most = points.min(axis=0), points.max(axis=0)
    span, middle = 1.2 * float((most - least)[::2].max()), (least + most) / 2
    top = max(most[1], bounds[:, 1].max())
    camera = Camera((middle[0], top + span, middle[2]), middle, (0, 0, -1), near=1e-3 * span, height=span)
    above = Frame(device, frame.scene, size, camera=camera)
    small = device.keep(("from above", size, canvas.srgb), lambda: Canvas(device, size, srgb=canvas.srgb))
    draw_frame(above, small, NoShadows())
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
    small.target.bind()
    configure(blend="multiply")
    cover_screen(device, DIM)
    maps.draw_outlines(above, outlines, 1.6 * scale)
    present(small, canvas.target.name, inset.viewport(canvas))
    canvas.target.bind()
    return inset
