"""How wide PCSS takes a light to be: as it is told, or else as wide as the light really is."""

import math
from typing import NamedTuple

from volumes.scene.lights import DirectionalLight, Light, PointLight, RectLight, has_size
from volumes.techniques.shadow_map.settings import MapSettings

USUAL_LIGHT_SIZE = 3.0  # degrees, for a light that has no size of its own


class Width(NamedTuple):
    """At most one of the two is above 0."""

    spread: float = 0.0  # how far a penumbra reaches from the hard edge, for each unit of depth
    radius: float = 0.0  # of a lamp, which looks wider from a caster that is nearer to it


def width_of(options: MapSettings, light: Light) -> Width:
    if options.filter != "pcss":
        return Width()
    if options.light_size is not None:
        return _looking(options.light_size)
    if not has_size(light):
        return _looking(USUAL_LIGHT_SIZE)
    if isinstance(light, DirectionalLight):
        return _looking(light.source_angle)
    assert isinstance(light, PointLight)
    if isinstance(light, RectLight):
        # The disc whose points have the same mean square distance from the centre.
        return Width(radius=math.hypot(*light.size) / math.sqrt(6))
    return Width(radius=light.source_radius)


def _looking(degrees: float) -> Width:
    return Width(spread=math.tan(math.radians(degrees) / 2))
