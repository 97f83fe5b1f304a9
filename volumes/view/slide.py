"""The public way to draw what the viewer shows."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import attrs
from attrs import define, field

import volumes as sv
from volumes.arguments import checked_size, finite_array, list_of
from volumes.arrays import Pixels
from volumes.course.slides.controls import control_of, value_for
from volumes.course.slides.saving import Look, save
from volumes.errors import InputError
from volumes.formats.files import PathLike
from volumes.frame.optimisations import all_but
from volumes.gallery.lesson import Lesson, Setup
from volumes.gallery.lesson_files import is_lesson_file
from volumes.gallery.lessons import LESSONS
from volumes.render.overlays.shells import PARTS
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene
from volumes.techniques.base import Technique
from volumes.techniques.options import with_options
from volumes.techniques.registry import technique_from
from volumes.view.headless import slide_renderer
from volumes.view.navigation import fitted
from volumes.view.opening import lesson_in
from volumes.view.recording import checked_divider
from volumes.viewer import actions
from volumes.viewer.kinds import title_of
from volumes.viewer.session import Probe, Session


@define(eq=False)
class Slide:
    """A view of the viewer's, drawn with no window. `scene` is a Scene, a file, or the name of a lesson.

    From a file of lessons, `lesson` names one. `options` change the technique's.
    `show` names overlays, `control` sets the lesson's control, and `step` stops after that pass. `versus` is
    a technique for the right of the `divider`. `probe` is a place from (0, 0) at the top left to (1, 1).
    Passes and lights count from 1. A camera is a Camera, or a dict of changes to the scene's.
    """

    scene: Scene | Lesson | PathLike
    technique: Technique | str | None = None
    lesson: str | None = field(default=None, kw_only=True)
    options: Mapping[str, Any] = field(factory=dict, kw_only=True)
    show: str | Iterable[str] | None = field(default=None, kw_only=True)
    control: Any = field(default=None, kw_only=True)
    step: int | None = field(default=None, kw_only=True)
    versus: Technique | str | None = field(default=None, kw_only=True)
    divider: float | None = field(default=None, kw_only=True)
    probe: tuple[float, float] | None = field(default=None, kw_only=True)
    light: int | None = field(default=None, kw_only=True)
    parts: str | Iterable[str] | None = field(default=None, kw_only=True)
    camera: Camera | Mapping[str, Any] | None = field(default=None, kw_only=True)
    frozen: bool | Camera | Mapping[str, Any] = field(default=False, kw_only=True)
    disable: Iterable[str] = field(default=(), kw_only=True)
    time: float = field(default=0.0, kw_only=True)
    size: tuple[int, int] = field(default=(1280, 720), kw_only=True)
    samples: int = field(default=4, kw_only=True)
    legend: bool = field(default=True, kw_only=True)
    text_scale: float | None = field(default=None, kw_only=True)

    def render(self) -> Pixels:
        """The picture as (height, width, 3) uint8 sRGB, top row first."""
        session = session_of(self)
        with slide_renderer(self.size, self.samples, self.text_scale) as renderer:
            return renderer.render(session, legend=self.legend)

    def save(
        self,
        path: PathLike,
        *,
        seconds: float | None = None,
        fps: float | None = None,
        sweep: str | None = None,
        values: Iterable[Any] | None = None,
    ) -> None:
        """Writes a picture, or a movie if `path` ends in .mp4, .gif or .webp.

        A movie plays the scene, or else holds it still while `sweep` takes each of `values` in turn.
        That is "control", "pass", "divider" or an option of the technique.
        """
        save(session_of(self), look_of(self), path, seconds, fps, sweep, lambda frames: values)


def look_of(slide: Slide) -> Look:
    return Look(checked_size(slide.size), slide.samples, slide.text_scale, slide.legend)


def session_of(slide: Slide) -> Session:
    """The viewer's state, as if the user had made each of the slide's choices."""
    source = slide.scene
    if slide.lesson is not None or (isinstance(source, str | Path) and is_lesson_file(str(source))):
        source = lesson_in(str(source), slide.lesson)
    session = _opened(source)
    if slide.control is not None or (session.lesson and session.lesson.control):
        session.choose(value_for(control_of(session), "cure" if slide.control is None else slide.control))
    chosen = session.setup.technique if slide.technique is None else technique_from(slide.technique)
    session.setup.technique = chosen
    if slide.versus is not None:
        session.compare_with(_rival(session, slide.versus))
    if slide.show is not None:
        _show(session, _names(slide.show, [each.name for each in actions.OVERLAYS], "show"), slide)
    session.setup.technique = with_options(session.setup.technique, dict(slide.options))

    session.time = slide.time
    session.pose()
    if slide.frozen is True:
        session.toggle_frozen()
    elif slide.frozen is not False:
        session.own_camera = changed_camera(session.setup.scene.camera, slide.frozen, "frozen")
        session.toggle_frozen()
    if slide.camera is not None:
        session.own_camera = changed_camera(session.setup.scene.camera, slide.camera, "camera")

    session.optimisations = all_but(slide.disable)
    if slide.divider is not None:
        session.divider = checked_divider(session, slide.divider)
    if slide.parts is not None:
        session.parts = frozenset(part for part in PARTS if part in _names(slide.parts, PARTS, "parts"))
    if slide.light is not None:
        session.light = light_index(session, slide.light)
    if slide.step is not None:
        if slide.step not in range(1, 2**31):
            raise InputError(f"passes count from 1, so there is no pass {slide.step!r:.40}")
        session.step = int(slide.step) - 1
    if slide.probe is not None:
        size = checked_size(slide.size)
        session.probe = probe_at(slide.probe, fitted(session.camera, size), size)
    return session


def _opened(source: Scene | Lesson | PathLike) -> Session:
    if isinstance(source, Lesson):
        return Session(source.build(), source.name, source)
    if isinstance(source, str) and source in LESSONS and not Path(source).is_file():
        return _opened(LESSONS[source])
    if not isinstance(source, Scene):
        source = sv.load_scene(source)
    if not source.animations:  # the session makes its lights circle, and the caller's must stay put
        source = attrs.evolve(source, lights=[copy(light) for light in source.lights], animations=[])
    return Session(Setup(source, technique_from("stencil")), "this scene")


def names_control(versus: str) -> bool:
    return versus in ("fault", "cure") or versus.startswith("control=")


def _rival(session: Session, choice: Technique | str) -> Technique:
    if not isinstance(choice, str) or not names_control(choice):
        return technique_from(choice)
    control = control_of(session)
    if control.technique is None:
        raise InputError(f"the control {control.label!r} changes the scene, which both sides must share")
    return control.technique(value_for(control, choice.removeprefix("control=")))


def _show(session: Session, names: list[str], slide: Slide) -> None:
    """As in the viewer, an overlay brings its technique with it, unless one was asked for."""
    session.setup.overlays = set(names) if slide.technique is not None else set()
    for name in names:
        if name not in session.setup.overlays:
            actions.toggle_overlay(session, name)
    for name in names:
        if not actions.is_shown(session, name):
            raise InputError(f"cannot show {name} with the technique {title_of(session.setup.technique)!r}")


def _names(given: str | Iterable[str], known: Sequence[str], what: str) -> list[str]:
    names = [given] if isinstance(given, str) else list_of(given, str, what)
    for name in names:
        if name not in known:
            raise InputError(f"{what} takes {', '.join(known)}, not {name!r:.40}")
    return names


def changed_camera(usual: Camera, changes: Any, what: str) -> Camera:
    if isinstance(changes, Camera):
        return changes
    fields = attrs.fields_dict(Camera)
    if not isinstance(changes, Mapping) or changes.keys() - fields.keys():
        raise InputError(f"{what} must be a camera, or some of its {', '.join(fields)}, not {changes!r:.40}")
    return attrs.evolve(usual, **changes)


def light_index(session: Session, number: Any) -> int:
    count = len(session.setup.scene.lights)
    if number not in range(1, count + 1):
        raise InputError(f"there is no light {number!r:.40}: lights count from 1, and the scene has {count}")
    return int(number) - 1


def probe_at(place: Any, camera: Camera, size: tuple[int, int]) -> Probe:
    shares = finite_array(place, "probe", (2,))
    if (shares < 0).any() or (shares > 1).any():
        raise InputError(f"a probe's place is two shares of the picture, from 0 to 1, not {place!r:.40}")
    column, row = (min(int(share * side), side - 1) for share, side in zip(shares, size, strict=True))
    return Probe(camera, size, (column, row))
