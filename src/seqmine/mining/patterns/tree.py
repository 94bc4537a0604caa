"""Sets of patterns: end to end, or as a tree of their prefixes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import polars as pl

from seqmine.compute.kernel import kernel
from seqmine.compute.memory import Array, check_fits
from seqmine.compute.sorting import order_by
from seqmine.data.alphabet import Alphabet
from seqmine.data.columns import listed, pattern_column
from seqmine.data.ragged import Integers, offsets_of, parts_at, positions_in
from seqmine.data.sequences import Sequences

# A pattern's item in a table: its text, its step's offset, and the token and code that they are made from.
_VALUES_PER_ITEM = 5


@dataclass(frozen=True, eq=False)
class Patterns:
    """Pattern `p` is the tokens from `offsets[p]` to `offsets[p + 1]`."""

    tokens: Array
    offsets: Integers

    @classmethod
    def of(cls, patterns: Sequence[Sequence[Sequence[int]]]) -> "Patterns":
        """From steps of codes."""
        tokens = [[2 * x + (at == 0) for step in p for at, x in enumerate(sorted(set(step)))] for p in patterns]
        return cls(np.fromiter(chain.from_iterable(tokens), np.int32), offsets_of(list(map(len, tokens))))

    @classmethod
    def of_rows(cls, tokens: Array) -> "Patterns":
        """From a matrix of tokens with a pattern a row."""
        return cls(np.array(tokens, np.int32).reshape(-1), np.arange(len(tokens) + 1) * tokens.shape[1])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, which: Integers) -> "Patterns":
        return Patterns(*parts_at(self.tokens, self.offsets, which))

    def __add__(self, other: "Patterns") -> "Patterns":
        return Patterns(
            np.append(self.tokens, other.tokens), np.append(self.offsets, other.offsets[1:] + self.offsets[-1])
        )

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    @cached_property
    def step_offsets(self) -> Integers:
        return np.flatnonzero(np.append(self.tokens & 1 == 1, True))

    @cached_property
    def first_steps(self) -> Integers:
        """Pattern `p` is the steps from `first_steps[p]` to `first_steps[p + 1]`."""
        single = len(self.step_offsets) > len(self.tokens)
        return self.offsets if single else self.step_offsets.searchsorted(self.offsets)

    def in_last_step(self) -> Array:
        """For each token, whether it belongs to its pattern's last step."""
        return np.arange(len(self.tokens)) >= self.step_offsets[self.first_steps[1:] - 1].repeat(self.lengths)

    def distinct(self) -> tuple["Patterns", Integers]:
        """Each pattern once, in the order of a dictionary, and where each of these went."""
        places = listed(pl.Series(self.tokens), self.offsets).rank("dense").to_numpy().astype(np.int64) - 1
        some = np.empty(places.max(initial=-1) + 1, np.int64)
        some[places] = np.arange(len(self))
        return self[some], places

    def where(self, kept: Array) -> "Patterns":
        """The same patterns with only some of their tokens. A step that keeps any item remains a step."""
        steps = (self.tokens & 1).cumsum()[kept]
        tokens = self.tokens[kept] & ~1 | (np.diff(steps, prepend=0) > 0)
        return Patterns(tokens, offsets_of(kept)[self.offsets])

    def without(self, which: Integers, positions: Integers) -> "Patterns":
        """Some patterns, each without its token at one position."""
        some = self[which]
        return some.where(positions_in(some.lengths) != positions.repeat(some.lengths))

    def sequences(self, alphabet: Alphabet) -> Sequences:
        return Sequences(self.tokens >> 1, self.first_steps, self.step_offsets, alphabet)

    def column(self, alphabet: Alphabet) -> pl.Series:
        return pattern_column(self.sequences(alphabet))


@dataclass(frozen=True, eq=False)
class Tree:
    """A node for each prefix, in the order of a dictionary, so that a node's descendants come right after it.

    Attributes:
        lengths: How many tokens each prefix has.
        tokens: Its last one.
        counts: How often it occurs.
        wanted: Whether it is one of the set, and not only on the way to some.
    """

    lengths: Array
    tokens: Array
    counts: Integers
    wanted: Array

    @classmethod
    def of(cls, patterns: Patterns) -> tuple["Tree", Integers]:
        """The tree of some patterns that are in order, and the node of each."""
        lengths, tokens = np.empty((2, len(patterns.tokens)), np.int32)
        nodes = np.empty(len(patterns), np.int64)
        size = _merge_prefixes(patterns.tokens, patterns.offsets, lengths, tokens, nodes)
        tree = cls(lengths[:size], tokens[:size], np.zeros(size, np.int64), np.zeros(size, bool))
        tree.wanted[nodes] = True
        return tree, nodes

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def _links(self) -> Array:
        links = np.empty((2, len(self)), np.int64)
        _link(self.lengths, *links)
        return links

    @property
    def parents(self) -> Integers:
        """-1 for a single item."""
        return self._links[0]

    @property
    def ends(self) -> Integers:
        """The node that follows each one's descendants."""
        return self._links[1]

    def ranked(self, nodes: Integers) -> Integers:
        """Rising nodes by falling count, and then the shorter first."""
        counts, lengths = self.counts[nodes], self.lengths[nodes]
        most, longest = int(counts.max(initial=0)), int(lengths.max(initial=0)) + 1
        if (most + 1) * longest * len(self) >= 1 << 63:
            return nodes[order_by(-counts, lengths, nodes)]
        return np.sort(((most - counts) * longest + lengths) * len(self) + nodes) % max(len(self), 1)

    def patterns(self, nodes: Integers) -> Patterns:
        offsets = offsets_of(self.lengths[nodes])
        check_fits(_VALUES_PER_ITEM * int(offsets[-1]), "The patterns are too many or too long: ask for fewer.")
        tokens = np.empty(offsets[-1], np.int32)
        _spell(self.tokens, self.parents, np.array(nodes, np.int64), offsets, tokens)
        return Patterns(tokens, offsets)


@kernel
def _merge_prefixes(given: Array, offsets: Array, lengths: Array, tokens: Array, nodes: Array) -> int:
    size = 0
    for pattern in range(len(nodes)):
        start, shared = offsets[pattern], 0
        if pattern:
            earlier = offsets[pattern - 1]
            while earlier + shared < start and given[earlier + shared] == given[start + shared]:
                shared += 1
        for at in range(start + shared, offsets[pattern + 1]):
            lengths[size], tokens[size] = at - start + 1, given[at]
            size += 1
        nodes[pattern] = size - 1
    return size


@kernel
def _link(lengths: Array, parents: Array, ends: Array) -> None:
    open_node = -1
    for node in range(len(lengths) + 1):
        while open_node >= 0 and (node == len(lengths) or lengths[open_node] >= lengths[node]):
            ends[open_node] = node
            open_node = parents[open_node]
        if node < len(lengths):
            parents[node], open_node = open_node, node


@kernel
def _spell(last_tokens: Array, parents: Array, nodes: Array, offsets: Array, tokens: Array) -> None:
    for pattern in range(len(nodes)):
        node = nodes[pattern]
        for at in range(offsets[pattern + 1] - 1, offsets[pattern] - 1, -1):
            tokens[at], node = last_tokens[node], parents[node]
