"""The exact graph of each sequence's k nearest others, under any measure, in O(N k) memory.

A symmetric measure compares each pair once, and offers it to both sides. A neighbour is one integer: the bits of its
distance, rounded to leave room for its row below them. Such keys order by distance and then row, so the lists are the
same whichever tile ends first. With a million sequences a distance still keeps nine digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import bits, first, load, load_first, lowest_bit, maximum, minimum, store
from seqmine.compute.memory import Array, check_fits, round_up
from seqmine.data.ragged import Floats, Integers
from seqmine.data.spans import Spans, whole
from seqmine.errors import option
from seqmine.measures.comparer import Comparer
from seqmine.retrieval.tiling import square_strips

NOBODY = -1
_STRIP, _SCANNED, _SHIFTED = 768, 32, 8
_KEYS_AT_ONCE = 1 << 19
_INFINITY, _MAGNITUDE = 0x7FF << 52, (1 << 63) - 1


@dataclass(frozen=True, eq=False)
class Graph:
    """Each sequence's neighbours: its k nearest others, and any more that tie with the last of those.

    Attributes:
        keys: The k nearest of each, nearest first. Those that it lacks, for want of comparable ones, are infinite.
        tied: The summed weight of the others that tie with the last. They are not listed, since they may be everyone.
    """

    comparer: Comparer
    weights: Integers
    keys: Integers
    tied: Integers

    def distances(self, rank: int) -> Floats:
        """How far each sequence is from its neighbour of that rank: 0 for the nearest, or -1 for the furthest."""
        return (self.keys[:, rank] & ~self._row_bits).view(np.float64)

    def masses(self) -> Integers:
        """The summed weight of each sequence and its neighbours."""

        def listed(rows: slice) -> Integers:
            return (self.weights[self.keys[rows] & self._row_bits] * (self.keys[rows] < _INFINITY)).sum(axis=1)

        blocks = slices(0, len(self.keys), _KEYS_AT_ONCE // self.keys.shape[1] + 1)
        return self.weights + self.tied + np.concatenate(run_blocks(listed, blocks, "Weighing"))

    def nearest(self, rows: Integers, wanted: Callable[[Integers, Integers], Any], below: float = np.inf) -> Integers:
        """For each of `rows`, its nearest neighbour closer than `below` for which `wanted(row, other)`, or `NOBODY`."""
        found, edge = np.full(len(rows), NOBODY), np.float64(below).view(np.int64)

        def choose(which: Integers, keys: Integers) -> None:
            these, others = rows[which, None], keys & self._row_bits
            near = (keys <= self.keys[these, -1] | self._row_bits) & (keys < edge) & (others != these)
            best = np.where(near & wanted(these, others), keys, _INFINITY).min(axis=1)
            found[which] = np.where(best < _INFINITY, best & self._row_bits, NOBODY)

        def among_listed(which: Integers) -> None:
            choose(which, self.keys[rows[which]])

        def among_all(which: Integers) -> None:
            grid = self.comparer.grid(whole(data, rows[which]), whole(data), np.full(len(which), np.inf))
            choose(which, _rounded(grid.view(np.int64), self._row_bits) | np.arange(len(data)))

        data = self.comparer.comparison.data
        run_blocks(among_listed, _pieces(np.arange(len(rows)), self.keys.shape[1]), "Linking")
        unsure = np.flatnonzero((found == NOBODY) & (self.tied[rows] > 0) & (self.keys[rows, -1] < edge))
        run_blocks(among_all, _pieces(unsure, len(data) // 4 + 1), "Linking")
        return found

    @property
    def _row_bits(self) -> int:
        return _row_bits(len(self.keys))


class _Lists(NamedTuple):
    """The graph as it grows. A row of `keys` opens with -1, and is padded to whole vectors."""

    keys: Array
    tied: Array
    weights: Array
    k: int
    row_bits: int


def neighbor_graph(comparer: Comparer, k: int, weights: Integers, *, symmetric: bool) -> Graph:
    """The graph of the comparer's data, which has more than `k` sequences. No distance may be negative."""
    count, width = len(weights), round_up(k, _SHIFTED) + 1
    check_fits(count * width, f"Lower {option('neighbors')}.")
    lists = _Lists(np.full((count, width), _INFINITY), np.zeros(count, np.int64), weights, k, _row_bits(count))
    lists.keys[:, 0] = -1
    strips = square_strips(comparer, whole(comparer.comparison.data), _STRIP)
    bounds, locks = [np.full(len(strip.starts), _INFINITY) for strip in strips], [Lock() for _ in strips]

    def work(tile: tuple[int, int]) -> None:
        a, b = tile
        grid = _grid(comparer, strips[a], strips[b])
        with locks[a]:
            _offer(lists, strips[a].entries, strips[b].entries, bounds[a], grid, False)
        if symmetric and a != b:
            with locks[b]:
                _offer(lists, strips[a].entries, strips[b].entries, bounds[b], grid, True)

    # Strips of like length come first. They hold most neighbours, so later offers seldom have to be listed.
    tiles = [(a, a + apart) for apart in range(len(strips)) for a in range(len(strips) - apart)]
    run_blocks(work, tiles if symmetric else tiles + [(b, a) for a, b in tiles if a != b], "Finding neighbours")
    return Graph(comparer, weights, lists.keys[:, 1 : k + 1], lists.tied)


def _grid(comparer: Comparer, a: Spans, b: Spans) -> Integers:
    return np.ascontiguousarray(comparer.grid(a, b, np.full(len(a.starts), np.inf))).view(np.int64)


def _row_bits(count: int) -> int:
    return (1 << count.bit_length()) - 1


def _pieces(rows: Integers, keys_each: int) -> list[Integers]:
    return [rows[some] for some in slices(0, len(rows), _KEYS_AT_ONCE // keys_each + 1)]


@inline
def _rounded(distances: Any, row_bits: int) -> Any:
    return (distances + (row_bits >> 1)) & (_MAGNITUDE ^ row_bits)


@kernel
def _offer(lists: _Lists, rows: Array, columns: Array, bounds: Array, grid: Array, to_columns: bool) -> None:
    """Offer a tile to the lists of its rows or of its columns, whose furthest neighbours are at `bounds`."""
    for start in range(0, len(columns), _SCANNED):
        used = len(columns) - start
        for i in range(len(rows)):
            distances = _rounded(load_first(grid[i], start, _SCANNED, used), lists.row_bits)
            near = distances <= load_first(bounds, start, _SCANNED, used) if to_columns else distances <= bounds[i]
            lanes = bits(near & first(_SCANNED, used))
            while lanes:
                j = start + lowest_bit(lanes)
                lanes &= lanes - 1
                owner, other = (columns[j], rows[i]) if to_columns else (rows[i], columns[j])
                if owner != other:
                    bounds[j if to_columns else i] = _insert(lists, owner, _rounded(grid[i, j], lists.row_bits) | other)


@helper
def _insert(lists: _Lists, owner: int, key: int) -> int:
    """Put a key in its place, weigh what that leaves tied just outside the list, and return the list's bound."""
    keys, row_bits = lists.keys[owner], lists.row_bits
    before, dropped = keys[lists.k] & ~row_bits, max(keys[lists.k], key)
    for at in range(len(keys) - 1 - _SHIFTED, -1, -_SHIFTED):
        store(keys, at + 1, minimum(maximum(load(keys, at, _SHIFTED), key), load(keys, at + 1, _SHIFTED)))
        if keys[at] < key:
            break
    bound = keys[lists.k] & ~row_bits
    if bound < before:
        lists.tied[owner] = 0
    elif dropped & ~row_bits == bound and bound < _INFINITY:
        lists.tied[owner] += lists.weights[dropped & row_bits]
    return bound
