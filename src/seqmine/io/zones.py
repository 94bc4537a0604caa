"""A time zone for instants that were written with offsets, so that their days are the days that the file shows."""

from collections.abc import Iterator
from contextlib import suppress
from zoneinfo import available_timezones

import polars as pl

_OFFSET = r"(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?$"
_USUAL = ("CET", "EET", "Europe/London", "EST5EDT", "CST6CDT", "MST7MDT", "PST8PDT")


def in_written_zone(instants: pl.Series, cells: pl.Series) -> pl.Series:
    """`instants`, which are in UTC, in a zone that gives each the offset that ends its cell. If none does, in UTC."""
    at, text, part = pl.col("at"), pl.col("text").str.strip_chars_end(), pl.col("text").struct.field
    minutes = part("hours").cast(int) * 60 + part("minutes").cast(int).fill_null(0)
    # A day's first and last instant under each offset stand for those between.
    witnesses = (
        pl.LazyFrame({"at": instants, "text": cells})
        .group_by(day=at.dt.date(), text=pl.when(~text.str.ends_with("Z")).then(text.str.tail(6)))
        .agg(first=at.min(), last=at.max())
        .unpivot(["first", "last"], index="text", value_name="at")
        .with_columns(pl.col("text").str.extract_groups(_OFFSET))
        .select(at, offset=pl.when(part("sign") == "-").then(-minutes).otherwise(minutes).fill_null(0))
        .collect()
    )
    for zone in _zones(witnesses["offset"][0]):
        # Polars has its own list of zones, which may lack some of the system's.
        with suppress(pl.exceptions.ComputeError):
            local = at.dt.convert_time_zone(zone)
            offset = (local.dt.base_utc_offset() + local.dt.dst_offset()).dt.total_minutes()
            if witnesses.select((offset == pl.col("offset")).all()).item():
                return instants.dt.convert_time_zone(zone)
    return instants


def _zones(minutes: int) -> Iterator[str]:
    """Every zone, and first the one with this fixed offset. The names of those count hours westward."""
    yield f"Etc/GMT{-minutes // 60:+}" if minutes else "UTC"
    yield from _USUAL
    yield from sorted(available_timezones())
