"""What the models share that predict each channel from its own values at some lags.

A value whose lags are not all there, at the start or after a gap, is priced from the value before it, or else from
the channel's mean. Every observed value therefore has a proper density.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.memory import check_fits
from seqmine.data.ragged import Floats, Integers, part_of
from seqmine.data.sequences import Kind, Sequences
from seqmine.models import stepping
from seqmine.models.model import Model, check_width
from seqmine.models.spreads import least_variances, spread_of
from seqmine.models.stepping import Normal

_VALUES_AT_ONCE = 1 << 19
_LEAST_VARIANCE = 1e-13


class Opening(NamedTuple):
    """For each channel: its spread, how a value leans on the one before, and the least variance allowed."""

    mean: Floats
    sd: Floats
    slope: Floats
    step_sd: Floats
    floor: Floats

    @classmethod
    def of(cls, data: Sequences) -> Opening:
        mean, sd = spread = spread_of(data)
        floor = least_variances(data, spread, _LEAST_VARIANCE)
        slope, step_sd = np.zeros(data.width), sd.copy()
        for channel in range(data.width):
            pairs = windows(data, channel, [1, 0], slice(0, len(data.values))) - mean[channel]
            before, after = pairs[:, ~np.isnan(pairs).any(axis=0)] / sd[channel]
            if len(before) > 2 and before.any():
                slope[channel] = np.clip(before @ after / (before @ before), -1, 1)
                step_sd[channel] *= np.sqrt(np.mean((after - slope[channel] * before) ** 2))
        return cls(mean, sd, slope, np.maximum(step_sd, np.sqrt(floor)), floor)


class Lagged(Model):
    """A subclass has `lags` and `opening`, and says what to expect from a whole window."""

    lags: Any
    opening: Any

    def expect(self, channel: int, lagged: Floats) -> Floats:
        """The mean after each window, given a row for each lag."""
        raise NotImplementedError

    def extend(self, channel: int, values: Floats, start: int) -> None:
        """From `start`, each row holds shocks. Add to each what the values before it lead one to expect."""
        raise NotImplementedError

    @cached_property
    def sd(self) -> Floats:
        """For each channel, that of a value whose window is whole."""
        raise NotImplementedError

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return ("numbers",)

    @cached_property
    def memory(self) -> int:
        return int(max(self.lags, default=0))

    @cached_property
    def background(self) -> Normal:
        return Normal(self._opening.mean, self._opening.sd)

    @cached_property
    def _opening(self) -> Opening:
        return Opening(*self.opening)

    def surprise(self, data: Sequences) -> Floats:
        self._check_ready()
        check_width(self, len(self.sd), data)
        bits = np.zeros(len(data.values))

        def price(part: slice) -> None:
            for channel in range(data.width):
                rows = windows(data, channel, [*self.lags, 1, 0], part)
                mean, sd = self._expected(channel, rows[:-1])
                bits[part] += Normal(mean[:, None], sd[:, None]).bits(rows[-1, :, None])

        run_blocks(price, slices(0, len(bits), max(_VALUES_AT_ONCE // (len(self.lags) + 4), 1024)), "Scoring")
        return bits

    def predict(self, state: Any) -> Normal:
        recent = np.full((self.memory + 2, len(self.sd)), np.nan)
        if state:
            recent[1 : len(state) + 1] = np.reshape(state[::-1], (len(state), -1))
        rows = recent[[*self.lags, 1]]
        return Normal(*np.hstack([self._expected(channel, rows[:, [channel]]) for channel in range(len(self.sd))]))

    def _expected(self, channel: int, rows: Floats) -> Floats:
        """The mean and the standard deviation after each column, which holds the lags and then the latest value."""
        centre, spread, slope, step_sd, _ = (values[channel] for values in self._opening)
        whole, blind = ~np.isnan(rows[:-1].sum(axis=0)), np.isnan(rows[-1])
        mean, sd = np.where(blind, centre, centre + slope * (rows[-1] - centre)), np.where(blind, spread, step_sd)
        if whole.any():
            mean[whole], sd[whole] = (
                self.expect(channel, rows[:-1] if whole.all() else rows[:-1, whole]),
                self.sd[channel],
            )
        return np.array([mean, sd])

    def skip(self, state: Any) -> Any:
        return self.step(state, np.nan if len(self.sd) == 1 else np.full(len(self.sd), np.nan))

    def last_states(self, data: Sequences) -> list[Any]:
        check_width(self, len(self.sd), data)
        return [tuple(values[max(len(values) - self.memory, 0) :]) for values in data]

    def sample(self, lengths: Integers, random: np.random.Generator) -> Sequences:
        longest, channels = int(lengths.max()), []
        check_fits(len(lengths) * longest * len(self.sd), "Generate fewer or shorter sequences.")
        for channel, (mean, sd, slope, step_sd, _) in enumerate(zip(*self._opening, strict=True)):
            values = random.standard_normal((len(lengths), longest))
            for at in range(min(self.memory, longest)):
                values[:, at] = mean + (
                    slope * (values[:, at - 1] - mean) + step_sd * values[:, at] if at else sd * values[:, 0]
                )
            values[:, self.memory :] *= self.sd[channel]
            self.extend(channel, values, self.memory)
            channels.append(values[np.arange(longest) < lengths[:, None]])
        return stepping.sampled(self, np.column_stack(channels), lengths)

    def pasts(self, series: Sequences, channel: int, origins: Integers) -> tuple[Floats, Integers]:
        """Before each origin: the values up to the last observed, with their gaps bridged; and how many gaps follow."""
        values = series.values[:, channel]
        known = np.flatnonzero(~np.isnan(values))
        ends = np.append(0, known + 1)[known.searchsorted(origins)]
        pasts = np.full((len(origins), self.memory), self._opening.mean[channel])
        if ends.any():
            pasts[ends > 0] = np.interp(ends[ends > 0, None] + np.arange(-self.memory, 0), known, values[known])
        return pasts, np.where(ends, origins - ends, 0)

    def continued(self, channel: int, pasts: Floats, shocks: Floats) -> Floats:
        """For each row of shocks, its past and what follows from them."""
        paths = np.hstack([np.broadcast_to(pasts, (len(shocks), self.memory)), shocks]).copy()
        self.extend(channel, paths, self.memory)
        stepping.check_bounded(self, paths, "steps")
        return paths


def windows(data: Sequences, channel: int, lags: Sequence[int], part: slice) -> Floats:
    """A row for each lag and a column for each element of a part of the data, with NaN before a sequence's start."""
    reach, size = max(lags), part.stop - part.start
    first = max(part.start - reach, 0)
    values = np.append(np.zeros(reach - (part.start - first)), data.values[first : part.stop, channel])
    elements = np.arange(part.start, part.stop)
    positions = elements - data.offsets[part_of(data.offsets, elements)]
    rows, early = np.empty((len(lags), size)), np.flatnonzero(positions < reach)
    for row, lag in zip(rows, lags, strict=True):
        row[:] = values[reach - lag : reach - lag + size]
        row[early[positions[early] < lag]] = np.nan
    return rows
