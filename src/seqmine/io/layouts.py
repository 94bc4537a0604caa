"""Sequences from a table, in each of its layouts."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.building import from_codes, from_numbers
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences
from seqmine.data.times import Times
from seqmine.errors import InputError, counted, listing, option, quote
from seqmine.io.attributes import attributes_of
from seqmine.io.axis import repeats, times_along, times_down
from seqmine.io.cells import MISSING, content_of, numbers
from seqmine.io.lists import read_lists
from seqmine.io.long import read_long
from seqmine.io.options import ReadOptions
from seqmine.io.roles import roles_of
from seqmine.io.survey import Roles
from seqmine.io.table import Table, evaluate, is_list, key, spelled, trimmed

_PHRASES = {"columns": "a series per column", "channels": "a channel per column", "rows": "a sequence per row"}


def read_table(table: Table, options: ReadOptions) -> Sequences:
    roles = roles_of(table, options)
    if len(roles.time) > 1 and key(table.names[roles.time[0]]) != "year":
        table = _with_day_and_clock(table, roles.time)
    if roles.layout == "long":
        return read_long(table, roles, options)
    if roles.layout == "rows" and is_list(table.columns[roles.values[0]]):
        return read_lists(table, roles, options)
    table.account.insert(0, _PHRASES[roles.layout])
    return (_by_row if roles.layout == "rows" else _by_column)(table, roles, options)


def _with_day_and_clock(table: Table, time: list[int]) -> Table:
    """The table with a bare date in the first of these columns, and the whole time of day in the second."""
    (day, *parts), columns = time, list(table.columns)
    if columns[day].dtype == pl.Datetime:
        columns[day] = columns[day].dt.date()
    if key(table.titles[parts[0]]) == "hour" and content_of(str(columns[parts[0]].drop_nulls()[0])) != "clocks":
        fields = [table.text(column).str.strip_suffix(".0").str.zfill(2) for column in parts]
        for column, cells, most in zip(parts, fields, (23, 59, 59), strict=False):
            if len(odd := (~cells.cast(pl.Int64, strict=False).is_between(0, most).fill_null(False)).arg_true()):
                raise InputError(
                    f"{table.place(odd[0], column)} is not a whole number from 0 to {most}. "
                    f"Correct it, or pass {option('time', table.names[day])} to use the dates alone."
                )
        columns[parts[0]] = pl.select(pl.concat_str([*fields, *[pl.lit("00")] * (len(parts) == 1)], separator=":"))[
            :, 0
        ]
    return replace(table, columns=columns)


def _by_column(table: Table, roles: Roles, options: ReadOptions) -> Sequences:
    times, order = times_down(table, roles.time, options.date_format) if roles.time else (None, None)
    if times is not None and options.layout is None:
        _refuse_shared_times(table, roles.time, times)
    table.note("left out", roles.others)
    names = [table.names[column] for column in roles.values]
    table.note("repeated names numbered as", [c for c in roles.values if table.titles[c] not in ("", table.names[c])])
    table.note("no values in", [column for column in roles.values if not table.columns[column].count()])
    single = roles.layout == "channels" or (len(names) == 1 and not table.headed)
    parts = {"names": pl.Series([table.stem] if single else names), "times": times}
    if roles.symbols:
        return _symbols(table, roles.values, order, False, parts)
    values = numbers(table, roles.values, "C" if roles.layout == "channels" else "F")
    offsets = np.arange((1 if single else len(names)) + 1) * table.height
    if roles.layout == "channels":
        values = values if order is None else values[order]
        return from_numbers(values, offsets, channels=tuple(names), source=table.source, **parts)
    values = values.T if order is None else values.T.take(order, axis=1)
    return from_numbers(values.reshape(-1), offsets, source=table.source, **parts)


def _refuse_shared_times(table: Table, columns: list[int], times: Times) -> None:
    """Let through a few repeated times, and the night hour that comes twice when the clocks go back."""
    again = repeats(times)
    if len(again) <= max(1, table.height // 10):
        return
    if again.dtype == "M8[us]" and len(again) < table.height // 2:
        first, last = again[[0, -1]].astype("M8[h]").astype(np.int64)
        if first == last and first % 24 < 4:
            return
    raise InputError(
        f"{table.name}: {len(again):,} of {counted(table.height, 'row')} repeat a time in {table.listing(columns)}, "
        f"so there seems to be a row for each event or reading of several sequences. Pass {option('id')} with those of "
        f"{listing(table.names, most=20)} that tell them apart, or {option('layout', 'columns')} if each is one series."
    )


def _by_row(table: Table, roles: Roles, options: ReadOptions) -> Sequences:
    table.note("ids from", roles.id)
    names = table.ids(roles.id) if roles.id else None
    parts = {"names": names, "attributes": attributes_of(table, roles.label, roles.others)}
    times, order = times_along(table, roles.values, options.date_format)
    first, last = (table.titles[roles.values[at]] for at in (0, -1))
    if times is None and first and first not in ("value_0", "item_0") and len(roles.values) > 1:
        table.account.append(f"positions in place of the column names {quote(first)} to {quote(last)}")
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
    return from_numbers(flat, offsets_of(lengths), times=times, source=table.source, **parts)


def _symbols(
    table: Table, columns: list[int], order: Integers | None, by_row: bool, parts: dict[str, Any]
) -> Sequences:
    """Every cell that is filled is a symbol. A sequence may end early, but it cannot have a gap."""
    cells = trimmed(pl.concat([spelled(table.written(column)) for column in columns]))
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
    if gaplike := [symbol for symbol in alphabet.symbols if symbol.lower() in MISSING]:
        table.account.append(f"kept {listing(gaplike)} among the symbols")
    lengths = filled.sum(axis=1)
    flat, times = _ragged(codes, lengths, parts["times"])
    return from_codes(flat, offsets_of(lengths), alphabet, source=table.source, **parts | {"times": times})


def _ragged(grid: Any, lengths: Integers, times: Times | None) -> tuple[Any, Times | None]:
    """The start of each row of a grid, end to end, with their times."""
    if (lengths == grid.shape[1]).all():
        return grid.reshape(-1), times
    held = np.arange(grid.shape[1]) < lengths[:, None]
    return grid[held], times and Times(np.broadcast_to(times.values, grid.shape)[held], zone=times.zone)
