"""From a verb's `query`, `like`, `start` and `end` to the sequences that are looked for."""

import os
from collections.abc import Iterable, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated, Any

import numpy as np

from seqmine.data.conforming import conformed_to
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, listing, option, quote
from seqmine.io.objects import read_object
from seqmine.io.reading import is_dated_series, read
from seqmine.verbs.positions import stretch
from seqmine.verbs.typed import typed_sequence

TYPED = "a sequence that may be typed out"
Query = Annotated[Any, TYPED]
"""Values: one sequence or many. A `Path` is a file, and a bare string is a sequence."""

Ids = str | int | Sequence[str | int]
Position = int | str | date
Length = int | str | timedelta


@dataclass(frozen=True)
class Wanted:
    """The queries and, if they were taken from the data, the row and position that each came from."""

    sequences: Sequences
    rows: Integers | None = None
    starts: Integers | None = None
    cut: bool = False

    def describe(self) -> str:
        if len(self.sequences) > 1:
            return f"{len(self.sequences):,} queries"
        if self.rows is None or self.starts is None:
            return "the query"
        start, end = self.starts[0], self.starts[0] + self.sequences.lengths[0]
        cut = f" {start:,} to {end:,}"
        if (times := self.sequences.times) is not None and times.dated:
            cut += " ({} to {})".format(*(str(time).removesuffix("000") for time in times.column([0, -1])))
        return quote(self.sequences.id(0)) + cut * self.cut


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
    rows = data.rows([data.id(0)] if like is None else listed(like, "like"))
    if not cuts:
        return Wanted(data.take(rows), rows, np.zeros_like(rows))
    starts, ends = np.array([stretch(data, row, start, end, length) for row in rows]).T
    return Wanted(data.cut(rows, starts, ends), rows, starts, cut=True)


def listed(given: Any, name: str) -> list[Any]:
    """The value of an option that takes one name or several."""
    if not (names := list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]):
        raise InputError(f"{option(name)} is empty. Give at least one.")
    return names


def read_query(query: Query, data: Sequences | None, name: str) -> Sequences:
    """Read values to compare with `data`, or with no data to go by, a single sequence."""
    if isinstance(query, os.PathLike) or type(query).__name__ in ("DataFrame", "Sequences") or is_dated_series(query):
        sequences = _read_table(query, data)
    else:
        if isinstance(query, str):
            query = [typed_sequence(query, data, name)]
        elif isinstance(query, np.ndarray) and query.ndim == 2 and _is_a_vector(query, data):
            query = query.reshape(1, -1)
        elif _is_one_sequence(query, data):
            query = query[None] if isinstance(query, np.ndarray) else [query]
        sequences = read_object(query, None if data is None else data.kind, Source(name))
    return sequences if data is None else conformed_to(data, sequences)


def read_pair(a: Query, b: Query, verb: str) -> tuple[Sequences, Sequences]:
    """Two single sequences, or the two of one collection."""
    if b is None:
        both = read(a) if isinstance(a, os.PathLike | Sequences | dict) else None
        if both is None or len(both) != 2:
            raise InputError(f"{verb} needs two sequences: two arguments, or a file that holds exactly two.")
        return both.take([0]), both.take([1])
    names = "the first sequence", "the second sequence"
    # One side may not tell its kind or its alphabet by itself, being empty or typed out, so the clearer is read first.
    if _clarity(a) < _clarity(b):
        second = read_query(b, None, names[1])
        first = read_query(a, second, names[0])
    else:
        first, vague = read_query(a, None, names[0]), _clarity(b) < _clarity(a) or isinstance(b, str)
        second = conformed_to(first, read_query(b, first if vague and first.kind != "numbers" else None, names[1]))
    for side in (first, second):
        if len(side) > 1:
            raise InputError(
                f"{verb} takes two sequences, but {side.source.name} has {len(side):,}. Use distances or search."
            )
    return first, second


def _clarity(query: Query) -> int:
    if isinstance(query, str):
        return 1 + (" -> " in query) + (" + " in query)
    return 0 if isinstance(query, list | tuple) and not query else 4


def _read_table(query: Any, data: Sequences | None) -> Sequences:
    """Read a query's file as the data's was read or by itself, whichever works.

    The data's way comes first if it chose what to read, and last if it only settled a doubt about that file.
    """
    if isinstance(query, Sequences) or data is None:
        return read(query)
    shape: dict[str, Any] = {"layout": "channels"} if data.width > 1 else {}
    ways = [shape | dict(data.source.options), shape]
    if not {"columns", "kind", "decimal", "date_format"} & data.source.options.keys():
        ways.reverse()
    for way in (*ways, {}):
        with suppress(InputError):
            return read(query, **way)
    return read(query, **ways[0])


def _is_a_vector(array: Any, data: Sequences | None) -> bool:
    """Whether a single row or column can only sensibly be one series, and not channels or queries of one point."""
    if data is None:
        return len(array) == 1
    return bool(array.shape[1] == data.width == 1 and data.common_length != 1 and data.kind == "numbers")


def _is_one_sequence(query: Any, data: Sequences | None) -> bool:
    """Whether values are nested only as deeply as one of the data's sequences is."""
    if data is None or (data.alphabet is not None and isinstance(query, Sized) and not len(query)):
        return not isinstance(query, dict)
    if (
        data.kind == "symbols"
        and isinstance(query, list | tuple | np.ndarray)
        and all(isinstance(s, str) for s in query)
    ):
        # Among letters, longer strings are sequences of their own.
        return not (data.alphabet and data.alphabet.letters) or all(len(s) == 1 for s in query)
    depth = 0
    while (
        depth < 3 and not isinstance(query, str | dict) and isinstance(query, Sized) and getattr(query, "ndim", 1) != 0
    ):
        query, depth = next(iter(query), None), depth + 1  # type: ignore[call-overload]
    return depth == (2 if data.width > 1 or data.kind == "itemsets" else 1)
