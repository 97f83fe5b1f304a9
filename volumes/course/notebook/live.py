"""The widget's view: events in, a picture and its labels out. It imports without Jupyter's packages."""

import threading
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from volumes.arrays import Floats
from volumes.course.notebook.probe_labels import json_place, probe_labels
from volumes.errors import InputError
from volumes.formats.export.output import encoded
from volumes.formats.files import optional_package
from volumes.gl.contexts.opening import Context, open_context
from volumes.render.overlays import OVERLAYS
from volumes.scene.lights import Light
from volumes.scene.scene import Scene
from volumes.techniques.registry import Choice, entry_of, technique_from
from volumes.view import navigation
from volumes.view.description import View
from volumes.view.light_handles import Handle, handles
from volumes.view.navigation import ORBIT_TURN, ZOOM_STEP
from volumes.view.painter import Painter
from volumes.view.settings import change
from volumes.viewer.session import Session

if TYPE_CHECKING:
    from volumes.course.notebook.widget import Widget

OFFERED = OVERLAYS["silhouettes"], OVERLAYS["volumes"]


class Moved(NamedTuple):
    """A light's field, before its first drag and after its last."""

    before: Floats
    after: Floats


# Dragged lights outlast their widget. When a cell is run again, its new widget must still put them back.
_MOVED: WeakKeyDictionary[Light, dict[str, Moved]] = WeakKeyDictionary()


def widget(
    scene: Scene,
    technique: Choice = "stencil",
    *,
    size: tuple[int, int] = (640, 440),
    time: float = 0.0,
) -> "Widget":
    """A live picture for Jupyter: drag to orbit, drag a light to move it, and click a pixel to probe it.

    It draws in the kernel, which needs no display. Its `close()` frees what it holds.
    """
    optional_package("anywidget", "the widget", extra="notebook")
    from volumes.course.notebook.widget import Widget  # it needs that package

    return Widget(LiveView(scene, technique, size, time))


class LiveView:
    """`picture` is a PNG, or a JPEG while things move. `labels` is all else that the page shows."""

    picture: bytes
    is_draft: bool
    labels: dict[str, Any]

    def __init__(self, scene: Scene, technique: Choice, size: Any, time: float) -> None:
        if not isinstance(scene, Scene):
            raise InputError(f"scene must be a Scene, not {scene!r:.40}")
        view = change(View(scene, technique_from(technique)), size=size, time=time)
        self.session = Session(view, paused=True)
        self._take_over_lights()
        self._held: Handle | None = None
        self._lock = threading.Lock()  # a kernel may handle events on a thread of their own
        self._context: Context | None = None
        self._paint()

    def handle(self, events: list[list[Any]]) -> None:
        """An event is the name of an `on_` method and its arguments. With none, a draft is drawn in full."""
        with self._lock:
            drawable = self.session.saved()
            self.session.message = "" if events else self.session.message
            try:
                for name, *arguments in events:
                    getattr(self, f"on_{name}")(*arguments)
                self._paint()
            except Exception as error:  # no cell is running, so a traceback would not be seen
                self.session = drawable
                self.session.say(error)
                self.labels = self.labels | {"message": self.session.message, "draft": False}

    @property
    def view(self) -> View:
        return self.session.view

    def close_context(self) -> None:
        """Frees most of its memory. A later event opens a new context."""
        with self._lock:
            if self._context:
                self._context.close()
                self._context = None
                del self._painter

    # Drags are in shares of the picture's height, and places are as in `navigation`.

    def on_orbit(self, right: float, down: float) -> None:
        self.view.own_camera = navigation.orbited(self.view.camera, ORBIT_TURN * right, ORBIT_TURN * down)

    def on_pan(self, right: float, down: float) -> None:
        rate = self.view.widening
        self.view.own_camera = navigation.panned(self.view.camera, rate * right, rate * down)

    def on_zoom(self, steps: float) -> None:
        self.view.own_camera = navigation.zoomed(self.view.camera, ZOOM_STEP**steps)

    def on_grab(self, index: int) -> None:
        self._held = next((each.grabbed() for each in self._handles() if each.index == index), None)

    def on_light(self, x: float, y: float) -> None:
        if not self._held:
            return
        light = self.view.scene.lights[self._held.index]
        fields, moved = self._held.dragged_to(self._frustum, np.array([x, y])), _MOVED.setdefault(light, {})
        for name, after in fields.items():
            moved[name] = Moved(moved[name].before if name in moved else getattr(light, name), after)
        self.view.hold_light(self._held.index, fields)

    def on_probe(self, x: float, y: float) -> None:
        self.session.click(np.array([x, y]))

    def on_technique(self, index: int) -> None:
        self.session.switch(self.session.entries[index])

    def on_overlay(self, name: str) -> None:
        self.view.overlays ^= {name}

    def on_time(self, time: float) -> None:
        self.view.time = time

    def on_reset(self) -> None:
        self.view.reset()
        self.view.probe = None
        for light in self.view.scene.lights:
            _MOVED.pop(light, None)

    def _take_over_lights(self) -> None:
        """Repeats the drags of earlier widgets. What was set in Python since then is the new start."""
        for index, light in enumerate(self.view.scene.lights):
            moved = _MOVED.get(light, {})
            for name, (before, after) in list(moved.items()):
                if np.array_equal(getattr(light, name), after):
                    setattr(light, name, before)
                    self.view.hold_light(index, {name: after})
                else:
                    del moved[name]

    def _handles(self) -> list[Handle]:
        return handles(self.view.scene, self._frustum, self.view.held_lights)

    def _paint(self) -> None:
        session, view, technique = self.session, self.view, self.view.technique
        if not self._context:
            self._context = open_context(headless=True)
            with self._context.current():
                self._painter = Painter(thrifty=True)
        with self._context.current():
            picture = self._painter.paint(view)
            pixels = picture.sides[0].target.read()[..., :3]
        self._frustum, self.is_draft = picture.frustum, picture.draft
        self.picture = encoded(Image.fromarray(pixels), "JPEG" if picture.draft else "PNG", compress_level=3)
        self.labels = {
            "size": view.size,
            "draft": picture.draft,
            "techniques": [
                {"label": entry.button, "title": entry.title, "on": entry == entry_of(technique)}
                for entry in session.entries
            ],
            "overlays": [
                {
                    "name": each.name,
                    "label": each.label,
                    "on": each.name in view.overlays,
                    "suits": each.suits(technique),
                }
                for each in OFFERED
            ],
            "time": view.time,
            "duration": float(view.scene.duration) if view.scene.animations else 0,
            "lights": [
                {"index": each.index, "place": place}
                for each in self._handles()
                if (place := json_place(self._frustum, each.point))
            ],
            **probe_labels(view, picture),
            "message": session.message,
        }
