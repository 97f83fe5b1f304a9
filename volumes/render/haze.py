"""The last pass: the light that haze scatters towards the eye. shade.glsl has dimmed the surfaces already."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Float32s, Float64s, Floats, Ints
from volumes.casting.haze.rays import Lens, Rays
from volumes.compiling import each, kernel
from volumes.errors import InputError
from volumes.frame.camera_view import CameraView
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.shown import PixelList
from volumes.frame.stats import timing
from volumes.geometry.aabb import largest
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, defines, glsl
from volumes.gl.state import configure, scissored
from volumes.gl.targets import FAR_DEPTH
from volumes.gl.textures import Image
from volumes.render.canvas import Canvas, encoding
from volumes.techniques.base import Technique
from volumes.techniques.haze.spans import unshadowed, within_light

# In pixels. Each ray is this far off its pixel's centre, so that none meets an edge of a volume exactly.
ASIDE = 1.3e-4, 0.7e-4
STRIPS = 12
FAR_VIEWER = 1e7  # sizes of the view: parallel rays are taken to come from so far away
SAME_DEPTH, SAME_LIGHT = 1 / 256, 1 / 32  # as shares
DARKEST_LEVEL = 3e-4  # of a picture, in linear light


class GlassLayer(NamedTuple):
    """It hides a share of the haze behind it."""

    pixels: PixelList
    depths: Float32s  # as in the depth buffer
    passed: Float32s  # (n, 3): the share that it and the nearer layers let through


class _Segments(NamedTuple):
    """Of the rays of some pixels, which are counted row by row."""

    pixels: Ints
    starts: Float64s  # depths
    ends: Float64s
    passed: Float32s  # the share of their light that gets to the eye


def add_haze(frame: Frame, canvas: Canvas, technique: Technique, glass: Sequence[GlassLayer]) -> None:
    """The canvas holds the whole picture, and the depth of its opaque surfaces."""
    texels, device, view = haze_image(frame, canvas, technique, glass), frame.device, frame.view
    size = texels.shape[1], texels.shape[0]
    image = device.keep(("haze", size), lambda: Image(device, size, GL.GL_RGBA32F))
    image.write(texels)
    uniforms = {"haze": image, "picture": canvas.copy().colors[0], "depths": canvas.target.depth}
    canvas.without_depth.bind()
    configure()
    # Depths are compared as shares of their distance from this value. In perspective, it stands for infinity.
    sky = 1.1 if view.orthographic else 0.5
    source = defines(STRIDE=frame.haze_effort.stride) + encoding(canvas.srgb) + glsl(__package__, "haze.glsl")
    for rectangle in _lit_rectangles(texels, frame.haze_effort.stride):
        with scissored(rectangle):
            cover_screen(device, source, uniforms, {"sky": sky})


def _lit_rectangles(texels: Float32s, stride: int) -> Iterator[Ints]:
    """In each of a few upright strips, the pixels that get any light. Beams leave much of a view dark."""
    lit = (texels[..., 0] + texels[..., 1] + texels[..., 2]) > 0
    for left in range(0, lit.shape[1], width := -(-lit.shape[1] // STRIPS)):
        # A draft's pixel mixes the texel at its lower left with the next ones.
        if len(lines := np.flatnonzero(lit[:, left : left + width + 1].any(axis=1))):
            yield stride * np.array([(left, max(lines[0] - 1, 0)), (left + width, lines[-1] + 1)])


def haze_image(
    frame: Frame, canvas: Canvas, technique: Technique, glass: Sequence[GlassLayer] = ()
) -> Float32s:
    """(height, width, 4), bottom row first: the light, and the opaque surface's value in the depth buffer.

    It has one pixel in every `frame.haze_effort.stride`, each way.
    """
    view, stride = frame.view, frame.haze_effort.stride
    stored = (frame.read_depths(canvas.target)[::stride, ::stride] >> 8) / FAR_DEPTH
    (height, width), ends = stored.shape, view.depths_stored_as(stored.ravel())
    image = np.zeros((height * width, 4), np.float32)
    image[:, 3] = stored.ravel()

    # Glass cuts a pixel's ray into segments. Each is seen through all the glass in front of it.
    segments, starts, passed = [], np.zeros(len(ends)), np.ones((len(ends) if glass else 1, 3), np.float32)
    for layer in glass:
        own = np.flatnonzero(layer.pixels.columns % stride + layer.pixels.lines % stride == 0)
        pixels = (
            layer.pixels.lines[own].astype(np.int64) // stride * width + layer.pixels.columns[own] // stride
        )
        depths = view.depths_stored_as(layer.depths[own])
        segments.append(_Segments(pixels, starts[pixels], depths, passed[pixels]))
        starts[pixels], passed[pixels] = depths, layer.passed[own]

    # An antialiasing sample takes the first one's light, where that is even and both see the same surface.
    pixels, plain_ends = np.arange(len(ends)), np.where(starts > 0, np.nan, ends)
    if frame.sample.number:
        first_ends, first_image = frame.first_answers["haze"]
        same = np.isclose(plain_ends, first_ends, SAME_DEPTH, 0)
        image[same, :3], pixels = first_image[same, :3], np.flatnonzero(~same)
    segments.append(_Segments(pixels, starts[pixels], ends[pixels], passed[pixels] if glass else passed))

    for some, light in zip(segments, _scattered(frame, technique, segments, width), strict=True):
        _add(image, some.pixels, light * some.passed, np.ones(3))
    if frame.sample.total > 1 and not frame.sample.number:
        is_even = _is_even(image.reshape(height, width, 4)[..., :3]).ravel()
        frame.first_answers["haze"] = np.where(is_even, plain_ends, np.nan), image
    return image.reshape(height, width, 4)


def _is_even(light: Float32s) -> Bools:
    """Whether each pixel has nearly the same light as its four neighbours."""
    is_even = np.ones(light.shape[:2], bool)
    for image, flags in (light, is_even), (light.swapaxes(0, 1), is_even.T):
        alike = largest(abs(image[1:] - image[:-1]) - SAME_LIGHT * image[1:]) < DARKEST_LEVEL
        flags[1:] &= alike
        flags[:-1] &= alike
    return is_even


def _scattered(frame: Frame, technique: Technique, segments: list[_Segments], width: int) -> list[Float32s]:
    """(n, 3) for each of the `segments`, from all lights."""
    assert frame.scene.haze
    pixels, starts, ends, _ = map(np.concatenate, zip(*segments, strict=True))
    order = np.argsort(pixels, kind="stable")
    lines, columns = np.divmod(pixels[order].astype(np.int32), np.int32(width))
    rays = Rays(columns, lines, starts[order], ends[order], _lens(frame.view, frame.haze_effort.stride))
    total = np.zeros((len(order), 3), np.float32)
    for light in _lights(frame, technique):
        cut, source = within_light(frame, light, rays), light.source
        if not len(lit := np.flatnonzero(cut.starts < cut.ends)):
            continue
        cut, blocked = cut.only(lit), source.shadow_intensity * bool(light.casters.any())
        color = source.intensity * source.haze_intensity * np.multiply(source.color, frame.scene.haze.color)
        if blocked > 0:
            with timing(frame.stats, "cpu_seconds"):
                shares = technique.scattered(frame, light, cut)
            if np.shape(shares) != (len(lit), 3):
                raise InputError(f"{type(technique).__name__}.scattered must return a colour for each ray")
            _add(total, order[lit], shares, blocked * color)
        if blocked < 1:
            _add(total, order[lit], unshadowed(frame, light, cut), (1 - blocked) * color)
    return np.split(total, np.cumsum([len(some.pixels) for some in segments[:-1]], dtype=int))


@kernel(small=math.inf)
def _add(total: Float32s, rays: Ints, shares: Float32s, color: Floats) -> None:
    for i in each(len(rays)):
        for k in range(3):
            total[rays[i], k] += np.maximum(shares[i, k], 0) * color[k]


def _lights(frame: Frame, technique: Technique) -> list[FrameLight]:
    """Each once, though it may light the surfaces in several passes."""
    firsts: dict[int, FrameLight] = {}
    for light in frame.lights(stand_ins=technique.uses_stand_ins):
        if light.source.intensity and light.source.haze_intensity:
            firsts.setdefault(light.index, light)
    return list(firsts.values())


def _lens(view: CameraView, stride: int) -> Lens:
    """For a picture that has one pixel in every `stride`."""
    # Rays change linearly from pixel to pixel, so three of them give all.
    columns, lines = stride * np.eye(2, 3) + np.reshape(ASIDE, (2, 1))
    origins, steps = view.rays_through(columns, lines)
    origins, steps = (np.column_stack([a - c, b - c, c]) for a, b, c in (origins - view.eye, steps))

    (x, y, _, w), forward = view.to_clip, -view.axes[2]
    if view.orthographic:  # with no perspective at all, a far cap at infinity would cover no pixel
        w = w + np.append(forward, 0) / (FAR_VIEWER * view.extent)
    x, y = (
        (side / 2 * (row + w) - (0.5 + aside) * w) / stride
        for row, side, aside in zip((x, y), view.size, ASIDE, strict=True)
    )
    matrices = (tuple(map(tuple, matrix.tolist())) for matrix in (origins, steps, np.array([x, y, w])))
    return Lens._make([*matrices, tuple(forward.tolist())])
