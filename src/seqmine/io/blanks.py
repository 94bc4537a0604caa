"""The empty cells and rows of a text or a sheet."""

from collections.abc import Callable

import numpy as np
import polars as pl

from seqmine.data.ragged import Integers
from seqmine.errors import counted
from seqmine.io.table import evaluate


def without_blank_rows(
    frame: pl.DataFrame, account: list[str], noun: str, written: Callable[[], pl.DataFrame] | None = None
) -> tuple[pl.DataFrame, Integers | slice]:
    """The rows that hold anything, and where they were. In a single column, a blank between values is a gap.

    `written` gives the same cells as text, where some that were filled have become null.
    """
    columns = frame.get_columns()
    fullest = min(columns, key=lambda cells: (cells.null_count(), cells.dtype == pl.String))
    blank = (~filled(fullest)).arg_true().to_numpy()
    if blank.size:
        blank = _blank_among(frame, blank)
    if blank.size and written:
        blank = _blank_among(written(), blank)
    if blank.size in (0, frame.height):
        return frame, slice(None)
    kept = np.delete(np.arange(frame.height), blank)
    end = int(kept[-1]) + 1
    if between := end - kept.size:
        took = "took {} as missing" if len(columns) == 1 else "skipped {}"
        account.append(took.format(counted(between, f"blank {noun}")))
    return (frame[kept], kept) if between and len(columns) > 1 else (frame[:end], slice(end))


def _blank_among(frame: pl.DataFrame, rows: Integers) -> Integers:
    cells = pl.concat(frame[rows].cast(pl.String).get_columns())
    return rows[np.flatnonzero(~filled(cells).to_numpy().reshape(frame.width, -1).any(axis=0))]


def filled(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells.is_not_null()
    return evaluate(cells, (pl.first().str.strip_chars_start().str.len_bytes() > 0).fill_null(False))
