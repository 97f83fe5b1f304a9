"""The `volumes` command. Each subcommand imports what it needs only when it runs."""

import io
import sys
import warnings
from typing import Annotated, Any

import typer

from volumes import __version__
from volumes.cli import compare, course, demo, doctor, inspect, render, silhouette
from volumes.errors import GraphicsError, InputError, InputWarning, printable


def _say(kind: str, message: object) -> None:
    print(f"volumes: {kind}: {printable(' '.join(str(message).splitlines()))}", file=sys.stderr)


def _show_warning(message: Warning | str, *where: Any, **named: Any) -> None:
    _say("warning", message)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a letter of a file's name
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("default", InputWarning)
        warnings.showwarning = _show_warning
        try:
            app(arguments, prog_name="volumes")
        except Exception as error:
            if (cause := _cause(error)) is None:
                raise
            _say("error", cause)
            sys.exit(1)


def _cause(error: Exception) -> str | None:
    """What to tell the user, unless the fault is ours."""
    if isinstance(error, MemoryError):
        return "there is not enough memory for this scene at this size"
    # Only a command that has loaded someone's file can have met a mistake in it.
    if (files := sys.modules.get("volumes.techniques.user_files")) and (
        mistake := files.users_mistake(error)
    ):
        return str(mistake)
    return str(error) if isinstance(error, InputError | GraphicsError) else None


app = typer.Typer(
    help="Real-time shadows: stencil volumes, shadow maps, blobs and ray tracing.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"volumes {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and stop."),
    ] = False,
) -> None:
    pass


for command in (
    demo.demo,
    demo.prepare,
    render.render,
    compare.compare,
    silhouette.silhouette,
    inspect.inspect,
    course.course,
    course.exercises,
    course.check,
    doctor.doctor,
):
    app.command()(command)
