"""From the spans of rays that a light reaches, to the light that they send to the eye."""

from collections.abc import Callable

import numpy as np

from volumes.arrays import Float32s, Floats, Pixels
from volumes.casting.haze.glow import Glow, cut_to_light, glow_of, integrate
from volumes.casting.haze.projectors import bounding_planes, gobo_of
from volumes.casting.haze.rays import Rays, Spans, whole_spans
from volumes.casting.haze.texels import TriangleVolumes, alike_around, behind_patterns, triangle_volumes
from volumes.casting.patterns import Soup
from volumes.compiling import in_threads, shares
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around
from volumes.techniques.haze.jobs import BAND, OverBand, in_bands


def within_light(frame: Frame, light: FrameLight, rays: Rays) -> Rays:
    """Each ray cut down to where the light would shine if nothing blocked it. It may end before it starts."""
    cut = rays._replace(starts=rays.starts.copy(), ends=rays.ends.copy())
    glow, planes = _glow(frame, light), bounding_planes(light.source, frame.eye)
    if light.source.objects is not None:  # it reaches the air among them
        bounds = frame.table.bounds[frame.table.reached_by(light.source)]
        least, most = aabb_around(bounds) - frame.eye if len(bounds) else np.zeros((2, 3))
        planes = np.vstack([planes, np.c_[np.eye(3), -least], np.c_[-np.eye(3), most]])
    in_threads(lambda part: cut_to_light(glow, planes, cut.only(part)), shares(len(cut.ends), least=8 * BAND))
    return cut


def integrator(frame: Frame, light: FrameLight, rays: Rays, spans_of: Callable[[Rays], Spans]) -> OverBand:
    """It serves any band of these rays."""
    glow, view = _glow(frame, light), frame.view
    gobo = gobo_of(frame.device, light.source, light.position, view.eye, view.near, frame.scene.srgb)
    behind_gobo = gobo and volumes_of(frame, light, gobo, np.full(len(gobo.rows), np.inf), rays)

    def over_band(band: Rays) -> Float32s:
        spans, scattered = spans_of(band), np.empty((len(band.ends), 3), np.float32)
        integrate(glow, band, behind_patterns(behind_gobo, band, spans) if behind_gobo else spans, scattered)
        return scattered

    return over_band


def unshadowed(frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
    return in_bands(integrator(frame, light, rays, whole_spans), rays)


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
    return triangle_volumes(
        soup, alike, lengths, light.seen_from(frame.eye), rays, draft=frame.haze_effort.stride > 1
    )


def _glow(frame: Frame, light: FrameLight) -> Glow:
    return glow_of(light.source, light.position, frame.eye, frame.haze_density)
