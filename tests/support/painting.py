"""A headless context in which tests draw frames and overlays themselves."""

from contextlib import closing, contextmanager

import trimesh
from attrs import evolve

import volumes as sv
from tests.support.stages import floor, placed
from volumes.gl import state
from volumes.gl.contexts.opening import open_context
from volumes.view.opening import open_view
from volumes.viewer.session import Session


@contextmanager
def headless():
    with closing(open_context(headless=True)) as context, context.current():
        state.reset()
        yield


def session_of(scene, technique, overlays=(), **fields):
    """As the window opens a file."""
    return Session(evolve(open_view(scene), technique=technique, overlays=set(overlays), samples=1, **fields))


def two_slabs(light=None, camera=None):
    """Slabs of 2 x 2 over a floor, at heights 1 and 2. From straight above they overlap by a quarter."""
    slab = trimesh.creation.box((2, 0.1, 2))
    return sv.Scene(
        [
            sv.Object(slab, placed((0, 1, 0))),
            sv.Object(slab, placed((1, 2, 1))),
            sv.Object(floor(), casts=False),
        ],
        [light or sv.DirectionalLight((0, -1, 0))],
        camera or sv.Camera((1.3, 4.1, 8.2), (0.1, 0.5, 0)),
    )
