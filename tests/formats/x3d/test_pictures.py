"""From a file to pixels, against the standard's lighting equation."""

import math

import numpy as np
import pytest
from pytest import approx

import volumes as sv

# A wall in the plane z = 0, with the origin mid-picture. The box hangs between it and (4, 0, 4).
STAGE = """Viewpoint {}
    Shape { geometry Rectangle2D { size 40 40 } appearance Appearance {
        material Material { diffuseColor 1 0.5 0.25 ambientIntensity 0.5 emissiveColor 0 0 0.1 } } }
    Transform { translation 2 0 2 children Shape { geometry Box { size 0.5 0.5 0.5 } } }"""
AIM = "location 4 0 4 direction -1 0 -1"
GREY = "PixelTexture { image 1 1 1 0x66 }"
CUBE = f"ComposedCubeMapTexture {{ front {GREY} }}"
SLANT = math.sqrt(0.5)


@pytest.mark.parametrize(
    ("light", "share"),
    [
        (
            "DirectionalLight { direction -1 0 -1 intensity 0.5 ambientIntensity 0.4 }",
            0.5 * SLANT + 0.4 * 0.5,
        ),
        ("DirectionalLight { direction -1 0 -1 shadows TRUE shadowIntensity 0.75 }", 0.25 * SLANT),
        ("Group { children DirectionalLight {} }", 0),
        ("PointLight { location 0 0 4 attenuation 1 0.25 0.125 }", 1 / 4),
        ("PointLight { location 0 0 4 radius 3.9 }", 0),
        (f"SpotLight {{ location 0 0 4 direction 0 1 -1 beamWidth {math.pi / 8} }}", (2 - 4) / (1 - 4)),
        (f"TextureProjector {{ {AIM} texture {GREY} }}", 0.4 * SLANT),
        (f"TextureProjector {{ {AIM} texture {GREY} shadows TRUE }}", 0),
        (f"TextureProjector {{ location 0 0 4 texture {GREY} }}", 0),
        (f"TextureProjectorParallel {{ {AIM} texture {GREY} }}", 0.4 * SLANT),
        (f"TextureProjectorPoint {{ {AIM} texture {CUBE} }}", 0.4 * SLANT),
        (f"TextureProjectorPoint {{ {AIM} texture {CUBE} shadows TRUE }}", 0),
    ],
)
def test_the_light_that_reaches_a_wall(read, renderer, light, share):
    picture = renderer.render(read(f"{STAGE} {light}"), sv.Stencil())
    middle = picture[179:181, 239:241].mean(axis=(0, 1)) / 255
    assert middle == approx(share * np.array([1, 0.5, 0.25]) + (0, 0, 0.1), abs=0.01)


QUAD = "coordIndex [0 1 2 3] coord Coordinate { point [-1 -1 0, -1 1 0, 1 1 0, 1 -1 0] }"  # it faces -z


@pytest.mark.parametrize(
    ("geometry", "seen"),
    [
        (f"IndexedFaceSet {{ {QUAD} }}", False),
        (f"IndexedFaceSet {{ {QUAD} solid FALSE }}", True),
        (f"IndexedFaceSet {{ {QUAD} ccw FALSE }}", True),
        ("Sphere { radius 20 }", False),
        ("Box { size 30 30 30 solid FALSE }", True),
    ],
)
@pytest.mark.parametrize("scale", ["1 1 1", "-1 1 1"])
def test_the_back_of_a_solid_face_is_not_seen(read, renderer, geometry, seen, scale):
    scene = read(f"Viewpoint {{}} Transform {{ scale {scale} children Shape {{ geometry {geometry} }} }}")
    assert (renderer.render(scene)[180, 240] == 255).all() == seen


def test_a_billboard_is_said_not_to_turn(read):
    with pytest.warns(sv.InputWarning, match="turning a Billboard"):
        read("Billboard { children Shape { geometry Box {} } }")


@pytest.mark.filterwarnings("error::volumes.errors.InputWarning")
@pytest.mark.parametrize("name", ["room.x3d", "carousel.x3dv", "mirror.x3dv"])
def test_the_examples_show_shadows(renderer, pytestconfig, name):
    scene = sv.load_scene(pytestconfig.rootpath / "meshes" / name)
    lit, shadowed = (
        renderer.render(scene, how, time=1).astype(int) for how in (sv.NoShadows(), sv.Stencil())
    )
    assert ((lit - shadowed).max(axis=2) > 15).mean() > 0.02
