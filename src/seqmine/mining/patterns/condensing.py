"""Closed and maximal patterns: those that no other wanted pattern contains with the same count, or at all.

Limits on gaps and wishes about items leave holes in a result, so it is not enough to look at patterns one item longer.
Instead each pattern, from the longest down, walks the tree of the others and strikes out those that it contains.
"""

import numpy as np

from seqmine.compute.kernel import inline, kernel
from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Integers, offsets_of
from seqmine.mining.patterns import Keep
from seqmine.mining.patterns.taxonomy import Taxonomy
from seqmine.mining.patterns.tree import Patterns, Tree

_WORK_AT_ONCE = 10_000_000


def condensed(found: Tree, keep: Keep, taxonomy: Taxonomy) -> Integers:
    """The nodes to keep, rising. A pattern contains those that have a category in place of its item."""
    if keep == "all":
        return np.flatnonzero(found.wanted)
    groups = found.counts if keep == "closed" else np.zeros_like(found.counts)
    prefixes = found.parents[found.wanted & (found.parents >= 0) & (groups == groups[found.parents])]
    nodes = np.flatnonzero(found.wanted & (np.bincount(prefixes, minlength=len(found)) == 0))
    nodes = nodes[groups[nodes].argsort(kind="stable")]
    patterns = found.patterns(nodes)
    # A first token that stands for the count gives each group a subtree of its own.
    group = (np.diff(groups[nodes], prepend=-1) != 0).cumsum()
    tree, places = Tree.of(
        Patterns(np.insert(patterns.tokens, patterns.offsets[:-1], group), offsets_of(patterns.lengths + 1))
    )
    wide = taxonomy.widened(patterns.sequences(taxonomy.alphabet))
    assert wide.item_offsets is not None
    texts = wide.values.astype(np.int32), wide.item_offsets, wide.offsets
    roots = np.flatnonzero(tree.lengths == 1)[group - 1]
    standing = offsets_of(tree.wanted)
    standing = standing[tree.ends] - standing[:-1]
    order = np.argsort(-np.diff(wide.item_offsets[wide.offsets]), kind="stable")
    latest, path = np.full(len(taxonomy.alphabet), -1), np.empty((int(tree.lengths.max(initial=0)) + 1, 2), np.int64)
    done = 0
    with Task(f"Keeping the {keep} patterns", len(order)) as task:
        while done < len(order):
            task.step(0, done=done)
            links = tree.lengths, tree.tokens, tree.parents, tree.ends
            done += _strike(*links, tree.wanted, standing, *texts, order[done:], roots, places, latest, path)
    return np.sort(nodes[tree.wanted[places]])


def maximal_among(patterns: Patterns, taxonomy: Taxonomy) -> Integers:
    """Which of some patterns no other contains, rising."""
    distinct, places = patterns.distinct()
    tree, nodes = Tree.of(distinct)
    return np.flatnonzero(np.isin(nodes[places], condensed(tree, "maximal", taxonomy)))


@kernel
def _strike(
    lengths: Array,
    tokens: Array,
    parents: Array,
    ends: Array,
    wanted: Array,
    standing: Array,
    items: Array,
    item_starts: Array,
    offsets: Array,
    order: Array,
    roots: Array,
    places: Array,
    latest: Array,
    path: Array,
) -> int:
    """Return how many patterns were gone through. `standing` counts the wanted nodes in each subtree."""
    work = 0
    for done in range(len(order)):
        pattern = order[done]
        if work > _WORK_AT_ONCE:
            return done
        if not wanted[places[pattern]]:
            continue
        first, stop = offsets[pattern], offsets[pattern + 1]
        for step in range(first, stop):
            for at in range(item_starts[step], item_starts[step + 1]):
                latest[items[at]] = step
        node, path[1, 1] = roots[pattern] + 1, first - 1
        while node < ends[roots[pattern]]:
            token, length = tokens[node], lengths[node]
            step, last = path[length - 1, 1] + (token & 1), latest[token >> 1] if standing[node] else -1
            path[length, 0] = token
            while step <= last and not _holds(items, item_starts[step], item_starts[step + 1], path, length):
                step, work = step + 1, work + 1
            work += 1
            if step > last:
                node = ends[node]
                continue
            path[length, 1] = step
            if wanted[node] and node != places[pattern]:
                wanted[node], above = False, node
                while above >= 0:
                    standing[above] -= 1
                    above = parents[above]
            node += 1
        for at in range(item_starts[first], item_starts[stop]):
            latest[items[at]] = -1
    return len(order)


@inline
def _holds(items: Array, start: int, stop: int, path: Array, length: int) -> bool:
    """Whether some rising items include the last step of the path."""
    for at in range(stop - 1, start - 1, -1):
        if items[at] == path[length, 0] >> 1:
            if path[length, 0] & 1:
                return True
            length -= 1
    return False
