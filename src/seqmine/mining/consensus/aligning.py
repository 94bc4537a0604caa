"""Greedy multiple alignment: each sequence in turn against the weighted sequence of those before it.

Take a column with item weights w, of total W, that v of the n sequences so far use. Putting the itemset Y there costs
(e v + n - v) / n, where e = (W + |Y| v - 2 sum of w over Y) / (W + |Y| v). Skipping or adding a column costs 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, kernel
from seqmine.compute.memory import Array, check_fits
from seqmine.compute.progress import Task
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Integers, offsets_of, parts_at, ranges
from seqmine.data.sequences import Sequences

_REPLACE, _SKIP, _ADD = range(3)
_EQUAL, _CELLS_AT_ONCE = 1e-10, 1 << 23


class Cells(NamedTuple):
    """Items of a weighted sequence, by column and then by code, with how many sequences have each there."""

    columns: Integers
    items: Integers
    weights: Integers


@dataclass(frozen=True, eq=False)
class Alignment:
    """Some sequences lined up, and their weighted sequence.

    Attributes:
        rows: The distinct sequences, in the order that they were aligned.
        columns: The column of each of their elements.
        size: How many sequences those stand for, with their copies.
        used: For each column, how many of those have anything there.
    """

    rows: Integers
    columns: Integers
    size: int
    cells: Cells
    used: Integers

    def strong(self, strength: float, min_count: int) -> Cells:
        """The items that a consensus of this strength keeps."""
        kept = (self.cells.weights >= min_count) & (self.cells.weights / self.size >= strength)
        return Cells(*(part[kept] for part in self.cells))


def as_sequences(consensus: Sequence[Cells], alphabet: Alphabet) -> Sequences:
    """Each consensus as a sequence of itemsets, without its empty columns."""
    sizes = [np.unique(cells.columns, return_counts=True)[1] for cells in consensus]
    items = np.concatenate([np.empty(0, np.int64), *(cells.items for cells in consensus)]).astype(alphabet.dtype)
    return Sequences(items, offsets_of(list(map(len, sizes))), offsets_of(np.concatenate([[], *sizes])), alphabet)


class _Batch(NamedTuple):
    """Sequences, flat: `offsets` divides the elements into sequences, and `edges` the items into elements."""

    offsets: Array
    edges: Array
    items: Array


class _Table(NamedTuple):
    """A weighted sequence with room to grow. A column keeps the number it was made with, and `order` lists them."""

    weights: Array
    used: Array
    totals: Array
    order: Array


def align(data: Sequences, rows: Integers, copies: Integers) -> Alignment:
    """Align some sequences of itemsets, none of them empty, in the order given. Each counts for so many `copies`."""
    assert data.item_offsets is not None
    lengths = data.lengths[rows]
    codes, edges = parts_at(data.values, data.item_offsets, ranges(data.offsets[rows], lengths))
    present = np.bincount(codes) > 0
    batch, longest = _Batch(offsets_of(lengths), edges, (present.cumsum() - 1)[codes]), int(lengths.max())
    table = _Table(np.zeros((present.sum(), 0), np.int64), *np.zeros((3, 0), np.int64))
    sizes, columns, done, width = offsets_of(copies), np.empty(len(edges) - 1, np.int64), 0, 0
    with Task("Aligning", len(rows)) as task:
        while done < len(rows):
            if len(table.used) < width + longest:
                table = _widened(table, width + 2 * longest)
                moves, costs = np.empty((longest, len(table.used)), np.uint8), np.empty((2, len(table.used)))
            stop = min(done + _CELLS_AT_ONCE * len(rows) // (len(columns) * len(table.used)) + 1, len(rows))
            task.step(stop - done, done)
            done, width = _align(batch, sizes, done, stop, table, width, moves, costs, columns)
    order, kinds = table.order[:width], len(table.weights)
    columns = order.argsort()[columns]
    filled = np.zeros(width * kinds, bool)
    filled[columns.repeat(np.diff(edges)) * kinds + batch.items] = True
    at, item = np.divmod(np.flatnonzero(filled), kinds)
    cells = Cells(at, np.flatnonzero(present)[item], table.weights[item, order[at]])
    return Alignment(rows, columns, int(sizes[-1]), cells, table.used[order])


def _widened(table: _Table, width: int) -> _Table:
    check_fits(len(table.weights) * width, "Cut the sequences shorter, or leave out rare items.")
    wider = _Table(*(np.zeros((*part.shape[:-1], width), np.int64) for part in table))
    for new, old in zip(wider, table, strict=True):
        new[..., : old.shape[-1]] = old
    return wider


@kernel
def _align(
    batch: _Batch,
    sizes: Array,
    start: int,
    stop: int,
    table: _Table,
    width: int,
    moves: Array,
    costs: Array,
    columns: Array,
) -> tuple[int, int]:
    """Align sequences until `stop`, or until the table may be too narrow. Returns the next one, and the width."""
    for row in range(start, stop):
        first, last = batch.offsets[row], batch.offsets[row + 1]
        if width + last - first > len(table.used):
            return row, width
        _fill(batch, first, last, table, width, sizes[row], moves, costs)
        copies, element, j = sizes[row + 1] - sizes[row], last - 1, width - 1
        while element >= first:
            move = moves[element - first, j] if j >= 0 else _ADD
            if move != _SKIP:
                column = table.order[j] if move == _REPLACE else width
                if move == _ADD:
                    for later in range(width, j + 1, -1):
                        table.order[later] = table.order[later - 1]
                    table.order[j + 1], width = column, width + 1
                _count(batch, element, table, column, copies)
                columns[element], element = column, element - 1
            j -= move != _ADD
    return stop, width


@helper
def _fill(
    batch: _Batch, first: int, last: int, table: _Table, width: int, size: int, moves: Array, costs: Array
) -> None:
    """Find the best move into each cell. Ties prefer replacing, then skipping a column, then adding one."""
    best, prices = costs[0], costs[1]
    for j in range(np.uint64(width)):
        best[j] = j + 1
    for element in range(first, last):
        start, end = batch.edges[element], batch.edges[element + 1]
        for column in range(np.uint64(width)):
            prices[column] = 0
        for at in range(start, end):
            weights = table.weights[batch.items[at]]
            for column in range(np.uint64(width)):
                prices[column] += weights[column]
        for column in range(np.uint64(width)):
            used = np.float64(table.used[column])
            prices[column] = 1 - 2 * prices[column] * used / (size * (table.totals[column] + (end - start) * used))
        diagonal, left, taken = float(element - first), element - first + 1.0, moves[element - first]
        for j in range(np.uint64(width)):
            replacing, skipping = diagonal + prices[np.uint64(table.order[j])], left + 1
            diagonal = best[j]
            best[j] = left = min(min(replacing, diagonal + 1), skipping)
            taken[j] = (replacing > left + _EQUAL) * (_SKIP + (skipping > left + _EQUAL))


@helper
def _count(batch: _Batch, element: int, table: _Table, column: int, copies: int) -> None:
    table.used[column] += copies
    for at in range(batch.edges[element], batch.edges[element + 1]):
        table.weights[batch.items[at], column] += copies
        table.totals[column] += copies
