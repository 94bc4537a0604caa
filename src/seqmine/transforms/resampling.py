"""Putting sequences on another grid, and filling their gaps."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from seqmine.compute.memory import check_fits
from seqmine.data.events import grouped
from seqmine.data.periods import Periods
from seqmine.data.ragged import Floats, Integers, offsets_of, part_of, positions_in, ranges
from seqmine.data.sequences import Sequences
from seqmine.data.times import Times

Summary = Literal["mean", "median", "sum", "min", "max", "first", "last"]


def in_bins(data: Sequences, every: Periods | int, how: Summary) -> Sequences:
    """One element for each period, or each so many points. Numbers get a gap where a period has none."""
    numbers = positions_in(data.lengths) // every if isinstance(every, int) else every.numbers(data.flat_times())
    if data.kind != "numbers":
        return _as_itemsets(data, numbers, every)
    firsts = numbers[data.offsets[:-1]]
    counts = numbers[data.offsets[1:] - 1] - firsts + 1
    check_fits(int(counts.sum(dtype=float)) * (data.width + 3), "Choose a longer period.")
    offsets = offsets_of(counts)
    bins = numbers + (offsets[:-1] - firsts).repeat(data.lengths)
    if isinstance(every, int):
        times = data.times and _at(data.flat_times(), bins.searchsorted(np.arange(offsets[-1])))
    else:
        times = every.starts(ranges(firsts, counts))
    if times is not None and data.times is not None and data.times.shared:
        times = replace(_at(times, slice(counts[0])), shared=True)
    return data.with_numbers(_summarised(data.values, bins, int(offsets[-1]), how), offsets=offsets, times=times)


def _at(times: Times, which: Any) -> Times:
    return replace(times, values=times.values[which])


def _summarised(values: Floats, bins: Integers, count: int, how: str) -> Floats:
    import polars as pl

    out = np.full((count, values.shape[1]), np.nan)
    present = pl.exclude("bin").drop_nulls()
    table = pl.DataFrame({"bin": bins} | {str(n): column for n, column in enumerate(values.T)}, nan_to_null=True)
    groups = table.set_sorted("bin").cast({pl.Float32: pl.Float64}).group_by("bin", maintain_order=True)
    summary = groups.agg(pl.when(present.len() > 0).then(getattr(present, how)()))
    out[summary["bin"].to_numpy()] = summary.drop("bin").to_numpy()
    return out


def _as_itemsets(data: Sequences, numbers: Integers, every: Periods | int) -> Sequences:
    """The events of each bin as one itemset. Bins without any are left out."""
    events = data.untied()
    edges = data.item_offsets if data.tied is None else data.tied.offsets
    if edges is not None:
        numbers = numbers.repeat(np.diff(edges))
        times = data.times and _at(data.flat_times(), np.arange(len(edges) - 1).repeat(np.diff(edges)))
        events = replace(events, offsets=edges[data.offsets], item_offsets=None, times=times)
    fresh = np.ones(len(numbers) + 1, bool)
    fresh[1:-1] = numbers[1:] != numbers[:-1]
    fresh[events.offsets] = True
    times = every.starts(numbers) if isinstance(every, Periods) else events.times and events.flat_times()
    merged = grouped(replace(events, times=times, source=data.source), fresh)
    return merged if data.kind == "symbols" or data.tied else replace(merged, tied=None)


def to_length(data: Sequences, points: int) -> Sequences:
    """Each series as so many points, evenly spaced from its first to its last, by linear interpolation."""
    check_fits(len(data) * points * (3 * data.width + 4), "Choose fewer points.")
    places = (np.linspace(0, 1, points) * (data.lengths[:, None] - 1)).ravel()
    below, share = np.floor(places).astype(np.int64), (places % 1)[:, None]
    below += data.offsets[:-1].repeat(points)
    low, high = data.values[below].astype(np.float64), data.values[below + (share[:, 0] > 0)]
    return data.with_numbers(low + (high - low) * share, offsets=np.arange(len(data) + 1) * points, times=None)


def filled(data: Sequences, longest: int | None) -> Sequences:
    """Fill runs of at most `longest` gaps that have a value on both sides, linearly in time or else in position."""
    values = data.values.astype(np.float64)
    axis = np.arange(len(values)) if data.times is None else data.flat_times().values
    for column in values.T:
        known = np.concatenate([[-1], np.flatnonzero(~np.isnan(column)), [len(column)]])
        gaps = np.flatnonzero(np.isnan(column))
        place, rows = known.searchsorted(gaps), part_of(data.offsets, gaps)
        before, after = known[place - 1], known[place]
        inside = (
            (before >= data.offsets[rows])
            & (after < data.offsets[rows + 1])
            & (after - before - 1 <= (longest or np.inf))
        )
        gaps, before, after = gaps[inside], before[inside], after[inside]
        passed, whole = ((axis[end] - axis[before]).astype(np.float64) for end in (gaps, after))
        column[gaps] = column[before] + (column[after] - column[before]) * passed / np.where(whole, whole, 1)
    return data.with_numbers(values)
