"""The Euclidean distance's short cuts: a screen for many queries, and the FFT where bounds do not help."""

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.data.ragged import Floats
from seqmine.data.spans import Runs, Spans
from seqmine.measures.comparer import Estimates
from seqmine.measures.hits import Hits
from seqmine.measures.kernels.powers import Squares
from seqmine.measures.kernels.screening import LONGEST, screen
from seqmine.measures.kernels.sliding import Sliding, descend
from seqmine.measures.measure import Comparison
from seqmine.transforms.normalizing import NONE, ZSCORE

_MANY_QUERIES = 8
# The FFT costs as much as this many steps a window, and only pays on a run of about this many windows.
_FFT_STEPS, _LONG_RUN = 700, 1024


class EuclideanComparer(Sliding):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(Squares(), comparison)

    def near(self, queries: Spans, spans: Spans, hits: Hits) -> None:
        if len(queries.starts) >= _MANY_QUERIES and queries.lengths[0] * queries.width <= LONGEST:
            screen(self.rules, self.ready(queries), spans, hits)
        else:
            super().near(queries, spans, hits)

    def scan_cost(self, length: int, queries: int) -> float:
        # One query's scan waits on memory, whereas many queries share each row that is fetched.
        return 2 + length * self.comparison.data.width * (0.1 if queries < _MANY_QUERIES else 0.004)

    def slide_cost(self, length: int) -> float:
        return super().slide_cost(length if self.gaps else min(length, _FFT_STEPS))

    def estimate(self, series: Floats, runs: Runs, limit: float) -> Estimates:
        budget = _FFT_STEPS if runs.counts.mean() >= _LONG_RUN else np.inf
        values, mode = self.comparison.data.values, self.rules.mode
        return descend(self.form, series, None, values, mode, runs, limit, budget) or self._by_fft(series, runs, limit)

    def _by_fft(self, series: Floats, runs: Runs, limit: float) -> Estimates:
        length, parts = series.shape[1], []
        # Short transforms stay in the cache, and their rounding errors stay small.
        at_once = (1 << max(3 * length, 1 << 14).bit_length()) - length + 1
        for piece in (p for first, count in zip(*runs, strict=True) for p in slices(first, first + count, at_once)):
            first, values = piece.start, self.comparison.data.values[piece.start : piece.stop + length - 1]
            squares, errors = np.sum(
                [_correlate(q, x, self.rules.mode) for q, x in zip(series, values.T, strict=True)], axis=0
            )
            low = np.sqrt(np.maximum(squares - errors, 0))
            kept = np.flatnonzero(~(low > limit))
            parts.append((first + kept, low[kept], np.sqrt(squares[kept] + errors[kept])))
        return Estimates(*map(np.concatenate, zip(*parts, strict=True)))


def _correlate(query: Floats, values: Floats, mode: int) -> Floats:
    """One channel's squared distance to each window, and a bound on its error: NaN where that is too wide to use.

    This is the expansion of the square that MASS uses (Mueen et al. 2017), in O(log n) a window.
    """
    length, gaps = len(query), np.isnan(values)
    origin = float(values[gaps.argmin()])
    series = np.where(gaps, 0, values.astype(np.float64) - origin)
    level = (query - query[0]).mean()
    shape = query - query[0] - level

    def window_sums(terms: Floats) -> Floats:
        running = np.append(0, terms.cumsum())
        return running[length:] - running[:-length]

    size = 1 << (len(series) - 1).bit_length()
    dots = np.fft.irfft(np.fft.rfft(series, size) * np.fft.rfft(shape, size).conj(), size)[: len(series) - length + 1]
    means = window_sums(series) / length
    spreads = window_sums(series**2) - length * means**2
    energy, own = np.square(series).sum(), np.square(shape).sum()
    # The running totals dominate the error: each addition rounds, and a window's mean multiplies what it inherits.
    epsilon = 2.0**-50 * len(series) * np.sqrt(len(series) / length)
    if mode == ZSCORE:
        spreads[(spreads <= 1e3 * epsilon * energy) | (spreads < 1e-280)] = np.nan
        squares = length + own - 2 * dots * np.sqrt(length / spreads)
        errors = 4 * length * epsilon * energy / spreads
    else:
        apart = length * ((origin - query[0]) + (means - level)) ** 2 if mode == NONE else np.zeros_like(dots)
        squares = spreads + own - 2 * dots + apart
        errors = 4 * epsilon * (energy + own + apart) + 1e-300
    if gaps.any():
        squares[window_sums(gaps) > 0] = np.nan
    return np.stack([squares, errors])
