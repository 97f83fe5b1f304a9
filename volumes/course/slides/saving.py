"""A session as a picture file, or as a movie in which time passes or one setting changes."""

from collections.abc import Callable, Iterator
from typing import Any

from attrs import frozen

from volumes.arrays import Pixels
from volumes.errors import InputError
from volumes.formats.export.movies import MOVIE_SUFFIXES, STILL_SECONDS, is_movie, save_movie, timing_of
from volumes.formats.export.output import save_picture
from volumes.formats.files import PathLike
from volumes.view.headless import SlideRenderer, slide_renderer
from volumes.view.recording import Sweep, sweep_of
from volumes.viewer.session import Session


@frozen
class Look:
    size: tuple[int, int]
    samples: int
    text_scale: float | None
    legend: bool


def save(
    session: Session,
    look: Look,
    path: PathLike,
    seconds: float | None,
    fps: float | None,
    swept: str | None,
    values: Callable[[int], Any],
) -> None:
    """`values` gives those of the setting that is `swept`, for a number of frames."""
    movie = is_movie(path, look.size, seconds)
    if swept is not None and not movie:
        raise InputError(f"a sweep needs a movie, whose name ends in {' or '.join(MOVIE_SUFFIXES)}")
    with slide_renderer(look.size, look.samples, look.text_scale) as renderer:
        if not movie:
            save_picture(renderer.render(session, legend=look.legend), path)
            return
        usual = (swept is None and session.setup.scene.duration) or STILL_SECONDS
        timing = timing_of(path, look.size, usual if seconds is None else seconds, fps)
        if swept is None:
            sweep = Sweep(timing.times(session.time), lambda time: setattr(session, "time", time))
        else:
            sweep = sweep_of(session, renderer, swept, values(timing.frames), timing.frames)
        save_movie(_frames(session, renderer, sweep, timing.frames, look.legend), timing, path)


def _frames(
    session: Session, renderer: SlideRenderer, sweep: Sweep, count: int, legend: bool
) -> Iterator[Pixels]:
    """The first frame has the first value, and the last has the last. One that is held is drawn once."""
    values, shown = sweep.values, None
    for frame in range(count):
        index = frame * len(values) // count if frame < count - 1 or not frame else len(values) - 1
        if shown is None or values[index] != values[shown]:
            sweep.apply(values[index])
            pixels, shown = (
                renderer.render(session, legend=legend, caption=sweep.caption(values[index])),
                index,
            )
        yield pixels
