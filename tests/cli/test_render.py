import av
import numpy as np
import pytest
from PIL import Image
from trimesh import creation

import volumes as sv
from volumes.cli import main
from volumes.techniques.registry import TECHNIQUES
from volumes.view.flag_values import settings_of
from volumes.view.headless import ViewRenderer


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    creation.torus(1, 0.4).export("ring.stl")
    return tmp_path


def run(line):
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    return stop.value.code


def rendered(options="", source="ring.stl"):
    assert run(f"render {source} -o out.png --size 96x64 --samples 1 {options}") == 0
    return np.array(Image.open("out.png"), int)


@pytest.mark.parametrize("name", [name for name in TECHNIQUES if name != "none"])
def test_every_technique_darkens_the_picture(name):
    darker = rendered("--technique none") - rendered(f"--technique {name}")
    assert darker.shape == (64, 96, 3) and darker.min() >= -2 and (darker > 10).mean() > 0.003


def test_options_give_the_same_picture_as_python():
    got = rendered("--light 1,5,2 --eye 0,3,6 --target 0,0,0 --fov 30 --set length=1.5 --set method=zfail")
    scene = sv.load_scene("ring.stl")
    scene.lights, scene.camera = (
        [sv.PointLight((1, 5, 2))],
        sv.Camera((0, 3, 6), (0, 0, 0), fov=30, near=scene.camera.near),
    )
    with sv.Renderer((96, 64)) as renderer:
        assert (got == renderer.render(scene, sv.Stencil("zfail", 1.5))).all()


@pytest.mark.parametrize("option", ["--sun 0,-1,0", "--spot 0,4,1", "--ortho 9", "--up z"])
def test_other_options_change_the_picture(option):
    assert (rendered(option) != rendered()).mean() > 0.05


def test_a_built_in_scene_at_another_time():
    assert (rendered(source="courtyard") != rendered("--time 3", "courtyard")).any()


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("ring.stl", "--time 5"),
        ("ring.stl", "--time 5 --light 1,5,2 --eye 0,3,6"),
        ("ring.stl", "--size 48x64 --fov 30"),
        ("ring.stl", "--size 48x64 --ortho 5"),
        ("shimmer", "--time 3 --fov 30"),
        ("ring.stl", "--spot 1,5,2 --seconds 1 --fps 3 -o out.gif"),
        ("ring.stl", "--fps 0.5 -o out.gif"),
        ("shimmer", "--eye 0,3,6 --seconds 2 --fps 1 -o out.gif"),
    ],
)
def test_asking_for_a_bare_slide_changes_nothing(source, options, folder):
    def written(more):
        assert run(f"render {source} -o out.png --size 96x64 --samples 1 {options} {more}") == 0
        return next(folder.glob("out.*")).read_bytes()

    assert written("") == written("--no-legend" + " --show none" * (source != "ring.stl"))


@pytest.mark.parametrize("slide", ["", "--no-legend"])
def test_a_tall_picture_of_a_file_loses_nothing_at_the_sides_unless_a_fov_is_given(slide):
    wide, tall, given = (
        rendered(f"{slide} --size {more}").astype(int) for more in ("96x72", "96x144", "96x144 --fov 32")
    )
    assert abs(tall[36:-36] - wide).mean() < 0.5
    assert abs(given[::2, ::2] - wide[:, 24:-24]).mean() < 5 < abs(given - tall).mean()


def test_the_sun_of_a_still_file_stays_unless_it_is_circling():
    assert (rendered("--time 5 --no-legend") == rendered("")).all()
    scene = sv.load_scene("ring.stl")
    x, y, z = scene.lights[0].direction
    scene.lights[0].direction = z, y, -x
    with sv.Renderer((96, 64)) as renderer:
        assert abs(rendered("--time 5 --circling") - renderer.render(scene)).max() <= 1


def test_a_light_that_is_given_stands_there_at_any_time():
    assert abs(rendered("--light 1,5,2 --time 5 --circling") - rendered("--light 1,5,2")).max() <= 1


def test_a_narrow_picture_has_the_cameras_own_field_of_view():
    with sv.Renderer((48, 64)) as renderer:
        assert (rendered("--size 48x64") == renderer.render(sv.load_scene("ring.stl"))).all()


@pytest.mark.parametrize("suffix", ["gif", "webp"])
def test_an_animation(suffix, capsys):
    assert run(f"render ring.stl -o out.{suffix} --size 48x32 --seconds 1 --fps 5") == 0
    assert Image.open(f"out.{suffix}").n_frames == 5
    assert "100%" in capsys.readouterr().err


def test_an_mp4(capsys):
    assert run("render ring.stl -o out.mp4 --size 48x32 --seconds 0.2") == 0
    with av.open("out.mp4") as file:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in file.decode()]
    assert len(frames) == 6 and abs(frames[0] - frames[3]).max() > 50
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("options", ["", "--seconds 0", "--show volumes"])
def test_too_wide_a_webp_is_refused_before_the_scene_is_even_read(options, capsys):
    assert run(f"render missing.stl -o out.webp --size 16384x8 {options}") == 1
    assert "16,383" in capsys.readouterr().err


def test_settings_are_read_as_people_write_them():
    written = [
        "splits=10,50,800",
        "snap=False",
        "normal-offset=.5",
        "filter=pcss",
        "length=none",
        "bias=1e-3",
    ]
    assert list(settings_of(written).values()) == [(10, 50, 800), False, 0.5, "pcss", None, 0.001]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("missing.obj", "missing.obj"),
        ("no-such-lesson", "--list"),
        ("ring.stl --size 640", "--size"),
        ("ring.stl --size 99999x10", "limit"),
        ("ring.stl --sun 0,0,0", "direction"),
        ("ring.stl --light 1,2", "--light"),
        ("ring.stl --light nan,0,0", "position"),
        ("ring.stl --eye 1,1,1 --target 1,1,1", "same point"),
        ("ring.stl --technique shadows", "choose from"),
        ("ring.stl --set colour=red", "no option 'colour'"),
        ("ring.stl --set length=-1", "length"),
        ("ring.stl --set spike=maybe", "spike"),
        ("ring.stl --seconds 2", ".gif"),
    ],
)
def test_a_refusal_is_one_line_and_keeps_the_old_picture(options, cause, folder, capsys):
    (folder / "out.png").write_text("precious")
    assert run(f"render {options} -o out.png") == 1
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1
    assert (folder / "out.png").read_text() == "precious"


def test_an_interrupted_animation_keeps_the_old_file(folder, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    (folder / "out.gif").write_text("precious")
    monkeypatch.setattr(ViewRenderer, "render", interrupt)
    assert run("render ring.stl -o out.gif") != 0
    assert sorted(path.name for path in folder.iterdir()) == ["out.gif", "ring.stl"]
    assert (folder / "out.gif").read_text() == "precious"


def test_an_npz_file_holds_the_buffers_of_the_same_view():
    flags = "--size 96x64 --light 1,5,2 --eye 0,3,6 --target 0,0,0 --fov 30 -t map --set size=64"
    assert run(f"render ring.stl -o out.NPZ {flags}") == 0
    scene = sv.load_scene("ring.stl")
    scene.lights = [sv.PointLight((1, 5, 2))]
    scene.camera = sv.Camera((0, 3, 6), (0, 0, 0), fov=30, near=scene.camera.near)
    with sv.Renderer((96, 64)) as renderer, np.load("out.NPZ") as saved:
        buffers = renderer.buffers(scene, sv.ShadowMap(64))
        assert buffers.shadow.any() and list(saved) == ["depth", "normal", "object", "shadow", "caster"]
        assert all(np.array_equal(saved[name], getattr(buffers, name), equal_nan=True) for name in saved)


@pytest.mark.parametrize(
    "flags", ["--time 1.5", "--time 1 --move-light 1:direction=1,-2,1", "--circling --time 5"]
)
def test_an_npz_file_has_the_shadow_of_the_picture(flags):
    source = "ring.stl" if "circling" in flags else "jump"
    darker = rendered(f"{flags} -t none --show none --no-legend", source)
    darker -= rendered(f"{flags} -t stencil --show none --no-legend", source)
    assert run(f"render {source} -o out.npz --size 96x64 -t stencil {flags}") == 0
    with np.load("out.npz") as saved:
        dark = darker.max(axis=2) > 2
        assert dark.sum() > 20 and (dark != saved["shadow"].any(axis=0)).sum() < 0.1 * dark.sum()


@pytest.mark.parametrize("flags", ["--show volumes", "--seconds 2", "--sweep length", "--versus map"])
def test_an_npz_file_refuses_what_only_a_picture_has(flags, folder, capsys):
    assert run(f"render ring.stl -o out.npz {flags}") == 1
    assert f"takes no {flags.split()[0]}" in capsys.readouterr().err and not (folder / "out.npz").exists()
