import json

import numpy as np
import pytest
from PIL import Image
from trimesh import creation

import volumes as sv
from tests.support import oracle
from tests.support.stages import floor, placed, world_meshes
from volumes.comparing.accuracy import MeasuringRenderer
from volumes.comparing.costs import cost
from volumes.render.visibility import FALSE_SHADOW, MISSED_SHADOW, error_masks

SIZE = 160, 120
TORUS = creation.torus(1, 0.4)


def scene_of(light=None, **options):
    things = [sv.Object(floor()), sv.Object(TORUS, placed((0, 1.6, 0)), **options)]
    return sv.Scene(things, [light or sv.PointLight((4, 6, 1))], sv.Camera((1, 5, 7), (0, 1, 0)))


@pytest.fixture(scope="module")
def comparison():
    return sv.compare(scene_of(), ["stencil", "none", sv.Blob(scale=2), "raytraced"], size=SIZE, title="ring")


def test_error_masks():
    false, missed = error_masks(np.array([0, 1, 0.4, 0.6, np.nan, 0]), np.array([1, 0, 0, 1, 0, np.nan]))
    assert np.flatnonzero(false).tolist() == [0] and np.flatnonzero(missed).tolist() == [1]


def test_shares_agree_with_an_independent_ray_tracer(comparison, renderer):
    assert [result.name for result in comparison.results] == ["raytraced", "stencil", "none", "Blob(scale=2)"]
    scene = scene_of()
    truth = oracle.truth_for(world_meshes(scene), scene.lights[0], scene.camera, renderer.size)
    for name, technique in ("none", sv.NoShadows()), ("Blob(scale=2)", sv.Blob(scale=2)):
        got, result = renderer.visibility(scene, technique)[0], comparison[name]
        assert result.false_shadow == pytest.approx(((got <= 0.5) & (truth == 1)).mean(), abs=0.002)
        assert result.missed_shadow == pytest.approx(((got > 0.5) & (truth == 0)).mean(), abs=0.002)
        assert (
            result.wrong == pytest.approx(result.false_shadow + result.missed_shadow) and result.wrong > 0.01
        )
    assert comparison["raytraced"].wrong == 0 and comparison["stencil"].wrong < 1e-3


def test_the_error_picture_shows_those_pixels(comparison):
    blob = comparison["Blob(scale=2)"]
    assert (blob.errors == FALSE_SHADOW).all(axis=2).mean() == blob.false_shadow > 0
    assert (blob.errors == MISSED_SHADOW).all(axis=2).mean() == blob.missed_shadow


def test_costs_are_reported(comparison):
    assert all(0 <= result.cpu_seconds < result.frame_seconds for result in comparison.results)
    assert comparison["none"].triangles == len(TORUS.faces) + 2 and comparison["none"].shadow_triangles == 0
    assert comparison["Blob(scale=2)"].shadow_triangles == 2 < comparison["stencil"].shadow_triangles


@pytest.mark.parametrize("light", [sv.PointLight((4, 6, 1)), sv.DirectionalLight((0, -1, 0))])
def test_timed_frames_rebuild_their_volumes(renderer, light):
    assert min(cost(renderer, [scene_of(light)], sv.Stencil()).timed("uploaded_bytes")) > 0


def test_pixels_that_a_light_does_not_shine_on_are_never_wrong():
    for light in sv.SpotLight((4, 6, 1), (0, -1, 0), 10), sv.PointLight((4, 6, 1), radius=3):
        assert sv.compare(scene_of(light), "none", size=SIZE)["none"].wrong == 0


def test_the_truth_has_no_stand_ins_and_the_scene_is_left_alone(comparison):
    scene = scene_of(stand_in="boxes")
    scene.lights[0].objects = scene.objects
    boxed = sv.compare(scene, {"boxed": sv.Stencil()}, size=SIZE)
    assert abs(boxed["raytraced"].picture.astype(int) - comparison["raytraced"].picture).max() <= 2
    assert boxed["boxed"].false_shadow > 0.01 and boxed["boxed"].missed_shadow > 0
    assert scene.objects[1].stand_in == "boxes" and scene.lights[0].position.tolist() == [4, 6, 1]


def test_the_scene_is_posed_at_the_time(comparison):
    scene = scene_of()
    scene.animations.append(lambda time: setattr(scene.objects[1], "transform", placed((2 - time, 1.6, 0))))
    assert sv.compare(scene, "none", size=SIZE, time=2)["none"].wrong == comparison["none"].wrong


def test_the_sheet_holds_each_picture_unchanged(comparison, tmp_path):
    comparison.save(tmp_path / "sheet.PNG")
    sheet = np.asarray(Image.open(tmp_path / "sheet.PNG")).tobytes()
    for result in comparison:
        assert result.picture[70].tobytes() in sheet and result.errors[70].tobytes() in sheet


def test_json_holds_the_figures(comparison, tmp_path):
    comparison.save(tmp_path / "figures.json")
    report = json.loads((tmp_path / "figures.json").read_text())
    assert (report["title"], report["size"], report["time"]) == ("ring", list(SIZE), 0)
    assert list(report["techniques"][2])[:12] == [
        *("name", "wrong", "false_shadow", "missed_shadow", "cpu_seconds", "frame_seconds", "triangles"),
        *("shadow_triangles", "partial_shadow", "too_dark", "too_bright", "mean_error"),
    ]
    assert all(getattr(comparison["none"], name) == value for name, value in report["techniques"][2].items())


def test_bad_arguments_are_refused(comparison, tmp_path):
    for techniques, cause in (["maps"], "no technique 'maps'"), ([sv.Blob], "technique must be"):
        with pytest.raises(sv.InputError, match=cause):
            sv.compare(scene_of(), techniques)
    with pytest.raises(sv.InputError, match="must end in"):
        comparison.save(tmp_path / "report.txt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("glow", [0.03, 0.1, 0.2])
def test_a_glowing_floor_is_judged_only_inside_the_cone(glow):
    scene = scene_of(sv.SpotLight((3, 5, 0), (0, -1, 0), 10))
    with MeasuringRenderer((480, 360), headless=True) as renderer:
        plain = renderer.shone_on(scene)
        scene.objects[0].material = sv.Material(emissive=(glow, 0.7 * glow, 0.4 * glow))
        assert 0 < plain.mean() < 0.05 and (renderer.shone_on(scene) == plain).mean() > 0.999
