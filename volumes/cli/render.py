"""`volumes render`: a picture or an animation of a scene, plain or as the viewer shows it."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from volumes.cli import options, slides
from volumes.cli.shot import AS_IT_IS, Shot, with_shot_options

if TYPE_CHECKING:
    from volumes.gallery.lesson import Setup

Output = Annotated[Path, typer.Option("--output", "-o", help="Such as out.png, or the movie out.mp4.")]
Samples = Annotated[int, typer.Option(help="Samples a pixel; 1 switches antialiasing off.")]
Seconds = Annotated[
    float | None,
    typer.Option(help="The length of an .mp4, .gif or .webp; by default, one loop. 0 makes a still."),
]
Fps = Annotated[float | None, typer.Option(help="Frames a second: 30 for an .mp4, and otherwise 20.")]


@with_shot_options
def render(
    source: options.Source,
    output: Output,
    technique: options.TechniqueName = None,
    settings: options.Settings = None,
    size: options.Size = "640x480",
    samples: Samples = 4,
    shot: Shot = AS_IT_IS,
    time: options.Time = 0,
    seconds: Seconds = None,
    fps: Fps = None,
    lesson: options.LessonName = None,
    clip: options.Clip = None,
    up: options.Up = "y",
    show: slides.Show = None,
    control: slides.Control = None,
    step: slides.Pass = None,
    versus: slides.Versus = None,
    divider: slides.Divider = None,
    probe: slides.Probe = None,
    probe_from: slides.ProbeFrom = None,
    of_light: slides.OfLight = None,
    parts: slides.Parts = None,
    frozen: slides.Frozen = None,
    move_light: slides.MovedLights = None,
    disable: slides.Disable = None,
    legend: slides.Legend = None,
    text_scale: slides.TextScale = None,
    sweep: slides.Sweep = None,
) -> None:
    """Draw a scene to a picture, or to an MP4, GIF or WebP movie.

    With --show or any option listed after it, draw a slide: a view of the viewer's, with its legend.
    """
    from volumes.formats.export.movies import is_movie

    pixels = options.size_of(size)
    movie = is_movie(output, pixels, seconds)
    options.check_folder(output)
    if shot.has_sized_light and technique is None and control is None:
        technique = "soft"  # or the size would not show
    looks = show, control, step, versus, divider, probe, probe_from, of_light, parts, frozen, move_light
    if all(each is None for each in (*looks, disable, legend, text_scale, sweep)):
        setup = options.open_setup(
            source, lesson=lesson, clip=clip, up=up, technique=technique, settings=settings
        )
        still = not setup.scene.animations
        shot.apply(setup.scene)
        _plain(setup, output, pixels, samples, time, seconds, fps, movie=movie, still=still)
        return

    from volumes.course.slides.saving import save
    from volumes.techniques.options import with_options
    from volumes.view.slide import Slide, look_of, session_of

    rival, rival_options = slides.rival_of(versus)
    slide = Slide(
        options.lesson_or_scene(source, lesson=lesson, clip=clip, up=up),
        options.technique_from(technique) if technique else None,
        options=options.settings_of(settings),
        show=None if show is None else slides.names_of(show),
        control=control,
        step=step,
        versus=rival,
        divider=divider,
        probe=None if probe is None else slides.place_of(probe),
        light=of_light,
        parts=None if parts is None else slides.names_of([parts.replace("-", " ")]),
        camera=shot.camera_changes() or None,
        frozen=frozen is not None and slides.camera_of(frozen, "--frozen"),
        disable=slides.names_of(disable or []),
        time=time,
        size=pixels,
        samples=samples,
        legend=legend is not False,
        text_scale=text_scale,
    )
    session = session_of(slide)
    if rival_options:
        session.compare_with(with_options(session.techniques[1], rival_options))
    shot.set_lights(session.setup.scene, session.camera.target)
    slides.move_lights(session, move_light or [])
    if probe_from is not None:
        slides.move_probe(session, probe, probe_from)
    swept, _, values = (sweep or "").partition("=")
    save(session, look_of(slide), output, seconds, fps, swept or None, partial(slides.sweep_values, values))


def _plain(
    setup: "Setup",
    output: Path,
    size: tuple[int, int],
    samples: int,
    time: float,
    seconds: float | None,
    fps: float | None,
    *,
    movie: bool,
    still: bool,
) -> None:
    import volumes as sv
    from volumes.formats.export.movies import STILL_SECONDS, save_movie, timing_of
    from volumes.formats.export.output import save_picture
    from volumes.formats.staging.stage import circling

    scene = setup.scene
    with sv.Renderer(size, samples=samples, headless=True) as renderer:
        if not movie:
            save_picture(renderer.render(scene, setup.technique, time), output)
            return
        timing = timing_of(
            output, size, (scene.duration or STILL_SECONDS) if seconds is None else seconds, fps
        )
        if still:
            scene.animations.append(circling(scene, timing.seconds))
        frames = (renderer.render(scene, setup.technique, moment) for moment in timing.times(time))
        save_movie(frames, timing, output)
