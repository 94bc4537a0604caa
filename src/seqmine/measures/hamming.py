"""Hamming distance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from seqmine.measures.measure import Comparison, Measure

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class Hamming(Measure):
    """The number of positions at which two equally long sequences differ.

    >>> sm.distance("GATTACA", "GACTATA", measure=Hamming())
    2.0
    """

    kinds = ("symbols",)
    symmetric = metric = same_length = indexable = True

    def comparer(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.mismatches import Mismatches

        return Mismatches(comparison)
