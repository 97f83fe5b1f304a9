"""Opening an OpenGL context, or using the caller's."""
