"""Plain data: objects, materials, lights, the camera and haze; and placing one scene in another."""
