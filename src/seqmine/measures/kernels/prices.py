"""What it costs to pair an element of the query with one of the target, for each kind of element.

Prices are asked for in two ways. A sweep has one query element against a *column*: one element of each of 32 targets,
channels by lanes. A wavefront has 32 query elements against 32 target elements, side by side.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import by_type, helper
from seqmine.compute.lanes import (
    TABLE_BYTES,
    Vector,
    convert,
    gather,
    load,
    look_up,
    magnitude,
    mask_of,
    maximum,
    select,
    store,
)
from seqmine.compute.memory import Array
from seqmine.measures.kernels.powers import accumulate
from seqmine.measures.kernels.recurrences import LANES


class Differences(NamedTuple):
    """Numbers: the squared or absolute differences, as `form` says, summed over channels."""

    form: Any


class Equality(NamedTuple):
    """Symbols of any alphabet, which are equal or not."""

    same: float
    different: float


class Table(NamedTuple):
    """Symbols priced by a matrix, query's by target's, whose rows are padded to at least `LANES`."""

    matrix: Array


class Overlap(NamedTuple):
    """Itemsets, by the share of their items that they do not have in common. Elements are numbers of itemsets.

    `holders` is scratch space: zero, or for each item a bit for each lane of the open column that has it.
    """

    items: Array
    offsets: Array
    holders: Array


@by_type
def open_column(prices: Any, query: Array, column: Array, profile: Array) -> None:
    """Do what a column's prices have in common, leaving it in `profile`, which has a vector for each query element."""
    raise NotImplementedError


@by_type
def price_in_column(prices: Any, query: Array, i: int, column: Array, profile: Array, zero: Vector) -> Vector:
    raise NotImplementedError


@by_type
def price_across(prices: Any, strip: Array, targets: Array, at: int, spare: Array, zero: Vector) -> Vector:
    """Pair `strip`, channels by lanes, with as many elements of `targets`, channels by elements, from `at`."""
    raise NotImplementedError


@by_type
def least_price(prices: Any, envelope: Array, j: int, column: Array, zero: Vector) -> Vector:
    """What column `j` costs at least, given the middles and radii of the ranges that the query's values lie in."""
    raise NotImplementedError


@least_price.register(Differences)
def _beyond_envelope(prices: Any, envelope: Array, j: int, column: Array, zero: Vector) -> Vector:
    sums = zero
    for channel in range(len(column)):
        middle, radius = envelope[0, j * len(column) + channel], envelope[1, j * len(column) + channel]
        sums = accumulate(
            prices.form, sums, maximum(0.0, magnitude(load(column, channel * LANES, LANES) - middle) - radius)
        )
    return sums


@least_price.register(Equality)
@least_price.register(Table)
@least_price.register(Overlap)
def _no_bound(prices: Any, envelope: Array, j: int, column: Array, zero: Vector) -> Vector:
    return zero


@open_column.register(Differences)
@open_column.register(Equality)
def _nothing(prices: Any, query: Array, column: Array, profile: Array) -> None:
    pass


@price_in_column.register(Differences)
def _difference_in_column(prices: Any, query: Array, i: int, column: Array, profile: Array, zero: Vector) -> Vector:
    if len(column) == 1:
        return accumulate(prices.form, zero, load(column, 0, LANES) - query[np.uint64(i)])
    sums = zero
    for channel in range(len(column)):
        sums = accumulate(prices.form, sums, load(column, channel * LANES, LANES) - query[i * len(column) + channel])
    return sums


@price_across.register(Differences)
def _difference_across(prices: Any, strip: Array, targets: Array, at: int, spare: Array, zero: Vector) -> Vector:
    sums = zero
    for channel in range(len(strip)):
        sums = accumulate(prices.form, sums, load(targets[channel], at, LANES) - load(strip[channel], 0, LANES))
    return sums


@price_in_column.register(Equality)
def _equality_in_column(prices: Any, query: Array, i: int, column: Array, profile: Array, zero: Vector) -> Vector:
    return select(load(column, 0, LANES) == query[np.uint64(i)], zero + prices.same, prices.different)


@price_across.register(Equality)
def _equality_across(prices: Any, strip: Array, targets: Array, at: int, spare: Array, zero: Vector) -> Vector:
    return select(load(strip, 0, LANES) == load(targets, at, LANES), zero + prices.same, prices.different)


@open_column.register(Table)
def _open_table(prices: Any, query: Array, column: Array, profile: Array) -> None:
    # A row for each symbol of the alphabet or for each element of the query, whichever is fewer.
    matrix, symbols = prices.matrix, load(column, 0, LANES)
    for row in range(min(len(matrix), len(query))):
        line = matrix[row if len(matrix) <= len(query) else np.int64(query[row])]
        small = len(matrix) * matrix.itemsize <= TABLE_BYTES
        store(profile, row * LANES, look_up(line, symbols) if small else gather(line, symbols))


@price_in_column.register(Table)
def _table_in_column(prices: Any, query: Array, i: int, column: Array, profile: Array, zero: Vector) -> Vector:
    return load(profile, (np.int64(query[np.uint64(i)]) if len(prices.matrix) <= len(query) else i) * LANES, LANES)


@price_across.register(Table)
def _table_across(prices: Any, strip: Array, targets: Array, at: int, spare: Array, zero: Vector) -> Vector:
    return gather(prices.matrix, load(strip, 0, LANES) * prices.matrix.shape[1] + load(targets, at, LANES))


@open_column.register(Overlap)
def _open_overlap(prices: Any, query: Array, column: Array, profile: Array) -> None:
    elements = load(column, 0, LANES)
    sizes = convert(gather(prices.offsets, elements + 1) - gather(prices.offsets, elements), np.float64)
    _toggle_holders(prices, column)
    for i in range(len(query)):
        items = prices.items[prices.offsets[query[i]] : prices.offsets[query[i] + 1]]
        both = sizes + len(items)
        apart = both
        for item in items:
            apart = select(mask_of(prices.holders[item], LANES), apart - 2, apart)
        store(profile, i * LANES, apart / maximum(both, 1))
    _toggle_holders(prices, column)


@helper
def _toggle_holders(prices: Any, column: Array) -> None:
    for lane in range(LANES):
        for item in prices.items[prices.offsets[column[0, lane]] : prices.offsets[column[0, lane] + 1]]:
            prices.holders[item] ^= 1 << lane


@price_in_column.register(Overlap)
def _overlap_in_column(prices: Any, query: Array, i: int, column: Array, profile: Array, zero: Vector) -> Vector:
    return load(profile, i * LANES, LANES)


@price_across.register(Overlap)
def _overlap_across(prices: Any, strip: Array, targets: Array, at: int, spare: Array, zero: Vector) -> Vector:
    for lane in range(LANES):
        a, b = strip[0, lane], targets[0, at + lane]
        x = prices.items[prices.offsets[a] : prices.offsets[a + 1]]
        y = prices.items[prices.offsets[b] : prices.offsets[b + 1]]
        i = j = shared = 0
        while i < len(x) and j < len(y):
            shared += x[i] == y[j]
            i, j = i + (x[i] <= y[j]), j + (y[j] <= x[i])
        spare[lane] = (len(x) + len(y) - 2 * shared) / max(len(x) + len(y), 1)
    return load(spare, 0, LANES)
