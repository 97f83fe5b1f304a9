"""A shadow map's options, and how wide they make a light look to PCSS."""

import math
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from attrs import define, field
from attrs.validators import optional

from volumes import arguments
from volumes.arguments import FRACTION, SWITCH, Converted
from volumes.arrays import VectorLike
from volumes.scene.lights import DirectionalLight, Light, PointLight, RectLight, SpotLight, has_size
from volumes.scene.scene import Scene
from volumes.techniques.conditions import casting_lights, in_haze, only_if, option_is, under_a_sun
from volumes.techniques.haze.marching import STEPS
from volumes.techniques.shadow_map.views import BORDER

MOST_CASCADES = 8
USUAL_KERNEL, WIDEST_KERNEL = 3, 32
MOST_TAPS = WIDEST_KERNEL**2
ENDLESS = 1e30
WIDEST_ANGLE = 60.5  # from a beam's axis. Past this, one frustum has too few texels in its middle.

_TEXELS = arguments.between(0, 1000)
_SPLITS = arguments.requiring(
    lambda splits: (
        isinstance(splits, tuple)
        and 0 < len(splits) <= MOST_CASCADES
        and all(near < far for near, far in pairwise((0, *splits, ENDLESS)))
    ),
    f"1 to {MOST_CASCADES} rising distances above 0",
)
_CASCADED = only_if(under_a_sun, lambda options, scene: options.cascades > 1 or options.splits is not None)
Warp: TypeAlias = Literal["none", "lispsm"]
USUAL_LIGHT_SIZE = 3.0  # degrees, for a light that has no size of its own


def _follows_in_steps(options: "MapSettings", scene: Scene) -> bool:
    """A spot's map does not follow the camera at all, and a warped one follows it smoothly."""
    return any(
        options.warp == "none"
        if isinstance(light, DirectionalLight)
        else not (isinstance(light, SpotLight) and light.angle <= WIDEST_ANGLE)
        for light in casting_lights(scene)
    )


def _distances(value: VectorLike | None) -> Any:
    numbers = arguments.floats(value)
    listed = isinstance(numbers, np.ndarray) and numbers.ndim < 2
    return tuple(numbers.ravel().tolist()) if listed else value


@define
class MapSettings:
    """`ShadowMap` describes them."""

    size: Annotated[int, (32, 4096)] = field(default=1024, validator=arguments.whole(16, 8192))
    cascades: Annotated[int, (1, 6)] = field(
        default=3,
        validator=arguments.whole(1, MOST_CASCADES),
        metadata={"resets": "splits"} | only_if(under_a_sun),
    )
    splits: Converted[tuple[float, ...] | None, VectorLike | None] = field(
        default=None,
        kw_only=True,
        converter=_distances,
        validator=optional(_SPLITS),
        metadata=only_if(under_a_sun),
    )
    filter: Literal["hard", "pcf", "pcss"] = field(
        default="pcf", kw_only=True, validator=arguments.in_literal
    )
    kernel: Annotated[int, (1, 21)] = field(
        default=USUAL_KERNEL,
        kw_only=True,
        validator=arguments.whole(1, WIDEST_KERNEL),
        metadata=only_if(option_is("filter", "pcf")),
    )
    taps: Annotated[int | None, (1, 128)] = field(
        default=None,
        kw_only=True,
        validator=optional(arguments.whole(1, MOST_TAPS)),
        metadata={"none": "automatic"} | only_if(option_is("filter", "pcf", "pcss")),
    )
    light_size: Annotated[float | None, (0, 20)] = field(
        default=None,
        kw_only=True,
        validator=optional(arguments.between(0, 45)),
        metadata={"none": "automatic"} | only_if(option_is("filter", "pcss")),
    )
    bias: Annotated[float, (0, 20)] = field(default=1.0, kw_only=True, validator=_TEXELS)
    slope_bias: Annotated[float, (0, 5)] = field(default=0.25, kw_only=True, validator=_TEXELS)
    normal_offset: Annotated[float, (0, 5)] = field(default=0.38, kw_only=True, validator=_TEXELS)
    blend: Annotated[float, (0, 1)] = field(default=0.0, kw_only=True, validator=FRACTION, metadata=_CASCADED)
    warp: Warp = field(
        default="none",
        kw_only=True,
        validator=arguments.in_literal,
        metadata=only_if(under_a_sun),
    )
    stable: bool = field(default=True, kw_only=True, validator=SWITCH, metadata=only_if(_follows_in_steps))
    snap: bool = field(default=True, kw_only=True, validator=SWITCH, metadata=only_if(_follows_in_steps))
    haze_steps: Annotated[int, (4, 256)] = field(
        default=STEPS, kw_only=True, validator=arguments.whole(1, 4096), metadata=only_if(in_haze)
    )


def kernel_of(options: MapSettings) -> int:
    """The texels a side that PCF covers. It is at most half a map wide, to leave room inside the border."""
    return int(min(options.kernel, options.size // 2)) if options.filter == "pcf" else USUAL_KERNEL


def border_of(kernel: int) -> int:
    """Room for half the kernel, and for a point that the normal offset has moved."""
    return max(BORDER, kernel // 2 + 1)


class LightWidth(NamedTuple):
    """At most one of the two is above 0."""

    spread: float = 0.0  # how far a penumbra reaches from the hard edge, for each unit of depth
    radius: float = 0.0  # of a lamp, which looks wider from a caster that is nearer to it


def width_of(options: MapSettings, light: Light) -> LightWidth:
    if options.filter != "pcss":
        return LightWidth()
    if options.light_size is not None:
        return _of_angle(options.light_size)
    if not has_size(light):
        return _of_angle(USUAL_LIGHT_SIZE)
    if isinstance(light, DirectionalLight):
        return _of_angle(light.source_angle)
    assert isinstance(light, PointLight)
    if isinstance(light, RectLight):
        # The disc whose points have the same mean square distance from the centre.
        return LightWidth(radius=math.hypot(*light.size) / math.sqrt(6))
    return LightWidth(radius=light.source_radius)


def _of_angle(degrees: float) -> LightWidth:
    return LightWidth(spread=math.tan(math.radians(degrees) / 2))
