"""Whether sequences are closer to a pattern than chance would bring them, and which pattern each belongs to.

Chance is stood for by decoys: sequences as long as the data's, made of its elements drawn at random.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats, Integers, offsets_of
from seqmine.data.sequences import Sequences
from seqmine.data.spans import whole
from seqmine.measures.kernels.relative import relative_edit
from seqmine.retrieval.tiling import LONGEST_BLOCK

T = TypeVar("T")
NO_PATHWAY = -1
UNRELATED = 1.0
"""The distance between sequences with nothing in common."""
FEWEST_TO_JUDGE = 50
"""Fewer sequences than this cannot be told from chance, and are given the benefit of the doubt."""
_ALWAYS_FITS, _NEVER_CHANCE, _DECOYS_WITHIN_REACH = 0.4, 0.25, 0.01
_FEWEST_DECOYS, _MOST_DECOYS, _BANDS = 2000, 20_000, 4
_DECOY_ELEMENTS, _PATTERNS_AT_ONCE = 300_000, 128
# A pattern is made from its members, so a few of them are near it whatever the data.
_FITTED = 3


class Guides(NamedTuple):
    """A pattern for each pathway, and how far from it a sequence may be and still fit.

    Attributes:
        reaches: Patterns by bands of length, since long sequences lie further from everything.
        edges: The lengths at which the bands after the first begin.
    """

    patterns: Sequences
    reaches: Floats
    edges: Integers

    def assign(self, data: Sequences) -> tuple[Integers, Floats]:
        """For each sequence of itemsets, the nearest pattern that it fits or `NO_PATHWAY`, and the distance to it."""
        labels, distances = np.full(len(data), NO_PATHWAY), np.full(len(data), UNRELATED)

        def choose(rows: Integers, grid: Floats) -> None:
            grid = np.where(grid <= self.reaches[:, self.edges.searchsorted(data.lengths[rows], "right")], grid, np.inf)
            fits = grid.min(axis=0) < UNRELATED
            labels[rows[fits]], distances[rows[fits]] = grid.argmin(axis=0)[fits], grid.min(axis=0)[fits]

        if len(self.patterns):
            _by_blocks(self.patterns, data, np.argsort(-data.lengths, kind="stable"), choose)
        return labels, distances


class Chance:
    """What would happen in the data without order."""

    def __init__(self, data: Sequences, copies: Integers, random: np.random.Generator) -> None:
        self._data, self._copies, self._decoys = data, copies, None
        if copies.sum() >= FEWEST_TO_JUDGE:
            count = int(np.clip(len(data) // 2, _FEWEST_DECOYS, _MOST_DECOYS))
            # Long sequences are dear to compare, and their distances vary little, so fewer will do.
            count = int(np.clip(_DECOY_ELEMENTS / data.lengths.mean(), _FEWEST_DECOYS // 10, count))
            lengths = np.sort(random.choice(data.lengths, count, p=copies / copies.sum()))[::-1]
            donors = random.choice(len(data), lengths.sum(), p=copies * data.lengths / (copies @ data.lengths))
            elements = data.offsets[donors] + random.integers(data.lengths[donors])
            self._decoys = data.gathered(elements, offsets_of(lengths))

    @property
    def judges(self) -> bool:
        return self._decoys is not None

    def guides(self, patterns: Sequences) -> Guides:
        """A pattern reaches as far as the nearest hundredth of the decoys, and always to what is plainly like it."""
        if self._decoys is None or not len(patterns):
            return Guides(patterns, np.full((len(patterns), 1), UNRELATED), np.empty(0, np.int64))
        lengths = self._decoys.lengths
        edges = np.setdiff1d(lengths[np.arange(1, _BANDS) * len(lengths) // _BANDS], lengths[-1])
        grid, bands = distances_to(patterns, self._decoys), edges.searchsorted(lengths, "right")
        limits = [np.quantile(grid[:, bands == band], _DECOYS_WITHIN_REACH, axis=1) for band in range(len(edges) + 1)]
        return Guides(patterns, np.maximum(np.nextafter(np.transpose(limits), 0), _ALWAYS_FITS), edges)

    def explains(self, patterns: Sequences, members: list[Integers], among: float) -> Array:
        """For each pattern, whether chance would bring nearly as many of `among` sequences as near as its members.

        It is their nearer half that counts. Members that are almost copies of a pattern are never put down to chance.
        """
        explained = np.zeros(len(patterns), bool)
        if self._decoys is None:
            return explained
        for some in slices(0, len(patterns), _PATTERNS_AT_ONCE):
            grid = distances_to(patterns.take(range(some.start, some.stop)), self._decoys)
            for at, by_chance in enumerate(grid, some.start):
                near, copies = distances_to(patterns.take([at]), self._data, members[at])[0], self._copies[members[at]]
                radius = np.quantile(near, 0.5, weights=copies, method="inverted_cdf")
                expected = ((by_chance <= radius).sum() + 0.5) / len(by_chance) * among
                most = 2 * expected + 3 * np.sqrt(expected) + _FITTED
                explained[at] = radius > _NEVER_CHANCE and copies[near <= radius].sum() <= most
        return explained


def distances_to(patterns: Sequences, data: Sequences, rows: Integers | None = None) -> Floats:
    """Patterns by some sequences of itemsets, by default all."""
    return np.hstack(_by_blocks(patterns, data, np.arange(len(data)) if rows is None else rows, lambda _, grid: grid))


def as_itemsets(data: Sequences) -> Sequences:
    """A pattern may have several items at one step, even where the data has only symbols."""
    return data if data.item_offsets is not None else replace(data, item_offsets=np.arange(len(data.values) + 1))


def _by_blocks(patterns: Sequences, data: Sequences, rows: Integers, use: Callable[[Integers, Floats], T]) -> list[T]:
    comparer, queries = relative_edit(patterns, data), whole(patterns)
    # Laying out a group of targets costs as much as a hundred elements of the patterns.
    each = np.max(comparer.cost(patterns.offsets[-1] + 100, data.lengths[rows].mean()))
    groups = min(int(LONGEST_BLOCK / 10 / each), (1 << 20) // len(patterns)) // comparer.lanes + 1

    def work(block: slice) -> T:
        return use(rows[block], comparer.grid(queries, whole(data, rows[block]), np.full(len(patterns), np.inf)))

    return run_blocks(work, slices(0, len(rows), groups * comparer.lanes), "Matching")
