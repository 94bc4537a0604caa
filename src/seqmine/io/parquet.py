"""Parquet files."""

from pathlib import Path

import polars as pl

from seqmine.data.sequences import Sequences
from seqmine.io.frames import stored_table
from seqmine.io.layouts import read_table
from seqmine.io.options import ReadOptions


def read_file(path: Path, options: ReadOptions) -> Sequences:
    return read_table(stored_table(path, pl.read_parquet, "a Parquet", options), options)
