"""Measures that can leave elements out, whose matches in a text may be longer or shorter than the query."""

from typing import Any

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.memory import Array
from seqmine.data.sequences import frozen
from seqmine.data.spans import Spans, part
from seqmine.measures.comparer import Occurrences
from seqmine.measures.kernels.dynamic import UNBOUNDED, Dynamic
from seqmine.measures.kernels.locating import best_by_end
from seqmine.measures.kernels.prices import Overlap
from seqmine.measures.kernels.recurrences import LANES, Ends, edge
from seqmine.measures.measure import Comparison


class Gapped(Dynamic):
    def longest_match(self, query: Spans) -> int:
        length, lowest = int(query.lengths[0]), self._range[0]
        cheapest_gap = min(self.rule.open, self.rule.extend)
        # Text is left out only while that is cheaper than the alternative: nothing if local, else the query as one gap.
        spare = max(-lowest, 0) * length + (0 if self.ends.local else edge(self.rule, length, False))
        return int(min(length + spare / cheapest_gap + 1, UNBOUNDED)) if cheapest_gap > 0 else UNBOUNDED

    def locate(self, query: Spans, pieces: Spans, limit: float) -> Occurrences:
        query, pieces = self.elements(query, True), self.elements(pieces, False)
        ends, parts = Ends(self.ends.local, True, self.ends.local), []
        for group in slices(0, len(pieces.starts), LANES):
            some = part(pieces, group)
            longest, length = int(some.lengths.max()), int(query.lengths[0])
            dtype = self._narrowest(length, length, np.int16 if longest < 32_000 else np.int32)
            costs, starts = best_by_end(self._rule(dtype), ends, self._priced(dtype), query, some, dtype)
            column, lane = np.divmod(np.flatnonzero(costs <= _as_limit(limit, dtype, self.ends.local)), LANES)
            spare = lane < len(some.starts)
            column, lane = column[spare], lane[spare]
            first = starts[column, lane].astype(np.int64)
            # An entry is where a piece's own text begins. What lies before it is there only for matches to start in.
            kept = (
                (column < some.lengths[lane]) & (some.starts[lane] + column >= some.entries[lane]) & (first <= column)
            )
            column, lane, first = column[kept], lane[kept], first[kept]
            at = some.starts[lane]
            parts.append(Occurrences.of(at + first, at + column + 1, costs[column, lane].astype(float)))
        return Occurrences.joined(parts)


def _as_limit(limit: float, dtype: Any, local: bool) -> Any:
    """The limit in the costs' own type, which compares several times as fast. A local match must score above zero."""
    limit = min(limit, -np.finfo(float).tiny) if local else limit
    return limit if dtype == np.float64 else dtype(np.clip(np.floor(limit), np.iinfo(dtype).min, np.iinfo(dtype).max))


class OnItemsets(Gapped):
    """Each element is the number of its itemset, among the data's and then the queries'."""

    def __init__(self, comparison: Comparison, rule: Any) -> None:
        data, queries = comparison.data, comparison.queries
        assert data.item_offsets is not None
        assert queries.item_offsets is not None
        items = np.concatenate([data.values, queries.values], dtype=np.int32)
        offsets = np.append(data.item_offsets, queries.item_offsets[1:] + len(data.values))
        prices = Overlap(items, offsets, np.zeros(len(comparison.alphabet), np.int64))
        super().__init__(comparison, rule, prices, Ends(), symmetric=True)
        self._numbers: Array = frozen(np.arange(len(offsets) - 1, dtype=np.int32))

    def elements(self, spans: Spans, of_queries: bool) -> Spans:
        return spans._replace(values=self._numbers[self.comparison.data.offsets[-1] * of_queries :])
