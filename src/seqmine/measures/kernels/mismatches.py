"""Counting mismatches by a packed scan, which compares 64 symbols at a step."""

from typing import Any

import numpy as np

from seqmine.compute.kernel import inline, kernel
from seqmine.compute.lanes import bit_count, bits, convert, first, load, load_first, lowest_bit, select, splat, store
from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats
from seqmine.data.spans import Runs, Spans
from seqmine.measures.comparer import Comparer, Estimates

_LANES = 64


class Mismatches(Comparer):
    def cost(self, query_length: Any, length: Any) -> Any:
        return 3 + 0.03 * length

    def grid(self, queries: Spans, spans: Spans, limits: Floats) -> Floats:
        out = np.empty((len(queries.starts), len(spans.starts)))
        _grid(queries, spans, out)
        return out

    def slide(self, query: Spans, runs: Runs, limit: float) -> Estimates:
        length, room = int(query.lengths[0]), int(runs.counts.sum())
        starts, counts, spare = np.empty(room, np.int64), np.empty(room), np.empty(_LANES, np.int32)
        symbols = query.values[query.starts[0] :][:length]
        found = _slide(symbols, self.comparison.data.values, runs, int(min(limit, length)), spare, starts, counts)
        return Estimates(starts, counts, counts).at(np.arange(found))


@kernel
def _grid(queries: Spans, spans: Spans, out: Array) -> None:
    for i in range(len(out)):
        query = queries.values[queries.starts[i] : queries.starts[i] + queries.lengths[i]]
        for j in range(out.shape[1]):
            out[i, j] = mismatches(query, spans.values, spans.starts[j])


@inline
def mismatches(query: Array, values: Array, start: int) -> int:
    count, whole = 0, len(query) // _LANES * _LANES
    for t in range(0, whole, _LANES):
        count += _differing(load(query, t, _LANES), load(values, start + t, _LANES))
    rest = len(query) - whole
    return int(
        count + _differing(load_first(query, whole, _LANES, rest), load_first(values, start + whole, _LANES, rest))
    )


@inline
def _differing(a: Any, b: Any) -> Any:
    # The two sides may have codes of different widths. Where both have bytes, the compiler compares those.
    return bit_count(bits(convert(a, np.int32) != convert(b, np.int32)))


@kernel
def _slide(query: Array, values: Array, runs: Runs, limit: int, spare: Array, starts: Array, counts: Array) -> int:
    """A window a lane. A group of windows is dropped once all have too many mismatches."""
    found = 0
    for run in range(len(runs.firsts)):
        for at in range(runs.firsts[run], runs.firsts[run] + runs.counts[run], _LANES):
            used = runs.firsts[run] + runs.counts[run] - at
            sums, alive = splat(np.int32(0), _LANES), bits(first(_LANES, used))
            for t in range(len(query)):
                symbols = convert(load_first(values, at + t, _LANES, used), np.int32)
                sums = select(symbols != query[t], sums + 1, sums)
                if t % 4 == 3 and not alive & bits(sums <= limit):
                    break
            alive &= bits(sums <= limit)
            store(spare, 0, sums)
            while alive:
                starts[found], counts[found] = at + lowest_bit(alive), spare[lowest_bit(alive)]
                alive &= alive - 1
                found += 1
    return found
