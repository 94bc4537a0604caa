"""Edit distance divided by the longer length, in whole numbers, so that equal distances are equal to the last bit.

Symbols, and itemsets of one item each, go by bits.

For other itemsets a table counts what an alignment saves over deleting and inserting everything: 1 for each pair of
elements, and 2 / (|X| + |Y|) more for each item that they share. A group of targets is turned into a mask of lanes for
each item and position, once for all the queries, so a cell is a few masked additions and two maxima.
"""

from math import lcm
from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import Vector, convert, load, mask_of, maximum, select, splat, store
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers, parts_at, ranges
from seqmine.data.sequences import Sequences
from seqmine.data.spans import Spans
from seqmine.measures.comparer import Comparer
from seqmine.measures.kernels.bit_parallel import Levenshtein
from seqmine.measures.kernels.recurrences import LANES
from seqmine.measures.measure import Comparison

# An item's worth is a whole number of these for itemsets of up to 15 items, and is off by under 1e-12 for larger ones.
_UNIT = lcm(*range(1, 31))
_CELLS_AT_ONCE = 3e7


def relative_edit(queries: Sequences, data: Sequences) -> Comparer:
    """For two collections of one kind, with no empty itemset and no sequence of over a million elements."""
    singles = all(len(side.values) == side.offsets[-1] for side in (queries, data))
    return (_OnSymbols if singles else _OnItemsets)(Comparison(queries, data, (data,), "none", 0))


class _OnSymbols(Levenshtein):
    def distance_of(self, costs: Floats, query_lengths: Any, lengths: Any) -> Floats:
        return costs / np.maximum(np.maximum(query_lengths, 1.0), lengths.astype(float))


class _Queries(NamedTuple):
    """Items are rows of a group's masks. Element `e` has the size `sizes[kinds[e]]`, and items up to `ends[e]`."""

    lengths: Array
    kinds: Array
    ends: Array
    items: Array
    sizes: Array


class _Targets(NamedTuple):
    """`rows` gives each item's row in the masks, where row 0 takes those that no query has."""

    starts: Array
    lengths: Array
    offsets: Array
    items: Array
    rows: Array


class _Room(NamedTuple):
    """For a group of targets: which lanes have each item at each position, and its worth for each size of itemset."""

    masks: Array
    worths: Array
    savings: Array
    lengths: Array


class _OnItemsets(Comparer):
    ragged, lanes = True, LANES

    def cost(self, query_length: Any, length: Any) -> Any:
        data = self.comparison.data
        return 2 + query_length * length * 0.03 * (1 + len(data.values) / max(data.offsets[-1], 1))

    def grid(self, queries: Spans, spans: Spans, limits: Floats) -> Floats:
        count = len(spans.starts)
        out = np.empty((len(queries.starts), round_up(count, LANES)))
        cells = queries.lengths.max() * spans.lengths[::LANES].sum() + 1
        parts = slices(0, len(out), int(_CELLS_AT_ONCE / cells) + 1)
        with Task("Comparing", len(parts)) as task:
            for some in parts:
                task.step(1)
                self._fill(queries.starts[some], queries.lengths[some], spans, out[some])
        return out[:, :count]

    def _fill(self, starts: Integers, lengths: Integers, spans: Spans, out: Floats) -> None:
        queries, data = self.comparison.queries, self.comparison.data
        assert queries.item_offsets is not None
        assert data.item_offsets is not None
        items, offsets = parts_at(queries.values, queries.item_offsets, ranges(starts, lengths))
        rows, longest = _numbered(items, len(self.comparison.alphabet)), int(spans.lengths.max())
        sizes = np.diff(offsets)
        kinds = _numbered(sizes, 0)
        room = _Room(
            np.zeros((rows.max(initial=0) + 1, longest), np.uint32),
            aligned((kinds.max(initial=0), longest, LANES), np.int64),
            aligned((longest, LANES), np.int64),
            aligned(LANES, np.int64),
        )
        _compare(
            _Queries(lengths, kinds[sizes] - 1, offsets[1:], rows[items] * longest, np.flatnonzero(kinds)),
            _Targets(spans.starts, spans.lengths, data.item_offsets, data.values, rows),
            room,
            out,
        )


def _numbered(values: Array, size: int) -> Integers:
    """For each number that is among `values`, its place from 1 among those that are. Otherwise 0."""
    present = np.bincount(values, minlength=size) > 0
    return present * present.cumsum()


@kernel
def _compare(queries: _Queries, targets: _Targets, room: _Room, out: Array) -> None:
    for first in range(0, len(targets.starts), LANES):
        width, element = _toggle(queries.sizes, targets, first, room, True), 0
        lengths = load(room.lengths, 0, LANES)
        for query in range(len(out)):
            height = queries.lengths[query]
            saved = _most_saved(queries, element, element + height, width, room)
            cost = convert((lengths + height) * _UNIT - saved, np.float64)
            longer = convert(maximum(lengths, max(height, 1)) * _UNIT, np.float64)
            store(out[query], first, maximum(cost, 0.0) / longer)
            element += height
        _toggle(queries.sizes, targets, first, room, False)


@helper
def _toggle(sizes: Array, targets: _Targets, first: int, room: _Room, opening: bool) -> int:
    """Set, or clear again, the masks of a group of targets. Returns the longest one's length."""
    width = 0
    for lane in range(LANES):
        length = targets.lengths[first + lane] if first + lane < len(targets.lengths) else 0
        room.lengths[lane], width = length, max(width, length)
        for j in range(length):
            element = targets.starts[first + lane] + j
            start, end = targets.offsets[element], targets.offsets[element + 1]
            for at in range(start, end):
                room.masks[targets.rows[targets.items[at]], j] ^= 1 << lane
            for kind in range(len(sizes) * opening):
                room.worths[kind, j, lane] = np.int64(2 * _UNIT / (sizes[kind] + end - start) + 0.5)
    return width


@inline
def _most_saved(queries: _Queries, first: int, last: int, width: int, room: _Room) -> Vector:
    zero = splat(0, LANES)
    for j in range(width):
        store(room.savings, j * LANES, zero)
    for element in range(first, last):
        start, end = np.uint64(queries.ends[element - 1] if element else 0), np.uint64(queries.ends[element])
        worths, diagonal, left = queries.kinds[element] * len(room.savings), zero, zero
        for j in range(width):
            worth, both = load(room.worths, (worths + j) * LANES, LANES), diagonal + _UNIT
            for at in range(start, end):
                both = select(mask_of(room.masks.flat[queries.items[at] + j], LANES), both + worth, both)
            diagonal = load(room.savings, j * LANES, LANES)
            left = maximum(maximum(both, diagonal), left)
            store(room.savings, j * LANES, left)
    saved, lengths = zero, load(room.lengths, 0, LANES)
    for j in range(width):
        saved = select(lengths > j, load(room.savings, j * LANES, LANES), saved)
    return saved
