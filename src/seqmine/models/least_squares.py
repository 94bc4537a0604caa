"""Least squares of a series on its own lags, all from one table of sums of products."""

from collections.abc import Sequence
from functools import lru_cache, partial
from math import e, log2, pi
from typing import Any

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.ragged import Floats, positions_in
from seqmine.data.sequences import Sequences
from seqmine.models.lagged import Opening

_CHOSEN_ON = 1 << 17
_LONGEST_ECHO, _WIDEST_ECHO = 5000, 10
_IN_CACHE, _PRODUCTS_AT_ONCE = 1024, 1 << 26


def best_lags(choices: list[tuple[int, ...]], data: Sequences) -> tuple[int, ...]:
    """The choice with the shortest message, of those that do not explode.

    All are compared on the same values, so the widest are dropped until gaps and ends leave enough of those.
    """
    opening, observed = Opening.of(data), (~np.isnan(data.values)).sum(axis=0)
    choices = sorted(choices, key=lambda lags: len(lags) + max(lags, default=0) / 4)
    while True:
        union = sorted(set().union(*choices))
        rows = whole_rows(data, union)
        if len(choices) == 1 or ((rows >= observed / 2) & (rows >= 3 * max(map(len, choices)))).all():
            break
        choices = choices[: len(choices) * 4 // 5]
    sums = products_of(data, union, opening, np.ones(len(data.values)), len(data.values) // _CHOSEN_ON + 1)
    places = {lag: place for place, lag in enumerate(union, 1)}
    lengths = np.empty(len(choices))
    for lags, members, sizes in _nested(tuple(choices)):
        kept = np.array([0, *(places[lag] for lag in lags), -1])
        lengths[members] = message_bits(sums[:, kept[:, None], kept], opening)[sizes]
    for number in lengths.argsort(kind="stable")[: np.isfinite(lengths).sum()]:
        kept = np.array([0, *(places[lag] for lag in choices[number]), -1])
        if not _explodes(sums[:, kept[:, None], kept], choices[number], opening, int(data.lengths.max())):
            return choices[number]
    return choices[0]


def _explodes(statistics: Floats, lags: Sequence[int], opening: Opening, length: int) -> bool:
    """Whether one shock would grow, in half of a series' length, far beyond anything that the data shows."""
    for sums, floor in zip(statistics, opening.floor / opening.sd**2, strict=True):
        solution, left = solved(sums)
        echo = np.eye(1, min(length // 2 + 1, _LONGEST_ECHO)) * np.sqrt(max(left, floor))
        recur(echo, 0, lags, solution[1:])
        if not np.abs(echo).max() <= _WIDEST_ECHO:
            return True
    return False


def recur(values: Floats, start: int, lags: Sequence[int], coefficients: Floats) -> None:
    """To each row's values from `start`, add the weighted values before them."""
    from seqmine.models.kernels.sampling import continue_series

    continue_series(values, start, np.array(lags, np.int64), np.array(coefficients, np.float64))


@lru_cache(64)
def _nested(choices: tuple[tuple[int, ...], ...]) -> list[tuple[list[int], list[int], list[int]]]:
    """Chains of choices that each hold the one before: their lags as they come in, their numbers and their sizes."""
    chains: list[tuple[list[int], list[int], list[int]]] = []
    for number, choice in enumerate(choices):
        own = set(choice)
        if not (within := [chain for chain in chains if own.issuperset(chain[0])]):
            chains += (within := [([], [], [])])
        lags, members, sizes = max(within, key=lambda chain: len(chain[0]))
        lags += sorted(own.difference(lags))
        members.append(number)
        sizes.append(len(lags))
    return chains


def whole_rows(data: Sequences, lags: Sequence[int]) -> Any:
    """For each channel, how many values have all their lags."""
    return np.array([_whole(data, channel, lags).sum() for channel in range(data.width)])


def _whole(data: Sequences, channel: int, lags: Sequence[int]) -> Array:
    whole = positions_in(data.lengths) >= max(lags, default=0)
    if data.missing and whole.any():
        known = ~np.isnan(data.values[:, channel])
        for lag in (0, *lags):
            whole[lag:] &= known[: len(known) - lag]
    return whole


def products_of(data: Sequences, lags: Sequence[int], opening: Opening, weights: Floats, every: int = 1) -> Floats:
    """For each channel, the sums of products of 1, the lags and the value, as z-scores, in one block in `every`."""
    from seqmine.models.kernels.products import LANES, add_products

    size, reach, found = len(lags) + 2, max(lags, default=0), []
    # A row of ones comes first, and then the z-scores, with those that the first element's lags reach back to.
    starts = np.array([0, *(_IN_CACHE + reach - lag for lag in (*lags, 0)), 0, 0, 0])

    def multiply(scores: Floats, own: Floats, block: slice) -> Floats:
        sums, work = np.zeros((size, size + 3)), aligned(_IN_CACHE)
        for part in slices(block.start, block.stop, _IN_CACHE)[::every]:
            values = np.append(np.ones(_IN_CACHE), scores[part.start : part.start + reach + _IN_CACHE])
            add_products(values, starts, own[part.start : round_up(part.stop, LANES)], work, sums)
        return sums

    blocks = slices(0, len(weights), _IN_CACHE * every * max(_PRODUCTS_AT_ONCE // size**2 // _IN_CACHE, 1))
    for channel, (mean, sd, *_) in enumerate(zip(*opening, strict=True)):
        scores, own = np.zeros(reach + len(weights) + LANES), np.zeros(len(weights) + LANES)
        scores[reach:-LANES] = np.nan_to_num((data.values[:, channel].astype(np.float64) - mean) / sd, copy=False)
        own[:-LANES] = weights * _whole(data, channel, lags)
        sums = sum(run_blocks(partial(multiply, scores, own), blocks, "Fitting"), np.zeros((size, size + 3)))
        found.append(np.triu(sums[:, :size]) + np.triu(sums[:, :size], 1).T)
    return np.array(found)


def solved(sums: Floats) -> tuple[Array, float]:
    """The least-squares coefficients, and the mean square that they leave."""
    products, targets = sums[:-1, :-1], sums[:-1, -1]
    solution = np.linalg.solve(_ridged(products), targets)
    return solution, float(sums[-1, -1] - solution @ (2 * targets - products @ solution)) / sums[0, 0]


def whitening(sums: Floats) -> Floats:
    """Takes a slope by the coefficients to a vector as long as the error that they cause, in units of the noise."""
    return np.linalg.inv(np.linalg.cholesky(_ridged(sums[:-1, :-1])))


def message_bits(statistics: Floats, opening: Opening) -> Floats:
    """The length of the two-part message with none of the lags, with the first, and so on to all of them.

    The last row of a Cholesky factor holds what each lag in turn takes off the sum of squares.
    """
    sizes = np.arange(2, statistics.shape[1] + 1)
    bits = np.zeros(len(sizes))
    for sums, floor in zip(statistics, opening.floor / opening.sd**2, strict=True):
        count = sums[0, 0]
        bits[count < 2 * sizes] = np.inf
        if count >= 2 * sizes[0]:
            left = np.square(np.linalg.cholesky(_ridged(sums))[-1, :0:-1]).cumsum()[::-1] / count
            bits += (count * np.log2(2 * pi * e * np.maximum(left, floor)) + sizes * log2(count)) / 2
    return bits


def _ridged(products: Floats) -> Floats:
    """A trace of ridge settles any ties."""
    return products + np.eye(len(products)) * (1e-14 * products.trace())
