"""The default scene, and lessons on the kinds of light."""
