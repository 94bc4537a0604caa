"""Sequences from a table, in each of its layouts."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.building import from_codes, from_numbers
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences, Source
from seqmine.data.times import Times
from seqmine.errors import InputError, counted, listing, option
from seqmine.io.axis import repeats, times_along, times_down
from seqmine.io.cells import MISSING, numbers
from seqmine.io.frames import table_of
from seqmine.io.options import ReadOptions
from seqmine.io.roles import Roles, long_table, roles_of
from seqmine.io.table import Table, distinct, evaluate, trimmed

_PHRASES = {"columns": "a series per column", "channels": "a channel per column", "rows": "a sequence per row"}


def read_frame(frame: Any, options: ReadOptions) -> Sequences:
    """Read a Polars or pandas data frame."""
    return read_table(table_of(frame, options), options)


def read_table(table: Table, options: ReadOptions) -> Sequences:
    if options.kind == "itemsets" or (options.kind, options.layout) == ("symbols", "channels"):
        raise InputError(f"{table.name}: this layout holds no {options.kind}. Leave out {option('kind')}.")
    roles = roles_of(table, options)
    if roles.symbols and table.verbatim and any(table.columns[column].dtype != pl.String for column in roles.values):
        table = table.verbatim()
    table.account.insert(0, _PHRASES[roles.layout])
    return (_by_row if roles.layout == "rows" else _by_column)(table, roles, options)


def _by_column(table: Table, roles: Roles, options: ReadOptions) -> Sequences:
    times, order = times_down(table, roles.time, options.date_format) if roles.time else (None, None)
    if times is not None and options.layout is None:
        _refuse_shared_times(table, roles.time, times)
    if roles.others:
        table.account.append(f"left out {table.listing(roles.others)}")
    names = [table.names[column] for column in roles.values]
    if renamed := [column for column in roles.values if table.titles[column] not in ("", table.names[column])]:
        table.account.append(f"repeated names numbered as {table.listing(renamed)}")
    if blank := [column for column in roles.values if table.columns[column].null_count() == table.height]:
        table.account.append(f"no values in {table.listing(blank)}")
    single = roles.layout == "channels" or (len(names) == 1 and not table.headed)
    parts = {"names": pl.Series([table.stem] if single else names), "times": times}
    if roles.symbols:
        return _symbols(table, roles.values, order, False, parts)
    values = numbers(table, roles.values, "C" if roles.layout == "channels" else "F")
    offsets = np.arange((1 if single else len(names)) + 1) * table.height
    if roles.layout == "channels":
        values = values if order is None else values[order]
        return from_numbers(values, offsets, channels=tuple(names), source=_source(table), **parts)
    values = values.T if order is None else values.T.take(order, axis=1)
    return from_numbers(values.reshape(-1), offsets, source=_source(table), **parts)


def _refuse_shared_times(table: Table, columns: list[int], times: Times) -> None:
    """Let through a few repeated times, and the night hour that comes twice when the clocks go back."""
    again = repeats(times)
    if len(again) <= max(1, table.height // 10):
        return
    if again.dtype == "M8[us]" and len(again) < table.height // 2:
        first, last = again[[0, -1]].astype("M8[h]").astype(np.int64)
        if first == last and first % 24 < 4:
            return
    raise long_table(
        table.name,
        f"{len(again):,} of {counted(table.height, 'row')} repeat a time in {table.listing(columns)}",
        f"If each column is one series all the same, pass {option('layout', 'columns')}.",
    )


def _by_row(table: Table, roles: Roles, options: ReadOptions) -> Sequences:
    parts = {"names": _ids(table, roles.id), "attributes": _attributes(table, roles)}
    times, order = times_along(table, roles.values, options.date_format)
    if roles.symbols:
        return _symbols(table, roles.values, order, True, parts | {"times": times})
    columns = roles.values if order is None else [roles.values[at] for at in order]
    values = numbers(table, columns, "C")
    lengths = np.full(table.height, len(columns))
    # Only a row that lacks its last value can be short, and counting cells costs a pass over the file.
    if table.widths and columns == sorted(columns) and np.isnan(values[:, -1]).any():
        lengths = np.searchsorted(columns, table.widths())
    if not lengths.all():
        raise InputError(f"{table.name}, {table.locate(int(lengths.argmin()))} has no values. Fill it in or remove it.")
    flat, times = _ragged(values, lengths, times)
    return from_numbers(flat, offsets_of(lengths), times=times, source=_source(table), **parts)


def _ids(table: Table, column: int | None) -> pl.Series | None:
    if column is None:
        return None
    ids = table.text(column)
    if ids.has_nulls():
        raise InputError(
            f"{table.place(ids.is_null().arg_true()[0], column)}: the id is missing. "
            f"Fill it in, or pass another {option('id')}."
        )
    table.account.append(f"ids from {table.listing([column])}")
    return ids.alias("")


def _attributes(table: Table, roles: Roles) -> pl.DataFrame | None:
    names, columns = [table.names[column] for column in roles.others], [_fact(table, c) for c in roles.others]
    if roles.label is not None:
        names, columns = ["label", *names], [table.text(roles.label), *columns]
        table.account.append(f"labels from {table.listing([roles.label])}")
    if roles.others:
        table.account.append(f"attributes from {table.listing(roles.others)}")
    return pl.DataFrame(dict(zip(distinct(names), columns, strict=True))) if names else None


def _fact(table: Table, column: int) -> pl.Series:
    """A column as numbers if it is all numbers, and not codes such as 007."""
    if (cells := table.columns[column]).dtype != pl.String:
        return cells
    cells = table.text(column)
    if not cells.str.contains("^0[0-9]").any():
        with suppress(InputError):
            return pl.Series(numbers(table, [column])[:, 0], nan_to_null=True)
    return cells


def _symbols(
    table: Table, columns: list[int], order: Integers | None, by_row: bool, parts: dict[str, Any]
) -> Sequences:
    """Every cell that is filled is a symbol. A sequence may end early, but it cannot have a gap."""
    cells = trimmed(pl.concat([table.spelled(column) for column in columns]))
    alphabet = Alphabet.of(evaluate(cells, pl.first().drop_nulls().unique()))
    if not len(alphabet):
        raise InputError(f"{table.name} holds no values.")
    code = pl.first().cast(pl.Enum(alphabet.symbols)).to_physical().cast(pl.Int32).fill_null(-1)
    codes = evaluate(cells, code).to_numpy().reshape(len(columns), -1)
    codes = codes.T if by_row else codes
    codes = codes if order is None else codes[:, order]
    filled = codes >= 0
    if (gaps := filled[:, 1:] > filled[:, :-1]).any():
        sequence, at = np.argwhere(gaps)[0].tolist()
        at = at if order is None else int(order[at])
        place = table.place(sequence, columns[at]) if by_row else table.place(at, columns[sequence])
        raise InputError(f"{place} is empty, but symbols cannot have gaps. Fill it with a symbol such as NA.")
    if spelled := [symbol for symbol in alphabet.symbols if symbol.lower() in MISSING]:
        table.account.append(f"kept {listing(spelled)} among the symbols")
    lengths = filled.sum(axis=1)
    flat, times = _ragged(codes, lengths, parts["times"])
    return from_codes(flat, offsets_of(lengths), alphabet, source=_source(table), **parts | {"times": times})


def _ragged(grid: Any, lengths: Integers, times: Times | None) -> tuple[Any, Times | None]:
    """The start of each row of a grid, end to end, with their times."""
    if (lengths == grid.shape[1]).all():
        return grid.reshape(-1), times
    held = np.arange(grid.shape[1]) < lengths[:, None]
    return grid[held], times and Times(np.broadcast_to(times.values, grid.shape)[held], zone=times.zone)


def _source(table: Table) -> Source:
    return Source(table.name, tuple(table.account))
