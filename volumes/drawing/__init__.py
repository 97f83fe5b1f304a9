"""Meshes as 2D drawings: outlines, hidden lines, and shadows on a plane."""
