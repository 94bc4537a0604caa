"""The columns that describe a sequence as a whole: its label, and any other facts."""

from contextlib import suppress
from dataclasses import replace

import polars as pl

from seqmine.errors import InputError
from seqmine.io.cells import numbers
from seqmine.io.table import Table, distinct


def attributes_of(table: Table, label: list[int], others: list[int]) -> pl.DataFrame | None:
    """From a table with a row for each sequence."""
    names = ["label"] * len(label) + [table.names[column] for column in others]
    columns = [table.text(column) for column in label] + [_fact(table, column) for column in others]
    table.note("labels from", label)
    table.note("attributes from", others)
    return pl.DataFrame(dict(zip(distinct(names), columns, strict=True))) if names else None


def _fact(table: Table, column: int) -> pl.Series:
    """A column as numbers if it is all numbers, and not codes such as 007."""
    if (cells := table.columns[column]).dtype != pl.String:
        return cells
    cells = table.text(column)
    if not cells.str.contains("^0[0-9]").any():
        with suppress(InputError):
            # Nobody sees the message, so it need not find its line.
            return pl.Series(numbers(replace(table, locate=str), [column])[:, 0], nan_to_null=True)
    return cells
