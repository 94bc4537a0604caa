"""From sequences to the curves and panels of a figure."""

from dataclasses import replace
from typing import Any

import numpy as np

from seqmine.data.sequences import Sequences
from seqmine.results.figures import Curve, Panel

CHANNELS_SHOWN, ELEMENTS_SHOWN = 6, 1000


def axis_of(data: Sequences, length: int, *, row: int | None = None, shared: bool = False) -> tuple[Any, str]:
    """The times of one `row`, or on request those that all rows have `shared`, or else positions; and a title."""
    times = (
        data.times_of(row) if row is not None else data.times if shared and data.times and data.times.shared else None
    )
    if times is None or len(times.values) != length:
        return np.arange(length), "position"
    if times.zone:
        return times.local(), f"time ({times.zone})"
    return times.values, "" if times.dated else "time"


def symbols_of(data: Sequences, row: int, start: int = 0, end: int | None = None) -> list[str]:
    """The start of a sequence of symbols or itemsets, or of a stretch of one, with each element as text."""
    elements = range(data.offsets[row], data.offsets[row + 1])[start:end][:ELEMENTS_SHOWN]
    return [
        e if isinstance(e, str) else " + ".join(e)
        for e in data.stretch(elements.start, max(elements.stop, elements.start))
    ]


def value_title(normalize: str) -> str:
    return {"none": "value", "shift": "value less its mean", "zscore": "z-score"}[normalize]


def channel_panels(
    data: Sequences, curves: list[Curve], title: str, x_title: str, y_title: str, height: float = 1
) -> list[Panel]:
    """A panel for each channel of curves whose values are elements by channels."""
    names = data.channels or [f"channel {number}" for number in range(data.width)]
    return [
        Panel(
            [replace(curve, y=curve.y[:, channel]) for curve in curves],
            ": ".join(filter(None, [title, names[channel] if data.width > 1 else ""])),
            x_title,
            y_title,
            height=height if data.width == 1 else 0.6,
        )
        for channel in range(min(data.width, CHANNELS_SHOWN))
    ]
