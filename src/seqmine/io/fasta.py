"""FASTA: DNA, RNA and protein sequences, each under a header line that starts with ">".

NumPy finds the lines, the methods of `bytes` encode the letters and Polars splits the headers, each all at once.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from seqmine.data.building import from_codes
from seqmine.data.ragged import Integers, offsets_of, ranges
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, counted, option, printable
from seqmine.io.capacity import fitted
from seqmine.io.options import ReadOptions
from seqmine.io.residues import RESIDUES, SKIPPED, STRAY, encoded, not_residue, records, titled

# No carriage return survives `read_text`, so one can blank a byte and leave the line numbers true.
_BLANK = ord("\r")
_WIDTH = 60


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    name, account = printable(path.name), ["FASTA"]
    options.allow_only("input_format", "max_bytes", kind="symbols", because=f"{name} is a FASTA file")
    headers, body, offsets = _records(content)
    if b" " in body or b"\t" in body or not body.isascii():
        headers, body, offsets = _records(_unspaced(content))
    if not headers or offsets[0]:
        raise _headless(body, name)
    letters, offsets = _without_stops(body, offsets, account)
    codes, alphabet = encoded(letters, account)
    if STRAY in codes:
        raise _stray(body, name)
    titles = titled(pl.Series(headers[1:].replace(b"\t", b" ").decode().split("\n>")), account)
    data = from_codes(np.frombuffer(codes, np.uint8), offsets, alphabet, source=Source(name, tuple(account)))
    # The ids are distinct by now, and a second check would add a tenth to the time for short records.
    return replace(data, **titles)


def _records(content: bytes) -> tuple[bytes, bytearray, Integers]:
    """The header lines, the text with headers and comments blanked, and how many letters precede each header."""
    body = bytearray(content if content.endswith(b"\n") else content + b"\n")
    text = np.frombuffer(body, np.uint8)
    bounds = np.append(0, np.flatnonzero(text == ord("\n")) + 1)
    starts, sizes = bounds[:-1], np.diff(bounds)
    headed, commented = text[starts] == ord(">"), text[starts] == ord(";")
    in_headers = ranges(starts[headed], sizes[headed])
    headers = text[in_headers].tobytes()
    text[in_headers] = text[ranges(starts[commented], sizes[commented])] = _BLANK
    text[bounds[1:] - 1] = ord("\n")
    return headers, body, offsets_of(np.where(headed | commented, 0, sizes - 1))[np.append(headed, True)]


def _unspaced(content: bytes) -> bytes:
    """The same lines, with spaces only inside the headers."""
    line = pl.first().str.strip_chars_start()
    line = pl.when(line.str.starts_with(">")).then(line).otherwise(line.str.replace_all(r"\s+", ""))
    return bytes(pl.scan_lines(content).select(line.str.join("\n").cast(pl.Binary)).collect().item())


def _without_stops(letters: bytearray, offsets: Integers, account: list[str]) -> tuple[bytearray, Integers]:
    if b"*" not in letters:
        return letters, offsets
    text = np.frombuffer(letters.translate(None, SKIPPED), np.uint8)
    lasts = offsets[1:][np.diff(offsets) > 0] - 1
    stops = lasts[text[lasts] == ord("*")]
    if stops.size:
        account.append(f'dropped the closing "*" of {counted(stops.size, "sequence")}')
    return bytearray(np.delete(text, stops)), offsets - stops.searchsorted(offsets)


def _headless(body: bytearray, name: str) -> InputError:
    if not (first := re.search(rb"[^\r\n]+", body)):
        return InputError(f"{name} is empty. Check the export that made it.")
    return InputError(
        f"{name}, line {_line(first)} comes before any header. Put a line such as "
        f'">name" above each sequence and remove other text, or name another format with {option("input_format")}.'
    )


def _stray(body: bytearray, name: str) -> InputError:
    stray = re.search(rb"[^\r\n%b][\x80-\xbf]*" % RESIDUES.encode(), body)
    assert stray
    remedy = "Start each header on a line of its own" if stray[0] == b">" else "Correct or remove it"
    return InputError(
        f"{name}, line {_line(stray)}: {not_residue(stray[0].decode())} "
        f"{remedy}, or pass {option('input_format', 'table')} if the file is a table."
    )


def _line(match: re.Match[bytes]) -> int:
    return match.string.count(b"\n", 0, match.start()) + 1


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    rows = records(fitted(data, "fasta", notes), notes)
    if any(letters.endswith("*") for _, _, letters in rows):
        notes.append('a closing "*" (written, but dropped in reading)')
    for id, description, letters in rows:
        lines = [f">{id} {description}".rstrip(), *(letters[at : at + _WIDTH] for at in range(0, len(letters), _WIDTH))]
        file.write("\n".join(lines).encode() + b"\n")
