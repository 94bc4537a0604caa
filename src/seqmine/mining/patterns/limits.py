"""Time limits on a match, as whole ticks of one clock, so that every comparison is exact."""

from dataclasses import dataclass
from datetime import timedelta
from math import ceil, floor, inf, log10
from typing import TYPE_CHECKING, Any

import numpy as np

from seqmine.data.durations import UNITS, duration
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, quote

if TYPE_CHECKING:
    import polars as pl

Wait = float | str | timedelta
"""A duration such as "2d" where the data has dates, and otherwise a number."""

FOREVER = 1 << 62
_DIGITS = 15


@dataclass(frozen=True)
class Clock:
    """Dates tick in microseconds, and fractions in their 15th digit, so that 0.8 comes exactly 0.7 after 0.1."""

    data: Sequences
    ticks_per_unit: float = 1

    @classmethod
    def of(cls, data: Sequences) -> "Clock":
        if data.times is None or data.times.values.dtype.kind != "f":
            return cls(data)
        largest = float(np.abs(data.times.values).max(initial=0)) or 1
        return cls(data, 10.0 ** min(_DIGITS - 1 - floor(log10(largest)), 300))

    @property
    def dated(self) -> bool:
        return self.data.times is not None and self.data.times.dated

    @property
    def units(self) -> list[int]:
        """Round lengths of time in ticks, from a day or from 1 down."""
        if self.dated:
            return list(UNITS.values())
        return [10**digits for digits in range(min(max(round(log10(self.ticks_per_unit)), 0), _DIGITS), -1, -1)]

    def ticks(self) -> Integers:
        """When each element happened. Without times, elements are one tick apart."""
        if self.data.times is None:
            return np.arange(self.data.offsets[-1])
        times = self.data.flat_times().values
        if self.dated:
            return times.astype("datetime64[us]").view(np.int64)
        if times.dtype.kind == "f":
            return np.rint(times.astype(np.float64) * self.ticks_per_unit).astype(np.int64)
        if int(times.max()) - int(times.min()) >= FOREVER // 2:
            raise InputError(f"The times in {self.data.source.name} lie over 2e18 apart. Use a larger unit.")
        return (times - times.min()).astype(np.int64)

    def length(self, value: Wait, name: str) -> float:
        """The value of the option `name` in ticks."""
        number = _number(value)
        if number == inf:
            return FOREVER
        if self.dated and number is not None and number > 0:
            raise InputError(
                f"{self.data.source.name} has dates, so {option(name)} needs a unit, such as "
                f'"{number:g}d" or "{number:g}h".'
                + f" For events next to each other, use {option('contiguous', True)}."
                * (name == "max_gap")
            )
        if self.dated:
            ticks = float(duration(value, name).astype(np.int64)) if number is None else number
        elif number is None:
            unit = "counts events" if self.data.times is None else "is in the unit of its times"
            raise InputError(
                f"{self.data.source.name} has no dates, so {option(name)} {unit}, and takes a number, "
                f"not {quote(value)}."
            )
        else:
            ticks = number if self.ticks_per_unit == 1 else float(np.rint(number * self.ticks_per_unit))
        if not ticks >= 0:
            raise InputError(f"{option(name)} takes a length of time of zero or more, not {quote(value)}.")
        return min(ticks, FOREVER)

    def wait(self, ticks: int) -> Wait:
        """A length of time as an option takes it."""
        return timedelta(microseconds=ticks) if self.dated else ticks / self.ticks_per_unit

    def column(self, ticks: "pl.Series") -> "pl.Series":
        """Lengths of time for a table."""
        import polars as pl

        if self.dated:
            return ticks.round().cast(pl.Int64).cast(pl.Duration("us"))
        return ticks.cast(pl.Float64) / self.ticks_per_unit


def _number(value: Any) -> float | None:
    try:
        return None if isinstance(value, bool | np.timedelta64) else float(value)
    except (TypeError, ValueError):
        return None


@dataclass(frozen=True)
class Limits:
    """As Srikant and Agrawal (1996) define them, but all inclusive.

    Attributes:
        min_gap: From the end of one step to the start of the next.
        max_gap: From the start of one step to the end of the next.
        max_span: From the start of the first step to the end of the last.
        window: From the start of a step to its end. Without one, a step lies within one element.
        contiguous: Whether steps must be neighbouring elements.
    """

    min_gap: int = 0
    max_gap: int = FOREVER
    max_span: int = FOREVER
    window: int | None = None
    contiguous: bool = False

    @classmethod
    def of(cls, clock: Clock, contiguous: bool = False, **given: Wait | None) -> "Limits":
        ticks: dict[str, Any] = {
            name: (ceil if name == "min_gap" else floor)(clock.length(value, name))
            for name, value in given.items()
            if value is not None
        }
        limits = cls(contiguous=contiguous, **ticks)
        if contiguous and limits.window is not None:
            raise InputError(
                f"{option('contiguous', True)} counts events and {option('window')} merges them, so they do not go "
                f"together. Use {option('max_gap')} with a window."
            )
        for name in ("max_gap", "max_span"):
            if name in ticks and ticks[name] < limits.min_gap:
                raise InputError(f"{option('min_gap')} is more than {option(name)}, so no step could follow another.")
        return limits

    @property
    def gapped(self) -> bool:
        """Whether leaving out a middle step can break a match, so that a longer pattern may be the more frequent."""
        return self.contiguous or self.max_gap < FOREVER

    @property
    def timed(self) -> bool:
        return self != Limits(contiguous=self.contiguous)
