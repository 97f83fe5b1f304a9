"""Stands a ring and a glass marble on the table in a photograph, with their shadows."""

import numpy as np
import trimesh
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation
from trimesh.transformations import translation_matrix

import volumes as sv

# What calibrating the real camera gives. The table is the plane y = 0, and a unit is 10 cm.
size = 640, 400
intrinsics = np.array([(820, 0, 330), (0, 800, 180), (0, 0, 1)])
world_to_camera = translation_matrix((0, 0.5, 7))
world_to_camera[:3, :3] = Rotation.from_euler("yx", (20, 208), degrees=True).as_matrix()
camera = sv.Camera.from_opencv(intrinsics, world_to_camera, size)


def photograph() -> Image.Image:
    """Planks of wood. With a real photograph, this is `Image.open`."""
    starts, steps = camera.rays(size)
    x, _, z = np.moveaxis(starts - steps * (starts[..., 1:2] / steps[..., 1:2]), -1, 0)
    rng, (plank, across) = np.random.default_rng(1), np.divmod(z, 1.1)
    grain = ndimage.map_coordinates(rng.random((97, 97)), (1.5 * x + 9 * plank, 25 * z), mode="grid-wrap")
    joints = np.minimum(0.6 + 10 * np.minimum(across, 1.1 - across), 1)
    shade = (0.8 + 0.16 * grain + 0.05 * np.sin(7 * plank)) * joints
    pixels = shade[..., None] * (232, 186, 132) + rng.normal(0, 2, (*x.shape, 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


table = sv.Object(trimesh.creation.box((20, 1, 20)), translation_matrix((0, -0.5, 0)), catcher=True)
ring = sv.Object(trimesh.creation.torus(0.7, 0.25, 64, 32), translation_matrix((-0.9, 0.95, 0)))
ring.material = sv.Material((0.7, 0.08, 0.06), roughness=0.35)
marble = sv.Object(trimesh.creation.icosphere(3, 0.5), translation_matrix((1, 0.5, 0.6)))
marble.material = sv.Material((0.1, 0.3, 0.5), roughness=0.15, transmission=(0.4, 0.7, 0.9))
window = sv.DirectionalLight((0.9, -1, 0.45), source_angle=12)
room = sv.EnvironmentLight((0.3, 0.3, 0.3), ground=(0.12, 0.08, 0.04))
scene = sv.Scene([table, ring, marble], [window], camera, environment=room)

with sv.Renderer(size, samples=4) as renderer:
    shot = Image.fromarray(renderer.render(scene, sv.SoftVolumes(), alpha=True))
picture = photograph()
picture.paste(shot, mask=shot)
picture.save("composite.png")
print("wrote composite.png")
