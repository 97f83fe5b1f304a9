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
from PIL import Image
from trimesh import Trimesh

from volumes import limits
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.formats.files import library_failure, listed, optional_package, read_text, warn
from volumes.formats.mesh_data import check_positions, color_bytes, runs, surface, triangulated
from volumes.formats.model import Model
from volumes.formats.pictures import alpha_use, read_texture, sampled
from volumes.geometry.mesh.polygons import triangulate_with_holes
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
_UNSEEN = 0.01  # a smaller opacity or transparency is a rounded zero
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
    # It also drops a polygon that has holes. So each hole becomes a marked polygon, after its outline.
    for hole in root.findall(".//{*}ph/{*}h"):
        hole.tag = hole.tag.removesuffix("h") + "p"
        hole.set("hole", "true")
    etree.strip_tags(root, "{*}ph")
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
    holes = [index for index, ring in enumerate(primitive.xmlnode.iterfind("{*}p")) if ring.get("hole")]
    return surface(
        values["VERTEX"],
        _faces(values["VERTEX"], vertex_of, sizes, holes),
        normals=values.get("NORMAL"),
        uv=values["TEXCOORD"][:, :2] if "TEXCOORD" in values else None,
        colors=color_bytes(values["COLOR"]) if "COLOR" in values else None,
    )


def _faces(points: Floats, corners: Ints, sizes: Ints, holes: list[int]) -> Ints:
    """Triangles for rings laid end to end. A ring in `holes` is cut out of the last outline before it."""
    check_positions(points)
    starts = np.cumsum(sizes) - sizes
    outlines = np.flatnonzero(~np.isin(np.arange(len(sizes)), holes))
    counts = np.diff(outlines, append=len(sizes))  # of rings in each polygon
    plain = outlines[counts == 1]
    listed = corners[runs(starts[plain], sizes[plain])]
    faces = [listed[triangulated(points, listed, sizes[plain])]]
    for first, count in zip(outlines[counts > 1], counts[counts > 1], strict=True):
        if sizes[first] >= 3:
            rings = first + np.flatnonzero(sizes[first : first + count] >= 3)
            listed = corners[runs(starts[rings], sizes[rings])]
            faces.append(listed[triangulate_with_holes(points[listed], sizes[rings])])
    return np.concatenate(faces)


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
    textures = [texture] if texture else []
    if mask := _mask(folder, effect):  # it takes the place of the texture's own alpha
        textures = [Texture(t.image[..., :3], repeat=t.repeat, mirror=t.mirror) for t in textures] + [mask]
    alpha, use = _opacity(effect), alpha_use(textures[-1].image[..., 3]) if textures else "OPAQUE"
    return Material(
        np.clip(diffuse[:3], 0, 1) if isinstance(diffuse, tuple) else WHITE,
        emissive=np.clip(emission[:3], 0, 1) if isinstance(emission, tuple) else (0, 0, 0),
        textures=textures,
        alpha=alpha,
        alpha_cutoff=0.5 if use == "MASK" and alpha == 1 else None,
        translucent=use == "BLEND" or alpha < 1,
    )


def _opaque_mode(effect: Any) -> str:
    """A_ONE, A_ZERO, RGB_ONE or RGB_ZERO: which channels give the opacity, and which value is opaque."""
    element = effect.xmlnode.find(".//{*}transparent")
    return "A_ONE" if element is None else str(element.get("opaque", "A_ONE"))


def _mask(folder: Path, effect: Any) -> Texture | None:
    """A white texture whose alpha is the opacity, if a picture other than the diffuse one gives that."""
    mask, diffuse = (getattr(each, "sampler", None) for each in (effect.transparent, effect.diffuse))
    if mask is None or (diffuse and diffuse.surface.image.path == mask.surface.image.path):
        return None
    if (picture := _texture(folder, mask)) is None:
        return None
    # Exporters often name the wrong channel. So a picture that has alpha is taken to mean it.
    alpha, mode = picture.image[..., 3], _opaque_mode(effect)
    if alpha.min() == 255:
        alpha = np.asarray(Image.fromarray(picture.image).convert("L"))
    elif mode == "RGB_ZERO":
        mode = "A_ONE"
    alpha = 255 - alpha if mode.endswith("ZERO") else alpha
    if alpha.max() < 255 * _UNSEEN:
        return None
    pixels = np.dstack([np.full((*alpha.shape, 3), 255, np.uint8), alpha])
    return Texture(pixels, repeat=picture.repeat, mirror=picture.mirror)


def _opacity(effect: Any) -> float:
    """Some exporters write it the wrong way round. So an effect that would not show at all is opaque."""
    color, factor, mode = effect.transparent, effect.transparency, _opaque_mode(effect)
    if not isinstance(factor, float) or (hasattr(color, "sampler") and mode.endswith("ZERO")):
        return 1.0
    *rgb, alpha = color if isinstance(color, tuple) and len(color) == 4 else (1, 1, 1, 1)
    amount = factor * float(np.mean(rgb) if mode.startswith("RGB") else alpha)
    opacity = 1 - amount if mode.endswith("ZERO") else amount
    return opacity if _UNSEEN < opacity < 1 - _UNSEEN else 1.0


def _texture(folder: Path, sampler: Any) -> Texture | None:
    picture = read_texture(folder, sampler.surface.image.path or "")
    # pycollada does not read the wrap modes, but keeps the XML.
    modes = [sampler.xmlnode.findtext(f".//{{*}}wrap_{axis}", "").strip() for axis in "st"]
    return picture and sampled(picture, [_WRAPS.get(mode, "repeat") for mode in modes])
