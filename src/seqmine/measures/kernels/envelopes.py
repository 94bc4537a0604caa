"""Lower bounds on DTW between equally long series, as summed prices.

A path stays within a radius of the diagonal, so each target value meets only query values from that neighbourhood.
Its distance from their range, the *envelope*, is a price that it cannot avoid (Keogh and Ratanamahatana 2005). With
the target moved onto that envelope, the same holds again the other way round, and the two add up (Lemire 2009).
"""

from typing import Any

import numpy as np

from seqmine.compute.kernel import helper, kernel
from seqmine.compute.lanes import first, load, load_first, magnitude, maximum, minimum, select, splat, store, total
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.ragged import Floats
from seqmine.data.spans import Spans
from seqmine.measures.kernels.powers import accumulate
from seqmine.transforms.staging import LANES, buffer, has_gap, only_first, stage

SLACK = 1 + 1e-9


def lemire_bounds(
    form: Any, query: Floats, middles: Floats, radii: Floats, radius: int, spans: Spans, mode: int
) -> Floats:
    """From a query and its envelope, each as channels by elements, to spans that are yet to be normalised."""
    width, length = query.shape
    given, out = aligned((3, width, round_up(length, LANES))), np.empty(len(spans.starts))
    given[:, :, :length] = query, middles - radii, middles + radii
    extremes = aligned((2, round_up(length + 4 * radius, LANES) + 3 * LANES))
    _lemire(form, given, radius, spans, mode, buffer(1, length, width)[0], extremes, out)
    return out


@kernel
def _lemire(
    form: Any, given: Array, radius: int, spans: Spans, mode: int, row: Array, extremes: Array, out: Array
) -> None:
    low, high, stride = extremes[0], extremes[1], given.shape[2]
    for j in range(len(out)):
        length, sums = spans.lengths[j], splat(0.0, LANES)
        stage(spans.values, spans.width, spans.starts[j], length, mode, row)
        for channel in range(0 if has_gap(row) else spans.width):
            for t in range(0, radius, LANES):
                for at in (t, radius + length + t):
                    store(low, at, splat(np.inf, LANES))
                    store(high, at, splat(-np.inf, LANES))
            for t in range(0, length, LANES):
                values = load(row, channel * stride + t, LANES)
                moved = minimum(maximum(values, load(given[1, channel], t, LANES)), load(given[2, channel], t, LANES))
                sums = accumulate(form, sums, values - moved)
                store(low, radius + t, select(first(LANES, length - t), moved, np.inf))
                store(high, radius + t, select(first(LANES, length - t), moved, -np.inf))
            rest = _widen(low, high, length + 2 * radius, 2 * radius + 1)
            for t in range(0, length, LANES):
                values = load(given[0, channel], t, LANES)
                below = minimum(load(low, t, LANES), load(low, t + rest, LANES)) - values
                above = values - maximum(load(high, t, LANES), load(high, t + rest, LANES))
                sums = accumulate(form, sums, only_first(maximum(maximum(below, above), 0.0), length - t))
        out[j] = total(sums)


@helper
def _widen(low: Array, high: Array, size: int, window: int) -> int:
    """Make each place the extreme of the run that it starts, doubling runs up to `window`. Returns what they lack."""
    run = 1
    while 2 * run <= window:
        for t in range(0, size - 2 * run + 1, LANES):
            store(low, t, minimum(load(low, t, LANES), load(low, t + run, LANES)))
            store(high, t, maximum(load(high, t, LANES), load(high, t + run, LANES)))
        run *= 2
    return window - run


@kernel
def fill_envelopes(series: Array, radius: int, work: Array, out: Array) -> None:
    """Sliding extremes in linear time (van Herk 1992): a window is the end of one block and the start of the next."""
    length, width, block = series.shape[1], series.shape[2], 2 * radius + 1
    size = work.shape[2]
    for i in range(len(series)):
        for channel in range(width):
            for side in range(2):
                rising, falling, sign = work[side, 0], work[side, 1], 1.0 - 2 * side
                for t in range(size):
                    rising[t] = falling[t] = sign * series[i, min(max(t - radius, 0), length - 1), channel]
                for begin in range(0, size, block):
                    end = min(begin + block, size)
                    for t in range(1, end - begin):
                        rising[begin + t] = max(rising[begin + t], rising[begin + t - 1])
                        falling[end - 1 - t] = max(falling[end - 1 - t], falling[end - t])
            for t in range(length):
                high = max(work[0, 1, t], work[0, 0, t + block - 1])
                low = -max(work[1, 1, t], work[1, 0, t + block - 1])
                middle = (low + high) / 2
                out[i, 0, t * width + channel] = middle
                out[i, 1, t * width + channel] = max(high - middle, middle - low) * SLACK


@kernel
def keogh_bounds(form: Any, envelopes: Array, targets: Array, out: Array) -> None:
    size = envelopes.shape[2]
    for i in range(len(out)):
        for j in range(out.shape[1]):
            sums = splat(0.0, LANES)
            for t in range(0, size, LANES):
                apart = load_first(targets, j * size + t, LANES, size - t) - load_first(
                    envelopes[i, 0], t, LANES, size - t
                )
                sums = accumulate(
                    form, sums, maximum(0.0, magnitude(apart) - load_first(envelopes[i, 1], t, LANES, size - t))
                )
            out[i, j] = total(sums)
