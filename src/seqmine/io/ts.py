"""The .ts files of aeon and sktime: lines of @ tags, then a series a line, with ":" after each channel."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from seqmine.data.building import LARGEST, from_numbers
from seqmine.data.ragged import Floats, Integers, offsets_of, part_of, ranges
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, counted, listing, option, printable, quote
from seqmine.io.cells import is_missing
from seqmine.io.options import ReadOptions
from seqmine.io.table import evaluate, trimmed


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    name = printable(path.name)
    options.allow_only("input_format", "max_bytes", kind="numbers", because=f"{name} is a .ts file")
    file = _parsed(content, name)
    if file.says("timestamps"):
        raise InputError(
            f"{name} has @timeStamps true, and (time,value) pairs are not read. "
            "Write it again without timestamps, or as a table with a column of times."
        )
    channels, labels, account = file.rows.str.strip_suffix(":").str.split(":"), None, [".ts format"]
    if file.says("classlabel") or file.says("targetlabel"):
        labels = _labels(file, channels).to_frame("label")
        channels = channels.list.head(pl.first().list.len() - 1)
        account.append("labels from the last field")
    width = _width(file, channels.list.len().to_numpy())
    cells = channels.explode().str.split(",")
    lengths = _lengths(file, cells.list.len().to_numpy().astype(np.int64).reshape(-1, width))
    starts = offsets_of(lengths) * width
    values = _numbers(file, cells.explode(), starts)
    if width > 1:
        values = np.column_stack([values[ranges(starts[:-1] + at * lengths, lengths)] for at in range(width)])
    return from_numbers(values, offsets_of(lengths), attributes=labels, source=Source(name, tuple(account)))


@dataclass(frozen=True)
class _File:
    """The words after each tag, by its name in lower case, and the rows below @data with their line numbers."""

    name: str
    tags: dict[str, list[str]]
    rows: pl.Series
    lines: pl.Series

    def says(self, tag: str, word: str = "true") -> bool:
        return "".join(self.tags.get(tag, [])[:1]).lower() == word

    def count(self, tag: str) -> int:
        """A declared count, or 0 for none. sktime writes an unknown length as -1."""
        word = "".join(self.tags.get(tag, [])[:1])
        return int(word) if word.isdecimal() and len(word) < 19 else 0

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {self.lines[row]}: {message}")


def _parsed(content: bytes, name: str) -> _File:
    text = pl.col("line")
    filled = pl.scan_lines(content, name="line").with_row_index(offset=1).with_columns(text.str.strip_chars())
    lines, rows = filled.filter(text.str.contains("^[^#%]")).collect()
    tags: dict[str, list[str]] = {}
    for at, row in enumerate(rows):
        if not row.startswith("@"):
            raise InputError(
                f"{name}, line {lines[at]}: {quote(row, 30)} comes before @data, but is no @ tag or # comment. "
                f"Put @data above the first series, or name another format with {option('input_format')}."
            )
        tag, *words = row.split()
        tags[tag[1:].lower().replace("_", "")] = words
        if "data" in tags and at + 1 < len(rows):
            return _File(name, tags, rows[at + 1 :], lines[at + 1 :])
    raise InputError(f"{name} has no series below a line @data. Check that the file is complete.")


def _labels(file: _File, fields: pl.Series) -> pl.Series:
    labels = trimmed(fields.list.last())
    if (row := _first((fields.list.len() < 2) | labels.is_null())) is not None:
        raise file.error(row, 'the header promises a label, but there is none. Add it after a ":".')
    classes = file.tags.get("classlabel", [])[1:]
    # Spaces separate the declared classes, so a label of several words is checked word by word.
    known = {word.lower() for word in classes}
    for label in labels.unique(maintain_order=True) if classes else ():
        if not known.issuperset(label.lower().split()):
            message = f"the label {quote(label)} is not among those of @classLabel, {listing(classes)}. Correct either."
            raise file.error(labels.index_of(label) or 0, message)
    return labels


def _width(file: _File, counts: Integers) -> int:
    declared = file.count("dimensions") or file.count("dimension") or int(file.says("univariate"))
    width = declared or int(counts[0])
    if (row := _first(counts != width)) is not None:
        raise file.error(
            row,
            f"the series has {counted(int(counts[row]), 'channel')}, but "
            f"{'the header declares' if declared else 'the first has'} {width}. "
            "Correct it, or @dimensions, @univariate or @classLabel.",
        )
    return width


def _lengths(file: _File, sizes: Integers) -> Integers:
    """The length of each series, from those of its channels."""
    lengths = sizes[:, 0]
    if (row := _first((sizes != lengths[:, None]).any(axis=1))) is not None:
        low, high = sizes[row].min(), sizes[row].max()
        raise file.error(row, f'the channels have {low:,} to {high:,} values. Fill the shorter ones out with "?".')
    declared = 0 if file.says("equallength", "false") else file.count("serieslength")
    length = declared or int(lengths[0])
    if (declared or file.says("equallength")) and (row := _first(lengths != length)) is not None:
        raise file.error(
            row,
            f"the series has {counted(int(lengths[row]), 'value')}, but "
            f"{'@seriesLength is' if declared else 'the first has'} {length:,}. Correct it, or set @equalLength false.",
        )
    return lengths


def _numbers(file: _File, cells: pl.Series, starts: Integers) -> Floats:
    values: Floats = evaluate(cells, pl.first().str.strip_chars().cast(pl.Float64, strict=False)).to_numpy()
    odd = np.flatnonzero(~(np.abs(values) <= LARGEST))
    if (bad := odd[~is_missing(cells.gather(odd)).to_numpy()]).size:
        cause = "a number" if np.isnan(values[bad[0]]) else f"within the limit of {LARGEST:g}"
        message = f'{quote(cells[int(bad[0])].strip())} is not {cause}. Correct it, or write "?" for a gap.'
        raise file.error(int(part_of(starts, bad[0])), message)
    return values


def _first(wrong: ArrayLike) -> int | None:
    return next(map(int, np.flatnonzero(wrong)), None)
