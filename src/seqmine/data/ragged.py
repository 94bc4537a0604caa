"""Arithmetic on ragged arrays, which are stored as flat values plus offsets."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def offsets_of(lengths: ArrayLike) -> Integers:
    """Where each part starts, followed by where the last one ends.

    >>> offsets_of([2, 0, 3]).tolist()
    [0, 2, 2, 5]
    """
    sizes = np.asarray(lengths, np.int64)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """The ranges with these starts and lengths, one after another.

    >>> ranges(np.array([10, 3]), np.array([2, 3])).tolist()
    [10, 11, 3, 4, 5]
    """
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def positions_in(lengths: Integers) -> Integers:
    """The position of each element within its part."""
    return ranges(np.zeros_like(lengths), lengths)


def parts_at(values: NDArray[Any], offsets: Integers, which: Integers) -> tuple[NDArray[Any], Integers]:
    """Some of the parts of a ragged array, as values and offsets."""
    sizes = offsets[which + 1] - offsets[which]
    return values[ranges(offsets[which], sizes)], offsets_of(sizes)


def part_of(offsets: Integers, positions: ArrayLike) -> Integers:
    """The part that holds each flat position."""
    return offsets.searchsorted(np.asarray(positions), side="right") - 1
