"""Where a command's result goes.

Each function takes the command's input files, any file that its verb has itself `written`, and its output options. It
checks them before any work is done, and returns what will write the result.
"""

import shutil
import sys
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any, Literal

from seqmine.compute.blocks import slices
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, printable
from seqmine.files import exists, expanded, write_whole
from seqmine.io.model_file import is_model_file
from seqmine.io.saving import is_for_residues
from seqmine.io.store import is_store
from seqmine.models.model import Model
from seqmine.results.result import Result
from seqmine.verbs.converting import convert
from seqmine.verbs.modelling import account_of_fit

_ROWS_IN_A_TERMINAL = 100
_TABLES_AND_REPORTS = (".csv", ".tsv", ".xlsx", ".parquet", ".arrow", ".jsonl", ".html")
_HINT = "Add --format table to see it all."


def for_result(
    inputs: list[Path],
    written: str | None,
    *,
    out: str | None = None,
    plot: str | None = None,
    format: Literal["table", "csv", "tsv", "json"] | None = None,
    table: str | None = None,
    figure: str | None = None,
) -> Callable[[Result], None]:
    """Write a table and, on request, a figure.

    Args:
        out: Write to this file instead, by its name: .csv, .tsv, .xlsx, .parquet, .arrow, .json, .jsonl, .html for a
            report, .npy for a matrix, or .txt, .fasta or .sto for an alignment.
        plot: Also write the figure to this .html file, which needs no network to open.
        format: What to print. The default is a table in a terminal, and CSV in a pipe.
        table: Which of the result's tables to write, if not the main one.
        figure: Which of the result's figures to plot, if not the main one.
    """
    from seqmine.io.writing import TABLE_FORMATS, format_of

    if figure is not None and plot is None:
        raise InputError(f"{option('figure')} goes with {option('plot')}.")
    if written is not None:
        _checked(written, inputs)
    for name, formats in ((out, (*TABLE_FORMATS, "npy", "txt", "html")), (plot, ("html",))):
        if name is not None and not (is_for_residues(_checked(name, inputs)) and name is out):
            format_of(Path(name), formats)

    def write(result: Result) -> None:
        rows = result.named_table(table) if table else None
        tell(result.summary)
        if plot is not None:
            from seqmine.results.report import figure_page

            with write_whole(plot) as file:
                file.write(figure_page(result.plot(figure)).encode())
            tell(f"Wrote {plot}")
        if out is not None:
            result.save(out, table)
            tell(f"Wrote {out}")
        if (out or written) and format is None:
            return
        if rows is None and (format == "table" or (format is None and sys.stdout.isatty())) and (text := result.text):
            from seqmine.results.text import first_lines

            sys.stdout.write(f"{text if format else first_lines(text, _ROWS_IN_A_TERMINAL, _HINT)}\n")
        else:
            _print(result.table if rows is None else rows, format)

    return write


def for_model(
    inputs: list[Path],
    written: None,
    *,
    out: str | None = None,
    plot: str | None = None,
    format: Literal["table", "csv", "tsv", "json"] | None = None,
    table: Literal["parameters", "candidates", "history"] | None = None,
) -> Callable[[Model], None]:
    """Save a model, or print its parameters.

    Args:
        out: Save the model to this file, which other commands take as their model. A name such as .csv gets the table.
        plot: Also write the figure to this .html file, which needs no network to open.
        format: What to print. The default is a table in a terminal, and CSV in a pipe.
        table: Which table to write: the parameters, the forms that were tried, or the bits at each step.
    """
    saved = out if out and Path(out).suffix.lower() not in _TABLES_AND_REPORTS else None
    if saved:
        _check_replaceable(saved, inputs, is_model_file)
    show = for_result(inputs, saved, out=None if saved else out, plot=plot, format=format, table=table)

    def write(model: Model) -> None:
        show(account_of_fit(model))
        if saved:
            model.save(saved)
            tell(f"Wrote {saved}")

    return write


def for_data(
    inputs: list[Path],
    written: None,
    *,
    out: str | None = None,
    plot: str | None = None,
    format: Literal["table", "csv", "tsv", "json"] | None = None,
) -> Callable[[Sequences], None]:
    """Write sequences, as convert does.

    Args:
        out: Write to this file instead, in the format that its name says, such as .fasta, .spmf, .csv or .parquet.
        plot: Also write a figure to this .html file, which needs no network to open.
        format: What to print. The default is a table in a terminal, and CSV in a pipe.
    """
    show = for_result(inputs, out, plot=plot, format=format)
    return lambda data: show(convert(data, out))


def for_number(
    inputs: list[Path], written: None, *, out: str | None = None, format: Literal["csv", "tsv", "json"] | None = None
) -> Callable[[float], None]:
    """Print a number.

    Args:
        out: Write it to this file instead, as a table: .csv, .tsv, .json or .parquet.
        format: Print it as a table of one row, in this format.
    """
    import polars as pl

    from seqmine.io.writing import TABLE_FORMATS, format_of, save_table

    form = out and format_of(_checked(out, inputs), TABLE_FORMATS)

    def write(number: float) -> None:
        table = pl.DataFrame({"distance": [number]})
        if out and form:
            save_table(table, Path(out), form)
        if format:
            _print(table, format)
        elif not out:
            sys.stdout.write(f"{number}\n")

    return write


def for_saving(inputs: list[Path], written: None, *, out: str) -> Callable[[Any], None]:
    """Save an index.

    Args:
        out: The file to write. Other commands take it in place of the data.
    """
    _check_replaceable(out, inputs, is_store)

    def write(made: Any) -> None:
        made.save(out)
        tell(f"Wrote {out}: {repr(made).strip('<>')}")

    return write


def _check_replaceable(name: str, inputs: list[Path], is_ours: Callable[[Path], bool]) -> None:
    if exists(path := _checked(name, inputs)) and path.stat().st_size and not is_ours(path):
        raise InputError(f"{printable(name)} exists and was not saved by seqmine. Remove it, or choose another name.")


def _checked(name: str, inputs: list[Path]) -> Path:
    path = expanded(name)
    if (exists(path) and path.is_dir()) or not exists(path.parent):
        cause = "it is a folder" if exists(path) else "its folder does not exist"
        raise InputError(f"{printable(name)} cannot be written: {cause}.")
    if exists(path) and any(_same(path, source) for source in inputs):
        raise InputError(f"{printable(name)} is also the input, which would be lost. Choose another name.")
    return path


def _same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(expanded(other))
    except OSError:
        return False


def tell(line: str) -> None:
    sys.stderr.write(printable(line) + "\n")


def _print(table: Any, form: str | None) -> None:
    from seqmine.io.writing import write_table
    from seqmine.results.text import as_text

    terminal = sys.stdout.isatty()
    if form == "table" or (form is None and terminal):
        most, width = (len(table), sys.maxsize) if form else (_ROWS_IN_A_TERMINAL, shutil.get_terminal_size().columns)
        sys.stdout.write(as_text(table, most, width, _HINT) + "\n")
        return
    # Through a buffer, so that a closed pipe is met by Python and not inside Polars.
    for rows in [slice(0, len(table))] if form == "json" else slices(0, len(table) or 1, 1 << 18):
        buffer = BytesIO()
        write_table(table[rows], buffer, form or "csv", header=not rows.start)
        if terminal:
            lines = buffer.getvalue().decode().split("\n")
            sys.stdout.write("\n".join("\t".join(map(printable, line.split("\t"))) for line in lines))
        else:
            # An unbuffered stream may take only a part.
            rest = buffer.getbuffer()
            while rest:
                rest = rest[sys.stdout.buffer.write(rest) :]
