"""FASTA: DNA, RNA and protein sequences, each under a header line that starts with ">".

NumPy finds the lines, the methods of `bytes` encode the letters and Polars splits the headers, each all at once.
"""

import re
from dataclasses import replace
from pathlib import Path
from string import ascii_letters
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.building import from_codes
from seqmine.data.ragged import Integers, offsets_of, ranges
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, counted, listing, option, printable, quote
from seqmine.io.options import ReadOptions
from seqmine.io.table import distinct

_RESIDUES = ascii_letters + "*.-"
_SAMPLED = 1 << 16
_STRAY = 255
# No carriage return survives `read_text`, so one can blank a byte and leave the line numbers true.
_BLANK = ord("\r")
_SKIPPED = b"\r\n"


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    name, account = printable(path.name), ["FASTA"]
    options.allow_only("input_format", "max_bytes", kind="symbols", because=f"{name} is a FASTA file")
    headers, body, offsets = _records(content)
    if b" " in body or b"\t" in body or not body.isascii():
        headers, body, offsets = _records(_unspaced(content))
    if not headers or offsets[0]:
        raise _headless(body, name)
    letters, offsets = _without_stops(body, offsets, account)
    codes, alphabet = _encoded(letters, account)
    if _STRAY in codes:
        raise _stray(body, name)
    titles = _titles(headers, account)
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
    text = np.frombuffer(letters.translate(None, _SKIPPED), np.uint8)
    lasts = offsets[1:][np.diff(offsets) > 0] - 1
    stops = lasts[text[lasts] == ord("*")]
    if stops.size:
        account.append(f'dropped the closing "*" of {counted(stops.size, "sequence")}')
    return bytearray(np.delete(text, stops)), offsets - stops.searchsorted(offsets)


def _encoded(letters: bytearray, account: list[str]) -> tuple[bytearray, Alphabet]:
    """A code for each residue whatever its case, and `_STRAY` for any other byte."""
    # Most files show all their letters early, which spares a search of the rest.
    for sample in (letters[:_SAMPLED], letters):
        present = [letter for letter in _RESIDUES if ord(letter) in sample]
        alphabet = Alphabet(tuple(sorted(set(map(str.upper, present)))), caseless=True)
        table = bytearray([_STRAY]) * 256
        for letter in present:
            table[ord(letter)] = alphabet.codes[letter.upper()]
        if _STRAY not in (codes := letters.translate(table, _SKIPPED)):
            break
    if any(map(str.islower, present)):
        account.append("lower case read as upper")
    if gaps := [gap for gap in "-." if gap in present]:
        account.append(f"looks aligned, with {listing(gaps)} kept as gaps")
    return codes, alphabet


def _titles(headers: bytes, account: list[str]) -> dict[str, Any]:
    """The ids and descriptions. A header with no text takes its row number for an id."""
    title = pl.first().str.split("\n>").explode().str.strip_chars().str.splitn(" ", 2).struct.unnest()
    words = pl.LazyFrame([[headers[1:].replace(b"\t", b" ").decode()]]).select(title)
    ids, descriptions = words.select(pl.first(), pl.last().str.strip_chars_start()).collect(engine="in-memory")
    if (blank := np.flatnonzero(ids.str.len_bytes().to_numpy() == 0)).size:
        ids = ids.scatter(blank, pl.Series(blank).cast(pl.String))
        account.append(f"row numbers for {counted(blank.size, 'missing id')}")
    if ids.n_unique() < len(ids):
        numbered = pl.Series(distinct(ids))
        account.append(f"repeated ids numbered as {listing(numbered.filter(numbered != ids).to_list(), most=3)}")
        ids = numbered
    described = descriptions.null_count() < len(descriptions)
    return {"names": ids.alias(""), "attributes": descriptions.to_frame("description") if described else None}


def _headless(body: bytearray, name: str) -> InputError:
    if not (first := re.search(rb"[^\r\n]+", body)):
        return InputError(f"{name} is empty. Check the export that made it.")
    return InputError(
        f"{name}, line {_line(first)} comes before any header. Put a line such as "
        f'">name" above each sequence and remove other text, or name another format with {option("input_format")}.'
    )


def _stray(body: bytearray, name: str) -> InputError:
    stray = re.search(rb"[^\r\n%b][\x80-\xbf]*" % _RESIDUES.encode(), body)
    assert stray
    remedy = "Start each header on a line of its own" if stray[0] == b">" else "Correct or remove it"
    return InputError(
        f'{name}, line {_line(stray)}: {quote(stray[0].decode())} is not a letter, "*", "-" or ".", so it cannot be a '
        f"residue. {remedy}, or pass {option('input_format', 'table')} if the file is a table."
    )


def _line(match: re.Match[bytes]) -> int:
    return match.string.count(b"\n", 0, match.start()) + 1
