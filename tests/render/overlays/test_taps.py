"""What a clicked pixel says of PCF and PCSS, against the picture and against answers worked out by hand."""

import numpy as np
import pytest

import volumes as sv
from tests.support.driver import rounding
from tests.support.maps import SUN, floor_points, from_above, yard
from tests.support.stages import floor, placed
from volumes.render.overlays.texel import texel_at
from volumes.view.verdicts import texel_verdict

OVERHEAD = sv.DirectionalLight((0, -1, 0))
LIGHTS = {"sun": sv.DirectionalLight(SUN), "lamp": sv.PointLight((-2, 4, -2), source_radius=0.2)}


def clicked(renderer, scene, technique, pixels):
    with renderer._frame(scene, technique, 0) as frame:
        return [texel_at(frame, technique, frame.lights()[0], pixel) for pixel in pixels]


def in_penumbra(picture, count):
    """Some pixels, as (column, row)."""
    found = np.argwhere((picture > 0.05) & (picture < 0.95))[:, ::-1]
    return [tuple(pixel) for pixel in np.random.default_rng(1).permutation(found)[:count].tolist()]


def near_an_edge(renderer, light, technique, x, height=2):
    """The floor at about `x`, where a card covers x < 0."""
    card = sv.Object(floor(2), placed((-2, height, 0)), visible=False)
    scene = sv.Scene([sv.Object(floor(4)), card], [light], from_above(2))
    column = int(np.searchsorted(floor_points(scene.camera, renderer.size)[0, :, 0], x))
    return clicked(renderer, scene, technique, [(column, renderer.size[1] // 2)])[0]


@pytest.mark.parametrize(
    ("light", "told"),
    [
        ("sun", {}),
        ("sun", {"kernel": 15, "taps": 5}),
        ("sun", {"filter": "pcss", "taps": 7}),
        ("lamp", {"kernel": 8}),
        ("lamp", {"kernel": 15, "taps": 5}),
        ("lamp", {"filter": "pcss"}),
    ],
    ids=str,
)
def test_the_taps_add_up_to_the_pixel_in_the_picture(renderer, light, told):
    scene, technique = yard(LIGHTS[light]), sv.ShadowMap(256, **told)
    picture = renderer.visibility(scene, technique)[0]
    pixels = in_penumbra(picture, 12)
    assert len(pixels) == 12
    for (column, row), texel in zip(pixels, clicked(renderer, scene, technique, pixels), strict=True):
        assert texel.filtering.taps.weights.sum() == pytest.approx(1, abs=1e-5)
        assert texel.filtering.arrives == pytest.approx(picture[row, column], abs=5e-3 * rounding())
        assert texel_verdict(texel)[0] == f"{texel.arrives:.0%} lit"


@pytest.mark.parametrize("told", [{"kernel": 32}, {"kernel": 32, "taps": 1024}], ids=str)
def test_the_blocked_taps_are_those_under_the_card(renderer, told):
    texel = near_an_edge(renderer, OVERHEAD, sv.ShadowMap(256, 1, **told), 0.05)
    (kernel,) = texel.filtering.kernels
    x, side = kernel.taps.points[:, 0], np.ptp(texel.corners[:, 0])
    clear = abs(x) > side / 2
    assert len(x) == 1024 and np.array_equal(kernel.taps.blocked[clear], x[clear] < 0)
    assert np.ptp(kernel.rim[:, 0]) == pytest.approx(side * (31 if "taps" in told else 32), rel=1e-3)
    assert kernel.taps.points[:, 1] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("light", "height", "width", "lamp_width"),
    [
        (sv.DirectionalLight((0, -1, 0), source_angle=10), 2, 4 * np.tan(np.radians(5)), 0),
        (sv.PointLight((0, 4, 0), source_radius=0.3), 1, 0.6 * 1 / 3, 0.6),
        (sv.SpotLight((0, 4, 0), (0, -1, 0), 40, source_radius=0.1), 3, 0.2 * 3 / 1, 0.2),
    ],
)
def test_pcss_finds_the_card_and_the_width_of_similar_triangles(renderer, light, height, width, lamp_width):
    texel = near_an_edge(renderer, light, sv.ShadowMap(cascades=1, filter="pcss"), 0.02, height)
    penumbra, disc = texel.filtering.penumbra, texel.filtering.disc
    assert (penumbra.gap, penumbra.blocker[1]) == pytest.approx((height, height), rel=0.02)
    assert (penumbra.width, penumbra.lamp_width) == pytest.approx((width, lamp_width), rel=0.03)
    assert np.ptp(disc.rim[:, 0]) == pytest.approx(width, rel=0.03)
    taps, side = penumbra.search.taps, np.ptp(texel.corners[:, 0])
    assert min(abs(penumbra.texels * side / width - 1)) < 0.03
    clear = abs(taps.points[:, 0]) > side
    assert len(clear) == 25 and np.array_equal(taps.blocked[clear], taps.points[clear, 0] < 0)
    # The piece of the map lies under the taps the right way round.
    for piece in penumbra.search, disc:
        cells = np.floor((piece.taps.places - 0.5) / piece.stride + len(piece.nearer) / 2).astype(int)
        cells, far = cells.clip(0, len(piece.nearer) - 1), abs(piece.taps.points[:, 0]) > piece.stride * side
        assert np.array_equal(piece.nearer[cells[far, 1], cells[far, 0]], piece.taps.blocked[far])


def test_pcss_says_why_it_falls_back_on_plain_pcf(renderer):
    for x, size, reason in (0.9, 3, "no blocker"), (0, 0.1, "too narrow"), (0, 0, "too narrow"):
        texel = near_an_edge(
            renderer, OVERHEAD, sv.ShadowMap(128, 1, filter="pcss", light_size=size), x - 0.02
        )
        assert texel.filtering.disc is None and len(texel.filtering.square.taps.weights) == 9
        assert reason in texel_verdict(texel)[1]


def test_the_hard_filter_has_no_taps_to_show(renderer):
    assert near_an_edge(renderer, OVERHEAD, sv.ShadowMap(filter="hard"), 0).filtering is None


def test_in_a_blend_the_taps_are_those_of_the_nearer_cascade(renderer):
    scene = yard(sv.DirectionalLight(SUN), half=40)
    scene.objects[1].transform = [placed((0, 1.4, 0)), placed((30, 1, 30))]
    blended, alone = (sv.ShadowMap(128, splits=(20,), blend=blend, kernel=5) for blend in (1, 0))
    own, picture = (renderer.visibility(scene, technique)[0] for technique in (alone, blended))
    ((column, row),) = pixels = in_penumbra(own, 1)
    (texel,) = clicked(renderer, scene, blended, pixels)
    assert (texel.filtering.arrives, texel.arrives) == pytest.approx(
        (own[row, column], picture[row, column]), abs=5e-3
    )
    assert "fades into the next" in texel_verdict(texel)[1]
