"""Autoregression, by least squares on the values whose lags are all there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import Annotated, Any

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.memory import check_fits
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Sequences, frozen
from seqmine.errors import InputError, counted, option, quote
from seqmine.models.lagged import Lagged, Opening
from seqmine.models.least_squares import best_lags, message_bits, products_of, recur, solved, whitening, whole_rows
from seqmine.models.model import Capability, Model, check_width
from seqmine.models.probabilities import Learned, numbers
from seqmine.models.seasons import seasons_of
from seqmine.models.stepping import Forecast, critical
from seqmine.models.training import Plan, train
from seqmine.results.matrices import Matrix
from seqmine.signatures import Between, Count, check_fields

_ORDERS = (*range(13), 16, 20, 24, 32)
_CYCLES, _MOST_LAGS = (1, 2, 4, 8), 100
_FADED = 5000
_SLOPES_AT_ONCE, _PRODUCTS_AT_ONCE = 1 << 18, 1 << 25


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
    sums: Learned = None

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
        if self.sums is not None:
            fields["sums"] = numbers(self.sums, "sums").reshape(len(rows), len(self.lags) + 2, len(self.lags) + 2)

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
        return self.forecasts(series, np.array([len(series.values)]), steps, level, random)

    def forecasts(
        self, series: Sequences, origins: Integers, steps: int, level: float, random: np.random.Generator
    ) -> Forecast:
        check_width(self, len(self.sd), series)
        centre, half = np.empty((2, len(origins), steps, series.width))
        for channel in range(series.width):
            pasts, gaps = self.pasts(series, channel, origins)
            for gap in np.unique(gaps).tolist():
                alike = gaps == gap
                paths = self.continued(channel, pasts[alike], np.zeros((alike.sum(), gap + steps)))
                centre[alike, :, channel] = paths[:, -steps:]
                half[alike, :, channel] = self._margins(channel, paths, level)[:, -steps:]
        return Forecast(*(values.reshape(-1, series.width) for values in (centre, centre - half, centre + half)))

    def _margins(self, channel: int, paths: Floats, level: float) -> Floats:
        """Half of each interval along some forecasts, which follow their pasts.

        Fitted coefficients add their own error, by the forecast's slope in each, and a fitted variance Student's t.
        """
        steps, size = paths.shape[1] - self.memory, len(self.lags) + 1
        noise = np.hypot.accumulate(self._echo(channel, steps))
        if self.sums is None or (count := self.sums[channel, 0, 0]) < 1:
            return np.tile(noise * self.sd[channel] * critical(level), (len(paths), 1))
        check_fits(4 * size * steps, f"Lower {option('steps')}.")
        scores = (paths - self._opening.mean[channel]) / self._opening.sd[channel]
        places = self.memory + np.arange(steps) - np.array([0, *self.lags])[:, None]
        whiten = self._whitening[channel]

        def errors(rows: slice) -> Floats:
            slopes = scores[rows].take(places, axis=1)
            slopes[:, 0] = 1
            flat = slopes.reshape(-1, steps)
            parts = slices(0, len(flat), _PRODUCTS_AT_ONCE // (size * steps) + 1)
            run_blocks(lambda part: self._recur(channel, flat[part], 0), parts, "Forecasting")
            return np.linalg.norm(whiten @ slopes, axis=1)

        blocks = slices(0, len(paths), _SLOPES_AT_ONCE // (size * steps) + 1)
        freedom = max(count - size, 1)
        spread = np.hypot(noise, np.vstack(run_blocks(errors, blocks, "Forecasting")))
        return spread * (self.sd[channel] * np.sqrt(count / freedom) * critical(level, freedom))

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
        choices = (
            tuple(dict.fromkeys([(), *((season,) for season in found), found])) if self.season is None else (found,)
        )
        reach = int(data.lengths.max()) // 2
        forms = {lags: form for lags, form in _forms(choices).items() if not lags or lags[-1] <= reach}
        forms = forms or {_lags(0, found): (0, found)}
        order, season = forms[lags := best_lags(list(forms), data)]
        return [replace(self, order=order, season=season, lags=lags)]

    def initial(self, data: Sequences, random: np.random.Generator) -> AR:
        opening = Opening.of(data)
        zeros = np.zeros((data.width, len(self.lags)))
        model = replace(
            self, coefficients=zeros, intercept=opening.mean, variance=opening.sd**2, opening=opening, sums=None
        )
        if (rows := int(whole_rows(data, self.lags).min())) < (needed := len(self.lags) + 2):
            raise InputError(
                f"{self.describe()} needs {needed} values that each have all of their lags, up to {model.memory:,} "
                f"points back, and {data.source.name} has {rows}. Lower {option('order')} or {option('season')}."
            )
        return model

    def tally(self, data: Sequences, weights: Floats) -> Floats:
        """For each channel, the sums of products of 1, the lags and the value, which are first made z-scores."""
        check_width(self, len(self.sd), data)
        return products_of(data, self.lags, self._opening, weights)

    def refitted(self, statistics: Floats) -> AR:
        rows, intercept, variance = (np.array(values) for values in (self.coefficients, self.intercept, self.variance))
        for channel, (sums, mean, sd, _, _, floor) in enumerate(zip(statistics, *self._opening, strict=True)):
            if sums[0, 0] > 1e-100:
                solution, left = solved(sums)
                rows[channel], variance[channel] = solution[1:], max(left * sd**2, floor)
                intercept[channel] = mean * (1 - solution[1:].sum()) + sd * solution[0]
        return replace(
            self, coefficients=rows, intercept=intercept, variance=variance, opening=self._opening, sums=statistics
        )

    def message_bits(self, statistics: Floats) -> float:
        """The length of the two-part message, as z-scores, for the values behind some statistics."""
        return float(message_bits(statistics, self._opening)[-1])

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

    @cached_property
    def _whitening(self) -> dict[int, Floats]:
        return {channel: whitening(sums) for channel, sums in enumerate(self.sums) if sums[0, 0] >= 1}

    def _echo(self, channel: int, steps: int) -> Floats:
        """What a unit shock adds to each value from then on."""
        values = np.eye(1, steps)
        self._recur(channel, values, 0)
        return values[0]

    def _recur(self, channel: int, values: Floats, start: int) -> None:
        recur(values, start, self.lags, self.coefficients[channel])


def _periods(given: Any) -> tuple[int, ...]:
    periods = np.ones(1) if isinstance(given, tuple | list) and not given else numbers(given, "season").ravel()
    if len(periods) > 2 or (periods % 1).any() or not 1 <= periods.min() <= periods.max() <= 1e6:
        raise InputError(f'{option("season")} takes one or two whole numbers such as "24,168", not {quote(given)}.')
    return tuple(sorted({int(period) for period in periods} - {1}))


@lru_cache(64)
def _forms(choices: tuple[tuple[int, ...], ...]) -> dict[tuple[int, ...], tuple[int, Any]]:
    """The lags to try with each choice of seasons, and the order and season that they go by."""
    return {
        lags: (order, seasons or 1)
        for seasons, order, cycles in product(choices, _ORDERS, _CYCLES)
        if len(lags := _lags(order, seasons, cycles)) <= _MOST_LAGS
    }


def _lags(order: int, seasons: tuple[int, ...], cycles: int = 1) -> tuple[int, ...]:
    """Those of a product of short and seasonal autoregressions, each with a coefficient of its own."""
    bases = {0, sum(seasons), *seasons, *(season * cycle for season in seasons[:1] for cycle in range(1, cycles + 1))}
    bases |= {2 * season for season in seasons if cycles > 1}
    return tuple(sorted({base + lag for base in bases for lag in range(order + 1)} - {0}))
