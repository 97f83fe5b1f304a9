"""Appearance nodes as materials and textures."""
