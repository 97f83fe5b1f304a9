"""Texture nodes as pictures. Each file is decoded once."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from volumes.errors import InputError
from volumes.formats.files import read_bytes, read_data_url
from volumes.formats.pictures import load_image, sampled
from volumes.formats.x3d.appearance.cubemaps import composed, unfold
from volumes.formats.x3d.parsing.nodes import Node, Omissions, blaming
from volumes.formats.x3d.parsing.schema import SIDES
from volumes.scene.textures import CubeMap, GeneratedCubeMap, Texture

AnyTexture: TypeAlias = Texture | CubeMap | GeneratedCubeMap
Made = TypeVar("Made")
_WRAPS = {"REPEAT": "repeat", "MIRRORED_REPEAT": "mirror"}


class TextureReader:
    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        self._made: dict[Hashable, Any] = {}

    def of(self, node: Node | None) -> AnyTexture | None:
        """None for a texture that is empty, unknown or cannot be read."""
        return self._once(node, lambda: self._translate(node)) if node else None

    def only(self, kind: type[Made], holder: Node, field: str) -> Made | None:
        """The texture in a field where only one `kind` makes sense."""
        node = holder[field]
        texture = self.of(node)
        if isinstance(texture, kind):
            return texture
        if texture or (node and node.kind == "MultiTexture"):
            self._omissions.skip(f"{node.kind} in {holder.kind}.{field}")
        return None

    def cube_of_faces(self, node: Node) -> CubeMap | None:
        """The cube that a background or a composed cube map names face by face."""
        if "frontUrl" in node:
            faces = tuple(self._file(node[f"{side}Url"], node, _flat) for side in SIDES)
        else:
            faces = tuple(self.only(Texture, node, f"{side}Texture") for side in SIDES)
        return self._once(faces, lambda: composed([face.image if face else None for face in faces]))

    def _once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        made: Made = self._made[key]
        return made

    def _translate(self, node: Node) -> AnyTexture | None:
        urls = node["url"] if node.get("load") else []
        match node.kind:
            case "ImageTexture":
                return self._sampled(self._file(urls, node, _flat), node)
            case "PixelTexture" if node["image"].size:
                return self._sampled(Texture(node["image"]), node)
            case "ComposedCubeMapTexture":
                return self.cube_of_faces(node)
            case "ImageCubeMapTexture":
                return self._file(urls, node, unfold)
            case "GeneratedCubeMapTexture":
                with blaming(node):
                    return GeneratedCubeMap(size=node["size"], live=node["update"].upper() == "ALWAYS")
        return None

    def _sampled(self, picture: Texture | None, node: Node) -> Texture | None:
        if picture is None:
            return None
        wraps, smooth = ["repeat" if node[f"repeat{axis}"] else "clamp" for axis in "ST"], True
        if properties := node["textureProperties"]:
            wraps = [_WRAPS.get(properties[f"boundaryMode{axis}"], "clamp") for axis in "ST"]
            smooth = properties["magnificationFilter"] not in ("NEAREST_PIXEL", "FASTEST")
        return self._once((picture, *wraps, smooth), lambda: sampled(picture, wraps, smooth=smooth))

    def _file(self, urls: Sequence[str], node: Node, decode: Callable[[bytes], Made]) -> Made | None:
        def read(place: Path | str) -> Made | None:
            try:
                return decode(read_bytes(place) if isinstance(place, Path) else read_data_url(place))
            except InputError as error:
                name = place.name if isinstance(place, Path) else "an embedded picture"
                self._omissions.unread(f"{name} ({str(error).removeprefix(f'{place}: ')})")
                return None

        def find() -> Made | None:
            embedded = next((url for url in urls if url.startswith("data:")), None)
            place = embedded or self._omissions.find(urls, node.source.path)
            return self._once((place, decode), lambda: read(place)) if place else None

        return self._once((*urls, node.source.path, decode), find)


def _flat(data: bytes) -> Texture:
    return Texture(load_image(data))
