"""The viewer's state: the current view, and what outlasts it. It knows nothing of windows or of OpenGL."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from time import monotonic
from typing import Self

from volumes.arrays import Floats
from volumes.errors import GraphicsError, InputError, InputWarning, printable
from volumes.gallery.lesson import Chapter, Lesson
from volumes.gallery.lesson_files import is_lesson_file, load_lessons
from volumes.gallery.lessons import CHAPTERS
from volumes.gallery.scene_files import SceneFile
from volumes.scene.camera import Camera
from volumes.techniques.base import Technique
from volumes.techniques.registry import WITH_BUTTONS, Entry, entry_of, is_users
from volumes.techniques.user_files import UserFile, users_mistake
from volumes.view.description import View
from volumes.view.opening import open_view, reopened
from volumes.view.probing import can_probe

LONGEST_STEP = 0.25  # seconds of movement in one frame, so that a pause to load skips nothing
# The fields that the next scene's view takes over.
CARRIED_OVER = "technique_files", "parts", "optimisations", "divider", "size", "samples", "text_scale"


class Session:
    def __init__(self, view: View, *, paused: bool = False, lessons: Sequence[Lesson] = ()) -> None:
        self.view, self.paused, view.adapts_camera = view, paused, True
        self.chapters: tuple[Chapter, ...] = CHAPTERS
        self.place: int | None = None  # in `lessons`, of the last one that was open
        self._lesson_file = ""
        if lessons:
            self._take_lessons(lessons, view.path)
        self._keep_place()
        # The Python file from the command line. Saving it opens it again, whatever scene is shown.
        self._scene_file = view.scene_file
        if self._scene_file:
            self._scene_file.forgiving = True
        self.panel_shown, self.help_shown = True, False
        self.mouse_looks = False  # whether a walker has taken the mouse
        self.growth = 0.0  # steps of the wheel, by which the walker has yet to grow
        self.message, self.message_time = "", 0.0
        self.mistake = ""  # in the user's own code; it stays on the screen until they save again
        self._mistakes: dict[UserFile, str] = {}
        self._frame_seconds = 1 / 30
        self._before_freezing: Camera | None = None
        # Techniques as they were left, to come back to. The user's own outlast a change of scene.
        self._left: dict[Entry, Technique] = {}
        self._own: dict[Entry, Technique] = {}
        self._leave_technique()

    def saved(self) -> Self:
        """A copy to go back to, should a later choice prove impossible to draw."""
        saved = copy(self)
        saved.view, saved._left, saved._own = self.view.copy(), dict(self._left), dict(self._own)
        return saved

    def say(self, message: object) -> None:
        if isinstance(message, Exception) and not isinstance(message, InputError | GraphicsError):
            message = f"{type(message).__name__}: {message}"
        self.message, self.message_time = printable(str(message)), monotonic()

    def advance(self, seconds: float) -> None:
        if not self.paused:
            self.view.time += min(seconds, LONGEST_STEP)
            self._frame_seconds += min(2 * seconds, 1) * (seconds - self._frame_seconds)

    @property
    def rate(self) -> float:
        """Frames a second, over about the last half second."""
        return 1 / self._frame_seconds

    @property
    def lessons(self) -> list[Lesson]:
        """The lessons of the course, in order."""
        return [lesson for chapter in self.chapters if chapter.in_course for lesson in chapter.lessons]

    def _take_lessons(self, lessons: Sequence[Lesson], path: str) -> None:
        self.chapters = (Chapter(printable(Path(path).stem), tuple(lessons)),)
        self._lesson_file, self.place = path, None

    def _keep_place(self) -> None:
        if self.view.lesson and self.view.lesson in self.lessons:
            self.place = self.lessons.index(self.view.lesson)

    def turn_page(self, pages: int) -> None:
        """Goes to a later or an earlier lesson, past any that cannot be opened.

        Any other scene, such as a dropped file, stands just after the lesson that was last open.
        """
        if self.place is None:
            index = min(pages, 0)
        else:
            aside = self.view.lesson is not self.lessons[self.place]
            index = self.place + pages + (aside and pages < 0)
        refusal, way = "", 1 if pages > 0 else -1
        for skipped in range(len(self.lessons)):
            if self.open(self.lessons[(index + way * skipped) % len(self.lessons)]):
                break
            refusal = self.message
        self.say(refusal or self.message)

    def open_file(self, path: str) -> None:
        """Opens a file of lessons; or a scene, with the same kind of technique as now."""
        if not is_lesson_file(path):
            entry = entry_of(self.view.technique)
            if self.open(path):
                self.view.technique = self._own.get(entry) or entry.make()
            return
        try:
            self._take_lessons(load_lessons(path), path)
        except InputError as error:
            self.say(error)
        else:
            self.open(self.lessons[0])

    def open(self, source: Lesson | str) -> bool:
        """Returns whether it could open the source. If not, the scene stays as it was."""
        try:
            with self._saying_warnings():
                self._enter(open_view(source, up=self.view.up, at_fault=True))
        except (InputError, MemoryError) as error:
            name = source if isinstance(source, str) else source.name
            no_room = f"{name}: there is not enough memory to open it"
            self.say(no_room if isinstance(error, MemoryError) else error)
            return False
        return True

    @contextmanager
    def _saying_warnings(self, *first: str) -> Iterator[None]:
        with warnings.catch_warnings(record=True) as skipped:
            warnings.simplefilter("always", InputWarning)
            yield
        self.say(
            " ".join([*first, *(str(each.message) for each in skipped if each.category is InputWarning)])
        )

    def _enter(self, view: View) -> None:
        for name in CARRIED_OVER:
            setattr(view, name, getattr(self.view, name))
        view.path, view.adapts_camera = view.path or self._lesson_file, True
        self._leave_technique()
        self.view, self._left = view, {}
        self._keep_place()

    def choose(self, value: object) -> None:
        self._leave_technique()
        self.view.choose(value)

    @property
    def entries(self) -> list[Entry]:
        """The techniques to choose from."""
        return list(dict.fromkeys([*WITH_BUTTONS, *self._own, *self._left, entry_of(self.view.technique)]))

    def technique(self, entry: Entry) -> Technique:
        """That technique as it is now, or as the user left it, or else a new one."""
        if entry == entry_of(self.view.technique):
            return self.view.technique
        return self._left.get(entry) or self._own.get(entry) or entry.make()

    def switch(self, entry: Entry) -> None:
        self._leave_technique()
        self.view.technique = self.technique(entry)

    def _leave_technique(self) -> None:
        technique, entry = self.view.technique, entry_of(self.view.technique)
        self._left[entry] = technique
        if is_users(technique) or entry in self.view.technique_files:
            self._own[entry] = technique

    def reload(self) -> None:
        """Loads the user's own files again if they were saved. After a mistake, the old version stays."""
        self._reload_techniques()
        if self._scene_file:
            self._reload_scene(self._scene_file)

    def _reload_scene(self, file: SceneFile) -> None:
        if file.was_saved():
            try:
                with self._saying_warnings(f"Reloaded {file.path.name}."):
                    if self.view.scene_file is file:
                        self.view = reopened(self.view, file)
                    else:
                        self._enter(open_view(file))
                self._note_mistake(file, "")
            except InputError as error:
                self._note_mistake(file, error)
        if file.mistake and not self._mistakes.get(file):  # of an animation, while it played
            self._note_mistake(file, file.mistake)

    def _note_mistake(self, file: UserFile, mistake: object) -> None:
        """Records one file's mistake. Mending that file must not hide the mistake in another."""
        self._mistakes[file] = printable(mistake)
        self.mistake = self._mistakes[file] or max(self._mistakes.values())

    def _reload_techniques(self) -> None:
        for entry, file in list(self.view.technique_files.items()):
            if entry not in self._own or not file.was_saved():
                continue
            self._leave_technique()
            try:
                technique = file.reloaded(self._own[entry])
            except Exception as error:  # their code may raise anything
                self._note_mistake(file, users_mistake(error) or error)
                continue
            self.view.technique = technique
            self._note_mistake(file, "")
            self.view.technique_files[entry_of(technique)] = self.view.technique_files.pop(entry)
            self._leave_technique()
            self.say(f"Reloaded {file.path.name}")

    def click(self, place: Floats) -> None:
        """Stops time and explains the pixel at `place`, or says which techniques can."""
        if can_probe(self.view.technique):
            self.view.click(place)
            self.paused = True
        else:
            names = ", ".join(entry.button for entry in WITH_BUTTONS if can_probe(entry.make()))
            self.say(f"A click explains the pixel with these techniques: {names}.")

    def toggle_walking(self) -> None:
        self.view.walking = self.mouse_looks = not self.view.walking

    def toggle_frozen(self) -> None:
        """Freezes the camera, or returns to the camera that was frozen."""
        if self.view.frozen is None:
            self._before_freezing = self.view.own_camera
            self.view.freeze()
            if self.view.walking:  # a step back might go through a wall
                self.view.own_camera = self._before_freezing
        else:
            self.view.own_camera, self.view.frozen = self._before_freezing, None
