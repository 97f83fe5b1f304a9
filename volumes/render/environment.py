"""The environment's light as shader text and uniforms."""

from typing import Any

import numpy as np

from volumes.frame.frame import Frame
from volumes.frame.surfaces.pictures import cube, squared
from volumes.geometry.transforms import looking_along
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.programs import defines, glsl
from volumes.gl.textures import Image
from volumes.scene.materials import to_linear
from volumes.scene.textures import CUBE_VIEWS, CubeMap

SIDE = 16  # light that is gathered over a hemisphere has no fine detail


def ambience(frame: Frame) -> tuple[str, dict[str, Any]]:
    """Defines `vec3 surroundings(vec3 normal)`."""
    environment, device, srgb = frame.scene.environment, frame.device, frame.scene.srgb
    colors = environment.color, environment.ground or environment.color
    sky, ground = np.multiply(colors, environment.intensity)
    uniforms: dict[str, Any] = {
        "ground_light": tuple(ground),
        "sky_excess": tuple(sky - ground),
        "to_environment": environment.rotation.T,
    }
    if (texture := environment.texture) is not None:
        uniforms["irradiance"] = device.keep(
            ("gathered", texture, srgb), lambda: _gathered(device, texture, srgb)
        )
    switches = defines(BASE=True, ENVIRONMENT_MAP=texture is not None)
    return switches + glsl(__package__, "environment.glsl"), uniforms


def _gathered(device: Device, texture: CubeMap, srgb: bool) -> Image:
    """For each normal, the mean of the cube map over its hemisphere, weighted by the cosine."""
    colors = np.array([squared(face, SIDE) for face in texture.faces]).reshape(-1, 4) / 255
    steps = (2 * np.arange(SIDE) + 1) / SIDE - 1
    on_face = np.array([(x, -y, -1) for y in steps for x in steps])
    rays = np.concatenate([on_face @ looking_along(forward, up) for forward, up in CUBE_VIEWS])
    lengths = np.linalg.norm(rays, axis=1)
    rays /= lengths[:, None]
    # A texel's solid angle falls with the cube of its distance.
    weights = np.maximum(rays @ rays.T, 0) / lengths**3
    means = weights @ (to_linear(colors) if srgb else colors) / weights.sum(axis=1, keepdims=True)
    return cube(device, list(means.reshape(6, SIDE, SIDE, 4).astype(np.float32)), GL.GL_RGBA32F)
