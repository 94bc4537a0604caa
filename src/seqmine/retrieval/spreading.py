"""Choosing the best positions that lie far enough apart."""

import numpy as np

from seqmine.compute.kernel import kernel
from seqmine.compute.memory import Array
from seqmine.compute.sorting import order_by
from seqmine.data.ragged import Floats, Integers


def spread_out(positions: Integers, distances: Floats, zone: int, k: int) -> Integers:
    """Pick up to `k` (or with 0, all) by distance and then position, each at least `zone` from those before it."""
    by_position = positions.argsort(kind="stable")
    order = order_by(distances[by_position], np.arange(len(positions)))
    count = _pick(positions[by_position], order, zone, k or len(order), np.ones(len(order), np.bool_))
    return by_position[order[:count]]


def witnesses(positions: Integers, distances: Floats, apart: int, k: int) -> Integers:
    """Up to `k` good candidates, best first, that no one match can conflict with two of if they are that far `apart`.

    Each is then either chosen, or loses to a better one of its own, so the k-th is no better than the k-th choice. Any
    such set will do, so among many candidates only the dips are sorted.
    """
    dips = np.flatnonzero(
        (distances <= np.roll(distances, 1)) & (distances <= np.roll(distances, -1)) | (len(distances) < 5000)
    )
    return dips[spread_out(positions[dips], distances[dips], apart, k)]


@kernel
def _pick(positions: Array, order: Array, zone: int, k: int, free: Array) -> int:
    """Move the picks to the front of `order`, and count them. `positions` is sorted."""
    count = 0
    for turn in range(len(order)):
        pick = order[turn]
        if count < k and free[pick]:
            order[count] = pick
            count += 1
            for direction in (-1, 1):
                other = pick + direction
                while 0 <= other < len(positions) and abs(positions[other] - positions[pick]) < zone:
                    free[other] = False
                    other += direction
    return count
