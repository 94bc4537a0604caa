"""The layout of an index, and how it is built.

Points (a span's first coefficients) are divided by k-d splits into leaves of 64, and runs of 32 leaves form groups.
Each leaf and group has a bounding box. A leaf stores its points by column, a byte a number, on a grid that spans its
box, so one cache line holds one coefficient of the whole leaf.
"""

from typing import NamedTuple

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import helper, kernel
from seqmine.compute.memory import Array, aligned
from seqmine.compute.progress import Task
from seqmine.data.spans import Spans, part
from seqmine.transforms.projecting import Projection

LEAF, FAN = 64, 32
GROUP = LEAF * FAN
GRID = 127
MIDDLE, STEP = range(2)
# Clipping brings no two points further apart, and keeps their squares finite in float32.
FARTHEST = 1e17
# Points are split this many at a time, which bounds the memory that building takes beside the index itself.
_SEGMENT = 256 * GROUP


class Tree(NamedTuple):
    """Unused places have an entry of -1 or a box of NaN.

    Attributes:
        centre: A typical staged span. Points are measured from it, so that an offset costs no precision.
        unit: One number, by which coefficients are multiplied to bring them near 1.
        entries: The entry of each point, leaf by leaf.
        codes: By leaf, coefficient and point: how many steps the point lies from the middle of the leaf's box.
        slack: By leaf, how far a point can be from where its codes put it.
        leaf_boxes: By group, `MIDDLE` or `STEP`, coefficient and leaf. A box reaches `GRID` steps either way.
        group_boxes: The same for the groups, 32 at a time.
        loose: The entries that have gaps, and so are not in the tree.
    """

    centre: Array
    unit: Array
    entries: Array
    codes: Array
    slack: Array
    leaf_boxes: Array
    group_boxes: Array
    loose: Array


def build_tree(spans: Spans, projection: Projection) -> Tree:
    count, size = len(spans.starts), projection.size
    groups = -(-count // GROUP)
    tree = Tree(
        *_frame(spans, projection),
        entries=np.full(groups * GROUP, -1),
        codes=aligned((groups * FAN, size, LEAF), np.int8),
        slack=aligned(groups * FAN, np.float32),
        leaf_boxes=aligned((groups, 2, size, FAN), np.float32),
        group_boxes=aligned((-(-groups // FAN), 2, size, FAN), np.float32),
        loose=np.empty(0, np.int64),
    )
    tree.leaf_boxes[:] = tree.group_boxes[:] = np.nan
    loose = []
    with Task("Indexing", count) as task:
        for segment in slices(0, count, _SEGMENT):
            task.step((segment.stop - segment.start) / 2)
            points, entries = _points(part(spans, segment), projection, tree), spans.entries[segment]
            task.step((segment.stop - segment.start) / 2)
            gaps = np.isnan(points[:, 0])
            loose.append(entries[gaps])
            _plant(points, np.flatnonzero(~gaps), entries, segment.start, tree)
    return tree._replace(loose=np.concatenate(loose))


def _frame(spans: Spans, projection: Projection) -> tuple[Array, Array]:
    sample = projection.staged(part(spans, slice(None, None, len(spans.starts) // 31 + 1)))
    sample = np.nan_to_num(sample)
    centre = np.median(sample, axis=0)
    spreads = np.abs(sample - centre).max(axis=1)
    return centre, np.array([1 / max(np.median(spreads[spreads > 0]), 1e-140) if spreads.any() else 1.0])


def _points(spans: Spans, projection: Projection, tree: Tree) -> Array:
    points = np.empty((len(spans.starts), projection.size), np.float32)

    def work(block: slice) -> None:
        coefficients = projection(part(spans, block), tree.centre)
        coefficients *= tree.unit
        points[block] = coefficients.clip(-FARTHEST, FARTHEST, out=coefficients)

    run_blocks(work, slices(0, len(points), projection.block_size), "Indexing")
    return points


def _plant(points: Array, order: Array, entries: Array, first_slot: int, tree: Tree) -> None:
    """Arrange the points at `order`, and write them to the tree from `first_slot` on."""
    keys, branches = np.empty(len(order), np.float32), [slice(0, len(order))]

    def divide(branch: slice) -> list[slice]:
        if branch.stop - branch.start <= 8 * GROUP:
            return [branch]
        middle = branch.start + _halve(points, order[branch], keys[branch], np.empty((2, points.shape[1])))
        return [slice(branch.start, middle), slice(middle, branch.stop)]

    def finish(branch: slice) -> None:
        work, pending = np.empty((2, points.shape[1])), np.empty(64, np.int64)
        _finish(points, order[branch], keys[branch], work, pending, entries, first_slot + branch.start, tree)

    with Task("Indexing", 1):
        while max(branch.stop - branch.start for branch in branches) > 8 * GROUP:
            branches = [half for halves in run_blocks(divide, branches, "Indexing") for half in halves]
    run_blocks(finish, branches, "Indexing")


@kernel
def _halve(points: Array, order: Array, keys: Array, work: Array) -> int:
    """Split `order` near its middle, between leaves or groups, along the axis in which a sample varies most."""
    count, axis = len(order), 0
    every = count // 48 + 1
    sums, squares, origin = work[0], work[1], points[order[0]]
    for j in range(len(sums)):
        sums[j] = squares[j] = 0.0
    for i in range(0, count, every):
        point = points[order[i]]
        for j in range(len(sums)):
            sums[j] += point[j] - origin[j]
            squares[j] += (point[j] - origin[j]) ** 2
    for j in range(len(sums)):
        squares[j] -= sums[j] ** 2 / ((count - 1) // every + 1)
        if squares[j] > squares[axis]:
            axis = j
    for i in range(count):
        keys[i] = points[order[i], axis]
    whole = GROUP if count > GROUP else LEAF
    middle = (count + 2 * whole - 1) // (2 * whole) * whole
    _partition(keys, order, middle)
    return middle


@helper
def _partition(keys: Array, order: Array, middle: int) -> None:
    """Quickselect: leave no key before `middle` greater than one after it."""
    low, high, seed = 0, len(keys), 1
    while high - low > 1:
        seed = (seed * 48271) % 2147483647
        pivot = keys[low + seed % (high - low)]
        edge = _move_below(keys, order, low, high, pivot, False)
        if edge == low:
            edge = _move_below(keys, order, low, high, pivot, True)
            if middle <= edge:
                return
        low, high = (low, edge) if middle < edge else (edge, high)


@helper
def _move_below(keys: Array, order: Array, low: int, high: int, pivot: float, or_equal: bool) -> int:
    # Always swapping leaves no branch to mispredict.
    edge = np.uint64(low)
    for i in range(np.uint64(low), np.uint64(high)):
        key = keys[i]
        keys[i], keys[edge] = keys[edge], key
        order[i], order[edge] = order[edge], order[i]
        edge += np.uint64((key < pivot) | (or_equal & (key == pivot)))
    return int(np.int64(edge))


@kernel
def _finish(
    points: Array, order: Array, keys: Array, work: Array, ends: Array, entries: Array, first_slot: int, tree: Tree
) -> None:
    """Split a branch down to leaves, left to right with a stack of `ends`, then box and encode them."""
    begin, depth, ends[0] = 0, 0, len(order)
    while depth >= 0:
        end = ends[depth]
        if end - begin > LEAF:
            depth += 1
            ends[depth] = begin + _halve(points, order[begin:end], keys[begin:end], work)
        else:
            begin, depth = end, depth - 1
    for begin in range(0, len(order), GROUP):
        _box(points, order[begin : begin + GROUP], work, tree.group_boxes, (first_slot + begin) // GROUP)
    for begin in range(0, len(order), LEAF):
        leaf, members = (first_slot + begin) // LEAF, order[begin : begin + LEAF]
        _box(points, members, work, tree.leaf_boxes, leaf)
        squares = 0.0
        for j in range(points.shape[1]):
            middle, step = work[MIDDLE, j], work[STEP, j]
            squares += step * step
            for i in range(len(members)):
                tree.codes[leaf, j, i] = np.rint((points[members[i], j] - middle) * (1 / step))
        # Half a step in each coefficient, and a little for the float32 arithmetic of decoding.
        tree.slack[leaf] = 0.51 * np.sqrt(squares)
        for i in range(len(members)):
            tree.entries[leaf * LEAF + i] = entries[members[i]]


@helper
def _box(points: Array, members: Array, work: Array, boxes: Array, number: int) -> None:
    """Write the members' bounding box to its place among `boxes`, and leave a copy in `work`."""
    low, high = work[0], work[1]
    for j in range(len(low)):
        low[j], high[j] = np.inf, -np.inf
    for member in members:
        point = points[member]
        for j in range(len(low)):
            low[j], high[j] = min(low[j], point[j]), max(high[j], point[j])
    for j in range(len(low)):
        middle = np.float32((low[j] + high[j]) / 2)
        step = np.float32(max(high[j] - middle, middle - low[j], 1e-30) * (1.0001 / GRID))
        work[MIDDLE, j] = boxes[number // FAN, MIDDLE, j, number % FAN] = middle
        work[STEP, j] = boxes[number // FAN, STEP, j, number % FAN] = step
