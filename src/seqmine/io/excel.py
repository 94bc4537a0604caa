"""Excel workbooks. A sheet's cells are taken as text, so that ids keep their digits, and are typed by their role."""

import re
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as ZlibError

import polars as pl

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, listing, option, printable, quote, suggestion
from seqmine.io.blanks import without_blank_rows
from seqmine.io.layouts import read_table
from seqmine.io.options import ReadOptions
from seqmine.io.outline import MOST_LINES, Row, outline_of_rows
from seqmine.io.table import Table, key
from seqmine.io.text import check_size

_CORNER = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_BYTES_A_CELL = 32


def read_file(path: Path, options: ReadOptions) -> Sequences:
    name, content = printable(path.name), path.read_bytes()
    try:
        import fastexcel
    except ImportError:
        raise InputError(
            f'{name} is a workbook, which needs the extra "excel". Run `pip install ".[excel]"` in seqmine\'s folder, '
            "or `pip install fastexcel XlsxWriter`."
        ) from None
    try:
        if is_zipfile(BytesIO(content)):
            _check_archive(ZipFile(BytesIO(content)), name, options.max_bytes)
        book = fastexcel.read_excel(content)
        sheet = _sheet(book, name, options.sheet)
        cells = _cells(book, sheet)
        if marked := options.decimal == "," or _may_have_decimal_commas(cells):
            cells = _with_text_set_apart(cells, book, sheet)
    except (fastexcel.FastExcelError, BadZipFile, ZlibError, EOFError, RuntimeError):
        raise InputError(
            f"{name} is not a workbook, or is damaged or locked. Save it again as .xlsx, without a password."
        ) from None
    account = [f"sheet {quote(sheet)}"] * (len(book.sheet_names) > 1)
    return read_table(replace(_table(cells, path, options, account), stores_numbers=marked), options)


def _check_archive(archive: ZipFile, name: str, max_bytes: int | None) -> None:
    """Limit the bytes that it unpacks to, and those of each sheet as a grid, in which empty cells count too."""
    check_size(name, sum(part.file_size for part in archive.infolist()), max_bytes)
    for part in archive.infolist():
        with archive.open(part) as stream:
            if corner := _CORNER.search(stream.read(4096)):
                width = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
                check_size(name, width * int(corner[2]) * _BYTES_A_CELL, max_bytes)
    # A part that is larger than it claims to be fails its checksum.
    if archive.testzip():
        raise BadZipFile


def _sheet(book: Any, name: str, wanted: str | None) -> str:
    sheets: list[str] = book.sheet_names
    if wanted is not None:
        if found := [sheet for sheet in sheets if key(sheet) == key(wanted)]:
            return found[0]
        raise InputError(f"{name} has no sheet {quote(wanted)}. {suggestion(wanted, sheets)}")
    filled = sheets if len(sheets) == 1 else [s for s in sheets if book.load_sheet(s, header_row=None, n_rows=1).height]
    if len(filled) > 1:
        raise InputError(
            f"{name} has the sheets {listing(filled, 20)}. Choose one, as in {option('sheet', filled[0])}."
        )
    return (filled or sheets)[0]


def _cells(book: Any, sheet: str) -> pl.DataFrame:
    """Every row of the sheet as text. fastexcel rounds the numbers that it spells, so they are loaded as such too."""
    texts, floats = (
        book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype).to_polars() for dtype in ("string", "float")
    )

    def exact(name: str) -> pl.Expr:
        text, number = pl.col(name), pl.lit(floats[name])
        # A date is stored as its midnight, and a time of day as one on the last day of 1899.
        plain = text.str.replace(r"^1899-12-3[01] |^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
        rounded = text.cast(pl.Float64, strict=False) != number
        return pl.when(rounded).then(number.cast(pl.String)).otherwise(plain).alias(name)

    return texts.select(map(exact, texts.columns))


def _may_have_decimal_commas(cells: pl.DataFrame) -> bool:
    return any(column.str.contains(",[0-9]").any() for column in cells)


def _with_text_set_apart(cells: pl.DataFrame, book: Any, sheet: str) -> pl.DataFrame:
    """Put a space after the text 2.125, to tell it from the number. Loaded as booleans, only text is null."""
    stored = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="boolean").to_polars()

    def set_apart(name: str) -> pl.Expr:
        text = pl.col(name)
        alike = text.str.contains(".", literal=True) & text.cast(pl.Float64, strict=False).is_not_null()
        return pl.when(alike & pl.lit(stored[name]).is_null()).then(text + " ").otherwise(text).alias(name)

    return cells.select(map(set_apart, cells.columns))


def _table(cells: pl.DataFrame, path: Path, options: ReadOptions, account: list[str]) -> Table:
    name = printable(path.name)
    first = enumerate(cells.head(MOST_LINES).fill_null("").rows())
    rows = [Row([cell.strip() for cell in row], at, at + 1) for at, row in first]
    outline = outline_of_rows(rows, name, options.header, "row")
    start, titles = outline.rows[0].start, outline.header.cells if outline.header else [""] * cells.width
    account += outline.account("row")
    body, kept = without_blank_rows(cells[start:], account, "row")
    # A title may reach further than the table below it.
    used = [at for at, column in enumerate(body) if titles[at] or column.count()]
    used = list(range(used[0], used[-1] + 1))
    return Table(
        name=name,
        stem=path.stem,
        columns=[body.to_series(at) for at in used],
        titles=[titles[at] for at in used],
        headed=outline.header is not None,
        locate=lambda row: f"row {start + 1 + (row if isinstance(kept, slice) else kept[row])}",
        decimal=options.decimal,
        account=account,
    )
