"""The scene cut by the plane that holds one ray and the light. In that plane, shadows are a 2D problem."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from volumes.arrays import Floats, Ints
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.transforms import unit
from volumes.render.overlays.pixel import Crossing, Ray, crossings_of, just_before, pierced
from volumes.techniques.base import Technique

FAR = 1e3  # times the scene's reach: where points at infinity are drawn


@frozen(eq=False, kw_only=True)
class Slice:
    """Points are (right, up) in the plane, from the start of the ray. Segments are (n, 2, 2)."""

    ray: Ray
    step: Floats  # of the ray
    surface: float  # in steps, or infinity
    before: list[Crossing]
    behind: list[Crossing]
    light: Floats  # (right, up, w)
    surfaces: Floats
    walls: Floats  # the volumes that are counted
    shadows: Floats  # the same with none of the technique's faults, so they are closed


def slice_along(frame: Frame, technique: Technique, light: FrameLight, ray: Ray) -> Slice:
    source = light.seen_from(ray.start)
    normal = np.cross(ray.step, source[:3])
    if np.linalg.norm(normal) < 1e-6 * np.linalg.norm(source[:3]):  # any plane holds a light on the ray
        normal = np.cross(ray.step, frame.view.axes[1])
    normal = unit(normal)
    upright = np.array([0, 1.0, 0]) if abs(normal[1]) < 0.999 else source[:3] + frame.view.axes[0]
    right = unit(np.cross(upright, normal))
    axes = np.array([right if right @ ray.step >= 0 else -right, np.cross(normal, right), normal])

    def cut_volumes(volumes: Sequence[Volume]) -> Floats:
        corners = np.concatenate([np.empty((0, 3, 4)), *(each.vertices[each.faces] for each in volumes)])
        xyz, w = corners[..., :3] - corners[..., 3:] * ray.start, corners[..., 3:]
        lengths = np.linalg.norm(xyz, axis=-1, keepdims=True).clip(1e-30)
        distant = source[3] * source[:3] + FAR * frame.reach * xyz / lengths
        return _cut(np.where(w == 0, distant, xyz / np.where(w == 0, 1, w)) @ axes.T)

    counted = technique.by_counting_method().get("zfail", technique)  # so that it has its caps
    sound = technique.without_faults() or technique
    volumes = counted.volumes(frame, light)
    walls = cut_volumes(volumes)
    corners = frame.table.triangles(np.flatnonzero(frame.table.visible))[0] - ray.start
    hits = pierced(np.concatenate([corners, np.ones_like(corners[..., :1])], axis=-1), ray.step)[1]
    surface = float(hits.min(initial=np.inf))
    crossings, tie = crossings_of(ray, volumes), just_before(frame, surface)
    return Slice(
        ray=ray,
        step=axes[:2] @ ray.step,
        surface=surface,
        before=[crossing for crossing in crossings if crossing.distance < tie],
        behind=[crossing for crossing in crossings if crossing.distance >= tie],
        light=np.append(axes[:2] @ source[:3], source[3]),
        surfaces=_cut(corners @ axes.T),
        walls=walls,
        shadows=walls if sound == counted else cut_volumes(sound.volumes(frame, light)),
    )


def _cut(triangles: Floats) -> Floats:
    """Where (n, 3, 3) triangles meet z = 0. Each segment runs from the rising edge to the falling one."""
    starts, ends = triangles, np.roll(triangles, -1, axis=1)
    above, next_above = starts[..., 2] > 0, ends[..., 2] > 0
    points = []
    for edges in ~above & next_above, above & ~next_above:
        a, b = starts[edges], ends[edges]
        points.append((a + (b - a) * a[:, 2:] / (a[:, 2:] - b[:, 2:]))[:, :2])
    return np.stack(points, axis=1)


def counts_within(segments: Floats, size: tuple[int, int]) -> Ints:
    """(height, width): how many of the closed outlines hold each pixel. `segments` are in pixels."""
    width, height = size
    changes = np.zeros((height, width + 1), int)
    (x0, y0), (x1, y1) = segments.transpose(1, 2, 0)
    centres = np.arange(height)[:, None] + 0.5
    rows, which = np.nonzero((y0 <= centres) != (y1 <= centres))
    x0, y0, x1, y1 = x0[which], y0[which], x1[which], y1[which]
    columns = np.rint(x0 + (x1 - x0) * (rows + 0.5 - y0) / (y1 - y0)).clip(0, width).astype(int)
    np.add.at(changes, (rows, columns), np.where(y1 > y0, 1, -1))
    return np.asarray(abs(changes.cumsum(axis=1)[:, :-1]))
