"""From a session to pixels, with the viewer's own painter and labels."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np
from slimgui import imgui
from slimgui.integrations.opengl import OpenGLRenderer

from volumes.arguments import checked_size
from volumes.arrays import Pixels
from volumes.errors import InputError
from volumes.gl import state
from volumes.gl.api import GL
from volumes.gl.contexts.opening import open_context
from volumes.gl.device import Device
from volumes.gl.targets import Target
from volumes.gl.textures import Image
from volumes.view.labels import hud, theme
from volumes.view.labels.widgets import Area, card
from volumes.view.painter import Painter, Picture, can_probe
from volumes.view.wording import caption_of
from volumes.viewer.kinds import title_of
from volumes.viewer.session import Session

POINTS = 720, 480  # labels are scaled as if the picture were at least this wide and high
LAYOUT_FRAMES = 3  # a card is measured in one frame of Dear ImGui, and placed in the next
SMALLEST_SCALE, LARGEST_SCALE = 0.25, 16


class SlideRenderer:
    """Draws in whichever context is current."""

    def __init__(self, size: tuple[int, int], samples: int, text_scale: float | None) -> None:
        self.size = size
        fitting = min(size[0] / POINTS[0], size[1] / POINTS[1])
        self._scale = text_scale or min(max(fitting, SMALLEST_SCALE), LARGEST_SCALE)
        self._painter = _FullPainter(samples, samples)
        device = Device()
        self._target = Target(device, [Image(device, size, GL.GL_RGBA8)], None)

    def render(self, session: Session, *, legend: bool = True, caption: str = "") -> Pixels:
        if session.probe and not can_probe(session.setup.technique):
            raise InputError(f"a probe cannot explain the technique {title_of(session.setup.technique)!r}")
        picture = self._painter.paint(session, self.size, self._scale)
        if session.step is not None:
            pass_index(session.step + 1, picture.sides[0].passes)
        for side, start in zip(picture.sides, (0, round(session.divider * self.size[0])), strict=False):
            with state.scissored(np.array([(start, 0), self.size])):
                side.target.copy_to(self._target.name)
        if legend or session.probe or len(picture.sides) > 1:
            self._label(session, picture, legend, caption)
        return np.ascontiguousarray(self._target.read()[..., :3])

    def passes(self, session: Session) -> list[str]:
        """The names of the passes that can be stepped through."""
        step, session.step = session.step, 0
        names = self._painter.paint(session, self.size, self._scale).sides[0].passes
        session.step = step
        return names

    def _label(self, session: Session, picture: Picture, legend: bool, caption: str) -> None:
        area = Area(0, self.size[0] / self._scale, self.size[1] / self._scale, interactive=False)
        with _gui(self.size, self._scale) as gui:
            if not legend:
                imgui.get_style().alpha = 0  # hides every card, and leaves the divider and a pixel's ray
            for _ in range(LAYOUT_FRAMES):
                imgui.new_frame()  # type: ignore[no-untyped-call]
                hud.draw(session, picture, area, labels=legend)
                if caption:
                    _caption(session, caption, area)
                imgui.render()
            self._target.bind()
            state.configure()
            gui.render(imgui.get_draw_data())


def _caption(session: Session, text: str, area: Area) -> None:
    if text == caption_of(session, 0)[1]:  # the title says it already
        return
    corner = (1, 0.7) if session.rival or session.probe else (1, 0)  # their cards are at the top right
    with card("caption", area.corner(*corner), corner), theme.font(theme.TEXT_SIZE, bold=True):
        imgui.text_colored(theme.ACCENT, text)


class _FullPainter(Painter):
    """It never draws a draft, since it has no last picture to compare with."""

    def paint(self, session: Session, size: tuple[int, int], scale: float = 1) -> Picture:
        self._picture = None
        return super().paint(session, size, scale)


@contextmanager
def _gui(size: tuple[int, int], scale: float) -> Iterator[Any]:
    """A new Dear ImGui for each picture, so that none depends on the one before."""
    context = imgui.create_context()
    imgui.set_current_context(context)
    io = imgui.get_io()
    io.ini_filename = None
    io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES | imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET
    # A little over, since the size in pixels is worked out again from this, and rounded down.
    io.display_size = (size[0] + 0.01) / scale, (size[1] + 0.01) / scale
    io.display_framebuffer_scale = scale, scale
    theme.apply()
    gui: Any = OpenGLRenderer()  # type: ignore[no-untyped-call]
    try:
        yield gui
    finally:
        gui.shutdown()
        imgui.destroy_context(context)


def pass_index(number: Any, passes: list[str]) -> int:
    if number not in range(1, len(passes) + 1):
        listed = "; ".join(f"{place}: {name}" for place, name in enumerate(passes, 1))
        raise InputError(f"there is no pass {number!r:.40}: this frame has {len(passes)} ({listed:.300})")
    return int(number) - 1


@contextmanager
def slide_renderer(
    size: tuple[int, int], samples: int = 4, text_scale: float | None = None
) -> Iterator[SlideRenderer]:
    """One with a context of its own, which lasts for the block."""
    size = checked_size(size)
    if not isinstance(samples, Integral) or samples < 1:
        raise InputError(f"samples must be a whole number, 1 or more, not {samples!r:.40}")
    if text_scale is not None and not (
        isinstance(text_scale, Real) and SMALLEST_SCALE <= text_scale <= LARGEST_SCALE
    ):
        raise InputError(
            f"the text scale must be from {SMALLEST_SCALE} to {LARGEST_SCALE}, not {text_scale!r:.40}"
        )
    with closing(open_context(headless=True)) as context, context.current():
        yield SlideRenderer(size, samples, text_scale)
