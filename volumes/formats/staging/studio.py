"""A photographer's studio, for metal to mirror. Under a plain sky, metal looks like paint."""

import math
from functools import cache

import numpy as np

from volumes.arrays import Floats
from volumes.formats.staging.enclosures import Bounds
from volumes.geometry.transforms import UP, direction_at, looking_along, rotation_about
from volumes.scene.materials import Material, material_of, metallic_roughness, to_srgb
from volumes.scene.surroundings import EnvironmentLight
from volumes.scene.textures import CubeMap, cube_rays, picture_of

_SIDE = 128  # texels
_WALLS, _CEILING, _FLOOR = np.array([(0.03, 0.035, 0.05), (0.07, 0.09, 0.14), (0.36, 0.31, 0.26)])
# Each panel's heading from the camera, its elevation, half its size at distance 1, and its light.
_PANELS = (
    (100, 28, (0.55, 0.4), (1.25, 1.5, 2.2)),  # the cool fill, on the side that the sun misses
    (-75, 25, (0.16, 0.55), (1.6, 1.45, 1.25)),
    (190, 55, (0.7, 0.13), (2.0, 2.1, 2.4)),
    (10, 72, (0.3, 0.2), (1.4, 1.5, 1.7)),
)
_BRIGHTEST = 2.5  # the light of a white texel


def shows_metal(bounds: Bounds) -> bool:
    """Whether about a tenth of the model is metal. For less, a cube map is not worth its cost."""
    areas = np.array([math.dist(*box) ** 2 for box in bounds.values()])
    shares = [_metal_share(item.material or material_of(item.mesh)) for item in bounds]
    return bool(areas @ shares > 0.1 * areas.sum())


def _metal_share(material: Material) -> float:
    metallic, _ = metallic_roughness(material) or (0, 1)
    if stage := material.metallic_roughness_texture:
        metallic *= float(picture_of(stage).image[::8, ::8, 2].mean()) / 255
    return metallic


def studio_light(heading: float) -> EnvironmentLight:
    """The studio, turned to suit a camera at that `heading`, in degrees."""
    rotation = rotation_about(UP, math.radians(heading))
    return EnvironmentLight((1, 1, 1), intensity=_BRIGHTEST, texture=_studio(), rotation=rotation)


@cache
def _studio() -> CubeMap:
    rays = cube_rays(_SIDE)
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    height = rays[..., 1:2]
    light = _WALLS + _CEILING * _ramp(height, 1) + _FLOOR * _ramp(-height, 0.6) ** 1.5
    for heading, elevation, half, color in _PANELS:
        seen = rays @ looking_along(direction_at(heading, elevation)).T
        place = abs(seen[..., :2]) / np.maximum(-seen[..., 2:], 1e-6)
        inside = _ramp(half - place, 0.06).prod(axis=-1, keepdims=True)
        dimming = 0.35 * ((place / half) ** 2).sum(axis=-1, keepdims=True)  # towards its rim
        light += inside * (1 - dimming) * color
    return CubeMap(np.rint(255 * to_srgb(light / _BRIGHTEST)).astype(np.uint8))


def _ramp(values: Floats, width: float) -> Floats:
    return np.asarray(np.clip(values / width, 0, 1))
