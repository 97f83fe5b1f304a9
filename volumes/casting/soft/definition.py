"""What one point sees of a light, in plain NumPy. `soft_shadow` gives the same answer much faster.

Seen from the point, the number of faces that cover a sample of the light changes only across silhouette
edges, by the same signed sum that bounds a hard shadow. So the edges give every sample's count, less one
constant. One ray then settles the constant: the samples with the least count are all lit, or none is
(Laine, Aila, Assarsson, Lehtinen and Akenine-Möller, "Soft Shadow Volumes for Ray Tracing", 2005).
"""

from dataclasses import dataclass

import numpy as np

from volumes.arrays import Bools, Floats, Int64s, Ints
from volumes.casting.patterns import through
from volumes.casting.soft import emitter as shape
from volumes.casting.soft.emitter import Emitter
from volumes.casting.soft.occluders import Occluders
from volumes.casting.soft.samples import INSIDE, closer, is_too_close, spread_samples, weight_of
from volumes.geometry.rays import barycentric, rays_triangles
from volumes.geometry.vectors import xyz, xyz_corners

_PYRAMID = np.array([(1, 0, 1), (-1, 0, 1), (0, 1, 1), (0, -1, 1)])  # its sides, from the point to the light


@dataclass(frozen=True)
class LightCoverage:
    """The light as one point sees it: a square, or a `disc`, from -1 to 1, with x to the right and y up."""

    disc: bool
    edges: Floats  # (n, 2, 2): the silhouette edges that cross that square, with more layers on their left
    counts: Ints  # (n,): how many layers more
    samples: Floats  # (samples, 2)
    arrives: Floats  # (samples, 3): the RGB that arrives from each
    weights: Floats  # (samples,): their shares of the light

    @property
    def blocked(self) -> Bools:
        return np.asarray(~self.arrives.any(axis=1))

    @property
    def share(self) -> Floats:
        """The RGB share of the whole light that arrives."""
        return self.weights @ self.arrives


def light_coverage(
    occluders: Occluders, emitter: Emitter, point: Floats, normal: Floats, samples: int
) -> LightCoverage:
    """`normal` is the flat unit normal of the surface at `point`, on the side that is asked about.

    The point must lie just off that surface.
    """
    disc, within = emitter.radius > 0, shape.is_within(emitter, tuple(point))
    pattern = spread_samples(samples, disc)
    while not within and is_too_close(pattern, emitter, tuple(point)):
        pattern = closer(pattern)
    u, v = np.array(pattern[:2], float)
    places, arrives = np.c_[u, v], np.zeros((samples, 3))
    if within or shape.is_behind(emitter, tuple(point)):
        even = np.full(samples, 1 / samples)
        return LightCoverage(disc, np.empty((0, 2, 2)), np.empty(0, int), places, arrives + within, even)

    # In these coordinates the point is the origin, and the ray to a sample runs along (u, v, 1).
    right, up, ahead, sine = shape.seen_from(emitter, tuple(point))
    axes = np.array([right, up, ahead])
    local = (occluders.points - point) @ np.linalg.inv(axes)
    rays, lengths = np.c_[u, v, np.ones(samples)], np.asarray(shape.ray_length(emitter, sine, u, v))

    # A face that touches the light can end a ray where it has no edge. Such faces are tested ray by ray.
    touching = touching_faces(occluders, emitter, np.arange(len(occluders.faces)))
    facing = np.sign(occluders.planes @ (*point, 1)).astype(int)
    facing[touching] = 0
    sums = facing[occluders.wings[:, 0]] - facing[occluders.wings[:, 1]]
    edges = np.flatnonzero(sums)
    segments, crosses = _project(local[occluders.edges[edges]], far=emitter.centre[3])
    edges = edges[crosses]

    # Four sums for each sample: the opaque layers, and the red, green and blue absorbance of the others.
    opaque = occluders.tints[:, None] == 0
    layer = np.c_[opaque, occluders.absorbances[occluders.tints] * ~opaque]
    layers = _crossings(segments, u, v) @ (sums[edges, None] * layer[occluders.wings[edges].min(axis=1)])
    touched = _hits(local[occluders.faces[touching]], rays, lengths) @ layer[touching]
    layers += touched

    candidates = (rays @ axes @ normal > 0) & (touched[:, 0] == 0)  # the rest are surely blocked
    if candidates.any():
        least = np.where(candidates, layers[:, 0], np.inf).argmin(0, keepdims=True)
        layers += _hits(local[occluders.faces], rays[least], lengths[least]) @ layer[:-1] - layers[least]
        lit = candidates & (layers[:, 0] == 0)
        arrives[lit] = np.exp(-layers[lit, 1:])

    # A face with a pattern has no edges to count. Each ray that crosses it reads its own texel.
    soup = occluders.patterned
    triangles = (soup.corners - point) @ np.linalg.inv(axes)
    near = np.flatnonzero(~(triangles @ _PYRAMID.T < 0).all(axis=1).any(axis=1))
    for sample, face in np.argwhere(_hits(triangles[near], rays, lengths)).tolist():
        face = near[face]
        corners = barycentric(xyz_corners(triangles[face]), (0.0, 0.0, 0.0), xyz(rays[sample]))
        arrives[sample] *= through(soup.transmittances, soup.rows[face], soup.faces[face], corners)

    weights = np.asarray(weight_of(pattern, sine, u, v))
    segments = np.where(sums[edges, None, None] > 0, segments, segments[:, ::-1])
    return LightCoverage(disc, segments, abs(sums[edges]), places, arrives, weights / weights.sum())


def touching_faces(occluders: Occluders, emitter: Emitter, faces: Ints) -> Int64s:
    """Those of the `faces` that may touch the light: their planes cut it, and their boxes overlap its box."""
    if not emitter.centre[3]:
        return np.empty(0, np.int64)
    planes, centre = occluders.planes[faces], np.array(emitter.centre)
    cut = faces[abs(planes @ centre) <= INSIDE * shape.extent(emitter, xyz(planes))]
    a, b, c = occluders.points.take(occluders.faces.take(cut, axis=0).T, axis=0) - centre[:3]
    half = np.abs(emitter.right) + np.abs(emitter.up) + emitter.radius
    overlaps = (np.minimum(np.minimum(a, b), c) <= half) & (np.maximum(np.maximum(a, b), c) >= -half)
    return np.asarray(cut[overlaps.all(axis=1)], np.int64)


def _project(ends: Floats, far: float) -> tuple[Floats, Bools]:
    """Clips (n, 2, 3) edges to the pyramid between the point and the light, and projects what is left."""
    x, y, z = ends.T
    start, end = np.array([z + x, z - x, z + y, z - y, 1 - far * z]).swapaxes(0, 1)  # positive inside
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = start / (start - end)
    enters, leaves = np.where(start < 0, crossing, 0).max(axis=0), np.where(end < 0, crossing, 1).min(axis=0)
    kept = (enters < leaves) & ~((start < 0) & (end < 0)).any(axis=0)
    along = np.c_[enters, leaves][kept, :, None]
    clipped = ends[kept, :1] * (1 - along) + ends[kept, 1:] * along
    return clipped[..., :2] / clipped[..., 2:], kept


def _crossings(segments: Floats, u: Floats, v: Floats) -> Ints:
    """(samples, n): +1 where the path to a sample crosses to a segment's left, and -1 to its right.

    The path goes up the middle of the light, and then sideways. So it never leaves even a round light.
    """
    (u0, u1), (v0, v1), u, v = *segments.T, u[:, None], v[:, None]
    above_start, above_end = (v >= v0).astype(int), (v >= v1).astype(int)
    beyond = ((u - u0) * (v1 - v0) - (v - v0) * (u1 - u0)) * (v1 - v0) > 0
    # The first term counts along the sample's row from far left. The others move its start to the middle.
    crossings: Ints = (above_end - above_start) * beyond + above_start * (u0 < 0) - above_end * (u1 < 0)
    return crossings


def _hits(triangles: Floats, rays: Floats, lengths: Floats) -> Bools:
    """(rays, triangles): whether each ray from the origin meets each triangle before its length is up."""
    inside, distances = rays_triangles(triangles, np.zeros(3), rays[:, None])
    return inside & (distances > 0) & (distances < lengths[:, None])
