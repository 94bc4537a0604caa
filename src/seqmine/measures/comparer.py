"""A measure at work on some data: the interface that the drivers call, once a block."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from seqmine.data.ragged import Floats, Integers, ranges
from seqmine.data.spans import Runs, Spans, windows
from seqmine.measures.hits import Hits, offer_grid
from seqmine.measures.measure import Comparison


class Estimates(NamedTuple):
    """Windows, each with a range that is sure to hold its distance. NaN marks one that cannot be compared."""

    starts: Integers
    low: Floats
    high: Floats

    def at(self, which: Any) -> "Estimates":
        return Estimates(self.starts[which], self.low[which], self.high[which])


class Comparer(ABC):
    """Only `grid` is required. The rest are built on it, and a measure overrides those that it can do faster.

    Methods are called from several threads at once.
    """

    has_details = False

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison

    @abstractmethod
    def grid(self, queries: Spans, spans: Spans, limits: Floats) -> Floats:
        """The distances, queries by spans: NaN if a pair cannot be compared.

        A distance above its query's limit may be given as anything else above it.
        """

    @abstractmethod
    def cost(self, query_length: int, length: int) -> float:
        """Roughly the most nanoseconds that one pair takes. It sets the size of blocks."""

    def slide_cost(self, length: int) -> float:
        """The same for one window in `slide`."""
        return self.cost(length, length)

    def near(self, queries: Spans, spans: Spans, hits: Hits) -> None:
        """Offer to `hits` at least every pair that it would keep or count."""
        offer_grid(hits, spans.entries, self.grid(queries, spans, hits.limits))

    def slide(self, query: Spans, runs: Runs, limit: float) -> Estimates:
        """Estimate at least every window that is within `limit` of one query, or cannot be compared with it."""
        starts = ranges(*runs)
        distances = self.at(query, starts, limit)
        return Estimates(starts, distances, distances).at(~(distances > limit))

    def at(self, query: Spans, starts: Integers, limit: float = np.inf) -> Floats:
        """The distances from one query to the windows at `starts`."""
        if not len(starts):
            return np.empty(0)
        spans = windows(self.comparison.data, starts, int(query.lengths[0]))
        return np.asarray(self.grid(query, spans, np.array([limit]))[0])

    def details(self, queries: Spans, spans: Spans) -> dict[str, Floats]:
        """If it `has_details`, more columns for a result, given its pairs side by side."""
        return {}

    def fitted(self, series: Floats, details: dict[str, float]) -> Floats:
        """A match as the measure saw it, for a figure."""
        return series
