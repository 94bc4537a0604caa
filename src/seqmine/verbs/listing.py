"""The patterns of a result, with all that is needed to find them in the data again."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.columns import listed
from seqmine.data.ragged import Integers, offsets_of, part_of, ranges
from seqmine.mining.patterns.events import Events
from seqmine.mining.patterns.idlists import SEQUENCES
from seqmine.mining.patterns.matching import Matcher, Matches
from seqmine.mining.patterns.tree import Patterns


@dataclass(frozen=True, eq=False)
class Listing:
    """Patterns with the data that they are matched in.

    Attributes:
        limits: The options that give the events' limits, unless `words` says them better.
        counted: What a count is of. Unless that is sequences, every tightest match is one.
        total: What a count is a share of, if anything.
    """

    events: Events
    patterns: Patterns
    limits: dict[str, Any]
    total: int
    counted: int = SEQUENCES
    periods: Integers | None = None
    words: str = ""

    def __getitem__(self, rows: Integers) -> Listing:
        return replace(self, patterns=self.patterns[rows], periods=None if self.periods is None else self.periods[rows])

    def head(self, count: int) -> Listing:
        return self[np.arange(min(count, len(self.patterns)))]

    @property
    def matcher(self) -> Matcher:
        return Matcher(self.events, self.patterns, self.counted, self.periods)

    @cached_property
    def column(self) -> pl.Series:
        return self.patterns.column(self.events.taxonomy.alphabet)

    @property
    def about(self) -> str:
        """Such as " (max span 2d)", or nothing."""
        words = [
            "any order"
            if (name, value) == ("window", np.inf)
            else name.replace("_", " ") + f" {value}" * (value is not True)
            for name, value in self.limits.items()
            if value is not None and value is not False
        ]
        words = [self.words] if self.words else words
        if not (taxonomy := self.events.taxonomy).flat:
            words.append(taxonomy.describe(len(self.events.data.alphabet or ())))
        return f" ({', '.join(words)})" * bool(words)

    def table(self, counts: Integers) -> pl.DataFrame:
        support = {"support": counts / self.total} if self.total else {}
        return pl.DataFrame({"pattern": self.column, "count": counts} | support | {"length": self.patterns.lengths})

    def waits(self) -> pl.Series:
        """For each pattern, the median wait before each step after the first."""
        distinct, places = self.patterns.distinct()
        matcher = self.matcher if self.periods is not None else replace(self.matcher, patterns=distinct)
        waits = listed(matcher.typical_waits(), offsets_of(np.diff(matcher.patterns.first_steps) - 1))
        return (waits if self.periods is not None else waits.gather(places)).alias("waits")

    def matches_table(self, found: Matches) -> pl.DataFrame:
        data, sizes = self.events.data, np.diff(found.offsets)
        rows = part_of(data.offsets, found.starts)
        starts, lasts = found.starts - data.offsets[rows], found.lasts - data.offsets[rows]
        patterns = self.column.gather(np.arange(len(found.counts)).repeat(found.counts))
        columns = {"pattern": patterns, "id": data.id_column(rows), "row": rows, "start": starts, "end": lasts + 1}
        if data.times is not None:
            columns |= {"start_time": data.time_column(rows, starts), "last_time": data.time_column(rows, lasts)}
        waits = self.events.clock.column(
            pl.Series(found.waits(self.events.ticks, ranges(found.offsets[:-1], sizes - 1)))
        )
        positions = pl.Series(found.places[:, 0] - data.offsets[rows].repeat(sizes))
        return pl.DataFrame(
            columns | {"waits": listed(waits, offsets_of(sizes - 1)), "positions": listed(positions, found.offsets)}
        )
