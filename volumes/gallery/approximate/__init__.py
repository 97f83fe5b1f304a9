"""Lessons on blobs, planar shadows and shadow maps."""
