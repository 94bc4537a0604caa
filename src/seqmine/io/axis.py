"""The time axis of a table: down one or more of its columns, or along its header."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqmine.data.ragged import Integers
from seqmine.data.times import Times
from seqmine.errors import InputError, counted, option, quote
from seqmine.io.cells import content_of, numbers
from seqmine.io.dates import CLOCK, full_years, parse_dates
from seqmine.io.outline import steady_numbers
from seqmine.io.table import Table, evaluate, key

_EPOCH = "1970-01-01 "


def times_down(table: Table, columns: Sequence[int], date_format: str | None) -> tuple[Times, Integers | None]:
    """The times in one column or spread over several, in rising order, and the order of rows if that changes it."""

    def place(row: int) -> str:
        return table.place(row, columns[0])

    cells = table.columns[columns[0]] if len(columns) == 1 else _joined(table, columns)
    if cells.has_nulls():
        raise _no_time(place(cells.is_null().arg_true()[0]))
    look = content_of(str(cells[0]))
    compact = "date" in key(table.names[columns[0]]) and re.fullmatch(r"(19|20)\d{6}", str(cells[0]).strip())
    if cells.dtype.is_temporal():
        times = _as_times(cells)
    elif look == "clocks":
        times = _seconds(table, columns[0])
    elif look != "numbers" or date_format is not None or compact:
        times = _as_times(parse_dates(cells.cast(pl.String), date_format, place))
    else:
        times = Times(_plain(table, columns[0]), shared=True)
    how = f" in {times.zone}" if times.zone else "" if times.dated else " as plain numbers"
    table.account.append(f"times from {table.listing(columns)}{how}")
    return _sorted(times, table, "rows")


def times_along(table: Table, columns: Sequence[int], date_format: str | None) -> tuple[Times | None, Integers | None]:
    """The times that the names of the columns give if they do, and the order of columns if rising time changes it."""
    titles = [table.titles[column] for column in columns]
    looks = set(map(content_of, titles))
    if looks == {"dates"} or (date_format is not None and table.headed):
        times = _as_times(parse_dates(pl.Series(titles), date_format, lambda _: f"{table.name}, header"))
    elif table.headed and (steps := steady_numbers(titles)) and np.isfinite(steps).all():
        times = Times(_narrowed(np.array(steps)), shared=True)
    else:
        return None, None
    table.account.append("times from the header")
    return _sorted(times, table, "columns")


def repeats(times: Times) -> NDArray[Any]:
    """Each time that equals the one before it."""
    values = times.values
    ticks = _ticks(values)
    return values[1:][ticks[1:] == ticks[:-1]]


def _sorted(times: Times, table: Table, what: str) -> tuple[Times, Integers | None]:
    ticks, order = _ticks(times.values), None
    if (ticks[1:] < ticks[:-1]).any():
        order = ticks.argsort(kind="stable")
        times = Times(times.values[order], True, times.zone)
        table.account.append(f"{what} sorted by time")
    if count := len(repeats(times)):
        table.account.append(f"kept {counted(count, 'repeated time')}")
    return times, order


def _ticks(values: NDArray[Any]) -> NDArray[Any]:
    # NumPy compares integers several times faster than dates.
    return values.view(np.int64) if values.dtype.kind == "M" else values


def _joined(table: Table, columns: Sequence[int]) -> pl.Series:
    """A date and a time of day, or a year, a month and so on, as one text."""
    parts = [table.text(column).str.strip_suffix(".0") for column in columns]
    if key(table.names[columns[0]]) != "year":
        return parts[0] + " " + parts[1]
    if parts[0].str.contains("^[0-9]{1,2}$").all():
        years = full_years(parts[0].cast(pl.Int64))
        parts[0] = years.cast(pl.String)
        table.account.append(f"two-digit years taken as {years.min()!r} to {years.max()!r}")
    text = parts[0]
    for joint, part in zip("-- ::", parts[1:], strict=False):
        text = text + joint + part.str.zfill(2)
    return text + ":00" if len(parts) == 4 else text


def _as_times(times: pl.Series) -> Times:
    if not isinstance(times.dtype, pl.Datetime):
        return Times(times.to_numpy(), shared=True)
    zone, values = times.dtype.time_zone, times.to_numpy().astype("M8[us]", copy=False)
    # Spreadsheets and pandas hold a date as its midnight.
    if zone is None and all((part == part.astype("M8[D]")).all() for part in (values[:100], values)):
        values = values.astype("M8[D]")
    return Times(values, True, zone)


def _seconds(table: Table, column: int) -> Times:
    """Times of day as seconds since midnight."""
    cells = table.text(column)
    if (odd := (~cells.str.contains(f"^{CLOCK.pattern}$").fill_null(False)).arg_true()).len():
        raise InputError(
            f"{table.place(odd[0], column)}: {quote(cells[odd[0]] or '')} is not a time of day. Correct or remove it."
        )
    instants = parse_dates(_EPOCH + cells, None, lambda row: table.place(row, column))
    seconds = instants.dt.epoch("us").to_numpy() / 1e6
    if (falls := np.diff(seconds) < 0).any() and (np.diff(seconds) > 0).any():
        row = int(falls.argmax()) + 1
        raise InputError(
            f"{table.place(row, column)}: {quote(cells[row])} may be out of order or on the next day. "
            "Add a column of dates."
        )
    table.account.append("times of day as seconds")
    return Times(_narrowed(seconds), shared=True)


def _plain(table: Table, column: int) -> NDArray[Any]:
    cells = table.columns[column]
    # Nanoseconds since 1970 have more digits than a float holds.
    if not cells.dtype.is_float() and str(cells[0]).isdecimal():
        whole = evaluate(cells, pl.first().cast(pl.Int64, strict=False))
        if not whole.has_nulls():
            return whole.to_numpy()
    values = numbers(table, [column])[:, 0].astype(np.float64, copy=False)
    if (gaps := np.isnan(values)).any():
        raise _no_time(table.place(int(gaps.argmax()), column))
    return _narrowed(values)


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    whole = (values == values.round()).all() and np.abs(values).max() <= 2**53
    return values.astype(np.int64) if whole else values


def _no_time(place: str) -> InputError:
    return InputError(f"{place}: the time is missing. Fill it in, remove the row, or pass another {option('time')}.")
