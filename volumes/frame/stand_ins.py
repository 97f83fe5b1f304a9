"""Objects that cast with a simpler mesh than they show.

A stand-in, or shadow proxy, is an invisible caster that is placed and posed as its owner is.
"""

import numpy as np
from attrs import evolve
from scipy.spatial import KDTree
from trimesh import Trimesh

from volumes.frame.shape import Shape, shapes_of
from volumes.geometry.mesh.intake import joined
from volumes.geometry.mesh.parts import NO_JOINT, split_into_parts, stand_in_for
from volumes.gl.device import Device
from volumes.scene.objects import Object, Rig


def stand_in_shape(device: Device, owner: Object, shape: Shape) -> Shape | None:
    """What casts for the `owner` of this `shape`. It is None if the owner has no area to fit it to."""
    choice = owner.stand_in
    model = device.keep(
        ("stand-in", shape, choice if isinstance(choice, str) else id(choice)),
        lambda: _fitted(shape, choice) if isinstance(choice, str) else _given(shape, choice),
        stamp=hash(choice),
    )
    return shapes_of(device, [model])[0]


def _fitted(shape: Shape, kind: str) -> Object:
    """One shape for each part, bound to that part's joint alone."""
    skin = (shape.rig.joints, shape.rig.weights) if shape.rig else ()
    parts = split_into_parts(shape.vertices, shape.faces, *skin)
    meshes = [stand_in_for(shape.vertices, part, kind) for _, part in parts]
    model = _given(shape, Trimesh(*joined(meshes), process=False))
    if model.rig is not None:
        joints = np.repeat([joint for joint, _ in parts], [len(points) for points, _ in meshes])[:, None]
        model.rig = evolve(model.rig, joints=joints.clip(0), weights=1.0 * (joints != NO_JOINT))
    return model


def _given(shape: Shape, mesh: Trimesh) -> Object:
    """Each vertex moves as the nearest of the owner's does."""
    rig = shape.rig
    if rig is not None:
        nearest = KDTree(shape.vertices).query(mesh.vertices)[1]
        rig = Rig(
            joints=None if rig.joints is None else np.asarray(rig.joints)[nearest],
            weights=None if rig.weights is None else np.asarray(rig.weights)[nearest],
            morphs=None if rig.morphs is None else np.asarray(rig.morphs)[:, nearest],
        )
    return Object(mesh, visible=False, rig=rig)
