"""One query against every window of a long series, a window a lane, coarse to fine.

Sums over 4, 16, 64... consecutive values are tabulated for every position, each level from the one below. They give
every window's mean and spread without a running total, so rounding never drifts and a gap spoils only its own windows.
They also give the means of a window's segments, whose distance from the query's is a lower bound (Keogh et al. 2001;
Yi and Faloutsos 2000). A group of windows goes down a level only while one of them is still within the limit; the last
level is the distance itself. Smooth data costs O(log m) a window, and noise O(m).
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import (
    Vector,
    bits,
    convert,
    first,
    fma,
    load,
    load_first,
    lowest_bit,
    magnitude,
    maximum,
    select,
    splat,
    sqrt,
    store,
)
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.ragged import Floats, Integers
from seqmine.data.spans import Runs, Spans
from seqmine.measures.comparer import Estimates
from seqmine.measures.kernels.lockstep import Lockstep
from seqmine.measures.kernels.powers import accumulate
from seqmine.transforms.normalizing import NONE, ZSCORE
from seqmine.transforms.staging import LANES, has_gap, staged

_CHUNK = 1024
# Bounds the relative error of a tabulated sum, and of the few operations that follow it.
_EPSILON = 2.0**-45
# A window whose spread is this small beside its distance from the chunk's origin is left to the exact path.
_WORST_CONDITION = 1e8


class _Query(NamedTuple):
    """`means[channel, level]` starts with the query's means over segments of 4**level values. So does `radii`."""

    means: Array
    radii: Array
    has_radii: bool
    length: int
    mode: int
    norm: float


class _Tables(NamedTuple):
    """`sums[channel, level, t]` adds up the 4**level values from `t`, and `squares` likewise their squares."""

    sums: Array
    squares: Array
    lanes: Array


class Sliding(Lockstep):
    """A summed-powers measure."""

    def slide(self, query: Spans, runs: Runs, limit: float) -> Estimates:
        row = staged(query, self.rules.mode)[0]
        if has_gap(row):
            return super().slide(query, runs, limit)
        series = row.reshape(query.width, -1)[:, : query.lengths[0]]
        found = self.estimate(series, runs, limit)
        # Equal estimates in a row are most likely a flat stretch, whose ties only exact distances can settle.
        if (doubtful := np.isnan(found.low) | (np.diff(found.high, prepend=np.nan) == 0)).any():
            found.low[doubtful] = found.high[doubtful] = self._settle(query, found.starts[doubtful])
        return found.at(~(found.low > limit))

    def estimate(self, series: Floats, runs: Runs, limit: float) -> Estimates:
        """As `slide`, for a normalised query, channels by elements. Here NaN marks a window to compute exactly."""
        found = descend(self.form, series, None, self.comparison.data.values, self.rules.mode, runs, limit)
        assert found is not None
        return found

    def _settle(self, query: Spans, starts: Integers) -> Floats:
        """Exact distances. Along a flat stretch each window equals the one before, and is not computed again."""
        length = int(query.lengths[0])
        values = self.comparison.data.values[starts[0] : starts[-1] + length]
        fresh = np.ones(len(starts), bool)
        if len(values) < len(starts) * length // 16:
            changes = np.append(0, (values[1:] != values[:-1]).any(axis=1).cumsum())
            at = starts - starts[0]
            fresh[1:] = changes[at[1:] + length - 1] != changes[at[:-1]]
        return self.at(query, starts[fresh])[fresh.cumsum() - 1]


def descend(
    form: Any,
    series: Floats,
    radii: Floats | None,
    values: Array,
    mode: int,
    runs: Runs,
    limit: float,
    budget: float = np.inf,
) -> Estimates | None:
    """Estimate the windows within `limit` of a normalised query, given as channels by elements.

    With `radii`, a value counts only by how far it lies beyond that radius from the query's. Gives None once the work
    passes `budget` steps a window and channel.
    """
    width, length = series.shape
    levels = (max(length // 4, 1).bit_length() + 1) // 2
    both = series[None] if radii is None else np.stack([series, radii])
    means = np.empty((len(both), width, levels, length))
    for level in range(levels):
        segments = length >> 2 * level
        means[..., level, :segments] = (
            both[..., : segments << 2 * level].reshape(len(both), width, segments, -1).mean(-1)
        )
    query = _Query(means[0], means[-1], radii is not None, length, mode, float(np.sqrt(np.square(both).sum())))
    chunk = min(max(_CHUNK, 4 * length), int(runs.counts.max()))
    sums, squares = aligned((2, width, levels, round_up(chunk + length, LANES) + 2 * LANES + 8))
    tables = _Tables(sums, squares, aligned((2 * width + 2, LANES)))
    room = int(runs.counts.sum())
    out = Estimates(np.empty(room, np.int64), np.empty(room), np.empty(room))
    found = _slide(form, query, values, runs, chunk, limit, budget, tables, out)
    return None if found < 0 else out.at(slice(found))


@kernel
def _slide(
    form: Any,
    query: _Query,
    values: Array,
    runs: Runs,
    chunk: int,
    limit: float,
    budget: float,
    tables: _Tables,
    out: Estimates,
) -> int:
    found, credit = 0, budget * query.length / 16
    for run in range(len(runs.firsts)):
        for done in range(0, runs.counts[run], chunk):
            start, count = runs.firsts[run] + done, min(chunk, runs.counts[run] - done)
            _tabulate(values, start, count + query.length - 1, query.mode, tables)
            for at in range(0, count, LANES):
                lanes, steps = _estimate(form, query, tables, at, count - at, limit)
                credit += budget - steps / len(query.means)
                if credit < 0:
                    return -1
                while lanes:
                    lane = lowest_bit(lanes)
                    lanes &= lanes - 1
                    out.starts[found] = start + at + lane
                    out.low[found], out.high[found] = tables.lanes[-2, lane], tables.lanes[-1, lane]
                    found += 1
    return found


@helper
def _tabulate(values: Array, start: int, size: int, mode: int, tables: _Tables) -> None:
    width = values.shape[1]
    for channel in range(width):
        origin, t = 0.0, 0
        if mode != NONE:
            while t < size - 1 and np.isnan(values[start + t, channel]):
                t += 1
            origin = values[start + t, channel]
        sums, squares = tables.sums[channel], tables.squares[channel]
        if width > 1:
            for t in range(size):
                sums[0, t] = values[start + t, channel]
        for t in range(0, size, LANES):
            if width > 1:
                moved = load(sums, t, LANES) - origin
            else:
                moved = convert(load_first(values, start + t, LANES, size - t), np.float64) - origin
            store(sums, t, moved)
            store(squares, t, moved * moved)
        _add_levels(sums, size)
        _add_levels(squares, size)


@helper
def _add_levels(table: Array, size: int) -> None:
    for level in range(1, len(table)):
        below, step = table[level - 1], 1 << 2 * (level - 1)
        for t in range(0, size - 4 * step + 1, LANES):
            left = load(below, t, LANES) + load(below, t + step, LANES)
            store(table[level], t, left + (load(below, t + 2 * step, LANES) + load(below, t + 3 * step, LANES)))


@inline
def _window_sums(table: Array, at: int, length: int) -> Vector:
    sums, end = splat(0.0, LANES), at + length
    for level in range(len(table) - 1, -1, -1):
        while at + (1 << 2 * level) <= end:
            sums += load(table[level], at, LANES)
            at += 1 << 2 * level
    return sums


@inline
def _estimate(form: Any, query: _Query, tables: _Tables, at: int, count: int, limit: float) -> tuple[int, int]:
    """A bit for each window from `at` to report, and the steps taken. The estimates end up in `lanes`' last rows."""
    length, width = query.length, len(query.means)
    errors, sound = splat(0.0, LANES), first(LANES, count)
    for channel in range(width):
        squares = _window_sums(tables.squares[channel], at, length)
        mean, scale = splat(0.0, LANES), splat(1.0, LANES)
        if query.mode != NONE:
            mean = _window_sums(tables.sums[channel], at, length) * (1 / length)
        if query.mode == ZSCORE:
            variance = squares * (1 / length) - mean * mean
            scale = 1.0 / sqrt(variance)
            condition = squares * (scale * scale)
            sound &= (condition < _WORST_CONDITION * length) & (variance > 1e-280)
            errors = fma(condition, 1 / np.sqrt(length), errors)
        else:
            sound &= squares >= 0.0
            errors += sqrt(squares)
        store(tables.lanes, 2 * channel * LANES, scale)
        store(tables.lanes, (2 * channel + 1) * LANES, mean * scale)
    errors = fma(errors + query.norm, _EPSILON, 1e-150)
    if form.power == 1:
        errors *= np.sqrt(length * width)
    drift = 1 + _EPSILON * length * width
    reach = (errors + limit) * drift
    alive, sums, steps = _descend(form, query, tables, at, reach * reach if form.power == 2 else reach, bits(sound))
    lanes = alive | bits(first(LANES, count) & ~sound)
    if lanes:
        distances = select(sound, sqrt(sums) if form.power == 2 else sums, np.nan)
        store(tables.lanes, 2 * width * LANES, maximum(0.0, distances / drift - errors))
        store(tables.lanes, (2 * width + 1) * LANES, fma(distances, drift, errors))
    return lanes, steps


@inline
def _descend(form: Any, query: _Query, tables: _Tables, at: int, reach: Vector, alive: int) -> tuple[int, Vector, int]:
    """Clear the bits of the windows whose summed powers exceed `reach`, and give those sums for the rest."""
    sums, steps = splat(0.0, LANES), 0
    for level in range(tables.sums.shape[1] - 1, -1, -1):
        segments, step = query.length >> 2 * level, 1 << 2 * level
        allowed, sums = reach * (1 / step), splat(0.0, LANES)
        for channel in range(len(query.means)):
            table, means = tables.sums[channel, level], query.means[channel, level]
            scale = load(tables.lanes, 2 * channel * LANES, LANES) * (1 / step)
            level_of = load(tables.lanes, (2 * channel + 1) * LANES, LANES)
            for begin in range(0, segments, 16):
                for g in range(begin, min(begin + 16, segments)):
                    differences = fma(load(table, at + g * step, LANES), scale, -means[g]) - level_of
                    if query.has_radii:
                        differences = maximum(0.0, magnitude(differences) - query.radii[channel, level, g])
                    sums = accumulate(form, sums, differences)
                alive &= bits(sums <= allowed)
                steps += 16
                if not alive:
                    return 0, sums, steps
    return alive, sums, steps
