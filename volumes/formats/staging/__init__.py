"""Making a scene of a bare model: measuring it, and adding the light, camera and floor that it lacks."""
