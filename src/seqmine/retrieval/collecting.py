"""Merging the matches that blocks find, in whatever order they finish."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple, TypeVar

import numpy as np

from seqmine.compute.sorting import order_by
from seqmine.data.ragged import Floats, Integers
from seqmine.errors import LimitError, option
from seqmine.measures.hits import INCOMPARABLE, NO_ENTRY, OFFERED, Hits, make_hits, offer_list

T = TypeVar("T")
_FIRST_ROOM = 1 << 12


@dataclass(frozen=True)
class Goal:
    """What is wanted for each query.

    Attributes:
        k: How many of the nearest, or 0 for all within the limit.
        limits: The greatest distance of a match, for each query.
        skips: For each query, the start and end of a range of entries that do not count.
        max_matches: More matches than this are refused.
    """

    k: int
    limits: Floats
    skips: Integers
    max_matches: int

    def check_room(self, matches: int) -> None:
        if matches > self.max_matches:
            lower = f"Lower {option('k')}" if self.k else "Tighten the limit"
            raise LimitError(
                f"That is more than {self.max_matches:,} matches. {lower}, or raise {option('max_matches')}."
            )


class Matches(NamedTuple):
    """In order of query, then distance, then entry."""

    queries: Integers
    entries: Integers
    distances: Floats


class Collector:
    """Gives each block the tightest limits known so far, and keeps the best of what it finds."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.incomparable = 0
        self._lock = Lock()
        self._lists: list[Matches] = []
        self._listed, self._room = 0, _FIRST_ROOM
        # Heaps take room for `k` each, which is wasted if a limit leaves few matches. A list is then cut down later.
        heaps = self._heap_count()
        self._k = 0 if goal.k * heaps > goal.max_matches and np.isfinite(goal.limits).all() else goal.k
        goal.check_room(self._k * heaps)
        self._best = make_hits(self._k, goal.limits[:heaps].copy(), np.zeros((heaps, 2), np.int64))

    def _heap_count(self) -> int:
        return len(self.goal.limits)

    def _heap_size(self, most: int) -> int:
        """The `k` for a block of `most` entries, or 0 for it to list its matches."""
        return min(self._k, most)

    def _limits(self, queries: Integers) -> Floats:
        return self._best.limits[queries]

    def _keep(self, found: Matches) -> None:
        offer_list(self._best, *found)

    def collect(self, queries: Integers, most: int, fill: Callable[[Hits], T], *, skipping: bool = True) -> T:
        """Let `fill` offer matches for some queries, from at most `most` entries. It may be called twice."""
        k, room, skips = self._heap_size(most), self._room, self.goal.skips[queries] * skipping
        while True:
            hits = make_hits(k, self._limits(queries), skips, room)
            outcome = fill(hits)
            if (offered := int(hits.tally[OFFERED])) <= room:
                break
            self.goal.check_room(0 if self._k else self._listed + offered)
            room = offered
            self._room = max(self._room, 2 * room)
        slots = np.flatnonzero(hits.entries != NO_ENTRY) if k else np.arange(offered)
        found = Matches(queries[slots // k if k else hits.queries[slots]], hits.entries[slots], hits.distances[slots])
        with self._lock:
            self.incomparable += int(hits.tally[INCOMPARABLE])
            if self._k:
                self._keep(found)
            else:
                self._lists.append(found)
                self._listed += offered
                self.goal.check_room(self._listed)
        return outcome

    def matches(self) -> Matches:
        if k := self._k:
            slots = np.flatnonzero(self._best.entries != NO_ENTRY)
            return _ordered(Matches(slots // k, self._best.entries[slots], self._best.distances[slots]))
        found = _ordered(self._all_listed())
        if not self.goal.k:
            return found
        kept = np.arange(len(found.queries)) - found.queries.searchsorted(found.queries) < self.goal.k
        return Matches(found.queries[kept], found.entries[kept], found.distances[kept])

    def _all_listed(self) -> Matches:
        none = Matches(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
        return Matches(*map(np.concatenate, zip(none, *self._lists, strict=True)))


class PairCollector(Collector):
    """For a collection against itself, where `k` counts pairs in all. Matches are in order of distance, then rows."""

    def __init__(self, goal: Goal, symmetric: bool) -> None:
        self._symmetric = symmetric
        super().__init__(goal)

    def _heap_count(self) -> int:
        return 1

    def _heap_size(self, most: int) -> int:
        # A heap of a large `k` for each row would never fill, and so never tighten a limit.
        return 0 if self._k > 64 else min(self._k, most)

    def _limits(self, queries: Integers) -> Floats:
        return np.full(len(queries), self._best.limits[0])

    def _keep(self, found: Matches) -> None:
        offer_list(self._best, *self._as_one_query(found))

    def _as_one_query(self, found: Matches) -> Matches:
        a, b = found[:2]
        if self._symmetric:
            a, b = np.minimum(a, b), np.maximum(a, b)
        return Matches(np.zeros_like(a), a * len(self.goal.limits) + b, found.distances)

    def _all_listed(self) -> Matches:
        return self._as_one_query(super()._all_listed())

    def matches(self) -> Matches:
        _, pairs, distances = super().matches()
        return Matches(*np.divmod(pairs, len(self.goal.limits)), distances)


def _ordered(found: Matches) -> Matches:
    order = order_by(found.queries, found.distances, found.entries)
    return Matches(found.queries[order], found.entries[order], found.distances[order])
