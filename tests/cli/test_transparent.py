from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from trimesh import creation

from tests.cli.test_render import folder, rendered, run  # noqa: F401 (the first is a fixture)
from volumes.scene.materials import to_srgb


@pytest.mark.parametrize("size", ["96x64", "80x80", "64x128"])
@pytest.mark.parametrize("extents", [(1, 1, 1), (0.3, 2, 0.3), (3, 0.5, 1)])
def test_a_product_shot_holds_the_model_and_all_of_a_soft_grey_shadow(size, extents):
    creation.box(extents).export("box.stl")
    shot = rendered(f"--transparent --size {size}", "box.stl")
    alpha = shot[..., 3]
    assert max(edge.max() for edge in (alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1])) <= 3
    shadow = shot[(alpha > 0) & (alpha < 255)]
    assert (alpha == 255).mean() > 0.02 and len(np.unique(shadow[:, 3])) > 20
    assert (shadow[:, :3] * shadow[:, 3:] / 255).max() < 1  # so nothing glows on black


@pytest.mark.parametrize("options", ["--sun 1,-1,0", "--sun -1,-1,1 --source-angle 0"])
def test_another_sun_keeps_the_contact_shadow_and_is_framed_too(options):
    alpha = rendered(f"--transparent {options}")[..., 3]
    assert len(np.unique(alpha)) > 20 and max(alpha[-1].max(), alpha[:, [0, -1]].max()) <= 3


def test_a_low_sun_throws_its_shadow_past_the_staged_floor():
    far = "--sun 1,-0.05,0 --source-angle 0 --eye 20,9,0.1 --target 20,0,0 --ambient 0"
    sun, sky = 0.6 * 0.05, 0.4
    assert rendered(f"--transparent {far}")[32, 48, 3] == pytest.approx(
        255 - 255 * to_srgb(sky / (sun + sky)), abs=1
    )


def test_a_python_file_keeps_its_own_light_and_camera():
    Path("mine.py").write_text(
        "import volumes as sv\nscene = sv.load_scene('ring.stl')\nscene.camera.eye = (0, 9, 1)\n"
    )
    shot = rendered("--transparent", "mine.py")
    solid = shot[..., 3] == 255
    assert solid.any() and abs(shot[..., :3] - rendered("", "mine.py"))[solid].max() <= 1
    assert len(np.unique(shot[..., 3])) == 3


def test_a_slide_keeps_its_overlays():
    plain, marked = (
        rendered(f"--transparent -t stencil --no-legend --show {x}") for x in ("none", "volumes")
    )
    assert (marked[..., 3] > 0).sum() > 1.1 * (plain[..., 3] > 0).sum() and (marked[..., 3] == 0).any()


def test_a_webp_is_a_still_unless_it_has_seconds():
    assert run("render ring.stl --transparent -o out.webp --size 48x32") == 0
    with Image.open("out.webp") as still:
        assert still.n_frames == 1 and still.mode == "RGBA"
    assert run("render ring.stl --transparent -o out.webp --size 48x32 --seconds 1 --fps 3") == 0
    with Image.open("out.webp") as movie:
        assert movie.n_frames == 3 and movie.getchannel("A").getextrema() == (0, 255)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o out.jpg", "transparent"),
        ("-o out.gif", ".png"),
        ("-o out.npz", ".png"),
        ("-o out.mp4", ".png"),
        ("-o out.png --haze 1", "haze"),
    ],
)
def test_what_cannot_be_transparent_is_refused(options, cause, capsys):
    assert run(f"render ring.stl --transparent {options}") != 0
    assert cause in capsys.readouterr().err and not list(Path().glob("out.*"))
