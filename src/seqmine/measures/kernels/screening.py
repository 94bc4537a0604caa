"""Many queries against many spans under Euclidean distance, where nothing can be assumed about the data.

Each row is rounded to 16-bit integers. Their dot products are exact and twice as fast as those of floats, and give the
distance between the rounded rows. By the triangle inequality the true distance is within the two rounding errors of
that, so only the few pairs that come near their limit are computed in full.
"""

from typing import NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import (
    REGISTER_BYTES,
    Vector,
    bits,
    convert,
    dot_halves,
    first,
    fma,
    load,
    load_first,
    lowest_bit,
    nearest_whole,
    select,
    splat,
    store,
    total,
)
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.spans import Spans
from seqmine.measures.hits import Hits, offer
from seqmine.measures.kernels.lockstep import Queries, Rules, pair, rounding, stage_span
from seqmine.measures.kernels.powers import Squares
from seqmine.transforms.staging import LANES, has_gap

# A panel of queries, one a lane, meets four spans at a time. Their sums must all stay in registers.
_PANEL = {64: 64, 32: 16, 16: 16}[REGISTER_BYTES]
_TILE = 64
# Rows are scaled to this norm, so by Cauchy-Schwarz no dot product can overflow, at any length up to `LONGEST`.
_NORM = 32_000
LONGEST = 1 << 16
_STEP, _SQUARE, _ERROR = range(3)


class _Rounded(NamedTuple):
    """Rows as integers, also seen two at a time, and for each row its step, squared norm and rounding error."""

    codes: Array
    pairs: Array
    facts: Array


def screen(rules: Rules, queries: Queries, spans: Spans, hits: Hits) -> None:
    size = queries.rows.shape[1]
    # Errors scale with the distance from this point, so it should lie among the queries.
    sample = queries.rows[:: len(queries.rows) // 15 + 1]
    centre = np.nan_to_num(np.sort(sample, axis=0)[len(sample) // 2])
    rounded = _room(round_up(len(queries.rows), _PANEL), size)
    _round_all(queries.rows, centre, rounded)
    rounded.facts[_ERROR] += rounding(rules.mode, size)
    panels = aligned((len(rounded.pairs) // _PANEL, size // 2, _PANEL), np.int32)
    panels[:] = rounded.pairs.reshape(-1, _PANEL, size // 2).transpose(0, 2, 1)
    tile, found = aligned((_TILE, size)), np.empty(_TILE, np.int64)
    _screen(rules, queries, panels, rounded.facts, centre, spans, tile, _room(_TILE, size), found, hits)


def _room(rows: int, size: int) -> _Rounded:
    codes = aligned((rows, size), np.int16)
    return _Rounded(codes, codes.view(np.int32), aligned((3, rows)))


@kernel
def _screen(
    rules: Rules,
    queries: Queries,
    panels: Array,
    facts: Array,
    centre: Array,
    spans: Spans,
    tile: Array,
    rounded: _Rounded,
    found: Array,
    hits: Hits,
) -> None:
    for begin in range(0, len(spans.starts), _TILE):
        count = min(_TILE, len(spans.starts) - begin)
        for j in range(count):
            stage_span(spans, begin + j, rules.mode, tile[j])
            _round(tile[j], centre, rounded, j)
        for panel in range(len(panels)):
            lane_0 = panel * _PANEL
            _candidates(panels[panel], facts, hits.limits, lane_0, rounded, count, found)
            for j in range(count):
                lanes = found[j]
                while lanes:
                    i = lane_0 + lowest_bit(lanes)
                    lanes &= lanes - 1
                    distance = pair(Squares(2), rules, queries, i, spans, begin + j, tile[j])
                    offer(hits, i, spans.entries[begin + j], distance)


@helper
def _candidates(panel: Array, facts: Array, limits: Array, at: int, spans: _Rounded, count: int, found: Array) -> None:
    """For each span, a bit for each of the panel's queries that it may be within the limit of."""
    for j in range(0, count, 4):
        a = b = c = d = splat(np.int32(0), _PANEL)
        for t in range(len(panel)):
            codes = load(panel, t * _PANEL, _PANEL)
            a += dot_halves(codes, spans.pairs[j, t])
            b += dot_halves(codes, spans.pairs[j + 1, t])
            c += dot_halves(codes, spans.pairs[j + 2, t])
            d += dot_halves(codes, spans.pairs[j + 3, t])
        reach = fma(load_first(limits, at, _PANEL, len(limits) - at), 1 + 1e-9, load(facts[_ERROR], at, _PANEL))
        reach = select(first(_PANEL, len(limits) - at), reach, np.nan)
        found[j] = _within(a, reach, facts, at, spans.facts, j)
        found[j + 1] = _within(b, reach, facts, at, spans.facts, j + 1)
        found[j + 2] = _within(c, reach, facts, at, spans.facts, j + 2)
        found[j + 3] = _within(d, reach, facts, at, spans.facts, j + 3)


@inline
def _within(dots: Vector, reach: Vector, queries: Array, at: int, spans: Array, j: int) -> int:
    products = convert(dots, np.float64) * load(queries[_STEP], at, _PANEL)
    squares = fma(products, -2 * spans[_STEP, j], load(queries[_SQUARE], at, _PANEL) + spans[_SQUARE, j])
    reach = reach + spans[_ERROR, j]
    return int(bits(squares <= reach * reach))


@kernel
def _round_all(rows: Array, centre: Array, rounded: _Rounded) -> None:
    for i in range(len(rows)):
        _round(rows[i], centre, rounded, i)


@helper
def _round(row: Array, centre: Array, rounded: _Rounded, i: int) -> None:
    if has_gap(row):
        rounded.facts[_ERROR, i] = np.inf
        return
    sums = splat(0.0, LANES)
    for t in range(0, len(row), LANES):
        moved = load(row, t, LANES) - load(centre, t, LANES)
        sums = fma(moved, moved, sums)
    step = max(np.sqrt(total(sums)), 1e-140) / _NORM
    per_step, sums = 1 / step, splat(0.0, LANES)
    for t in range(0, len(row), LANES):
        codes = nearest_whole((load(row, t, LANES) - load(centre, t, LANES)) * per_step)
        store(rounded.codes[i], t, convert(convert(codes, np.int32), np.int16))
        sums = fma(codes, codes, sums)
    rounded.facts[_STEP, i] = step
    rounded.facts[_SQUARE, i] = total(sums) * step**2
    # Half a step in each place. The rest covers floating point, which is far finer than a step.
    rounded.facts[_ERROR, i] = np.sqrt(len(row)) * 0.51 * step
