"""Filter, then refine (Agrawal, Faloutsos and Swami 1993): exact search through a `Tree`.

The distance between two points never exceeds that between their spans, so a group, leaf or point beyond the current
limit can be passed over. What is left is measured in full, by the same code as a scan uses. A full distance costs a
trip to memory, so only the candidates likely to tighten the limit get one at once. The others wait to the end, when
the limit has dismissed most of them.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import (
    Vector,
    bits,
    convert,
    fma,
    load,
    lowest,
    lowest_bit,
    magnitude,
    maximum,
    minimum,
    prefetch,
    splat,
    store,
)
from seqmine.compute.memory import Array, aligned
from seqmine.data.spans import Spans
from seqmine.measures.hits import OFFERED, Hits, offer, skipped, withdraw
from seqmine.measures.kernels.lockstep import rounding
from seqmine.retrieval.stocks import as_length, measured
from seqmine.retrieval.tree import FAN, FARTHEST, GRID, LEAF, MIDDLE, STEP, Tree
from seqmine.transforms.projecting import Projection, project
from seqmine.transforms.staging import LANES, fetch_ahead, has_gap, stage

GAVE_UP = -1
_WAITING = 2048
_NEAREST_GROUPS = 16
_TRIAL_STEPS, _SAMPLED_LEAVES = 3072, 16
_LOOSENESS = 1e-4
_MARGIN, _EXCESS, _REACH = range(3)
_REFINED, _WAITS = range(2)


class _Work(NamedTuple):
    """Scratch space for one query.

    Attributes:
        rows: The staged query, and a staged candidate.
        coefficients: The query's, in float64.
        point: The query as a point of the tree.
        floats: The `_MARGIN` for rounding; the usual `_EXCESS` of a squared distance over its bound; and the `_REACH`,
            beyond which a point cannot match. All are in the tree's units.
        counts: How many candidates have been `_REFINED`, and how many wait.
    """

    queries: Spans
    rows: Array
    spare: Array
    coefficients: Array
    point: Array
    group_bounds: Array
    leaf_bounds: Array
    point_bounds: Array
    waiting_bounds: Array
    waiting_entries: Array
    floats: Array
    counts: Array


def search_tree(tree: Tree, projection: Projection, stock: Any, queries: Spans, scan_cost: float, hits: Hits) -> Array:
    """Offer each query's matches, and return how many full distances it took.

    A query `GAVE_UP` if it has gaps, or if it looks like taking more than `scan_cost` nanoseconds for each point.
    """
    size = len(tree.centre)
    doubles = aligned(2 * size + LANES + projection.size + 3)
    work = _Work(
        queries=queries,
        rows=doubles[: 2 * size].reshape(2, size),
        spare=doubles[2 * size : 2 * size + LANES],
        coefficients=doubles[2 * size + LANES : -3],
        point=np.empty(projection.size, np.float32),
        group_bounds=np.empty(len(tree.group_boxes) * FAN, np.float32),
        leaf_bounds=np.empty(FAN, np.float32),
        point_bounds=np.empty(LEAF, np.float32),
        waiting_bounds=np.empty(_WAITING + LEAF, np.float32),
        waiting_entries=np.empty(_WAITING + LEAF, np.int64),
        floats=doubles[-3:],
        counts=np.empty(2, np.int64),
    )
    refined = np.empty(len(queries.starts), np.int64)
    _search_all(tree, projection.matrix, stock, scan_cost, work, hits, refined)
    return refined


@kernel
def _search_all(
    tree: Tree, matrix: Array, stock: Any, scan_cost: float, work: _Work, hits: Hits, refined: Array
) -> None:
    for query in range(len(refined)):
        refined[query], offered = GAVE_UP, hits.tally[OFFERED]
        stage(work.queries.values, stock.width, work.queries.starts[query], stock.length, stock.mode, work.rows[0])
        if has_gap(work.rows[0]):
            continue
        _locate(tree, matrix, stock.mode, work)
        if _search(tree, stock, query, scan_cost, work, hits):
            refined[query] = work.counts[_REFINED]
        else:
            withdraw(hits, query, offered)


@inline
def _locate(tree: Tree, matrix: Array, mode: int, work: _Work) -> None:
    query, unit = work.rows[0], tree.unit[0]
    project(query, tree.centre, matrix, work.spare, work.coefficients)
    for j in range(len(work.point)):
        work.point[j] = min(max(work.coefficients[j] * unit, -FARTHEST), FARTHEST)
    squares = 0.0
    for t in range(len(query)):
        squares += (query[t] - tree.centre[t]) ** 2
    # A point is off by some millionths of its distance from the centre, and a match is no further out than the query
    # plus the limit. `_LOOSENESS` covers the limit's part.
    work.floats[_MARGIN] = (np.sqrt(squares) * 1e-6 + rounding(mode, len(query)) + 1e-150) * unit + 1e-17
    work.floats[_EXCESS] = work.counts[_REFINED] = work.counts[_WAITS] = 0


@inline
def _search(tree: Tree, stock: Any, query: int, scan_cost: float, work: _Work, hits: Hits) -> bool:
    _set_reach(tree, as_length(stock, hits.limits[query]), work)
    bounds, leaves, visits = work.group_bounds, work.leaf_bounds, 0
    for run in range(len(tree.group_boxes)):
        store(bounds, run * FAN, _box_bounds(tree.group_boxes[run], work.point))
    # The nearest groups all but settle the limit, so the order of the rest hardly matters.
    for turn in range(-_NEAREST_GROUPS if hits.k else 0, len(bounds)):
        group = _least(bounds) if turn < 0 else turn
        if not bounds[group] <= work.floats[_REACH] ** 2:
            continue
        bounds[group] = np.nan
        reach = np.float32(work.floats[_REACH] ** 2)
        store(leaves, 0, _box_bounds(tree.leaf_boxes[group], work.point))
        inside = bits(load(leaves, 0, FAN) <= reach)
        _fetch_leaves(tree, group, inside)
        while inside:
            lane = _least(leaves) if turn < 0 else lowest_bit(inside)
            inside &= ~(1 << lane)
            if leaves[lane] <= work.floats[_REACH] ** 2:
                _visit(tree, stock, group * FAN + lane, query, work, hits)
            leaves[lane] = np.nan
            visits += 1
            full = work.counts[_WAITS] >= _WAITING
            if (full or visits == _TRIAL_STEPS // len(work.point)) and _sampled_cost(tree, work) > scan_cost:
                return False
            if full:
                _refine_waiting(tree, stock, query, work, hits)
    _refine_waiting(tree, stock, query, work, hits)
    return True


@inline
def _visit(tree: Tree, stock: Any, leaf: int, query: int, work: _Work, hits: Hits) -> None:
    candidates, bounds = _candidates(tree, leaf, work)[0], work.point_bounds
    while candidates:
        # Until there is a limit every point is a candidate, and the first to be measured should be the likeliest.
        lane = _least(bounds) if hits.k and work.counts[_REFINED] < hits.k else lowest_bit(candidates)
        candidates &= ~(1 << lane)
        entry, bound = tree.entries[leaf * LEAF + lane], max(np.sqrt(bounds[lane]) - tree.slack[leaf], 0)
        bounds[lane] = np.nan
        if entry < 0 or skipped(hits, query, entry):
            continue
        promising = bound**2 + work.floats[_EXCESS] < (as_length(stock, hits.limits[query]) * tree.unit[0]) ** 2
        # Past this many, promise has proved a poor guide. Once enough candidates wait, the search may give up.
        if hits.k and promising and work.counts[_REFINED] < 64 + 8 * hits.k:
            _fetch(stock, work, entry)
            excess = (as_length(stock, _refine(tree, stock, query, entry, work, hits)) * tree.unit[0]) ** 2 - bound**2
            work.floats[_EXCESS] += (excess - work.floats[_EXCESS]) / min(work.counts[_REFINED], 16)
        else:
            work.waiting_bounds[work.counts[_WAITS]], work.waiting_entries[work.counts[_WAITS]] = bound, entry
            work.counts[_WAITS] += 1


@helper
def _refine_waiting(tree: Tree, stock: Any, query: int, work: _Work, hits: Hits) -> None:
    bounds, entries, count = work.waiting_bounds, work.waiting_entries, 0
    for i in range(work.counts[_WAITS]):
        bounds[count], entries[count] = bounds[i], entries[i]
        count += bounds[i] <= work.floats[_REACH]
    for i in range(-3, count):
        if i + 3 < count:
            _fetch(stock, work, entries[i + 3])
        if i >= 0 and bounds[i] <= work.floats[_REACH]:
            _refine(tree, stock, query, entries[i], work, hits)
    work.counts[_WAITS] = 0


@helper
def _refine(tree: Tree, stock: Any, query: int, entry: int, work: _Work, hits: Hits) -> float:
    found = measured(stock, work.rows, work.queries, query, entry)
    offer(hits, query, entry, found)
    _set_reach(tree, as_length(stock, hits.limits[query]), work)
    work.counts[_REFINED] += 1
    return found


@inline
def _fetch(stock: Any, work: _Work, entry: int) -> None:
    fetch_ahead(stock.values, work.queries.width, entry * stock.stride, stock.length)


@inline
def _set_reach(tree: Tree, limit: float, work: _Work) -> None:
    work.floats[_REACH] = limit * tree.unit[0] * (1 + _LOOSENESS) + work.floats[_MARGIN]


@helper
def _sampled_cost(tree: Tree, work: _Work) -> float:
    """Roughly the nanoseconds that each point would take, judged by leaves from all over the tree."""
    cost = 0.0
    for sample in range(_SAMPLED_LEAVES):
        candidates, steps = _candidates(tree, (2 * sample + 1) * len(tree.codes) // (2 * _SAMPLED_LEAVES), work)
        cost += 1.5 * steps
        while candidates:
            candidates &= candidates - 1
            cost += 30 + 0.3 * work.queries.lengths[0] * work.queries.width
    return cost / (_SAMPLED_LEAVES * LEAF)


@inline
def _candidates(tree: Tree, leaf: int, work: _Work) -> tuple[int, int]:
    """A bit for each point within reach, and how many coefficients that took. `point_bounds` gets their squares."""
    box, lane, point, codes = tree.leaf_boxes[leaf >> 5], leaf & (FAN - 1), work.point, tree.codes[leaf]
    reach = np.float32((work.floats[_REACH] + tree.slack[leaf]) ** 2)
    sums, inside = splat(np.float32(0), LEAF), 0
    for begin in range(0, len(point), 8):
        for j in range(begin, min(begin + 8, len(point))):
            # A leaf that has lasted this long is of noisy data, and will be read to its end.
            if begin >= 32:
                prefetch(codes, (j + 64) * LEAF)
            steps = convert(load(codes, j * LEAF, LEAF), np.float32)
            differences = fma(steps, box[STEP, j, lane], box[MIDDLE, j, lane] - point[j])
            sums = fma(differences, differences, sums)
        inside = bits(sums <= reach)
        if not inside:
            return 0, begin + 8
    store(work.point_bounds, 0, sums)
    return inside, len(point)


@inline
def _box_bounds(boxes: Array, point: Array) -> Vector:
    """The squared distance from a point to each of 32 boxes, or less. Later coefficients are too spread to add much."""
    sums = splat(np.float32(0), FAN)
    for j in range(min(len(point), 12)):
        outside = fma(load(boxes[STEP], j * FAN, FAN), -GRID, magnitude(load(boxes[MIDDLE], j * FAN, FAN) - point[j]))
        outside = maximum(0, outside)
        sums = fma(outside, outside, sums)
    return sums


@inline
def _fetch_leaves(tree: Tree, group: int, lanes: int) -> None:
    size = tree.codes.shape[1]
    while lanes:
        for j in range(min(size, 8)):
            prefetch(tree.codes, ((group * FAN + lowest_bit(lanes)) * size + j) * LEAF)
        lanes &= lanes - 1


@helper
def _least(bounds: Array) -> int:
    """The place of the least bound that is not NaN, or 0 if they all are."""
    least = splat(np.float32(np.inf), FAN)
    for at in range(0, len(bounds), FAN):
        least = minimum(load(bounds, at, FAN), least)
    value = lowest(least)
    for at in range(0, len(bounds), FAN):
        lanes = bits(load(bounds, at, FAN) == value)
        if lanes:
            return int(at + lowest_bit(lanes))
    return 0
