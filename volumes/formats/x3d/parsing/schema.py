"""The nodes and fields that are read, with the standard's defaults.

A field is written "type default"; `values` has the types. A field that holds nodes is "node role" or
"nodes role". A node's role says which fields may hold it, and is its default containerField in XML.
"""

from functools import cache
from typing import Any, NamedTuple

from volumes.formats.x3d.parsing.values import parse_value


class NodeType(NamedTuple):
    role: str
    fields: dict[str, str]


def _kind(role: str, *shared: dict[str, str], **own: str) -> NodeType:
    return NodeType(role, {name: text for fields in (*shared, own) for name, text in fields.items()})


SIDES = ("right", "left", "top", "bottom", "back", "front")  # in the order of CubeMap.faces

_YES, _NO, _ZERO, _TEXTURE = "bool true", "bool false", "vec3 0 0 0", "node texture"
_GROUP = {"children": "nodes children", "visible": _YES}
_MOVE = {"translation": _ZERO, "rotation": "rotation 0 0 1 0", "scale": "vec3 1 1 1", "center": _ZERO}
_TRANSFORM = {**_GROUP, **_MOVE, "scaleOrientation": "rotation 0 0 1 0"}
_URL = {"url": "strings", "load": _YES}
_VIEW = {"position": "vec3 0 0 10", "orientation": "rotation 0 0 1 0", "nearDistance": "float -1"}
_SKY = {"skyColor": "colors 0 0 0", "skyAngle": "angles", "groundColor": "colors", "groundAngle": "angles"}
_LIGHT = {
    "color": "color 1 1 1", "intensity": "amount 1", "ambientIntensity": "fraction 0", "on": _YES,
    "global": _YES, "shadows": _NO, "shadowIntensity": "fraction 1",
}  # fmt: skip
_LAMP = {**_LIGHT, "location": _ZERO, "radius": "amount 100", "attenuation": "vec3 1 0 0"}
_PROJECTOR = {
    **_LIGHT, "location": _ZERO, "direction": "vec3 0 0 1", "upVector": "vec3 0 1 0", "texture": _TEXTURE,
    "nearDistance": "float -1", "farDistance": "float -1",
}  # fmt: skip
_GEOMETRY = {"texCoord": "node texCoord", "solid": _YES}
_SURFACE = {
    **_GEOMETRY, "color": "node color", "normal": "node normal", "ccw": _YES, "colorPerVertex": _YES,
    "normalPerVertex": _YES,
}  # fmt: skip
_SET = {**_SURFACE, "coord": "node coord"}
_MATERIAL = {"transparency": "fraction 0", "emissiveColor": "color 0 0 0"}
_MAPS = {
    "normalScale": "amount 1", "occlusionStrength": "fraction 1",
    **{f"{name}Texture": _TEXTURE for name in ("normal", "occlusion", "emissive")},
    **{f"{name}TextureMapping": "string" for name in ("normal", "occlusion", "emissive")},
}  # fmt: skip
_PICTURE = {"repeatS": _YES, "repeatT": _YES, "textureProperties": "node textureProperties"}
_NAMED = {"mapping": "string"}
_KEYED = {
    "ScalarInterpolator": "floats", "PositionInterpolator": "vec3s", "PositionInterpolator2D": "vec2s",
    "OrientationInterpolator": "rotations", "ColorInterpolator": "colors", "CoordinateInterpolator": "vec3s",
    "BooleanSequencer": "bools", "IntegerSequencer": "ints",
}  # fmt: skip

KINDS = {
    **dict.fromkeys(
        ["Group", "StaticGroup", "Anchor", "Collision", "LOD", "CADAssembly", "CADLayer", "CADFace",
         "Layer", "Viewport", "PickableGroup"],
        _kind("children", _GROUP),
    ),
    **dict.fromkeys(["Transform", "CADPart"], _kind("children", _TRANSFORM)),
    "Billboard": _kind("children", _GROUP, axisOfRotation="vec3 0 1 0"),
    "LayerSet": _kind("children", _GROUP, order="ints"),
    "Switch": _kind("children", _GROUP, whichChoice="int -1"),
    "Inline": _kind("children", _URL, {"global": _NO}, visible=_YES),
    "Shape": _kind("children", appearance="node appearance", geometry="node geometry", castShadow=_YES,
                   visible=_YES),

    "Viewpoint": _kind("children", _VIEW, fieldOfView="angle 0.785398163"),
    "OrthoViewpoint": _kind("children", _VIEW, fieldOfView="vec4 -1 -1 1 1"),
    "NavigationInfo": _kind("children", headlight=_YES, avatarSize="amounts 0.25 1.6 0.75"),
    "Background": _kind("children", _SKY, {f"{side}Url": "strings" for side in SIDES}),
    "TextureBackground": _kind("children", _SKY, {f"{side}Texture": _TEXTURE for side in SIDES}),

    "DirectionalLight": _kind("children", _LIGHT, {"global": _NO}, direction="vec3 0 0 -1"),
    "PointLight": _kind("children", _LAMP),
    "SpotLight": _kind("children", _LAMP, direction="vec3 0 0 -1", beamWidth="angle 0.589049",
                       cutOffAngle="angle 1.570796"),
    "EnvironmentLight": _kind("children", _LIGHT, rotation="rotation 0 0 1 0", diffuseTexture=_TEXTURE,
                              specularTexture=_TEXTURE),
    "TextureProjector": _kind("children", _PROJECTOR, fieldOfView="angle 0.7854"),
    "TextureProjectorParallel": _kind("children", _PROJECTOR, fieldOfView="vec4 -1 -1 1 1"),
    "TextureProjectorPoint": _kind("children", _PROJECTOR),

    "Box": _kind("geometry", _GEOMETRY, size="vec3 2 2 2"),
    "Rectangle2D": _kind("geometry", _GEOMETRY, size="vec2 2 2", solid=_NO),
    "Sphere": _kind("geometry", _GEOMETRY, radius="amount 1"),
    "Cylinder": _kind("geometry", _GEOMETRY, radius="amount 1", height="amount 2", side=_YES, top=_YES,
                      bottom=_YES),
    "Cone": _kind("geometry", _GEOMETRY, bottomRadius="amount 1", height="amount 2", side=_YES, bottom=_YES),
    "IndexedFaceSet": _kind("geometry", _SET, coordIndex="ints", colorIndex="ints", normalIndex="ints",
                            texCoordIndex="ints", creaseAngle="angle 0"),
    **dict.fromkeys(["TriangleSet", "QuadSet"], _kind("geometry", _SET)),
    "TriangleStripSet": _kind("geometry", _SET, stripCount="ints"),
    "TriangleFanSet": _kind("geometry", _SET, fanCount="ints"),
    **dict.fromkeys(
        ["IndexedTriangleSet", "IndexedQuadSet", "IndexedTriangleStripSet", "IndexedTriangleFanSet"],
        _kind("geometry", _SET, index="ints"),
    ),
    "ElevationGrid": _kind("geometry", _SURFACE, height="floats", xDimension="int 0", zDimension="int 0",
                           xSpacing="float 1", zSpacing="float 1", creaseAngle="angle 0"),
    "Extrusion": _kind("geometry", _SURFACE, crossSection="vec2s 1 1  1 -1  -1 -1  -1 1  1 1",
                       spine="vec3s 0 0 0  0 1 0", scale="vec2s 1 1", orientation="rotations 0 0 1 0",
                       beginCap=_YES, endCap=_YES, creaseAngle="angle 0"),
    **dict.fromkeys(["Coordinate", "CoordinateDouble"], _kind("coord", point="vec3s")),
    "Normal": _kind("normal", vector="vec3s"),
    "Color": _kind("color", color="colors"),
    "ColorRGBA": _kind("color", color="rgbas"),

    "Appearance": _kind("appearance", material="node material", texture=_TEXTURE, shadowCaster=_YES,
                        textureTransform="node textureTransform", alphaMode="string AUTO",
                        alphaCutoff="fraction 0.5"),
    **dict.fromkeys(
        ["Material", "TwoSidedMaterial"],
        _kind("material", _MATERIAL, _MAPS, diffuseColor="color 0.8 0.8 0.8", specularColor="color 0 0 0",
              shininess="fraction 0.2", ambientIntensity="fraction 0.2", diffuseTexture=_TEXTURE,
              diffuseTextureMapping="string"),
    ),
    "PhysicalMaterial": _kind("material", _MATERIAL, _MAPS, baseColor="color 1 1 1", metallic="fraction 1",
                              roughness="fraction 1", baseTexture=_TEXTURE, baseTextureMapping="string",
                              metallicRoughnessTexture=_TEXTURE, metallicRoughnessTextureMapping="string"),
    "UnlitMaterial": _kind("material", _MATERIAL, emissiveColor="color 1 1 1", emissiveTexture=_TEXTURE,
                           emissiveTextureMapping="string"),

    "ImageTexture": _kind("texture", _PICTURE, _URL),
    "PixelTexture": _kind("texture", _PICTURE, image="image 0 0 0"),
    "ComposedCubeMapTexture": _kind("texture", {f"{side}Texture": _TEXTURE for side in SIDES}),
    "ImageCubeMapTexture": _kind("texture", _URL),
    "GeneratedCubeMapTexture": _kind("texture", size="int 128", update="string NONE"),
    "MultiTexture": _kind("texture", texture="nodes texture", mode="strings", source="strings",
                          function="strings", color="color 1 1 1", alpha="fraction 1"),
    "TextureProperties": _kind("textureProperties", boundaryModeS="string REPEAT",
                               boundaryModeT="string REPEAT", magnificationFilter="string DEFAULT"),
    "TextureCoordinate": _kind("texCoord", _NAMED, point="vec2s"),
    "TextureCoordinate3D": _kind("texCoord", _NAMED, point="vec3s"),
    "TextureCoordinateGenerator": _kind("texCoord", _NAMED, mode="string SPHERE", parameter="floats"),
    "MultiTextureCoordinate": _kind("texCoord", texCoord="nodes texCoord"),
    "TextureTransform": _kind("textureTransform", _NAMED, translation="vec2 0 0", rotation="angle 0",
                              scale="vec2 1 1", center="vec2 0 0"),
    "TextureTransform3D": _kind("textureTransform", _NAMED, _MOVE),
    "TextureTransformMatrix3D": _kind("textureTransform", _NAMED,
                                      matrix="matrix 1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1"),
    "MultiTextureTransform": _kind("textureTransform", textureTransform="nodes textureTransform"),

    "TimeSensor": _kind("children", cycleInterval="float 1", loop=_NO, enabled=_YES, startTime="float 0",
                        stopTime="float 0"),
    **{name: _kind("children", key="floats", keyValue=values) for name, values in _KEYED.items()},
}  # fmt: skip

# Other names for the same field: older ones, those of particular nodes, and Castle Game Engine's.
SYNONYMS = {
    "choice": "children", "level": "children", "layers": "children", "shape": "children",
    "shadowVolumes": "shadows", "shadowCaster": "castShadow",
    **{side: f"{side}Texture" for side in SIDES},
}  # fmt: skip

# Fields that change nothing in the picture, so that leaving them out needs no warning.
UNSEEN = {
    "metadata", "description", "name", "class", "id", "style", "bboxCenter", "bboxSize", "bboxDisplay",
    "convex", "centerOfRotation", "jump", "retainUserOffsets", "type", "speed", "transitionType",
    "transitionTime", "visibilityLimit", "farDistance", "collide", "enabled", "proxy", "url", "parameter",
    "range", "center", "forceTransitions", "autoRefresh", "autoRefreshTimeLimit", "aspectRatio",
    "textureProperties", "boundaryModeR", "minificationFilter", "generateMipMaps", "anisotropicDegree",
    "textureCompression", "texturePriority", "shadowVolumesMain", "activeLayer", "pickable", "objectType",
}  # fmt: skip

# (node, field): the version that brought today's default, and the default before it.
_FORMER = {
    ("SpotLight", "beamWidth"): (3.3, "1.570796"),
    ("SpotLight", "cutOffAngle"): (3.3, "0.785398"),
    ("Inline", "global"): (4.0, "true"),
}


def field_type(kind: str, name: str) -> str:
    return KINDS[kind].fields[name].partition(" ")[0]


@cache
def default(kind: str, name: str, version: float) -> Any:
    value_type, _, text = KINDS[kind].fields[name].partition(" ")
    if value_type.startswith("node"):
        return () if value_type == "nodes" else None
    since, former = _FORMER.get((kind, name), (0, ""))
    return parse_value(value_type, former if version < since else text)
