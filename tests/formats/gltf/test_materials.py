"""A file's maps and factors, as they show in a picture."""

import io
import warnings

import numpy as np
import pytest
import trimesh
from PIL import Image

import volumes as sv
from tests.support.gltf import Gltf
from tests.support.swatch import at, facing, plain, square
from volumes.formats.scenes import read_model
from volumes.scene.materials import material_of, to_linear, to_srgb

pytestmark = pytest.mark.filterwarnings("error::volumes.errors.InputWarning")

GLOSSY = "KHR_materials_pbrSpecularGlossiness"
RIGHT, UP = (204, 128, 229), (128, 204, 229)  # normals that lean by 0.6
DULL = {"metallicFactor": 0}


@pytest.fixture
def file():
    return Gltf()


def texture(file, pixels, **reference):
    stream = io.BytesIO()
    Image.fromarray(np.uint8(pixels)).save(stream, "PNG")
    source = file.add("images", bufferView=file.view(stream.getvalue()))
    return {
        "index": file.add("textures", source=source, sampler=file.add("samplers", magFilter=9728)),
        **reference,
    }


@pytest.fixture
def wall(file, tmp_path):
    """The swatch's square with a material. Its second coordinates run from right to left."""

    def read(tangent=None, **material):
        mesh = square(3)
        u, v = mesh.vertex_attributes["uv0"].T
        columns = {
            "TEXCOORD_0": np.c_[u, 1 - v],
            "TEXCOORD_1": np.c_[1 - u, 1 - v],
            "NORMAL": [(0, 0, 1)] * 4,
        }
        columns |= {"TANGENT": [tangent] * 4} if tangent else {}
        attributes = {name: file.accessor(values) for name, values in columns.items()}
        look = file.add("materials", **material)
        node = file.node(mesh=file.mesh(mesh.vertices, mesh.faces, attributes=attributes, material=look))
        file.json["scene"] = file.add("scenes", nodes=[node])
        (thing,) = read_model(file.save(tmp_path / "a.glb")).objects
        return thing

    return read


def picture(renderer, thing, towards=(0.3, 0.2, 1), **options):
    scene = facing(None, [sv.DirectionalLight(np.negative(towards), intensity=0.5)], srgb=True, **options)
    scene.objects = [thing]
    return renderer.render(scene)


def leaning(renderer, thing):
    """The x and y of its normal, from the light that it takes from opposite sides."""
    suns = (0.6, 0, 0.8), (0, 0.6, 0.8), (-0.6, 0, 0.8), (0, -0.6, 0.8)
    cosines = np.array([to_linear(at(picture(renderer, thing, sun)))[0] for sun in suns]) / (0.5 * 0.97)
    return pytest.approx((cosines[:2] - cosines[2:]) / 1.2, abs=0.03)


@pytest.mark.parametrize(
    ("texel", "reference", "tangent", "expected"),
    [
        (RIGHT, {}, None, (0.6, 0)),
        (UP, {}, None, (0, 0.6)),
        (UP, {}, (1, 0, 0, 1), (0, 0.6)),
        (UP, {}, (0, 0, 0, 0), (0, 0.6)),
        (UP, {}, (1, 0, 0, -1), (0, -0.6)),
        (RIGHT, {}, (0, 1, 0, 1), (0, 0.6)),
        (RIGHT, {"texCoord": 1}, None, (-0.6, 0)),
        (RIGHT, {"scale": 0.5}, None, (0.35, 0)),
        (RIGHT, {"extensions": {"KHR_texture_transform": {"scale": [-2, 2]}}}, (1, 0, 0, 1), (-0.6, 0)),
    ],
)
def test_normal_textures(renderer, file, wall, texel, reference, tangent, expected):
    thing = wall(tangent, normalTexture=texture(file, plain(texel), **reference), pbrMetallicRoughness=DULL)
    assert leaning(renderer, thing) == expected
    thing.transform = np.diag([-1, 2, 1, 1])
    assert leaning(renderer, thing) == (-expected[0], expected[1])


def test_each_map_has_its_own_place_and_strength(renderer, file, wall):
    halves = [[(255, 255, 255), (0, 0, 0)]]
    thing = wall(
        emissiveFactor=[0.1, 0, 0],
        emissiveTexture=texture(file, halves, texCoord=1),
        occlusionTexture=texture(file, halves, strength=0.75),
        pbrMetallicRoughness=DULL,
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 5}},
    )
    shown = picture(renderer, thing, (0, 0, -1), environment=sv.EnvironmentLight((0, 0.8, 0)))
    assert to_linear(at(shown, -1)) == pytest.approx((0, 0.8, 0), abs=0.01)
    assert to_linear(at(shown, 1)) == pytest.approx((0.5, 0.2, 0), abs=0.01)


def glossy_twin(base, metallic, roughness):
    """The linear diffuse colour, and the specular one with glossiness, that reflect the same light."""
    specular = 0.04 + metallic * (base - 0.04)
    diffuse = base * 0.96 * (1 - metallic) / (1 - specular.max(axis=-1, keepdims=True))
    return diffuse, np.concatenate([specular, 1 - roughness], axis=-1)


def assert_alike(renderer, first, second):
    sky = sv.EnvironmentLight((0.3, 0.4, 0.5), ground=(0.1, 0.1, 0))
    one, other = (picture(renderer, thing, environment=sky).astype(int) for thing in (first, second))
    assert one[180, 240].max() > 30
    assert abs(one - other).max() <= 4


@pytest.mark.parametrize("metallic", [0, 0.4, 1])
def test_specular_glossiness_factors_look_like_their_metallic_twin(renderer, wall, metallic):
    diffuse, specular = glossy_twin(np.array([0.8, 0.6, 0.02]), metallic, np.array([0.45]))
    glossy = {"diffuseFactor": [*diffuse, 1], "specularFactor": [*specular[:3]], "glossinessFactor": 0.55}
    metal = {"baseColorFactor": [0.8, 0.6, 0.02, 1], "metallicFactor": metallic, "roughnessFactor": 0.45}
    assert_alike(renderer, wall(extensions={GLOSSY: glossy}), wall(pbrMetallicRoughness=metal))


@pytest.mark.parametrize("finer", [1, 2])
def test_specular_glossiness_textures_look_like_their_metallic_twin(renderer, file, wall, finer):
    rng = np.random.default_rng(0)
    colors, finish = rng.integers(40, 240, (2, 6, 6, 3))
    finish[..., 1], finish[..., 2] = rng.integers(110, 256, (6, 6)), rng.choice([0, 100, 255], (6, 6))
    diffuse, specular = glossy_twin(to_linear(colors / 255), finish[..., 2:] / 255, finish[..., 1:2] / 255)
    diffuse = to_srgb(diffuse).repeat(finer, axis=0).repeat(finer, axis=1)
    specular[..., :3] = to_srgb(specular[..., :3])
    glossy = {
        "diffuseTexture": texture(file, np.rint(255 * diffuse)),
        "specularGlossinessTexture": texture(file, np.rint(255 * specular)),
    }
    metal = {"baseColorTexture": texture(file, colors), "metallicRoughnessTexture": texture(file, finish)}
    assert_alike(renderer, wall(extensions={GLOSSY: glossy}), wall(pbrMetallicRoughness=metal))


def test_specular_glossiness_keeps_holes_and_each_place(file, wall):
    leaf = [[(200, 50, 50, 255), (50, 200, 50, 0)]]
    glossy = {
        "diffuseTexture": texture(file, leaf),
        "specularGlossinessTexture": texture(file, [[(56, 56, 56, 0), (56, 56, 56, 204)]], texCoord=1),
    }
    material = wall(extensions={GLOSSY: glossy}, alphaMode="MASK").material
    (base,), finish = material.textures, material.metallic_roughness_texture
    assert (base.coordinates, finish.coordinates) == (0, 1)
    assert np.array_equal(base.texture.image, leaf)
    assert finish.texture.image[0, :, 1:3].tolist() == [[255, 0], [51, 0]]


def test_trimesh_and_load_mesh_keep_the_maps(renderer, file, wall, tmp_path):
    colors, finish, glow, occlusion = np.random.default_rng(1).integers(100, 256, (4, 1, 1, 3))
    metal = {"baseColorTexture": texture(file, colors), "metallicRoughnessTexture": texture(file, finish)}
    thing = wall(
        pbrMetallicRoughness=metal | {"roughnessFactor": 0.8},
        normalTexture=texture(file, plain(UP)),
        emissiveTexture=texture(file, glow),
        emissiveFactor=[0.2, 0.1, 0],
        occlusionTexture=texture(file, occlusion),
    )
    for mesh in trimesh.load_mesh(tmp_path / "a.glb"), sv.load_mesh(tmp_path / "a.glb"):
        assert material_of(mesh).normal_texture is not None
        assert_alike(renderer, thing, sv.Object(mesh))


def test_missing_maps_leave_neither_a_glow_nor_dull_metal(file, wall):
    lost = {"index": file.add("textures", source=file.add("images", uri="lost.png"))}
    metal = {"metallicRoughnessTexture": lost}
    with pytest.warns(sv.InputWarning, match="lost.png is missing"):
        material = wall(emissiveTexture=lost, emissiveFactor=[1, 1, 1], pbrMetallicRoughness=metal).material
    assert (material.emissive, material.metallic) == ((0, 0, 0), 0)


def test_one_warning_names_all_that_is_left_out(file, wall):
    file.json["extensionsUsed"] = ["KHR_materials_clearcoat", "KHR_materials_ior", "KHR_texture_transform"]
    file.json["extensionsRequired"] = ["KHR_materials_clearcoat"]
    file.clip((None, "pointer", [0, 1], [0, 1]))
    with warnings.catch_warnings(record=True, action="always") as caught:
        wall(extensions={"KHR_materials_sheen": {}}, normalTexture=texture(file, plain(UP), texCoord=7))
    (message,) = [str(warning.message) for warning in caught]
    assert [message.count(name) for name in ("clearcoat", "_ior", "sheen", "TEXCOORD_7", "animation")] == [
        1
    ] * 5
    assert "KHR_texture_transform" not in message
