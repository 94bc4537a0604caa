"""Sequences as text, for the writers."""

from itertools import pairwise
from typing import BinaryIO

import numpy as np
import polars as pl

from seqmine.data.sequences import Sequences


def spelled(data: Sequences, channel: int = 0, gap: str = "NaN") -> pl.Series:
    """Each symbol or item, or each number of one channel in the fewest digits that give it back exactly."""
    if data.alphabet is not None:
        return data.alphabet.column().gather(data.values.astype(np.uint32))
    numbers = pl.Series(data.values[:, channel].astype(np.float64), nan_to_null=True)
    return numbers.cast(pl.String).str.strip_suffix(".0").fill_null(gap)


def strings(data: Sequences) -> list[str]:
    """Each sequence of single letters as a string."""
    assert data.alphabet is not None
    text = np.array(data.alphabet.symbols, "<U1")[data.values].tobytes().decode("utf-32-le")
    return [text[start:end] for start, end in pairwise(data.offsets.tolist())]


def element_times(data: Sequences) -> pl.Series | None:
    """A time for each element, whether or not the sequences share them."""
    return None if data.times is None else data.flat_times().column()


def attribute(data: Sequences, name: str) -> pl.Series | None:
    return None if data.attributes is None else data.attributes.get_column(name, default=None)


def write_lines(lines: pl.Series, file: BinaryIO) -> None:
    lines.to_frame().write_csv(file, include_header=False, quote_style="never")
