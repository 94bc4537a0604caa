"""The UCR archive's tables: no header, and in each row a class label and then a series."""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from seqmine.data.building import from_numbers
from seqmine.data.ragged import offsets_of
from seqmine.data.sequences import Sequences, Source
from seqmine.data.texts import joined
from seqmine.errors import InputError, counted, printable, quote
from seqmine.io.capacity import fitted, refusal
from seqmine.io.cells import contents, numbers
from seqmine.io.delimited import parse_table
from seqmine.io.layouts import read_table
from seqmine.io.options import ReadOptions
from seqmine.io.spelling import attribute, spelled, write_lines
from seqmine.io.table import Table, trimmed

_NUMBER = r"^[-+\u2212]?(?:0|[1-9][0-9]*)(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]+)?$"


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    """Where only its name suggested the format, a file that does not fit is read as an ordinary table."""
    if options.input_format is None:
        table = parse_table(path, content, options)
        return _labelled_rows(table) if _fits(table) else read_table(table, options)
    reason = f"{printable(path.name)} is read in the UCR archive's format"
    options.allow_only("decimal", "input_format", "max_bytes", kind="numbers", because=reason)
    return _labelled_rows(parse_table(path, content, replace(options, header=False)))


def _fits(table: Table) -> bool:
    """Whether rows of numbers each start with a whole one, of which there are too few to be times or readings."""
    if table.headed or len(table.columns) < 3:
        return False
    first, *rest = contents(table)
    if first != "numbers" or not {"numbers", "empty"}.issuperset(rest):
        return False
    labels = np.unique(numbers(table, [0]))
    # Some sets have a single example of each class, but their series are long.
    return bool((labels % 1 == 0).all()) and len(labels) <= max(table.height // 2, len(table.columns))


def _labelled_rows(table: Table) -> Sequences:
    width = len(table.columns) - 1
    grid = numbers(table, range(1, width + 1), "C") if width else np.full((table.height, 1), np.nan)
    filled = ~np.isnan(grid)
    if (empty := np.flatnonzero(~filled.any(axis=1))).size:
        raise InputError(f"{table.name}, {table.locate(int(empty[0]))} has no values after its label. Remove it.")
    lengths = width - filled[:, ::-1].argmax(axis=1)
    account = ["UCR format", "a sequence per row", "labels from the first column", *table.account]
    account.remove("no header")
    if padded := np.count_nonzero(lengths < width):
        account.append(f"ended {counted(int(padded), 'shorter sequence')} at the last number")
    values = grid[np.arange(width) < lengths[:, None]] if padded else grid.reshape(-1)
    labels = _labels(table).to_frame("label")
    return from_numbers(values, offsets_of(lengths), attributes=labels, source=Source(table.name, tuple(account)))


def _labels(table: Table) -> pl.Series:
    """The first column as text. Editions of the archive write one class as 1 or as 1.0000000e+00."""
    labels = trimmed(table.written(0))
    if labels.str.contains(_NUMBER).all():
        labels = pl.Series(numbers(table, [0])[:, 0], nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    if labels.has_nulls():
        raise InputError(f"{table.name}, {table.locate(labels.is_null().arg_true()[0])} has no label. Fill it in.")
    return labels


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    data = fitted(data, "ucr", notes)
    gaps = np.isnan(data.values[:, 0])
    if (blank := np.logical_and.reduceat(gaps, data.offsets[:-1])).any():
        raise refusal(data, "ucr", f"the sequence {quote(data.id(int(blank.argmax())))} is all gaps, like padding")
    if gaps[data.offsets[1:] - 1].any():
        notes.append("gaps at the end of a sequence (read back as padding)")
    if (labels := attribute(data, "label")) is None:
        notes.append("the lack of labels (every class is written as 0)")
    padding = pl.Series(["\tNaN" * count for count in (data.lengths.max() - data.lengths).tolist()])
    write_lines(("0" if labels is None else labels) + "\t" + joined(spelled(data), data.offsets, "\t") + padding, file)
