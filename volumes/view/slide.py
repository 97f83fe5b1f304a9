"""The public way to draw what the viewer shows."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any

from volumes.arrays import Pixels, VectorLike
from volumes.formats.files import PathLike
from volumes.frame.optimisations import Disabled
from volumes.gallery.lesson import Lesson
from volumes.render.overlays import OverlayName
from volumes.render.overlays.subject import Part
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Haze
from volumes.techniques.base import Technique
from volumes.techniques.registry import Choice
from volumes.view.description import View
from volumes.view.headless import view_renderer
from volumes.view.opening import open_view
from volumes.view.recording import save
from volumes.view.settings import change


@dataclass(eq=False, slots=True)
class Slide:
    """A view of the viewer's, drawn with no window. `scene` is a Scene, a file, or the name of a lesson.

    From a file of lessons, `lesson` names one. `options` change the technique's.
    `show` names overlays, `control` sets the lesson's control, and `step` stops after that pass. `versus` is
    a technique for the right of the `divider`. `probe` is a place from (0, 0) at the top left to (1, 1).
    Passes and lights count from 1. A camera is a Camera, or a dict of changes to the scene's.
    `torch`, the `ambient` brightness and `haze`, which may be a density, stand in for the scene's own.
    """

    scene: Scene | Lesson | PathLike
    technique: Choice | None = None
    _: KW_ONLY
    lesson: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    show: OverlayName | Iterable[OverlayName] | None = None
    control: str | float | None = None
    step: int | None = None
    versus: Technique | str | None = None
    divider: float | None = None
    probe: tuple[float, float] | None = None
    light: int | None = None
    parts: Part | Iterable[Part] | None = None
    camera: Camera | Mapping[str, Any] | None = None
    frozen: bool | Camera | Mapping[str, Any] = False
    torch: bool | None = None
    ambient: float | None = None
    haze: Haze | float | None = None
    haze_color: VectorLike | None = None
    disable: Disabled = ()
    time: float = 0.0
    size: tuple[int, int] = (1280, 720)
    samples: int = 4
    legend: bool = True
    text_scale: float | None = None

    def render(self) -> Pixels:
        """The picture as (height, width, 3) uint8 sRGB, top row first."""
        view = view_of(self)
        with view_renderer() as renderer:
            return renderer.render(view)

    def save(
        self,
        path: PathLike,
        *,
        seconds: float | None = None,
        fps: float | None = None,
        sweep: str | None = None,
        values: Iterable[object] | None = None,
    ) -> None:
        """Writes a picture, or a movie if `path` ends in .mp4, .gif or .webp.

        A movie plays the scene, or else holds it still while `sweep` takes each of `values` in turn.
        That is "control", "pass", "divider" or an option of the technique.
        """
        save(view_of(self), path, seconds, fps, sweep, values)


def view_of(slide: Slide) -> View:
    settings = {each.name: getattr(slide, each.name) for each in fields(slide)}
    return change(open_view(settings.pop("scene"), lesson=settings.pop("lesson")), **settings)
