"""Shadow volumes, with no OpenGL: what casts, the plan for each volume, extrusion, and point queries."""
