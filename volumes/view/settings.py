"""Changing a view by the names of `Slide`'s fields. Each value is checked here, whoever gives it."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import attrs

from volumes.arguments import checked_size, finite_array, list_of
from volumes.errors import InputError
from volumes.formats.staging.product_shot import soften
from volumes.frame.optimisations import all_but
from volumes.gallery.lesson import Control
from volumes.render.canvas import checked_samples
from volumes.render.overlays import OVERLAYS
from volumes.render.overlays.subject import PARTS
from volumes.scene.camera import Camera, changed, pivot_of
from volumes.scene.lights import DirectionalLight, Light, PointLight, RectLight, SpotLight
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Haze
from volumes.techniques.base import Technique
from volumes.techniques.options import with_options
from volumes.techniques.registry import entry_of, first_that_shows, technique_from
from volumes.techniques.user_files import TechniqueFile
from volumes.view.description import Probe, View
from volumes.view.wording import title_of

# The fields of a light that can be held, and the shapes of their values.
LIGHT_FIELDS = {"position": (3,), "direction": (3,), "size": (2,), "source_radius": (), "source_angle": ()}
LARGEST = 1e20  # of an amount that goes to a shader


class TypedTechnique(NamedTuple):
    """A technique as typed at the command line. Only there may it name a `file`, whose code is run."""

    name: str
    options: dict[str, Any]
    file: TechniqueFile | None = None

    def make(self) -> Technique:
        plain = self.file.technique if self.file else technique_from(self.name.lower())
        return with_options(plain, self.options)


def change(view: View, **settings: object) -> View:
    """Applies the settings that are not None, in the order of `SETTINGS`."""
    for name in sorted(settings, key=list(SETTINGS).index):
        if settings[name] is not None:
            SETTINGS[name](view, settings[name])
    return view


def control_of(view: View) -> Control:
    if not view.control:
        raise InputError(f"{view.title} has no control; `volumes demo --list` names the lessons")
    return view.control


def value_for(control: Control, wanted: object) -> object:
    """`wanted` is "fault", "cure", one of the choices, or a number within the span, perhaps as text."""
    if str(wanted) in control.choices:
        return str(wanted)
    if wanted in ("fault", "cure"):
        return control.fault if wanted == "fault" else control.cure
    if control.choices:
        allowed = "one of " + ", ".join(map(repr, control.choices))
    else:
        (least, most), number = control.span, _number(wanted)
        if least <= number <= most and not (control.is_whole and number % 1):
            return int(number) if control.is_whole else number
        allowed = f"a {'whole ' * control.is_whole}number from {least:g} to {most:g}"
    raise InputError(f"the control {control.label!r} takes fault, cure or {allowed}, not {wanted!r:.40}")


def _number(value: object) -> float:
    try:
        return float(value) if isinstance(value, str | Real) else math.nan
    except ValueError:
        return math.nan


def _made(view: View, choice: TypedTechnique | Technique | str) -> Technique:
    if not isinstance(choice, TypedTechnique):
        return technique_from(choice)
    technique = choice.make()
    if choice.file:
        view.technique_files.setdefault(entry_of(technique), choice.file)
    return technique


def _versus(view: View, choice: TypedTechnique | Technique | str) -> None:
    name, options = (choice.name, choice.options) if isinstance(choice, TypedTechnique) else (choice, {})
    if not (isinstance(name, str) and (name in ("fault", "cure") or name.startswith("control="))):
        view.rival = copy(_made(view, choice))
        return
    control = control_of(view)
    if control.technique is None:
        raise InputError(f"the control {control.label!r} changes the scene, which both sides must share")
    view.rival = with_options(control.technique(value_for(control, name.removeprefix("control="))), options)


def _show(view: View, wanted: str | Iterable[str]) -> None:
    """As in the viewer, an overlay brings its technique with it, unless one was asked for."""
    names, may_switch = _names(wanted, OVERLAYS, "show"), view.technique is view.default_technique
    view.overlays = set(names)
    for name in names:
        if may_switch and not view.shows(name):
            view.technique = first_that_shows(OVERLAYS[name].needs).make()
    for name in names:
        if not view.shows(name):
            raise InputError(f"cannot show {name} with the technique {title_of(view.technique)!r}")


def _options(view: View, options: object) -> None:
    if not isinstance(options, Mapping):
        raise InputError(f'options must be a dict such as {{"size": 256}}, not {options!r:.40}')
    view.technique = with_options(view.technique, dict(options))


def _parts(view: View, wanted: str | Iterable[str]) -> None:
    view.parts = frozenset(PARTS).intersection(_names(wanted, PARTS, "parts"))


def _names(wanted: str | Iterable[str], known: Collection[str], what: str) -> list[str]:
    names = [wanted] if isinstance(wanted, str) else list_of(wanted, str, what)
    for name in names:
        if name not in known:
            raise InputError(f"{what} takes {', '.join(known)}, not {name!r:.40}")
    return names


def _time(view: View, time: object) -> None:
    view.time = float(finite_array(time, "time", ()))
    view.pose()  # cameras and lights are changed from where they are at this time


def _frozen(view: View, camera: object) -> None:
    if camera is not False:
        view.own_camera = None if camera is True else changed_camera(view.scene.camera, camera, "frozen")
        view.freeze()


def changed_camera(camera: Camera, changes: object, what: str) -> Camera:
    if isinstance(changes, Camera):
        return changes
    fields = attrs.fields_dict(Camera)
    if not isinstance(changes, Mapping) or changes.keys() - fields.keys():
        raise InputError(f"{what} must be a camera, or some of its {', '.join(fields)}, not {changes!r:.40}")
    return changed(camera, changes)


def _lights(view: View, points: Mapping[str, list[tuple[float, ...]]]) -> None:
    """Replaces the scene's lights. Together, the new ones are as strong as one light."""
    scene, aim = view.scene, pivot_of(view.camera)
    lights: list[Light] = [
        *map(PointLight, points.get("lamps", ())),
        *map(DirectionalLight, points.get("suns", ())),
        *(SpotLight(at, aim - at) for at in points.get("spots", ())),
        *(RectLight(at, aim - at, size=(math.dist(aim, at) / 5,) * 2) for at in points.get("panels", ())),
    ]
    for light in lights:
        light.intensity = 1 / len(lights)
    scene.lights = lights
    if view.lights_circle:
        view.circle_lights()
    else:  # the scene's own animation may set its lights
        scene.animations.append(partial(_set_lights, scene, lights))


def _set_lights(scene: Scene, lights: list[Light], time: float) -> None:
    scene.lights = lights


def _light_sizes(view: View, sizes: Mapping[str, object]) -> None:
    panels = [light for light in view.scene.lights if isinstance(light, RectLight)]
    lamps = [light for light in view.scene.lights if isinstance(light, PointLight) and light not in panels]
    suns = [light for light in view.scene.lights if isinstance(light, DirectionalLight)]
    kinds: dict[str, tuple[str, str, Sequence[Light]]] = {
        "source_radius": ("--source-radius", "lamps", lamps),
        "source_angle": ("--source-angle", "suns", suns),
        "size": ("--panel-size", "panels", panels),
    }
    for name, value in sizes.items():
        flag, kind, lights = kinds[name]
        if not lights:
            suited = " or ".join(each[0] for each in kinds.values() if each[2]) or "--light, --sun or --panel"
            raise InputError(f"{flag} is for {kind}, and the scene has none; try {suited}")
        for light in lights:
            setattr(light, name, value)


def _product_shot(view: View, sun_angle: float) -> None:
    soften(view.scene, sun_angle)
    if view.lights_circle:
        view.circle_lights()


def _held_lights(view: View, moves: Iterable[tuple[object, Mapping[str, object]]]) -> None:
    for number, fields in moves:
        index = _light_index(view, number)
        for name, value in fields.items():
            if name not in LIGHT_FIELDS or not hasattr(view.lights[index], name):
                raise InputError(f"--move-light cannot set the {name:.40} of light {number}")
            view.hold_light(index, {name: finite_array(value, name, LIGHT_FIELDS[name])[()]})


def _light_index(view: View, number: Any) -> int:
    count = len(view.lights)
    if not isinstance(number, Real) or number not in range(1, count + 1):
        raise InputError(f"there is no light {number!r:.40}: lights count from 1, and the scene has {count}")
    return int(float(number)) - 1


def _amount(value: object, what: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= LARGEST):
        raise InputError(f"{what} must be a number, 0 or more, not {value!r:.40}")
    return float(value)


def _haze(view: View, haze: object) -> None:
    if isinstance(haze, Haze):
        view.haze_density, view.haze_color = haze.density, haze.color
    else:
        view.haze_density = _amount(haze, "the haze's density")


def _haze_color(view: View, color: Any) -> None:
    if view.scene.haze is None and view.haze_density is None:
        raise InputError("the scene has no haze to colour: give it a density with --haze")
    view.haze_color = Haze(0, color).color


def _divider(view: View, share: object) -> None:
    if view.rival is None:
        raise InputError("there is no divider: name a second technique with versus")
    if not isinstance(share, Real) or not 0 <= float(share) <= 1:
        raise InputError(f"the divider must be from 0 to 1, not {share!r:.40}")
    view.divider = float(share)


def _step(view: View, number: Any) -> None:
    if not isinstance(number, Real) or not 1 <= float(number) < 2**31 or number % 1:
        raise InputError(f"passes count from 1, so there is no pass {number!r:.40}")
    view.step = int(float(number)) - 1


def _probe(view: View, wanted: Any) -> None:
    """`wanted` is a place, or a dict of a "place" and a "camera": changes to the scene's, and a `size`."""
    wanted = wanted if isinstance(wanted, dict) else {"place": wanted}
    place, changes = wanted.get("place"), wanted.get("camera")
    if place is None:
        raise InputError("--probe-from needs --probe")
    shares = finite_array(place, "probe", (2,))
    if (shares < 0).any() or (shares > 1).any():
        raise InputError(f"a probe's place is two shares of the picture, from 0 to 1, not {place!r:.40}")
    view.click(shares)
    if changes is not None:
        size = checked_size(changes.pop("size", view.size))
        view.probe = Probe.at(shares, changed_camera(view.scene.camera, changes, "--probe-from"), size)


def _text_scale(view: View, scale: object) -> None:
    if not (isinstance(scale, Real) and 0.25 <= float(scale) <= 16):
        raise InputError(f"the text scale must be from 0.25 to 16, not {scale!r:.40}")
    view.text_scale = float(scale)


# Later ones build on earlier ones: a spot aims at the camera's target, and options change the technique.
SETTINGS: dict[str, Callable[[View, Any], None]] = {
    "size": lambda view, size: setattr(view, "size", checked_size(size)),
    "samples": lambda view, samples: setattr(view, "samples", checked_samples(samples)),
    "legend": lambda view, legend: setattr(view, "legend", bool(legend)),
    "text_scale": _text_scale,
    "control": lambda view, wanted: view.choose(value_for(control_of(view), wanted)),
    "technique": lambda view, choice: setattr(view, "technique", _made(view, choice)),
    "versus": _versus,
    "show": _show,
    "options": _options,
    "time": _time,
    "frozen": _frozen,
    "camera": lambda view, changes: setattr(
        view, "own_camera", changed_camera(view.scene.camera, changes, "camera")
    ),
    "lights": _lights,
    "light_sizes": _light_sizes,
    "product_shot": _product_shot,
    "torch": lambda view, on: setattr(view, "torch", bool(on)),
    "ambient": lambda view, amount: setattr(view, "ambient", _amount(amount, "the ambient light")),
    "haze": _haze,
    "haze_color": _haze_color,
    "held_lights": _held_lights,
    "light": lambda view, number: setattr(view, "light", _light_index(view, number)),
    "disable": lambda view, names: setattr(view, "optimisations", all_but(names)),
    "divider": _divider,
    "parts": _parts,
    "step": _step,
    "probe": _probe,
}
