"""A view as the flags of `volumes render`. One table, `FLAGS`, both reads them and writes them."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.gallery.lessons import LESSONS
from volumes.render.overlays import OVERLAYS
from volumes.render.overlays.subject import PARTS
from volumes.scene.camera import WIDEST_FOV, Camera, widening
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of
from volumes.techniques.registry import TECHNIQUES, entry_of
from volumes.techniques.sweeps import Span
from volumes.techniques.user_files import TechniqueFile
from volumes.view.description import View
from volumes.view.flag_values import fields_of, numbers_of, settings_of, size_of, value_of, vector_of
from volumes.view.navigation import distance
from volumes.view.probing import can_probe
from volumes.view.settings import TypedTechnique

PLAIN = bool, int, float, str, tuple, NoneType  # the kinds of option that can be typed
DIGITS = 6  # so that rounding moves nothing by more than a small part of a pixel


class Flag(NamedTuple):
    setting: str  # a name in `SETTINGS`
    read: Callable[[Any], object] = lambda value: value  # from what was typed
    write: Callable[[View], Iterable[object]] = lambda view: ()  # its values for a view; none to leave it out
    key: str = ""  # its key in the setting, if several flags make up one dict


def settings_from(typed: Mapping[str, object]) -> dict[str, Any]:
    """The arguments for `change`. `typed` has each flag's value, or None."""
    settings: dict[str, Any] = {}
    for name, value in typed.items():
        flag = FLAGS[name]
        if value is not None and flag.key:
            settings.setdefault(flag.setting, {})[flag.key] = flag.read(value)
        elif value is not None:
            settings[flag.setting] = flag.read(value)
    return settings


def command_for(view: View) -> list[str]:
    """The words of a command that draws it."""
    if view.lesson is None:
        source = [str(Path(view.path).absolute()), *["--up", view.up] * (view.up != "y")]
        source += [] if view.clip is None else ["--clip", view.clip]
        source += ["--circling"] * view.lights_circle
    elif LESSONS.get(view.lesson.name) is view.lesson:
        source = [view.lesson.name]
    else:
        source = [str(Path(view.path).absolute()), "--lesson", view.lesson.name]
    flags = [word for name, flag in FLAGS.items() for each in flag.write(view) for word in _words(name, each)]
    return ["volumes", "render", *source, "-o", "slide.png", *flags]


def _words(flag: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [flag if value else flag.replace("--", "--no-")]
    return [flag, _text(value)]


# Techniques.


def read_technique(text: str) -> TypedTechnique:
    """Reads NAME or FILE.py:CLASS, with options as in map:size=256:filter=hard. A file is run."""
    own = re.match(r"(.+?\.py)(?::(\w+))?(?=:|$)", text)
    if own and not own[2]:
        raise InputError(f"--technique needs a class after the file, as in {own[0]}:MyTechnique")
    name = own[0] if own else text.partition(":")[0]
    options = text[len(name) :].split(":")[1:]
    if not all("=" in option for option in options):
        raise InputError(f"--technique takes NAME:OPTION=VALUE, such as map:size=256, not {text!r:.40}")
    return TypedTechnique(name, settings_of(options), TechniqueFile(Path(own[1]), own[2]) if own else None)


def read_sweep_values(text: str) -> Span | list[object] | None:
    """Reads FROM:TO or A,B,C."""
    if ":" not in text:
        return [value_of(item.strip()) for item in text.split(",")] if text else None
    try:
        first, last = map(float, text.split(":"))
    except ValueError:
        first = last = math.nan
    if not math.isfinite(last - first):
        raise InputError(f"--sweep takes two numbers, as in length=0.1:6, not {text!r:.40}")
    return Span(first, last)


def _control(view: View) -> list[object]:
    control, value = view.control, view.choice
    if control is None:
        return []
    fits = value is not None and (control.choices or control.span[0] <= value <= control.span[1])
    return [value if fits else view.last_choice]


def _technique(view: View) -> tuple[list[str], list[str]]:
    """The values for --technique and --set. The name is left out if the lesson gives that technique."""
    usual = view.default_technique if view.lesson else None
    if view.control and view.control.technique:
        usual = view.control.technique(*_control(view))
    if _differ_in_plain_options(usual, view.technique):
        return [], _changed_options(usual, view.technique)
    name, usual = _named(view, view.technique)
    return [name], _changed_options(usual, view.technique)


def _versus(view: View) -> Iterator[str]:
    if (rival := view.rival) is None:
        return
    name, usual = _named(view, rival)
    if (control := view.control) and control.technique:
        made = {f"control={each}": control.technique(each) for each in control.choices or [control.cure]}
        fitting = [each for each in made if _differ_in_plain_options(made[each], rival)]
        name = min(fitting, key=lambda each: len(_changed_options(made[each], rival)), default=name)
        usual = made.get(name, usual)
    yield ":".join([name, *_changed_options(usual, rival)])


def _named(view: View, technique: Technique) -> tuple[str, Technique]:
    """A technique's name at the command line, and the technique that this name gives with no options."""
    if file := view.technique_files.get(entry_of(technique)):
        return f"{file.path.absolute()}:{file.name}", file.technique
    exact = (entry for entry in TECHNIQUES.values() if entry.kind is type(technique))
    entry = next(exact, entry_of(technique))
    return entry.name, entry.make()


def _differ_in_plain_options(usual: Technique | None, technique: Technique) -> bool:
    """Whether they differ only in options that --set can change."""
    if usual is None or type(usual) is not type(technique):
        return False
    pairs = zip(values_of(usual).values(), values_of(technique).values(), strict=True)
    return all(all(isinstance(each, PLAIN) for each in pair) or pair[0] is pair[1] for pair in pairs)


def _changed_options(usual: Technique | None, technique: Technique) -> list[str]:
    """NAME=VALUE for each option that differs from `usual` and can be typed. A function cannot."""
    before = values_of(usual or technique)
    return [
        f"{name}={_text(value)}"
        for name, value in values_of(technique).items()
        if isinstance(value, PLAIN) and name in before and _text(before[name]) != _text(value)
    ]


# Cameras and lights.


def _read_camera(text: str, flag: str) -> dict[str, Any]:
    """Changes to the scene's camera."""
    return {} if text == "scene" else fields_of(text, flag, "scene, or fields such as eye=1,2,3:target=0,0,0")


def _camera_field(name: str, view: View) -> list[str]:
    fields = _differences(view.fitted(view.camera), view.scene.camera, view.size)
    if view.frozen and not fields:  # with no camera, --frozen would step back
        fields = {"near": _text(view.scene.camera.near)}
    return [fields[name]] if name in fields else []


def _frozen(view: View) -> Iterator[str]:
    if view.frozen:
        yield _joined(_differences(view.fitted(view.frozen), view.scene.camera, view.size)) or "scene"


def _probe(view: View) -> Iterator[tuple[float, ...]]:
    if view.probe and can_probe(view.technique):
        yield tuple(((np.array(view.probe.pixel) + 0.5) / view.probe.size).tolist())


def _probe_from(view: View) -> Iterator[str]:
    probe = view.probe if can_probe(view.technique) else None
    if probe and (probe.size != view.size or _differences(probe.camera, view.fitted(view.camera), view.size)):
        yield _joined(_differences(probe.camera, view.scene.camera, probe.size) | {"size": probe.size})


def _differences(camera: Camera, usual: Camera, size: tuple[int, int]) -> dict[str, str]:
    """The fields that turn the `usual` camera into this one, for a picture of this `size`."""
    span = camera.height or distance(camera)

    def fields(each: Camera) -> dict[str, str]:
        places = {"eye": _point(each.eye, span), "target": _point(each.target, span)}
        # A flag's fov or height is taken as it stands, so it must include the widening.
        scale = widening(each, size)
        fov = math.degrees(2 * math.atan(scale * math.tan(math.radians(each.fov) / 2)))
        lens = {"fov": min(fov, WIDEST_FOV), "height": each.height and scale * each.height, "near": each.near}
        return places | {name: _text(value) for name, value in lens.items()}

    changed = {name: text for name, text in fields(camera).items() if text != fields(usual)[name]}
    right, _, back = camera.axes()
    upright = np.cross(usual.up, back) / np.linalg.norm(usual.up)
    keeps_up = np.array_equal(camera.up, usual.up) or (
        upright @ right > 0.01 and abs(usual.up @ right) < 1e-9
    )
    return changed if keeps_up else changed | {"up": _point(camera.axes()[1], 1)}


def _read_points(texts: list[str], flag: str) -> list[tuple[float, ...]]:
    return [vector_of(text, flag) for text in texts]


def _read_panel_size(text: str) -> tuple[float, ...]:
    return numbers_of(text, "--panel-size", "2x0.5", "a width and a height")


def _read_held_lights(texts: list[str]) -> Iterator[tuple[object, dict[str, Any]]]:
    for text in texts:
        number, _, fields = text.partition(":")
        example = "a light and a field, as in 1:position=0,5,0"
        yield value_of(number), fields_of(fields or text, "--move-light", example)


def _held_lights(view: View) -> Iterator[str]:
    for (index, name), value in view.held_lights.items():
        if any(hasattr(light, name) for light in view.lights[index : index + 1]):
            span = distance(view.camera) if name == "position" else 1
            text = _point(value, span) if value.size == 3 else ",".join(map(_text, value.ravel().tolist()))
            yield f"{index + 1}:{name}={text}"


# Lists and numbers.


def _read_names(texts: list[str]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip() not in ("", "none")]


def _parts(view: View) -> Iterator[str]:
    if view.parts != set(PARTS):
        yield ",".join(part.replace(" ", "-") for part in PARTS if part in view.parts) or "none"


def _given(value: object) -> list[object]:
    return [] if value is None else [value]


def _joined(fields: Mapping[str, object]) -> str:
    return ":".join(f"{name}={_text(value)}" for name, value in fields.items())


def _point(point: Floats, span: float) -> str:
    """A point as text, with enough decimals for a view of this `span`, however far from the origin."""
    decimals = DIGITS + 1 - math.ceil(math.log10(span))
    return ",".join(f"{round(each, decimals) + 0.0:.15g}" for each in point.tolist())


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_text, value)) + "," * (len(value) == 1)
    if isinstance(value, float):
        return f"{value:.{DIGITS}g}"
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def _camera_flag(field: str, read: Callable[[Any], object]) -> Flag:
    return Flag("camera", read, partial(_camera_field, field), field)


FLAGS = {
    "--size": Flag("size", size_of, lambda view: ["{}x{}".format(*view.size)]),
    "--samples": Flag("samples", write=lambda view: [view.samples] * (view.samples != 4)),
    "--legend": Flag("legend"),
    "--text-scale": Flag("text_scale", write=lambda view: [view.scale]),
    "--show": Flag("show", _read_names, lambda view: [",".join(filter(view.shows, OVERLAYS)) or "none"]),
    "--control": Flag("control", write=_control),
    "--technique": Flag("technique", read_technique, lambda view: _technique(view)[0]),
    "--set": Flag("options", settings_of, lambda view: _technique(view)[1]),
    "--versus": Flag("versus", read_technique, _versus),
    "--divider": Flag("divider", write=lambda view: [view.divider] * (view.rival is not None)),
    "--pass": Flag("step", write=lambda view: [] if view.step is None else [view.step + 1]),
    "--of-light": Flag("light", write=lambda view: [view.light + 1] * (0 < view.light < len(view.lights))),
    "--parts": Flag("parts", lambda text: _read_names([text.replace("-", " ")]), _parts),
    "--disable": Flag("disable", _read_names, lambda view: _given(",".join(view.disabled) or None)),
    "--probe": Flag(
        "probe", partial(numbers_of, flag="--probe", example="0.5,0.8", what="two numbers"), _probe, "place"
    ),
    "--probe-from": Flag("probe", partial(_read_camera, flag="--probe-from"), _probe_from, "camera"),
    "--time": Flag("time", write=lambda view: [str(round(view.time, DIGITS))] * bool(view.time)),
    "--frozen": Flag("frozen", partial(_read_camera, flag="--frozen"), _frozen),
    "--eye": _camera_flag("eye", partial(vector_of, flag="--eye")),
    "--target": _camera_flag("target", partial(vector_of, flag="--target")),
    "--camera-up": _camera_flag("up", partial(vector_of, flag="--camera-up")),
    "--fov": _camera_flag("fov", float),
    "--ortho": _camera_flag("height", float),
    "--near": _camera_flag("near", float),
    "--torch": Flag("torch", write=lambda view: _given(view.torch)),
    "--ambient": Flag("ambient", write=lambda view: _given(view.ambient)),
    "--haze": Flag("haze", write=lambda view: _given(view.haze_density)),
    "--haze-color": Flag(
        "haze_color",
        partial(vector_of, flag="--haze-color"),
        lambda view: _given(view.haze and view.haze_color),
    ),
    "--move-light": Flag("held_lights", _read_held_lights, _held_lights),
    # The viewer cannot add lights, and it resizes them by holding them. So these are never written.
    "--light": Flag("lights", partial(_read_points, flag="--light"), key="lamps"),
    "--sun": Flag("lights", partial(_read_points, flag="--sun"), key="suns"),
    "--spot": Flag("lights", partial(_read_points, flag="--spot"), key="spots"),
    "--panel": Flag("lights", partial(_read_points, flag="--panel"), key="panels"),
    "--source-radius": Flag("light_sizes", key="source_radius"),
    "--source-angle": Flag("light_sizes", key="source_angle"),
    "--panel-size": Flag("light_sizes", _read_panel_size, key="size"),
}
