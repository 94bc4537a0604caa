"""Ids from a file whose records may lack or repeat them."""

import numpy as np
import polars as pl

from seqmine.errors import counted, listing
from seqmine.io.table import distinct


def identified(ids: pl.Series, account: list[str]) -> pl.Series:
    """Distinct ids. An empty one becomes its row number."""
    if (blank := np.flatnonzero(ids.str.len_bytes().to_numpy() == 0)).size:
        ids = ids.scatter(blank, pl.Series(blank).cast(pl.String))
        account.append(f"row numbers for {counted(blank.size, 'missing id')}")
    return numbered(ids, "ids", account).alias("")


def numbered(names: pl.Series, noun: str, account: list[str]) -> pl.Series:
    """The names, with a number after each that has come before."""
    if names.n_unique() == len(names):
        return names
    result = pl.Series(distinct(names))
    account.append(f"repeated {noun} numbered as {listing(result.filter(result != names).to_list(), most=3)}")
    return result
