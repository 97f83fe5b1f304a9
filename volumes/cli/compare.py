"""`volumes compare`: techniques side by side, each measured against ray tracing."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from volumes.cli import options
from volumes.cli.shot import AS_IT_IS, Shot, with_shot_options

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


@with_shot_options
def compare(
    source: options.Source,
    outputs: Outputs = None,
    techniques: Techniques = None,
    size: options.Size = "640x480",
    shot: Shot = AS_IT_IS,
    time: options.Time = 0,
    clip: options.Clip = None,
    up: options.Up = "y",
) -> None:
    """Measure techniques against ray tracing: pictures, wrong pixels, time and triangles."""
    import volumes as sv
    from volumes.comparing.comparison import USUAL
    from volumes.comparing.reports import layout, report_suffix
    from volumes.formats.export.output import check_picture_size

    pixels = options.size_of(size)
    for output in outputs or ():
        report_suffix(output)
        options.check_folder(output)
        check_picture_size(output, layout(1 + len(techniques or USUAL), *pixels)[2])
    chosen = {text: options.technique_from(text) for text in techniques} if techniques else None
    scene = options.open_setup(source, clip=clip, up=up).scene
    shot.apply(scene)
    comparison = sv.compare(scene, chosen, size=pixels, time=time, title=Path(source).name)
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
    table = Table(Column("Technique", overflow="fold"), *columns, box=None, pad_edge=False)
    for result in comparison.results:
        table.add_row(printable(result.name), *figures(result))
    Console(markup=False, emoji=False).print(table)
