"""What the measures that pair position with position share: staging, gaps and the loop over pairs.

Each such measure is a named tuple, its *form*, that registers a body for `summed`.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import by_type, helper, inline, kernel
from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats
from seqmine.data.spans import Spans
from seqmine.measures.comparer import Comparer
from seqmine.measures.measure import Comparison
from seqmine.transforms.normalizing import MODES, NONE, ZSCORE
from seqmine.transforms.staging import buffer, has_gap, normalize, stage, staged

# Scaled copies have the same z-scores but for this much rounding, and must be found at a distance of zero.
ROUNDING = 2.0**-48
_FITS_IN_CACHE = 4096


class Rules(NamedTuple):
    mode: int
    min_overlap: float


class Queries(NamedTuple):
    """Staged queries, with their values as given for the pairs that have gaps, and two spare rows for those."""

    rows: Array
    given: Array
    spare: Array


class Lockstep(Comparer):
    def __init__(self, form: Any, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.form = form
        self.rules = Rules(MODES[comparison.normalize], float(comparison.min_overlap))
        self.gaps = bool(comparison.queries.missing or comparison.data.missing)

    def cost(self, query_length: int, length: int) -> float:
        return 5 + length * self.comparison.data.width * (1.5 if self.gaps else 0.1)

    def grid(self, queries: Spans, spans: Spans, limits: Floats) -> Floats:
        ready = self.ready(queries)
        out = np.empty((len(queries.starts), len(spans.starts)))
        tile = 1 if len(out) == 1 else max(_FITS_IN_CACHE // ready.rows.shape[1], 1)
        _grid(self.form, self.rules, ready, spans, buffer(tile, int(spans.lengths[0]), spans.width), out)
        return out

    def ready(self, queries: Spans) -> Queries:
        rows = staged(queries, self.rules.mode)
        if not self.gaps:
            return Queries(rows, rows[:0], rows[:0])
        length = int(queries.lengths[0])
        given = queries.values[queries.starts[:, None] * queries.width + np.arange(length * queries.width)]
        return Queries(rows, given.astype(np.float64), buffer(2, length, queries.width))


@helper
def rounding(mode: int, size: int) -> float:
    """No less than the greatest distance over `size` values that is reported as zero. Bounds must allow for it."""
    return 2 * ROUNDING * size if mode == ZSCORE else 0.0


@by_type
def summed(form: Any, x: Array, y: Array, length: int) -> float:
    """The distance between two staged rows of `length` elements, raised to `form.power`, which is 1 or 2."""
    raise NotImplementedError


@kernel
def _grid(form: Any, rules: Rules, queries: Queries, spans: Spans, tile: Array, out: Array) -> None:
    count = len(spans.starts)
    for begin in range(0, count, len(tile)):
        end = min(begin + len(tile), count)
        for j in range(begin, end):
            stage_span(spans, j, rules.mode, tile[j - begin])
        for i in range(len(out)):
            for j in range(begin, end):
                out[i, j] = pair(form, rules, queries, i, spans, j, tile[j - begin])


@inline
def stage_span(spans: Spans, j: int, mode: int, row: Array) -> None:
    stage(spans.values, spans.width, spans.starts[j], spans.lengths[j], mode, row)


@inline
def pair(form: Any, rules: Rules, queries: Queries, i: int, spans: Spans, j: int, row: Array) -> float:
    """The distance from query `i` to span `j`, which is staged in `row`."""
    query, length = queries.rows[i], spans.lengths[j]
    kept = length
    if has_gap(query) or has_gap(row):
        kept = stage_shared(rules, queries, i, spans, j)
        if not kept:
            return np.nan
        query, row = queries.spare[0], queries.spare[1]
    return distance(form, rules.mode, query, row, kept, length, spans.width)


@inline
def distance(form: Any, mode: int, x: Array, y: Array, kept: int, length: int, width: int) -> float:
    """The distance between two staged rows, scaled up from the `kept` elements that they hold to `length`."""
    power, noise = summed(form, x, y, kept), ROUNDING
    if kept < length:
        power *= length / kept
    if form.power == 2:
        noise *= ROUNDING
    if mode == ZSCORE and power <= noise * length * width:
        return 0.0
    return float(np.sqrt(power)) if form.power == 2 else power


@helper
def stage_shared(rules: Rules, queries: Queries, i: int, spans: Spans, j: int) -> int:
    """Stage the elements that both sides have into the spare rows. Returns their number, or 0 if they are too few."""
    width, length = spans.width, spans.lengths[j]
    given, values = queries.given[i], spans.values[spans.starts[j] * width :]
    x, y = queries.spare[0], queries.spare[1]
    stride, kept = len(x) // width, 0
    for t in range(length):
        check = 0.0
        for channel in range(width):
            a, b = given[t * width + channel], values[t * width + channel]
            x[channel * stride + kept], y[channel * stride + kept] = a, b
            check += a + b
        kept += not np.isnan(check)
    if not kept or kept / length < rules.min_overlap:
        return 0
    for side in range(2):
        row = queries.spare[side]
        for channel in range(width):
            for t in range(channel * stride + kept, (channel + 1) * stride):
                row[t] = 0.0
        if rules.mode != NONE:
            normalize(row, width, kept, rules.mode)
    return kept
