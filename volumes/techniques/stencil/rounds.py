"""An optimisation for scenes of many parts: count in rounds, and let each round spare the next.

The parts with the widest shadows go first. After each round, the pixels whose count is still 0 are the only
ones that matter. A part that has none of them in its shadow is left out, and any other is cut short just past
the last. So a part in the shadow of a wall costs nothing, nor does one whose shadow is out of sight
(after Lloyd, Wendt, Govindaraju and Manocha, "CC Shadow Volumes", 2004).
"""

from collections.abc import Iterator, Sequence

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.extrusion.components import (
    ComponentVolumes,
    by_zpass,
    components_of,
    ended,
    split,
    with_own_layers,
)
from volumes.casting.extrusion.outlines import SIDES
from volumes.casting.extrusion.triangles import extrude_outlines
from volumes.casting.far_ends import Kind
from volumes.casting.lit_map import Footprints, LitMap
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.triangles import TriangleBuffer
from volumes.geometry.aabb import aabb_around
from volumes.gl.targets import FAR_DEPTH, Target
from volumes.techniques.bounds import receivers_of
from volumes.techniques.stencil.volumes import VolumeSet

ROUNDS = 0.1, 0.4  # the share of all sides that is done after each round but the last
# Work is measured in the time that a software driver takes for one pixel along the edge of a triangle.
PER_AREA, PER_TRIANGLE = 1 / 8, 30
PER_PIXEL, PER_SIDE, PYTHON = 2, 15, 200_000  # of the rounds themselves
# They are tried where the volumes are this many times their work. A graphics card fills so fast that reading
# its depth back is hardly ever worth the wait.
LEAST_RATIO, LEAST_RATIO_ON_CARD = 3, 150
REST = 60  # frames, before rounds that did not pay are tried again
SHORTER = 0.7  # a new end needs a cap, so it must cut a volume to this share of its length


class Judge:
    """Decides, from frame to frame, whether one light's volumes are counted in rounds."""

    def __init__(self) -> None:
        self._rest, self._own_work, self._whole_work = 0, 0.0, 0.0

    def may_pay(self, frame: Frame, sets: Sequence[VolumeSet]) -> bool:
        self._rest = max(self._rest - 1, 0)
        if self._rest:
            return False
        sides = sum(len(volumes.extrusion.part(SIDES)) for volumes in sets)
        self._own_work = PER_PIXEL * frame.size[0] * frame.size[1] + PER_SIDE * sides + PYTHON
        least = (LEAST_RATIO if frame.device.is_software else LEAST_RATIO_ON_CARD) * self._own_work
        if sides * sum(frame.size) <= least:
            return False
        self._whole_work = _work(frame, sets)
        return self._whole_work > least

    def review(self, frame: Frame, trimmed: Sequence[VolumeSet]) -> None:
        """After rounds that `may_pay`. Casters that stand apart on an open floor gain nothing."""
        if self._whole_work - _work(frame, trimmed) < self._own_work:
            self._rest = REST


def _work(frame: Frame, sets: Sequence[VolumeSet]) -> float:
    """Of drawing them, judged by a few. A long thin triangle costs by its length more than by its area."""
    view, work = frame.view, 0.0
    for triangles in (volumes.extrusion.triangles for volumes in sets if len(volumes.extrusion.triangles)):
        some = triangles[:: (len(triangles) // 400) | 1].astype(float)
        clip = (some + some[..., 3:] * (*(view.anchor - view.eye), 0)) @ view.to_clip.T
        a, b, c = ((clip[..., :2] / clip[..., 3:].clip(1e-30)).clip(-1, 1) * view.size / 2).swapaxes(0, 1)
        (x1, y1), (x2, y2) = (b - a).T, (c - a).T
        lengths = (np.maximum(np.maximum(a, b), c) - np.minimum(np.minimum(a, b), c)).sum(axis=1)
        work += len(triangles) * np.mean(PER_TRIANGLE + lengths + PER_AREA * abs(x1 * y2 - x2 * y1) / 2)
    return work


def in_rounds(
    frame: Frame, light: FrameLight, sets: Sequence[VolumeSet], target: Target, *, zpass: bool, deep: bool
) -> Iterator[list[VolumeSet]]:
    """What is left of the `sets` for each round. The caller must count one into `target` before the next.

    With `zpass`, a part is counted that way if it can be. If `deep`, each gets its own bound on its layers.
    """
    parts = [_by_component(frame, light, volumes, zpass=zpass) for volumes in sets]
    lit = LitMap(light.position, aabb_around(np.concatenate([each.bounds for each in parts])))
    footprints = [lit.footprints_of(frame.table.placement, each) for each in parts]
    longest, to_world = receivers_of(frame, light).longest, _to_world(frame)
    turns = [_turns(*pair) for pair in zip(parts, footprints, strict=True)]
    for number in range(len(ROUNDS) + 1):
        pixels = target.read_depth_and_stencil()
        lit.fill(pixels, to_world, FAR_DEPTH)
        left = [
            _trimmed(frame, lit, longest, each.only(own[number]), footprint.only(own[number]))
            for each, footprint, own in zip(parts, footprints, turns, strict=True)
        ]
        left = [each for each in left if len(each.bounds)]
        if deep:
            left = [with_own_layers(frame.table.placement, each, light.position) for each in left]
        built = [_built(frame, light, each, (number, i)) for i, each in enumerate(left)]
        yield built


def _by_component(frame: Frame, light: FrameLight, volumes: VolumeSet, *, zpass: bool) -> ComponentVolumes:
    placement, plan, outlines = frame.table.placement, volumes.plan, volumes.extrusion.outlines
    assert outlines is not None
    components = frame.device.keep(
        ("components", plan.rows.tobytes()),
        lambda: components_of(placement, plan.rows),
        stamp=placement.stamp(plan.rows),
    )
    parts = split(plan, outlines, components)
    return by_zpass(parts, light.position, frame.view) if zpass else parts


def _turns(parts: ComponentVolumes, footprints: Footprints) -> list[Ints]:
    """The parts of each round. Those with the widest shadows come first."""
    sides = parts.outlines.measures.lengths[SIDES]
    order = np.argsort(np.where(footprints.narrow, -footprints.areas, -np.inf), kind="stable")
    return np.split(order, np.searchsorted(sides[order].cumsum(), np.multiply(ROUNDS, sides.sum())))


def _trimmed(
    frame: Frame, lit: LitMap, longest: float, parts: ComponentVolumes, footprints: Footprints
) -> ComponentVolumes:
    # A volume ends behind the last pixel by more than the depth buffer's error, and the rasteriser's.
    view, last = frame.view, lit.farthest_in(footprints)
    pixel = view.pixel_width * (1 if view.orthographic else view.farthest)
    last += 32 * view.depth_step(view.farthest) + pixel
    # It also ends behind all of its caster. Or else it would count -1 up to there, and undo another's shadow.
    planes = lit.planes_at(parts.bounds, np.maximum(last, footprints.farthest + pixel))
    kept = np.flatnonzero(~footprints.narrow | (last > footprints.nearest))
    shorter = footprints.narrow & (last - footprints.nearest < longest) & _cut_enough(parts, planes)
    return ended(parts, shorter, planes).only(kept[np.argsort(parts.plan.counting[kept], kind="stable")])


def _cut_enough(parts: ComponentVolumes, planes: Floats) -> Bools:
    """Whether each plane is much nearer than the old far end, along the middle of the shadow."""
    old, middles = parts.plan.ends.planes, np.column_stack([parts.bounds.mean(axis=1), np.ones(len(planes))])
    slopes = np.vecdot(old[:, :3], planes[:, :3])
    nearer = np.vecdot(planes, middles) * slopes < SHORTER * np.vecdot(old, middles)
    return np.asarray(nearer | (parts.plan.ends.kinds == Kind.INFINITE))


def _built(frame: Frame, light: FrameLight, parts: ComponentVolumes, key: tuple[int, int]) -> VolumeSet:
    buffer = frame.device.keep(("round", key), lambda: TriangleBuffer(frame.device))
    extrusion = extrude_outlines(
        frame.table.placement, parts.plan, parts.outlines, light.position, frame.view.anchor
    )
    buffer.write(extrusion.triangles, frame.view.anchor)
    return VolumeSet(frame, buffer, extrusion, parts.plan, parts.bounds)


def _to_world(frame: Frame) -> Floats:
    """From (column, line, stored depth, 1) to a homogeneous point."""
    view, to_clip = frame.view, np.eye(4)
    to_clip[:3, :3] = np.diag(2 / np.array([*view.size, FAR_DEPTH]))
    to_clip[:3, 3] = *(1 / np.array(view.size) - 1), -1
    from_eye = np.linalg.solve(view.to_clip, to_clip)
    return np.asarray(from_eye + np.outer((*view.eye, 0), from_eye[3]))
