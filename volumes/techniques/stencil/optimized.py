"""The shadows of reference.py, made fast: plan, extrude, upload and count, each once for a whole light."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from attrs import define, evolve, field
from attrs.validators import optional

from volumes import arguments
from volumes.arrays import Bools, Float32s, Floats, Ints
from volumes.casting.far_ends import Kind, cut_lengths, kind_of
from volumes.casting.haze.rays import Rays
from volumes.casting.plan import Options, Surfaces, VolumePlan, plan_volumes
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around
from volumes.techniques.base import BoundedTerm, ShadowTerm, Technique
from volumes.techniques.bounds import receivers_of
from volumes.techniques.conditions import only_if, option_is
from volumes.techniques.haze.volumes import between_volumes
from volumes.techniques.per_triangle import per_triangle_term
from volumes.techniques.stencil.counting import count_in_stencil, make_counts_one
from volumes.techniques.stencil.deep_counting import TINT, count_in_floats, may_wrap, sum_logarithms
from volumes.techniques.stencil.rounds import Judge, in_rounds
from volumes.techniques.stencil.volumes import Variant, VolumeSet, volume_sets

MANY_TRIANGLES = 50_000
MOST_PAIRS = 1_000_000


@define
class Stencil(Technique):
    """Shadow volumes, counted in the stencil buffer.

    `method` "auto" uses z-fail for just the casters whose shadow may touch the near plane, and is always
    right. "zfail" is too, but draws more. "zpass" fails when the camera is in shadow.

    Volumes run `length` along the light, or to infinity. A `spike` tapers to a point `length` beyond the
    centre of its caster; by default, three times the caster's longest side.

    Casters with holes or patterns, such as leaves and stained glass, are handed to `PerTriangleVolumes`.

    Two options break it on purpose. With `caps` off, z-fail volumes are left open. The "textbook" `rule`
    trusts the mesh to be closed and well wound, and its volumes are always infinite.
    """

    method: Literal["auto", "zpass", "zfail"] = field(default="auto", validator=arguments.in_literal)
    length: float | None = field(
        default=None, validator=optional(arguments.POSITIVE), metadata=only_if(option_is("rule", "exact"))
    )
    spike: bool = field(
        default=False, validator=arguments.SWITCH, metadata=only_if(option_is("rule", "exact"))
    )
    caps: bool = field(
        default=True,
        kw_only=True,
        validator=arguments.SWITCH,
        metadata=only_if(option_is("method", "auto", "zfail")),
    )
    rule: Literal["exact", "textbook"] = field(default="exact", kw_only=True, validator=arguments.in_literal)
    can_follow_shading: ClassVar[bool] = True

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        using, handed_over = frame.optimisations, self.tested_triangles(frame, light)
        term = BoundedTerm()
        if handed_over.any():
            term = per_triangle_term(frame, light, handed_over, self)
        plan = self._planned(frame, light, light.casters & ~handed_over)
        tinted = frame.table.translucent[plan.rows].any()
        sets = volume_sets(frame, light, plan, self._variant, tinted=True) if tinted else []
        if not len(plan.rows):
            return term
        tint = {"logarithms": sum_logarithms(frame, sets)} if sets else {}
        scissor = reached = None
        if self._is_right and np.isfinite(shadows := plan.ends.shadows).all():
            if "scissor" in using:
                scissor = frame.view.scissor_rectangle(aabb_around(shadows))
                scissor = scissor if term.scissor is None else aabb_around([scissor, term.scissor])
            if "reach" in using and term.mask is None and self.far_end != Kind.INFINITE:
                reached = _overlap_any(frame.table.bounds, shadows)
        return BoundedTerm(
            stencil=self._count(frame, light, plan),
            mask=term.mask,
            glsl=TINT if tint else "",
            uniforms=tint,
            scissor=scissor,
            reached=reached,
        )

    def volumes(self, frame: Frame, light: FrameLight) -> list[Volume]:
        plan = self._planned(frame, light, light.casters & ~self.tested_triangles(frame, light))
        sets = frame.trimmed.get((self._variant, light.key))
        if sets is not None:
            plan = plan.only(plan.in_float64 | frame.table.translucent[plan.rows])
        plan.in_float64[:] = False  # they are shown whole
        sets = list(sets or ())
        for tinted in False, True:
            sets += volume_sets(frame, light, plan, self._variant, tinted=tinted)
        return [volume for volumes in sets for volume in volumes.in_world(frame.view.anchor)]

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        """The faults of z-pass, open volumes and the textbook's rule show on surfaces only."""
        return between_volumes(frame, light, rays, Options(self._kind, self.length))

    def tested_triangles(self, frame: Frame, light: FrameLight) -> Bools:
        """A count cannot tell which texel the light crosses. And each layer of glass would need its own."""
        patterned = light.casters & frame.table.patterned
        if self._is_exact and (frame.is_glass or _is_faster_to_test_all(frame, light.casters, patterned)):
            return light.casters
        return patterned

    def tested_lengths(self, frame: Frame, light: FrameLight, rows: Ints) -> Floats:
        return cut_lengths(self._kind, self.length, frame.table.placement, rows, light.position)

    def suits_multisampling(self, frame: Frame) -> bool:
        table = frame.table
        return not (table.patterned | table.casts & table.translucent).any()

    def by_counting_method(self) -> dict[str, Technique]:
        return {method: evolve(self, method=method) for method in ("zpass", "zfail")}

    def without_faults(self) -> Technique:
        return evolve(self, method="zfail", caps=True, rule="exact")

    @property
    def far_end(self) -> Kind:
        """A subclass may name any other kind."""
        return kind_of(self.length, self.spike)

    @property
    def _kind(self) -> Kind:
        """The far end that is built. The textbook's volumes are always infinite."""
        return self.far_end if self.rule == "exact" else Kind.INFINITE

    @property
    def _is_sound(self) -> bool:
        """If the volumes are not, their faults can show anywhere."""
        return self.caps and self.rule == "exact"

    @property
    def _is_right(self) -> bool:
        """Wherever the camera is."""
        return self._is_sound and self.method != "zpass"

    @property
    def _is_exact(self) -> bool:
        """Its shadows are the true ones, so any exact method may stand in."""
        return self._is_right and self.far_end == Kind.INFINITE

    @property
    def _variant(self) -> Variant:
        return Variant(self.rule == "textbook", (self.method, self.length, self.far_end, self.caps))

    def _planned(self, frame: Frame, light: FrameLight, casters: Bools) -> VolumePlan:
        culling, using = frame.culling, frame.optimisations
        if "cull" in using:
            casters = casters & culling.shadow_in_view(light.position)
        options = Options(self._kind, self.length, self.method, self.caps, fans="fans" in using)
        if self._kind == Kind.INFINITE and self._is_sound and "clamp" in using and light.receivers.any():
            options = options._replace(far_end=Kind.CLAMPED, receivers=receivers_of(frame, light))
        outside = culling.stops_rays & culling.from_outside & ("outside" in using)
        surfaces = Surfaces(culling.in_view, culling.stops_rays, outside)
        return plan_volumes(
            frame.table, np.flatnonzero(casters), light.position, options, surfaces, frame.view
        )

    def _count(self, frame: Frame, light: FrameLight, plan: VolumePlan) -> Iterator[str]:
        # Built only now, so that the driver draws the surfaces meanwhile.
        sets = volume_sets(frame, light, plan, self._variant, tinted=False)
        deep = may_wrap(frame, light, sets)
        target, cut = frame.stencil_target, [volumes for volumes in sets if volumes.plan.in_float64[0]]
        others = [volumes for volumes in sets if volumes not in cut]
        can_trim = self._is_exact and "components" in frame.optimisations and light.receivers.any()
        judge = frame.device.keep(("rounds", light.key, frame.size), Judge)
        if not (can_trim and target and target.samples == 1 and judge.may_pay(frame, others)):
            yield from _counted(frame, sets, deep=deep)
            return

        trimmed: list[VolumeSet] = []
        frame.trimmed[self._variant, light.key] = trimmed
        yield from _counted(frame, cut, deep=deep and may_wrap(frame, light, cut))
        for some in in_rounds(frame, light, others, target, zpass=self.method == "auto", deep=deep):
            if deep and (cut or trimmed):
                make_counts_one(frame.device)
            trimmed += some
            yield from _counted(frame, some, deep=deep and may_wrap(frame, light, some))
        judge.review(frame, trimmed)


def _counted(frame: Frame, sets: list[VolumeSet], *, deep: bool) -> Iterator[str]:
    return count_in_floats(frame, sets) if deep else count_in_stencil(sets, apart=frame.stepping)


def _is_faster_to_test_all(frame: Frame, casters: Bools, patterned: Bools) -> bool:
    """Leaves need the view samples anyway. To test more triangles too is faster than to count them."""
    if not (patterned.any() and "handover" in frame.optimisations and frame.device.is_software):
        return False
    return bool(frame.table.placement.table.face_counts[casters & ~patterned].sum() > MANY_TRIANGLES)


def _overlap_any(bounds: Floats, others: Floats) -> Bools:
    if len(bounds) * len(others) > MOST_PAIRS:
        others = aabb_around(others)[None]
    meets: Bools = (bounds[:, None, 0] <= others[:, 1]) & (others[:, 0] <= bounds[:, None, 1])
    return np.asarray(np.any(meets.all(axis=2), axis=1))
