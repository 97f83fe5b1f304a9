"""X3D and VRML97 files as scenes.

`parsing` reads both encodings, and resolves names and prototypes into a graph of typed nodes. `traversal`
finds each node's transform. `geometry`, `appearance` and the other modules translate one subtree of nodes
each.
"""
