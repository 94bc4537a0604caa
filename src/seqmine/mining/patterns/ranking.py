"""The most frequent patterns, by searches at falling thresholds, each aimed by a sample or by the last one's counts.

A search that turns out much larger than the last is given up, and a smaller step is taken. Where one count has very
many patterns, they are taken by length instead, so that even a few long and equal sequences get an answer.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from seqmine.data.ragged import Integers
from seqmine.mining.patterns.idlists import SEQUENCES
from seqmine.mining.patterns.limits import FOREVER
from seqmine.mining.patterns.scheduling import Threshold, TooMany
from seqmine.mining.patterns.searching import Search
from seqmine.mining.patterns.tree import Tree

Choose = Callable[[Tree], Integers]
"""Gives the nodes that belong in the result, rising."""

_GROWTH, _SMALL_SEARCH, _ITEMS_AT_LITTLE_COST = 8, 500, 63
# One sequence in so many is sampled, if that makes enough. Lower counts in a sample say little.
_SAMPLED, _LEAST_SAMPLE, _LEAST_TELLING = 16, 250, 4


@dataclass(frozen=True)
class Found:
    """The nodes of a result, in its order, and the count that they needed."""

    tree: Tree
    nodes: Integers
    threshold: int


def frequent(search: Search, least: int, choose: Choose, most: int) -> Found:
    tree = search.run(Threshold(least), most)
    return Found(tree, tree.ranked(choose(tree)), least)


def most_frequent(
    search: Search, top: int, least: int, choose: Choose, most: int, *, all_wanted: bool = False
) -> Found:
    """The first `top` of what `frequent` gives. `all_wanted` promises that `choose` takes every wanted node."""
    counts = np.sort(search.item_counts)[::-1]
    reached = int(counts[0]) + 1
    count, size, expected = int(np.clip(counts[min(3, len(counts) - 1)], 0.5 * reached, 0.9 * reached)), 0, 10
    if all_wanted and (guess := _from_sample(search, top, least, choose, most)):
        count, size = guess
        expected = size
    while True:
        count = max(min(count, reached - 1), least)
        if not search.is_ready(count):
            # Each preparation reads all of the data, so it takes in the items that the next searches may need.
            cheap = counts[min(top // 3, _ITEMS_AT_LITTLE_COST, len(counts) - 1)]
            search.prepare(max(min(count // 3 if search.visited else count * 3 // 4, cheap), least), max(top, expected))
        rising = top if all_wanted and search.keep == "all" else None
        allowed = min(int(_GROWTH * max(size, rising or 0)) + _SMALL_SEARCH, most)
        try:
            tree = search.run(Threshold(count, top=rising), allowed, expected)
            nodes = choose(tree)
        except TooMany:
            if count < reached - 1:
                count = (count + reached + 1) // 2
                continue
            tree, nodes = _by_length(search, count, top, choose, allowed, most, all_wanted)
        if len(nodes) >= top or count == least:
            nodes = tree.ranked(nodes)[:top]
            return Found(tree, nodes, int(tree.counts[nodes[-1]]) if len(nodes) == top else least)
        reached, size = count, len(tree)
        growth = min((2 if rising else 1.3) * top / (len(nodes) + 0.01), _GROWTH if rising else _GROWTH / 2)
        count, expected = int(count * growth ** (-1 / _power(tree.counts, count))), int(size * growth) + 1


def _from_sample(search: Search, top: int, least: int, choose: Choose, most: int) -> tuple[int, int] | None:
    """A threshold a little below that of a sample, and the size of its search. A poor guess only costs time."""
    taken = (len(search.events.offsets) - 1) // _SAMPLED
    if taken < _LEAST_SAMPLE or search.counted != SEQUENCES:
        return None
    sample, least = replace(search, events=search.events.sample(taken)), max(least // _SAMPLED, _LEAST_TELLING)
    try:
        found = most_frequent(sample, top, least, choose, most // _SAMPLED, all_wanted=True)
    except TooMany:
        return None
    return int((found.threshold - 0.7 * found.threshold**0.5) * _SAMPLED), len(found.tree) + 1


def _power(counts: Integers, threshold: int) -> float:
    """The number of patterns grows about as a power of the threshold. This is Hill's estimate, from the lower half."""
    lower = np.minimum(counts, np.median(counts) + 1) if len(counts) else counts
    return float(np.clip((len(counts) / 2 + 1) / (np.log(np.maximum(lower / threshold, 1)).sum() + 0.3), 1, 100))


def _by_length(
    search: Search, count: int, top: int, choose: Choose, allowed: int, most: int, all_wanted: bool
) -> tuple[Tree, Integers]:
    """Enough of the patterns with exactly this count, or all of them."""
    if search.keep != "all":
        tree = search.run(Threshold(count), most)
        return tree, choose(tree)
    length, stride, size = search.wishes.min_length - 1, 1, 0
    while True:
        try:
            threshold = Threshold(count, length + stride, top if all_wanted else FOREVER)
            tree = search.run(threshold, most if stride == 1 else max(allowed, min(int(_GROWTH * size), most)))
        except TooMany:
            if stride == 1:
                raise
            stride = 1
            continue
        length, nodes = length + stride, choose(tree)
        if len(nodes) >= top or length > tree.lengths.max(initial=0):
            return tree, nodes
        stride, size = 2 * stride if len(tree) < 2 * size else 1, len(tree)
