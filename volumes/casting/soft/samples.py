"""Places on a light to test. Every pixel uses the same ones, so a penumbra has no noise."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float32s, Floats, UInt32s, unsigned
from volumes.casting.soft.emitter import Emitter
from volumes.compiling import inlined
from volumes.geometry.vectors import Vector, dot, towards

MOST_SAMPLES = 4096
ROWS = 8192
INSIDE = 0.9995  # no sample is farther out than this
# Scenes are built on grids. Samples are kept off every grid, so that none lies exactly on an edge.
OFF_GRID = 0.4871239
WIDEST_TANGENT = 256


class Samples(NamedTuple):
    """Points of the square from -1 to 1, or of the disc inside it, sorted from the bottom up.

    Each lies on one of `ROWS` level lines, and `below[k]` of them lie under line k.

    From close by, the middle of a ball's disc fills most of the view. So a close point takes samples that
    crowd there. They are even over a cone whose half angle has this `tangent`, and serve up to twice that.
    """

    u: Float32s
    v: Float32s
    below: UInt32s
    tangent: float  # or 0, for samples that are even over the square or the disc itself


@cache
def spread_samples(count: int, disc: bool, tangent: float = 0.0) -> Samples:
    points = _sunflower(count, tangent) if disc else _relaxed_square(count)
    points /= np.maximum(1, np.linalg.norm(points, 2 if disc else np.inf, axis=1) / 0.999)[:, None]
    u, v = points[np.argsort(points[:, 1])].T
    rows = np.floor((v + 1) * ROWS / 2)
    u, v = u + OFF_GRID / ROWS, (rows + OFF_GRID) * 2 / ROWS - 1
    below = np.searchsorted(rows, np.arange(ROWS + 1)).astype(np.uint32)
    return Samples(u.astype(np.float32), v.astype(np.float32), below, tangent)


@inlined
def is_too_close(samples: Samples, emitter: Emitter, point: Vector) -> bool:
    """Whether a point outside a ball needs `closer` samples than these."""
    ahead, most = towards(emitter.centre, point), 2 * max(samples.tangent, 1.0)
    looks_wider = emitter.radius**2 * (1 + 1 / most**2) > dot(ahead, ahead)
    return looks_wider & (samples.tangent < WIDEST_TANGENT)


def closer(samples: Samples) -> Samples:
    return spread_samples(len(samples.u), True, 4 * max(samples.tangent, 1.0))


@inlined
def weight_of(samples: Samples, sine: float, u: float, v: float) -> float:
    """The solid angle that a sample stands for, up to a factor. `sine` is that of the `LightPlane`.

    The rim of a disc is seen from farther away, and at a slant. Crowded samples make up for a part of that.
    """
    off_centre = u * u + v * v
    ratio = (1 + off_centre * samples.tangent**2) / (1 + off_centre * (sine * sine / (1 - sine * sine)))
    root: float = np.sqrt(ratio)
    return ratio * root


@inlined
def first_above(samples: Samples, v: float) -> int:
    """The number of the first sample that is above the height `v`."""
    line = int((v + 1) * (ROWS / 2) + (1 - OFF_GRID))
    return unsigned(samples.below[unsigned(max(0, min(line, ROWS)))])


def _sunflower(count: int, tangent: float) -> Floats:
    """Equal steps outwards in area, or in a cone's solid angle. Each is a golden angle on from the last."""
    angles, inside = np.arange(count) * np.pi * (3 - np.sqrt(5)), (np.arange(count) + 0.5) / count
    radii = np.sqrt(inside)
    if tangent:
        radii = np.tan(np.arccos(1 - inside * (1 - math.cos(math.atan(tangent))))) / tangent
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _relaxed_square(count: int) -> Floats:
    """Points that a straight edge passes at an even rate, from any direction, so that no bands show.

    Each step sorts the points along many directions, and moves each towards the place that its rank would
    have in a perfectly even spread.
    """
    ranks = (np.arange(count) + 0.5) / count
    turns = np.linspace(0, np.pi, 48, endpoint=False)
    directions = np.c_[np.cos(turns), np.sin(turns)]
    even = _across_square(ranks, directions)
    points = np.random.default_rng(0).uniform(-0.7, 0.7, (count, 2))
    along = np.empty_like(even)
    for _ in range(60):
        heights = directions @ points.T
        np.put_along_axis(along, heights.argsort(axis=1), even, axis=1)
        points += 3.5 * (along - heights).T @ directions / len(turns)
    # Edges parallel to a panel's sides are the commonest, so those two spreads are made exact.
    return np.asarray(2 * ranks[points.argsort(axis=0).argsort(axis=0)] - 1)


def _across_square(shares: Floats, directions: Floats) -> Floats:
    """How far along each direction a line has each share of the square behind it."""
    short, long = np.sort(abs(directions), axis=1).T[..., None]
    tail = np.minimum(shares, 1 - shares)
    in_corner = tail < short / (2 * long)
    depth = np.where(in_corner, short + long - np.sqrt(8 * short * long * tail), long * (1 - 2 * tail))
    places: Floats = np.sign(shares - 0.5) * depth
    return places
