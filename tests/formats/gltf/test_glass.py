import warnings

import numpy as np
import pytest
from PIL import Image

from tests.support.gltf import Gltf
from volumes.errors import InputWarning
from volumes.formats.scenes import read_model

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*skipped the refraction of solid glass")

AMBER = np.array([0.9, 0.5, 0.1])
SOLID = {"thicknessFactor": 3, "attenuationDistance": 3, "attenuationColor": AMBER.tolist()}


@pytest.fixture
def path(tmp_path):
    Image.fromarray(np.uint8([[(255, 102, 0), (0, 0, 0)]])).save(tmp_path / "a.png")
    return tmp_path / "a.gltf"


def glass(volume=None, transmission=(), **look):
    file = Gltf()
    file.add("textures", source=file.add("images", uri="a.png"))
    extensions = {"KHR_materials_transmission": {"transmissionFactor": 1, **dict(transmission)}}
    if volume is not None:
        extensions["KHR_materials_volume"] = volume
    file.json["extensionsRequired"] = list(extensions)
    file.add("materials", pbrMetallicRoughness={"metallicFactor": 0, **look}, extensions=extensions)
    file.mesh(material=0, attributes=file.influences([[0] * 4] * 3, [[1, 0, 0, 0]] * 3))
    return file


def only_material(file, path):
    file.node(mesh=0)
    return read_model(file.save(path)).objects[0].material


def through_both_walls(material):
    return (np.array(material.transmission) / 0.96) ** 2


@pytest.mark.parametrize("look", [{}, {"baseColorFactor": [1, 0, 1, 1]}])
def test_the_colour_texture_stays_a_stage(path, look):
    material = only_material(glass(baseColorTexture={"index": 0}, **look), path)
    assert material.transmission == pytest.approx((0.96, 0 if look else 0.96, 0.96))
    assert material.textures[0].texture.image[0, 0].tolist() == [255, 102, 0, 255]


def test_the_transmission_texture_counts_by_its_average_red(path):
    material = only_material(glass(transmission={"transmissionTexture": {"index": 0}}), path)
    assert material.transmission == pytest.approx([0.48] * 3)


@pytest.mark.parametrize(
    ("change", "distances"),
    [
        ({}, 1),
        ({"attenuationDistance": 1}, 3),
        ({"thicknessTexture": {"index": 0}}, 0.2),
        ({"thicknessFactor": 0}, 0),
        ({"thicknessFactor": None}, 0),
        ({"attenuationDistance": None}, 0),
        ({"attenuationColor": None}, 0),
    ],
)
def test_a_solid_absorbs_by_its_thickness(path, change, distances):
    volume = {key: value for key, value in (SOLID | change).items() if value is not None}
    material = only_material(glass(volume), path)
    assert through_both_walls(material) == pytest.approx(AMBER**distances)
    assert material.double_sided == bool(volume.get("thicknessFactor"))


def test_each_size_of_a_solid_has_its_own_colour(path):
    file = glass(SOLID)
    file.node(scale=[4, 4, 4], children=[file.node(mesh=0, scale=[0.5, -0.5, 0.5])])
    copies = {"attributes": {"SCALE": file.accessor([[1] * 3, [2] * 3, [0.5] * 3])}}
    file.node(mesh=0, extensions={"EXT_mesh_gpu_instancing": copies})
    # Only its joints place a skinned mesh.
    file.node(mesh=0, scale=[9, 9, 9], skin=file.skin([file.node(scale=[3, 3, 3])], [(0, 0, 0)]))
    objects = read_model(file.save(path)).objects
    assert [item.transform.size // 16 for item in objects] == [1, 1, 2, 1]
    for item, scale in zip(objects, (0.5, 1, 2, 3), strict=True):
        assert through_both_walls(item.material) == pytest.approx(AMBER**scale)
    assert [item.transform.flat[0] for item in objects[:3]] == [0.5, 1, 2]


def test_only_solid_glass_warns_that_it_does_not_refract(path):
    with pytest.warns(InputWarning, match="refraction"):
        only_material(glass(SOLID), path)
    with warnings.catch_warnings(action="error"):
        only_material(glass(), path)
