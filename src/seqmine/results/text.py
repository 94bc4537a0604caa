"""A table as aligned text."""

from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from rich.cells import cell_len

from seqmine.data.columns import readable
from seqmine.errors import counted, printable


def as_text(table: pl.DataFrame, most: int, width: int = 120, hint: str = "") -> str:
    """The first `most` rows and the columns that fit in `width`, then a line on anything not shown."""
    columns: list[list[str]] = []
    for column in table.head(most)[:, : width // 3].iter_columns():
        cells = [printable(column.name), *cells_of(column)]
        size = max(map(cell_len, cells))
        if columns and (width := width - cell_len(columns[-1][0]) - 2) < size:
            break
        padding = [" " * (size - cell_len(cell)) for cell in cells]
        right = column.dtype.is_numeric()
        columns.append([pad + cell if right else cell + pad for cell, pad in zip(cells, padding, strict=True)])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    hidden = {"more row": len(table) - most, "more column": table.width - len(columns)}
    if unseen := [counted(count, noun) for noun, count in hidden.items() if count > 0]:
        lines.append(f"… and {' and '.join(unseen)}. {hint}".strip())
    return "\n".join(lines)


def first_lines(text: str | None, most: int, hint: str = "") -> str:
    lines = (text or "").split("\n")
    rest = [f"… and {counted(len(lines) - most, 'more line')}. {hint}".strip()] * (len(lines) > most)
    return "\n".join(lines[:most] + rest)


def cells_of(column: pl.Series) -> list[str]:
    values = readable(column, rounded=True).to_list()
    if column.dtype.is_float():
        return _numbers(values)
    if isinstance(column.dtype, pl.Datetime):
        fine = any(value and value.microsecond for value in values)
        spec = "microseconds" if any(value and value.microsecond % 1000 for value in values) else "milliseconds"
        values = [value and datetime.isoformat(value, " ", spec if fine else "seconds") for value in values]
    return ["" if value is None else printable(str(value)) for value in values]


def _numbers(values: list[Any]) -> list[str]:
    """The same decimals all down a column, unless its numbers are too large or small for that."""
    sizes = [abs(value) for value in values if value and np.isfinite(value)]
    if all(size.is_integer() and size < 1e15 for size in sizes):
        form = ".0f"
    else:
        form = (
            ".6g"
            if max(sizes) >= 1e12 or min(sizes) < 1e-4
            else ".6f"
            if max(sizes) < 1e3
            else ".2f"
            if min(sizes) >= 1
            else ".4f"
        )
    return ["" if value is None or value != value else format(value, form) for value in values]
