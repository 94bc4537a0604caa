"""Pattern growth, in the manner of PrefixSpan (Pei and others 2001), over a table of distances.

Whatever the limits, a pattern comes down to the ranges of elements in which it can go on: `later` ranges for a new
step, and `same` ranges for more items in its last step. Its extensions are the items that those ranges hold.
"""

from typing import NamedTuple

import numpy as np

from seqmine.compute.kernel import inline
from seqmine.compute.lanes import bits, lane, lowest_bit, prefetch
from seqmine.compute.memory import Array, wide
from seqmine.mining.patterns.distances import (
    ELEMENT,
    LIMIT,
    OWNER,
    RARE,
    WIDTH,
    Distances,
    column_of,
    count_group,
    count_rare,
    fetch_row,
    next_in,
    ranges_holding,
)
from seqmine.mining.patterns.events import Log
from seqmine.mining.patterns.idlists import (
    HIGH,
    LOW,
    MINIMAL,
    ROW,
    SEQUENCES,
    WINDOWS,
    Rows,
    cell,
    new_windows,
    put,
    rows_in,
    seek,
)
from seqmine.mining.patterns.limits import FOREVER, Limits
from seqmine.mining.patterns.selection import Selection
from seqmine.mining.patterns.walking import EXPANDED, NEEDS_ROOM, REDUNDANT, Walk, expand, offer

_MOST_RANGES = 2**31 - 1


class Growth(NamedTuple):
    """The table, which limits there are, and what may be skipped.

    Attributes:
        counted: Unless this is sequences, a range belongs to the element at which its match starts, so that each
            minimal occurrence counts.
        gapped: Whether an item that is rare in a pattern's ranges can be frequent in a longer one's.
        spaced: Whether there is a least gap.
        loose: Whether the items of a step may lie anywhere after the step before.
        absorbs_from: From which length on a pattern is skipped if a step always fits in before its last.
        absorbs_items: Whether a pattern is skipped if its last step always has another item too.
    """

    distances: Distances
    counted: int
    gapped: bool
    spanned: bool
    spaced: bool
    loose: bool
    absorbs_from: int
    absorbs_items: bool


def suits(limits: Limits) -> bool:
    return limits.window is None or limits == Limits(window=FOREVER)


def growth_for(distances: Distances, limits: Limits, counted: int, absorbs_from: int, absorbs_items: bool) -> Growth:
    manner = (
        counted,
        limits.gapped or counted == MINIMAL,
        limits.max_span < FOREVER,
        limits.min_gap > 0,
        limits.window is not None,
    )
    return Growth(distances, *manner, absorbs_from, absorbs_items)


def first_ranges(log: Log) -> Array:
    """Those of the empty pattern."""
    ends = log.starts[1:] - 1
    return np.stack([log.starts[:-1], ends, ends, np.arange(len(ends), dtype=np.int32)], axis=1).reshape(-1)


@expand.register(Growth)
def _expand(engine: Growth, log: Log, selection: Selection, walk: Walk, depth: int, child: int, least: int) -> int:
    parent, frame, token = walk.frames[depth - 1], walk.frames[depth], walk.children[child].token
    ranges = (
        rows_in(walk.arena, parent.start, parent.middle)
        if token & 1
        else rows_in(walk.arena, parent.middle, parent.top)
    )
    hits = ranges_holding(engine.distances, column_of(engine.distances, log, token >> 1), ranges, walk.hits)
    ends = rows_in(walk.ends, 0, _list_ends(engine, log, selection, walk, ranges, hits, token, depth))
    walk.state[0].work += ranges.stop - ranges.start + 8 * ends.stop + 20
    if (parent.top + 2 * ends.stop + 1) * ROW > len(walk.arena):
        return NEEDS_ROOM
    if token & 1 and depth >= engine.absorbs_from and _always_preceded(engine, log, ends):
        return REDUNDANT
    companion = _companion(engine, log, walk, depth, ends) if engine.absorbs_items else FOREVER
    if companion < token >> 1:
        return REDUNDANT
    frame.start = frame.middle = frame.top = parent.top
    if frame.steps < selection.max_steps:
        frame.middle = frame.top = _later_ranges(engine, log, ends, walk.arena, frame.top)
        later = rows_in(walk.arena, frame.start, frame.middle)
        frame.later_live = _count(engine, log, selection, walk, depth, later, parent.later_live, 1, least)
        if engine.gapped and (frame.stop > frame.first or not selection.single):
            frame.later_live |= _frequent_further_on(engine, log, later, parent.later_live & ~frame.later_live, least)
        if companion < FOREVER:
            frame.stop = frame.first
    if not selection.single:
        frame.top = _same_ranges(engine, ends, walk.arena, frame.top)
        same, live = rows_in(walk.arena, frame.middle, frame.top), parent.later_live if token & 1 else parent.same_live
        frame.same_live = _count(engine, log, selection, walk, depth, same, live, 0, least)
    return EXPANDED


@inline
def _list_ends(
    engine: Growth, log: Log, selection: Selection, walk: Walk, ranges: Rows, hits: int, token: int, depth: int
) -> int:
    """Where the longer pattern can end, as ranges that keep their first element and now stop there.

    An end is left out if an earlier one serves whatever could follow it.
    """
    column = column_of(engine.distances, log, token >> 1)
    opens, every = engine.spanned and depth == 1, not (selection.single or engine.loose)
    stream = engine.counted != SEQUENCES
    repeats = token & 1 == 1 and (every or opens or (engine.gapped and not stream))
    # First occurrences come first, in a pass that never waits on a branch while their distances are being fetched.
    firsts = Rows(walk.ends, len(walk.hits) * repeats, len(walk.hits) * repeats + hits, wide(ROW))
    for hit in range(hits):
        row, end = walk.hits[np.uint64(hit)] >> 32, walk.hits[np.uint64(hit)] & ELEMENT
        low, high, limit = cell(ranges, row, LOW), cell(ranges, row, HIGH), cell(ranges, row, LIMIT)
        fetch_row(engine.distances, end + 1)
        if engine.gapped:
            prefetch(log.last, end)
        if engine.loose and not token & 1:
            end, limit = max(end, limit), high
        put(walk.ends, firsts.start + hit, low, end, limit, cell(ranges, row, OWNER))
    if not repeats:
        return hits
    count, place = 0, column.places.start
    for hit in range(firsts.start, firsts.stop):
        low, end, limit, owner = (
            cell(firsts, hit, LOW),
            cell(firsts, hit, HIGH),
            cell(firsts, hit, LIMIT),
            cell(firsts, hit, OWNER),
        )
        high = cell(ranges, walk.hits[hit - firsts.start] >> 32, HIGH)
        while end <= high:
            own_limit = wide(log.span_end[end]) if opens else limit
            put(walk.ends, count, low, end, own_limit, end if stream else owner)
            count += 1
            if end == high or (not (every or stream) and min(log.last[np.uint64(end)], own_limit) >= limit):
                break
            if depth > 1:
                end = next_in(engine.distances, column, end + 1, high)
            else:
                place = seek(column.places, place, LOW, end + 1)
                end = cell(column.places, place, LOW) if place < column.places.stop else FOREVER
    return count


@inline
def _later_ranges(engine: Growth, log: Log, ends: Rows, arena: Array, top: int) -> int:
    """Ranges that do not overlap. An element that two ends can reach goes to the later, which has more time left."""
    reached = -2
    for row in range(ends.stop):
        end, limit = cell(ends, row, HIGH), cell(ends, row, LIMIT)
        low, high = (
            wide(log.first[end]) if engine.spaced else end + 1,
            min(log.last[np.uint64(end)], limit) if engine.gapped else limit,
        )
        if (low <= high) & (low <= reached + 1):
            earlier = (top - 1) * ROW
            if arena[earlier + LOW] == low or (arena[earlier + LIMIT] == limit and engine.counted == SEQUENCES):
                top, low = top - 1, wide(arena[earlier + LOW])
            else:
                arena[earlier + HIGH] = low - 1
        put(arena, top, low, high, limit, cell(ends, row, OWNER))
        top, reached = top + (low <= high), high if low <= high else reached
    return top


@inline
def _same_ranges(engine: Growth, ends: Rows, arena: Array, top: int) -> int:
    """A loose step can take items from all of its range, which notes the step's last element in place of a limit."""
    for row in range(ends.stop):
        end, limit, owner = cell(ends, row, HIGH), cell(ends, row, LIMIT), cell(ends, row, OWNER)
        if engine.loose:
            put(arena, top + row, cell(ends, row, LOW), limit, end, owner)
        else:
            put(arena, top + row, end, end, limit, owner)
    return top + ends.stop


# A call would copy every field of its arguments, which takes longer than counting a small pattern.
@inline
def _count(
    engine: Growth,
    log: Log,
    selection: Selection,
    walk: Walk,
    depth: int,
    ranges: Rows,
    live: int,
    step: int,
    least: int,
) -> int:
    """Offer the items that the ranges of enough sequences hold, and return which `live` groups had any."""
    distances, tallies, still = engine.distances, walk.tallies, 0
    listed, work = count_rare(distances, log, ranges, tallies) if live >> RARE else (0, 0)
    # An occurrence is in no more windows than one event is.
    fewest = (least - 1) // (log.width // log.stride) + 1 if engine.counted == WINDOWS else least
    live &= ~(1 << RARE)
    while live:
        group, live = lowest_bit(live), live & (live - 1)
        totals, hops = count_group(distances, log, ranges, group, False)
        frequent, work = bits(totals >= min(fewest, _MOST_RANGES)), work + hops
        while frequent:
            column, frequent = lowest_bit(frequent), frequent & (frequent - 1)
            item = distances.column_items[group * WIDTH + column]
            tallies[0, item], tallies[2, listed] = lane(totals, column), item
            listed += 1
    for item in tallies[2, :listed]:
        count, tallies[0, item], tallies[1, item] = tallies[0, item], 0, 0
        if count >= fewest and engine.counted == WINDOWS:
            count, work = _windows(distances, log, ranges, item), work + 2 * (ranges.stop - ranges.start)
        if count >= least:
            still |= 1 << (RARE if distances.columns[item] < 0 else distances.columns[item] >> 6)
            offer(selection, walk, depth, 2 * item + step, count, 0, 0)
    walk.state[0].work += work
    return still


@inline
def _windows(distances: Distances, log: Log, ranges: Rows, item: int) -> int:
    column, total, earlier = column_of(distances, log, item), 0, -1
    for row in range(ranges.start, ranges.stop):
        start, high = cell(ranges, row, OWNER), cell(ranges, row, HIGH)
        end = next_in(distances, column, cell(ranges, row, LOW), high)
        if end <= high:
            total, earlier = total + new_windows(log, earlier, start, end), start
    return total


@inline
def _frequent_further_on(engine: Growth, log: Log, ranges: Rows, live: int, least: int) -> int:
    """Under a limit on gaps, a group is of no more use only if its items are rare in all that is left."""
    still = live & (1 << RARE | 1)
    for group in range(1, len(engine.distances.column_items) // WIDTH + 1):
        if live >> group & 1 and bits(count_group(engine.distances, log, ranges, group, True)[0] >= least):
            still |= 1 << group
    return still


@inline
def _always_preceded(engine: Growth, log: Log, ends: Rows) -> bool:
    """Whether one item fits in before every end. The pattern with it then occurs wherever this one does."""
    for at in range(log.item_starts[cell(ends, 0, HIGH)] - 1, log.item_starts[cell(ends, 0, LOW)] - 1, -1):
        column = column_of(engine.distances, log, log.items[at])
        for row in range(ends.stop):
            end = cell(ends, row, HIGH)
            found = next_in(engine.distances, column, cell(ends, row, LOW), end)
            if found > log.before[end] or end > log.last[found]:
                break
        else:
            return True
    return False


@inline
def _companion(engine: Growth, log: Log, walk: Walk, depth: int, ends: Rows) -> int:
    """The lowest item that every end holds besides those of the last step, or FOREVER."""
    own, first = walk.frames[depth].shorter, cell(ends, 0, HIGH)
    for at in range(log.item_starts[first], log.item_starts[first + 1]):
        item = log.items[at]
        if own < depth and walk.path[own] >> 1 == item:
            own += 1
            continue
        column = column_of(engine.distances, log, item)
        for row in range(ends.stop):
            end = cell(ends, row, HIGH)
            if next_in(engine.distances, column, end, end) != end:
                break
        else:
            return item
    return FOREVER
