"""The picture of the buffers in data.md."""

import numpy as np
from PIL import Image

import volumes as sv
from demos.shadow_data_set import random_scene
from docs.figures.lessons import IMAGES, sheet

SIZE = 400, 300

scene = random_scene(4)
scene.lights[0].source_angle = 6
with sv.Renderer(SIZE, samples=4, headless=True) as renderer:
    picture, buffers = renderer.render(scene, "soft"), renderer.buffers(scene, "soft")
colors = np.array([*(thing.material.color for thing in scene.objects), (1, 1, 1)])  # the last is for -1
images = {
    "picture": picture / 255,
    "depth": np.nanmin(buffers.depth) / buffers.depth,
    "normal": buffers.normal / 2 + 0.5,
    "object": colors[buffers.object] ** 0.45,
    "shadow": buffers.shadow[0],
    "caster": colors[buffers.caster[0]] ** 0.45,
}
pictures = {name: Image.fromarray(np.uint8(255 * np.nan_to_num(image))) for name, image in images.items()}
sheet(pictures, SIZE, 3).save(IMAGES / "data-buffers.webp", quality=85)
