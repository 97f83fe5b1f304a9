"""Leaving a caller's OpenGL state as it was.

OpenGL does not say who changed what, so it is all read before a frame and written after it. The reading is
done in one go, since each question waits until the driver has caught up.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from volumes.gl.api import GL, checking
from volumes.gl.device import Device
from volumes.gl.state import (
    PASS_SWITCHES,
    STEADY_BUFFERS,
    STEADY_PIXEL_STORE,
    STEADY_SWITCHES,
    floats,
    integer,
    integers,
    reset_passes,
    switch,
)

Call: TypeAlias = tuple[Any, ...]  # a function, and then its arguments

# Each function, the arguments that say what it sets, and the names of the values that it sets.
_PASS_SETTINGS: tuple[tuple[str, list[int], list[int]], ...] = (
    ("glBindBuffer", [GL.GL_ARRAY_BUFFER], [GL.GL_ARRAY_BUFFER_BINDING]),
    ("glBindFramebuffer", [GL.GL_DRAW_FRAMEBUFFER], [GL.GL_DRAW_FRAMEBUFFER_BINDING]),
    ("glBindFramebuffer", [GL.GL_READ_FRAMEBUFFER], [GL.GL_READ_FRAMEBUFFER_BINDING]),
    ("glBindVertexArray", [], [GL.GL_VERTEX_ARRAY_BINDING]),
    ("glUseProgram", [], [GL.GL_CURRENT_PROGRAM]),
    ("glCullFace", [], [GL.GL_CULL_FACE_MODE]),
    ("glFrontFace", [], [GL.GL_FRONT_FACE]),
    ("glDepthFunc", [], [GL.GL_DEPTH_FUNC]),
    ("glDepthMask", [], [GL.GL_DEPTH_WRITEMASK]),
    ("glBlendEquationSeparate", [], [GL.GL_BLEND_EQUATION_RGB, GL.GL_BLEND_EQUATION_ALPHA]),
    ("glBlendFuncSeparate", [],
        [GL.GL_BLEND_SRC_RGB, GL.GL_BLEND_DST_RGB, GL.GL_BLEND_SRC_ALPHA, GL.GL_BLEND_DST_ALPHA]),
    ("glStencilFuncSeparate", [GL.GL_FRONT],
        [GL.GL_STENCIL_FUNC, GL.GL_STENCIL_REF, GL.GL_STENCIL_VALUE_MASK]),
    ("glStencilFuncSeparate", [GL.GL_BACK],
        [GL.GL_STENCIL_BACK_FUNC, GL.GL_STENCIL_BACK_REF, GL.GL_STENCIL_BACK_VALUE_MASK]),
    ("glStencilOpSeparate", [GL.GL_FRONT],
        [GL.GL_STENCIL_FAIL, GL.GL_STENCIL_PASS_DEPTH_FAIL, GL.GL_STENCIL_PASS_DEPTH_PASS]),
    ("glStencilOpSeparate", [GL.GL_BACK],
        [GL.GL_STENCIL_BACK_FAIL, GL.GL_STENCIL_BACK_PASS_DEPTH_FAIL, GL.GL_STENCIL_BACK_PASS_DEPTH_PASS]),
    ("glStencilMaskSeparate", [GL.GL_FRONT], [GL.GL_STENCIL_WRITEMASK]),
    ("glStencilMaskSeparate", [GL.GL_BACK], [GL.GL_STENCIL_BACK_WRITEMASK]),
)  # fmt: skip


@contextmanager
def preserved(device: Device, *, everything: bool = False) -> Iterator[None]:
    """Resets the state for the block, and afterwards puts back all that this package ever sets.

    With `everything`, the block may also change the steady state, and bind textures by itself.
    """
    GL.glGetError()  # one that the caller has left would be blamed on us
    differing = [(theirs, ours) for theirs, ours in _steady_state() if everything or theirs != ours]
    try:
        with pass_preserved(device), device.texture_units.preserved(everything=everything):
            _run([ours for _, ours in differing])
            yield
    finally:
        _run([theirs for theirs, _ in differing])


@contextmanager
def pass_preserved(device: Device) -> Iterator[None]:
    """The same for only the state that passes change, such as the bound target. These blocks may nest."""
    saved = [*_pass_state(), *_draw_buffer_state(device)]
    try:
        reset_passes()
        yield
    finally:
        _run(saved)


def _run(calls: list[Call]) -> None:
    for function, *arguments in calls:
        function(*arguments)


def _steady_state() -> Iterator[tuple[Call, Call]]:
    """For each piece, the call that sets it as it is, and the call that sets it as passes need it."""
    for capability, on in STEADY_SWITCHES.items():
        yield (switch, capability, GL.glIsEnabled(capability)), (switch, capability, on)
    for name, value in STEADY_PIXEL_STORE.items():
        yield (GL.glPixelStorei, name, integer(name)), (GL.glPixelStorei, name, value)
    for target, binding in STEADY_BUFFERS.items():
        yield (GL.glBindBuffer, target, integer(binding)), (GL.glBindBuffer, target, 0)
    polygons = GL.glPolygonMode, GL.GL_FRONT_AND_BACK
    yield (*polygons, _polygon_mode()), (*polygons, GL.GL_FILL)


def _polygon_mode() -> int:
    """Some AMD drivers refuse this question in a core context. Then it is taken to be the usual mode."""
    with checking(False):
        if mode := integer(GL.GL_POLYGON_MODE):
            return mode
        GL.glGetError()
        return int(GL.GL_FILL)


def _pass_state() -> Iterator[Call]:
    for capability in PASS_SWITCHES:
        yield switch, capability, GL.glIsEnabled(capability)
    for function, which, names in _PASS_SETTINGS:
        yield getattr(GL, function), *which, *map(integer, names)
    yield GL.glViewport, *integers(GL.GL_VIEWPORT, 4)
    yield GL.glScissor, *integers(GL.GL_SCISSOR_BOX, 4)
    yield GL.glDepthRange, *floats(GL.GL_DEPTH_RANGE, 2)
    yield GL.glPolygonOffset, *floats(GL.GL_POLYGON_OFFSET_FACTOR), *floats(GL.GL_POLYGON_OFFSET_UNITS)
    yield GL.glSampleMaski, 0, *integers(GL.GL_SAMPLE_MASK_VALUE, index=0)


def _draw_buffer_state(device: Device) -> Iterator[Call]:
    """Each draw buffer has a colour mask and a blend switch of its own. Usually they are all alike."""
    indices = range(device.limit(GL.GL_MAX_DRAW_BUFFERS))
    masks = [integers(GL.GL_COLOR_WRITEMASK, 4, index=index) for index in indices]
    blends = [GL.glIsEnabledi(GL.GL_BLEND, index) for index in indices]
    yield GL.glColorMask, *masks[0]
    yield switch, GL.GL_BLEND, blends[0]
    for index in indices:
        if masks[index] != masks[0]:
            yield GL.glColorMaski, index, *masks[index]
        if blends[index] != blends[0]:
            yield GL.glEnablei if blends[index] else GL.glDisablei, GL.GL_BLEND, index
