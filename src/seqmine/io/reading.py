"""`read`: from whatever the user has to `Sequences`."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from seqmine.data.events import Ties
from seqmine.data.sequences import Kind, Sequences, Source
from seqmine.errors import InputError, option, printable, suggestion
from seqmine.files import expanded
from seqmine.io.formats import FORMATS, Format, module_of, opened_as
from seqmine.io.model_file import is_model_file
from seqmine.io.objects import read_object
from seqmine.io.options import Decimal, Layout, ReadOptions
from seqmine.io.samples import sample
from seqmine.io.text import read_text
from seqmine.signatures import Count, checked

Data: TypeAlias = Any
"""A `Sequences`, or anything that `read` takes."""

_SUFFIXES = {suffix: name for name, known in FORMATS.items() for suffix in known.suffixes}
_UCR_STEM = re.compile(r".+_(?:train|test)")


@checked
def read(
    source: Data,
    *,
    layout: Layout | None = None,
    id: str | Sequence[str] | None = None,
    time: str | None = None,
    item: str | None = None,
    columns: str | Sequence[str] | None = None,
    label: str | None = None,
    kind: Kind | None = None,
    ties: Ties | None = None,
    date_format: str | None = None,
    decimal: Decimal | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    input_format: Format | None = None,
    max_bytes: Count | None = None,
) -> Sequences:
    """Read sequences from a file, a table, an array, or Python lists.

    What is left unsaid is worked out from the data where only one reading fits. Otherwise the error names the
    option to pass.

    >>> read([[1.5, 2, 4], [3, None, 1]])
    <Sequences: 2 sequences of 3 numbers with 1 value missing>
    >>> read({"a": "GATTACA", "b": "TAG"})
    <Sequences: 2 sequences of 3 to 7 symbols over an alphabet of 4>

    Args:
        source: A path, "-" for standard input, or "sample:NAME"; a data frame or an Arrow table; an array (1-D one
            series, 2-D a series a row, 3-D series by time by channel); a list of strings or of lists, nested once more
            for itemsets; or a dict of those by id.
        layout: How a table holds its sequences: a row for each event or reading (long), a series in each column, a
            channel of one series in each column, or a sequence in each row.
        id: The column of ids, or several such as "lat,long".
        time: The column of dates or times.
        item: The column that says what each event was.
        columns: The columns of values: names such as "a,b,c", or a range such as "first:last".
        label: The column of class labels.
        kind: What the values are, where digits could be numbers or symbols.
        ties: Whether events at one time form an itemset (together, the default) or keep the order of the file.
        date_format: How dates are written, such as "%d/%m/%Y".
        decimal: The decimal mark.
        header: Whether the table's first row names its columns.
        sheet: The name of the sheet to read in a workbook.
        input_format: The file's format, where its name does not tell.
        max_bytes: The most that a compressed file may expand to.
    """
    options = ReadOptions(
        layout, id, time, item, columns, label, kind, ties, date_format, decimal, header, sheet, input_format, max_bytes
    )
    if isinstance(source, str) and source.startswith("sample:"):
        source = sample(source.removeprefix("sample:"))
    if is_dated_series(source):
        source = source.to_frame()
    if isinstance(source, Sequences):
        options.allow_only(because=f"{source.source.name} has been read already")
        return source
    if isinstance(source, str) and source == "-":
        data = _read_piped(options)
    elif isinstance(source, str | os.PathLike):
        data = _read_file(expanded(source), options)
    elif _is_frame(source):
        from seqmine.io.frames import table_of
        from seqmine.io.layouts import read_table

        options.refuse("header", "sheet", "input_format", "max_bytes", because="the data is not a file")
        data = read_table(table_of(source, options), options)
    else:
        options.allow_only("kind", because="the data is not a table")
        data = read_object(source, kind, Source())
    return replace(data, source=replace(data.source, options=options.given)) if options.given else data


def _is_frame(source: Any) -> bool:
    """Whether this is a table. A series is one only if it holds lists, and is otherwise an array."""
    if type(source).__name__ == "Series":
        return type(source.dtype).__name__ in ("List", "Array", "Struct")
    return type(source).__name__ in ("DataFrame", "LazyFrame") or hasattr(source, "__arrow_c_stream__")


def _read_piped(options: ReadOptions) -> Sequences:
    """Standard input goes through a file, since some formats cannot be read from start to end."""
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError('"-" stands for standard input, but nothing is piped in. Pipe the data in, or name a file.')
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with (path := Path(folder, "stdin")).open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return _read_file(path, options)


def _read_file(path: Path, options: ReadOptions) -> Sequences:
    name = Path(path.name.lower().removesuffix(".gz"))
    known = options.input_format or _SUFFIXES.get(name.suffix)
    try:
        if is_model_file(path):
            raise InputError(f"{printable(str(path))} is a saved model, not data. Give it as {option('model')}.")
        known = known or _signed(path)
        if known and FORMATS[known].binary:
            return module_of(known).read_file(path, options)
        content = read_text(path, options.max_bytes)
    except OSError as error:
        raise unreadable(path, error) from None
    return module_of(known or _recognised(name.stem, content, options)).read_content(path, content, options)


def _signed(path: Path) -> Format | None:
    """The binary format that a file's first bytes declare. Looking at a pipe would use them up."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return opened_as(file.read(512), [name for name, known in FORMATS.items() if known.binary])


def _recognised(stem: str, content: bytes, options: ReadOptions) -> Format:
    """The format of a text whose extension does not tell."""
    if known := opened_as(content, [name for name, known in FORMATS.items() if not known.binary]):
        return known
    as_table = options.kind not in (None, "numbers") or options.given.keys() - {"kind", "decimal", "max_bytes"}
    return "ucr" if _UCR_STEM.fullmatch(stem) and not as_table else "table"


def is_dated_series(source: Any) -> bool:
    """Whether this is a pandas series with dates for an index, which is then a table of one column."""
    return (
        hasattr(source, "to_frame")
        and getattr(getattr(getattr(source, "index", None), "dtype", None), "kind", "") == "M"
    )


def unreadable(path: Path, error: OSError) -> InputError:
    """Explain why a file could not be opened."""
    message = f"{printable(str(path))} cannot be read: {(error.strerror or str(error)).lower()}."
    if isinstance(error, FileNotFoundError) and path.parent.is_dir():
        hint = suggestion(path.name, sorted(other.name for other in path.parent.iterdir()))
        message += f" {hint}" if hint.startswith("Did") else ""
    return InputError(message)
