"""What a measure declares. Verbs read these declarations and never ask which measure they have."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from seqmine.data.sequences import Kind, Sequences
from seqmine.transforms.normalizing import Normalize

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class Comparison:
    """What is to be compared with what, and how the values are treated first."""

    queries: Sequences
    data: Sequences
    normalize: Normalize
    min_overlap: float


class Measure(ABC):
    """A way to say how far apart two sequences are.

    Attributes:
        kinds: The kinds of data that it takes.
        symmetric: Whether the order of the two sequences makes no difference.
        metric: Whether it also obeys the triangle inequality, on complete sequences.
        same_length: Whether the two sequences must be equally long.
        indexable: Whether it is the distance that an orthonormal transform preserves, so that an `Index` bounds it.
        power: If the distance is a root of summed powers, that power. It gives a query's energy a meaning.
    """

    kinds: ClassVar[tuple[Kind, ...]]
    symmetric: ClassVar[bool] = True
    metric: ClassVar[bool] = False
    same_length: ClassVar[bool] = False
    indexable: ClassVar[bool] = False
    power: ClassVar[int | None] = None

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @abstractmethod
    def comparer(self, comparison: Comparison) -> Comparer:
        """Load the kernels, and do whatever set-up depends on the data."""
