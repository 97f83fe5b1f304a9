"""`volumes demo shade`: the window and the keys of the shade game."""

import pyglet

from volumes.errors import GraphicsError
from volumes.gl.contexts.windows import open_window
from volumes.shade_game.rules import Game
from volumes.shade_game.town import SIZE

_LONGEST_STEP = 0.05  # seconds; in a longer one the snowball could pass through a wall
_MOST_STEPS = 4  # in a frame; after a longer stall the game does not catch up


def play() -> None:
    """Open the game, and return when its window closes."""
    game, best = Game(), 0
    # Compile what the day and the night need, before there is a window to freeze.
    for trial in game, Game(at_dusk=True):
        trial.step(0, (0, 0))
    trial.scape.lit_by(trial.torches[0])
    window = open_window(SIZE, smooth=True, caption="volumes: keep to the shade")
    if window is None:
        raise GraphicsError("the game needs a screen, and there is no display to open a window on")
    # Importing these needs a screen.
    from pyglet.window import key

    from volumes.shade_game.art import Art

    keys, art = key.KeyStateHandler(), Art(game)

    def held(*symbols: int) -> int:
        return any(keys[symbol] for symbol in symbols)

    def update(seconds: float) -> None:
        heading = (
            held(key.RIGHT, key.D) - held(key.LEFT, key.A),
            held(key.UP, key.W) - held(key.DOWN, key.S),
        )
        if not game.over and (game.time > game.start or any(heading)):
            steps = min(int(seconds / _LONGEST_STEP) + 1, _MOST_STEPS)
            for _ in range(steps):
                game.step(min(seconds / steps, _LONGEST_STEP), heading)
            if game.over:
                print(f"{_message(game)[0]} Ice gathered: {game.score}.", flush=True)

    def on_key_press(symbol: int, _: int) -> None:
        nonlocal game, best
        if symbol in (key.R, key.N) or (symbol == key.SPACE and game.over):
            game, best = Game(at_dusk=symbol == key.N), max(best, game.score)

    def on_draw() -> None:
        window.clear()
        art.draw(window, game, best, _message(game) if game.over or game.time == game.start else None)

    window.push_handlers(keys)
    window.push_handlers(on_key_press, on_draw)
    window.set_visible()
    pyglet.clock.schedule_interval(update, 1 / 60)
    try:
        pyglet.app.run()
    finally:
        pyglet.clock.unschedule(update)


def _message(game: Game) -> tuple[str, str, str]:
    if not game.over:
        return (
            "Keep to the shade",
            "You are a snowball. Gather ice day and night, and do not melt.",
            "Arrow keys or WASD to roll. Press N to start at night.",
        )
    ending = "You lasted until dawn!" if game.snow else "You melted."
    return (
        ending,
        f"Ice gathered: {game.score}, in {game.time - game.start:.0f} seconds.",
        "Space to play again, Esc to leave.",
    )
