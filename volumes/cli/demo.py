"""`volumes demo`, the live viewer, and `volumes prepare`, which compiles ahead of time what it needs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from volumes.cli import options
from volumes.errors import printable
from volumes.view.flag_values import size_of

if TYPE_CHECKING:
    from volumes.gallery.lesson import Chapter

GAME_TITLE = "A top-down game: stay in the shade"


@options.with_flags(options.TECHNIQUE | options.VERSUS | options.LIGHTING)
def demo(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SCENE|FILE]",
            help="A built-in scene or lesson; a mesh, glTF or X3D file; a TOML file of lessons; "
            "or a Python file that sets `scene`, which is run again when you save it.",
        ),
    ] = None,
    list_scenes: Annotated[bool, typer.Option("--list", help="Name the built-in scenes and stop.")] = False,
    paused: Annotated[bool, typer.Option("--paused", help="Start with time stopped.")] = False,
    walk: Annotated[
        bool | None, typer.Option("--walk/--no-walk", help="Start on foot, as F2 does.", show_default=False)
    ] = None,
    size: options.Size = "960x540",
    samples: Annotated[
        int | None,
        typer.Option(min=1, help="Samples a pixel; by default 4, but 1 in software while things move."),
    ] = None,
    up: options.Up = "y",
    clip: options.Clip = None,
    *,
    flags: options.Flags,
) -> None:
    """Open a window to switch techniques live, look inside them, and follow the lessons."""
    from pathlib import Path

    from volumes.gallery.lesson import Chapter
    from volumes.gallery.lesson_files import is_lesson_file, load_lessons
    from volumes.gallery.lessons import CHAPTERS, LESSONS
    from volumes.view.opening import GAME, open_view

    own = load_lessons(source) if source and is_lesson_file(source) else []
    if list_scenes:
        _list([Chapter("", tuple(own))] if own else CHAPTERS)
        return
    pixels = size_of(size)
    if source == GAME and not Path(source).is_file():
        from volumes.shade_game.play import play

        play()
        return

    from volumes.gallery.scene_files import from_command_line
    from volumes.view.flags import settings_from
    from volumes.view.settings import change
    from volumes.viewer.launch import launch
    from volumes.viewer.session import Session

    first = own[0] if own else from_command_line(source or next(iter(LESSONS)))
    view = open_view(first, clip=clip, up=up, at_fault=True)
    view.path = source or ""
    view.walking = view.walking if walk is None else walk
    change(view, size=pixels, samples=samples, **settings_from(flags))
    launch(Session(view, paused=paused, lessons=own), thrifty=samples is None)


def _list(chapters: Sequence["Chapter"]) -> None:
    """The game is no lesson, so it goes with what is apart from the course."""
    from volumes.view.opening import GAME

    width = max(len(printable(lesson.name)) for chapter in chapters for lesson in chapter.lessons)
    for chapter in chapters:
        rows = [(printable(lesson.name), printable(lesson.title)) for lesson in chapter.lessons]
        if chapter.title:
            print(f"{chapter.title}:" if chapter is chapters[0] else f"\n{chapter.title}:")
        for name, title in rows if chapter.in_course else [*rows, (GAME, GAME_TITLE)]:
            print(f"{'  ' * bool(chapter.title)}{name:<{width}}  {title}")


def prepare() -> None:
    """Compile every technique and lesson now, so that nothing has to compile during a class."""
    from volumes.viewer import preparing

    preparing.prepare(lambda name: print(name, flush=True))
    print("Everything is compiled.")
