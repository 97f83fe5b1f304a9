"""From the numbers in a file to a checked Trimesh."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from trimesh import Trimesh

from volumes import limits
from volumes.arguments import finite_array
from volumes.arrays import Bools, Floats, Ints
from volumes.errors import InputError
from volumes.geometry.mesh.polygons import check_indices, fans, triangulate_corners


def numbers(text: str) -> Floats:
    """The numbers in `text`, which has only white space between them."""
    try:
        with warnings.catch_warnings(action="error"):  # older NumPy only warns
            return np.fromstring(text, sep=" ") if text and not text.isspace() else np.empty(0)
    except (ValueError, DeprecationWarning):
        return np.array([_number(word) for word in text.split()])


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        advice = ": write decimals with a point, and only spaces between numbers" if "," in word else ""
        raise InputError(f"{word[:30]!r} is not a number{advice}") from None


def rows(lines: Sequence[str]) -> tuple[Floats, Ints]:
    """The numbers of all `lines` in one array, and how many each line has."""
    values = numbers(" ".join(lines))
    sizes = np.array([len(line.split()) for line in lines], dtype=np.int64)
    if sizes.sum() != len(values):
        raise InputError("two numbers have no space between them")
    return values, sizes


def table(lines: Sequence[str], least: int, what: str, most: int = 0) -> Floats:
    """A row for each of `lines`: its first `least` numbers, and up to `most` if any line has that many.

    Where a line is shorter than the row, the rest is NaN.
    """
    values, sizes = rows(lines)
    if sizes.min(initial=least) < least:
        raise InputError(
            f"{what} {lines[int(sizes.argmin())].strip()[:40]!r} is truncated: it needs {least} numbers"
        )
    return padded(values, np.cumsum(sizes) - sizes, sizes, max(least, min(most, sizes.max(initial=0))))


def padded(values: Floats, starts: Ints, sizes: Ints, width: int) -> Floats:
    """A row of `width` for each run of `values`: cut if the run is longer, and filled with NaN if shorter."""
    columns = np.arange(width)
    return np.where(columns < sizes[:, None], values.take(starts[:, None] + columns, mode="clip"), np.nan)


def runs(starts: Ints, sizes: Ints) -> Ints:
    """`range(start, start + size)` for each pair, concatenated."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


def split_runs(indices: Ints) -> tuple[Ints, Ints]:
    """Indices without the -1 that ends each run, and the lengths of the runs."""
    sizes = np.diff(np.flatnonzero(np.r_[True, indices < 0, True])) - 1
    return indices[indices >= 0], sizes[sizes > 0]


def strips(sizes: Ints) -> Ints:
    """(n, 3) triangles for strips laid end to end, each wound like the first of its strip."""
    first, second, third = fans(sizes).T
    odd = (third - first) % 2
    return np.column_stack([second - 1 + odd, second - odd, third])


def whole(values: Any, what: str) -> Ints:
    values = np.asarray(values, dtype=float)
    wrong = ~(np.abs(values) < 2**53) | (values != np.floor(values))
    if wrong.any():
        raise InputError(f"{values[wrong][0]:g} cannot be {what}")
    return np.asarray(values, dtype=np.int64)


def bounded(values: Any, name: str, *shapes: tuple[int | None, ...]) -> Floats:
    """`finite_array` for numbers that move vertices, which must not overflow when they are multiplied."""
    array = finite_array(values, name, *shapes)
    if np.abs(array).max(initial=0) > limits.COORDINATE:
        raise InputError(f"a number in {name} is past the limit of {limits.COORDINATE:g}")
    return array


def check_positions(vertices: Floats) -> None:
    wrong = ~(np.abs(vertices) <= limits.COORDINATE).all(axis=1)
    if wrong.any():
        cause = f"past the limit of {limits.COORDINATE:g}"
        cause = cause if np.isfinite(vertices[wrong][0]).all() else "NaN or infinite"
        raise InputError(f"vertex {wrong.argmax() + 1:,} of {len(vertices):,} is {cause}")


def check_faces(vertices: Floats, faces: Ints) -> None:
    check_positions(vertices)
    check_indices(faces, len(vertices))


def triangulated(vertices: Floats, corners: Ints, sizes: Ints) -> Ints:
    """`triangulate_corners`, once the vertices and the amount of work have been checked."""
    check_positions(vertices)
    limits.check(int(np.maximum(sizes - 2, 0).sum()), limits.TRIANGLES, "triangles")
    return triangulate_corners(vertices, corners, sizes)


def color_bytes(colors: Any) -> Any:
    """RGB or RGBA rows as bytes. Files give them from 0 to 1 or from 0 to 255, and rarely say which.

    NaN stands for a colour that the file left out, and becomes white.
    """
    values = colors[:, :4].astype(float)
    top = 1 if np.nan_to_num(values[:, :3]).max(initial=0) <= 1.001 else 255
    return (np.nan_to_num(values, nan=top).clip(0, top) * (255 / top)).round().astype(np.uint8)


def surface(
    vertices: Floats,
    faces: Ints,
    *,
    normals: Floats | None = None,
    uv: Floats | None = None,
    colors: Any = None,
    face_colors: Any = None,
) -> Trimesh:
    """A mesh of just these vertices and faces. A normal that is missing or not finite becomes zero.

    The renderer uses the face's own normal in place of a zero one.
    """
    check_faces(vertices, faces)
    if face_colors is not None:
        colors = None
    mesh = Trimesh(vertices, faces, vertex_colors=colors, face_colors=face_colors, process=False)
    if normals is not None:
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        usable = np.isfinite(lengths) & (lengths > 0)
        if usable[faces].any():
            mesh.vertex_attributes["normal"] = np.where(usable, normals, 0) / np.where(usable, lengths, 1)
    if uv is not None:
        mesh.vertex_attributes["uv0"] = np.nan_to_num(uv, posinf=0, neginf=0)
    return mesh


def part_of(mesh: Trimesh, chosen: Bools) -> Trimesh:
    """The `chosen` faces of a mesh that `surface` made, with only the vertices that they use."""
    used, faces = np.unique(mesh.faces[chosen], return_inverse=True)
    attributes = {name: values[used] for name, values in mesh.vertex_attributes.items()}
    return surface(
        mesh.vertices[used],
        faces.reshape(-1, 3),
        normals=attributes.get("normal"),
        uv=attributes.get("uv0"),
        colors=mesh.visual.vertex_colors[used] if mesh.visual.kind == "vertex" else None,
        face_colors=mesh.visual.face_colors[chosen] if mesh.visual.kind == "face" else None,
    )
