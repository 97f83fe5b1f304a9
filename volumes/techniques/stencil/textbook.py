"""The textbook's volume, kept to show where it fails.

It trusts the winding: faces whose front is lit are the cap, and the silhouette is every edge that has one lit
face and one unlit. That is right only for a closed, consistently wound mesh.
"""

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.casting.caster_set import CasterSet
from volumes.casting.extrusion.triangles import Extrusion, placed, placing_of, starts_of
from volumes.casting.plan import VolumePlan
from volumes.geometry.vectors import xyz


def extrude_by_textbook(casters: CasterSet, plan: VolumePlan, light: Floats, origin: Floats) -> Extrusion:
    """Infinite volumes, in the world less `origin`. Nothing guards them against wrapping the stencil."""
    placement, volumes = casters.placement, []
    for row, near_capped, far_capped, offset in zip(
        plan.rows, plan.near_caps, plan.far_caps, plan.offsets, strict=True
    ):
        placing = placing_of(placement.transforms[row], light, xyz(origin), offset)
        points = np.column_stack(placed(placing, xyz(placement.points(row))))
        sides, near_cap, far_cap, edges = _volume(
            points, casters.mesh(row).welded_faces, np.array(placing.light)
        )
        volumes.append(
            [sides, near_cap[: None if near_capped else 0], far_cap[: None if far_capped else 0], edges]
        )
    *parts, silhouettes = zip(*volumes, strict=True)
    starts = starts_of(np.array([list(map(len, part)) for part in (*parts, silhouettes)]))
    triangles = np.concatenate([each for part in parts for each in part])
    return Extrusion(triangles, np.concatenate(silhouettes), starts, np.zeros(len(volumes), int))


def _volume(points: Floats, faces: Ints, light: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    away = light[3] * points - light[:3]
    near, far = np.insert(points, 3, 1, axis=1), np.insert(away, 3, 0, axis=1)
    a, b, c = points[faces.T]
    lit = np.vecdot(np.cross(b - a, c - a), away[faces[:, 0]]) < 0

    # Pair each side of a face with the first that runs back along it. A border has no such partner.
    starts, ends = faces.astype(np.int64).ravel(), faces[:, [1, 2, 0]].astype(np.int64).ravel()
    _, side, partner = np.intersect1d(starts << 32 | ends, ends << 32 | starts, return_indices=True)
    rim = side[lit[side // 3] & ~lit[partner // 3]]
    p, q = starts[rim], ends[rim]
    sides = np.stack([near[q], near[p], far[p], near[q], far[p], far[q]], axis=1).reshape(-1, 3, 4)
    return sides, near[faces[lit]], far[faces[lit, ::-1]], np.stack([points[p], points[q]], axis=1)
