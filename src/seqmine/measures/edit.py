"""Edit distance."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from seqmine.data.sequences import Kind
from seqmine.errors import InputError, option, quote
from seqmine.measures.matrices import SymbolMatrix, by_rates, symbol_matrix
from seqmine.measures.measure import Comparison, Measure
from seqmine.signatures import Between, check_fields

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class Edit(Measure):
    """The least cost of turning one sequence into the other by replacing, inserting and deleting elements.

    With unit costs this is the Levenshtein distance, and with "rates" the optimal matching of the social sciences.
    Replacing one itemset with another costs the share of their items that they do not have in common.

    >>> sm.distance("kitten", "sitting", measure=Edit())
    3.0

    Args:
        substitution: What replacing one symbol with another costs: a number, a matrix, or "rates" to make those that
            often follow each other in the data cheaper. The default is 1.
        indel: What an insertion or a deletion costs. The default is 1.
    """

    substitution: Any = 1
    indel: Annotated[float, Between(1e-100, 1e100)] = 1.0

    kinds = ("symbols", "itemsets")

    def __post_init__(self) -> None:
        check_fields(self)
        if isinstance(self._costs, float) and not 0 <= self._costs < 1e100:
            raise InputError(f"{option('substitution')} takes a cost of 0 or more, not {quote(self.substitution)}.")

    @cached_property
    def _costs(self) -> float | SymbolMatrix | None:
        """None stands for rates."""
        if isinstance(self.substitution, str) and self.substitution.lower() in ("rates", "trate"):
            return None
        if not hasattr(self.substitution, "__len__") or isinstance(self.substitution, str):
            with suppress(TypeError, ValueError, OverflowError):
                return float(1 if self.substitution is None else self.substitution)
        return symbol_matrix(self.substitution, "substitution", of_costs=True)

    @cached_property
    def symmetric(self) -> bool:
        return not isinstance(self._costs, SymbolMatrix) or self._costs.symmetric

    @cached_property
    def metric(self) -> bool:
        return isinstance(self._costs, float)

    def takes(self, kind: Kind) -> bool:
        return kind == "symbols" or (kind == "itemsets" and self._costs == 1)

    def describe(self) -> str:
        costs = (
            "rates" if self._costs is None else f"{self._costs:g}" if isinstance(self._costs, float) else "by matrix"
        )
        return "edit" if self._costs == self.indel == 1 else f"edit, substitution {costs}, indel {self.indel:g}"

    def comparer(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.bit_parallel import Levenshtein
        from seqmine.measures.kernels.gapped import Gapped, OnItemsets
        from seqmine.measures.kernels.prices import Equality, Table
        from seqmine.measures.kernels.recurrences import Ends, Gaps

        rule, costs, alphabet = Gaps(self.indel, self.indel), self._costs, comparison.alphabet
        if comparison.data.kind == "itemsets":
            if costs != 1:
                raise InputError(f"{option('substitution')} does not apply to itemsets, which cost by their overlap.")
            return OnItemsets(comparison, rule)
        if costs == self.indel == 1:
            return Levenshtein(comparison)
        if isinstance(costs, float):
            return Gapped(comparison, rule, Equality(0.0, costs), Ends(), symmetric=True)
        matrix = (
            by_rates(comparison.population, len(alphabet)) if costs is None else costs.over(alphabet, "substitution")
        )
        return Gapped(comparison, rule, Table(matrix), Ends(), self.symmetric)
