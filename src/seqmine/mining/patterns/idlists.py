"""Id-lists, the places where a pattern occurs, and the two joins that give those of a longer pattern.

A row is four numbers: the first and last element of the pattern's last step, the element at which the match starts,
and the row of the step before. Each occurrence of the last step has one row, for the match whose earlier steps come
latest, since that one leaves most room under every limit. All three elements then rise from row to row, and a join is
a merge. An item's own list has just one number for each occurrence.
"""

from typing import NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, inline
from seqmine.compute.memory import Array, wide
from seqmine.mining.patterns.events import Log
from seqmine.mining.patterns.limits import FOREVER

ROW = 4
LOW, HIGH, START, PRIOR = range(ROW)
SEQUENCES, MINIMAL, SEPARATE, WINDOWS = range(4)
"""What can be counted: sequences, minimal occurrences, the most of those that do not overlap, or sliding windows."""


class Rows(NamedTuple):
    """Those from `start` to `stop` of a flat array, in which each takes `size` numbers."""

    values: Array
    start: int
    stop: int
    size: int


@inline
def places_of(log: Log, item: int) -> Rows:
    return Rows(log.places, log.place_starts[item], log.place_starts[item + 1], wide(1))


@inline
def rows_in(arena: Array, start: int, stop: int) -> Rows:
    return Rows(arena, wide(start), wide(stop), wide(ROW))


@inline
def cell(rows: Rows, row: int, column: int) -> int:
    # An unsigned index spares the test for a negative one.
    return wide(rows.values[np.uint64(row * rows.size + min(column, rows.size - 1))])


@inline
def put(arena: Array, row: int, a: int, b: int, c: int, d: int) -> None:
    at = np.uint64(row * ROW)
    arena[at], arena[at + np.uint64(1)], arena[at + np.uint64(2)], arena[at + np.uint64(3)] = a, b, c, d


@inline
def seek(rows: Rows, row: int, column: int, least: int) -> int:
    """The first row from `row` on with `least` or more in a rising column. It takes the logarithm of the distance."""
    high, step = row, 1
    while high < rows.stop and cell(rows, high, column) < least:
        row, high, step = high + 1, high + step, 2 * step
    high = min(high, rows.stop)
    while row < high:
        middle = (row + high) >> 1
        below = cell(rows, middle, column) < least
        row, high = (middle + 1 if below else row), (high if below else middle)
    return row


@inline
def has_room(arena: Array, top: int, pattern: Rows, added: Rows) -> bool:
    return (top + pattern.stop - pattern.start + added.stop - added.start + 1) * ROW <= len(arena)


@helper
def begin(log: Log, places: Rows, arena: Array, top: int) -> int:
    """Write the rows of a single item at `top`, and return the new top."""
    for row in range(places.start, places.stop):
        element = cell(places, row, LOW)
        put(arena, top, element, element, element, -1)
        top += 1
    return top


@helper
def follow(log: Log, pattern: Rows, step: Rows, top: int) -> int:
    """The temporal join: the occurrences of a step that can follow a pattern."""
    prior, row = pattern.start, step.start
    while prior < pattern.stop:
        row = seek(step, row, LOW, log.first[cell(pattern, prior, HIGH)])
        if row == step.stop:
            break
        prior = seek(pattern, prior + 1, HIGH, log.before[cell(step, row, LOW)] + 1)
        start = cell(pattern, prior - 1, START)
        last = min(log.last[cell(pattern, prior - 1, LOW)], log.span_end[start])
        taken_over = log.first[cell(pattern, prior, HIGH)] if prior < pattern.stop else FOREVER
        while row < step.stop and cell(step, row, HIGH) <= last and cell(step, row, LOW) < taken_over:
            put(pattern.values, top, cell(step, row, LOW), cell(step, row, HIGH), start, prior - 1)
            top, row = top + 1, row + 1
    return top


@helper
def together(log: Log, earlier: Rows, pattern: Rows, added: Rows, top: int) -> int:
    """The equality join: the tightest windows that hold a pattern's last step and more items.

    `earlier` is the pattern without its last step, and has no rows if that is its first.
    """
    arena, bottom, one, other = pattern.values, top, pattern.start, added.start
    while one < pattern.stop and other < added.stop:
        high = max(cell(pattern, one, HIGH), cell(added, other, HIGH))
        one, other = seek(pattern, one + 1, HIGH, high + 1) - 1, seek(added, other + 1, HIGH, high + 1) - 1
        low = min(cell(pattern, one, LOW), cell(added, other, LOW))
        put(arena, top, low, high, low, -1)
        top += high <= min(log.window_end[low], log.span_end[low])
        one, other = one + (cell(pattern, one, LOW) == low), other + (cell(added, other, LOW) == low)
    return top if earlier.start == earlier.stop else follow(log, earlier, rows_in(arena, bottom, top), bottom)


@inline
def lengthen(log: Log, arena: Array, levels: Array, depth: int, token: int, places: Rows) -> bool:
    """Join the rows of a pattern's first `depth` tokens with those of the next, if there is room.

    For each length, `levels` has where the rows start and stop, and the length without the last step.
    """
    top = levels[depth, 1]
    pattern, shorter = rows_in(arena, levels[depth, 0], top), depth if token & 1 else levels[depth, 2]
    if not has_room(arena, top, pattern, places):
        return False
    if depth == 0:
        stop = begin(log, places, arena, top)
    elif token & 1:
        stop = follow(log, pattern, places, top)
    else:
        stop = together(log, rows_in(arena, levels[shorter, 0], levels[shorter, 1]), pattern, places, top)
    levels[depth + 1, 0], levels[depth + 1, 1], levels[depth + 1, 2] = top, stop, shorter
    return True


@inline
def tally(log: Log, rows: Rows, counted: int) -> int:
    total, covered = 0, -1
    for row in range(rows.start, rows.stop):
        start, end = cell(rows, row, START), cell(rows, row, HIGH)
        if counted == WINDOWS:
            total += new_windows(log, covered, start, end)
        else:
            total += (start > covered) * wide(log.weights[log.owner[end]])
        covered = covered_by(log, counted, start, end) if start > covered else covered
    return total


@inline
def covered_by(log: Log, counted: int, start: int, end: int) -> int:
    """Once a match has been counted, the next must start after this element."""
    return wide(log.starts[log.owner[end] + 1] - 1) if counted == SEQUENCES else end if counted == SEPARATE else start


@inline
def new_windows(log: Log, earlier: int, start: int, end: int) -> int:
    """The windows that hold a match, but not the one before it, which started at `earlier` if that is not -1."""
    too_early = log.ticks[end] - log.width
    if earlier >= log.starts[log.owner[end]]:
        too_early = max(too_early, log.ticks[earlier])
    return (log.ticks[start] - too_early) // log.stride
