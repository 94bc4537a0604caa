"""Tables in text files, with commas, tabs, semicolons, pipes or spaces between cells."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse, zip_longest
from pathlib import Path

import numpy as np
import polars as pl

from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, printable
from seqmine.io.blanks import filled, without_blank_rows
from seqmine.io.cells import MISSING, PROOFS, content_of
from seqmine.io.headings import is_key
from seqmine.io.layouts import read_table
from seqmine.io.options import Decimal, ReadOptions
from seqmine.io.outline import Outline, first_lines, outline_of, separator_of
from seqmine.io.table import Table, stem_of, unnamed

_PLAIN_NUMBER = re.compile(r"[-+]?(?!0\d)[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")
_QUOTED = rb'"[^"]*"'
_GUARDED = r"^'('*(?:\s*[=+\-@]|[\t\r]))"
_NO_SEPARATOR = "\x1f"


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    return read_table(parse_table(path, content, options), options)


def parse_table(path: Path, content: bytes, options: ReadOptions) -> Table:
    name = printable(path.name)
    options.refuse("sheet", because=f"{name} is not a workbook")
    separator = separator_of(lines := first_lines(content), options) or _NO_SEPARATOR
    aligned = separator == " " and (content.startswith(b" ") or b"  " in content or b"\n " in content)
    if aligned or any(f'{separator} "' in line for line in lines):
        content = _unpadded(content, separator)
        lines = first_lines(content)
    outline = outline_of(lines, separator, name, options.header)
    body = _Body(name, content, separator, outline.rows[0].start)
    titles = _titles(outline)
    samples = _samples(outline, titles, options)
    decimal = options.decimal or _proven_mark(_chosen(samples, titles, options))
    points_may_group = separator in ";\t"
    points = decimal == "." or (decimal is None and not points_may_group)
    floats = _plain_numbers(samples) if points and options.kind != "symbols" else []
    width, gap = max(len(titles), *(len(row.cells) for row in outline.rows)), _usual_gap(samples)
    frame = body.parse(width, floats, gap)

    account = outline.account("line") + ["decimal commas"] * (decimal == ",")
    frame = _without_spare_columns(frame, titles, body, account)

    def written() -> pl.DataFrame:
        """Among parsed numbers, a gap that is spelled out looks like an empty cell."""
        return body.parse(width, [], gap)[:, : frame.width] if floats and gap.encode() in content else frame

    frame, kept = without_blank_rows(frame, account, "line", written)
    return Table(
        name=name,
        stem=stem_of(path),
        columns=list(map(_unguarded, frame)) if b"'" in content else frame.get_columns(),
        titles=(titles + [""] * frame.width)[: frame.width],
        headed=outline.header is not None,
        locate=lambda row: f"line {body.lines()[kept][row]}",
        widths=lambda: body.widths()[kept],
        verbatim=lambda: parse_table(path, content, replace(options, kind="symbols")),
        decimal=decimal,
        points_may_group=points_may_group,
        account=account,
    )


@dataclass(frozen=True)
class _Body:
    """The rows of a file, which follow its first `skipped` lines."""

    name: str
    content: bytes
    separator: str
    skipped: int

    def parse(self, width: int, floats: list[int], gap: str) -> pl.DataFrame:
        """The cells as text, except that the columns `floats` are numbers if all are plain numbers or `gap`."""
        if b'"' in self.content:
            self._check_quotes()
        # Parsing numbers as the rows are split takes half the time of converting text afterwards.
        with suppress(pl.exceptions.PolarsError):
            return self._split(width, floats, gap)
        try:
            return self._split(max(width, int(self.widths().max())), [], gap)
        except pl.exceptions.PolarsError as error:
            reason = printable(str(error).splitlines()[0])
            raise InputError(f"{self.name} cannot be split into cells ({reason}). Check its quotes.") from None

    def _split(self, width: int, floats: list[int], gap: str) -> pl.DataFrame:
        numeric = list(map(str, floats))
        return pl.read_csv(
            self.content,
            has_header=False,
            separator=self.separator,
            skip_lines=self.skipped,
            schema=dict.fromkeys(map(str, range(width)), pl.String) | dict.fromkeys(numeric, pl.Float64),
            null_values=dict.fromkeys(numeric, gap) or None,
            missing_columns="insert",
        )

    def _check_quotes(self) -> None:
        """Polars runs rows together after a stray quote. One that opens a cell follows a separator or a quote."""
        text = np.frombuffer(self._text(), np.uint8)
        quotes = np.flatnonzero(text == ord('"'))
        opening = quotes[::2]
        stray = opening[(opening > 0) & ~np.isin(text[opening - 1], list(f'{self.separator}\n"'.encode()))]
        if stray.size or quotes.size % 2:
            line = self.skipped + 1 + np.count_nonzero(text[: stray[0] if stray.size else quotes[-1]] == ord("\n"))
            raise InputError(
                f"{self.name}, line {line}: a quotation mark is unclosed or inside a cell. "
                "Remove it, or double it and put the whole cell in quotes."
            )

    def lines(self) -> Integers:
        """The line that each row starts on, counting from 1. A quoted cell may span several."""
        text = np.frombuffer(self._text(), np.uint8)
        quotes_before = np.flatnonzero(text == ord('"')).searchsorted(np.flatnonzero(text == ord("\n")))
        return np.flatnonzero(np.append(True, quotes_before % 2 == 0)) + self.skipped + 1

    def widths(self) -> Integers:
        """The number of cells in each row."""
        content, skipped = self.content, self.skipped
        if b'"' in content:
            content, skipped = re.sub(_QUOTED, b"x", self._text()), 0
        count = pl.first().str.count_matches(self.separator, literal=True).cast(pl.Int64) + 1
        return pl.scan_lines(content).select(count).collect().to_series().to_numpy()[skipped:]

    def _text(self) -> memoryview:
        start = 0
        for _ in range(self.skipped):
            start = self.content.index(b"\n", start) + 1
        return memoryview(self.content)[start:]


def _unpadded(content: bytes, separator: str) -> bytes:
    """Without the spaces that Polars would take for empty cells, or that hide the quote at the start of a cell."""
    line = pl.first().str.strip_chars(" ")
    padding = " +" if separator == "\t" else r"[ \t]+"
    line = line.str.replace_all(rf'("[^"]*")|({re.escape(separator)}){padding}', "$1$2")
    return pl.scan_lines(content).select(line.str.join("\n").cast(pl.Binary)).collect().item()


def _titles(outline: Outline) -> list[str]:
    if outline.header is None:
        return []
    titles = [re.sub(_GUARDED, r"\1", cell) for cell in outline.header.cells]
    if len(titles) > 1 or titles[0].startswith("# "):
        titles[0] = titles[0].removeprefix("# ")
    # R leaves out the cell above its row names.
    short = all(row.reach == len(row.cells) == len(titles) + 1 for row in outline.rows)
    return ["", *titles] if short and len({row.cells[0] for row in outline.rows}) == len(outline.rows) else titles


def _samples(outline: Outline, header: list[str], options: ReadOptions) -> dict[int, set[str]]:
    """The first cells of each column that may hold values."""
    columns = zip_longest(*(row.cells for row in outline.rows), fillvalue="")
    titles = dict(enumerate(header))
    named = [str(name) for name in (options.id, options.item, options.label, options.time) if name is not None]
    return {
        at: set(cells)
        for at, cells in enumerate(columns)
        if not is_key(titles.get(at) or unnamed(at), named) and not (at == 0 and titles.get(at) == "")
    }


def _plain_numbers(samples: dict[int, set[str]]) -> list[int]:
    cells = set[str]().union(*samples.values())
    others = {cell for cell in filterfalse(_PLAIN_NUMBER.fullmatch, cells) if cell.lower() not in MISSING}
    return [at for at, sample in samples.items() if sample.isdisjoint(others)]


def _usual_gap(samples: dict[int, set[str]]) -> str:
    gaps = Counter(cell for sample in samples.values() for cell in sample if cell and cell.lower() in MISSING)
    return max(sorted(gaps), key=gaps.__getitem__, default="NA")


def _chosen(samples: dict[int, set[str]], titles: list[str], options: ReadOptions) -> list[set[str]]:
    """The samples of the columns that `columns` names, or all of them if it is not given."""
    if options.columns is None:
        return list(samples.values())
    titles = titles + [""] * (max(samples, default=0) + 1 - len(titles))
    header = Table(name="", stem="", columns=[pl.Series()] * len(titles), titles=titles, headed=True, locate=str)
    # A wrong name is refused once the whole table is known.
    with suppress(InputError):
        return [samples[at] for at in header.pick(options.columns, "columns") if at in samples]
    return []


def _proven_mark(samples: list[set[str]]) -> Decimal | None:
    """The decimal mark, if the columns that hold only numbers show one and not the other."""

    def proves(sample: set[str], mark: Decimal) -> bool:
        shown = any(mark in cell and re.search(PROOFS[mark], cell) for cell in sample)
        return shown and all(content_of(cell) in ("numbers", "empty") for cell in sample)

    proven = [mark for mark in PROOFS if any(proves(sample, mark) for sample in samples)]
    return proven[0] if len(proven) == 1 else None


def _without_spare_columns(frame: pl.DataFrame, titles: list[str], body: _Body, account: list[str]) -> pl.DataFrame:
    """Drop the empty, unnamed columns at the end, and refuse cells that lie beyond the header."""
    width = frame.width
    while width > 1 and not any(titles[width - 1 : width]) and not filled(frame.to_series(width - 1)).any():
        width -= 1
    if titles and width > len(titles):
        row = int(filled(frame.to_series(width - 1)).arg_max() or 0)
        raise InputError(
            f"{body.name}, line {body.lines()[row]} has {body.widths()[row]} cells, but the header has {len(titles)}. "
            "Name every column, and put quotes around any cell that holds the separator."
        )
    if width == frame.width:
        return frame
    account.append(f"left out {counted(frame.width - width, 'empty column')}")
    return frame[:, :width]


def _unguarded(cells: pl.Series) -> pl.Series:
    """Without the apostrophe that keeps a spreadsheet from running text as a formula."""
    guarded = cells.dtype == pl.String and cells.str.starts_with("'").any()
    return cells.str.replace(_GUARDED, "$1") if guarded else cells
