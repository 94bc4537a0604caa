"""The best places of a query in a text, where a match may be longer or shorter than the query.

Each position offers the best match that ends there. Matches are then chosen best first, and none shares more than half
of itself, or of the other, with a better one. Ties go to the length nearest the query's, and then to the earlier.
"""

from threading import Lock

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.sorting import order_by
from seqmine.data.ragged import Integers, part_of, positions_in
from seqmine.data.sequences import Sequences, frozen
from seqmine.data.spans import Spans, part
from seqmine.measures.comparer import Comparer, Occurrences
from seqmine.retrieval.collecting import Goal
from seqmine.retrieval.spreading import conflict, pick_apart, witnesses

_PIECE, _BLOCK = 2048, 1 << 18


def best_occurrences(comparer: Comparer, query: Spans, longest: int, goal: Goal) -> Occurrences:
    """The matches of one query, which are at most `longest`. The goal's skip is the query's own stretch."""
    search = _Search(comparer, query, longest, goal)
    pool = search.pruned(search.everywhere())
    chosen = search.choice(pool)
    if not comparer.has_tails:
        return chosen
    # A strong match can pay for a long gap, so its tail is the best match for some way past its end, and hides any
    # weaker one there. That text is searched afresh. Each round settles at least one more match, from the best down.
    own = Occurrences.of(goal.skips[:, 0], goal.skips[:, 1], np.array([-np.inf]))
    own = own.at(own.starts < own.ends)
    pool = widened = Occurrences.joined([pool, search.after(own, own.ends + longest)])
    chosen = search.choice(pool)
    while True:
        widened = Occurrences.joined([pool, search.after(chosen, _furthest_across(widened, chosen.ends))])
        before, chosen = chosen, search.choice(widened)
        if all(map(np.array_equal, before, chosen)):
            return chosen


class _Search:
    def __init__(self, comparer: Comparer, query: Spans, longest: int, goal: Goal) -> None:
        self._comparer, self._query, self._longest, self._goal = comparer, query, longest, goal
        self._data, self._limit = comparer.comparison.data, float(goal.limits[0])

    def everywhere(self) -> Occurrences:
        pieces, lanes = _pieces(self._data, self._longest), self._comparer.lanes
        parts, lock = [Occurrences.joined([])], Lock()

        def work(block: slice) -> None:
            found = self._located(part(pieces, block))
            with lock:
                parts.append(found.at(found.ends.argsort(kind="stable")))
                if not self._goal.k:
                    self._goal.check_room(sum(len(one.ends) for one in parts) // (4 * self._longest))
                elif 4 * sum(len(one.ends) for one in parts[1:]) > len(parts[0].ends):
                    parts[:] = [self.pruned(Occurrences.joined(parts))]

        if count := len(pieces.starts):
            size = max(_BLOCK // int(pieces.lengths.mean()) // lanes, 1) * lanes
            run_blocks(work, [slice(0, lanes), *slices(lanes, count, size)], "Locating")
        return Occurrences.joined(parts)

    def after(self, matches: Occurrences, stops: Integers) -> Occurrences:
        """The weaker matches that lie wholly between each match's end and its stop."""
        stops = np.minimum(stops, self._data.offsets[part_of(self._data.offsets, matches.starts) + 1])
        parts = []
        # Each piece's matches are held to its own match's distance, so pieces go together only where that is equal.
        for distance in np.unique(matches.distances[stops > matches.ends]):
            which = (matches.distances == distance) & (stops > matches.ends)
            starts = frozen(matches.ends[which])
            found = self._located(Spans(self._data.values, 1, starts, frozen(stops[which] - starts), starts))
            parts.append(found.at(found.distances > distance))
        return Occurrences.joined(parts)

    def _located(self, pieces: Spans) -> Occurrences:
        found, (start, end) = self._comparer.locate(self._query, pieces, self._limit), self._goal.skips[0]
        return found.at(~conflict(found.starts, found.ends, start, end)) if start < end else found

    def _misfit(self, found: Occurrences) -> Integers:
        return np.abs(found.ends - found.starts - self._query.lengths[0])

    def pruned(self, pool: Occurrences) -> Occurrences:
        """Drop what comes after the k-th witness in the order of choosing, and tighten the limit to that."""
        k, misfit = self._goal.k, self._misfit(pool)
        if not k or len(chosen := witnesses(pool.ends, pool.distances, 2 * self._longest, k)) < k:
            return pool
        distance, worst, last = max(zip(pool.distances[chosen], misfit[chosen], pool.starts[chosen], strict=True))
        self._limit = min(self._limit, distance)
        no_later = (misfit < worst) | ((misfit == worst) & (pool.starts <= last))
        return pool.at((pool.distances < distance) | ((pool.distances == distance) & no_later))

    def choice(self, pool: Occurrences) -> Occurrences:
        pool = pool.at(pool.ends.argsort(kind="stable"))
        order = order_by(pool.distances, self._misfit(pool), pool.starts, pool.ends, pool.reverse)
        return pool.at(pick_apart(pool.starts, pool.ends, order, self._goal.k))


def _furthest_across(pool: Occurrences, positions: Integers) -> Integers:
    """For each position, the last end of a candidate that starts before it."""
    order = pool.starts.argsort()
    return np.append(0, np.maximum.accumulate(pool.ends[order]))[pool.starts[order].searchsorted(positions)]


def _pieces(data: Sequences, longest: int) -> Spans:
    """The text in pieces, longest first, each with enough before its own part for any match that ends there."""
    size = max(min(_PIECE, int(data.offsets[-1]) // 32), 4 * longest)
    counts = -(-data.lengths // size)
    rows = np.arange(len(data)).repeat(counts)
    own = data.offsets[rows] + positions_in(counts) * size
    starts = np.maximum(own - longest, data.offsets[rows])
    lengths = np.minimum(own + size, data.offsets[rows + 1]) - starts
    return part(Spans(data.values, 1, starts, lengths, frozen(own)), np.argsort(-lengths, kind="stable"))
