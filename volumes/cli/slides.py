"""The options of `volumes render` that show what the viewer shows, and how their text is read."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from volumes.cli.options import settings_of, split_technique, technique_from, value_of
from volumes.errors import InputError

if TYPE_CHECKING:
    from volumes.techniques.base import Technique
    from volumes.viewer.session import Session

LIGHT_FIELDS = {"position": (3,), "direction": (3,), "size": (2,), "source_radius": (), "source_angle": ()}


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


Show = Annotated[
    list[str] | None,
    _option("NAME,...", "Overlays, such as volumes,silhouettes or counts; or none. Makes a slide."),
]
Control = Annotated[str | None, _option("VALUE", "The lesson's control: fault, cure, a choice or a number.")]
Pass = Annotated[int | None, _option("N", "Stop after this pass of the frame, from 1.", "--pass")]
Versus = Annotated[
    str | None, _option("NAME", "A technique for the right side, such as map:size=256, or the lesson's cure.")
]
Divider = Annotated[float | None, _option("SHARE", "Where the two sides meet, from 0 to 1.")]
Probe = Annotated[
    str | None, _option("X,Y", "Explain this pixel: 0,0 is the top left, and 1,1 the far corner.")
]
ProbeFrom = Annotated[str | None, _option("CAMERA", "The view that the probe's pixel belongs to.")]
OfLight = Annotated[int | None, _option("N", "The light that the overlays are about, from 1.")]
Parts = Annotated[str | None, _option("NAME,...", "Of the volumes: sides, near-caps, far-caps; or none.")]
Frozen = Annotated[
    str | None, _option("CAMERA", "Build shadows for this camera: scene, or eye=X,Y,Z:target=X,Y,Z.")
]
MovedLights = Annotated[
    list[str] | None, _option("N:FIELD=X,Y,Z", "Hold a light's position, direction or size. May be repeated.")
]
Disable = Annotated[list[str] | None, _option("NAME,...", "Optimisations to switch off.")]
Legend = Annotated[
    bool | None, typer.Option("--legend/--no-legend", help="A slide's labels.", show_default=False)
]
TextScale = Annotated[float | None, _option("SCALE", "The size of the labels; by default it follows --size.")]
Sweep = Annotated[
    str | None,
    _option(
        "NAME[=FROM:TO]", "Hold time, and change control, pass, divider or an option, as in length=0.1:6."
    ),
]


def names_of(texts: list[str]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip() not in ("", "none")]


def rival_of(text: str | None) -> tuple["Technique | str | None", dict[str, Any]]:
    """With the options still to be set, if it is one that only the lesson can make."""
    from volumes.view.slide import names_control

    name, settings = split_technique(text or "")
    if names_control(name):
        return name, settings_of(settings)
    return technique_from(text) if text else None, {}


def camera_of(text: str, option: str) -> dict[str, Any]:
    """Changes to the scene's camera, written as eye=1,2,3:fov=30."""
    return {} if text == "scene" else _fields(text, option, "scene, or fields such as eye=1,2,3:target=0,0,0")


def _fields(text: str, option: str, example: str) -> dict[str, Any]:
    if not all("=" in each for each in text.split(":")):
        raise InputError(f"{option} takes {example}, not {text!r:.40}")
    return settings_of(text.split(":"))


def place_of(text: str) -> Any:
    return settings_of([f"place={text}"])["place"]


def sweep_values(text: str, frames: int) -> list[Any] | None:
    """FROM:TO gives a number for each frame. A,B,C gives those."""
    import numpy as np

    if ":" not in text:
        return [value_of(item.strip()) for item in text.split(",")] if text else None
    try:
        first, last = np.asarray_chkfinite(text.split(":"), float)
    except ValueError:
        raise InputError(f"--sweep takes two numbers, as in length=0.1:6, not {text!r:.40}") from None
    return list(np.linspace(first, last, frames).tolist())


def move_lights(session: "Session", texts: list[str]) -> None:
    from volumes.arguments import finite_array
    from volumes.view.slide import light_index

    watched = session.light
    for text in texts:
        number, _, rest = text.partition(":")
        index = light_index(session, value_of(number))
        for name, value in _fields(
            rest, "--move-light", "a light and a field, as in 1:position=0,5,0"
        ).items():
            if name not in LIGHT_FIELDS or not hasattr(session.setup.scene.lights[index], name):
                raise InputError(f"--move-light cannot set the {name:.40} of light {number}")
            session.pin_light(index, {name: finite_array(value, name, LIGHT_FIELDS[name])[()]})
    session.light = watched


def move_probe(session: "Session", place: str | None, text: str) -> None:
    """The camera may come with the `size` of the picture in which the pixel was picked."""
    from volumes.arguments import checked_size
    from volumes.view.navigation import fitted
    from volumes.view.slide import changed_camera, probe_at

    if place is None or session.probe is None:
        raise InputError("--probe-from needs --probe")
    changes = camera_of(text, "--probe-from")
    size = checked_size(changes.pop("size", session.probe.size))
    camera = changed_camera(session.setup.scene.camera, changes, "--probe-from")
    session.probe = probe_at(place_of(place), camera if changes else fitted(camera, size), size)
