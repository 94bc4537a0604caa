"""Polars, pandas and Arrow data frames as tables. Neither pandas nor pyarrow is imported."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from seqmine.errors import InputError, printable
from seqmine.io.options import ReadOptions
from seqmine.io.table import Table, stem_of

FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
"""What Polars raises on a damaged file."""


def stored_table(path: Path, parse: Callable[[BinaryIO], pl.DataFrame], sort: str, options: ReadOptions) -> Table:
    """A file that holds a data frame. Polars gets it open, since it would take some names for patterns or addresses."""
    name = printable(path.name)
    options.refuse("header", "sheet", "max_bytes", because=f"{name} is {sort} file")
    with path.open("rb") as file:
        try:
            return table_of(parse(file), options, path)
        except (*FAILURES, OSError):
            raise InputError(f"{name} is not {sort} file, or is damaged or incomplete. Export it again.") from None


def table_of(
    frame: Any, options: ReadOptions, path: Path | None = None, locate: Callable[[int], str] = "row {}".format
) -> Table:
    """`path` is the file that the frame came from, if any."""
    name = printable(path.name) if path else "the data"
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif not hasattr(frame, "iloc") and hasattr(frame, "__arrow_c_stream__") and not isinstance(frame, pl.DataFrame):
        cells = frame if isinstance(frame, pl.Series) else pl.Series(frame)
        frame = cells.struct.unnest() if cells.dtype == pl.Struct else cells.to_frame()
    if isinstance(frame, pl.DataFrame):
        titles, columns, headed = frame.columns, frame.get_columns(), any(frame.columns)
    elif hasattr(frame, "iloc"):
        index = frame.index
        levels = [] if _is_default(index) else [index.get_level_values(n).to_series() for n in range(index.nlevels)]
        parts = [*levels, *(cells for _, cells in frame.items())]
        titles, columns = [_title(cells.name) for cells in parts], list(map(_from_pandas, parts))
        headed = not _is_default(frame.columns)
    else:
        raise InputError(f"{name} is a data frame of an unknown kind. Convert it to one of Polars or pandas.")
    if not columns or not len(columns[0]):
        raise InputError(f"{name} holds no values.")
    return Table(
        name=name,
        stem=stem_of(path) if path else "0",
        columns=list(map(_simplified, columns)),
        titles=[title.strip() for title in titles],
        headed=headed,
        locate=locate,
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
    if dtype.kind == "O" and isinstance(next(iter(cells.dropna()), None), list | tuple | np.ndarray):
        return pl.Series(values=list(map(_listed, cells)), strict=False)
    text = np.where(cells.isna(), np.array(None), cells.astype(str).to_numpy(object))
    return pl.Series(values=text.tolist(), dtype=pl.String)


def _listed(cell: Any) -> Any:
    """A cell of lists or arrays as plain lists, and None for the NaN that pandas puts in an empty one."""
    if isinstance(cell, np.ndarray) and cell.dtype != object:
        return cell.tolist()
    if isinstance(cell, list | tuple | np.ndarray):
        return list(map(_listed, cell))
    return None if isinstance(cell, float) and np.isnan(cell) else cell


def _simplified(cells: pl.Series) -> pl.Series:
    """Durations as seconds, and as text whatever a file would hold as text."""
    if cells.dtype == pl.Duration:
        return cells.dt.total_microseconds() / 1e6
    if cells.dtype == pl.Time:
        return cells.dt.to_string("%H:%M:%S%.f")
    return cells.cast(pl.String) if cells.dtype in (pl.Categorical, pl.Enum, pl.Null) else cells
