import numpy as np
import pytest
import trimesh

import volumes as sv
from tests.support.painting import headless, two_slabs
from tests.support.stages import card, half_roofed
from volumes.frame.frame import Frame
from volumes.gl.device import Device
from volumes.render.canvas import Canvas
from volumes.render.overlays import OVERLAYS, colors, counts, draw_overlays, errors, optimisations_for
from volumes.render.overlays.maps import as_built_for, boxes
from volumes.render.overlays.subject import Subject
from volumes.render.passes import draw_frame
from volumes.render.visibility import visibility
from volumes.view.navigation import place_of

SIZE = 200, 150
LOW = sv.Camera((0.5, 0.9, 7), (0.5, 0, 0), fov=30)  # sees the floor under both slabs
STENCIL = sv.Stencil()


@pytest.fixture(scope="module")
def device():
    with headless():
        yield Device()


class Shot:
    """A frame without and with overlays."""

    def __init__(self, device, scene, names, technique=STENCIL, samples=1, built=None, **options):
        self.frame = Frame(device, scene, SIZE, optimisations=optimisations_for(names))
        canvas = Canvas(device, SIZE, samples=samples)
        draw_frame(self.frame, canvas, technique)
        self.plain = canvas.pixels() / 255
        self.findings = draw_overlays(
            Subject(self.frame, canvas, technique, built or self.frame, **options), names
        )
        self.picture = canvas.pixels() / 255
        self.changed = (self.picture != self.plain).any(axis=2)

    def index(self, *point):
        return tuple((place_of(self.frame.view, np.array(point)) * SIZE).astype(int)[::-1])

    def is_tinted(self, point, color):
        """Whether the pixel has moved straight towards `color`."""
        at = self.index(*point)
        moved, way = self.picture[at] - self.plain[at], color - self.plain[at]
        return self.changed[at] and moved @ way > 0.97 * np.linalg.norm(moved) * np.linalg.norm(way)


@pytest.mark.parametrize("samples", [1, 4])
def test_counts_are_coloured_as_their_legend(device, samples):
    shot = Shot(device, two_slabs(camera=LOW), {"counts"}, samples=samples)
    for point, color in (((-0.5, 0, 0), 0), ((1.5, 0, 1), 0), ((0.5, 0, 0.5), 1)):
        at = shot.index(*point)
        expected = (1 - counts.OPACITY) * shot.plain[at] + counts.OPACITY * np.array(colors.COUNTS[color])
        assert shot.picture[at] == pytest.approx(expected, abs=0.01)
    assert not shot.changed[shot.index(-0.5, 0, 3)]


def test_counts_show_zpass_going_below_zero(device):
    scene = two_slabs(camera=sv.Camera((0.5, 0.6, 0.5), (4, 0, 0.5)))
    assert Shot(device, scene, {"counts"}, sv.Stencil("zpass")).is_tinted((4, 0, 0.5), colors.BELOW_ZERO)
    assert not Shot(device, scene, {"counts"}).is_tinted((4, 0, 0.5), colors.BELOW_ZERO)


def test_silhouettes_are_the_edges_between_lit_and_unlit_faces(device):
    shot = Shot(device, two_slabs(sv.PointLight((0.5, 9, 0.5))), {"silhouettes"})
    assert shot.changed[shot.index(1, 2.05, 2)] and shot.changed[shot.index(-1, 1.05, 0)]
    assert not shot.changed[shot.index(1, 2.05, 1)] and not shot.changed[shot.index(-3, 0, 3)]


@pytest.mark.parametrize(("method", "color"), [("zpass", colors.ZPASS_SIDES), ("zfail", colors.ZFAIL_SIDES)])
def test_sides_take_the_colour_of_their_method(device, method, color):
    shot = Shot(device, two_slabs(), {"volumes"}, sv.Stencil(method))
    assert shot.is_tinted((1.7, 1, 2), np.multiply(color, 0.93))  # glass is a little darker than its ink
    assert shot.changed[shot.index(1, 2.05, 1)] == (method == "zfail")  # only z-fail has near caps
    assert not shot.changed[shot.index(-3, 0, 3)]


def test_parts_are_shown_apart(device):
    scene, technique = two_slabs(), sv.Stencil("zfail", length=0.8)
    points = {"near caps": (1, 2.05, 1.3), "far caps": (1.7, 1.15, 1.8)}
    for part in points:
        shot = Shot(device, scene, {"volumes"}, technique, parts={part})
        assert [name for name, point in points.items() if shot.changed[shot.index(*point)]] == [part]


def test_fill_is_the_area_that_volumes_cover(device):
    """Seen face on, a box's volume covers 2 x (1 + length) units twice: with its front, and with its back."""
    camera = sv.Camera((0, 0, 9), (0, 0, 0), height=15)
    scene = sv.Scene([sv.Object(trimesh.creation.box((2, 1, 2)))], [sv.DirectionalLight((0, -1, 0))], camera)
    short, long = (Shot(device, scene, {"fill"}, sv.Stencil(length=n)).findings.figure for n in (2, 5))
    assert long - short == pytest.approx(2 * 2 * 3 / (15 * 20), rel=0.01)


def test_errors_mark_what_differs_from_ray_tracing(device):
    scene = two_slabs(sv.DirectionalLight((0.1, -1, -0.1)), LOW)  # so that it grazes no face
    assert Shot(device, scene, {"errors"}).findings.figure < 1e-3
    shot = Shot(device, scene, {"errors"}, sv.NoShadows())
    marked = (np.round(255 * shot.picture) == errors.MARKS[2, :3]).all(axis=2)
    assert marked[shot.index(0.5, 0, 0.5)] and not marked[shot.index(-0.5, 0, 3)]
    assert shot.findings.figure == marked.mean() > 0.01


def test_errors_are_those_of_compare(device):
    scene = two_slabs(sv.SpotLight((0, 6, 0), (0, -1, 0), angle=14))
    expected = sv.compare(scene, ["none"], size=SIZE)["none"].wrong
    assert Shot(device, scene, {"errors"}, sv.NoShadows()).findings.figure == pytest.approx(
        expected, rel=0.03
    )


def test_errors_count_on_blended_leaves_with_sky_behind_them(device):
    texels = np.full((2, 2, 4), 255, np.uint8)
    texels[0, 0, 3] = 0
    leaf = sv.Object(
        card(2), material=sv.Material(textures=[sv.Texture(texels, smooth=False)], translucent=True)
    )
    scene = half_roofed(sv.DirectionalLight((0, -1, 0)))
    scene.objects[0] = leaf
    quarter = SIZE[1] / SIZE[0] / 4  # of the leaf: the one that is under the roof and is no hole
    assert Shot(device, scene, {"errors"}, sv.NoShadows()).findings.figure == pytest.approx(quarter, rel=0.03)


def test_cascades_are_tinted_by_their_depth(device):
    shot = Shot(device, two_slabs(camera=LOW), {"cascades"}, sv.ShadowMap(splits=(6, 50)))
    assert [end for _, end in shot.findings.legends[0].swatches] == ["6", "50"]
    near, far = (shot.picture[at] / shot.plain[at] for at in (shot.index(1, 0, 1.7), shot.index(0, 0, -0.5)))
    assert (near.argmax(), far.argmax()) == (0, 1)  # red, then green


def test_a_cascades_box_holds_the_shadows_in_its_slice(device):
    frame = Frame(device, two_slabs(camera=LOW), SIZE)
    answer = sv.ShadowMap(splits=(6, 50)).shadow(frame, frame.lights()[0])
    for corners, point in zip(boxes(answer, frame.view), [(1, 0.5, 1.7), (0, 0.5, -0.5)], strict=True):
        assert (corners.min(axis=0) <= point).all() and (point <= corners.max(axis=0)).all()


def test_the_lights_view_shows_the_casters_from_the_light(device):
    shot = Shot(device, two_slabs(), {"light-view"}, scale=0.3)
    [inset] = shot.findings.insets
    inside = np.s_[inset.top : inset.top + inset.side, inset.left : inset.left + inset.side]
    covered = shot.picture[inside][2:-2, 2:-2, 0] > 0.15
    rows, columns = np.nonzero(covered)
    assert covered.sum() / ((np.ptp(rows) + 1) * (np.ptp(columns) + 1)) == pytest.approx(7 / 9, abs=0.05)
    assert shot.changed[inside].sum() == shot.changed.sum()


def test_frozen_maps_are_seen_in_the_right_place_from_elsewhere(device):
    scene = two_slabs(sv.DirectionalLight((0.3, -1, 0.2)))
    frame, built = (
        Frame(device, scene, SIZE),
        Frame(device, scene, SIZE, camera=sv.Camera((-9, 5, -4), (0, 0, 0))),
    )
    got, truth = (
        visibility(frame, each) > 0.5 for each in (as_built_for(sv.ShadowMap(), built), sv.RayTraced())
    )
    assert (got != truth).mean() < 0.003


def test_a_frozen_map_that_asks_for_full_meshes_gets_them(device):
    class FullMeshes(sv.ShadowMap):
        uses_stand_ins = False

    scene = two_slabs(sv.DirectionalLight((0.3, -1, 0.2)))
    scene.objects[1].stand_in = card(0.2)
    frame = Frame(device, scene, SIZE)
    frozen = visibility(frame, as_built_for(FullMeshes(), frame)) > 0.5
    assert (frozen != (visibility(frame, sv.RayTraced()) > 0.5)).mean() < 0.003


def test_frozen_volumes_keep_the_method_of_the_frozen_eye(device):
    scene = two_slabs()
    built = Frame(
        device,
        scene,
        SIZE,
        camera=sv.Camera((1.5, 0.5, 1.5), (9, 0.5, 1.5)),
        optimisations=optimisations_for({"volumes"}),
    )
    shot = Shot(device, scene, {"volumes"}, built=built)
    assert shot.changed[shot.index(1, 2.05, 1)] and not shot.changed[shot.index(-0.6, 1.05, 0)]


@pytest.mark.parametrize(
    "technique", [STENCIL, sv.ShadowMap(size=64), sv.Blob()], ids=lambda t: type(t).__name__
)
def test_all_overlays_together_under_any_light_or_none(device, technique):
    for light in (sv.PointLight((1, 5, 1)), sv.SpotLight((1, 5, 1), (0, -1, 0)), sv.Headlight()):
        assert Shot(device, two_slabs(light), OVERLAYS, technique).changed.any()
