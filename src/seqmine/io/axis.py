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
UNIX_1990, _UNIX_2040 = 631_152_000, 2_208_988_800
_INSTANT = re.compile(r"(?:.*(?:time|stamp|date|epoch)|ts|.*_at)(?:[ _(\[]+(?:s|sec|seconds|ms|utc)[)\]]?)?", re.I)


def times_down(table: Table, columns: Sequence[int], date_format: str | None) -> tuple[Times, Integers | None]:
    """The times in one column or spread over several, in rising order, and the order of rows if that changes it."""
    return _sorted(times_in(table, columns, date_format, np.zeros(table.height, np.uint8)), table, "rows")


def times_in(table: Table, columns: Sequence[int], date_format: str | None, owners: NDArray[Any]) -> Times:
    """The time of each row, given the sequence that it belongs to."""

    def place(row: int) -> str:
        return table.place(row, columns[0])

    cells = table.plain(columns[0]) if len(columns) == 1 else _joined(table, columns)
    if cells.has_nulls():
        raise _no_time(place(cells.is_null().arg_true()[0]))
    look = content_of(str(cells[0]))
    compact = "date" in key(table.names[columns[0]]) and re.fullmatch(r"(19|20)\d{6}", str(cells[0]).strip())
    if cells.dtype.is_temporal():
        times = _as_times(cells)
    elif look == "clocks":
        times = _seconds(table, columns[0], owners)
    elif look != "numbers" or date_format is not None or compact:
        times = _as_times(parse_dates(cells.cast(pl.String), date_format, place))
    else:
        times = _maybe_unix(_plain(table, columns[0]), table, columns[0])
    how = f" in {times.zone}" if times.zone else "" if times.dated else " as plain numbers"
    table.account.append(f"times from {table.listing(columns)}{how}")
    return times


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
    return values[1:][np.diff(ticks(values)) == 0]


def _sorted(times: Times, table: Table, what: str) -> tuple[Times, Integers | None]:
    when, order = ticks(times.values), None
    if (when[1:] < when[:-1]).any():
        order = when.argsort(kind="stable")
        times = Times(times.values[order], True, times.zone)
        table.account.append(f"{what} sorted by time")
    if count := len(repeats(times)):
        table.account.append(f"kept {counted(count, 'repeated time')}")
    return times, order


def ticks(values: NDArray[Any]) -> NDArray[Any]:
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


def _seconds(table: Table, column: int, owners: NDArray[Any]) -> Times:
    """Times of day as seconds since midnight."""
    cells = table.text(column)
    if (odd := (~cells.str.contains(f"^{CLOCK.pattern}$").fill_null(False)).arg_true()).len():
        raise InputError(
            f"{table.place(odd[0], column)}: {quote(cells[odd[0]] or '')} is not a time of day. Correct or remove it."
        )
    instants = parse_dates(_EPOCH + cells, None, lambda row: table.place(row, column))
    seconds = instants.dt.epoch("us").to_numpy() / 1e6
    order = owners.argsort(kind="stable")
    steps = np.diff(seconds[order]) * (np.diff(owners[order]) == 0)
    if (steps < 0).any() and (steps > 0).any():
        row = int(order[1:][steps < 0].min())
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
    values = numbers(table, [column])[:, 0]
    # Through text, so that a single-precision 0.1 stays 0.1.
    values = values if values.dtype == np.float64 else pl.Series(values).cast(pl.String).cast(pl.Float64).to_numpy()
    if (gaps := np.isnan(values)).any():
        raise _no_time(table.place(int(gaps.argmax()), column))
    return _narrowed(values)


def _maybe_unix(values: NDArray[Any], table: Table, column: int) -> Times:
    """Instants, if a column named for them has only seconds or only milliseconds that fall in 1990 to 2039."""
    for unit, size in (("seconds", 10**6), ("milliseconds", 10**3)) if _INSTANT.fullmatch(table.titles[column]) else ():
        if float(values.min()) * size >= UNIX_1990 * 1e6 and float(values.max()) * size < _UNIX_2040 * 1e6:
            table.account.append(f"{unit} since 1970")
            return Times(np.round(values * size).astype(np.int64).view("M8[us]"), True, "UTC")
    return Times(values, shared=True)


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    whole = (values == values.round()).all() and np.abs(values).max() <= 2**53
    return values.astype(np.int64) if whole else values


def _no_time(place: str) -> InputError:
    return InputError(f"{place}: the time is missing. Fill it in, remove the row, or pass another {option('time')}.")
