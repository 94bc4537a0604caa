"""A measure at work on some data: the interface that the drivers call, once a block."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from seqmine.data.ragged import Floats, Integers, ranges
from seqmine.data.spans import Runs, Spans, windows
from seqmine.measures.hits import Hits, offer_grid
from seqmine.measures.measure import Comparison

GAP = -1


class Estimates(NamedTuple):
    """Windows, each with a range that is sure to hold its distance. NaN marks one that cannot be compared."""

    starts: Integers
    low: Floats
    high: Floats

    def at(self, which: Any) -> "Estimates":
        return Estimates(self.starts[which], self.low[which], self.high[which])


class Occurrences(NamedTuple):
    """Matches of any length in flat positions, and whether each is on the `reverse` strand."""

    starts: Integers
    ends: Integers
    distances: Floats
    reverse: Any

    @classmethod
    def of(cls, starts: Integers, ends: Integers, distances: Floats) -> "Occurrences":
        return cls(starts, ends, distances, np.zeros(len(starts), np.int8))

    @classmethod
    def joined(cls, parts: Iterable["Occurrences"]) -> "Occurrences":
        none = cls.of(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
        return cls(*map(np.concatenate, zip(none, *parts, strict=True)))

    def at(self, which: Any) -> "Occurrences":
        return Occurrences(self.starts[which], self.ends[which], self.distances[which], self.reverse[which])


class Path(NamedTuple):
    """The positions that line up, in the query and in the other sequence. On the `reverse` strand the query's fall."""

    distance: float
    rows: Integers
    columns: Integers
    reverse: bool = False


class Comparer(ABC):
    """Only `grid` is required. The rest are built on it, and a measure overrides those that it can do faster.

    Methods are called from several threads at once. Lower is always closer here: a score is negated.

    Attributes:
        ragged: Whether pairs are dear enough, and lengths free enough, for sorting and merging duplicates to pay.
        has_tails: Whether a match from `locate` can be dragged out far past its best end, and still count.
        tall: How many queries a block should have, to share the work of preparing its spans.
        lanes: Blocks do best with a multiple of this many spans.
        noted: Counts for a result's `stats`.
    """

    ragged = has_details = has_cells = has_tails = False
    tall, lanes = 1024, 64

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.noted: dict[str, Any] = {}

    @abstractmethod
    def grid(self, queries: Spans, spans: Spans, limits: Floats) -> Floats:
        """The distances, queries by spans: NaN if a pair cannot be compared.

        A distance above its query's limit may be given as anything else above it.
        """

    @abstractmethod
    def cost(self, query_length: Any, length: Any) -> Any:
        """Roughly the most nanoseconds that a pair takes, for one pair of lengths or arrays. It sizes the blocks."""

    def scan_cost(self, length: int, queries: int) -> float:
        """What a pair usually takes in `near`, for an index to judge whether it would do better."""
        return float(np.max(self.cost(length, length)))

    def slide_cost(self, length: int) -> float:
        """The most for one window in `slide`."""
        return float(np.max(self.cost(length, length)))

    def near(self, queries: Spans, spans: Spans, hits: Hits) -> None:
        """Offer to `hits` at least every pair that it would keep or count."""
        offer_grid(hits, spans.entries, np.ascontiguousarray(self.grid(queries, spans, hits.limits)))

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
        return self.grid(query, spans, np.array([limit]))[0]

    def scout(self) -> "Comparer | None":
        """A much cheaper measure whose best windows tend to be good under this one, and so give an early limit."""
        return None

    def longest_match(self, query: Spans) -> int | None:
        """If matches in a text may differ in length from the query, and so come from `locate`, the longest."""
        return None

    def locate(self, query: Spans, pieces: Spans, limit: float) -> Occurrences:
        """For each position from the pieces' `entries` on, the best match that ends there, if within `limit`."""
        raise NotImplementedError

    def path(self, query: Spans, span: Spans) -> Path | None:
        """The best alignment of one pair, if the measure has a notion of one."""
        return None

    def cells(self, query: Spans, span: Spans) -> Floats:
        """If it `has_cells`, the whole table behind `path`, with its border."""
        raise NotImplementedError

    def stats(self) -> dict[str, Any]:
        return dict(self.noted)

    def details(self, queries: Spans, spans: Spans) -> dict[str, Any]:
        """If it `has_details`, more columns for a result, given its pairs side by side."""
        return {}

    def fitted(self, series: Floats, details: dict[str, float]) -> Floats:
        """A match as the measure saw it, for a figure."""
        return series
