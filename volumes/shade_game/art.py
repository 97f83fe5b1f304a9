"""How the shade game looks. Shade, lamplight and roofs are one `FlatDrawing` call; the rest is decoration."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pyglet import graphics, shapes, text
from pyglet.math import Mat4, Vec3

from volumes.flat import Block, Shadowscape
from volumes.gl.flat_drawing import FlatDrawing
from volumes.shade_game import town
from volumes.shade_game.rules import DAY, NIGHT, RADIUS, Game
from volumes.shade_game.town import PACE

WIDTH, HEIGHT = town.SIZE
_ROW = HEIGHT - 24  # the middle of the panel
_NIGHT_SHADE = (0.02, 0.05, 0.24, 0.78)
_RAIL = (160, 136, 112)
_INK, _PAPER, _FROST, _HOT = (30, 34, 58), (255, 248, 235), (120, 214, 255), (255, 110, 70)


class Art:
    def __init__(self, game: Game) -> None:
        self._flat = FlatDrawing()
        self._trims = [trim for block in game.buildings + game.trees for trim in _trim(block)]
        self._ground, self._actors, self._panel, self._banner = (graphics.Batch() for _ in range(4))
        self._lamps = graphics.Batch()
        actors, panel, banner = self._actors, self._panel, self._banner
        # pyglet draws a shape for as long as something refers to it.
        self._kept = [*_paving(self._ground), *_frame(panel)]
        self._kept.append(
            shapes.RoundedRectangle(WIDTH / 2 - 330, 30, 660, 130, 14, color=_INK, batch=banner)
        )

        self._ice = [shapes.Star(0, 0, 14, 7, 6, color=(20, 150, 240), batch=actors) for _ in game.ice]
        self._ice += [shapes.Star(0, 0, 9, 3, 6, color=(240, 252, 255), batch=actors) for _ in game.ice]
        colors = [(*_HOT, 0), _INK, (255, 255, 255), _INK, _INK]
        self._glow, self._rim, self._ball, *self._eyes = (
            shapes.Circle(0, 0, 2, 32, color, batch=actors) for color in colors
        )
        for lamp in game.street_lamps:
            x, y = lamp.position * PACE
            self._kept.append(shapes.Star(x, y, 11, 8, 8, color=_INK, batch=self._lamps))
            self._kept.append(shapes.Circle(x, y, 6, 24, (255, 250, 215), batch=self._lamps))
        self._watchmen = [shapes.Circle(0, 0, 10, 24, (70, 40, 50), batch=self._lamps) for _ in game.torches]
        self._flames = [
            shapes.Star(0, 0, 8, 4, 5, color=(255, 190, 60), batch=self._lamps) for _ in game.torches
        ]
        self._snow = shapes.Rectangle(76, _ROW - 7, 240, 14, _FROST, batch=panel)
        self._sun = shapes.Star(0, _ROW, 14, 9, 12, color=(255, 205, 70), batch=panel)
        self._score = _label("", WIDTH - 110, _ROW, 15, panel)
        self._lines = [_label("", WIDTH / 2, y, size, banner) for y, size in [(126, 24), (86, 14), (58, 14)]]

    def draw(self, window: Any, game: Game, best: int, message: tuple[str, str, str] | None) -> None:
        zoom = min(window.width / WIDTH, window.height / HEIGHT)
        margin = Vec3((window.width - zoom * WIDTH) / 2, (window.height - zoom * HEIGHT) / 2, 0)
        pixels = Mat4.from_translation(margin).scale(Vec3(zoom, zoom, 1))
        self._pose(game, best)

        window.view = pixels
        self._ground.draw()
        window.view = pixels.scale(Vec3(PACE, PACE, 1))
        blocks = game.scape.blocks + self._trims + _trim(game.tram)
        self._flat.draw(
            Shadowscape(blocks, game.scape.direction, lamps=game.scape.lamps), shadow=_shade(game)
        )
        window.view = pixels
        if game.night:
            self._lamps.draw()
        self._actors.draw()
        self._panel.draw()
        if message:
            for label, line in zip(self._lines, message, strict=True):
                _retitle(label, line)
            self._banner.draw()

    def _pose(self, game: Game, best: int) -> None:
        for star, place in zip(self._ice, game.ice * 2, strict=True):
            star.position, star.rotation = tuple(place * PACE), 40 * game.time
        middle, radius = game.position * PACE, RADIUS * PACE * (0.55 + 0.55 * game.snow)
        for circle, extra in (self._glow, 8 + 2 * math.sin(20 * game.time)), (self._rim, 2), (self._ball, 0):
            circle.position, circle.radius = tuple(middle), radius + extra
        self._glow.color = (*_HOT, round(170 * game.exposure))
        for eye, side in zip(self._eyes, (-1, 1), strict=True):
            eye.position = tuple(middle + radius * (np.array([0.33 * side, 0.1]) + 0.3 * game.heading))
        self._snow.width, self._snow.color = 240 * game.snow, _HOT if game.exposure > 0.5 else _FROST
        for watchman, flame, torch in zip(self._watchmen, self._flames, game.torches, strict=True):
            watchman.position = flame.position = tuple(torch.position * PACE)
            flame.rotation = 300 * game.time
        self._sun.x = 440 + 300 * game.time / (DAY + NIGHT)
        self._sun.color = (205, 215, 255) if game.night else (255, 205, 70)
        _retitle(self._score, f"ice {game.score}    best {max(best, game.score)}")


def _shade(game: Game) -> tuple[float, float, float, float]:
    """The colour of shade. It deepens to that of the night in the last seconds of the day."""
    day = np.array([0.26 - 0.14 * game.noon, 0.15, 0.42, 0.46])
    red, green, blue, alpha = day + np.clip((game.time - DAY + 4) / 4, 0, 1) * (_NIGHT_SHADE - day)
    return red, green, blue, alpha


def _paving(batch: Any) -> Iterator[Any]:
    yield shapes.Rectangle(0, 0, WIDTH, HEIGHT, (247, 222, 170), batch=batch)
    darker = np.random.default_rng(1).random((town.WIDTH, town.DEPTH)) < 0.22
    for x, y in (np.argwhere(darker) * PACE).tolist():
        yield shapes.Rectangle(x, y, PACE - 2, PACE - 2, (242, 214, 160), batch=batch)
    for offset, width, color in [(-1.8, 3.6, (226, 200, 160)), (-0.55, 0.1, _RAIL), (0.45, 0.1, _RAIL)]:
        yield shapes.Rectangle(0, (town.STREET + offset) * PACE, WIDTH, width * PACE, color, batch=batch)
    (x, y), radius = town.POND.centroid.coords[0], math.sqrt(town.POND.area / math.pi)
    for share, color in [(1, _PAPER), (0.86, (96, 196, 208)), (0.5, (128, 214, 220)), (0.14, _PAPER)]:
        yield shapes.Circle(x * PACE, y * PACE, share * radius * PACE, 48, color, batch=batch)


def _frame(batch: Any) -> Iterator[Any]:
    """The panel, and borders that hide what leaves the town in a window of another shape."""
    for x, y in (-WIDTH, 0), (WIDTH, 0), (0, town.DEPTH * PACE), (0, -HEIGHT):
        yield shapes.Rectangle(x, y, WIDTH, HEIGHT, _INK, batch=batch)
    for x, width, height in (76, 240, 14), (440, 300, 3), (640, 100, 9):  # the last is the night
        yield shapes.Rectangle(x, _ROW - height / 2, width, height, (70, 76, 110), batch=batch)
    for word, x in ("snow", 40), ("dawn", 396), ("dawn", 784):
        yield _label(word, x, _ROW, 13, batch)


def _trim(block: Block) -> list[Block]:
    """Paler steps on a roof, which cast nothing."""
    steps = [(block.shape.buffer(-inset), pale) for inset, pale in [(0.22, 0.16), (0.75, 0.3)]]
    return [
        Block(
            shape,
            block.height + pale / 100,
            casts=False,
            color=np.add(block.color, pale * np.subtract(1, block.color)),
        )
        for shape, pale in steps
        if not shape.is_empty
    ]


def _label(words: str, x: float, y: float, size: int, batch: Any) -> Any:
    style = {"font_size": size, "color": _PAPER, "anchor_x": "center", "anchor_y": "center"}
    return text.Label(words, x, y, batch=batch, group=graphics.Group(1), **style)


def _retitle(label: Any, words: str) -> None:
    if label.text != words:  # laying out text is slow
        label.text = words
