"""Polars and pandas data frames as tables. Neither pandas nor pyarrow is imported."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from seqmine.errors import InputError, option
from seqmine.io.options import ReadOptions
from seqmine.io.table import Table

_NAME = "the data"


def table_of(frame: Any, options: ReadOptions) -> Table:
    for name in ("header", "max_bytes"):
        if getattr(options, name) is not None:
            raise InputError(f"{_NAME} is not a file, so {option(name)} does not apply. Leave it out.")
    if isinstance(frame, pl.DataFrame):
        titles, columns, headed = frame.columns, frame.get_columns(), True
    elif hasattr(frame, "iloc"):
        index = frame.index
        levels = [] if _is_default(index) else [index.get_level_values(n).to_series() for n in range(index.nlevels)]
        parts = [*levels, *(cells for _, cells in frame.items())]
        titles, columns = [_title(cells.name) for cells in parts], list(map(_from_pandas, parts))
        headed = not _is_default(frame.columns)
    else:
        raise InputError(f"{_NAME} is a data frame of an unknown kind. Convert it to one of Polars or pandas.")
    if not columns or not len(columns[0]):
        raise InputError(f"{_NAME} holds no values.")
    return Table(
        name=_NAME,
        stem="0",
        columns=list(map(_simplified, columns)),
        titles=[title.strip() for title in titles],
        headed=headed,
        locate=lambda row: f"row {row}",
        decimal=options.decimal,
    )


def _is_default(index: Any) -> bool:
    return index.name is None and index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index)))


def _title(name: object) -> str:
    return "" if name is None else " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _from_pandas(cells: Any) -> pl.Series:
    dtype = cells.dtype
    if zone := getattr(dtype, "tz", None):
        instants = _from_pandas(cells.dt.tz_convert(None)).dt.replace_time_zone("UTC")
        # Polars knows only the zones that have names. In any other, times are taken as the clock there showed them.
        with suppress(pl.exceptions.PolarsError):
            return instants.dt.convert_time_zone(str(zone))
        return _from_pandas(cells.dt.tz_localize(None))
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        return pl.Series(cells.to_numpy().astype(f"{dtype.kind}8[us]"))
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return pl.Series(cells.to_numpy(), nan_to_null=True)
    if dtype.kind == "f":
        return pl.Series(cells.to_numpy(np.float64, na_value=np.nan), nan_to_null=True)
    text = np.where(cells.isna(), np.array(None), cells.astype(str).to_numpy(object))
    return pl.Series(values=text.tolist(), dtype=pl.String)


def _simplified(cells: pl.Series) -> pl.Series:
    """Durations as seconds, and as text whatever a file would hold as text."""
    if cells.dtype == pl.Duration:
        return cells.dt.total_microseconds() / 1e6
    if cells.dtype == pl.Time:
        return cells.dt.to_string("%H:%M:%S%.f")
    return cells.cast(pl.String) if cells.dtype in (pl.Categorical, pl.Enum, pl.Null) else cells
