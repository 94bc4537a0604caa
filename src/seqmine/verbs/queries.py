"""From a verb's `query`, `like`, `start` and `end` to the sequences that are looked for."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Annotated, Any

import numpy as np

from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, counted, listing, option, quote
from seqmine.io.objects import read_object
from seqmine.io.reading import read
from seqmine.verbs.positions import stretch

TYPED = "a sequence that may be typed out"
Query = Annotated[Any, TYPED]
"""Values: one sequence or many. A `Path` is a file, and a bare string is a sequence."""

Ids = str | int | Sequence[str | int]
Position = int | str | date
Length = int | str | timedelta

_SEPARATORS = re.compile(r"[,;\s]+")


class Typed(str):
    """Text that is known to be a sequence, even if a file has that name."""


@dataclass(frozen=True)
class Wanted:
    """The queries and, if they were taken from the data, the row and position that each came from."""

    sequences: Sequences
    rows: Integers | None = None
    starts: Integers | None = None

    def describe(self) -> str:
        if len(self.sequences) > 1:
            return f"each of {len(self.sequences):,} queries"
        return "the query" if self.rows is None else quote(self.sequences.id(0))


def wanted(
    data: Sequences,
    query: Query,
    like: Ids | None,
    start: Position | None = None,
    end: Position | None = None,
    length: Length | None = None,
) -> Wanted:
    cuts = [name for name, value in (("start", start), ("end", end), ("length", length)) if value is not None]
    if query is not None:
        if like is not None or cuts:
            other = option("like" if like is not None else cuts[0])
            raise InputError(
                f"{other} takes the query from the data, but a query was given too. Leave one of them out."
            )
        return Wanted(read_query(query, data, "the query"))
    if like is None and not (cuts and len(data) == 1):
        raise InputError(
            f"Say what to look for: a query, or {option('like')} with one of the ids in {data.source.name} "
            f"({listing([data.id(row) for row in range(min(len(data), 4))])}{', …' if len(data) > 4 else ''})."
        )
    ids = [data.id(0)] if like is None else [like] if np.ndim(like) == 0 else list(like)  # type: ignore[arg-type]
    if not ids:
        raise InputError(f"{option('like')} is empty. Give at least one id.")
    rows = data.rows(ids)
    if not cuts:
        return Wanted(data.take(rows), rows, np.zeros_like(rows))
    starts, ends = np.array([stretch(data, row, start, end, length) for row in rows]).T
    return Wanted(data.cut(rows, starts, ends), rows, starts)


def read_query(query: Query, data: Sequences | None, name: str) -> Sequences:
    """Read values to compare with `data`, or with no data to go by, a single sequence."""
    if isinstance(query, os.PathLike) or type(query).__name__ in ("DataFrame", "Sequences"):
        sequences = _read_table(query, data)
    else:
        kind = None if data is None else data.kind
        if isinstance(query, str):
            query = [_typed(query, data, name)]
        elif _is_one_sequence(query, data):
            query = query[None] if isinstance(query, np.ndarray) else [query]
        sequences = read_object(query, kind, Source(name))
    return sequences if data is None else aligned_with(data, sequences)


def aligned_with(data: Sequences, other: Sequences) -> Sequences:
    """`other`, checked to be of the data's kind, with its channels in the data's order."""
    names = other.source.name, data.source.name
    if other.kind != data.kind:
        raise InputError(f"{names[0]} holds {other.kind}, but {names[1]} holds {data.kind}.")
    if other.width != data.width:
        raise InputError(f"{names[0]} has {counted(other.width, 'channel')}, but {names[1]} has {data.width}.")
    if other.channels != data.channels and sorted(other.channels) == sorted(data.channels):
        order = [other.channels.index(channel) for channel in data.channels]
        return replace(other, values=np.ascontiguousarray(other.values[:, order]), channels=data.channels)
    return other


def _read_table(query: Any, data: Sequences | None) -> Sequences:
    """A file that is clear by itself is read so. Otherwise it is taken to be laid out as the data's file was."""
    if isinstance(query, Sequences) or data is None or not data.source.options:
        return read(query)
    with suppress(InputError):
        if (sequences := read(query)).width == data.width and sequences.kind == data.kind:
            return sequences
    return read(query, **data.source.options)


def _typed(text: str, data: Sequences | None, name: str) -> Any:
    if not isinstance(text, Typed) and os.path.isfile(text):  # noqa: PTH113 (a long sequence is not a valid path, and `Path` would raise)
        raise InputError(
            f"{name}, {quote(text)}, names a file, but a bare string is a sequence. Wrap it in pathlib.Path to read "
            "the file, or in a list to mean the letters."
        )
    words = _SEPARATORS.split(text.strip())
    if data is None or data.kind == "numbers":
        try:
            if data is not None or len(words) > 1:
                return [float(word) for word in words]
        except ValueError:
            if data is not None:
                raise InputError(f'{name}, {quote(text)}, is not a list of numbers such as "1, 3, 2".') from None
    return text


def _is_one_sequence(query: Any, data: Sequences | None) -> bool:
    """Whether values are nested only as deeply as one of the data's sequences is."""
    if data is None:
        return True
    depth = 0
    while depth < 3 and not isinstance(query, str | dict) and hasattr(query, "__len__") and len(query):
        query, depth = next(iter(query)), depth + 1
    return depth == (2 if data.width > 1 or data.kind == "itemsets" else 1)
