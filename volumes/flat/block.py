"""A shape with a height."""

import math
from typing import Self, TypeAlias, TypedDict, TypeVar, Unpack

import numpy as np
import shapely
from attrs import define, field, setters
from shapely import MultiPolygon, Polygon

from volumes.arguments import FRACTIONS, NOT_NEGATIVE, Converted, TripleField, finite_array, positive, triple
from volumes.arrays import Floats, MatrixLike, VectorLike
from volumes.drawing.fill import valid
from volumes.errors import InputError
from volumes.flat import plane, sun
from volumes.flat.prisms import Prisms

Value = TypeVar("Value")
Footprint: TypeAlias = MatrixLike | shapely.Geometry  # shapely's operations promise no more than a Geometry


class _Options(TypedDict, total=False):
    base: float
    casts: bool
    visible: bool
    color: VectorLike


def _footprint(shape: Footprint) -> Polygon | MultiPolygon:
    if not isinstance(shape, shapely.Geometry):
        corners = finite_array(shape, "Block shape", (None, 2))
        if len(corners) < 3:
            raise InputError(f"Block shape needs at least 3 corners, not {len(corners)}")
        shape = shapely.polygons(corners)
    if not isinstance(shape, Polygon | MultiPolygon):
        raise InputError(f"Block shape must be a polygon, not a {shape.geom_type}: buffer() gives it a width")
    if shape.is_empty:
        raise InputError("Block shape is empty")
    if not shape.is_valid:
        raise InputError(f"Block shape is not a valid polygon: {shapely.is_valid_reason(shape)}")
    return shape


def _outdating(block: "Block", _: object, value: Value) -> Value:
    block._prisms = None
    return value


@define(eq=False, on_setattr=[setters.convert, setters.validate])
class Block:
    """A footprint, as (n, 2) corners or a shapely polygon, that stands from `base` up to `height`.

    A `base` above 0 makes a canopy or a cloud. `color` is the sRGB colour that the roof is drawn in, and a
    block that is not `visible` shows only its shadow. With `casts` off it has none.
    Change any of these between frames.
    """

    shape: Converted[Polygon | MultiPolygon, Footprint] = field(
        converter=_footprint, on_setattr=[setters.convert, _outdating]
    )
    height: float = field(validator=NOT_NEGATIVE, on_setattr=[setters.validate, _outdating])
    base: float = field(
        default=0, kw_only=True, validator=NOT_NEGATIVE, on_setattr=[setters.validate, _outdating]
    )
    casts: bool = field(default=True, kw_only=True, on_setattr=_outdating)
    visible: bool = field(default=True, kw_only=True)
    color: TripleField = field(default=(0.8, 0.8, 0.8), kw_only=True, converter=triple, validator=FRACTIONS)
    _prisms: Prisms | None = field(default=None, init=False, repr=False, on_setattr=setters.NO_OP)

    def __attrs_post_init__(self) -> None:
        self._prepared()

    @classmethod
    def box(
        cls,
        center: VectorLike,
        size: VectorLike,
        height: float,
        *,
        angle: float = 0,
        **options: Unpack[_Options],
    ) -> Self:
        """A rectangle whose `size` is (width, depth), turned anticlockwise by `angle` degrees."""
        sides = finite_array(size, "size", (2,))
        if sides.min() <= 0:
            raise InputError(f"size must be above 0, not {sides.tolist()}")
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * sides / 2
        return cls(_turned(corners, angle) + finite_array(center, "center", (2,)), height, **options)

    @classmethod
    def circle(cls, center: VectorLike, radius: float, height: float, **options: Unpack[_Options]) -> Self:
        """A circle, as a polygon of 64 sides with its corners on the circle."""
        radius = positive(radius, "radius")
        middle = shapely.Point(finite_array(center, "center", (2,)))
        return cls(middle.buffer(radius, quad_segs=16), height, **options)

    def move(self, offset: VectorLike, *, angle: float = 0) -> None:
        """Turn anticlockwise by `angle` degrees about the centroid, then shift by `offset`."""
        shift = finite_array(offset, "offset", (2,))
        pivot = shapely.get_coordinates(self.shape.centroid)[0] if angle else np.zeros(2)

        def place(corners: Floats) -> Floats:
            return _turned(corners - pivot, angle) + (pivot + shift)

        prisms = self._prepared()
        self.shape = valid(shapely.transform(self.shape, place))
        self._prisms = prisms._replace(walls=place(prisms.walls), roofs=place(prisms.roofs))

    def shadow(self, direction: VectorLike) -> Polygon | MultiPolygon:
        """This block's own shadow on the ground, where `direction` is the offset per unit of height."""
        return sun.region(Prisms.joining([self._prepared()]), finite_array(direction, "direction", (2,)), 0)

    def _prepared(self) -> Prisms:
        """The block as arrays: the same object for as long as the block stays the same."""
        if self._prisms is None:
            if self.base > self.height:
                raise InputError(f"Block base {self.base:g} is above its height {self.height:g}")
            self._prisms = Prisms.extruding(self.shape, self.base, self.height if self.casts else 0)
        return self._prisms


def _turned(corners: Floats, degrees: float) -> Floats:
    if not degrees:
        return corners
    angle = math.radians(finite_array(degrees, "angle", ()))
    return plane.turned(corners, math.cos(angle), math.sin(angle))
