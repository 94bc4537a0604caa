"""The lines of a text, which keep their numbers for messages however they are filtered."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from seqmine.data.building import LARGEST
from seqmine.data.ragged import Floats, Integers, part_of
from seqmine.errors import InputError, printable, quote
from seqmine.io.cells import is_missing
from seqmine.io.table import evaluate

LINE = pl.first()
"""The text of each line, in the expressions given to `Lines`."""


@dataclass(frozen=True, eq=False)
class Lines:
    """Lines with no space around them. A `row` counts those held, and `numbers` says where each is in the file."""

    name: str
    text: pl.Series
    numbers: pl.Series

    @classmethod
    def of(cls, path: Path, content: bytes) -> "Lines":
        text = pl.scan_lines(content or b"\n").select(LINE.str.strip_chars()).collect().to_series()
        return cls(printable(path.name), text, pl.Series(np.arange(1, len(text) + 1)))

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, rows: slice) -> "Lines":
        return Lines(self.name, self.text[rows], self.numbers[rows])

    def each(self, expression: pl.Expr) -> pl.Series:
        return evaluate(self.text, expression)

    def where(self, condition: pl.Expr) -> "Lines":
        kept = self.each(condition)
        return Lines(self.name, self.text.filter(kept), self.numbers.filter(kept))

    def filled(self, comments: str = "") -> "Lines":
        """The lines that are not blank and start with none of `comments`. There must be one."""
        lines = self.where(~LINE.str.head(1).is_in(["", *comments]))
        if not lines:
            raise InputError(f"{self.name} is empty. Check the export that made it.")
        return lines

    def place(self, row: int) -> str:
        return f"{self.name}, line {self.numbers[row]}"

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.place(row)}: {message}")

    def refuse(self, wrong: ArrayLike, message: str | Callable[[int], str], offsets: Integers | None = None) -> None:
        """Stop at the first line that is `wrong`, or with `offsets` at the first such part of a line."""
        for at in np.flatnonzero(wrong)[:1].tolist():
            row = at if offsets is None else int(part_of(offsets, at))
            raise self.error(row, message if isinstance(message, str) else message(at))

    def floats(self, cells: pl.Series, offsets: Integers) -> Floats:
        """The cells of these lines as numbers, with NaN for a gap."""
        values: Floats = evaluate(cells, pl.first().str.strip_chars().cast(pl.Float64, strict=False)).to_numpy()
        odd = np.flatnonzero(~(np.abs(values) <= LARGEST))
        if (bad := odd[~is_missing(cells.gather(odd)).to_numpy()]).size:
            cause = "a number" if np.isnan(values[bad[0]]) else f"within the limit of {LARGEST:g}"
            message = f'{quote(cells[int(bad[0])].strip())} is not {cause}. Correct it, or write "?" for a gap.'
            raise self.error(int(part_of(offsets, bad[0])), message)
        return values
