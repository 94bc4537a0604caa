"""The orthonormal transforms that an index can keep the first terms of.

A transform here is a matrix with a column per term, slowest first. Because the columns are orthonormal, the distance
between the first few coefficients of two series never exceeds the distance between the series (Parseval). Walsh and
Haar need a power of two, so the series counts as padded with zeros, which changes no distance.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from seqmine.data.ragged import Floats, Integers

Transform = Literal["cosine", "fourier", "walsh", "haar"]
LARGEST_SIZE = 1024


def basis(transform: str, length: int, terms: Integers) -> Floats:
    """The matrix, `length` by terms, that takes a series to those terms' coefficients. Term 0 is the constant.

    >>> (np.array([1, 2, 3, 4]) @ basis("walsh", 4, np.arange(4))).tolist()
    [5.0, -2.0, 0.0, -1.0]
    """
    return _BASES[transform](np.arange(length)[:, None], terms[None, :], term_count(transform, length))


def term_count(transform: str, length: int) -> int:
    """How many terms the whole transform has."""
    return 1 << (length - 1).bit_length() if transform in ("walsh", "haar") else length


def term_name(transform: str, term: int) -> str:
    if transform == "fourier" and term:
        return f"{'cos' if term % 2 else 'sin'}{(term + 1) // 2}"
    return f"{transform[0]}{term}"


def _cosine(t: Integers, term: Integers, n: int) -> Floats:
    angle = np.pi * ((2 * t + 1) * term % (4 * n)) / (2 * n)
    return np.cos(angle) * np.sqrt(np.where(term == 0, 1, 2) / n)


def _fourier(t: Integers, term: Integers, n: int) -> Floats:
    """Cosine and sine by turns. The factor of root 2 counts each frequency's mirror image, where it has one."""
    frequency = (term + 1) // 2
    angle = 2 * np.pi * (t * frequency % n) / n
    waves = np.where((term % 2 == 1) | (term == 0), np.cos(angle), np.sin(angle))
    return waves * np.sqrt(np.where(2 * frequency % n == 0, 1, 2) / n)


def _walsh(t: Integers, term: Integers, n: int) -> Floats:
    """In sequency order: term k changes sign k times. Its Hadamard row is k's Gray code with the bits reversed."""
    gray, row = term ^ (term >> 1), np.zeros_like(term)
    for bit in range(n.bit_length() - 1):
        row = (row << 1) | ((gray >> bit) & 1)
    return np.where(np.bitwise_count(t & row) % 2, -(n**-0.5), n**-0.5)


def _haar(t: Integers, term: Integers, n: int) -> Floats:
    """Term 2^level + j is up, then down, across the j-th of 2^level equal parts."""
    parts = 1 << (np.frexp(np.maximum(term, 1))[1] - 1)
    span = n // parts
    steps = np.where(t // span == term - parts, np.where(2 * (t % span) < span, 1, -1), 0)
    return np.where(term == 0, 1, steps) / np.sqrt(span)


_BASES: dict[str, Callable[[Integers, Integers, int], Floats]] = {
    "cosine": _cosine,
    "fourier": _fourier,
    "walsh": _walsh,
    "haar": _haar,
}
