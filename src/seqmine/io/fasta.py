"""FASTA: DNA, RNA and protein sequences, each under a header line that starts with ">".

NumPy finds the lines, the methods of `bytes` encode the letters and Polars splits the headers, each all at once.
"""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqmine.data.building import from_codes
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, counted, option, printable
from seqmine.io.capacity import fitted
from seqmine.io.numbered import LINE, Lines
from seqmine.io.options import ReadOptions
from seqmine.io.residues import STRAY, encoded, records, refuse_strays, titled

_WIDTH = 60
# Copying a slice costs about as much as masking this many bytes.
_BYTES_PER_SLICE = 200


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    name = printable(path.name)
    options.allow_only("input_format", "max_bytes", kind="symbols", because=f"{name} is a FASTA file")
    data = _read_tidy(name, content) or _read_tidy(name, _tidied(Lines.of(path, content)))
    assert data
    return data


def _read_tidy(name: str, content: bytes) -> Sequences | None:
    """The records of a file that holds nothing but headers, residues and blank lines. None for any other."""
    if not content.startswith(b">"):
        return None
    text, account = np.frombuffer(content if content.endswith(b"\n") else content + b"\n", np.uint8), ["FASTA"]
    ends = np.flatnonzero(text == ord("\n"))
    starts = np.append(0, ends[:-1] + 1)
    starts, ends = starts[filled := starts < ends], ends[filled]
    heads = np.flatnonzero(text[starts] == ord(">"))
    lasts = np.append(heads[1:], len(ends)) - 1
    stopped = (text[ends[lasts] - 1] == ord("*")) & (lasts > heads)
    if stopped.any():
        account.append(f'dropped the closing "*" of {counted(int(stopped.sum()), "sequence")}')
    codes, alphabet = encoded(_gathered(text, ends[heads], ends[lasts] - stopped), account)
    if STRAY in codes:
        return None
    before = offsets_of(ends - starts)
    offsets = offsets_of(before[lasts + 1] - before[heads + 1] - stopped)
    headers = pl.LazyFrame([[_gathered(text, starts[heads] + 1, ends[heads] + 1)[:-1].decode()]])
    titles = titled(headers.select(pl.first().str.split("\n").explode()), account)
    data = from_codes(np.frombuffer(codes, np.uint8), offsets, alphabet, source=Source(name, tuple(account)))
    # The ids are distinct by now, and a second check would add a tenth to the time for short records.
    return replace(data, **titles)


def _gathered(text: NDArray[np.uint8], starts: Integers, ends: Integers) -> bytes:
    """Stretches of the text, which are in order, end to end."""
    if len(starts) * _BYTES_PER_SLICE < len(text):
        view = text.data
        return b"".join([view[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)])
    sizes = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0)
    return text[: ends[-1]][np.tile([False, True], len(starts)).repeat(sizes)].tobytes()


def _tidied(lines: Lines) -> bytes:
    """The text without its comments and stray spaces. Anything else that is amiss is refused here."""
    lines = lines.filled(comments=";")
    if not lines.text[0].startswith(">"):
        raise InputError(
            f'{lines.place(0)} comes before any header. Put a line such as ">name" above each sequence and remove '
            f"other text, or name another format with {option('input_format')}."
        )
    headed = LINE.str.starts_with(">")
    lines = replace(lines, text=lines.each(pl.when(headed).then(LINE).otherwise(LINE.str.replace_all(r"\s+", ""))))
    refuse_strays(lines, lines.each(pl.when(~headed).then(LINE)))
    return lines.text.str.join("\n").cast(pl.Binary).item()


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    rows = records(fitted(data, "fasta", notes), notes)
    if any(letters.endswith("*") for _, _, letters in rows):
        notes.append('a closing "*" (written, but dropped in reading)')
    for id, description, letters in rows:
        lines = [f">{id} {description}".rstrip(), *(letters[at : at + _WIDTH] for at in range(0, len(letters), _WIDTH))]
        file.write("\n".join(lines).encode() + b"\n")
