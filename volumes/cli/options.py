"""Options that several commands share, and how their text is read."""

import difflib
import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from volumes import limits
from volumes.errors import InputError

if TYPE_CHECKING:
    from volumes.gallery.lesson import Lesson, Setup
    from volumes.scene.scene import Scene
    from volumes.techniques.base import Technique

GAME = "shade"


def _xyz(help: str) -> Any:
    return typer.Option(metavar="X,Y,Z", help=help)


Source = Annotated[
    str, typer.Argument(metavar="FILE|SCENE", help="A mesh, glTF or X3D file, or a built-in scene.")
]
Size = Annotated[str, typer.Option(metavar="WxH", help="In pixels.")]
Time = Annotated[float, typer.Option(help="Seconds into the animation.")]
Clip = Annotated[str | None, typer.Option(help="The glTF animation to play, by name or number.")]
LessonName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which lesson of a TOML file; by default, its first.")
]
Up = Annotated[
    str,
    typer.Option(
        metavar="y|z",
        callback=lambda value: value.lower(),
        help="The file's upward axis; CAD files often use z.",
    ),
]
Lamps = Annotated[
    list[str] | None, _xyz("A point light here, in place of the scene's lights. May be repeated.")
]
Suns = Annotated[list[str] | None, _xyz("A directional light that travels this way. May be repeated.")]
Spots = Annotated[list[str] | None, _xyz("A spot light here, aimed at the camera's target. May be repeated.")]
Panels = Annotated[
    list[str] | None, _xyz("A glowing panel here, facing the camera's target. May be repeated.")
]
Eye = Annotated[str | None, _xyz("Where the camera is.")]
Target = Annotated[str | None, _xyz("What the camera looks at.")]
Fov = Annotated[float | None, typer.Option(help="The vertical field of view, in degrees.")]
Ortho = Annotated[float | None, typer.Option(metavar="HEIGHT", help="An orthographic view of this height.")]
TechniqueName = Annotated[
    str | None,
    typer.Option(
        "--technique",
        "-t",
        metavar="NAME",
        help="Such as stencil, zfail, reference, map, blob or raytraced; or your own, as FILE.py:CLASS.",
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="An option of the technique, such as length=2. May be repeated."
    ),
]


def size_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{0,9})[xX]([1-9]\d{0,9})", text.strip())
    if not match:
        raise InputError(f"--size must be a width and a height such as 640x480, not {text!r:.40}")
    width, height = int(match[1]), int(match[2])
    limits.check(max(width, height), limits.IMAGE_SIDE, "pixels a side for --size")
    return width, height


def vector_of(text: str, option: str) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise InputError(f"{option} must be three numbers such as 1,2.5,-3, not {text!r:.40}") from None
    return x, y, z


def settings_of(texts: list[str] | None) -> dict[str, Any]:
    """Values are numbers, true or false, none, lists such as 10,50,800, or else words."""
    settings = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {text!r:.40}")
        items = [value_of(item.strip()) for item in value.split(",") if item]
        settings[name.replace("-", "_")] = items[0] if len(items) == 1 and "," not in value else tuple(items)
    return settings


def value_of(text: str) -> Any:
    try:
        return float(text) if "." in text else json.loads(text.lower().replace("none", "null"))
    except ValueError:
        return text


def lesson_or_scene(
    source: str, *, lesson: str | None = None, clip: str | None = None, up: str = "y"
) -> "Lesson | Scene":
    """A file if there is one by that name, or else a built-in scene."""
    import volumes as sv
    from volumes.gallery.lesson_files import is_lesson_file
    from volumes.gallery.lessons import LESSONS
    from volumes.view.opening import lesson_in

    if lesson is not None or is_lesson_file(source):
        return lesson_in(source, lesson)
    if source in LESSONS and not Path(source).is_file():
        if clip is not None:
            raise InputError(f"--clip is for glTF files, and {source} is a built-in scene")
        return LESSONS[source]
    if not Path(source).suffix and not Path(source).exists():
        if source == GAME:
            raise InputError(f"{GAME} is a game, so it needs a window: `volumes demo {GAME}`")
        alike = difflib.get_close_matches(source.lower(), LESSONS, n=1, cutoff=0.7)
        advice = f"did you mean {alike[0]}?" if alike else "`volumes demo --list` names those"
        raise InputError(f"{source} is neither a file nor a built-in scene; {advice}")
    return sv.load_scene(source, clip=int(clip) if clip is not None and clip.isdecimal() else clip, up=up)


def open_setup(
    source: str,
    *,
    lesson: str | None = None,
    clip: str | None = None,
    up: str = "y",
    technique: str | None = None,
    settings: list[str] | None = None,
) -> "Setup":
    import volumes as sv
    from volumes.gallery.lesson import Lesson, Setup

    found = lesson_or_scene(source, lesson=lesson, clip=clip, up=up)
    setup = found.build() if isinstance(found, Lesson) else Setup(found, sv.Stencil())
    setup.technique = technique_of(setup.technique, technique, settings)
    return setup


def technique_of(usual: "Technique", text: str | None, settings: list[str] | None) -> "Technique":
    from volumes.techniques.options import with_options

    return with_options(technique_from(text) if text else usual, settings_of(settings))


def split_technique(text: str) -> tuple[str, list[str]]:
    """Its name or FILE.py:CLASS, and any options, as in map:size=256:filter=hard."""
    own = re.match(r".+?\.py(:\w+)?(?=:|$)", text)
    if own and not own[1]:
        raise InputError(f"--technique needs a class after the file, as in {own[0]}:MyTechnique")
    name = own[0] if own else text.partition(":")[0]
    settings = text[len(name) :].split(":")[1:]
    if not all("=" in setting for setting in settings):
        raise InputError(f"--technique takes NAME:OPTION=VALUE, such as map:size=256, not {text!r:.40}")
    return name, settings


def technique_from(text: str) -> "Technique":
    from volumes.techniques.registry import technique_typed

    name, settings = split_technique(text)
    return technique_typed(name, settings_of(settings))


def check_folder(output: Path) -> None:
    """Refuses before any time is spent on what would go there."""
    if not os.path.isdir(output.parent):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise InputError(f"cannot write {output}: its folder does not exist")


def camera_changes(
    eye: str | None, target: str | None, up: str | None, fov: float | None, ortho: float | None
) -> dict[str, Any]:
    """The camera's fields that were given."""
    changes = {
        "eye": eye and vector_of(eye, "--eye"),
        "target": target and vector_of(target, "--target"),
        "up": up and vector_of(up, "--camera-up"),
        "fov": fov,
        "height": ortho,
    }
    return {name: value for name, value in changes.items() if value is not None}
