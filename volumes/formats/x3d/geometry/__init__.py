"""Geometry nodes as meshes."""
