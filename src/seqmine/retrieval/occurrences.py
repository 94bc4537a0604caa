"""The best places of a query in a text, where a match may be longer or shorter than the query.

Each position offers the best match that ends there. Matches are then chosen best first, and none shares more than half
of itself, or of the other, with a better one. Ties go to the length nearest the query's, and then to the earlier.
"""

from threading import Lock

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import inline, kernel
from seqmine.compute.memory import Array
from seqmine.compute.sorting import order_by
from seqmine.data.ragged import ranges
from seqmine.data.sequences import Sequences, frozen
from seqmine.data.spans import Spans, part
from seqmine.measures.comparer import Comparer, Occurrences
from seqmine.retrieval.collecting import Goal
from seqmine.retrieval.spreading import witnesses

_PIECE, _BLOCK = 2048, 1 << 18


def best_occurrences(comparer: Comparer, query: Spans, longest: int, goal: Goal) -> Occurrences:
    """The matches of one query, which are at most `longest`. The goal's skip is the query's own stretch."""
    pieces, length = _pieces(comparer.comparison.data, longest), int(query.lengths[0])
    parts = [Occurrences.joined([])]
    limit, lock = float(goal.limits[0]), Lock()

    def work(block: slice) -> None:
        nonlocal limit
        found = comparer.locate(query, part(pieces, block), limit)
        if goal.skips[0, 0] < goal.skips[0, 1]:
            found = found.at(~_conflict(found.starts, found.ends, *goal.skips[0]))
        with lock:
            parts.append(found.at(found.ends.argsort(kind="stable")))
            if not goal.k:
                goal.check_room(sum(len(one.ends) for one in parts) // (4 * longest))
            elif 4 * sum(len(one.ends) for one in parts[1:]) > len(parts[0].ends):
                pool = Occurrences.joined(parts)
                if len(chosen := witnesses(pool.ends, pool.distances, 2 * longest, goal.k)) == goal.k:
                    limit = min(limit, pool.distances[chosen[-1]])
                parts[:] = [pool.at(pool.distances <= limit)]

    if len(pieces.starts):
        size = max(_BLOCK // int(pieces.lengths.mean()) // comparer.lanes, 1) * comparer.lanes
        run_blocks(work, [slice(0, comparer.lanes), *slices(comparer.lanes, len(pieces.starts), size)], "Locating")
    pool = Occurrences.joined(parts)
    pool = pool.at(order_by(pool.ends, pool.reverse))
    order = order_by(pool.distances, np.abs(pool.ends - pool.starts - length), pool.starts, pool.ends, pool.reverse)
    reach = int((pool.ends - pool.starts).max(initial=0))
    count = _pick(pool.starts, pool.ends, order, reach, goal.k or len(order), np.ones(len(order), np.bool_))
    return pool.at(order[:count])


def _pieces(data: Sequences, longest: int) -> Spans:
    """The text in pieces, longest first, each with enough before its own part for any match that ends there."""
    size = max(min(_PIECE, int(data.offsets[-1]) // 32), 4 * longest)
    counts = -(-data.lengths // size)
    rows = np.arange(len(data)).repeat(counts)
    own = data.offsets[rows] + ranges(np.zeros_like(counts), counts) * size
    starts = np.maximum(own - longest, data.offsets[rows])
    lengths = np.minimum(own + size, data.offsets[rows + 1]) - starts
    return part(Spans(data.values, 1, starts, lengths, frozen(own)), np.argsort(-lengths, kind="stable"))


@inline
def _conflict(start: Array, end: Array, other_start: int, other_end: int) -> Array:
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    return 2 * shared > np.minimum(end - start, other_end - other_start)


@kernel
def _pick(starts: Array, ends: Array, order: Array, reach: int, k: int, free: Array) -> int:
    """Move the picks to the front of `order`, and count them. `ends` is sorted."""
    count = 0
    for turn in range(len(order)):
        pick = order[turn]
        if count < k and free[pick]:
            order[count] = pick
            count += 1
            for direction in (-1, 1):
                other = pick + direction
                while 0 <= other < len(ends) and starts[pick] < ends[other] < ends[pick] + reach:
                    free[other] &= not _conflict(starts[other], ends[other], starts[pick], ends[pick])
                    other += direction
    return count
