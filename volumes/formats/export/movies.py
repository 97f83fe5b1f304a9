"""Animated GIF and WebP, whose frames are held in memory, and MP4, whose frames are written as they come."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen
from PIL import Image
from rich.console import Console
from rich.progress import Progress

from volumes import limits
from volumes.arrays import Pixels
from volumes.errors import InputError
from volumes.formats.export.output import PICTURE_SUFFIXES, check_picture_size, checked_suffix, replacing
from volumes.formats.files import PathLike, optional_package

MOVIE_SUFFIXES = (".gif", ".webp", ".mp4")
MOST_GIF_FPS = 50  # players slow down a GIF that is faster
MOST_MP4_FPS = 120
STILL_SECONDS = 4  # of a movie of a scene in which nothing moves
BT709, SRGB_CURVE = 1, 13  # FFmpeg's numbers for them


def is_mp4(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".mp4"


def is_movie(path: PathLike, size: tuple[int, int], seconds: float | None) -> bool:
    """Whether `path` is for a movie or a still. Refuses what could not be written, before any drawing."""
    suffix = checked_suffix(path, (*PICTURE_SUFFIXES, ".mp4"))
    check_picture_size(path, size)
    if suffix == ".mp4":
        _av()
        return True
    movie = suffix in MOVIE_SUFFIXES and seconds != 0
    if seconds and not movie:
        raise InputError(f"--seconds needs an output that ends in {' or '.join(MOVIE_SUFFIXES)}")
    return movie


@frozen
class Timing:
    seconds: float
    fps: float

    @property
    def frames(self) -> int:
        return max(1, round(self.seconds * self.fps))

    def times(self, start: float) -> list[float]:
        return [start + self.seconds * frame / self.frames for frame in range(self.frames)]


def timing_of(path: PathLike, size: tuple[int, int], seconds: float, fps: float | None) -> Timing:
    usual_fps, most_fps = (30, MOST_MP4_FPS) if is_mp4(path) else (20, MOST_GIF_FPS)
    timing = Timing(seconds, usual_fps if fps is None else fps)
    if not 0.1 <= timing.fps <= most_fps:
        raise InputError(f"--fps must be from 0.1 to {most_fps}, not {fps:g}")
    if not 0 < seconds <= 3600:
        raise InputError(f"--seconds must be above 0 and at most 3600, not {seconds:g}")
    if not is_mp4(path):
        limits.check(timing.frames * size[0] * size[1], limits.MOVIE_PIXELS, "pixels over all frames")
    return timing


def save_movie(frames: Iterable[Pixels], timing: Timing, path: PathLike) -> None:
    """Writes the frames, and shows its progress on stderr."""
    with replacing(path) as draft, Progress(console=Console(stderr=True)) as progress:
        frames = progress.track(frames, timing.frames, description="Rendering")
        if not is_mp4(path):
            first, *rest = map(Image.fromarray, frames)
            duration = round(1000 / timing.fps)
            first.save(draft, save_all=True, append_images=rest, duration=duration, loop=0, quality=85)
            return
        try:
            _write_mp4(frames, timing.fps, draft)
        except _av().FFmpegError as error:
            raise OSError(error.strerror) from error  # which `replacing` reports


def _av() -> Any:
    return optional_package("av", "writing MP4", extra="mp4")


def _write_mp4(frames: Iterable[Pixels], fps: float, path: Path) -> None:
    """H.264 with 4:2:0 colour, which browsers and presentation programs play."""
    av = _av()
    with av.open(str(path), "w", format="mp4", options={"movflags": "faststart"}) as file:
        stream = file.add_stream("h264", rate=Fraction(fps).limit_denominator(1001), options={"crf": "18"})
        codec = stream.codec_context
        codec.pix_fmt = "yuv420p"
        # Without these tags each player guesses, and the colours no longer match the legend of a still.
        codec.colorspace, codec.color_primaries, codec.color_trc = BT709, BT709, SRGB_CURVE
        for index, pixels in enumerate(frames):
            # 4:2:0 needs even sides, so an odd one repeats its last row or column.
            even = np.pad(pixels, [(0, pixels.shape[0] % 2), (0, pixels.shape[1] % 2), (0, 0)], mode="edge")
            if index == 0:
                codec.height, codec.width = even.shape[:2]
            frame = av.VideoFrame.from_ndarray(even, format="rgb24")
            file.mux(stream.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))
        file.mux(stream.encode())
