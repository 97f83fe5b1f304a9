"""Fitting ellipsoids to casters: one for each caster, or one for each of its parts."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

import numpy as np
from trimesh import creation

from volumes.arrays import Bools, Floats, Ints
from volumes.frame.shape import Shape
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import aabb_diagonals
from volumes.geometry.mesh.ellipsoids import Ellipsoids, fit_ellipsoid, outermost
from volumes.geometry.mesh.parts import NO_JOINT, split_into_parts

_MARKER_DIRECTIONS = creation.icosahedron().vertices
SCENERY = 0.7  # a caster that spans this share of the scene is the scene: a floor, a room, a landscape
SWELL = 1.2  # limbs taper to nothing at their joints, unless they are made to overlap


class Anatomy:
    """A shape's parts at rest. In a pose, each part follows a dozen of its outermost vertices."""

    def __init__(self, shape: Shape, *, whole: bool) -> None:
        skin = (shape.rig.joints, shape.rig.weights) if shape.rig else ()
        groups = [(NO_JOINT, shape.faces)] if whole else split_into_parts(shape.vertices, shape.faces, *skin)
        fits = [(joint, faces, *fit_ellipsoid(shape.vertices[faces])) for joint, faces in groups]
        fits = [fit for fit in fits if fit[3] > 0]
        self.joints = [joint for joint, *_ in fits]
        self.areas = np.array([area for *_, area in fits])
        self.rest = Ellipsoids(
            np.array([fit[2].centres for fit in fits]), np.array([fit[2].spreads for fit in fits])
        )
        self._names = dict(enumerate(shape.rig.joint_names)) if shape.rig else {}
        if shape.rig is not None and fits:
            owned = [(np.unique(faces), ellipsoid) for _, faces, ellipsoid, _ in fits]
            markers = np.array(
                [own[outermost(shape.vertices[own], e, _MARKER_DIRECTIONS)] for own, e in owned]
            )
            self._markers = shape.source.caster.topology.welded_index[markers]
            self._middles = shape.vertices[markers].mean(axis=1)
            self._solver = np.linalg.pinv(shape.vertices[markers] - self._middles[:, None], rtol=1e-4)

    def named(self, joints: Collection[str]) -> Bools:
        """The parts of these joints; or all parts, if the shape has none of them."""
        if not any(name in joints for name in self._names.values()):
            return np.ones(len(self.joints), bool)
        return np.array([self._names.get(joint) in joints for joint in self.joints])

    def posed(self, poses: Floats) -> Ellipsoids:
        """(poses, parts) ellipsoids in the shape's own space, from (poses, welded vertices, 3)."""
        markers = poses.take(self._markers, axis=1)
        # The affine map that best takes the markers from rest to their pose.
        linear = (self._solver @ markers).mT
        return Ellipsoids(self.rest.centres - self._middles, self.rest.spreads).moved(
            linear, markers.mean(axis=2)
        )


class Bodies(NamedTuple):
    """One row for each blob."""

    centres: Floats
    spreads: Floats
    sizes: Floats  # the whole caster's mean diameter
    diagonals: Floats  # of the caster's box in its own space
    bounds: Floats  # the caster's AABB in the world
    rows: Ints  # the caster's row in the scene's table

    @property
    def ellipsoids(self) -> Ellipsoids:
        return Ellipsoids(self.centres, self.spreads)

    def only(self, chosen: Bools) -> "Bodies":
        return Bodies._make(column[chosen] for column in self)


def bodies_of(
    table: SceneTable, casters: Bools, span: float, up: Floats, *, by_parts: bool, joints: tuple[str, ...]
) -> Bodies | None:
    """The bodies of these rows, in a scene that is `span` wide."""
    rows = np.flatnonzero(casters & (widths(table.bounds, up) < SCENERY * span))
    placement, key = table.placement, ("bodies", rows.tobytes(), by_parts, joints)
    # What does not deform is fitted once, however it moves.
    own = table.device.keep(
        key, lambda: _in_own_space(table, rows, by_parts, joints), stamp=(placement.table, placement.posed)
    )
    if own is None:
        return None
    row_of, shown, whole = own
    linear, shift = placement.transforms[row_of, :3, :3], placement.transforms[row_of, :3, 3]
    shown, sizes = shown.moved(linear, shift), 2 * whole.moved(linear, shift).radii
    facts = sizes, aabb_diagonals(placement.corners[row_of]), table.bounds[row_of], row_of
    return Bodies(shown.centres, shown.spreads, *facts).only(shown.radii > 0)


def _in_own_space(
    table: SceneTable, rows: Ints, by_parts: bool, joints: tuple[str, ...]
) -> tuple[Ints, Ellipsoids, Ellipsoids] | None:
    """For each blob: its row, its ellipsoid, and that of its whole caster."""
    groups: dict[Shape, list[int]] = defaultdict(list)
    for row in rows.tolist():
        groups[table.shape(row)].append(row)
    tables = []
    for shape, members in groups.items():
        as_one = not by_parts and shape.rig is None
        anatomy = table.device.keep(("anatomy", shape, as_one), partial(Anatomy, shape, whole=as_one))
        if not anatomy.joints:
            continue
        if shape.rig is None:
            parts = Ellipsoids(*(values[None].repeat(len(members), axis=0) for values in anatomy.rest))
        else:
            parts = anatomy.posed(np.array([table.placement.points(row) for row in members]))
        whole = parts.merged(anatomy.areas)
        shown = parts.pick(np.s_[:, anatomy.named(joints)]) if by_parts else whole.pick(np.s_[:, None])
        swell = SWELL if by_parts and len(anatomy.joints) > 1 and max(anatomy.joints) != NO_JOINT else 1
        count = shown.centres.shape[1]
        blobs = shown.centres.reshape(-1, 3), swell**2 * shown.spreads.reshape(-1, 3, 3)
        tables.append(
            (np.repeat(members, count), *blobs, *(values.repeat(count, axis=0) for values in whole))
        )
    if not tables:
        return None
    row_of, *columns = map(np.concatenate, zip(*tables, strict=True))
    return row_of, Ellipsoids(*columns[:2]), Ellipsoids(*columns[2:])


def widths(bounds: Floats, up: Floats) -> Floats:
    """The horizontal diagonal of (..., 2, 3) boxes."""
    level: Floats = np.linalg.norm((bounds[..., 1, :] - bounds[..., 0, :]) * np.sqrt(abs(1 - up**2)), axis=-1)
    return level
