"""Geomview's OFF: counts, then a line for each vertex and each polygon."""

import re
from pathlib import Path

import numpy as np

from volumes import limits
from volumes.errors import InputError
from volumes.formats.files import read_lines
from volumes.formats.mesh_data import (
    color_bytes,
    numbers,
    padded,
    rows,
    runs,
    surface,
    table,
    triangulated,
    whole,
)
from volumes.scene.objects import Object

# The counts may follow on the same line, and in ModelNet with no space.
_HEADER = re.compile(r"(?:ST)?(?P<colors>C?)(?P<normals>N?)OFF(?P<counts>.*)")


def read_off(data: bytes, path: Path) -> list[Object]:
    lines = [kept for line in read_lines(data) if (kept := line.partition("#")[0].strip())]
    header = _HEADER.match(lines[0]) if lines else None
    if header is None:
        raise InputError("it does not start with OFF")
    counts, *lines = [header["counts"], *lines[1:]] if header["counts"] or not lines[1:] else lines[1:]
    amounts = whole(numbers(counts), "a count")[:2].tolist()
    if len(amounts) < 2 or min(amounts) < 0:
        raise InputError("the counts of vertices and faces are missing or truncated")
    vertex_count, face_count = amounts
    if not face_count:
        return []
    limits.check(face_count, limits.TRIANGLES, "faces")
    if len(lines) < vertex_count + face_count:
        raise InputError(
            f"the file is truncated: it should list {vertex_count:,} vertices and {face_count:,} faces"
        )

    points = table(lines[:vertex_count], 3, "vertex", most=9)
    values, lengths = rows(lines[vertex_count : vertex_count + face_count])
    starts = np.cumsum(lengths) - lengths
    sizes = whole(values[starts], "a count")
    if ((sizes < 0) | (sizes >= lengths)).any():
        raise InputError("a face is truncated: it has fewer indices than it says")
    corners = whole(values[runs(starts + 1, sizes)], "an index")
    faces = corners[triangulated(points[:, :3], corners, sizes)]

    colors = face_colors = None
    rest = points[:, 6 if header["normals"] else 3 :]
    if header["colors"] and rest.shape[1] >= 3:
        colors = color_bytes(rest[:, :3])
    if (colored := lengths > sizes + 3).any():
        face_colors = color_bytes(padded(values, starts + 1 + sizes, 3 * colored, 3))
        face_colors = np.repeat(face_colors, np.maximum(sizes - 2, 0), axis=0)
    return [Object(surface(points[:, :3], faces, colors=colors, face_colors=face_colors))]
