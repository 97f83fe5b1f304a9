import math
import os
import select
import shutil
import subprocess
import sys

import numpy as np
import pytest
import shapely

from tests.support.display import virtual_display
from volumes.shade_game import town
from volumes.shade_game.rules import DAY, MELTING, NIGHT, RADIUS, Game

PLAY = [sys.executable, "-c", "from volumes.shade_game.play import play; play()"]
OPEN_SQUARE = np.array([34.0, 1.0])


def run(game, seconds, heading=(0, 0)):
    for _ in range(round(seconds / 0.05)):
        game.step(0.05, heading)


def test_the_snowball_starts_in_shade_and_melts_only_in_the_sun():
    game = Game(seed=0)
    run(game, 0.5)
    assert game.snow == 1 and game.exposure == pytest.approx(0)
    game.time, game.position = DAY / 2, OPEN_SQUARE
    run(game, 4)
    assert game.over and game.snow == 0 and game.time == pytest.approx(DAY / 2 + 1 / MELTING, abs=0.1)


def test_ice_scores_and_comes_back_elsewhere():
    game = Game(seed=0)
    game.position, game.snow = game.ice[0].copy(), 0.5
    run(game, 0.05)
    assert game.score == 1 and game.snow > 0.55
    assert min(np.hypot(*(piece - game.position)) for piece in game.ice) > 5


def test_walls_stop_the_snowball():
    game = Game(seed=0)
    game.position = np.array([32.0, 22.0])
    run(game, 1, (1, 0))
    assert game.position == pytest.approx([34 - RADIUS, 22])


def test_the_tram_pushes_the_snowball_and_night_follows_the_day():
    game = Game(seed=0)
    game.time, game.position = DAY - 1, np.array([5.0, 15.0])
    run(game, 1.5)
    assert game.tram.shape.distance(shapely.Point(game.position)) > RADIUS / 2
    assert game.night and not game.over and game.scape.direction is None
    game.time = DAY + NIGHT - 0.1
    run(game, 0.5)
    assert game.over and game.snow > 0 and game.time == DAY + NIGHT


@pytest.mark.parametrize(("place", "melts"), [((11.5, 8), True), ((11.5, 2.3), False), ((46, 28), False)])
def test_at_night_a_lamp_melts_the_snowball_unless_a_house_hides_it(place, melts):
    game = Game(seed=0, at_dusk=True)
    game.position, game.snow = np.array(place), 0.5
    run(game, 0.3)
    assert game.exposure == pytest.approx(float(melts)) and (game.snow < 0.5) == melts


def test_the_watchmen_start_far_off_and_keep_to_the_streets():
    game = Game(seed=0, at_dusk=True)
    assert game.scape.contains(game.position)
    before = [torch.position for torch in game.torches]
    run(game, 0.2)
    assert all(
        math.dist(torch.position, start) > 0.5 for torch, start in zip(game.torches, before, strict=True)
    )
    assert not any(beat.intersects(house.shape) for beat in town.beats() for house in game.buildings)


@pytest.mark.skipif(not shutil.which("xdotool"), reason="xdotool is not installed")
def test_a_player_rolls_into_the_sun_melts_and_leaves():
    hot = [*PLAY[:-1], f"from volumes.shade_game import rules; rules.MELTING *= 10; {PLAY[-1]}"]
    with virtual_display() as env, subprocess.Popen(hot, env=env, stdout=subprocess.PIPE, text=True) as game:

        def xdotool(*words):
            return subprocess.check_output(["xdotool", *words], env=env, text=True, timeout=90).strip()

        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "volumes")
            xdotool("windowsize", window, "320", "215", "windowfocus", "--sync", window, "keydown", "Down")
            assert select.select([game.stdout], [], [], 90)[0]
            assert game.stdout.readline().startswith("You melted.")
            xdotool("keyup", "Down", "key", "Escape")
            assert game.wait(30) == 0
        finally:
            game.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a screen")
def test_with_no_screen_it_says_so():
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    result = subprocess.run(PLAY, env=env, capture_output=True, text=True, timeout=90)
    assert "GraphicsError: the game needs a screen" in result.stderr
