"""Dates and instants from text.

A cell's spelling suggests formats, and the whole column chooses among them. Where two readings fit, neither is taken.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime

import polars as pl

from seqmine.errors import InputError, option, quote
from seqmine.io.table import evaluate
from seqmine.io.zones import in_written_zone

Place = Callable[[int], str]
"""Names a cell for a message, given its position."""

CLOCK = re.compile(r"\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<noon> ?[AaPp][Mm])?")
_ZONE = r"(?P<offset> ?(?:Z|[+-]\d\d(?::?\d\d)?))|(?P<utc> (?:UTC|GMT))"
_MOMENT = re.compile(rf"(?P<day>.{{4,40}}?)(?:(?P<joint>T|,? +){CLOCK.pattern}(?:{_ZONE})?)?")
_MONTH = "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|(nov|dec)(ember)?"
_FIELDS = {
    "Y": re.compile(r"\d{4}"),
    "n": re.compile(r"\d\d?"),
    "B": re.compile(_MONTH, re.IGNORECASE),
    "A": re.compile("(mon|tue|wed|thu|fri|sat|sun)([a-z]{0,3}day)?", re.IGNORECASE),
    "Q": re.compile("Q[1-4]"),
}
# The fields of a date as they look, and the `strftime` directives that they could be.
_ORDERS = {
    "Ynn": ["Ymd"],
    "nnY": ["dmY", "mdY"],
    "nnn": ["dmy", "mdy", "ymd"],
    "YBn": ["YBd"],
    "nBY": ["dBY"],
    "BnY": ["BdY"],
    "nBn": ["dBy"],
    "AnBY": ["AdBY"],
    "ABnY": ["ABdY"],
    "Yn": ["Ym"],
    "nY": ["mY"],
    "YB": ["YB"],
    "BY": ["BY"],
    "Bn": ["By", "Bd"],
    "YQ": ["Yq"],
    "QY": ["qY"],
    "Y": ["Y"],
}
_QUARTERS = {"Q1": "Q01", "Q2": "Q04", "Q3": "Q07", "Q4": "Q10"}
_MOST_SPELLINGS = 8


def parse_moment(text: str, date_format: str | None) -> datetime | date:
    """One date or instant, written in `date_format` or in any way that is plain without it.

    >>> parse_moment("2020-03-01", None), parse_moment("01/03/2020 09:30", "%d/%m/%Y %H:%M")
    (datetime.date(2020, 3, 1), datetime.datetime(2020, 3, 1, 9, 30))
    """
    cells = pl.Series([text])
    with suppress(InputError):
        given: date = parse_dates(cells, date_format, lambda _: "")[0]
        return given
    plain: date = parse_dates(cells, None, lambda _: "")[0]
    return plain


def parse_dates(cells: pl.Series, date_format: str | None, place: Place) -> pl.Series:
    """A column of text as dates, or as instants if it has times of day. Those with offsets get a zone."""

    def refusal(row: int, reason: str) -> InputError:
        return InputError(f"{place(row)}: {quote(cells[row] or '')} {reason}".removeprefix(": "))

    formats = _formats(cells[0] or "")
    if date_format is not None:
        readings = {date_format: _parse(cells, date_format)}
    else:
        readings = {spelling: _parse_spellings(cells, order) for order, spelling in formats.items()}
    whole = {spelling: times for spelling, times in readings.items() if not times.has_nulls()}
    if not whole:
        row = max((_first(times.is_null()) for times in readings.values()), default=0)
        if date_format is not None:
            raise refusal(row, f"does not fit {option('date_format', date_format)}. Correct one or the other.")
        like = f"like {quote(cells[0])} and the others before it" if row else "in any usual spelling"
        raise refusal(row, f"is not a date {like}. Correct or remove it, or give its form in {option('date_format')}.")
    (spelling, times), *others = whole.items()
    for other_spelling, other in others:
        if not times.equals(other):
            row = _first(times != other)
            one, two = (f"{day.day} {day:%B}" + f" {day.year}" * (day.year > 1) for day in (times[row], other[row]))
            choice = f"{option('date_format', spelling)} or {quote(other_spelling)}"
            raise refusal(row, f"may be {one} or {two}. Pass {choice}.")
    return in_written_zone(times, cells) if len(times) and re.search("%[#:]*z$", spelling) else times


def is_date(text: str) -> bool:
    """Whether `text` is spelled like a date. It may still be an impossible one, or a number such as 2020.5."""
    return bool(_formats(text))


def full_years(short: pl.Series) -> pl.Series:
    """Two-digit years as 1950 to 2049, or from earlier if they run through 1950.

    >>> full_years(pl.Series([99, 0, 49])).to_list(), full_years(pl.Series([48, 49, 50])).to_list()
    ([1999, 2000, 2049], [1948, 1949, 1950])
    """
    seen, first = set(short.unique()), 50
    while {first - 1, first} <= seen:
        first -= 1
    return (short + 100 - first) % 100 + 1900 + first


def _formats(text: str) -> dict[str, str]:
    """The formats that `text` could be in, by the order of their fields."""
    if not (match := _MOMENT.fullmatch(text.strip())):
        return {}
    clock = ""
    if match["joint"]:
        rest = ":%M" + (":%S" if match["seconds"] else "") + ("%.f" if match["fraction"] else "")
        clock = f"%I{rest}{match['noon'][:-2]}%p" if match["noon"] else f"%H{rest}"
        clock = match["joint"] + clock + ("%#z" if match["offset"] else match["utc"] or "")
    if re.fullmatch(r"(19|20)\d{6}", match["day"]):
        return {"Ymd": "%Y%m%d" + clock}
    parts = re.split(r"(Q\d|\d+|[A-Za-z]+)", match["day"])
    fields, joints = parts[1::2], parts[::2]
    shape = "".join(next((key for key, field in _FIELDS.items() if field.fullmatch(f)), "?") for f in fields)
    # Gene names such as MARCH1, and version numbers such as 1.2.3, are not dates.
    if not re.fullmatch(r"[-/., ]*", "".join(joints)) or (shape == "Bn" and not joints[1]):
        return {}
    return {
        order: "".join(f"{joint}%{field}" for joint, field in zip(joints, order, strict=False)) + joints[-1] + clock
        for order in _ORDERS.get(shape, [])
        if ("y" not in order or len(fields[order.index("y")]) == 2) and (order != "ymd" or joints[1] == "-")
    }


def _parse_spellings(cells: pl.Series, order: str) -> pl.Series:
    """Follow each spelling met that keeps to one order of fields, since writers drop zero seconds and midnights."""
    times = _parse(cells, _formats(cells[0])[order])
    for _ in range(_MOST_SPELLINGS):
        if not times.has_nulls():
            break
        row = _first(times.is_null())
        if (spelling := _formats(cells[row] or "").get(order)) is None:
            break
        more = _parse(cells, spelling)
        if more[row] is None or getattr(more.dtype, "time_zone", None) != getattr(times.dtype, "time_zone", None):
            break
        times = pl.select(pl.coalesce(times, more)).to_series()
    return times


def _parse(cells: pl.Series, spelling: str) -> pl.Series:
    """The cells in one format, with null for those that do not fit."""
    text = pl.first().str.strip_chars()
    if "%q" in spelling:
        text = text.str.replace_many(_QUARTERS)
    # Without a day, Polars wants two digits for the month.
    if "%m" in spelling and "%d" not in spelling:
        text = text.str.replace(r"\b(\d)\b", "0$1")
    timed = re.search("%[-_0]?[HIkRTXrcs+]", spelling)
    dtype = pl.Datetime("us", "UTC" if spelling.endswith((" UTC", " GMT")) else None) if timed else pl.Date()
    parsed = text.str.strptime(dtype, spelling.replace("%q", "Q%m"), strict=False, cache=False)
    try:
        times = evaluate(cells, parsed)
    except pl.exceptions.PolarsError:
        raise InputError(
            f'{option("date_format", spelling)} is not a whole format. Write one such as "%d/%m/%Y %H:%M".'
        ) from None
    year = pl.first().dt.year()
    if "%y" in spelling:
        years = times.dt.year()
        shift = (full_years(years % 100) - years).cast(pl.String) + "y"
        return times.dt.offset_by(shift)
    # %Y also takes two digits, which would put 1/2/20 in the first century.
    if "%Y" in spelling and isinstance(earliest := times.min(), date) and earliest.year < 100:
        return times.to_frame().select(pl.when(year >= 100).then(pl.first()))[:, 0]
    return times


def _first(mask: pl.Series) -> int:
    return mask.arg_max() or 0
