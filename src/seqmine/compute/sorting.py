"""Sorting by several keys."""

import numpy as np

from seqmine.compute.memory import Array


def order_by(*keys: Array) -> Array:
    """The positions in rising order of the first key, then of the second, and so on. Full ties come in any order."""
    if len(keys[0]) < 5000:
        return np.lexsort(keys[::-1])
    import polars as pl

    # Several times as fast as NumPy on long arrays, but with more to set up.
    columns = pl.DataFrame({str(number): key for number, key in enumerate(keys)})
    return columns.select(pl.arg_sort_by(columns.columns).cast(pl.Int64)).to_series().to_numpy(writable=True)
