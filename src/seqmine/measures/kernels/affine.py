"""Least squares for a scale and a shift inside a box, in closed form."""

from typing import NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, kernel
from seqmine.compute.lanes import fma, load, splat, total
from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats
from seqmine.data.spans import Spans
from seqmine.measures.kernels.lockstep import ROUNDING, Lockstep, Queries, Rules, stage_shared, summed
from seqmine.transforms.staging import LANES, buffer, only_first


class Bounds(NamedTuple):
    lowest_scale: float
    highest_scale: float
    lowest_shift: float
    highest_shift: float
    power: int = 2


class AffineComparer(Lockstep):
    has_details = True

    def cost(self, query_length: int, length: int) -> float:
        return 40 + 3 * super().cost(query_length, length)

    def details(self, queries: Spans, spans: Spans) -> dict[str, Floats]:
        out = np.empty((2, len(spans.starts)))
        if len(spans.starts):
            length = int(spans.lengths.max())
            _fit_all(self.form, self.rules, queries, spans, buffer(1, length, 1), buffer(2, length, 1), out)
        return {"scale": out[0], "shift": out[1]}

    def fitted(self, series: Floats, details: dict[str, float]) -> Floats:
        return series * details["scale"] + details["shift"]


@kernel
def _fit_all(
    bounds: Bounds, rules: Rules, queries: Spans, spans: Spans, given: Array, spare: Array, out: Array
) -> None:
    for j in range(len(spans.starts)):
        for t in range(queries.lengths[j]):
            given[0, t] = queries.values[queries.starts[j] + t]
        kept = stage_shared(rules, Queries(given, given, spare), 0, spans, j)
        _, out[0, j], out[1, j] = _fit(bounds, spare[0], spare[1], kept)


@summed.register(Bounds)
def _summed(form: Bounds, x: Array, y: Array, length: int) -> float:
    return _fit(form, x, y, length)[0]


@helper
def _fit(bounds: Bounds, x: Array, y: Array, length: int) -> tuple[float, float, float]:
    """The least sum of squares of `x - (scale * y + shift)`, with that scale and shift."""
    x0, y0 = x[0], y[0]
    x_mean, y_mean = _mean_from(x, x0, length), _mean_from(y, y0, length)
    xx = xy = yy = splat(0.0, LANES)
    for t in range(0, length, LANES):
        a, b = (
            only_first(load(x, t, LANES) - x0 - x_mean, length - t),
            only_first(load(y, t, LANES) - y0 - y_mean, length - t),
        )
        xx, xy, yy = fma(a, a, xx), fma(a, b, xy), fma(b, b, yy)
    covariance, variance = total(xy), total(yy)
    x_level, y_level = x0 + x_mean, y0 + y_mean

    # By convexity, if the best shift for the best allowed scale is out of bounds, the optimum is on that bound.
    scale = _clip(covariance / variance if variance > 0 else 1.0, bounds.lowest_scale, bounds.highest_scale)
    wanted = x_level - scale * y_level
    shift, miss = _clip(wanted, bounds.lowest_shift, bounds.highest_shift), 0.0
    if shift != wanted:
        weight = variance + length * y_level**2
        if weight > 0:
            best = (covariance + length * y_level * (x_level - shift)) / weight
            scale = _clip(best, bounds.lowest_scale, bounds.highest_scale)
        miss = (x0 - scale * y0 - shift) + (x_mean - scale * y_mean)

    # Expanding the square would cancel digits when the fit is good, so the residuals are summed directly.
    sums = splat(0.0, LANES)
    for t in range(0, length, LANES):
        residuals = (load(x, t, LANES) - x0 - x_mean) - (load(y, t, LANES) - y0 - y_mean) * scale + miss
        residuals = only_first(residuals, length - t)
        sums = fma(residuals, residuals, sums)
    squares = total(sums)
    return (squares if squares > ROUNDING**2 * total(xx) else 0.0), scale, shift


@helper
def _mean_from(row: Array, origin: float, length: int) -> float:
    sums = splat(0.0, LANES)
    for t in range(0, length, LANES):
        sums += only_first(load(row, t, LANES) - origin, length - t)
    return float(total(sums) / length)


@helper
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
