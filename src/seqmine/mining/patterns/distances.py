"""A table of distances, which finds and counts the items in ranges of elements, 64 items at a time.

For every element and each of the common items, one byte holds the distance to the item's next occurrence. One
comparison of 64 bytes with a range's length tells which items are in it, and one byte tells where. Rare items are
counted by a scan instead, and found through their id-lists.

A range is a row of four numbers: its first and last element, the last element of a match through it, and its sequence.
"""

from typing import NamedTuple

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import Vector, bits, convert, load, mask_of, minimum, prefetch, resized, select, splat, store
from seqmine.compute.memory import Array, aligned, most_values, wide
from seqmine.data.ragged import offsets_of
from seqmine.mining.patterns.events import Log
from seqmine.mining.patterns.idlists import HIGH, LOW, Rows, cell, places_of, seek
from seqmine.mining.patterns.limits import FOREVER

LIMIT, OWNER, ELEMENT = 2, 3, (1 << 32) - 1
WIDTH, RARE, _FAR = 64, 62, 255
_TABLE_BYTES = 80_000_000
# A scan for 64 items is quicker than their table if a sequence has fewer of them than this, or if few patterns use it.
_WORTH_A_TABLE, _PATTERNS_A_GROUP = 0.3, 5000


class Distances(NamedTuple):
    """The items have a column each, commonest first, in groups of 64.

    Attributes:
        table: For each group, for each element, `stride` bytes. A small alphabet needs fewer than 64.
        columns: Each item's column, or -1 if it is rare.
        rare_items: Element `e` holds those from `rare_starts[e]` to `rare_starts[e + 1]`.
        groups: A bit for each group, and bit RARE if there are rare items.
    """

    table: Array
    stride: int
    columns: Array
    column_items: Array
    rare_items: Array
    rare_starts: Array
    groups: int


class Column(NamedTuple):
    """Where one item's distances start in the table, or -1 if it is rare, and its id-list."""

    start: int
    places: Rows


def distances_in(log: Log, expected_patterns: int) -> Distances:
    sizes, elements = np.diff(log.place_starts), len(log.owner)
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    stride = next((size for size in (16, 32) if len(by_size) <= size), WIDTH)
    dense = np.add.reduceat(sizes[by_size], np.arange(0, len(by_size), WIDTH)) >= _WORTH_A_TABLE * len(log.weights)
    size = stride * elements
    affordable = _TABLE_BYTES // (size + 1) or int(most_values(size // 4) >= size // 4)
    groups = min(int(dense.sum()), affordable, expected_patterns // _PATTERNS_A_GROUP + 1, RARE)
    column_items, columns = by_size[: groups * WIDTH], np.full(len(sizes), -1)
    columns[column_items] = np.arange(len(column_items))
    table = aligned(groups * size, np.uint8, cleared=False)
    run_blocks(
        lambda block: _tabulate(log, columns, block[0], block[1].start, block[1].stop, stride, table),
        [(group, part) for group in range(groups) for part in slices(0, elements, 1 << 16)],
        "Preparing",
    )
    rare_items, rare_starts, flags = log.items[:0], log.item_starts[:0], (1 << groups) - 1
    if len(column_items) < len(by_size):
        rare = (columns < 0)[log.items]
        rare_items, rare_starts = log.items[rare], offsets_of(rare)[log.item_starts].astype(np.int32)
        flags |= 1 << RARE
    return Distances(table, stride, columns, column_items, rare_items, rare_starts, flags)


@kernel
def _tabulate(log: Log, columns: Array, group: int, start: int, stop: int, stride: int, table: Array) -> None:
    row = splat(np.uint8(_FAR), WIDTH)
    for element in range(min(stop + _FAR, len(log.owner)) - 1, start - 1, -1):
        held, at = 0, (group * len(log.owner) + element) * stride
        for place in range(log.item_starts[element], log.item_starts[element + 1]):
            column = columns[log.items[place]]
            held |= (column >> 6 == group) << (column & 63)
        row = select(mask_of(held, WIDTH), 0, minimum(row, _FAR - 1) + 1)
        if element >= stop:
            continue
        if stride == WIDTH:
            store(table, at, row)
        elif stride == 32:
            store(table, at, resized(row, 32, _FAR))
        else:
            store(table, at, resized(row, 16, _FAR))


@inline
def _row(distances: Distances, number: int) -> Vector:
    """A narrow one is loaded as such, so that it touches just one cache line."""
    if distances.stride == WIDTH:
        return load(distances.table, number * WIDTH, WIDTH)
    if distances.stride == 32:
        return resized(load(distances.table, number * 32, 32), WIDTH, _FAR)
    return resized(load(distances.table, number * 16, 16), WIDTH, _FAR)


@inline
def fetch_row(distances: Distances, element: int) -> None:
    prefetch(distances.table, element * distances.stride)


@inline
def column_of(distances: Distances, log: Log, item: int) -> Column:
    column = distances.columns[item]
    return Column(-1 if column < 0 else (column >> 6) * len(log.owner) * WIDTH + (column & 63), places_of(log, item))


@inline
def next_in(distances: Distances, column: Column, low: int, high: int) -> int:
    """The first element from `low` to `high` that holds an item. If none does, any number above `high`."""
    if column.start >= 0:
        distance = wide(distances.table[np.uint64(column.start + low * distances.stride)])
        if high - low < _FAR or distance < _FAR:
            return low + distance
    return _next_listed(column.places, low)


@helper
def _next_listed(places: Rows, low: int) -> int:
    row = seek(places, places.start, LOW, low)
    return cell(places, row, LOW) if row < places.stop else FOREVER


@inline
def ranges_holding(distances: Distances, column: Column, ranges: Rows, hits: Array) -> int:
    """List the ranges that hold an item, each as its row above the bits of its first such ELEMENT, and count them."""
    places, count = column.places, 0
    if column.start >= 0 and ranges.stop - ranges.start < 16 * (places.stop - places.start):
        for row in range(ranges.start, ranges.stop):
            high = cell(ranges, row, HIGH)
            end = next_in(distances, column, cell(ranges, row, LOW), high)
            hits[np.uint64(count)] = row << 32 | end & ELEMENT
            count += end <= high
        return count
    row, place = ranges.start, places.start
    while row < ranges.stop:
        place = seek(places, place, LOW, cell(ranges, row, LOW))
        if place == places.stop:
            break
        row = seek(ranges, row, HIGH, cell(places, place, LOW))
        if row < ranges.stop and cell(ranges, row, LOW) <= cell(places, place, LOW):
            hits[count] = row << 32 | cell(places, place, LOW)
            count, row = count + 1, row + 1
    return count


@inline
def count_group(distances: Distances, log: Log, ranges: Rows, group: int, to_limit: bool) -> tuple[Vector, int]:
    """For each column, the sequences whose ranges hold its item; and the work done.

    `to_limit` gives an upper bound for the ranges as far as their limits.
    """
    totals, recent = splat(np.int32(0), WIDTH), splat(np.uint8(0), WIDTH)
    table, added, seen, previous, hops = group * len(log.owner), 0, 0, -1, 0
    for row in range(ranges.start, ranges.stop):
        low, owner, held = cell(ranges, row, LOW), cell(ranges, row, OWNER), 0
        high = min(cell(ranges, row, LIMIT), low + _FAR) if to_limit else cell(ranges, row, HIGH)
        while not to_limit and high - low >= _FAR:
            held |= bits(_row(distances, table + low) < _FAR)
            low, hops = low + _FAR, hops + 1
        held |= bits(_row(distances, table + low) <= high - low)
        seen &= -wide(owner == previous)
        weight = log.weights[np.uint64(owner)]
        recent = select(mask_of(held & ~seen, WIDTH), recent + weight, recent)
        seen, previous, added = seen | held, owner, added + wide(weight)
        if added >= 128:
            totals, recent, added = totals + convert(recent, np.int32), splat(np.uint8(0), WIDTH), 0
    return totals + convert(recent, np.int32), ranges.stop - ranges.start + hops


@inline
def count_rare(distances: Distances, log: Log, ranges: Rows, tallies: Array) -> tuple[int, int]:
    """The rows of `tallies` get each item's count, the sequence that it was last seen in, and the items seen.

    Returns how many those are, and the work done.
    """
    listed = work = 0
    for row in range(ranges.start, ranges.stop):
        owner, start = cell(ranges, row, OWNER), distances.rare_starts[cell(ranges, row, LOW)]
        weight, stop = wide(log.weights[owner]), distances.rare_starts[cell(ranges, row, HIGH) + 1]
        for at in range(start, stop):
            item = np.uint64(distances.rare_items[np.uint64(at)])
            tallies[2, np.uint64(listed)] = item
            listed += tallies[1, item] == 0
            tallies[0, item] += weight * (tallies[1, item] <= owner)
            tallies[1, item] = owner + 1
        work += stop - start + 1
    return listed, work
