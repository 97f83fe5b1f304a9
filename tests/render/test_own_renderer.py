"""`StencilMarker` and `Renderer.draw(depth=)`, in a renderer that is not ours."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support import guest
from tests.support.guest import SIZE, Guest, look_at, orthographic, perspective
from tests.support.meshes import raw
from tests.support.opengl import leaving_the_state
from tests.support.oracle import assert_exact
from tests.support.painting import headless
from tests.support.stages import floor, placed, world_meshes
from volumes.gl.api import GL
from volumes.gl.state import integers

RING = creation.torus(1, 0.35, 10, 6)
OBJECTS = [
    sv.Object(RING, placed((0, 1.6, 0), (-1, 1, 1))),
    sv.Object(raw(RING.vertices, RING.faces[::3]), placed((2, 1.5, 1))),
    sv.Object(creation.box(), placed((-1.5, 0.5, 1))),
    sv.Object(floor()),
]
ABOVE, LOW = look_at((2.1, 4.3, 6.2), (0, 0.5, 0)), look_at((-1.6, 0.6, 2.4), (0.3, 0.4, -1))
LIGHTS = sv.PointLight((1, 5, -3)), sv.DirectionalLight((-0.1, -0.5, 1)), sv.PointLight((0.1, 1.5, 0.2))
REVERSE, MIRROR = np.diag([1, 1, -1, 1]), np.diag([1, -1, 1, 1])
CAMERAS = {
    "far plane through the scene": (ABOVE, perspective(0.5, 9)),
    "no far plane": (ABOVE, perspective(0.1, np.inf)),
    "in shadow": (LOW, perspective(0.1, 100)),
    "near plane through a caster": (LOW, perspective(1.2, 30)),
    "tiny near": (look_at((-1.6, 0.1, 2), (-1.3, 0, 1.7)), perspective(1e-3, 30)),
    "upside down": (ABOVE, MIRROR @ perspective(0.5, 50)),
    "orthographic": (ABOVE, orthographic(1, 10)),
    "orthographic, from within": (LOW, orthographic(-0.4, 30)),
    "orthographic, along the sun": (look_at((0.1, 3.5, -1), (0, 3, 0)), orthographic(-9, 9)),
}


def triangles_of(objects):
    return np.concatenate(
        [mesh.triangles for mesh in world_meshes(sv.Scene(objects, [], sv.Camera((0, 0, 1), (0, 0, 0))))]
    )


@pytest.fixture
def host():
    with headless():
        yield Guest()


@pytest.mark.parametrize("name", CAMERAS)
def test_the_stencil_agrees_with_rays(host, name):
    (view, projection), batch, triangles = CAMERAS[name], sv.CasterBatch(OBJECTS), triangles_of(OBJECTS)
    with sv.StencilMarker() as marker:
        for light in LIGHTS:
            truth = guest.truth(triangles, light.homogeneous, view, projection)
            for flip, empty, test in (np.eye(4), 1, GL.GL_LESS), (REVERSE, 0, GL.GL_GREATER):
                host.clear(empty)
                host.draw(triangles, view, flip @ projection, test)
                marker.mark(batch, light, view, flip @ projection)
                assert_exact(host.lit(), truth, f"{light}, empty depth {empty}")


@pytest.mark.parametrize("name", ["no far plane", "orthographic"])
def test_a_lamp_on_a_solid_is_just_outside_it(host, name):
    (view, projection), triangles = CAMERAS[name], triangles_of(OBJECTS)
    host.clear()
    host.draw(triangles, view, projection)
    sv.StencilMarker().mark(sv.CasterBatch(OBJECTS), sv.PointLight((-1, 0.7, 1.1)), view, projection)
    assert_exact(host.lit(), guest.truth(triangles, np.array((-1 + 1e-5, 0.7, 1.1, 1)), view, projection))


def test_casters_need_not_be_drawn(host):
    (view, projection), ground = CAMERAS["no far plane"], floor().triangles
    host.clear()
    host.draw(ground, view, projection)
    sv.StencilMarker().mark(sv.CasterBatch(OBJECTS), LIGHTS[0], view, projection)
    assert_exact(
        host.lit(), guest.truth(ground, LIGHTS[0].homogeneous, view, projection, triangles_of(OBJECTS))
    )


@pytest.mark.parametrize("flip", [np.eye(4), MIRROR], ids=["upright", "mirrored"])
@pytest.mark.parametrize("count", [256, 512])
@pytest.mark.parametrize("merged", [False, True], ids=["instances", "one mesh"])
def test_a_stack_of_shadows_does_not_count_round_to_zero(host, count, flip, merged):
    view, projection, noon = ABOVE, flip @ perspective(0.5, 50), sv.DirectionalLight((0, -1, 0))
    stack = sv.Object(creation.box(), [placed((0, 9 + 2 * level, 0)) for level in range(count)])
    if merged:
        stack = sv.Object((triangles_of([stack]).reshape(-1, 3), np.arange(36 * count).reshape(-1, 3)))
    host.clear()
    host.draw(floor().triangles, view, projection)
    sv.StencilMarker().mark(sv.CasterBatch([stack]), noon, view, projection)
    truth = guest.truth(floor().triangles, noon.homogeneous, view, projection, triangles_of([stack])[:12])
    assert (truth == 0).sum() > 50
    assert_exact(host.lit(), truth)


@pytest.mark.parametrize("light", LIGHTS[:2], ids=["lamp", "sun"])
def test_a_pose_that_is_partly_inside_out_shadows_all_that_is_drawn(host, light):
    """The top of a ball is pushed out through its bottom, and into the floor."""
    ball = creation.icosphere(2)
    push = (ball.vertices[:, 1:2] > 0.6) * np.array([0, -2.9, 0])
    thing = sv.Object(ball, placed((0, 1.8, 0)), rig=sv.Rig(morphs=[push]), morph_weights=[1])
    posed = (ball.vertices + push + (0, 1.8, 0))[ball.faces]
    (view, projection), triangles = CAMERAS["in shadow"], np.concatenate([posed, floor().triangles])
    host.clear()
    host.draw(triangles, view, projection)
    sv.StencilMarker().mark(sv.CasterBatch([thing]), light, view, projection)
    assert_exact(host.lit(), guest.truth(triangles, light.homogeneous, view, projection))


def test_it_keeps_to_the_viewport_and_scissor_and_leaves_all_else(host):
    (view, projection), triangles = CAMERAS["no far plane"], triangles_of(OBJECTS)
    wide = Guest((200, 150))
    wide.clear()
    GL.glViewport(30, 10, *SIZE)
    GL.glDepthRange(0.25, 0.75)
    wide.draw(triangles, view, projection)
    GL.glScissor(0, 0, 150, 150)
    GL.glColorMaski(1, True, False, True, False)
    GL.glEnablei(GL.GL_BLEND, 1)
    GL.glStencilMask(1)
    GL.glStencilOp(GL.GL_INVERT, GL.GL_ZERO, GL.GL_REPLACE)
    GL.glFrontFace(GL.GL_CW)
    for switch in GL.GL_SCISSOR_TEST, GL.GL_CULL_FACE, GL.GL_CLIP_DISTANCE1:
        GL.glEnable(switch)

    depth, colour = wide.target.read_depth(), wide.target.read()
    GL.glViewport(30, 10, *SIZE)
    with leaving_the_state(), sv.StencilMarker() as marker:
        marker.mark(sv.CasterBatch(OBJECTS), LIGHTS[0], view, projection)
    assert integers(GL.GL_VIEWPORT, 4) == [30, 10, *SIZE]
    assert np.array_equal(wide.target.read_depth(), depth) and np.array_equal(wide.target.read(), colour)
    assert_exact(
        wide.lit()[20:140, 30:150], guest.truth(triangles, LIGHTS[0].homogeneous, view, projection)[:, :120]
    )
    stencil = wide.target.read_stencil().copy()
    stencil[20:140, 30:150] = 77
    assert (stencil == 77).all()


def test_mistakes_are_named(host):
    marker, batch, projection = sv.StencilMarker(), sv.CasterBatch(OBJECTS), perspective(1, 9)
    marker.mark(sv.CasterBatch([]), LIGHTS[0], ABOVE, projection)
    for arguments, cause in (
        ((OBJECTS, LIGHTS[0], ABOVE, projection), "CasterBatch"),
        ((batch, (0, 1, 0), ABOVE, projection), "light"),
        ((batch, LIGHTS[0], ABOVE.T, projection), "transpose"),
        ((batch, LIGHTS[0], ABOVE, np.zeros((4, 4))), "inverse"),
    ):
        with pytest.raises(sv.InputError, match=cause):
            marker.mark(*arguments)
    bare = Guest(depth=GL.GL_DEPTH_COMPONENT32F)
    with pytest.raises(sv.GraphicsError, match="0 stencil bits"):
        marker.mark(batch, LIGHTS[0], ABOVE, projection)
    bare = Guest(depth=None)
    with pytest.raises(sv.GraphicsError, match="0 depth bits"):
        sv.Renderer(bare.target.size).draw(sv.stage(RING), depth=True)
    with sv.Renderer(SIZE, headless=True) as own, pytest.raises(sv.InputError, match="your own framebuffer"):
        own.draw(sv.stage(RING), depth=True)


@pytest.mark.parametrize(
    ("lens", "samples"), [("ours", 1), ("ours", 4), ("ours, orthographic", 1), ("theirs", 1), ("reversed", 4)]
)
def test_the_callers_objects_hide_and_are_hidden(host, lens, samples):
    """One of them is much nearer than all of ours, one is much farther, and one is behind our glass."""
    camera = sv.Camera((2.1, 4.3, 6.2), (0, 0.5, 0), fov=50, near=0.01, height=6 if "ortho" in lens else None)
    ours = [*OBJECTS, sv.Object(creation.box(), placed((0, 0, 5000)))]
    glass = sv.Object(
        creation.box((3, 3, 0.1)), placed((0, 1.5, 3)), material=sv.Material(transmission=(1, 1, 0))
    )
    places = [placed((0.6, 1, 0), 1.2), placed((2.08, 4.28, 6.13), 0.01), placed((-8, -9, -20), 9)]
    theirs = triangles_of([sv.Object(creation.box(), places)])
    with sv.Renderer(SIZE, samples=samples) as renderer:
        view, projection = renderer.matrices(camera)
        projection = projection if "ours" in lens else perspective(0.02, 40)
        assert np.allclose(view, ABOVE) and np.allclose(
            renderer.matrices(camera, far=9)[1], (orthographic if camera.height else perspective)(0.01, 9)
        )
        used, test = (REVERSE @ projection, GL.GL_GREATER) if lens == "reversed" else (projection, GL.GL_LESS)
        host.clear(0.3)
        renderer.draw(sv.Scene([*ours, glass], LIGHTS[:1], camera), depth="ours" in lens or used)
    host.draw(theirs, view, used, test)
    shown = (host.target.read()[..., :3] == (255, 0, 255)).all(axis=2)
    own, other = (
        -(guest.surfaces(each, view, projection)[0] @ view[2, :3]) for each in (triangles_of(ours), theirs)
    )
    truth = (other < np.nan_to_num(own, nan=np.inf)).reshape(shown.shape)
    assert 0.02 < truth.mean() < np.isfinite(other).mean()
    assert_exact(shown * 1.0, truth * 1.0)
