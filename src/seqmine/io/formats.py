"""The file formats, and how each is told from the others.

A format is a module of this package, imported when it is first needed. One of text has `read_content(path, content,
options)`, and a binary one `read_file(path, options)`. One that is `written` has `write(data, file, notes)`, and adds
to `notes` a phrase on each thing that it could not keep. Tables are written through `tabulating`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

Format = Literal[
    "table",
    "xlsx",
    "parquet",
    "arrow",
    "jsonl",
    "npy",
    "spmf",
    "lines",
    "cspade",
    "xes",
    "fasta",
    "fastq",
    "stockholm",
    "ucr",
    "ts",
    "alz",
]


@dataclass(frozen=True)
class FileFormat:
    """`opening` is a pattern for how such a file begins, for when its name does not tell."""

    module: str
    suffixes: tuple[str, ...] = ()
    opening: bytes | None = None
    binary: bool = False
    written: bool = True


# Each pattern can match in one way only, so failing takes no longer than one pass over the lines it looks at.
_SPMF_LINE = rb"(?:(?:\w+|<-?\d+>|-1)[ \t]+)*-2[ \t]*(?:\n\s*|\Z)"
_SPMF = rb"\s*@CONVERTED_FROM_TEXT|(?:\s*[#%%@].*\n)*\s*(?=\S.*[ \t]-1[ \t])%b(?:%b|\Z)" % (_SPMF_LINE, _SPMF_LINE)
# Five lines whose third number counts the items after it. The counts must vary, or this could be a table.
_COUNTED = b"|".join(rb"%d(?: +\S+){%d}" % (count, count) for count in range(1, 33))
_CSPADE = rb"(?=\d+ +\d+ +(\d+) (?:.*\n){1,4}\d+ +\d+ +(?!\1 )\d)(?:\d+ +\d+ +(?:%b) *(?:\n|\Z)){5}" % _COUNTED
_XLSX = rb"(?s)PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|xl/)"
_XES = rb"(?:\s*(?:<\?[^>]*>|<!--(?:-?[^-])*-->))*\s*<(?:!DOCTYPE\s+|\w+:)?log[\s>\[]"

FORMATS: dict[Format, FileFormat] = {
    "table": FileFormat("delimited", written=False),
    "xlsx": FileFormat("excel", (".xlsx", ".xlsm", ".xls"), _XLSX, binary=True, written=False),
    "parquet": FileFormat("parquet", (".parquet", ".pq"), rb"PAR1[\x00-\x1f]", binary=True, written=False),
    "arrow": FileFormat("arrow", (".arrow", ".feather", ".ipc"), rb"ARROW1\0|\xff{4}", binary=True, written=False),
    "jsonl": FileFormat("json_lines", (".jsonl", ".ndjson", ".json"), rb'\s*(?:\[\s*)?\{\s*"', written=False),
    "npy": FileFormat("npy", (".npy",), rb"\x93NUMPY", binary=True),
    "spmf": FileFormat("spmf", (".spmf",), _SPMF),
    "lines": FileFormat("lines", (".seq",)),
    "cspade": FileFormat("cspade", (".cspade",), _CSPADE),
    "xes": FileFormat("xes", (".xes",), _XES),
    "fasta": FileFormat(
        "fasta",
        (".fa", ".fasta", ".fas", ".fsa", ".fna", ".ffn", ".frn", ".faa", ".afa", ".mfa"),
        rb"(?:\s*;.*\n)*\s*>",
    ),
    "fastq": FileFormat("fastq", (".fq", ".fastq"), rb"\s*@.*\n[A-Za-z.]*[ \t]*\n\+", written=False),
    "stockholm": FileFormat("stockholm", (".sto", ".stk", ".stockholm"), rb"\s*# STOCKHOLM "),
    "ucr": FileFormat("ucr"),
    "ts": FileFormat("ts", (".ts",), rb"(?i)(?:\s*[#%].*\n)*\s*@problemName\s"),
    "alz": FileFormat("alz", (".alz",)),
}


def opened_as(content: bytes, among: Iterable[Format]) -> Format | None:
    """The format that a file's opening shows it to be in, if any."""
    return next((name for name in among if (opening := FORMATS[name].opening) and re.match(opening, content)), None)


def module_of(name: Format) -> Any:
    return import_module(f"seqmine.io.{FORMATS[name].module}")
