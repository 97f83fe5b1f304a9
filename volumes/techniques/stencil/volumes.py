"""A light's shadow volumes on the graphics card: built by one kernel call, and written to one buffer."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats
from volumes.casting.extrusion.outlines import EDGES, FAR, NEAR, SIDES
from volumes.casting.extrusion.triangles import Extrusion, extrude_all
from volumes.casting.opacity import DARKEST
from volumes.casting.plan import Counting, VolumePlan
from volumes.casting.volume import Volume, loose_volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import timing
from volumes.frame.triangles import NO_COLOR, TriangleBuffer
from volumes.gl.api import GL
from volumes.gl.state import switch
from volumes.techniques.stencil.textbook import extrude_by_textbook

STILL, MOVED, CUT, LEFT_OUT = range(4)  # the groups of `volume_sets`


@dataclass(eq=False)
class CountedVolume(Volume):
    """Volumes as they are drawn, for the overlays: by which `method`, and from which silhouette `edges`."""

    method: str
    edges: Floats  # (e, 2, 3)


class VolumeSet:
    """Volumes in one buffer, sorted so that each way of drawing them takes one range of each part.

    The z-pass ones come first, then the z-fail ones of casters that rays pass through, then the rest.
    """

    def __init__(
        self, frame: Frame, buffer: TriangleBuffer, extrusion: Extrusion, plan: VolumePlan, bounds: Floats
    ) -> None:
        self.bounds = bounds  # of each caster
        self._frame, self._buffer, self.extrusion, self.plan = frame, buffer, extrusion, plan
        self._first_zfail, self._first_opaque = np.searchsorted(
            plan.counting, [Counting.ZFAIL, Counting.ZFAIL_OPAQUE]
        ).tolist()
        self.has_zpass, self.has_zfail = self._first_zfail > 0, self._first_zfail < len(plan.rows)

    def draw_zpass(self, fragment: str = NO_COLOR, *uniforms: Mapping[str, Any]) -> None:
        if self.has_zpass:
            self._buffer.use(self._frame.view, fragment, *uniforms)
            for part in SIDES, FAR, NEAR:
                self._draw(part, 0, self._first_zfail)

    def draw_zfail(self, fragment: str = NO_COLOR, *uniforms: Mapping[str, Any]) -> None:
        if self.has_zfail:
            self._buffer.use(self._frame.view, fragment, *uniforms)
            switch(GL.GL_DEPTH_CLAMP, self._frame.view.orthographic)  # its far plane must cut nothing
            self._draw(SIDES, self._first_zfail, -1)
            self._draw(FAR, self._first_zfail, -1)
            self._draw(NEAR, self._first_zfail, self._first_opaque)
            # An opaque caster's near cap is never in front of what is seen, so it gets the greatest depth.
            GL.glDisable(GL.GL_DEPTH_CLAMP)
            GL.glDepthRange(1, 1)
            self._draw(NEAR, self._first_opaque, -1)
            GL.glDepthRange(0, 1)

    def in_world(self, origin: Floats) -> Iterator[CountedVolume]:
        for method, first, stop in ("zpass", 0, self._first_zfail), ("zfail", self._first_zfail, -1):
            volume = loose_volume(*(self.extrusion.part(part, first, stop) for part in (NEAR, SIDES, FAR)))
            volume.vertices[:, :3] += volume.vertices[:, 3:] * origin
            edges = self.extrusion.part(EDGES, first, stop) + origin
            if len(volume.faces):
                yield CountedVolume(**vars(volume), method=method, edges=edges)

    def _draw(self, part: int, first: int, stop: int) -> None:
        start, end = self.extrusion.starts[part, [first, stop]].tolist()
        if end > start:
            # A near cap must fail the depth test against a face in its plane. The least offset that does so
            # keeps the shadow in a thin gap.
            switch(GL.GL_POLYGON_OFFSET_FILL, part == NEAR)
            GL.glPolygonOffset(self._frame.device.snap, 4)
            self._frame.stats.shadow_triangles += self._buffer.draw(start, end)


class Variant(NamedTuple):
    """Tells the volumes of two `Stencil`s in one frame apart."""

    textbook: bool
    options: Hashable


def volume_sets(
    frame: Frame, light: FrameLight, plan: VolumePlan, variant: Variant, *, tinted: bool
) -> list[VolumeSet]:
    """Those of the opaque casters, or of the `tinted` ones.

    Casters that have never moved have a set of their own, which a still light keeps. So have the volumes that
    are cut to the view.
    """
    table, stats = frame.table, frame.stats
    groups = np.where(plan.in_float64, CUT, np.where(table.placement.moved_at[plan.rows] > 0, MOVED, STILL))
    groups[table.translucent[plan.rows] != tinted] = LEFT_OUT
    sets = []
    for group in set(groups.tolist()) - {LEFT_OUT}:
        chosen = np.flatnonzero(groups == group)
        own = plan.only(chosen[np.argsort(plan.counting[chosen], kind="stable")])
        key = "volumes", light.key, variant, tinted, group
        buffer, extrusion = _uploaded(frame, light, own, key, textbook=variant.textbook, tinted=tinted)
        sets.append(VolumeSet(frame, buffer, extrusion, own, table.bounds[own.rows]))
        zpass = int(np.count_nonzero(own.counting == Counting.ZPASS))
        stats.silhouette_edges += len(extrusion.edges)
        stats.zpass_casters += zpass
        stats.zfail_casters += len(chosen) - zpass
    return sets


def _uploaded(
    frame: Frame, light: FrameLight, plan: VolumePlan, key: Hashable, *, textbook: bool, tinted: bool
) -> tuple[TriangleBuffer, Extrusion]:
    device, table, view, stats = frame.device, frame.table, frame.view, frame.stats
    buffer = device.keep((key, "buffer"), lambda: TriangleBuffer(device))
    tuned, cut = "tuned" in frame.optimisations, bool(plan.in_float64[0])
    tints = table.transmittance[plan.rows] if tinted else np.empty(0)

    def build() -> Extrusion:
        if textbook:
            extrusion = extrude_by_textbook(table, plan, light.position, view.anchor)
        else:
            extrusion = extrude_all(table.placement, plan, light.position, view.anchor, tuned=tuned)
        stats.silhouette_seconds += extrusion.silhouette_seconds
        stats.extrusion_seconds += extrusion.extrusion_seconds
        with timing(stats, "upload_seconds"):
            if cut:
                extrusion = extrusion.cut_to(view, light.position, frame.reach)
            counts = np.diff(extrusion.starts[:EDGES]).ravel()
            logs = np.tile(np.log(tints.clip(DARKEST)), (3, 1)).repeat(counts, axis=0) if tinted else None
            buffer.write(extrusion.triangles, None if cut else view.anchor, logs)
        return extrusion

    numbers = [array.tobytes() for array in (light.position, view.anchor, tints)]
    stamp = table.placement.stamp(plan.rows), plan.stamp(), numbers, tuned, cut and frame.culling.view, buffer
    return buffer, device.keep(key, build, stamp=stamp if "reuse" in frame.optimisations else object())
