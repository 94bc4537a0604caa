"""Forecasting a series, and testing the forecasts on its own past."""

from dataclasses import dataclass

import numpy as np

from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Sequences
from seqmine.models.catalog import AR, Mapped
from seqmine.models.model import Capability, Model
from seqmine.models.seasons import seasons_of
from seqmine.models.stepping import Forecast, before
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
        forms = [AR(), *[Mapped(AR(), "exp")] * _positive(data)]
        return shortest([form.trained(data, plan) for form in forms])


def forecast(model: Model, series: Sequences, steps: int, level: float, seed: int) -> tuple[Model, Forecast]:
    """A model that lacks parameters is fitted to the series first."""
    model = _ready(model, series, seed)
    return model, model.forecast(series, steps, level, np.random.default_rng(seed))


def backtest(model: Model, series: Sequences, steps: int, level: float, seed: int, most: int) -> Backtest | None:
    """Hold back up to a third of the series. The model is fitted once, to what comes before all of that."""
    length = len(series.values)
    if not len(origins := np.arange(length - min(most, length // 3 // steps) * steps, length, steps)):
        return None
    values, start = series.values.astype(np.float64), int(origins[0])
    if isinstance(model, Scaled) and not _positive(series):
        model = AR()
    with Task("Backtesting", 2) as task:
        task.step(1)
        model = _ready(model, before(series, start), seed)
        task.step(1)
        made = model.forecasts(series, origins, steps, level, np.random.default_rng(seed))
    naive = {period: _repeated(values, origins, period, steps) for period in (1, *seasons_of(series))}
    return Backtest(start, len(origins), values[start:], made, naive)


def _positive(data: Sequences) -> bool:
    return not (data.values <= 0).any()


def _ready(model: Model, series: Sequences, seed: int) -> Model:
    return model if model.ready else model.trained(series, Plan(seed=seed))


def _repeated(values: Floats, origins: Integers, period: int, steps: int) -> Floats:
    """From each origin, the last cycle over and over. A gap is filled from the latest cycle that has that value."""
    cycles = np.pad(values, [(0, -len(values) % period), (0, 0)]).reshape(-1, period, values.shape[1])
    latest = np.maximum.accumulate(~np.isnan(cycles) * np.arange(len(cycles))[:, None, None])
    filled = np.take_along_axis(cycles, latest, axis=0).reshape(-1, values.shape[1])
    return filled[(origins[:, None] - period + np.arange(steps) % period).ravel()]
