"""Readers for the formats that hold only meshes and materials."""
