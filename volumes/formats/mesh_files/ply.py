"""Stanford PLY: its tables of elements, and the mesh that they describe."""

import re
import struct
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from volumes import limits
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.formats.files import read_lines, read_text, warn, warn_of_skipped
from volumes.formats.mesh_data import (
    color_bytes,
    numbers,
    part_of,
    runs,
    split_runs,
    strips,
    surface,
    triangulated,
    whole,
)
from volumes.formats.pictures import read_texture
from volumes.geometry.mesh.welding import distinct_rows
from volumes.scene.materials import WHITE, Material
from volumes.scene.objects import Object

_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_CODES = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f",
    "double": "d", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I",
    "int64": "q", "uint64": "Q", "float32": "f", "float64": "d",
}  # fmt: skip
_END = re.compile(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r)")


class _Column(NamedTuple):
    """One property of every row, concatenated, and how many values each row has."""

    values: Any
    sizes: Ints
    kind: str  # the type that the header declares


class _Property(NamedTuple):
    name: str
    kind: str
    code: str  # as the struct module spells it
    count_code: str | None  # for a list


_Columns: TypeAlias = dict[str, _Column]
_Layout: TypeAlias = list[tuple[str, int, list[_Property]]]  # each element's name, rows and properties


def read_ply(data: bytes, path: Path) -> list[Object]:
    elements, comments = _read_elements(data)
    # MeshLab reads <this> as the name of the model's file.
    stem = Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
    names = [
        stem.join(re.split("(?i)<this>", text[len("TextureFile") :].strip()))
        for text in comments
        if text.lower().startswith("texturefile")
    ]
    faces = [elements["face"]] if "face" in elements else []
    if "tristrips" in elements:
        faces.append(_strip_faces(elements["tristrips"]))
    return [item for face in faces for item in _objects(elements.get("vertex", {}), face, path.parent, names)]


def _indices(element: _Columns) -> _Column:
    column = element.get("vertex_indices") or element.get("vertex_index")
    if column is None:
        raise InputError("its faces are not given as lists of vertex_indices")
    return column


def _strip_faces(element: _Columns) -> _Columns:
    """An element of triangle strips as one of triangles. A strip ends with its row, or at -1."""
    rows = _indices(element)
    limits.check(len(rows.values), limits.VERTICES, "corners of strips")
    indices, ends = whole(rows.values, "an index"), np.cumsum(rows.sizes)
    _, sizes = split_runs(np.insert(indices, ends, -1))
    corners = np.flatnonzero(indices >= 0)[strips(sizes)]  # (n, 3) places in `indices`
    # A triangle with the same vertex twice only joins two strips.
    corners = corners[(indices[corners] != indices[np.roll(corners, 1, axis=1)]).all(axis=1)]

    def column(values: Any, size: int, kind: str) -> _Column:
        return _Column(values.ravel(), np.full(len(corners), size), kind)

    # A triangle has its row's colour and texture, and its corners' texture coordinates.
    row = np.searchsorted(ends, corners[:, 0], side="right")
    faces = {
        name: column(each.values[row], 1, each.kind)
        for name, each in element.items()
        if (each.sizes == 1).all()
    }
    if (uv := _corner_uv(element)) is not None:
        faces["texcoord"] = column(uv[corners], 6, "float")
    return faces | {"vertex_indices": column(indices[corners], 3, rows.kind)}


def _corner_uv(element: _Columns) -> Floats | None:
    """The texture coordinates of each corner, if the faces or strips list them."""
    lists = element.get("texcoord")
    if lists is None or not len(lists.values):
        return None
    if not np.array_equal(lists.sizes, 2 * _indices(element).sizes):
        warn_of_skipped(["texcoord lists without two numbers for each vertex index"])
        return None
    return np.asarray(lists.values, float).reshape(-1, 2)


def _objects(vertex: _Columns, face: _Columns, folder: Path, names: list[str]) -> list[Object]:
    """One object for each texture that the faces use. `names` are those of the textures' files."""
    polygons = _indices(face)
    points = _columns(vertex, "x y z")
    if points is None:
        raise InputError("its vertices have no x, y and z")
    corners = whole(polygons.values, "an index")
    triangles = triangulated(points, corners, polygons.sizes)
    counts = (polygons.sizes - 2).clip(0)  # of triangles in each polygon

    kept: Ints = np.arange(len(points))
    uv = _columns(vertex, "s t", "u v", "texture_u texture_v")
    if (corner_uv := _corner_uv(face)) is not None:
        first, split = distinct_rows(np.column_stack([corners, corner_uv]))
        kept, uv, corners = corners[first], corner_uv[first], split
    normals, colors, face_colors = _columns(vertex, "nx ny nz"), _colors(vertex), _colors(face)
    mesh = surface(
        points[kept],
        corners[triangles],
        normals=None if normals is None else normals[kept],
        uv=uv,
        colors=None if colors is None else colors[kept],
        face_colors=None if face_colors is None else face_colors.repeat(counts, axis=0),
    )
    if not names or uv is None:
        return [Object(mesh)]
    # With several textures, each face has the number of its own.
    texnumbers = _columns(face, "texnumber")
    choices = whole(np.zeros(len(polygons.sizes)) if texnumbers is None else texnumbers[:, 0], "a texnumber")
    choices = np.where((choices >= 0) & (choices < len(names)), choices, -1).repeat(counts)
    used = np.unique(choices).tolist()
    limits.check(len(used), limits.INSTANCES, "textures")
    return [
        Object(
            part_of(mesh, choices == number) if used[1:] else mesh,
            material=_material(folder, names[number]) if number >= 0 else None,
        )
        for number in used
    ]


def _material(folder: Path, name: str) -> Material | None:
    texture = read_texture(folder, name)
    return Material(WHITE, textures=[texture]) if texture else None


def _columns(element: _Columns, *spellings: str) -> Any:
    """Side by side, the properties of the first spelling that `element` has."""
    for names in map(str.split, spellings):
        if all(name in element and (element[name].sizes == 1).all() for name in names):
            return np.column_stack([element[name].values for name in names]).astype(float)
    return None


def _colors(element: _Columns) -> Any:
    for spelling in ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b"):
        if (colors := _columns(element, spelling)) is not None:
            # Scanners also store 8-bit colours in 16-bit columns.
            is_16_bit = element[spelling.split()[0]].kind in ("ushort", "uint16") and colors.max() > 255
            return color_bytes(colors / 65535 if is_16_bit else colors)
    return None


def _read_elements(data: bytes) -> tuple[dict[str, _Columns], list[str]]:
    """The elements by name, and the header's comments. A file that declares no faces gives no elements."""
    if not data.startswith(b"ply"):
        data = read_text(data).lstrip().encode()
    if data[:3].lower() != b"ply":
        raise InputError("it does not start with ply")
    end = _END.search(data)
    if end is None:
        raise InputError("the file is truncated within its header")
    order, layout, comments = _header(read_lines(data[: end.start()]))
    layout = [(name, count, properties) for name, count, properties in layout if count and properties]
    if not any(name in ("face", "tristrips") for name, _, _ in layout):
        return {}, comments
    body = data[end.end() :]
    if order == "=":  # convert text to doubles, so that the binary reader serves for both
        body = _declared_numbers(body.rstrip(b"\0\x1a"), layout).tobytes()
    elements, offset = {}, 0
    for name, count, properties in layout:
        try:
            elements[name], offset = _element(body, offset, count, properties)
        except (struct.error, EOFError):
            raise InputError(f"the file is truncated: it should have {count:,} of {name}") from None
    if order == "=" and offset < len(body):
        warn("skipped numbers at the end of a PLY file, which its header does not declare")
    return elements, comments


def _declared_numbers(text: bytes, layout: _Layout) -> Floats:
    """The numbers in `text`. If it has one line to a row, those past a row's last property are left out."""
    values = numbers(text.decode("latin-1"))
    lengths = np.array([len(words) for words in map(bytes.split, text.splitlines()) if words], dtype=np.int64)
    if len(lengths) != sum(count for _, count, _ in layout) or lengths.sum() != len(values):
        return values
    starts = np.cumsum(lengths) - lengths
    needed = np.zeros(len(lengths), dtype=np.int64)
    row = 0
    for _, count, properties in layout:
        lines = slice(row, row := row + count)
        for each in properties:
            if each.count_code:
                sizes = values.take(starts[lines] + needed[lines], mode="clip")
                needed[lines] += np.nan_to_num(sizes).clip(0, len(values)).astype(np.int64)
            needed[lines] += 1
    if (needed > lengths).any() or (needed == lengths).all():
        return values
    warn("skipped columns of a PLY file that its header does not declare")
    return values[runs(starts, needed)]


def _header(lines: list[str]) -> tuple[str, _Layout, list[str]]:
    def code(kind: str) -> str:
        return "=d" if order == "=" else order + _CODES[kind]

    order = "="
    layout: _Layout = []
    comments = []
    for line in lines:
        try:
            match line.split():
                case ["format", name, *_]:
                    order = _ORDERS[name]
                case ["element", name, count] if int(count) >= 0:
                    layout.append((name, int(count), []))
                case ["property", "list", count_kind, kind, name]:
                    layout[-1][2].append(_Property(name, kind, code(kind), code(count_kind)))
                case ["property", kind, name]:
                    layout[-1][2].append(_Property(name, kind, code(kind), None))
                case ["comment", *_]:
                    comments.append(line.strip().removeprefix("comment").strip())
                case ["element" | "property", *_]:
                    raise ValueError
        except (LookupError, ValueError):
            raise InputError(f"cannot read the header's line {line[:60]!r}") from None
    for name, amount, _ in layout:
        limits.check(amount, limits.TRIANGLES if name == "face" else limits.VERTICES, f"of {name}")
    return order, layout, comments


def _element(body: bytes, offset: int, count: int, properties: list[_Property]) -> tuple[_Columns, int]:
    """The `count` rows that start at byte `offset`, and where they end."""
    if offset + count * sum(struct.calcsize(p.count_code or p.code) for p in properties) > len(body):
        raise EOFError
    # Most often every row is as long as the first, and all can be read at once.
    (starts,), (sizes,), end = _row_offsets(body, offset, 1, properties)
    stride = end - offset

    def strided(start: int, code: str, size: int) -> Any:
        return np.ndarray((count, size), code, body, start, (stride, struct.calcsize(code)))

    places = list(zip(properties, starts.tolist(), sizes.tolist(), strict=True))
    if offset + count * stride <= len(body) and all(
        (strided(start - struct.calcsize(p.count_code), p.count_code, 1) == size).all()
        for p, start, size in places
        if p.count_code
    ):
        return {
            p.name: _Column(strided(start, p.code, size).ravel(), np.broadcast_to(size, count), p.kind)
            for p, start, size in places
        }, offset + count * stride

    all_starts, all_sizes, end = _row_offsets(body, offset, count, properties)
    raw = np.frombuffer(body, np.uint8)
    return {
        p.name: _Column(raw[runs(starts, sizes * struct.calcsize(p.code))].view(p.code), sizes, p.kind)
        for p, starts, sizes in zip(properties, all_starts.T, all_sizes.T, strict=True)
    }, end


def _row_offsets(body: bytes, offset: int, count: int, properties: list[_Property]) -> tuple[Ints, Ints, int]:
    """Where each property of each row starts and how many values it has, and where the last row ends."""
    starts, sizes = [], []
    for _ in range(count):
        for _name, _kind, code, count_code in properties:
            size = 1
            if count_code:
                (size,) = struct.unpack_from(count_code, body, offset)
                offset += struct.calcsize(count_code)
                if not 0 <= size <= len(body) or size % 1:
                    raise InputError(f"{size:g} cannot be the length of a list")
            starts.append(offset)
            sizes.append(int(size))
            offset += int(size) * struct.calcsize(code)
    if offset > len(body):
        raise EOFError
    return np.reshape(starts, (count, -1)), np.reshape(sizes, (count, -1)), offset
