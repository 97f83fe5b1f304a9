"""Materials as shader text and uniforms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from volumes import limits
from volumes.casting.opacity import hole_alpha, lets_light_through
from volumes.frame.shape import COLOR, FIRST_UV, TANGENT
from volumes.frame.surfaces.draw_list import Draw
from volumes.frame.surfaces.materials import PROPERTIES
from volumes.frame.surfaces.pictures import CUBE_LOOKUP, picture
from volumes.frame.table import SceneTable
from volumes.gl.programs import defines, glsl
from volumes.scene.materials import maps_of, metallic_roughness
from volumes.scene.textures import CubeMap, GeneratedCubeMap, Texture, TextureStage

NOT_YET_GENERATED = CubeMap([np.full((1, 1), 128, np.uint8)] * 6)
SOURCES = {"previous": "color", "diffuse": "diffuse", "specular": "vec4(material_specular, 1.0)"}
_NUMBERS = "_normal", "_occlusion", "_metallic_roughness"  # the maps that do not hold colours
_IDENTITY = np.eye(4).tobytes()


def base_color(
    table: SceneTable, draw: Draw, srgb: bool, generated: Mapping[GeneratedCubeMap, CubeMap]
) -> tuple[str, dict[str, Any]]:
    """Defines what is in base_color.glsl and maps.glsl, and the properties of the rows' materials."""
    material = table.material(draw.rows[0])  # the others differ from it only in their properties
    maps = maps_of(material)
    stages = {str(n): stage for n, stage in enumerate(material.textures)} | {f"_{n}": maps[n] for n in maps}
    limits.check(len(stages), limits.TEXTURE_STAGES, "textures on one material")
    stamp = table.material_table, table.material_of[draw.rows].tobytes()
    declarations, shared = table.device.keep(
        ("properties", draw.first), lambda: _properties(table, draw), stamp=stamp
    )
    uniforms = dict(shared)
    for name, stage in stages.items():
        texture = stage.texture
        if isinstance(texture, GeneratedCubeMap):
            texture = generated.get(texture, NOT_YET_GENERATED)
        parameters = np.repeat([str(stage.coordinates).startswith("noise"), 0.0], 3)  # noise's scale is 1
        parameters[: len(stage.parameters)] = stage.parameters[:6]
        is_color, has_holes = name not in _NUMBERS, name.isdigit() and hole_alpha(material) > 0
        uniforms[f"picture{name}"] = picture(table.device, texture, srgb and is_color, has_holes=has_holes)
        uniforms[f"mapping{name}"] = stage.transform
        uniforms[f"factor{name}"] = stage.factor
        uniforms[f"parameters{name}"] = parameters
    switches = defines(
        SRGB=srgb,
        VERTEX_COLORS=COLOR in draw.batch.shape.widths,
        GIVEN_TANGENTS=TANGENT in draw.batch.shape.widths and _keeps_directions(maps.get("normal")),
        TEXTURED=bool(material.textures),
        CUT_OUT=bool(material.alpha_cutoff),
        SHINY=any(material.specular),
        METALLIC_ROUGHNESS=metallic_roughness(material) is not None,
        UNLIT=bool(material.unlit),
        BLENDED=bool(material.translucent),
        TRANSLUCENT=lets_light_through(material),
    )
    text = switches + declarations + CUBE_LOOKUP + glsl(__package__, "base_color.glsl")
    # A set of coordinates that the mesh lacks would hold whatever value the caller last gave that attribute.
    lacking = [n for n in range(limits.UV_SETS) if stages and FIRST_UV + n not in draw.batch.shape.widths]
    lookups = defines(**{f"uv{n}": "vec3(0.0)" for n in lacking})
    lookups += _declared(stages) + _textured(material.textures) + _mapped(maps)
    return f"{text}#ifdef FRAGMENT\n{lookups}{glsl(__package__, 'maps.glsl')}#endif", uniforms


def _properties(table: SceneTable, draw: Draw) -> tuple[str, dict[str, Any]]:
    """A property that all the rows share is a uniform. The vertex shader looks up the others."""
    materials = [table.material_table.values[number] for number in np.unique(table.material_of[draw.rows])]
    uniforms, lines, fetches = {}, [], []
    for index, (name, kind) in enumerate(PROPERTIES.items()):
        if len({values[name] for values in materials}) == 1:
            uniforms[name] = materials[0][name]
            lines.append(f"uniform {kind} {name};")
        else:
            uniforms["materials"] = table.material_table.texture
            lines.append(f"flat VARYING {kind} {name};")
            fetches.append(f"{name} = {kind}(texelFetch(materials, {len(PROPERTIES)} * material + {index}));")
    lines += ["#ifdef VERTEX", "uniform samplerBuffer materials;"]
    return "\n".join([*lines, "void look_up_material(int material) {", *fetches, "}", "#endif", ""]), uniforms


def _declared(stages: Mapping[str, TextureStage]) -> str:
    lines = [glsl(__package__, "generate.glsl")] if stages else []
    for name, stage in stages.items():
        sampler = "sampler2D" if isinstance(stage.texture, Texture) else "samplerCube"
        lines.append(f"uniform {sampler} picture{name}; uniform mat4 mapping{name};")
        lines.append(f"uniform vec4 factor{name}; uniform vec3 parameters{name}[2];")
    return "\n".join([*lines, ""])


def _textured(stages: tuple[TextureStage, ...]) -> str:
    if not stages:
        return ""
    lines = [glsl(__package__, "combine.glsl")]
    lines.append("vec4 textured(vec4 diffuse, bool full_size) { vec4 color = diffuse; Stage it;")
    for n, stage in enumerate(stages):
        place = _place(stage, str(n))
        is_flat = isinstance(stage.texture, Texture)
        texel = f"texel_of(picture{n}, {place}, full_size)" if is_flat else f"look_up(picture{n}, {place})"
        source = SOURCES.get(stage.source, f"factor{n}")
        combined = f"vec4(by_{stage.mode}(it).rgb, by_{stage.alpha_mode or stage.mode}(it).a)"
        lines.append(f"it = Stage({texel}, {source}, color, diffuse, factor{n});")
        lines.append(f"color = then_{stage.function or 'keep'}(clamp({combined}, 0.0, 1.0));")
    return "\n".join([*lines, "return color; }\n"])


def _mapped(maps: Mapping[str, TextureStage]) -> str:
    return defines(**{f"{name.upper()}_MAP_AT": _place(stage, f"_{name}") for name, stage in maps.items()})


def _keeps_directions(stage: TextureStage | None) -> bool:
    """Whether its picture's right and up are still those of the mesh's own coordinates."""
    if stage is None or isinstance(stage.coordinates, str):
        return False
    return np.array_equal(np.sign(stage.transform[:2, :2]), np.eye(2))


def _place(stage: TextureStage, name: str) -> str:
    """Where its texture is read: a vec2, or for a cube map a vec3."""
    flat = isinstance(stage.texture, Texture)
    chosen = stage.coordinates
    if chosen is None:
        chosen = 0 if flat else "worldspacereflectionvector"
    place = f"uv{chosen}"
    if isinstance(chosen, str):
        place = f"at_{chosen.replace('-', '_')}(parameters{name}[0], parameters{name}[1])"
    if stage.transform.tobytes() == _IDENTITY:  # a software driver would load the matrix at every pixel
        return f"{place}.xy" if flat else place
    return f"(mapping{name} * vec4({place}, 1.0)).xy" if flat else f"mat3(mapping{name}) * {place}"
