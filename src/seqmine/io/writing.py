"""Tables out: CSV, TSV, JSON and Parquet."""

from pathlib import Path
from typing import BinaryIO

import polars as pl

from seqmine.errors import InputError, printable
from seqmine.files import write_whole

TABLE_FORMATS = ("csv", "tsv", "json", "parquet")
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
    elif form == "json":
        file.write(table.write_json().encode() + b"\n")
    else:
        # The header is written as a row, since quoting a formula could make two names the same.
        names = pl.DataFrame([table.columns], orient="row")
        for rows in (names, table) if header else (table,):
            rows.with_columns(_as_text(pl.col(pl.String))).write_csv(
                file, include_header=False, separator="," if form == "csv" else "\t", datetime_format=_instants(rows)
            )


def _as_text(cells: pl.Expr) -> pl.Expr:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return pl.when(runs).then(cells.str.replace("^", "'")).otherwise(cells)


def _instants(table: pl.DataFrame) -> str:
    zoned = any(isinstance(dtype, pl.Datetime) and dtype.time_zone for dtype in table.dtypes)
    return "%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if zoned else "")
