"""Soft shadows from silhouette edges, worked out on the processor and handed over as a mask."""

from copy import copy
from functools import partial
from typing import Annotated, ClassVar

import numpy as np
from attrs import define, field

from volumes import arguments
from volumes.arrays import Bools, Floats
from volumes.casting.soft.definition import LightCoverage, light_coverage
from volumes.casting.soft.emitter import emitter_of
from volumes.casting.soft.lighting import lighting_of
from volumes.casting.soft.occluders import Occluders, Part, gather_occluders
from volumes.casting.soft.samples import MOST_SAMPLES
from volumes.casting.soft.shadow import soft_shadow
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.shown import Shown
from volumes.scene.lights import has_size
from volumes.techniques.base import BoundedTerm, ShadowTerm, Technique, Workings
from volumes.techniques.conditions import only_if, under_a_sized_light
from volumes.techniques.sampled import sampled_mask
from volumes.techniques.soft.blending import blended
from volumes.techniques.stencil.optimized import Stencil

DRAFT_STRIDE = 3


@define
class SoftVolumes(Technique):
    """Soft shadow volumes: what a ray to each of `samples` places on the light would find, on any mesh.

    A `stride` above 1 makes a quicker draft, from pixels that far apart. A light with no size gets the hard
    shadows of `Stencil`.
    """

    samples: Annotated[int, (1, 1024)] = field(
        default=256, validator=arguments.whole(1, MOST_SAMPLES), metadata=only_if(under_a_sized_light)
    )
    stride: Annotated[int, (1, 8)] = field(
        default=1, kw_only=True, validator=arguments.whole(1, 8), metadata=only_if(under_a_sized_light)
    )
    can_show: ClassVar[Workings] = Workings.PENUMBRAE | Workings.LIGHT_SAMPLES

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        if not has_size(light.source):
            return Stencil().shadow(frame, light)
        emitter = emitter_of(light.source, light.position)
        stamp = frame.table.stamp(light.casters), emitter

        def work_out(shown: Shown) -> Floats:
            lighting = frame.device.keep(
                ("lighting", light.key),
                lambda: lighting_of(occluders_of(frame, light), emitter, int(self.samples)),
                stamp=(stamp, self.samples),
            )
            shadow = partial(soft_shadow, lighting, horizon_blocks=light.horizon_blocks)
            key, stride = (light.key, frame.layer_number), int(self.stride)
            return blended(frame, key, shown, lambda some: shadow(some.samples), stride)

        mask = sampled_mask(frame, light, "soft", (stamp, self.samples, self.stride), work_out)
        return BoundedTerm(mask=mask, has_horizon=True)

    def tested_triangles(self, frame: Frame, light: FrameLight) -> Bools:
        return Stencil().tested_triangles(frame, light)

    def suits_multisampling(self, frame: Frame) -> bool:
        return not any(map(has_size, frame.scene.lights)) and Stencil().suits_multisampling(frame)

    def volumes(self, frame: Frame, light: FrameLight) -> list[Volume]:
        """The hard ones, from the light's centre."""
        return Stencil().volumes(frame, light)

    def by_counting_method(self) -> dict[str, Technique]:
        return Stencil().by_counting_method()

    def without_faults(self) -> Technique:
        return Stencil().without_faults()

    def quick_draft(self) -> Technique:
        draft = copy(self)
        draft.stride = max(self.stride, DRAFT_STRIDE)
        return draft


def occluders_of(frame: Frame, light: FrameLight) -> Occluders:
    table = frame.table
    rows, patterned = (
        np.flatnonzero(light.casters & ~table.patterned),
        np.flatnonzero(light.casters & table.patterned),
    )

    def gather() -> Occluders:
        points, starts = table.placement.world_points(rows)
        _, firsts, counts = np.unique(table.entry_of[rows], return_index=True, return_counts=True)
        parts = (
            Part(
                table.placement.mesh(rows[first]).topology,
                points[starts[first] : starts[first + count]].reshape(count, -1, 3),
                tuple(table.transmittance[rows[first]].tolist()),
            )
            for first, count in zip(firsts, counts, strict=True)
        )
        return gather_occluders(parts, table.soup(patterned), tinted=bool(table.translucent[patterned].any()))

    return frame.device.keep(("occluders", light.casters.tobytes()), gather, stamp=table.stamp(light.casters))


def coverage_at(
    frame: Frame, light: FrameLight, pixel: tuple[int, int], samples: int = 256
) -> LightCoverage | None:
    """A light with a size, as the point at `pixel` (x, y from the top left) sees it, if there is one."""
    sample = frame.shown_at(pixel).samples
    if not len(sample.points):
        return None
    emitter = emitter_of(light.source, light.position)
    return light_coverage(occluders_of(frame, light), emitter, sample.lifted()[0], sample.normals[0], samples)
