"""Finding equal rows: the same position, the same edge, the same triangle."""

import math

import numpy as np

from volumes.arrays import Floats, Int64s, Ints, UInt32s
from volumes.compiling import kernel


def weld_tolerance(vertices: Floats) -> float:
    """Exporters write one zero as 1e-17 and the next as -1e-17. This is above that, and below any detail."""
    sample = vertices[:: len(vertices) // 1000 + 1]
    middle = len(sample) // 2  # medians, which a stray vertex cannot sway
    spread = np.sort(abs(sample - np.sort(sample, axis=0)[middle]).max(axis=1))[middle]
    return math.ldexp(1, max(math.frexp(spread)[1] - 40, -500) if spread else -500)


def distinct_rows(rows: Floats | Ints) -> tuple[Ints, Ints]:
    """Where each distinct row first appears, and for every row which of those it equals."""
    if rows.dtype.kind == "f":
        rows = np.add(rows, 0.0, dtype=np.float64, order="C")  # adding zero turns -0.0 into 0.0
    return _hash_rows(np.ascontiguousarray(rows).view(np.uint32))


def _sort_rows(words: UInt32s) -> tuple[Int64s, Int64s]:
    rows = words.view(f"V{words.itemsize * words.shape[1]}")[:, 0]  # each row as one value
    _, firsts, groups = np.unique(rows, return_index=True, return_inverse=True)
    return np.sort(firsts), firsts.argsort().argsort()[groups]  # numbered in the order of first appearance


@kernel(definition=_sort_rows)
def _hash_rows(words: UInt32s) -> tuple[Int64s, Int64s]:
    """A hash table that is at most half full. A row takes the first free slot from its own on."""
    count, width = words.shape
    bits = 1
    while 1 << bits < 2 * count:
        bits += 1
    table = np.zeros(1 << bits, np.uint32)  # a row's number plus one; 0 is a free slot
    firsts, groups, distinct = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for row in range(count):
        code = np.uint64(0)
        for k in range(width):
            code = (code ^ (code >> np.uint64(29)) ^ np.uint64(words[row, k])) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(code >> np.uint64(64 - bits))
        while table[slot]:
            other, k = np.int64(table[slot]) - 1, 0
            while k < width and words[row, k] == words[other, k]:
                k += 1
            if k == width:
                groups[row] = groups[other]
                break
            slot = (slot + 1) & (len(table) - 1)
        else:
            table[slot], firsts[distinct], groups[row] = row + 1, row, distinct
            distinct += 1
    return firsts[:distinct], groups
