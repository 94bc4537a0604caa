"""How well some patterns recover those that were planted, by the criteria of ApproxMAP's authors.

Two patterns share the items of their longest common subsequence.
"""

import numpy as np
import polars as pl

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import kernel
from seqmine.compute.memory import Array, check_fits
from seqmine.data.columns import pattern_column
from seqmine.data.ragged import Integers, offsets_of, part_of
from seqmine.data.sequences import Sequences

_CELLS_AT_ONCE = 1 << 23


def evaluation(
    planted: Sequences, counts: Integers, kept: float, found: Sequences
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """A table of one row on the whole, one on the planted patterns, and one on those found.

    Args:
        planted: The planted patterns, each with its count of copies, of whose items the share `kept` was to survive.
        found: Patterns, of which none is empty, over an alphabet that begins with theirs.
    """
    table, sizes = shared_items(found, planted), item_counts(found)
    owners, shared = table.argmax(axis=1), table.max(axis=1)
    spurious = 2 * shared < sizes
    # Of those that belong to one planted pattern, the one that serves it best shares most and adds least.
    order, redundant = np.lexsort((sizes, -shared, spurious, owners)), ~spurious
    redundant[order[np.diff(owners[order], prepend=-1) > 0]] = False
    shares, most = counts / counts.sum(), table.max(axis=0, initial=0)
    recovered = np.minimum(most / (kept * item_counts(planted)), 1)
    overall = {
        "patterns": len(found),
        "recoverability": min(float(shares @ recovered), 1.0),
        "extraneous": float((sizes - shared).sum() / max(sizes.sum(), 1)),
        "spurious": int(spurious.sum()),
        "redundant": int(redundant.sum()),
    }
    truths = {"pattern": pattern_column(planted), "share": shares, "items": item_counts(planted), "shared": most}
    belongs = pl.Series(owners).scatter(np.flatnonzero(shared == 0), None)
    verdicts = {"pattern": pattern_column(found), "planted": belongs, "shared": shared, "extraneous": sizes - shared}
    return (
        pl.DataFrame(overall),
        pl.DataFrame({"planted": np.arange(len(planted))} | truths | {"recovered": recovered}),
        pl.DataFrame(verdicts | {"spurious": spurious, "redundant": redundant}),
    )


def item_counts(data: Sequences) -> Integers:
    assert data.item_offsets is not None
    return np.diff(data.item_offsets[data.offsets])


def shared_items(a: Sequences, b: Sequences) -> Array:
    """For each of `a` and each of `b`, the most items that an alignment of their itemsets can pair."""
    assert a.alphabet is not None
    assert b.item_offsets is not None
    check_fits(len(a) * len(b) // 2, "Compare fewer patterns.")
    out, width = np.empty((len(a), len(b)), np.int32), int(b.offsets[-1])
    flat = tuple(np.array(part, np.int64) for part in (a.offsets, a.item_offsets, a.values))
    starts = offsets_of(np.bincount(b.values, minlength=len(a.alphabet)))
    holders = part_of(b.item_offsets, b.values.argsort())

    def work(rows: slice) -> None:
        _share(flat, rows.start, b.offsets.copy(), starts, holders, np.zeros((2, width), np.int64), out[rows])

    run_blocks(work, slices(0, len(a), _CELLS_AT_ONCE // int(a.lengths.max(initial=0) * width + 1) + 1), "Comparing")
    return out


@kernel
def _share(
    flat: tuple[Array, ...], first: int, ends: Array, starts: Array, holders: Array, room: Array, out: Array
) -> None:
    """The other side's elements lie end to end. Those with an item are `holders[starts[item] : starts[item + 1]]`."""
    (offsets, edges, items), shared, best = flat, room[0], room[1]
    for row in range(len(out)):
        for element in range(offsets[first + row], offsets[first + row + 1]):
            for item in items[edges[element] : edges[element + 1]]:
                for holder in holders[starts[item] : starts[item + 1]]:
                    shared[holder] += 1
            for other in range(len(ends) - 1):
                diagonal = left = 0
                for j in range(np.uint64(ends[other]), np.uint64(ends[other + 1])):
                    left = max(diagonal + shared[j], best[j], left)
                    diagonal, best[j], shared[j] = best[j], left, 0
        for other in range(len(ends) - 1):
            out[row, other] = best[ends[other + 1] - 1] if ends[other] < ends[other + 1] else 0
        for j in range(len(best)):
            best[j] = 0
