"""A contact sheet of the lessons."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import volumes as sv
from volumes.gallery.lessons import LESSONS
from volumes.render.overlays import draw_overlays
from volumes.render.overlays.subject import Subject

IMAGES = Path("docs/images")
TILE = 300, 225


def picture(renderer, setup, time=0.0):
    """The setup with its overlays, at the renderer's size."""
    with renderer._frame(setup.scene, sv.Stencil(), time) as frame:
        canvas = renderer._drawn(frame, setup.technique)
        draw_overlays(
            Subject(frame, canvas, setup.technique, frame, scale=renderer.size[1] / 540), setup.overlays
        )
        return Image.fromarray(canvas.pixels())


def sheet(pictures, tile, columns):
    """Pictures by caption, each shrunk to `tile`."""
    (width, height), gap, strip = tile, 4, 26
    rows = -(-len(pictures) // columns)
    page = Image.new("RGB", (columns * (width + gap) + gap, rows * (height + strip) + gap), "#1b2030")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(15)
    for index, (caption, image) in enumerate(pictures.items()):
        x, y = gap + index % columns * (width + gap), gap + index // columns * (height + strip)
        page.paste(image.resize(tile, Image.Resampling.LANCZOS), (x, y))
        pen.text((x + width / 2, y + height + strip / 2), caption, "#f0e8d8", font, anchor="mm")
    return page


def main() -> None:
    with sv.Renderer((2 * TILE[0], 2 * TILE[1]), samples=4, headless=True) as renderer:
        pictures = {name: picture(renderer, lesson.build()) for name, lesson in LESSONS.items()}
    sheet(pictures, TILE, 5).save(IMAGES / "lessons-sheet.webp", quality=80, method=6)


if __name__ == "__main__":
    main()
