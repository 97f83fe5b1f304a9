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


def test_physical_and_classic_materials_are_each_as_bright_as_alone(read, renderer):
    def middle(*materials):
        shapes = (
            f"Transform {{ translation 0 0 {-depth} children Shape {{ geometry Rectangle2D {{}}"
            f" appearance Appearance {{ material {material} }} }} }}"
            for depth, material in enumerate(materials)
        )
        return renderer.render(read("Viewpoint {} DirectionalLight {} " + " ".join(shapes)))[180, 240, 0]

    physical, classic = "PhysicalMaterial { metallic 0 }", "Material { diffuseColor 0.6 0.6 0.6 }"
    assert middle(physical, physical, classic) == middle(physical) < 170
    assert middle(classic, physical, physical) == approx(0.6 * 255, abs=1)


@pytest.mark.parametrize(
    ("axis", "front", "top"),
    [
        ("0 1 0", (0.6, 0, -0.8), (0, 1, 0)),
        ("0 0 0", np.divide((3, 12, -4), 13), np.divide((-36, 25, 48), 65)),
    ],
)
def test_a_billboard_faces_the_viewpoint_and_has_two_sides(read, axis, front, top):
    with pytest.warns(sv.InputWarning, match="turning a Billboard"):
        board, fixed = read(f"""Transform {{ translation 1 0 0 rotation 0 1 0 2 children Billboard {{
                axisOfRotation {axis} children DEF Card Shape {{ geometry IndexedFaceSet {{ {QUAD} }} }} }} }}
            USE Card Transform {{ translation 0 12 0 children Viewpoint {{ position 4 0 -4 }} }}""").objects
    assert board.transform[:3, 2] == approx(front) and board.transform[:3, 1] == approx(top)
    assert board.material.double_sided and not fixed.material.double_sided


def test_a_billboard_follows_an_animated_viewpoint(read):
    with pytest.warns(sv.InputWarning, match="turning a Billboard"):
        scene = read("""Billboard { children Shape { geometry Box {} } }
            DEF Dolly Transform { children Viewpoint {} }
            DEF Clock TimeSensor { loop TRUE }
            DEF Path PositionInterpolator { key [0 1] keyValue [0 0 0, 20 0 0] }
            ROUTE Clock.fraction_changed TO Path.set_fraction
            ROUTE Path.value_changed TO Dolly.translation""")
    scene.animations[0](0.5)
    assert scene.objects[0].transform[:3, 2] == approx((SLANT, 0, SLANT))


@pytest.mark.filterwarnings("error::volumes.errors.InputWarning")
@pytest.mark.parametrize("name", ["room.x3d", "carousel.x3dv", "mirror.x3dv"])
def test_the_examples_show_shadows(renderer, pytestconfig, name):
    scene = sv.load_scene(pytestconfig.rootpath / "meshes" / name)
    lit, shadowed = (
        renderer.render(scene, how, time=1).astype(int) for how in (sv.NoShadows(), sv.Stencil())
    )
    assert ((lit - shadowed).max(axis=2) > 15).mean() > 0.02
