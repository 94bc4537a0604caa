"""Symbols and itemsets as people read them: `GATTACA`, or `a + b -> c`."""

import numpy as np
import polars as pl

from seqmine.data.ragged import Integers, offsets_of, parts_at, ranges
from seqmine.data.sequences import Sequences

_MOST_LETTERS, _MOST_EVENTS = 60, 6


def texts(data: Sequences, starts: Integers, lengths: Integers) -> pl.Series:
    """The stretches with these flat starts. Long ones end in an ellipsis."""
    assert data.alphabet is not None
    letters = data.alphabet.letters and data.item_offsets is None
    shown = np.minimum(lengths, _MOST_LETTERS if letters else _MOST_EVENTS)
    whole = joined(element_texts(data, ranges(starts, shown)), offsets_of(shown), "" if letters else " -> ")
    return whole + pl.Series(["", "…"])[(lengths > shown).astype(np.int64)]


def element_texts(data: Sequences, elements: Integers) -> pl.Series:
    """Each symbol or itemset at some flat positions."""
    assert data.alphabet is not None
    symbols = data.alphabet.column()
    if data.item_offsets is None:
        return symbols[data.values[elements].astype(np.int64)]
    items, offsets = parts_at(data.values, data.item_offsets, elements)
    return joined(symbols[items.astype(np.int64)], offsets, " + ")


def joined(parts: pl.Series, offsets: Integers, separator: str = " ") -> pl.Series:
    """The parts between each offset and the next as one text.

    >>> joined(pl.Series(["a", "b", "c"]), np.array([0, 2, 2, 3])).to_list()
    ['a b', '', 'c']
    """
    counts = np.diff(offsets)
    owned = pl.DataFrame({"owner": np.arange(len(counts)).repeat(counts), "part": parts}).set_sorted("owner")
    owners, texts = owned.group_by("owner").agg(pl.col("part").str.join(separator))
    return texts.gather(owners.arg_sort()).extend_constant("", 1)[np.where(counts, (counts > 0).cumsum() - 1, -1)]
