"""Wavefront OBJ: polygons whose corners index positions, texture coordinates and normals separately."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from attrs import define, field

from volumes import limits
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.formats.files import read_lines, warn
from volumes.formats.mesh_data import color_bytes, numbers, surface, table, triangulated, whole
from volumes.formats.mesh_files.mtl import read_libraries
from volumes.geometry.mesh.welding import distinct_rows
from volumes.scene.materials import Material
from volumes.scene.objects import Object

_COMMENT = re.compile(r"(?<!1\.)#.*")  # but "1.#QNAN" is how Windows prints NaN


@define
class _Statements:
    """The text after each keyword."""

    lines: defaultdict[str, list[str]] = field(factory=lambda: defaultdict(list))
    # For each run of faces: its first face, its material's number, and how many v, vt and vn came before.
    runs: list[tuple[int, int, int, int, int]] = field(factory=list)
    materials: dict[str, int] = field(factory=dict)


def read_obj(data: bytes, path: Path) -> list[Object]:
    """One object for each material."""
    limits.check(data.count(b"\nf "), limits.TRIANGLES, "triangles")
    statements = _statements(read_lines(data))
    points = table(statements.lines["v"], 3, "vertex", most=6)
    if not statements.lines["f"]:
        return []
    corners, sizes = _corners(statements.lines["f"])
    runs = np.array(statements.runs)
    context = np.repeat(runs[:, 1:], np.diff(runs[:, 0], append=len(sizes)), axis=0)
    # Indices count from 1, or back from the latest vertex. An index left out becomes -1.
    corners = np.where(corners < 0, corners + np.repeat(context[:, 1:], sizes, axis=0), corners - 1)
    uv, corners[:, 1] = _optional(statements.lines["vt"], corners[:, 1], 2, "texture coordinate")
    normals, corners[:, 2] = _optional(statements.lines["vn"], corners[:, 2], 3, "normal")
    triangles = corners[triangulated(points[:, :3], corners[:, 0], sizes)]

    library = read_libraries(statements.lines["mtllib"], path.parent, set(statements.materials))
    owners = np.repeat(context[:, 0], np.maximum(sizes - 2, 0))
    if not library:
        return [_part(triangles, points, uv, normals, None, "", alone=True)]
    limits.check(len(statements.materials), limits.INSTANCES, "materials")
    groups = np.split(triangles[owners.argsort(kind="stable")], np.cumsum(np.bincount(owners)))
    return [
        _part(group, points, uv, normals, library.get(name), name, alone=len(group) == len(triangles))
        for name, group in zip(statements.materials, groups, strict=False)
        if len(group)
    ]


def _statements(lines: list[str]) -> _Statements:
    statements = _Statements()
    v, vt, vn, f = (statements.lines[keyword] for keyword in ("v", "vt", "vn", "f"))
    material, previous = "", ""
    continued: list[str] = []
    for line in [*lines, ""]:
        if "\\" in line and line.rstrip().endswith("\\") and "#" not in line:
            continued.append(line.rstrip()[:-1])
            continue
        if continued:
            line, continued = " ".join([*continued, line]), []
        words = line.split(None, 1)
        if not words:
            continue
        keyword, rest = words[0], words[1] if len(words) == 2 else ""
        if keyword == "f" and previous != "f":
            number = statements.materials.setdefault(material, len(statements.materials))
            statements.runs.append((len(f), number, len(v), len(vt), len(vn)))
        if keyword in ("v", "vt", "vn", "f"):
            statements.lines[keyword].append(_COMMENT.sub("", rest) if "#" in rest else rest)
        elif keyword == "usemtl":
            material = rest.strip()
        elif keyword == "mtllib":
            statements.lines[keyword].append(rest.strip())
        previous = keyword
    return statements


def _corners(faces: list[str]) -> tuple[Ints, Ints]:
    """(corners, 3) indices of v, vt and vn as written, with 0 for none; and each face's number of corners."""
    sizes = np.array([len(face.split()) for face in faces])
    limits.check(int(sizes.sum()) - 2 * len(sizes), limits.TRIANGLES, "triangles")
    if sizes[-1] < 3:
        raise InputError(f"the last face, {faces[-1].strip()[:40]!r}, is truncated: it needs 3 corners")
    slashes = np.array([face.count("/") for face in faces])
    width = min(slashes[-1] // sizes[-1], 2) + 1
    text = " ".join(faces)
    values = numbers(text.replace("//", "/0/").replace("/", " "))
    if len(values) != width * sizes.sum() or (slashes != (width - 1) * sizes).any():
        # Corners are not all written alike, so take them one by one.
        width = 3
        values = numbers(" ".join(i or "0" for word in text.split() for i in f"{word}//".split("/")[:3]))
    if len(values) != width * sizes.sum():
        raise InputError("two numbers have no space between them")
    return np.pad(whole(values, "an index").reshape(-1, width), ((0, 0), (0, 3 - width))), sizes


def _optional(lines: list[str], indices: Ints, width: int, what: str) -> tuple[Floats, Ints]:
    """The table of vt or vn lines, and the corners' `indices` into it. A corner with none gets index -1,
    which is a last row of zeros. Shadows do not depend on these, so a fault here is only a warning.
    """
    try:
        values = table(lines, width, what)
    except InputError as error:
        warn(f"skipped the {what}s: {error}")
        values = np.empty((0, width))
    wrong = (indices < -1) | (indices >= len(values))
    if len(values) and wrong.any():
        warn(f"skipped the {what}s of {wrong.sum():,} corners: their index is out of range")
    return np.vstack([values, np.zeros(width)]), np.where(wrong, -1, indices)


def _part(
    triangles: Ints,
    points: Floats,
    uv: Floats,
    normals: Floats,
    material: Material | None,
    name: str,
    *,
    alone: bool,
) -> Object:
    """The mesh of (n, 3, 3) `triangles`. Its vertices are the file's, in order, unless some must be split."""
    corners = triangles.reshape(-1, 3)
    has_index = corners.max(axis=0) >= 0
    if alone:
        vertices: Ints = np.zeros((len(points), 3), dtype=np.int64)
        vertices[corners[:, 0]] = corners
        vertices[:, 0] = np.arange(len(points))
        faces = corners[:, 0]
    if not alone or (vertices[faces] != corners).any():
        first, faces = distinct_rows(corners)
        vertices = corners[first]
    colors = color_bytes(points[vertices[:, 0], 3:6]) if points.shape[1] >= 6 else None
    mesh = surface(
        points[vertices[:, 0], :3],
        faces.reshape(-1, 3),
        uv=uv[vertices[:, 1]] if has_index[1] else None,
        normals=normals[vertices[:, 2]] if has_index[2] else None,
        colors=colors,
    )
    return Object(mesh, material=material, name=name)
