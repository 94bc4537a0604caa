"""Where given patterns occur. A pattern reuses the id-lists of the prefix that it shares with the one before it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import inline, kernel
from seqmine.compute.memory import Array, check_fits
from seqmine.compute.progress import Task
from seqmine.data.columns import listed
from seqmine.data.ragged import Integers, offsets_of, positions_in
from seqmine.mining.patterns.events import Events, Log
from seqmine.mining.patterns.idlists import (
    HIGH,
    LOW,
    PRIOR,
    SEQUENCES,
    START,
    Rows,
    cell,
    covered_by,
    lengthen,
    places_of,
    rows_in,
    tally,
)
from seqmine.mining.patterns.limits import FOREVER
from seqmine.mining.patterns.tree import Patterns

T = TypeVar("T")
_WORK_AT_ONCE = 4_000_000
_PAUSED, _ARENA_FULL, _OUTPUT_FULL = range(3)
_TOO_MANY = "Ask about fewer patterns."


@dataclass(frozen=True)
class Matches:
    """Pattern by pattern, the matches in order, and for each match its last `steps[pattern]` steps.

    Attributes:
        counts: How many matches each pattern has.
        places: The flat positions of a step's first and last element, as two columns.
    """

    counts: Integers
    steps: Integers
    places: Array

    @cached_property
    def offsets(self) -> Integers:
        """Where each match starts among `places`."""
        return offsets_of(self.steps.repeat(self.counts))

    @property
    def starts(self) -> Integers:
        return self.places[self.offsets[:-1], 0].astype(np.int64)

    @property
    def lasts(self) -> Integers:
        return self.places[self.offsets[1:] - 1, 1].astype(np.int64)

    def waits(self, ticks: Integers, before: Integers) -> Integers:
        """From the end of each step at these `places` to the start of the next."""
        return ticks[self.places[before + 1, 0]] - ticks[self.places[before, 1]]

    def typical_waits(self, ticks: Integers) -> pl.Series:
        """The median of each wait of each pattern, end to end."""
        gaps = self.steps - 1
        sizes, first = self.counts.repeat(gaps), offsets_of(self.counts * self.steps)[:-1].repeat(gaps)
        before = (first + positions_in(gaps)).repeat(sizes) + positions_in(sizes) * self.steps.repeat(
            gaps * self.counts
        )
        return listed(pl.Series(self.waits(ticks, before)), offsets_of(sizes)).list.median()


@dataclass(frozen=True)
class Matcher:
    """Finds in each sequence the match that ends first, or else the minimal occurrences that are `counted`.

    Of the matches that end at one place, it takes the one whose steps come latest.

    Attributes:
        periods: For each pattern, the first and last tick that a match may use.
    """

    events: Events
    patterns: Patterns
    counted: int = SEQUENCES
    periods: Integers | None = None

    def counts(self) -> Integers:
        return np.concatenate([np.empty(0, np.int64), *self._run(0, lambda found: found.counts)])

    def matches(self, steps: int = FOREVER) -> Matches:
        """With only the last `steps` of each."""
        held = 0

        def keep(found: Matches) -> Matches:
            nonlocal held
            held += len(found.places)
            check_fits(8 * held, _TOO_MANY)
            return found

        none = np.empty(0, np.int64)
        parts = [Matches(none, none, np.empty((0, 2), np.int32)), *self._run(steps, keep)]
        return Matches(
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.steps for part in parts]),
            np.concatenate([part.places for part in parts]),
        )

    def holders(self) -> tuple[Integers, Integers]:
        """Pattern by pattern, the rows of the sequences that hold it, and the offsets."""
        found, lengths = replace(self, counted=SEQUENCES).matches(1), self.events.data.lengths
        return np.arange(len(lengths)).repeat(lengths)[found.places[:, 1]], offsets_of(found.counts)

    def typical_waits(self, steps: int = FOREVER) -> pl.Series:
        """The median waits between the last `steps` of each pattern, end to end."""
        parts = self._run(steps, lambda found: found.typical_waits(self.events.ticks))
        return self.events.clock.column(pl.concat([pl.Series(dtype=pl.Float64), *parts]))

    def _run(self, steps: int, digest: Callable[[Matches], T]) -> list[T]:
        patterns, size = self.patterns, len(self.patterns)
        used = np.bincount(patterns.tokens >> 1, minlength=len(self.events.taxonomy.alphabet)) > 0
        log = self.events.log(used, merge=not steps and self.counted == SEQUENCES and self.periods is None)
        periods = np.empty((0, 2), np.int64) if self.periods is None else np.ascontiguousarray(self.periods)
        traced, counts = np.minimum(np.diff(patterns.first_steps), steps), np.zeros(size, np.int64)
        given = log, patterns.tokens, patterns.offsets, periods, traced, self.counted

        def match(block: slice) -> list[T]:
            arena, places = np.empty(1 << 18, np.int32), np.empty((1 << 17, 2), np.int32)
            levels = np.zeros((int(np.diff(patterns.offsets[block.start : block.stop + 1]).max()) + 1, 3), np.int64)
            at, parts = block.start, []
            with Task("Matching", block.stop - at) as task:
                while at < block.stop:
                    task.step(0, done=at - block.start)
                    stop, written, reason = _match(*given, at, block.stop, arena, levels, counts, places)
                    parts.append(digest(Matches(counts[at:stop], traced[at:stop], places[:written].copy())))
                    if reason == _ARENA_FULL:
                        check_fits(2 * len(arena), "Try a shorter pattern, or a limit on time.")
                        arena = np.empty(4 * len(arena), np.int32)
                    elif reason == _OUTPUT_FULL and stop == at:
                        check_fits(4 * len(places), _TOO_MANY)
                        places = np.empty((4 * len(places), 2), np.int32)
                    at = stop
            return parts

        return [part for parts in run_blocks(match, slices(0, size, size // 32 + 32), "Matching") for part in parts]


def counts_of(events: Events, patterns: Patterns, counted: int = SEQUENCES) -> Integers:
    """For patterns in any order, of which many may be the same."""
    if counted == SEQUENCES and len(patterns.tokens) == len(patterns):
        return events.counts[patterns.tokens >> 1]
    distinct, places = patterns.distinct()
    return Matcher(events, distinct, counted).counts()[places]


@kernel
def _match(
    log: Log,
    tokens: Array,
    offsets: Array,
    periods: Array,
    traced: Array,
    counted: int,
    start: int,
    stop: int,
    arena: Array,
    levels: Array,
    counts: Array,
    places: Array,
) -> tuple[int, int, int]:
    """Return the next pattern, how many places were written, and why it stopped."""
    known = written = work = 0
    for pattern in range(start, stop):
        if work > _WORK_AT_ONCE:
            return pattern, written, _PAUSED
        first, length, shared = offsets[pattern], offsets[pattern + 1] - offsets[pattern], 0
        while shared < min(known, length) and tokens[first + shared] == tokens[offsets[pattern - 1] + shared]:
            shared += 1
        known, counts[pattern] = shared, 0
        while known < length and (known == 0 or levels[known, 0] < levels[known, 1]):
            token = tokens[first + known]
            if not lengthen(log, arena, levels, known, token, places_of(log, token >> 1)):
                return pattern, written, _ARENA_FULL
            work += 4 * (levels[known + 1, 1] - levels[known, 0] + 1)
            known += 1
        rows = rows_in(arena, levels[known, 0], levels[known, 1])
        work += rows.stop - rows.start + length
        if traced[pattern] == 0 and len(periods) == 0:
            counts[pattern] = tally(log, rows, counted)
            continue
        since, until = (periods[pattern, 0], periods[pattern, 1]) if len(periods) else (-FOREVER, FOREVER)
        counts[pattern] = _trace(log, rows, since, until, counted, traced[pattern], places, written)
        if written + counts[pattern] * traced[pattern] > len(places):
            return pattern, written, _OUTPUT_FULL
        written += counts[pattern] * traced[pattern]
    return stop, written, _PAUSED


@inline
def _trace(log: Log, rows: Rows, since: int, until: int, counted: int, steps: int, places: Array, at: int) -> int:
    count, covered = 0, -1
    for row in range(rows.start, rows.stop):
        start, end = cell(rows, row, START), cell(rows, row, HIGH)
        if start <= covered or log.ticks[start] < since or log.ticks[end] > until:
            continue
        count, at, covered = count + 1, at + steps, covered_by(log, counted, start, end)
        for back in range(1, steps + 1 if at <= len(places) else 0):
            places[at - back, 0], places[at - back, 1] = (
                log.origin[cell(rows, row, LOW)],
                log.origin[cell(rows, row, HIGH)],
            )
            row = cell(rows, row, PRIOR)
    return count
