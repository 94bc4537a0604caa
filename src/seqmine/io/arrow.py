"""Arrow's IPC files, also called Feather, and its streams."""

from pathlib import Path
from typing import BinaryIO

import polars as pl

from seqmine.data.sequences import Sequences
from seqmine.io.frames import stored_table
from seqmine.io.layouts import read_table
from seqmine.io.options import ReadOptions


def read_file(path: Path, options: ReadOptions) -> Sequences:
    return read_table(stored_table(path, _parse, "an Arrow", options), options)


def _parse(file: BinaryIO) -> pl.DataFrame:
    content = file.read()
    return pl.read_ipc(content) if content.startswith(b"ARROW1") else pl.read_ipc_stream(content)
