"""A frame in a caller's context neither depends on their state nor changes it."""

import numpy as np
import pytest
from OpenGL import GL

import volumes as sv
from tests.support.opengl import leaving_the_state
from tests.support.painting import headless, two_slabs
from volumes.gl.api import checking
from volumes.techniques.registry import TECHNIQUES

SIZE = 48, 32
TARGETS = "2D", "2D_ARRAY", "2D_MULTISAMPLE", "BUFFER", "CUBE_MAP"
SWITCHES = """BLEND CLIP_DISTANCE0 CLIP_DISTANCE1 CLIP_DISTANCE5 COLOR_LOGIC_OP CULL_FACE DEPTH_CLAMP
    DEPTH_TEST DITHER FRAMEBUFFER_SRGB MULTISAMPLE POLYGON_OFFSET_FILL PRIMITIVE_RESTART RASTERIZER_DISCARD
    SAMPLE_ALPHA_TO_COVERAGE SAMPLE_MASK SCISSOR_TEST STENCIL_TEST TEXTURE_CUBE_MAP_SEAMLESS"""


@pytest.fixture(autouse=True)
def as_users_run():
    with checking(False):
        yield


def disarrange():
    """Sets state that would spoil any picture. Each call flips the switches, and binds new objects."""
    for name in SWITCHES.split():
        capability = getattr(GL, f"GL_{name}")
        (GL.glDisable if GL.glIsEnabled(capability) else GL.glEnable)(capability)
    for unit in range(16):
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindSampler(unit, GL.glGenSamplers(1))
        for kind in TARGETS:
            GL.glBindTexture(getattr(GL, f"GL_TEXTURE_{kind}"), GL.glGenTextures(1))
    for target in GL.GL_ARRAY_BUFFER, GL.GL_PIXEL_PACK_BUFFER, GL.GL_PIXEL_UNPACK_BUFFER:
        GL.glBindBuffer(target, GL.glGenBuffers(1))
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 8)
    GL.glPixelStorei(GL.GL_UNPACK_ROW_LENGTH, 3)
    GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
    GL.glColorMask(False, True, False, True)
    GL.glColorMaski(2, True, False, False, False)
    GL.glDisablei(GL.GL_BLEND, 1)
    GL.glBlendEquationSeparate(GL.GL_MAX, GL.GL_FUNC_SUBTRACT)
    GL.glBlendFuncSeparate(GL.GL_ZERO, GL.GL_SRC_COLOR, GL.GL_DST_ALPHA, GL.GL_ONE)
    GL.glStencilMaskSeparate(GL.GL_BACK, 0)
    GL.glStencilFuncSeparate(GL.GL_FRONT, GL.GL_NEVER, 0, 5)
    GL.glStencilOp(GL.GL_INVERT, GL.GL_ZERO, GL.GL_REPLACE)
    GL.glCullFace(GL.GL_FRONT_AND_BACK)
    GL.glFrontFace(GL.GL_CW)
    GL.glDepthFunc(GL.GL_NEVER)
    GL.glDepthRange(0.7, 0.1)
    GL.glPolygonOffset(0.3, -7)
    GL.glSampleMaski(0, 2)
    GL.glScissor(1, 2, 3, 4)


def picture(scene, technique):
    with sv.Renderer(SIZE, headless=True) as renderer:
        return renderer.render(scene, technique)


def glass_and_stripes():
    scene, stripes = two_slabs(), sv.Texture(np.uint8([[(255, 80, 40), (40, 120, 255)] * 4] * 2))
    scene.objects[1].material = sv.Material(transmission=(1, 0.5, 0))
    scene.lights.append(sv.Projector((3, 5, 3), (-3, -4, -3), stripes))
    return scene


@pytest.fixture(scope="module")
def undisturbed():
    """Renderers with contexts of their own, by the number of samples."""
    with sv.Renderer(SIZE, headless=True) as one, sv.Renderer(SIZE, samples=4, headless=True) as four:
        yield {1: one, 4: four}


@pytest.mark.parametrize(
    ("technique", "samples"), [*((name, 1) for name in TECHNIQUES), ("stencil", 4), ("map", 4)]
)
def test_each_technique_ignores_the_state_and_leaves_it(undisturbed, technique, samples):
    """The second scene binds textures where the first did not, and the third where others have."""
    plain, striped = (
        undisturbed[samples].render(scene, technique) for scene in (two_slabs(), glass_and_stripes())
    )
    with headless(), sv.Renderer(SIZE, samples=samples) as renderer:
        for scene, expected in (two_slabs(), plain), (glass_and_stripes(), striped), (two_slabs(), plain):
            disarrange()
            with leaving_the_state():
                assert np.array_equal(renderer.render(scene, technique), expected)


def test_a_mesh_with_no_texture_coordinates_ignores_the_callers_attribute_values():
    scene = two_slabs()
    scene.objects[1].material = sv.Material(textures=[sv.Texture(np.uint8([[(255, 0, 0), (0, 0, 255)]]))])
    with headless(), sv.Renderer(SIZE) as renderer:
        for location in range(1, 16):
            GL.glVertexAttrib3f(location, 0.75, 0.5, 0)
        assert np.array_equal(renderer.render(scene), picture(scene, "stencil"))


@pytest.mark.parametrize("failure", [None, ValueError, KeyboardInterrupt])
def test_a_users_technique_may_change_any_state(failure):
    class Careless(sv.Technique):
        def shadow(self, frame, light):
            return sv.ShadowTerm(stencil=self.passes())

        def passes(self):
            disarrange()
            if failure:
                raise failure
            yield "nothing"

    with headless(), sv.Renderer(SIZE) as renderer, leaving_the_state():
        # The pixel buffer that it leaves bound is too small to read the picture into.
        with pytest.raises(failure or GL.GLError):
            renderer.render(two_slabs(), Careless())
        assert np.array_equal(renderer.render(two_slabs()), picture(two_slabs(), "stencil"))


def test_a_failed_frame_leaves_the_state(monkeypatch):
    def fail(*arguments):
        raise MemoryError

    monkeypatch.setattr("volumes.render.canvas.Canvas.pixels", fail)
    with headless(), sv.Renderer(SIZE) as renderer:
        disarrange()
        with leaving_the_state(), pytest.raises(MemoryError):
            renderer.render(glass_and_stripes())
