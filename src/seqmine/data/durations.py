"""Lengths of time, as users write them."""

import re
from datetime import timedelta

import numpy as np

from seqmine.errors import InputError, option, quote

_MICROSECONDS = {
    name: size
    for size, names in {
        1: "us microsecond",
        1_000: "ms millisecond",
        1_000_000: "s sec second",
        60_000_000: "min minute",
        3_600_000_000: "h hr hour",
        86_400_000_000: "d day",
        604_800_000_000: "w week",
    }.items()
    for short in names.split()
    for name in ([short, short + "s"] if len(short) > 2 else [short])
}
UNITS = {name: _MICROSECONDS[name] for name in ("d", "h", "min", "s", "ms", "us")}
_PART = r"(\d+(?:\.\d+)?) *([A-Za-z]+) *"


def duration(value: object, name: str) -> np.timedelta64:
    """Read the value of the option `name`. Months and years vary in length, and "m" may mean either months or minutes.

    >>> int(duration("1h 30min", "length") / np.timedelta64(1, "m"))
    90
    """
    if isinstance(value, timedelta) or (isinstance(value, np.timedelta64) and value.dtype not in ("m8[M]", "m8[Y]")):
        return np.timedelta64(value, "us")
    if isinstance(value, str) and re.fullmatch(f"(?:{_PART})+", value.strip()):
        parts = [(float(count), _MICROSECONDS.get(unit.lower(), 0)) for count, unit in re.findall(_PART, value)]
        if all(size for _, size in parts) and (total := sum(count * size for count, size in parts)) < 2**62:
            return np.timedelta64(round(total), "us")
    raise InputError(
        f'{option(name)} is {quote(value)}, which is not a duration. Write it like "90s", "15min", "6h", "30d" or "2w".'
    )
