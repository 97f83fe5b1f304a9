"""Finding a model's own ground, and the surfaces round it that would keep the sun out.

- A sky is a dome, sphere or box round the scene. It is meant to be seen from inside.
- An outline hull is a slightly larger, inside-out copy of a mesh. With its back faces culled, only a rim
  shows, as in a cartoon.

The body of a car also surrounds other parts. It is neither, since its outermost faces look outwards.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeAlias

import numpy as np

from volumes.arrays import Floats
from volumes.formats.staging.bounds import ray_hits, world_triangles
from volumes.geometry.aabb import aabb_around, aabb_of
from volumes.geometry.mesh.welding import distinct_rows
from volumes.geometry.transforms import direction_at
from volumes.scene.lights import DirectionalLight, Light
from volumes.scene.objects import Object

Bounds: TypeAlias = dict[Object, Floats]  # the AABB of each object, as (2, 3) least and greatest corners

# Nine unit vectors spread over the upper hemisphere, on a golden-angle spiral.
_UPWARDS = [direction_at(90 - 137.5 * step, rise) for step, rise in enumerate(range(85, 12, -9), start=1)]


def let_light_in(bounds: Bounds, lights: list[Light]) -> list[Object]:
    """Stops skies and outline hulls from casting. Returns the skies, which the camera must be inside."""
    visible = {item: box for item, box in bounds.items() if item.visible}
    for item in _outline_hulls(visible):
        item.casts = False
    shells = []
    while (shell := _tallest(visible)) and len(shell) < len(visible):  # clouds may lie inside the sky
        inside = {item: box for item, box in visible.items() if item not in shell}
        if not _surrounds(shell, _subject(inside)):
            break
        shells.append(shell)
        visible = inside

    skies: list[Object] = []
    for shell in shells:
        bottom, top = _subject(visible)[:, 1]
        has_room = top - bottom < np.ptp(aabb_around(shell.values())[:, 1]) / 2
        if has_room:
            skies += shell
        # A model's own lights may be meant to come through a window, or to stand inside with it.
        only_suns = all(isinstance(light, DirectionalLight) for light in lights)
        shuts_out_all = not lights or (only_suns and not _has_opening(shell, bottom))
        if shuts_out_all and (has_room or all(map(_is_culled, shell))):  # the camera sees what is inside
            for item in shell:
                item.casts = False
    return skies


def _subject(bounds: Bounds) -> Floats:
    """The AABB of all but the ground."""
    ground = find_ground(bounds)
    return aabb_around(box for item, box in bounds.items() if item is not ground)


def find_ground(bounds: Bounds) -> Object | None:
    """The object that is a floor already: flat, under all the others, and well wider than they are."""
    singles = [item for item in bounds if item.transform.size == 16]
    if len(bounds) < 2 or not singles:
        return None
    widest = max(singles, key=lambda item: np.ptp(bounds[item], axis=0)[::2].prod())
    (least, most), span = bounds[widest], np.ptp(bounds[widest], axis=0)
    low, high = aabb_around(box for item, box in bounds.items() if item is not widest)
    is_flat = span[1] < 0.05 * span[::2].min()
    is_under = most[1] < low[1] + 0.25 * (high[1] - low[1])
    is_around = ((least < low) & (most > high) & (span > 1.5 * (high - low)))[::2].all()
    return widest if is_flat and is_under and is_around else None


def is_indoors(triangles: Floats, point: Floats, *, but_for: int = 0) -> bool:
    """Whether nine rays that go upwards all meet something, `but_for` a few."""
    misses = (hits for hits in _upward_hits(triangles, point) if not len(hits))
    return next(islice(misses, but_for, None), None) is None


def _upward_hits(triangles: Floats, origin: Floats) -> Iterator[Floats]:
    return (ray_hits(triangles, origin, direction) for direction in _UPWARDS)


def _is_culled(item: Object) -> bool:
    """Whether its back faces are hidden from the camera."""
    return item.material is not None and not item.material.double_sided


def _tallest(bounds: Bounds) -> Bounds:
    """The objects that reach the top of the model. A sky is one of them, or for a box up to five."""
    bottom, top = aabb_around(bounds.values())[:, 1] if bounds else (0, 0)
    return {item: box for item, box in bounds.items() if box[1, 1] >= top - 1e-3 * (top - bottom)}


def _surrounds(shell: Bounds, subject: Floats) -> bool:
    """Whether `shell` covers the middle of the AABB `subject`, and is meant to be seen from there."""
    outer = aabb_around(shell.values())
    margin = (outer[1] - outer[0]) / 2  # a landscape may run out past its sky
    if ((subject[0] < outer[0] - margin) | (subject[1] > outer[1] + margin))[::2].any():
        return False
    # A sky that glows is often a plain sphere, wound outwards and drawn from both sides.
    glows = all(m and m.double_sided and (m.unlit or any(m.emissive)) for m in (i.material for i in shell))
    either_side = glows and math.dist(*outer) > 3 * math.dist(*subject)
    hits = _upward_hits(world_triangles(shell), subject.mean(axis=0))
    return all(len(each) and (each[-1] > 0 or either_side) for each in hits)


def _has_opening(shell: Iterable[Object], floor_level: float) -> bool:
    """Whether it has a border edge above the floor, as a window or a door does."""
    corners = world_triangles(shell).reshape(-1, 3)
    tolerance = 1e-5 * math.dist(*aabb_of(corners))
    first, welded = distinct_rows(np.round(corners / tolerance))
    edges = np.sort(welded.reshape(-1, 3)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, uses = np.unique(edges[edges[:, 0] != edges[:, 1]], axis=0, return_counts=True)
    return bool((corners[first, 1][edges[uses == 1]] > floor_level + 1000 * tolerance).any())


def _outline_hulls(bounds: Bounds) -> list[Object]:
    """The culled, inside-out objects that another object fills at least half of."""
    items = list(bounds)
    if len(items) < 2 or not any(map(_is_culled, items)):
        return []
    boxes, volumes = np.array(list(bounds.values())), np.array([_signed_volume(item) for item in items])

    def is_filled(index: int) -> bool:
        inside = ((boxes[:, 0] >= boxes[index, 0]) & (boxes[:, 1] <= boxes[index, 1])).all(axis=1)
        return bool(volumes[inside].clip(0).sum() > -volumes[index] / 2)

    return [
        item
        for index, item in enumerate(items)
        if _is_culled(item) and volumes[index] < 0 and is_filled(index)
    ]


def _signed_volume(item: Object) -> float:
    """The volume of all its instances at rest. It is negative if the faces look inwards."""
    vertices = np.asarray(item.mesh.vertices)
    tetrahedra = np.linalg.det((vertices - vertices.mean(axis=0))[item.mesh.faces]) / 6
    return float(tetrahedra.sum() * np.abs(np.linalg.det(item.transform)).sum())
