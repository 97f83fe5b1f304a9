"""From the spans of rays that a light reaches, to the light that they send to the eye."""

from collections.abc import Callable

import numpy as np

from volumes.arrays import Float32s, Floats, Pixels
from volumes.casting.haze.glow import Glow, cut_to_light, glow_of, integrate
from volumes.casting.haze.projectors import bounding_planes, slide_of
from volumes.casting.haze.rays import Rays, Spans, whole_spans
from volumes.casting.haze.texels import TriangleVolumes, alike_around, behind_patterns, triangle_volumes
from volumes.casting.patterns import Soup
from volumes.compiling import THREADS, in_threads, shares
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight

BAND = 4096  # rays. Their crossings then stay in the processor's cache.


def within_light(frame: Frame, light: FrameLight, rays: Rays) -> Rays:
    """Each ray cut down to where the light would shine if nothing blocked it. It may end before it starts."""
    cut = rays._replace(starts=rays.starts.copy(), ends=rays.ends.copy())
    glow, planes = _glow(frame, light), bounding_planes(light.source, frame.eye)
    in_threads(lambda part: cut_to_light(glow, planes, cut.only(part)), shares(len(cut.ends), least=8 * BAND))
    return cut


def over_spans(
    frame: Frame, light: FrameLight, rays: Rays, spans_of: Callable[[Rays], Spans] = whole_spans
) -> Float32s:
    """What `Technique.scattered` returns. `spans_of` is given bands of the rays, from several threads."""
    glow, scattered = _glow(frame, light), np.empty((len(rays.ends), 3), np.float32)
    slide = slide_of(frame.device, light.source, light.position, frame.eye, frame.view.near, frame.scene.srgb)
    behind_slide = slide and volumes_of(frame, light, slide, np.full(len(slide.rows), np.inf), rays)
    count = -(-len(rays.ends) // BAND)
    bands = (slice(len(rays.ends) * i // count, len(rays.ends) * (i + 1) // count) for i in range(count))
    waiting = iter(list(bands))  # each thread takes the next band when it is free

    def work(_: int) -> None:
        for band in waiting:
            spans = spans_of(some := rays.only(band))
            spans = behind_patterns(behind_slide, some, spans) if behind_slide else spans
            integrate(glow, some, spans, scattered[band])

    in_threads(work, range(min(THREADS, count)))
    return scattered


def volumes_of(frame: Frame, light: FrameLight, soup: Soup, lengths: Floats, rays: Rays) -> TriangleVolumes:
    """For a `soup` that is measured from the eye."""
    patterns = soup.transmittances.patterns
    # The texels are kept too, so that no others can take their id.
    key = (
        "alike",
        id(patterns.textures),
        np.isnan(patterns.plain_alphas).tobytes(),
        patterns.texture_of.tobytes(),
    )
    alike: Pixels = frame.device.keep(key, lambda: (alike_around(patterns), patterns.textures))[0]
    return triangle_volumes(soup, alike, lengths, light.seen_from(frame.eye), rays)


def _glow(frame: Frame, light: FrameLight) -> Glow:
    return glow_of(light.source, light.position, frame.eye, frame.haze_density)
