"""The floor under a solid that has a lamp on its surface.

A ray from such a lamp into the solid crosses no face before it meets the floor. But the lamp counts as just
outside the solid, so that part of the floor is in shadow, and has to be added to what the faces cast.
"""

import numpy as np
import shapely

from volumes.arrays import Floats, Ints
from volumes.drawing.fill import fill
from volumes.drawing.projection import zero_lines
from volumes.drawing.strokes import linked_groups
from volumes.drawing.ties import touching
from volumes.geometry.mesh.components import half_edges
from volumes.geometry.mesh.topology import Topology


def solids_touching(vertices: Floats, faces: Ints, lamp: Floats) -> list[Ints]:
    """Sets of faces that enclose something and have `lamp` on their surface, each wound one way."""
    if not touching(vertices[faces], lamp).any():
        return []
    topology = Topology(vertices, faces)
    mended, components = topology.originals[topology.faces], topology.component_of
    touched = np.isin(components, components[touching(vertices[mended], lamp)])
    solids = [mended[touched & topology.closed_components[components]]]

    # Solids that share an edge are not closed components, but as they were given, their edges still cancel.
    given = topology.originals[topology.welded_index[faces]]
    given = given[(given != np.roll(given, 1, axis=1)).all(axis=1)]
    _, edge_of, _ = half_edges(given)
    uses = np.bincount(edge_of)[edge_of]
    sheets = _joined(edge_of, np.flatnonzero(uses == 2))
    given = given[~np.isin(sheets, sheets[np.flatnonzero(uses == 1) // 3])]
    _, edge_of, rises = half_edges(given)
    groups = _joined(edge_of, np.arange(len(edge_of)))
    uncancelled = np.flatnonzero(np.bincount(edge_of, 2.0 * rises - 1)[edge_of]) // 3
    touched = np.isin(groups, groups[touching(vertices[given], lamp)])
    return [*solids, given[touched & ~np.isin(groups, groups[uncancelled])]]


def footprint(corners: Floats) -> Floats:
    """(k, 3, 2) triangles that cover what a solid of (m, 3, 3) `corners` encloses just above z = 0."""
    segments = zero_lines(corners[..., :2], -corners[..., 2])
    region = fill(segments)
    triangles: Floats = shapely.get_coordinates(shapely.constrained_delaunay_triangles(region))
    return triangles.reshape(-1, 4, 2)[:, :3]


def _joined(edge_of: Ints, sides: Ints) -> Ints:
    """A group for each face, shared by the faces whose `sides` meet."""
    count = len(edge_of) // 3
    return linked_groups(np.column_stack([sides // 3, count + edge_of[sides]]), count + len(edge_of))[:count]
