"""Sequences to a file, in any format."""

import gzip
import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, cast

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, printable
from seqmine.files import expanded, write_whole
from seqmine.io.formats import FORMATS, Format, module_of
from seqmine.io.options import Layout

Written = Literal[
    "csv",
    "tsv",
    "xlsx",
    "parquet",
    "arrow",
    "json",
    "jsonl",
    "npy",
    "spmf",
    "lines",
    "cspade",
    "xes",
    "fasta",
    "stockholm",
    "ucr",
    "ts",
    "alz",
]


def is_for_residues(path: str | os.PathLike[str]) -> bool:
    """Whether a file's name asks for FASTA or Stockholm."""
    return Path(expanded(path).name.lower().removesuffix(".gz")).suffix in (
        FORMATS["fasta"].suffixes + FORMATS["stockholm"].suffixes
    )


def save_sequences(
    data: Sequences, path: str | os.PathLike[str], form: str | None, layout: Layout | None, notes: list[str]
) -> None:
    """Write in the format `form`, or that of the name, and add to `notes` what it could not keep."""
    from seqmine.io.tabulating import as_table
    from seqmine.io.writing import TABLE_FORMATS, write_table

    name = expanded(path).name.lower()
    own: dict[Any, Any] = {key: known for key, known in FORMATS.items() if known.written}
    by_suffix = {f".{key}": key for key in TABLE_FORMATS} | {
        s: key for key, known in own.items() for s in known.suffixes
    }
    if not (form := form or by_suffix.get(Path(name.removesuffix(".gz")).suffix)):
        raise InputError(
            f"{printable(os.fspath(path))}: the name does not say which format to write. End it in one of "
            f"{', '.join(by_suffix)}, or pass {option('output_format')}."
        )
    if name.endswith(".gz") and form in ("xlsx", "parquet", "arrow", "npy"):
        raise InputError(f"Only text is written gzipped, and {form} is not text. Leave out the .gz.")
    if form in own and layout is not None:
        raise InputError(f"{option('output_layout')} is for tables, and {form} is not one. Leave it out.")
    lost: list[str] = []
    with write_whole(path) as raw:
        # Level 6 is gzip's own default, and several times as fast as Python's.
        packed: Any = gzip.GzipFile("", "wb", 6, raw, mtime=0) if name.endswith(".gz") else nullcontext(raw)
        with packed as file:
            if form in own:
                module_of(cast("Format", form)).write(data, file, lost)
                notes += [f"{form} could not keep {', '.join(lost)}"] * bool(lost)
            else:
                write_table(as_table(data, layout, notes), file, form)
                if data.times is not None and data.times.zone not in (None, "UTC") and form not in ("parquet", "arrow"):
                    notes.append(f"{form} keeps each time's offset, but not the name of the zone")
