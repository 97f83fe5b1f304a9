"""A map technique from the inside: its passes, its images, its value at a pixel, and its texels."""

import numpy as np
import pytest

import volumes as sv
from demos.exponential import Exponential
from tests.support.maps import SUN, from_above, yard
from tests.support.painting import headless
from tests.support.soft import sheet
from tests.support.stages import floor
from volumes.frame.frame import Frame
from volumes.gl.device import Device
from volumes.render.overlays.coverage import pixels_in_texels
from volumes.render.overlays.steps import describe
from volumes.render.overlays.texel import texel_at
from volumes.view.description import Probe, View
from volumes.view.navigation import place_of
from volumes.view.painter import Painter
from volumes.view.verdicts import UNSHADOWED, term_verdict

SIZE = 320, 240
NOON = sv.DirectionalLight((0, -1, 0))
PAINT = """uniform float right; out vec4 color;
void main() { color = vec4(abs(step(4.0, gl_FragCoord.x) - right)); }"""


@pytest.fixture(scope="module")
def paint():
    with headless():
        painter = Painter()
        yield lambda scene, technique, **view: painter.paint_afresh(
            View(scene=scene, technique=technique, size=SIZE, samples=1, **view)
        )


def inset_of(picture, index=0):
    side = picture.sides[0]
    inset = side.findings.insets[index]
    return side.target.read()[inset.top : inset.top + inset.side, inset.left : inset.left + inset.width, 1]


class Halves(sv.Technique):
    """It draws one image twice, and its term is a mask."""

    def shadow(self, frame, light):
        for right in 0, 1:
            frame.draw_into("halves", (8, 4), PAINT, right=right)
        return sv.ShadowTerm(mask=np.full((*frame.size[::-1], 3), (0.25, 0.5, 0.75)))


@pytest.mark.parametrize(
    ("technique", "own"),
    [
        (sv.ShadowMap(), ["depth from light 1"]),
        (Exponential(64), ["depth from light 1", "image for light 1: blurred"]),
        (sv.PlanarShadows(), ["image for light 1: planar shadow"]),
        (sv.Blob(), []),
    ],
)
def test_images_are_passes_and_no_pass_speaks_of_volumes(paint, technique, own):
    passes = paint(yard(sv.DirectionalLight(SUN)), technique, step=0).sides[0].passes
    assert passes == ["ambient light and depth", *own, "light 1"]
    said = [describe(passes, step) for step in range(len(passes))]
    assert all(said) and not any("volume" in each or "count" in each for each in said)


def test_each_pass_shows_its_image_as_it_was_then(paint):
    for step, left_is_white in (1, True), (2, False):
        shown = inset_of(paint(yard(NOON), Halves(), step=step))
        (height, width), middle = shown.shape, len(shown) // 2
        assert width / height == pytest.approx(2, abs=0.05)
        assert (shown[middle, width // 8] > 200, shown[middle, 3 * width // 4] < 50) == (left_is_white,) * 2


def test_the_lights_view_is_as_blurred_as_the_map(paint):
    def greys(technique):
        scene = sv.Scene(
            [sv.Object(floor(2), casts=False), sv.Object(sheet(1, (-1, 0), (-1, 1)))], [NOON], from_above(4)
        )
        shown = inset_of(paint(scene, technique, overlays={"light-view"}))
        return len(np.unique(shown[len(shown) // 2, 3:-3]))

    assert greys(sv.ShadowMap(64)) <= 3 < 6 < greys(sv.MomentShadowMap(64, blur=8))
    assert greys(Exponential(64)) > greys(sv.Stencil())


def click(paint, scene, technique, pixel):
    return paint(scene, technique, probe=Probe(pixel=pixel, size=SIZE, camera=scene.camera)).probed.term


def test_a_click_gives_the_term_of_any_technique(paint):
    assert click(paint, yard(NOON), Halves(), (160, 230)).arrives == pytest.approx([0.25, 0.5, 0.75])


@pytest.mark.parametrize("technique", [sv.Stencil(), sv.ShadowMap(64), sv.MomentShadowMap(64)])
def test_a_click_agrees_with_a_surface_that_receives_no_shadows(paint, technique):
    scene = sv.Scene(
        [sv.Object(floor(2), receives=False), sv.Object(sheet(1, (-1, 1), (-1, 1)), visible=False)],
        [NOON],
        from_above(1),
    )
    probe = Probe(pixel=(160, 120), size=SIZE, camera=scene.camera)
    assert paint(scene, technique, probe=probe).probed.no_shadow == UNSHADOWED


def test_each_pass_of_a_light_with_stand_ins_shows_its_own_map(paint):
    scene = yard(NOON)
    scene.objects[1].stand_in = "boxes"
    scene.objects.append(sv.Object(sheet(3, (0, 1), (0, 1))))  # it shadows the ring
    passes = paint(scene, sv.ShadowMap(64, 1), step=0).sides[0].passes
    steps = [step for step, name in enumerate(passes) if name == "depth from light 1"]
    first, second = (inset_of(paint(scene, sv.ShadowMap(64, 1), step=step)) for step in steps)
    assert (first != second).mean() > 0.005


def test_an_overflow_is_named(paint):
    scene, technique = yard(NOON), Exponential(64, c=500)
    assert term_verdict(click(paint, scene, technique, (160, 230)))[0] == "Not a number"
    (legend,) = paint(scene, technique, overlays={"light-view"}).sides[0].findings.legends
    assert legend.swatches[-1][1] == "NaN or infinite"


def test_a_click_gives_the_moments_and_chebyshevs_bound(paint):
    cards = [
        sv.Object(each, visible=False) for each in (sheet(3, (-2, 0), (-2, 2)), sheet(1, (-2, 2), (-2, 2)))
    ]
    scene = sv.Scene([sv.Object(floor(2)), *cards], [NOON], from_above(0.6))
    value = click(paint, scene, sv.MomentShadowMap(128, moments=2, blur=6), (150, 120))
    reading = value.reading
    z, own = 2 * reading.depths - 1, 2 * reading.depth - 1
    assert len(np.unique(z.round(4))) == 2
    assert reading.stored[:2] == pytest.approx([z @ reading.weights, z**2 @ reading.weights], abs=2e-3)
    variance, behind = reading.stored[1] - reading.stored[0] ** 2, own - reading.stored[0]
    assert value.arrives[1] == pytest.approx(variance / (variance + behind**2), abs=1e-3)
    assert np.interp(reading.depth, reading.tried, reading.curve) == pytest.approx(value.arrives[1], abs=0.01)
    assert (reading.curve >= reading.unblocked(reading.tried) - 0.005).all()  # it is a bound
    assert term_verdict(value)[0].startswith("Light bleeds")
    assert term_verdict(click(paint, scene, sv.MomentShadowMap(128, blur=6), (150, 120)))[0].startswith("0.")


@pytest.mark.parametrize(
    ("light", "width"),
    [(NOON, 4), (sv.SpotLight((0, 2, 0), (0, -1, 0), 45), 4), (sv.PointLight((0, 1, 0)), 2)],
)
def test_a_texel_covers_as_many_pixels_as_its_size_says(paint, light, width):
    """The camera sees 1 unit in 240 pixels, and a map has 4 texels of border at each side."""
    scene = sv.Scene([sv.Object(floor(2))], [light], from_above(1))
    findings = paint(scene, sv.MomentShadowMap(256), overlays={"texels"}).sides[0].findings
    assert findings.figure == pytest.approx((240 * width / 248) ** 2, rel=0.01)


def test_a_warped_texels_pixels_are_those_of_its_patch(paint):
    scene = sv.Scene(
        [sv.Object(floor(20))], [sv.DirectionalLight(SUN)], sv.Camera((0, 2, 0), (0, 0, -3), fov=60)
    )
    technique, pixel = sv.ShadowMap(128, 1, filter="hard", warp="lispsm"), (40, 200)
    frame = Frame(Device(), scene, SIZE)
    (light,) = frame.lights()
    corners = texel_at(frame, technique, light, pixel).corners
    x, y = np.array([place_of(frame.view, corner) * SIZE for corner in corners]).T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    pixels = pixels_in_texels(frame, frame, light, technique.shadow(frame, light)).read()
    assert pixels[pixel[::-1]] == pytest.approx(area, rel=0.08)
