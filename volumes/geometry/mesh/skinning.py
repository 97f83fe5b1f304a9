"""Posing meshes: morph targets, then linear blend skinning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from volumes.arguments import finite_array
from volumes.arrays import Floats, Ints
from volumes.compiling import in_threads, kernel, shares
from volumes.errors import InputError
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.pool import Pool, Ragged, part, ragged

_VERTICES_PER_THREAD = 20_000  # for fewer, waking a thread costs more than it saves
_NO_MATRICES, _NO_BLEND = np.zeros((1, 0, 4, 4)), np.zeros((1, 0))


class Motion(NamedTuple):
    """Some poses of one mesh."""

    matrices: Floats  # (poses, joints, 4, 4)
    blend: Floats  # (poses, morph targets)
    stamp: object  # equal for equal motions


@dataclass(frozen=True, eq=False)
class Posed:
    """The vertices of some meshes, each in one or more poses."""

    points: Ragged  # each pose's vertices, in object space
    bounds: Floats  # (poses, 2, 3)

    @property
    def vertices(self) -> Floats:
        """(poses, vertices, 3), if all the poses are of one mesh."""
        return self.points.values.reshape(len(self.bounds), -1, 3)


NOT_POSED = Posed(ragged(np.empty((0, 3)), []), np.empty((0, 2, 3)))


class Rigs(NamedTuple):
    """The `arrays` of some skinners, pooled."""

    rest: Ragged  # (vertices, 3)
    morphs: Ragged  # (targets * vertices, 3) offsets
    joints: Ragged  # (vertices * influences,), the heaviest first, and -1 where there are no more
    weights: Ragged


class Skinner:
    """Vertices and their rig. Weights are scaled to sum to 1, and a vertex with none stays where it is."""

    def __init__(self, vertices: Any, joints: Any = None, weights: Any = None, morphs: Any = None) -> None:
        self.points = finite_array(vertices, "vertices", (None, 3))  # at rest
        count = len(self.points)
        self._joints, self._weights = _influences(joints, weights, count)
        morphs = np.zeros((0, count, 3)) if morphs is None else morphs
        self._morphs = finite_array(morphs, "morphs", (None, count, 3)).astype(np.float32)
        self._joint_count = int(self._joints.max(initial=-1)) + 1

    def weld(self, faces: Ints) -> Topology:
        """Joins the vertices that are in one place and move alike, so that a seam cannot crack."""
        traits = np.hstack([self._joints, self._weights, *self._morphs])
        topology = Topology(self.points, faces, traits=traits)
        kept = topology.originals
        self.points, self._morphs = self.points[kept], self._morphs[:, kept]
        self._joints, self._weights = self._joints[kept], self._weights[kept]
        return topology

    @property
    def arrays(self) -> dict[str, Floats | Ints]:
        return {
            "rest": self.points,
            "morphs": self._morphs.reshape(-1, 3),
            "joints": self._joints.astype(np.int32).ravel(),
            "weights": self._weights.ravel(),
        }

    def motion(self, joint_matrices: Any = None, morph_weights: Any = None) -> Motion:
        """Checks (joints, 4, 4) matrices and (targets,) weights against the rig. None leaves it at rest.

        Either may have a leading axis, which gives that many poses.
        """
        matrices: Floats = _NO_MATRICES
        blend: Floats = _NO_BLEND
        if joint_matrices is not None and self._joint_count:
            matrices = finite_array(joint_matrices, "joint_matrices", (None, 4, 4), (None, None, 4, 4))
            matrices = matrices if matrices.ndim == 4 else matrices[None]
            if matrices.shape[1] < self._joint_count:
                raise InputError(
                    f"the rig uses {self._joint_count} joints, but joint_matrices holds {matrices.shape[1]}"
                )
        if morph_weights is not None and (targets := len(self._morphs)):
            blend = finite_array(morph_weights, "morph_weights", (targets,), (None, targets))
            blend = blend.reshape(-1, targets)
        stamp = matrices.shape, matrices.tobytes(), blend.shape, blend.tobytes()
        if len(matrices) == len(blend):
            return Motion(matrices, blend, stamp)
        if len(blend) == 1:
            return Motion(matrices, blend.repeat(len(matrices), axis=0), stamp)
        if len(matrices) == 1:
            return Motion(matrices.repeat(len(blend), axis=0), blend, stamp)
        raise InputError(f"joint_matrices holds {len(matrices)} poses, but morph_weights {len(blend)}")

    def pose(self, joint_matrices: Any = None, morph_weights: Any = None) -> Posed:
        rigs = Pool(Rigs).holding([self])
        return pose_all(rigs, rigs.numbers([self]), [self.motion(joint_matrices, morph_weights)])


def pose_all(rigs: Pool[Rigs], numbers: Ints, motions: Sequence[Motion]) -> Posed:
    """Puts the skinner `numbers[i]` of the pool `rigs` through `motions[i]`, for every i."""
    poses, joints, targets = np.array([(*m.matrices.shape[:2], m.blend.shape[1]) for m in motions]).T
    rig_of = numbers.repeat(poses)
    matrices = ragged(np.concatenate([m.matrices.reshape(-1, 4, 4) for m in motions]), joints.repeat(poses))
    blends = ragged(np.concatenate([m.blend.ravel() for m in motions]), targets.repeat(poses))
    sizes = rigs.arrays.rest.sizes(rig_of)
    points, bounds = ragged(np.empty((sizes.sum(), 3)), sizes), np.empty((len(rig_of), 2, 3))
    in_threads(
        lambda share: _pose_some(
            rigs.arrays, rig_of, matrices, blends, share.start, share.stop, points, bounds
        ),
        shares(len(rig_of), least=_VERTICES_PER_THREAD * len(sizes) // len(points.values)),
    )
    return Posed(points, bounds)


def _influences(joints: Any, weights: Any, count: int) -> tuple[Floats, Floats]:
    """Each vertex's joints in one standard order, the heaviest first, with -1 where the weight is 0."""
    if joints is None or weights is None:
        return np.zeros((count, 0)), np.zeros((count, 0))
    joints = finite_array(joints, "joints", (count, None))
    weights = finite_array(weights, "weights", joints.shape)
    if (weights < 0).any() or (joints[weights > 0] < 0).any() or (joints >= 2**31).any():
        raise InputError("joints and weights must be 0 or more, and joints below 2**31")
    joints = np.where(weights > 0, joints, -1)
    order = np.lexsort([joints, -weights])
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
    totals = weights.sum(axis=1, keepdims=True)
    return joints, weights / np.where(totals > 0, totals, 1)


@kernel(small=math.inf)
def _pose_some(
    rigs: Rigs,
    rig_of: Ints,
    matrices: Ragged,
    blends: Ragged,
    first: int,
    stop: int,
    points: Ragged,
    bounds: Floats,
) -> None:
    for pose in range(first, stop):
        rig = rig_of[pose]
        skin = _Skin(
            part(rigs.rest, rig), part(rigs.morphs, rig), part(rigs.joints, rig), part(rigs.weights, rig)
        )
        _pose(skin, part(matrices, pose), part(blends, pose), part(points, pose), bounds[pose])


class _Skin(NamedTuple):
    """The arrays of one skinner, taken out of `Rigs`."""

    rest: Floats
    morphs: Floats
    joints: Ints
    weights: Floats


def _pose_by_definition(skin: _Skin, matrices: Floats, blend: Floats, points: Floats, bounds: Floats) -> None:
    count = len(skin.rest)
    points[:] = skin.rest
    # Each morph target adds its offsets.
    for amount, offsets in zip(blend, skin.morphs.reshape(-1, count, 3), strict=False):
        points += amount * offsets
    # Each joint then carries the vertex, and the results are mixed by weight.
    if len(matrices):
        joints, weights, mixed = skin.joints.reshape(count, -1), skin.weights.reshape(count, -1), 0 * points
        for matrix, weight in zip(matrices[joints.T], weights.T, strict=True):
            mixed += weight[:, None] * ((matrix[:, :3, :3] * points[:, None]).sum(axis=2) + matrix[:, :3, 3])
        np.copyto(points, mixed, where=joints[:, :1] >= 0)
    bounds[:] = points.min(axis=0), points.max(axis=0)


@kernel(definition=_pose_by_definition)
def _pose(skin: _Skin, matrices: Floats, blend: Floats, points: Floats, bounds: Floats) -> None:
    rest, morphs, joints, weights = skin
    influences, m = len(joints) // len(rest) if len(matrices) else 0, matrices
    low_x = low_y = low_z = np.inf
    high_x = high_y = high_z = -np.inf
    for v in range(len(rest)):
        x, y, z = rest[v, 0], rest[v, 1], rest[v, 2]
        for target in range(len(blend)):
            if blend[target] != 0:
                x += blend[target] * morphs[target * len(rest) + v, 0]
                y += blend[target] * morphs[target * len(rest) + v, 1]
                z += blend[target] * morphs[target * len(rest) + v, 2]
        if influences and joints[v * influences] >= 0:
            sum_x = sum_y = sum_z = 0.0
            for k in range(v * influences, (v + 1) * influences):
                j, weight = joints[k], weights[k]
                if j < 0:
                    break
                sum_x += weight * (m[j, 0, 0] * x + m[j, 0, 1] * y + m[j, 0, 2] * z + m[j, 0, 3])
                sum_y += weight * (m[j, 1, 0] * x + m[j, 1, 1] * y + m[j, 1, 2] * z + m[j, 1, 3])
                sum_z += weight * (m[j, 2, 0] * x + m[j, 2, 1] * y + m[j, 2, 2] * z + m[j, 2, 3])
            x, y, z = sum_x, sum_y, sum_z
        points[v, 0], points[v, 1], points[v, 2] = x, y, z
        low_x, low_y, low_z = min(low_x, x), min(low_y, y), min(low_z, z)
        high_x, high_y, high_z = max(high_x, x), max(high_y, y), max(high_z, z)
    for k, extreme in enumerate((low_x, low_y, low_z, high_x, high_y, high_z)):
        bounds[k // 3, k % 3] = extreme
