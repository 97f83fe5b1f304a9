"""Shadows on objects that have stand-ins.

A stand-in sticks out of its object, and would put it in shadow. So such objects get the light in passes of
their own, each without their own stand-ins. Objects that cannot shadow one another share a pass.
"""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from volumes.arrays import Bools, Floats
from volumes.frame.light import FrameLight
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import may_shadow
from volumes.scene.lights import has_size

MOST_PASSES = 4  # past this, some objects miss one another's shadows
MOST_PAIRS = 1_000_000  # past this, all objects share one pass


def passes_with_stand_ins(light: FrameLight, table: SceneTable) -> Iterator[FrameLight]:
    """The light with stand-ins in place of their objects. Each lit row is in exactly one pass."""
    casters = light.casters & ~table.has_stand_in
    shaded = light.casters & table.has_stand_in & light.receivers
    yield evolve(light, casters=casters, lit=light.lit & ~shaded, receivers=light.receivers & ~shaded)
    owners, others = np.flatnonzero(shaded), np.flatnonzero(casters)
    if not len(owners):
        return
    own = owners + table.placement.table.counts[table.entry_of[owners]]  # the rows of their stand-ins
    pass_of = np.zeros(len(owners), np.int64)
    blocks = None
    if len(owners) * max(len(others), len(owners)) <= MOST_PAIRS:
        blocks = _may_block(table.bounds[others], table.bounds[owners], light.position)
        clashes = _may_block(table.bounds[own], table.bounds[owners], light.position)
        clashes |= clashes.T
        for owner in range(len(owners)):  # greedy graph colouring
            taken = pass_of[:owner][clashes[owner, :owner]]
            pass_of[owner] = np.bincount(taken, minlength=MOST_PASSES).argmin()
    for number in np.unique(pass_of).tolist():
        lit, blockers = np.zeros(len(table), bool), casters.copy()
        lit[owners[pass_of == number]], blockers[own[pass_of == number]] = True, False
        if blocks is not None and not has_size(light.source):
            blockers[others] &= blocks[:, pass_of == number].any(axis=1)
        yield evolve(light, key=(light.key, "stand-ins", number), casters=blockers, lit=lit, receivers=lit)


def _may_block(casters: Floats, receivers: Floats, light: Floats) -> Bools:
    """(casters, receivers), from their AABBs."""
    return may_shadow(casters[:, None], light, receivers.mean(axis=1), np.ptp(receivers, axis=1) / 2)
