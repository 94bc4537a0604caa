"""GSP (Srikant and Agrawal 1996): Apriori for sequences.

The candidates of each length are joined from the frequent patterns one item shorter, and pruned of those with a part
that is not frequent. One pass over the data then counts them: each sequence walks the tree of candidates, as far as it
holds their prefixes.
"""

from itertools import pairwise
from threading import Lock

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import kernel
from seqmine.compute.memory import Array, wide
from seqmine.compute.progress import Task
from seqmine.data.ragged import Integers, ranges
from seqmine.mining.patterns.events import Log
from seqmine.mining.patterns.idlists import LOW, ROW, Rows, lengthen, places_of, seek
from seqmine.mining.patterns.scheduling import Threshold, TooMany
from seqmine.mining.patterns.selection import Selection, admits, is_wanted, marked
from seqmine.mining.patterns.tree import Patterns, Tree

_WORK_AT_ONCE = 4_000_000


def gsp(log: Log, selection: Selection, gapped: bool, item_counts: Integers, threshold: Threshold, most: int) -> Tree:
    """Candidates count toward the `most` patterns that may be held."""

    def least(length: int) -> int:
        return threshold.count + (max(length, selection.min_length) > threshold.tie_length)

    items = np.flatnonzero(item_counts >= least(1))
    levels, counts = [(2 * items + 1).astype(np.int32)[:, None]], [item_counts[items]]
    if (room := most - len(items)) < 0:
        raise TooMany
    while len(levels[-1]) and len(levels) < selection.max_length:
        candidates = _pruned(_joined(levels[-1], selection.single, room), levels[-1], selection, gapped)
        counted = _counted(log, candidates)
        frequent = counted >= least(len(levels) + 1)
        levels.append(candidates[frequent])
        counts.append(counted[frequent])
        room -= len(levels[-1])
    return _tree(levels, np.concatenate(counts), selection)


def _keys(patterns: Array) -> Array:
    """One value for each row, that sorts as the row does."""
    return np.ascontiguousarray(patterns, ">u4").view(f"V{4 * patterns.shape[1]}")[:, 0]


def _without(patterns: Array, at: int) -> Array:
    shorter = np.delete(patterns, at, axis=1)
    shorter[:, at : at + 1] |= patterns[:, at : at + 1] & 1
    return shorter


def _joined(frequent: Array, single: bool, room: int) -> Array:
    """Extend each pattern by the last item of any that begins as it ends. The result is in order too."""
    if frequent.shape[1] == 1:
        last = frequent[:, 0] if single else np.stack([frequent[:, 0] - 1, frequent[:, 0]], axis=1).reshape(-1)
        starts, sizes = np.zeros(len(frequent), np.int64), np.full(len(frequent), len(last))
    else:
        last, heads, tails = frequent[:, -1], _keys(frequent[:, :-1]), _keys(_without(frequent, 0))
        starts = heads.searchsorted(tails)
        sizes = heads.searchsorted(tails, side="right") - starts
    if sizes.sum() > room:
        raise TooMany
    return np.column_stack([frequent.repeat(sizes, axis=0), last[ranges(starts, sizes)]])


def _pruned(candidates: Array, frequent: Array, selection: Selection, gapped: bool) -> Array:
    """Under a limit on gaps, only parts that keep every step need be frequent: the contiguous subsequences."""
    _admit(selection, candidates, admitted := np.empty(len(candidates), bool))
    candidates, known = candidates[admitted], _keys(frequent)
    middle = candidates[:, 1:-1]
    alone = middle & candidates[:, 2:] & 1 == 1
    # Leaving out either of two equal steps gives the same part, and the join has vouched for the first.
    doubtful = ~(alone & (gapped | (middle == candidates[:, :-2])))
    standing, places = np.ones(len(candidates), bool), np.flatnonzero(doubtful.any(axis=0)).tolist()
    with Task("Pruning candidates", len(places)) as task:
        for at in places:
            task.step(1)
            rows = np.flatnonzero(doubtful[:, at] & standing)
            parts = _keys(_without(candidates[rows], at + 1))
            standing[rows] = known[np.minimum(known.searchsorted(parts), len(known) - 1)] == parts
    return candidates[standing]


def _counted(log: Log, candidates: Array) -> Integers:
    tree, nodes = Tree.of(Patterns.of_rows(candidates))
    total, lock, length, ends = np.zeros(len(tree), np.int64), Lock(), candidates.shape[1], tree.ends

    def count(rows: slice) -> None:
        longest = int(np.diff(log.starts[rows.start : rows.stop + 1]).max())
        arena, levels = np.empty((length + 2) * (longest + 1) * ROW, np.int32), np.zeros((length + 1, 3), np.int64)
        counts, lists = np.zeros_like(total), np.full((len(log.place_starts), 3), -1)
        row = rows.start
        with Task("Counting", rows.stop - rows.start) as task:
            while row < rows.stop:
                task.step(0, done=row - rows.start)
                row = _pass(log, tree.lengths, tree.tokens, ends, row, rows.stop, arena, levels, lists, counts)
        with lock:
            np.add(total, counts, out=total)

    sequences = len(log.weights)
    run_blocks(count, slices(0, sequences, sequences // 16 + 64), f"Counting patterns of {length} items")
    return total[nodes]


def _tree(levels: list[Array], counts: Integers, selection: Selection) -> Tree:
    """Put all levels in the order of a dictionary: a node comes after its parent and its earlier siblings' subtrees."""
    parents = [_keys(short).searchsorted(_keys(long[:, :-1])) for short, long in pairwise(levels)]
    parents.insert(0, np.zeros(len(levels[0]), np.int64))
    sizes = [np.ones(len(level), np.int64) for level in levels]
    for length in range(len(levels) - 1, 0, -1):
        np.add.at(sizes[length - 1], parents[length], sizes[length])
    places = [np.array([-1])]
    for parent, size in zip(parents, sizes, strict=True):
        earlier = size.cumsum() - size
        places.append(places[-1][parent] + 1 + earlier - earlier[parent.searchsorted(parent)])
    order = np.concatenate(places[1:]).argsort()
    lengths = np.arange(1, len(levels) + 1, dtype=np.int32).repeat(list(map(len, levels)))[order]
    tree = Tree(
        lengths, np.concatenate([level[:, -1] for level in levels])[order], counts[order], np.empty(len(order), bool)
    )
    _flag(selection, lengths, tree.tokens, np.zeros((len(levels) + 1, 2), np.int64), tree.wanted)
    return tree


@kernel
def _admit(selection: Selection, candidates: Array, admitted: Array) -> None:
    for row in range(len(candidates)):
        admitted[row] = admits(selection, candidates[row], candidates.shape[1] - 1, candidates[row, -1])


@kernel
def _flag(selection: Selection, lengths: Array, tokens: Array, path: Array, wanted: Array) -> None:
    for node in range(len(tokens)):
        length = lengths[node]
        path[length, 0] = path[length - 1, 0] + (tokens[node] & 1)
        path[length, 1] = marked(selection, path[length - 1, 1], path[length, 0], tokens[node])
        wanted[node] = is_wanted(selection, path[length, 1], length)


@kernel
def _pass(
    log: Log,
    lengths: Array,
    tokens: Array,
    ends: Array,
    start: int,
    stop: int,
    arena: Array,
    levels: Array,
    lists: Array,
    counts: Array,
) -> int:
    """Count some sequences, and return the next. `lists` gets each item's last sequence and its places there."""
    work = 0
    for row in range(start, stop):
        if work > _WORK_AT_ONCE:
            return row
        for at in range(log.item_starts[log.starts[row]], log.item_starts[log.starts[row + 1]]):
            item = log.items[at]
            if lists[item, 0] != row:
                places = places_of(log, item)
                first = seek(places, max(places.start, lists[item, 2]), LOW, log.starts[row])
                lists[item, 0], lists[item, 1], lists[item, 2] = (
                    row,
                    first,
                    seek(places, first, LOW, log.starts[row + 1]),
                )
        node = 0
        while node < len(tokens):
            item, length = tokens[node] >> 1, lengths[node]
            work += 1
            if lists[item, 0] == row:
                places = Rows(log.places, lists[item, 1], lists[item, 2], wide(1))
                lengthen(log, arena, levels, length - 1, tokens[node], places)
                work += places.stop - places.start
                if levels[length, 1] > levels[length, 0]:
                    counts[node] += log.weights[row]
                    node += 1
                    continue
            node = ends[node]
    return stop
