"""A line drawing in steps: choose the lines, find what is seen of them, draw each once, and join them."""

import math
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely import MultiLineString

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.contact import ROUNDING
from volumes.casting.silhouettes.definition import edge_sums
from volumes.drawing.contours import SmoothSurface
from volumes.drawing.hidden_lines import drawn_once, lengths_of, stretches, visible_spans
from volumes.drawing.intersections import intersections
from volumes.drawing.projection import Projection
from volumes.drawing.surface import Surface
from volumes.geometry.clipping import clip, zero_lines
from volumes.geometry.mesh.adjacency import linked_groups
from volumes.geometry.mesh.welding import distinct_rows


class LineDrawer:
    """Draws one surface from any view, and keeps what does not depend on the view."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface

    @cached_property
    def _intersections(self) -> Floats:
        return intersections(self._surface)

    @cached_property
    def _smooth(self) -> SmoothSurface:
        return SmoothSurface(self._surface)

    def draw(
        self, view: Projection, crease: float | None, smooth: bool
    ) -> tuple[MultiLineString, MultiLineString]:
        """The visible lines and the hidden ones."""
        surface = self._surface
        points = view.seen(surface.points)
        lines, probes = self._lines(view, points, crease, smooth)
        blur = (self._slack(view, lines) / view.w(lines)).max(axis=1)
        segments = view.drawn(lines)
        long = (lengths_of(segments) > blur) & (lengths_of(view.drawn(probes)) > 0)
        if not long.any():
            return MultiLineString(), MultiLineString()
        # Of lines that overlap, the longest is kept whole.
        order = np.flatnonzero(long)[np.argsort(-lengths_of(segments[long]), kind="stable")]
        segments, probes, blur = segments[order], probes[order], blur[order]

        points, faces = clip(points, surface.faces, view.beyond_near(points))
        spans = visible_spans(view, probes, blur, points, faces, self._slack(view, points))
        seen, seen_of = stretches(segments, spans)

        # What is left of the whole lines, once everything visible is drawn, is hidden.
        rest = np.setdiff1d(np.arange(len(segments)), seen_of[spans[:, 2] - spans[:, 1] == 1])
        pieces, sources = drawn_once(np.concatenate([seen, segments[rest]]), blur[np.append(seen_of, rest)])
        return _strokes(
            pieces, sources < len(seen), float(np.median(blur)), self._smooth.speck if smooth else 0
        )

    def _lines(
        self, view: Projection, points: Floats, crease: float | None, smooth: bool
    ) -> tuple[Floats, Floats]:
        """(k, 2, 3) lines in view space, and their probes: the lines that are tested for being hidden.

        An edge is its own probe. A smooth contour's probe is lifted a little off the surface.
        """
        surface, signs = self._surface, _face_signs(self._surface, view)
        edges = edge_sums(surface.topology, signs) != 0  # the silhouette
        if smooth:
            edges[: surface.topology.plain_edges] = False  # contours take the place of all but the borders
        if crease is not None:
            edges |= _sharp_edges(surface, crease)
        lines = [points[surface.topology.edges[edges]]]
        if crease is not None:
            lines.append(view.seen(self._intersections))
        pairs = np.concatenate(lines)[:, :, None].repeat(2, axis=2)  # (line, end, line or probe, xyz)
        if smooth:
            pairs = np.concatenate([pairs, view.seen(self._smooth.contours(view))])
        if view.near > 0:
            pairs = _beyond_near(view, pairs)
            # Where the near plane cuts the surface, the drawing of it ends.
            corners = points[surface.faces[(signs != 0) | (crease is not None)]]
            cuts = zero_lines(corners, view.beyond_near(corners))
            pairs = np.concatenate([pairs, cuts[:, :, None].repeat(2, axis=2)])
            pairs[..., 2] = np.minimum(pairs[..., 2], -view.near)
        return pairs[:, :, 0], pairs[:, :, 1]

    def _slack(self, view: Projection, points: Floats) -> Floats:
        return self._surface.slack(points @ view.axes + view.eye)


def _beyond_near(view: Projection, pairs: Floats) -> Floats:
    depths = view.beyond_near(pairs[:, :, 0])
    kept = (depths >= 0).any(axis=1)
    pairs, depths = pairs[kept], depths[kept]
    lines, ends = np.nonzero(depths < 0)
    inner, outer = pairs[lines, 1 - ends], pairs[lines, ends]
    shares = depths[lines, 1 - ends] / (depths[lines, 1 - ends] - depths[lines, ends])
    pairs[lines, ends] = inner + shares[:, None, None] * (outer - inner)
    return pairs


def _face_signs(surface: Surface, view: Projection) -> Ints:
    """+1 for each face that is turned to the eye, -1 away, and 0 if it is edge-on within rounding."""
    if view.distance is None:
        heights, margins = surface.normals @ view.axes[2], np.array(ROUNDING)
    else:
        to_eye = view.eye - surface.points[surface.faces[:, 0]]
        heights = np.vecdot(surface.normals, to_eye)
        margins = np.maximum(ROUNDING * np.linalg.norm(to_eye, axis=1), surface.face_slack)
    signs: Ints = (heights > margins).astype(np.int8) - (heights < -margins)
    return signs


def _sharp_edges(surface: Surface, degrees: float) -> Bools:
    """For each edge, whether it is a border, or the surface bends there by more than `degrees`."""
    topology = surface.topology
    starts, uses = topology.edge_starts[:-1], np.diff(topology.edge_starts)
    normals = surface.normals[topology.edge_faces] * topology.edge_directions[:, None]
    # The two faces of a flat edge run along it in opposite directions.
    cosines = -np.vecdot(normals, normals[starts].repeat(uses, axis=0))
    # An edge with three faces or more has no single angle. It is flat only if they all lie in one plane.
    cosines = np.where(uses.repeat(uses) > 2, abs(cosines), cosines)
    cosines[starts] = 1
    # Rounding must not pick some edges of a ring that bends by exactly this angle, and leave others.
    limit = math.cos(math.radians(min(degrees + 0.01, 180))) - 1e-12
    sharp: Bools = (uses == 1) | (np.minimum.reduceat(cosines, starts) < limit)
    return sharp


def _strokes(
    segments: Floats, visible: Bools, blur: float, speck: float
) -> tuple[MultiLineString, MultiLineString]:
    """The visible and the hidden (n, 2, 2) `segments` as polylines. Ends within `blur` are joined.

    Lines shorter in all than `speck` are left out, and so are gaps that short in a visible line.
    """
    ends = segments.reshape(-1, 2)
    firsts, place = distinct_rows(ends)
    groups = linked_groups(KDTree(ends[firsts]).query_pairs(blur, output_type="ndarray"), len(firsts))
    points, links = ends[firsts[np.unique(groups, return_index=True)[1]]], groups[place].reshape(-1, 2)
    # After joining, a very short segment may have no length, or repeat an earlier one. Drop those.
    kept = distinct_rows(np.sort(links, axis=1))[0]
    kept = kept[links[kept, 0] != links[kept, 1]]
    links, visible = links[kept], visible[kept]
    hidden = ~visible
    if speck:
        lengths = lengths_of(points[links])
        on_visible = np.bincount(links[visible].ravel(), minlength=len(points)) > 0
        lines = linked_groups(links[hidden], len(points))
        closes_gap = (np.bincount(lines, on_visible) >= 2)[lines[links[:, 0]]]
        visible = visible | (hidden & closes_gap & ~_long(links, lengths, hidden, speck))
        visible = _long(links, lengths, visible, speck)
        hidden = _long(links, lengths, ~visible, speck)
    return _merged(points[links[visible]], blur), _merged(points[links[hidden]], blur)


def _long(links: Ints, lengths: Floats, chosen: Bools, least: float) -> Bools:
    """The `chosen` links that are connected to at least a length of `least` of chosen links."""
    lines = linked_groups(links[chosen], int(links.max(initial=0)) + 1)[links[:, 0]]
    long: Bools = chosen & (np.bincount(lines, lengths * chosen)[lines] >= least)
    return long


def _merged(segments: Floats, blur: float) -> MultiLineString:
    if not len(segments):
        return MultiLineString()
    lines = shapely.line_merge(shapely.multilinestrings(shapely.linestrings(segments)))
    straightened = shapely.simplify(lines, blur / 4, preserve_topology=False)
    return shapely.multilinestrings(shapely.get_parts(straightened))
