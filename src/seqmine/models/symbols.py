"""From the data's symbols to a model's: which are its own, which are gaps, and which it has never seen."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from seqmine.compute.memory import Array
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, listing, option, quote

GAP = "?"
UNSEEN = -1
AMINO_ACIDS = tuple("ACDEFGHIKLMNPQRSTVWY")
_DNA, _RNA = tuple("ACGT"), tuple("ACGU")
_VAGUE_BASES, _VAGUE_ACIDS = frozenset("NRYKMSWBDHVX.-"), frozenset("XBZJUO*.-")


def checked_alphabet(given: Any) -> tuple[str, ...]:
    """Symbols from a list, from letters such as "ACGT", or from names such as "sun,rain"."""
    if isinstance(given, Alphabet):
        given = given.symbols
    elif isinstance(given, str) and "," in given:
        given = [name.strip() for name in given.split(",")]
    symbols = tuple(map(str, given)) if isinstance(given, Iterable) else ()
    if not symbols or len(set(symbols)) < len(symbols):
        raise InputError(f'{option("alphabet")} must list each symbol once, such as "ACGT" or "sun,rain".')
    return symbols


def alphabet_of(data: Sequences) -> tuple[str, ...]:
    """The symbols for a model of this data. DNA, RNA and protein get their whole alphabets, without N or X."""
    assert data.alphabet is not None
    symbols = set(data.alphabet.symbols) - {GAP}
    if not symbols:
        raise InputError(f"{data.source.name} holds no symbols to learn from.")
    for residues, least in ((_DNA, 3), (_RNA, 3), (AMINO_ACIDS, 10)):
        if len(symbols.intersection(residues)) >= least and symbols <= _vague(residues).union(residues):
            counts = dict(zip(data.alphabet.symbols, np.bincount(data.values).tolist(), strict=False))
            plain, others = (sum(counts.get(s, 0) for s in part) for part in (residues, symbols - {*residues, *"NX.-"}))
            if others * 20 <= plain:
                return residues
    return tuple(symbol for symbol in data.alphabet.symbols if symbol != GAP)


def translation(symbols: Alphabet, data: Sequences) -> Array:
    """For each of the data's symbols, the model's code. That of a gap is the alphabet's size."""
    if data.alphabet is None or data.kind != "symbols":
        raise InputError(f"The model takes symbols, but {data.source.name} holds {data.kind}.")
    known = dict.fromkeys([GAP, *_vague(symbols.symbols)], len(symbols))
    if len(known) > 1 or data.alphabet.caseless:
        known |= {symbol.swapcase(): code for symbol, code in (known | symbols.codes).items()}
    known |= symbols.codes
    return np.array([known.get(symbol, UNSEEN) for symbol in data.alphabet.symbols], np.int32)


def coder(symbols: Alphabet, data: Sequences) -> Array:
    """As `translation`, having made sure that the data holds no symbol that the model lacks."""
    table = translation(symbols, data)
    if (table == UNSEEN).any() and (unseen := (table == UNSEEN)[data.values]).any():
        at = int(unseen.argmax())
        raise InputError(
            f"{data.place(at)}: the model has no symbol {quote(data.stretch(at, at + 1)[0])}. Its symbols are "
            f"{listing(symbols.symbols)}. Fit it with a wider {option('alphabet')}, or take such symbols as gaps "
            f"with {option('unseen', 'skip')}."
        )
    return table


def codes_of(symbols: Alphabet, data: Sequences) -> Array:
    return coder(symbols, data).take(data.values)


def observed(data: Sequences, symbols: Alphabet | None) -> Array:
    """Whether each element is more than a gap."""
    if data.alphabet is None and data.missing:
        return ~np.isnan(data.values).all(axis=1)
    if data.alphabet is not None and data.kind == "symbols":
        symbols = symbols or Alphabet(tuple(symbol for symbol in data.alphabet.symbols if symbol != GAP))
        if (gaps := translation(symbols, data) == len(symbols)).any():
            return ~gaps[data.values]
    return np.ones(data.offsets[-1], bool)


def totals(values: Array, offsets: Integers) -> Floats:
    """The sum of each part of a ragged array."""
    sums, filled = np.zeros((len(offsets) - 1, *values.shape[1:])), np.diff(offsets) > 0
    sums[filled] = np.add.reduceat(values, offsets[:-1][filled], dtype=np.float64)
    return sums


def _vague(symbols: tuple[str, ...]) -> frozenset[str]:
    """The letters that stand for an unknown residue, if these are the bases or the amino acids."""
    residues = tuple(sorted(symbols)) if len(symbols) <= len(AMINO_ACIDS) else ()
    return _VAGUE_BASES if residues in (_DNA, _RNA) else _VAGUE_ACIDS if residues == AMINO_ACIDS else frozenset()
