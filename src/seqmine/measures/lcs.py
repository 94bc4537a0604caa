"""Distance by the longest common subsequence."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from seqmine.measures.measure import Comparison, Measure

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class LCS(Measure):
    """The share of two sequences that lies outside their longest common subsequence.

    >>> sm.distance("cart", "cats", measure=LCS())
    0.25
    """

    kinds = ("symbols",)
    symmetric = True

    def comparer(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.bit_parallel import Subsequence

        return Subsequence(comparison)
