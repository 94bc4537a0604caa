"""Tables out: CSV, TSV, Excel, Parquet, Arrow, JSON and JSON Lines."""

from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import polars as pl

from seqmine.compute.blocks import slices
from seqmine.compute.progress import Task
from seqmine.data.columns import readable
from seqmine.errors import InputError, LimitError, printable
from seqmine.files import write_whole

_CELLS_AT_ONCE = 1 << 22
TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet", "arrow", "json", "jsonl")
# Text that already has apostrophes before a formula gets one more, so that a reader can always take one off.
_FORMULA = r"^'*(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def format_of(path: Path, formats: tuple[str, ...]) -> str:
    """The format that a file's name asks for."""
    if (suffix := path.suffix.lower().removeprefix(".")) not in formats:
        endings = ", ".join(f".{name}" for name in formats)
        raise InputError(f"{printable(str(path))}: the name does not say which format to write. End it in {endings}.")
    return suffix


def save_table(table: pl.DataFrame, path: Path, form: str) -> None:
    with write_whole(path) as file:
        write_table(table, file, form)


def write_table(table: pl.DataFrame, file: BinaryIO, form: str, header: bool = True) -> None:
    if form == "parquet":
        table.write_parquet(file)
    elif form == "arrow":
        table.write_ipc(file, compat_level=pl.CompatLevel.oldest())
    elif form == "xlsx":
        _write_workbook(_flat(table), file)
    elif form == "jsonl":
        file.write(table.write_ndjson().encode())
    elif form == "json":
        file.write(table.write_json().encode() + b"\n")
    else:
        # The header is written as a row, since quoting a formula could make two names the same.
        names = pl.DataFrame([table.columns], orient="row")
        parts = [table[rows] for rows in slices(0, len(table), _CELLS_AT_ONCE // table.width + 1)]
        with Task("Writing", len(parts) + header) as task:
            for rows in [names] * header + parts:
                task.step(1)
                # Through a buffer, since Polars writes to a file's descriptor and would go around any compression.
                _flat(rows).with_columns(_as_text(pl.col(pl.String)), *_instants()).write_csv(
                    buffer := BytesIO(), include_header=False, separator="," if form == "csv" else "\t"
                )
                file.write(buffer.getbuffer())


def _write_workbook(table: pl.DataFrame, file: BinaryIO) -> None:
    """Cell by cell and by type, since a writer that goes by content would take some text for formulas or links."""
    try:
        from xlsxwriter import Workbook
    except ImportError:
        raise InputError("Writing Excel files needs one more package. Run: pip install XlsxWriter") from None
    longest = table.select(pl.max_horizontal(0, pl.col(pl.String).str.len_chars().max())).item()
    if len(table) >= 1 << 20 or table.width > 1 << 14 or longest >= 1 << 15:
        raise LimitError(
            "An Excel sheet holds 1,048,575 rows of 16,384 cells, of 32,767 letters. Write .csv or .parquet."
        )
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book, Task("Writing", table.width) as task:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for number, column in enumerate(table.iter_columns()):
            task.step(1)
            write, style = sheet.write_number, None
            if column.dtype == pl.Boolean:
                write = sheet.write_boolean
            elif _is_excel_time(column):
                shown = "yyyy-mm-dd" + " hh:mm:ss" * (column.dtype != pl.Date)
                write, style = sheet.write_datetime, book.add_format({"num_format": shown})
            elif not column.dtype.is_numeric() or _is_too_long(column):
                write = sheet.write_string
                column = column.dt.to_string("iso:strict") if column.dtype.is_temporal() else column.cast(pl.String)
            sheet.set_column(number, number, 20 if style else min(max(len(column.name) + 3, 12), 40))
            sheet.write_string(0, number, column.name, bold)
            for row, value in enumerate(column.to_list(), start=1):
                if value != value:
                    sheet.write_string(row, number, "NaN")
                elif value is not None:
                    write(row, number, value, style)


def _is_too_long(column: pl.Series) -> bool:
    """Excel keeps 15 digits of a number. Whole numbers with more go as text."""
    return column.dtype.is_integer() and bool((column.cast(pl.Float64).abs() >= 1e15).any())


def _is_excel_time(column: pl.Series) -> bool:
    """Excel has no zones, nothing before March 1900, and nothing finer than a millisecond. Other times go as text."""
    if not (column.dtype == pl.Date or (isinstance(column.dtype, pl.Datetime) and not column.dtype.time_zone)):
        return False
    instants = column.cast(pl.Datetime("us"))
    return bool(((instants >= datetime(1900, 3, 1)) & (instants.dt.microsecond() % 1000 == 0)).all())


def _as_text(cells: pl.Expr) -> pl.Expr:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return pl.when(runs).then(cells.str.replace("^", "'")).otherwise(cells)


def _instants() -> list[pl.Expr]:
    """Instants as text, with an offset in the columns that have a zone."""
    form = "%Y-%m-%dT%H:%M:%S%.f"
    naive, zoned = pl.selectors.datetime(time_zone=None), pl.selectors.datetime(time_zone="*")
    return [naive.dt.to_string(form), zoned.dt.to_string(form + "%:z")]


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """For the formats whose cells hold one value: patterns and durations as text, other lists and records as JSON."""
    if not any(dtype.is_nested() or dtype == pl.Duration for dtype in table.dtypes):
        return table
    return pl.DataFrame([_as_json(column) if column.dtype.is_nested() else column for column in map(readable, table)])


def _as_json(column: pl.Series) -> pl.Series:
    records = column.alias("").to_frame().to_struct(column.name).struct.json_encode()
    return records.str.strip_prefix('{"":').str.strip_suffix("}").set(column.is_null(), None)
