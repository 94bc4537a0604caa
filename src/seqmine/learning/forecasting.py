"""Forecasting a series, and testing the forecasts on its own past."""

from dataclasses import dataclass

import numpy as np

from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats
from seqmine.data.sequences import Sequences
from seqmine.models.catalog import AR, Mapped
from seqmine.models.model import Capability, Model
from seqmine.models.seasons import seasons_of
from seqmine.models.stepping import Forecast
from seqmine.models.training import Plan, shortest


@dataclass(frozen=True)
class Backtest:
    """Forecasts from several origins, end to end, over the last values of a series. All are positions by channels.

    Attributes:
        naive: By period, the forecasts that repeat the last cycle. A period of 1 repeats the last value.
    """

    start: int
    origins: int
    actual: Floats
    forecast: Forecast
    naive: dict[int, Floats]

    def errors(self, channel: int) -> Floats:
        """A row for the model and then for each naive forecast, over the positions at which all can be judged."""
        errors = np.array([made[:, channel] for made in (self.forecast.centre, *self.naive.values())])
        errors -= self.actual[:, channel]
        return errors[:, ~np.isnan(errors).any(axis=0)]

    def coverage(self, channel: int) -> float:
        """The share of the values that lay within their intervals."""
        _, lower, upper = (values[:, channel] for values in self.forecast)
        actual = self.actual[:, channel]
        return float(((lower <= actual) & (actual <= upper)).sum() / max((~np.isnan(actual)).sum(), 1))


class Scaled(Model):
    """The default: an autoregression of the values or, if that gives a shorter message, of their logarithms.

    Without the second, the intervals of a series that grows by proportion would be far too narrow.
    """

    ready = False

    def can(self, capability: Capability) -> bool:
        return AR().can(capability)

    def describe(self) -> str:
        return "AR"

    def trained(self, data: Sequences, plan: Plan) -> Model:
        forms = [AR(), *[Mapped(AR(), "exp")] * bool(np.all(data.values > 0, where=~np.isnan(data.values)))]
        return shortest([form.trained(data, plan) for form in forms])


def forecast(model: Model, series: Sequences, steps: int, level: float, seed: int) -> tuple[Model, Forecast]:
    """A model that lacks parameters is fitted to the series first."""
    model = _ready(model, series, seed)
    return model, model.forecast(series, steps, level, np.random.default_rng(seed))


def backtest(model: Model, series: Sequences, steps: int, level: float, seed: int, most: int) -> Backtest | None:
    """Hold back up to a third of the series. The model is fitted once, to what comes before all of that."""
    length = len(series.values)
    if not (origins := range(length - min(most, length // 3 // steps) * steps, length, steps)):
        return None
    values, random, made = series.values.astype(np.float64), np.random.default_rng(seed), []
    with Task("Backtesting", 2 * len(origins)) as task:
        task.step(len(origins))
        model = _ready(model, _before(series, origins[0]), seed)
        for origin in origins:
            task.step(1)
            made.append(model.forecast(_before(series, origin), steps, level, random))
    naive = {
        period: np.vstack([_repeated(values[:origin], period, steps) for origin in origins])
        for period in (1, *seasons_of(series))
    }
    return Backtest(origins[0], len(origins), values[origins[0] :], Forecast(*np.hstack(made)), naive)


def _ready(model: Model, series: Sequences, seed: int) -> Model:
    return model if model.ready else model.trained(series, Plan(seed=seed))


def _before(series: Sequences, end: int) -> Sequences:
    return series.cut(*np.array([[0], [0], [end]]))


def _repeated(past: Floats, period: int, steps: int) -> Floats:
    """The last cycle over and over, with a gap in it filled from the latest cycle that has that value."""
    cycles = past[len(past) % period :].reshape(-1, period, past.shape[1])[::-1]
    latest = np.take_along_axis(cycles, np.isnan(cycles).argmin(axis=0)[None], axis=0)[0]
    return latest[np.arange(steps) % period]
