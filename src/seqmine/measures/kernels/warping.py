"""Dynamic time warping: its band and, for numbers, the use of its lower bounds."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import frozen
from seqmine.data.spans import Runs, Spans, windows
from seqmine.measures.comparer import Comparer, Estimates, Path
from seqmine.measures.hits import Hits, offer_list
from seqmine.measures.kernels.dynamic import UNBOUNDED, Dynamic
from seqmine.measures.kernels.envelopes import SLACK, fill_envelopes, keogh_bounds, lemire_bounds
from seqmine.measures.kernels.lockstep import ROUNDING
from seqmine.measures.kernels.prices import Differences
from seqmine.measures.kernels.recurrences import LANES, Ends, Warp
from seqmine.measures.kernels.sliding import Sliding, descend
from seqmine.measures.measure import Comparison
from seqmine.transforms.normalizing import MODES, ZSCORE
from seqmine.transforms.staging import without_gaps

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
        return limits**self.form.power * SLACK + (self._noise(UNBOUNDED) if self.mode == ZSCORE else 1e-300)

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
        keogh_bounds(self.form, self._envelopes(a), b.values, bounds)
        order = np.pad(bounds.argsort(axis=1), ((0, 0), (0, -len(b.starts) % LANES)), constant_values=-1)
        begin = 0
        while begin < order.shape[1]:
            end, limits = 3 * begin + LANES if hits.k else order.shape[1], self.cost_limits(hits.limits)
            chosen, begin = order[:, begin:end].copy(), end
            chosen[np.take_along_axis(bounds, chosen, axis=1) > limits[:, None] * SLACK] = -1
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
        middles, radii = self._envelopes(series).reshape(2, -1, query.width).transpose(0, 2, 1)
        reach = self.cost_limits(np.array([limit]))[0] ** (1 / self.form.power)
        found = descend(self.form, middles, radii, self.comparison.data.values, self.mode, runs, reach)
        assert found is not None
        length, data = int(query.lengths[0]), self.comparison.data
        starts, values = found.starts, series.values.reshape(length, -1).T
        if len(starts):
            bounds = lemire_bounds(
                self.form, values, middles, radii, self._radius(length), windows(data, starts, length), self.mode
            )
            hopeful = np.flatnonzero(bounds <= reach**self.form.power * SLACK)
            starts = starts[hopeful[bounds[hopeful].argsort()]]
        distances = self.at(query, starts, limit)
        return Estimates(starts, distances, distances).at(~(distances > limit))

    def at(self, query: Spans, starts: Integers, limit: float = np.inf) -> Floats:
        # Each window is copied out to be normalised, so they are taken a cacheful at a time.
        step = max(_VALUES_AT_ONCE // (int(query.lengths[0]) * query.width) // LANES, 1) * LANES
        at = super().at
        return np.concatenate([at(query, starts[n : n + step], limit) for n in range(0, len(starts) or 1, step)])

    def envelopes(self, queries: Spans, targets: Spans, limits: Floats) -> Floats:
        length = int(queries.lengths[0])
        whole = len(queries.values) == len(queries.starts) * length * queries.width and queries.lengths.min() == length
        if limits.min() == np.inf or not (whole and (targets.lengths == length).all()):
            return super().envelopes(queries, targets, limits)
        return self._envelopes(queries)

    def _radius(self, length: int) -> int:
        return min(int(self.radii(np.array([length]))[0]), length - 1)

    def _envelopes(self, queries: Spans) -> Floats:
        """For equally long queries: by query, the middles and the radii of the ranges about each value."""
        length = int(queries.lengths[0])
        radius = self._radius(length)
        out = np.empty((len(queries.starts), 2, length * queries.width))
        fill_envelopes(queries.values.reshape(len(out), length, -1), radius, np.empty((2, 2, length + 2 * radius)), out)
        return out
