"""The best places of a query inside long sequences, chosen greedily so that none mostly repeats a better one.

Two windows conflict if they share more than half their length: if their starts are less than a *zone* apart.
"""

from dataclasses import replace
from threading import Lock

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.progress import Task
from seqmine.data.ragged import Integers, offsets_of, part_of
from seqmine.data.spans import Runs, Spans, all_windows, part, whole
from seqmine.measures.comparer import Comparer, Estimates, Occurrences
from seqmine.measures.measure import Measure
from seqmine.retrieval.collecting import Collector, Goal, Matches
from seqmine.retrieval.indexing import TransformIndex
from seqmine.retrieval.nearest import Found, index_for
from seqmine.retrieval.occurrences import best_occurrences
from seqmine.retrieval.scanning import scan
from seqmine.retrieval.spreading import spread_out, witnesses
from seqmine.retrieval.tiling import LONGEST_BLOCK
from seqmine.retrieval.tree_search import GAVE_UP

_FIRST_BLOCK, _LARGEST_BLOCK = 1 << 13, 1 << 19
_SCOUTED = 60
# The nanoseconds that a scan takes for each value of each window, on data that an index would struggle with.
_SCAN_STEP = {"numbers": 0.02, "symbols": 0.005}

_Outcome = tuple[Occurrences, str, int, int]


def zone_of(length: int) -> int:
    return (length + 1) // 2


def own_zone(own: Integers) -> Integers:
    """The range of starts at which a window conflicts with a query's own stretch, given as its start and end."""
    zone = zone_of(own[1] - own[0])
    return np.array([own[0] - zone + 1, own[0] + zone]) if zone else own


def best_places(
    measure: Measure, comparer: Comparer, goal: Goal, given: TransformIndex | None
) -> tuple[Found, Occurrences]:
    """The matches of each query, whose entries are flat starts. The goal's skips are the queries' own stretches."""
    queries, outcomes, room = whole(comparer.comparison.queries), [], 0
    count, length = len(queries.starts), int(queries.lengths[0])
    with Task("Searching", count) as task:
        index = index_for(measure, comparer, given, int((queries.lengths == length).sum()), length)
        for one in slices(0, count, 1):
            task.step(1)
            outcomes.append(
                _places(
                    comparer, part(queries, one), replace(goal, limits=goal.limits[one], skips=goal.skips[one]), index
                )
            )
            goal.check_room(room := room + len(outcomes[-1][0].starts))
    parts, methods, compared, incomparable = zip(*outcomes, strict=True)
    places = Occurrences.joined(parts)
    matches = Matches(np.arange(count).repeat([len(one.starts) for one in parts]), places.starts, places.distances)
    return Found(matches, "index" if "index" in methods else "scan", sum(compared), sum(incomparable)), places


def _places(comparer: Comparer, query: Spans, goal: Goal, index: TransformIndex | None) -> _Outcome:
    if longest := comparer.longest_match(query):
        return best_occurrences(comparer, query, longest, goal), "scan", int(comparer.comparison.data.offsets[-1]), 0
    goal = replace(goal, skips=own_zone(goal.skips[0])[None])
    found = _through_index(comparer, query, goal, index) if index and index.window == query.lengths[0] else None
    return found or _by_scan(comparer, query, goal)


def _through_index(comparer: Comparer, query: Spans, goal: Goal, index: TransformIndex) -> _Outcome | None:
    """The greedy choice among the nearest windows begins the choice among all, so ask for more until it is enough."""
    slots, length = len(index.tree.entries), int(query.lengths[0])
    query, wanted = query._replace(entries=query.entries - query.entries), goal.k * min(zone_of(length), 16)
    if len(index.tree.loose) > slots // 8:
        return None
    scan_cost = _SCAN_STEP[index.data.kind] * (50 + length * query.width)
    while True:
        collector = Collector(replace(goal, k=min(wanted, slots), max_matches=slots))
        if (refined := int(index.search(query, collector, scan_cost)[0])) == GAVE_UP:
            return None
        scan(comparer, query, index.spans(index.tree.loose), collector)
        _, starts, distances = collector.matches()
        chosen = spread_out(starts, distances, zone_of(length), goal.k)
        if not goal.k or len(chosen) == goal.k or len(starts) < wanted:
            found = Occurrences.of(starts[chosen], starts[chosen] + length, distances[chosen])
            return found, "index", refined + len(index.tree.loose), collector.incomparable
        wanted *= 4


def _by_scan(comparer: Comparer, query: Spans, goal: Goal) -> _Outcome:
    length, pool = int(query.lengths[0]), _Pool(comparer, query, goal)
    runs = _without(all_windows(comparer.comparison.data, length), *goal.skips[0])
    with Task("Searching", 10) as task:
        if goal.k and runs.counts.sum() > _FIRST_BLOCK and (scout := comparer.scout()):
            task.step(1)
            pool.seed(
                _by_scan(scout, query, replace(goal, k=_SCOUTED + 4 * goal.k, limits=np.array([np.inf])))[0].starts
            )
        task.step(9, done=1)
        blocks = _blocks(runs, length, comparer.slide_cost(length), limited=pool.limit < np.inf)
        run_blocks(lambda block: pool.add(comparer.slide(query, block, pool.limit)), blocks, "Searching")
    best = pool.best()
    return (
        Occurrences.of(best.starts, best.starts + length, best.low),
        "scan",
        int(runs.counts.sum()),
        pool.incomparable,
    )


class _Pool:
    """The windows that may yet be chosen, and the limit that they put on the rest."""

    def __init__(self, comparer: Comparer, query: Spans, goal: Goal) -> None:
        self._comparer, self._query, self._goal = comparer, query, goal
        self._zone = zone_of(int(query.lengths[0]))
        self.limit, self.incomparable = float(goal.limits[0]), 0
        self._parts = [Estimates(np.empty(0, np.int64), np.empty(0), np.empty(0))]
        self._lock, self._certain = Lock(), 0

    def seed(self, starts: Integers) -> None:
        """Set a limit from the neighbourhoods of some likely windows."""
        data, length = self._comparer.comparison.data, int(self._query.lengths[0])
        rows = part_of(data.offsets, starts)[:, None]
        nearby = (starts[:, None] + np.arange(-3, 4) * (length // 32 + 1)).clip(
            data.offsets[rows], data.offsets[rows + 1] - length
        )
        starts = np.unique(nearby[(nearby < self._goal.skips[0, 0]) | (nearby >= self._goal.skips[0, 1])])
        distances = np.nan_to_num(self._comparer.at(self._query, starts), nan=np.inf, posinf=np.inf)
        if len(chosen := witnesses(starts, distances, 2 * self._zone - 1, self._goal.k)) == self._goal.k:
            self.limit = min(self.limit, float(distances[chosen[-1]]))

    def add(self, found: Estimates) -> None:
        if not len(found.starts):
            return
        comparable = ~np.isnan(found.low)
        with self._lock:
            self.incomparable += len(comparable) - int(comparable.sum())
            self._parts.append(found.at(comparable))
            if not self._goal.k:
                self._certain += int((found.high <= self.limit).sum())
                self._goal.check_room(self._certain // (2 * self._zone - 1))
            # Pruning only when the pool has grown by a share of itself keeps the total work near linear.
            elif 4 * sum(len(part.starts) for part in self._parts[1:]) >= len(self._parts[0].starts):
                self._parts = [self._pruned()]

    def _pruned(self) -> Estimates:
        starts, low, high = pool = Estimates(*map(np.concatenate, zip(*self._parts, strict=True)))
        if not self._goal.k or len(chosen := witnesses(starts, high, 2 * self._zone - 1, self._goal.k)) < self._goal.k:
            return pool
        # Measured exactly, the witnesses also dismiss later windows that can at best tie with them.
        self._measure(pool, chosen)
        limit, last = max(zip(high[chosen].tolist(), starts[chosen].tolist(), strict=True))
        self.limit = min(self.limit, limit)
        return pool.at((low < limit) | ((low == limit) & (starts <= last)))

    def best(self) -> Estimates:
        """Choose by the low estimates and measure the choice, until all that is chosen has been measured."""
        pool, ahead = self._pruned(), 1
        while True:
            pool = pool.at(pool.low <= self._goal.limits[0])
            picks = spread_out(pool.starts, pool.low, self._zone, self._goal.k * ahead)
            if (pool.low == pool.high)[chosen := picks[: self._goal.k or None]].all():
                return pool.at(chosen)
            self._measure(pool, picks)
            # Whatever might still beat the pick beside it would be the next to be chosen.
            picks = picks[pool.starts[picks].argsort()]
            nearest = picks[((pool.starts[picks][1:] + pool.starts[picks][:-1]) // 2).searchsorted(pool.starts)]
            beside = np.abs(pool.starts - pool.starts[nearest]) < self._zone
            self._measure(pool, np.flatnonzero(beside & (pool.low < pool.high[nearest])))
            ahead *= 4

    def _measure(self, pool: Estimates, which: Integers) -> None:
        which, length = which[pool.low[which] < pool.high[which]], int(self._query.lengths[0])
        with Task("Measuring", len(which)) as task:
            for some in slices(0, len(which), int(LONGEST_BLOCK / np.max(self._comparer.cost(length, length))) + 1):
                task.step(some.stop - some.start)
                pool.low[which[some]] = pool.high[which[some]] = self._comparer.at(
                    self._query, pool.starts[which[some]]
                )


def _without(runs: Runs, start: int, end: int) -> Runs:
    """Leave out the windows that start in a range."""
    if start >= end:
        return runs
    ends = runs.firsts + runs.counts
    firsts = np.concatenate([runs.firsts, np.maximum(runs.firsts, end)])
    counts = np.concatenate([np.minimum(ends, start), ends]) - firsts
    return Runs(firsts[counts > 0], counts[counts > 0])


def _blocks(runs: Runs, length: int, cost: float, limited: bool) -> list[Runs]:
    """Cut runs into blocks. Unless already `limited` they start small, so that few windows are seen without a limit."""
    offsets, blocks, done = offsets_of(runs.counts), [], 0
    largest = min(max(int(offsets[-1]) // 12, 8 * _FIRST_BLOCK), _LARGEST_BLOCK)
    largest = int(min(max(LONGEST_BLOCK / cost, 32), max(largest, 8 * length)))
    while done < offsets[-1]:
        size = largest if limited else max(min(_FIRST_BLOCK, largest // 8), 4 * length, done)
        end = min(done + min(size, largest), int(offsets[-1]))
        first, last = part_of(offsets, [done, end - 1])
        edges = offsets[first : last + 2].clip(done, end)
        blocks.append(Runs(runs.firsts[first : last + 1] + edges[:-1] - offsets[first : last + 1], np.diff(edges)))
        done = end
    return blocks
