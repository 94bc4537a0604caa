"""Any scikit-learn regressor on lagged windows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from seqmine.compute.memory import check_fits
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option, quote, suggestion
from seqmine.models import stepping
from seqmine.models.autoregression import AR
from seqmine.models.extras import imported, overheard
from seqmine.models.lagged import Lagged, Opening, windows
from seqmine.models.model import Model, check_width
from seqmine.models.probabilities import Learned
from seqmine.models.stepping import Forecast
from seqmine.models.training import Plan, reported
from seqmine.signatures import Between, check_fields

_NAMED: dict[str, tuple[str, str, dict[str, Any]]] = {
    "network": ("neural_network", "MLPRegressor", {"hidden_layer_sizes": 32, "max_iter": 500}),
    "forest": ("ensemble", "RandomForestRegressor", {"n_estimators": 50, "min_samples_leaf": 3, "max_features": 0.3}),
    "boosting": ("ensemble", "HistGradientBoostingRegressor", {}),
    "linear": ("linear_model", "LinearRegression", {}),
}
_LEAST_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Regressor(Lagged):
    """A scikit-learn regressor, such as a neural network, predicts each value from the z-scores before it.

    The size of its errors is measured on the last fifth of the windows, before it learns from those too. It cannot be
    saved, since that would take a pickle.

    Args:
        estimator: One of network, forest, boosting or linear. In Python, any scikit-learn regressor, which is copied.
        window: How many of the latest values it sees. By default, the lags that `AR` would choose.
    """

    estimator: Any = "network"
    window: Annotated[int, Between(1, 10_000)] | None = None
    lags: Learned = None
    opening: Learned = None
    fitted: Learned = None
    errors: Learned = None

    def __post_init__(self) -> None:
        check_fields(self)
        given = self.estimator
        if isinstance(given, str) and given not in _NAMED:
            raise InputError(f"{option('estimator')} cannot be {quote(given)}. {suggestion(given, _NAMED)}")
        if not isinstance(given, str) and (isinstance(given, type) or not hasattr(given, "predict")):
            raise InputError(f"{option('estimator')} takes a name or a regressor such as Ridge(), not {quote(given)}.")

    @cached_property
    def ready(self) -> bool:
        return self.fitted is not None

    @cached_property
    def sd(self) -> Floats:
        return self.errors

    @cached_property
    def free_parameters(self) -> int:
        """The weights of a linear model or a network. Others are charged as if they were linear."""
        weights = [[*getattr(own, "coefs_", []), *getattr(own, "intercepts_", [])] for own in self.fitted]
        return sum(max(sum(map(np.size, own)), len(self.lags) + 1) + 1 for own in weights)

    def describe(self) -> str:
        name = self.estimator if isinstance(self.estimator, str) else type(self.estimator).__name__
        return name + (f" on {counted(len(self.lags), 'lag')}" if self.lags else "")

    def expect(self, channel: int, lagged: Floats) -> Floats:
        mean, sd = self._opening.mean[channel], self._opening.sd[channel]
        return np.ravel(self.fitted[channel].predict((lagged.T - mean) / sd)) * sd + mean

    def extend(self, channel: int, values: Floats, start: int) -> None:
        with Task("Forecasting", values.shape[1] - start) as task:
            for at in range(start, values.shape[1]):
                task.step(1)
                values[:, at] += self.expect(channel, values[:, at - np.array(self.lags)].T)
                stepping.check_bounded(self, values[:, at], "steps")

    def forecast(self, series: Sequences, steps: int, level: float, random: np.random.Generator) -> Forecast:
        check_width(self, len(self.sd), series)
        paths = []
        for channel, sd in enumerate(self.sd):
            past, (gaps,) = self.pasts(series, channel, np.array([len(series.values)]))
            shocks = random.normal(0, sd, (stepping.SIMULATIONS // 2, steps + gaps))
            # Mirrored shocks keep the middle of the paths from wandering.
            paths.append(self.continued(channel, past, np.vstack([shocks, -shocks]))[:, -steps:])
        return Forecast.of_paths(np.stack(paths, axis=-1), level)

    def trained(self, data: Sequences, plan: Plan) -> Model:
        if plan.weights is not None:
            raise InputError(f"A regressor takes no {option('weights')}. Leave them out.")
        opening, fitted, errors, converged = Opening.of(data), [], [], True
        lags = tuple(range(1, self.window + 1)) if self.window else vars(*AR().candidates(data))["lags"] or (1,)
        check_fits(2 * len(lags) * len(data.values), f"Lower {option('window')}.")
        with Task("Fitting", 2 * data.width) as task:
            for channel, (mean, sd, *_) in enumerate(zip(*opening, strict=True)):
                rows = (windows(data, channel, [*lags, 0], slice(0, len(data.values))).T - mean) / sd
                if len(rows := rows[~np.isnan(rows).any(axis=1)]) < _LEAST_ROWS:
                    raise InputError(
                        f"A regressor needs {_LEAST_ROWS} whole windows, and {data.source.name} has {len(rows)}. "
                        f"Lower {option('window')}."
                    )
                early, late = np.split(rows, [len(rows) * 4 // 5])
                task.step(1)
                missed = np.ravel(self._learned(early, plan.seed)[0].predict(late[:, :-1])) - late[:, -1]
                task.step(1)
                learned, settled = self._learned(rows, plan.seed)
                fitted.append(learned)
                errors.append(max(np.mean(missed**2) * sd**2, opening.floor[channel]) ** 0.5)
                converged &= settled
        model = replace(self, lags=lags, opening=opening, fitted=fitted, errors=np.array(errors))
        return reported(model, data, plan, converged=converged)

    def _learned(self, rows: Floats, seed: int) -> tuple[Any, bool]:
        """A copy of the estimator, fitted; and whether it converged."""
        if isinstance(estimator := self.estimator, str):
            module, name, options = _NAMED[estimator]
            estimator = getattr(imported(f"sklearn.{module}", "Regressor"), name)(**options)
        estimator = imported("sklearn.base", "Regressor").clone(estimator)
        unseeded = [
            key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None
        ]
        with overheard() as heard:
            try:
                estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32)).fit(rows[:, :-1], rows[:, -1])
            except ValueError as error:
                raise InputError(f"{self.describe()} cannot be fitted: {error}") from error
        # A network takes Ctrl-C to mean only that it should stop learning.
        if any("interrupted" in str(warning.message) for warning in heard):
            raise KeyboardInterrupt
        return estimator, not any(warning.category.__name__ == "ConvergenceWarning" for warning in heard)
