"""The data as every miner sees it, with each time limit turned into a bound on positions.

This is the only place that compares times. The miners ask only which elements may follow which.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from seqmine.compute.kernel import inline, kernel
from seqmine.compute.memory import Array, wide
from seqmine.data.ragged import Integers, offsets_of, ranges
from seqmine.data.sequences import Sequences, frozen
from seqmine.errors import LimitError
from seqmine.mining.patterns.limits import FOREVER, Clock, Limits
from seqmine.mining.patterns.taxonomy import Taxonomy

# Weights are added up in bytes.
_HEAVIEST = 128
_MOST_ITEMS = 2**31 - 1024


class Log(NamedTuple):
    """The elements that matter to a search, end to end. Bounds are inclusive, and never leave an element's sequence.

    Attributes:
        items: Element `e` holds those from `item_starts[e]` to `item_starts[e + 1]`, rising.
        starts: Sequence `s` is the elements from `starts[s]` to `starts[s + 1]`.
        weights: How many equal sequences each one stands for.
        owner: Each element's sequence.
        origin: Each element's flat position in the data.
        first: The first element at which a step can start, if the one before it ends here.
        before: The last element at which a step can end, if the one after it starts here.
        last: The last element at which a step can end, if the one before it starts here.
        span_end: The last element of a match that starts here.
        window_end: The last element of a step that starts here.
        places: The id-lists: item `x` is in the elements from `place_starts[x]` to `place_starts[x + 1]`.
        width: In ticks, the windows by which episodes are counted.
        stride: The ticks from one window to the next.
    """

    items: Array
    item_starts: Array
    starts: Array
    weights: Array
    owner: Array
    origin: Array
    ticks: Array
    first: Array
    before: Array
    last: Array
    span_end: Array
    window_end: Array
    places: Array
    place_starts: Array
    width: int
    stride: int


@dataclass(frozen=True, eq=False)
class Events:
    """Sequences of itemsets with their ticks and limits. Only the items that are `usable` count."""

    clock: Clock
    taxonomy: Taxonomy
    limits: Limits
    items: Array
    item_starts: Integers
    offsets: Integers
    ticks: Integers
    usable: Array
    stride: int = 1

    @classmethod
    def of(cls, clock: Clock, taxonomy: Taxonomy, limits: Limits) -> "Events":
        data = taxonomy.widened(clock.data)
        if len(data.values) > _MOST_ITEMS:
            raise LimitError(f"{data.source.name} has over 2 billion items, which is too many to mine. Take a sample.")
        ticks = frozen(clock.ticks())
        if (starts := data.item_offsets) is None:
            starts = frozen(np.arange(len(data.values) + 1))
        items = frozen(data.values.astype(np.int32, copy=False))
        return cls(clock, taxonomy, limits, items, starts, data.offsets, ticks, np.ones(len(items), bool))

    @property
    def data(self) -> Sequences:
        return self.clock.data

    @property
    def single(self) -> bool:
        """Whether every step is a single item."""
        return self.data.item_offsets is None and self.taxonomy.flat and self.limits.window is None

    def moments(self, ticks: Integers) -> pl.Series:
        """The ticks of some events as the data's times."""
        known, elements = np.unique(self.ticks, return_index=True)
        return self.data.flat_times().column(elements[known.searchsorted(ticks)])

    def sample(self, count: int) -> "Events":
        """Some sequences at random, for an estimate. They no longer line up with `data`."""
        rows = np.sort(np.random.default_rng(0).choice(len(self.offsets) - 1, count, replace=False))
        elements = ranges(self.offsets[rows], lengths := self.offsets[rows + 1] - self.offsets[rows])
        items = ranges(self.item_starts[elements], sizes := self.item_starts[elements + 1] - self.item_starts[elements])
        parts = {
            "items": self.items[items],
            "item_starts": offsets_of(sizes),
            "offsets": offsets_of(lengths),
            "ticks": self.ticks[elements],
        }
        return replace(self, usable=self.usable[items], **{name: frozen(part) for name, part in parts.items()})  # type: ignore[arg-type]

    def of_rows(self, chosen: Array) -> "Events":
        """Only the events of the sequences that are flagged."""
        return self.only(chosen.repeat(np.diff(self.item_starts[self.offsets])))

    def only(self, usable: Array) -> "Events":
        return replace(self, usable=self.usable & usable)

    @cached_property
    def counts(self) -> Integers:
        """How many sequences hold each item."""
        counts, seen = np.zeros((2, len(self.taxonomy.alphabet)), np.int64)
        _count_items(self.items, self.usable, self.item_starts, self.offsets, seen, counts)
        return counts

    def log(self, kept: Array, *, merge: bool) -> Log:
        """The events of the items that are `kept`. To `merge` equal sequences loses track of which they were."""
        limits, count = self.limits, len(self.offsets)
        items, item_starts = np.empty(len(self.items) + 1, np.int32), np.zeros(len(self.ticks) + 2, np.int32)
        owner, origin = np.empty((2, len(self.ticks) + 1), np.int32)
        starts, weights = np.zeros(count, np.int32), np.empty(count, np.uint8)
        slots = np.full(merge << (2 * count).bit_length(), -1, np.int32)
        given = self.items, self.usable, self.item_starts, self.offsets, self.ticks
        made = items, item_starts, starts, weights, owner, origin
        count = _reduce(*given, kept, limits.timed, limits.contiguous, slots, *made)
        starts, size = starts[: count + 1], int(starts[count])
        items, item_starts, origin = items[: item_starts[size]], item_starts[: size + 1], origin[:size]
        ticks = self.ticks[origin] if limits.timed or not merge else np.empty(0, np.int64)

        def reach(length: int, clock: Integers = ticks) -> Array:
            _reach(clock, starts, length, found := np.empty(size, np.int32))
            return found

        here, end = np.arange(-1, size + 1, dtype=np.int32), reach(FOREVER)
        first, before, last = here[2:], here[:-2], end if limits.max_gap == FOREVER else reach(limits.max_gap)
        if limits.min_gap:
            first = reach(limits.min_gap - 1) + 1
            before = (first.searchsorted(here[1:-1], side="right") - 1).astype(np.int32)
        if limits.contiguous:
            last = np.minimum(last, reach(1, origin.astype(np.int64)))
        span_end = end if limits.max_span == FOREVER else reach(limits.max_span)
        window_end = here[1:-1] if limits.window is None else reach(limits.window)
        place_starts, places = offsets_of(np.bincount(items, minlength=len(kept))), np.empty(len(items), np.int32)
        _list_places(items, item_starts, place_starts.copy(), places)
        sequences = items, item_starts, starts, weights[:count], owner[:size], origin, ticks
        bounds = first, before, last, span_end, window_end
        return Log(*sequences, *bounds, places, place_starts, limits.max_span + 1, self.stride)


@kernel
def _count_items(items: Array, usable: Array, item_starts: Array, offsets: Array, seen: Array, counts: Array) -> None:
    for row in range(len(offsets) - 1):
        for at in range(item_starts[offsets[row]], item_starts[offsets[row + 1]]):
            if usable[at]:
                counts[items[at]] += seen[items[at]] <= row
                seen[items[at]] = row + 1


@kernel
def _reduce(
    all_items: Array,
    usable: Array,
    all_item_starts: Array,
    offsets: Array,
    ticks: Array,
    kept: Array,
    timed: bool,
    contiguous: bool,
    slots: Array,
    items: Array,
    item_starts: Array,
    starts: Array,
    weights: Array,
    owner: Array,
    origin: Array,
) -> int:
    """Copy what is kept, and return the number of sequences. `slots` is a hash table of them, if it has any room."""
    count = 0
    for row in range(len(offsets) - 1):
        start = size = wide(starts[count])
        used = wide(item_starts[size])
        for element in range(offsets[row], offsets[row + 1]):
            earlier = used
            for at in range(all_item_starts[element], all_item_starts[element + 1]):
                items[used] = all_items[at]
                used += kept[all_items[at]] & usable[at]
            owner[size], origin[size], item_starts[size + 1] = count, element, used
            size += used > earlier
        if size == start:
            continue
        starts[count + 1], weights[count] = size, 1
        if len(slots):
            digest = 0
            for at in range(item_starts[start], used):
                digest = digest * 31 + items[at] + 1
            for element in range(start, size):
                for part in _shape(element, start, item_starts, origin, ticks, timed, contiguous):
                    digest = digest * 33 + part
            digest = (digest ^ digest >> 32) * 0x2545F4914F6CDD1D
            slot = (digest ^ digest >> 32) & (len(slots) - 1)
            while slots[slot] >= 0 and not _equal(
                slots[slot], count, items, item_starts, starts, origin, ticks, timed, contiguous
            ):
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] >= 0 and weights[slots[slot]] < _HEAVIEST:
                weights[slots[slot]] += 1
                continue
            slots[slot] = count
        count += 1
    return count


@inline
def _shape(
    element: int, start: int, item_starts: Array, origin: Array, ticks: Array, timed: bool, contiguous: bool
) -> tuple[int, int, int]:
    """All but its items that decides how an element matches."""
    return (
        item_starts[element + 1] - item_starts[start],
        ticks[origin[element]] - ticks[origin[start]] if timed else 0,
        origin[element] - origin[start] if contiguous else 0,
    )


@inline
def _equal(
    one: int,
    other: int,
    items: Array,
    item_starts: Array,
    starts: Array,
    origin: Array,
    ticks: Array,
    timed: bool,
    contiguous: bool,
) -> bool:
    a, b = starts[one], starts[other]
    if starts[one + 1] - a != starts[other + 1] - b:
        return False
    for step in range(starts[one + 1] - a):
        if _shape(a + step, a, item_starts, origin, ticks, timed, contiguous) != _shape(
            b + step, b, item_starts, origin, ticks, timed, contiguous
        ):
            return False
    for step in range(item_starts[starts[one + 1]] - item_starts[a]):
        if items[item_starts[a] + step] != items[item_starts[b] + step]:
            return False
    return True


@kernel
def _reach(ticks: Array, starts: Array, length: int, found: Array) -> None:
    """For each element, the last of its sequence that is at most `length` later."""
    for row in range(len(starts) - 1):
        end = starts[row + 1] - 1
        far = end if length == FOREVER else starts[row]
        for element in range(starts[row], end + 1):
            while far < end and ticks[far + 1] - ticks[element] <= length:
                far += 1
            found[element] = far


@kernel
def _list_places(items: Array, item_starts: Array, next_place: Array, places: Array) -> None:
    for element in range(len(item_starts) - 1):
        for at in range(item_starts[element], item_starts[element + 1]):
            places[next_place[items[at]]] = element
            next_place[items[at]] += 1
