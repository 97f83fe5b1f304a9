"""The panel beside the scene: the lesson, and under it a tab for each way of playing with it."""

import inspect
from collections.abc import Callable
from copy import copy

import numpy as np
from slimgui import imgui

from volumes.arrays import Floats
from volumes.frame.optimisations import OPTIMISATIONS
from volumes.frame.stats import FrameStats
from volumes.gallery.lesson import Control, Lesson
from volumes.render.overlays import OVERLAYS
from volumes.render.overlays.subject import PARTS
from volumes.techniques.base import Technique
from volumes.techniques.registry import TECHNIQUES, Entry, entry_of
from volumes.view.labels import theme, widgets
from volumes.view.painter import Picture
from volumes.view.probing import can_probe
from volumes.view.wording import title_of
from volumes.viewer import actions, light_sizes
from volumes.viewer.panel import lesson_list, scene_tab
from volumes.viewer.panel.technique_options import edit_options, shown_options
from volumes.viewer.session import Session

PANEL_WIDTH, PADDING = 310, (12, 7)
TABS_HEIGHT = 232  # points that a lesson leaves for the fullest tab
LESSON_SIZES = theme.TEXT_SIZE, 18, 17, 16  # a long text takes the first that fits
ERRORS = OVERLAYS["errors"]  # its switch is in the Compare tab
FILE_TEXT = "Drag to orbit, or press F2 to walk. Drop another file here to open it. H lists the keys."
SMOOTHING = 0.2  # the share of each new frame in the times that are shown
TIMES = "Silhouettes", "Extrusion", "Upload", "Other preparation", "Drawing"


class Panel:
    def __init__(self) -> None:
        self.shows_costs = False
        self._costs = Costs()
        self._lesson: Lesson | None = None

    def draw(self, session: Session, picture: Picture, width: float) -> None:
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size((width, imgui.get_io().display_size[1]))
        imgui.push_style_var(imgui.StyleVar.WINDOW_PADDING, PADDING)
        imgui.begin("panel", flags=widgets.FIXED | imgui.WindowFlags.NO_BACKGROUND)
        imgui.pop_style_var()
        lesson_list.draw(session)
        _lesson(session)
        imgui.dummy((0, 1))
        # A lesson about timings opens their tab, and the next lesson closes it.
        before, now = (bool(lesson and lesson.timings) for lesson in (self._lesson, session.view.lesson))
        opened, self._lesson = "" if before == now else "Cost" if now else "Shadows", session.view.lesson
        tabs: dict[str, Callable[[], None]] = {
            "Shadows": lambda: _shadows(session),
            "Inside": lambda: _inside(session),
            "Compare": lambda: _compare(session),
            "Scene": lambda: scene_tab.draw(session, picture),
            "Cost": lambda: self._costs.draw(session, picture),
        }
        imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (2.5, 3))  # they fit even beside a scrollbar
        if imgui.begin_tab_bar("tabs", imgui.TabBarFlags.DRAW_SELECTED_OVERLINE):
            for name, draw_tab in tabs.items():
                flags = imgui.TabItemFlags.SET_SELECTED if name == opened else imgui.TabItemFlags.NONE
                if imgui.begin_tab_item(name, flags=flags)[0]:
                    self.shows_costs = name == "Cost"
                    with widgets.compact():
                        draw_tab()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
        imgui.pop_style_var()
        imgui.end()


def _lesson(session: Session) -> None:
    view = session.view
    with theme.font(theme.TITLE_SIZE, bold=True):
        imgui.text_wrapped(view.title)
    text = f"{view.lesson.text} {view.lesson.hint}" if view.lesson else FILE_TEXT
    width = imgui.get_window_size()[0] - 2 * PADDING[0]  # a scrollbar must not change the size
    room = imgui.get_content_region_avail()[1]
    room -= imgui.get_scroll_y() + TABS_HEIGHT + _control_height(view.control)
    size = next((size for size in LESSON_SIZES if _text_height(text, size, width) <= room), LESSON_SIZES[-1])
    with theme.font(size):
        for paragraph in text.splitlines():
            imgui.text_wrapped(paragraph)
    if view.control:
        _control(session, view.control)


def _text_height(text: str, size: float, width: float) -> float:
    gap = imgui.get_style().item_spacing[1]
    with theme.font(size):
        return sum(imgui.calc_text_size(each, wrap_width=width)[1] + gap for each in text.splitlines())


def _control_height(control: Control | None) -> float:
    if control is None:
        return 0
    rows = len(widgets.button_rows(control.choices))
    return imgui.get_text_line_height_with_spacing() + rows * imgui.get_frame_height_with_spacing()


def _control(session: Session, control: Control) -> None:
    widgets.heading(control.label, theme.ACCENT)
    if control.choices:
        chosen = control.choices.index(choice) if (choice := session.view.choice) is not None else None
        clicked = widgets.choice_buttons("control", control.choices, chosen, theme.ACCENT)
        value: object = None if clicked is None else control.choices[clicked]
    else:
        imgui.push_style_color(imgui.Col.SLIDER_GRAB, (*theme.ACCENT[:3], 0.42))
        value = widgets.slider("", session.view.choice, *control.span)
        imgui.pop_style_color()
    if value is not None:
        session.choose(value)


def _technique_list(
    name: str, entries: list[Entry], chosen: Technique | None, *, keyed: bool
) -> Entry | None:
    """A list that drops down. Returns the entry that was clicked."""
    clicked = None
    imgui.set_next_item_width(-1)
    with widgets.compact(theme.TEXT_SIZE, padding=2):
        if imgui.begin_combo(name, title_of(chosen) if chosen else "Choose", imgui.ComboFlags.HEIGHT_LARGEST):
            for index, entry in enumerate(entries):
                if imgui.selectable(f"{entry.title}##{index}", bool(chosen and entry == entry_of(chosen)))[0]:
                    clicked = entry
                widgets.right_aligned(entry.key * keyed)
            imgui.end_combo()
    return clicked


def _shadows(session: Session) -> None:
    view = session.view
    if entry := _technique_list("##technique", session.entries, view.technique, keyed=True):
        actions.switch(session, entry)
    options = shown_options(view)
    edit_options(session)
    if light_sizes.OPTION not in options and light_sizes.matters(view):
        _light_size(session)
    if not options and not (view.lesson and type(view.default_technique) is type(view.technique)):
        summary = (inspect.getdoc(view.technique) or "").split("\n\n")[0]
        widgets.note(summary.replace("\n", " ").replace("`", ""))
    if can_probe(view.technique):
        _hint("Click a pixel to see why it is dark.")


def _hint(line: str) -> None:
    """Writes a line of help, unless that would make the panel scroll."""
    if imgui.get_content_region_avail()[1] - imgui.get_scroll_y() >= theme.SMALL_SIZE:
        widgets.note(line)


def _light_size(session: Session) -> None:
    if (index := light_sizes.chosen(session.view)) is None:
        return
    light = session.view.lights[index]
    angle, words = light_sizes.angle_of(session.view.scene, light), light_sizes.size_in_words(light)
    if (moved := widgets.root_slider("Light size", angle, light_sizes.LARGEST, words)) is not None:
        light_sizes.set_angle(session, index, moved)


def _inside(session: Session) -> None:
    """Two columns of switches, each with its key."""
    view, cells = session.view, widgets.Cells()
    for overlay in (each for each in OVERLAYS.values() if each is not ERRORS):
        if widgets.keyed_switch(
            overlay.button, overlay.key, actions.is_seen(view, overlay.name), cells.next()
        ):
            actions.press_overlay(session, overlay.name)
    if widgets.keyed_switch("Freeze view", "Z", bool(view.frozen), cells.next()):
        session.toggle_frozen()
    if widgets.keyed_switch("Passes", "Down", view.step is not None, cells.next()):
        view.step, session.paused = (0, True) if view.step is None else (None, session.paused)
    if len(view.casting_lights) > 1 and widgets.keyed_switch("Next light", "L", False, cells.next()):
        actions.next_light(view)
    for index, part in enumerate(PARTS if actions.is_seen(view, "volumes") else ()):
        if index:
            imgui.same_line()
        if imgui.checkbox(part, part in view.parts)[0]:
            view.parts ^= {part}


def _compare(session: Session) -> None:
    view, width = session.view, imgui.get_content_region_avail()[0]
    if widgets.keyed_switch(ERRORS.label, ERRORS.key, actions.is_seen(view, ERRORS.name), width):
        actions.press_overlay(session, ERRORS.name)
    if widgets.keyed_switch("Side by side", "M", view.rival is not None, width):
        actions.toggle_rival(session)
    imgui.dummy((0, 4))
    imgui.text_disabled("On the right")
    # The right side has no widgets for its options, so the names for some of those are listed too.
    entries = list(dict.fromkeys([*TECHNIQUES.values(), *session.entries]))
    if entry := _technique_list("##rival", entries, view.rival, keyed=False):
        actions.compare_with(session, entry)
    choices = ["These settings", "The cure"][: 2 if view.control and view.control.technique else 1]
    match widgets.choice_buttons("settings", choices, None):
        case 0:
            view.rival = copy(view.technique)
        case 1:
            actions.fault_beside_cure(session)
    widgets.note("The right side keeps its settings while you change the left.")


def times_of(stats: FrameStats) -> Floats:
    """The seconds for each of TIMES. They add up to the time of the frame."""
    parts = stats.silhouette_seconds, stats.extrusion_seconds, stats.upload_seconds
    return np.array([*parts, stats.cpu_seconds - sum(parts), stats.frame_seconds - stats.cpu_seconds]).clip(0)


class Costs:
    def __init__(self) -> None:
        self._seconds: Floats = np.zeros(len(TIMES))

    def draw(self, session: Session, picture: Picture) -> None:
        stats = picture.sides[0].stats
        # The times are smoothed. While one picture stays on the screen, they settle at its true times.
        self._seconds = self._seconds + SMOOTHING * (times_of(stats) - self._seconds)
        total = float(self._seconds.sum())
        imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (6, 0))
        for name, seconds in zip(TIMES, self._seconds, strict=True):
            _bar(seconds / total)
            _row(name, f"{1000 * seconds:.2f} ms")
        with theme.font(theme.SMALL_SIZE, bold=True):
            _row("Frame", f"{1000 * total:.2f} ms")
        imgui.dummy((0, 3))
        _row("Surface triangles", f"{stats.triangles:,}")
        _row("Shadow triangles", f"{stats.shadow_triangles:,}")
        _row("Silhouette edges", f"{stats.silhouette_edges:,}")
        _row("Casters by z-pass, z-fail", f"{stats.zpass_casters:,}, {stats.zfail_casters:,}")
        imgui.pop_style_var()
        if imgui.button("Optimisations", (-1, 0)):
            imgui.open_popup("optimisations")
        imgui.set_next_window_pos((imgui.get_window_size()[0] + 10, 50))  # clear of the times
        if imgui.begin_popup("optimisations"):
            for name, effect in OPTIMISATIONS.items():
                if imgui.checkbox(name, name in session.view.optimisations)[0]:
                    session.view.optimisations ^= {name}
                imgui.set_item_tooltip(effect)
            imgui.end_popup()
        _hint("Reused work and overlays are not counted.")


def _row(name: str, value: str) -> None:
    imgui.text(name)
    widgets.right_aligned(value, theme.TEXT)


def _bar(share: float) -> None:
    (x, y), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()[0]
    far_corner = x + share * width, y + imgui.get_font_size()
    imgui.get_window_draw_list().add_rect_filled((x, y), far_corner, theme.ink(theme.ACCENT, 0.25), 2)
