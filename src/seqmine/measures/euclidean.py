"""Euclidean distance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from seqmine.measures.measure import Comparison, Measure

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class Euclidean(Measure):
    """The root of the summed squared differences, over all positions and channels.

    >>> sm.distance([0, 0], [3, 4], measure=Euclidean())
    5.0
    """

    kinds = ("numbers",)
    symmetric = metric = same_length = indexable = True
    power = 2

    def comparer(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.euclidean import EuclideanComparer

        return EuclideanComparer(comparison)
