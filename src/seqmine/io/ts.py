"""The .ts files of aeon and sktime: lines of @ tags, then a series a line, with ":" after each channel."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from seqmine.data.building import from_numbers
from seqmine.data.ragged import Integers, offsets_of, ranges
from seqmine.data.sequences import Sequences, Source
from seqmine.data.texts import joined
from seqmine.errors import InputError, counted, listing, option, printable, quote
from seqmine.io.capacity import fitted
from seqmine.io.numbered import LINE, Lines
from seqmine.io.options import ReadOptions
from seqmine.io.spelling import attribute, spelled, write_lines
from seqmine.io.table import trimmed


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    name = printable(path.name)
    options.allow_only("input_format", "max_bytes", kind="numbers", because=f"{name} is a .ts file")
    file = _parsed(Lines.of(path, content).where(LINE.str.contains("^[^#%]")))
    if file.says("timestamps"):
        raise InputError(
            f"{name} has @timeStamps true, and (time,value) pairs are not read. "
            "Write it again without timestamps, or as a table with a column of times."
        )
    channels, labels, account = file.rows.text.str.strip_suffix(":").str.split(":"), None, [".ts format"]
    if file.says("classlabel") or file.says("targetlabel"):
        labels = _labels(file, channels).to_frame("label")
        channels = channels.list.head(pl.first().list.len() - 1)
        account.append("labels from the last field")
    width = _width(file, channels.list.len().to_numpy())
    cells = channels.explode().str.split(",")
    lengths = _lengths(file, cells.list.len().to_numpy().astype(np.int64).reshape(-1, width))
    starts = offsets_of(lengths) * width
    values = file.rows.floats(cells.explode(), starts)
    if width > 1:
        values = np.column_stack([values[ranges(starts[:-1] + at * lengths, lengths)] for at in range(width)])
    return from_numbers(values, offsets_of(lengths), attributes=labels, source=Source(name, tuple(account)))


@dataclass(frozen=True)
class _File:
    """The words after each tag, by its name in lower case, and the rows below @data."""

    tags: dict[str, list[str]]
    rows: Lines

    def says(self, tag: str, word: str = "true") -> bool:
        return "".join(self.tags.get(tag, [])[:1]).lower() == word

    def count(self, tag: str) -> int:
        """A declared count, or 0 for none. sktime writes an unknown length as -1."""
        word = "".join(self.tags.get(tag, [])[:1])
        return int(word) if word.isdecimal() and len(word) < 19 else 0


def _parsed(lines: Lines) -> _File:
    tags: dict[str, list[str]] = {}
    for at, row in enumerate(lines.text):
        if not row.startswith("@"):
            raise lines.error(
                at,
                f"{quote(row, 30)} comes before @data, but is no @ tag or # comment. "
                f"Put @data above the first series, or name another format with {option('input_format')}.",
            )
        tag, *words = row.split()
        tags[tag[1:].lower().replace("_", "")] = words
        if "data" in tags and at + 1 < len(lines):
            return _File(tags, lines[at + 1 :])
    raise InputError(f"{lines.name} has no series below a line @data. Check that the file is complete.")


def _labels(file: _File, fields: pl.Series) -> pl.Series:
    labels = trimmed(fields.list.last())
    file.rows.refuse(
        (fields.list.len() < 2) | labels.is_null(),
        'the header promises a label, but there is none. Add it after a ":".',
    )
    classes = file.tags.get("classlabel", [])[1:]
    # Spaces separate the declared classes, so a label of several words is checked word by word.
    known = {word.lower() for word in classes}
    for label in labels.unique(maintain_order=True) if classes else ():
        if not known.issuperset(label.lower().split()):
            message = f"the label {quote(label)} is not among those of @classLabel, {listing(classes)}. Correct either."
            raise file.rows.error(labels.index_of(label) or 0, message)
    return labels


def _width(file: _File, counts: Integers) -> int:
    declared = file.count("dimensions") or file.count("dimension") or int(file.says("univariate"))
    width = declared or int(counts[0])
    file.rows.refuse(
        counts != width,
        lambda row: (
            f"the series has {counted(int(counts[row]), 'channel')}, but "
            f"{'the header declares' if declared else 'the first has'} {width}. "
            "Correct it, or @dimensions, @univariate or @classLabel."
        ),
    )
    return width


def _lengths(file: _File, sizes: Integers) -> Integers:
    """The length of each series, from those of its channels."""
    lengths, longest = sizes.min(axis=1), sizes.max(axis=1)
    file.rows.refuse(
        lengths != longest,
        lambda row: (
            f'the channels have {lengths[row]:,} to {longest[row]:,} values. Fill the shorter ones out with "?".'
        ),
    )
    declared = 0 if file.says("equallength", "false") else file.count("serieslength")
    length = declared or int(lengths[0])
    if declared or file.says("equallength"):
        file.rows.refuse(
            lengths != length,
            lambda row: (
                f"the series has {counted(int(lengths[row]), 'value')}, but "
                f"{'@seriesLength is' if declared else 'the first has'} {length:,}. "
                "Correct it, or set @equalLength false."
            ),
        )
    return lengths


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    data = fitted(data, "ts", notes)
    labels = attribute(data, "label")
    tags = {
        "problemName": re.sub(r"\W+", "_", Path(data.source.name).stem) or "data",
        "timeStamps": "false",
        "missing": "true" if data.missing else "false",
        "univariate": "true" if data.width == 1 else "false",
        "dimensions": data.width if data.width > 1 else None,
        "equalLength": "true" if data.common_length else "false",
        "seriesLength": data.common_length,
        "classLabel": "false" if labels is None else " ".join(["true", *labels.unique().sort()]),
    }
    file.write("".join(f"@{tag} {value}\n" for tag, value in tags.items() if value).encode() + b"@data\n")
    fields = [joined(spelled(data, channel, gap="?"), data.offsets, ",") for channel in range(data.width)]
    fields += [] if labels is None else [labels]
    write_lines(pl.select(pl.concat_str(fields, separator=":")).to_series(), file)
