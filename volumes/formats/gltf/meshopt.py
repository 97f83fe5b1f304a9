"""Decoding a buffer view that meshopt has compressed.

This follows appendices A and B of Khronos's KHR_meshopt_compression, which include EXT_meshopt_compression.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volumes.errors import InputError

Bytes: TypeAlias = NDArray[np.uint8]

GROUP = 16  # differences that are packed with the same number of bits
# A stream's header gives each group a code from 0 to 3. These tables turn it into a number of bits.
_BITS_IN_VERSION_0 = (0, 2, 4, 8)
_BITS_IN_VERSION_1 = (0, 1, 2, 4), (1, 2, 4, 8)
_ALL_ZERO, _NOT_PACKED = 2, 3  # in version 1, the other two choices beside those tables
# What each byte holds, when it is packed with 1, 2, 4 or 8 bits to a value.
_UNPACKED = {
    bits: (np.arange(256)[:, None] >> np.array(shifts) & (1 << bits) - 1).astype(np.uint8)
    for bits, shifts in {1: range(8), 2: (6, 4, 2, 0), 4: (4, 0), 8: (0,)}.items()
}
# A packed value with all its bits set is an escape: the real one is a whole byte that follows the group.
_ESCAPES = {bits: (_UNPACKED[bits] == (1 << bits) - 1).sum(axis=1, dtype=np.uint8) for bits in (1, 2, 4)}


def decode_meshopt(data: bytes, count: int, stride: int, mode: str, filter_name: str) -> bytes:
    """The contents of a buffer view: `count` items of `stride` bytes."""
    if filter_name not in _FILTERS:
        raise InputError(f"the meshopt filter {filter_name!r:.30} cannot be read: export the file without it")
    unfilter, strides = _FILTERS[filter_name]
    if mode != "ATTRIBUTES":
        strides = (2, 4) if filter_name == "NONE" else ()
    if stride not in strides or (mode == "TRIANGLES" and count % 3):
        raise InputError("a meshopt buffer view has a stride or count that its mode does not allow")
    try:
        if mode == "ATTRIBUTES":
            with np.errstate(all="ignore"):
                return bytes(unfilter(_attributes(data, count, stride)).tobytes())
        indices = _triangles(data, count // 3) if mode == "TRIANGLES" else _sequence(data, count)
        return np.array(indices, np.int64).astype(f"<u{stride}").tobytes()
    except (IndexError, StopIteration):  # it reads past its end, or names an edge that it has not given
        raise _damaged() from None


def _damaged() -> InputError:
    return InputError("its meshopt data is damaged or truncated")


def _signed(zigzag: Any) -> Any:
    """0, 1, 2, 3, 4 stand for 0, -1, 1, -2, 2."""
    return (zigzag >> 1) ^ -(zigzag & 1)


# Attributes. Each item is stored as its difference from the one before.


def _attributes(data: bytes, count: int, stride: int) -> Bytes:
    """(count, stride) bytes. A *channel* is four of an item's bytes, with its own kind of difference."""
    version = data[0] - 0xA0
    tail = stride + version * (stride // 4)  # the item before the first, and in version 1 the channels' kinds
    end = len(data) - max(tail, 24 if version else 32)
    if version not in (0, 1) or end < 1:
        raise _damaged()
    differences = _differences(data[:end], count, stride, version)
    items = np.vstack([np.frombuffer(data[-tail:][:stride], np.uint8), differences])
    for index, kind in enumerate(data[-tail:][stride:] or bytes(stride // 4)):
        channel = items[:, 4 * index : 4 * index + 4].copy()
        if kind in (0, 1):  # four numbers of one byte, or two of two bytes
            numbers = channel.view("<u2" if kind else "u1")
            numbers[1:] = _signed(numbers[1:])
            np.cumsum(numbers, axis=0, dtype=numbers.dtype, out=numbers)
        elif kind & 15 == 2:  # an exclusive or, rotated
            numbers, turn = channel.view("<u4"), kind >> 4
            numbers[1:] = numbers[1:] >> turn | numbers[1:] << (32 - turn) % 32
            np.bitwise_xor.accumulate(numbers, axis=0, out=numbers)
        else:
            raise _damaged()
        items[:, 4 * index : 4 * index + 4] = channel
    return np.ascontiguousarray(items[1:])  # a filter views each row's bytes as wider numbers


def _differences(data: bytes, count: int, stride: int, version: int) -> Bytes:
    """Items come in blocks. A block has its items' first bytes, then their second bytes, and so on."""
    block = min(8192 // stride & -GROUP, 256)
    padded = np.frombuffer(data + bytes(GROUP), np.uint8)
    found = _find_groups(data, count, stride, block, version)
    groups = np.zeros((-(-count // GROUP) * stride, GROUP), np.uint8)
    for bits, listed in found.items():
        slots, starts = np.array(listed, np.int64).reshape(-1, 2).T
        values = _UNPACKED[bits][padded[starts[:, None] + np.arange(2 * bits)]].reshape(-1, GROUP)
        if bits < 8:
            escaped = values == (1 << bits) - 1
            ranks = escaped.cumsum(axis=1, dtype=np.uint8)[escaped] - 1
            values[escaped] = padded[np.repeat(starts + 2 * bits, escaped.sum(axis=1)) + ranks]
        groups[slots] = values
    return groups.reshape(-1, stride, GROUP).transpose(0, 2, 1).reshape(-1, stride)[:count]


def _find_groups(data: bytes, count: int, stride: int, block: int, version: int) -> dict[int, list[int]]:
    """For each number of bits: where a group goes, where it starts in `data`, and so on for the next group.

    Only this step needs a loop, since a group's length depends on its escapes.
    """
    found: dict[int, list[int]] = {bits: [] for bits in _UNPACKED}
    escapes = {bits: table[np.frombuffer(data, np.uint8)].tobytes() for bits, table in _ESCAPES.items()}
    cursor = 1
    for first in range(0, count, block):
        size = min(block, count - first)
        controls = cursor
        cursor += version * (stride // 4)
        for byte in range(stride):
            slots = range(first // GROUP * stride + byte, -(-(first + size) // GROUP) * stride, stride)
            control = data[controls + byte // 4] >> 2 * (byte % 4) & 3 if version else 0
            if control == _NOT_PACKED:
                for index, slot in enumerate(slots):
                    found[8] += slot, cursor + index * GROUP
                cursor += size
            elif control != _ALL_ZERO:
                table = _BITS_IN_VERSION_1[control] if version else _BITS_IN_VERSION_0
                header = cursor
                cursor += -(-len(slots) // 4)
                for index, slot in enumerate(slots):
                    if bits := table[data[header + index // 4] >> 2 * (index % 4) & 3]:
                        found[bits] += slot, cursor
                        cursor += 2 * bits + (
                            sum(escapes[bits][cursor : cursor + 2 * bits]) if bits < 8 else 0
                        )
    if cursor != len(data):
        raise _damaged()
    return found


# Indices.


def _number(stream: Iterator[int]) -> int:
    """Seven bits to a byte, the lowest first. The eighth bit says that another byte follows."""
    number = 0
    for shift in range(0, 35, 7):
        number |= ((byte := next(stream)) & 127) << shift
        if byte < 128:
            break
    return number & 0xFFFFFFFF


def _sequence(data: bytes, count: int) -> list[int]:
    """Each index is a step from one of two earlier ones."""
    stream, latest, indices = iter(data[1:-4]), [0, 0], []
    for _ in range(count):
        number = _number(stream)
        latest[number & 1] += _signed(number >> 1)
        indices.append(latest[number & 1])
    if data[0] != 0xD1 or bytes(stream):
        raise _damaged()
    return indices


def _triangles(data: bytes, count: int) -> list[int]:
    """A triangle is one byte, which mostly names a recent edge, and a vertex that is recent or new."""
    if data[0] != 0xE1 or len(data) < 1 + count + 16:
        raise _damaged()
    stream, common_pairs = iter(data[1 + count : -16]), data[-16:]
    edges: deque[tuple[int, int]] = deque(maxlen=16)  # the newest first
    vertices: deque[int] = deque(maxlen=16)
    unused = latest = 0  # the next new vertex, and the last one that was spelled out
    indices: list[int] = []
    for code in data[1 : 1 + count]:
        edge, vertex = code >> 4, code & 15
        if edge < 15:
            a, b = edges[edge]
            if 0 < vertex < 13:
                c = vertices[vertex]
            else:
                if vertex == 0:
                    c, unused = unused, unused + 1
                else:
                    c = latest = latest + (_signed(_number(stream)) if vertex == 15 else 2 * vertex - 27)
                vertices.appendleft(c)
        else:  # no edge is shared, so each corner has a code
            pair = common_pairs[vertex] if vertex < 14 else next(stream)
            if vertex >= 14 and pair == 0:
                unused = 0
            corners, recent = [], list(vertices)
            for corner in 15 * (vertex == 15), pair >> 4, pair & 15:
                if 0 < corner < 15:
                    corners.append(recent[corner - 1])
                    continue
                if corner == 0:
                    corners.append(unused)
                    unused += 1
                else:
                    corners.append(latest := latest + _signed(_number(stream)))
                vertices.appendleft(corners[-1])
            a, b, c = corners
            edges.appendleft((b, a))
        edges.extendleft(((c, b), (a, c)))
        indices += a, b, c
    if bytes(stream):
        raise _damaged()
    return indices


# Filters. Each undoes a form that compresses better, and takes (count, stride) bytes.


def _octahedral(items: Bytes) -> Any:
    """A unit vector is a point (x, y) on an unfolded octahedron. The third number is what stands for 1."""
    numbers = items.view(f"<i{items.shape[1] // 4}")
    xy = numbers[:, :2] / numbers[:, 2:3]
    z = 1 - abs(xy).sum(axis=1, keepdims=True)
    vectors = np.hstack([xy - np.copysign(np.minimum(z, 0), xy), z])
    numbers[:, :3] = np.rint(vectors / np.linalg.norm(vectors, axis=1)[:, None] * np.iinfo(numbers.dtype).max)
    return numbers


def _quaternion(items: Bytes) -> Any:
    """The largest component is left out. The fourth number says which that is, and what stands for 1."""
    numbers = items.view("<i2")
    others = numbers[:, :3] / (numbers[:, 3:] | 3) / np.sqrt(2)
    largest = np.sqrt(np.maximum(1 - (others**2).sum(axis=1), 0))
    order = (np.arange(4) - numbers[:, 3:]) % 4
    return np.rint(32767 * np.take_along_axis(np.column_stack([largest, others]), order, 1)).astype("<i2")


def _exponential(items: Bytes) -> Any:
    """A power of two in 8 bits, above a whole number in 24."""
    numbers = items.view("<i4")
    return np.ldexp(numbers << 8 >> 8, numbers >> 24).astype("<f4")


def _color(items: Bytes) -> Any:
    """Luma, orange, green and alpha. The top bit that is set in alpha shows how many bits they all have."""
    unsigned, signed = (items.view(f"<{sign}{items.shape[1] // 4}") for sign in "ui")
    (luma, alpha), (orange, green) = unsigned[:, ::3].T.astype(int), signed[:, 1:3].T.astype(int)
    one = (1 << np.frexp(alpha)[1]) - 1
    alpha &= one >> 1
    colors = np.array([luma + orange - green, luma + green, luma - orange - green, alpha << 1 | alpha & 1])
    return np.rint(colors / one * np.iinfo(unsigned.dtype).max).T.astype(unsigned.dtype)


_ANY_STRIDE = tuple(range(4, 257, 4))
_FILTERS: dict[str, tuple[Callable[[Bytes], Any], tuple[int, ...]]] = {
    "NONE": (np.asarray, _ANY_STRIDE),
    "OCTAHEDRAL": (_octahedral, (4, 8)),
    "QUATERNION": (_quaternion, (8,)),
    "EXPONENTIAL": (_exponential, _ANY_STRIDE),
    "COLOR": (_color, (4, 8)),
}
