"""Meshes, boxes and rays, with no lights or scenes: welding, adjacency, skinning, clipping and the BVH."""
