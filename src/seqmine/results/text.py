"""A table as aligned text."""

import re
from datetime import datetime
from itertools import zip_longest
from textwrap import wrap
from typing import Any

import numpy as np
import polars as pl
from rich.cells import cell_len

from seqmine.data.columns import PATTERN, readable
from seqmine.errors import counted, printable


def as_text(table: pl.DataFrame, most: int, width: int = 120, hint: str = "") -> str:
    """The first `most` rows and the columns that fit in `width`, then a line on anything not shown."""
    shown = table.head(most)[:, : width // 3]
    columns = [[printable(column.name), *cells_of(column, brief=PATTERN in shown.dtypes)] for column in shown]
    sizes = [max(map(cell_len, cells)) for cells in columns]
    # Patterns and lists give way to the other columns, and go on in the next line.
    wrapped = [at for at, dtype in enumerate(shown.dtypes) if dtype == pl.List]
    narrowest = max(width * 2 // (4 + len(wrapped) ** 2), 16)
    while sum(sizes) + 2 * len(sizes) - 2 > width and max((sizes[at] for at in wrapped), default=0) > narrowest:
        sizes[max(wrapped, key=sizes.__getitem__)] -= 1
    del columns[max(int((np.cumsum(np.add(sizes, 2)) - 2 <= width).sum()), 1) :]
    lines = []
    for row in zip(*columns, strict=True):
        parts = [_wrapped(cell, sizes[at]) if at in wrapped else [cell] for at, cell in enumerate(row)]
        for line in zip_longest(*parts, fillvalue=""):
            lines.append("  ".join(map(_padded, line, sizes, shown.dtypes)).rstrip())
    hidden = {"more row": len(table) - most, "more column": table.width - len(columns)}
    if unseen := [counted(count, noun) for noun, count in hidden.items() if count > 0]:
        lines.append(f"… and {' and '.join(unseen)}. {hint}".strip())
    return "\n".join(lines)


def _wrapped(pattern: str, size: int) -> list[str]:
    lines: list[str] = []
    for part in re.split(r"(?= -> )|(?<=,)(?= )", pattern):
        if lines and cell_len(lines[-1] + part) <= size:
            lines[-1] += part
        else:
            lines += wrap(" " * bool(lines) + part, size, subsequent_indent="     ", break_on_hyphens=False) or [""]
    return lines


def _padded(cell: str, size: int, dtype: pl.DataType) -> str:
    padding = " " * (size - cell_len(cell))
    return padding + cell if dtype.is_numeric() else cell + padding


def first_lines(text: str | None, most: int, hint: str = "") -> str:
    lines = (text or "").split("\n")
    rest = [f"… and {counted(len(lines) - most, 'more line')}. {hint}".strip()] * (len(lines) > most)
    return "\n".join(lines[:most] + rest)


def cells_of(column: pl.Series, *, brief: bool = False) -> list[str]:
    """Shares and ratios beside patterns are `brief`, since their counts carry the precision."""
    values = readable(column, rounded=True).to_list()
    if column.dtype.is_float():
        return _numbers(values, brief)
    if column.dtype == pl.List(pl.Float64):
        values = [value and ", ".join("?" if part is None else f"{part:.6g}" for part in value) for value in values]
        return [value or "" for value in values]
    if isinstance(column.dtype, pl.Datetime):
        fine = any(value and value.microsecond for value in values)
        spec = "microseconds" if any(value and value.microsecond % 1000 for value in values) else "milliseconds"
        values = [value and datetime.isoformat(value, " ", spec if fine else "seconds") for value in values]
    return ["" if value is None else printable(str(value)) for value in values]


def _numbers(values: list[Any], brief: bool) -> list[str]:
    """The same decimals all down a column, unless its numbers are too large or small for that."""
    sizes = [abs(value) for value in values if value and np.isfinite(value)]
    if all(size.is_integer() and size < 1e15 for size in sizes):
        form = ".0f"
    elif brief:
        form = ".2e" if min(sizes) < 1e-4 else ".3f" if min(sizes) >= 0.01 else ".5f"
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
