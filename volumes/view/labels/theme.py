"""Dear ImGui, set up with the look of the panel and the labels."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import font_source_sans_pro
from slimgui import imgui
from slimgui.integrations.opengl import OpenGLRenderer

from volumes.arrays import Floats
from volumes.gl.api import GL
from volumes.gl.state import configure, reset_passes

Rgba: TypeAlias = tuple[float, float, float, float]

TEXT_SIZE, SMALL_SIZE, TITLE_SIZE = 19, 17, 26
TEXT: Rgba = (0.91, 0.92, 0.94, 1)
QUIET: Rgba = (0.78, 0.81, 0.86, 1)
ACCENT: Rgba = (1, 0.72, 0.3, 1)
PAPER: Rgba = (0.085, 0.095, 0.12, 1)
GLASS: Rgba = (*PAPER[:3], 0.86)
FIELD: Rgba = (0.165, 0.18, 0.225, 1)
HOVERED: Rgba = (0.24, 0.26, 0.32, 1)
CHOSEN: Rgba = (0.24, 0.4, 0.62, 1)  # quieter than the accent, which is for the lesson
CLEAR: Rgba = (0, 0, 0, 0)

_COLORS = {
    TEXT: "TEXT CHECK_MARK",
    QUIET: "TEXT_DISABLED SCROLLBAR_GRAB_HOVERED SCROLLBAR_GRAB_ACTIVE",
    CHOSEN: "SLIDER_GRAB SLIDER_GRAB_ACTIVE TAB_SELECTED_OVERLINE CHECKBOX_SELECTED_BG HEADER",
    GLASS: "WINDOW_BG",
    FIELD: "FRAME_BG BUTTON POPUP_BG SEPARATOR TAB_SELECTED",
    HOVERED: "FRAME_BG_HOVERED FRAME_BG_ACTIVE BUTTON_HOVERED BUTTON_ACTIVE HEADER_HOVERED "
    "HEADER_ACTIVE TAB_HOVERED SCROLLBAR_GRAB BORDER",
    CLEAR: "TAB SCROLLBAR_BG",
}
_fonts: dict[str, imgui.Font] = {}


class ImGui:
    """A context of Dear ImGui. It measures in points from the top left; a point is `scale` pixels."""

    def __init__(self) -> None:
        # A scene's file may draw a slide while the window's context is open.
        self._outer, self._outer_fonts = imgui.get_current_context(), dict(_fonts)
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self.io = imgui.get_io()
        self.io.ini_filename = None
        self.io.backend_flags |= (
            imgui.BackendFlags.RENDERER_HAS_TEXTURES | imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET
        )
        self._renderer: Any = _Renderer()  # type: ignore[no-untyped-call]
        _apply_look()

    @contextmanager
    def frame(self, size: tuple[int, int], scale: float, seconds: float) -> Iterator[None]:
        # A little over, since the size in pixels is worked out again from this, and rounded down.
        self.io.display_size = (size[0] + 0.01) / scale, (size[1] + 0.01) / scale
        self.io.display_framebuffer_scale = scale, scale
        self.io.delta_time = max(seconds, 1e-4)
        imgui.new_frame()  # type: ignore[no-untyped-call]
        yield
        imgui.render()

    def draw(self) -> None:
        """The last frame, into the bound target."""
        configure()
        self._renderer.render(imgui.get_draw_data())
        reset_passes()

    def close(self) -> None:
        self._renderer.shutdown()
        imgui.destroy_context(self._context)
        if self._outer:
            imgui.set_current_context(self._outer)
            _fonts.update(self._outer_fonts)


class _Renderer(OpenGLRenderer):
    """slimgui's own saves the state first. It asks for the polygon mode, which some AMD drivers refuse."""

    def render(self, draw_data: imgui.DrawData) -> None:
        scale = draw_data.framebuffer_scale
        width, height = (int(side * scale[0]) for side in imgui.get_io().display_size)
        for texture in draw_data.textures or ():
            self._update_texture(texture)
        draw_data.scale_clip_rects(scale)
        self._reset_gl_render_state(width, height)  # this also binds its buffer of vertices
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._elements_handle)
        index_type = GL.GL_UNSIGNED_SHORT if imgui.INDEX_SIZE == 2 else GL.GL_UNSIGNED_INT
        for part in draw_data.commands_lists:
            for target, start, size in (
                (GL.GL_ARRAY_BUFFER, part.vtx_buffer_data, part.vtx_buffer_size * imgui.VERTEX_SIZE),
                (GL.GL_ELEMENT_ARRAY_BUFFER, part.idx_buffer_data, part.idx_buffer_size * imgui.INDEX_SIZE),
            ):
                GL.glBufferData(target, size, ctypes.c_void_p(start), GL.GL_STREAM_DRAW)
            for command in part.commands:
                left, top, right, bottom = command.clip_rect
                GL.glScissor(int(left), int(height - bottom), int(right - left), int(bottom - top))
                GL.glBindTexture(GL.GL_TEXTURE_2D, command.tex_ref.get_tex_id())
                first = ctypes.c_void_p(command.idx_offset * imgui.INDEX_SIZE)
                GL.glDrawElementsBaseVertex(
                    GL.GL_TRIANGLES, command.elem_count, index_type, first, command.vtx_offset
                )


def _apply_look() -> None:
    for weight in ("", "Semibold"):
        data = Path(getattr(font_source_sans_pro, "SourceSansPro" + weight)).read_bytes()
        _fonts[weight] = imgui.get_io().fonts.add_font_from_memory_ttf(data, TEXT_SIZE)
    style = imgui.get_style()
    for color, names in _COLORS.items():
        for name in names.split():
            style.colors[imgui.Col[name]] = color
    style.window_padding, style.frame_padding, style.item_spacing = (10, 6), (7, 3), (6, 5)
    style.window_rounding = style.popup_rounding = 6
    style.frame_rounding = style.grab_rounding = style.tab_rounding = 4
    style.window_border_size, style.scrollbar_size, style.window_min_size = 0, 10, (8, 8)


@contextmanager
def font(size: float, *, bold: bool = False) -> Iterator[None]:
    imgui.push_font(_fonts["Semibold" if bold else ""], size)
    yield
    imgui.pop_font()


def ink(color: Sequence[float] | Floats, opacity: float = 1) -> int:
    """A colour as draw lists take it."""
    return imgui.color_convert_float4_to_u32((color[0], color[1], color[2], opacity))
