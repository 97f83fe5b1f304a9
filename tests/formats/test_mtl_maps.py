"""The bump, normal and glow maps of OBJ materials."""

import numpy as np
import pytest

import volumes as sv
from tests.formats.test_masks import material  # noqa: F401
from tests.support.swatch import plain

pytestmark = pytest.mark.filterwarnings("error")

RISING = np.uint8(np.tile(32 * np.arange(8), (8, 1)))  # to the right
BLUISH = np.uint8([[(128, 128, 255), (204, 128, 229)], [(128, 51, 229), (128, 128, 255)]])


@pytest.fixture
def read(material):  # noqa: F811
    return material


@pytest.mark.parametrize(
    ("line", "heights"),
    [
        ("bump -bm 2 a.png", RISING),
        ("map_Bump a.png -bm 2", np.dstack([RISING] * 3)),
        ("map_bump -imfchan g -bm 2.0 a.png", np.dstack([RISING.T, RISING, RISING.T])),
    ],
)
def test_a_bump_map_holds_heights(read, line, heights):
    bumpy = read(line, a=heights)
    x, y, z = bumpy.normal_texture.texture.image[4, 4, :3] / 127.5 - 1
    assert (x / z, y / z, bumpy.normal_scale) == pytest.approx((-4 * 32 / 255, 0, 2), abs=0.01)


@pytest.mark.parametrize("color", [(201, 201, 201), (150, 80, 60), (255, 255, 255)])
def test_a_grey_or_a_photograph_is_not_taken_for_normals(read, color):
    flat = read("bump a.png", a=plain(color)).normal_texture.texture
    assert flat.image[0, 0, :3].tolist() == [128, 128, 255]


@pytest.mark.parametrize("keyword", ["norm", "map_Bump", "bump"])
def test_a_normal_map_is_kept_as_it_is(read, keyword):
    bumpy = read(f"{keyword} -bm 0.5 -s 2 3 1 a.png", a=BLUISH)
    assert np.array_equal(bumpy.normal_texture.texture.image[..., :3], BLUISH)
    assert (bumpy.normal_scale, *bumpy.normal_texture.transform.diagonal()[:2]) == (0.5, 2, 3)


@pytest.mark.parametrize(
    ("ke", "factor"), [("", (1, 1, 1)), ("Ke 0 0 0", (1, 1, 1)), ("Ke 1 0 0", (1, 0, 0))]
)
def test_map_ke_glows(read, ke, factor):
    glowing = read(f"{ke}\nmap_Ke a.png", a=BLUISH)
    assert np.array_equal(glowing.emissive_texture.texture.image[..., :3], BLUISH)
    assert glowing.emissive == pytest.approx(factor)


def test_without_its_picture_nothing_glows(read):
    with pytest.warns(sv.InputWarning, match="is missing"):
        assert read("Ke 1 1 1\nmap_Ke lost.png").emissive == (0, 0, 0)


def test_one_warning_names_what_is_left_out(read):
    with pytest.warns(sv.InputWarning) as caught:
        read("map_Ks a.png\ndisp a.png\nPc 0.5\nPm 0.000000\nNi 1.45")
    assert [str(warning.message) for warning in caught] == ["skipped map_Ks, disp, Pc (not supported)"]


@pytest.mark.parametrize(
    ("lines", "repeats"),
    [
        ("map_Kd -clamp on a.png", [False]),
        ("map_Kd -clamp off -s 2 2 1 a.png", [True]),
        ("map_Kd -clamp on a.png\nmap_d -clamp on b.png", [False]),
        ("map_Kd -clamp on a.png\nmap_d b.png", [False, True]),
        ("map_Kd a.png\nmap_Ke -clamp on a.png\nbump -clamp on -bm 2 b.png", [True, False, False]),
    ],
)
def test_each_map_may_be_clamped(read, lines, repeats):
    made = read(lines, a=BLUISH, b=RISING)
    stages = filter(None, [*made.textures, made.emissive_texture, made.normal_texture])
    assert [stage.texture.repeat for stage in stages] == [(each, each) for each in repeats]


@pytest.mark.parametrize(
    ("lines", "texel"),
    [
        ("map_Kd -mm 0.2 0.5 a.png", [151, 101, 51, 100]),
        ("map_Kd -mm 0.2 a.png", [251, 151, 51, 100]),
        ("map_Kd -mm -0.2 2 a.png", [255, 149, 0, 100]),
        ("map_Kd -mm 0 1 a.png", [200, 100, 0, 100]),
        ("map_Kd a.png\nmap_d -mm 1 -1 a.png", [200, 100, 0, 155]),
        ("map_Kd a.png\nmap_d -imfchan r -mm 0 0.4 a.png", [200, 100, 0, 80]),
    ],
)
def test_a_base_and_a_gain_change_the_values_of_a_map(read, lines, texel):
    (stage,) = read(lines, a=np.uint8([[(200, 100, 0, 100)]])).textures
    assert stage.texture.image[0, 0].tolist() == texel


def test_a_colour_picture_that_is_its_own_mask_stays_opaque_under_a_gain(read):
    made = read("map_Kd -mm 0 0.5 a.png\nmap_d a.png", a=np.uint8([[(200, 100, 0)]]))
    assert made.textures[0].texture.image[0, 0].tolist() == [100, 50, 0, 255]
