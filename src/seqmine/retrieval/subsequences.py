"""The best places of a query inside long sequences, chosen greedily so that none mostly repeats a better one.

Two windows conflict if they share more than half their length: if their starts are less than a *zone* apart.
"""

from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np

from seqmine.compute.blocks import run_blocks
from seqmine.compute.kernel import kernel
from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.compute.sorting import order_by
from seqmine.data.ragged import Floats, Integers, offsets_of, part_of
from seqmine.data.spans import Runs, Spans, all_windows, part, whole
from seqmine.measures.comparer import Comparer, Estimates
from seqmine.measures.measure import Measure
from seqmine.retrieval.collecting import Collector, Goal, Matches
from seqmine.retrieval.indexing import TransformIndex
from seqmine.retrieval.nearest import Found, index_for
from seqmine.retrieval.scanning import LONGEST_BLOCK, scan
from seqmine.retrieval.tree_search import GAVE_UP

_FIRST_BLOCK, _LARGEST_BLOCK = 1 << 13, 1 << 19
# Nanoseconds for each value of each window, on data that an index would struggle with.
_SCAN_STEP = 0.02


def zone_of(length: Any) -> Any:
    return (length + 1) // 2


def best_windows(measure: Measure, comparer: Comparer, goal: Goal, given: TransformIndex | None) -> Found:
    """The matches of each query. Their entries, like the goal's skips, are flat starts."""
    queries, parts, room = whole(comparer.comparison.queries), [], 0
    count, length = len(queries.starts), int(queries.lengths[0])
    with Task("Searching", count) as task:
        index = index_for(measure, comparer, given, int((queries.lengths == length).sum()), length)
        for number in range(count):
            task.step(1)
            query, one = part(queries, slice(number, number + 1)), slice(number, number + 1)
            own = replace(goal, limits=goal.limits[one], skips=goal.skips[one])
            usable = index if index is not None and index.window == query.lengths[0] else None
            found = (usable and _through_index(comparer, query, own, usable)) or _by_scan(comparer, query, own)
            parts.append(found._replace(matches=found.matches._replace(queries=found.matches.queries + number)))
            goal.check_room(room := room + len(found.matches.entries))
    matches, methods, compared, incomparable = zip(*parts, strict=True)
    joined = Matches(*map(np.concatenate, zip(*matches, strict=True)))
    return Found(joined, "index" if "index" in methods else "scan", sum(compared), sum(incomparable))


def _through_index(comparer: Comparer, query: Spans, goal: Goal, index: TransformIndex) -> Found | None:
    """The greedy choice among the nearest windows begins the choice among all, so ask for more until it is enough."""
    slots, zone = len(index.tree.entries), zone_of(int(query.lengths[0]))
    query, wanted = query._replace(entries=query.entries - query.entries), goal.k * min(zone, 16)
    if len(index.tree.loose) > slots // 8:
        return None
    while True:
        collector = Collector(replace(goal, k=min(wanted, slots), max_matches=slots))
        if (
            refined := int(
                index.search(query, collector, scan_cost=1 + _SCAN_STEP * int(query.lengths[0]) * query.width)[0]
            )
        ) == GAVE_UP:
            return None
        if len(index.tree.loose):
            scan(comparer, query, index.spans(index.tree.loose), collector)
        _, starts, distances = collector.matches()
        matches = _choose(starts, distances, zone, goal.k)
        if not goal.k or len(matches.entries) == goal.k or len(starts) < wanted:
            return Found(matches, "index", refined + len(index.tree.loose), collector.incomparable)
        wanted *= 4


def _by_scan(comparer: Comparer, query: Spans, goal: Goal) -> Found:
    length = int(query.lengths[0])
    runs = _without(all_windows(comparer.comparison.data, length), *goal.skips[0])
    pool = _Pool(goal.k, float(goal.limits[0]), zone_of(length))
    largest = int(min(max(LONGEST_BLOCK / comparer.slide_cost(length), 1), max(_LARGEST_BLOCK, 8 * length)))
    run_blocks(
        lambda block: pool.add(comparer.slide(query, block, pool.limit)), _blocks(runs, length, largest), "Sliding"
    )
    starts, low, high = pool.merged()

    def measure(which: Array) -> None:
        places = which[low[which] < high[which]]
        step = int(LONGEST_BLOCK / comparer.cost(length, length)) + 1
        blocks = [places[at : at + step] for at in range(0, len(places), step)]
        for block, exact in zip(
            blocks, run_blocks(lambda b: comparer.at(query, starts[b]), blocks, "Measuring"), strict=True
        ):
            low[block] = high[block] = exact

    # A range that touches no other already has its place in the order, and is measured only if it is chosen.
    measure(np.flatnonzero(_overlapping(low, high) | (high > goal.limits[0])))
    within = np.flatnonzero(low <= goal.limits[0])
    chosen = within[_spread_out(starts[within], low[within], pool.zone, goal.k)]
    measure(chosen)
    return Found(
        Matches(np.zeros_like(chosen), starts[chosen], low[chosen]), "scan", int(runs.counts.sum()), pool.incomparable
    )


class _Pool:
    """The windows that may yet be chosen, and the limit that they put on the rest."""

    def __init__(self, k: int, limit: float, zone: int) -> None:
        self.k, self.limit, self.zone = k, limit, zone
        self.incomparable = 0
        self._parts = [Estimates(np.empty(0, np.int64), np.empty(0), np.empty(0))]
        self._lock = Lock()

    def add(self, found: Estimates) -> None:
        if not len(found.starts):
            return
        comparable = ~np.isnan(found.low)
        with self._lock:
            self.incomparable += len(comparable) - int(comparable.sum())
            self._parts.append(found.at(comparable))
            # Pruning only when the pool has grown by a share of itself keeps the total work near linear.
            if self.k and 4 * sum(len(part.starts) for part in self._parts[1:]) >= len(self._parts[0].starts):
                self._parts = [self.merged()]

    def merged(self) -> Estimates:
        starts, low, high = map(np.concatenate, zip(*self._parts, strict=True))
        # No window conflicts with two that are this far apart. Each of them is therefore either chosen, or loses to a
        # better one of its own, and the k-th of them is no better than the k-th choice. Any such set will do, so only
        # the dips are sorted.
        dips = np.flatnonzero((high <= np.roll(high, 1)) & (high <= np.roll(high, -1)) | (len(high) < 5000))
        if self.k and len(witnesses := _spread_out(starts[dips], high[dips], 2 * self.zone - 1, self.k)) == self.k:
            last = dips[witnesses[-1]]
            self.limit = min(self.limit, high[last])
            kept = (low < high[last]) | ((low == high[last]) & (starts <= starts[last]))
            return Estimates(starts, low, high).at(kept)
        return Estimates(starts, low, high)


def _overlapping(low: Floats, high: Floats) -> Array:
    """Which ranges touch another."""
    order, touches = low.argsort(), np.zeros(len(low), bool)
    joined = low[order[1:]] <= np.maximum.accumulate(high[order[:-1]])
    touches[order[1:][joined]] = touches[order[:-1][joined]] = True
    return touches


def _choose(starts: Integers, distances: Floats, zone: int, k: int) -> Matches:
    chosen = _spread_out(starts, distances, zone, k)
    return Matches(np.zeros_like(chosen), starts[chosen], distances[chosen])


def _spread_out(starts: Integers, distances: Floats, zone: int, k: int) -> Integers:
    """Pick up to `k` (or with 0, all) by distance and then start, each at least `zone` from those before it."""
    by_start = starts.argsort(kind="stable")
    order = order_by(distances[by_start], starts[by_start])
    count = _pick(starts[by_start], order, zone, k or len(order), np.ones(len(order), np.bool_))
    return np.asarray(by_start[order[:count]])


@kernel
def _pick(starts: Array, order: Array, zone: int, k: int, free: Array) -> int:
    """Move the picks to the front of `order`, and count them. `starts` is sorted."""
    count = 0
    for turn in range(len(order)):
        pick = order[turn]
        if count < k and free[pick]:
            order[count] = pick
            count += 1
            for direction in (-1, 1):
                other = pick + direction
                while 0 <= other < len(starts) and abs(starts[other] - starts[pick]) < zone:
                    free[other] = False
                    other += direction
    return count


def _without(runs: Runs, start: int, end: int) -> Runs:
    """Leave out the windows that start in a range."""
    if start >= end:
        return runs
    ends = runs.firsts + runs.counts
    firsts = np.concatenate([runs.firsts, np.maximum(runs.firsts, end)])
    counts = np.concatenate([np.minimum(ends, start), ends]) - firsts
    return Runs(firsts[counts > 0], counts[counts > 0])


def _blocks(runs: Runs, length: int, largest: int) -> list[Runs]:
    """Cut runs into blocks that start small, so that few windows are seen before there is a limit."""
    offsets, blocks, done = offsets_of(runs.counts), [], 0
    while done < offsets[-1]:
        end = min(done + min(max(_FIRST_BLOCK, 4 * length, done), largest), int(offsets[-1]))
        first, last = part_of(offsets, [done, end - 1])
        edges = offsets[first : last + 2].clip(done, end)
        blocks.append(Runs(runs.firsts[first : last + 1] + edges[:-1] - offsets[first : last + 1], np.diff(edges)))
        done = end
    return blocks
