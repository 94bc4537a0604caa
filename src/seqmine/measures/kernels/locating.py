"""For every place in a text, the best alignment of a query that ends there, and where it starts (Sellers 1980).

This is a sweep, a piece of text a lane, in which each cell also carries the column at which its path began.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.kernel import inline, kernel
from seqmine.compute.lanes import Vector, load, select, store
from seqmine.compute.memory import Array, aligned, check_fits
from seqmine.compute.progress import Task
from seqmine.data.spans import Spans
from seqmine.measures.kernels.prices import open_column, price_in_column
from seqmine.measures.kernels.recurrences import (
    BOTH,
    LANES,
    QUERY_ONLY,
    START,
    Ends,
    cell,
    edge_offer,
    has_gap_states,
)
from seqmine.measures.kernels.sweeping import Room, open_tables, pack, room_for

_CELLS_A_CALL = 1 << 22


class _Found(NamedTuple):
    """`costs` and `starts` are columns by lanes. `origins` has the starts for a `Room`'s values and offers."""

    costs: Array
    starts: Array
    origins: Array


def best_by_end(rule: Any, ends: Ends, prices: Any, query: Spans, pieces: Spans, dtype: Any) -> tuple[Array, Array]:
    """The costs and the starts, each as columns by lanes, for up to 32 pieces. `dtype` must hold a column's number."""
    length, longest = int(query.lengths[0]), int(pieces.lengths.max())
    check_fits(longest * LANES * 3, "Charge for extending a gap, so that the text can be searched in pieces.")
    room, group = room_for(query, longest, dtype), np.full(LANES, -1)
    group[: len(pieces.starts)] = range(len(pieces.starts))
    found = _Found(
        aligned((longest, LANES), dtype), aligned((longest, LANES), dtype), aligned((2, length, LANES), dtype)
    )
    values = query.values[query.starts[0] : query.starts[0] + length]
    with Task("Locating", longest) as task:
        for columns in slices(0, longest, _CELLS_A_CALL // length + 1):
            task.step(columns.stop - columns.start)
            _locate(rule, ends, prices, values, pieces, group, columns.start, columns.stop, room, found)
    return found.costs, found.starts


@kernel
def _locate(
    rule: Any,
    ends: Ends,
    prices: Any,
    query: Array,
    pieces: Spans,
    group: Array,
    begin: int,
    end: int,
    room: Room,
    found: _Found,
) -> None:
    if not begin:
        pack(pieces, group, room.columns)
        open_tables(rule, ends, len(query), room)
    zero, value_origins, offer_origins = load(room.zeros, 0, LANES), found.origins[0], found.origins[1]
    for j in range(begin, end):
        column = room.columns[j]
        open_column(prices, query, column, room.profile)
        diagonal, above = zero, zero + edge_offer(rule, 0, True)
        from_diagonal, from_above = zero + j, zero + (j + 1)
        best, best_origin = zero, from_above
        for i in range(len(query)):
            price = price_in_column(prices, query, i, column, room.profile, zero)
            before, from_before = load(room.values, i * LANES, LANES), load(value_origins, i * LANES, LANES)
            left, from_left = before, from_before
            if has_gap_states(rule):
                left, from_left = load(room.offers, i * LANES, LANES), load(offer_origins, i * LANES, LANES)
            value, above, right, move, move_below, move_right = cell(rule, price, diagonal, above, left, zero)
            origin = select(move == START, j + 1, _behind(move, from_diagonal, from_above, from_left))
            store(room.values, i * LANES, value)
            store(value_origins, i * LANES, origin)
            if has_gap_states(rule):
                store(room.offers, i * LANES, right)
                store(offer_origins, i * LANES, _behind(move_right, from_diagonal, from_above, from_left))
            from_above = _behind(move_below, from_diagonal, from_above, from_left)
            diagonal, from_diagonal = before, from_before
            if has_gap_states(rule) and ends.local:
                best, best_origin = select(value < best, value, best), select(value < best, origin, best_origin)
            else:
                best, best_origin = value, origin
        store(found.costs, j * LANES, best)
        store(found.starts, j * LANES, best_origin)


@inline
def _behind(move: Vector, diagonal: Vector, above: Vector, left: Vector) -> Vector:
    return select(move == QUERY_ONLY, above, select(move == BOTH, diagonal, left))
