"""COLLADA: from what pycollada parses to objects."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree
from trimesh import Trimesh

from volumes import limits
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.formats.files import library_failure, listed, optional_package, read_text, warn
from volumes.formats.mesh_data import color_bytes, surface, triangulated
from volumes.formats.model import Model
from volumes.formats.pictures import alpha_use, read_texture, sampled
from volumes.geometry.mesh.welding import distinct_rows
from volumes.scene.materials import WHITE, Material
from volumes.scene.objects import Object
from volumes.scene.textures import Texture

_WRAPS = {"MIRROR": "mirror", "MIRROR_ONCE": "mirror", "CLAMP": "clamp", "BORDER": "clamp"}
_X_TO_Y = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
# We do not read these, so a fault in one must not matter.
_UNUSED = "library_animations", "library_cameras", "library_lights", "instance_camera", "instance_light"
_NUMBERS = (
    "float_array",
    "float",
    "color",
    "matrix",
    "bind_shape_matrix",
    "translate",
    "rotate",
    "scale",
    "lookat",
)
_DECIMAL_COMMA = re.compile(r"(?<!\S)([-+]?\d*),(?=\d+(?:[eE][-+]?\d+)?(?!\S))")


def read_collada(data: bytes, folder: Path) -> Model:
    """One object for each primitive and material, with an instance for each node that shows it."""
    collada = optional_package("collada", "COLLADA", extra="collada")
    root = _parsed(data)
    stream = io.BytesIO(etree.tostring(root))
    with library_failure("pycollada cannot read it: {}"):
        # With `ignore`, pycollada lists each error and goes on without the part that has it.
        document = collada.Collada(stream, ignore=[collada.DaeError])
    up = document.assetInfo.upaxis if document.assetInfo else "Y_UP"
    objects = _objects(document, _X_TO_Y if up == "X_UP" else np.eye(4), folder)
    errors = listed(f"{error!s:.160}" for error in document.errors)
    if errors and not objects:
        raise InputError(f"pycollada cannot read it: {errors}")
    if errors:
        warn(f"skipped part of a COLLADA file: {errors}")
    return Model(objects, up="z" if up == "Z_UP" else "y", millimetres=_millimetres(root))


def _parsed(data: bytes) -> Any:
    """The XML, changed so that pycollada keeps all of its geometry."""
    text = re.sub(r"\A\s*<\?xml[^>]*>", "", read_text(data))  # it is passed on as UTF-8, whatever it declares
    if "<!ENTITY" in text:
        raise InputError("XML entity declarations are not allowed")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, huge_tree=True)
    with library_failure("its XML is damaged or truncated: {}"):
        root = etree.fromstring(text.encode(errors="replace"), parser)
    etree.strip_elements(root, *(f"{{*}}{name}" for name in _UNUSED))
    for element in root.iter(*(f"{{*}}{name}" for name in _NUMBERS)):
        element.text = element.text and _with_points(element.text)
    # pycollada drops an instance if one of its materials is missing. So `_effects` binds them instead.
    for element in root.iter("{*}bind_material"):
        element.tag = "bindings"
    return root


def _with_points(numbers: str) -> str:
    """Autodesk's exporter writes 0,5 for 0.5, if that is the custom of the computer's language."""
    return _DECIMAL_COMMA.sub(r"\1.", numbers) if "," in numbers else numbers


def _millimetres(root: Any) -> float | None:
    """In one unit, which is a metre unless the file says otherwise."""
    unit = root.find("{*}asset/{*}unit")
    try:
        metres = float(_with_points("1" if unit is None else unit.get("meter", "1")))
    except ValueError:
        return None
    return 1000 * metres if 0 < metres < np.inf else None


def _objects(document: Any, root: Floats, folder: Path) -> list[Object]:
    scene = document.scene or next(iter(document.scenes), None)
    placements = defaultdict(list)
    for count, (node, transform) in enumerate(_walk(scene.nodes if scene else [], root)):
        limits.check(count, limits.INSTANCES, "nodes")
        owner = getattr(node, "controller", node)  # a skin or a morph is shown at rest
        if geometry := getattr(owner, "geometry", getattr(owner, "source_geometry", None)):
            effects = dict(_effects(document, node))
            for primitive in geometry.primitives:
                key = primitive, effects.get(primitive.material), geometry.name or geometry.id
                placements[key].append(transform @ getattr(owner, "bind_shape_matrix", np.eye(4)))
    mesh, material = cache(_mesh), cache(partial(_material, folder))
    return [
        Object(mesh(part), stack if stack[1:] else stack[0], material=effect and material(effect), name=name)
        for (part, effect, name), stack in placements.items()
        if len(part) and type(part).__name__ != "LineSet"
    ]


def _effects(document: Any, instance: Any) -> Iterator[tuple[str, Any]]:
    """Each name by which an instance's primitives ask for a material, and that material's effect."""
    for use in instance.xmlnode.iterfind(".//{*}instance_material"):
        name = use.get("target", "").removeprefix("#")
        if material := document.materials.get(name):
            yield use.get("symbol"), material.effect
        else:
            document.errors.append(f"the material {name} is missing")


def _walk(nodes: list[Any], parent: Floats, depth: int = 0) -> Iterator[tuple[Any, Floats]]:
    limits.check(depth, limits.NESTING, "levels of nodes")
    for node in nodes:
        yield node, parent
        if hasattr(node, "children"):
            yield from _walk(node.children, parent @ node.matrix, depth + 1)


def _mesh(primitive: Any) -> Trimesh:
    # Each corner has a row of indices. An input is (its column in that row, ..., the source that it indexes).
    corners = primitive.index.reshape(-1, primitive.nindices)
    inputs = {
        name: each[0]
        for name in ("VERTEX", "NORMAL", "TEXCOORD", "COLOR")
        if (each := primitive.sources.get(name))
    }
    first, vertex_of = distinct_rows(corners[:, [each[0] for each in inputs.values()]])
    values = {name: _rows(each[-1].data, corners[first, each[0]], name) for name, each in inputs.items()}
    sizes = np.asarray(getattr(primitive, "vcounts", np.full(len(corners) // 3, 3)), dtype=np.int64)
    if sizes.min() < 0 or sizes.sum() > len(corners):
        raise InputError(f"a vcount does not match the {len(corners):,} corners that follow it")
    return surface(
        values["VERTEX"],
        vertex_of[triangulated(values["VERTEX"], vertex_of, sizes)],
        normals=values.get("NORMAL"),
        uv=values["TEXCOORD"][:, :2] if "TEXCOORD" in values else None,
        colors=color_bytes(values["COLOR"]) if "COLOR" in values else None,
    )


def _rows(source: Any, indices: Ints, name: str) -> Floats:
    if source.dtype.kind != "f" or source.ndim != 2 or source.shape[1] < (2 if name == "TEXCOORD" else 3):
        raise InputError(f"the source of a {name} input has too few numbers to a row")
    if ((indices < 0) | (indices >= len(source))).any():
        raise InputError(f"a {name} index is out of range: its source has {len(source):,} rows")
    return np.asarray(source[indices], dtype=float)


def _material(folder: Path, effect: Any) -> Material:
    """Its diffuse colour or texture, its emission and its transparency."""
    diffuse, emission = effect.diffuse, effect.emission
    texture = _texture(folder, diffuse.sampler) if hasattr(diffuse, "sampler") else None
    alpha, use = _opacity(effect), alpha_use(texture.image[..., 3]) if texture else "OPAQUE"
    return Material(
        np.clip(diffuse[:3], 0, 1) if isinstance(diffuse, tuple) else WHITE,
        emissive=np.clip(emission[:3], 0, 1) if isinstance(emission, tuple) else (0, 0, 0),
        textures=[texture] if texture else [],
        alpha=alpha,
        alpha_cutoff=0.5 if use == "MASK" and alpha == 1 else None,
        translucent=use == "BLEND" or alpha < 1,
    )


def _opacity(effect: Any) -> float:
    """Some exporters write it the wrong way round. So an effect that would not show at all is opaque."""
    color, factor = effect.transparent, effect.transparency
    if hasattr(color, "sampler") or not isinstance(factor, float):
        return 1.0
    *rgb, alpha = color if isinstance(color, tuple) and len(color) == 4 else (0, 0, 0, 1)
    opacity = 1 - factor * float(np.mean(rgb)) if effect.opaque_mode == "RGB_ZERO" else factor * alpha
    return float(opacity) if 0 < opacity < 1 else 1.0


def _texture(folder: Path, sampler: Any) -> Texture | None:
    picture = read_texture(folder, sampler.surface.image.path or "")
    # pycollada does not read the wrap modes, but keeps the XML.
    modes = [sampler.xmlnode.findtext(f".//{{*}}wrap_{axis}", "").strip() for axis in "st"]
    return picture and sampled(picture, [_WRAPS.get(mode, "repeat") for mode in modes])
