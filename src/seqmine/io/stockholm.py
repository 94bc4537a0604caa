"""Stockholm alignments: a name and letters on each line, in blocks that continue each other, and "//" at the end."""

from pathlib import Path
from typing import BinaryIO

import polars as pl

from seqmine.data.ragged import offsets_of
from seqmine.data.sequences import Sequences
from seqmine.errors import counted, option, quote
from seqmine.io.capacity import fitted
from seqmine.io.identifiers import identified
from seqmine.io.numbered import LINE, Lines
from seqmine.io.options import ReadOptions
from seqmine.io.residues import from_residues, records

_KEY = ("alignment", "id")


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    lines, account = Lines.of(path, content).filled(), ["Stockholm format"]
    options.allow_only("input_format", "max_bytes", kind="symbols", because=f"{lines.name} is a Stockholm file")
    table = pl.DataFrame({"text": lines.text, "number": lines.numbers}).with_columns(alignment=(LINE == "//").cum_sum())
    pieces = _fields(table.filter(~LINE.str.starts_with("#"), LINE != "//"), r"^(?<id>\S+)\s+(?<letters>\S+)$")
    _lines(lines.name, pieces).refuse(
        pieces["id"].is_null(),
        "the line is not a name and its letters, or markup that starts with #. "
        f"Correct it, or name another format with {option('input_format')}.",
    )
    if lines.filled(comments="#").text[-1] != "//":
        raise lines.error(-1, 'the alignment does not end in a line "//". Check that the file is complete.')
    pieces = pieces.sort(pl.col("number").min().over(_KEY), maintain_order=True)
    rows = pieces.group_by(_KEY, maintain_order=True).agg(
        pl.col("text", "number").last(), length=pl.col("letters").str.len_chars().sum()
    )
    _check_lengths(lines.name, rows)
    names, attributes = identified(rows["id"], account), _attributes(table, rows, account)
    offsets = offsets_of(rows["length"].to_numpy())
    return from_residues(
        _lines(lines.name, pieces), pieces["letters"], offsets, account, names=names, attributes=attributes
    )


def _fields(table: pl.DataFrame, pattern: str) -> pl.DataFrame:
    return table.with_columns(LINE.str.extract_groups(pattern).struct.unnest())


def _lines(name: str, table: pl.DataFrame) -> Lines:
    return Lines(name, table["text"], table["number"])


def _check_lengths(name: str, rows: pl.DataFrame) -> None:
    usual = rows.select(pl.col("length").mode().max().over("alignment")).to_series()
    _lines(name, rows).refuse(
        rows["length"] != usual,
        lambda row: (
            f"{quote(rows['id'][row])} has {counted(rows['length'][row], 'column')}, but others have {usual[row]:,}. "
            "Give it one whole line in each block."
        ),
    )


def _attributes(table: pl.DataFrame, rows: pl.DataFrame, account: list[str]) -> pl.DataFrame | None:
    """The descriptions, which may run over several lines, and which alignment each row is of, if there are several."""
    said = _fields(table.filter(LINE.str.starts_with("#=GS")), r"^#=GS\s+(?<id>\S+)\s+DE\s+(?<description>.+)")
    descriptions = said.group_by(_KEY).agg(pl.col("description").str.join(" "))
    rows = rows.join(descriptions, _KEY, "left", maintain_order="left")
    columns = [rows["description"]] if rows["description"].count() else []
    if (count := rows["alignment"].n_unique()) > 1:
        account.append(f'{count:,} alignments, numbered in "alignment"')
        columns.append(rows["alignment"].cast(pl.Int64))
    return pl.DataFrame(columns) if columns else None


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    rows = records(fitted(data, "stockholm", notes), notes)
    width = max(len(id) for id, _, _ in rows)
    file.write(b"# STOCKHOLM 1.0\n")
    file.writelines(f"#=GS {id:{width}} DE {description}\n".encode() for id, description, _ in rows if description)
    file.write(b"\n")
    file.writelines(f"{id:{width}} {letters}\n".encode() for id, _, letters in rows)
    file.write(b"//\n")
