"""Soft shadow volumes: how much of a light with a size each point sees. Start with `definition`."""
