"""The input of Zaki's cSPADE: an itemset a line, as its sequence, its time, how many items it has, and the items."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from seqmine.data.building import from_codes
from seqmine.data.ragged import offsets_of, part_of, ranges
from seqmine.data.sequences import Sequences, Source
from seqmine.data.texts import joined
from seqmine.data.times import Times
from seqmine.errors import counted
from seqmine.io.capacity import fitted
from seqmine.io.numbered import Lines
from seqmine.io.options import ReadOptions
from seqmine.io.spelling import element_times, spelled, write_lines
from seqmine.io.words import Words, allow_items, as_kind


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    lines, account = Lines.of(path, content).filled(comments="#"), ["cSPADE format"]
    allow_items(options, f"{lines.name} is a cSPADE file")
    words = Words.of(lines)
    starts, sizes = words.offsets[:-1], np.diff(words.offsets) - 3
    lines.refuse(sizes < 1, 'a line needs a sequence, a time, a count and items, as in "1 10 2 a b". Complete it.')
    times, counts = words.integers(starts + 1, "a time"), words.integers(starts + 2, "the count of items")
    lines.refuse(
        counts != sizes,
        lambda row: f"the count is {counts[row]}, but the line has {counted(sizes[row], 'item')}. Correct either.",
    )
    _, firsts, owners = np.unique(words.codes[starts], return_index=True, return_inverse=True)
    owners = firsts[owners]
    order = np.lexsort((times, owners))
    if (np.diff(order) < 0).any():
        account.append("lines sorted by sequence and time")
    at = ranges(starts[order] + 3, sizes[order])
    owners, times, firsts = owners[order].repeat(sizes[order]), times[order].repeat(sizes[order]), np.sort(firsts)
    codes, alphabet = words.items(at)
    items = from_codes(
        codes,
        np.append(owners.searchsorted(firsts), len(at)),
        alphabet,
        times=Times(times),
        names=words.vocabulary[words.codes[starts[firsts]]].alias(""),
        source=Source(lines.name, tuple(account)),
    )
    fresh = np.append(True, (owners[1:] != owners[:-1]) | (times[1:] != times[:-1]))
    return as_kind(items, fresh, options.kind, lambda item: lines.place(int(part_of(words.offsets, at[item]))))


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    data = fitted(data, "cspade", notes)
    rows, times = np.arange(len(data)).repeat(data.lengths), element_times(data)
    # Lines with one time would be read as one itemset.
    if times is not None and ((np.diff(times.to_numpy()) == 0) & (np.diff(rows) == 0)).any():
        notes.append("times")
        times = None
    if times is None:
        times = pl.Series(ranges(np.ones_like(data.lengths), data.lengths))
    offsets = offsets_of(np.ones_like(rows)) if data.item_offsets is None else data.item_offsets
    fields = [data.id_column(rows), times.cast(pl.Int64), pl.Series(np.diff(offsets)), joined(spelled(data), offsets)]
    write_lines(pl.select(pl.concat_str(fields, separator=" ")).to_series(), file)
