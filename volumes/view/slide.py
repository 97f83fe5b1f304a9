"""The public way to draw what the viewer shows."""

from collections.abc import Iterable, Mapping
from typing import Any

from attrs import asdict, define, field

from volumes.arrays import Pixels
from volumes.formats.files import PathLike
from volumes.gallery.lesson import Lesson
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene
from volumes.techniques.base import Technique
from volumes.view.description import View
from volumes.view.headless import view_renderer
from volumes.view.opening import open_view
from volumes.view.recording import save
from volumes.view.settings import change


@define(eq=False)
class Slide:
    """A view of the viewer's, drawn with no window. `scene` is a Scene, a file, or the name of a lesson.

    From a file of lessons, `lesson` names one. `options` change the technique's.
    `show` names overlays, `control` sets the lesson's control, and `step` stops after that pass. `versus` is
    a technique for the right of the `divider`. `probe` is a place from (0, 0) at the top left to (1, 1).
    Passes and lights count from 1. A camera is a Camera, or a dict of changes to the scene's.
    """

    scene: Scene | Lesson | PathLike
    technique: Technique | str | None = None
    lesson: str | None = field(default=None, kw_only=True)
    options: Mapping[str, Any] = field(factory=dict, kw_only=True)
    show: str | Iterable[str] | None = field(default=None, kw_only=True)
    control: Any = field(default=None, kw_only=True)
    step: int | None = field(default=None, kw_only=True)
    versus: Technique | str | None = field(default=None, kw_only=True)
    divider: float | None = field(default=None, kw_only=True)
    probe: tuple[float, float] | None = field(default=None, kw_only=True)
    light: int | None = field(default=None, kw_only=True)
    parts: str | Iterable[str] | None = field(default=None, kw_only=True)
    camera: Camera | Mapping[str, Any] | None = field(default=None, kw_only=True)
    frozen: bool | Camera | Mapping[str, Any] = field(default=False, kw_only=True)
    disable: Iterable[str] = field(default=(), kw_only=True)
    time: float = field(default=0.0, kw_only=True)
    size: tuple[int, int] = field(default=(1280, 720), kw_only=True)
    samples: int = field(default=4, kw_only=True)
    legend: bool = field(default=True, kw_only=True)
    text_scale: float | None = field(default=None, kw_only=True)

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
        values: Iterable[Any] | None = None,
    ) -> None:
        """Writes a picture, or a movie if `path` ends in .mp4, .gif or .webp.

        A movie plays the scene, or else holds it still while `sweep` takes each of `values` in turn.
        That is "control", "pass", "divider" or an option of the technique.
        """
        save(view_of(self), path, seconds, fps, sweep, values)


def view_of(slide: Slide) -> View:
    settings = asdict(slide, recurse=False)
    return change(open_view(settings.pop("scene"), lesson=settings.pop("lesson")), **settings)
