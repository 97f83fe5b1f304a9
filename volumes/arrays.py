"""Short names for array types."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, SupportsFloat, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]


class Array(Protocol):
    """NumPy's, or that of another library."""

    def __array__(self) -> NDArray[Any]: ...


# What a caller may give for an array. NumPy's own ArrayLike would also allow a word, or a single number.
VectorLike: TypeAlias = Array | Sequence[SupportsFloat]
# Any list will do, since mypy takes [[0.5, 0], [0, 1]] for a list of objects.
MatrixLike: TypeAlias = Array | Sequence[VectorLike] | list[Any]
FloatsLike: TypeAlias = VectorLike | MatrixLike

# A kernel is compiled for the exact types of its arrays, so its records name them.
Float32s: TypeAlias = NDArray[np.float32]
Float64s: TypeAlias = NDArray[np.float64]
Int8s: TypeAlias = NDArray[np.int8]
Int32s: TypeAlias = NDArray[np.int32]
Int64s: TypeAlias = NDArray[np.int64]
UInt16s: TypeAlias = NDArray[np.uint16]
UInt32s: TypeAlias = NDArray[np.uint32]

# Conversions for use in kernels. To mypy, their results are plain numbers.
single = cast(Callable[[float], float], np.float32)
double = cast(Callable[[float], float], np.float64)
int32 = cast(Callable[[float], int], np.int32)
signed = cast(Callable[[int], int], np.int64)
unsigned = cast(Callable[[int], int], np.uint64)  # as an index, it spares Numba a test for negative ones
