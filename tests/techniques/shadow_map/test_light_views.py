"""Map techniques that users write on the public light views."""

import numpy as np
import pytest
from OpenGL import GL

import volumes as sv
from demos.exponential import Exponential
from tests.support.maps import SUN, assert_matches_rays, avenue, term_for, yard
from tests.support.stages import placed
from volumes.frame import guest_drawing

COPY = """
uniform sampler2D depths;
out vec4 copy;
void main() { copy = texelFetch(depths, ivec2(gl_FragCoord.xy), 0); }
"""
HARD = """
uniform sampler2D depths;
float arrives(vec2 uv, float depth) {
    return step(depth, texelFetch(depths, ivec2(uv * vec2(textureSize(depths, 0))), 0).r);
}
"""
LIGHTS = {
    "sun": sv.DirectionalLight(SUN),
    "far lamp": sv.PointLight((-4, 12, 2)),
    "lamp among the casters": sv.PointLight((0.9, 2.6, -0.3)),
    "wide spot": sv.SpotLight((0.9, 2.6, -0.3), (0, -1, 0), 89),
}


class Hard(sv.MapTechnique):
    def __init__(self, glsl=HARD, size=1024, **options):
        self.glsl, self.size, self.options = glsl, size, options

    def shadow(self, frame, light):
        self.views = sv.LightViews(frame, light, self.size, **self.options)
        return self.views.term(self.glsl, depths=self.views.draw_depth())


@pytest.mark.parametrize("fit", ["casters", "view"])
@pytest.mark.parametrize("name", LIGHTS)
def test_every_kind_of_light_is_close_to_rays(smaller, name, fit):
    assert_matches_rays(smaller, yard(LIGHTS[name]), Hard(fit=fit))


@pytest.mark.parametrize("options", [{"cascades": 4, "blend": 0.2}, {"cascades": 3, "warp": "lispsm"}])
def test_cascades_reach_from_near_to_far(renderer, options):
    assert_matches_rays(renderer, avenue(), Hard(**options))


@pytest.mark.parametrize("name", LIGHTS)
def test_the_exponential_map_of_the_demos_is_close_to_rays(smaller, name):
    scene, technique = yard(LIGHTS[name]), Exponential() if name == "sun" else Exponential(512)
    got, truth = (smaller.visibility(scene, each)[0] for each in (technique, sv.RayTraced()))
    assert np.nanmean(truth == 0) > 0.05 and np.nanmean(abs(got - truth) > 0.5) < 0.02


def test_views_that_fit_the_casters_do_not_follow_the_camera(renderer):
    for light in LIGHTS.values():
        scene, corners = yard(light), []
        for scene.camera in sv.Camera((1, 4, 6), (0, 0, 0)), sv.Camera((2, 1, 1), (2, 0, 0), height=1):
            corners.append([view.corners for view in term_for(renderer, scene, Hard()).views])
        assert np.array(corners[0]) == pytest.approx(np.array(corners[1]))


def test_the_matrices_draw_what_the_depth_image_holds(renderer):
    class Stencilled(sv.MapTechnique):
        def shadow(self, frame, light):
            views = sv.LightViews(frame, light, 512)
            image, (to_clip,) = frame.draw_into("covered", (512, 512)), views.to_clip
            frame.draw_casters(light, to_clip, "out vec4 color; void main() { color = vec4(1.0); }")
            lookup = (
                "uniform sampler2D a; float arrives(vec2 uv, float depth) { return 1.0 - texture(a, uv).r; }"
            )
            return views.term(lookup, a=image)

    for name in "sun", "far lamp":
        scene = yard(LIGHTS[name])
        scene.objects[0].casts = False
        scene.objects[1:] = [sv.Object(scene.objects[1].mesh, placed((0, 2, 0)), visible=False)]
        got, truth = (renderer.visibility(scene, each)[0] for each in (Stencilled(), sv.RayTraced()))
        assert np.nanmean(truth == 0) > 0.02 and np.nanmean(abs(got - truth) > 0.5) < 0.002


def test_its_names_are_its_own(smaller):
    clashing = "float turned(float x) { return x; } const float map_size = 2.0, ROUNDING = 1.0;\n" + HARD
    scene = yard(LIGHTS["sun"])
    assert np.array_equal(*(smaller.render(scene, Hard(glsl)) for glsl in (HARD, clashing)))


@pytest.mark.parametrize("name", ["sun", "lamp among the casters"])
def test_it_casts_shadows_on_haze(smaller, name):
    scene = yard(LIGHTS[name])
    scene.haze = sv.Haze(0.1)
    got, truth, unshadowed = (smaller.scattered(scene, each) for each in (Hard(), "stencil", "none"))
    assert abs(got - truth).mean() < 0.3 * abs(unshadowed - truth).mean()


def test_glsl_and_state_that_work_on_surfaces_work_in_haze(smaller):
    class Untidy(Hard):
        def shadow(self, frame, light):
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
            term = super().shadow(frame, light)
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
            return term

    scene = yard(LIGHTS["sun"])
    scene.haze = sv.Haze(0.1)
    own = "#define FILTER_RADIUS 3\n" + HARD.replace(
        "step(depth,", "step(depth + 0.0 * texture(depths, uv, 0.0).r,"
    )
    tidy, untidy = (smaller.render(scene, each).astype(int) for each in (Hard(), Untidy(own)))
    assert abs(tidy - untidy).max() <= 1


@pytest.mark.parametrize(
    ("technique", "said"),
    [
        (Hard(size=3), "LightViews size must"),
        (Hard(size=32, filter_radius=20), "needs a size of over 44"),
        (Hard(fit="scene"), "LightViews fit must"),
        (Hard(warp="psm"), "LightViews warp must"),
        (Hard(bias=1), "no argument 'bias'"),
        (Hard("uniform sampler2D depths;"), r"define `float arrives\(vec2 uv, float depth\)`"),
        (Hard(HARD.replace("step", "stop")), "line 4 of the GLSL"),
    ],
)
def test_mistakes_are_named(renderer, technique, said):
    with pytest.raises(sv.InputError, match=said):
        renderer.render(yard(LIGHTS["sun"]), technique)


def test_a_map_is_filtered_again_only_when_it_has_changed(monkeypatch):
    scene, technique, passes = yard(LIGHTS["sun"]), Exponential(64), []
    scene.lights.append(sv.PointLight((-4, 12, 2)))
    cover_screen = guest_drawing.cover_screen
    monkeypatch.setattr(guest_drawing, "cover_screen", lambda *given: passes.append(cover_screen(*given)))

    def filter_passes():
        with sv.Renderer((48, 36), samples=4, headless=True, disable="reuse") as forgetful:
            expected = forgetful.render(scene, technique)
        passes.clear()
        assert np.array_equal(renderer.render(scene, technique), expected)
        return len(passes)

    # With a panel, each antialiasing sample is a frame of its own.
    scene.lights.append(sv.RectLight((0, 9, 0), (0, -1, 0), shadows=False))
    with sv.Renderer((48, 36), samples=4, headless=True) as renderer:
        assert [filter_passes(), filter_passes()] == [2, 0]
        scene.lights[1].position = -3, 12, 2
        assert filter_passes() == 1
        technique.c = 5
        assert filter_passes() == 2
        scene.objects[1].transform = placed((0, 2, 0))
        assert filter_passes() == 2


def test_a_filtered_map_that_is_drawn_over_starts_afresh(smaller):
    class Deepened(sv.MapTechnique):
        def shadow(self, frame, light):
            views = sv.LightViews(frame, light, 64)
            depths = views.draw_depth()
            image = frame.draw_into("copy", depths.size, COPY, depths=depths)
            GL.glEnable(GL.GL_BLEND)
            frame.draw_casters(light, views.to_clip[0], "out vec4 more; void main() { more = vec4(0.02); }")
            return views.term(HARD, depths=image)

    scene = yard(LIGHTS["sun"])
    first, *_, last = (smaller.render(scene, Deepened()) for _ in range(4))
    assert np.array_equal(first, last)


def test_filters_may_feed_each_other_without_end(smaller):
    class Fed(sv.Technique):
        def shadow(self, frame, light):
            views = sv.LightViews(frame, light, 16)
            image = views.draw_depth()
            for turn in range(1200):  # as over many frames, if each reads the last one's image
                image = frame.draw_into(f"copy {turn % 2}", image.size, COPY, depths=image)
            return views.term(HARD, depths=image)

    scene = yard(LIGHTS["sun"])
    assert np.array_equal(smaller.render(scene, Fed()), smaller.render(scene, Fed()))
