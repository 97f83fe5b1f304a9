"""From a name, a file or a scene to its first view."""

from copy import copy
from pathlib import Path
from typing import cast

import numpy as np
from attrs import evolve

from volumes.errors import InputError
from volumes.formats.files import PathLike
from volumes.formats.model import Up, check_up_axis
from volumes.formats.staging.interiors import is_lit_interior
from volumes.gallery.lesson import Lesson
from volumes.gallery.lesson_files import is_lesson_file, load_lessons
from volumes.gallery.lessons import LESSONS
from volumes.gallery.loading import built_in, known_name, load_scene
from volumes.gallery.scene_files import SceneFile
from volumes.scene.scene import Scene
from volumes.techniques.registry import STENCIL
from volumes.view.description import View

GAME = "shade"


def open_view(
    source: Scene | Lesson | SceneFile | PathLike,
    *,
    lesson: str | None = None,
    clip: str | None = None,
    up: str = "y",
    at_fault: bool = False,
    circling: bool = True,
) -> View:
    """Opens a scene. A name means a file if there is one, or else a built-in scene.

    From a file of lessons, `lesson` names one. It opens at its cure, or `at_fault`.
    In any other scene that has no animation, the lights may be `circling`.
    """
    check_up_axis(up)
    file = source if isinstance(source, SceneFile) else None
    path = str(file.path) if file else str(source) if isinstance(source, str | Path) else ""
    if lesson is not None or is_lesson_file(path):
        source = _lesson_in(path or str(source), lesson)
    elif source == GAME and not Path(GAME).is_file():
        raise InputError(f"{GAME} is a game, so it needs a window: `volumes demo {GAME}`")
    elif isinstance(source, str):
        source = built_in(source, clip=clip) or source
    if isinstance(source, Lesson):
        setup = source.build()
        view = View(setup.scene, setup.technique, setup.overlays, lesson=source, path=path, up=up)
        view.default_technique, view.walking = view.technique, setup.walking
        if source.control:
            view.choose(source.control.fault if at_fault else source.control.cure)
        return view

    if isinstance(source, SceneFile):
        if clip is not None or up != "y":
            raise InputError(
                f"clip and up are for models, so give them to sv.load_scene in {source.path.name}"
            )
        source = source.load()
    elif not isinstance(source, Scene):
        source = load_scene(source, clip=clip, up=cast(Up, up))
    elif not source.animations:  # the caller's lights must stay put
        source = evolve(source, lights=[copy(light) for light in source.lights])
    view = View(source, STENCIL.make(), path=path, up=up, clip=clip, scene_file=file)
    view.default_technique = view.technique
    if circling and (_may_circle(source) if path else not source.animations):
        view.circle_lights()
    return view


def _may_circle(scene: Scene) -> bool:
    """Whether to make the lights circle. Those of a closed room would pass through its walls."""
    return not (scene.animations or is_lit_interior(scene.objects, scene.lights, scene.camera))


def reopened(view: View, file: SceneFile) -> View:
    """The same view of the scene that its file now makes.

    A light that the user has moved stays there, unless the file has moved it too.
    """
    before = file.lights
    scene = file.load(view.time)
    fresh = evolve(view, scene=scene, time=0, lights_circle=False, held_lights={}, before_holding={})
    if _may_circle(scene):
        fresh.own_camera = None  # they circle the target of the scene's own camera
        fresh.circle_lights()
    fresh.time, fresh.own_camera = view.time, view.own_camera
    fresh.light = view.light if view.light < len(scene.lights) else 0
    for (index, name), value in view.held_lights.items():
        if index < min(len(before), len(file.lights)):
            old, new = (getattr(lights[index], name, np.nan) for lights in (before, file.lights))
            if np.array_equal(old, new):
                fresh.hold_light(index, {name: value})
    return fresh


def lessons_from(source: SceneFile | str) -> list[Lesson]:
    """The lessons of a TOML file, a lesson for a Python file's scene, or the built-in one of this name."""
    if isinstance(source, SceneFile):
        return [source.lesson()]
    return (
        load_lessons(source) if is_lesson_file(source) else [LESSONS[known_name(source, LESSONS, "lesson")]]
    )


def _lesson_in(path: str, name: str | None) -> Lesson:
    """The lesson of this name in a file. With no name, the first."""
    if not is_lesson_file(path):
        raise InputError(f"a lesson can be chosen only from a .toml file of lessons, and not from {path:.80}")
    lessons = {lesson.name: lesson for lesson in load_lessons(path)}
    return lessons[next(iter(lessons)) if name is None else known_name(name, lessons, "lesson")]
