"""Watching OpenGL: the calls that are made, and all the state that there is."""

import ctypes
import math
from collections import Counter
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from volumes.gl import api
from volumes.gl.api import GL, checking
from volumes.gl.state import TEXTURE_UNITS, integer, integers, text


@contextmanager
def counted_calls():
    """Gives the number of calls so far, by name. They are unchecked, as a user's are."""
    calls, real = Counter(), api._function

    def counting(name, checked):
        return lambda *arguments: calls.update([name]) or real(name, checked)(*arguments)

    with patch.object(api, "_function", counting), checking(False):
        yield calls


def questions(calls):
    """The calls that wait for the driver's answer."""
    return {name: n for name, n in calls.items() if name.startswith(("glGet", "glIs", "glCheck", "glReadP"))}


def _blank():
    return (ctypes.c_float * 256)(math.nan)


@cache
def _names_of_state(version):
    """Most numbers name nothing. Which do depends on the kind of context."""
    numbers = {*range(0x0B00, 0x0E00), *range(0x2A00, 0x3008), *range(0x8000, 0x8E00), 0x8E51, 0x8F9D}
    names, values = [], _blank()
    for number in sorted(numbers - {*range(0x87FB, 0x87FE)}):  # those tell the free memory
        GL.glGetFloatv(number, values)
        if GL.glGetError() != GL.GL_INVALID_ENUM:
            names.append(number)
    return names


def whole_state():
    """Each piece of state that the driver will tell, whether we think that we change it or not."""
    found, values, active = {}, _blank(), integer(GL.GL_ACTIVE_TEXTURE)
    with checking(False):  # some have no value in some states
        for name in _names_of_state(text(GL.GL_VERSION)):
            GL.glGetFloatv(name, values)
            if not math.isnan(values[0]):
                found[hex(name)], values = bytes(values), _blank()
        GL.glGetError()
    for index in range(integer(GL.GL_MAX_DRAW_BUFFERS)):
        found["mask", index] = integers(GL.GL_COLOR_WRITEMASK, 4, index=index)
        found["blend", index] = GL.glIsEnabledi(GL.GL_BLEND, index)
    found["sample mask"] = integers(GL.GL_SAMPLE_MASK_VALUE, index=0)
    for unit in range(TEXTURE_UNITS):
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        found["sampler", unit] = integer(GL.GL_SAMPLER_BINDING)
        for kind in "2D", "2D_ARRAY", "2D_MULTISAMPLE", "BUFFER", "CUBE_MAP":
            found[kind, unit] = integer(getattr(GL, f"GL_TEXTURE_BINDING_{kind}"))
    GL.glActiveTexture(active)
    return found


@contextmanager
def leaving_the_state():
    before = whole_state()
    yield
    assert GL.glGetError() == GL.GL_NO_ERROR
    after = whole_state()
    assert len(before) > 250 and [name for name in before if before[name] != after[name]] == []
