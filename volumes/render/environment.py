"""The environment's light as shader text and uniforms, and its cube map as rough surfaces see it."""

from typing import Any

import numpy as np
import PIL.Image

from volumes.arrays import Floats
from volumes.casting.texturing import decoded
from volumes.frame.frame import Frame
from volumes.frame.surfaces.pictures import cube, squared
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.programs import defines, glsl
from volumes.gl.textures import Image
from volumes.scene.materials import to_linear
from volumes.scene.textures import CubeMap, cube_rays

SIDE = 16  # of a blurred cube: light that is gathered over a wide lobe has no fine detail
ROUGHEST_LEVEL = 4  # the mipmap level that has that side


def environment_light(frame: Frame) -> tuple[str, dict[str, Any]]:
    """Defines the functions of environment.glsl."""
    environment, device, srgb = frame.scene.environment, frame.device, frame.scene.srgb
    colors = environment.color, environment.ground or environment.color
    sky, ground = np.multiply(colors, environment.intensity)
    uniforms: dict[str, Any] = {
        "ground_light": tuple(ground),
        "sky_excess": tuple(sky - ground),
        "to_environment": tuple(environment.rotation.T.ravel().tolist()),
    }
    if (texture := environment.texture) is not None:
        uniforms["irradiance"] = device.keep(
            ("gathered", texture, srgb), lambda: _irradiance(device, texture, srgb)
        )
        if frame.table.material_table.reflects_environment:
            uniforms["blurred_cube"] = device.keep(
                ("blurred", texture, srgb), lambda: _blurred_cube(device, texture, srgb)
            )
    switches = defines(BASE=True, ENVIRONMENT_MAP=texture is not None, ROUGHEST_LEVEL=float(ROUGHEST_LEVEL))
    return switches + glsl(__package__, "environment.glsl"), uniforms


def _irradiance(device: Device, texture: CubeMap, srgb: bool) -> Image:
    colors = np.array([squared(face, SIDE) for face in texture.faces]) / 255
    return cube(device, list(_gathered(to_linear(colors) if srgb else colors, 1)), GL.GL_RGBA32F)


def _blurred_cube(device: Device, texture: CubeMap, srgb: bool) -> Image:
    """Each mipmap level is the cube map as a rougher mirror shows it."""
    light = decoded(np.arange(256), srgb).astype(np.float32)
    sharp = np.array([light[squared(face, SIDE << ROUGHEST_LEVEL)] for face in texture.faces])
    levels = []
    for level in range(1, ROUGHEST_LEVEL + 1):
        # A narrow lobe needs finer texels. The result is smooth, so it can be enlarged to the level's size.
        coarse = _resized(sharp, 2 * SIDE if level == 1 else SIDE)
        levels.append(_resized(_gathered(coarse, level / ROUGHEST_LEVEL), len(sharp[0]) >> level))
    return cube(device, list(sharp), GL.GL_RGBA32F, levels)


def _gathered(faces: Floats, roughness: float) -> Floats:
    """For each direction, the mean of the (6, side, side, 4) cube, weighted by GGX's lobe and the cosine.

    The lobe is that of a surface that is seen head on. At a roughness of 1, only the cosine is left.
    """
    rays = cube_rays(faces.shape[1]).reshape(-1, 3).astype(np.float32)
    lengths = np.linalg.norm(rays, axis=1)
    rays /= lengths[:, None]
    # A texel's solid angle falls with the cube of its distance. The column of ones sums the weights.
    light = np.column_stack([faces.reshape(-1, 4), np.ones(len(rays))]) / lengths[:, None] ** 3
    light, sums = light.astype(np.float32), []
    for directions in rays.reshape(-1, SIDE, 3):
        cosines = np.maximum(directions @ rays.T, 0)
        spreads = (1 + cosines) * ((roughness**4 - 1) / 2) + 1  # as in reflection.glsl, at half the angle
        sums.append((cosines / spreads**2) @ light)
    totals = np.concatenate(sums)
    return np.reshape(totals[:, :4] / totals[:, 4:], faces.shape)


def _resized(faces: Floats, side: int) -> Floats:
    method = PIL.Image.Resampling.BOX if side < faces.shape[1] else PIL.Image.Resampling.BILINEAR
    planes = [
        [np.asarray(PIL.Image.fromarray(face[..., k]).resize((side, side), method)) for k in range(4)]
        for face in faces
    ]
    return np.moveaxis(np.array(planes), 1, -1)
