"""The `volumes render` command that draws what the window shows."""

import math
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np

from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.files import printable
from volumes.frame.optimisations import OPTIMISATIONS
from volumes.gallery.lessons import LESSONS
from volumes.render.overlays.shells import PARTS
from volumes.scene.camera import Camera
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of
from volumes.techniques.registry import TECHNIQUES, entry_of
from volumes.view.navigation import distance, fitted
from volumes.view.painter import Picture, can_probe
from volumes.viewer import actions
from volumes.viewer.kinds import is_users
from volumes.viewer.session import Session

PLAIN = bool, int, float, str, tuple, NoneType  # the kinds of option that can be typed
DIGITS = 6  # so that rounding moves nothing by more than a small part of a pixel
CAMERA_FLAGS = {
    "eye": "--eye",
    "target": "--target",
    "up": "--camera-up",
    "fov": "--fov",
    "height": "--ortho",
}


def copy_command(
    window: Any, session: Session, picture: Picture, size: tuple[int, int], scale: float, samples: int
) -> None:
    """It is printed too, since on X11 the clipboard is emptied when the window closes."""
    try:
        words = command_for(session, picture, size, scale, samples)
    except InputError as error:
        return session.say(error)
    line = printable(subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words))
    window.set_clipboard_text(line)
    print(line, flush=True)
    return session.say("Copied the command that draws this view.")


def command_for(
    session: Session, picture: Picture, size: tuple[int, int], scale: float, samples: int
) -> list[str]:
    shown = [overlay.name for overlay in actions.OVERLAYS if actions.is_shown(session, overlay.name)]
    words = ["volumes", "render", *_source(session), "-o", "slide.png", "--size", f"{size[0]}x{size[1]}"]
    words += ["--show", ",".join(shown) or "none"]
    for flag, value in (*_shadows(session), *_insides(session, picture, size), *_shot(session)):
        words += [flag, _text(value)]
    return [*words, "--text-scale", _text(scale), *["--samples", str(samples)] * (samples != 4)]


def _source(session: Session) -> list[str]:
    if session.lesson is None:
        words = [str(Path(session.name).absolute()), *["--up", session.up] * (session.up != "y")]
        return words if session.clip is None else [*words, "--clip", session.clip]
    if LESSONS.get(session.lesson.name) is session.lesson:
        return [session.lesson.name]
    return [str(Path(session.lesson_file).absolute()), "--lesson", session.lesson.name]


def _shadows(session: Session) -> Iterator[tuple[str, Any]]:
    """The lesson's control, and then how the techniques differ from what that gives."""
    lesson, technique, usual = session.lesson, session.setup.technique, None
    control = lesson.control if lesson else None
    if control:
        value = session.choice
        if value is None or not (control.choices or control.span[0] <= value <= control.span[1]):
            value = session.last_choice
        yield "--control", value
    if control and control.technique:
        usual = control.technique(value)
    elif lesson:
        setup = lesson.build()
        if control:
            control.apply(setup, value)
        usual = setup.technique
    if not _differ_in_plain_options(usual, technique):
        name, usual = _named(session, technique)
        yield "--technique", name
    yield from (("--set", change) for change in _changes(usual, technique))

    for rival in session.techniques[1:]:
        name, usual = _named(session, rival)
        if control and control.technique:
            made = {f"control={each}": control.technique(each) for each in control.choices or [control.cure]}
            fits = [each for each in made if _differ_in_plain_options(made[each], rival)]
            name = min(fits, key=lambda each: len(_changes(made[each], rival)), default=name)
            usual = made.get(name, usual)
        yield "--versus", ":".join([name, *_changes(usual, rival)])
        yield "--divider", session.divider


def _named(session: Session, technique: Technique) -> tuple[str, Technique | None]:
    """Its name at the command line, and the technique that the name alone gives, if that is known."""
    if is_users(technique) and session.watched:
        return f"{session.watched.path.absolute()}:{session.watched.name}", None
    exact = (entry for entry in TECHNIQUES.values() if entry.kind is type(technique))
    entry = next(exact, entry_of(technique))
    return entry.name, entry.make()


def _differ_in_plain_options(usual: Technique | None, technique: Technique) -> bool:
    """Only in those, so that --set can turn one into the other."""
    if usual is None or type(usual) is not type(technique):
        return False
    pairs = zip(values_of(usual).values(), values_of(technique).values(), strict=True)
    return all(all(isinstance(each, PLAIN) for each in pair) or pair[0] is pair[1] for pair in pairs)


def _changes(usual: Technique | None, technique: Technique) -> list[str]:
    """Options such as functions cannot be written down, and the viewer cannot change them either."""
    before = None if usual is None else values_of(usual)
    return [
        f"{name}={_text(value)}"
        for name, value in values_of(technique).items()
        if isinstance(value, PLAIN)
        and (before is None or (name in before and _text(before[name]) != _text(value)))
    ]


def _insides(session: Session, picture: Picture, size: tuple[int, int]) -> Iterator[tuple[str, Any]]:
    if session.step is not None:
        yield "--pass", min(session.step + 1, len(picture.sides[0].passes))
    if 0 < session.light < len(session.setup.scene.lights):
        yield "--of-light", session.light + 1
    if session.parts != set(PARTS):
        yield "--parts", ",".join(part.replace(" ", "-") for part in PARTS if part in session.parts) or "none"
    if disabled := [name for name in OPTIMISATIONS if name not in session.optimisations]:
        yield "--disable", ",".join(disabled)
    if (probe := session.probe) and can_probe(session.setup.technique):
        yield "--probe", tuple(((np.array(probe.pixel) + 0.5) / probe.size).tolist())
        if probe.size != size or _differences(probe.camera, fitted(session.camera, size)):
            fields = _differences(probe.camera, session.setup.scene.camera)
            yield "--probe-from", _joined(fields | {"size": probe.size})


def _shot(session: Session) -> Iterator[tuple[str, Any]]:
    scene = session.setup.scene
    if session.time:
        yield "--time", str(round(session.time, DIGITS))
    fields = _differences(session.camera, scene.camera)
    if session.frozen:
        yield "--frozen", _joined(_differences(session.frozen, scene.camera)) or "scene"
        fields = fields or {"fov": _text(scene.camera.fov)}  # with no camera, --frozen would step back
    yield from ((CAMERA_FLAGS[name], value) for name, value in fields.items())
    for (index, name), value in session.pins.held.items():
        if any(hasattr(light, name) for light in scene.lights[index : index + 1]):
            span = distance(session.camera) if name == "position" else 1
            text = _point(value, span) if value.size == 3 else ",".join(map(_text, value.ravel().tolist()))
            yield "--move-light", f"{index + 1}:{name}={text}"


def _differences(camera: Camera, usual: Camera) -> dict[str, str]:
    """The fields that turn the `usual` camera into this one."""
    span = camera.height or distance(camera)

    def fields(each: Camera) -> dict[str, str]:
        places = {"eye": _point(each.eye, span), "target": _point(each.target, span)}
        return places | {"fov": _text(each.fov), "height": _text(each.height)}

    changed = {name: text for name, text in fields(camera).items() if text != fields(usual)[name]}
    right, _, back = camera.axes()
    upright = np.cross(usual.up, back) / np.linalg.norm(usual.up)
    keeps_up = np.array_equal(camera.up, usual.up) or (
        upright @ right > 0.01 and abs(usual.up @ right) < 1e-9
    )
    return changed if keeps_up else changed | {"up": _point(camera.axes()[1], 1)}


def _joined(fields: dict[str, Any]) -> str:
    return ":".join(f"{name}={_text(value)}" for name, value in fields.items())


def _point(point: Floats, span: float) -> str:
    """With decimals to suit the `span` of the view, however far it is from the origin."""
    decimals = DIGITS + 1 - math.ceil(math.log10(span))
    return ",".join(f"{round(each, decimals) + 0.0:.15g}" for each in point.tolist())


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_text, value)) + "," * (len(value) == 1)
    if isinstance(value, float):
        return f"{value:.{DIGITS}g}"
    return str(value).lower() if isinstance(value, bool | None) else str(value)
