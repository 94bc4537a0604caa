"""Memory for kernels to work in."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from seqmine.errors import LimitError

Array = NDArray[Any]
CACHE_LINE = 64
wide: Any = np.int64
"""In a kernel, any whole number as the one type that Python's own have there."""


def aligned(shape: int | tuple[int, ...], dtype: DTypeLike = np.float64, *, cleared: bool = True) -> Array:
    """Zeros that start on a cache line, since vectors that straddle two lines load at half the speed."""
    size = (shape if isinstance(shape, int) else prod(shape)) * np.dtype(dtype).itemsize
    buffer = (np.zeros if cleared else np.empty)(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, buffer, -buffer.__array_interface__["data"][0] % CACHE_LINE)


def most_values(needed: int) -> int:
    """How many 8-byte values fit in half of the free memory, or at least `needed` if that is plainly few."""
    if needed <= 1 << 24:
        return needed
    import psutil

    return psutil.virtual_memory().available // 2 // 8


def check_fits(values: int, remedy: str) -> None:
    if values > most_values(values):
        raise LimitError(f"That would take {values * 8 / 1e9:,.1f} GB, which is over half of the free memory. {remedy}")


def round_up(count: int, unit: int) -> int:
    return -(-count // unit) * unit
