"""Slides from Python and from the command line."""

import shlex

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import volumes as sv
from tests.support.painting import two_slabs
from volumes.cli import main
from volumes.gallery.lessons import LESSONS
from volumes.render.overlays import OVERLAYS
from volumes.view.headless import view_renderer
from volumes.view.slide import view_of

SIZE = 160, 120
SMALL = {"size": SIZE, "samples": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def plain():
    with sv.Renderer(SIZE, headless=True) as renderer:
        yield renderer.render


def bare(scene, technique=None, **choices):
    return sv.Slide(scene, technique, legend=False, **SMALL, **choices).render()


def differing(first, second):
    return (abs(first.astype(int) - second).max(axis=2) > 12).mean()


def run(line):
    with pytest.raises(SystemExit) as stop:
        main(["render", "--size", "160x120", "--samples", "1", *shlex.split(line)])
    return stop.value.code


def test_a_bare_slide_is_the_renderers_picture_and_leaves_the_scene_alone(plain):
    scene = two_slabs(sv.PointLight((2, 6, 1)))
    assert (bare(scene) == plain(scene)).all()
    assert differing(bare(scene, time=5), plain(scene)) > 0.01  # its light circles, as in the viewer
    assert not scene.animations and scene.lights[0].position.tolist() == [2, 6, 1]


@pytest.mark.parametrize("name", OVERLAYS)
def test_every_overlay_of_the_viewer_is_drawn(name):
    light = sv.DirectionalLight((-0.2, -1, 0.1), source_angle=10)
    shown = view_of(sv.Slide(two_slabs(light), show=name, size=(240, 180), samples=1))
    hidden = view_of(sv.Slide(two_slabs(light), shown.technique, size=(240, 180), samples=1))
    with view_renderer() as renderer:
        assert differing(renderer.render(shown), renderer.render(hidden)) > 0.002


def test_the_last_pass_is_the_whole_frame_and_the_first_has_no_light(plain):
    scene = two_slabs()
    with view_renderer() as renderer:
        count = len(renderer.passes(view_of(sv.Slide(scene))))
    assert differing(bare(scene, step=count), plain(scene)) == 0
    first, scene.lights[0].intensity = bare(scene, step=1), 0
    assert differing(first, plain(scene)) == 0


@pytest.mark.parametrize(
    ("left", "right"), [("stencil", "none"), (sv.ShadowMap(size=16), sv.ShadowMap(size=1024))]
)
def test_each_side_of_a_split_is_its_own_technique(left, right, plain):
    scene = two_slabs()
    split, lefts, rights = (
        bare(scene, left, versus=right, divider=0.55),
        plain(scene, left),
        plain(scene, right),
    )
    assert (split[:, :83] == lefts[:, :83]).all() and (split[:, :83] != rights[:, :83]).any()
    assert (split[:, 93:] == rights[:, 93:]).all() and (split[:, 93:] != lefts[:, 93:]).any()


@pytest.mark.parametrize(("control", "value"), [(None, "z-fail"), ("fault", "z-pass"), ("z-pass", "z-pass")])
def test_a_lesson_is_drawn_at_its_control(control, value, plain):
    lesson = LESSONS["camera-in-shadow"]
    lesson.control.apply(setup := lesson.build(), value)
    assert differing(bare(lesson.name, control=control, show=[]), plain(setup.scene, setup.technique)) == 0


def test_the_legend_has_the_same_place_at_any_size():
    def covered(size):
        slide = sv.Slide(two_slabs(), show="counts", size=size, samples=1)
        labelled, slide.legend = slide.render(), False
        rows, columns = np.nonzero((labelled != slide.render()).any(axis=2)[size[1] // 2 :])
        return columns.min() / size[0], columns.max() / size[0], rows.min() / size[1], rows.max() / size[1]

    assert covered((360, 240)) == pytest.approx(covered((901, 601)), abs=0.03)


def test_a_probe_marks_its_pixel_and_has_a_card_only_with_the_legend():
    def changed(legend):
        slide = sv.Slide(two_slabs(), size=(360, 240), samples=1, legend=legend)
        before, slide.probe = slide.render(), (0.25, 0.75)
        return (slide.render() != before).any(axis=2)

    assert np.argwhere(changed(False)).mean(axis=0) == pytest.approx((180, 90), abs=1.5)
    assert changed(True)[:100, 200:].mean() > 0.3


def test_the_command_draws_what_python_does():
    assert (
        run("counting -o out.png --show volumes,counts --control 2 --time 3 --eye 4,8,9 --parts sides") == 0
    )
    choices = {"show": ["volumes", "counts"], "control": 2, "time": 3, "camera": {"eye": (4, 8, 9)}}
    assert np.array_equal(
        Image.open("out.png"), sv.Slide("counting", parts="sides", **choices, **SMALL).render()
    )


@pytest.mark.parametrize(
    ("sweep", "first", "last"),
    [
        ("length=0.5:5", {"options": {"length": 0.5}}, {"options": {"length": 5}}),
        ("control=0.5,1,5", {"control": 0.5}, {"control": 5}),
        ("pass=1,2", {"step": 1}, {"step": 2}),
    ],
)
def test_a_sweep_goes_from_its_first_value_to_its_last(sweep, first, last):
    assert run(f"silhouette -o out.mp4 --sweep {sweep} --seconds 1 --fps 4 --no-legend") == 0
    with av.open("out.mp4") as file:
        frames = [frame.to_ndarray(format="gray").astype(int) for frame in file.decode()]
    ends = [np.asarray(Image.fromarray(bare("silhouette", **end)).convert("L")) for end in (first, last)]
    distances = [[np.square(frame - end).mean() for end in ends] for frame in frames]
    assert (
        len(frames) == 4
        and 1.5 * distances[0][0] < distances[0][1]
        and 1.5 * distances[3][1] < distances[3][0]
    )


def test_a_traced_movie_has_no_drafts():
    slide = sv.Slide(two_slabs(), "raytraced", size=(480, 360), samples=1, legend=False)
    view = view_of(slide)
    with view_renderer() as renderer:
        renderer.render(view)
        view.time = slide.time = 1
        second = renderer.render(view)
    assert (second == slide.render()).all()


def test_a_sweep_with_no_values_takes_every_choice():
    sv.Slide("camera-in-shadow", **SMALL).save("out.gif", sweep="control", seconds=3, fps=2)
    durations = [frame.info["duration"] for frame in ImageSequence.Iterator(Image.open("out.gif"))]
    assert durations == [1000] * 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--show volume", "silhouettes, volumes"),
        ("--show counts -t map", "cannot show counts"),
        ("--control 9", "whole number from 1 to 8"),
        ("--control 2.5", "whole number"),
        ("--control nan", "fault, cure"),
        ("--pass 0", "from 1"),
        ("--pass 99", "1: ambient light and depth; 2: "),
        ("--probe 300,200", "from 0 to 1"),
        ("--probe here", "probe"),
        ("--probe .5,.5 -t blob", "cannot explain"),
        ("--probe-from scene", "needs --probe"),
        ("--of-light 2", "no light 2"),
        ("--versus map --divider 2", "divider"),
        ("--divider 0.3", "versus"),
        ("--parts lid", "near caps"),
        ("--frozen here", "eye=1,2,3"),
        ("--frozen eye=1,2", "eye"),
        ("--frozen nose=1", "eye, target"),
        ("--move-light 1:color=1,0,0", "cannot set"),
        ("--move-light 1", "1:position"),
        ("--disable all", "choose from"),
        ("--text-scale 0", "text scale"),
        ("--legend --samples 0", "samples"),
        ("--legend --time nan", "time"),
        ("--sweep control", "needs a movie"),
        ("--sweep colour -o out.mp4", "control, pass, divider"),
        ("--sweep length -o out.mp4", "length=1:5"),
        ("--sweep length=a:b -o out.mp4", "two numbers"),
        ("--sweep length=3:-1 -o out.mp4", "length"),
        ("--sweep divider -o out.mp4", "versus"),
        ("--sweep control -o out.mp4 --seconds 0", "--seconds"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(options, cause, capsys, tmp_path):
    assert run(f"counting -o out.png {options}") == 1
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1 and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("setting", "cause"), [({"options": "size=256"}, "must be a dict"), ({"light": np.arange(2)}, "no light")]
)
def test_a_setting_of_the_wrong_type_is_refused(setting, cause):
    with pytest.raises(sv.InputError, match=cause):
        sv.Slide(next(iter(LESSONS)), **setting).render()
