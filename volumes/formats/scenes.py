"""Any file as a scene. A zip archive may hold the file, with its materials and textures."""

import io
import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import trimesh
from attrs import evolve

from volumes import limits
from volumes.errors import InputError, printable
from volumes.formats.files import PathLike, library_failure, naming, open_zip, read_bytes, suffix_of, warn
from volumes.formats.gltf.reader import read_gltf
from volumes.formats.mesh_data import bounded, check_faces
from volumes.formats.mesh_files.collada import read_collada
from volumes.formats.mesh_files.obj import read_obj
from volumes.formats.mesh_files.off import read_off
from volumes.formats.mesh_files.ply import read_ply
from volumes.formats.mesh_files.stl import read_stl
from volumes.formats.mesh_files.threemf import read_3mf
from volumes.formats.model import Model, check_up_axis, choose_clip, stood_up
from volumes.formats.staging.bounds import drawn
from volumes.formats.staging.stage import add_highlights, stage_model
from volumes.formats.temporary import temporary_folder
from volumes.formats.x3d.reader import read_x3d, read_x3d_model
from volumes.formats.x3d.traversal import X3D_SUFFIXES
from volumes.scene.objects import Object
from volumes.scene.scene import Scene

_METRE = 1000  # millimetres; it is the unit of glTF and X3D
_GLTF_SUFFIXES = (".gltf", ".glb", ".vrm")
_ZIP_SUFFIXES = (".zip", ".zae", ".kmz")  # the last two hold a COLLADA file
_READERS = {".obj": read_obj, ".stl": read_stl, ".ply": read_ply, ".off": read_off}
_SUFFIXES = (*_READERS, *_GLTF_SUFFIXES, *X3D_SUFFIXES, ".3mf", ".dae", ".3dxml", ".xaml")
# How a file starts when a download went wrong, and what to do about it.
_FAILED_DOWNLOADS = {
    b"version https://git-lfs": "it is a Git LFS pointer, not the model: run git lfs pull",
    b"<!doctype html": "it is a web page, not the model: download the raw file",
}
_FROM_ART = "open it in a program such as Blender, and export glTF (.glb)"
_FROM_CAD = "open it in a CAD program such as FreeCAD, and export STL or 3MF"
# Model formats that are not read, and how to convert each.
_CONVERSIONS = {
    **dict.fromkeys([
        ".fbx", ".usd", ".usda", ".usdc", ".usdz", ".abc", ".blend", ".3ds", ".max", ".ma", ".mb", ".c4d",
        ".lwo", ".x", ".md2", ".md3", ".md5mesh", ".pmx", ".skp",
    ], _FROM_ART),
    **dict.fromkeys([
        ".step", ".stp", ".iges", ".igs", ".brep", ".fcstd", ".scad", ".sldprt", ".ipt", ".f3d", ".3dm",
        ".ifc", ".dwg", ".dxf", ".amf",
    ], _FROM_CAD),
}  # fmt: skip


def load_scene(path: PathLike, *, clip: str | int | None = None, up: str = "y") -> Scene:
    """The public `load_scene`, for files only."""
    with _unzipped(path) as file:
        if suffix_of(file) in X3D_SUFFIXES and up == "y" and clip is None:
            return read_x3d(Path(file), read_model)
        model = read_model(file, clip=clip, up=up)
        add_highlights(model.objects)
        return stage_model(model)


def read_model(path: PathLike, *, clip: str | int | None = None, up: str = "y") -> Model:
    """What the file holds, with nothing added, as it is at time 0. It has at least one face."""
    check_up_axis(up)
    with _unzipped(path) as file, np.errstate(all="ignore"):  # numbers that overflow are refused below
        model = _read(file, clip)
        model.objects = drawn(model.objects)
        if not model.objects:
            raise InputError("it has no faces, and points and lines cast no shadows")
        triangles = sum(len(item.mesh.faces) * item.transform.size // 16 for item in model.objects)
        limits.check(triangles, limits.TRIANGLES, "triangles")
        for item in model.objects:
            bounded(item.transform, "a transform", item.transform.shape)
        return stood_up(model) if "z" in (up, model.up) else model


def is_python_file(path: PathLike) -> bool:
    return suffix_of(path) == ".py"


def refuse_python(path: PathLike) -> None:
    if is_python_file(path):
        raise InputError(
            "opening a Python file runs its code, so that is done only when you name it on the command line, "
            "after `volumes demo`, `render`, `compare` or `course`"
        )


@contextmanager
def _unzipped(path: PathLike) -> Iterator[PathLike]:
    """`path` itself, or the model in it if it is a zip archive. Errors in the block name the file."""
    is_archive = suffix_of(path) in _ZIP_SUFFIXES
    with naming(path):
        refuse_python(path)
        if not is_archive:
            yield path
            return
        archive = open_zip(_contents(path))
        limits.check(len(archive.namelist()), limits.INSTANCES, "files in an archive")
        with temporary_folder() as folder:
            try:
                archive.extractall(folder)
            except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
                raise InputError(f"it cannot be unpacked: {error!s:.100}") from error
            try:
                inner = _only_model(folder)
                with naming(inner):
                    yield inner
            except InputError as error:  # the temporary folder's name would mean nothing to the user
                raise InputError(str(error).replace(printable(folder) + os.sep, "")) from error.__cause__


def _only_model(folder: Path) -> Path:
    # Skip hidden files: macOS adds a "._" file with the same extension beside each real one.
    files = [path for path in sorted(folder.rglob("[!.]*")) if path.is_file()]
    models = [path for path in files if suffix_of(path) in _SUFFIXES]
    foreign = [path for path in files if suffix_of(path) in _CONVERSIONS]
    archives = [path for path in files if suffix_of(path) in _ZIP_SUFFIXES]
    if len(models) > 1:
        raise InputError(f"it holds several models ({_names(models)}): unpack it and name one")
    if archives and not models:
        raise InputError(f"it holds another archive ({_names(archives)}): unpack it and name that")
    if not models and not foreign:
        raise InputError("it holds no model")
    if models and foreign + archives:
        warn(f"read {models[0].name} from the archive, and skipped {_names(foreign + archives)}")
    return (models or foreign)[0]  # reading a foreign one raises the error that says how to convert it


def _names(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths[:4]) + (", ..." if paths[4:] else "")


def _read(path: PathLike, clip: str | int | None) -> Model:
    suffix, folder = suffix_of(path), Path(path).parent
    if suffix in _GLTF_SUFFIXES:
        return evolve(read_gltf(_contents(path), folder, clip), millimetres=_METRE)
    choose_clip([], clip)
    if suffix in X3D_SUFFIXES:
        return evolve(read_x3d_model(Path(path), read_model), millimetres=_METRE)
    data = _contents(path)
    if suffix == ".3mf":
        return read_3mf(data)
    if suffix == ".dae":
        return read_collada(data, folder)
    if suffix in _READERS:
        return Model(_READERS[suffix](data, Path(path)))
    return Model(_read_with_trimesh(data, folder, suffix))


def _contents(path: PathLike) -> bytes:
    data = read_bytes(path)
    for start, cause in _FAILED_DOWNLOADS.items():
        if data[:100].lstrip().lower().startswith(start):
            raise InputError(cause)
    return data


def _read_with_trimesh(data: bytes, folder: Path, suffix: str) -> list[Object]:
    """The remaining formats that trimesh reads, such as 3DXML and XAML."""
    kind = suffix.removeprefix(".")
    if kind not in trimesh.exchange.load.mesh_formats():
        name = f"{suffix} files" if suffix else "a file with no extension"
        advice = _CONVERSIONS.get(suffix, "use OBJ, STL, PLY, OFF, 3MF, glTF, GLB, COLLADA or X3D")
        raise InputError(f"cannot read {name}: {advice}")
    if data.startswith(b"PK"):
        open_zip(data)  # refuses one that unpacks past the limit
    resolver = trimesh.resolvers.FilePathResolver(str(folder))
    with library_failure(f"trimesh cannot read it as {kind}: {{}}"):
        scene = trimesh.load_scene(io.BytesIO(data), kind, resolver)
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
