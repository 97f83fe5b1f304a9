"""Extrusion: a 2D cross-section swept along a 3D spine."""

import math

import numpy as np

from volumes import limits
from volumes.arrays import Floats
from volumes.formats.x3d.geometry.polygon_mesh import Indexed, PolygonMesh, grid_quads
from volumes.formats.x3d.parsing.nodes import Node
from volumes.formats.x3d.transforms import turn
from volumes.geometry.transforms import unit_rows

_STRAIGHT = 1e-5  # a bend with a smaller sine is only the rounding of the file's numbers


def extrusion_polygons(node: Node) -> PolygonMesh | None:
    section, spine = node["crossSection"], node["spine"]
    rows, columns = len(spine), len(section)
    if min(rows, columns) < 2:
        return None
    limits.check(2 * (rows - 1) * (columns - 1), limits.TRIANGLES, "triangles")
    scales = _for_each(node["scale"], rows, (1, 1))
    turns = np.array([turn(each)[:3, :3] for each in _for_each(node["orientation"], rows, (0, 0, 1, 0))])
    # The cross-section lies in the xz plane of each frame.
    axes = (_spine_frames(spine) @ turns)[:, :, ::2] * scales[:, None]
    rings = spine[:, None] + (axes[:, None] * section[:, None]).sum(axis=3)

    sides = grid_quads(rows, columns)[:, ::-1]
    side_uv = np.stack(np.meshgrid(_fractions(section), _fractions(spine)), axis=-1).reshape(-1, 2)
    cap_uv = (section - section.min(axis=0)) / (np.ptp(section, axis=0).max() or 1)
    outline = np.arange(columns - np.array_equal(section[0], section[-1]))
    ends = [("beginCap", 0, outline[::-1]), ("endCap", rows - 1, outline)]
    joined = np.array_equal(rings[0], rings[-1])  # then both caps would be hidden inside the tube
    caps = [
        (row, cap)
        for name, row, cap in ends
        if node[name] and not joined and np.ptp(rings[row], axis=0).any()
    ]

    corners = np.concatenate([sides.ravel(), *(row * columns + cap for row, cap in caps)])
    uv_index = np.concatenate([sides.ravel(), *(len(side_uv) + cap for _, cap in caps)])
    sizes = np.array([4] * len(sides) + [len(outline)] * len(caps))
    uv = Indexed(np.vstack([side_uv, cap_uv]), uv_index)
    return PolygonMesh(rings.reshape(-1, 3), corners, sizes, {"uv0": uv})


def _for_each(values: Floats, count: int, default: tuple[float, ...]) -> Floats:
    """`count` rows: those of `values`, with the last repeated if there are too few."""
    return values[np.arange(count).clip(max=len(values) - 1)] if len(values) else np.tile(default, (count, 1))


def _fractions(line: Floats) -> Floats:
    """How far along the line each of its points is, from 0 to 1."""
    lengths = np.r_[0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]
    return np.asarray(lengths / (lengths[-1] or 1))


def _spine_frames(spine: Floats) -> Floats:
    """(n, 3, 3): the standard's spine-aligned cross-section plane at each point, with its axes as columns.

    y is the tangent, and z is at right angles to the plane of the bend.
    """
    moves = np.r_[True, np.diff(spine, axis=0).any(axis=1)]  # points that coincide share a frame
    path = spine[moves]
    if len(path) == 1:
        return np.tile(np.eye(3), (len(spine), 1, 1))
    steps = np.diff(path, axis=0)
    closed = np.array_equal(path[0], path[-1])
    arriving = np.vstack([steps[-1 if closed else 0], steps])
    leaving = np.vstack([steps, steps[0 if closed else -1]])
    tangents = arriving + leaving
    y = unit_rows(np.where(tangents.any(axis=1, keepdims=True), tangents, arriving))
    z = np.cross(unit_rows(arriving), unit_rows(leaving))

    bends = np.flatnonzero(np.linalg.norm(z, axis=1) > _STRAIGHT)
    if len(bends):
        # Where the spine is straight, take z from the bend before it, or else from the first bend.
        z = unit_rows(z[bends[(np.searchsorted(bends, np.arange(len(z)), side="right") - 1).clip(0)]])
        # Where the spine starts to bend the other way, z must not flip with it.
        z[1:] *= np.cumprod(np.where((z[1:] * z[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    else:
        # A straight spine: turn the plane y = 0 the shortest way, until it faces along the spine.
        axis = np.cross((0, 1, 0), y[0])
        z[:] = turn(np.array([*axis, math.atan2(math.hypot(*axis), y[0, 1])]))[:3, 2]
    frames = np.stack([np.cross(y, z), y, z], axis=2)
    if closed:
        frames[-1] = frames[0]
    return np.asarray(frames[moves.cumsum() - 1])
