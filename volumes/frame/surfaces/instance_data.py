"""What the vertex shader looks up about each instance: its transform, its material and its pose."""

import math
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import each, in_threads, kernel, shares
from volumes.frame.surfaces.draw_list import DrawList
from volumes.frame.table import SceneTable
from volumes.geometry.mesh.normals import fill_normals
from volumes.geometry.pool import Pool, Ragged, part, ragged
from volumes.gl.textures import BufferTexture

_VERTICES_PER_THREAD = 10_000


def instance_uniforms(table: SceneTable, draw_list: DrawList, anchor: Floats) -> dict[str, Any]:
    """The tables that place.glsl reads. Positions are measured from `anchor`."""
    device, placement = table.device, table.placement

    def upload() -> dict[str, Any]:
        rows = np.empty((len(table), 4, 4), np.float32)
        rows[:, :3, :3], rows[:, :3, 3] = placement.transforms[:, :3, :3], placement.centres - anchor
        rows[:, 3, :3] = (placement.local_bounds[:, 0] + placement.local_bounds[:, 1]) / 2
        rows[:, 3, 3] = table.material_of
        uniforms = {"instances": BufferTexture(device, rows[draw_list.order])}
        if len(placement.posed.bounds):
            poses, starts = device.keep(
                ("poses", table.key), lambda: _poses(table), stamp=(placement.posed, draw_list)
            )
            # A float32 holds whole numbers only up to 2 ** 24, so each start takes two.
            halves = np.hstack(np.divmod(starts[placement.pose_of[draw_list.order]], 4096))
            uniforms |= poses | {"pose_starts": BufferTexture(device, halves)}
        return uniforms

    stamp = placement, draw_list, table.entry_materials
    return device.keep(("instances", table.key, anchor.tobytes()), upload, stamp=stamp)


class _Smoothings(NamedTuple):
    """The arrays of many `Smoothing`s, end to end, for a kernel."""

    faces: Ragged
    groups: Ragged
    signs: Ragged
    weights: Ragged


def _poses(table: SceneTable) -> tuple[dict[str, Any], Ints]:
    """Every pose's positions and normals, and (poses + 1, 2): the rows at which each pose's begin."""
    device, placement, posed = table.device, table.placement, table.placement.posed
    deforming = placement.pose_of >= 0
    entries = np.empty(len(posed.bounds), np.int64)
    entries[placement.pose_of[deforming]] = table.entry_of[deforming]
    smoothings = [table.shapes[entry].smoothing for entry in entries.tolist()]
    key = "smoothings", table.key
    pool = device.keep(
        key, lambda: (device.kept(key) or Pool(_Smoothings)).holding(smoothings), stamp=smoothings
    )

    counts = [smoothing.count for smoothing in smoothings]
    positions = np.empty((len(posed.points.values), 4), np.float32)
    normals = ragged(np.zeros((sum(counts), 4), np.float32), counts)
    sources = pool.arrays, pool.numbers(smoothings), posed.points, posed.bounds
    in_threads(
        lambda share: _fill_poses(*sources, share.start, share.stop, positions, normals),
        shares(len(entries), least=_VERTICES_PER_THREAD * len(entries) // len(positions)),
    )
    tables = {
        "pose_positions": BufferTexture(device, positions),
        "pose_normals": BufferTexture(device, normals.values),
    }
    return tables, np.column_stack([posed.points.starts, normals.starts])


@kernel(small=math.inf)
def _fill_poses(
    pool: _Smoothings,
    numbers: Ints,
    poses: Ragged,
    bounds: Floats,
    first: int,
    stop: int,
    positions: Floats,
    normals: Ragged,
) -> None:
    for pose in range(first, stop):
        # Positions are measured from the middle of the pose, where float32 is finest.
        points, start = part(poses, pose), poses.starts[pose]
        for vertex in each(len(points)):
            for k in range(3):
                middle = (bounds[pose, 0, k] + bounds[pose, 1, k]) / 2
                positions[start + vertex, k] = points[vertex, k] - middle
            positions[start + vertex, 3] = 1
        i = numbers[pose]
        faces, groups = part(pool.faces, i), part(pool.groups, i)
        fill_normals(points, faces, groups, part(pool.signs, i), part(pool.weights, i), part(normals, pose))
