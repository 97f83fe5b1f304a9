"""`volumes compare`: techniques side by side, each measured against ray tracing."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from volumes.cli import options
from volumes.errors import InputError, printable
from volumes.view.flag_values import settings_of, size_of

if TYPE_CHECKING:
    from volumes.comparing.comparison import Comparison
    from volumes.scene.camera import Camera
    from volumes.scene.scene import Scene
    from volumes.techniques.base import Technique
    from volumes.view.description import View

Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        help="A sheet (.png), a page (.html), figures (.json, .csv) or a plot (.svg, .pdf). May be repeated.",
    ),
]
Techniques = Annotated[
    list[str] | None,
    typer.Option(
        "--technique",
        "-t",
        metavar="NAME[:OPTION=VALUE...]",
        help="Such as map:size=256 or FILE.py:CLASS. May be repeated. "
        "By default: stencil, map and blob; or stencil, PCSS and soft, if a light has a size.",
    ),
]
# fmt: off
STUDY: options.FlagTable = {
    "--set": (list[str], "NAME=VALUE", "An option, for each technique that has it."),
    "--sweep": (list[str], "NAME[=A,B,...|=FROM:TO]", "Measure each value of an option, as in size=64,512."),
    "--steps": (int, "N", "How many values a sweep takes from FROM to TO; by default 5."),
    "--frames": (int, "N", "Measure this many frames, along the animation or the camera's path."),
    "--seconds": (float, "SECONDS", "What the frames cover; by default one loop, or no time on a path."),
    "--path": (list[str], "CAMERA", "The camera moves on to here, as in eye=X,Y,Z:target=X,Y,Z."),
    "--orbit": (float, "DEGREES", "The camera goes this far round its target."),
    "--repeats": (int, "N", "How often each frame is timed; by default, enough for 5 times in all."),
    "--plot": (list[str], "FILE", "A plot of error against time: .svg, .pdf or .png."),
    "--plot-y": (str, "FIGURE", "What the plots show, such as wrong, mean_error, flicker or memory_bytes."),
}
# fmt: on
MOTION = "--seconds", "--path", "--orbit"


@options.with_flags(STUDY | options.SHOT)
def compare(
    source: options.Source,
    outputs: Outputs = None,
    techniques: Techniques = None,
    size: options.Size = "640x480",
    clip: options.Clip = None,
    up: options.Up = "y",
    *,
    flags: options.Flags,
) -> None:
    """Measure techniques against ray tracing: pictures, errors, flicker, time and memory."""
    import volumes as sv
    from volumes.comparing.candidates import USUAL, candidates_of, usual_techniques
    from volumes.comparing.plots import check_measured, check_plot
    from volumes.comparing.reports import check_report, is_plot
    from volumes.comparing.shots import USUAL_FRAMES, checked_count
    from volumes.formats.export.movies import STILL_SECONDS
    from volumes.formats.export.output import check_writable, replacing
    from volumes.gallery.scene_files import from_command_line
    from volumes.view.flags import read_technique, settings_from
    from volumes.view.opening import open_view
    from volumes.view.settings import change

    # All that can be refused is refused before the work begins.
    study, pixels = {name: flags.pop(name) for name in STUDY}, size_of(size)
    reports = [output for output in outputs or () if not is_plot(output)]
    plots, y = [*filter(is_plot, outputs or ()), *map(Path, study["--plot"] or ())], study["--plot-y"]
    for report in reports:
        check_report(report, 1 + len(techniques or USUAL), pixels)
    for plot in plots:
        check_plot(plot, y)
        if plot.resolve() in map(Path.resolve, reports):
            raise InputError(f"{plot} cannot be both a sheet and a plot")
    if y and not plots:
        raise InputError("--plot-y needs a plot, such as --plot study.pdf")
    for output in *reports, *plots:
        check_writable(output)
    chosen = {text: read_technique(text).make() for text in techniques or ()}
    sweep, frames = _read_sweeps(study["--sweep"] or [], study["--steps"]), study["--frames"]
    if frames is None:
        frames = 1 if all(study[name] is None for name in MOTION) else USUAL_FRAMES
    frames, has_path = checked_count(frames, "--frames"), study["--path"] or study["--orbit"] is not None

    view = open_view(from_command_line(source), clip=clip, up=up, circling=frames > 1 and not has_path)
    change(view, **settings_from(flags)).pose()
    if view.lights_circle:  # once in four seconds, as in a movie
        view.circle_lights(STILL_SECONDS)
    scene = _scene_of(view)
    chosen = _with_settings(chosen or usual_techniques(scene), settings_of(study["--set"] or []))
    for report in reports:
        check_report(report, len(candidates_of(chosen, sweep)), pixels)
    check_measured(y, frames=frames, haze=scene.haze is not None)

    comparison = sv.compare(
        scene,
        chosen,
        size=pixels,
        time=view.time,
        title=Path(source).name,
        sweep=sweep,
        frames=frames,
        seconds=study["--seconds"],
        path=_path(view.camera, study["--path"], study["--orbit"], frames) if has_path else None,
        repeats=study["--repeats"],
        progress=True,
    )
    try:
        with ExitStack() as drafts:  # no file is replaced until all are written
            for report in reports:
                comparison.save(drafts.enter_context(replacing(report)))
            for plot in plots:
                comparison.plot(drafts.enter_context(replacing(plot)), y)
    finally:  # if the disk is full, the figures are still seen
        _print_tables(comparison)


def _read_sweeps(texts: list[str], steps: int | None) -> dict[str, list[Any]]:
    from volumes.comparing.candidates import STEPS
    from volumes.comparing.shots import checked_count
    from volumes.techniques.sweeps import Span, listed
    from volumes.view.flags import read_sweep_values

    sweeps: dict[str, list[Any]] = {}
    parts = [text.partition("=") for text in texts]
    given = [(name.replace("-", "_"), read_sweep_values(values)) for name, _, values in parts]
    if steps is not None and not any(isinstance(values, Span) for _, values in given):
        raise InputError("--steps needs a sweep from one number to another, such as --sweep bias=0:4")
    for name, values in given:
        sweeps.setdefault(name, []).extend(
            listed(values, STEPS if steps is None else checked_count(steps, "--steps"))
        )
    return sweeps


def _with_settings(chosen: "dict[str, Technique]", settings: dict[str, Any]) -> "dict[str, Technique]":
    """Each technique takes the settings that it has, and its label says so."""
    from volumes.comparing.candidates import check_options, name_with
    from volumes.techniques.options import options_of, with_options

    check_options(chosen.values(), settings, "set")
    changed = {}
    for label, technique in chosen.items():
        own = {name: value for name, value in settings.items() if name in options_of(technique)}
        changed[name_with(label, own)] = with_options(technique, own)
    return changed


def _scene_of(view: "View") -> "Scene":
    """A scene whose animation poses the view. So it keeps the camera, the torch and the haze of the flags."""
    from attrs import evolve

    def pose(time: float) -> None:
        view.time = time
        view.pose()
        shown = view.shown_scene
        for name in "objects", "lights", "background", "environment", "haze":
            setattr(scene, name, getattr(shown, name))
        scene.camera = view.camera

    scene = evolve(view.shown_scene, camera=view.camera, animations=[pose] if view.scene.animations else [])
    return scene


def _path(start: "Camera", stops: list[str] | None, degrees: float | None, frames: int) -> "list[Camera]":
    """The cameras of --orbit or --path. Each stop of a path is a change to the camera before it."""
    from volumes.view.flag_values import fields_of
    from volumes.view.navigation import orbited
    from volumes.view.settings import changed_camera

    if degrees is not None:
        if stops or not math.isfinite(degrees):
            raise InputError("--orbit takes a number of degrees, and cannot go with --path")
        return [
            orbited(start, math.radians(degrees) * frame / max(frames - 1, 1), 0) for frame in range(frames)
        ]
    path = [start]
    for text in stops or ():
        changes = fields_of(text, "--path", "a camera's fields, such as eye=1,2,3:target=0,0,0")
        path.append(changed_camera(path[-1], changes, "--path"))
    return path


def _print_tables(comparison: "Comparison") -> None:
    """One table. If the terminal is too narrow for it, the errors and the costs have one each."""
    from rich.console import Console
    from rich.table import Column, Table

    from volumes.comparing.results import cost_figures, error_figures, figures

    def table_of(cells: Any) -> Table:
        titles = cells(comparison.results[0])
        columns = [Column(title.replace(" ", "\n"), justify="right", no_wrap=True) for title in titles]
        table = Table(Column("Technique", overflow="fold", min_width=9), *columns, box=None, pad_edge=False)
        for result in comparison.results:
            table.add_row(printable(result.name), *cells(result).values())
        return table

    console = Console(markup=False, emoji=False, highlight=False)
    endless = Console(markup=False, emoji=False, highlight=False, width=10_000)
    whole = table_of(figures)
    if not console.is_terminal or endless.measure(whole).maximum <= console.width:
        endless.print(whole)
    else:
        console.print(table_of(error_figures), "", table_of(cost_figures), crop=False)
    endless.print(printable(comparison.conditions))
