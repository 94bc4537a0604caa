"""FASTA: DNA, RNA and protein sequences, each under a header line that starts with ">".

Polars takes the lines and the methods of `bytes` take the letters, so Python visits neither one by one.
"""

from pathlib import Path
from string import ascii_letters
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.building import from_codes
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, counted, listing, option, printable, quote
from seqmine.io.options import ReadOptions
from seqmine.io.table import distinct

_RESIDUES = ascii_letters + "*.-"
_STRAY = 255


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    name, account = printable(path.name), ["FASTA"]
    options.allow_only("input_format", "max_bytes", kind="symbols", because=f"{name} is a FASTA file")
    lines = pl.scan_lines(content).select(pl.first().str.strip_chars_start()).collect().to_series()
    headed = lines.str.starts_with(">")
    body = lines.set(headed | lines.str.starts_with(";"), "")
    letters, offsets = _records(body, headed)
    if not headed.any() or offsets[0]:
        raise _headless(body, name)
    letters, offsets = _without_stops(letters, offsets, account)
    codes, alphabet = _encoded(letters, account)
    if _STRAY in codes:
        raise _stray(body, name)
    parts = _titles(lines.filter(headed), account)
    return from_codes(np.frombuffer(codes, np.uint8), offsets, alphabet, source=Source(name, tuple(account)), **parts)


def _records(body: pl.Series, headed: pl.Series) -> tuple[bytes, Integers]:
    """All the letters end to end, and how many come before each header."""
    letters = _joined(body)
    if b" " in letters or b"\t" in letters or not letters.isascii():
        letters = _joined(body := body.str.replace_all(r"\s+", ""))
    return letters, offsets_of(body.str.len_bytes().to_numpy())[np.append(headed.to_numpy(), True)]


def _joined(lines: pl.Series) -> bytes:
    return bytes(lines.str.join().cast(pl.Binary).item())


def _without_stops(letters: bytes, offsets: Integers, account: list[str]) -> tuple[bytes, Integers]:
    if b"*" not in letters:
        return letters, offsets
    text = np.frombuffer(letters, np.uint8)
    lasts = offsets[1:][np.diff(offsets) > 0] - 1
    stops = lasts[text[lasts] == ord("*")]
    if stops.size:
        account.append(f'dropped the closing "*" of {counted(stops.size, "sequence")}')
    return np.delete(text, stops).tobytes(), offsets - stops.searchsorted(offsets)


def _encoded(letters: bytes, account: list[str]) -> tuple[bytes, Alphabet]:
    """A code for each residue whatever its case, and `_STRAY` for any other byte."""
    # One search for each possible letter is several times quicker than one count of them all.
    present = [letter for letter in _RESIDUES if ord(letter) in letters]
    alphabet = Alphabet.of(map(str.upper, present))
    if any(map(str.islower, present)):
        account.append("lower case read as upper")
    if gaps := [gap for gap in "-." if gap in present]:
        account.append(f"looks aligned, with {listing(gaps)} kept as gaps")
    code = {ord(letter): alphabet.codes[letter.upper()] for letter in present}
    return letters.translate(bytes(code.get(byte, _STRAY) for byte in range(256))), alphabet


def _titles(headers: pl.Series, account: list[str]) -> dict[str, Any]:
    """The ids and descriptions. A header with no text takes its row number for an id."""
    text = pl.first().str.slice(1).str.strip_chars().str.replace("\t", " ", literal=True)
    words = headers.to_frame().lazy().select(text.str.splitn(" ", 2).struct.unnest())
    ids, descriptions = words.select(pl.first(), pl.last().str.strip_chars_start()).collect()
    if (blank := (ids == "").arg_true()).len():
        ids = ids.scatter(blank, blank.cast(pl.String))
        account.append(f"row numbers for {counted(blank.len(), 'missing id')}")
    if ids.n_unique() < len(ids):
        numbered = pl.Series(distinct(ids))
        account.append(f"repeated ids numbered as {listing(numbered.filter(numbered != ids).to_list(), most=3)}")
        ids = numbered
    described = descriptions.null_count() < len(descriptions)
    return {"names": ids.alias(""), "attributes": descriptions.to_frame("description") if described else None}


def _headless(body: pl.Series, name: str) -> InputError:
    filled = (body != "").arg_true()
    if filled.is_empty():
        return InputError(f"{name} is empty. Check the export that made it.")
    return InputError(
        f"{name}, line {filled[0] + 1}: {quote(body[filled[0]], 30)} comes before any header. Put a line such as "
        f'">name" above each sequence and remove other text, or name another format with {option("input_format")}.'
    )


def _stray(body: pl.Series, name: str) -> InputError:
    strays = body.str.extract(rf"[^\s{_RESIDUES}]", 0)
    at = strays.is_not_null().arg_true()[0]
    remedy = "Start each header on a line of its own" if strays[at] == ">" else "Correct or remove it"
    return InputError(
        f'{name}, line {at + 1}: {quote(strays[at])} is not a residue; a sequence holds letters, "*", "-" and ".". '
        f"{remedy}, or pass {option('input_format', 'table')} if the file is a table."
    )
