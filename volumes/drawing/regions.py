"""The region that a projected mesh covers.

The silhouette loops of a projected mesh wind around each point once for every triangle that covers it, so
they alone give the outline. Clipping comes first, as nothing at or behind the eye can be projected.
"""

import math

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.silhouettes.definition import boundary
from volumes.drawing.area import swept_area
from volumes.drawing.fill import fill, hairline
from volumes.drawing.hidden_lines import lengths_of, visible_spans
from volumes.drawing.projection import Projection
from volumes.drawing.surface import Surface
from volumes.geometry.clipping import clip
from volumes.geometry.mesh.topology import Topology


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
    # The edges of loose faces, such as leaves, cross millions of times, but nearly all of them lie deep
    # inside the outline. The search for hidden lines finds those fast, as it stops once an edge is covered.
    loose = len(edges) > max(len(topology.faces), 10_000)
    return fill(points[edges], counts, _covered(points[edges], points[topology.faces]) if loose else None)


def cropped(region: Polygon | MultiPolygon, area: Polygon | MultiPolygon) -> Polygon | MultiPolygon:
    """The polygons that `region` and `area` share, anticlockwise."""
    # Where the two only touch, their intersection has lines and points too, or slivers made by rounding.
    parts = [part for part in shapely.get_parts(region & area) if part.area]
    parts = [part for part in parts if part.area > hairline(shapely.get_coordinates(part)) * part.length]
    return shapely.orient_polygons(MultiPolygon(parts) if len(parts) > 1 else Polygon(*parts))


def _covered(segments: Floats, triangles: Floats) -> Bools:
    """Which (n, 2, 2) `segments` lie, with room to spare, inside the union of (m, 3, 2) `triangles`."""
    blur = hairline(segments)
    # Shrink each triangle about its incentre, so that what it then covers is clear of its true sides.
    sides = np.roll(triangles, -2, axis=1) - np.roll(triangles, -1, axis=1)
    lengths = np.linalg.norm(sides, axis=2, keepdims=True)
    double_areas = abs(sides[:, :1, :1] * sides[:, 1:2, 1:] - sides[:, :1, 1:] * sides[:, 1:2, :1])
    around = lengths.sum(axis=1, keepdims=True)
    wide = (double_areas > 200 * blur * around).ravel()
    triangles, lengths, around = triangles[wide], lengths[wide], around[wide]
    centres = (triangles * lengths).sum(axis=1, keepdims=True) / around
    shrunk = centres + (triangles - centres) * (1 - 100 * blur * around / double_areas[wide])

    points = np.column_stack([shrunk.reshape(-1, 2), np.zeros(3 * len(shrunk))])
    inside: Bools = lengths_of(segments) > 10 * blur
    tested = np.flatnonzero(inside)
    behind = np.dstack([segments[tested], np.full((len(tested), 2), -1000 * blur)])
    faces = np.arange(len(points)).reshape(-1, 3)
    spans = visible_spans(
        Projection(np.eye(3)), behind, np.full(len(tested), blur), points, faces, points[:, 2].copy()
    )
    inside[tested[spans[:, 0].astype(np.int64)]] = False
    return inside
