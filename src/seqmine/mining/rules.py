"""Rules X => Y. Each is a pattern of two or more steps, of which Y is the last."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil

import numpy as np
import polars as pl

from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats, Integers, positions_in
from seqmine.mining.patterns.events import Events
from seqmine.mining.patterns.limits import FOREVER
from seqmine.mining.patterns.matching import Matcher, counts_of
from seqmine.mining.patterns.tree import Patterns, Tree


def reaches(part: Integers, whole: Integers, share: Fraction) -> Array:
    """Whether each part is at least a share of its whole. Division rounds equal fractions alike."""
    return part / np.maximum(whole, 1) >= float(share)


@dataclass(frozen=True, eq=False)
class Lifespans:
    """From when to when each item and each sequence was seen."""

    events: Events

    @cached_property
    def _items(self) -> tuple[Integers, Integers]:
        events = self.events
        ticks, size = events.ticks.repeat(np.diff(events.item_starts)), len(events.taxonomy.alphabet)
        first, last = np.full(size, FOREVER), np.full(size, -FOREVER)
        np.minimum.at(first, events.items, ticks)
        np.maximum.at(last, events.items, ticks)
        return first, last

    def shared(self, patterns: Patterns) -> Integers:
        """The first and last tick at which all of each pattern's items existed."""
        (first, last), items, starts = self._items, patterns.tokens >> 1, patterns.offsets[:-1]
        return np.column_stack([np.maximum.reduceat(first[items], starts), np.minimum.reduceat(last[items], starts)])

    def under_way(self, periods: Integers) -> Integers:
        """How many sequences had begun by the end of each period, and had not ended before its start."""
        offsets = np.unique(self.events.offsets)
        begun = np.sort(self.events.ticks[offsets[:-1]]).searchsorted(periods[:, 1], side="right")
        return np.maximum(begun - np.sort(self.events.ticks[offsets[1:] - 1]).searchsorted(periods[:, 0]), 0)

    def least_count(self, share: Fraction, count: int) -> int:
        """No rule that has this count reaches the share with less than the result."""
        items = np.flatnonzero(self.events.counts >= count)
        if not len(items):
            return count
        return max(count, ceil(share * int(self.under_way(self.shared(Patterns.of_rows(2 * items[None])))[0])))


@dataclass(frozen=True, eq=False)
class Rules:
    """Some nodes of a tree as rules. Each figure is worked out when it is first needed.

    Attributes:
        whole: Whether the tree's prefixes were counted on all of the data.
        lifespans: If given, each rule is measured only while all of its items existed.
    """

    events: Events
    tree: Tree
    nodes: Integers
    whole: bool
    lifespans: Lifespans | None = None

    @cached_property
    def patterns(self) -> Patterns:
        return self.tree.patterns(self.nodes)

    @cached_property
    def antecedents(self) -> Patterns:
        return self.tree.patterns(_without_last_step(self.tree, self.nodes))

    @cached_property
    def consequents(self) -> Patterns:
        return self.patterns.where(self.patterns.in_last_step())

    @cached_property
    def periods(self) -> Integers | None:
        return None if self.lifespans is None else self.lifespans.shared(self.patterns)

    @cached_property
    def sequences(self) -> Integers:
        if self.lifespans is None or self.periods is None:
            return np.full(len(self.nodes), len(self.events.data))
        return self.lifespans.under_way(self.periods)

    @cached_property
    def counts(self) -> Integers:
        return self._counted(self.patterns) if self.lifespans else self.tree.counts[self.nodes]

    @cached_property
    def antecedent_counts(self) -> Integers:
        if self.whole and not self.lifespans:
            return self.tree.counts[_without_last_step(self.tree, self.nodes)]
        return self._counted(self.antecedents)

    @cached_property
    def lifts(self) -> Floats:
        expected = self.antecedent_counts.astype(np.float64) * self._counted(self.consequents)
        return self.counts.astype(np.float64) * self.sequences / np.maximum(expected, 1)

    def improvements(self) -> Floats:
        """By how much each confidence exceeds the best of the rules that have one item fewer in the antecedent.

        With none left that is the consequent's support, which is no fair match for a rule that must hold within a time.
        """
        sizes = self.antecedents.lengths * (self.antecedents.lengths > 1)
        rules, best = np.arange(len(sizes)).repeat(sizes), np.full(len(sizes), -np.inf)
        if not (self.events.limits.gapped or self.events.limits.max_span < FOREVER):
            best = np.where(sizes, best, self._counted(self.consequents) / self.sequences)
        counts, totals = (
            self._counted(some.without(rules, positions_in(sizes)), rules) for some in (self.patterns, self.antecedents)
        )
        np.maximum.at(best, rules, counts / np.maximum(totals, 1))
        return self.counts / self.antecedent_counts - best

    def lags(self) -> pl.Series:
        return Matcher(self.events, self.patterns, periods=self.periods).typical_waits(2)

    def _counted(self, patterns: Patterns, rules: Integers | slice = slice(None)) -> Integers:
        if self.periods is None:
            return counts_of(self.events, patterns)
        return Matcher(self.events, patterns, periods=self.periods[rules]).counts()


def _without_last_step(tree: Tree, nodes: Integers) -> Integers:
    nodes = nodes.copy()
    inside = np.arange(len(nodes))
    while len(inside := inside[tree.tokens[nodes[inside]] & 1 == 0]):
        nodes[inside] = tree.parents[nodes[inside]]
    return tree.parents[nodes]
