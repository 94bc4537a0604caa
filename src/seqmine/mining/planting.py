"""Market-basket sequences with known patterns planted in them, after Agrawal and Srikant (1995)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.memory import check_fits
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats, Integers, offsets_of, parts_at, positions_in, ranges
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, counted, option, quote
from seqmine.signatures import Between, Share, check_fields

PLANTED, KEPT, BETWEEN_PATTERNS = "planted", "kept", "; "
_ITEMS_AT_ONCE = 1 << 19
Mean = Annotated[float, Between(1, 10_000)]


@dataclass(frozen=True)
class Baskets:
    """Sequences of itemsets that hold damaged copies of a few patterns, for testing what a miner recovers.

    Lengths and sizes vary about their means, and some patterns are much commoner than others. The truth travels in
    each sequence's attributes, where `evaluate` finds it: `planted` has its patterns, `label` the number of the first,
    and `kept` the share of their items that was meant to survive.

    >>> Baskets(patterns=3).generate(100).attributes.columns
    ['label', 'planted', 'kept']

    Args:
        patterns: How many patterns to plant. With 0 the data is random.
        items: How many different items there are.
        length: The mean number of itemsets in a sequence. It is lengthened where its pattern would not fit.
        itemset_size: The mean number of items in an itemset. A pattern may bring more.
        pattern_length: The mean number of itemsets in a pattern.
        pattern_itemset_size: The mean number of items in each of those.
        kept: The chance that each item of a pattern is in a copy of it.
        interleaved: Fill a sequence with several patterns, not with one pattern and random items.
        noise: The chance that each item is then replaced with a random one.
        outliers: The share of sequences that hold no pattern.
    """

    patterns: Annotated[int, Between(0, 100_000)] = 10
    items: Annotated[int, Between(1, 1_000_000)] = 100
    length: Mean = 10.0
    itemset_size: Mean = 2.5
    pattern_length: Mean = 7.0
    pattern_itemset_size: Mean = 2.0
    kept: Annotated[float, Between(0.01, 1)] = 0.75
    interleaved: bool = False
    noise: Share = 0.0
    outliers: Share = 0.0

    def __post_init__(self) -> None:
        check_fields(self)

    def generate(self, count: int, seed: int = 0) -> Sequences:
        """Make `count` sequences. A `seed` gives the same patterns whatever the count, noise and outliers."""
        import polars as pl

        from seqmine.data.columns import listed, pattern_column, readable

        for name, value, least in (("count", count, 1), ("seed", seed, 0)):
            if not isinstance(value, int | np.integer) or value < least:
                raise InputError(f"{option(name)} takes a whole number of at least {least}, not {quote(value)}.")
        pattern_items = self.pattern_length * self.pattern_itemset_size
        each = int(max(self.length * self.itemset_size, pattern_items))
        check_fits(int(count * each + 8 * self.patterns * pattern_items), f"Lower {option('count')}.")
        random = np.random.default_rng(seed)
        patterns = self._patterns(random)
        weights = random.exponential(size=len(patterns))
        blocks = slices(0, count, _ITEMS_AT_ONCE // each + 1)

        def make(block: slice) -> tuple[Any, ...]:
            own = np.random.default_rng([seed, 1, block.start])
            return self._sequences(block.stop - block.start, patterns, weights / weights.sum(), own)

        items, sizes, lengths, copies, held = map(
            np.concatenate, zip(*run_blocks(make, blocks, "Planting"), strict=True)
        )
        texts = listed(readable(pattern_column(patterns)).gather(copies), offsets_of(held))
        truth = {
            "label": listed(pl.Series(copies + 1).cast(pl.String), offsets_of(held)).list.first().fill_null("none"),
            PLANTED: texts.list.join(BETWEEN_PATTERNS).replace("", None),
            KEPT: np.full(count, self.kept),
        }
        return replace(
            Sequences(items, offsets_of(lengths), offsets_of(sizes), patterns.alphabet),
            attributes=pl.DataFrame(truth),
            source=Source("the generated data", (f"baskets with {counted(self.patterns, 'planted pattern')}",)),
        )

    def _patterns(self, random: np.random.Generator) -> Sequences:
        alphabet = Alphabet(tuple(f"i{item:0{len(str(self.items - 1))}}" for item in range(self.items)))
        lengths = _about(self.pattern_length, max(self.patterns, 1), random)
        steps = np.arange(lengths.sum()).repeat(_about(self.pattern_itemset_size, lengths.sum(), random))
        items, sizes = self._itemsets(steps, random.integers(self.items, size=len(steps)))
        return Sequences(items.astype(alphabet.dtype), offsets_of(lengths), offsets_of(sizes), alphabet)

    def _sequences(
        self, count: int, patterns: Sequences, weights: Floats, random: np.random.Generator
    ) -> tuple[Any, ...]:
        """The items, the itemsets' sizes, the lengths, the patterns planted, and how many of those each has."""
        assert patterns.item_offsets is not None
        lengths = _about(self.length, count, random)
        patterned = (random.random(count) >= self.outliers) & (self.patterns > 0)
        owners, copies = self._copies(np.where(patterned, lengths * self.itemset_size, 0), patterns, weights, random)
        np.maximum.at(lengths, owners, patterns.lengths[copies])
        places = _scattered(offsets_of(lengths)[owners], lengths[owners], patterns.lengths[copies], random)
        steps = ranges(patterns.offsets[copies], patterns.lengths[copies])
        items, offsets = parts_at(patterns.values, patterns.item_offsets, steps)
        kept = random.random(len(items)) < self.kept
        places, items = places.repeat(np.diff(offsets))[kept], items[kept]
        sizes = _about(self.itemset_size, lengths.sum(), random)
        if self.interleaved:
            sizes[patterned.repeat(lengths)] = 1
        spare = np.arange(len(sizes)).repeat(np.maximum(sizes - np.bincount(places, minlength=len(sizes)), 0))
        drawn = random.integers(self.items, size=len(items) + len(spare))
        drawn[: len(items)] = np.where(random.random(len(items)) < self.noise, drawn[: len(items)], items)
        items, sizes = self._itemsets(np.append(places, spare), drawn)
        return items.astype(patterns.values.dtype), sizes, lengths, copies, np.bincount(owners, minlength=count)

    def _copies(
        self, room: Floats, patterns: Sequences, weights: Floats, random: np.random.Generator
    ) -> tuple[Integers, Integers]:
        """Sequences, in order, and a pattern for each. If interleaved, more follow while at least half of one fits."""
        assert patterns.item_offsets is not None
        sizes = np.diff(patterns.item_offsets[patterns.offsets]) * self.kept
        rows = np.flatnonzero(room)
        rounds = [(rows, random.choice(len(weights), len(rows), p=weights))]
        while self.interleaved and len(rows):
            room[rows] -= sizes[rounds[-1][1]]
            drawn = random.choice(len(weights), len(rows), p=weights)
            fits = room[rows] >= sizes[drawn] / 2
            rounds.append((rows := rows[fits], drawn[fits]))
        owners, copies = map(np.concatenate, zip(*rounds, strict=True))
        order = owners.argsort(kind="stable")
        return owners[order], copies[order]

    def _itemsets(self, places: Integers, items: Integers) -> tuple[Integers, Integers]:
        """Items in order of their itemsets, each once in an itemset, and the itemsets' sizes."""
        keys = np.sort(places * self.items + items)
        places, items = np.divmod(keys[np.diff(keys, prepend=-1) > 0], self.items)
        return items, np.bincount(places)


def _about(mean: float, count: int, random: np.random.Generator) -> Integers:
    return 1 + random.poisson(mean - 1, count)


def _scattered(starts: Integers, lengths: Integers, counts: Integers, random: np.random.Generator) -> Integers:
    """From each range, that many places at random, rising."""
    shuffled = (np.arange(len(lengths)).repeat(lengths) + random.random(lengths.sum())).argsort()
    return ranges(starts, lengths)[np.sort(shuffled[positions_in(lengths) < counts.repeat(lengths)])]
