"""Lessons on stencil shadow volumes."""
