"""What keys and buttons do."""

from copy import copy

from volumes.render.overlays import OVERLAYS, seen_among
from volumes.techniques.base import Workings
from volumes.techniques.registry import MAP, RAYTRACED, STENCIL, Entry, entry_of, first_that_shows
from volumes.view.description import View
from volumes.viewer import light_sizes
from volumes.viewer.session import Session


def switch(session: Session, entry: Entry) -> None:
    session.switch(entry)
    if Workings.PENUMBRAE in entry.kind.can_show:
        light_sizes.give_a_size(session)


def compare_with(session: Session, entry: Entry) -> None:
    """The right side gets a copy, so that it keeps its settings whatever happens on the left."""
    session.view.rival = copy(session.technique(entry))
    if Workings.PENUMBRAE in entry.kind.can_show:
        light_sizes.give_a_size(session)


def toggle_rival(session: Session) -> None:
    if session.view.rival is None:
        compare_with(session, STENCIL if entry_of(session.view.technique) in (MAP, RAYTRACED) else MAP)
    else:
        session.view.rival = None


def is_seen(view: View, name: str) -> bool:
    """Whether an overlay is shown, and no other hides it."""
    return any(name in seen_among(view.overlays, technique) for technique in view.techniques)


def press_overlay(session: Session, name: str) -> None:
    """Toggles an overlay. Turning one on picks a technique that has it, and removes those that hide it."""
    view = session.view
    if is_seen(view, name):
        view.overlays.remove(name)
        return
    view.overlays = {name, *(other for other in view.overlays if name not in OVERLAYS[other].hides)}
    if not view.shows(name):
        session.switch(first_that_shows(OVERLAYS[name].needs))
    if OVERLAYS[name].needs_light_size:
        light_sizes.give_a_size(session)


def flip_control(session: Session) -> None:
    """Switches between the lesson's fault and its cure."""
    if control := session.view.control:
        session.choose(control.fault if session.view.choice == control.cure else control.cure)


def fault_beside_cure(session: Session) -> None:
    """Shows the fault on the left and the cure on the right, if the control sets the technique."""
    if (control := session.view.control) and control.technique:
        session.choose(control.fault)
        session.view.rival = control.technique(control.cure)


def scrub(session: Session, seconds: float) -> None:
    time, duration = session.view.time + seconds, session.view.scene.duration
    session.view.time, session.paused = (time % duration if time < 0 and duration else max(time, 0)), True


def toggle_torch(view: View) -> None:
    view.torch = not view.torch_is_on


def next_light(view: View) -> None:
    if casting := view.casting_lights:
        current = casting.index(view.light) if view.light in casting else 0
        view.light = casting[(current + 1) % len(casting)]


def dismiss(session: Session) -> bool:
    """Closes the topmost thing that is open, and says whether there was one."""
    view = session.view
    if session.help_shown:
        session.help_shown = False
    elif session.mouse_looks:
        session.mouse_looks = False
    elif session.mistake:
        session.mistake = ""
    elif view.probe or view.step is not None:
        view.probe = view.step = None
    elif view.frozen:
        session.toggle_frozen()
    else:
        return False
    return True
