"""Copy spans of numbers into float64 buffers and normalise them there: the first step of every numeric kernel.

A staged span is a row of its channels one after another, each padded with zeros to a whole number of vectors.
Every path to a distance stages its values here, which is why scan and index agree to the last bit.
"""

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import (
    Vector,
    convert,
    first,
    fma,
    highest,
    load,
    load_first,
    magnitude,
    maximum,
    prefetch,
    select,
    splat,
    store,
    total,
)
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.ragged import offsets_of
from seqmine.data.sequences import frozen
from seqmine.data.spans import Spans
from seqmine.transforms.normalizing import NONE, ONE_HOT, ZSCORE

LANES = 32


def staged(spans: Spans, mode: int, width: int | None = None) -> Array:
    """A row for each of some equally long spans. See `stage` for those with gaps. `ONE_HOT` needs a `width`."""
    out = buffer(len(spans.starts), int(spans.lengths[0]), width or spans.width)
    _stage_all(spans._replace(width=width or spans.width), mode, out)
    return out


def buffer(rows: int, length: int, width: int) -> Array:
    return aligned((rows, width * round_up(length, LANES)))


def without_gaps(spans: Spans, mode: int) -> Spans:
    """Spans over a float64 copy of their complete elements, normalised. Each starts where it would with no gaps."""
    offsets, lengths = offsets_of(spans.lengths), np.empty(len(spans.starts), np.int64)
    values, row = np.empty(offsets[-1] * spans.width), buffer(1, int(spans.lengths.max(initial=0)), spans.width)[0]
    _copy_complete(spans, mode, row, offsets, values, lengths)
    return Spans(frozen(values), spans.width, frozen(offsets[:-1]), frozen(lengths), spans.entries)


def normalized(series: Array, mode: int) -> Array:
    """One series (elements by channels) normalised over its complete elements. The others become gaps."""
    zero, out = frozen(np.array([0])), np.full(series.shape, np.nan)
    kept = without_gaps(
        Spans(frozen(series.reshape(-1)), series.shape[1], zero, frozen(zero + len(series)), zero), mode
    )
    out[~np.isnan(series).any(axis=1)] = kept.values.reshape(series.shape)[: kept.lengths[0]]
    return out


@kernel
def _copy_complete(spans: Spans, mode: int, room: Array, offsets: Array, out: Array, lengths: Array) -> None:
    width = spans.width
    for i in range(len(lengths)):
        length, stride = spans.lengths[i], -(-spans.lengths[i] // LANES) * LANES
        row, source, target = room[: width * stride], spans.values[spans.starts[i] * width :], out[offsets[i] * width :]
        stage(spans.values, width, spans.starts[i], length, mode, row)
        if has_gap(row):
            length = 0
            for t in range(spans.lengths[i]):
                check = 0.0
                for channel in range(width):
                    row[channel * stride + length] = source[t * width + channel]
                    check += source[t * width + channel]
                length += not np.isnan(check)
            if length and mode != NONE:
                normalize(row, width, length, mode)
        lengths[i] = length
        if width == 1:
            for t in range(np.uint64(length)):
                target[t] = row[t]
        else:
            for t in range(length):
                for channel in range(width):
                    target[t * width + channel] = row[channel * stride + t]


@kernel
def _stage_all(spans: Spans, mode: int, out: Array) -> None:
    for i in range(len(spans.starts)):
        stage(spans.values, spans.width, spans.starts[i], spans.lengths[i], mode, out[i])


@helper
def stage(values: Array, width: int, start: int, length: int, mode: int, row: Array) -> None:
    """Fill `row` with one span, normalised. A span with a gap is left as it is, but for `has_gap`'s mark."""
    stride = len(row) // width
    if mode == ONE_HOT:
        for t in range(0, len(row), LANES):
            store(row, t, splat(0.0, LANES))
        for t in range(length):
            if values[start + t] < width:
                row[np.int64(values[start + t]) * stride + t] = 1.0
        return
    if width == 1:
        check = splat(0.0, LANES)
        last = (length - 1) // LANES * LANES
        for t in range(0, last, LANES):
            chunk = convert(load(values, start + t, LANES), np.float64)
            store(row, t, chunk)
            check += chunk
        chunk = convert(load_first(values, start + last, LANES, length - last), np.float64)
        store(row, last, chunk)
        check += chunk
        sum_of_all = total(check)
    else:
        sum_of_all = 0.0
        for channel in range(width):
            store(row, channel * stride + (length - 1) // LANES * LANES, splat(0.0, LANES))
            for t in range(length):
                value = values[(start + t) * width + channel]
                row[channel * stride + t] = value
                sum_of_all += value
    if np.isnan(sum_of_all):
        row[0] = np.nan
    elif mode != NONE:
        normalize(row, width, length, mode)


@inline
def has_gap(row: Array) -> bool:
    return bool(np.isnan(row[0]))


@helper
def normalize(row: Array, width: int, length: int, mode: int) -> None:
    """Centre each channel of a staged span, and for `ZSCORE` scale it. A flat channel becomes zeros."""
    for begin in range(0, len(row), len(row) // width):
        end = begin + length
        # Measuring from the first value loses no digits at a large offset, and is exactly zero on a flat stretch.
        origin = row[begin]
        sums = peaks = splat(0.0, LANES)
        for t in range(begin, end, LANES):
            moved = only_first(load(row, t, LANES) - origin, end - t)
            sums += moved
            peaks = maximum(magnitude(moved), peaks)
        mean, scale = total(sums) / length, 1.0
        if mode == ZSCORE:
            # In units of the peak, squares can neither overflow nor underflow.
            scale = 1 / max(highest(peaks), 1e-300)
            sums = splat(0.0, LANES)
            for t in range(begin, end, LANES):
                unit = only_first((load(row, t, LANES) - origin - mean) * scale, end - t)
                sums = fma(unit, unit, sums)
            squares = total(sums)
            scale = scale * min(np.sqrt(length / squares), 1e8) if squares > 0 else 0.0
        for t in range(begin, end, LANES):
            store(row, t, only_first((load(row, t, LANES) - origin - mean) * scale, end - t))


@inline
def only_first(vector: Vector, count: int) -> Vector:
    """Zero the lanes from `count` on. Only a row's last vector has any, and the branch is cheaper than the mask."""
    return vector if count >= LANES else select(first(LANES, count), vector, 0.0)


@inline
def fetch_ahead(values: Array, width: int, start: int, length: int) -> None:
    """Ask for the beginning of a span that will be staged soon. The processor fetches the rest by itself."""
    for at in range(0, min(length * width, 2048 // values.itemsize), 64 // values.itemsize):
        prefetch(values, start * width + at)
