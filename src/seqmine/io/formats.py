"""The file formats, and how each is told from the others.

A format is a module of this package, imported when it is first needed. One of text has `read_content(path, content,
options)`, and a binary one `read_file(path, options)`. One that is `written` has `write(data, file, notes)`, and adds
to `notes` a phrase on each thing that it could not keep. Tables are written through `tabulating`.
"""

from dataclasses import dataclass
from typing import Literal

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


FORMATS: dict[Format, FileFormat] = {
    "table": FileFormat("delimited", written=False),
    "xlsx": FileFormat("excel", (".xlsx", ".xlsm", ".xls"), binary=True, written=False),
    "parquet": FileFormat("parquet", (".parquet", ".pq"), binary=True, written=False),
    "arrow": FileFormat("arrow", (".arrow", ".feather", ".ipc"), binary=True, written=False),
    "jsonl": FileFormat("json_lines", (".jsonl", ".ndjson", ".json"), written=False),
    "npy": FileFormat("npy", (".npy",), binary=True),
    "spmf": FileFormat("spmf", (".spmf",)),
    "lines": FileFormat("lines", (".seq",)),
    "cspade": FileFormat("cspade", (".cspade",)),
    "xes": FileFormat("xes", (".xes",)),
    "fasta": FileFormat(
        "fasta",
        (".fa", ".fasta", ".fas", ".fsa", ".fna", ".ffn", ".frn", ".faa", ".afa", ".mfa"),
        rb"(?:\s*;.*\n)*\s*>",
    ),
    "fastq": FileFormat("fastq", (".fq", ".fastq"), written=False),
    "stockholm": FileFormat("stockholm", (".sto", ".stk", ".stockholm")),
    "ucr": FileFormat("ucr"),
    "ts": FileFormat("ts", (".ts",), rb"(?i)(?:\s*[#%].*\n)*\s*@problemName\s"),
    "alz": FileFormat("alz", (".alz",)),
}
