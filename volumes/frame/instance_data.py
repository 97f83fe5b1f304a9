"""What the vertex shader looks up about each instance: its transform, its material and its pose."""

from typing import Any

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import in_threads, kernel, shares
from volumes.frame.draw_list import DrawList
from volumes.frame.table import SceneTable
from volumes.geometry.mesh.normals import fill_normals
from volumes.geometry.pool import Pool, part
from volumes.gl.textures import Table

_VERTICES_PER_THREAD = 10_000


def instance_uniforms(table: SceneTable, draw_list: DrawList, anchor: Floats) -> dict[str, Any]:
    """The tables that place.glsl reads. Positions are measured from `anchor`."""
    device, placement = table.device, table.placement

    def upload() -> dict[str, Any]:
        rows = np.empty((len(table), 4, 4), np.float32)
        rows[:, :3, :3], rows[:, :3, 3] = placement.transforms[:, :3, :3], placement.centres - anchor
        rows[:, 3, :3] = (placement.local_bounds[:, 0] + placement.local_bounds[:, 1]) / 2
        rows[:, 3, 3] = table.material_of
        uniforms = {"instances": Table(device, rows[draw_list.order])}
        if len(placement.posed.bounds):
            poses, starts = device.keep(("poses", table.key), lambda: _poses(table), stamp=placement.posed)
            # A float32 holds whole numbers only up to 2 ** 24, so each start takes two.
            halves = np.hstack(np.divmod(starts[placement.pose_of[draw_list.order]], 4096))
            uniforms |= poses | {"pose_starts": Table(device, halves)}
        return uniforms

    stamp = placement, draw_list, table.entry_materials
    return device.keep(("instances", table.key, anchor.tobytes()), upload, stamp=stamp)


def _poses(table: SceneTable) -> tuple[dict[str, Any], Ints]:
    """Every pose's positions and normals, and (poses + 1, 2): where each one's start."""
    device, placement, posed = table.device, table.placement, table.placement.posed
    deforming = placement.pose_of >= 0
    entries = np.empty(len(posed.bounds), np.int64)
    entries[placement.pose_of[deforming]] = table.entry_of[deforming]
    smoothings = [table.shapes[entry].smoothing for entry in entries.tolist()]
    key = "smoothings", table.key
    pool: Pool = device.keep(key, lambda: (device.kept(key) or Pool()).holding(smoothings), stamp=smoothings)

    starts = np.column_stack([posed.starts, np.cumsum([0, *(each.count for each in smoothings)])])
    positions, normals = np.empty((starts[-1, 0], 4), np.float32), np.zeros((starts[-1, 1], 4), np.float32)
    given = pool.arrays, pool.starts, pool.numbers(smoothings), posed.points, posed.bounds, starts
    in_threads(
        lambda share: _fill_poses(*given, share.start, share.stop, positions, normals),
        shares(len(entries), least=_VERTICES_PER_THREAD * len(entries) // len(positions)),
    )
    return {"pose_positions": Table(device, positions), "pose_normals": Table(device, normals)}, starts


@kernel
def _fill_poses(
    pool: Any,
    pool_starts: Any,
    numbers: Any,
    points: Any,
    bounds: Any,
    starts: Any,
    first: int,
    stop: int,
    positions: Any,
    normals: Any,
) -> None:
    for pose in range(first, stop):
        for vertex in range(starts[pose, 0], starts[pose + 1, 0]):
            for k in range(3):
                positions[vertex, k] = points[vertex, k] - (bounds[pose, 0, k] + bounds[pose, 1, k]) / 2
            positions[vertex, 3] = 1
        i = numbers[pose]
        faces, groups = part(pool[0], pool_starts, i, 0), part(pool[1], pool_starts, i, 1)
        signs, weights = part(pool[2], pool_starts, i, 2), part(pool[3], pool_starts, i, 3)
        fill_normals(
            part(points, starts, pose, 0), faces, groups, signs, weights, part(normals, starts, pose, 1)
        )
