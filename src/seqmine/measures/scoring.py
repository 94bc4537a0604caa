"""Alignment scores, as biologists use them."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np

from seqmine.data.ragged import Floats
from seqmine.errors import InputError, listing, option
from seqmine.files import exists
from seqmine.measures.matrices import SymbolMatrix, built_in, check_size, symbol_matrix
from seqmine.measures.measure import Comparison, Measure
from seqmine.signatures import Between, check_fields

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer

Penalty = Annotated[float, Between(0, 1e100)]
_NUCLEOTIDES = set("ACGTURYKMBVDHSWN-.")


@dataclass(frozen=True)
class Scoring(Measure):
    """The score of the best alignment: higher is closer. Letter case makes no difference.

    With no matrix, match or mismatch, DNA scores +2 and -3 with gaps of 5 and 2, proteins by BLOSUM62 with gaps of 11
    and 1, and anything else +1 and -1 with gaps of 1.

    >>> sm.align("HEAGAWGHE", "PAWHE", measure=Scoring("local", "BLOSUM50", gap_open=8)).score
    28.0

    Args:
        mode: Align both sequences whole (global, the default, by Needleman-Wunsch), the best stretch of each (local,
            by Smith-Waterman), or both whole with gaps at the ends for free (semiglobal).
        matrix: The scores of pairs of symbols: a name such as BLOSUM62, PAM250 or NUC.4.4, or a file in NCBI's layout.
        match: Instead of a matrix, the score of two equal symbols.
        mismatch: With that, the score of two that differ: zero or less.
        gap_open: What a gap's first position costs, as a positive number.
        gap_extend: What each further position costs. If only the first is given, the same.
        both_strands: For DNA, also try the query's reverse complement. Results get a strand column.
    """

    mode: Literal["global", "local", "semiglobal"] = "global"
    matrix: Any = None
    match: Penalty | None = None
    mismatch: Annotated[float, Between(-1e100, 0)] | None = None
    gap_open: Penalty | None = None
    gap_extend: Penalty | None = None
    both_strands: bool = False

    kinds = ("symbols",)
    is_score = True

    def __post_init__(self) -> None:
        check_fields(self)
        if self._matrix is not None and (self.match, self.mismatch) != (None, None):
            raise InputError(f"Give {option('matrix')}, or {option('match')} and {option('mismatch')}, but not both.")

    @cached_property
    def _matrix(self) -> SymbolMatrix | None:
        if isinstance(self.matrix, str) and not exists(self.matrix):
            return built_in(self.matrix)
        return None if self.matrix is None else symbol_matrix(self.matrix, "matrix", of_costs=False)

    @cached_property
    def symmetric(self) -> bool:
        # Turning both sequences over changes a score unless the matrix treats complements alike, which is not checked.
        return self._matrix is None or (self._matrix.symmetric and not self.both_strands)

    def describe(self) -> str:
        pairs = os.fspath(self.matrix) if isinstance(self.matrix, str | os.PathLike) else "a matrix"
        if self.matrix is None:
            pairs = f"{self.match:+g} and {self.mismatch:g}"
        return (
            f"{self.mode}, {pairs}, gaps {self.gap_open:g} and {self.gap_extend:g}"
            + ", both strands" * self.both_strands
        )

    def suited(self, comparison: Comparison) -> Scoring:
        alphabet = comparison.alphabet
        defaults: dict[str, Any] = {"match": 1, "mismatch": -1}
        gaps = (max(abs(self.mismatch or 1), 1),) * 2
        if self.matrix is not None:
            defaults, gaps = {}, (11, 1)
        elif (self.match, self.mismatch) == (None, None):
            if self.both_strands or _mostly_bases(comparison):
                defaults, gaps = {"match": 2, "mismatch": -3}, (5, 2)
            elif alphabet.letters and {symbol.upper() for symbol in alphabet.symbols} <= {*ascii_uppercase, *"*-."}:
                defaults, gaps = {"matrix": "BLOSUM62"}, (11, 1)
        defaults |= {"gap_open": gaps[0], "gap_extend": gaps[1] if self.gap_open is None else self.gap_open}
        return replace(self, **{name: value for name, value in defaults.items() if getattr(self, name) is None})

    def equivalents(self, comparison: Comparison) -> dict[str, str]:
        """Letters count in upper case, and U among bases as T. Words are left as they are."""
        if not comparison.alphabet.letters:
            return {}
        folded = {letter: letter.upper() for letter in comparison.alphabet.symbols}
        rna = {"U": "T"} if {"U", "T"} <= set(folded.values()) and _mostly_bases(comparison) else {}
        return {letter: rna.get(upper, upper) for letter, upper in folded.items()}

    def comparer(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.strands import BothStrands

        return BothStrands(comparison, self._on_one_strand) if self.both_strands else self._on_one_strand(comparison)

    def _on_one_strand(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.gapped import Gapped
        from seqmine.measures.kernels.prices import Equality, Table
        from seqmine.measures.kernels.recurrences import AffineGaps, Ends

        assert self.gap_open is not None
        assert self.gap_extend is not None
        residues = list(self.equivalents(comparison).values() or comparison.alphabet.symbols)
        unknown: list[int] = []
        prices: Any = Equality(-(self.match or 0.0), -(self.mismatch or 0.0))
        if self._matrix is not None:
            scores, unknown = _scores(self._matrix, residues, comparison)
            prices = Table(-scores)
        elif len(set(residues)) < len(residues):
            check_size(len(residues))
            prices = Table(np.where(np.equal.outer(residues, residues), *prices))
        free = self.mode != "global"
        rule, ends = AffineGaps(self.gap_open, self.gap_extend, 0.0), Ends(free, free, self.mode == "local")
        comparer = Gapped(comparison, rule, prices, ends, self.symmetric)
        sides = {id(side): side.values for side in (comparison.queries, comparison.data) if unknown}
        comparer.noted["unknown_letters"] = sum(int(np.isin(values, unknown).sum()) for values in sides.values())
        return comparer


def _mostly_bases(comparison: Comparison) -> bool:
    """Most letters of proteins are also codes for ambiguous bases, so the plain bases must predominate."""
    letters = [symbol.upper() for symbol in comparison.alphabet.symbols]
    sample = np.concatenate([side.values[:10_000] for side in (comparison.queries, comparison.data)])
    plain = np.isin(letters, list("ACGTUN-."))[sample].mean() if len(sample) else 1
    return comparison.alphabet.letters and bool(plain >= (0.6 if set(letters) <= _NUCLEOTIDES else 0.9))


def _scores(matrix: SymbolMatrix, residues: list[str], comparison: Comparison) -> tuple[Floats, list[int]]:
    """The matrix by codes, and the codes that it lacks. Those score as its X or, among bases, its N."""
    if matrix.symbols is None:
        return matrix.over(comparison.alphabet, "matrix"), []
    places = {
        symbol.upper() if comparison.alphabet.letters else symbol: place for place, symbol in enumerate(matrix.symbols)
    }
    bases = set(places) <= _NUCLEOTIDES | {"X", "*"}
    if bases and (either := places.get("T", places.get("U"))) is not None:
        places = {"T": either, "U": either} | places
    unknown = [code for code, residue in enumerate(residues) if residue not in places]
    wildcard = places.get("X", places.get("N") if bases else None)
    if unknown and (wildcard is None or any(len(residues[code]) > 1 for code in unknown)):
        raise InputError(
            f"{option('matrix')} has nothing for {listing([residues[code] for code in unknown])}. "
            f"Add them, or use {option('match')} and {option('mismatch')}."
        )
    order = [places.get(residue, wildcard) for residue in residues]
    return np.asarray(matrix.values[np.ix_(order, order)]), unknown  # type: ignore[arg-type]
