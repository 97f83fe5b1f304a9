"""`volumes render`: a view as a picture or a movie."""

from pathlib import Path
from typing import Annotated

import typer

from volumes.cli import options
from volumes.errors import InputError
from volumes.view.flag_values import size_of

Output = Annotated[
    Path, typer.Option("--output", "-o", help="Such as out.png, the movie out.mp4, or the arrays out.npz.")
]
Samples = Annotated[int, typer.Option(help="Samples a pixel; 1 switches antialiasing off.")]
Seconds = Annotated[
    float | None,
    typer.Option(help="The length of an .mp4, .gif or .webp; by default, one loop. 0 makes a still."),
]
Fps = Annotated[float | None, typer.Option(help="Frames a second: 30 for an .mp4, and otherwise 20.")]
LessonName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which lesson of a TOML file; by default, its first.")
]
Circling = Annotated[
    bool, typer.Option("--circling", help="If nothing in a file moves, its lights circle, as in the viewer.")
]
Transparent = Annotated[
    bool,
    typer.Option("--transparent", help="No background. A model gets a soft shadow in place of its floor."),
]
SWEEP: options.FlagTable = {
    "--sweep": (
        str,
        "NAME[=FROM:TO]",
        "Hold time, and change control, pass, divider or an option, as in length=0.1:6.",
    )
}
SIZED_LIGHTS = "--panel", "--source-radius", "--source-angle", "--panel-size"
IN_ARRAYS = "--control", "--move-light", "--disable"  # the flags of a slide that change more than its picture


@options.with_flags(options.TECHNIQUE | options.SHOT | options.SLIDE | SWEEP)
def render(
    source: options.Source,
    output: Output,
    size: options.Size = "640x480",
    samples: Samples = 4,
    seconds: Seconds = None,
    fps: Fps = None,
    lesson: LessonName = None,
    clip: options.Clip = None,
    up: options.Up = "y",
    circling: Circling = False,
    transparent: Transparent = False,
    *,
    flags: options.Flags,
) -> None:
    """Draw a scene to a picture, or to an MP4, GIF or WebP movie; or write its depth and shadows as .npz.

    With --show or any option listed after it, draw a slide: it has a legend, and the lesson's overlays.
    """
    from volumes.formats.export.movies import is_movie
    from volumes.formats.export.output import ALPHA_SUFFIXES, PICTURE_SUFFIXES, check_folder, checked_suffix
    from volumes.formats.staging.product_shot import SUN_ANGLE, catch_on_floor
    from volumes.gallery.scene_files import from_command_line
    from volumes.view.flags import read_sweep_values, settings_from
    from volumes.view.opening import open_view
    from volumes.view.recording import save, save_buffers
    from volumes.view.settings import change

    if transparent:
        checked_suffix(output, ALPHA_SUFFIXES, "to be transparent, ")
    if arrays := checked_suffix(output, (*PICTURE_SUFFIXES, ".mp4", ".npz")) == ".npz":
        given = {name: flags[name] for name in options.SLIDE | SWEEP if name not in IN_ARRAYS}
        given |= {"--seconds": seconds, "--fps": fps}
        if refused := [name for name, value in given.items() if value is not None]:
            raise InputError(
                f"an .npz file holds one moment as arrays, so it takes no {' or '.join(refused)}"
            )
    movie = not arrays and is_movie(output, size_of(size), seconds)
    check_folder(output)
    if all(flags[name] is None for name in options.SLIDE | SWEEP):
        flags |= {"--show": [], "--legend": False}
    if any(flags[name] for name in SIZED_LIGHTS) and not flags["--technique"] and flags["--control"] is None:
        flags["--technique"] = "soft"  # or the size would not show
    swept, _, values = (flags.pop("--sweep") or "").partition("=")
    settings = settings_from(flags | {"--size": size, "--samples": samples})
    circling = circling or (movie and not swept and not (transparent and seconds is None))
    view = open_view(from_command_line(source), lesson=lesson, clip=clip, up=up, circling=circling)
    if transparent:
        view.transparent = True
        if seconds is None and not (swept or view.scene.animations):
            seconds = 0  # so a .webp is a still
        # A lesson or a Python file keeps its own lights and camera.
        if catch_on_floor(view.scene) and not (view.lesson or view.scene_file):
            angle = SUN_ANGLE if flags["--source-angle"] is None else flags["--source-angle"]
            settings = {"technique": "soft", "product_shot": angle} | settings
    view = change(view, **settings)
    if arrays:
        save_buffers(view, output)
    else:
        save(view, output, seconds, fps, swept or None, read_sweep_values(values))
