"""How well some patterns recover those that were planted, by the criteria of ApproxMAP's authors.

Two patterns share the items of their longest common subsequence.
"""

import numpy as np
import polars as pl

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import kernel
from seqmine.compute.memory import Array, check_fits
from seqmine.data.alphabet import Alphabet
from seqmine.data.columns import pattern_column
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences

_CELLS_AT_ONCE = 1 << 23


def evaluation(
    planted: Sequences, counts: Integers, kept: float, found: Sequences
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """A table of one row on the whole, one on the planted patterns, and one on those found.

    Args:
        planted: The planted patterns, each with its count of copies, of whose items the share `kept` was to survive.
        found: Patterns, of which none is empty.
    """
    found = found.recoded(planted.alphabet or Alphabet(()))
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
    verdicts = {"pattern": pattern_column(found), "planted": owners, "shared": shared, "extraneous": sizes - shared}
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
    check_fits(len(a) * len(b) // 2, "Compare fewer patterns.")
    out, flat = np.empty(len(a) * len(b), np.int32), [_flat(side) for side in (a, b)]

    def work(pairs: slice) -> None:
        _share(flat[0], flat[1], pairs.start, np.empty(b.lengths.max() + 1, np.int64), out[pairs])

    cells = int(item_counts(a).max(initial=1) * item_counts(b).max(initial=1))
    run_blocks(work, slices(0, len(out), _CELLS_AT_ONCE // cells + 1), "Comparing")
    return out.reshape(len(a), len(b))


def _flat(data: Sequences) -> tuple[Integers, ...]:
    return tuple(np.array(part, np.int64) for part in (data.offsets, data.item_offsets, data.values))


@kernel
def _share(a: tuple[Array, ...], b: tuple[Array, ...], first: int, best: Array, out: Array) -> None:
    (a_offsets, a_edges, a_items), (b_offsets, b_edges, b_items) = a, b
    for pair in range(len(out)):
        row, other = divmod(first + pair, len(b_offsets) - 1)
        start, width = b_offsets[other], b_offsets[other + 1] - b_offsets[other]
        for j in range(width + 1):
            best[j] = 0
        for x in range(a_offsets[row], a_offsets[row + 1]):
            diagonal = 0
            for j in range(width):
                i, k, both = a_edges[x], b_edges[start + j], diagonal
                while i < a_edges[x + 1] and k < b_edges[start + j + 1]:
                    both += a_items[i] == b_items[k]
                    i, k = i + (a_items[i] <= b_items[k]), k + (b_items[k] <= a_items[i])
                diagonal = best[j + 1]
                best[j + 1] = max(both, diagonal, best[j])
        out[pair] = best[width]
