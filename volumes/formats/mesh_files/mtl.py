"""MTL: the material libraries of an OBJ file. Whatever is wrong in one is only a warning."""

import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image

from volumes.arrays import Floats, Pixels
from volumes.errors import InputError
from volumes.formats.files import find_asset, read_asset, read_lines, warn, warn_of_skipped
from volumes.formats.mesh_data import numbers
from volumes.formats.pictures import alpha_use, read_texture, sampled
from volumes.scene.materials import WHITE, Material, to_linear
from volumes.scene.textures import Texture, TextureStage, normal_map_from_heights

# An option before a picture's name, such as "-s 2 2 1" or "-clamp on".
_OPTION = re.compile(r"-([a-z]+)((?:\s+(?:[-+.\d][-+.\de]*|on|off|[rgbmlz])(?=\s))+)\s+")
_CHANNELS = {"r": "R", "g": "G", "b": "B", "m": "A"}  # of the option -imfchan, as Pillow names them
_TRAILING_STRENGTH = re.compile(r"(.*\S)\s+(-bm\s+[-+.\de]+)")  # some programs put it after the name
_BUMP_DEPTH = 4  # texels, from black to white in a picture of heights. The format does not say.
_SKIPPED_PICTURES = "map_Ks", "map_Ns", "map_Pr", "map_Pm", "map_Ps", "map_refl", "refl", "disp", "decal"
_SKIPPED_AMOUNTS = "Pm", "Ps", "Pc"  # metal, sheen and clear coat

# From a file's name, a wrap mode and the numbers of -mm.
_Pictures: TypeAlias = Callable[[str, str, str], Texture | None]


class _Map(NamedTuple):
    picture: Texture
    transform: Floats
    channel: str  # empty unless the file chooses one
    strength: float  # of a bump map
    levels: str  # the numbers of -mm, which have changed the colours of `picture`
    unchanged: Texture


class _Look(NamedTuple):
    """The textures that map_Kd and map_d give together."""

    stages: list[TextureStage]
    has_colors: bool
    alpha_use: str


def read_libraries(references: list[str], folder: Path, wanted: set[str]) -> dict[str, Material]:
    """The `wanted` materials, by name, from the files that mtllib statements refer to."""
    materials, complete, skipped = {}, bool(references), []
    for statement in dict.fromkeys(references):
        # Either one name with spaces in it, or several names.
        names = [statement] if find_asset(folder, statement) else re.split(r"(?<=\.mtl)\s+", statement)
        for name in names:
            try:
                path, data = read_asset(folder, name)
                pictures = cache(partial(_picture, path.parent))
                look, normals = cache(partial(_look, pictures)), cache(_normal_map)
                for title, fields in _entries(read_lines(data)).items():
                    if title in wanted:
                        material = _material(fields, look(fields.get("map_kd"), fields.get("map_d")))
                        materials[title] = _with_maps(material, fields, pictures, normals)
                        skipped += _left_out(fields)
            except InputError as error:
                warn(f"skipped a material library: {error}")
                complete = False
    warn_of_skipped(skipped)
    # Blender writes "None" or "(null)" for faces that have no material.
    if complete and (missing := sorted(wanted - materials.keys() - {"", "None", "(null)"})):
        warn(f"skipped materials that no library defines: {', '.join(missing):.200}")
    return materials


def _entries(lines: list[str]) -> dict[str, dict[str, str]]:
    entries: dict[str, dict[str, str]] = {}
    fields: dict[str, str] = {}
    for line in lines:
        keyword, rest, *_ = *line.strip().split(None, 1), "", ""
        if keyword == "newmtl":
            fields = entries.setdefault(rest, {})
        else:
            fields[keyword.lower()] = rest
    return entries


def _values(text: str, *default: float) -> Floats:
    """The numbers in `text`, completed from `default`."""
    written = np.nan_to_num(numbers(text.partition("#")[0]), posinf=0, neginf=0)[: len(default)]
    return np.array([*written, *default[len(written) :]], dtype=float)


def _material(fields: dict[str, str], look: _Look) -> Material:
    def color(keyword: str, default: float) -> Floats:
        text = fields.get(keyword, "")
        text = "" if text.startswith(("spectral", "xyz")) else text  # only RGB is read
        (grey,) = _values(text, default)
        return to_linear(_values(text, grey, grey, grey))

    (shininess,) = _values(fields.get("ns", ""), 0)
    (transparency,) = _values(fields.get("tr", ""), 0)
    (opacity,) = _values(fields.get("d", "").removeprefix("-halo"), 1 - transparency)
    alpha = opacity if 0 < opacity < 1 else 1  # some programs write "d 0" or "Tr 1" for opaque
    use = "BLEND" if alpha < 1 else look.alpha_use
    return Material(
        WHITE if look.has_colors else color("kd", 0.8),
        specular=color("ks", 0) if shininess > 1 else (0, 0, 0),
        shininess=max(shininess, 1),
        emissive=color("ke", 0),
        textures=look.stages,
        alpha=alpha,
        alpha_cutoff=0.5 if use == "MASK" else None,
        translucent=use == "BLEND",
    )


def _with_maps(
    material: Material,
    fields: dict[str, str],
    texture: _Pictures,
    normals: Callable[[Texture, str], Texture],
) -> Material:
    if glow := _map(fields.get("map_ke"), texture):
        material.emissive_texture = TextureStage(glow.picture, transform=glow.transform)
        # Many programs leave Ke black under a picture.
        material.emissive = material.emissive if any(material.emissive) else WHITE
    elif fields.get("map_ke"):
        material.emissive = 0, 0, 0  # without its picture, Ke would make the whole surface glow
    for keyword in "norm", "map_kn", "map_bump", "bump":
        if bump := _map(fields.get(keyword), texture):
            picture = normals(bump.picture, bump.channel) if keyword.endswith("bump") else bump.picture
            material.normal_texture = TextureStage(picture, transform=bump.transform)
            material.normal_scale = bump.strength
            break
    return material


def _normal_map(bump: Texture, channel: str) -> Texture:
    """A bump map holds heights. But Blender writes a normal map there, whose texels are unit vectors."""
    red, green, blue = bump.image[..., :3].reshape(-1, 3)[:: 1 + bump.image.size // 2**18].T / 127.5 - 1
    are_normals = (abs(np.sqrt(red**2 + green**2 + blue**2) - 1) < 0.2) & (blue > 0)
    is_grey = (abs(blue - red) + abs(blue - green) < 0.1).mean() > 0.9
    if not channel and not is_grey and are_normals.mean() > 0.7:
        return bump
    return normal_map_from_heights(_channel(bump, channel), _BUMP_DEPTH, repeat=all(bump.repeat))


def _left_out(fields: dict[str, str]) -> list[str]:
    pictures = [name for name in _SKIPPED_PICTURES if fields.get(name.lower())]
    return pictures + [name for name in _SKIPPED_AMOUNTS if fields.get(name.lower(), "").strip("0. ")]


def _look(texture: _Pictures, map_kd: str | None, map_d: str | None) -> _Look:
    colors, mask = _map(map_kd, texture), _map(map_d, texture)
    if mask is None:
        if colors is None:
            return _Look([], False, "OPAQUE")
        use = alpha_use(colors.picture.image[..., 3])
        return _Look([TextureStage(colors.picture, transform=colors.transform)], True, use)

    # The mask takes the place of the colours' own alpha. Where they lie alike, one picture holds both.
    stages, alpha = [], _alpha(mask, colors)
    picture = Image.new("RGB", alpha.size, "white")
    repeat = mask.picture.repeat
    if colors and np.array_equal(colors.transform, mask.transform) and colors.picture.repeat == repeat:
        picture = Image.fromarray(colors.picture.image[..., :3])
    elif colors:
        solid = Texture(colors.picture.image[..., :3], repeat=colors.picture.repeat)
        stages = [TextureStage(solid, transform=colors.transform)]
    size = max(picture.width, alpha.width), max(picture.height, alpha.height)
    picture = picture.resize(size, Image.Resampling.BILINEAR)
    picture.putalpha(alpha.resize(size, Image.Resampling.BILINEAR))
    stages.append(TextureStage(Texture(picture, repeat=repeat), transform=mask.transform))
    # Judge the mask at its own size, because enlarging it makes its rim wider.
    return _Look(stages, colors is not None, alpha_use(np.asarray(alpha)))


def _alpha(mask: _Map, colors: _Map | None) -> Image.Image:
    """The chosen channel of the mask. By default that is its alpha if it has any, and else its brightness."""
    pixels = mask.unchanged.image
    # A mask that is also the colour picture never means "dark is clear".
    means_alpha = pixels[..., 3].min() < 255 or (colors and np.array_equal(pixels, colors.unchanged.image))
    channel = _channel(mask.unchanged, mask.channel or ("m" if means_alpha else "l"))
    return channel.point(_levels(mask.levels).tolist())


def _channel(picture: Texture, name: str) -> Image.Image:
    """The channel that -imfchan names, or else the brightness."""
    image = Image.fromarray(picture.image)
    return image.getchannel(_CHANNELS[name]) if name in _CHANNELS else image.convert("L")


def _picture(folder: Path, name: str, wrap: str, levels: str) -> Texture | None:
    picture = read_texture(folder, name)
    if picture and levels:
        picture = Texture(np.dstack([_levels(levels)[picture.image[..., :3]], picture.image[..., 3]]))
    return picture and sampled(picture, [wrap, wrap])


def _levels(text: str) -> Pixels:
    """What each byte becomes under "-mm base gain"."""
    base, gain = _values(text, 0, 1).clip(-1e6, 1e6)
    return np.asarray(255 * base + gain * np.arange(256)).clip(0, 255).round().astype(np.uint8)


def _map(statement: str | None, texture: _Pictures) -> _Map | None:
    if not statement:
        return None
    if trailing := _TRAILING_STRENGTH.fullmatch(statement):
        statement = f"{trailing[2]} {trailing[1]}"
    options, end = {}, 0
    while option := _OPTION.match(statement, end):
        options[option[1]], end = option[2], option.end()
    wrap, levels = "clamp" if options.get("clamp", "").strip() == "on" else "repeat", options.get("mm", "")
    if not (unchanged := texture(statement[end:], wrap, "")):
        return None
    picture = texture(statement[end:], wrap, levels) or unchanged
    transform = np.diag([*_values(options.get("s", ""), 1, 1), 1, 1])
    transform[:2, 3] = _values(options.get("o", ""), 0, 0)
    channel, (strength,) = options.get("imfchan", "").strip(), _values(options.get("bm", ""), 1)
    return _Map(picture, transform, channel, strength, levels, unchanged)
