"""Identical sequences taken once, in an order that does not depend on that of the input."""

from typing import NamedTuple

import numpy as np
import polars as pl

from seqmine.data.columns import listed
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences


class Distinct(NamedTuple):
    """For each distinct sequence its first row and its number of `copies`; for each row, `which` of those it is."""

    rows: Integers
    copies: Integers
    which: Integers


def distinct(data: Sequences) -> Distinct:
    """Of symbols, or itemsets that are not empty. The commonest come first, then by their codes, and an empty one last.

    >>> [part.tolist() for part in distinct(sm.read(["b", "c", "a", "c"]))]
    [[1, 2, 0], [2, 1, 1], [2, 0, 1, 0]]
    """
    assert data.alphabet is not None
    codes, offsets = data.values, data.offsets
    if data.item_offsets is not None:
        codes, offsets = 2 * codes.astype(np.min_scalar_type(2 * len(data.alphabet))), data.item_offsets[offsets]
        codes[data.item_offsets[:-1]] += 1
    # Bytes compare far faster than lists do, and with the high byte first they fall in the same order.
    raw = codes.astype(codes.dtype.newbyteorder(">")).view(np.uint8)
    ranks = listed(pl.Series(raw), offsets * codes.itemsize).cast(pl.Binary).rank("dense").to_numpy() - 1
    _, rows, copies = np.unique(ranks, return_index=True, return_counts=True)
    order = np.lexsort((-copies, data.lengths[rows] == 0))
    return Distinct(rows[order], copies[order], order.argsort()[ranks])
