"""A line drawing in steps: choose the lines, find what is seen of them, draw each once, and join them."""

from functools import cached_property

import numpy as np
from shapely import MultiLineString

from volumes.arrays import Floats
from volumes.drawing.contours import SmoothSurface
from volumes.drawing.features import face_signs, sharp_edges, silhouette_edges
from volumes.drawing.hidden_lines import visible_spans
from volumes.drawing.intersections import intersections
from volumes.drawing.overlaps import drawn_once
from volumes.drawing.projection import clip
from volumes.drawing.sections import zero_lines
from volumes.drawing.spans import lengths_of, stretches
from volumes.drawing.strokes import strokes
from volumes.drawing.surface import Surface
from volumes.drawing.view import View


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

    def draw(self, view: View, crease: float | None, smooth: bool) -> tuple[MultiLineString, MultiLineString]:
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
        return strokes(
            pieces, sources < len(seen), float(np.median(blur)), self._smooth.speck if smooth else 0
        )

    def _lines(self, view: View, points: Floats, crease: float | None, smooth: bool) -> tuple[Floats, Floats]:
        """(k, 2, 3) lines in view space, and their probes: the lines that are tested for being hidden.

        An edge is its own probe. A smooth contour's probe is lifted a little off the surface.
        """
        surface, signs = self._surface, face_signs(self._surface, view)
        edges = silhouette_edges(surface, signs)
        if smooth:
            edges[: surface.topology.plain_edges] = False  # contours take the place of all but the borders
        if crease is not None:
            edges |= sharp_edges(surface, crease)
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

    def _slack(self, view: View, points: Floats) -> Floats:
        return self._surface.slack(points @ view.axes + view.eye)


def _beyond_near(view: View, pairs: Floats) -> Floats:
    depths = view.beyond_near(pairs[:, :, 0])
    kept = (depths >= 0).any(axis=1)
    pairs, depths = pairs[kept], depths[kept]
    lines, ends = np.nonzero(depths < 0)
    inner, outer = pairs[lines, 1 - ends], pairs[lines, ends]
    shares = depths[lines, 1 - ends] / (depths[lines, 1 - ends] - depths[lines, ends])
    pairs[lines, ends] = inner + shares[:, None, None] * (outer - inner)
    return pairs
