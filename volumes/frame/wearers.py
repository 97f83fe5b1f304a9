"""Shadows on objects that wear stand-ins.

A stand-in sticks out of its wearer, and would put it in shadow. So wearers get the light in turns of their
own, each without their own stand-ins. Wearers that cannot shadow one another share a turn.
"""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from volumes.arrays import Bools, Floats
from volumes.frame.light import FrameLight
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import may_shadow
from volumes.scene.lights import has_size

MOST_TURNS = 4  # past this, some wearers miss one another's shadows
MOST_PAIRS = 1_000_000  # past this, all wearers share one turn


def turns_with_stand_ins(light: FrameLight, table: SceneTable) -> Iterator[FrameLight]:
    """The light with stand-ins in place of their wearers. Each lit row is in exactly one turn."""
    casters, shaded = (
        light.casters & ~table.has_stand_in,
        light.receivers & table.has_stand_in & light.casters,
    )
    yield evolve(light, casters=casters, lit=light.lit & ~shaded, receivers=light.receivers & ~shaded)
    wearers, others = np.flatnonzero(shaded), np.flatnonzero(casters)
    if not len(wearers):
        return
    own = wearers + table.placement.table.counts[table.entry_of[wearers]]  # the rows of their stand-ins
    turn_of = np.zeros(len(wearers), np.int64)
    blocks = None
    if len(wearers) * max(len(others), len(wearers)) <= MOST_PAIRS:
        blocks = _may_block(table.bounds[others], table.bounds[wearers], light.position)
        clashes = _may_block(table.bounds[own], table.bounds[wearers], light.position)
        clashes |= clashes.T
        for wearer in range(len(wearers)):  # greedy graph colouring
            turn_of[wearer] = np.bincount(
                turn_of[:wearer][clashes[wearer, :wearer]], minlength=MOST_TURNS
            ).argmin()
    for turn in np.unique(turn_of).tolist():
        lit, blockers = np.zeros(len(table), bool), casters.copy()
        lit[wearers[turn_of == turn]], blockers[own[turn_of == turn]] = True, False
        if blocks is not None and not has_size(light.source):
            blockers[others] &= blocks[:, turn_of == turn].any(axis=1)
        yield evolve(light, key=(light.key, "wearers", turn), casters=blockers, lit=lit, receivers=lit)


def _may_block(casters: Floats, receivers: Floats, light: Floats) -> Bools:
    """(casters, receivers), from their AABBs."""
    return may_shadow(
        casters[:, None], light, receivers.mean(axis=1), (receivers[:, 1] - receivers[:, 0]) / 2
    )
