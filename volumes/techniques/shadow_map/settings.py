"""A shadow map's options, which the fitting of its views reads."""

from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from attrs import define, field
from attrs.validators import optional

from volumes import arguments
from volumes.arguments import FRACTION, SWITCH

MOST_CASCADES = 8
ENDLESS = 1e30

_TEXELS = arguments.between(0, 1000)
_SPLITS = arguments.requiring(
    lambda splits: (
        isinstance(splits, tuple)
        and 0 < len(splits) <= MOST_CASCADES
        and all(near < far for near, far in pairwise((0, *splits, ENDLESS)))
    ),
    f"1 to {MOST_CASCADES} rising distances above 0",
)


def _distances(value: Any) -> Any:
    numbers = arguments.floats(value)
    listed = isinstance(numbers, np.ndarray) and numbers.ndim < 2
    return tuple(numbers.ravel().tolist()) if listed else value


@define
class MapSettings:
    """`ShadowMap` describes them."""

    size: Annotated[int, (32, 4096)] = field(default=1024, validator=arguments.whole(16, 8192))
    cascades: Annotated[int, (1, 6)] = field(
        default=3, validator=arguments.whole(1, MOST_CASCADES), metadata={"resets": "splits"}
    )
    splits: tuple[float, ...] | None = field(
        default=None, kw_only=True, converter=_distances, validator=optional(_SPLITS)
    )
    filter: str = field(default="pcf", kw_only=True, validator=arguments.one_of("hard", "pcf", "pcss"))
    light_size: Annotated[float | None, (0, 20)] = field(
        default=None,
        kw_only=True,
        validator=optional(arguments.between(0, 45)),
        metadata={"none": "automatic"},
    )
    bias: Annotated[float, (0, 20)] = field(default=1.0, kw_only=True, validator=_TEXELS)
    slope_bias: Annotated[float, (0, 5)] = field(default=0.25, kw_only=True, validator=_TEXELS)
    normal_offset: Annotated[float, (0, 5)] = field(default=0.38, kw_only=True, validator=_TEXELS)
    blend: Annotated[float, (0, 1)] = field(default=0.0, kw_only=True, validator=FRACTION)
    stable: bool = field(default=True, kw_only=True, validator=SWITCH)
    snap: bool = field(default=True, kw_only=True, validator=SWITCH)
