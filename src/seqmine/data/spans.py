"""Stretches of a collection, in the flat form that kernels take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences, frozen


class Spans(NamedTuple):
    """Whole sequences or windows into them; a kernel cannot tell which.

    Attributes:
        values: All the collection's values, flat, with `width` for each element.
        width: The number of channels.
        starts: The element at which each span starts.
        lengths: How many elements each has.
        entries: The number that results know each by: a sequence's row, or a window's start.
    """

    values: NDArray[Any]
    width: int
    starts: Integers
    lengths: Integers
    entries: Integers


def whole(data: Sequences, rows: Integers | None = None) -> Spans:
    """The sequences at `rows`, by default all."""
    if rows is None:
        return Spans(data.values.reshape(-1), data.width, data.offsets[:-1], data.lengths, frozen(np.arange(len(data))))
    starts = frozen(data.offsets[rows])
    return Spans(data.values.reshape(-1), data.width, starts, frozen(data.offsets[rows + 1] - starts), frozen(rows))


def windows(data: Sequences, starts: Integers, length: int) -> Spans:
    """The windows of one length at the flat positions `starts`."""
    starts = frozen(np.ascontiguousarray(starts))
    return Spans(data.values.reshape(-1), data.width, starts, frozen(np.full(len(starts), length)), starts)


def part(spans: Spans, which: slice | NDArray[Any]) -> Spans:
    """Some of the spans."""
    return Spans(spans.values, spans.width, *(frozen(array[which]) for array in spans[2:]))


class Runs(NamedTuple):
    """Windows without a list of them: run `i` has `counts[i]`, at consecutive flat positions from `firsts[i]`."""

    firsts: Integers
    counts: Integers


def all_windows(data: Sequences, length: int) -> Runs:
    """Every window of one length that lies inside a sequence."""
    long_enough = data.lengths >= length
    return Runs(data.offsets[:-1][long_enough], data.lengths[long_enough] - length + 1)
