"""What the formats of DNA, RNA and protein share: FASTA, FASTQ and Stockholm."""

from string import ascii_letters
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.building import from_codes
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import listing, quote
from seqmine.io.identifiers import identified
from seqmine.io.numbered import Lines
from seqmine.io.spelling import attribute, strings

RESIDUES = ascii_letters + "*.-"
STRAY = 255
SKIPPED = b"\r\n"
_SAMPLED = 1 << 16


def encoded(letters: bytes | bytearray, account: list[str]) -> tuple[bytes | bytearray, Alphabet]:
    """A code for each residue whatever its case, and `STRAY` for any other byte that is not `SKIPPED`."""
    # Most files show all their letters early, which spares a search of the rest.
    for sample in (letters[:_SAMPLED], letters):
        present = [letter for letter in RESIDUES if ord(letter) in sample]
        alphabet = Alphabet(tuple(sorted(set(map(str.upper, present)))), caseless=True)
        table = bytearray([STRAY]) * 256
        for letter in present:
            table[ord(letter)] = alphabet.codes[letter.upper()]
        if STRAY not in (codes := letters.translate(table, SKIPPED)):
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
        strays = letters.str.extract(f"([^{RESIDUES}])")
        lines.refuse(strays.is_not_null(), lambda row: f"{not_residue(strays[row])} Correct or remove it.")
    source = Source(lines.name, tuple(account))
    return from_codes(np.frombuffer(codes, np.uint8), offsets, alphabet, source=source, **parts)


def not_residue(character: str) -> str:
    return f'{quote(character)} is not a letter, "*", "-" or ".", so it cannot be a residue.'


def titled(titles: pl.Series, account: list[str]) -> dict[str, Any]:
    """The ids and attributes, from titles of an id and perhaps a description, with no tabs."""
    words = pl.first().str.strip_chars().str.splitn(" ", 2).struct.unnest()
    parts = titles.to_frame().lazy().select(words).select(pl.first(), pl.last().str.strip_chars_start())
    ids, descriptions = parts.collect(engine="in-memory")
    described = descriptions.null_count() < len(descriptions)
    return {
        "names": identified(ids, account),
        "attributes": descriptions.to_frame("description") if described else None,
    }


def records(data: Sequences, notes: list[str]) -> list[tuple[str, str, str]]:
    """The id, description and letters of each sequence, for a writer."""
    assert data.alphabet is not None
    if any(map(str.islower, data.alphabet.symbols)):
        notes.append("lower case (written, but read back as upper)")
    descriptions = attribute(data, "description")
    return list(zip(data.ids, [""] * len(data) if descriptions is None else descriptions, strings(data), strict=True))
