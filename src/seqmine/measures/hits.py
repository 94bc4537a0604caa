"""Where kernels put the matches that they find."""

from typing import NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.memory import Array

NO_ENTRY = np.iinfo(np.int64).max
OFFERED, INCOMPARABLE = range(2)


class Hits(NamedTuple):
    """The matches of some queries: the `k` nearest of each, or with `k` = 0 all that are within its limit.

    With `k`, query `i` owns `k` slots from `i * k`: a heap with the worst match first, and ties going to the lower
    entry. Without, matches are appended while there is room, and counted in any case.

    Attributes:
        limits: The greatest distance that each query still accepts. With `k`, it falls as the heap fills.
        skips: For each query, a range of entries to pass over.
        tally: How many matches were `OFFERED` (without `k`), and how many pairs were `INCOMPARABLE`.
    """

    k: int
    limits: Array
    skips: Array
    queries: Array
    entries: Array
    distances: Array
    tally: Array


def make_hits(k: int, limits: Array, skips: Array, room: int = 0) -> Hits:
    """Empty hits. Without `k` they have `room` for that many matches."""
    entries, distances = np.empty(len(limits) * k or room, np.int64), np.empty(len(limits) * k or room)
    if k:
        entries[:], distances[:] = NO_ENTRY, np.inf
    return Hits(k, limits, skips, np.empty(0 if k else room, np.int64), entries, distances, np.zeros(2, np.int64))


@inline
def skipped(hits: Hits, query: int, entry: int) -> bool:
    return bool(hits.skips[query, 0] <= entry < hits.skips[query, 1])


@inline
def offer(hits: Hits, query: int, entry: int, distance: float) -> None:
    """Keep a match if it is good enough. NaN stands for a pair that cannot be compared."""
    if distance > hits.limits[query] or skipped(hits, query, entry):
        return
    if np.isnan(distance):
        hits.tally[INCOMPARABLE] += 1
    elif hits.k:
        begin, end = query * hits.k, (query + 1) * hits.k
        _replace_worst(hits.distances[begin:end], hits.entries[begin:end], distance, entry)
        hits.limits[query] = min(hits.limits[query], hits.distances[begin])
    else:
        slot = hits.tally[OFFERED]
        hits.tally[OFFERED] += 1
        if slot < len(hits.entries):
            hits.queries[slot], hits.entries[slot], hits.distances[slot] = query, entry, distance


@helper
def _replace_worst(distances: Array, entries: Array, distance: float, entry: int) -> None:
    if not _worse(distances[0], entries[0], distance, entry):
        return
    at = 0
    while 2 * at + 1 < len(entries):
        child = 2 * at + 1
        if child + 1 < len(entries) and _worse(
            distances[child + 1], entries[child + 1], distances[child], entries[child]
        ):
            child += 1
        if not _worse(distances[child], entries[child], distance, entry):
            break
        distances[at], entries[at], at = distances[child], entries[child], child
    distances[at], entries[at] = distance, entry


@inline
def _worse(distance: float, entry: int, than: float, than_entry: int) -> bool:
    return distance > than or (distance == than and entry > than_entry)


@helper
def withdraw(hits: Hits, query: int, offered: int) -> None:
    """Take back the last query's matches, given the tally before it began. Its limit stays, being still valid."""
    hits.tally[OFFERED] = offered
    for slot in range(query * hits.k, (query + 1) * hits.k):
        hits.entries[slot], hits.distances[slot] = NO_ENTRY, np.inf


@kernel
def offer_grid(hits: Hits, entries: Array, grid: Array) -> None:
    """Offer a matrix of distances, queries by `entries`."""
    for query in range(len(grid)):
        for j in range(len(entries)):
            offer(hits, query, entries[j], grid[query, j])


@kernel
def offer_list(hits: Hits, queries: Array, entries: Array, distances: Array) -> None:
    for i in range(len(entries)):
        offer(hits, queries[i], entries[i], distances[i])
