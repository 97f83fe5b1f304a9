"""`volumes compare`: techniques side by side, each measured against ray tracing."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from volumes.cli import options
from volumes.view.text import size_of

if TYPE_CHECKING:
    from volumes.comparing.comparison import Comparison

Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output", "-o", help="A sheet (.png), a page (.html) or the figures (.json). May be repeated."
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


@options.with_flags(options.SHOT)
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
    """Measure techniques against ray tracing: pictures, wrong pixels, time and triangles."""
    from attrs import evolve

    import volumes as sv
    from volumes.comparing.comparison import USUAL
    from volumes.comparing.reports import SUFFIXES, layout
    from volumes.formats.export.output import check_folder, check_picture_size, checked_suffix
    from volumes.gallery.scene_files import from_command_line
    from volumes.view.flags import read_technique, settings_from
    from volumes.view.opening import open_view
    from volumes.view.settings import change

    pixels = size_of(size)
    for output in outputs or ():
        checked_suffix(output, SUFFIXES)
        check_folder(output)
        check_picture_size(output, layout(1 + len(techniques or USUAL), *pixels, haze=True)[2])
    chosen = {text: read_technique(text).make() for text in techniques} if techniques else None
    view = open_view(from_command_line(source), clip=clip, up=up, circling=False)
    change(view, **settings_from(flags))
    view.pose()
    scene = evolve(view.shown_scene, camera=view.camera, animations=[])
    comparison = sv.compare(scene, chosen, size=pixels, time=view.time, title=Path(source).name)
    for output in outputs or ():
        comparison.save(output)
    _print_table(comparison)


def _print_table(comparison: "Comparison") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from volumes.comparing.reports import figures, headings
    from volumes.formats.files import printable

    titles = headings(comparison.results[0])
    columns = [Column(title.replace(" ", "\n"), justify="right", no_wrap=True) for title in titles]
    table = Table(Column("Technique", overflow="fold", min_width=9), *columns, box=None, pad_edge=False)
    for result in comparison.results:
        table.add_row(printable(result.name), *figures(result))
    Console(markup=False, emoji=False).print(table, crop=False)
