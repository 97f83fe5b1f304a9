"""The remaining formats that trimesh reads, such as 3DXML and XAML."""

import io
from collections import defaultdict
from pathlib import Path

import trimesh

from volumes import limits
from volumes.errors import InputError
from volumes.formats.files import open_zip
from volumes.formats.mesh_data import check_faces
from volumes.scene.objects import Object

_FROM_ART = "open it in a program such as Blender, and export glTF (.glb)"
_FROM_CAD = "open it in a CAD program such as FreeCAD, and export STL or 3MF"
# Model formats that are not read, and how to convert each.
CONVERSIONS = {
    **dict.fromkeys([
        ".fbx", ".usd", ".usda", ".usdc", ".usdz", ".abc", ".blend", ".3ds", ".max", ".ma", ".mb", ".c4d",
        ".lwo", ".x", ".md2", ".md3", ".md5mesh", ".pmx", ".skp",
    ], _FROM_ART),
    **dict.fromkeys([
        ".step", ".stp", ".iges", ".igs", ".brep", ".fcstd", ".scad", ".sldprt", ".ipt", ".f3d", ".3dm",
        ".ifc", ".dwg", ".dxf", ".amf",
    ], _FROM_CAD),
}  # fmt: skip
OTHER_SUFFIXES = (".3dxml", ".xaml")


def read_other(data: bytes, folder: Path, suffix: str) -> list[Object]:
    kind = suffix.removeprefix(".")
    if kind not in trimesh.exchange.load.mesh_formats():
        name = f"{suffix} files" if suffix else "a file with no extension"
        advice = CONVERSIONS.get(suffix, "use OBJ, STL, PLY, OFF, 3MF, glTF, GLB, COLLADA or X3D")
        raise InputError(f"cannot read {name}: {advice}")
    if data.startswith(b"PK"):
        open_zip(data)  # refuses one that unpacks past the limit
    try:
        scene = trimesh.load_scene(io.BytesIO(data), kind, trimesh.resolvers.FilePathResolver(str(folder)))
    except Exception as error:  # each of trimesh's readers fails in its own way
        raise InputError(f"cannot read it as {kind}: {error!s:.100}") from error
    limits.check(len(scene.graph.nodes_geometry), limits.INSTANCES, "instances")
    placements = defaultdict(list)
    for transform, name in map(scene.graph.get, scene.graph.nodes_geometry):
        if isinstance(mesh := scene.geometry[name], trimesh.Trimesh):
            check_faces(mesh.vertices, mesh.faces)
            placements[name].append(transform)
    return [
        Object(scene.geometry[name], stack if stack[1:] else stack[0], name=name)
        for name, stack in placements.items()
    ]
