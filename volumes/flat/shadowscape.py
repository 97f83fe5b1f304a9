"""All the shadows of a level. Shade is what the sun leaves dark, less what the lamps light."""

import operator
from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np
import shapely
from attrs import converters, define, field, frozen, setters
from attrs.validators import optional
from shapely import MultiPolygon, Polygon

from volumes import arguments
from volumes.arguments import Converted, finite_array, floats, vector
from volumes.arrays import Bools, Float64s, Floats, FloatsLike, Ints, VectorLike
from volumes.errors import InputError
from volumes.flat import sun
from volumes.flat.block import Block
from volumes.flat.lamps import Lamp, lit_region, shadow_triangles
from volumes.flat.point_queries import hidden_from_lamp, hidden_from_sun
from volumes.flat.prisms import Prisms

Order: TypeAlias = Literal["top-down", "platformer"]


@frozen(eq=False)
class Painting:
    """Shadows and roofs as (n, 3, 2) `triangles`, in the order to draw them.

    For each triangle, `blocks` is the index of its block, and `shadow` tells a shadow from a roof.
    """

    triangles: Floats
    blocks: Ints
    shadow: Bools


def _blocks(blocks: Iterable[Block]) -> list[Block]:
    return list(arguments.list_of(blocks, Block, "Shadowscape blocks"))


def _lamps(lamps: Iterable[Lamp]) -> list[Lamp]:
    return list(arguments.list_of(lamps, Lamp, "Shadowscape lamps"))


def _lamp(lamp: object) -> Lamp:
    if not isinstance(lamp, Lamp):
        raise InputError(f"lamp must be a Lamp, not {lamp!r:.40}")
    return lamp


def _heights(height: float | VectorLike, *shapes: tuple[int, ...]) -> Floats:
    heights = finite_array(height, "height", (), *shapes)
    if (heights < 0).any():
        raise InputError("height must be 0 or more")
    return heights


@define(eq=False)
class Shadowscape:
    """The shadows of `blocks` under a sun and some `lamps`. Shade is where none of them shines.

    A point at height h has its shadow h times `direction` away. With no direction it is night.
    Change the direction, either list, or any block or lamp between frames.
    """

    blocks: Converted[list[Block], Iterable[Block]] = field(converter=_blocks)
    direction: Converted[Float64s | None, VectorLike | None] = field(
        default=None, converter=converters.optional(vector), validator=optional(arguments.array((2,)))
    )
    lamps: Converted[list[Lamp], Iterable[Lamp]] = field(factory=list, kw_only=True, converter=_lamps)
    _singles: list[Prisms] = field(factory=list, init=False, repr=False, on_setattr=setters.NO_OP)
    _joined: Prisms = field(default=Prisms.joining([]), init=False, repr=False, on_setattr=setters.NO_OP)
    _regions: dict[tuple[object, ...], Polygon | MultiPolygon] = field(
        factory=dict, init=False, repr=False, on_setattr=setters.NO_OP
    )

    def add(self, *blocks: Block | Lamp) -> None:
        """Put blocks and lamps at the end of their lists."""
        self.blocks += _blocks([block for block in blocks if not isinstance(block, Lamp)])
        self.lamps += [lamp for lamp in blocks if isinstance(lamp, Lamp)]

    def remove(self, block: Block | Lamp) -> None:
        """Take a block or a lamp out."""
        listed = self.lamps if isinstance(block, Lamp) else self.blocks
        if block not in listed:
            raise InputError(f"that {type(block).__name__} is not in this Shadowscape")
        listed.remove(block)  # type: ignore[arg-type]

    @property
    def region(self) -> Polygon | MultiPolygon:
        """All the shade on the ground, that under the blocks included."""
        return self.region_at(0)

    def region_at(self, height: float) -> Polygon | MultiPolygon:
        """All the shade on a level plane at `height`. It is kept until something changes.

        The night has no end, so it is cut to the rectangle round the blocks and the lamps' circles.
        """
        prisms, lamps, level = self._prisms(), _lamps(self.lamps), float(_heights(height))
        direction = None if self.direction is None else tuple(self.direction.tolist())
        key = (direction, level, *((*lamp.position.tolist(), lamp.radius, lamp.height) for lamp in lamps))
        if key not in self._regions:
            self._regions = {key: _all_shade(prisms, self.direction, lamps, level)}
        return self._regions[key]

    def lit_by(self, lamp: Lamp, *, height: float = 0) -> Polygon | MultiPolygon:
        """What one lamp lights on a level plane at `height`."""
        return lit_region(self._prisms(), _lamp(lamp), float(_heights(height)))

    def contains(
        self, points: FloatsLike, *, height: float | VectorLike = 0, lamp: Lamp | None = None
    ) -> Bools:
        """Whether each of (n, 2) `points`, or one (x, y), is in shade. Each may have its own `height`.

        With a `lamp`, the answer is for that light alone.
        """
        places = floats(points)
        if isinstance(places, np.ndarray) and places.shape == (0,):
            places = places.reshape(0, 2)
        places = finite_array(places, "points", (None, 2), (2,))
        rows = places.reshape(-1, 2)
        levels = np.broadcast_to(_heights(height, (len(rows),)), len(rows))
        prisms, dark = self._prisms(), np.ones(len(rows), dtype=bool)
        if lamp is None and self.direction is not None:
            dark = hidden_from_sun(prisms, self.direction, rows, levels)
        for light in _lamps(self.lamps) if lamp is None else [_lamp(lamp)]:
            dark[dark] = hidden_from_lamp(prisms, light, rows[dark], levels[dark])
        return dark.reshape(places.shape[:-1])[()]

    def coverage(self, shapes: shapely.Geometry | Iterable[shapely.Geometry], *, height: float = 0) -> Floats:
        """The share, from 0 to 1, of a shapely shape that is in shade at `height`; or of each in a list.

        Polygons are measured by area and lines by length.
        """
        prisms, lamps, level = self._prisms(), _lamps(self.lamps), float(_heights(height))
        asked = _measurable(list(shapes) if isinstance(shapes, Iterable) else [shapes])
        if not len(asked):
            return np.empty(0)
        shade = shapely.get_parts(_shade_near(prisms, self.direction, lamps, level, asked))

        # The parts of a region do not overlap, so their shares add up.
        shape, part = shapely.STRtree(shade).query(asked)
        shared = shapely.intersection(asked[shape], shade[part])
        has_area = shapely.area(asked) > 0
        amounts = np.where(has_area[shape], shapely.area(shared), shapely.length(shared))
        wholes = np.where(has_area, shapely.area(asked), shapely.length(asked))
        shares: Floats = np.minimum(np.bincount(shape, amounts, len(asked)) / wholes, 1)
        return shares if isinstance(shapes, Iterable) else shares[0]

    def triangles(self, *, height: float = 0, lamp: Lamp | None = None) -> Floats:
        """(n, 3, 2) anticlockwise triangles that cover the shade at `height`. They may overlap.

        With a `lamp`, they cover that light's shadows within its radius, and may reach past it.
        """
        level = float(_heights(height))
        if lamp is not None:
            return shadow_triangles(self._prisms(), _lamp(lamp), level)
        if self.direction is not None and not self.lamps:
            return sun.triangles(self._prisms(), self.direction, level)[0]
        pieces = shapely.orient_polygons(shapely.constrained_delaunay_triangles(self.region_at(level)))
        corners: Floats = shapely.get_coordinates(pieces)
        return corners.reshape(-1, 4, 2)[:, :3]

    def painting(self, *, order: Order = "top-down") -> Painting:
        """The sun's shadows and the roofs, in the order to draw them. `triangles` has each lamp's shadows.

        "top-down" is all the shadows, then the roofs from lowest to highest. "platformer" goes through the
        list, each block's shadow and then its roof, so that a shadow falls on the blocks before it.
        """
        prisms = self._prisms()
        shadows: Floats = np.empty((0, 3, 2))
        casters: Ints = np.empty(0, dtype=np.int64)
        if self.direction is not None:
            shadows, casters = sun.triangles(prisms, self.direction, 0)
        shown = np.array([block.visible for block in self.blocks], dtype=bool)[prisms.roof_blocks]
        blocks = np.concatenate([casters, prisms.roof_blocks[shown]])
        shadow = np.arange(len(blocks)) < len(casters)
        if order == "top-down":
            heights = np.array([block.height for block in self.blocks])
            rank = np.where(shadow, -1, heights[blocks])
        elif order == "platformer":
            if self.lamps or self.direction is None:
                raise InputError("the platformer order needs a sun and no lamps; use top-down")
            rank = blocks
        else:
            raise InputError(f"order must be top-down or platformer, not {order!r:.40}")
        sequence = np.argsort(rank, kind="stable")
        triangles = np.concatenate([shadows, prisms.roofs[shown]])
        return Painting(triangles[sequence], blocks[sequence], shadow[sequence])

    def _prisms(self) -> Prisms:
        try:
            singles = [block._prisms or block._prepared() for block in self.blocks]
        except AttributeError:
            raise InputError("Shadowscape blocks must be a list of Block") from None
        if len(singles) != len(self._singles) or not all(map(operator.is_, singles, self._singles)):
            self._singles, self._joined, self._regions = singles, Prisms.joining(singles), {}
        return self._joined


def _all_shade(
    prisms: Prisms, direction: Floats | None, lamps: list[Lamp], level: float
) -> Polygon | MultiPolygon:
    if direction is not None:
        dark = sun.region(prisms, direction, level)
    else:
        reaches = [[lamp.position - lamp.radius, lamp.position + lamp.radius] for lamp in lamps]
        corners = np.concatenate([prisms.walls[:, 0], *reaches])
        dark = shapely.box(*corners.min(axis=0), *corners.max(axis=0)) if len(corners) else Polygon()
    for lamp in lamps:
        dark = dark.difference(lit_region(prisms, lamp, level))
    return dark


def _shade_near(
    prisms: Prisms, direction: Floats | None, lamps: list[Lamp], level: float, shapes: np.ndarray
) -> Polygon | MultiPolygon:
    """A region that is right within the shapely `shapes`. It is made from the blocks that matter there."""
    low, high = shapely.total_bounds(shapes).reshape(2, 2)
    margin = (high - low).max() / 16
    low, high = low - margin, high + margin
    if direction is None:
        dark = shapely.box(*low, *high)
    else:
        dark = sun.region(sun.reaching(prisms, shapes, direction, level), direction, level)
    for lamp in lamps:
        if shapely.dwithin(shapes, shapely.Point(lamp.position), lamp.radius).any():
            between = prisms.meeting(np.minimum(low, lamp.position), np.maximum(high, lamp.position))
            dark = dark.difference(lit_region(prisms.only(between), lamp, level))
    return dark


def _measurable(shapes: list[object]) -> np.ndarray:
    for shape in shapes:
        if not isinstance(shape, shapely.Geometry):
            raise InputError(f"coverage needs shapely polygons or lines, not {shape!r:.40}")
        if not shape.is_valid:
            raise InputError(f"coverage needs valid shapes: {shapely.is_valid_reason(shape)}")
        if not shape.length:
            raise InputError("coverage needs shapes with an area or a length; contains() takes points")
    return np.array(shapes, dtype=object)
