"""The recurrences of dynamic programming, each written once for every way of walking the table.

Row i of a table is an element of the query, and column j one of the target. All minimise a cost; a score is negated.
A cell takes what its three neighbours offer, and gives its own best value, its offers to the cells below and to the
right, and the move behind each of the three. Ties go to `BOTH`, then `QUERY_ONLY`, then `TARGET_ONLY`.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import by_type, inline
from seqmine.compute.lanes import Vector, minimum, select

LANES = 32
BOTH, QUERY_ONLY, TARGET_ONLY, START = range(4)
Cell = tuple[Vector, Vector, Vector, Vector, Vector, Vector]


class Ends(NamedTuple):
    """What may be left unaligned for free: either end of the query, of the target, or (`local`) of both at once."""

    free_query: bool = False
    free_target: bool = False
    local: bool = False


class Warp(NamedTuple):
    """Dynamic time warping (Sakoe and Chiba 1978): every move pays the price of the cell that it enters."""

    open: float = np.inf
    extend: float = 0.0


class Gaps(NamedTuple):
    """Edit distance (Wagner and Fischer 1974): each element left out costs the same, so `open` equals `extend`."""

    open: float
    extend: float


class AffineGaps(NamedTuple):
    """Gotoh (1982), with a gap never opened straight after one of its own kind, so `open` may be below `extend`.

    `ceiling` is 0 for a local alignment, which can start afresh anywhere (Smith and Waterman 1981).
    """

    open: float
    extend: float
    ceiling: float


@by_type
def cell(rule: Any, price: Vector, diagonal: Vector, above: Vector, left: Vector, zero: Vector) -> Cell:
    """The moves cost nothing unless they are used, since the compiler drops them."""
    raise NotImplementedError


@by_type
def has_gap_states(rule: Any) -> bool:
    """Whether a cell's offers differ from its value, and so must be stored beside it."""
    raise NotImplementedError


@by_type
def is_banded(rule: Any) -> bool:
    """Whether paths may be held to a band about the diagonal. Such a rule works in floats, and so has infinity."""
    raise NotImplementedError


@inline
def edge(rule: Any, count: int, free: bool) -> float:
    """The value on the table's border after `count` elements of one side and none of the other."""
    return 0.0 if free or count == 0 else rule.open + (count - 1) * rule.extend


@inline
def edge_offer(rule: Any, count: int, free: bool) -> float:
    """What that place on the border offers to its neighbour inside the table."""
    return edge(rule, count, free) + (rule.open if has_gap_states(rule) else 0.0)


@inline
def _move(best: Vector, both: Vector, query_only: Vector, zero: Vector) -> Vector:
    return select(both <= best, zero, select(query_only <= best, zero + QUERY_ONLY, TARGET_ONLY))


@cell.register(Warp)
def _warp(rule: Any, price: Vector, diagonal: Vector, above: Vector, left: Vector, zero: Vector) -> Cell:
    best = minimum(minimum(diagonal, left), above)
    value, move = price + best, _move(best, diagonal, above, zero)
    return value, value, value, move, move, move


@cell.register(Gaps)
def _gaps(rule: Any, price: Vector, diagonal: Vector, above: Vector, left: Vector, zero: Vector) -> Cell:
    both, query_only = diagonal + price, above + rule.open
    value = minimum(minimum(both, left + rule.open), query_only)
    move = _move(value, both, query_only, zero)
    return value, value, value, move, move, move


@cell.register(AffineGaps)
def _affine(rule: Any, price: Vector, diagonal: Vector, above: Vector, left: Vector, zero: Vector) -> Cell:
    both = diagonal + price
    not_above, not_left = minimum(both, left), minimum(both, above)
    value = minimum(minimum(not_above, rule.ceiling), above)
    below = minimum(not_above + rule.open, above + rule.extend)
    right = minimum(not_left + rule.open, left + rule.extend)
    return (
        value,
        below,
        right,
        select(value >= rule.ceiling, START, _move(value, both, above, zero)),
        _move(below, both + rule.open, above + rule.extend, zero),
        _move(right, both + rule.open, above + rule.open, zero),
    )


@has_gap_states.register(Warp)
@has_gap_states.register(Gaps)
@is_banded.register(Gaps)
@is_banded.register(AffineGaps)
def _no(rule: Any) -> bool:
    return False


@has_gap_states.register(AffineGaps)
@is_banded.register(Warp)
def _yes(rule: Any) -> bool:
    return True
