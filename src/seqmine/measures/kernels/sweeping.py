"""One query against 32 targets at once, a target a lane (Rognes 2011).

A table is serial within itself, but tables are independent, so every lane does useful work at every step. The sweep
goes a column at a time, and a lane's answer is taken as its target ends. It costs O(m) memory, beside the targets.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import Vector, bits, convert, highest, load, lowest, minimum, select, store
from seqmine.compute.memory import Array, aligned
from seqmine.data.spans import Spans
from seqmine.measures.kernels.prices import least_price, open_column, price_in_column
from seqmine.measures.kernels.recurrences import LANES, Ends, cell, edge, edge_offer, has_gap_states, is_banded

_LENGTH, _ABOVE, _BELOW = range(3)


class Room(NamedTuple):
    """Scratch space for a sweep.

    Attributes:
        columns: The packed targets: elements by channels by lanes.
        values: The last column of the tables, a vector for each query element.
        offers: What those cells offer to the right, if that differs.
        ahead: For each column, the least that those after it will cost.
        facts: For each lane, its target's `_LENGTH`, and how far its band reaches `_ABOVE` and `_BELOW` the diagonal.
    """

    columns: Array
    values: Array
    offers: Array
    profile: Array
    zeros: Array
    facts: Array
    ahead: Array


def room_for(queries: Spans, longest: int, dtype: Any) -> Room:
    packed = np.float64 if queries.values.dtype.kind == "f" else np.int32
    values, offers, profile = aligned((3, int(queries.lengths.max()) + 1, LANES), dtype)
    columns = aligned((longest, queries.width, LANES), packed)
    return Room(
        columns,
        values,
        offers,
        profile,
        aligned(LANES, dtype),
        aligned((3, LANES), np.int32),
        aligned((longest, LANES), dtype),
    )


class Tasks(NamedTuple):
    """Task `t` is query `queries[t]` against the targets `groups[group_of[t]]`, which are padded with -1.

    Its costs go to row `slots[t]` of the output. The `radii` are those of each query and each target, and a pair's
    band has the greater of its two. `envelopes` has one for each query (see `least_price`), or none.
    """

    queries: Array
    group_of: Array
    slots: Array
    groups: Array
    query_radii: Array
    target_radii: Array
    envelopes: Array


@kernel
def sweep_all(
    rule: Any,
    ends: Ends,
    prices: Any,
    queries: Spans,
    targets: Spans,
    tasks: Tasks,
    limits: Array,
    room: Room,
    out: Array,
) -> None:
    """Fill `out`, slots by lanes. No span may be empty. A cost above its query's limit may be given as infinity."""
    for task in range(len(out)):
        group, q = tasks.groups[tasks.group_of[task]], tasks.queries[task]
        if task == 0 or tasks.group_of[task] != tasks.group_of[task - 1]:
            pack(targets, group, room.columns)
        length = queries.lengths[q]
        for lane in range(LANES):
            target = group[lane] if group[lane] >= 0 else group[0]
            radius, excess = max(tasks.query_radii[q], tasks.target_radii[target]), targets.lengths[target] - length
            room.facts[_LENGTH, lane] = targets.lengths[target]
            room.facts[_ABOVE, lane], room.facts[_BELOW, lane] = radius + max(excess, 0), radius + max(-excess, 0)
            out[tasks.slots[task], lane] = np.inf
        query = queries.values[queries.starts[q] * queries.width : (queries.starts[q] + length) * queries.width]
        if is_banded(rule) and len(tasks.envelopes):
            _look_ahead(prices, tasks.envelopes[q], length, room)
        _sweep(rule, ends, prices, query, length, limits[q], room, out[tasks.slots[task]])


@helper
def pack(targets: Spans, group: Array, columns: Array) -> None:
    """Lay a group's targets side by side. A spare lane repeats the first, and one past its end keeps what it held."""
    for lane in range(LANES):
        target = group[lane] if group[lane] >= 0 else group[0]
        source = targets.values[targets.starts[target] * targets.width :]
        for at in range(targets.lengths[target] * targets.width):
            columns.flat[at * LANES + lane] = source[np.uint64(at)]


@inline
def _look_ahead(prices: Any, envelope: Array, length: int, room: Room) -> None:
    sums = zero = load(room.zeros, 0, LANES)
    for j in range(length - 1, -1, -1):
        store(room.ahead, j * LANES, sums)
        sums += least_price(prices, envelope, j, room.columns[j], zero)


@helper
def open_tables(rule: Any, ends: Ends, length: int, room: Room) -> None:
    zero = load(room.zeros, 0, LANES)
    for i in range(length):
        store(room.values, i * LANES, zero + edge(rule, i + 1, ends.free_query))
        if has_gap_states(rule):
            store(room.offers, i * LANES, zero + edge_offer(rule, i + 1, ends.free_query))


@inline
def _sweep(rule: Any, ends: Ends, prices: Any, query: Array, length: int, limit: float, room: Room, out: Array) -> None:
    open_tables(rule, ends, length, room)
    zero, lengths = load(room.zeros, 0, LANES), load(room.facts, _LENGTH * LANES, LANES)
    reach_above, reach_below = load(room.facts, _ABOVE * LANES, LANES), load(room.facts, _BELOW * LANES, LANES)
    most_above, least_above = highest(reach_above), lowest(reach_above)
    most_below, least_below = highest(reach_below), lowest(reach_below)
    best = zero + edge(rule, length, ends.free_query)
    for j in range(highest(lengths)):
        column, first, end = room.columns[j], max(j - most_above, 0), min(j + most_below + 1, length)
        open_column(prices, query, column, room.profile)
        diagonal = load(room.values, (first - 1) * LANES, LANES) if first else zero + edge(rule, j, ends.free_target)
        above, value, peak = zero + edge_offer(rule, j + 1, ends.free_target), zero, zero
        for i in range(first, end):
            price = price_in_column(prices, query, i, column, room.profile, zero)
            if is_banded(rule) and not j - least_above <= i <= j + least_below:
                price = select((reach_above >= j - i) & (reach_below >= i - j), price, np.inf)
            before = load(room.values, i * LANES, LANES)
            left = load(room.offers, i * LANES, LANES) if has_gap_states(rule) else before
            value, above, right, _, _, _ = cell(rule, price, diagonal, above, left, zero)
            store(room.values, i * LANES, value)
            if has_gap_states(rule):
                store(room.offers, i * LANES, right)
                peak = minimum(peak, value)
            diagonal = before
        best = minimum(best, peak if ends.local else value) if ends.free_target else value
        finished = bits(lengths == j + 1)
        if finished:
            final = minimum(best, _least(room.values, first, end)) if ends.free_query else best
            store(out, 0, select(lengths == j + 1, convert(final, np.float64), load(out, 0, LANES)))
        # Where no price is below zero, every path still has to pass through this column, and can only grow dearer.
        if limit < np.inf and j % 8 == 7:
            hopeful = convert(_least(room.values, first, end) + load(room.ahead, j * LANES, LANES), np.float64) <= limit
            if not bits(hopeful & (lengths > j + 1)) and edge(rule, j + 1, ends.free_target) > limit:
                return


@inline
def _least(values: Array, first: int, end: int) -> Vector:
    least = load(values, first * LANES, LANES)
    for i in range(first + 1, end):
        least = minimum(least, load(values, i * LANES, LANES))
    return least
