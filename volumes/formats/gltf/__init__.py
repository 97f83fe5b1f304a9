"""glTF 2.0, as JSON or GLB: meshes, animation, skins, morph targets, cameras and lights."""
