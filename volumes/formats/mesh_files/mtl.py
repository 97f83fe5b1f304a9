"""The material libraries of OBJ files. Whatever is wrong in one is a warning."""

import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.files import find_asset, read_asset, read_lines, read_picture, warn
from volumes.formats.mesh_data import numbers
from volumes.scene.materials import WHITE, Material, to_linear
from volumes.scene.textures import Texture, TextureStage

# An option before a picture's name, such as "-s 2 2 1" or "-clamp on".
_OPTION = re.compile(r"-([a-z]+)((?:\s+(?:[-+.\d][-+.\de]*|on|off|[rgbmlz])(?=\s))+)\s+")


def read_libraries(references: list[str], folder: Path, wanted: set[str]) -> dict[str, Material]:
    """The `wanted` materials, by name, from the files that mtllib statements refer to."""
    materials, complete = {}, bool(references)
    for statement in dict.fromkeys(references):
        # Either one name with spaces in it, or several names.
        names = [statement] if find_asset(folder, statement) else re.split(r"(?<=\.mtl)\s+", statement)
        for name in names:
            try:
                path, data = read_asset(folder, name)
                texture = cache(partial(_texture, path.parent))
                for title, fields in _entries(read_lines(data)).items():
                    if title in wanted:
                        materials[title] = _material(fields, texture)
            except InputError as error:
                warn(f"skipped a material library: {error}")
                complete = False
    # Blender writes "None" or "(null)" for faces that have no material.
    if complete and (missing := sorted(wanted - materials.keys() - {"", "None", "(null)"})):
        warn(f"skipped materials that no library defines: {', '.join(missing):.200}")
    return materials


def _entries(lines: list[str]) -> dict[str, dict[str, str]]:
    entries: dict[str, dict[str, str]] = {}
    fields: dict[str, str] = {}
    for line in lines:
        keyword, rest, *_ = *line.strip().split(None, 1), "", ""
        if keyword == "newmtl":
            fields = entries.setdefault(rest, {})
        else:
            fields[keyword.lower()] = rest
    return entries


def _texture(folder: Path, reference: str) -> Texture | None:
    picture = read_picture(folder, reference)
    return None if picture is None else Texture(picture)


def _values(text: str, *default: float) -> Floats:
    """The numbers in `text`, completed from `default`."""
    written = np.nan_to_num(numbers(text.partition("#")[0]), posinf=0, neginf=0)[: len(default)]
    return np.array([*written, *default[len(written) :]])


def _material(fields: dict[str, str], texture: Callable[[str], Texture | None]) -> Material:
    def color(keyword: str, default: float) -> Floats:
        (grey,) = _values(fields.get(keyword, ""), default)
        return to_linear(_values(fields.get(keyword, ""), grey, grey, grey))

    stages = _stages(fields["map_kd"], texture) if "map_kd" in fields else []
    (shininess,) = _values(fields.get("ns", ""), 0)
    (transparency,) = _values(fields.get("tr", ""), 0)
    (opacity,) = _values(fields.get("d", ""), 1 - transparency)
    alpha = opacity if 0 < opacity < 1 else 1  # some programs write "d 0" or "Tr 1" for opaque
    return Material(
        WHITE if stages else color("kd", 0.8),
        specular=color("ks", 0) if shininess > 1 else (0, 0, 0),
        shininess=max(shininess, 1),
        emissive=color("ke", 0) if "map_ke" not in fields else (0, 0, 0),
        textures=stages,
        alpha=alpha,
        alpha_cutoff=0.5 if stages and "map_d" in fields and alpha == 1 else None,
        translucent=bool(alpha < 1),
    )


def _stages(statement: str, texture: Callable[[str], Texture | None]) -> list[TextureStage]:
    options, end = {}, 0
    while option := _OPTION.match(statement, end):
        options[option[1]], end = option[2], option.end()
    picture = texture(statement[end:])
    transform = np.diag([*_values(options.get("s", ""), 1, 1), 1, 1])
    transform[:2, 3] = _values(options.get("o", ""), 0, 0)
    return [] if picture is None else [TextureStage(picture, transform=transform)]
