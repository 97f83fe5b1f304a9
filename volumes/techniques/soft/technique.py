"""Soft shadows from silhouette edges, worked out on the processor and handed over as a mask."""

from copy import copy
from typing import Annotated, ClassVar

import numpy as np
from attrs import define, field

from volumes import arguments
from volumes.casting.soft.definition import LightCoverage, light_coverage
from volumes.casting.soft.emitter import emitter_of
from volumes.casting.soft.occluders import Occluders, Part, gather_occluders
from volumes.casting.soft.samples import MOST_SAMPLES
from volumes.casting.soft.shadow import soft_shadow
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import timing
from volumes.gl.api import GL
from volumes.gl.textures import Image
from volumes.scene.lights import has_size
from volumes.techniques.base import BoundedTerm, ShadowTerm, Technique, Workings
from volumes.techniques.soft.receivers import receivers_of
from volumes.techniques.stencil.optimized import Stencil

DRAFT_STRIDE = 3


@define
class SoftVolumes(Technique):
    """Soft shadow volumes: what a ray to each of `samples` places on the light would find, on any mesh.

    A `stride` above 1 makes a quicker draft, from pixels that far apart. A light with no size gets the hard
    shadows of `Stencil`.
    """

    samples: Annotated[int, (1, 1024)] = field(default=256, validator=arguments.whole(1, MOST_SAMPLES))
    stride: Annotated[int, (1, 8)] = field(default=1, kw_only=True, validator=arguments.whole(1, 8))
    can_show: ClassVar[Workings] = Workings.PENUMBRAE | Workings.LIGHT_SAMPLES

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        if not has_size(light.source):
            return Stencil().shadow(frame, light)
        emitter, key = emitter_of(light.source, light.position), ("soft shadow", light.key, frame.size)

        def work_out() -> Image:
            receivers = receivers_of(frame)
            with timing(frame.stats, "cpu_seconds"):
                given = occluders_of(frame, light), emitter, receivers.points, receivers.normals
                wanted = receivers.shaded_by(frame, light)
                shares = soft_shadow(*given, int(self.samples), stride=int(self.stride), wanted=wanted)
                layout = GL.GL_R32F if shares.shape[2] == 1 else GL.GL_RGB32F
                mask: Image | None = frame.device.kept(key)
                if mask is None or mask.internal != layout:
                    mask = Image(frame.device, frame.size, layout)
                    if layout == GL.GL_R32F:
                        mask.show_as_grey()
                mask.write(shares)
            return mask

        reach = None if light.reach is None else light.reach.tobytes()
        shaded = frame.surfaces_stamp, light.receivers.tobytes(), reach
        stamp = shaded, frame.table.stamp(light.casters), emitter, self.samples, self.stride
        return BoundedTerm(mask=frame.device.keep(key, work_out, stamp=stamp), has_horizon=True)

    def volumes(self, frame: Frame, light: FrameLight) -> list[Volume]:
        """The hard ones, from the light's centre."""
        return Stencil().volumes(frame, light)

    def quick_draft(self) -> Technique:
        draft = copy(self)
        draft.stride = max(self.stride, DRAFT_STRIDE)
        return draft


def occluders_of(frame: Frame, light: FrameLight) -> Occluders:
    table, rows = frame.table, np.flatnonzero(light.casters)

    def gather() -> Occluders:
        points, starts = table.placement.world_points(rows)
        _, firsts, counts = np.unique(table.entry_of[rows], return_index=True, return_counts=True)
        return gather_occluders(
            Part(
                table.placement.mesh(rows[first]).topology,
                points[starts[first] : starts[first + count]].reshape(count, -1, 3),
                tuple(table.transmittance[rows[first]].tolist()),
            )
            for first, count in zip(firsts, counts, strict=True)
        )

    return frame.device.keep(("occluders", rows.tobytes()), gather, stamp=table.stamp(light.casters))


def coverage_at(
    frame: Frame, light: FrameLight, pixel: tuple[int, int], samples: int = 256
) -> LightCoverage | None:
    """A light with a size, as the point at `pixel` (x, y from the top left) sees it, if there is one."""
    receivers, place = receivers_of(frame), (frame.size[1] - 1 - pixel[1], pixel[0])
    if receivers.instances[place] < 0:
        return None
    emitter = emitter_of(light.source, light.position)
    return light_coverage(
        occluders_of(frame, light), emitter, receivers.points[place], receivers.normals[place], samples
    )
