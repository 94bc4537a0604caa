"""Counts of symbols in their contexts, kept sparse so that any order and any alphabet fit.

A gram is a context, latest symbol first, and then the symbol that followed. In sorted order, the grams that share the
latest part of their context lie together, so backing off to a shorter context only widens a range.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import lgamma, log
from typing import Any

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Sequences
from seqmine.models.symbols import totals

_DENSE = 1 << 22


@dataclass(frozen=True, eq=False)
class Grams:
    """Distinct grams in sorted order, one in each column of `codes`, with their counts."""

    codes: Array
    counts: Floats

    @classmethod
    def of(cls, codes: Array, counts: Floats) -> Grams:
        """From grams in any order, which may repeat."""
        found, numbers = distinct(codes)
        return cls(found, np.bincount(numbers, counts, found.shape[1]).astype(np.float64))

    @classmethod
    def none(cls, order: int) -> Grams:
        return cls(np.empty((order + 1, 0), np.int32), np.empty(0))

    @classmethod
    def merged(cls, parts: Sequence[Grams]) -> Grams:
        return cls.of(np.hstack([part.codes for part in parts]), np.hstack([part.counts for part in parts]))

    def __add__(self, other: Grams) -> Grams:
        return Grams.merged([self, other])

    def __len__(self) -> int:
        return len(self.counts)

    def where(self, kept: Array) -> Grams:
        return Grams(np.ascontiguousarray(self.codes[:, kept]), self.counts[kept])

    def shortened(self, depth: int) -> Grams:
        """With contexts of only the latest `depth` symbols."""
        return self if depth == len(self.codes) - 1 else Grams.of(self.codes[[*range(depth), -1]], self.counts)

    @cached_property
    def contexts(self) -> Grams:
        """The contexts alone, each with the sum of its counts."""
        fresh = np.ones(len(self), bool)
        fresh[1:] = (self.codes[:-1, 1:] != self.codes[:-1, :-1]).any(axis=0)
        return Grams(self.codes[:-1, fresh], totals(self.counts, np.append(np.flatnonzero(fresh), len(self))))

    def bits(self, prior: Floats) -> float:
        """The cost of all that was counted, with these counts plus `prior` as its odds."""
        sums, shares = self.contexts.counts, self.counts + prior[self.codes[-1]]
        return float(sums @ np.log2((sums + prior.sum()).clip(1e-300)) - self.counts @ np.log2(shares.clip(1e-300)))

    def learning_bits(self, prior: Floats) -> float:
        """The cost of the same, starting from `prior` alone and counting along the way."""
        (sums, contexts), (pairs, grams) = self._repeats
        starts, whole = prior[pairs.real.astype(np.int64)], prior.sum()
        nats = contexts @ (_log_gamma(whole + sums) - lgamma(whole))
        return float(nats - grams @ (_log_gamma(starts + pairs.imag) - _log_gamma(starts))) / log(2)

    @cached_property
    def _repeats(self) -> Any:
        """The distinct sums of contexts, and pairs of a symbol and a count, each with how many there are."""
        pairs = self.codes[-1] + 1j * self.counts
        return np.unique(self.contexts.counts, return_counts=True), np.unique(pairs, return_counts=True)

    def look_up(self, codes: Array) -> tuple[Floats, Array]:
        """The count of each of some grams, and whether it is listed at all."""
        if not len(self):
            return np.zeros(codes.shape[1]), np.zeros(codes.shape[1], bool)
        keys = _keys(codes)
        places = self._sorted_keys.searchsorted(keys).clip(max=len(self) - 1)
        found = self._sorted_keys[places] == keys
        return self.counts[places] * found, found

    def following(self, context: tuple[int, ...], size: int) -> Array:
        """The count of each symbol after the longest part of a context that is listed."""
        low, high = 0, len(self)
        for codes, code in zip(self.codes, context, strict=False):
            first, last = codes[low:high].searchsorted(np.array([code, code + 1], np.int32))
            if first == last:
                break
            low, high = low + first, low + last
        return np.bincount(self.codes[-1, low:high], self.counts[low:high], size)

    def drawn(self, prior: Floats, offsets: Integers, random: np.random.Generator) -> Array:
        """Random sequences of codes, in which each context is followed by its counts plus `prior`."""
        from seqmine.models.kernels.sampling import draw_chain

        out, sums = np.empty(offsets[-1], np.int32), np.append(0.0, self.counts.cumsum())
        codes, prior_sums, offsets = self.codes.copy(), np.append(0.0, prior.cumsum()), offsets.copy()
        with Task("Generating", len(out)) as task:
            for part in slices(0, len(out), 1 << 18):
                task.step(part.stop - part.start)
                draws = random.random(part.stop - part.start)
                row = int(offsets.searchsorted(part.start, "right")) - 1
                draw_chain(codes, sums, prior_sums, offsets, row, part.start, draws, out)
        return out

    @cached_property
    def _sorted_keys(self) -> Array:
        return _keys(self.codes)


def grams_at(data: Sequences, coder: Array, part: slice, order: int, gap: int) -> Array:
    """The gram of each element in a part of the data. Before a gap lie gaps, and before the start, `gap + 1`."""
    first = max(part.start - order, 0)
    codes = np.append(np.zeros(order - (part.start - first), np.int32), coder.take(data.values[first : part.stop]))
    size, has_gaps = part.stop - part.start, (coder == gap).any()
    grams = np.empty((order + 1, size), np.int32)
    grams[-1] = codes[order:]
    near = slice(*data.offsets.searchsorted([first, part.stop]))
    for back in range(1, order + 1):
        row = grams[back - 1]
        row[:] = codes[order - back : order - back + size]
        early = data.offsets[near] + back - 1 - part.start
        row[early[(early >= 0) & (early < size)]] = gap + 1
        if back > 1:
            np.copyto(row, grams[back - 2], where=grams[back - 2] >= gap if has_gaps else grams[back - 2] > gap)
    return grams


def distinct(codes: Array) -> tuple[Array, Integers]:
    """The distinct columns in sorted order, and the number of each column among them."""
    keys, span = np.zeros(codes.shape[1], np.int64), 1
    for row in codes:
        base = int(row.max(initial=0)) + 1
        if span * base >= 1 << 62:
            found, keys = np.unique(keys, return_inverse=True)
            span = len(found)
        keys *= base
        keys += row
        span *= base
    if span <= min(_DENSE, 16 * len(keys)):
        present = np.zeros(span, bool)
        present[keys] = True
        numbers = (present.cumsum() - 1).take(keys)
    else:
        numbers = np.unique(keys, return_inverse=True)[1]
    examples = np.empty(int(numbers.max(initial=-1)) + 1, np.int64)
    examples[numbers] = np.arange(len(numbers))
    return np.ascontiguousarray(codes[:, examples]), numbers


def _keys(codes: Array) -> Array:
    """Each column as bytes that sort as it does."""
    rows = np.ones((codes.shape[1], len(codes) + 1), ">u4")
    rows[:, :-1] = codes.T
    return rows.view(f"S{rows.shape[1] * 4}")[:, 0]


def _log_gamma(values: Floats) -> Floats:
    """SciPy's is faster on many values, but takes longer to import than a small fit takes to run."""
    if len(values) < 5000:
        return np.array(list(map(lgamma, values.tolist())))
    from scipy.special import gammaln

    return gammaln(values)
