"""Episodes (Mannila, Toivonen and Verkamo 1997): patterns that recur within a stream, and their rules.

A serial episode is a pattern of single items whose span fits a window. A parallel one is a single step that is as
wide as the window.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers, offsets_of, positions_in, ranges
from seqmine.mining.patterns.events import Events
from seqmine.mining.patterns.idlists import MINIMAL
from seqmine.mining.patterns.limits import Limits
from seqmine.mining.patterns.matching import Matcher, counts_of
from seqmine.mining.patterns.tree import Patterns

_EVENTS_A_WINDOW = 5
_MATCHES_AT_ONCE = 4_000_000


def waits_in(events: Events) -> Integers:
    """From each element to the next of its sequence."""
    inside = np.ones(len(events.ticks) + 1, bool)
    inside[events.offsets] = False
    return np.diff(events.ticks)[inside[1:-1]]


def usual_window(events: Events) -> int:
    """In ticks, about five times the median wait, so that a window holds a handful of events."""
    waits = waits_in(events)
    width = _EVENTS_A_WINDOW * (int(np.quantile(waits[waits > 0], 0.5, method="lower")) if waits.any() else 1)
    unit = next(unit for unit in events.clock.units if unit <= width // 3)
    return round(width / unit) * unit


def windowed(events: Events, width: int, parallel: bool) -> Events:
    """Windows are half open, and move by the largest unit in which the times and their width are whole."""
    limits = Limits(max_span=width - 1, window=width - 1 if parallel else None)
    common = int(np.gcd.reduce(waits_in(events), initial=width))
    return replace(events, limits=limits, stride=next(unit for unit in events.clock.units if common % unit == 0))


def window_count(events: Events) -> int:
    """Of the windows that reach a sequence, so that its first and last events are in as many as any other."""
    widths = int(np.count_nonzero(events.data.lengths)) * ((events.limits.max_span + 1) // events.stride)
    return widths + int((waits_in(events) // events.stride).sum())


@dataclass(frozen=True, eq=False)
class EpisodeRules:
    """A serial episode's last item follows from the others. Any item of a parallel one goes with the others."""

    events: Events
    episodes: Patterns
    counts: Integers
    counted: int

    @cached_property
    def _picks(self) -> tuple[Integers, Integers]:
        """Each rule's episode, and which of its items is the consequent."""
        sources = np.flatnonzero(self.episodes.lengths > 1)
        lengths = self.episodes.lengths[sources]
        return (
            (sources, lengths - 1)
            if self.events.limits.window is None
            else (sources.repeat(lengths), positions_in(lengths))
        )

    @property
    def sources(self) -> Integers:
        return self._picks[0]

    @cached_property
    def sides(self) -> tuple[Patterns, Patterns]:
        picked = self.episodes.tokens[self.episodes.offsets[self.sources] + self._picks[1]]
        return self.episodes.without(*self._picks), Patterns.of_rows(picked[:, None] | 1)

    def confidences(self) -> Floats:
        """The ratio of the counts. Minimal occurrences share their ends, so each antecedent's is followed up."""
        if self.counted == MINIMAL:
            return self._followed[1] / self._followed[0]
        return self.counts[self.sources] / counts_of(self.events, self.sides[0], self.counted)

    def lifts(self) -> Floats:
        """How often the antecedent is completed, over how often it would be if items were drawn at random."""
        return self._followed[1] / np.maximum(self._followed[2], 1e-300)

    @cached_property
    def _followed(self) -> Floats:
        """As three rows: the antecedent's minimal occurrences, those completed within a window, and those by chance."""
        size = max(_MATCHES_AT_ONCE // int(counts_of(self.events, self.sides[0], MINIMAL).max(initial=1)), 1)
        followed = np.zeros((3, len(self.sources)))
        with Task("Checking rules", len(self.sources)) as task:
            for block in slices(0, len(self.sources), size):
                task.step(size)
                followed[:, block] = self._follow(np.arange(block.start, block.stop))
        return followed

    @cached_property
    def _window_ends(self) -> Integers:
        everything = self.events.log(np.ones(len(self.events.taxonomy.alphabet), bool), merge=False)
        ends = np.zeros(len(self.events.ticks), np.int64)
        ends[everything.origin] = everything.origin[everything.span_end]
        return ends

    @cached_property
    def _shares(self) -> Floats:
        """For each item, the share of the elements that hold it."""
        return np.bincount(self.events.items, minlength=len(self.events.taxonomy.alphabet)) / len(self.events.ticks)

    def _follow(self, rules: Integers) -> list[Integers]:
        events, (antecedents, places) = self.events, self.sides[0][rules].distinct()
        opened = Matcher(events, antecedents, MINIMAL).matches()
        whole = Matcher(events, self.episodes[self.sources[rules]], MINIMAL).matches()
        totals, size = opened.counts[places], len(events.ticks)
        matches, rule = ranges(offsets_of(opened.counts)[places], totals), np.arange(len(rules)).repeat(totals)
        starts = opened.starts[matches]
        ends, keys = self._window_ends[starts], np.arange(len(rules)).repeat(whole.counts) * size + whole.starts
        following = keys.searchsorted(rule * size + starts)
        completed = (following < offsets_of(whole.counts)[rule + 1]) & (np.append(whole.lasts, 0)[following] <= ends)
        if events.limits.window is None:
            room = ends - opened.lasts[matches]
        else:
            room = ends - starts + 1 - antecedents.lengths[places][rule] * (len(events.items) == size)
        chances = 1 - (1 - self._shares[self.sides[1].tokens[rules] >> 1][rule]) ** room
        return [totals, *(np.bincount(rule, weights, len(rules)) for weights in (completed, chances))]
