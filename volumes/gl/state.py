"""Fixed-function state: what each pass asks for, and what all passes take for granted."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

from volumes.arrays import Ints
from volumes.gl.api import GL

Blend: TypeAlias = Literal["add", "over", "multiply"]

TEXTURE_UNITS = 16  # the fewest that OpenGL 3.3 guarantees

_BLENDS = {
    "add": (GL.GL_ONE, GL.GL_ONE),
    "over": (GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA),  # premultiplied
    "multiply": (GL.GL_DST_COLOR, GL.GL_ZERO),
}
# Passes switch these on and off. A frame starts with them off, but for multisampling.
PASS_SWITCHES = (
    GL.GL_CLIP_DISTANCE0, GL.GL_CULL_FACE, GL.GL_DEPTH_CLAMP, GL.GL_DEPTH_TEST,
    GL.GL_FRAMEBUFFER_SRGB, GL.GL_MULTISAMPLE, GL.GL_POLYGON_OFFSET_FILL, GL.GL_SAMPLE_MASK,
    GL.GL_SCISSOR_TEST, GL.GL_STENCIL_TEST,
)  # fmt: skip
# No pass changes the steady state. So in a caller's context, only what differs is set and put back.
STEADY_SWITCHES = dict.fromkeys((
    GL.GL_COLOR_LOGIC_OP, GL.GL_DITHER, GL.GL_LINE_SMOOTH, GL.GL_POLYGON_SMOOTH, GL.GL_PRIMITIVE_RESTART,
    GL.GL_PROGRAM_POINT_SIZE, GL.GL_RASTERIZER_DISCARD, GL.GL_SAMPLE_ALPHA_TO_COVERAGE,
    GL.GL_SAMPLE_ALPHA_TO_ONE, GL.GL_SAMPLE_COVERAGE,
    *(GL.GL_CLIP_DISTANCE0 + plane for plane in range(1, 8)),
), False) | {GL.GL_TEXTURE_CUBE_MAP_SEAMLESS: True}  # fmt: skip
STEADY_PIXEL_STORE = {
    GL.GL_PACK_ALIGNMENT: 1, GL.GL_PACK_ROW_LENGTH: 0, GL.GL_PACK_SKIP_PIXELS: 0, GL.GL_PACK_SKIP_ROWS: 0,
    GL.GL_UNPACK_ALIGNMENT: 1, GL.GL_UNPACK_ROW_LENGTH: 0, GL.GL_UNPACK_SKIP_PIXELS: 0,
    GL.GL_UNPACK_SKIP_ROWS: 0,
}  # fmt: skip
STEADY_BUFFERS = {  # none is bound
    GL.GL_PIXEL_PACK_BUFFER: GL.GL_PIXEL_PACK_BUFFER_BINDING,
    GL.GL_PIXEL_UNPACK_BUFFER: GL.GL_PIXEL_UNPACK_BUFFER_BINDING,
}
_FourIntegers, _FourDoubles = ctypes.c_int * 4, ctypes.c_double * 4


def switch(capability: int, on: object) -> None:
    (GL.glEnable if on else GL.glDisable)(capability)


def configure(
    *,
    depth: int | None = None,
    write_depth: bool = False,
    write_color: bool = True,
    blend: Blend | None = None,
    stencil: int | None = None,
    offset: tuple[float, float] | None = None,
    depth_clamp: bool = False,
) -> None:
    """Sets all the state that passes differ in, so that none depends on the one before.

    `depth` is the depth test's comparison. `stencil` compares the stencil buffer with zero.
    """
    switch(GL.GL_DEPTH_TEST, depth)
    if depth:
        GL.glDepthFunc(depth)
    GL.glDepthMask(write_depth)
    GL.glColorMask(*[write_color] * 4)
    switch(GL.GL_BLEND, blend)
    if blend:
        GL.glBlendEquation(GL.GL_FUNC_ADD)
    # Set even when unused: with some factors that a caller may leave, Mesa refuses to draw into two images.
    GL.glBlendFunc(*_BLENDS[blend or "add"])
    switch(GL.GL_STENCIL_TEST, stencil)
    if stencil:
        GL.glStencilFunc(stencil, 0, 0xFF)
        GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_KEEP)
    switch(GL.GL_POLYGON_OFFSET_FILL, offset)
    if offset:
        GL.glPolygonOffset(*offset)
    switch(GL.GL_DEPTH_CLAMP, depth_clamp)
    GL.glDisable(GL.GL_CULL_FACE)


@contextmanager
def scissored(rectangle: Ints) -> Iterator[None]:
    """Confines drawing to the pixels from the first (x, y) up to the second."""
    (left, bottom), (right, top) = rectangle.tolist()
    GL.glScissor(left, bottom, max(right - left, 0), max(top - bottom, 0))
    GL.glEnable(GL.GL_SCISSOR_TEST)
    try:
        yield
    finally:
        GL.glDisable(GL.GL_SCISSOR_TEST)


def reset() -> None:
    """Sets all the state that passes take for granted."""
    for capability, on in STEADY_SWITCHES.items():
        switch(capability, on)
    for name, value in STEADY_PIXEL_STORE.items():
        GL.glPixelStorei(name, value)
    for target in STEADY_BUFFERS:
        GL.glBindBuffer(target, 0)
    for unit in range(TEXTURE_UNITS):
        GL.glBindSampler(unit, 0)
    GL.glUseProgram(0)  # a failed frame's programs are deleted, so this one could not be put back
    reset_passes()


def reset_passes() -> None:
    """Sets the part of that state which passes change."""
    for capability in (*PASS_SWITCHES, GL.GL_BLEND):
        switch(capability, capability == GL.GL_MULTISAMPLE)
    undo_guest_state()


def undo_guest_state() -> None:
    """Sets what a technique may have changed, and `configure` does not set."""
    GL.glDisable(GL.GL_SCISSOR_TEST)
    GL.glDisable(GL.GL_CULL_FACE)
    GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)
    GL.glCullFace(GL.GL_BACK)
    GL.glFrontFace(GL.GL_CCW)
    GL.glDepthRange(0, 1)
    GL.glStencilMask(0xFF)


def start_afresh() -> None:
    """For a technique's own passes, whatever ran before: all tests are off, and do the usual if enabled."""
    undo_guest_state()
    configure(depth=GL.GL_LESS, write_depth=True, blend="add", stencil=GL.GL_ALWAYS, offset=(0, 0))
    for capability in GL.GL_DEPTH_TEST, GL.GL_BLEND, GL.GL_STENCIL_TEST, GL.GL_POLYGON_OFFSET_FILL:
        GL.glDisable(capability)


def integers(name: int, count: int = 1, *, index: int | None = None) -> list[int]:
    values = _FourIntegers()
    if index is None:
        GL.glGetIntegerv(name, values)
    else:
        GL.glGetIntegeri_v(name, index, values)
    return values[:count]


def integer(name: int) -> int:
    return answer(GL.glGetIntegerv, name)


def answer(question: Callable[..., None], *arguments: int) -> int:
    """From a function such as glGetShaderiv, which writes one integer through its last argument."""
    values = _FourIntegers()
    question(*arguments, values)
    return int(values[0])


def floats(name: int, count: int = 1) -> list[float]:
    values = _FourDoubles()
    GL.glGetDoublev(name, values)
    return values[:count]


def text(name: int) -> str:
    return bytes(GL.glGetString(name)).decode(errors="replace")
