"""Cutting the pairs of two sides into tiles of about equal work."""

from dataclasses import dataclass
from math import isqrt, sqrt
from typing import Any

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences
from seqmine.data.spans import Spans, part
from seqmine.measures.comparer import Comparer

# In nanoseconds. A shorter block is not worth a thread, and a longer one would keep Ctrl-C waiting.
SHORTEST_BLOCK, LONGEST_BLOCK = 8e5, 1e8
_ENOUGH_BLOCKS = 12
_FINDING_A_COPY = 10_000


@dataclass(frozen=True, eq=False)
class Strip:
    """One side of a tile. Each `distinct` span stands for so many `copies` in `entries`, or with None for one.

    `run` is where the entries lie in their side's order.
    """

    entries: Integers
    distinct: Spans
    copies: Integers | None
    run: slice


class _Side:
    """Spans in the order to take them. A pair costs about the product of its two spans' weights."""

    def __init__(self, comparer: Comparer, data: Sequences, spans: Spans, others: int) -> None:
        self.spans, self._lanes = spans, comparer.lanes
        self._fresh = self._running = None
        if not comparer.ragged:
            self._weight = sqrt(comparer.slide_cost(int(spans.lengths[0])))
            self.total = self._weight * len(spans.starts)
            return
        weights = np.sqrt(comparer.cost(spans.lengths, spans.lengths))
        originals = np.arange(len(weights))
        if others > 1 and weights.mean() ** 2 * others > _FINDING_A_COPY:
            originals = _originals(data, spans)
        order = np.lexsort((originals, -spans.lengths))
        self.spans, self._fresh = part(spans, order), np.diff(originals[order], prepend=-1) != 0
        self._firsts = np.append(np.flatnonzero(self._fresh), len(order))
        self._running = np.append(0, np.where(self._fresh, weights[order], 1).cumsum())
        self.total = float(self._running[-1])

    def weight(self, which: slice) -> float:
        if self._running is None:
            return float(self._weight * (which.stop - which.start))
        return float(self._running[which.stop] - self._running[which.start])

    def cut(self, weight: float, most: int, *, in_lanes: bool, stop: int | None = None) -> list[slice]:
        """Slices of about that weight and at most `most` spans. `in_lanes` rounds the distinct ones to fill lanes."""
        stop, unit = len(self.spans.starts) if stop is None else stop, self._lanes if in_lanes else 1
        if self._running is None:
            size = max(min(int(weight / self._weight), most), 1)
            return slices(0, stop, size // unit * unit or size)
        cuts, start = [], 0
        while start < stop:
            end = self._running.searchsorted(self._running[start] + weight, side="right") - 1
            first, last = self._firsts.searchsorted([start, end], side="right") - 1
            end = self._firsts[min(first + max((last - first) // unit, 1) * unit, len(self._firsts) - 1)]
            cuts.append(slice(start, start := int(min(end, start + most, stop))))
        return cuts

    def strip(self, which: slice) -> Strip:
        spans = part(self.spans, which)
        if self._fresh is None:
            return Strip(spans.entries, spans, None, which)
        firsts = np.flatnonzero(np.append(True, self._fresh[which][1:]))
        if len(firsts) == len(spans.starts):
            return Strip(spans.entries, spans, None, which)
        return Strip(spans.entries, part(spans, firsts), np.diff(firsts, append=len(spans.starts)), which)


def tiles(comparer: Comparer, queries: Spans, spans: Spans, half: bool, most: int) -> list[tuple[Strip, Strip]]:
    """Tiles of at most about `most` pairs. With `half`, those on the diagonal have the same strip twice."""
    if not (len(queries.starts) and len(spans.starts)):
        return []
    b = _Side(comparer, comparer.comparison.data, spans, len(queries.starts))
    a = b if half else _Side(comparer, comparer.comparison.queries, queries, len(spans.starts))
    work = min(max(a.total * b.total / (1 + half) / _ENOUGH_BLOCKS, SHORTEST_BLOCK), LONGEST_BLOCK)
    if half:
        # A tile on the diagonal does half its work twice, so those are kept narrow.
        columns = b.cut(min(sqrt(work), max(b.total / 12, sqrt(SHORTEST_BLOCK))), isqrt(most), in_lanes=True)
        strips, made = [b.strip(column) for column in columns], []
        for column, strip in zip(columns, strips, strict=True):
            rows = a.cut(work / b.weight(column), most // len(strip.entries), in_lanes=False, stop=column.start)
            made += [(strip, strip), *((a.strip(row), strip) for row in rows)]
        return made
    height = min(len(queries.starts), comparer.tall, isqrt(most))
    tall = min(a.total * height / len(queries.starts), sqrt(work))
    columns = b.cut(work / tall, most // height, in_lanes=True)
    widest = max(column.stop - column.start for column in columns)
    strips = [
        a.strip(row) for row in a.cut(work / max(map(b.weight, columns)), most // widest, in_lanes=not comparer.ragged)
    ]
    # Tiles that run at the same time then have different queries, so each starts from the limits of the one before.
    return [(row, column) for column in map(b.strip, columns) for row in strips]


def square_strips(comparer: Comparer, spans: Spans, most: int) -> list[Spans]:
    """Spans cut so that any two strips make a tile, for a job in which each strip gathers results of its own."""
    side = _Side(comparer, comparer.comparison.data, spans, 1)
    weight = min(max(side.total / _ENOUGH_BLOCKS, sqrt(SHORTEST_BLOCK)), sqrt(LONGEST_BLOCK))
    return [part(side.spans, cut) for cut in side.cut(weight, most, in_lanes=True)]


def _originals(data: Sequences, spans: Spans) -> Integers:
    """For each span, the first one with the same values."""
    seen: dict[Any, int] = {}

    def key(start: int, length: int) -> Any:
        if data.item_offsets is None:
            return data.values[start : start + length].tobytes()
        edges = data.item_offsets[start : start + length + 1]
        return data.values[edges[0] : edges[-1]].tobytes(), (edges - edges[0]).tobytes()

    keys = map(key, spans.starts.tolist(), spans.lengths.tolist())
    return np.array([seen.setdefault(one, number) for number, one in enumerate(keys)])
