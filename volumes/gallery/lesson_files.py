"""A lecturer's own lessons, and their order, from a TOML file. It is data: nothing in it is run."""

import tomllib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from volumes.errors import InputError
from volumes.formats.files import find_asset, naming, read_bytes, read_lines, suffix_of
from volumes.formats.scenes import load_scene, refuse_python
from volumes.gallery.lesson import Control, Lesson, Setup, among, sliding, unwrapped
from volumes.gallery.lessons import LESSONS
from volumes.gallery.loading import known_name
from volumes.gallery.scene_changes import SceneChanges
from volumes.render.overlays import OVERLAYS
from volumes.techniques.base import Technique
from volumes.techniques.options import options_of, with_options
from volumes.techniques.registry import TECHNIQUES

VERSION = 1
FILE_KEYS = {"version": int, "order": list, "lessons": dict}
LESSON_KEYS = {
    "title": str, "text": str, "scene": str, "up": str,
    "technique": str, "options": dict, "overlays": list, "control": dict,
    "camera": dict, "lights": list, "ambient": object, "haze": object, "walking": bool,
}  # fmt: skip
CONTROL_KEYS = {"option": str, "label": str, "values": list, "range": list, "fault": object, "cure": object}
TYPE_WORDS = {
    bool: "true or false",
    int: "a whole number",
    str: "text in quotes",
    list: "a list in [ ]",
    dict: "a table",
}


def is_lesson_file(path: str) -> bool:
    return suffix_of(path) == ".toml"


def load_lessons(path: str) -> list[Lesson]:
    """A file's lessons, in teaching order. All is checked now, except the scenes' own files."""
    with naming(path):
        try:
            file = tomllib.loads("\n".join(read_lines(read_bytes(path))))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"it is not valid TOML: {error}") from None
        if "version" not in file:
            raise InputError(f"a lesson file must begin with the line: version = {VERSION}")
        if file["version"] != VERSION:
            raise InputError(f"this release reads version = {VERSION}, not {file['version']!r:.40}")
        _check(file, FILE_KEYS)
        own = {}
        for name, table in file.get("lessons", {}).items():
            with naming(f"lessons.{name:.40}"):
                own[name] = _lesson(name, table, Path(path).parent)
        known, order = LESSONS | own, file.get("order", list(own))
        if not order:
            raise InputError("it has no lessons: give an order, or a table such as [lessons.first]")
        with naming("order"):
            return [known[known_name(name, known, "lesson")] for name in order]


def _lesson(name: str, table: Any, folder: Path) -> Lesson:
    if not isinstance(table, dict):
        raise InputError("each lesson needs a table with its name, such as [lessons.first]")
    _check(table, LESSON_KEYS, required="scene")
    scene, up = table["scene"], known_name(table.get("up", "y"), ("y", "z"), "up axis")
    with naming(scene[:80]):
        refuse_python(scene)
    path = None if scene in LESSONS else find_asset(folder, scene)
    if path is None and Path(scene).suffix:
        raise InputError(f"there is no file {scene!r:.80}; a scene's path starts at this file's folder")
    if path is None:
        known_name(scene, LESSONS, "built-in scene")
    kind = known_name(table.get("technique", "stencil"), TECHNIQUES, "technique")
    technique = _with_toml_options(TECHNIQUES[kind].make(), table.get("options", {}))
    overlays = {known_name(each, OVERLAYS, "overlay") for each in table.get("overlays", [])}
    if unsuited := sorted(each for each in overlays if not OVERLAYS[each].suits(technique)):
        raise InputError(f"the overlay {unsuited[0]} cannot be shown with the technique {kind}")
    with naming("control"):
        control = _control(table["control"], technique) if "control" in table else None

    changes = SceneChanges(table)

    def build() -> Setup:
        built = Setup(load_scene(path, up=up), technique) if path else LESSONS[scene].build()
        with naming(f"lessons.{name:.40}"):
            changes.apply(built.scene)
        walking = table.get("walking", built.walking)
        setup = Setup(built.scene, with_options(technique, {}), set(overlays), walking=walking)
        if control:
            control.apply(setup, control.cure)
        return setup

    text = unwrapped(table.get("text", ""))
    return Lesson(name=name, title=table.get("title", name), text=text, build=build, control=control)


def _control(table: dict[str, Any], technique: Technique) -> Control:
    _check(table, CONTROL_KEYS, required="option")
    option = known_name(table["option"], options_of(technique), "option")
    if ("values" in table) == ("range" in table):
        raise InputError("give either values, for buttons, or range, for a slider")
    label = table.get("label", option.replace("_", " ").capitalize())
    values = table["values"] if "values" in table else table["range"]
    if len(values) < 2:
        raise InputError("it needs at least two values")
    fault, cure = table.get("fault", values[0]), table.get("cure", values[-1])

    def make(value: Any) -> Technique:
        return _with_toml_options(technique, {option: value})

    for value in values:
        make(value)
    if "values" in table:
        makers = {_in_words(value): partial(make, value) for value in values}
        fault, cure = (known_name(_in_words(value), makers, "value") for value in (fault, cure))
        return among(label, makers, cure, fault=fault)
    number = options_of(technique)[option].kind
    if number not in (int, float):
        raise InputError(f"{option} is not a number, so give values in place of range")
    if len(values) != 2 or not all(type(each) in (int, float) for each in values) or values[0] >= values[1]:
        raise InputError(f"range must be [least, most], not {values!r:.40}")
    for value in fault, cure:
        if type(value) not in (int, float) or not values[0] <= value <= values[1]:
            raise InputError(f"fault and cure must be within the range, and {value!r:.40} is not")
        make(value)
    return sliding(
        label, make, fault=number(fault), cure=number(cure), span=(number(values[0]), number(values[1]))
    )


def _with_toml_options(technique: Technique, options: dict[str, Any]) -> Technique:
    """The technique with these options. TOML has no null, so "none" stands for it."""
    known = options_of(technique)
    unset = {
        name: None for name in options if options[name] == "none" and name in known and known[name].optional
    }
    return with_options(technique, options | unset)


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _check(table: dict[str, Any], kinds: Mapping[str, type], required: str = "") -> None:
    for key, value in table.items():
        if key not in kinds and key in FILE_KEYS:
            raise InputError(f"{key} must come before the first [table] of the file")
        if key == "lights" and isinstance(value, dict):
            raise InputError("lights is a list, so each light needs double brackets: [[lessons.NAME.lights]]")
        if not isinstance(value, kinds[known_name(key, kinds, "key")]):
            raise InputError(f"{key} must be {TYPE_WORDS[kinds[key]]}, not {value!r:.40}")
    if required and required not in table:
        raise InputError(f"{required} is missing")
