"""`volumes silhouette`: a mesh's outline or silhouette as a drawing, as data, or as a shadow volume."""

import json
import math
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from volumes.cli.options import Up
from volumes.errors import InputError, printable
from volumes.view.flag_values import vector_of

_VIEWS = {
    "front": (0, 0, -1),
    "back": (0, 0, 1),
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "top": (0, -1, 0),
    "bottom": (0, 1, 0),
    "iso": (-1, -1, -1),
}
_MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4}
_VOLUME_FORMATS = (".obj", ".ply", ".stl", ".off", ".glb")


def silhouette(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A mesh, glTF or X3D file.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A drawing (.svg, .dxf), loops (.json), or the volume (.obj, .ply, .stl, .off, .glb).",
        ),
    ],
    view: Annotated[
        str | None,
        typer.Option(
            metavar="SIDE|X,Y,Z",
            help="Orthographic: front (the default), back, left, right, top, bottom, iso, or a direction.",
        ),
    ] = None,
    eye: Annotated[
        str | None, typer.Option(metavar="X,Y,Z", help="Look, or shine, from here at the mesh's centre.")
    ] = None,
    draw: Annotated[
        Literal["outline", "lines", "dashed", "sheet"],
        typer.Option(help="The filled outline; lines with hidden parts removed or dashed; or four views."),
    ] = "outline",
    crease: Annotated[
        float | None,
        typer.Option(
            metavar="DEGREES", help="Add the edges sharper than this, and where parts cross. A sheet has 30."
        ),
    ] = None,
    smooth: Annotated[bool, typer.Option("--smooth", help="Smooth lines with no specks, for scans.")] = False,
    first_angle: Annotated[
        bool, typer.Option("--first-angle", help="Lay a sheet out in first-angle projection, not third.")
    ] = False,
    hairline: Annotated[
        bool, typer.Option("--hairline", help="Unfilled SVG with the thinnest lines, for cutters.")
    ] = False,
    unit: Annotated[
        Literal["mm", "cm", "m", "in"] | None,
        typer.Option(help="The file's unit. By default, as its format says, or else mm."),
    ] = None,
    scale: Annotated[float, typer.Option(help="Of an orthographic drawing: 0.1 is 1:10.")] = 1,
    length: Annotated[
        float | None, typer.Option(help="Of the volume. By default, the diagonal of the mesh's bounds.")
    ] = None,
    up: Up = "y",
) -> None:
    """Write a mesh's outline or lines as SVG or DXF, its loops as JSON, or its volume as a mesh."""
    import volumes as sv
    from volumes.formats.export.output import checked_suffix, replacing, unwritable
    from volumes.formats.files import naming
    from volumes.formats.meshes import merged
    from volumes.formats.scenes import read_model

    suffix = checked_suffix(output, (".svg", ".dxf", ".json", *_VOLUME_FORMATS))
    if output.exists() and file.exists() and output.samefile(file):
        raise unwritable(output, "it is the file being read")
    for option, number in ("--scale", scale), ("--length", length):
        if number is not None and not 0 < number < math.inf:
            raise InputError(f"{option} must be a finite number above 0, not {number:g}")
    if crease is not None and not 0 <= crease <= 180:
        raise InputError(f"--crease must be from 0 to 180 degrees, not {crease:g}")
    is_drawing = suffix in (".svg", ".dxf")
    if (crease is not None or smooth) and not (is_drawing and draw != "outline"):
        raise InputError("--crease and --smooth need an SVG or DXF with --draw lines, dashed or sheet")
    if draw == "sheet" and (view or eye or not is_drawing):
        raise InputError("--draw sheet is an SVG or DXF with its own four views: it takes no --view or --eye")
    if first_angle and draw != "sheet":
        raise InputError("--first-angle needs --draw sheet")
    if hairline and not is_drawing:
        raise InputError("--hairline needs a drawing, such as -o out.svg")
    if draw != "outline" and not is_drawing:
        raise InputError(f"--draw {draw} needs a drawing, such as -o out.svg")
    if length is not None and suffix not in _VOLUME_FORMATS:
        raise InputError("--length needs a shadow volume, such as -o out.stl")
    fitted = eye and suffix == ".svg"
    if (unit or scale != 1) and (fitted or not is_drawing):
        raise InputError("--unit and --scale need a drawing to scale: a DXF, or an SVG with no --eye")
    model = read_model(file, up=up)
    with naming(file):
        mesh = merged(model.objects)
    viewpoint, light = _viewpoint(mesh, view, eye)

    if is_drawing:
        drawing, seen = _drawing(mesh, viewpoint, draw, crease, smooth, first_angle)
        if seen.is_empty:
            raise InputError(f"{printable(file)} is edge-on, so there is nothing to draw: try another --view")
        millimetres = 1 if fitted else _MILLIMETRES[unit] if unit else model.millimetres
        if millimetres is None:
            raise InputError(f"{printable(file)}: its unit cannot be read: give --unit")
        paper = 1 if fitted else scale * millimetres
        if suffix == ".dxf":
            sv.save_dxf(drawing, output, scale=paper)
        else:
            sv.save_svg(drawing, output, scale=None if fitted else paper, title=file.name, hairline=hairline)
        left, bottom, right, top = (paper * side for side in seen.bounds)
        size = f"{right - left:.5g} x {top - bottom:.5g} mm on paper (see --unit and --scale)"
        summary = "a perspective view" if eye else size
    elif suffix == ".json":
        data = _loops(mesh, viewpoint, light)
        with replacing(output) as draft:
            draft.write_text(json.dumps(data) + "\n", encoding="utf-8")
        summary = f"{len(data['loops']):,} silhouette loops, and an outline of area {data['area']:.6g}"
    else:
        volume = sv.Caster(mesh).volume(light, mesh.scale if length is None else length).to_trimesh()
        if not len(volume.faces):
            raise InputError(f"{printable(file)} is edge-on to this view, so it has no shadow volume")
        with replacing(output) as draft:
            volume.export(draft)
        summary = f"a shadow volume of {len(volume.faces):,} triangles"
    print(f"{printable(output)}: {summary}")


def _viewpoint(mesh: Any, view: str | None, eye: str | None) -> tuple[dict[str, Any], Any]:
    """The arguments for `outline`, and the light that has the same silhouette."""
    import volumes as sv

    if eye is not None:
        if view is not None:
            raise InputError("give --view or --eye, not both")
        camera = sv.Camera(vector_of(eye, "--eye"), mesh.bounds.mean(axis=0), near=mesh.scale / 100)
        return {"camera": camera}, sv.PointLight(camera.eye)
    view = (view or "front").lower()
    if view not in _VIEWS and "," not in view:
        raise InputError(
            f"--view must be {', '.join(_VIEWS)} or a direction such as 1,-1,0, not {view!r:.40}"
        )
    direction = _VIEWS.get(view) or vector_of(view, "--view")
    if not 0 < math.hypot(*direction) < math.inf:
        raise InputError(f"--view must be a finite direction that is not zero, not {view!r:.40}")
    return {"direction": direction}, sv.DirectionalLight(direction)


def _drawing(
    mesh: Any, viewpoint: dict[str, Any], draw: str, crease: float | None, smooth: bool, first_angle: bool
) -> tuple[Any, Any]:
    """What to save, and the part of it that is not hidden."""
    import volumes as sv

    if draw == "outline":
        region = sv.outline(mesh, **viewpoint)
        return region, region
    if draw == "sheet":
        degrees = 30 if crease is None else crease
        lines = sv.drawing_sheet(
            mesh, crease=degrees, smooth=smooth, angle="first" if first_angle else "third"
        )
    else:
        lines = sv.silhouette_lines(mesh, **viewpoint, crease=crease, smooth=smooth)
    return lines[0] if draw == "lines" else lines, lines[0]


def _loops(mesh: Any, viewpoint: dict[str, Any], light: Any) -> dict[str, Any]:
    from shapely.geometry import mapping

    import volumes as sv

    region = sv.outline(mesh, **viewpoint)
    loops = [loop.tolist() for loop in sv.Caster(mesh).silhouette(light).loops()]
    return {"loops": loops, "outline": mapping(region), "area": region.area}
