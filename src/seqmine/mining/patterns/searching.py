"""All frequent patterns, by whichever algorithm, from data that is prepared once for several thresholds."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from seqmine.data.ragged import Integers
from seqmine.mining.patterns import Algorithm, Keep, growth
from seqmine.mining.patterns.distances import distances_in
from seqmine.mining.patterns.events import Events, Log
from seqmine.mining.patterns.idlists import SEQUENCES, WINDOWS
from seqmine.mining.patterns.limits import FOREVER
from seqmine.mining.patterns.scheduling import Budget, Ominous, Threshold, walked
from seqmine.mining.patterns.selection import Selection, Wishes
from seqmine.mining.patterns.spade import Spade
from seqmine.mining.patterns.tree import Patterns, Tree

_WARNING_SHARE, _WIDE = 10, 3


@dataclass(eq=False)
class Search:
    """With `keep`, some of the patterns that would not be kept are never found."""

    events: Events
    wishes: Wishes
    algorithm: Algorithm = "auto"
    keep: Keep = "all"
    counted: int = SEQUENCES
    visited: int = field(default=0, init=False)
    _prepared: tuple[int, Log, Any] | None = field(default=None, init=False, repr=False)

    @cached_property
    def method(self) -> str:
        return self.algorithm if self.algorithm != "auto" else "growth" if growth.suits(self.events.limits) else "spade"

    @property
    def skips(self) -> bool:
        """Whether a pattern can be skipped for a longer one, which must be sure to be wanted too."""
        return (
            self.keep != "all"
            and self.method == "growth"
            and self.wishes.max_length == FOREVER
            and self.events.limits.window is None
            and self.counted == SEQUENCES
        )

    @cached_property
    def selection(self) -> Selection:
        return self.wishes.selection(self.events)

    @cached_property
    def _narrowed(self) -> Events:
        return self.wishes.narrowed(self.events)

    @cached_property
    def item_counts(self) -> Integers:
        if self.counted != WINDOWS:
            events = self._narrowed
            occurrences = self.counted != SEQUENCES
            return (
                np.bincount(events.items[events.usable], minlength=len(events.counts)) if occurrences else events.counts
            )
        from seqmine.mining.patterns.matching import Matcher

        items = Patterns.of_rows(2 * np.arange(len(self.selection.marks))[:, None] + 1)
        return Matcher(self._narrowed, items, WINDOWS).counts()

    def prepare(self, count: int, expected: int) -> None:
        """Get ready for any threshold from this count up, and for about so many patterns."""
        events, limits, wishes = self._narrowed, self.events.limits, self.wishes
        kept = self.item_counts >= count
        log = events.log(kept, merge=self.counted == SEQUENCES)
        if self.method != "growth":
            engine: Any = Spade(limits.gapped, self.counted)
        else:
            steps = self.skips and (self.keep == "maximal" or not limits.gapped)
            shortest = 1 + bool(wishes.starts_with or limits.max_span < FOREVER) if steps else FOREVER
            items = self.skips and events.taxonomy.flat and not events.single
            engine = growth.growth_for(distances_in(log, expected), limits, self.counted, shortest, items)
            if self.counted != SEQUENCES:
                log = log._replace(weights=np.ones(len(log.owner), np.uint8))
        self._prepared = int(self.item_counts[~kept].max(initial=0)) + 1, log, engine

    def is_ready(self, count: int) -> bool:
        return self._prepared is not None and self._prepared[0] <= count

    def run(self, threshold: Threshold, most: int, expected: int | None = None) -> Tree:
        """Raises `TooMany` if it would meet more than `most` patterns."""
        if not self.is_ready(threshold.count):
            self.prepare(threshold.count, most)
        tree = self._by_levels(threshold, most) if self.method == "gsp" else self._in_depth(threshold, most, expected)
        self.visited += len(tree)
        return tree

    def _by_levels(self, threshold: Threshold, most: int) -> Tree:
        from seqmine.mining.patterns.gsp import gsp

        assert self._prepared is not None
        return gsp(self._prepared[1], self.selection, self.events.limits.gapped, self.item_counts, threshold, most)

    def _in_depth(self, threshold: Threshold, most: int, expected: int | None) -> Tree:
        assert self._prepared is not None
        (_, log, engine), wishes = self._prepared, self.wishes
        complete = not (self.skips or engine.gapped or wishes.narrowing or wishes.min_steps > 1)
        budget = Budget(
            most, expected or most, complete=complete and threshold.tie_length == wishes.max_length == FOREVER
        )

        def walk(budget: Budget, max_length: int = wishes.max_length) -> Tree:
            selection = self.selection._replace(max_length=min(max_length, FOREVER))
            return walked(engine, log, selection, self.item_counts, threshold, budget)

        with suppress(Ominous):
            return walk(budget if self.skips or expected else replace(budget, warning=most // _WARNING_SHARE))
        # Patterns of the greatest length allowed are counted but not grown, so a wide tree soon proves too large.
        length = size = 1
        while length < wishes.max_length - 1 and size * _WIDE <= (size := len(walk(Budget(most, most), length + 1))):
            length += 1
        return walk(budget)
