"""Dynamic time warping: its band, and for numbers the bound of Keogh and Ratanamahatana (2005).

A path stays within a radius of the diagonal, so each target value meets only query values from that neighbourhood.
Its distance from their range, the *envelope*, is therefore a price that it cannot avoid.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from seqmine.compute.kernel import kernel
from seqmine.compute.lanes import load_first, magnitude, maximum, splat, total
from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import frozen
from seqmine.data.spans import Runs, Spans
from seqmine.measures.comparer import Comparer, Estimates, Path
from seqmine.measures.hits import Hits, offer_list
from seqmine.measures.kernels.dynamic import UNBOUNDED, Dynamic
from seqmine.measures.kernels.lockstep import ROUNDING
from seqmine.measures.kernels.powers import accumulate
from seqmine.measures.kernels.prices import Differences
from seqmine.measures.kernels.recurrences import LANES, Ends, Warp
from seqmine.measures.kernels.sliding import Sliding, descend
from seqmine.measures.measure import Comparison
from seqmine.transforms.normalizing import MODES, ZSCORE
from seqmine.transforms.staging import without_gaps

_SLACK = 1 + 1e-9
_VALUES_AT_ONCE = 1 << 18


class Warping(Dynamic):
    def __init__(
        self, comparison: Comparison, prices: Any, radius_for: Callable[[Integers], Any], symmetric: bool
    ) -> None:
        super().__init__(comparison, Warp(), prices, Ends(), symmetric)
        self._radius_for = radius_for

    def radii(self, lengths: Integers) -> Integers:
        return np.minimum(self._radius_for(lengths), UNBOUNDED)


class NumberWarping(Warping):
    def __init__(self, comparison: Comparison, form: Any, radius_for: Callable[[Integers], Any]) -> None:
        super().__init__(comparison, Differences(form), radius_for, symmetric=True)
        self.form, self.mode = form, MODES[comparison.normalize]

    def elements(self, spans: Spans, of_queries: bool) -> Spans:
        complete = without_gaps(spans, self.mode)
        enough = complete.lengths / spans.lengths >= self.comparison.min_overlap
        return complete if enough.all() else complete._replace(lengths=frozen(complete.lengths * enough))

    def distance_of(self, costs: Floats, query_lengths: Any, lengths: Any) -> Floats:
        if self.mode == ZSCORE:
            costs = np.where(costs <= self._noise(np.maximum(query_lengths, lengths)), 0.0, costs)
        if self.comparison.queries.missing or self.comparison.data.missing:
            costs = np.where(query_lengths * lengths == 0, np.nan, costs)
        return np.sqrt(costs) if self.form.power == 2 else costs

    def _noise(self, length: Any) -> Any:
        return ROUNDING**self.form.power * length * self.comparison.data.width

    def cost_limits(self, limits: Floats) -> Floats:
        return limits**self.form.power * _SLACK + (self._noise(UNBOUNDED) if self.mode == ZSCORE else 1e-300)

    def path(self, query: Spans, span: Spans) -> Path:
        path = super().path(query, span)
        a, b = (
            np.flatnonzero(~np.isnan(side.values).any(axis=1))
            for side in (self.comparison.queries, self.comparison.data)
        )
        return path._replace(rows=a[path.rows], columns=b[path.columns])

    def near(self, queries: Spans, spans: Spans, hits: Hits) -> None:
        """Each query takes its targets in order of their bound, so the first few set a limit that dismisses most."""
        length = self.comparison.data.common_length
        plain = length == self.comparison.queries.common_length and not (
            self.comparison.queries.missing or self.comparison.data.missing
        )
        if not (plain and length and len(spans.starts) >= 2 * LANES and self.slide_cost(length) < 1e7):
            return super().near(queries, spans, hits)
        a, b = self.elements(queries, True), self.elements(spans, False)
        bounds = np.empty((len(a.starts), len(b.starts)))
        middles, radii = self._envelopes(a.values.reshape(len(bounds), length, -1)).reshape(2, len(bounds), -1)
        _bounds(self.form, middles, radii, b.values, bounds)
        order = np.pad(bounds.argsort(axis=1), ((0, 0), (0, -len(b.starts) % LANES)), constant_values=-1)
        begin = 0
        while begin < order.shape[1]:
            end, limits = 3 * begin + LANES if hits.k else order.shape[1], self.cost_limits(hits.limits)
            chosen, begin = order[:, begin:end].copy(), end
            chosen[np.take_along_axis(bounds, chosen, axis=1) > limits[:, None] * _SLACK] = -1
            groups = chosen.reshape(-1, LANES)
            if not len(busy := np.flatnonzero(groups[:, 0] >= 0)):
                break
            rows, groups = busy // (chosen.shape[1] // LANES), groups[busy]
            costs, used = (
                self.sweep(a, b, rows, np.arange(len(rows)), np.arange(len(rows)), groups, limits),
                groups >= 0,
            )
            offer_list(
                hits,
                rows.repeat(used.sum(axis=1)),
                spans.entries[groups[used]],
                self.distance_of(costs[used], length, length),
            )
        return None

    def scout(self) -> Comparer:
        return Sliding(self.form, replace(self.comparison, min_overlap=1))

    def slide(self, query: Spans, runs: Runs, limit: float) -> Estimates:
        series = self.elements(query, True)
        if limit == np.inf or series.lengths[0] < query.lengths[0]:
            return super().slide(query, runs, limit)
        middles, radii = self._envelopes(series.values.reshape(1, -1, query.width))[:, 0].transpose(0, 2, 1)
        reach = self.cost_limits(np.array([limit]))[0] ** (1 / self.form.power)
        found = descend(self.form, middles, radii, self.comparison.data.values, self.mode, runs, reach)
        assert found is not None
        starts = found.starts[np.argsort(found.low, kind="stable")]
        distances = self.at(query, starts, limit)
        return Estimates(starts, distances, distances).at(~(distances > limit))

    def at(self, query: Spans, starts: Integers, limit: float = np.inf) -> Floats:
        # Each window is copied out to be normalised, so they are taken a cacheful at a time.
        step = max(_VALUES_AT_ONCE // (int(query.lengths[0]) * query.width) // LANES, 1) * LANES
        at = super().at
        return np.concatenate([at(query, starts[n : n + step], limit) for n in range(0, len(starts) or 1, step)])

    def _envelopes(self, series: Floats) -> Floats:
        """The middles and the radii of the ranges about each element of series by elements by channels."""
        length = series.shape[1]
        radius, low, high, covered = min(int(self.radii(np.array([length]))[0]), length - 1), series, series, 0
        while covered < radius:
            step = min(covered + 1, radius - covered)
            before, after = (np.clip(np.arange(length) + shift, 0, length - 1) for shift in (-step, step))
            low = np.minimum(low, np.minimum(low[:, before], low[:, after]))
            high = np.maximum(high, np.maximum(high[:, before], high[:, after]))
            covered += step
        middles = (low + high) / 2
        return np.stack([middles, np.maximum(high - middles, middles - low) * _SLACK])


@kernel
def _bounds(form: Any, middles: Array, radii: Array, targets: Array, out: Array) -> None:
    size = middles.shape[1]
    for i in range(len(out)):
        for j in range(out.shape[1]):
            sums = splat(0.0, LANES)
            for t in range(0, size, LANES):
                apart = load_first(targets, j * size + t, LANES, size - t) - load_first(middles[i], t, LANES, size - t)
                sums = accumulate(form, sums, maximum(0.0, magnitude(apart) - load_first(radii[i], t, LANES, size - t)))
            out[i, j] = total(sums)
