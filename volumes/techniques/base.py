"""Every technique answers one question: at this point, how much of this light arrives?"""

from collections.abc import Iterable, Mapping
from enum import Flag, auto
from typing import Any, ClassVar

import numpy as np
from attrs import define, field, frozen

from volumes.arrays import Bools, Float32s, Floats, Ints, MatrixLike
from volumes.casting.haze.rays import Rays
from volumes.casting.volume import Volume
from volumes.errors import InputError
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gl.textures import Image
from volumes.techniques.haze.spans import unshadowed
from volumes.techniques.haze.volumes import between_volumes

TRANSMITTANCE = "vec3 transmittance(vec3 position, vec3 normal)"


@frozen(eq=False, kw_only=True)
class ShadowTerm:
    """How much of one light arrives. Give any of three forms; they multiply, and none means no shadow.

    `glsl` defines `vec3 transmittance(vec3 position, vec3 normal)`: the share of red, green and blue that
    arrives at a position, measured from the eye, with the flat normal of the side that is seen. It may read
    `uniforms`.

    `mask` holds that share for each pixel: (height, width) or (height, width, 3), top row first.

    `stencil` is a generator, which runs once the scene's depth is drawn and the stencil is zero. It makes the
    stencil non-zero where the light is blocked, and yields a name after each of its passes.
    """

    glsl: str = ""
    uniforms: Mapping[str, Any] = field(factory=dict)
    mask: MatrixLike | Image | None = None
    stencil: Iterable[str] | None = None


class Workings(Flag):
    """What a technique has inside it for overlays and the probe to show."""

    NONE = 0
    VOLUMES = auto()  # from its `volumes`
    DEPTH_MAPS = auto()  # its term is a MapTerm
    IMAGES = auto()  # from `draw_into`
    PENUMBRAE = auto()  # they need a light with a size
    LIGHT_SAMPLES = auto()  # it tests as many places on the light as its option `samples` says
    TRIANGLES = auto()  # it tests the volumes of its `tested_triangles` one by one


class Technique:
    """A way of making shadows. A subclass defines `shadow`, and its annotated fields are its options.

    With `uses_stand_ins` off, it is given the full meshes of objects that have stand-ins.
    """

    __slots__ = ()
    uses_stand_ins: ClassVar[bool] = True
    can_show: ClassVar[Workings] = Workings.NONE
    # Whether its term may be applied after the shading: it holds one value for each pixel, which is 0 or 1
    # unless the light comes through glass.
    can_follow_shading: ClassVar[bool] = False

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        if cls.volumes is not Technique.volumes:
            cls.can_show |= Workings.VOLUMES
        # A subclass that has a `shadow` of its own does not inherit `can_follow_shading`.
        author = next(base for base in cls.__mro__ if "shadow" in vars(base))
        cls.can_follow_shading = vars(author).get("can_follow_shading", False)

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        """Called for each light that has casters and receivers. The term is used before the next call."""
        raise InputError(f"{type(self).__name__} must define shadow(self, frame, light)")

    def volumes(self, frame: Frame, light: FrameLight) -> list[Volume]:
        """The light's shadow volumes in the world, if it has any, for the viewer's overlays and probe."""
        return []

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        """(n, 3): the share of the light that haze sends to the eye along each ray.

        A technique that knows only surfaces gets the exact beams of volumes, from the light's centre.
        """
        return between_volumes(frame, light, rays)

    def tested_triangles(self, frame: Frame, light: FrameLight) -> Bools:
        """The casters whose shadows it finds with per-triangle volumes."""
        return np.zeros_like(light.casters)

    def tested_lengths(self, frame: Frame, light: FrameLight, rows: Ints) -> Floats:
        """Where the per-triangle volumes of these rows end."""
        return np.full(len(rows), np.inf)

    def suits_multisampling(self, frame: Frame) -> bool:
        """Whether its terms hold anywhere in a pixel. If not, it is asked for each antialiasing sample."""
        return False

    def by_counting_method(self) -> dict[str, "Technique"]:
        """Its "zpass" and "zfail" forms, if it has that choice. The probe shows both."""
        return {}

    def without_faults(self) -> "Technique | None":
        """The same volumes closed and counted by z-fail, if its options can break them."""
        return None

    def quick_draft(self) -> "Technique":
        """What the viewer draws in its place while things move."""
        return self


@define
class NoShadows(Technique):
    """Nothing blocks the light."""

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        return ShadowTerm()

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        return unshadowed(frame, light, rays)

    def suits_multisampling(self, frame: Frame) -> bool:
        return True


@frozen(eq=False, kw_only=True)
class BoundedTerm(ShadowTerm):
    """All its shadows lie in the `scissor` rectangle, and on the `reached` rows. None means anywhere.

    A term that `has_horizon` works out which part of the light is below each surface's horizon. For any
    other, `visibility` asks whether the surface faces the light's centre.
    """

    scissor: Ints | None = None
    reached: Bools | None = None
    has_horizon: bool = False
