"""The lessons on per-triangle volumes show what they say, and so does the probe."""

import numpy as np
import pytest

import volumes as sv
from tests.support.lessons import EXACT, mistakes, seen, set_to, traced, wrong
from tests.support.meshes import raw
from tests.support.painting import headless, session_of
from tests.support.stages import card, floor, from_above
from volumes.view.description import Probe
from volumes.view.painter import Painter
from volumes.view.verdicts import path_verdict

SIZE = 160, 120


@pytest.mark.parametrize("time", [0, 8])
def test_counted_volumes_cast_solid_cards(renderer, time):
    truth = traced(renderer, "leaves", time)
    false, missed = mistakes(seen(renderer, set_to("leaves", "counted"), time), truth)
    assert false > 0.02 and missed < EXACT
    assert wrong(seen(renderer, set_to("leaves", "per triangle"), time), truth) < EXACT


def test_per_triangle_volumes_cast_the_same_shadows_with_far_less_fill(renderer):
    setups = [set_to("fill", name) for name in ("counted", "per triangle")]
    assert wrong(*(seen(renderer, setup) for setup in setups)) < EXACT
    with headless():
        views = (session_of(setup.scene, setup.technique, ["fill"], size=SIZE).view for setup in setups)
        counted, tested = (Painter().paint(view).sides[0].findings.figure for view in views)
    in_shadow = (seen(renderer, setups[1]) == 0).mean()
    assert in_shadow < tested < counted / 10


@pytest.mark.parametrize("technique", [sv.Stencil(), sv.PerTriangleVolumes()])
def test_the_probe_names_the_triangle_and_the_texel(technique):
    image = np.full((2, 4, 4), 255, np.uint8)
    image[1, 0, 3], image[1, 3, 3] = 0, 51
    square = card(1, 1)
    mesh = raw(
        square.vertices, [(0, 0, 1), square.faces[0], square.faces[1, ::-1]]
    )  # a sliver, and one flipped
    mesh.vertex_attributes["uv0"] = square.vertex_attributes["uv0"]
    material = sv.Material(textures=[sv.Texture(image, smooth=False)], translucent=True)
    things = [sv.Object(floor()), sv.Object(mesh, material=material, name="leaf")]
    view = session_of(
        sv.Scene(things, [sv.DirectionalLight((0, -1, 0))], from_above()), technique, size=SIZE
    ).view
    with headless():
        painter = Painter()
        for pixel, heading, named in (
            ((100, 10), "Dark: a triangle", "texel (2, 0), on triangle 2 of leaf"),
            ((30, 100), "Lit: through a hole", "texel (0, 1), on triangle 1 of leaf"),
            ((135, 70), "Tinted: 80%, 80%, 80%", "texel (3, 1), on triangle 2 of leaf"),
        ):
            view.probe = Probe(from_above(), SIZE, pixel)
            said = path_verdict(painter.paint(view).probed.path)
            assert said[0].startswith(heading) and named in said[1]
