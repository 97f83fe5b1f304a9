"""An optimisation: a software driver loads every uniform again at every pixel, so shaders are given fewer.

The shaders' own text is plain. It is rewritten here, and the picture stays the same.
"""

import re
from collections.abc import Mapping
from typing import Any

from volumes.frame.surfaces.materials import PROPERTIES
from volumes.gl.api import GL
from volumes.gl.device import Device

USUAL = {
    "material_color": (1, 1, 1, 1),
    "material_metallic": 0,
    "material_roughness": 1,
    "normal_scale": 1,
    "occlusion_strength": 1,
    "material_emissive": (0, 0, 0),
    "material_ambient": 1,
    "material_transmission": (0, 0, 0),
    "ground_light": (0.2, 0.2, 0.2),
    "sky_excess": (0, 0, 0),
    "to_environment": (1, 0, 0, 0, 1, 0, 0, 0, 1),
    "light_color": (1, 1, 1),
    "light_intensity": 1,
    "light_ambient": 0,
    "shadow_intensity": 1,
    "viewer_position": (0, 0, 0, 1),
}
HANDED_ON = *PROPERTIES, "light_position", "light_color", "light_intensity", "ground_light", "sky_excess"
VARYING_ROOM = 128  # numbers: enough for those, beside all that place.glsl hands on
FEW_TRIANGLES = 1000


def usual_among(uniforms: Mapping[str, Any]) -> frozenset[str]:
    """The names of those that have the value which they nearly always have."""
    return frozenset(name for name in uniforms.keys() & USUAL.keys() if uniforms[name] == USUAL[name])


def compiled_in(source: str, usual: frozenset[str]) -> str:
    """These uniforms become constants, so the compiler also drops the work that they feed."""
    for name in usual:
        value = str(USUAL[name]).strip("()")
        source = re.sub(rf"uniform (\w+) {name};", rf"const \1 {name} = \1({value});", source)
    return source


def handing_on_pays(device: Device, triangles: int) -> bool:
    """It is quicker at each pixel, and slower at each triangle. So it is for floors, walls and the like."""
    has_room = device.limit(GL.GL_MAX_VERTEX_OUTPUT_COMPONENTS) >= VARYING_ROOM
    return device.is_software and has_room and triangles <= FEW_TRIANGLES


def handed_on(source: str) -> str:
    """The vertex stage reads the uniforms, and gives them to the fragment stage as flat varyings."""
    vertex, fragment, copies = "", "", ""
    for kind, name in re.findall(rf"uniform (\w+) ({'|'.join(HANDED_ON)});", source):
        source = source.replace(f"uniform {kind} {name};", "")
        vertex += f"uniform {kind} {name}; flat out {kind} handed_{name};\n"
        fragment += f"flat in {kind} handed_{name};\n#define {name} handed_{name}\n"
        copies += f"handed_{name} = {name}; "
    source = source.replace("gl_Position =", copies + "gl_Position =", 1)
    return f"#ifdef VERTEX\n{vertex}#else\n{fragment}#endif\n{source}"
