"""The outline of a text or a sheet, from its first lines: the separator, the header, and where the data starts."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import StringIO
from itertools import islice, pairwise, takewhile
from statistics import median_high

from seqmine.errors import InputError, counted, option, quote
from seqmine.io.cells import content_of
from seqmine.io.headings import ID, INDEX, LABEL, OWNER
from seqmine.io.options import ReadOptions

# In order of preference: commas and spaces also turn up inside cells.
_SEPARATORS = "\t;|, "
_SAMPLED_BYTES = 1 << 14
MOST_LINES = 200


@dataclass(frozen=True)
class Row:
    """Cells without stray spaces, and the lines of the file that they span, from 0 and with an exclusive end."""

    cells: list[str]
    start: int
    end: int

    @property
    def reach(self) -> int:
        """The number of cells up to the last that is filled."""
        return len(self.cells) - len(list(takewhile(lambda cell: not cell, reversed(self.cells))))


@dataclass(frozen=True)
class Outline:
    """A table's header if it has one, the first of its rows, and the count of filled lines above both."""

    header: Row | None
    rows: list[Row]
    above: int

    def account(self, noun: str) -> list[str]:
        skipped = [f"skipped {counted(self.above, noun)} above the table"] * bool(self.above)
        return skipped + ["no header"] * (self.header is None)


def first_lines(content: bytes) -> list[str]:
    """Enough lines to get past any notes and into the data, but few if they are long."""
    lines: list[str] = []
    size = 0
    for match in islice(re.finditer(rb"(\n*[^\n]+)\n?", content), MOST_LINES):
        lines += match[1].decode().split("\n")
        size += len(match[0])
        if size > _SAMPLED_BYTES and sum(len(line) * 2 > len(match[1].strip()) for line in lines) > 3:
            break
    return lines


def separator_of(lines: Sequence[str], options: ReadOptions) -> str | None:
    """The separator, or None for a single column. A space stands for any run of spaces."""
    filled = [re.sub(r'"[^"]*"', "x", line).strip(" ") for line in lines if line.strip() and line[0] != "#"]
    # Lines such as 1,5 are one column with decimal commas if they stand under a single name.
    figures = [content_of(line) in ("numbers", "empty") and not re.search(r"\s|,.*,", line) for line in filled[1:]]
    if figures and all(figures) and (options.decimal == "," or not re.search("[\t;|,]", filled[0])):
        return None
    marks = ["".join(mark for mark in _SEPARATORS if mark in line) for line in filled]
    if marks.count("") * 2 > len(marks):
        return None
    # The sniffer wants lines that are alike, so it is shown which marks the later ones have, and not how many.
    sample = "\n".join(marks[len(marks) // 2 :])
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(sample, _SEPARATORS).delimiter
    except csv.Error:
        return None


def outline_of(lines: Sequence[str], separator: str, name: str, header: bool | None) -> Outline:
    reader = csv.reader(StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    try:
        for cells in reader:
            rows.append(Row([cell.strip() for cell in cells], start, start := reader.line_num))
    except csv.Error as error:
        raise InputError(f"{name}, line {start + 1} is not a row of a table: {error}. Check the file.") from None
    return outline_of_rows(rows, name, header, "line")


def outline_of_rows(rows: list[Row], name: str, header: bool | None, noun: str) -> Outline:
    """`noun` is what messages call a row."""
    rows = [row for row in rows if row.reach]
    if not rows:
        raise InputError(f"{name} is empty. Check the export that made it.")
    above = _count_notes(rows, header)
    first, *rest = rows[above:]
    if header is None and (header := _is_header(first, rest)) is None:
        raise InputError(
            f"{name}, {noun} {first.start + 1}: {quote(','.join(first.cells), 30)} may name the columns or hold "
            f"values. Pass {option('header', True)} or {option('header', False)}."
        )
    if header and not rest:
        raise InputError(f"{name} has a header but no rows. If that {noun} is data, pass {option('header', False)}.")
    return Outline(first, rest, above) if header else Outline(None, [first, *rest], above)


def _count_notes(rows: list[Row], header: bool | None) -> int:
    """How many rows of titles, comments and export details stand above the table."""
    width = median_high(row.reach for row in rows[len(rows) // 2 :])
    worded = list(takewhile(lambda row: _look(row.cells[0]) != "numbers", rows[:-1]))
    for at in range(1, len(worded) + 1 if header is not False else 0):
        narrower = all(row.reach < min(width, rows[at].reach) for row in rows[:at])
        wordy = all(_look(row.cells[0]) == "text" for row in rows[: at + 1])
        set_off = wordy and width <= 2 and rows[at].start > rows[at - 1].end
        if (narrower or set_off) and rows[at].reach >= width and _names_values(rows[at], rows[at + 1 :]):
            return at
    # NumPy writes its header as a comment, which has the table's width and no comment after it.
    comments = len(list(takewhile(lambda row: row.cells[0].startswith("#"), worded)))
    if comments and not (rows[comments - 1].reach == width and _look(rows[comments].cells[0]) != "text"):
        return comments
    lone = list(takewhile(lambda row: row.reach == 1 < width and _look(row.cells[0]) == "text", worded))
    return max(comments - 1, 0 if header is False else _count_titles(lone, rows[len(lone) :], header))


def _count_titles(lone: list[Row], below: list[Row], header: bool | None) -> int:
    """How many of the rows of one cell are titles. Unless a header follows them, one that recurs is a symbol."""
    if not lone or header or _names_keys(below[0]):
        return len(lone)
    symbols = {cell for row in below for cell in row.cells}
    return len(list(takewhile(lambda row: row.cells[0] not in symbols, lone)))


def _names_keys(row: Row) -> bool:
    return any(name.fullmatch(cell) for name in (ID, LABEL) for cell in row.cells)


def _names_values(row: Row, below: list[Row]) -> bool:
    return bool(_is_header(row, below)) and any(_look(cell) != "text" for r in below[:5] for cell in r.cells if cell)


def _is_header(row: Row, below: list[Row]) -> bool | None:
    """Whether a row names the columns below it, or None if it may or may not."""
    looks = [_look(cell) for cell in row.cells]
    columns = ({_look(r.cells[at]) for r in below[:5] if at < len(r.cells)} - {"empty"} for at in range(len(looks)))
    differs = [bool(under - {look, "text"}) and look != "empty" for look, under in zip(looks, columns, strict=True)]
    figures = [cell for cell, look in zip(row.cells, looks, strict=True) if look == "numbers"]
    if _names_keys(row) or (looks[0] == "text" and differs[0]):
        return True
    if looks[0] == "dates" and not differs[0]:
        return False
    corner = INDEX.fullmatch(row.cells[0]) or OWNER.fullmatch(row.cells[0])
    if not figures:
        if any(differs) or (corner and "text" in looks) or looks.count("dates") > 2:
            return True
        # Symbols recur, and names do not.
        return "text" in looks and {cell for r in below for cell in r.cells if cell}.isdisjoint(row.cells)
    steps = steady_numbers(figures)
    if steps is None or not below:
        return False
    whole = all(cell.isdecimal() for cell in figures)
    years = whole and min(steps) >= 1800 and max(steps) <= 2100
    if corner or (looks[0] == "text" and (any(differs) or years)):
        return True
    fractions = [bool(re.search(r"\d[.,]\d", cell)) for r in below[:5] for cell in r.cells[1:]]
    return None if whole and len(steps) > 2 and sum(fractions) * 2 > len(fractions) else False


def steady_numbers(cells: Sequence[str]) -> list[float] | None:
    """The cells as numbers, if there are several and they keep rising or keep falling."""
    try:
        steps = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return None
    return steps if {(a < b) - (a > b) for a, b in pairwise(steps)} in ({1}, {-1}) else None


_look = lru_cache(1 << 12)(content_of)
