"""What a measure declares. Verbs read these declarations and never ask which measure they have."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from seqmine.data.alphabet import Alphabet
from seqmine.data.sequences import Kind, Sequences
from seqmine.errors import InputError
from seqmine.transforms.normalizing import Normalize

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class Comparison:
    """What is to be compared with what, and how the values are treated first.

    Attributes:
        population: The sequences that a measure may learn from, such as the rates at which symbols follow each other.
    """

    queries: Sequences
    data: Sequences
    population: tuple[Sequences, ...]
    normalize: Normalize
    min_overlap: float

    @cached_property
    def alphabet(self) -> Alphabet:
        """One side's alphabet begins with the other's, so the longer serves both."""
        return max(self.queries.alphabet or Alphabet(()), self.data.alphabet or Alphabet(()), key=len)


class Measure:
    """A way to say how far apart two sequences are. To write your own, extend this and define `compare`.

    >>> class Sizes(Measure):
    ...     symmetric = True
    ...
    ...     def compare(self, a, b):
    ...         return abs(len(a) - len(b))
    >>> sm.distance("cart", "at", measure=Sizes())
    2.0

    Attributes:
        kinds: The kinds of data that it takes.
        is_score: Whether higher values mean closer.
        same_length: Whether the two sequences must be equally long.
        indexable: Whether it follows the distance that an orthonormal transform keeps, so that an `Index` bounds it.
    """

    kinds: ClassVar[tuple[Kind, ...]] = ("numbers", "symbols", "itemsets")
    is_score: ClassVar[bool] = False
    same_length: ClassVar[bool] = False
    indexable: ClassVar[bool] = False

    @cached_property
    def symmetric(self) -> bool:
        """Whether the order of the two sequences makes no difference."""
        return False

    @cached_property
    def metric(self) -> bool:
        """Whether it also obeys the triangle inequality, on complete sequences."""
        return False

    @cached_property
    def power(self) -> int | None:
        """If a distance between numbers is a root of summed powers, that power. It gives a query's energy a meaning."""
        return None

    @cached_property
    def name(self) -> str:
        return type(self).__name__.lower()

    def takes(self, kind: Kind) -> bool:
        return kind in self.kinds

    def describe(self) -> str:
        """Its name, with any settings that a reader of the result needs."""
        return self.name

    def compare(self, a: Any, b: Any) -> float:
        """The distance or score from the query `a` to `b`, or NaN if they cannot be compared.

        Each is an array of numbers (normalised, with NaN for a gap), a list of symbols or a list of itemsets.
        """
        raise InputError(f"{type(self).__name__} needs a method compare(self, a, b) that returns a number.")

    def bound(self, a: Any, b: Any) -> float | None:
        """Optionally, a quick figure that is never further than `compare`'s. Searches use it to pass over pairs."""
        return None

    def align(self, a: Any, b: Any) -> Iterable[tuple[int | None, int | None]] | None:
        """Optionally, the pairs of positions that line up, with None for a gap."""
        return None

    def equivalents(self, comparison: Comparison) -> dict[str, str]:
        """The symbols that it takes for other ones, such as "a" for "A"."""
        return {}

    def suited(self, comparison: Comparison) -> Measure:
        """This measure, with any defaults that depend on the data filled in."""
        return self

    def comparer(self, comparison: Comparison) -> Comparer:
        """Load the kernels, and do whatever set-up depends on the data. Compiled measures override this alone."""
        from seqmine.measures.plain import Plain

        return Plain(self, comparison)


@dataclass(frozen=True)
class FromFunction(Measure):
    """A bare function of two sequences, taken as a distance about which nothing is known."""

    function: Callable[[Any, Any], float]

    @cached_property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", "function")).strip("<>")

    def compare(self, a: Any, b: Any) -> float:
        return self.function(a, b)
