"""What the formats of DNA, RNA and protein share: FASTA, FASTQ and Stockholm."""

from string import ascii_letters
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.building import from_codes
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import listing, option, quote
from seqmine.io.identifiers import identified
from seqmine.io.numbered import Lines
from seqmine.io.spelling import attribute, strings

_RESIDUES = ascii_letters + "*.-"
STRAY = 255
_SAMPLED = 1 << 16


def encoded(letters: bytes, account: list[str]) -> tuple[bytes, Alphabet]:
    """A code for each residue whatever its case, and `STRAY` for any other byte that is not a line end."""
    # DNA shows all its letters early, which spares a search of the rest. Proteins have rare ones, such as X.
    start = letters[:_SAMPLED]
    for sample in (letters,) if b"L" in start else (start, letters):
        present = [letter for letter in _RESIDUES if ord(letter) in sample]
        alphabet = Alphabet(tuple(sorted(set(map(str.upper, present)))), caseless=True)
        table = bytearray([STRAY]) * 256
        for letter in present:
            table[ord(letter)] = alphabet.codes[letter.upper()]
        if STRAY not in (codes := letters.translate(table, b"\n")):
            break
    if any(map(str.islower, present)):
        account.append("lower case read as upper")
    if gaps := [gap for gap in "-." if gap in present]:
        account.append(f"looks aligned, with {listing(gaps)} kept as gaps")
    return codes, alphabet


def from_residues(lines: Lines, letters: pl.Series, offsets: Integers, account: list[str], **parts: Any) -> Sequences:
    """Encode sequences that are given end to end, with some `letters` from each of `lines`."""
    codes, alphabet = encoded(letters.str.join().cast(pl.Binary).item(), account)
    if STRAY in codes:
        refuse_strays(lines, letters)
    source = Source(lines.name, tuple(account))
    return from_codes(np.frombuffer(codes, np.uint8), offsets, alphabet, source=source, **parts)


def refuse_strays(lines: Lines, letters: pl.Series) -> None:
    def message(row: int) -> str:
        remedy = "Start each header on a line of its own" if strays[row] == ">" else "Correct or remove it"
        return (
            f'{quote(strays[row])} is not a letter, "*", "-" or ".", so it cannot be a residue. '
            f"{remedy}, or name another format with {option('input_format')}."
        )

    strays = letters.str.extract(f"([^{_RESIDUES}])")
    lines.refuse(strays.is_not_null(), message)


def titled(titles: pl.LazyFrame, account: list[str]) -> dict[str, Any]:
    """The ids and attributes, from a column of titles. Each is an id and perhaps a description."""
    title = pl.first().str.strip_chars().str.replace_all("\t", " ", literal=True)
    words = titles.select(title.str.splitn(" ", 2).struct.unnest())
    ids, descriptions = words.select(pl.first(), pl.last().str.strip_chars_start()).collect(engine="in-memory")
    attributes = descriptions.to_frame("description") if descriptions.count() else None
    return {"names": identified(ids, account), "attributes": attributes}


def records(data: Sequences, notes: list[str]) -> list[tuple[str, str, str]]:
    """The id, description and letters of each sequence, for a writer."""
    assert data.alphabet is not None
    if any(map(str.islower, data.alphabet.symbols)):
        notes.append("lower case (written, but read back as upper)")
    descriptions = attribute(data, "description")
    return list(zip(data.ids, [""] * len(data) if descriptions is None else descriptions, strings(data), strict=True))
