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
    complements = _COMPLEMENTS.replace("T", "U") if "U" in letters and "T" not in letters else _COMPLEMENTS
    opposite = dict(zip(_BASES + _BASES.lower(), complements + complements.lower(), strict=True))
    opposites = [opposite[symbol] for symbol in alphabet.symbols]
    wider = alphabet.extended(opposites)
    mirrored = (data.offsets[:-1] + data.offsets[1:] - 1).repeat(data.lengths) - np.arange(len(data.values))
    return replace(data, values=wider.encode(opposites)[data.values[mirrored]], alphabet=wider, times=None)
