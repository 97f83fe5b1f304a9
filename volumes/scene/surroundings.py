"""What surrounds the objects: the sky, the light that comes from all around, and the haze in the air."""

import numpy as np
from attrs import converters, define, evolve, field
from attrs.validators import optional

from volumes import arguments
from volumes.arguments import (
    COLOR,
    NOT_NEGATIVE,
    Converted,
    MatrixField,
    TripleField,
    floats,
    matrix,
    triple,
    vector,
)
from volumes.arrays import Float64s, FloatsLike, VectorLike
from volumes.scene.materials import Color, to_linear
from volumes.scene.textures import CubeMap

_COLORS = [arguments.array((3,), (None, 3)), arguments.requiring(len, "one colour or more")]
_ROTATION = arguments.array((3, 3))


@define(eq=False)
class Background:
    """`colors` holds one colour, or several to blend between `angles`, in degrees down from straight up.

    By default the angles are even. A `sky` is laid over the colours by its alpha. `rotation` turns both.
    """

    colors: Converted[Float64s, FloatsLike] = field(
        default=(0.03, 0.035, 0.05), converter=floats, validator=_COLORS
    )
    angles: Converted[Float64s | None, VectorLike | None] = field(
        default=None, converter=converters.optional(vector), validator=optional(arguments.array((None,)))
    )
    sky: CubeMap | None = field(default=None, kw_only=True, validator=optional(arguments.instance(CubeMap)))
    rotation: MatrixField = field(
        factory=lambda: np.eye(3), kw_only=True, converter=matrix, validator=_ROTATION
    )


@define(eq=False)
class EnvironmentLight:
    """Unshadowed light from all around: `color` from above, `ground` from below, times a cube `texture`.

    By default `ground` is the same as `color`. `intensity` scales it all, and the 3x3 `rotation` turns it.
    """

    color: TripleField = field(default=(0.2, 0.2, 0.2), converter=triple, validator=COLOR)
    ground: Converted[Color | None, VectorLike | None] = field(
        default=None, kw_only=True, converter=converters.optional(triple), validator=optional(COLOR)
    )
    intensity: float = field(default=1, kw_only=True, validator=NOT_NEGATIVE)
    texture: CubeMap | None = field(
        default=None, kw_only=True, validator=optional(arguments.instance(CubeMap))
    )
    rotation: MatrixField = field(
        factory=lambda: np.eye(3), kw_only=True, converter=matrix, validator=_ROTATION
    )


def brightness(light: EnvironmentLight) -> float:
    """Its brightest channel, from above or below. A texture counts by the mean of its brightest face."""
    faces = light.texture.faces if light.texture else ()
    means = [
        to_linear(face[:: 1 + len(face) // 16, :: 1 + len(face) // 16, :3] / 255).mean((0, 1))
        for face in faces
    ]
    share = float(np.max(means)) if means else 1
    return light.intensity * share * max(*light.color, *(light.ground or light.color))


def with_brightness(light: EnvironmentLight, wanted: float) -> EnvironmentLight:
    """A copy with the same tints. A black one becomes white."""
    if own := brightness(evolve(light, intensity=1)):
        return evolve(light, intensity=wanted / own)
    return evolve(light, color=(1, 1, 1), ground=None, intensity=wanted)


@define(eq=False)
class Haze:
    """Fills all the air, and scatters light once, equally in all directions. So shadows show as shafts.

    What lies at distance d is dimmed by exp(-`density` * d). In its place comes the light that reaches the
    air on the way, times the linear `color`. Light is not dimmed on its way in.
    """

    density: float = field(validator=NOT_NEGATIVE)
    color: TripleField = field(default=(1.0, 1.0, 1.0), converter=triple, validator=COLOR)
