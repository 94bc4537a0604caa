"""A sequence a line, with white space between its items."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from seqmine.data.building import from_codes
from seqmine.data.sequences import Sequences, Source
from seqmine.data.texts import joined
from seqmine.io.capacity import fitted, refusal
from seqmine.io.formats import Format, module_of, opened_as
from seqmine.io.numbered import Lines
from seqmine.io.options import ReadOptions
from seqmine.io.spelling import spelled, write_lines
from seqmine.io.words import Words, allow_items, as_kind

# Files of these formats are often named .seq too.
_NAMESAKES: tuple[Format, ...] = ("spmf", "fasta")


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    if options.input_format is None and (other := opened_as(content, _NAMESAKES)):
        return module_of(other).read_content(path, content, options)
    lines = Lines.of(path, content).filled()
    allow_items(options, f"{lines.name} has a sequence a line")
    words = Words.of(lines)
    codes, alphabet = words.items(slice(None))
    items = from_codes(codes, words.offsets, alphabet, source=Source(lines.name, ("a sequence per line",)))
    return as_kind(items, np.ones(len(codes), bool), options.kind)


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    data = fitted(data, "lines", notes)
    lines = joined(spelled(data), data.offsets, " ")
    if other := opened_as(lines.str.join("\n").item().encode(), _NAMESAKES):
        raise refusal(data, "lines", f"its first items would make the file read as {other}")
    write_lines(lines, file)
