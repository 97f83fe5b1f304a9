"""The edges of a mesh that a drawing shows."""

import math

import numpy as np

from volumes.arrays import Bools, Ints
from volumes.drawing.surface import Surface
from volumes.drawing.ties import ROUNDING
from volumes.drawing.view import View


def face_signs(surface: Surface, view: View) -> Ints:
    """+1 for each face that is turned to the eye, -1 away, and 0 if it is edge-on within rounding."""
    if view.distance is None:
        heights, margins = surface.normals @ view.axes[2], np.array(ROUNDING)
    else:
        to_eye = view.eye - surface.points[surface.faces[:, 0]]
        heights = np.vecdot(surface.normals, to_eye)
        margins = np.maximum(ROUNDING * np.linalg.norm(to_eye, axis=1), surface.face_slack)
    signs: Ints = (heights > margins).astype(np.int8) - (heights < -margins)
    return signs


def silhouette_edges(surface: Surface, signs: Ints) -> Bools:
    """For each edge, whether more of its faces are drawn to one side of it than to the other."""
    topology = surface.topology
    runs = signs[topology.edge_faces] * topology.edge_directions
    uneven: Bools = np.add.reduceat(runs, topology.edge_starts[:-1], dtype=np.int64) != 0
    return uneven


def sharp_edges(surface: Surface, degrees: float) -> Bools:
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
