"""Walking through a scene: the body and its collisions, where it starts, and its controls."""
