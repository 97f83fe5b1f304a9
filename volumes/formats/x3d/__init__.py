"""X3D and VRML97 files as scenes.

`parsing` reads both encodings, and resolves names and prototypes into a graph of typed nodes. `walk` finds
each node's transform. `geometry`, `appearance` and the other modules translate one family of nodes each.
"""

from volumes.formats.x3d.reader import read_x3d, read_x3d_model
from volumes.formats.x3d.walk import X3D_SUFFIXES

__all__ = ["X3D_SUFFIXES", "read_x3d", "read_x3d_model"]
