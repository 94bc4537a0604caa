"""Numbers from cells, however they are spelled, and what a column's cells look like."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqmine.data.building import LARGEST
from seqmine.errors import InputError, option, quote
from seqmine.io.dates import CLOCK, is_date
from seqmine.io.options import Decimal
from seqmine.io.table import Table, evaluate, is_list

Content = Literal["numbers", "dates", "clocks", "text", "mixed", "lists", "empty"]
"""What most of a column's cells are. `mixed` is text with some numbers, or digits that look like codes."""

MISSING = frozenset({"", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none"})

# Amounts such as $5 and (5) pass for numbers, so that they are refused by line and not left out as text.
_NUMBER = re.compile(
    r"[-+\u2212($€£ ]*(?:[.,]?\d+(?:[.,'\u2019\s]\d+)*\.?(?:e[-+]?\d+)?|inf(?:inity)?)[-)%$€£ ]*", re.I
)
# Dates, versions and IP addresses have several points too, but not between groups of thousands.
_DOTTED = re.compile(r"(?![1-9]\d{0,2}(?:\.\d{3})+$)\d+(?:\.\d+){2,}")
_GROUPED = r"^[-+]?(?:[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?$"
_DOUBTFUL = r"^\s*[-+\u2212]?[1-9][0-9]{0,2}[MARKS][0-9]{3}\s*$"
_SAMPLED_CELLS = 4000
_SEARCHED_ROWS = 100_000


def _proof(mark: str, other: str) -> str:
    """A pattern for the numbers that make sense only if `mark` is the decimal mark."""
    fraction = rf"(?:[0-9]*[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}})|(?:0?|[0-9]{{4,}})[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    grouped = rf"[0-9]{{1,3}}(?:(?:[{other}' \u00a0\u202f][0-9]{{3}})+[{mark}][0-9]+|(?:[{other}][0-9]{{3}}){{2,}})"
    return rf"^\s*[-+]?(?:{fraction}|{grouped})\s*$"


PROOFS: dict[Decimal, str] = {".": _proof(".", ","), ",": _proof(",", ".")}


def content_of(cell: str) -> Content:
    """What one cell looks like.

    >>> [content_of(cell) for cell in ("1.234,5", "31.01.2024", "9:30", "n/a", "x1")]
    ['numbers', 'dates', 'clocks', 'empty', 'text']
    """
    cell = cell.strip()
    if cell.lower() in MISSING:
        return "empty"
    if _NUMBER.fullmatch(cell) and not _DOTTED.fullmatch(cell):
        return "numbers"
    return "clocks" if CLOCK.fullmatch(cell) else "dates" if is_date(cell) else "text"


def contents(table: Table) -> list[Content]:
    """What each column holds. A sample of its cells decides, but none with a number near its top is called text."""
    size = min(max(_SAMPLED_CELLS // len(table.columns), 5), 100)
    found = [_content(cells, size) for cells in table.columns]
    texts = [at for at, content in enumerate(found) if content == "text" and table.columns[at].dtype == pl.String]
    if texts:
        cells = pl.concat([table.columns[at].head(_SEARCHED_ROWS) for at in texts])
        number = pl.first().str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        numeric = evaluate(cells, number.is_finite().fill_null(False)).to_numpy().reshape(len(texts), -1)
        for at in np.compress(numeric.any(axis=1), texts):
            found[at] = "mixed"
    return found


def _content(cells: pl.Series, size: int) -> Content:
    dtype = cells.dtype
    if cells.null_count() == len(cells):
        return "empty"
    if is_list(cells):
        return "lists"
    if dtype != pl.String:
        return "numbers" if dtype.is_numeric() else "dates" if dtype.is_temporal() else "text"
    sample = cells.slice(0, size).to_list()
    votes = Counter(map(content_of, filter(None, sample)))
    if votes.keys() <= {"empty"}:
        sample = cells.filter(~is_missing(cells)).slice(0, size).to_list()
        votes = Counter(map(content_of, sample))
    ranked: tuple[Content, ...] = ("numbers", "dates", "clocks", "text")
    most = max(ranked, key=votes.__getitem__)
    if most == "numbers" and any(re.fullmatch(r"0\d+", cell) for cell in sample if cell):
        return "mixed"
    return most if votes[most] else "empty"


def numbers(table: Table, columns: Sequence[int], order: Literal["C", "F"] = "F") -> NDArray[Any]:
    """The columns as floats, rows by columns, with NaN for a gap. `order` is the layout in memory, as in NumPy."""
    parsed = {at: table.columns[at] for at in columns}
    if texts := [at for at, cells in parsed.items() if not cells.dtype.is_numeric()]:
        height = table.height
        stacked = (_parse_typed if table.stores_numbers else _parse)(
            pl.concat([table.spelled(at) for at in texts]),
            table,
            lambda cell: table.place(cell % height, texts[cell // height]),
        )
        parsed |= {at: stacked.slice(n * height, height) for n, at in enumerate(texts)}
    dtype = pl.Float32() if all(cells.dtype == pl.Float32 for cells in parsed.values()) else pl.Float64()
    floats = [cells if cells.dtype == dtype else cells.cast(dtype) for cells in parsed.values()]
    if order == "F":
        values = pl.concat(floats).to_numpy().reshape(len(floats), -1).T
    else:
        values = pl.DataFrame({str(n): cells for n, cells in enumerate(floats)}).to_numpy(order="c")
    if max(float(np.fmax.reduce(values, axis=None)), -float(np.fmin.reduce(values, axis=None))) > LARGEST:
        row, column = np.argwhere(np.abs(values, dtype=np.float64) > LARGEST)[0].tolist()
        wild = values[row, column]
        cause = "is not a finite number" if np.isinf(wild) else f"is beyond the limit of {LARGEST:g}"
        raise InputError(f"{table.place(row, columns[column])}: {wild} {cause}. Correct it, or empty it for a gap.")
    return values


def _parse_typed(cells: pl.Series, table: Table, place: Callable[[int], str]) -> pl.Series:
    """Stored numbers neither show the decimal mark nor follow it."""
    stored = cells.cast(pl.Float64, strict=False)
    return _parse(cells.set(stored.is_not_null(), None), table, place).fill_null(stored)


def _parse(cells: pl.Series, table: Table, place: Callable[[int], str]) -> pl.Series:
    mark = table.decimal or _decimal_mark(cells, table.points_may_group, place)
    text = pl.first()
    if mark == ",":
        text = text.str.replace_all(".", "'", literal=True).str.replace(",", ".", literal=True)
    values = evaluate(cells, text.str.strip_chars().cast(pl.Float64, strict=False))
    if values.null_count() == cells.null_count():
        return values
    odd = (values.is_null() & cells.is_not_null()).arg_true()
    text = text.str.normalize("NFKC").str.strip_chars().str.replace_many({"\u2212": "-", "\u2019": "'"})
    text = pl.when(text.str.contains(_GROUPED)).then(text.str.replace_all("[,' ]", "")).otherwise(text)
    mended = evaluate(cells.gather(odd), text.cast(pl.Float64, strict=False))
    if (bad := odd.filter(mended.is_null() & ~is_missing(cells.gather(odd)))).len():
        cell = bad[int((bad % table.height).arg_min() or 0)]
        marked = f" with {quote(mark)} as the decimal mark" if re.fullmatch(r"[-\d]*[.,][\d.,]*", cells[cell]) else ""
        raise InputError(
            f"{place(cell)}: {quote(cells[cell].strip())} is not a number{marked}. "
            f"Correct it, empty it for a gap, or name the columns of values with {option('columns')}."
        )
    return values.scatter(odd, mended)


def _decimal_mark(cells: pl.Series, points_may_group: bool, place: Callable[[int], str]) -> Decimal:
    marks = [",", "."] if points_may_group else [","]
    if not evaluate(cells, pl.first().str.contains_any(marks).any())[0]:
        return "."
    proven = {mark: evaluate(cells, pl.first().str.contains(proof).sum())[0] for mark, proof in PROOFS.items()}
    if any(proven.values()):
        return max(proven, key=proven.__getitem__)
    if (doubtful := cells.str.contains(_DOUBTFUL.replace("MARKS", "".join(marks))).arg_true()).len():
        cell = cells[doubtful[0]].strip()
        raise InputError(
            f"{place(doubtful[0])}: {quote(cell)} may be {re.sub('[.,]', '', cell)} or have three decimals. "
            f"Give the decimal mark: {option('decimal', '.')} or {option('decimal', ',')}."
        )
    return "."


def is_missing(cells: pl.Series) -> pl.Series:
    return evaluate(cells, pl.first().str.strip_chars().str.to_lowercase().is_in(list(MISSING)).fill_null(True))
