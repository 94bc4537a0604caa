"""Autoregression, by least squares on the values whose lags are all there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import product
from math import e, inf, log2, pi
from typing import Annotated, Any

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.ragged import Floats, positions_in
from seqmine.data.sequences import Sequences, frozen
from seqmine.errors import InputError, counted, option, quote
from seqmine.models.lagged import Lagged, Opening, trailing_gaps
from seqmine.models.model import Capability, Model, check_width
from seqmine.models.probabilities import Learned, numbers
from seqmine.models.seasons import seasons_of
from seqmine.models.stepping import Forecast, Normal
from seqmine.models.training import Plan, train
from seqmine.results.matrices import Matrix
from seqmine.signatures import Between, Count, check_fields

_ORDERS = (*range(13), 16, 20, 24, 32)
_CYCLES, _MOST_LAGS = (1, 2, 4, 8), 100
_CHOSEN_ON = 1 << 17
_IN_CACHE, _PRODUCTS_AT_ONCE = 1024, 1 << 26
_FADED = 5000


@dataclass(frozen=True, eq=False, repr=False)
class AR(Lagged):
    """Each value is a weighted sum of earlier ones, plus normal noise. Each channel goes by its own past.

    >>> sm.predict([0, 8], AR(coefficients=[0.5]), steps=3, backtest=0).table["forecast"].to_list()
    [4.0, 2.0, 1.0]

    Args:
        order: How many of the latest values. By default, the number up to 32 that gives the shortest message.
        season: The length of a cycle in points, or two such as "24,168", to look back whole cycles too; or 1 for
            none. With no order given, cycles are looked for.
        frame: Fit each stretch of this many points by itself, joining neighbours that one model describes better.
        coefficients: The weights of the values 1, 2, ... points before, in a row for each channel.
        intercept: The constant that is added. The default is 0.
        variance: That of the noise. The default is 1.
    """

    order: Annotated[int, Between(0, 2000)] | None = None
    season: Any = None
    frame: Count | None = None
    coefficients: Any = None
    intercept: Any = None
    variance: Any = None
    lags: Learned = None
    opening: Learned = None

    def __post_init__(self) -> None:
        check_fields(self)
        fields = vars(self)
        if self.season is not None:
            fields["season"] = _periods(self.season)
        if self.coefficients is None:
            if self.intercept is not None or self.variance is not None:
                raise InputError(f"{option('intercept')} and {option('variance')} go with {option('coefficients')}.")
            return
        if self.frame is not None:
            raise InputError(f"{option('frame')} is for fitting, so it does not go with {option('coefficients')}.")
        given = self.coefficients
        rows = np.atleast_2d(numbers(given, "coefficients") if self.lags is None or len(self.lags) else given)
        if self.lags is None:
            fields["order"] = rows.shape[-1] if self.order is None else self.order
            fields["lags"] = _lags(fields["order"], self.season or ())
        fields["coefficients"], fields["lags"] = frozen(rows), tuple(map(int, self.lags))
        if rows.ndim > 2 or rows.shape[1] != len(self.lags) or min(self.lags, default=1) < 1:
            raise InputError(
                f"{option('coefficients')} must have {counted(len(self.lags), 'number')} for each channel."
            )
        for name, default in (("intercept", 0), ("variance", 1)):
            values = numbers(default if fields[name] is None else fields[name], name).ravel()
            if len(values) not in (1, len(rows)) or (name == "variance" and values.min() < 1e-250):
                raise InputError(f"{option(name)} takes a number{' above 0' * default}, or one for each channel.")
            fields[name] = np.broadcast_to(values, len(rows))
        if self.opening is not None:
            fields["opening"] = numbers(self.opening, "opening")

    @cached_property
    def ready(self) -> bool:
        return self.coefficients is not None

    @cached_property
    def sd(self) -> Floats:
        return np.sqrt(self.variance)

    @cached_property
    def free_parameters(self) -> int:
        return int(self.coefficients.size + 2 * len(self.variance))

    def can(self, capability: Capability) -> bool:
        return super().can(capability) if self.frame is None else capability not in ("weigh", "sum", "tally", "follow")

    def describe(self) -> str:
        seasons = " and ".join(map(str, self.season or ()))
        return f"AR{'' if self.order is None else f'({self.order})'}" + f" with a season of {seasons}" * bool(seasons)

    def expect(self, channel: int, lagged: Floats) -> Floats:
        return np.einsum("l,ln->n", self.coefficients[channel], lagged) + self.intercept[channel]

    def extend(self, channel: int, values: Floats, start: int) -> None:
        values[:, start:] += self.intercept[channel]
        self._recur(channel, values, start)

    def forecast(self, series: Sequences, steps: int, level: float, random: np.random.Generator) -> Forecast:
        check_width(self, len(self.sd), series)
        centre, spread = np.empty((2, steps, series.width))
        for channel in range(series.width):
            reach = steps + trailing_gaps(series.values[:, channel])
            centre[:, channel] = self.continued(series, channel, np.zeros((1, reach)))[0, -steps:]
            spread[:, channel] = np.hypot.accumulate(self._echo(channel, reach))[-steps:] * self.sd[channel]
        return Forecast.around(Normal(centre, spread), level)

    def trained(self, data: Sequences, plan: Plan) -> Model:
        if self.frame is None:
            return train(self, data, plan)
        from seqmine.models.piecewise import fitted_by_frames

        return fitted_by_frames(replace(self, frame=None, season=self.season or 1), self.frame, data, plan)

    def candidates(self, data: Sequences) -> Iterable[Model]:
        """One form, since all orders and seasons can be compared on a single table of sums."""
        if self.lags is not None or self.order is not None:
            return [replace(self, lags=_lags(self.order or 0, self.season or ()) if self.lags is None else self.lags)]
        found = seasons_of(data) if self.season is None else self.season
        choices = dict.fromkeys([(), *((season,) for season in found), found]) if self.season is None else [found]
        reach = int(data.lengths.max()) // 2
        forms = {
            lags: (order, seasons or 1)
            for seasons, order, cycles in product(choices, _ORDERS, _CYCLES)
            if max(lags := _lags(order, seasons, cycles), default=0) <= reach and len(lags) <= _MOST_LAGS
        } or {_lags(0, found): (0, found)}
        order, season = forms[lags := _best_lags(list(forms), data)]
        return [replace(self, order=order, season=season, lags=lags)]

    def initial(self, data: Sequences, random: np.random.Generator) -> AR:
        opening = Opening.of(data)
        zeros = np.zeros((data.width, len(self.lags)))
        model = replace(self, coefficients=zeros, intercept=opening.mean, variance=opening.sd**2, opening=opening)
        if (rows := int(_whole_rows(data, self.lags).min())) < (needed := len(self.lags) + 2):
            raise InputError(
                f"{self.describe()} needs {needed} values that each have all of their lags, up to {model.memory:,} "
                f"points back, and {data.source.name} has {rows}. Lower {option('order')} or {option('season')}."
            )
        return model

    def tally(self, data: Sequences, weights: Floats) -> Floats:
        """For each channel, the sums of products of 1, the lags and the value, which are first made z-scores."""
        check_width(self, len(self.sd), data)
        return _products(data, self.lags, self._opening, weights)

    def refitted(self, statistics: Floats) -> AR:
        rows, intercept, variance = (np.array(values) for values in (self.coefficients, self.intercept, self.variance))
        for channel, (sums, mean, sd, _, _, floor) in enumerate(zip(statistics, *self._opening, strict=True)):
            if sums[0, 0] > 1e-100:
                solution, left = _solved(sums)
                rows[channel], variance[channel] = solution[1:], max(left * sd**2, floor)
                intercept[channel] = mean * (1 - solution[1:].sum()) + sd * solution[0]
        return replace(self, coefficients=rows, intercept=intercept, variance=variance, opening=self._opening)

    def message_bits(self, statistics: Floats) -> float:
        """The length of the two-part message, as z-scores, for the values behind some statistics."""
        return _message_bits(statistics, self._opening)

    def matrices(self) -> Iterator[Matrix]:
        channels = (self.report and self.report.channels) or list(map(str, range(len(self.sd))))
        if self.lags:
            yield Matrix("coefficients", channels, list(map(str, self.lags)), self.coefficients, probabilities=False)
        noise = np.column_stack([self.intercept, self.variance])
        yield Matrix("noise", channels, ["intercept", "variance"], noise, probabilities=False)

    @cached_property
    def _opening(self) -> Opening:
        """Given coefficients start as their stationary process does, or else as a random walk from 0."""
        if self.opening is not None:
            return Opening(*self.opening)
        rows = []
        for channel, sd in enumerate(self.sd):
            if np.abs((echo := self._echo(channel, _FADED + self.memory))[_FADED - 1 :]).max() < 1e-6:
                mean, slope = self.intercept[channel] * echo.sum(), echo[1:] @ echo[:-1] / (echo @ echo)
                spread = sd * np.linalg.norm(echo)
                rows.append([mean, spread, slope, spread * np.sqrt(1 - slope**2), 1e-12 * sd**2])
            else:
                rows.append([0, sd, 1, sd, 1e-12 * sd**2])
        return Opening(*np.array(rows).T)

    def _echo(self, channel: int, steps: int) -> Floats:
        """What a unit shock adds to each value from then on."""
        values = np.zeros((1, self.memory + steps))
        values[0, self.memory] = 1
        self._recur(channel, values, self.memory)
        return values[0, self.memory :]

    def _recur(self, channel: int, values: Floats, start: int) -> None:
        from seqmine.models.kernels.sampling import continue_series

        continue_series(values, start, np.array(self.lags, np.int64), np.array(self.coefficients[channel], np.float64))


def _periods(given: Any) -> tuple[int, ...]:
    periods = np.ones(1) if isinstance(given, tuple | list) and not given else numbers(given, "season").ravel()
    if len(periods) > 2 or (periods % 1).any() or not 1 <= periods.min() <= periods.max() <= 1e6:
        raise InputError(f'{option("season")} takes one or two whole numbers such as "24,168", not {quote(given)}.')
    return tuple(sorted({int(period) for period in periods} - {1}))


@cache
def _lags(order: int, seasons: tuple[int, ...], cycles: int = 1) -> tuple[int, ...]:
    """Those of a product of short and seasonal autoregressions, each with a coefficient of its own."""
    bases = {0, sum(seasons), *seasons, *(season * cycle for season in seasons[:1] for cycle in range(1, cycles + 1))}
    bases |= {2 * season for season in seasons if cycles > 1}
    return tuple(sorted({base + lag for base in bases for lag in range(order + 1)} - {0}))


def _best_lags(choices: list[tuple[int, ...]], data: Sequences) -> tuple[int, ...]:
    """All are compared on the same values, so the widest are dropped until gaps and ends leave enough of those."""
    opening, observed = Opening.of(data), (~np.isnan(data.values)).sum(axis=0)
    choices = sorted(choices, key=lambda lags: len(lags) + max(lags, default=0) / 4)
    while True:
        union = sorted(set().union(*choices))
        rows = _whole_rows(data, union)
        if len(choices) == 1 or ((rows >= observed / 2) & (rows >= 3 * max(map(len, choices)))).all():
            break
        choices = choices[: len(choices) * 4 // 5]
    sums = _products(data, union, opening, np.ones(len(data.values)), len(data.values) // _CHOSEN_ON + 1)

    def length(lags: tuple[int, ...]) -> float:
        kept = np.concatenate([[0], np.searchsorted(union, lags) + 1, [-1]])
        return _message_bits(sums[:, kept[:, None], kept], opening)

    return min(choices, key=length)


def _whole_rows(data: Sequences, lags: Sequence[int]) -> Any:
    """For each channel, how many values have all their lags."""
    return np.array([_whole(data, channel, lags).sum() for channel in range(data.width)])


def _whole(data: Sequences, channel: int, lags: Sequence[int]) -> Array:
    whole = positions_in(data.lengths) >= max(lags, default=0)
    if data.missing and whole.any():
        known = ~np.isnan(data.values[:, channel])
        for lag in (0, *lags):
            whole[lag:] &= known[: len(known) - lag]
    return whole


def _products(data: Sequences, lags: Sequence[int], opening: Opening, weights: Floats, every: int = 1) -> Floats:
    """As `tally`, on one in `every` of the blocks of the data."""
    from seqmine.models.kernels.products import LANES, add_products

    size, reach, found = len(lags) + 2, max(lags, default=0), []
    # A row of ones comes first, and then the z-scores, with those that the first element's lags reach back to.
    starts = np.array([0, *(_IN_CACHE + reach - lag for lag in (*lags, 0)), 0, 0, 0])

    def multiply(scores: Floats, own: Floats, block: slice) -> Floats:
        sums, work = np.zeros((size, size + 3)), aligned(_IN_CACHE)
        for part in slices(block.start, block.stop, _IN_CACHE)[::every]:
            values = np.append(np.ones(_IN_CACHE), scores[part.start : part.start + reach + _IN_CACHE])
            add_products(values, starts, own[part.start : round_up(part.stop, LANES)], work, sums)
        return sums

    blocks = slices(0, len(weights), _IN_CACHE * every * max(_PRODUCTS_AT_ONCE // size**2 // _IN_CACHE, 1))
    for channel, (mean, sd, *_) in enumerate(zip(*opening, strict=True)):
        scores, own = np.zeros(reach + len(weights) + LANES), np.zeros(len(weights) + LANES)
        scores[reach:-LANES] = np.nan_to_num((data.values[:, channel].astype(np.float64) - mean) / sd, copy=False)
        own[:-LANES] = weights * _whole(data, channel, lags)
        sums = sum(run_blocks(partial(multiply, scores, own), blocks, "Fitting"), np.zeros((size, size + 3)))
        found.append(np.triu(sums[:, :size]) + np.triu(sums[:, :size], 1).T)
    return np.array(found)


def _solved(sums: Floats) -> tuple[Floats, float]:
    """The least-squares coefficients, and the mean square that they leave. A trace of ridge settles any ties."""
    products, targets = sums[:-1, :-1], sums[:-1, -1]
    solution = np.linalg.solve(products + np.eye(len(products)) * 1e-14 * products.trace(), targets)
    return solution, float(sums[-1, -1] - solution @ (2 * targets - products @ solution)) / sums[0, 0]


def _message_bits(statistics: Floats, opening: Opening) -> float:
    bits = 0.0
    for sums, floor in zip(statistics, opening.floor / opening.sd**2, strict=True):
        if (count := sums[0, 0]) < 2 * len(sums):
            return inf
        bits += (count * log2(2 * pi * e * max(_solved(sums)[1], floor)) + len(sums) * log2(count)) / 2
    return bits
