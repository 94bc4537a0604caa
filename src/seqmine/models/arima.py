"""ARIMA, estimated and filtered by statsmodels. Only the numbers are kept, so it saves like any other model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import log, log2
from typing import Any

import numpy as np

from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Kind, Sequences
from seqmine.errors import InputError, option, quote
from seqmine.models import stepping
from seqmine.models.extras import imported, on_one_thread, overheard
from seqmine.models.model import Model, check_width
from seqmine.models.probabilities import Learned, numbers
from seqmine.models.seasons import seasons_of
from seqmine.models.spreads import least_variances, spread_of
from seqmine.models.stepping import Forecast, Normal
from seqmine.models.training import Plan, reported, shortest
from seqmine.results.matrices import Matrix

_LIBRARY = "statsmodels.tsa.arima.model"
_LONGEST_SEASON_TRIED = 12


@dataclass(frozen=True, eq=False, repr=False)
class ARIMA(Model):
    """Autoregression and a moving average of the shocks, on a differenced series. It is fitted to one series.

    Args:
        order: The lags, differences and shocks, such as "1,1,1". By default, differences are taken while they lower
            the variance by half, and up to two lags and shocks by message length.
        seasonal: The same for whole cycles, and their length, such as "0,1,1,12". With no order given, that is tried
            for a cycle of up to 12 points.
    """

    order: Any = None
    seasonal: Any = None
    parameters: Learned = None
    scaling: Learned = None

    def __post_init__(self) -> None:
        for name, example in (("order", "1,1,1"), ("seasonal", "0,1,1,12")):
            if (given := vars(self)[name]) is not None:
                values = numbers(given, name).ravel()
                if (
                    len(values) != example.count(",") + 1
                    or (values % 1).any()
                    or not 0 <= min(values) <= max(values) < 400
                ):
                    raise InputError(f'For ARIMA, {option(name)} is like "{example}", not {quote(given)}.')
                vars(self)[name] = tuple(map(int, values))
        if self.seasonal and self.seasonal[3] < 2:
            raise InputError(f"The last number of {option('seasonal')} is the length of the cycle, which is 2 or more.")

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return ("numbers",)

    @cached_property
    def ready(self) -> bool:
        return self.parameters is not None

    @cached_property
    def free_parameters(self) -> int:
        return len(self.parameters)

    @cached_property
    def background(self) -> Normal:
        return Normal(*np.array(self.scaling)[:, None])

    def describe(self) -> str:
        cycle = "({},{},{})[{}]".format(*self.seasonal) if self.seasonal else ""
        return "ARIMA" + ("({},{},{})".format(*self.order) if self.order else "") + cycle

    def surprise(self, data: Sequences) -> Floats:
        self._check_ready()
        check_width(self, 1, data)
        bits = np.zeros(len(data.values))
        with Task("Scoring", len(data)) as task:
            for row in np.flatnonzero(data.lengths):
                task.step(1)
                bits[data.offsets[row] : data.offsets[row + 1]] = self._filtered(data[int(row)]).llf_obs / -log(2)
        return np.where(np.isnan(data.values[:, 0]), 0, bits + log2(self.scaling[1]))

    def predict(self, state: Any) -> Normal:
        return self._ahead(np.array(state, float), 1)

    def skip(self, state: Any) -> Any:
        return self.step(state, np.nan)

    def last_states(self, data: Sequences) -> list[Any]:
        return list(map(tuple, data))

    def forecast(self, series: Sequences, steps: int, level: float, random: np.random.Generator) -> Forecast:
        check_width(self, 1, series)
        mean, sd = self._ahead(series[0], steps)
        return Forecast.around(Normal(mean[:, None], sd[:, None]), level)

    def sample(self, lengths: Integers, random: np.random.Generator) -> Sequences:
        """A differenced series has no level of its own, so it starts from the mean of the one that was fitted."""
        model, drawn = self._model(np.zeros(1)), []
        start = np.zeros(model.k_states) if self._differenced else None
        with Task("Generating", len(lengths)) as task, overheard():
            for length in lengths.tolist():
                task.step(1)
                drawn.append(model.simulate(self._values, length, initial_state=start, rng=random))
        return stepping.sampled(self, np.concatenate(drawn) * self.scaling[1] + self.scaling[0], lengths)

    def trained(self, data: Sequences, plan: Plan) -> Model:
        if len(data) > 1 or data.width > 1:
            raise InputError(
                f"ARIMA is fitted to one series of one channel, but {data.source.name} has {data.describe()}. Pick one "
                f"with {option('columns')}, or use AR."
            )
        scaling = tuple(float(value[0]) for value in spread_of(data))
        forms = [replace(form, scaling=scaling) for form in self._forms(data)]
        tried: list[ARIMA] = []
        imported(_LIBRARY, "ARIMA")
        with Task("Fitting", len(forms)) as task, on_one_thread():
            for form in forms:
                task.step(1)
                if len(data.values) - data.missing >= form._needed or (form is forms[-1] and not tried):
                    tried.append(form._estimated(data, plan, task))
        return shortest(tried)

    def matrices(self) -> Iterator[Matrix]:
        yield Matrix(
            "parameters, for z-scores", ["value"], list(self.parameters), self._values[None], probabilities=False
        )

    def _forms(self, data: Sequences) -> list[ARIMA]:
        if self.order is not None:
            return [self]
        values, seasonal, differences = data[0].astype(np.float64), self.seasonal, 0
        for season in [] if seasonal else seasons_of(data)[:1]:
            changes = np.diff(values)
            if season <= _LONGEST_SEASON_TRIED and _halves(changes, season):
                seasonal = (0, 1, 1, season)
        _, cycles, _, length = seasonal or (0, 0, 0, 3)
        for _ in range(cycles):
            values = values[length:] - values[:-length]
        while differences < 2 and _halves(values, 1):
            values, differences = np.diff(values), differences + 1
        most = min(2, length - 1)
        return [ARIMA((lags, differences, shocks), seasonal) for lags, shocks in product(range(most + 1), repeat=2)]

    def _estimated(self, data: Sequences, plan: Plan, task: Task) -> ARIMA:
        if (count := len(data.values) - data.missing) < self._needed:
            raise InputError(f"{self.describe()} needs {self._needed} values, and {data.source.name} has {count}.")
        options = {"maxiter": plan.max_iterations, "callback": lambda _: task.step(0)}
        try:
            with overheard():
                found = self._model(data[0]).fit(method_kwargs=options, cov_type="none", low_memory=True)
        except (ValueError, IndexError, np.linalg.LinAlgError) as error:
            raise InputError(f"{self.describe()} cannot be fitted to {data.source.name}: {error}") from None
        parameters = dict(zip(found.param_names, found.params.tolist(), strict=True))
        parameters["sigma2"] = max(
            parameters["sigma2"], float(least_variances(data, self.background, 1e-9)[0]) / self.scaling[1] ** 2
        )
        return reported(
            replace(self, parameters=parameters), data, plan, converged=bool(found.mle_retvals["converged"])
        )

    @cached_property
    def _needed(self) -> int:
        *terms, season = self.seasonal or (0, 0)
        return sum(self.order) + sum(terms) * season + 3

    @cached_property
    def _differenced(self) -> bool:
        return bool(self.order[1] or (self.seasonal and self.seasonal[1]))

    @cached_property
    def _values(self) -> Floats:
        return np.array(list(self.parameters.values()))

    def _model(self, values: Floats) -> Any:
        scores = (np.asarray(values, np.float64) - self.scaling[0]) / self.scaling[1]
        library = imported(_LIBRARY, "ARIMA")
        return library.ARIMA(scores, order=self.order, seasonal_order=self.seasonal or (0, 0, 0, 0))

    def _filtered(self, values: Floats) -> Any:
        with overheard():
            return self._model(values).filter(self._values, cov_type="none")

    def _ahead(self, values: Floats, steps: int) -> Normal:
        """The steps to come are gaps, through which the filter carries on."""
        found = self._filtered(np.append(values, np.full(steps, np.nan))).filter_results
        mean, variance = found.forecasts[0, -steps:], found.forecasts_error_cov[0, 0, -steps:]
        return Normal(mean * self.scaling[1] + self.scaling[0], np.sqrt(variance) * self.scaling[1])


def _halves(values: Floats, lag: int) -> bool:
    """Whether differences at this lag have under half of the variance."""
    changes = values[lag:] - values[:-lag]
    return bool((~np.isnan(changes)).sum() > 3 and np.nanvar(changes) < np.nanvar(values) / 2)
