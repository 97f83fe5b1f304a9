"""The dark level, from four places."""

from PIL import Image

import volumes as sv
from docs.figures.lessons import IMAGES

WIDTH, GAP = 1208, 4
SMALL = (WIDTH - 2 * GAP) // 3, 300
PLACES = (
    ((5.7, 1.6, -6.4), (5.9, 1.7, 4)),
    ((5.4, 1.6, -8.4), (3.7, 1.2, -12)),
    ((-0.9, 1.6, -10.2), (-2.9, 1.5, -5)),
)

scene, page = sv.load_scene("dungeon"), Image.new("RGB", (WIDTH, 640 + GAP + SMALL[1]))
with sv.Renderer((WIDTH, 640), samples=4, headless=True) as renderer:
    page.paste(Image.fromarray(renderer.render(scene)))
    renderer.size = SMALL
    for index, (eye, target) in enumerate(PLACES):
        scene.camera = sv.Camera(eye, target, fov=55)
        page.paste(Image.fromarray(renderer.render(scene)), (index * (SMALL[0] + GAP), 640 + GAP))
page.save(IMAGES / "lessons-dungeon.webp", quality=85, method=6)
