"""What a frame cost."""

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import asdict, define

from volumes.gl.api import own_seconds


@define(kw_only=True)
class FrameStats:
    """What a frame cost, summed over lights. Work that was kept from an earlier frame takes no time.

    `cpu_seconds` is the part of `frame_seconds` that is spent in the technique's code, less the time in which
    the driver draws or reads back. It includes `silhouette_seconds`, `extrusion_seconds` and
    `upload_seconds`. `memory_bytes` are those of all the images and buffers that the renderer held.

    `triangles` counts surfaces over all passes, and `shadow_triangles` those of volumes, maps or blobs.
    `zpass_casters` and `zfail_casters` say how volumes were counted. `shadowed_receivers` are those of the
    `receivers` that a shadow could reach. `uploaded_bytes` were sent to the driver. If a frame is drawn once
    for each antialiasing sample, the counts are those of one.
    """

    frame_seconds: float = 0
    cpu_seconds: float = 0
    silhouette_seconds: float = 0
    extrusion_seconds: float = 0
    upload_seconds: float = 0
    uploaded_bytes: int = 0
    memory_bytes: int = 0
    triangles: int = 0
    shadow_triangles: int = 0
    silhouette_edges: int = 0
    zpass_casters: int = 0
    zfail_casters: int = 0
    receivers: int = 0
    shadowed_receivers: int = 0


def add_stats(stats: FrameStats, other: FrameStats, *, counts: bool) -> None:
    """Adds the times of another drawing of the same frame, and if asked its `counts` too."""
    for name, value in asdict(other).items():
        if counts or name.endswith("seconds"):
            setattr(stats, name, getattr(stats, name) + value)


@contextmanager
def timing(stats: FrameStats, name: str) -> Iterator[None]:
    """Adds the block's time to the field `name`, but for drawing and reading back.

    The renderer puts it around each call of a technique, so no technique times its own `cpu_seconds`.
    """
    start = own_seconds()
    yield
    setattr(stats, name, getattr(stats, name) + own_seconds() - start)
