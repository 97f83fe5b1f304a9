"""A few words in the window, shown in the middle of a frame that is going to take long."""

import threading
from typing import Any

import font_source_sans_pro
import numpy as np
from PIL import Image as Pictures
from PIL import ImageDraw, ImageFont

from volumes.gl import state
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.targets import Target
from volumes.gl.textures import Image
from volumes.view.labels import theme

COMPILING = (
    "Compiling for this machine. This can take a minute, and is done only once.\n"
    "To compile everything before a class, run:  volumes prepare"
)


def show_compiling(window: Any, scale: float) -> bool:
    """Says whether it could.

    It leaves OpenGL's state as it was, and needs no frame of Dear ImGui, since one may be under way.
    """
    if threading.current_thread() is not threading.main_thread():
        return False  # it has no context, and the main thread asks for the same kernel
    if not window.visible:
        window.set_visible()
    size = width, height = window.get_framebuffer_size()
    paper, ink = (tuple(round(255 * share) for share in color) for color in (theme.PAPER, theme.ACCENT))
    page = Pictures.new("RGBA", size, paper)
    font = ImageFont.truetype(font_source_sans_pro.SourceSansProSemibold, max(min(22 * scale, width / 36), 1))
    ImageDraw.Draw(page).text(
        (width / 2, height / 2), COMPILING, ink, font, "mm", spacing=12 * scale, align="center"
    )
    device = Device()
    with state.preserved():
        image = Image(device, size, GL.GL_RGBA8)
        image.write(np.asarray(page)[::-1])
        Target(device, [image], None).copy_to(0)
        window.flip()
        GL.glFinish()
        device.release()
    return True
