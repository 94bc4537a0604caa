from datetime import UTC, date, datetime

import polars as pl
import pytest

from seqmine.errors import InputError
from seqmine.io.dates import is_date, parse_dates, parse_moment


def parsed(*cells, date_format=None):
    return parse_dates(pl.Series(cells), date_format, lambda row: f"cell {row}").to_list()


@pytest.mark.parametrize(
    "text",
    [
        *[
            "2024-01-31",
            "2024/1/31",
            "2024.01.31",
            "31/01/2024",
            "1/31/2024",
            "31.01.2024",
            "31/01/24",
            "20240131",
            "31-Jan-24",
            "31JAN2024",
        ],
        *["31 Jan 2024", "January 31, 2024", "Wed, 31 Jan 2024", " 2024-01-31 "],
    ],
)
def test_spellings_of_a_day(text):
    assert parse_moment(text, None) == date(2024, 1, 31)


@pytest.mark.parametrize("text", ["1993-07", "7/1993", "Jul.93", "July 1993", "1993 Jul", "1993Q3", "Q3 1993"])
def test_a_month_or_quarter_is_its_first_day(text):
    assert parse_moment(text, None) == date(1993, 7, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-01-31T15:04", datetime(2024, 1, 31, 15, 4)),
        ("2024-01-31 15:04:05.25", datetime(2024, 1, 31, 15, 4, 5, 250_000)),
        ("1/31/2024 3:04 PM", datetime(2024, 1, 31, 15, 4)),
        ("2024-01-31T15:04:00Z", datetime(2024, 1, 31, 15, 4, tzinfo=UTC)),
        ("2024-01-31 15:04:00 UTC", datetime(2024, 1, 31, 15, 4, tzinfo=UTC)),
        ("2024-01-31 15:04+05:30", datetime(2024, 1, 31, 9, 34, tzinfo=UTC)),
    ],
)
def test_instants(text, expected):
    assert parse_moment(text, None) == expected


def test_a_moment_may_follow_the_format_or_be_plain():
    assert parse_moment("01/03/2020", "%d/%m/%Y") == parse_moment("2020-03-01", "%d/%m/%Y") == date(2020, 3, 1)


@pytest.mark.parametrize("text", ["", "soon", "2023-02-29", "03/04/2024", "Jan 15", "2024-01-31 15:04 EST"])
def test_unreadable_or_ambiguous_moment(text):
    with pytest.raises(InputError, match="date_format"):
        parse_moment(text, None)


def test_one_cell_settles_the_order_for_its_column():
    assert parsed("03/04/2024", "13/04/2024")[0] == date(2024, 4, 3)
    assert parsed("03/04/2024", "04/13/2024")[0] == date(2024, 3, 4)
    with pytest.raises(InputError, match=r'cell 1: "03/04/2024" may be 3 April 2024 or 4 March 2024'):
        parsed("03/03/2024", "03/04/2024")


def test_writers_may_drop_zero_seconds_and_midnights():
    cells = "2024-01-31", "2024-01-31 00:01", "2024-01-31 00:01:02", "2024-01-31 00:01:02.5"
    assert [(time - datetime(2024, 1, 31)).total_seconds() for time in parsed(*cells)] == [0, 60, 62, 62.5]


@pytest.mark.parametrize(
    "cells",
    [("13/04/2024", "04/14/2024"), ("13/04/2024", "14/04/24"), ("2024-01-31 10:00Z", "2024-01-31 11:00")],
)
def test_a_column_keeps_to_one_reading(cells):
    with pytest.raises(InputError, match="cell 1"):
        parsed(*cells)


def test_two_digit_years_do_not_jump_a_century():
    assert [day.year for day in parsed("Jan-68", "Jan-69", "Jan-70", "Jan-05")] == [1968, 1969, 1970, 2005]
    assert [day.year for day in parsed("Jan-49", "Jan-50")] == [1949, 1950]


@pytest.mark.parametrize("date_format", ["%d/%m/%Y", "%Y-%m-%d %H", "%Q", "", "YYYY-MM-DD", "%"])
def test_wrong_format(date_format):
    with pytest.raises(InputError, match="date_format"):
        parsed("2024-01-31", date_format=date_format)


@pytest.mark.parametrize("text", ["MARCH1", "1.2.3", "YAL001C", "cln3-1", "may"])
def test_names_are_not_dates(text):
    assert not is_date(text)
