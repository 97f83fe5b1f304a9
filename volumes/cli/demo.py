"""`volumes demo`, the live viewer, and `volumes prepare`, which compiles ahead of time what it needs."""

from typing import Annotated

import typer

from volumes.cli import options
from volumes.cli.options import GAME

GAME_TITLE = "A top-down game: stay in the shade"


def demo(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SCENE|FILE]",
            help="A built-in scene or lesson; a mesh, glTF or X3D file; or a TOML file of lessons.",
        ),
    ] = None,
    list_scenes: Annotated[bool, typer.Option("--list", help="Name the built-in scenes and stop.")] = False,
    paused: Annotated[bool, typer.Option("--paused", help="Start with time stopped.")] = False,
    technique: options.TechniqueName = None,
    settings: options.Settings = None,
    versus: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A second technique, right of a divider, such as zfail or map:size=256."
        ),
    ] = None,
    size: options.Size = "960x540",
    samples: Annotated[
        int | None,
        typer.Option(min=1, help="Samples a pixel; by default 4, but 1 in software while things move."),
    ] = None,
    up: options.Up = "y",
    clip: options.Clip = None,
) -> None:
    """Open a window to switch techniques live, look inside them, and follow the lessons."""
    from pathlib import Path

    from volumes.formats.files import printable
    from volumes.gallery.lesson_files import is_lesson_file, load_lessons
    from volumes.gallery.lessons import LESSONS

    own = load_lessons(source) if source and is_lesson_file(source) else []
    if list_scenes:
        titles = {printable(lesson.name): printable(lesson.title) for lesson in own or LESSONS.values()}
        titles |= {} if own else {GAME: GAME_TITLE}
        for name, title in titles.items():
            print(f"{name:<{max(map(len, titles))}}  {title}")
        return
    pixels = options.size_of(size)
    if source == GAME and not Path(source).is_file():
        from volumes.shade_game.play import play

        play()
        return

    from volumes.techniques.options import with_options
    from volumes.techniques.registry import technique_typed
    from volumes.viewer.launch import launch
    from volumes.viewer.session import Session
    from volumes.viewer.watching import WatchedFile

    source = source or next(iter(LESSONS))
    lesson = own[0] if own else None if Path(source).is_file() else LESSONS.get(source)
    setup = own[0].build() if own else options.open_setup(source, clip=clip, up=up)
    session = Session(setup, source, lesson, paused=paused, up=up)
    session.lessons, session.clip = own or session.lessons, clip
    # Only now, since a lesson's control may have set the technique.
    name, inline = options.split_technique(technique or "")
    chosen = technique_typed(name, {}) if name else session.setup.technique
    session.setup.technique = with_options(chosen, options.settings_of([*inline, *(settings or ())]))
    path, _, member = name.rpartition(":")
    if path:
        session.watch(WatchedFile(Path(path), member, chosen))
    if versus:
        session.compare_with(options.technique_from(versus))
    launch(session, pixels, samples)


def prepare() -> None:
    """Compile every technique and lesson now, so that nothing has to compile during a class."""
    from volumes.viewer import preparing

    preparing.prepare(lambda name: print(name, flush=True))
    print("Everything is compiled.")
