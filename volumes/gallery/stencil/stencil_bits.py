"""Counting with the stencil: a mobile of discs whose shadows overlap."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated

import shapely
from attrs import define, evolve, field

import volumes as sv
from volumes import arguments
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gallery.kit import architecture
from volumes.gallery.kit.modelling import X, moved, slab, turned
from volumes.gallery.kit.palette import CHALK, CORAL, GOLD, LEAF
from volumes.gallery.kit.skies import by_day, looking_at, sun
from volumes.gallery.lesson import Lesson, Setup, sliding
from volumes.gl.api import GL
from volumes.techniques.stencil.optimized import Stencil


@define
class NarrowStencil(Stencil):
    """Counts in only the lowest `bits` of the stencil buffer."""

    bits: Annotated[int, (1, 8)] = field(default=8, kw_only=True, validator=arguments.whole(1, 8))

    def shadow(self, frame: Frame, light: FrameLight) -> sv.ShadowTerm:
        term = super().shadow(frame, light)
        return evolve(term, stencil=self._masked(term.stencil or ()))

    def _masked(self, passes: Iterable[str]) -> Iterator[str]:
        GL.glStencilMask(2**self.bits - 1)
        yield from passes


def build() -> Setup:
    disc = shapely.Point(0, 0).buffer(1.3)
    triangle = shapely.Polygon([(1.6, 0), (-0.8, 1.39), (-0.8, -1.39)])
    outlines = disc, shapely.box(-1, -1, 1, 1), disc - disc.buffer(-0.6), triangle
    plates = [
        sv.Object(slab(outline, 0.1, color))
        for outline, color in zip(outlines, (CORAL, LEAF, GOLD, CHALK), strict=True)
    ]
    light = sun(130, 62)
    camera = looking_at((0, 1.3, 0), 0, 32, 10.4)
    scene = by_day(
        [*plates, architecture.terrace(4.2, 0.8)], light, camera, partial(_animate, light, plates), period=24
    )
    return Setup(scene, NarrowStencil(), {"counts"})


def _animate(light: sv.DirectionalLight, plates: list[sv.Object], share: float) -> None:
    for index, plate in enumerate(plates):
        height, turn = 1.9 + 0.75 * index, 360 * share * (-1) ** index
        # Each circles the same ray of the sun, so their shadows keep crossing.
        centre = (-0.6, 0, 0.5) + light.direction * height / light.direction[1]
        plate.transform = moved(*centre, turn=100 * index + turn) @ moved(0.8, turn=turn) @ turned(X, 90)


COUNTING = Lesson(
    name="counting",
    title="Counting with the stencil",
    text="Follow a pixel's ray from the eye to the surface. Add 1 where it enters a volume, and subtract 1 "
    "where it leaves. The sum is the number of volumes that hold the surface: 0 means lit. One bit stores "
    "only odd or even, so two shadows cancel. Two bits fail at 4 volumes, and eight bits at 256.",
    build=build,
    control=sliding("Stencil bits", lambda bits: NarrowStencil(bits=bits), fault=1, cure=8, span=(1, 8)),
    code=("volumes.techniques.stencil.counting:count_in_stencil",),
    reading=("Heidmann 1991",),
)
