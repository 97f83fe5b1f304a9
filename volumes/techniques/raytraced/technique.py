"""One ray from the eye to find the surface, and more from there to the light."""

from typing import Annotated, ClassVar

import numpy as np
from attrs import define, field

from volumes import arguments
from volumes.arrays import Bools, Floats
from volumes.casting.soft.emitter import emitter_of
from volumes.casting.soft.samples import MOST_SAMPLES
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import timing
from volumes.gl.textures import Image, image_of
from volumes.scene.lights import has_size
from volumes.techniques.base import BoundedTerm, ShadowTerm, Technique
from volumes.techniques.raytraced.sampling import sampled_shares
from volumes.techniques.raytraced.tracer import Tracer

LIFT = 1e-7  # of the casters' size: a shadow ray starts this far off its surface


@define
class RayTraced(Technique):
    """Shadows traced on the processor by Embree.

    Each pixel sends one ray to a light with no size, and `samples` rays to a light that has one.
    """

    samples: Annotated[int, (1, 1024)] = field(default=256, validator=arguments.whole(1, MOST_SAMPLES))
    uses_stand_ins: ClassVar[bool] = False

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        seen = frame.surfaces_stamp
        emitter = emitter_of(light.source, light.position) if has_size(light.source) else None

        def trace() -> Image:
            key = "surfaces", frame.size, frame.layer_number
            hit, points, normals = frame.device.keep(key, lambda: surfaces_of(frame), stamp=seen)
            tracer, arrives = tracer_of(frame, light.casters), np.ones((len(hit), 3), np.float32)
            if emitter:
                arrives[hit] = sampled_shares(tracer, emitter, points, normals, int(self.samples))
            else:
                starts, w = points + LIFT * tracer.size * normals, light.position[3]
                centre = light.position[:3]
                arrives[hit] = (
                    tracer.from_lamp(starts, centre)
                    if w
                    else tracer.transmittance(starts, centre + 0 * starts, w)
                )
            return image_of(frame.device, arrives.reshape(*frame.size[::-1], 3), "mask")

        with timing(frame.stats, "cpu_seconds"):
            stamp = seen, frame.table.stamp(light.casters), light.position.tobytes(), emitter, self.samples
            mask = frame.device.keep(("traced", light.key, frame.size), trace, stamp=stamp)
        return BoundedTerm(mask=mask, has_horizon=emitter is not None)


def tracer_of(frame: Frame, rows: Bools) -> Tracer:
    table = frame.table
    stamp = table.stamp(rows), table.double_sided.tobytes()
    return frame.device.keep(
        ("tracer", rows.tobytes()), lambda: Tracer(table, np.flatnonzero(rows)), stamp=stamp
    )


def surfaces_of(frame: Frame) -> tuple[Bools, Floats, Floats]:
    """Which pixels show a surface, and for those its position and normal."""
    starts, steps = (rays.reshape(-1, 3) for rays in frame.view.camera.rays(frame.size))
    distances, normals = tracer_of(frame, frame.layer).first_seen(starts, steps)
    hit = np.isfinite(distances)
    return hit, starts[hit] + distances[hit, None] * steps[hit], normals[hit]
