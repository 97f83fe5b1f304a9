"""What a comparison has found, and its figures in words."""

from typing import Any, NamedTuple

from attrs import field, frozen

from volumes.arrays import Pixels
from volumes.scene.camera import Camera
from volumes.scene.lights import Light

MEBIBYTE = 2**20


@frozen(eq=False, kw_only=True)
class Result:
    """One technique's `name`, its `picture`, its `errors` as a picture, and its figures.

    The pictures are of the first frame. Errors are means over the frames, and times are medians.

    `wrong`, `false_shadow` and `missed_shadow` are shares of all pixels, from 0 to 1. `cpu_seconds` is the
    part of `frame_seconds` that is spent in the technique's code, less drawing. `triangles` counts surfaces
    over all passes, and `shadow_triangles` those of volumes, maps or blobs.

    `partial_shadow` is the share of pixels that are truly in a penumbra or behind glass. `too_dark` and
    `too_bright` are the shares that are off by more than a tenth of a light, in red, green or blue.
    `mean_error` is how far off a pixel is on average, from 0 to 1.

    `haze_error` is the mean error in the light of any haze, as a share of its true mean, or else None.
    `flicker` is how much more a pixel changes from frame to frame than it should, or None for one frame.

    `memory_bytes` are those of the images and buffers that it needs beyond a frame with no shadows.
    Of the `timed_frames`, half took from `frame_seconds_q1` to `frame_seconds_q3`, and all from
    `frame_seconds_min` to `frame_seconds_max`.

    `technique` names its class, and `options` holds them all. It is the one that was chosen as `label`,
    with the `swept` options changed. `by_frame` has some of the figures as lists.
    """

    name: str
    picture: Pixels = field(repr=False)
    errors: Pixels = field(repr=False)
    wrong: float
    false_shadow: float
    missed_shadow: float
    cpu_seconds: float
    frame_seconds: float
    triangles: int
    shadow_triangles: int
    partial_shadow: float = 0.0
    too_dark: float = 0.0
    too_bright: float = 0.0
    mean_error: float = 0.0
    haze_error: float | None = None
    flicker: float | None = None
    memory_bytes: int = 0
    frame_seconds_min: float = 0.0
    frame_seconds_q1: float = 0.0
    frame_seconds_q3: float = 0.0
    frame_seconds_max: float = 0.0
    timed_frames: int = 0
    technique: str = ""
    options: dict[str, Any] = field(factory=dict, repr=False)
    label: str = field(default="", repr=False)
    swept: dict[str, Any] = field(factory=dict, repr=False)
    by_frame: dict[str, list[Any]] = field(factory=dict, repr=False)

    @property
    def off(self) -> float:
        """The share of pixels that are too dark or too bright."""
        return self.too_dark + self.too_bright


class Shot(NamedTuple):
    """Where things were in one frame."""

    time: float
    camera: Camera
    lights: list[Light]


@frozen(eq=False, kw_only=True)
class Measurements:
    """All that the reports need. `Comparison` adds the methods that write them."""

    results: tuple[Result, ...]
    time: float
    title: str
    driver: dict[str, str]
    frames: tuple[Shot, ...]

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)."""
        height, width = self.results[0].picture.shape[:2]
        return width, height

    @property
    def conditions(self) -> str:
        """In words: the size, the frames and the driver."""
        frames = f", {len(self.frames)} frames" * (len(self.frames) > 1)
        return f"{self.size[0]}x{self.size[1]}{frames}, on {self.driver['name']}"


def error_figures(result: Result) -> dict[str, str]:
    """By heading. In partial shadow, a pixel is judged by how far off it is, and not as only lit or dark."""
    shares = {
        "Wrong": result.wrong,
        "False shadow": result.false_shadow,
        "Missed shadow": result.missed_shadow,
    }
    if result.partial_shadow:
        shares = {"Off": result.off, "Too dark": result.too_dark, "Too bright": result.too_bright}
    figures = {heading: f"{share:.2%}" for heading, share in shares.items()}
    if result.haze_error is not None:
        figures["Haze error"] = f"{result.haze_error:.2%}"
    if result.flicker is not None:
        figures["Flicker"] = f"{result.flicker:.3%}"
    return figures


def cost_figures(result: Result) -> dict[str, str]:
    """By heading."""
    spread = result.frame_seconds_q3 - result.frame_seconds_q1
    return {
        "CPU": f"{1000 * result.cpu_seconds:.1f} ms",
        "Frame": f"{1000 * result.frame_seconds:.1f} ms",
        "Spread": f"{1000 * spread:.1f} ms" if result.timed_frames > 1 else "-",
        "Memory": f"{result.memory_bytes / MEBIBYTE:.2f} MiB",
        "Triangles": f"{result.triangles:,}",
        "Shadow triangles": f"{result.shadow_triangles:,}",
    }


def figures(result: Result) -> dict[str, str]:
    return error_figures(result) | cost_figures(result)
