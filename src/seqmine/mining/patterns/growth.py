"""Pattern growth over a table of distances, which counts 64 extensions at a time.

For every element and each of the common items, one byte holds the distance to the item's next occurrence. Whatever the
limits, a pattern comes down to the ranges of elements in which it can go on. One comparison of 64 bytes with a range's
length tells which items are in it, and one byte tells where. Rare items are counted by a scan instead, and found
through their id-lists.

A range is four numbers: its first and last element, the last element of a match through it, and its sequence. A
pattern has `later` ranges for a new step and `same` ranges for more items in its last step.
"""

from typing import NamedTuple

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import bits, convert, lane, load, lowest_bit, mask_of, minimum, select, splat, store
from seqmine.compute.memory import CACHE_LINE, Array, most_values, wide
from seqmine.data.ragged import offsets_of
from seqmine.mining.patterns.events import Log
from seqmine.mining.patterns.idlists import HIGH, LOW, ROW, Rows, cell, places_of, put, rows_in, seek
from seqmine.mining.patterns.limits import FOREVER, Limits
from seqmine.mining.patterns.selection import Selection
from seqmine.mining.patterns.walking import EXPANDED, NEEDS_ROOM, REDUNDANT, Walk, expand, offer

LIMIT, OWNER = 2, 3
_WIDTH, _FAR, _RARE = 64, 255, 62
_TABLE_BYTES = 80_000_000
# A scan for 64 items is quicker than their table if a sequence has fewer of them than this.
_WORTH_A_TABLE = 0.3


class Growth(NamedTuple):
    """The tables, and what the limits allow to be skipped.

    Attributes:
        distances: For each group of 64 columns, for each element, a byte for each column.
        columns: Each item's column, or -1 if it is rare.
        rare_items: Element `e` holds those from `rare_starts[e]` to `rare_starts[e + 1]`.
        live: A bit for each group of columns, and bit _RARE for any rare items.
        loose: Whether the items of a step may lie anywhere after the step before.
        absorbs_from: From which length on a pattern is skipped if a step always fits in before its last.
        absorbs_items: Whether a pattern is skipped if its last step always has another item too.
    """

    distances: Array
    columns: Array
    column_items: Array
    rare_items: Array
    rare_starts: Array
    live: int
    gapped: bool
    spanned: bool
    free: bool
    loose: bool
    absorbs_from: int
    absorbs_items: bool


def suits(limits: Limits) -> bool:
    return limits.window is None or limits == Limits(window=FOREVER)


def growth_for(log: Log, limits: Limits, absorbs_from: int, absorbs_items: bool) -> Growth:
    sizes, elements = np.diff(log.place_starts), len(log.owner)
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    in_group = np.add.reduceat(sizes[by_size], np.arange(0, len(by_size), _WIDTH))
    affordable = _TABLE_BYTES // (_WIDTH * elements + 1) or int(most_values(16 * elements) >= 16 * elements)
    groups = min(int((in_group >= _WORTH_A_TABLE * len(log.weights)).sum()), affordable, _RARE)
    column_items, columns = by_size[: groups * _WIDTH], np.full(len(sizes), -1)
    columns[column_items] = np.arange(len(column_items))
    buffer = np.empty(groups * elements * _WIDTH + CACHE_LINE, np.uint8)
    distances = buffer[-buffer.ctypes.data % CACHE_LINE :]
    run_blocks(
        lambda block: _tabulate(log, columns, block[0], block[1].start, block[1].stop, distances),
        [(group, part) for group in range(groups) for part in slices(0, elements, 1 << 16)],
        "Preparing",
    )
    rare_items, rare_starts, live = log.items[:0], log.item_starts[:0], (1 << groups) - 1
    if len(column_items) < len(by_size):
        rare = columns[log.items] < 0
        rare_items, rare_starts = log.items[rare], offsets_of(rare)[log.item_starts].astype(np.int32)
        live |= 1 << _RARE
    loose = limits.window is not None
    manner = limits.gapped, limits.max_span < FOREVER, not (limits.gapped or limits.min_gap), loose
    return Growth(distances, columns, column_items, rare_items, rare_starts, live, *manner, absorbs_from, absorbs_items)


def first_ranges(log: Log) -> Array:
    """Those of the empty pattern."""
    ends = log.starts[1:] - 1
    return np.stack([log.starts[:-1], ends, ends, np.arange(len(ends), dtype=np.int32)], axis=1).reshape(-1)


@kernel
def _tabulate(log: Log, columns: Array, group: int, start: int, stop: int, distances: Array) -> None:
    row = splat(np.uint8(_FAR), _WIDTH)
    for element in range(min(stop + _FAR, len(log.owner)) - 1, start - 1, -1):
        held = 0
        for at in range(log.item_starts[element], log.item_starts[element + 1]):
            column = columns[log.items[at]]
            held |= (column >> 6 == group) << (column & 63)
        row = select(mask_of(held, _WIDTH), 0, minimum(row, _FAR - 1) + 1)
        if element < stop:
            store(distances, (group * len(log.owner) + element) * _WIDTH, row)


@expand.register(Growth)
def _expand(engine: Growth, log: Log, selection: Selection, walk: Walk, depth: int, child: int, least: int) -> int:
    parent, frame, token = walk.frames[depth - 1], walk.frames[depth], walk.children[child].token
    ranges = (
        rows_in(walk.arena, parent.start, parent.middle)
        if token & 1
        else rows_in(walk.arena, parent.middle, parent.top)
    )
    hits = _ranges_holding(engine, log, ranges, token >> 1, walk.hits)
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
        live = engine.live if engine.gapped else parent.later_live
        frame.later_live = _count(engine, log, selection, walk, depth, later, live, 1, least)
        if companion < FOREVER:
            frame.stop = frame.first
    if not selection.single:
        frame.top = _same_ranges(engine, ends, walk.arena, frame.top)
        same, live = rows_in(walk.arena, frame.middle, frame.top), parent.later_live if token & 1 else parent.same_live
        frame.same_live = _count(engine, log, selection, walk, depth, same, live, 0, least)
    return EXPANDED


@inline
def _column_start(engine: Growth, log: Log, item: int) -> int:
    """Where an item's distances begin, or -1 if it is rare."""
    column = engine.columns[item]
    return -1 if column < 0 else (column >> 6) * len(log.owner) * _WIDTH + (column & 63)


@inline
def _next(engine: Growth, column: int, places: Rows, low: int, high: int) -> int:
    """The first element from `low` on that holds an item. If that is after `high`, it may be any such element."""
    if column >= 0:
        distance = wide(engine.distances[np.uint64(column + low * _WIDTH)])
        if high - low < _FAR or distance < _FAR:
            return low + distance
    return _next_listed(places, low)


@helper
def _next_listed(places: Rows, low: int) -> int:
    row = seek(places, places.start, LOW, low)
    return cell(places, row, LOW) if row < places.stop else FOREVER


@inline
def _ranges_holding(engine: Growth, log: Log, ranges: Rows, item: int, hits: Array) -> int:
    column, places, count = _column_start(engine, log, item), places_of(log, item), 0
    if column >= 0 and ranges.stop - ranges.start < 16 * (places.stop - places.start):
        for row in range(ranges.start, ranges.stop):
            high = cell(ranges, row, HIGH)
            hits[np.uint64(count)] = row
            count += _next(engine, column, places, cell(ranges, row, LOW), high) <= high
        return count
    row, place = ranges.start, places.start
    while row < ranges.stop:
        place = seek(places, place, LOW, cell(ranges, row, LOW))
        if place == places.stop:
            break
        row = seek(ranges, row, HIGH, cell(places, place, LOW))
        if row < ranges.stop and cell(ranges, row, LOW) <= cell(places, place, LOW):
            hits[count] = row
            count, row = count + 1, row + 1
    return count


@inline
def _list_ends(
    engine: Growth, log: Log, selection: Selection, walk: Walk, ranges: Rows, hits: int, token: int, depth: int
) -> int:
    """Where the longer pattern can end, as ranges that keep their first element and now stop there.

    An end is left out if an earlier one serves whatever could follow it.
    """
    column, places, count = _column_start(engine, log, token >> 1), places_of(log, token >> 1), 0
    opens = engine.spanned and depth == 1
    every = not (selection.single or engine.loose)
    for hit in range(hits):
        row = walk.hits[hit]
        low, high, limit, owner = (
            cell(ranges, row, LOW),
            cell(ranges, row, HIGH),
            cell(ranges, row, LIMIT),
            cell(ranges, row, OWNER),
        )
        end = _next(engine, column, places, low, high)
        if engine.loose and not token & 1:
            end, limit = max(end, limit), high
        put(walk.ends, count, low, end, log.span_end[end] if opens else limit, owner)
        count += 1
        while every or opens or engine.gapped:
            served = (min(log.last[end], log.span_end[end]) >= limit) & (not every)
            after = _next(engine, column, places, min(end + 1, high), high)
            if served | (end == high) | (after > high):
                break
            end = after
            put(walk.ends, count, low, end, log.span_end[end] if opens else limit, owner)
            count += 1
    return count


@inline
def _later_ranges(engine: Growth, log: Log, ends: Rows, arena: Array, top: int) -> int:
    """Ranges that do not overlap. An element that two ends can reach goes to the later, which has more time left."""
    reached = -2
    for row in range(ends.stop):
        end, limit = cell(ends, row, HIGH), cell(ends, row, LIMIT)
        low, high = (end + 1, limit) if engine.free else (wide(log.first[end]), min(log.last[end], limit))
        if (low <= high) & (low <= reached + 1):
            earlier = (top - 1) * ROW
            if arena[earlier + LIMIT] == limit or arena[earlier + LOW] == low:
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


@helper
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
    still = 0
    while live & ~(1 << _RARE):
        group = lowest_bit(live)
        live &= live - 1
        totals = _count_group(engine, log, ranges, group, walk)
        frequent = bits(totals >= least)
        still |= (frequent != 0) << group
        while frequent:
            column = lowest_bit(frequent)
            frequent &= frequent - 1
            count = lane(totals, column)
            offer(selection, walk, depth, 2 * engine.column_items[group * _WIDTH + column] + step, count, count, 0, 0)
    for at in range(_count_rare(engine, log, ranges, walk) if live else 0):
        item = walk.tallies[2, at]
        count = walk.tallies[0, item]
        walk.tallies[0, item] = walk.tallies[1, item] = 0
        if count >= least:
            still |= 1 << _RARE
            offer(selection, walk, depth, 2 * item + step, count, count, 0, 0)
    return still


@inline
def _count_group(engine: Growth, log: Log, ranges: Rows, group: int, walk: Walk) -> Array:
    totals, recent = splat(np.int32(0), _WIDTH), splat(np.uint8(0), _WIDTH)
    table, added, seen, previous, hops = group * len(log.owner), 0, 0, -1, 0
    for row in range(ranges.start, ranges.stop):
        low, high, owner = cell(ranges, row, LOW), cell(ranges, row, HIGH), cell(ranges, row, OWNER)
        held = 0
        while high - low >= _FAR:
            held |= bits(load(engine.distances, (table + low) * _WIDTH, _WIDTH) < _FAR)
            low, hops = low + _FAR, hops + 1
        held |= bits(load(engine.distances, (table + low) * _WIDTH, _WIDTH) <= high - low)
        seen &= -wide(owner == previous)
        weight = log.weights[np.uint64(owner)]
        recent = select(mask_of(held & ~seen, _WIDTH), recent + weight, recent)
        seen, previous, added = seen | held, owner, added + wide(weight)
        if added >= 128:
            totals, recent, added = totals + convert(recent, np.int32), splat(np.uint8(0), _WIDTH), 0
    walk.state[0].work += ranges.stop - ranges.start + hops
    return totals + convert(recent, np.int32)


@inline
def _count_rare(engine: Growth, log: Log, ranges: Rows, walk: Walk) -> int:
    """The rows of `tallies` get each item's count, the sequence that it was last seen in, and the items seen."""
    listed = 0
    for row in range(ranges.start, ranges.stop):
        owner = cell(ranges, row, OWNER)
        start, stop = engine.rare_starts[cell(ranges, row, LOW)], engine.rare_starts[cell(ranges, row, HIGH) + 1]
        weight = wide(log.weights[owner])
        for at in range(start, stop):
            item = np.uint64(engine.rare_items[np.uint64(at)])
            walk.tallies[2, np.uint64(listed)] = item
            listed += walk.tallies[1, item] == 0
            walk.tallies[0, item] += weight * (walk.tallies[1, item] <= owner)
            walk.tallies[1, item] = owner + 1
        walk.state[0].work += stop - start
    return listed


@helper
def _always_preceded(engine: Growth, log: Log, ends: Rows) -> bool:
    """Whether one item fits in before every end. The pattern with it then occurs wherever this one does."""
    for at in range(log.item_starts[cell(ends, 0, HIGH)] - 1, log.item_starts[cell(ends, 0, LOW)] - 1, -1):
        column, places = _column_start(engine, log, log.items[at]), places_of(log, log.items[at])
        for row in range(ends.stop):
            end = cell(ends, row, HIGH)
            found = _next(engine, column, places, cell(ends, row, LOW), end)
            if found > log.before[end] or end > log.last[found]:
                break
        else:
            return True
    return False


@helper
def _companion(engine: Growth, log: Log, walk: Walk, depth: int, ends: Rows) -> int:
    """The lowest item that every end holds besides those of the last step, or FOREVER."""
    own, first = walk.frames[depth].shorter, cell(ends, 0, HIGH)
    for at in range(log.item_starts[first], log.item_starts[first + 1]):
        item = log.items[at]
        if own < depth and walk.path[own] >> 1 == item:
            own += 1
            continue
        column, places = _column_start(engine, log, item), places_of(log, item)
        for row in range(ends.stop):
            end = cell(ends, row, HIGH)
            if _next(engine, column, places, end, end) != end:
                break
        else:
            return item
    return FOREVER
