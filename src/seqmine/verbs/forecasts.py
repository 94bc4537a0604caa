"""The result of `predict` for numbers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.memory import check_fits
from seqmine.compute.progress import Task
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, listing, option
from seqmine.learning.forecasting import Backtest, backtest, forecast
from seqmine.models.model import Model
from seqmine.models.seasons import seasons_of, times_after
from seqmine.models.stepping import SIMULATIONS, Forecast
from seqmine.results.bands import Band, bands_figure
from seqmine.results.figures import COLOURS, Curve, Panel
from seqmine.results.result import Result
from seqmine.verbs.drawing import axis_of

_USUAL_STEPS, _PANELS_SHOWN = 10, 4


class _Made(NamedTuple):
    series: Sequences
    model: Model
    forecast: Forecast
    test: Backtest | None


def forecasts(data: Sequences, form: Model, steps: int | None, level: float, origins: int, seed: int) -> Result:
    import polars as pl

    if not form.ready:
        form.require("fit")
    steps = steps or (*seasons_of(data), _USUAL_STEPS)[0]
    check_fits(steps * data.width * (8 * len(data) + 4 * SIMULATIONS), f"Lower {option('steps')}.")
    made, failed = [], {}
    with Task("Forecasting", 2 * len(data)) as task:
        for row in range(len(data)):
            series = data.take([row])
            try:
                task.step(1, done=2 * row)
                model, ahead = forecast(form, series, steps, level, seed)
            except InputError as error:
                failed[data.id(row)] = error
                continue
            try:
                task.step(1)
                made.append(_Made(series, model, ahead, backtest(form, series, steps, level, seed, origins)))
            except InputError:
                made.append(_Made(series, model, ahead, None))
    if not made:
        raise next(iter(failed.values()))
    table, tested = pl.concat(map(_table, made)), [row for one in made for row in _backtest_rows(one)]
    names = list(dict.fromkeys(one.model.describe() for one in made))
    name = names[0] if len(names) == 1 else f"{form.describe()}, fitted to each"
    summary = f"{counted(steps, 'step')} ahead for {counted(len(made), 'series', 'series')} ({name})."
    stats: dict[str, Any] = {"series": len(made), "left_out": {id: str(error) for id, error in failed.items()}}
    tables = {"forecast": lambda: table}
    if tested:
        tests = pl.DataFrame(tested, infer_schema_length=None, schema_overrides={"relative": pl.Float64})
        tables["backtest"], own = lambda: tests, tests.drop_nulls("coverage")
        stats |= {"relative_error": own["relative"].median(), "coverage": own["coverage"].mean()}
        summary += _verdict(stats["relative_error"], stats["coverage"], len(own))
    if origins and (untested := sum(one.test is None for one in made)):
        summary += f" {counted(untested, 'series', 'series')} had too little for a backtest."
    if stalled := sum(bool(one.model.report and not one.model.report.converged) for one in made if not form.ready):
        summary += f" {counted(stalled, 'fit')} did not converge."
    if failed:
        summary += f" Left out {listing(list(failed), 3)}: {next(iter(failed.values()))}"
    models = {one.series.id(0): one.model for one in made}
    result = Result(tables, lambda: _figure(made, level, f"{data.source.name} · {name}"), summary, stats, models=models)
    result.settings = {"steps": steps}
    return result


def _verdict(relative: Any, coverage: Any, count: int) -> str:
    error = (
        ""
        if relative is None
        else f"its error was {relative:.2f} times the best naive forecast's{' (the median)' * (count > 1)}, and "
    )
    return f" In a backtest, {error}{coverage:.0%} of the values lay within their intervals."


def _channel(series: Sequences, number: int) -> dict[str, str]:
    return {"channel": series.channels[number] if series.channels else str(number)} if series.width > 1 else {}


def _table(made: _Made) -> Any:
    import polars as pl

    series, (centre, lower, upper) = made.series, made.forecast
    steps, tables = np.arange(len(centre)), []
    places: dict[str, Any] = {"step": steps + 1, "position": steps + len(series.values)}
    if series.times is not None:
        later = times_after(series.times, len(steps))
        places["time"] = (
            series.times.column(slice(0)).extend_constant(None, len(steps)) if later is None else later.column()
        )
    for channel in range(series.width):
        values = {"forecast": centre[:, channel], "lower": lower[:, channel], "upper": upper[:, channel]}
        tables.append(pl.DataFrame({"id": series.id(0)} | _channel(series, channel) | places | values))
    return pl.concat(tables)


def _backtest_rows(made: _Made) -> Iterator[dict[str, Any]]:
    """`relative` is the mean absolute error over that of the best naive forecast."""
    if (test := made.test) is None:
        return
    methods = ["model", *("naive" if period == 1 else f"seasonal naive ({period})" for period in test.naive)]
    for channel in range(made.series.width):
        if (errors := test.errors(channel)).size:
            sizes = np.abs(errors).mean(axis=1)
            for method, own, size in zip(methods, errors, sizes.tolist(), strict=True):
                yield {"id": made.series.id(0), **_channel(made.series, channel), "method": method} | {
                    "mae": size,
                    "rmse": float(np.sqrt(np.mean(own**2))),
                    "relative": size / sizes[1:].min() if sizes[1:].min() else None,
                    "coverage": test.coverage(channel) if method == "model" else None,
                    "origins": test.origins,
                }


def _figure(made: list[_Made], level: float, subtitle: str) -> Any:
    charts, wanted = [], [(one, channel) for one in made for channel in range(one.series.width)]
    for (series, _, (centre, lower, upper), test), channel in wanted[:_PANELS_SHOWN]:
        length, later = len(series.values), series.times and times_after(series.times, len(centre))
        x, x_title = axis_of(series, length, row=0 if later else None)
        onward = later.local() if later else length + np.arange(len(centre))
        first = max(length - max(8 * len(centre), 150), 0)
        curves = [Curve("observed", x[first:], series.values[first:, channel], colour=len(COLOURS))]
        curves.append(Curve("forecast", onward, centre[:, channel]))
        if test is not None:
            shown = slice(max(first, test.start) - length, None)
            curves.append(Curve("backtest", x[shown], test.forecast.centre[shown, channel], colour=1))
        title = ": ".join([series.id(0), *_channel(series, channel).values()])
        band = Band(f"{100 * level:.4g}% interval", onward, lower[:, channel], upper[:, channel])
        charts.append((Panel(curves, title, x_title, "value", height=0.6), band))
    return bands_figure(
        charts, "Forecast", subtitle + f" · {len(charts)} of {len(wanted):,}" * (len(charts) < len(wanted))
    )
