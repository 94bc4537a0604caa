"""Ragged arrays as list columns, with no Python object for each row, and such columns as people read them."""

import numpy as np
import polars as pl

from seqmine.data.durations import UNITS
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences

PATTERN = pl.List(pl.List(pl.String))


def listed(values: pl.Series, *levels: Integers) -> pl.Series:
    """Divide values into lists at some offsets, those lists into lists at the next offsets, and so on.

    >>> listed(pl.Series([1, 2, 3]), np.array([0, 2, 2, 3])).to_list()
    [[1, 2], [], [3]]
    """
    import nanoarrow

    (array,) = nanoarrow.c_array_stream(values.rechunk())
    for offsets in levels:
        array = nanoarrow.c_array_from_buffers(
            nanoarrow.large_list(array.schema),
            len(offsets) - 1,
            [None, np.ascontiguousarray(offsets, np.int64)],
            children=[array],
            validation_level="none",
        )
    return pl.Series(array)


def pattern_column(patterns: Sequences) -> pl.Series:
    """Each sequence of symbols or itemsets as a list of lists of items.

    >>> pattern_column(sm.read(["ab", "c"])).to_list()
    [[['a'], ['b']], [['c']]]
    """
    assert patterns.alphabet is not None
    steps = np.arange(len(patterns.values) + 1) if patterns.item_offsets is None else patterns.item_offsets
    return listed(patterns.alphabet.column().gather(patterns.values), steps, patterns.offsets)


def readable(column: pl.Series, *, rounded: bool = False) -> pl.Series:
    """Patterns, durations and lists of durations as text. Any other column is returned as it is.

    >>> readable(pl.Series([[["a", "b"], ["c"]]])).to_list()
    ['a + b -> c']
    """
    if column.dtype == PATTERN:
        return column.list.eval(pl.element().list.join(" + ")).list.join(" -> ")
    if column.dtype == pl.Duration:
        return _duration_texts(column, rounded)
    if column.dtype == pl.List(pl.Duration):
        sizes = column.list.len().fill_null(0).to_numpy()
        parts = _duration_texts(column.filter(sizes > 0).explode(), rounded).fill_null("?")
        return listed(parts, offsets_of(sizes)).list.join(", ").alias(column.name)
    return column


def _duration_texts(column: pl.Series, rounded: bool) -> pl.Series:
    """Such as "2d 3h 15min", which options take too. If `rounded`, to the two largest units."""
    whole = column.dt.total_microseconds()
    left = whole.abs().fill_null(0).to_numpy()
    if rounded:
        sizes = np.array(list(UNITS.values()))
        finest = sizes[np.minimum((left[:, None] < sizes).sum(axis=1) + 1, len(sizes) - 1)]
        left = (left + finest // 2) // finest * finest
    parts = []
    for name, size in UNITS.items():
        count, left = pl.lit(pl.Series(left // size)), left % size
        parts.append(pl.when(count > 0).then(count.cast(pl.String) + name))
    text = pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", "0s")
    return pl.select(pl.when(whole < 0).then("-" + text).when(whole >= 0).then(text).alias(column.name)).to_series()
