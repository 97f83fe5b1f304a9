"""A wind-up robot of closed parts, with limbs that bend, and its walk. It faces +z."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from trimesh import Trimesh

from volumes.arrays import Floats
from volumes.gallery.kit.modelling import (
    X,
    Z,
    ball,
    copies,
    hoop,
    lathe,
    merged,
    moved,
    painted,
    tube,
    turned,
)
from volumes.gallery.kit.palette import CHALK, CORAL, GLOSSY, GOLD, IRON, SLATE, TEAL, WATER
from volumes.scene.objects import Object, Rig

STRIDE = 1.3  # the ground covered in one cycle of two steps
ANKLE = 0.13

# Each joint's parent, and the point it turns about. Parents come first.
JOINTS: dict[str, tuple[str, tuple[float, float, float]]] = {
    "hips": ("", (0, 0.8, 0)),
    "chest": ("hips", (0, 0.95, 0)),
    "head": ("chest", (0, 1.36, 0)),
    "key": ("chest", (0, 1.12, 0)),
}
for _side, _x in ("left", 1), ("right", -1):
    JOINTS |= {
        f"{_side} arm": ("chest", (0.27 * _x, 1.25, 0)),
        f"{_side} forearm": (f"{_side} arm", (0.37 * _x, 1.0, 0)),
        f"{_side} thigh": ("hips", (0.13 * _x, 0.78, 0)),
        f"{_side} shin": (f"{_side} thigh", (0.13 * _x, 0.45, 0)),
        f"{_side} foot": (f"{_side} shin", (0.13 * _x, ANKLE, 0)),
    }
NAMES = tuple(JOINTS)
PIVOTS = np.array([pivot for _, pivot in JOINTS.values()])
FEET = [NAMES.index("left foot"), NAMES.index("right foot")]


def robot(detail: float = 1) -> Object:
    """One robot, standing. Set its `joint_matrices` from `walk`. Less `detail` gives fewer triangles."""
    parts, joints, weights = [], [], []
    for part, parent, child in _parts(detail):
        # Each vertex is shared between two joints, by how far it lies past the second one's pivot.
        parent_y, child_y = (JOINTS[name][1][1] for name in (parent, child))
        past = (part.vertices[:, 1] - child_y) * np.sign(child_y - parent_y)
        share = np.clip(0.5 + past / 0.2, 0, 1) * (parent != child)
        parts.append(part)
        joints.append(np.tile([NAMES.index(parent), NAMES.index(child)], (len(share), 1)))
        weights.append(np.c_[1 - share, share])
    rig = Rig(joints=np.concatenate(joints), weights=np.concatenate(weights), joint_names=NAMES)
    return Object(merged(*parts), rig=rig, joint_matrices=bent({}), material=GLOSSY, crease=50)


def walk(cycles: Any) -> Floats:
    """Joint matrices (..., joints, 4, 4), for robots that are `cycles` of two steps into their walk."""
    phase = 2 * np.pi * np.asarray(cycles, float)
    bends = {"chest": 4 + 2 * np.cos(2 * phase), "head": -4 - 3 * np.cos(2 * phase)}
    for side, own in ("left", phase), ("right", phase + np.pi):
        thigh, knee = -8 - 27 * np.sin(own), 6 + 52 * np.maximum(np.cos(own + 0.35), 0) ** 2
        bends |= {f"{side} thigh": thigh, f"{side} shin": knee, f"{side} foot": -0.85 * (thigh + knee)}
        bends |= {f"{side} arm": 34 * np.sin(own), f"{side} forearm": -36 + 18 * np.sin(own)}
    return bent(bends, key=360 * np.asarray(cycles))


def bent(bends: dict[str, Any], key: Any = 0) -> Floats:
    """Joint matrices for angles about x by joint name, with the lower foot on the ground."""
    matrices = turned(X, np.stack(np.broadcast_arrays(*(bends.get(name, 0) for name in NAMES)), axis=-1))
    matrices[..., NAMES.index("key"), :, :] = turned(Z, key)
    matrices[..., :3, 3] = PIVOTS - np.vecdot(matrices[..., :3, :3], PIVOTS[:, None])
    for joint, (parent, _) in enumerate(JOINTS.values()):
        if parent:
            matrices[..., joint, :, :] = matrices[..., NAMES.index(parent), :, :] @ matrices[..., joint, :, :]
    ankles = np.vecdot(matrices[..., FEET, 1, :3], PIVOTS[FEET]) + matrices[..., FEET, 1, 3]
    matrices[..., 1, 3] += ANKLE - ankles.min(axis=-1, keepdims=True)
    return matrices


def _parts(detail: float) -> Iterator[tuple[Trimesh, str, str]]:
    """Each part, and the two joints that it follows."""

    def steps(count: int) -> int:
        return max(round(count * detail), 4)

    fine = round(2 * detail)  # how often a ball's triangles are divided
    rough = max(fine - 1, 0)
    yield _barrel((0.25, 0.31, 0.19), (0, 1.03, 0), CORAL, steps(16), steps(24)), "hips", "chest"
    yield lathe([(0.07, 1.3), (0.07, 1.44)], SLATE, steps(13)), "chest", "head"
    ear = lathe([(0.09, 0.24), (0.09, 0.3), (0.05, 0.33)], TEAL, steps(14))
    head = merged(
        _barrel((0.28, 0.21, 0.22), (0, 1.6, 0), CHALK, steps(14), steps(24)),
        ball((0.215, 0.125, 0.09), (0, 1.6, 0.17), IRON, fine),
        copies(ball((0.035, 0.05, 0.02), (0, 0, 0), WATER, rough), moved([-0.08, 0.08], 1.61, 0.25)),
        copies(ear, moved(0, 1.6) @ turned(Z, [90, -90])),
        lathe([(0.014, 1.78), (0.014, 2.0)], SLATE, steps(8)),
        ball(0.045, (0, 2.02, 0), GOLD, rough),
    )
    yield head, "head", "head"
    loop = hoop(0.1, 0.024, GOLD, steps(16), steps(6))
    loops = copies(loop, moved(0, [1.01, 1.23], -0.43) @ turned(Z, 90))
    yield merged(loops, tube([(0, 1.12, -0.15), (0, 1.12, -0.46)], 0.028, GOLD, steps(10))), "key", "key"
    for side, x in ("left", 1), ("right", -1):
        down = np.linspace(0, 1, steps(14))
        arm = np.c_[x * (0.2 + 0.19 * (1 - (1 - down) ** 4)), 1.27 - 0.5 * down**1.3, 0 * down]
        yield tube(arm, 0.058 - 0.014 * down, CHALK, steps(12)), f"{side} arm", f"{side} forearm"
        hand = ball((0.07, 0.09, 0.08), (0.39 * x, 0.73, 0), TEAL, rough)
        yield hand, f"{side} forearm", f"{side} forearm"
        leg = np.linspace((0.13 * x, 0.84, 0), (0.13 * x, 0.1, 0), steps(16))
        yield tube(leg, np.linspace(0.08, 0.055, len(leg)), CHALK, steps(14)), f"{side} thigh", f"{side} shin"
        yield ball((0.1, 0.08, 0.18), (0.13 * x, 0.08, 0.05), TEAL, fine), f"{side} foot", f"{side} foot"


def _barrel(radii: Any, centre: Any, color: Any, rings: int, sides: int) -> Trimesh:
    """A solid whose shape is between a ball and a cylinder."""
    angles = np.linspace(-1.54, 1.54, rings)
    shape = lathe(np.c_[np.cos(angles) ** 0.6, np.sign(angles) * abs(np.sin(angles)) ** 0.8], color, sides)
    return painted(shape.vertices * radii + centre, shape.faces, color)
