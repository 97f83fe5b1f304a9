"""The dark level is exact, sealed and joined up, and its control builds the frame."""

import numpy as np
import pytest
import shapely
from attrs import evolve

import volumes as sv
from tests.support.lessons import EXACT, wrong
from tests.support.painting import headless
from volumes.cache import Cache
from volumes.casting.caster_set import caster_set_of
from volumes.frame.frame import Frame
from volumes.gallery.dungeon import window
from volumes.gallery.dungeon.level import DUNGEON, STAGES
from volumes.gallery.dungeon.rooms import LANDING
from volumes.gallery.kit.modelling import Y, Z
from volumes.gl.device import Device
from volumes.render.overlays import optimisations_for
from volumes.scene.materials import to_linear
from volumes.view.probing import probe
from volumes.view.verdicts import OUT_OF_REACH
from volumes.viewer.walking.body import Obstacles, Walker

SIZE = 240, 135
UP = LANDING + 1.6
# Eyes, in the order of a walk from the gate, through the hall, the corridor and the crypt, to its other side.
ROUTE = [
    (-2.2, 1.6, -4), (2.6, 1.6, 0.5), (2.6, UP, 3.3), (5.8, UP, 3.3), (5.8, UP, 1.2), (5.8, 1.6, -1),
    (5.8, 1.6, -9.4), (-1.2, 1.6, -9.4), (-2.2, 1.6, -5.6),
]  # fmt: skip
PLACES = {
    "landing": ((2.5, UP, 3.2), (-1, 2, -2.6)),
    "under the fan": ((1.6, 1.6, -2.6), (-4, 2, -1)),
    "corridor": ((5.8, 1.6, -6), (5.6, 1.8, 4)),
    "crypt": ((5.8, 1.6, -8.1), (3.6, 1.2, -12)),
    "boiler room": ((-1.2, 1.6, -10.6), (-2.4, 1.5, -4)),
}


@pytest.fixture(scope="module")
def small():
    with sv.Renderer(SIZE) as renderer:
        yield renderer


@pytest.fixture(scope="module")
def built():
    return DUNGEON.build().scene


def seen_from(scene, eye, target, **changes):
    return evolve(scene, camera=sv.Camera(eye, target, fov=60), **changes)


@pytest.mark.parametrize(("time", "place"), list(enumerate(PLACES)))
def test_stencil_agrees_with_rays(small, built, time, place):
    scene = seen_from(built, *PLACES[place], haze=None)
    truth = small.visibility(scene, sv.RayTraced(), time)
    assert wrong(small.visibility(scene, sv.Stencil(), time), truth) < 3 * EXACT  # for six lights
    # Pictures also go through the scissor rectangles, the cones and the radii.
    counted, traced, plain = (
        small.render(scene, name, time).astype(int) for name in ("stencil", "raytraced", "none")
    )
    assert (abs(counted - traced).max(axis=2) > 3).mean() < 2 * EXACT
    assert (abs(plain - traced).max(axis=2) > 3).mean() > 0.01


def test_it_is_sealed(small, built):
    for eye in ROUTE:
        for way in (*np.eye(3) + 0.01, *-np.eye(3) + 0.01):
            scene = evolve(built, camera=sv.Camera(eye, eye + way, fov=95), lights=built.lights[:1])
            assert not np.isnan(small.visibility(scene, sv.NoShadows())).any()


def test_one_can_walk_through_every_room_but_not_through_the_gate(built):
    casters = caster_set_of(Cache(), [thing for thing in built.objects if not thing.rig])
    obstacles, walker = Obstacles(casters, np.ones(len(casters), bool)), Walker(np.array([-2.2, 0, -4]), 1.6)

    def walk_to(place):
        way = (place - walker.eye) * (1, 0, 1) / walker.height
        for _ in range(10):
            walker.walk(obstacles, way / 2, 0.2)
        walker.walk(obstacles, 0 * way, 1)
        return walker.eye

    for place in ROUTE:
        assert walk_to(place) == pytest.approx(place, abs=0.05)
    assert walk_to(ROUTE[0])[Z] < -4.8


@pytest.mark.parametrize(
    ("place", "pixel", "light", "reached"),
    [("landing", (120, 120), None, True), ("crypt", (120, 67), 5, True), ("crypt", (235, 5), None, False)],
)
def test_the_probe_explains_a_light_that_reaches_the_pixel(built, place, pixel, light, reached):
    with headless():
        frame = Frame(
            Device(), seen_from(built, *PLACES[place]), SIZE, optimisations=optimisations_for({"volumes"})
        )
        probed = probe(frame, sv.Stencil(), 0, pixel)
    assert (probed.other_light, probed.no_shadow) == (light, None if reached else OUT_OF_REACH)
    assert not reached or probed.crossings.zfail == probed.crossings.stencil["zfail"]


def test_the_beam_has_the_colours_of_the_panes_that_it_crosses(small):
    design = window.panes()
    moon = evolve(window.moonlight(design), intensity=1)
    floor = sv.Object(([(-9, 0, -9), (-9, 0, 20), (20, 0, -9)], [(0, 1, 2)]), material=sv.Material((1, 1, 1)))
    for pane, tint in sorted(design, key=lambda piece: piece[0].area)[-8:]:
        z, y = shapely.maximum_inscribed_circle(pane).coords[0]
        way = (window.GLASS, y, z) - moon.position
        spot = moon.position - way * moon.position[Y] / way[Y]
        camera = sv.Camera(np.add(spot, (0, 1, 0)), spot, up=np.eye(3)[Z], fov=5)
        scene = sv.Scene([floor], [moon], camera, environment=sv.EnvironmentLight((0, 0, 0)))
        shown = to_linear(small.render(scene)[67, 120] / 255)
        assert shown == pytest.approx(np.multiply(tint, -way[Y] / np.linalg.norm(way)), abs=0.03)


def test_each_stage_adds_to_the_picture(small):
    setup, pictures = DUNGEON.build(), []
    whole = small.render(setup.scene)
    for stage in STAGES:
        DUNGEON.control.apply(setup, stage)
        pictures.append(small.render(setup.scene).astype(int))
    lights, shadows, bumps, haze = np.diff(pictures, axis=0).mean(axis=3)
    assert lights.min() >= -1 and (lights > 5).mean() > 0.3
    assert shadows.max() <= 1 and (shadows < -5).mean() > 0.03
    assert (bumps > 2).mean() > 0.02 and (bumps < -2).mean() > 0.02
    assert (haze > 10).mean() > 0.05
    assert np.array_equal(pictures[-1], whole)
