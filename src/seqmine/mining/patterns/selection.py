"""Which patterns are wanted, apart from how often they occur, and what that rules out before they are counted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqmine.compute.kernel import inline
from seqmine.compute.memory import Array
from seqmine.data.sequences import frozen
from seqmine.mining.patterns.events import Events
from seqmine.mining.patterns.limits import FOREVER

STARTS, ENDS, STEPS = 1, 2, 1 << 62
MOST_CONTAINED = 60


class Selection(NamedTuple):
    """`Wishes` for kernels.

    Attributes:
        marks: For each item, a bit for each wish that it meets: STARTS, ENDS, and then each of `contains`.
        required: The bits that a pattern must have, with STEPS for having enough of those.
    """

    min_length: int
    max_length: int
    min_steps: int
    max_steps: int
    single: bool
    distinct: bool
    marks: Array
    required: int
    lineage: Array
    lineage_starts: Array


@dataclass(frozen=True)
class Wishes:
    """Items are given as codes, and a category stands for everything under it too.

    Attributes:
        contains: A pattern has each of these.
        excludes: It has none of these.
        starts_with: Its first step has one of these.
        ends_with: Its last step has one of these.
        single: Each step is one item.
        distinct: No item comes twice.
    """

    min_length: int = 1
    max_length: int = FOREVER
    min_steps: int = 1
    max_steps: int = FOREVER
    contains: tuple[int, ...] = ()
    excludes: tuple[int, ...] = ()
    starts_with: tuple[int, ...] = ()
    ends_with: tuple[int, ...] = ()
    single: bool = False
    distinct: bool = False

    @property
    def narrowing(self) -> bool:
        """Whether the parts of a wanted pattern are counted on less than all of the data."""
        return bool(self.contains or self.starts_with or self.ends_with)

    def selection(self, events: Events) -> Selection:
        taxonomy = events.taxonomy
        marks = np.zeros(len(taxonomy.alphabet), np.int64)
        for bit, codes in enumerate([self.starts_with, self.ends_with, *((code,) for code in self.contains)]):
            marks |= taxonomy.under(codes).astype(np.int64) << bit if codes else 1 << bit
        lengths = (
            min(length, FOREVER) for length in (self.min_length, self.max_length, self.min_steps, self.max_steps)
        )
        single, required = self.single or events.single, (4 << len(self.contains)) - 1 | STEPS
        lineage = frozen(taxonomy.lineage), frozen(taxonomy.offsets)
        return Selection(*lengths, single, self.distinct, marks, required, *lineage)  # type: ignore[call-arg,arg-type]

    def narrowed(self, events: Events) -> Events:
        """Leave out the events that no wanted pattern can use."""
        if self.excludes:
            events = events.only(~events.taxonomy.under(self.excludes)[events.items])
        if not self.narrowing:
            return events
        marks = self.selection(events).marks[events.items] * events.usable
        edges = events.item_starts[events.offsets]
        sizes = np.diff(edges)
        edges, sizes = edges[:-1][sizes > 0], sizes[sizes > 0]
        usable = (np.bitwise_or.reduceat(marks, edges) == (4 << len(self.contains)) - 1).repeat(sizes)
        ticks, slack = events.ticks.repeat(np.diff(events.item_starts)), events.limits.window or 0
        for bit, time in ((STARTS, ticks), (ENDS, -ticks)):
            earliest = np.minimum.reduceat(np.where(marks & bit, time, FOREVER), edges)
            usable &= time >= earliest.repeat(sizes) - slack
        return events.only(usable)


@inline
def admits(selection: Selection, path: Array, length: int, token: int) -> bool:
    """Whether a token may be added to a pattern. If not, it may not be added to any longer one either.

    A step lists its items in rising order, and never has an item beside its own ancestor.
    """
    item = token >> 1
    if selection.distinct:
        for at in range(length):
            if path[at] >> 1 == item:
                return False
    if token & 1:
        return True
    if item <= path[length - 1] >> 1:
        return False
    if len(selection.lineage) > len(selection.marks):
        for at in range(length - 1, -1, -1):
            if _is_under(selection, item, path[at] >> 1) or _is_under(selection, path[at] >> 1, item):
                return False
            if path[at] & 1:
                break
    return True


@inline
def _is_under(selection: Selection, item: int, category: int) -> bool:
    found = False
    for at in range(selection.lineage_starts[item], selection.lineage_starts[item + 1]):
        found |= selection.lineage[at] == category
    return found


@inline
def marked(selection: Selection, marks: int, steps: int, token: int) -> int:
    """The wishes that a pattern meets once it has this token, which leaves it with this many steps."""
    own = selection.marks[token >> 1] | STEPS * (steps >= selection.min_steps)
    return (marks & ~ENDS if token & 1 else marks) | (own if steps == 1 else own & ~STARTS)


@inline
def is_wanted(selection: Selection, marks: int, length: int) -> bool:
    return marks == selection.required and length >= selection.min_length
