"""The page in a real browser."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from attrs import evolve
from lxml import html
from PIL import Image

from volumes.comparing import reports
from volumes.comparing.results import Measurements, Result

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1000,900"
)
RED, GREEN, BLUE = (250, 0, 0), (0, 250, 0), (0, 0, 250)
HOSTILE = "</title></script>\"'><img src=x onerror=\"document.title='run'\"><b id=injected>$rows &amp;"

needs_browser = pytest.mark.skipif(BROWSER is None, reason="needs Chromium")


def result(name, picture, errors=BLUE):
    picture, errors = (np.full((30, 80, 3), color, np.uint8) for color in (picture, errors))
    figures = dict.fromkeys(("wrong", "false_shadow", "missed_shadow", "cpu_seconds", "frame_seconds"), 0.25)
    return Result(name=name, picture=picture, errors=errors, triangles=1, shadow_triangles=2, **figures)


def page_text(results, title):
    return reports.page_text(
        Measurements(results=results, title=title, time=0, driver={"name": title}, frames=())
    )


def browse(folder, page, script):
    """The document and a screenshot, after `script` has acted as the user."""
    (folder / "page.html").write_text(f"{page}<script>{script}</script>", encoding="utf-8")
    flags = [*FLAGS.split(), f"--user-data-dir={folder / 'profile'}", f"--screenshot={folder / 'shot.png'}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [BROWSER, *flags, "--dump-dom", (folder / "page.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    return html.fromstring(shown), np.asarray(Image.open(folder / "shot.png").convert("RGB"))


def left_share(shot, left, right):
    """In the wipe, which is the first thing on the page to show both colours."""
    on_left, on_right = ((shot == color).all(axis=2) for color in (left, right))
    row = np.flatnonzero(on_left.any(axis=1) & (on_right.sum(axis=1) > 50))[0]
    assert np.flatnonzero(on_left[row]).max() < np.flatnonzero(on_right[row]).min()
    return on_left[row].sum() / (on_left[row] | on_right[row]).sum()


@needs_browser
def test_the_slider_wipes_and_hostile_names_stay_text(tmp_path):
    page = page_text([result("truth", RED), result(HOSTILE, GREEN)], HOSTILE)
    document, shot = browse(tmp_path, page, "slider.value = 20; slider.dispatchEvent(new Event('input'))")
    assert left_share(shot, RED, GREEN) == pytest.approx(0.2, abs=0.01)
    assert document.findtext(".//title") == document.findtext(".//h1") == HOSTILE
    assert HOSTILE in document.xpath("//option/text()") and not document.xpath(
        "//*[@id='injected' or @onerror]"
    )


@needs_browser
def test_a_picture_can_be_chosen_and_the_wipe_dragged(tmp_path):
    script = """
        const choice = byId('right-choice'), box = wipe.getBoundingClientRect();
        choice.value = 'other: errors';
        choice.dispatchEvent(new Event('change'));
        const clientX = box.left + 0.7 * box.width;
        wipe.dispatchEvent(new PointerEvent('pointermove', {buttons: 1, clientX}));
    """
    _, shot = browse(tmp_path, page_text([result("truth", RED, GREEN), result("other", GREEN)], ""), script)
    assert left_share(shot, RED, BLUE) == pytest.approx(0.7, abs=0.01)


@needs_browser
def test_a_long_table_sorts_and_its_rows_choose_the_picture(tmp_path):
    results = [evolve(result(f"size={size}", RED), triangles=size) for size in range(500, 20_500, 500)]
    results[-1] = evolve(result("last", GREEN), triangles=7)
    script = """
        byId('right-choice').selectedIndex = 0;
        headings.find((each) => each.textContent == 'Triangles').click();
        document.querySelector('tbody button').click();
    """
    document, shot = browse(tmp_path, page_text(results, ""), script)
    assert document.xpath("//tbody//button/text()")[:4] == ["last", "size=500", "size=1000", "size=1500"]
    assert left_share(shot, RED, GREEN) == pytest.approx(0.5, abs=0.01)


def test_the_page_needs_no_other_file():
    document = html.fromstring(page_text([result("bad \udcff byte", RED)], "caf\u00e9").encode())
    links = [link for _, _, link, _ in document.iterlinks()]
    assert len(links) == 2 and all(link.startswith("data:image/png") for link in links)
