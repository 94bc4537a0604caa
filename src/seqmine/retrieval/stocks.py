"""The indexed values, and how a candidate among them is measured in full.

Entry `e` is the span of `length` elements from element `e * stride`. `width` and `mode` say how a span is staged.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import by_type
from seqmine.compute.memory import Array
from seqmine.data.spans import Spans
from seqmine.measures.kernels.lockstep import distance
from seqmine.measures.kernels.mismatches import mismatches
from seqmine.measures.kernels.powers import Squares
from seqmine.transforms.staging import stage


class Numbers(NamedTuple):
    values: Array
    width: int
    length: int
    stride: int
    mode: int


class Symbols(NamedTuple):
    values: Array
    width: int
    length: int
    stride: int
    mode: int


@by_type
def measured(stock: Any, rows: Array, queries: Spans, query: int, entry: int) -> float:
    """The distance from a query, which is staged in the first of two `rows`, to an entry."""
    raise NotImplementedError


@by_type
def as_length(stock: Any, distance: float) -> float:
    """How far apart two staged spans are at that distance."""
    raise NotImplementedError


@measured.register(Numbers)
def _euclidean(stock: Any, rows: Array, queries: Spans, query: int, entry: int) -> float:
    stage(stock.values, stock.width, entry * stock.stride, stock.length, stock.mode, rows[1])
    return distance(Squares(2), stock.mode, rows[0], rows[1], stock.length, stock.length, stock.width)


@as_length.register(Numbers)
def _same(stock: Any, distance: float) -> float:
    return distance


@measured.register(Symbols)
def _hamming(stock: Any, rows: Array, queries: Spans, query: int, entry: int) -> float:
    start = queries.starts[query]
    return float(mismatches(queries.values[start : start + stock.length], stock.values, entry * stock.stride))


@as_length.register(Symbols)
def _one_hot(stock: Any, distance: float) -> float:
    # A mismatch differs by 1 in the channels of both its symbols.
    return float(np.sqrt(2 * distance))
