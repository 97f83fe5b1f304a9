"""Flat shapes as SVG drawings, and as DXF for CAD programs and cutters."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
import shapely

from volumes.arguments import finite_array, positive
from volumes.arrays import Floats
from volumes.errors import InputError, printable
from volumes.flat import Shadowscape
from volumes.flat.shadowscape import Order
from volumes.formats.export.output import PICTURE_SUFFIXES, replacing
from volumes.formats.files import PathLike, optional_package, suffix_of

Drawing: TypeAlias = shapely.Geometry | tuple[shapely.Geometry, shapely.Geometry] | Shadowscape
StyledShape: TypeAlias = tuple[Any, dict[str, str]]  # a shapely geometry and its SVG attributes

_FITTED_PIXELS = 800
_HAIRLINE = 0.01  # millimetres
_SAVERS = {".svg": "save_svg", ".dxf": "save_dxf"}
_OTHER_FORMATS = (*_SAVERS, ".dwg", ".pdf", ".eps", *PICTURE_SUFFIXES)
_INK = "#1c2333"
_OUTLINE = {"class": "outline", "fill": _INK}
_SHADOW = {"class": "shadow", "fill": _INK, "fill-opacity": "0.35"}
_VISIBLE = {"class": "visible", "fill": "none", "stroke": _INK}
_HIDDEN = {"class": "hidden", "fill": "none", "stroke": "#7b8499", "stroke-linecap": "butt"}
_DXF_UNITS = {"mm": 4, "cm": 5, "m": 6, "in": 1}
_BLACK, _GREY = 7, 8  # DXF's numbers for them; 7 is white on a dark screen


def save_svg(
    drawing: Drawing,
    path: PathLike,
    *,
    scale: float | None = None,
    order: Order = "top-down",
    title: str = "",
    hairline: bool = False,
) -> None:
    """Draw a shapely geometry, the pair from `silhouette_lines`, or a Shadowscape in its `order`, with y up.

    `scale` is millimetres of paper per unit. Without it, the drawing is fitted to 800 pixels.
    With `hairline`, for cutters and plotters, nothing is filled and every line is 0.01 mm wide.
    """
    shapes = _styled_shapes(drawing, order)
    _check_name(path, ".svg")
    scale = None if scale is None else positive(scale, "scale")
    bounds = _bounds_of(shapes)
    extent = bounds[2:] - bounds[:2]
    zoom, unit = (_FITTED_PIXELS / 1.04 / extent.max(), "") if scale is None else (scale, "mm")
    margin = 0.02 * extent.max()
    width, height = (extent + 2 * margin) * zoom
    corner = np.array([bounds[0] - margin, bounds[3] + margin])
    pen = max(width, height) / 400

    page = {"width": f"{width:.8g}{unit}", "height": f"{height:.8g}{unit}"}
    root = Element("svg", page, xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:.8g} {height:.8g}")
    root.set("style", "background:white")  # not a rectangle, which a plotter or a cutter would trace
    if title:
        SubElement(root, "title").text = printable(title)
    line_width = _HAIRLINE * (96 / 25.4 if scale is None else 1) if hairline else pen
    strokes = {"stroke-width": f"{line_width:.3g}", "stroke-linecap": "round", "stroke-linejoin": "round"}
    group = SubElement(root, "g", {"fill-rule": "evenodd", **strokes})
    for geometry, style in shapes:
        dashes = {"stroke-dasharray": f"{4 * pen:.3g} {2.5 * pen:.3g}"} if style is _HIDDEN else {}
        runs = (
            _path_data((points - corner) * (zoom, -zoom), closed) for points, closed in _polylines(geometry)
        )
        look = style | _cutter_style(style) if hairline else style
        SubElement(group, "path", look | dashes, d="".join(runs))
    indent(root)
    with replacing(path) as draft:
        ElementTree(root).write(draft, encoding="utf-8")


def save_dxf(
    drawing: Drawing, path: PathLike, *, unit: Literal["mm", "cm", "m", "in"] = "mm", scale: float = 1
) -> None:
    """Write what `save_svg` draws as DXF polylines, with its coordinates times `scale`, measured in `unit`.

    The layers are OUTLINE, VISIBLE and the dashed HIDDEN, or for a Shadowscape, SHADOW and BLOCK.
    """
    if not isinstance(unit, str) or unit not in _DXF_UNITS:
        raise InputError(f"unit must be one of {', '.join(_DXF_UNITS)}, not {unit!r:.40}")
    shapes, scale = _styled_shapes(drawing, "top-down"), positive(scale, "scale")
    _check_name(path, ".dxf")
    document = optional_package("ezdxf", "writing DXF", extra="dxf").new("R2000", units=_DXF_UNITS[unit])
    least, most = scale * _bounds_of(shapes).reshape(2, 2)
    size = float(np.max(most - least))
    dash, gap = size / 100, size / 160
    document.linetypes.add("HIDDEN", [dash + gap, dash, -gap], description="__ __ __")

    model = document.modelspace()
    for geometry, style in shapes:
        layer = style["class"].upper()
        if layer not in document.layers:
            look = {"color": _GREY, "linetype": "HIDDEN"} if layer == "HIDDEN" else {"color": _BLACK}
            document.layers.add(layer, **look)
        for points, closed in _polylines(geometry):
            # Flag 128 continues the dashes round corners. Without it, a curve of short sides looks solid.
            attributes = {"layer": layer, "flags": 128}
            corners = scale * (points[:-1] if closed else points)
            model.add_lwpolyline(corners.tolist(), format="xy", close=closed, dxfattribs=attributes)
    model.reset_extents((*least, 0), (*most, 0))
    document.set_modelspace_vport(1.1 * size, (least + most) / 2)
    with replacing(path) as draft:
        document.saveas(draft)


def _cutter_style(style: dict[str, str]) -> dict[str, str]:
    """A cutter tells its jobs apart by colour, so hidden lines and shadows get a colour of their own."""
    return {"fill": "none", "stroke": "#0000ff" if style["class"] in ("hidden", "shadow") else "#000000"}


def _check_name(path: PathLike, wanted: str) -> None:
    """Refuses a name whose suffix is not the `wanted` one, but that of another format."""
    if (suffix := suffix_of(path)) != wanted and suffix in _OTHER_FORMATS:
        advice = f"use {_SAVERS[suffix]}" if suffix in _SAVERS else f"its name should end in {wanted}"
        raise InputError(f"cannot write {wanted[1:].upper()} into {printable(path)}: {advice}")


def _bounds_of(shapes: list[StyledShape]) -> Floats:
    """(left, bottom, right, top). A drawing of nothing, or of a single point, gets a unit square."""
    corners = shapely.get_coordinates([geometry for geometry, _ in shapes])
    points = finite_array(corners, "a drawing", (None, 2)) if shapes else np.zeros((1, 2))
    least, most = points.min(axis=0), points.max(axis=0)
    return np.append(least, most if (most > least).any() else most + 1)


def _styled_shapes(drawing: Any, order: Order) -> list[StyledShape]:
    """The parts of a drawing that are not empty, from the bottom up."""
    return [(geometry, style) for geometry, style in _shapes(drawing, order) if not geometry.is_empty]


def _shapes(drawing: Any, order: Order) -> Iterator[StyledShape]:
    if isinstance(drawing, Shadowscape):
        yield from _shadowscape_shapes(drawing, order)
    elif isinstance(drawing, shapely.Polygon | shapely.MultiPolygon):
        yield drawing, _OUTLINE
    elif _is_lines(drawing):
        yield drawing, _VISIBLE
    elif isinstance(drawing, tuple) and len(drawing) == 2 and all(map(_is_lines, drawing)):
        yield from ((drawing[1], _HIDDEN), (drawing[0], _VISIBLE))
    else:
        raise InputError(f"a drawing must be polygons, lines or a Shadowscape, not {drawing!r:.40}")


def _is_lines(drawing: Any) -> bool:
    return isinstance(drawing, shapely.LineString | shapely.MultiLineString)


def _shadowscape_shapes(scape: Shadowscape, order: Order) -> Iterator[StyledShape]:
    painting = scape.painting(order=order)
    if order == "top-down":
        yield scape.region, _SHADOW  # one shape, so that overlaps are no darker
    for index, shadow in dict.fromkeys(zip(painting.blocks.tolist(), painting.shadow.tolist(), strict=True)):
        block = scape.blocks[index]
        if not shadow:
            color = bytes(round(255 * part) for part in block.color).hex()
            yield block.shape, {"class": "block", "fill": f"#{color}"}
        elif order == "platformer":
            yield block.shadow(scape.direction), _SHADOW


def _polylines(geometry: Any) -> Iterator[tuple[Floats, bool]]:
    """The points of each line or ring, and whether the last of them is the first."""
    parts = shapely.get_parts(geometry)
    for line in parts if _is_lines(geometry) else shapely.get_rings(parts):
        yield shapely.get_coordinates(line), line.is_closed


def _path_data(points: Floats, closed: bool) -> str:
    corners = " ".join(f"{x:.7g},{y:.7g}" for x, y in (points[:-1] if closed else points).tolist())
    return f"M{corners}{'Z' if closed else ''}"
