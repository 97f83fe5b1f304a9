"""Meshes as 2D drawings: outlines and hidden lines."""
