"""The scene cut by the plane that holds one ray and the light. In that plane, shadows are a 2D problem."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import font_source_sans_pro
import numpy as np
from attrs import frozen
from PIL import Image, ImageDraw, ImageFont

from volumes.arrays import Floats, Ints, Pixels
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.clipping import zero_lines
from volumes.geometry.transforms import UP, unit
from volumes.gl.api import GL
from volumes.gl.state import configure
from volumes.render.overlays import colors
from volumes.render.overlays.brushes import draw_lines, loop, paste
from volumes.render.overlays.counts import COUNT_LEGEND
from volumes.render.overlays.pixel import Crossing, Ray, crossings_of, just_before, ray_through, surface_at
from volumes.render.overlays.subject import Legend, Subject
from volumes.scene.materials import Color
from volumes.techniques.base import Technique

FAR = 1e3  # times the scene's reach: where points at infinity are drawn
SIZE = 280, 220  # pixels at scale 1
FOOTER = 26
MOST_BADGES = 12
PAPER: Color = (0.97, 0.96, 0.93)
MINUS = "\N{MINUS SIGN}"


@frozen(eq=False, kw_only=True)
class Slice:
    """Points are (right, up) in the plane, from the start of the ray. Segments are (n, 2, 2)."""

    ray: Ray
    step: Floats  # of the ray
    surface: float  # in steps, or infinity
    before: list[Crossing]
    behind: list[Crossing]
    light: Floats  # (right, up, w)
    surfaces: Floats
    walls: Floats  # the volumes that are counted
    shadows: Floats  # the same with none of the technique's faults, so they are closed


def slice_along(frame: Frame, technique: Technique, light: FrameLight, ray: Ray, surface: float) -> Slice:
    """The ray ends `surface` steps on."""
    source = light.seen_from(ray.start)
    normal = np.cross(ray.step, source[:3])
    if np.linalg.norm(normal) < 1e-6 * np.linalg.norm(source[:3]):  # any plane holds a light on the ray
        normal = np.cross(ray.step, frame.view.axes[1])
    normal = unit(normal)
    upright = UP if abs(normal[1]) < 0.999 else source[:3] + frame.view.axes[0]
    right = unit(np.cross(upright, normal))
    axes = np.array([right if right @ ray.step >= 0 else -right, np.cross(normal, right), normal])

    def cut_volumes(volumes: Sequence[Volume]) -> Floats:
        corners = np.concatenate([np.empty((0, 3, 4)), *(each.vertices[each.faces] for each in volumes)])
        xyz, w = corners[..., :3] - corners[..., 3:] * ray.start, corners[..., 3:]
        lengths = np.linalg.norm(xyz, axis=-1, keepdims=True).clip(1e-30)
        distant = source[3] * source[:3] + FAR * frame.reach * xyz / lengths
        return _cut(np.where(w == 0, distant, xyz / np.where(w == 0, 1, w)) @ axes.T)

    counted = technique.by_counting_method().get("zfail", technique)  # so that it has its caps
    sound = technique.without_faults() or technique
    volumes = counted.volumes(frame, light)
    walls = cut_volumes(volumes)
    corners = frame.table.triangles(np.flatnonzero(frame.table.visible))[0] - ray.start
    crossings, tie = crossings_of(ray, volumes), just_before(frame, surface)
    return Slice(
        ray=ray,
        step=axes[:2] @ ray.step,
        surface=surface,
        before=[crossing for crossing in crossings if crossing.distance < tie],
        behind=[crossing for crossing in crossings if crossing.distance >= tie],
        light=np.append(axes[:2] @ source[:3], source[3]),
        surfaces=_cut(corners @ axes.T),
        walls=walls,
        shadows=walls if sound == counted else cut_volumes(sound.volumes(frame, light)),
    )


def _cut(triangles: Floats) -> Floats:
    """The segments in which (n, 3, 3) triangles meet z = 0."""
    return zero_lines(triangles[..., :2], -triangles[..., 2])


def counts_within(segments: Floats, size: tuple[int, int]) -> Ints:
    """(height, width): how many of the closed outlines hold each pixel. `segments` are in pixels."""
    width, height = size
    changes = np.zeros((height, width + 1), int)
    (x0, y0), (x1, y1) = segments.transpose(1, 2, 0)
    centres = np.arange(height)[:, None] + 0.5
    rows, which = np.nonzero((y0 <= centres) != (y1 <= centres))
    x0, y0, x1, y1 = x0[which], y0[which], x1[which], y1[which]
    columns = np.rint(x0 + (x1 - x0) * (rows + 0.5 - y0) / (y1 - y0)).clip(0, width).astype(int)
    np.add.at(changes, (rows, columns), np.where(y1 > y0, 1, -1))
    return np.asarray(abs(changes.cumsum(axis=1)[:, :-1]))


def signed(number: int) -> str:
    return f"{number:+d}".replace("-", MINUS) if number else "0"


def draw_slice(subject: Subject) -> Legend:
    """The inset, and a ring in the scene where its ray ends."""
    frame, canvas, built, scale = subject.frame, subject.canvas, subject.built, subject.scale
    seen, pixel = subject.clicked or (built, (built.size[0] // 2, built.size[1] // 2))
    ray = ray_through(seen, *pixel)
    surface = surface_at(seen.afresh(), ray, pixel)[0]  # frames of one size share a depth image
    cut = slice_along(built, subject.technique, subject.light, ray, surface)
    canvas.target.bind()
    if np.isfinite(cut.surface):
        hit, turns = cut.ray.at(cut.surface), np.linspace(0, 2 * np.pi, 24, endpoint=False)
        section = frame.view.section(float(frame.view.depths(hit)))
        radius = 7 * scale * np.linalg.norm(section[1] - section[0]) / frame.size[0]
        ring = loop(hit + radius * np.c_[np.cos(turns), np.sin(turns)] @ frame.view.axes[:2])
        draw_lines(frame, ring, colors.INK, 5 * scale, hidden=1)
        draw_lines(frame, ring, colors.WHITE, 2.5 * scale, hidden=1)
    zoom = min(scale, 0.5 * canvas.size[0] / SIZE[0])
    width, height = (max(round(zoom * side), 1) for side in SIZE)
    left, top = subject.free_corner
    GL.glViewport(left, canvas.size[1] - top - height, width, height)
    configure()
    subject.findings.diagram = diagram(cut, max(2 * zoom, 0.5))  # at twice the size, for smooth lines
    paste(frame.device, subject.findings.diagram)
    return COUNT_LEGEND


def diagram(cut: Slice, scale: float) -> Pixels:
    """RGBA, top row first."""
    size = round(scale * SIZE[0]), round(scale * SIZE[1])
    room = np.subtract(size, (0, scale * FOOTER))
    # It frames the ray from a little before its first crossing to a little past its last.
    distances = [d for each in (*cut.before, *cut.behind) if (d := each.distance) < 2 * cut.surface]
    distances = [d for d in (*distances, cut.surface) if np.isfinite(d)] or [1.0]
    framed = [cut.step * min(distances), cut.step * max(distances)]
    reach = float(np.linalg.norm(framed[1]))
    towards = cut.light[:2] - cut.light[2] * cut.step * min(cut.surface, max(distances))
    # It frames the lamp too, or else some of the way to it.
    near_lamp = cut.light[2] and np.linalg.norm(towards) < reach
    framed.append(cut.light[:2] if near_lamp else framed[0] + 0.4 * reach * unit(towards + 1e-12))
    span = 1.42 * float((np.ptp(framed, axis=0) * (room[1] / room[0], 1)).max())
    middle = (np.min(framed, axis=0) + np.max(framed, axis=0)) / 2

    def placed(points: Floats) -> Any:
        return (points - middle) * (1, -1) * room[1] / span + room / 2

    def at_edge(way: Floats, start: Floats, limit: float) -> Any:
        """`limit` pixels from `start`, or less if that is outside the diagram."""
        way, margin = unit(way * (1, -1)), 22 * scale
        gaps = np.where(way > 0, room - margin - start, start - margin) / abs(way).clip(1e-9)
        return start + way * min(limit, gaps.min())

    shades = np.array([PAPER, *colors.COUNTS]) * 0.6 + np.multiply(PAPER, 0.4)
    palette = np.c_[np.rint(255 * shades), np.full(len(shades), 255)].astype(np.uint8)
    counts = counts_within(placed(cut.shadows), size).clip(0, len(palette) - 1)
    page = Image.fromarray(palette[counts])
    pen, font = ImageDraw.Draw(page), _font(round(16 * scale))

    def line(points: Floats, color: Color, width: float) -> None:
        pen.line(points.ravel().tolist(), _ink(color), max(round(width * scale), 1))

    def disc(centre: Floats, radius: float, color: Color, text: str = "") -> None:
        centre = centre.round(3)  # one at the margin must not jump by a pixel with rounding
        pen.circle(centre.tolist(), radius * scale, _ink(color), _ink(colors.INK), max(round(scale), 1))
        pen.text(centre.tolist(), text, _ink(colors.INK), font, "mm")

    for segments, color, width in (cut.walls, colors.COUNTS[2], 1), (cut.surfaces, colors.INK, 2.5):
        ends = placed(segments)
        for segment in ends[(ends.max(axis=1) > 0).all(axis=1) & (ends.min(axis=1) < size).all(axis=1)]:
            line(segment, color, width)

    hit = placed(cut.step * min(cut.surface, max(distances)))
    eye = at_edge(-cut.step, hit, float(np.linalg.norm(hit - placed(np.zeros(2)))))
    beyond = hit + 2 * max(size) * unit(cut.step * (1, -1))
    line(np.array([hit, beyond]), colors.ZFAIL_SIDES if np.isfinite(cut.surface) else colors.ZPASS_SIDES, 2.5)
    line(np.array([eye, hit]), colors.ZPASS_SIDES, 2.5)
    to_lamp = float(np.linalg.norm(hit - placed(cut.light[:2]))) if cut.light[2] else np.inf
    disc(at_edge(towards + 1e-12, hit, to_lamp), 19, colors.LIT, "light")
    disc(eye, 15, colors.WHITE, "eye")
    # Entries go above the ray and exits below, since a shared side has one of each at the same place.
    crossings = [each for each in (*cut.before, *cut.behind) if np.isfinite(each.distance)]
    for sign, color in (1, colors.ENTRY), (-1, colors.EXIT):
        places = [placed(cut.step * each.distance) for each in crossings if each.sign == sign]
        forward, last = unit(cut.step * (1, -1)), -np.inf
        for _, together in groupby(places[:MOST_BADGES], lambda place: tuple(np.rint(place / scale))):
            place, *others = together
            last = max(place @ forward, last + 21 * scale)  # moved along, clear of the one before
            badge = place + (last - place @ forward) * forward + 19 * sign * scale * forward[::-1] * (1, -1)
            line(np.array([place, badge]), colors.INK, 1)
            disc(badge, 10.5, color, signed(sign * (1 + len(others))))
    if np.isfinite(cut.surface):
        disc(hit, 4.5, colors.WHITE)

    pen.rectangle((0, float(room[1]), *size), _ink(colors.INK))
    pen.text((size[0] / 2, float(room[1] + size[1]) / 2), _sums(cut), _ink(colors.WHITE), font, "mm")
    return np.asarray(page)


def _sums(cut: Slice) -> str:
    if np.isinf(cut.surface):
        return "The ray meets no surface"
    zpass, zfail = (sum(each.sign for each in crossings) for crossings in (cut.before, cut.behind))
    if zpass == -zfail:
        return f"Count at the surface: {signed(zpass)}, " + ("in a volume" if zpass else "in no volume")
    return f"z-pass counts {signed(zpass)}, z-fail counts {signed(-zfail)}"


def _ink(color: Color) -> tuple[int, ...]:
    return tuple(round(255 * share) for share in color)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_source_sans_pro.SourceSansProSemibold, size)
