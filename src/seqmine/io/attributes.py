"""The columns that describe a sequence as a whole: its label, and any other facts."""

from dataclasses import replace

import polars as pl

from seqmine.errors import InputError
from seqmine.io.cells import is_missing, numbers
from seqmine.io.table import Table, distinct, spelled, trimmed

_CODE = r"^\+|^-?0[0-9]|^-0$|^[0-9]+[eE][0-9]+$"


def attributes_of(table: Table, label: list[int], others: list[int]) -> pl.DataFrame | None:
    """From a table with a row for each sequence."""
    names = ["label"] * len(label) + [table.names[column] for column in others]
    columns = [trimmed(spelled(table.written(column))) for column in label]
    columns += [_fact(table, column) for column in others]
    table.note("labels from", label)
    table.note("attributes from", others)
    return pl.DataFrame(dict(zip(distinct(names), columns, strict=True))) if names else None


def as_written(table: Table, column: int) -> pl.Series:
    """A column as the source has it, in which 1.10 is not 1.1, with null for what was parsed as a gap."""
    cells = table.columns[column]
    if not cells.dtype.is_float():
        return cells
    return pl.select(pl.when(cells.is_not_nan()).then(table.written(column))).to_series()


def _fact(table: Table, column: int) -> pl.Series:
    """A column as numbers if that loses nothing, as it would of 007, +49, 1.10 or twenty digits."""
    if (cells := as_written(table, column)).dtype != pl.String:
        return cells
    cells = trimmed(cells)
    text = cells.set(is_missing(cells), None)
    if text.str.contains(_CODE).any():
        return cells
    if text.str.contains("^-?[0-9]+$").all():
        whole = text.cast(pl.Int64, strict=False)
        return whole if whole.count() == text.count() else cells
    try:
        # Nobody sees the message, so it need not find its line.
        alone = replace(table, columns=[text], titles=[""], locate=str)
        values = pl.Series(numbers(alone, [0])[:, 0], nan_to_null=True)
    except InputError:
        return cells
    # In 1,000 the mark groups the digits, so its zeros are not those of a fraction.
    digits = text.str.replace_all("[^0-9]", "").cast(pl.Float64, strict=False)
    grouped = (digits == values.abs()) & ~text.str.contains("^-?0.")
    padded = text.str.contains("[.,][0-9]+0$") & ~grouped
    rounded = _significant(text) != _significant(values.cast(pl.String))
    if (padded | rounded).any() or values.n_unique() < text.n_unique():
        return cells
    return values.cast(pl.Int64) if (grouped & (digits < 2**53)).all() else values


def _significant(text: pl.Series) -> pl.Series:
    return text.str.replace_all("[eE].*|[^0-9]", "").str.strip_chars("0")
