"""The picture in docs/haze.md."""

import volumes as sv
from docs.figures.lessons import IMAGES, picture, sheet
from volumes.gallery.lessons import LESSONS

SIZE = 440, 400

with sv.Renderer(SIZE, samples=4, headless=True) as renderer:
    setup, control, pictures = LESSONS["shafts"].build(), LESSONS["shafts"].control, {}
    for choice in control.choices:
        control.apply(setup, choice)
        pictures[choice] = picture(renderer, setup, 0.6)
    sheet(pictures, SIZE, 3).save(IMAGES / "haze.webp", quality=92)
