"""The region that a projected mesh covers.

The silhouette loops of a projected mesh wind around each point once for every triangle that covers it, so
they alone give the outline. Clipping comes first, as nothing at or behind the eye can be projected.
"""

import math

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from volumes.arrays import Floats, Ints
from volumes.casting.silhouettes.definition import boundary
from volumes.drawing.area import swept_area
from volumes.drawing.fill import fill, hairline
from volumes.drawing.loose_faces import covered, worth_searching
from volumes.drawing.surface import Surface
from volumes.geometry.mesh.topology import Topology


def clip(vertices: Floats, faces: Ints, distances: Floats) -> tuple[Floats, Ints]:
    """The part of a mesh where `distances`, one for each vertex, are not negative."""
    inside = (distances >= 0)[faces]
    if inside.all():
        return vertices, faces
    kept = inside.sum(axis=1)

    def led_by(corners_kept: int, lone: np.ndarray) -> Ints:
        """The corners of the faces that keep so many, starting from the one that is alone on its side."""
        chosen = kept == corners_kept
        turns = (lone[chosen].argmax(axis=1)[:, None] + np.arange(3)) % 3
        return np.take_along_axis(faces[chosen], turns, axis=1).T

    (a, b, c), (d, e, f) = led_by(1, inside), led_by(2, ~inside)
    # Always cut from the inside out, so that the two faces of an edge get the very same point.
    start, end = np.concatenate([a, a, e, f]), np.concatenate([b, c, d, d])
    share = distances[start] / (distances[start] - distances[end])
    cuts = vertices[start] + share[:, None] * (vertices[end] - vertices[start])
    ab, ac, ed, fd = np.split(len(vertices) + np.arange(len(cuts)), np.cumsum([len(a), len(a), len(e)]))
    pieces = [np.column_stack(corners) for corners in ((a, ab, ac), (ed, e, f), (ed, f, fd))]
    return np.concatenate([vertices, cuts]), np.concatenate([faces[kept == 3], *pieces])


def covered_region(
    vertices: Floats, faces: Ints, within: Polygon | MultiPolygon | None = None
) -> Polygon | MultiPolygon:
    """What a mesh with homogeneous (x, y, w) `vertices` covers of the plane, or of the part `within`."""
    least_w = 1e-13 * np.abs(vertices[:, 2]).max(initial=0)
    if within is not None:
        left, bottom, right, top = within.envelope.buffer(within.envelope.length / 100).bounds
        for side in (1, 0, -left), (-1, 0, right), (0, 1, -bottom), (0, -1, top):
            vertices, faces = clip(vertices, faces, np.einsum("ij,j->i", vertices, side))
    # A face that passes through the eye is edge-on, and has no place in the picture.
    faces = faces[(vertices[:, 2] > least_w)[faces].all(axis=1)]
    if not len(faces):
        return Polygon()
    used = np.bincount(faces.ravel(), minlength=len(vertices)) > 0
    points = vertices[used] / vertices[used, 2:]
    topology = Topology(points, (np.cumsum(used) - 1)[faces])
    points = points[topology.originals, :2]
    a, b, c = points[topology.faces.T]
    (ux, uy), (vx, vy) = (b - a).T, (c - a).T
    region = _filled(points, topology, ux * vy - uy * vx)
    return region if within is None else cropped(region, within)


def parallel_region(surface: Surface, axes: Floats) -> Polygon | MultiPolygon:
    """What `surface` covers in the orthographic view whose right, up and back are the rows of `axes`."""
    return _filled(surface.points @ axes[:2].T, surface.topology, surface.area_vectors @ axes[2])


def parallel_area(surface: Surface, axes: Floats) -> float:
    """The area of `parallel_region`."""
    edges, counts = boundary(surface.topology, np.sign(surface.area_vectors @ axes[2]).astype(np.int8))
    area = swept_area(np.einsum("nek,ak->nea", surface.points[edges], axes[:2]), counts)
    return float(parallel_region(surface, axes).area) if math.isnan(area) else area


def _filled(points: Floats, topology: Topology, signed_areas: Floats) -> Polygon | MultiPolygon:
    edges, counts = boundary(topology, np.sign(signed_areas).astype(np.int8))
    loose = worth_searching(len(edges), len(topology.faces))
    return fill(points[edges], counts, covered(points[edges], points[topology.faces]) if loose else None)


def cropped(region: Polygon | MultiPolygon, area: Polygon | MultiPolygon) -> Polygon | MultiPolygon:
    """The polygons that `region` and `area` share, anticlockwise."""
    # Where the two only touch, their intersection has lines and points too, or slivers made by rounding.
    parts = [part for part in shapely.get_parts(region & area) if part.area]
    parts = [part for part in parts if part.area > hairline(shapely.get_coordinates(part)) * part.length]
    return shapely.orient_polygons(MultiPolygon(parts) if len(parts) > 1 else Polygon(*parts))
