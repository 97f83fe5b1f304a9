"""A light's shadow volumes on the graphics card: built by one kernel call, and written to one buffer."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.casting.extrusion_kernel import EDGES, FAR, NEAR, SIDES
from volumes.casting.plan import Extrusion, Plan, extrude_compiled, extrude_plainly
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.oversized import cut_to_view
from volumes.frame.stats import timing
from volumes.frame.triangles import NO_COLOR, TriangleBuffer
from volumes.gl.api import GL
from volumes.gl.state import switch
from volumes.techniques.stencil.planning import Counting, Options
from volumes.techniques.stencil.textbook import extrude_by_textbook

# A near cap must fail the depth test against a face in its plane, though the driver rounds their corners.
# (Slope, depth steps), as glPolygonOffset takes them.
CAP_OFFSET = 1 / 64, 4
DARKEST = 1e-6  # a transmittance of 0 has no logarithm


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
        self, frame: Frame, buffer: TriangleBuffer, extrusion: Extrusion, rows: Ints, kinds: Ints
    ) -> None:
        self._frame, self._buffer, self.extrusion, self.rows = frame, buffer, extrusion, rows
        self._first_zfail, self._first_opaque = np.searchsorted(kinds, [1, 2]).tolist()
        self.has_zpass, self.has_zfail = self._first_zfail > 0, self._first_zfail < len(rows)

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
            parts = [self.extrusion.part(part, first, stop) for part in (NEAR, SIDES, FAR)]
            vertices = np.concatenate(parts, dtype=float).reshape(-1, 4)
            vertices[:, :3] += vertices[:, 3:] * origin
            faces = np.arange(len(vertices)).reshape(-1, 3)
            near_cap, sides, far_cap = np.split(faces, np.cumsum([len(parts[0]), len(parts[1])]))
            edges = self.extrusion.part(EDGES, first, stop) + origin
            if len(faces):
                yield CountedVolume(vertices, faces, near_cap, sides, far_cap, method, edges)

    def _draw(self, part: int, first: int, stop: int) -> None:
        start, end = self.extrusion.starts[part, [first, stop]].tolist()
        if end > start:
            switch(GL.GL_POLYGON_OFFSET_FILL, part == NEAR)
            GL.glPolygonOffset(*CAP_OFFSET)
            self._frame.stats.shadow_triangles += self._buffer.draw(start, end)


def volume_sets(
    options: Options, frame: Frame, light: FrameLight, counting: Counting, *, tinted: bool
) -> list[VolumeSet]:
    """Those of the opaque casters, or of the `tinted` ones.

    Casters that have never moved have a set of their own, which a still light keeps.
    """
    table, stats, rows = frame.table, frame.stats, counting.plan.rows
    kinds = counting.zfail * (1 + counting.opaque)
    groups = np.where(counting.clipped, 2, table.placement.moved_at[rows] > 0)
    groups[table.translucent[rows] != tinted] = -1
    sets = []
    for group in set(groups.tolist()) - {-1}:
        chosen = np.flatnonzero(groups == group)
        chosen = chosen[np.argsort(kinds[chosen], kind="stable")]
        key = "volumes", light.key, options, tinted, group
        plan = counting.plan.only(chosen)
        buffer, extrusion = _uploaded(options, frame, light, plan, key, clipped=group == 2, tinted=tinted)
        sets.append(VolumeSet(frame, buffer, extrusion, plan.rows, kinds[chosen]))
        stats.silhouette_edges += len(extrusion.edges)
        stats.zfail_casters += int(np.count_nonzero(kinds[chosen]))
        stats.zpass_casters += int(np.count_nonzero(kinds[chosen] == 0))
    return sets


def _uploaded(
    options: Options,
    frame: Frame,
    light: FrameLight,
    plan: Plan,
    key: Hashable,
    *,
    clipped: bool,
    tinted: bool,
) -> tuple[TriangleBuffer, Extrusion]:
    device, table, view, stats = frame.device, frame.table, frame.view, frame.stats
    buffer = device.keep((key, "buffer"), lambda: TriangleBuffer(device))
    extrude = extrude_compiled if "tuned" in frame.optimisations else extrude_plainly
    tints = table.transmittance[plan.rows] if tinted else np.empty(0)

    def build() -> Extrusion:
        dtype = np.float64 if clipped else np.float32
        if options.rule == "textbook":
            extrusion = extrude_by_textbook(table, plan, light.position, view.anchor, dtype)
        else:
            extrusion = extrude(table.placement, plan, light.position, view.anchor, dtype)
        stats.silhouette_seconds += extrusion.silhouette_seconds
        stats.extrusion_seconds += extrusion.extrusion_seconds
        with timing(stats, "upload_seconds"):
            if clipped:
                extrusion = _cut_to_view(extrusion, frame, light)
            counts = np.diff(extrusion.starts[:EDGES]).ravel()
            logs = np.tile(np.log(tints.clip(DARKEST)), (3, 1)).repeat(counts, axis=0) if tinted else None
            buffer.write(extrusion.triangles, None if clipped else view.anchor, logs)
        return extrusion

    numbers = [array.tobytes() for array in (*plan, light.position, view.anchor, tints)]
    stamp = table.placement.stamp(plan.rows), numbers, extrude, clipped and view, buffer
    return buffer, device.keep(key, build, stamp=stamp if "reuse" in frame.optimisations else object())


def _cut_to_view(extrusion: Extrusion, frame: Frame, light: FrameLight) -> Extrusion:
    view = frame.view
    from_eye = extrusion.triangles + extrusion.triangles[..., 3:] * (*(view.anchor - view.eye), 0)
    triangles, sources = cut_to_view(from_eye, view, light.seen_from(view.eye), frame.reach)
    order = np.argsort(sources, kind="stable")
    starts = np.vstack([np.searchsorted(sources[order], extrusion.starts[:EDGES]), extrusion.starts[EDGES]])
    return replace(extrusion, triangles=triangles[order], starts=starts)
