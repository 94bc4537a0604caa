"""Levenshtein distance (Myers 1999; Hyyrö 2003) and the longest common subsequence (Hyyrö 2004), 64 cells a word.

Each lane holds 64 elements of one target as bits, and a query is read past all the lanes at once. Longer targets go a
word at a time, with what carries from one word to the next kept as a bit for each lane and query element. A pair costs
O(m * ceil(n / 64)) time.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import by_type, helper, kernel
from seqmine.compute.lanes import Vector, bit_count, bits, convert, load, mask_of, select, splat, store
from seqmine.compute.memory import Array, aligned
from seqmine.data.ragged import Floats, Integers, offsets_of, ranges
from seqmine.data.spans import Spans
from seqmine.measures.kernels.dynamic import Dynamic
from seqmine.measures.kernels.gapped import Gapped
from seqmine.measures.kernels.prices import Equality
from seqmine.measures.kernels.recurrences import LANES, Ends, Gaps
from seqmine.measures.measure import Comparison

_WORD = 64


class Replacing(NamedTuple):
    """Insertions, deletions and replacements. Words mark where a column of the table rises and where it falls."""

    first_carry: int = -1


class Dropping(NamedTuple):
    """Insertions and deletions alone. A word marks where a column of the table rises; everywhere else it falls."""

    first_carry: int = 0


class BitParallel(Dynamic):
    """Unit costs. Paths, and pairs too long for one call, are left to the general recurrence."""

    tall, sweep_step = 256, 0.1
    form: Any

    def cost(self, query_length: Any, length: Any) -> Any:
        return 8 + query_length * (np.atleast_1d(length) // _WORD + 1) * 0.2

    def sweep_every(self, queries: Spans, targets: Spans, groups: Integers, limits: Floats) -> Floats:
        text = queries.values[ranges(queries.starts, queries.lengths)]
        # Only symbols that a query has need a row of bits. All others share row 0, which no query reads.
        slots = np.zeros(len(self.comparison.alphabet), np.int64)
        slots[text] = 1
        slots *= slots.cumsum()
        matches, carries = aligned((slots.max() + 1, LANES), np.int64), np.empty((len(text), 2), np.int64)
        out, offsets = np.empty((len(queries.starts), groups.size)), offsets_of(queries.lengths)
        _sweep(
            self.form,
            slots[text] * LANES,
            offsets,
            slots,
            targets,
            groups,
            matches,
            aligned(LANES, np.int64),
            carries,
            out,
        )
        return out


class Levenshtein(BitParallel, Gapped):
    form = Replacing()

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison, Gaps(1.0, 1.0), Equality(0.0, 1.0), Ends(), symmetric=True)


class Subsequence(BitParallel):
    form = Dropping()

    def __init__(self, comparison: Comparison) -> None:
        # A replacement dearer than a deletion and an insertion is never made.
        super().__init__(comparison, Gaps(1.0, 1.0), Equality(0.0, 3.0), Ends(), symmetric=True)

    def distance_of(self, costs: Floats, query_lengths: Any, lengths: Any) -> Floats:
        return costs / np.maximum(query_lengths + lengths, 1)


@kernel
def _sweep(
    form: Any,
    text: Array,
    offsets: Array,
    slots: Array,
    targets: Spans,
    groups: Array,
    matches: Array,
    used: Array,
    carries: Array,
    out: Array,
) -> None:
    """A cost is the query's length, plus how much the table's last column rises from top to bottom."""
    for number in range(len(groups)):
        group = groups[number]
        words = -(-targets.lengths[group[0]] // _WORD)
        for word in range(words):
            _toggle(targets, group, word, slots, matches, used)
            for query in range(len(offsets) - 1):
                rises, falls = splat(-1, LANES), splat(0, LANES)
                for t in range(np.uint64(offsets[query]), np.uint64(offsets[query + 1])):
                    up, down = (carries[t, 0], carries[t, 1]) if word else (form.first_carry, 0)
                    rises, falls, up, down = _step(form, load(matches, text[t], LANES), rises, falls, up, down)
                    if word < words - 1:
                        carries[t, 0], carries[t, 1] = up, down
                inside, length = load(used, 0, LANES), np.float64(offsets[query + 1] - offsets[query])
                before = load(out[query], number * LANES, LANES) if word else splat(length, LANES)
                change = bit_count(rises & inside) - bit_count(falls & inside)
                store(out[query], number * LANES, before + convert(change, np.float64))
            _toggle(targets, group, word, slots, matches, used)


@helper
def _toggle(targets: Spans, group: Array, word: int, slots: Array, matches: Array, used: Array) -> None:
    """Set, or clear again, each symbol's bits in one word of the targets."""
    for lane in range(LANES):
        count = 0 if group[lane] < 0 else min(max(targets.lengths[group[lane]] - word * _WORD, 0), _WORD)
        used[lane] = -1 if count == _WORD else (1 << count) - 1
        for bit in range(count):
            symbol = targets.values[np.uint64(targets.starts[group[lane]] + word * _WORD + bit)]
            matches[np.uint64(slots[symbol]), lane] ^= 1 << bit


@by_type
def _step(
    form: Any, equal: Vector, rises: Vector, falls: Vector, up: int, down: int
) -> tuple[Vector, Vector, int, int]:
    raise NotImplementedError


@_step.register(Replacing)
def _replace(
    form: Any, equal: Vector, rises: Vector, falls: Vector, up: int, down: int
) -> tuple[Vector, Vector, int, int]:
    zero = splat(0, LANES)
    rose, fell = select(mask_of(up, LANES), 1, zero), select(mask_of(down, LANES), 1, zero)
    x = equal | fell
    level = (((x & rises) + rises) ^ rises) | x | falls
    plus, minus = falls | ~(level | rises), level & rises
    up, down = bits(plus < 0), bits(minus < 0)
    plus = (plus + plus) | rose
    return (minus + minus) | fell | ~(level | plus), plus & level, up, down


@_step.register(Dropping)
def _drop(
    form: Any, equal: Vector, rises: Vector, falls: Vector, up: int, down: int
) -> tuple[Vector, Vector, int, int]:
    shared = rises & equal
    sums = rises + shared
    sums = select(mask_of(up, LANES), sums + 1, sums)
    carried = bits((shared | (rises & ~sums)) < 0)
    rises = sums | (rises & ~equal)
    return rises, ~rises, carried, 0
