"""Dividing time into periods: days, weeks, months and years by the calendar, and shorter ones by the clock."""

import re
from dataclasses import dataclass

import numpy as np

from seqmine.data.durations import duration
from seqmine.data.ragged import Integers
from seqmine.data.times import Times
from seqmine.errors import InputError, option, quote

# For each unit, NumPy's own and how many of those it has.
_CALENDAR = {
    name: meaning
    for names, meaning in {
        "d day": ("D", 1),
        "w week": ("D", 7),
        "mo month": ("M", 1),
        "q quarter": ("M", 3),
        "y year": ("Y", 1),
    }.items()
    for name in names.split()
}
_FIRST_MONDAY = 4


@dataclass(frozen=True)
class Periods:
    """Period `n` begins `n * size + origin` of NumPy's `unit` after the start of 1970. Weeks begin on Monday."""

    unit: str
    size: int
    origin: int
    zone: str | None

    @classmethod
    def of(cls, every: object, times: Times | None, name: str, where: str) -> "Periods":
        """Read the option `name`, which is like "month", "2w" or "15min"."""
        if times is None or not times.dated:
            raise InputError(
                f"{where} has no dates, so {option(name)} cannot be {quote(every)}. Give a number of points."
            )
        words = re.fullmatch(r"(\d{0,6}) *([a-z]+?)s?", every.strip().lower()) if isinstance(every, str) else None
        if words and words[2] in _CALENDAR:
            unit, size = _CALENDAR[words[2]]
            periods = cls(unit, size * int(words[1] or 1), _FIRST_MONDAY * (size == 7), times.zone)
        else:
            length = duration(f"1{every}" if words and not words[1] else every, name)
            periods = cls("us", int(length.astype(np.int64)), 0, times.zone)
        if periods.size < 1:
            raise InputError(f"{option(name)} must be longer than nothing, not {quote(every)}.")
        return periods

    def numbers(self, times: Times) -> Integers:
        """The period that each time falls in. The calendar is that of the times' own zone."""
        values = times.values if self.unit == "us" else times.local()
        return (values.astype(f"M8[{self.unit}]").astype(np.int64) - self.origin) // self.size

    def starts(self, numbers: Integers) -> Times:
        """When periods begin: as dates if they go by the calendar."""
        values = self._starts(numbers)
        return Times(values, zone=self.zone) if self.unit == "us" else Times(values.astype("M8[D]"))

    def names(self, numbers: Integers) -> list[str]:
        """Such as "2024", "2024-03" or "2024-03-18"."""
        return list(map(str, self.starts(numbers).column() if self.unit == "us" else self._starts(numbers)))

    def _starts(self, numbers: Integers) -> Integers:
        return (numbers * self.size + self.origin).astype(f"M8[{self.unit}]")
