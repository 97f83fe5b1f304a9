"""Shader programs, put together from GLSL files."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

from volumes.errors import GraphicsError
from volumes.gl.api import GL
from volumes.gl.buffers import VertexArray
from volumes.gl.device import Device


def _floats(setter: Any, width: int, *transposed: bool) -> tuple[int, Callable[[int, Any], None]]:
    return width, lambda place, value: setter(place, value.size // width, *transposed, value)


def _integers(setter: Any, width: int) -> tuple[int, Callable[[int, Any], None]]:
    return width, lambda place, value: setter(place, value.size // width, value.astype(np.int32))


# For each type of uniform but the samplers: how many numbers it takes, and how to set them.
_SETTERS = {
    GL.GL_FLOAT: _floats(GL.glUniform1fv, 1),
    GL.GL_FLOAT_VEC2: _floats(GL.glUniform2fv, 2),
    GL.GL_FLOAT_VEC3: _floats(GL.glUniform3fv, 3),
    GL.GL_FLOAT_VEC4: _floats(GL.glUniform4fv, 4),
    GL.GL_FLOAT_MAT2: _floats(GL.glUniformMatrix2fv, 4, True),
    GL.GL_FLOAT_MAT3: _floats(GL.glUniformMatrix3fv, 9, True),
    GL.GL_FLOAT_MAT4: _floats(GL.glUniformMatrix4fv, 16, True),
    GL.GL_BOOL: _integers(GL.glUniform1iv, 1),
    GL.GL_INT: _integers(GL.glUniform1iv, 1),
    GL.GL_INT_VEC2: _integers(GL.glUniform2iv, 2),
    GL.GL_INT_VEC3: _integers(GL.glUniform3iv, 3),
    GL.GL_INT_VEC4: _integers(GL.glUniform4iv, 4),
}
_SAMPLERS = (
    GL.GL_SAMPLER_2D,
    GL.GL_SAMPLER_2D_ARRAY,
    GL.GL_SAMPLER_2D_MULTISAMPLE,
    GL.GL_SAMPLER_BUFFER,
    GL.GL_SAMPLER_CUBE,
)


class ShaderError(GraphicsError):
    """`said` is the driver's first complaint, and `line` its line in the source, or 0."""

    def __init__(self, log: str) -> None:
        super().__init__(f"the driver refused a shader: {log}")
        first = next((line for line in log.splitlines() if "error" in line.lower()), log.strip())
        # Drivers write the place as 0:12(5), 0(12) or 0:12.
        place = re.search(r"\b0[:(](\d+)(?:\(\d+)?\)?\s*:\s*(?:error:)?", first)
        self.line = int(place[1]) - 2 if place else 0  # two lines go before the source
        self.said = first[place.end() :].strip() if place else first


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
            GL.glShaderSource(shader, f"#version 330 core\n#define {stage}\n{source}")
            GL.glCompileShader(shader)
            GL.glAttachShader(self.name, shader)
            GL.glDeleteShader(shader)
            if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
                raise ShaderError(GL.glGetShaderInfoLog(shader).decode())
        GL.glLinkProgram(self.name)
        if not GL.glGetProgramiv(self.name, GL.GL_LINK_STATUS):
            raise ShaderError(GL.glGetProgramInfoLog(self.name).decode())
        self.kinds: dict[str, tuple[int, int]] = {}  # each uniform's type, and how many numbers it takes
        self._uniforms: dict[str, tuple[int, Callable[[int, Any], None]]] = {}
        self._units: dict[str, int] = {}
        self._values: dict[str, bytes] = {}
        self._find_uniforms()

    def use(self, *uniforms: Mapping[str, Any]) -> None:
        """Makes the program current and sets its uniforms. Names that it has no use for are passed over."""
        GL.glUseProgram(self.name)
        for group in uniforms:
            for name, value in group.items():
                if name in self._units:
                    value.bind(self._units[name])
                elif name in self._uniforms:
                    numbers = np.ascontiguousarray(value, np.float32)
                    if self._values.get(name) != (raw := numbers.tobytes()):
                        self._values[name] = raw
                        place, setter = self._uniforms[name]
                        setter(place, numbers)

    def _find_uniforms(self) -> None:
        GL.glUseProgram(self.name)
        for index in range(GL.glGetProgramiv(self.name, GL.GL_ACTIVE_UNIFORMS)):
            raw_name, length, kind = GL.glGetActiveUniform(self.name, index)
            name = bytes(raw_name).rstrip(b"\0").decode().removesuffix("[0]")
            place = GL.glGetUniformLocation(self.name, name)
            self.kinds[name] = int(kind), int(length) * _SETTERS[kind][0] if kind in _SETTERS else 0
            if kind in _SETTERS:
                self._uniforms[name] = place, _SETTERS[kind][1]
            elif kind in _SAMPLERS:
                self._units[name] = len(self._units)
                GL.glUniform1i(place, self._units[name])


def program(device: Device, *sources: str) -> Program:
    """The program made of `sources` end to end, compiled on first use."""
    if sources not in device.programs:
        device.programs[sources] = Program(device, "\n".join(sources))
    compiled: Program = device.programs[sources]
    return compiled


def cover_screen(device: Device, source: str, *uniforms: Mapping[str, Any]) -> None:
    program(device, glsl(__package__, "screen.glsl"), "#ifdef FRAGMENT", source, "#endif").use(*uniforms)
    device.keep("no attributes", lambda: VertexArray(device)).bind()
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
