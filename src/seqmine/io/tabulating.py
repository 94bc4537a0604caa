"""Sequences as a table, in any layout, with its columns named so that `read` takes it back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqmine.data.ragged import positions_in
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, listing, option
from seqmine.io.cells import content_of
from seqmine.io.headings import MAYBE_TIME, is_key
from seqmine.io.options import Layout
from seqmine.io.table import distinct

_FEW = 50
# A spreadsheet has 16,384 columns.
_WIDEST = 16_000


def as_table(data: Sequences, layout: Layout | None, notes: list[str]) -> pl.DataFrame:
    """The data in `layout`, or else in the one that suits it. `notes` gains a phrase on each thing that is not kept.

    >>> as_table(sm.read({"a": "GA", "b": "T"}), None, []).rows()
    [('a', 'G'), ('a', 'A'), ('b', 'T')]
    """
    layout = layout or _natural(data)
    if obstacle := _obstacle(data, layout):
        raise InputError(
            f"{data.source.name} does not fit {option('layout', layout)}: {obstacle}. Pass {option('layout', 'long')}."
        )
    columns = {"long": _long, "rows": _rows, "columns": _columns, "channels": _channels}[layout](data, notes)
    titles = [cells.name for cells in columns]
    names = distinct(titles)
    if renamed := [name for name, title in zip(names, titles, strict=True) if name != title]:
        notes.append(f"repeated column names numbered as {listing(renamed)}")
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _natural(data: Sequences) -> Layout:
    if data.width > 1 and len(data) == 1 and data.attributes is None:
        return "channels"
    if data.kind != "numbers" or data.channels or _obstacle(data, "columns"):
        return "long"
    narrow = 1 < data.lengths[0] <= _WIDEST and not _obstacle(data, "rows")
    # A header of numbers, or of names such as "id", would be taken for something else.
    if (len(data) <= _FEW or not narrow) and data.attributes is None and all(map(_is_plain, data.ids)):
        return "columns"
    return "rows" if narrow and len(data) > 1 else "long"


def _is_plain(title: str) -> bool:
    return content_of(title) == "text" and not is_key(title, []) and not MAYBE_TIME.fullmatch(title)


def _obstacle(data: Sequences, layout: Layout) -> str | None:
    """Why the data cannot have this layout."""
    if layout == "long":
        return None
    if layout == "channels":
        return None if (len(data), data.kind) == (1, "numbers") else "that holds one series of numbers"
    if data.kind == "itemsets" or data.width > 1:
        return "a cell holds one number or symbol"
    if data.kind == "numbers" and data.common_length is None:
        return "the series differ in length, and an empty cell would be a gap"
    if data.times is None:
        return None
    axis = data.times.values[_longest(data)]
    if not data.times.shared and (data.times.values != axis[positions_in(data.lengths)]).any():
        return "the sequences have different times"
    return "a time is repeated" if layout == "rows" and (axis[1:] == axis[:-1]).any() else None


def _long(data: Sequences, notes: list[str]) -> list[pl.Series]:
    events = data.untied()
    sizes = None if events.item_offsets is None else np.diff(events.item_offsets)
    elements = np.arange(events.offsets[-1]).repeat(1 if sizes is None else sizes)
    rows = np.arange(len(data)).repeat(events.lengths)[elements]
    positions = elements - events.offsets[rows]
    columns = [data.id_column(np.arange(len(data)))[rows].alias("id")]
    if events.times is not None:
        columns.append(events.time_column(rows, positions).alias("time"))
        times = columns[-1].to_physical().to_numpy()
        merged = ((times[1:] == times[:-1]) & (positions[1:] > positions[:-1]) & (rows[1:] == rows[:-1])).any()
        if merged and data.kind == "symbols":
            notes.append(f"events share times, so read it with {option('ties', 'order')}")
        elif merged and sizes is not None:
            notes.append("itemsets at one time merged")
        elif data.kind == "itemsets" and len(rows) == data.offsets[-1]:
            notes.append(f"every itemset has one item, so read it with {option('kind', 'itemsets')}")
    elif sizes is not None:
        columns.append(pl.Series("itemset", positions))
    if len(rows) == len(data) > 1 and data.common_length == 1:
        notes.append(f"no id is repeated, so read it with {option('layout', 'long')} and {option('id', 'id')}")
    for noun, counts in (("empty sequence", events.lengths), ("empty itemset", sizes)):
        if counts is not None and not counts.all():
            notes.append(f"left out {counted(int((counts == 0).sum()), noun)}")
    if data.width > 1:
        steady = np.fmin.reduceat(data.values, data.offsets[:-1]) == np.fmax.reduceat(data.values, data.offsets[:-1])
        if steady.all(axis=0).any():
            notes.append(f"a channel is constant in each sequence, so read it with {option('columns')}")
    columns += _values(data) if data.alphabet is None else [_cells(data, events.values).alias("item")]
    return columns + [facts[rows] for facts in _attributes(data)]


def _rows(data: Sequences, notes: list[str]) -> list[pl.Series]:
    cells, length = _padded(data), int(data.lengths.max())
    titles = [f"{'value' if data.alphabet is None else 'item'}_{at}" for at in range(length)]
    for times in _axis(data):
        titles = times.cast(pl.String).to_list()
        _note_kind(data, "rows", notes)
    starts = np.arange(len(data)) * length
    values = [cells[starts + at].alias(title) for at, title in enumerate(titles)]
    return [data.id_column(np.arange(len(data))).alias("id"), *_attributes(data), *values]


def _columns(data: Sequences, notes: list[str]) -> list[pl.Series]:
    _note_attributes(data, notes)
    _note_kind(data, "columns", notes)
    cells, length = _padded(data), int(data.lengths.max())
    return _on_axis(data, [cells.slice(row * length, length).alias(id) for row, id in enumerate(data.ids)])


def _channels(data: Sequences, notes: list[str]) -> list[pl.Series]:
    _note_attributes(data, notes)
    notes.append(f"the id is the file's name; read it with {option('layout', 'channels')}")
    return _on_axis(data, _values(data))


def _on_axis(data: Sequences, columns: list[pl.Series]) -> list[pl.Series]:
    """The columns after their times. Without times a gap is NaN, since a row of empty cells is read as no row."""
    if data.times is None and data.alphabet is None:
        return [cells.fill_null(np.nan) for cells in columns]
    return [*_axis(data), *columns]


def _note_attributes(data: Sequences, notes: list[str]) -> None:
    if data.attributes is not None:
        notes.append(f"left out the attributes {listing(data.attributes.columns)}")


def _note_kind(data: Sequences, layout: Layout, notes: list[str]) -> None:
    if data.alphabet is not None:
        notes.append(f"read it with {option('layout', layout)} and {option('kind', 'symbols')}")


def _attributes(data: Sequences) -> Sequence[pl.Series]:
    return [] if data.attributes is None else data.attributes.get_columns()


def _values(data: Sequences) -> list[pl.Series]:
    """A column for each channel."""
    names = data.channels or (["value"] if data.width == 1 else [f"channel_{at}" for at in range(data.width)])
    return [_cells(data, data.values[:, at]).alias(name) for at, name in enumerate(names)]


def _cells(data: Sequences, values: NDArray[Any]) -> pl.Series:
    if data.alphabet is None:
        return pl.Series(values.reshape(-1), nan_to_null=True)
    return data.alphabet.column()[values.astype(np.int64)]


def _padded(data: Sequences) -> pl.Series:
    """The sequences end to end, each filled out with nulls to the length of the longest."""
    cells = _cells(data, data.values)
    if data.common_length is not None:
        return cells
    held = (np.arange(data.lengths.max()) < data.lengths[:, None]).reshape(-1)
    return cells.extend_constant(None, 1)[np.where(held, held.cumsum() - 1, len(cells))]


def _axis(data: Sequences) -> list[pl.Series]:
    """The column of times that all the sequences lie on, if they have times."""
    return [] if data.times is None else [data.times.column(_longest(data)).alias("time")]


def _longest(data: Sequences) -> slice:
    """Where the times of the longest sequence are."""
    row = int(data.lengths.argmax())
    return slice(data.lengths[row]) if data.times and data.times.shared else slice(*data.offsets[row : row + 2])
