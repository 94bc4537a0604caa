"""Choosing the best stretches that do not mostly repeat each other."""

from typing import Any

import numpy as np

from seqmine.compute.kernel import inline, kernel
from seqmine.compute.memory import Array
from seqmine.compute.sorting import order_by
from seqmine.data.ragged import Floats, Integers


def spread_out(positions: Integers, distances: Floats, zone: int, k: int) -> Integers:
    """Pick up to `k` (or with 0, all) by distance and then position, each at least `zone` from those before it."""
    by_position = positions.argsort(kind="stable")
    order = order_by(distances[by_position], np.arange(len(positions)))
    # Stretches of twice the zone conflict just when their starts are less than the zone apart.
    starts = positions[by_position]
    return by_position[pick_apart(starts, starts + 2 * zone, order, k)]


def pick_apart(starts: Integers, ends: Integers, order: Integers, k: int) -> Integers:
    """Up to `k` (or with 0, all) of the stretches, in `order`, that conflict with none before. `ends` is sorted."""
    reach, free = int((ends - starts).max(initial=0)), np.ones(len(order), np.bool_)
    return order[: _pick(starts, ends, order, reach, k or len(order), free)]


@inline
def conflict(start: Any, end: Any, other_start: int, other_end: int) -> Any:
    """Whether two stretches share more than half of the shorter one."""
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    return 2 * shared > np.minimum(end - start, other_end - other_start)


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
def _pick(starts: Array, ends: Array, order: Array, reach: int, k: int, free: Array) -> int:
    """Move the picks to the front of `order`, and count them."""
    count = 0
    for turn in range(len(order)):
        pick = order[turn]
        if count < k and free[pick]:
            order[count] = pick
            count += 1
            for direction in (-1, 1):
                other = pick + direction
                while 0 <= other < len(ends) and starts[pick] < ends[other] < ends[pick] + reach:
                    free[other] &= not conflict(starts[other], ends[other], starts[pick], ends[pick])
                    other += direction
    return count
