"""`Sequences`: an immutable ragged collection of measurements, symbols or itemsets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Integers, offsets_of, part_of, parts_at, ranges
from seqmine.data.times import Times
from seqmine.errors import InputError, counted, printable, quote, suggestion

if TYPE_CHECKING:
    import polars as pl

UNTIED = "tied events in the order of the file"
Kind = Literal["numbers", "symbols", "itemsets"]


@dataclass(frozen=True)
class Source:
    """Where a collection came from.

    Attributes:
        name: What messages call it: a file's name, or "the data".
        account: How it was read, as phrases such as "a series per column" and 'times from "Date"'.
        options: The options of `read` that were given for it.
    """

    name: str = "the data"
    account: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Tied:
    """The events behind itemsets that came from tied times. Element `e` has `offsets[e]` to `offsets[e + 1]`."""

    codes: NDArray[Any]
    offsets: Integers


@dataclass(frozen=True, eq=False, repr=False)
class Sequences:
    """Sequences of one kind, stored flat. Make one with `seqmine.read`.

    Indexing by id or by row gives one sequence: an array of numbers, a list of symbols or a list of itemsets.

    >>> prices = sm.read({"up": [1, 2, 3], "down": [3, 1]})
    >>> prices.kind, prices.ids, prices.lengths.tolist(), prices["down"].tolist()
    ('numbers', ('up', 'down'), [3, 2], [3.0, 1.0])

    Attributes:
        values: Numbers as a float array of elements by channels, with NaN for a gap; otherwise codes in `alphabet`.
        offsets: Sequence `i` is the elements from `offsets[i]` to `offsets[i + 1]`.
        item_offsets: For itemsets, element `e` is the codes from `item_offsets[e]` to `item_offsets[e + 1]`, rising.
        alphabet: The symbols or items. Numbers have none.
        channels: The names of the channels, if they have any.
        times: When each element happened, if that is known.
        names: The ids, as text. Without them a sequence's id is its row number.
        attributes: A row of facts about each sequence, such as its `label`.
        missing: How many values are gaps.
        source: Where the collection came from.
        tied: If the itemsets were made from events at equal times, those events in the order of the file.
    """

    values: NDArray[Any]
    offsets: Integers
    item_offsets: Integers | None = None
    alphabet: Alphabet | None = None
    channels: tuple[str, ...] = ()
    times: Times | None = None
    names: pl.Series | None = None
    attributes: pl.DataFrame | None = None
    missing: int = 0
    source: Source = Source()
    tied: Tied | None = None

    def __post_init__(self) -> None:
        for name in ("values", "offsets", "item_offsets"):
            if (array := getattr(self, name)) is not None:
                object.__setattr__(self, name, frozen(array))

    @property
    def kind(self) -> Kind:
        return "numbers" if self.alphabet is None else "symbols" if self.item_offsets is None else "itemsets"

    @property
    def width(self) -> int:
        """The number of channels."""
        return self.values.shape[1] if self.alphabet is None else 1

    @cached_property
    def lengths(self) -> Integers:
        return frozen(self.offsets[1:] - self.offsets[:-1])

    @cached_property
    def common_length(self) -> int | None:
        """The length of every sequence, or None if they differ."""
        first = int(self.offsets[1])
        return first if len(self) == 1 or (self.lengths == first).all() else None

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(map(str, range(len(self))) if self.names is None else self.names.to_list())

    def id(self, row: int) -> str:
        return str(row) if self.names is None else str(self.names[int(row)])

    def id_column(self, rows: Integers) -> pl.Series:
        """The ids of `rows`, for a table."""
        import polars as pl

        # Polars casts through its query engine, which costs more than a few strings do.
        if len(rows) <= 100 and self.names is None:
            return pl.Series(values=list(map(str, rows.tolist())), dtype=pl.String)
        return pl.Series(rows).cast(pl.String) if self.names is None else self.names[rows]

    def row(self, id: object) -> int:
        """The row of the sequence with this id."""
        text = str(id)
        if self.names is None:
            if text.isdecimal() and len(text) < 20 and text == str(int(text)) and int(text) < len(self):
                return int(text)
            remedy = f"Its ids are the row numbers, 0 to {len(self) - 1}."
        elif (row := self.names.index_of(text)) is not None:
            return row
        else:
            remedy = suggestion(text, self.ids)
        raise InputError(f"{self.source.name} has no sequence with the id {quote(text)}. {remedy}")

    def rows(self, ids: Sequence[object]) -> Integers:
        """The rows of the sequences with these ids."""
        known = {} if len(ids) < 10 else {id: row for row, id in enumerate(self.ids)}
        return np.array([known[id] if id in known else self.row(id) for id in map(str, ids)], np.int64)

    def time_column(self, rows: Integers, positions: Integers) -> pl.Series:
        """The time of one position in each of `rows`."""
        assert self.times is not None
        return self.times.column(positions if self.times.shared else self.offsets[rows] + positions)

    def times_of(self, row: int) -> Times | None:
        """The time axis of one sequence."""
        if self.times is None or self.times.shared:
            return self.times
        return Times(self.times.values[self.offsets[row] : self.offsets[row + 1]], True, self.times.zone)

    def place(self, element: int) -> str:
        """Name a flat position for a message."""
        row = int(part_of(self.offsets, element))
        return f"{self.source.name}, sequence {quote(self.id(row))}, position {element - self.offsets[row]}"

    def take(self, rows: ArrayLike) -> Sequences:
        """A copy of the sequences at `rows`, in that order, with their ids."""
        chosen = np.asarray(rows, np.int64)
        return self.cut(chosen, np.zeros_like(chosen), self.offsets[chosen + 1] - self.offsets[chosen])

    def cut(self, rows: Integers, starts: Integers, ends: Integers) -> Sequences:
        """A copy of one stretch from each of `rows`."""
        part = self.gathered(ranges(self.offsets[rows] + starts, ends - starts), offsets_of(ends - starts))
        attributes = None if self.attributes is None else self.attributes[rows]
        return replace(part, names=self.id_column(rows), attributes=attributes)

    def gathered(self, elements: Integers, offsets: Integers) -> Sequences:
        """A copy of some elements, divided at new offsets. If that changes the sequences, their names must follow."""
        values, item_offsets, times, tied = self.values, self.item_offsets, self.times, self.tied
        if item_offsets is None:
            values = values[elements]
        else:
            values, item_offsets = parts_at(values, item_offsets, elements)
        if times is not None:
            times = Times(times.values[elements % len(times.values) if times.shared else elements], zone=times.zone)
        tied = tied and Tied(*parts_at(tied.codes, tied.offsets, elements))
        missing = int(np.isnan(values).sum()) if self.missing else 0
        return replace(
            self, values=values, offsets=offsets, item_offsets=item_offsets, times=times, tied=tied, missing=missing
        )

    def with_numbers(self, values: NDArray[Any], **changes: Any) -> Sequences:
        """These sequences with other numbers, and any other changes that those need."""
        return replace(self, values=np.ascontiguousarray(values), missing=int(np.isnan(values).sum()), **changes)

    def flat_times(self) -> Times:
        """The time of every element."""
        assert self.times is not None
        copies = len(self) if self.times.shared else 1
        return Times(self.times.values if copies == 1 else np.tile(self.times.values, copies), zone=self.times.zone)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: int | str) -> Any:
        row = self.row(key) if isinstance(key, str) else range(len(self))[key]
        return self.stretch(*self.offsets[row : row + 2])

    def stretch(self, start: int, end: int) -> Any:
        """The elements between two flat positions, as indexing gives them."""
        if self.alphabet is None:
            return self.values[start:end, 0] if self.width == 1 else self.values[start:end]
        if self.item_offsets is None:
            return self.alphabet.decode(self.values[start:end])
        return [self.alphabet.decode(self.values[a:b]) for a, b in pairwise(self.item_offsets[start : end + 1])]

    def untied(self) -> Sequences:
        """If the itemsets came from tied times, the single events in the order of the file. Otherwise the same."""
        if self.tied is None:
            return self
        times = self.times and replace(self.times, values=self.times.values.repeat(np.diff(self.tied.offsets)))
        offsets = self.tied.offsets[self.offsets]
        source = replace(self.source, account=(*self.source.account, UNTIED))
        return replace(
            self, values=self.tied.codes, offsets=offsets, item_offsets=None, times=times, tied=None, source=source
        )

    def recoded(self, alphabet: Alphabet) -> Sequences:
        """The same sequences over `alphabet`, extended by any symbols that it lacks."""
        assert self.alphabet is not None
        symbols = self.alphabet.symbols
        if alphabet.caseless:
            symbols = tuple(symbol.upper() if len(symbol) == 1 else symbol for symbol in symbols)
        elif self.alphabet.caseless:
            symbols = tuple(
                s.lower() if s not in alphabet.codes and s.lower() in alphabet.codes else s for s in symbols
            )
        wider = alphabet.extended(symbols)
        values = wider.encode(symbols)[self.values]
        if self.item_offsets is not None:
            values = values[np.lexsort((values, part_of(self.item_offsets, np.arange(len(values)))))]
        tied = self.tied and replace(self.tied, codes=wider.encode(symbols)[self.tied.codes])
        return replace(self, values=values, alphabet=wider, tied=tied)

    def describe(self) -> str:
        """The collection's size and shape, in a phrase."""
        low, high = self.lengths.min(), self.lengths.max()
        size = f"{low:,}" if low == high else f"{low:,} to {high:,}"
        parts = [f"{counted(len(self), 'sequence')} of {size} {self.kind}"]
        if self.width > 1:
            parts.append(f"in {self.width} channels")
        if self.alphabet is not None:
            parts.append(f"over an alphabet of {len(self.alphabet):,}")
        if self.missing:
            parts.append(f"with {counted(self.missing, 'value')} missing")
        return " ".join(parts)

    def __repr__(self) -> str:
        return printable(f"<Sequences: {self.describe()}>")


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only view. Kernels are compiled apart for writable arrays, so this also keeps them to one version."""
    view = array.view(np.ndarray)
    view.setflags(write=False)
    return view
