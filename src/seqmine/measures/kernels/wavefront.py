"""One pair alone, along anti-diagonals.

The table is cut into strips of 32 rows, a row a lane, each lane one column behind the lane above. A cell's neighbours
are then all in registers, one lane over, and only a strip's bottom row is stored: O(n) memory for any m.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.kernel import kernel
from seqmine.compute.lanes import convert, first, lane, load, select, shift_in, store
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.compute.progress import Task
from seqmine.measures.kernels.prices import price_across
from seqmine.measures.kernels.recurrences import LANES, Ends, cell, edge, edge_offer, has_gap_states, is_banded

_STEPS_A_CALL = 1 << 20
VALUE, OFFER = range(2)
LAST, BEST, BEST_AT = range(3)


class Pair(NamedTuple):
    """Two sequences laid out for the wavefront. Cell (i, j) is in the band if `-below <= j - i <= above`.

    Attributes:
        strips: The query: strips by channels by lanes.
        targets: The target backwards, channels by elements, with a vector of padding at each end.
    """

    strips: Array
    targets: Array
    height: int
    width: int
    above: int
    below: int


class _Notes(NamedTuple):
    """What strips leave behind. `moves` and `values` are steps by lanes for one strip, or empty if not wanted.

    `rows` has, for each row of the table, its `LAST` value, its `BEST` and the column that is `BEST_AT`.
    """

    rows: Array
    moves: Array
    values: Array
    spare: Array


class Wavefront:
    """One table. Its `border` is the `VALUE` and `OFFER` of the last row done, with column j at place j + 1."""

    def __init__(
        self, rule: Any, ends: Ends, prices: Any, query: Array, target: Array, radius: int, dtype: Any
    ) -> None:
        """The two sequences are elements by channels, and not empty."""
        (height, channels), width = query.shape, len(target)
        packed = np.float64 if query.dtype.kind == "f" else np.int32
        strips, targets = (
            np.zeros((round_up(height, LANES), channels), packed),
            np.zeros((channels, width + 2 * LANES), packed),
        )
        strips[:height], targets[:, LANES:-LANES] = query, target[::-1].T
        by_lane = strips.reshape(-1, LANES, channels).transpose(0, 2, 1).copy()
        self.pair = Pair(
            by_lane, targets, height, width, radius + max(width - height, 0), radius + max(height - width, 0)
        )
        self.rule, self.ends, self.prices = rule, ends, prices
        self.border = np.empty((2, width + 1), dtype)
        self.rows = np.zeros((3, len(strips)))
        self._notes = _Notes(
            self.rows, np.empty((0, LANES), np.uint8), np.empty((0, LANES), dtype), aligned((3, LANES), dtype)
        )
        _open_border(self.rule, self.ends, self.border)

    def columns(self, strip: int, end: int) -> slice:
        """The columns before `end` that a strip has in the band."""
        return slice(max(strip * LANES - self.pair.below, 0), min((strip + 1) * LANES + self.pair.above, end))

    def run(self, strips: slice, end: int) -> None:
        """Move the border down through some strips, in the columns before `end`."""
        steps = min(end, self.pair.above + self.pair.below + LANES) + LANES
        with Task("Aligning", strips.stop - strips.start) as task:
            for some in slices(strips.start, strips.stop, _STEPS_A_CALL // (steps * len(self.pair.targets)) + 1):
                task.step(some.stop - some.start)
                _advance(
                    self.rule, self.ends, self.prices, self.pair, some.start, some.stop, end, self.border, self._notes
                )

    def record(self, strip: int, end: int, what: str) -> Array:
        """Do one strip, and give its "moves" or "values". Lane l has the strip's c-th column at step c + l."""
        columns = self.columns(strip, end)
        recorded = np.empty((columns.stop - columns.start + LANES, LANES), getattr(self._notes, what).dtype)
        notes = self._notes._replace(**{what: recorded})
        _advance(self.rule, self.ends, self.prices, self.pair, strip, strip + 1, end, self.border, notes)
        return recorded

    def best(self) -> tuple[float, int, int]:
        """After all strips: the least cost, and how much of the query and of the target its path has passed.

        Of equal ends, a local path takes the first, and one with free ends the nearest to the last cell.
        """
        height, width, (last, best, best_at) = self.pair.height, self.pair.width, self.rows[:, : self.pair.height]
        if self.ends.local:
            i = int(best.argmin())
            return (float(best[i]), i + 1, int(best_at[i]) + 1) if best[i] < 0 else (0.0, 0, 0)
        options = [(float(last[-1]), 0, height, width)]
        if self.ends.free_target:
            back = int(self.border[VALUE, ::-1].argmin())
            options.append((float(self.border[VALUE, width - back]), back, height, width - back))
        if self.ends.free_query:
            back = int((upward := np.append(last[::-1], 0)).argmin())
            options.append((float(upward[back]), back, height - back, width))
        cost, _, i, j = min(options)
        return cost, i, j

    def cost(self) -> float:
        self.run(slice(0, len(self.pair.strips)), self.pair.width)
        return self.best()[0]


@kernel
def _open_border(rule: Any, ends: Ends, border: Array) -> None:
    for count in range(border.shape[1]):
        border[VALUE, count] = edge(rule, count, ends.free_target)
        border[OFFER, count] = edge_offer(rule, count, ends.free_target)


@kernel
def _advance(
    rule: Any,
    ends: Ends,
    prices: Any,
    pair: Pair,
    first_strip: int,
    end_strip: int,
    end: int,
    border: Array,
    notes: _Notes,
) -> None:
    zero, spare = load(notes.spare, 0, LANES), notes.spare[1]
    for strip in range(first_strip, end_strip):
        top = strip * LANES
        bottom = min(LANES, pair.height - top) - 1
        begin, stop = max(top - pair.below, 0), min(top + LANES + pair.above, end)
        for row in range(LANES):
            notes.spare[1, row] = edge(rule, top + row + 1, ends.free_query)
            notes.spare[2, row] = edge_offer(rule, top + row + 1, ends.free_query)
        value, right = load(notes.spare, LANES, LANES), load(notes.spare, 2 * LANES, LANES)
        below, best, best_at = value, zero, zero
        diagonal = shift_in(value, border[VALUE, begin])
        border[VALUE, begin] = notes.spare[1, bottom]
        for t in range(begin, stop + bottom):
            place = np.uint64(min(t + 1, stop))
            over = border[VALUE, place]
            price = price_across(prices, pair.strips[strip], pair.targets, pair.width - 1 - t + LANES, spare, zero)
            if is_banded(rule):
                # Lane l is at j - i = t - top - 2l. The row above the strip was done only as far as its own band.
                inside = first(LANES, (t - top + pair.below) // 2 + 1) & ~first(LANES, (t - top - pair.above + 1) // 2)
                price, over = select(inside, price, np.inf), over if t < top + pair.above or not top else np.inf
            overhead = shift_in(value, over)
            above = shift_in(below, border[OFFER, place]) if has_gap_states(rule) else overhead
            fresh, below, onward, move, move_below, move_right = cell(rule, price, diagonal, above, right, zero)
            diagonal = overhead
            if t - begin < bottom or t >= stop:
                working = first(LANES, t - begin + 1) & ~first(LANES, t - stop + 1)
                fresh, onward = select(working, fresh, value), select(working, onward, right)
            value, right = fresh, onward
            if has_gap_states(rule) and ends.local:
                better = value < best
                best, best_at = select(better, value, best), select(better, t, best_at)
            if t - bottom >= begin:
                place = np.uint64(t - bottom + 1)
                border[VALUE, place] = lane(value, LANES - 1) if bottom == LANES - 1 else lane(value, bottom)
                if has_gap_states(rule):
                    border[OFFER, place] = lane(below, LANES - 1)
            if len(notes.moves):
                moves = convert(move + move_below * 4 + move_right * 16, np.int32)
                store(notes.moves, (t - begin) * LANES, convert(moves, np.uint8))
            if len(notes.values):
                store(notes.values, (t - begin) * LANES, value)
        store(notes.rows[LAST], top, convert(value, np.float64))
        store(notes.rows[BEST], top, convert(best, np.float64))
        store(notes.rows[BEST_AT], top, convert(best_at, np.float64))
        for row in range(LANES):
            notes.rows[BEST_AT, top + row] -= row
