"""The panel beside the scene: the lesson, and under it a tab for each way of playing with it."""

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
from volumes.techniques.base import Workings
from volumes.techniques.registry import Entry, entry_of
from volumes.view.labels import theme, widgets
from volumes.view.painter import Picture
from volumes.viewer import actions, light_sizes, lighting
from volumes.viewer.session import Session
from volumes.viewer.technique_options import edit_options

WIDTH = 310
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
        imgui.push_style_var(imgui.StyleVar.WINDOW_PADDING, (12, 10))
        imgui.begin("panel", flags=widgets.FIXED | imgui.WindowFlags.NO_BACKGROUND)
        imgui.pop_style_var()
        _contents(session)
        _lesson(session)
        imgui.dummy((0, 1))
        # A lesson about timings opens their tab, and the next lesson closes it.
        before, now = (bool(lesson and lesson.timings) for lesson in (self._lesson, session.view.lesson))
        opened, self._lesson = "" if before == now else "Cost" if now else "Shadows", session.view.lesson
        tabs: dict[str, Callable[[], None]] = {
            "Shadows": lambda: _shadows(session),
            "Inside": lambda: _inside(session),
            "Compare": lambda: _compare(session),
            "Scene": lambda: lighting.draw(session, picture),
            "Cost": lambda: self._costs.draw(session, picture),
        }
        usual_padding = imgui.get_style().frame_padding
        imgui.push_style_var(
            imgui.StyleVar.FRAME_PADDING, (2.5, 3)
        )  # so that the tabs fit, even beside a scrollbar
        if imgui.begin_tab_bar("tabs", imgui.TabBarFlags.DRAW_SELECTED_OVERLINE):
            for name, draw_tab in tabs.items():
                flags = imgui.TabItemFlags.SET_SELECTED if name == opened else imgui.TabItemFlags.NONE
                if imgui.begin_tab_item(name, flags=flags)[0]:
                    self.shows_costs = name == "Cost"
                    imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, usual_padding)
                    draw_tab()
                    imgui.pop_style_var()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
        imgui.pop_style_var()
        imgui.end()


def _contents(session: Session) -> None:
    """Previous, a list of all lessons, next, and help."""
    button = imgui.get_frame_height() + imgui.get_style().item_spacing[0]
    if imgui.arrow_button("previous", imgui.Dir.LEFT):
        session.turn_page(-1)
    imgui.same_line()
    imgui.set_next_item_width(-2 * button)
    lessons, page = session.lessons, "Lessons"
    if session.view.lesson and session.view.lesson in lessons:
        page = f"Lesson {lessons.index(session.view.lesson) + 1} of {len(lessons)}"
    if imgui.begin_combo("##lessons", page, imgui.ComboFlags.HEIGHT_LARGEST):
        for number, lesson in enumerate(lessons, 1):
            if imgui.selectable(f"{number}.  {lesson.title}", lesson is session.view.lesson)[0]:
                session.open(lesson)
        imgui.end_combo()
    imgui.same_line()
    if imgui.arrow_button("next", imgui.Dir.RIGHT):
        session.turn_page(1)
    imgui.same_line()
    if widgets.lit_button("?", session.help_shown, imgui.get_frame_height()):
        session.help_shown = not session.help_shown


def _lesson(session: Session) -> None:
    with theme.font(theme.TITLE_SIZE, bold=True):
        imgui.text_wrapped(session.view.title)
    text = f"{session.view.lesson.text} {session.view.lesson.hint}" if session.view.lesson else FILE_TEXT
    for paragraph in text.splitlines():
        imgui.text_wrapped(paragraph)
    if session.view.control:
        imgui.dummy((0, 1))
        _control(session, session.view.control)


def _control(session: Session, control: Control) -> None:
    widgets.heading(control.label, theme.ACCENT)
    if control.choices:
        chosen = control.choices.index(choice) if (choice := session.view.choice) is not None else None
        clicked = widgets.choice_buttons("control", control.choices, chosen, theme.ACCENT)
        value: object = None if clicked is None else control.choices[clicked]
    else:
        imgui.push_style_color(imgui.Col.SLIDER_GRAB, (*theme.ACCENT[:3], 0.7))
        imgui.push_style_color(imgui.Col.SLIDER_GRAB_ACTIVE, theme.ACCENT)
        value = widgets.slider("##control", session.view.choice, *control.span)
        imgui.pop_style_color(2)
    if value is not None:
        session.choose(value)


def _kind_buttons(name: str, kinds: list[Entry], chosen: Entry | None, *, keyed: bool) -> Entry | None:
    labels = [f"{kind.key} {kind.button}".strip() if keyed else kind.button for kind in kinds]
    clicked = widgets.choice_buttons(
        name, labels, kinds.index(chosen) if chosen and chosen in kinds else None
    )
    return None if clicked is None else kinds[clicked]


def _shadows(session: Session) -> None:
    if kind := _kind_buttons("technique", session.kinds, entry_of(session.view.technique), keyed=True):
        actions.switch(session, kind)
    if Workings.PENUMBRAE in session.view.technique.can_show or session.view.has_sized_light:
        _light_size(session)
    edit_options(session)


def _light_size(session: Session) -> None:
    if (index := light_sizes.chosen(session)) is None:
        return
    light = session.view.lights[index]
    angle, words = light_sizes.angle_of(session.view.scene, light), light_sizes.in_words(light)
    imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (4, 1))
    # The slider holds the square root, which leaves more of it for small lights.
    name, most = widgets.labelled("Light size", 80), light_sizes.LARGEST**0.5
    moved, root = imgui.slider_float(name, angle**0.5, 0, most, words, imgui.SliderFlags.NO_INPUT)
    imgui.pop_style_var()
    if moved:
        light_sizes.set_angle(session, index, root**2)


def _switch(label: str, key: str, on: object) -> bool:
    """Whether it was clicked."""
    clicked = imgui.checkbox(label, bool(on))[0]
    widgets.right_aligned(key)
    return clicked


def _inside(session: Session) -> None:
    """Two columns of switches, each with its key."""
    width = (imgui.get_content_region_avail()[0] - imgui.get_style().item_spacing[0]) / 2
    imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (4, 0))
    imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (6, 3))
    for index, overlay in enumerate(each for each in OVERLAYS.values() if each is not ERRORS):
        if widgets.keyed_switch(
            overlay.button, overlay.key, actions.is_seen(session.view, overlay.name), width
        ):
            actions.press_overlay(session, overlay.name)
        if index % 2 == 0:
            imgui.same_line()
    if widgets.keyed_switch("Freeze view", "Z", bool(session.view.frozen), width):
        session.toggle_frozen()
    if widgets.keyed_switch("Passes", "Down", session.view.step is not None, width):
        session.view.step, session.paused = (0, True) if session.view.step is None else (None, session.paused)
    for index, part in enumerate(PARTS if actions.is_seen(session.view, "volumes") else ()):
        if index:
            imgui.same_line()
        if imgui.checkbox(part, part in session.view.parts)[0]:
            session.view.parts ^= {part}
    imgui.pop_style_var(2)
    if len(session.view.casting_lights) > 1:
        if imgui.button("Look at the next light"):
            actions.next_light(session.view)
        widgets.right_aligned("L")


def _compare(session: Session) -> None:
    imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (4, 0))
    if _switch(ERRORS.label, ERRORS.key, actions.is_seen(session.view, ERRORS.name)):
        actions.press_overlay(session, ERRORS.name)
    if _switch("Side by side with", "M", session.view.rival):
        actions.toggle_rival(session)
    control = session.view.control
    choices = ["These settings", "The cure"][: 2 if control and control.technique else 1]
    match widgets.choice_buttons("settings", choices, None):
        case 0:
            session.view.rival = copy(session.view.technique)
        case 1:
            actions.fault_beside_cure(session)
    rival = None if session.view.rival is None else entry_of(session.view.rival)
    if kind := _kind_buttons("rival", session.kinds, rival, keyed=False):
        actions.compare_with(session, kind)
    imgui.pop_style_var()
    widgets.note("The right side keeps its settings while you change the left.")


def times_of(stats: FrameStats) -> Floats:
    """Seconds for each of TIMES. They add up to the frame's."""
    parts = stats.silhouette_seconds, stats.extrusion_seconds, stats.upload_seconds
    return np.array([*parts, stats.cpu_seconds - sum(parts), stats.frame_seconds - stats.cpu_seconds]).clip(0)


class Costs:
    def __init__(self) -> None:
        self._seconds: Floats = np.zeros(len(TIMES))

    def draw(self, session: Session, picture: Picture) -> None:
        stats = picture.sides[0].stats
        # A picture that stays on the screen draws the figures all the way to its own.
        self._seconds = self._seconds + SMOOTHING * (times_of(stats) - self._seconds)
        total = float(self._seconds.sum())
        imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (6, 1))
        for name, seconds in zip(TIMES, self._seconds, strict=True):
            _bar(seconds / total)
            _row(name, f"{1000 * seconds:.2f} ms")
        with theme.font(theme.TEXT_SIZE, bold=True):
            _row("Frame", f"{1000 * total:.2f} ms")
        imgui.dummy((0, 5))
        _row("Surface triangles", f"{stats.triangles:,}")
        _row("Shadow triangles", f"{stats.shadow_triangles:,}")
        _row("Silhouette edges", f"{stats.silhouette_edges:,}")
        _row("Casters by z-pass, z-fail", f"{stats.zpass_casters:,}, {stats.zfail_casters:,}")
        imgui.pop_style_var()
        widgets.note("Work that is kept from an earlier frame takes no time. Overlays are not counted.")
        if imgui.collapsing_header("Optimisations")[0]:
            for name, effect in OPTIMISATIONS.items():
                if imgui.checkbox(name, name in session.view.optimisations)[0]:
                    session.view.optimisations ^= {name}
                imgui.set_item_tooltip(effect)


def _row(name: str, value: str) -> None:
    imgui.text(name)
    widgets.right_aligned(value, theme.TEXT)


def _bar(share: float) -> None:
    (x, y), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()[0]
    far_corner = x + share * width, y + imgui.get_font_size()
    imgui.get_window_draw_list().add_rect_filled((x, y), far_corner, theme.ink(theme.ACCENT, 0.25), 2)
