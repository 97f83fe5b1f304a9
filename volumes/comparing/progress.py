"""How far a comparison has come, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from volumes.errors import printable


@contextmanager
def showing_progress(steps: int, *, wanted: bool | None) -> Iterator[Callable[[str], None]]:
    """Yields a function to call before each step, with the name of the stage that the step belongs to.

    A terminal gets a bar, unless it is not `wanted`. If it is wanted, a log gets a line after each stage.
    """
    console = Console(stderr=True, force_jupyter=False)
    # Jupyter asks for colour, which rich takes for a terminal. But a notebook cannot erase a line.
    has_bar = console.is_interactive and sys.stderr.isatty() and wanted is not False
    columns = (
        BarColumn(bar_width=16),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    # It is drawn only between steps. A thread of its own would disturb the times.
    bar = Progress(*columns, console=console, auto_refresh=False, transient=True)
    task, done, current = bar.add_task("", total=steps), 0, ""

    def before_step(stage: str) -> None:
        nonlocal done, current
        stage = printable(stage)
        if has_bar:
            bar.update(task, completed=done, description=stage, refresh=True)
        elif wanted and current and stage != current:
            print(f"{done / steps:4.0%} {current}", file=sys.stderr, flush=True)
        done, current = done + 1, stage

    with bar if has_bar else nullcontext():
        yield before_step
        before_step("")
