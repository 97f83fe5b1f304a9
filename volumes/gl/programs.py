"""Shader programs, put together from GLSL files."""

import ctypes
import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volumes.arrays import Floats
from volumes.errors import GraphicsError
from volumes.gl.api import GL
from volumes.gl.buffers import draw_by_number
from volumes.gl.device import Device
from volumes.gl.state import answer
from volumes.gl.textures import BufferTexture

MOST_TEXT = 16_384  # bytes, of a name or of the driver's complaints
# For each type of uniform but the samplers: how many numbers it takes, and the function that sets them.
_SETTERS = {
    GL.GL_FLOAT: (1, "glUniform1fv"),
    GL.GL_FLOAT_VEC2: (2, "glUniform2fv"),
    GL.GL_FLOAT_VEC3: (3, "glUniform3fv"),
    GL.GL_FLOAT_VEC4: (4, "glUniform4fv"),
    GL.GL_FLOAT_MAT2: (4, "glUniformMatrix2fv"),
    GL.GL_FLOAT_MAT3: (9, "glUniformMatrix3fv"),
    GL.GL_FLOAT_MAT4: (16, "glUniformMatrix4fv"),
    GL.GL_BOOL: (1, "glUniform1iv"),
    GL.GL_INT: (1, "glUniform1iv"),
    GL.GL_INT_VEC2: (2, "glUniform2iv"),
    GL.GL_INT_VEC3: (3, "glUniform3iv"),
    GL.GL_INT_VEC4: (4, "glUniform4iv"),
}
_SAMPLERS = (
    GL.GL_SAMPLER_2D,
    GL.GL_SAMPLER_2D_ARRAY,
    GL.GL_SAMPLER_2D_MULTISAMPLE,
    GL.GL_SAMPLER_BUFFER,
    GL.GL_SAMPLER_CUBE,
)
# How each driver begins an error that has a line. Headings and warnings may hold the word "error" too.
_ERROR_AT_LINE = re.compile(
    r"""^ (?: \d+:(\d+)\(\d+\):\ (?:\w+\ )?error:  # Mesa:               0:12(5): error: ...
            | \d+\((\d+)\)\ ?:\ (?:\w+\ )?error:?  # NVIDIA:             0(12) : error C1008: ...
            | ERROR:\ \d+:(\d+):                   # AMD, Intel, Apple:  ERROR: 0:12: ...
        ) (.*)""",
    re.MULTILINE | re.VERBOSE,
)


class ShaderError(GraphicsError):
    """`said` is the driver's first complaint, and `line` its line in the source, or 0."""

    def __init__(self, log: str) -> None:
        super().__init__(f"the driver refused a shader: {log}")
        if error := _ERROR_AT_LINE.search(log):
            self.line = int(error[1] or error[2] or error[3]) - 2  # two lines go before the source
            self.said = error[4].strip()
        else:  # as from the linker
            lines = [line.strip() for line in log.splitlines()]
            errors = (line for line in lines if "error" in line.lower() and not line.endswith(":"))
            self.line, self.said = 0, next(errors, log.strip())


@cache
def glsl(package: str | None, name: str) -> str:
    """The text of a shader file that lies in `package`."""
    return resources.files(package or "").joinpath(name).read_text(encoding="utf-8")


def defines(**values: object) -> str:
    """A #define for each value that is not False or None."""
    kept = {name: value for name, value in values.items() if value is not False and value is not None}
    return "".join(f"#define {name} {1 if value is True else value}\n" for name, value in kept.items())


class Program:
    """One text for all stages: it is compiled once with VERTEX defined, and once with FRAGMENT.

    A text that has a line `#ifdef GEOMETRY` gets that stage too.
    """

    def __init__(self, device: Device, source: str) -> None:
        self.name = device.create("Program", self)
        stages = {"VERTEX": GL.GL_VERTEX_SHADER, "FRAGMENT": GL.GL_FRAGMENT_SHADER}
        if "\n#ifdef GEOMETRY\n" in source:
            stages["GEOMETRY"] = GL.GL_GEOMETRY_SHADER
        for stage, kind in stages.items():
            shader = GL.glCreateShader(kind)
            text = f"#version 330 core\n#define {stage}\n{source}".encode()
            GL.glShaderSource(shader, 1, (ctypes.c_char_p * 1)(text), None)
            GL.glCompileShader(shader)
            GL.glAttachShader(self.name, shader)
            GL.glDeleteShader(shader)
            if not answer(GL.glGetShaderiv, shader, GL.GL_COMPILE_STATUS):
                raise ShaderError(_log(GL.glGetShaderInfoLog, shader))
        GL.glLinkProgram(self.name)
        if not answer(GL.glGetProgramiv, self.name, GL.GL_LINK_STATUS):
            raise ShaderError(_log(GL.glGetProgramInfoLog, self.name))
        self.kinds: dict[str, tuple[int, int]] = {}  # each uniform's type, and how many numbers it takes
        self._uniforms: dict[str, tuple[int, int, str]] = {}  # its place, and its entry of _SETTERS
        self._units: dict[str, int] = {}
        self._values: dict[str, bytes] = {}
        self._find_uniforms()

    def use(self, *uniforms: Mapping[str, Any]) -> None:
        """Makes the program current and sets its uniforms. Names that it has no use for are passed over."""
        GL.glUseProgram(self.name)
        for group in uniforms:
            for name, value in group.items():
                if name in self._uniforms:
                    numbers = np.asarray(value, np.float32)
                    if self._values.get(name) != (raw := numbers.tobytes()):
                        self._values[name] = raw
                        _set_uniform(*self._uniforms[name], numbers)
                elif name in self._units:
                    value.bind(self._units[name])

    def _find_uniforms(self) -> None:
        GL.glUseProgram(self.name)
        text = ctypes.create_string_buffer(MOST_TEXT)
        for index in range(answer(GL.glGetProgramiv, self.name, GL.GL_ACTIVE_UNIFORMS)):
            lengths, kinds = np.zeros(1, np.int32), np.zeros(1, np.uint32)
            GL.glGetActiveUniform(self.name, index, len(text), None, lengths, kinds, text)
            name, kind = text.value.decode().removesuffix("[0]"), int(kinds[0])
            place = GL.glGetUniformLocation(self.name, text)
            self.kinds[name] = kind, int(lengths[0]) * _SETTERS[kind][0] if kind in _SETTERS else 0
            if kind in _SETTERS:
                self._uniforms[name] = place, *_SETTERS[kind]
            elif kind in _SAMPLERS:
                self._units[name] = len(self._units)
                GL.glUniform1i(place, self._units[name])


def _log(read: Callable[..., None], name: int) -> str:
    text = ctypes.create_string_buffer(MOST_TEXT)
    read(name, len(text), None, text)
    return text.value.decode(errors="replace")


def _set_uniform(place: int, width: int, setter: str, numbers: NDArray[np.float32]) -> None:
    raw = (numbers.astype(np.int32) if setter.endswith("iv") else numbers).tobytes()
    if "Matrix" in setter:
        getattr(GL, setter)(place, numbers.size // width, True, raw)  # NumPy stores it row by row
    else:
        getattr(GL, setter)(place, numbers.size // width, raw)


def program(device: Device, *sources: str) -> Program:
    """The program made of `sources` end to end, compiled on first use."""
    if sources not in device.programs:
        device.programs[sources] = Program(device, "\n".join(sources))
    compiled: Program = device.programs[sources]
    return compiled


def cover_screen(device: Device, source: str, *uniforms: Mapping[str, Any]) -> None:
    program(device, glsl(__package__, "screen.glsl"), "#ifdef FRAGMENT", source, "#endif").use(*uniforms)
    draw_by_number(device, 1)


def cover_patches(device: Device, patches: Floats, source: str, *uniforms: Mapping[str, Any]) -> None:
    """Covers only some (n, 2, 2) rectangles, each in shares of the screen."""
    if len(patches):
        own = {"patches": BufferTexture(device, 2 * patches - 1)}
        program(device, glsl(__package__, "patches.glsl"), "#ifdef FRAGMENT", source, "#endif").use(
            own, *uniforms
        )
        draw_by_number(device, 2 * len(patches))
