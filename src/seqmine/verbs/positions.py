"""From the positions, dates and durations that users give to positions in one sequence."""

import re
from datetime import date, datetime
from numbers import Integral
from typing import Any

import numpy as np

from seqmine.data.durations import duration
from seqmine.data.sequences import Sequences
from seqmine.data.times import Times
from seqmine.errors import InputError, option, quote


def stretch(data: Sequences, row: int, start: Any, end: Any, length: Any) -> tuple[int, int]:
    """The positions that `start` and either `end` or `length` mark out. What is left out reaches to the edge."""
    size, times, where = int(data.lengths[row]), data.times_of(row), f"{data.source.name}, {quote(data.id(row))}"
    if None not in (start, end, length):
        raise InputError(f"Give {option('end')} or {option('length')}, not both.")

    def edge(name: str, value: Any, default: int) -> tuple[int, Any]:
        """A position and its time. For a date, that is the date itself and the first position not before it."""
        if (position := default if value is None else whole_number(value)) is not None:
            return position, None if times is None else times.values[min(max(position, 0), size - 1)]
        if times is None:
            raise InputError(f"{where} has no times, so {option(name)} takes a position from 0, not {quote(value)}.")
        time = moment(name, value, times, data.source.options.get("date_format"))
        return int(times.values.searchsorted(time)), time

    def away(position: int, time: Any, sign: int) -> int:
        if (count := whole_number(length)) is not None:
            return position + sign * count
        if times is None or not times.dated:
            raise InputError(
                f"{where} has no dates, so {option('length')} takes a count of points, not {quote(length)}."
            )
        return int(times.values.searchsorted(time + sign * duration(length, "length")))

    (first, first_time), (last, last_time) = edge("start", start, 0), edge("end", end, size)
    if length is not None:
        first, last = (first, away(first, first_time, 1)) if end is None else (away(last, last_time, -1), last)
    if not 0 <= first < last <= size:
        extent = f"Its positions run from 0 to {size - 1:,}"
        if times is not None:
            extent += ", and its times from {} to {}".format(*times.column([0, -1]))
            extent += "" if times.dated else '; write a time like "@{}"'.format(times.values[0])  # noqa: UP032
        cause = "is empty" if first >= last and first < size else "runs outside the sequence"
        raise InputError(f"{where}: the stretch from position {first:,} to {last:,} {cause}. {extent}.")
    return first, last


def whole_number(value: Any) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"-?\d{1,18}", value.strip()):
        return int(value)
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool | np.timedelta64) else None


def moment(name: str, value: Any, times: Times, date_format: str | None) -> Any:
    """A time on the same scale as `times`."""
    if not times.dated:
        if isinstance(value, str) and re.fullmatch(r"@-?\d+\.?\d*", value):
            return float(value[1:])
        raise InputError(
            f'The times are plain numbers, so {option(name)} takes a position, or a time written like "@'
            f'{times.values[0]}", not {quote(value)}.'
        )
    if isinstance(value, str):
        from seqmine.io.dates import parse_moment

        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            value = parse_moment(value, date_format)
    elif isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if not isinstance(value, date) or value != value:
        raise InputError(f"{option(name)} takes a position or a date, not {quote(value)}.")
    time = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
    if time.tzinfo is None and times.zone:
        from zoneinfo import ZoneInfo

        time = time.replace(tzinfo=ZoneInfo(times.zone))
    if (offset := time.utcoffset()) is None:
        return np.datetime64(time, "us")
    if not times.zone:
        raise InputError(f"{option(name)} has a time zone, but the data's times have none. Leave the zone out.")
    return np.datetime64(time.replace(tzinfo=None) - offset, "us")
