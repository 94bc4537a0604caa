"""What every measure that fills a table shares: the choice of number type, of sweep or wavefront, and the path."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np

from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.data.spans import Spans, part
from seqmine.measures.comparer import GAP, Comparer, Path
from seqmine.measures.kernels.prices import Overlap, Table
from seqmine.measures.kernels.recurrences import LANES, QUERY_ONLY, TARGET_ONLY, AffineGaps, Ends, Warp
from seqmine.measures.kernels.sweeping import Tasks, room_for, sweep_all
from seqmine.measures.kernels.tracing import all_values, best_path
from seqmine.measures.kernels.wavefront import Wavefront
from seqmine.measures.measure import Comparison

UNBOUNDED = 1 << 29
# In nanoseconds: a step of a wavefront, and setting one up.
_WAVE_STEP, _WAVE_START = 8, 100_000
_LONGEST_SWEEP = 3e8


class Dynamic(Comparer):
    """A recurrence with its prices. Subclasses map their spans to elements, and the tables' costs to distances."""

    ragged = has_cells = True
    tall, lanes = 16, LANES
    sweep_step = 1.5
    """Roughly the nanoseconds that a sweep takes for one cell of all its lanes."""

    def __init__(self, comparison: Comparison, rule: Any, prices: Any, ends: Ends, symmetric: bool) -> None:
        super().__init__(comparison)
        self.rule, self.ends, self.symmetric = rule, ends, symmetric
        self._prices, self.has_tails = prices, ends.local
        lengths = [side.lengths for side in (comparison.queries, comparison.data)]
        self._spread = max(int(side.max()) for side in lengths) - min(int(side.min()) for side in lengths)
        self._cells: list[tuple[int, int]] = []

    def elements(self, spans: Spans, of_queries: bool) -> Spans:
        """The spans as the prices take them."""
        return spans

    def radii(self, lengths: Integers) -> Integers:
        """How far from the diagonal a sequence of each length lets a path stray."""
        return np.full(len(lengths), UNBOUNDED)

    def envelopes(self, queries: Spans, targets: Spans, limits: Floats) -> Floats:
        """For each query, what a sweep needs to bound the columns ahead of it. Empty if there is no such bound."""
        return np.empty((0, 2, 0))

    def distance_of(self, costs: Floats, query_lengths: Any, lengths: Any) -> Floats:
        return costs

    def cost_limits(self, limits: Floats) -> Floats:
        """No less than the costs that give those distances, or infinity if a path can get cheaper as it goes."""
        return limits if self._range[0] >= 0 else np.full(len(limits), np.inf)

    def cost(self, query_length: Any, length: Any) -> Any:
        # Unequal lengths widen a band by their difference.
        return self._cost(query_length, length, self._spread)

    def slide_cost(self, length: int) -> float:
        return float(self._cost(length, length, 0)[0])

    def _cost(self, query_length: Any, length: Any, spread: int) -> Any:
        band = np.minimum(length, 2 * self.radii(np.atleast_1d(length)) + 1 + spread)
        return 10 + query_length * band * self.comparison.data.width * (self.sweep_step / LANES)

    def stats(self) -> dict[str, Any]:
        used, offered = np.sum(self._cells or [(0, 0)], axis=0).tolist()
        return super().stats() | ({"lane_fill": round(used / offered, 3)} if offered else {})

    def grid(self, queries: Spans, spans: Spans, limits: Floats) -> Floats:
        a, b = self.elements(queries, True), self.elements(spans, False)
        if self.symmetric and len(b.starts) < min(len(a.starts), LANES):
            costs = self._costs(b, a, np.full(len(b.starts), self.cost_limits(limits).max())).T
        else:
            costs = self._costs(a, b, self.cost_limits(limits))
        return self.distance_of(costs, a.lengths[:, None], b.lengths)

    def _costs(self, queries: Spans, targets: Spans, limits: Floats) -> Floats:
        """Targets go to lanes in order of length, so that the lanes of a group end at about the same time."""
        if (targets.lengths[1:] > targets.lengths[:-1]).any():
            order = np.argsort(-targets.lengths, kind="stable")
            return self._costs(queries, part(targets, order), limits).take(order.argsort(), axis=1)
        if not (present := queries.lengths > 0).all():
            out = np.tile(self._alone(targets.lengths, self.ends.free_target), (len(present), 1))
            if present.any():
                out[present] = self._costs(part(queries, present), targets, limits[present])
            return out
        count, parts = int(np.count_nonzero(targets.lengths)), []
        if singles := count and self._better_alone(queries.lengths, targets.lengths[:count]):
            parts.append(np.empty((len(present), singles)))
            with Task("Comparing", parts[0].size) as task:
                for i, j in np.ndindex(len(present), singles):
                    task.step(1)
                    parts[0][i, j] = self._table(queries, i, targets, j).cost()
        if singles < count:
            groups = np.append(np.arange(singles, count), np.full((singles - count) % LANES, -1)).reshape(-1, LANES)
            parts.append(self.sweep_every(queries, targets, groups, limits)[:, : count - singles])
            height, lengths = int(queries.lengths.sum()), targets.lengths[singles:count]
            self._cells.append((height * int(lengths.sum()), height * LANES * int(lengths[::LANES].sum())))
        if count < len(targets.starts):
            parts.append(
                np.tile(self._alone(queries.lengths, self.ends.free_query)[:, None], len(targets.starts) - count)
            )
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def _alone(self, lengths: Integers, free: bool) -> Floats:
        """The cost of sequences against an empty one."""
        return np.where((lengths == 0) | free, 0.0, self.rule.open + (lengths - 1) * self.rule.extend)

    def _better_alone(self, heights: Integers, lengths: Integers) -> int:
        """How many of the longest targets to take singly: a few among much shorter ones, or any too long for Ctrl-C."""
        steps = (
            np.minimum(lengths, 2 * self.radii(lengths) + np.abs(lengths - heights.max()) + 1)
            * self.comparison.data.width
        )
        forced = int((steps * (heights.max() * self.sweep_step) > _LONGEST_SWEEP).sum())
        sweeps = steps[forced:] * (heights.sum() * self.sweep_step)
        if not len(sweeps) or sweeps[0] < len(heights) * _WAVE_START:
            return forced
        waves = (steps[forced : forced + LANES] + LANES) * (float((-(-heights // LANES)).sum()) * _WAVE_STEP)
        waves = np.append(0, (waves + len(heights) * _WAVE_START).cumsum())[:LANES]
        # Without the first n, the groups are led by every 32nd target from the n-th.
        rest = np.append(sweeps, np.zeros(-len(sweeps) % LANES)).reshape(-1, LANES).sum(axis=0)
        return forced + int((waves + rest[: len(waves)]).argmin())

    def sweep_every(self, queries: Spans, targets: Spans, groups: Integers, limits: Floats) -> Floats:
        """The costs of every query against every group of targets: queries by lanes, group after group."""
        group_of, rows = np.divmod(np.arange(len(groups) * len(queries.starts)), len(queries.starts))
        costs = self.sweep(queries, targets, rows, group_of, rows * len(groups) + group_of, groups, limits)
        return costs.reshape(len(queries.starts), -1)

    def sweep(
        self,
        queries: Spans,
        targets: Spans,
        rows: Integers,
        group_of: Integers,
        slots: Integers,
        groups: Integers,
        limits: Floats,
    ) -> Floats:
        """The costs, by slot and lane, of each query in `rows` against its group of targets."""
        longest = int(targets.lengths[groups[:, 0]].max())
        dtype = self._narrowest(int(queries.lengths.max()), longest, np.int16)
        tasks = Tasks(
            rows,
            group_of,
            slots,
            groups,
            self.radii(queries.lengths),
            self.radii(targets.lengths),
            self.envelopes(queries, targets, limits),
        )
        out, room = np.empty((len(rows), LANES)), room_for(queries, longest, dtype)
        sweep_all(self._rule(dtype), self.ends, self._priced(dtype), queries, targets, tasks, limits, room, out)
        return out

    def _table(self, queries: Spans, i: int, targets: Spans, j: int) -> Wavefront:
        a, b = (
            s.values.reshape(-1, s.width)[s.starts[n] : s.starts[n] + s.lengths[n]]
            for s, n in ((queries, i), (targets, j))
        )
        dtype = self._narrowest(len(a), len(b), np.int32)
        radius = int(self.radii(np.array([max(len(a), len(b))]))[0])
        return Wavefront(self._rule(dtype), self.ends, self._priced(dtype), a, b, radius, dtype)

    @cached_property
    def _range(self) -> tuple[float, float, bool]:
        """The least and greatest price, and whether all costs are whole numbers."""
        if isinstance(self.rule, Warp) or isinstance(self._prices, Overlap):
            return 0, np.inf, False
        prices = np.append(0, self._prices)
        costs = np.append(prices, [self.rule.open, self.rule.extend])
        return float(prices.min()), float(prices.max()), bool((costs == np.round(costs)).all())

    def _narrowest(self, height: int, width: int, least: Any) -> Any:
        """The narrowest type, from `least` up, in which no cell of such a table can overflow."""
        lowest, highest, whole = self._range
        gap = max(self.rule.open, self.rule.extend)
        # No cell is dearer than the path of gaps alone, and no offer is more than a price and two gaps above a cell.
        dearest = (0 if self.ends.local else (height + width) * self.rule.extend + 2 * self.rule.open) + 2 * gap
        extreme = max(dearest + max(highest, 0), -lowest * min(height, width) + 1)
        fitting = [t for t in (least, np.int32) if whole and extreme < np.iinfo(t).max]
        return fitting[0] if fitting else np.float64

    def _rule(self, dtype: Any) -> Any:
        if not isinstance(self.rule, AffineGaps) or self.ends.local:
            return self.rule
        return self.rule._replace(ceiling=np.inf if dtype == np.float64 else float(np.iinfo(dtype).max))

    def _priced(self, dtype: Any) -> Any:
        if isinstance(self._prices, Overlap):
            return self._prices._replace(holders=np.zeros_like(self._prices.holders))
        return self._matrix_as(dtype) if isinstance(self._prices, Table) else self._prices

    @cached_property
    def _matrix_as(self) -> Callable[[Any], Table]:
        matrix = self._prices.matrix
        return cache(lambda dtype: Table(np.pad(matrix, ((0, 0), (0, max(LANES - len(matrix), 0)))).astype(dtype)))

    def path(self, query: Spans, span: Spans) -> Path:
        a, b = self.elements(query, True), self.elements(span, False)
        height, width = int(a.lengths[0]), int(b.lengths[0])
        if height and width:
            cost, i, j, moves = best_path(self._table(a, 0, b, 0))
        else:
            cost, i, j, moves = float(self._costs(a, b, np.zeros(1))[0, 0]), 0, 0, np.empty(0, np.uint8)
        if not (self.ends.local or isinstance(self.rule, Warp)):
            # The path along the border, and from a free end to the last cell, is all gaps.
            rest = height - i - (moves != TARGET_ONLY).sum(), width - j - (moves != QUERY_ONLY).sum()
            gaps = [np.repeat([QUERY_ONLY, TARGET_ONLY], counts) for counts in ((i, j), rest)]
            i, j, moves = 0, 0, np.concatenate([gaps[0], moves, gaps[1]])
        rows, columns = i - 1 + (moves != TARGET_ONLY).cumsum(), j - 1 + (moves != QUERY_ONLY).cumsum()
        if not isinstance(self.rule, Warp):
            rows[moves == TARGET_ONLY], columns[moves == QUERY_ONLY] = GAP, GAP
        return Path(float(self.distance_of(np.array([cost]), height, width)[0]), rows, columns)

    def cells(self, query: Spans, span: Spans) -> Floats:
        a, b = self.elements(query, True), self.elements(span, False)
        out = np.zeros((a.lengths[0] + 1, b.lengths[0] + 1))
        out[:, 0] = self._alone(np.arange(len(out)), self.ends.free_query)
        out[0] = self._alone(np.arange(out.shape[1]), self.ends.free_target)
        if a.lengths[0] and b.lengths[0]:
            out[1:, 1:] = all_values(self._table(a, 0, b, 0))
        return out
