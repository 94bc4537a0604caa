"""Reverse complements of DNA and RNA."""

from dataclasses import replace

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, listing

_BASES, _COMPLEMENTS = "ACGTURYKMBVDHSWNX-.", "TGCAAYRMKVBHDSWNX-."


def reverse_complement(data: Sequences, alphabet: Alphabet) -> Sequences:
    """Each sequence as its other strand reads, by the IUPAC codes. `alphabet` must begin with the data's own."""
    letters = {symbol.upper() for symbol in alphabet.symbols}
    if odd := sorted(letters.difference(_BASES)):
        raise InputError(
            f"Only DNA and RNA have two strands, and {listing(odd)} cannot be a base. Leave that option out."
        )
    opposites = [complement(symbol, rna="U" in letters and "T" not in letters) for symbol in alphabet.symbols]
    wider = alphabet.extended(opposites)
    mirrored = (data.offsets[:-1] + data.offsets[1:] - 1).repeat(data.lengths) - np.arange(len(data.values))
    return replace(data, values=wider.encode(opposites)[data.values[mirrored]], alphabet=wider, times=None)


def complement(base: str, *, rna: bool = False) -> str:
    opposite = "U" if rna and base.upper() == "A" else _COMPLEMENTS[_BASES.index(base.upper())]
    return opposite if base.isupper() else opposite.lower()
