"""A glTF file's JSON, and the arrays that it points to. An optional package decodes Draco."""

import json
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from volumes import limits
from volumes.errors import InputError
from volumes.formats.files import (
    library_failure,
    optional_package,
    read_asset,
    read_data_url,
    read_text,
)
from volumes.formats.gltf.meshopt import decode_meshopt
from volumes.formats.gltf.schema import COMPONENTS, DRACO, ITEMS, MESHOPT, ROOT, VERSION, checked, invalid

Json: TypeAlias = dict[str, Any]

_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# Those that are read. Any other only changes how the model looks, and is skipped.
_EXTENSIONS = (
    "EXT_mesh_gpu_instancing", "EXT_texture_webp", "KHR_lights_punctual", "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit", "KHR_mesh_quantization",
    "KHR_materials_transmission", "KHR_materials_volume", "KHR_node_visibility", "KHR_texture_transform",
    DRACO, *MESHOPT,
)  # fmt: skip
_METADATA = "KHR_xmp", "KHR_xmp_json_ld"  # they change no picture


def extension(owner: Json, name: str) -> Any:
    return owner.get("extensions", {}).get(name)


def pick(items: list[Any], index: int, kind: str) -> Any:
    if not 0 <= index < len(items):
        raise InputError(f"index {index} is out of range: there are {len(items):,} {kind}")
    return items[index]


class Document:
    def __init__(self, data: bytes, folder: Path) -> None:
        text, self._chunk = _chunks(data) if data.startswith(b"glTF") else (data, b"")
        try:
            tree = json.loads(read_text(text), parse_int=float)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"its JSON is damaged or truncated: {error}") from error
        version = checked(tree, VERSION).get("asset", {}).get("version", "2.0")
        if not version.startswith("2"):
            raise InputError(f"it is glTF {version:.10}, and only version 2 can be read")
        self.json: Json = checked(tree, ROOT)
        self.json.update(extension(self.json, "KHR_lights_punctual") or {})
        self.folder = folder
        self._items: dict[tuple[str, int], Json] = {}
        self._buffers: dict[int, bytes] = {}
        self._decompressed: dict[int, bytes] = {}
        self._arrays: dict[int, Any] = {}
        self._spent = 0
        required = self.json.get("extensionsRequired", [])
        self._needs_meshopt = any(name in required for name in MESHOPT)
        self.skipped: list[str] = []  # what the file uses and we leave out
        self._skip_unknown([*required, *self.json.get("extensionsUsed", [])])

    def _skip_unknown(self, extensions: Iterable[str]) -> None:
        self.skipped += [name for name in extensions if name not in (*_EXTENSIONS, *_METADATA)]

    def count(self, kind: str) -> int:
        return len(self.json.get(kind, []))

    def item(self, kind: str, index: int) -> Json:
        """It is checked on first use, so a fault in a part that is never read does no harm."""
        if (kind, index) not in self._items:
            entry = pick(self.json.get(kind, []), index, kind)
            self._items[kind, index] = checked(entry, ITEMS[kind], f"{kind}[{index}]")
            if kind == "materials":  # some programs do not list what they use
                self._skip_unknown(entry.get("extensions") or ())
        return self._items[kind, index]

    def spend(self, amount: int) -> None:
        """Count memory against the limit. A small file can refer to the same data any number of times."""
        self._spent += amount
        limits.check(self._spent, limits.DECODED_BYTES, "bytes of decoded data")

    def fetch(self, uri: str) -> bytes:
        """The contents of a data URI or of a local file."""
        return read_data_url(uri) if uri.startswith("data:") else read_asset(self.folder, uri)[1]

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        packed = extension(view, MESHOPT[0]) or extension(view, MESHOPT[1])
        # The view's own buffer may hold an uncompressed copy, for readers that lack the extension.
        if not packed or ("uri" in self.item("buffers", view["buffer"]) and not self._needs_meshopt):
            return self._slice(view, index)
        if index not in self._decompressed:
            count, stride = packed["count"], packed["byteStride"]
            self.spend(count * stride)
            self._decompressed[index] = decode_meshopt(
                bytes(self._slice(packed, index)), count, stride, packed["mode"], packed.get("filter", "NONE")
            )
        return memoryview(self._decompressed[index])

    def _slice(self, view: Json, index: int) -> memoryview:
        number, start, length = view["buffer"], view.get("byteOffset", 0), view["byteLength"]
        buffer = self.item("buffers", number)
        if number not in self._buffers:
            self._buffers[number] = self.fetch(buffer["uri"]) if "uri" in buffer else self._chunk
            self.spend(len(self._buffers[number]) if "uri" in buffer else 0)
        if start + length > len(self._buffers[number]):
            raise InputError(f"buffer {number} is truncated: buffer view {index} runs past its end")
        return memoryview(self._buffers[number])[start : start + length]

    def array(self, index: int, *widths: int) -> Any:
        """An accessor as float64 rows as long as one of `widths`. It is shared: do not write to it."""
        accessor = self.item("accessors", index)
        count, width = accessor["count"], _WIDTHS.get(accessor["type"], 0)
        if width not in widths:
            raise InputError(f"accessor {index} has the wrong type for its use")
        limits.check(count, limits.VERTICES, "items in one accessor")
        if index not in self._arrays:
            self.spend(8 * count * width)
            self._arrays[index] = self._decoded(accessor, count, width)
        return self._arrays[index]

    def decompress(self, primitive: Json) -> None:
        """If the primitive is compressed with Draco, decode it, so that `array` can give its accessors."""
        packed, attributes = extension(primitive, DRACO), primitive["attributes"]
        if not packed or "bufferView" in self.item("accessors", attributes["POSITION"]):
            return
        faces, columns = decode_draco(bytes(self.view(packed["bufferView"])))
        self.json["accessors"].append({"type": "SCALAR", "componentType": 5125.0, "count": 0.0})  # as parsed
        primitive.update(mode=4, indices=self.count("accessors") - 1)  # Draco gives a list of triangles
        decoded = {
            attributes[name]: columns.get(n) for name, n in packed["attributes"].items() if name in attributes
        }
        for index, rows in (decoded | {primitive["indices"]: faces.reshape(-1, 1)}).items():
            accessor = self.item("accessors", index)
            if rows is None or rows.shape[1:] != (_WIDTHS.get(accessor["type"]),):
                raise invalid(f"its Draco data does not match accessor {index}")
            self.spend(8 * rows.size)
            values = rows.astype(float)
            accessor["count"] = len(values)  # encoders may merge or split vertices, and not update it
            self._arrays[index] = _normalized(values, accessor)

    def _decoded(self, accessor: Json, count: int, width: int) -> Any:
        component = np.dtype(COMPONENTS[accessor["componentType"]])
        if "bufferView" in accessor:
            values = self._rows(accessor, component, count, width).astype(float)
        else:
            limits.check(count, limits.IMPLIED_ITEMS, "items in an accessor with no data")
            values = np.zeros((count, width))
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            changed = self._rows(sparse["indices"], index_type, sparse["count"], 1)[:, 0]
            if ((changed < 0) | (changed >= count)).any():
                raise invalid(f"a sparse index is out of range: its accessor has {count:,} items")
            values[changed] = self._rows(sparse["values"], component, sparse["count"], width)
        return _normalized(values, accessor)

    def _rows(self, source: Json, component: np.dtype[Any], count: int, width: int) -> Any:
        index, start, row = source["bufferView"], source.get("byteOffset", 0), width * component.itemsize
        data = self.view(index)
        stride = self.item("bufferViews", index).get("byteStride") or row
        if stride < row or start + max((count - 1) * stride + row, 0) > len(data):
            raise InputError(f"an accessor runs past the end of buffer view {index}")
        return np.ndarray((count, width), component, data, start, (stride, component.itemsize))


def _normalized(values: Any, accessor: Json) -> Any:
    """Integers as fractions of their type's largest value, if the accessor asks for that."""
    component = np.dtype(COMPONENTS[accessor["componentType"]])
    if accessor.get("normalized") and component.kind != "f":
        return np.maximum(values / np.iinfo(component).max, -1)
    return values


def _chunks(data: bytes) -> tuple[bytes, bytes]:
    """The JSON and the binary chunk of a GLB file."""
    if len(data) < 20:
        raise InputError("the file is truncated within its header")
    version, length, text_length = struct.unpack_from("<III", data, 4)
    if version != 2:
        raise InputError(f"it is glTF {version}, and only version 2 can be read")
    if length > len(data):
        raise InputError(f"the file is truncated: it holds {len(data):,} of its {length:,} bytes")
    return data[20 : 20 + text_length].rstrip(b"\0"), data[28 + text_length :]


def decode_draco(data: bytes) -> tuple[Any, dict[int, Any]]:
    """The (n, 3) faces, and the rows of each vertex attribute by its Draco id."""
    draco = optional_package("DracoPy", "Draco compression", extra="draco")
    with library_failure("its Draco data is damaged or truncated"):
        mesh = draco.decode(data)
    if not hasattr(mesh, "faces"):
        raise invalid("its Draco data holds points, where the file asks for triangles")
    return np.asarray(mesh.faces), {each["unique_id"]: each["data"] for each in mesh.attributes}
