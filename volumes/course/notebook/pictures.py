"""Results as PNG or SVG. Only scenes and comparisons need a graphics driver.

A silhouette or a volume is sketched in two views, since one may be edge on.
"""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import evolve
from lxml import etree
from PIL import Image

from volumes.arrays import Floats
from volumes.casting.silhouettes.definition import Silhouette
from volumes.casting.volume import Volume
from volumes.course.homework import drawing
from volumes.course.homework.drawing import FAINT, FAR_CAP, INK, LIT, SIDE, UNLIT, WRONG, Diagram, Rgb
from volumes.errors import GraphicsError, InputError
from volumes.formats.export.drawings import save_svg
from volumes.formats.export.output import encoded
from volumes.formats.temporary import temporary_folder
from volumes.geometry.transforms import looking_along, transformed, unit_rows
from volumes.scene.scene import Scene

if TYPE_CHECKING:
    from volumes.comparing.comparison import Comparison

SIZE = 640, 440
DRAWING_SCALE = 0.6  # of the size that `save_svg` gives, which would not fit on a laptop's screen
VIEWS = {"From the front": (-0.25, -0.5, -1), "From the right": (-1, -0.5, 0.25)}
FEW = 200  # edges or faces: with more, arrowheads and outlines would hide the shape
MANY = 20_000  # with more, those that are too small to see are merged
MARGIN = 35  # pixels


def of_scene(scene: Scene) -> bytes | None:
    """As it is posed now. Its animations do not run, so showing a scene never changes it."""
    try:
        from volumes.render.renderer import Renderer

        with Renderer(SIZE, samples=4, headless=True) as renderer:
            return encoded(Image.fromarray(renderer.render(evolve(scene, animations=[]))))
    except (GraphicsError, InputError) as error:
        print(f"The scene cannot be shown: {error}", file=sys.stderr)
        return None


def of_comparison(comparison: "Comparison") -> bytes:
    from volumes.comparing.reports import draw_sheet

    return encoded(Image.fromarray(draw_sheet(comparison.results, comparison.title)))


def of_drawing(drawing: Any) -> str:
    with temporary_folder() as folder:
        save_svg(drawing, path := folder / "drawing.svg")
        root = etree.fromstring(path.read_bytes(), etree.XMLParser(huge_tree=True))
    for side in ("width", "height"):
        root.set(side, f"{DRAWING_SCALE * float(root.get(side)):.1f}")
    return str(etree.tostring(root, encoding="unicode"))


def of_silhouette(silhouette: Silhouette) -> bytes:
    """Its edges as arrows, among the vertices of the mesh."""
    vertices, panels = silhouette._vertices, []
    dot = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)]) * (4 if len(vertices) <= FEW else 1)
    for panel, to_pixels in _panels(vertices):
        pixels = transformed(to_pixels, vertices)[:, :2]
        for point in np.unique(_snapped(pixels), axis=0) if len(pixels) > MANY else pixels:
            panel.polygon(point + dot, FAINT)
        for ends, count in zip(pixels[silhouette.edges], silhouette.counts, strict=True):
            color = INK if count == 1 else WRONG
            if len(silhouette.edges) <= FEW and np.linalg.norm(ends[1] - ends[0]) > 20:
                panel.arrow(ends[0], ends[1], color, 2)
            else:
                panel.line(ends, color, 2)
        panels.append(panel)
    key = {f"silhouette edges: {len(silhouette.edges):,}": INK, "vertices of the mesh": FAINT}
    if (silhouette.counts > 1).any():
        key["edges that count more than once"] = WRONG
    return encoded(drawing.side_by_side(panels, key))


def of_volume(volume: Volume) -> bytes:
    """Its caps, seen through its sides. Sides that go to infinity run off the picture."""
    w = volume.vertices[:, 3:]
    finite = w[:, 0] != 0
    points = volume.vertices[:, :3] / np.where(w != 0, w, 1)
    points[~finite] = unit_rows(points[~finite])
    reach = float(np.linalg.norm(np.ptp(points[finite], axis=0))) if finite.any() else 1

    def cut(faces: np.ndarray, length: float) -> Floats:
        """(n, 6, 3): each triangle's three edges. An end at infinity moves to `length` from the other end."""
        faces = faces[finite[faces].any(axis=1)]
        ends, others = faces[:, [0, 1, 1, 2, 2, 0]], faces[:, [1, 0, 2, 1, 0, 2]]
        # Where both ends are at infinity, the triangle's one finite corner is the place to start from.
        corner = np.take_along_axis(faces, finite[faces].argmax(axis=1)[:, None], axis=1)
        starts = points[np.where(finite[others], others, corner)]
        return np.asarray(np.where(finite[ends, None], points[ends], starts + length * points[ends]))

    parts = {
        "near cap": (volume.near_cap, LIT),
        "sides": (volume.sides, SIDE),
        "far cap": (volume.far_cap, FAR_CAP),
    }
    colors = np.concatenate([np.tile(color, (finite[f].any(axis=1).sum(), 1)) for f, color in parts.values()])
    faces = np.concatenate([part for part, _ in parts.values()])
    polygons, near, panels = cut(faces, 100 * reach), cut(faces, reach), []
    for panel, to_pixels in _panels(near.reshape(-1, 3)):
        _fill(panel, transformed(to_pixels, polygons), transformed(to_pixels, near), colors)
        panels.append(panel)
    key = {f"{name}: {len(part):,}{_where(finite[part])}": color for name, (part, color) in parts.items()}
    return encoded(drawing.side_by_side(panels, key))


def _where(finite: np.ndarray) -> str:
    noun = " triangle" if len(finite) == 1 else " triangles"
    return noun + ("" if finite.all() else ", to infinity" if finite.any() else ", at infinity")


def _fill(panel: Diagram, polygons: Floats, near: Floats, colors: np.ndarray) -> None:
    """From far to near. `near` are the same polygons cut short, which gives them a depth and a normal."""
    sides = (colors == SIDE).all(axis=1)
    normals = unit_rows(np.cross(near[:, 1] - near[:, 0], near[:, 3] - near[:, 0]))
    shades = (colors * (0.7 + 0.3 * abs(normals[:, 2:]))).astype(int)
    order = np.argsort(near[..., 2].mean(axis=1))
    if len(order) > MANY:
        polygons = _snapped(polygons)
        a, b, c = polygons[order][:, [0, 1, 3], :2].transpose(1, 0, 2)
        order = order[(a != b).any(axis=1) & (b != c).any(axis=1) & (c != a).any(axis=1) | sides[order]]
    for index in order:
        corners, (red, green, blue) = polygons[index, :, :2], shades[index].tolist()
        color: Rgb = red, green, blue
        panel.polygon(corners, color, 0.2 if sides[index] else 1)
        if len(polygons) <= FEW:
            for edge in corners.reshape(3, 2, 2):
                panel.line(edge, UNLIT, 0.5)


def _panels(framed: Floats) -> Iterator[tuple[Diagram, Floats]]:
    """Each with the (3, 4) map from the world to its pixels and nearness. Both have the same scale."""
    size = np.array([drawing.WIDTH // 2, drawing.HEIGHT])
    framed = framed if len(framed) else np.zeros((1, 3))
    turns = [looking_along(np.array(way)) * [[1], [-1], [1]] for way in VIEWS.values()]
    seen = [framed @ turn.T for turn in turns]
    share = max((np.ptp(points[:, :2], axis=0) / (size - 2 * MARGIN)).max() for points in seen) or 1
    for title, turn, points in zip(VIEWS, turns, seen, strict=True):
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        yield Diagram(title), np.column_stack([turn / share, (*size / 2, 0) - middle / share])


def _snapped(pixels: Floats) -> Floats:
    return 3 * np.round(pixels / 3)
