"""The shadows of reference.py, made fast: plan, extrude, upload and count, each once for a whole light."""

from collections.abc import Iterator

import numpy as np
from attrs import define, evolve, field
from attrs.validators import optional

from volumes import arguments
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import timing
from volumes.geometry.aabb import aabb_around
from volumes.techniques.base import BoundedTerm, ShadowTerm, Technique
from volumes.techniques.stencil import culling
from volumes.techniques.stencil.counting import count_in_stencil
from volumes.techniques.stencil.deep_counting import TINT, count_in_floats, may_wrap, sum_logarithms
from volumes.techniques.stencil.planning import Counting, Options, plan_volumes
from volumes.techniques.stencil.volumes import volume_sets


@define
class Stencil(Technique):
    """Shadow volumes, counted in the stencil buffer.

    `method` "auto" uses z-fail for just the casters whose shadow may touch the near plane, and is always
    right. "zfail" is too, but draws more. "zpass" fails when the camera is in shadow.

    Volumes run `length` along the light, or to infinity. A `spike` tapers to a point `length` beyond the
    centre of its caster; by default, three times the caster's longest side.

    Two options break it on purpose. With `caps` off, z-fail volumes are left open. The "textbook" `rule`
    trusts the mesh to be closed and well wound, and its volumes are always infinite.
    """

    method: str = field(default="auto", validator=arguments.one_of("auto", "zpass", "zfail"))
    length: float | None = field(default=None, validator=optional(arguments.POSITIVE))
    spike: bool = field(default=False, validator=arguments.SWITCH)
    caps: bool = field(default=True, kw_only=True, validator=arguments.SWITCH)
    rule: str = field(default="exact", kw_only=True, validator=arguments.one_of("exact", "textbook"))

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        options, using, tint = self._options, frame.optimisations, {}
        with timing(frame.stats, "cpu_seconds"):
            counting = plan_volumes(options, frame, light)
            tinted = frame.table.translucent[counting.plan.rows].any()
            sets = volume_sets(options, frame, light, counting, tinted=True) if tinted else []
        if not len(counting.plan.rows):
            return ShadowTerm()
        if sets:
            tint = {"logarithms": sum_logarithms(frame, sets)}
        scissor = reached = None
        if counting.shadows is not None and options.closed and self.method != "zpass":
            if "scissor" in using:
                scissor = frame.view.scissor_rectangle(aabb_around(counting.shadows))
            if "reach" in using and options.finite:
                reached = culling.overlap_any(frame.table.bounds, counting.shadows)
        passes = self._count(frame, light, counting)
        return BoundedTerm(
            stencil=passes, glsl=TINT if tint else "", uniforms=tint, scissor=scissor, reached=reached
        )

    def volumes(self, frame: Frame, light: FrameLight) -> list[Volume]:
        options = self._options
        counting = plan_volumes(options, frame, light)
        whole = counting._replace(clipped=np.zeros_like(counting.clipped))
        sets = [
            each
            for tinted in (False, True)
            for each in volume_sets(options, frame, light, whole, tinted=tinted)
        ]
        return [volume for volumes in sets for volume in volumes.in_world(frame.view.anchor)]

    def by_counting_method(self) -> dict[str, Technique]:
        return {method: evolve(self, method=method) for method in ("zpass", "zfail")}

    def without_faults(self) -> Technique:
        return Stencil("zfail", self.length, self.spike)

    @property
    def _options(self) -> Options:
        return Options(self.method, self.length, self.spike, self.caps, self.rule)

    def _count(self, frame: Frame, light: FrameLight, counting: Counting) -> Iterator[str]:
        # Built only now, so that the driver draws the surfaces meanwhile.
        with timing(frame.stats, "cpu_seconds"):
            sets = volume_sets(self._options, frame, light, counting, tinted=False)
            deep = may_wrap(frame, light, sets)
        yield from count_in_floats(frame, sets) if deep else count_in_stencil(sets, apart=frame.stepping)
