import base64
import io
import math
import struct

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import volumes as sv

pytestmark = pytest.mark.filterwarnings("error::volumes.errors.InputWarning")
DOT = "PixelTexture { image 1 1 1 0x80 }"
CUBE = f"ComposedCubeMapTexture {{ front {DOT} }}"
SIDES = ("right", "left", "top", "bottom", "back", "front")
TRIANGLE = "coordIndex [0 1 2] coord Coordinate { point [0 0 0 1 0 0 0 1 0] }"
FACES = np.random.default_rng(1).integers(0, 256, (6, 4, 4, 4), dtype=np.uint8)


@pytest.fixture
def look(read):
    def look(appearance, geometry="Box {}"):
        return (
            read(f"Shape {{ appearance Appearance {{ {appearance} }} geometry {geometry} }}")
            .objects[0]
            .material
        )

    return look


@pytest.fixture
def cube_from(look):
    return lambda name: look(f'texture ImageCubeMapTexture {{ url "{name}" }}').textures[0].texture.faces


def test_material(look):
    material = look("""material Material { diffuseColor 1 0.5 2 specularColor 0.1 0.2 0.3 shininess 0.5
        emissiveColor 0 0 0.25 transparency 0.25 }""")
    assert (material.color, material.specular, material.emissive) == (
        (1, 0.5, 1),
        (0.1, 0.2, 0.3),
        (0, 0, 0.25),
    )
    assert (material.shininess, material.ambient, material.alpha, material.translucent) == (
        64,
        0.2,
        0.75,
        True,
    )


def test_with_no_material_a_shape_is_unlit_white(look):
    assert (look("").unlit, look("").color) == (True, (1, 1, 1))


def test_colours_take_the_place_of_the_diffuse_colour(look):
    colored = f"IndexedFaceSet {{ {TRIANGLE} colorPerVertex FALSE color ColorRGBA {{ color 1 0 0 0.5 }} }}"
    material = look("material Material { diffuseColor 0 1 0 }", colored)
    assert material.color == (1, 1, 1) and material.translucent


def test_light_sums_display_values_unless_all_materials_are_physical(read):
    shape = "Shape {{ geometry Box {{}} appearance Appearance {{ material {} }} }}".format
    physical = shape("PhysicalMaterial { baseColor 0.214 0 1 }")
    alone, mixed = read(physical), read(physical + shape("Material {}"))
    assert alone.srgb and alone.objects[0].material.color == (0.214, 0, 1)
    assert read(physical + "PointLight {}").lights[0].intensity == approx(1 / math.pi)
    assert not mixed.srgb and mixed.objects[0].material.color == approx((0.5, 0, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("image", "rows"),
    [
        ("1 2 1 0x10 0x20", [[[32, 32, 32, 255]], [[16, 16, 16, 255]]]),
        ("1 1 2 0x1020", [[[16, 16, 16, 32]]]),
        ("2 1 3 0x010203 255", [[[1, 2, 3, 255], [0, 0, 255, 255]]]),
        ("1 1 4 0xFF0203FE", [[[255, 2, 3, 254]]]),
    ],
)
def test_pixel_textures_start_at_the_lower_left(look, image, rows):
    texture = look(f"texture PixelTexture {{ image {image} repeatT FALSE }}").textures[0].texture
    assert texture.image.tolist() == rows and texture.repeat == (True, False)


@pytest.mark.parametrize(
    ("fields", "alphas", "expected"),
    [
        ("", "0xFF 0xFF", (None, False)),
        ("", "0x00 0xFF", (0.5, False)),
        ("", "0x80 0xFF", (None, True)),
        ('alphaMode "OPAQUE"', "0x80 0xFF", (None, False)),
        ('alphaMode "MASK" alphaCutoff 0.75', "0x80 0xFF", (0.75, False)),
    ],
)
def test_alpha_mode(look, fields, alphas, expected):
    material = look(f"{fields} texture PixelTexture {{ image 2 1 2 {alphas} }}")
    assert (material.alpha_cutoff, material.translucent) == expected


def test_the_first_url_that_is_a_local_file_is_used(look, tmp_path):
    Image.fromarray(FACES[0]).save(tmp_path / "wood grain é.png")
    texture = (
        look("""texture ImageTexture { url ["gone.png" "Wood%20Grain%20é.PNG"] textureProperties
        TextureProperties { boundaryModeS "CLAMP_TO_EDGE" magnificationFilter "NEAREST_PIXEL" } }""")
        .textures[0]
        .texture
    )
    assert np.array_equal(texture.image, FACES[0])
    assert (texture.repeat, texture.smooth) == ((False, True), False)


def test_mirrored_repeat(look):
    properties = 'textureProperties TextureProperties { boundaryModeS "MIRRORED_REPEAT" }'
    texture = look(f"texture PixelTexture {{ image 1 1 1 0 {properties} }}").textures[0].texture
    assert (texture.repeat, texture.mirror) == ((True, True), (True, False))


def test_an_embedded_picture(look):
    Image.fromarray(FACES[0]).save(stream := io.BytesIO(), "PNG")
    url = "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
    assert np.array_equal(look(f'texture ImageTexture {{ url "{url}" }}').textures[0].texture.image, FACES[0])


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("gone.png", "not found"),
        ("https://example.invalid/a.png", "never fetched"),
        ("scene.x3dv", "damaged"),
    ],
)
def test_a_texture_that_cannot_be_had_warns_and_the_rest_is_read(look, url, cause):
    with pytest.warns(sv.InputWarning, match=cause):
        material = look(
            f"""texture MultiTexture {{ mode ["REPLACE" "ADD"]
            texture [ImageTexture {{ url "{url}" }} {DOT}] }}"""
        )
    assert [stage.mode for stage in material.textures] == ["add"]


def test_texture_transform_moves_then_turns_then_scales(look):
    moved = f"TextureTransform {{ translation 1 0 center 0 1 rotation {math.pi / 2} scale 2 3 }}"
    (stage,) = look(f"texture {DOT} textureTransform {moved}").textures
    # (1, 0) + T + C = (2, 1); turned (-1, 2); scaled (-2, 6); less C (-2, 5).
    assert stage.transform @ (1, 0, 0, 1) == approx((-2, 5, 0, 1))


def test_stages_pair_with_modes_coordinates_and_transforms_by_index(read):
    (item,) = read(f"""Shape {{ appearance Appearance {{
        texture MultiTexture {{ texture [{DOT} {CUBE} {DOT} {DOT}] color 1 0 0 alpha 0.5
            mode ["REPLACE" "ADDSIGNED2X" "MODULATE / REPLACE"]
            source ["" "FACTOR"] function ["COMPLEMENT"] }}
        textureTransform MultiTextureTransform {{ textureTransform [
            TextureTransform {{ translation 1 0 }} TextureTransform3D {{ translation 2 0 0 }} ] }} }}
      geometry IndexedFaceSet {{ {TRIANGLE} texCoord MultiTextureCoordinate {{ texCoord [
        TextureCoordinate {{ point [0 0 1 0 0 1] }}
        TextureCoordinateGenerator {{ mode "NOISE" parameter [2 3] }}
        TextureCoordinate {{ point [5 5 6 5 5 6] }} ] }} }} }}""").objects
    stages = item.material.textures
    assert [
        (s.mode, s.alpha_mode, s.source, s.function, s.coordinates, s.transform[0, 3]) for s in stages
    ] == [
        ("replace", None, "previous", "complement", 0, 1),
        ("addsigned2x", None, "factor", None, "noise", 2),
        ("modulate", "replace", "previous", None, 1, 0),
        ("modulate", None, "previous", None, 1, 0),
    ]
    assert stages[1].factor.tolist() == [1, 0, 0, 0.5] and stages[1].parameters.tolist() == [2, 3]
    assert item.mesh.vertex_attributes["uv1"].tolist() == [[5, 5], [6, 5], [5, 6]]


def test_a_cube_stage_reflects_unless_it_is_given_three_coordinates(look):
    both = f"texture MultiTexture {{ texture [{DOT} {CUBE}] }}"
    flat = f"IndexedFaceSet {{ {TRIANGLE} texCoord TextureCoordinate {{ point [0 0 1 0 0 1] }} }}"
    solid = f"IndexedFaceSet {{ {TRIANGLE} texCoord TextureCoordinate3D {{ point [1 0 0 0 1 0 0 0 1] }} }}"
    assert [stage.coordinates for stage in look(both, flat).textures] == [0, None]
    assert [stage.coordinates for stage in look(both, solid).textures] == [0, 0]


@pytest.mark.parametrize(
    "mode",
    ["SPHERE", "CAMERASPACENORMAL", "CAMERASPACEPOSITION", "CAMERASPACEREFLECTIONVECTOR", "SPHERE-LOCAL",
     "COORD", "COORD-EYE", "NOISE", "NOISE-EYE", "SPHERE-REFLECT", "SPHERE-REFLECT-LOCAL",
     "WORLDSPACENORMAL", "WORLDSPACEREFLECTIONVECTOR"],
)  # fmt: skip
def test_generators_work_on_primitives(look, mode):
    sphere = f'Sphere {{ texCoord TextureCoordinateGenerator {{ mode "{mode}" }} }}'
    assert look(f"texture {DOT}", sphere).textures[0].coordinates == mode.lower()


def test_a_materials_own_texture_wins_and_picks_coordinates_by_name(look):
    sets = " ".join(f'TextureCoordinate {{ mapping "{name}" point [0 0 1 0 0 1] }}' for name in "ab")
    (stage,) = look(
        f'texture {CUBE} material Material {{ diffuseTexture {DOT} diffuseTextureMapping "b" }}',
        f"IndexedFaceSet {{ {TRIANGLE} texCoord MultiTextureCoordinate {{ texCoord [{sets}] }} }}",
    ).textures
    assert isinstance(stage.texture, sv.Texture) and stage.coordinates == 1


def test_composed_cube_maps_and_skies_name_their_faces_alike(read, look, tmp_path):
    for side, face in zip(SIDES, FACES, strict=True):
        Image.fromarray(face).save(tmp_path / f"{side}.png")
    nodes = " ".join(f'{side}Texture ImageTexture {{ url "{side}.png" }}' for side in SIDES)
    assert np.array_equal(
        look(f"texture ComposedCubeMapTexture {{ {nodes} }}").textures[0].texture.faces, FACES
    )
    sky = read('Shape { geometry Box {} } Background { leftUrl "left.png" }').background.sky
    assert np.array_equal(sky.faces[1], FACES[1]) and not sky.faces[0][..., 3].any()


def test_crosses(cube_from, tmp_path):
    right, left, top, bottom, back, front = FACES
    none = 0 * top
    layouts = {
        "wide.png": [[none, top, none, none], [left, front, right, back], [none, bottom, none, none]],
        "tall.png": [
            [none, top, none],
            [left, front, right],
            [none, bottom, none],
            [none, np.rot90(back, 2), none],
        ],
    }
    for name, rows in layouts.items():
        Image.fromarray(np.vstack([np.hstack(row) for row in rows])).save(tmp_path / name)
        assert np.array_equal(cube_from(name), FACES)


def test_dds_with_mipmaps(cube_from, tmp_path):
    header = b"DDS " + struct.pack("<7I44x", 124, 0x2100F, 4, 4, 16, 0, 3)
    header += struct.pack("<8I", 32, 0x41, 0, 32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)
    header += struct.pack("<2I12x", 0x401008, 0xFE00)
    smaller = bytes(4 * (4 + 1))
    (tmp_path / "cube.dds").write_bytes(
        header + b"".join(FACES[i].tobytes() + smaller for i in (0, 1, 2, 3, 5, 4))
    )
    assert np.array_equal(cube_from("cube.dds"), FACES)


def test_a_panorama_whose_colour_is_its_direction(cube_from, tmp_path):
    down, round_ = np.meshgrid(
        (np.arange(64) + 0.5) * np.pi / 64, (np.arange(128) - 63.5) * np.pi / 64, indexing="ij"
    )
    directions = np.dstack([np.sin(down) * np.sin(round_), np.cos(down), -np.sin(down) * np.cos(round_)])
    Image.fromarray(np.rint(127.5 + 127.5 * directions).astype(np.uint8)).save(tmp_path / "all.png")
    seen = np.array(cube_from("all.png"))[..., :3] / 127.5 - 1
    upper_left = [(1, 1, -1), (-1, 1, 1), (-1, 1, 1), (-1, -1, -1), (1, 1, 1), (-1, 1, -1)]
    assert seen[:, 0, 0] == approx(np.array(upper_left) / math.sqrt(3), abs=0.03)
    middles = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]
    assert seen[:, 15:17, 15:17].mean(axis=(1, 2)) == approx(np.array(middles), abs=0.01)


@pytest.mark.parametrize(("update", "live"), [("ALWAYS", True), ("NEXT_FRAME_ONLY", False)])
def test_generated_cube_map(look, update, live):
    texture = look(f'texture GeneratedCubeMapTexture {{ size 64 update "{update}" }}').textures[0].texture
    assert (texture.size, texture.live) == (64, live)


@pytest.mark.parametrize("kind", ["Material", "PhysicalMaterial"])
def test_maps(look, kind):
    material = look(f"""material {kind} {{ normalScale 2 occlusionStrength 0.5 emissiveColor 1 1 1
        normalTexture PixelTexture {{ image 1 1 1 1 }} occlusionTexture PixelTexture {{ image 1 1 1 2 }}
        emissiveTexture PixelTexture {{ image 1 1 1 3 }} }}
        textureTransform TextureTransform {{ scale 4 4 }}""")
    maps = material.normal_texture, material.occlusion_texture, material.emissive_texture
    assert [(stage.texture.image[0, 0, 0], stage.transform[0, 0]) for stage in maps] == [
        (1, 4),
        (2, 4),
        (3, 4),
    ]
    assert (material.normal_scale, material.occlusion_strength, material.textures) == (2, 0.5, ())


def test_a_physical_material_has_the_model_of_gltf(look):
    material = look(f"material PhysicalMaterial {{ roughness 0.25 metallicRoughnessTexture {DOT} }}")
    assert (material.metallic, material.roughness) == (1, 0.25)
    assert material.metallic_roughness_texture.texture.image[0, 0, 2] == 0x80
