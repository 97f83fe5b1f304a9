"""The viewer without its window: events in, a picture and its labels out. It knows nothing of Jupyter."""

import threading
from typing import Any

import numpy as np
from attrs import evolve
from PIL import Image

from volumes.arguments import checked_size, finite_array
from volumes.course.notebook import probing
from volumes.course.notebook.pictures import encoded
from volumes.errors import GraphicsError, InputError
from volumes.gallery.lesson import Setup
from volumes.gl.contexts.opening import open_context
from volumes.render.overlays import suits
from volumes.scene.scene import Scene
from volumes.techniques.base import Technique, has_volumes
from volumes.techniques.registry import entry_of, technique_from
from volumes.view import navigation
from volumes.view.light_handles import Handle, handles
from volumes.viewer.launch import painter_for
from volumes.viewer.pointer import ORBIT_TURN, ZOOM_STEP
from volumes.viewer.session import Probe, Session

OVERLAYS = {"silhouettes": "Silhouette edges", "volumes": "Volumes"}


class LiveView:
    """`picture` is a PNG, or a JPEG while things move. `labels` is all else that the page shows."""

    picture: bytes
    labels: dict[str, Any]

    def __init__(self, scene: Scene, technique: Technique | str, size: Any, time: float) -> None:
        if not isinstance(scene, Scene):
            raise InputError(f"scene must be a Scene, not {scene!r:.40}")
        self.size = checked_size(size)
        animations, duration = list(scene.animations), scene.duration
        self.session = Session(Setup(scene, technique_from(technique)), "", paused=True)
        scene.animations[:], scene.duration = animations, duration  # a session makes still lights circle
        self.session.time = float(finite_array(time, "time", ()))
        self._held: Handle | None = None
        self._lock = threading.Lock()  # a kernel may handle events on a thread of their own
        self._context = open_context(headless=True)
        with self._context.current():
            self._painter = painter_for(None)
        self._paint()

    def handle(self, events: list[list[Any]]) -> None:
        """Each is a name from the methods below, then its arguments. With none, a draft is drawn in full."""
        with self._lock:
            drawable = self.session.saved()
            self.session.message = "" if events else self.session.message
            try:
                for name, *arguments in events:
                    getattr(self, f"on_{name}")(*arguments)
                self._paint()
            except Exception as error:  # no cell is running, so a traceback would not be seen
                ours = isinstance(error, InputError | GraphicsError)
                self.session = drawable
                self.session.say(error if ours else f"{type(error).__name__}: {error}")
                self.labels = self.labels | {"message": self.session.message, "draft": False}

    def close(self) -> None:
        with self._lock:
            self._context.close()

    # Drags are in shares of the picture's height, and places are as in `navigation`.

    def on_orbit(self, right: float, down: float) -> None:
        self.session.own_camera = navigation.orbited(
            self.session.camera, ORBIT_TURN * right, ORBIT_TURN * down
        )

    def on_pan(self, right: float, down: float) -> None:
        rate = navigation.widening(self.size)
        self.session.own_camera = navigation.panned(self.session.camera, rate * right, rate * down)

    def on_zoom(self, steps: float) -> None:
        self.session.own_camera = navigation.zoomed(self.session.camera, ZOOM_STEP**steps)

    def on_grab(self, index: int) -> None:
        found = (evolve(each, light=evolve(each.light)) for each in self._handles() if each.index == index)
        self._held = next(found, None)  # as it was when the drag began

    def on_light(self, x: float, y: float) -> None:
        if self._held:
            self.session.pin_light(self._held.index, self._held.dragged_to(self._view, np.array([x, y])))

    def on_probe(self, x: float, y: float) -> None:
        if not has_volumes(self.session.setup.technique):
            self.session.say("A click explains a pixel only with a technique that has volumes.")
            return
        column, row = (np.array([x, y]) * self.size).clip(0, np.subtract(self.size, 1))
        camera = evolve(navigation.fitted(self.session.camera, self.size))
        self.session.probe = Probe(camera, self.size, (int(column), int(row)))

    def on_technique(self, index: int) -> None:
        self.session.switch(self.session.kinds[index])

    def on_overlay(self, name: str) -> None:
        self.session.setup.overlays ^= {name}

    def on_time(self, time: float) -> None:
        self.session.time = time

    def on_reset(self) -> None:
        self.session.reset_view()
        self.session.probe = None

    def _handles(self) -> list[Handle]:
        return handles(self.session.setup.scene, self._view)

    def _paint(self) -> None:
        session, technique = self.session, self.session.setup.technique
        with self._context.current():
            picture = self._painter.paint(session, self.size)
            pixels = picture.sides[0].target.read()[..., :3]
        self._view, explanation = picture.view, picture.explanation
        self.picture = encoded(Image.fromarray(pixels), "JPEG" if picture.draft else "PNG")
        self.labels = {
            "size": self.size,
            "draft": picture.draft,
            "techniques": [
                {"label": kind.button, "title": kind.title, "on": kind == entry_of(technique)}
                for kind in session.kinds
            ],
            "overlays": [
                {
                    "name": name,
                    "label": label,
                    "on": name in session.setup.overlays,
                    "suits": suits(name, technique),
                }
                for name, label in OVERLAYS.items()
            ],
            "time": session.time,
            "duration": float(session.setup.scene.duration) if session.setup.scene.animations else 0,
            "lights": [
                {"index": each.index, "place": place}
                for each in self._handles()
                if (place := probing.placed(self._view, each.point))
            ],
            "ray": probing.ray_of(explanation, self._view) if explanation else [],
            "marks": list(probing.marks_of(explanation, self._view)) if explanation else [],
            "probe": probing.in_words(explanation, technique) if explanation else [],
            "message": session.message,
        }
