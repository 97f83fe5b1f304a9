"""What a light sends to a point before shadows, as shader text and uniforms."""

import math
from typing import Any

import numpy as np

from volumes.arrays import Floats
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.surfaces.pictures import picture
from volumes.geometry.transforms import unit
from volumes.gl.programs import defines, glsl
from volumes.scene.lights import PointLight, RectLight, SpotLight, beam_of
from volumes.scene.projectors import ParallelProjector, PointProjector, Projector, half_picture, to_own_frame

LARGEST_FLOAT = 1e38
# What emission.glsl takes from place.glsl, for a pass that draws no surfaces. It must set `position` itself.
WITHOUT_SURFACE = """
uniform vec4 light_position;
vec3 position;
vec3 to_light(vec3 from) { return light_position.xyz - light_position.w * from; }
"""


def emission(frame: Frame, placed: FrameLight) -> tuple[str, dict[str, Any]]:
    """Defines `vec3 emitted(vec3 centre, vec3 towards)`."""
    light = placed.source
    uniforms: dict[str, Any] = {
        "light_position": placed.seen_from(frame.view.eye),
        "light_color": light.color,
        "light_intensity": light.intensity,
        "light_ambient": light.ambient,
        "shadow_intensity": light.shadow_intensity,
    }
    falloff = isinstance(light, PointLight) and (light.radius < math.inf or light.attenuation != (1, 0, 0))
    if isinstance(light, PointLight):
        uniforms |= {"attenuation": light.attenuation, "light_radius": min(light.radius, LARGEST_FLOAT)}
    if isinstance(light, SpotLight):
        uniforms |= {
            "spot_axis": unit(light.direction),
            "spot_angles": np.radians([beam_of(light), light.angle]),
        }
    if isinstance(light, RectLight):
        uniforms["panel_normal"] = unit(light.direction)
    if isinstance(light, Projector | ParallelProjector):
        uniforms["projected_texture"] = picture(frame.device, light.texture, frame.scene.srgb)
        uniforms["to_texture"] = _texture_from_own_frame(light) @ to_own_frame(light, frame.view.eye)
        uniforms["texture_depths"] = light.near, min(light.far, LARGEST_FLOAT)
    if isinstance(light, PointProjector):
        uniforms["projected_cube"] = picture(frame.device, light.texture, frame.scene.srgb)
        uniforms["to_texture"] = to_own_frame(light, frame.view.eye)
    switches = defines(
        LIT=True,
        SHADOWS=light.shadows,
        FALLOFF=falloff,
        PANEL=isinstance(light, RectLight),
        SPOT=isinstance(light, SpotLight),
        PROJECTED_TEXTURE="projected_texture" in uniforms,
        PROJECTED_CUBE="projected_cube" in uniforms,
    )
    return switches + glsl(__package__, "emission.glsl"), uniforms


def _texture_from_own_frame(projector: Projector | ParallelProjector) -> Floats:
    depth = np.array([0, 0, -1.0, 0])
    if isinstance(projector, ParallelProjector):
        left, bottom, right, top = projector.window
        u, v = np.array([1, 0, 0, -left]) / (right - left), np.array([0, 1, 0, -bottom]) / (top - bottom)
        return np.array([u, v, depth, (0, 0, 0, 1)])
    spans = 2 * half_picture(projector)
    return np.array([*(np.eye(2, 4) / spans[:, None] + depth / 2), depth, depth])
