"""Joining loose segments into the long strokes that a pen would draw."""

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely import MultiLineString

from volumes.arrays import Bools, Floats, Ints
from volumes.drawing.hidden_lines import lengths_of
from volumes.geometry.mesh.components import linked_groups
from volumes.geometry.mesh.welding import distinct_rows


def strokes(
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
