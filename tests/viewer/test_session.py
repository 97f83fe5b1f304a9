import math
import os
from itertools import combinations, count, product

import numpy as np
import pytest
import trimesh

import volumes as sv
from tests.support.painting import headless, session_of, two_slabs
from volumes.gallery.lessons import LESSONS
from volumes.gl import state
from volumes.render.overlays import OVERLAYS
from volumes.render.overlays.steps import describe
from volumes.techniques.registry import MAP, RAYTRACED, STENCIL, TECHNIQUES, WITH_BUTTONS
from volumes.view import navigation
from volumes.view.description import Probe
from volumes.view.flags import read_technique
from volumes.view.opening import open_view
from volumes.view.painter import SETTLING_SECONDS, Painter
from volumes.view.settings import change
from volumes.view.verdicts import count_remark, count_verdict
from volumes.view.wording import caption_of, legends_of
from volumes.viewer import actions, preparing
from volumes.viewer.panel.lesson_list import place_in_words
from volumes.viewer.session import Session

SIZE = 120, 90


@pytest.fixture(scope="module")
def painter():
    with headless():
        yield Painter()


@pytest.fixture
def session():
    return session_of(two_slabs(sv.DirectionalLight((1, -2, 0))), sv.Stencil(), size=SIZE)


def lesson(name):
    return Session(change(open_view(name, at_fault=True), size=SIZE, samples=1))


def pixels(painter, session, side=0):
    return painter.paint(session.view).sides[side].target.read()[..., :3].astype(int)


def test_no_two_overlays_share_a_key_or_a_layer():
    for field in "key", "layer":
        assert len({getattr(overlay, field) for overlay in OVERLAYS.values()}) == len(OVERLAYS)


def test_a_still_file_gets_a_circling_light(session):
    session.view.time = session.view.scene.duration / 2
    session.view.pose()
    assert session.view.scene.lights[0].direction == pytest.approx((-1, -2, 0))


def test_a_bad_file_leaves_the_scene_and_says_why(session, tmp_path):
    scene, path = session.view.scene, tmp_path / "broken.stl"
    path.write_bytes(b"")
    session.open_file(str(path))
    assert session.view.scene is scene and "broken.stl" in session.message
    trimesh.creation.box().export(path)
    session.open_file(str(path))
    assert session.view.scene is not scene and (session.view.title, session.message) == ("broken.stl", "")


def test_a_technique_keeps_its_options_while_another_is_shown(session):
    session.view.technique = sv.Stencil("zfail")
    session.switch(MAP)
    session.switch(STENCIL)
    assert session.view.technique == sv.Stencil("zfail")


def test_an_overlay_brings_its_own_technique(session):
    actions.press_overlay(session, "cascades")
    assert isinstance(session.view.technique, sv.ShadowMap)
    actions.press_overlay(session, "silhouettes")
    assert isinstance(session.view.technique, sv.ShadowMap)


def test_a_lesson_opens_at_its_fault_and_its_control_brings_back_its_technique():
    session = lesson("camera-in-shadow")
    assert session.view.technique.method == "zpass"
    session.switch(TECHNIQUES["blob"])
    actions.flip_control(session)
    assert session.view.technique == sv.Stencil("zfail")


def test_a_control_of_the_scene_leaves_the_technique():
    session = lesson("stand-ins")
    session.switch(MAP)
    actions.flip_control(session)
    assert isinstance(session.view.technique, sv.ShadowMap)
    assert all(thing.stand_in is None for thing in session.view.scene.objects)


def test_pages_turn_both_ways(session):
    first, second, *_ = LESSONS.values()
    for pages, expected in ((1, first), (1, second), (-1, first)):
        session.turn_page(pages)
        assert session.view.lesson is expected


def test_a_dropped_model_or_a_scene_apart_keeps_the_place_in_the_lecture(tmp_path):
    trimesh.creation.box().export(path := tmp_path / "box.stl")
    for aside in str(path), LESSONS["reused-light"]:
        for pages, expected in (1, "silhouette"), (-1, "cube"):
            session = lesson("cube")
            assert place_in_words(session).endswith("Shadow volumes")
            session.open(aside)
            session.open_file(str(path))
            assert place_in_words(session).startswith("After lesson 3/")
            session.turn_page(pages)
            assert session.view.lesson.name == expected


def test_pages_cross_chapters_and_pass_over_what_is_apart_from_the_course():
    session = lesson("far-plane")
    session.turn_page(1)
    assert session.view.lesson.name == "jump" and place_in_words(session).endswith("Volumes in practice")
    assert set(LESSONS) - {each.name for each in session.lessons} == {"reused-light", "dungeon"}
    session = lesson("disco")
    session.turn_page(1)
    assert session.view.lesson.name == "courtyard"


def test_a_dropped_file_of_lessons_has_a_place_of_its_own(tmp_path):
    (tmp_path / "week 3.toml").write_text('version = 1\norder = ["cube", "triangle", "acne"]')
    trimesh.creation.box().export(tmp_path / "box.stl")
    session = lesson("planar")
    session.open_file(str(tmp_path / "week 3.toml"))
    session.turn_page(1)
    assert place_in_words(session) == "2/3  week 3"
    session.open_file(str(tmp_path / "box.stl"))
    session.turn_page(1)
    assert session.view.lesson.name == "acne"


@pytest.mark.parametrize("kind", WITH_BUTTONS, ids=lambda kind: kind.name)
def test_any_technique_can_be_chosen_for_either_side(painter, session, kind):
    assert {each.name for each in session.entries} == TECHNIQUES.keys() - {"zpass", "zfail"}
    session.view.technique = sv.NoShadows()
    bare = pixels(painter, session)
    actions.compare_with(session, kind)
    actions.switch(session, kind)
    assert caption_of(session.view, 0) == caption_of(session.view, 1) == (kind.title, "")
    left, right = (pixels(painter, session, side) for side in (0, 1))
    assert (left == right).all() and (left < bare - 10).any() == (kind.name != "none")


def test_a_dragged_light_stays_until_the_view_is_reset(session):
    light = session.view.scene.lights[0]
    session.view.hold_light(0, {"direction": np.array([0.0, -1, 1])})
    session.view.time = 3
    session.view.pose()
    assert light.direction == pytest.approx((0, -1, 1))
    session.view.reset()
    session.view.time = 0
    session.view.pose()
    assert light.direction == pytest.approx((1, -2, 0))


def test_a_moved_camera_rides_with_an_animated_one(session):
    scene, start = session.view.scene, session.view.camera
    scene.animations.append(lambda time: setattr(scene, "camera", navigation.orbited(start, time, 0)))
    session.view.own_camera, session.view.time = navigation.zoomed(start, 0.5), 1
    session.view.pose()
    assert session.view.camera.eye == pytest.approx(navigation.zoomed(scene.camera, 0.5).eye)


def test_each_side_is_the_renderers_picture(painter, session):
    session.view.rival, session.view.time = sv.NoShadows(), 2
    with sv.Renderer(SIZE, headless=True) as own:
        expected = [own.render(session.view.scene, technique, 2) for technique in session.view.techniques]
    assert (expected[0] != expected[1]).any()
    for side in (0, 1):
        assert (pixels(painter, session, side) == expected[side]).all()


@pytest.mark.parametrize(
    ("technique", "counts"),
    [
        (sv.Stencil(), ["z-pass count, front faces", "z-pass count, back faces"]),
        (sv.Stencil("zfail"), ["z-fail count, back faces", "z-fail count, front faces"]),
        (sv.ReferenceStencil(), ["z-fail count, back faces", "z-fail count, front faces"]),
    ],
)
def test_steps_are_the_textbooks_and_end_in_the_whole_frame(painter, session, technique, counts):
    session.view.technique = technique
    whole, seen = pixels(painter, session), []
    session.view.overlays = {"counts"}  # the finished counts must not show before their pass
    for _ in range(4):
        session.view.step_by(1, 4)
        seen.append(pixels(painter, session))
    passes = painter.paint(session.view).sides[0].passes
    assert passes == ["ambient light and depth", *counts, "light 1"]
    assert all(describe(passes, step) for step in range(4))
    assert abs(seen[3] - whole).max() <= 2
    added, counted, lit = ((seen[index] != seen[0]).any(axis=2) for index in (1, 2, 3))
    assert counted.any() and lit.any() and not (counted & lit).any()
    assert (added >= counted).all() and (added & lit).any()  # the second pass only subtracts
    session.view.step_by(1, 4)
    assert session.view.step is None
    session.view.step_by(-1, 2)
    assert (pixels(painter, session) == seen[3]).all()


def test_a_whole_frame_counts_both_kinds_of_face_in_one_pass(painter, session):
    assert [name for name in painter.paint(session.view).sides[0].passes if "z-" in name] == ["z-pass count"]


def test_a_shadow_map_has_a_step_that_shows_the_lights_depth(painter, session):
    session.view.technique, session.view.step = sv.ShadowMap(splits=(8, 10, 30)), 1
    session.view.size = 320, 240
    side = painter.paint(session.view).sides[0]
    assert side.passes == ["ambient light and depth", "depth from light 1", "light 1"]
    assert len(side.findings.insets) == 3 and not side.counting


def test_the_control_follows_the_technique():
    session = lesson("camera-in-shadow")
    for technique, choice in (
        (sv.Stencil("zfail"), "z-fail"),
        (sv.Stencil("zfail", caps=False), "z-fail, no caps"),
        (sv.Stencil("zpass", length=9), "z-pass"),
        (sv.Stencil(), None),
        (sv.Blob(), None),
    ):
        session.view.technique = technique
        assert session.view.choice == choice
    session = lesson("acne")
    session.view.technique = sv.ShadowMap(bias=0.7)
    assert session.view.choice == 0.7


@pytest.mark.parametrize(
    "name", [name for name, each in LESSONS.items() if each.control and each.control.technique]
)
def test_a_control_knows_each_of_its_own_techniques(name):
    control = LESSONS[name].control
    for value in control.fault, control.cure, *control.choices:
        assert control.value_of(control.technique(value)) == value


def test_two_settings_of_one_technique_side_by_side(painter):
    session = lesson("camera-in-shadow")
    actions.fault_beside_cure(session)
    assert session.view.techniques == [sv.Stencil("zpass"), sv.Stencil("zfail")]
    assert [caption_of(session.view, side)[1] for side in (0, 1)] == ["Counting: z-pass", "Counting: z-fail"]
    assert (pixels(painter, session, 0) != pixels(painter, session, 1)).mean() > 0.1
    session.view.rival = session.view.technique
    assert (pixels(painter, session, 0) == pixels(painter, session, 1)).all()


def test_a_caption_names_the_fault_or_the_difference(session):
    session.view.technique = sv.Stencil("zfail", caps=False, rule="textbook")
    assert caption_of(session.view, 0) == ("Stencil volumes, z-fail, no caps, textbook rule", "")
    session.view.technique = sv.ShadowMap(size=64)
    session.view.rival = sv.ShadowMap()
    assert [caption_of(session.view, side)[1] for side in (0, 1)] == ["size 64", "size 1024"]


def test_nothing_is_blended_over_the_fill_view(painter):
    session = lesson("jump")
    actions.press_overlay(session, "fill")
    with_volumes = pixels(painter, session)
    session.view.overlays = {"fill"}
    assert (with_volumes == pixels(painter, session)).all()
    session.view.overlays = {"fill", "volumes"}
    actions.press_overlay(session, "volumes")
    assert session.view.overlays == {"volumes"}


@pytest.mark.parametrize("left_out", [{"fill", "errors"}, {"fill"}, set()])
def test_no_colour_has_two_meanings_in_a_legend(painter, session, left_out):
    session.view.overlays = set(OVERLAYS) - left_out
    session.view.technique = sv.Stencil("zpass", length=1)
    session.view.rival = sv.Stencil("zfail", length=1)
    legends = legends_of(painter.paint(session.view))
    for one, other in combinations(legends, 2):
        for (first, _), (second, _) in product(one.swatches, other.swatches):
            assert math.dist(first, second) > 0.25


def test_the_probe_says_that_sides_are_missing(painter):
    session, remarks = lesson("broken-meshes"), set()
    for column in range(25, 95, 6):
        session.view.probe = Probe(session.view.camera, SIZE, (column, 55))
        found = painter.paint(session.view).probed.crossings
        if count_verdict(found).startswith("Wrongly"):
            remarks.add(count_remark(found, session.view.technique).partition(":")[0])
    assert remarks == {"Sides are missing"}


@pytest.mark.parametrize(
    ("eye", "said"), [((0.5, 0.8, 8), "counts twice"), ((0.5, 0.8, 1.5), "starts inside")]
)
def test_the_probe_explains_the_reference_stencil(painter, session, eye, said):
    session.switch(TECHNIQUES["reference"])
    session.view.hold_light(0, {"direction": np.array([0.0, -1, 0])})
    session.view.probe = Probe(sv.Camera(eye, (0.4, 0, 0.5)), (101, 101), (50, 50))
    found = painter.paint(session.view).probed.crossings
    assert count_verdict(found) == "Dark: inside 2 volumes" and found.zfail == found.stencil["own"] == 4
    assert said in count_remark(found, session.view.technique)


def test_the_probe_calls_no_pixel_wrong_for_a_technique_that_uses_no_stencil(painter, session):
    session.view.scene.lights[0].source_angle = 5
    session.switch(TECHNIQUES["soft"])
    session.view.hold_light(0, {"direction": np.array([0.0, -1, 0])})
    session.view.probe = Probe(sv.Camera((0.5, 0.8, 8), (0.4, 0, 0.5)), (101, 101), (50, 50))
    assert count_verdict(painter.paint(session.view).probed.crossings) == "Inside 2 volumes"


def test_a_users_technique_outlasts_lessons_and_is_reloaded_with_its_options(tmp_path, monkeypatch):
    monkeypatch.setattr("volumes.techniques.user_files.LOOK_SECONDS", 0)
    path, saves = tmp_path / "mine.py", count(1)

    def save(body):
        path.write_text(
            f"import volumes as sv\nclass Mine(sv.Technique):\n    height: float = 1.0\n    {body}\n"
        )
        os.utime(path, (0, next(saves)))

    save("depth: int = 1")
    session = Session(change(open_view("jump"), technique=read_technique(f"{path}:Mine:height=5.0:depth=7")))
    session.turn_page(1)
    session.switch(session.entries[-1])
    assert session.view.technique.height == 5
    for mistake, told in (
        ("depth: int = 1 / 0", "mine.py, line 4: ZeroDivisionError"),
        ("depth: 'Nowhere'", "Nowhere"),
    ):
        save(mistake)
        session.reload()
        assert told in session.mistake and session.view.technique.depth == 7
    save("depth: int = 2")
    session.reload()
    assert (session.mistake, session.view.technique.height, session.view.technique.depth) == ("", 5, 2)


def test_a_failed_frame_leaves_nothing_half_made_for_the_next(painter, session):
    found = []

    class Failing(sv.Technique):
        def shadow(self, frame, light):
            work = frame.device.keep("work", list)
            found.append(list(work))
            work.append("half")
            raise sv.InputError("it stops here")

    before = pixels(painter, session)
    session.view.technique = Failing()
    for _ in range(2):
        with pytest.raises(sv.InputError):
            painter.paint(session.view)
    assert found == [[], []]
    state.reset()
    session.switch(STENCIL)
    assert (pixels(painter, session) == before).all()


@pytest.mark.parametrize("name", ["triangle", "cube", "far-cap", "far-plane"])
def test_a_lessons_variant_of_a_technique_has_that_techniques_button(name):
    assert lesson(name).entries == WITH_BUTTONS


def test_preparing_covers_the_registry_and_the_lessons(painter):
    jobs = list(preparing.rehearsals())
    assert [name for name, _ in jobs[1:]] == [
        each.title for each in (*TECHNIQUES.values(), *LESSONS.values())
    ]
    jobs[0][1](painter)
    dict(jobs)[LESSONS["triangle"].title](painter)


def test_a_probe_keeps_its_ray_as_the_camera_moves_and_follows_the_light(painter, session):
    session.view.probe = Probe(sv.Camera((0.5, 0.8, 8), (0.5, 0, 0.5)), (101, 101), (50, 50))
    session.view.hold_light(0, {"direction": np.array([0.0, -1, 0])})
    session.view.own_camera = navigation.orbited(session.view.camera, 1, 0)
    assert painter.paint(session.view).probed.crossings.inside == 2
    session.view.hold_light(0, {"direction": np.array([9.0, -1, 0])})
    assert painter.paint(session.view).probed.crossings.inside == 0


def test_insets_follow_the_size_of_the_text_in_a_still_picture(painter, session):
    session.view.overlays, tops = {"light-view"}, []
    for scale in 1, 2:
        session.view.text_scale = scale
        tops.append(painter.paint(session.view).sides[0].findings.insets[0].top)
    assert tops == [50, 100]


def test_rays_are_few_while_things_move_and_all_there_once_they_stop(painter, session, monkeypatch):
    now, size = [0.0], (480, 360)
    monkeypatch.setattr("volumes.view.painter.perf_counter", lambda: now[0])
    painter.paint(session.view)
    session.switch(RAYTRACED)
    session.view.size = size
    draft = painter.paint(session.view)
    assert draft.sides[0].target.size < size and painter.paint(session.view) is draft
    now[0] += 2 * SETTLING_SECONDS
    assert painter.paint(session.view).sides[0].target.size == size
    now[0] += 2 * SETTLING_SECONDS
    assert painter.is_current(session.view)
