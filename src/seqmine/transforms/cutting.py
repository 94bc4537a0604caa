"""Cutting sequences into shorter ones, and dropping repeats."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from seqmine.compute.memory import check_fits
from seqmine.data.periods import Periods
from seqmine.data.ragged import Integers, offsets_of, part_of, positions_in, ranges
from seqmine.data.sequences import Sequences
from seqmine.errors import option


def by_period(data: Sequences, periods: Periods) -> Sequences:
    """A sequence for each period in which there is any element, named after it."""
    numbers = periods.numbers(data.flat_times())
    starts = _starts_where(data, numbers[1:] != numbers[:-1])
    distinct, places = np.unique(numbers[starts], return_inverse=True)
    return _pieces(data, starts, np.append(starts[1:], len(numbers)), pl.Series(periods.names(distinct))[places])


def at_pauses(data: Sequences, pause: Any) -> Sequences:
    """A new sequence after each wait longer than `pause`, numbered from 1 within the one that it came from."""
    starts = _starts_where(data, np.diff(data.flat_times().values) > pause)
    rows = part_of(data.offsets, starts)
    numbers = np.arange(len(rows)) - rows.searchsorted(rows) + 1
    return _pieces(data, starts, np.append(starts[1:], data.offsets[-1]), pl.Series(numbers))


def into_windows(data: Sequences, length: int, step: int) -> Sequences:
    """Every whole window that starts a multiple of `step` into a sequence, named by that position."""
    counts = np.maximum((data.lengths - length) // step + 1, 0)
    check_fits(
        int(counts.sum()) * length * (data.width + 4), f"Raise {option('step')}, or use find, which copies no windows."
    )
    positions = positions_in(counts) * step
    starts = data.offsets[:-1].repeat(counts) + positions
    return _pieces(data, starts, starts + length, pl.Series(positions))


def without_repeats(data: Sequences) -> Sequences:
    """Keep the first of each run of equal elements."""
    if data.item_offsets is None:
        values = data.values.reshape(len(data.values), data.width)
        differs = ((values[1:] != values[:-1]) & ((values[1:] == values[1:]) | (values[:-1] == values[:-1]))).any(
            axis=1
        )
    else:
        sizes = np.diff(data.item_offsets)
        differs = sizes[1:] != sizes[:-1]
        alike = np.flatnonzero(~differs)
        items = ranges(data.item_offsets[alike], sizes[alike])
        unequal = data.values[items] != data.values[items + sizes[alike].repeat(sizes[alike])]
        differs[alike.repeat(sizes[alike])[unequal]] = True
    kept = _starts_where(data, differs)
    return data.gathered(kept, kept.searchsorted(data.offsets))


def _starts_where(data: Sequences, after: Any) -> Integers:
    """The elements that start a sequence, or follow a place that is marked in `after`."""
    marked = np.zeros(data.offsets[-1] + 1, bool)
    marked[1:-1], marked[data.offsets] = after, True
    return np.flatnonzero(marked[:-1])


def _pieces(data: Sequences, starts: Integers, ends: Integers, labels: pl.Series) -> Sequences:
    """The stretches between flat positions. If there were several sequences, each id begins with its sequence's."""
    rows, names, offsets = part_of(data.offsets, starts), labels.cast(pl.String), offsets_of(ends - starts)
    if offsets[-1] == data.offsets[-1] and (offsets[:-1] == starts).all():
        pieces = replace(data, offsets=offsets, times=data.times and data.flat_times())
    else:
        pieces = data.gathered(ranges(starts, ends - starts), offsets)
    names = names if len(data) == 1 else data.id_column(rows) + " " + names
    return replace(pieces, names=names, attributes=None if data.attributes is None else data.attributes[rows])
