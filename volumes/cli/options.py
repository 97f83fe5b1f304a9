"""Flags that several commands share. `volumes.view.flags` says what those that describe a view do."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeAlias

import typer

Command: TypeAlias = Callable[..., None]
Flags: TypeAlias = dict[str, Any]  # by name, such as "--eye"; None for one that is not given

Source = Annotated[
    str, typer.Argument(metavar="FILE|SCENE", help="A mesh, glTF, X3D or Python file, or a built-in scene.")
]
Size = Annotated[str, typer.Option(metavar="WxH", help="In pixels.")]
Clip = Annotated[str | None, typer.Option(help="The glTF animation to play, by name or number.")]
Up = Annotated[
    str,
    typer.Option(
        metavar="y|z",
        callback=lambda value: value.lower(),
        help="The file's upward axis; CAD files often use z.",
    ),
]

# For each flag: its type, the name of its value, and its help. One whose type is a list may be repeated.
FlagTable: TypeAlias = dict[str, tuple[Any, str, str]]
# fmt: off
TECHNIQUE: FlagTable = {
    "--technique": (str, "NAME", "Such as stencil, zfail, map or blob; or your own, as FILE.py:CLASS."),
    "--set": (list[str], "NAME=VALUE", "An option of the technique, such as length=2."),
}
LIGHTING: FlagTable = {
    "--torch": (bool, "", "A spot light that follows the camera: the scene's own, or else a new one."),
    "--ambient": (float, "AMOUNT", "The light from all around: 0 is none, and 0.2 is usual."),
    "--haze": (float, "DENSITY", "Haze, which shows shafts of light. At 0.1, it dims a tenth in each unit."),
    "--haze-color": (str, "R,G,B", "The haze's linear colour, from 0 to 1."),
}
SHOT: FlagTable = {
    "--light": (list[str], "X,Y,Z", "A point light here, in place of the scene's lights."),
    "--sun": (list[str], "X,Y,Z", "A directional light that travels this way."),
    "--spot": (list[str], "X,Y,Z", "A spot light here, aimed at the camera's target."),
    "--panel": (list[str], "X,Y,Z", "A glowing panel here, facing the camera's target."),
    "--source-radius": (float, "R", "Makes each lamp and spot a ball."),
    "--source-angle": (float, "DEGREES", "How wide each sun is; ours is 0.53."),
    "--panel-size": (str, "WxH", "Of each panel, in the scene's units."),
    "--eye": (str, "X,Y,Z", "Where the camera is."),
    "--target": (str, "X,Y,Z", "What the camera looks at."),
    "--camera-up": (str, "X,Y,Z", "Which way is up in the picture."),
    "--fov": (float, "DEGREES", "The vertical field of view."),
    "--ortho": (float, "HEIGHT", "An orthographic view of this height."),
    "--near": (float, "DISTANCE", "Nothing closer to the camera is seen."),
    "--time": (float, "SECONDS", "How far into the animation."),
    **LIGHTING,
}
VERSUS: FlagTable = {
    "--versus": (str, "NAME", "A technique for the right side, such as map:size=256, or the lesson's cure."),
}
SLIDE: FlagTable = {
    "--show": (list[str], "NAME,...", "Overlays, such as volumes,silhouettes or counts; or none."),
    "--control": (str, "VALUE", "The lesson's control: fault, cure, a choice or a number."),
    "--pass": (int, "N", "Stop after this pass of the frame, from 1."),
    **VERSUS,
    "--divider": (float, "SHARE", "Where the two sides meet, from 0 to 1."),
    "--probe": (str, "X,Y", "Explain this pixel: 0,0 is the top left, and 1,1 the far corner."),
    "--probe-from": (str, "CAMERA", "The view that the probe's pixel belongs to."),
    "--of-light": (int, "N", "The light that the overlays are about, from 1."),
    "--parts": (str, "NAME,...", "Of the volumes: sides, near-caps, far-caps; or none."),
    "--frozen": (str, "CAMERA", "Build shadows for this camera: scene, or eye=X,Y,Z:target=X,Y,Z."),
    "--move-light": (list[str], "N:FIELD=X,Y,Z", "Hold a light's position, direction or size."),
    "--disable": (list[str], "NAME,...", "Optimisations to switch off."),
    "--legend": (bool, "", "A slide's labels."),
    "--text-scale": (float, "SCALE", "The size of the labels; by default it follows --size."),
}
# fmt: on
_SPELLINGS = {
    "--technique": ("--technique", "-t"),
    "--legend": ("--legend/--no-legend",),
    "--torch": ("--torch/--no-torch",),
}


def with_flags(table: FlagTable) -> Callable[[Command], Command]:
    """Adds a table's flags to a command's signature, for Typer. Their values arrive in `flags`."""
    names = {flag: "flag" + flag.replace("-", "_") for flag in table}
    added = []
    for flag, (kind, metavar, words) in table.items():
        words += " May be repeated." * (kind == list[str])
        option = typer.Option(
            *_SPELLINGS.get(flag, [flag]), metavar=metavar or None, help=words, show_default=False
        )
        added.append(
            inspect.Parameter(
                names[flag],
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[kind | None, option],
            )
        )

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathering(**values: object) -> None:
            flags = {flag: values.pop(name) for flag, name in names.items()}
            command(flags=flags, **values)

        parameters = [*list(inspect.signature(command).parameters.values())[:-1], *added]
        gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gathering.__annotations__ = {each.name: each.annotation for each in parameters}
        return gathering

    return decorate
