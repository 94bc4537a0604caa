"""Manhattan distance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from seqmine.measures.measure import Comparison, Measure

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class Manhattan(Measure):
    """The sum of the absolute differences. One wild value counts for less than it does under `Euclidean`.

    >>> sm.distance([0, 0], [3, 4], measure=Manhattan())
    7.0
    """

    kinds = ("numbers",)
    symmetric = metric = same_length = True
    power = 1

    def comparer(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.powers import Magnitudes
        from seqmine.measures.kernels.sliding import Sliding

        return Sliding(Magnitudes(), comparison)
