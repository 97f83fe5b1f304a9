"""The frame of the card that explains a clicked pixel, and the ring that marks that pixel."""

from collections.abc import Iterator
from contextlib import contextmanager

from slimgui import imgui

from volumes.view.description import View
from volumes.view.labels import theme, widgets
from volumes.view.labels.widgets import Area, Point

WIDTH = 290
_card_size = [0.0, 0.0]  # of the card in the last frame. Dear ImGui knows it only once the card is placed.


@contextmanager
def card_window(area: Area) -> Iterator[None]:
    """Opens the card, in a place where it hides the least."""
    imgui.set_next_window_bg_alpha(0.95)
    place = area.free_place(*_card_size)
    with widgets.card("pixel", (place.left, place.top), (0, 0), clickable=True):
        _card_size[:] = imgui.get_window_size()
        yield


@contextmanager
def probe_card(view: View, area: Area, heading: str, reason: str) -> Iterator[None]:
    """The heading, then what the caller draws, then the reason in small type."""
    with card_window(area):
        widgets.heading(heading)
        if area.interactive:
            imgui.same_line(WIDTH - 12)
            if imgui.small_button("\N{MULTIPLICATION SIGN}"):
                view.probe = None
        yield
        widgets.note(reason, WIDTH + 10)


def ring(pen: imgui.DrawList, centre: Point) -> None:
    """Marks a point, on a light ground or a dark one."""
    pen.add_circle(centre, 7, theme.ink(theme.PAPER), thickness=4.5)
    pen.add_circle(centre, 7, theme.ink(theme.TEXT), thickness=2)
