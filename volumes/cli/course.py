"""The commands for a class: `volumes course` writes the pages, and `exercises` and `check` the homework."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from volumes.cli import options
from volumes.errors import InputError, printable
from volumes.view.flag_values import size_of

if TYPE_CHECKING:
    from volumes.course.homework.grading import Grade

_PRINTED_LINES = 12


def course(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the pages.")],
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[LESSON|FILE]...",
            help="Lessons, TOML files of them, or Python files that set `scene`. By default, all lessons.",
        ),
    ] = None,
    title: Annotated[str, typer.Option(help="The name of the course.")] = "Real-time shadows",
    size: options.Size = "1280x800",
) -> None:
    """Write the lessons as web pages that need no install and no network."""
    from volumes.course.site.pages import write_site
    from volumes.gallery.lessons import LESSONS
    from volumes.gallery.scene_files import from_command_line
    from volumes.view.opening import lessons_from

    pixels = size_of(size)
    lessons = [lesson for name in names or LESSONS for lesson in lessons_from(from_command_line(name))]
    print(f"Open {printable(write_site(lessons, output, pixels, title))}")


def exercises(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write them; it is made if needed.")],
) -> None:
    """Write the homework's exercises. A file that is already there is never changed."""
    from volumes.course.homework.grading import FILES, exercises_in, hand_out

    for path, written in hand_out(folder):
        print(f"{'wrote' if written else 'kept '} {printable(path)}")
    if (count := len(exercises_in(folder))) < len(FILES):
        print(f"This folder keeps its {count} exercises. For all {len(FILES)}, name a new one.")
    print(f"Start with {printable(folder / 'README.md')}")


def check(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `volumes exercises` wrote.")],
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Grade just this exercise; may be repeated.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    pictures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to draw mistakes; by default, DIR/feedback.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The time allowed for each input.")] = 5,
) -> None:
    """Run the homework in DIR and name its mistakes. The exit status is 1 until all of it is right."""
    from volumes.course.homework.grading import grade

    if not 0.01 <= timeout <= 3600:
        raise InputError(f"--timeout must be from 0.01 to 3600 seconds, not {timeout:g}")
    grades = []
    for result in grade(folder, only or (), pictures or folder / "feedback", timeout):
        grades.append(result)
        if not as_json:
            print(_report(result), flush=True)
    passed = sum(result.status == "passed" for result in grades)
    if as_json:
        summary = {"version": 1, "passed": passed, "total": len(grades)}
        print(json.dumps(summary | {"exercises": [asdict(result) for result in grades]}, indent=2))
    else:
        print(f"{passed} of {len(grades)} passed")
    raise typer.Exit(int(passed < len(grades)))


def _report(result: "Grade") -> str:
    place = result.file + (f":{result.line}" if result.line else "")
    lines = [f"{result.status:8}{place}" + (f", on {result.example}" if result.example else "")]
    details = [result.message, result.call]
    details += [f"printed: {line}" for line in (result.printed or "").splitlines()[:_PRINTED_LINES]]
    details.append(result.picture and f"See {result.picture}")
    lines += [f"{'':8}{detail}" for detail in details if detail]
    return "\n".join(map(printable, lines))
