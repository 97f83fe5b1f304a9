"""All that the user has chosen. It knows nothing of windows or of OpenGL."""

import copy
import warnings
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any, Self

import attrs
from attrs import frozen

import volumes as sv
from volumes.arrays import Floats
from volumes.formats.files import printable
from volumes.formats.staging.stage import circling
from volumes.frame.optimisations import OPTIMISATIONS
from volumes.gallery.lesson import Lesson, Setup
from volumes.gallery.lesson_files import is_lesson_file, load_lessons
from volumes.gallery.lessons import LESSONS
from volumes.render.overlays.shells import PARTS
from volumes.scene.camera import Camera
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of
from volumes.techniques.registry import Entry, entry_of
from volumes.techniques.user_files import users_mistake
from volumes.view.navigation import carried, orbited, zoomed
from volumes.viewer.pins import Pins
from volumes.viewer.shelf import Shelf
from volumes.viewer.watching import WatchedFile

CIRCLING_SECONDS = 20
LONGEST_STEP = 0.25  # seconds of movement in one frame, so that a pause to load skips nothing


@frozen(eq=False)
class Probe:
    """A pixel that was clicked, and the view that it was a pixel of."""

    camera: Camera
    size: tuple[int, int]
    pixel: tuple[int, int]


class Session:
    """Shows a lesson's fresh `setup`, or else that of the file `name`. `up` is for files opened later."""

    def __init__(
        self, setup: Setup, name: str, lesson: Lesson | None = None, *, paused: bool = False, up: str = "y"
    ) -> None:
        self.paused, self.up = paused, up
        self.panel_shown, self.help_shown = True, False
        self.message, self.message_time = "", 0.0
        self.mistake = ""  # in the user's own code; it stays on the screen until they save again
        self.lessons: list[Lesson] = list(LESSONS.values())  # in the order of their pages
        self.lesson_file = name if is_lesson_file(name) else ""
        self.parts, self.optimisations = frozenset(PARTS), frozenset(OPTIMISATIONS)
        self.divider = 0.5
        self._frame_seconds = 1 / 30
        self._reloads = 0
        self.watched: WatchedFile | None = None
        self._shelf = Shelf()
        self._start(setup, name, lesson)

    def _start(self, setup: Setup, name: str, lesson: Lesson | None) -> None:
        self.setup, self.name, self.lesson = setup, name, lesson
        self.clip: str | None = None  # the file's animation, if one was asked for
        self.title = lesson.title if lesson else printable(Path(name).name)
        self.time = 0.0
        self.own_camera: Camera | None = None  # in place of the scene's, once the user has moved it
        self.frozen: Camera | None = None
        self._before_freezing: Camera | None = None
        self.rival: Entry | None = None  # the technique to the right of the divider
        self._kept: Technique | None = None  # the rival's own settings, if it has any
        self.step: int | None = None  # the last pass that is drawn
        self.probe: Probe | None = None
        self.light = 0
        self.last_choice: Any = None  # the value that the lesson's control was last set to
        self.pins, self._shelf = Pins(), self._shelf.for_new_scene()
        self._taught, self._sets_technique = setup.technique, False
        if lesson and lesson.control:
            self.choose(lesson.control.fault)
        if not lesson and not setup.scene.animations:
            setup.scene.animations.append(circling(setup.scene, CIRCLING_SECONDS))
            setup.scene.duration = CIRCLING_SECONDS

    def advance(self, seconds: float) -> None:
        if not self.paused:
            self.time += min(seconds, LONGEST_STEP)
            self._frame_seconds += min(2 * seconds, 1) * (seconds - self._frame_seconds)

    @property
    def rate(self) -> float:
        """Frames a second, over about the last half second."""
        return 1 / self._frame_seconds

    def open_lesson(self, lesson: Lesson) -> None:
        self._open(lesson.build, lesson.name, lesson)

    def turn_page(self, pages: int) -> None:
        """To a later or an earlier lesson, past any that cannot be opened. From a file, to the first."""
        index = self.lessons.index(self.lesson) + pages if self.lesson in self.lessons else min(pages, 0)
        refusal, way = "", 1 if pages > 0 else -1
        for skipped in range(len(self.lessons)):
            lesson = self.lessons[(index + way * skipped) % len(self.lessons)]
            if self._open(lesson.build, lesson.name, lesson):
                break
            refusal = self.message
        self.say(refusal or self.message)

    def open_file(self, path: str) -> None:
        """A scene, or a file of lessons. One that is refused leaves the scene as it was."""
        if not is_lesson_file(path):
            self._leave_technique()
            technique = self._shelf.for_new_scene().take(entry_of(self.setup.technique))
            self._open(lambda: Setup(sv.load_scene(path, up=self.up), technique), path, None)
            return
        try:
            self.lessons, self.lesson_file = load_lessons(path), path
        except sv.InputError as error:
            self.say(error)
        else:
            self.open_lesson(self.lessons[0])

    def _open(self, build: Callable[[], Setup], name: str, lesson: Lesson | None) -> bool:
        with warnings.catch_warnings(record=True) as skipped:
            warnings.simplefilter("always", sv.InputWarning)
            try:
                setup = build()
            except (sv.InputError, MemoryError) as error:
                no_room = f"{name}: there is not enough memory to open it"
                self.say(no_room if isinstance(error, MemoryError) else error)
                return False
        self._leave_technique()
        self._start(setup, name, lesson)
        self.say(" ".join(str(each.message) for each in skipped if each.category is sv.InputWarning))
        return True

    def say(self, message: object) -> None:
        self.message, self.message_time = printable(str(message)), monotonic()

    @property
    def choice(self) -> Any:
        """Where the lesson's control stands. It follows the technique, and is None if no value fits that."""
        control = self.lesson.control if self.lesson else None
        if control and control.technique:
            return control.value_of(self.setup.technique)
        # A control that sets the scene and the technique too stands only while that technique does.
        return None if self._sets_technique and self.setup.technique != self._taught else self.last_choice

    def choose(self, value: Any) -> None:
        """Sets the lesson's control. If that sets a technique, it takes the place of the current one."""
        assert self.lesson and self.lesson.control
        current = self.setup.technique
        self._leave_technique()
        self.lesson.control.apply(self.setup, value)
        self.last_choice, self._taught = value, self.setup.technique
        self._sets_technique = self._taught is not current

    def technique(self, kind: Entry) -> Technique:
        return self.setup.technique if kind == entry_of(self.setup.technique) else self._shelf.take(kind)

    def _leave_technique(self) -> None:
        self._shelf = self._shelf.holding(self.setup.technique)

    @property
    def kinds(self) -> list[Entry]:
        """Those that have a button."""
        return self._shelf.holding(self.setup.technique).kinds

    def watch(self, watched: WatchedFile) -> None:
        """Takes the current technique to be the user's own, from this file."""
        self.watched, self._shelf = watched, self._shelf.holding(self.setup.technique, own=True)

    def reload(self) -> None:
        """Takes up the user's technique again if they have saved it. A mistake in it leaves the old one."""
        if not self.watched or not self.watched.was_saved():
            return
        self._leave_technique()
        try:
            technique = self.watched.reloaded(self._shelf.own)
        except Exception as error:  # their code may raise anything
            self.mistake = printable(users_mistake(error) or error)
            return
        self._shelf = self._shelf.holding(technique, own=True)
        self.setup.technique, self._reloads, self.mistake = technique, self._reloads + 1, ""
        self.say(f"Reloaded {self.watched.path.name}")

    @property
    def techniques(self) -> list[Technique]:
        """The current one, then its rival if there is one."""
        if self.rival is None:
            return [self.setup.technique]
        kept = self._kept if self._kept and entry_of(self._kept) == self.rival else None
        return [self.setup.technique, kept or self.technique(self.rival)]

    def compare_with(self, technique: Technique | None) -> None:
        """Puts it to the right of the divider, where it keeps its settings whatever happens on the left."""
        self._kept = copy.copy(technique)
        self.rival = entry_of(technique) if technique else None

    def switch(self, kind: Entry) -> None:
        self._leave_technique()
        self.setup.technique = self.technique(kind)

    @property
    def camera(self) -> Camera:
        return self.own_camera or self.setup.scene.camera

    def toggle_frozen(self) -> None:
        """Freezing steps back and aside, to show the frozen view from outside. Thawing returns to it."""
        if self.frozen is None:
            self.frozen, self._before_freezing = attrs.evolve(self.camera), self.own_camera
            self.own_camera = orbited(zoomed(self.camera, 2.2), 0.7, 0.25)
        else:
            self.own_camera, self.frozen = self._before_freezing, None

    def pin_light(self, index: int, attributes: dict[str, Floats]) -> None:
        self.light = index
        self.pins.hold(self.setup.scene, index, attributes)

    def reset_view(self) -> None:
        self.pins.release(self.setup.scene)
        self.own_camera = self.frozen = None

    def pose(self) -> None:
        """A camera that the user has moved still rides along with an animated one, unless that is frozen."""
        scene = self.setup.scene
        before = copy.deepcopy(scene.camera) if self.own_camera and not self.frozen else None
        self.pins.apply(scene)  # for whatever follows a light
        scene.pose(self.time)
        self.pins.apply(scene)
        if self.own_camera and before:
            self.own_camera = carried(self.own_camera, before, scene.camera)

    def scene_stamp(self) -> list[object]:
        """Equal for as long as the scene and its shadows stay the same."""
        scene, pins = self.setup.scene, [value.tobytes() for value in self.pins.held.values()]
        return [
            scene,
            scene.animations and self.time,
            self.last_choice,
            pins,
            type(self.setup.technique),
            repr(values_of(self.setup.technique)),
            self.light,
            self._reloads,
        ]

    def picture_stamp(self) -> list[object]:
        """Equal for as long as the picture stays the same."""
        looking = set(self.setup.overlays), self.parts, self.optimisations, self.rival, self.step, self.probe
        rivals = [repr(values_of(technique)) for technique in self.techniques[1:]]
        return [*self.scene_stamp(), self.own_camera, self.frozen, looking, rivals]

    def saved(self) -> Self:
        """A copy to go back to, should a later choice prove impossible to draw."""
        saved = copy.copy(self)
        saved.setup = attrs.evolve(self.setup, overlays=set(self.setup.overlays))
        return saved
