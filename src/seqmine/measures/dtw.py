"""Dynamic time warping."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np

from seqmine.data.ragged import Integers
from seqmine.errors import InputError, option, quote
from seqmine.files import exists
from seqmine.measures.matrices import SymbolMatrix, by_rank, symbol_matrix
from seqmine.measures.measure import Comparison, Measure
from seqmine.signatures import Between, check_fields

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class DTW(Measure):
    """The distance after stretching the two in time to match as well as they can.

    On numbers it is the root of the summed squared differences along the best path, passing over any gaps. On symbols
    it is the sum of the `costs`.

    >>> sm.distance([0, 2, 0, 0], [0, 0, 2, 0], measure=DTW(radius=1))
    0.0
    >>> sm.distance("zxxyxu", "xyyzuz", measure=DTW(costs=["u", "x", "y", "z"]))
    7.0

    Args:
        radius: How many positions apart two matched elements may be. By default, any number.
        band: The same as a share of the longer length, rounded up, such as 0.1 or "10%".
        costs: For symbols, what a mismatch costs, if not 1: the symbols in order, such as "low,mid,high", to count the
            places between them; or a matrix.
        differences: For numbers, whether to sum the squared differences and take the root, or the absolute ones.
    """

    radius: Annotated[int, Between(0)] | None = None
    band: float | str | None = None
    costs: Any = None
    differences: Literal["squared", "absolute"] = "squared"

    kinds = ("numbers", "symbols")

    def __post_init__(self) -> None:
        check_fields(self)
        if self.radius is not None and self._share is not None:
            raise InputError(f"Give {option('radius')} or {option('band')}, not both.")
        _ = self._share, self._matrix

    @cached_property
    def _share(self) -> Fraction | None:
        """From the decimal as it was written, so that 7% of 100 is 7 and not a little over."""
        if self.band is None:
            return None
        with suppress(ValueError, ZeroDivisionError):
            text = str(self.band).strip()
            if len(text) < 30 and 0 <= float(text.removesuffix("%")) <= (100 if text.endswith("%") else 1):
                return Fraction(text.removesuffix("%").strip()) / (100 if text.endswith("%") else 1)
        raise InputError(
            f'{option("band")} takes a share such as 0.1 or "10%", not {quote(self.band)}. '
            f"For a number of positions, use {option('radius')}."
        )

    @cached_property
    def _matrix(self) -> SymbolMatrix | None:
        costs = self.costs
        if isinstance(costs, str) and "," in costs and not exists(costs):
            costs = costs.split(",")
        if isinstance(costs, list | tuple) and costs and all(isinstance(symbol, str | int) for symbol in costs):
            return by_rank(costs, "costs")
        return None if costs is None else symbol_matrix(costs, "costs", of_costs=True)

    @cached_property
    def symmetric(self) -> bool:
        return self._matrix is None or self._matrix.symmetric

    @cached_property
    def power(self) -> int:
        return 2 if self.differences == "squared" else 1

    def describe(self) -> str:
        if self._share is not None:
            return f"dtw, band {float(self._share * 100):g}%"
        return "dtw" if self.radius is None else f"dtw, radius {self.radius:,}"

    def _radii(self, lengths: Integers) -> Any:
        if self._share is None:
            return np.full(len(lengths), min(2**40 if self.radius is None else self.radius, 2**40))
        if self._share.numerator < 2**30:
            return -(-lengths * self._share.numerator // min(self._share.denominator, 2**62))
        return np.array([ceil(length * self._share) for length in lengths.tolist()], np.int64)

    def comparer(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.powers import Magnitudes, Squares
        from seqmine.measures.kernels.prices import Equality, Table
        from seqmine.measures.kernels.warping import NumberWarping, Warping

        numbers = comparison.data.kind == "numbers"
        if self.costs is not None if numbers else self.differences != "squared":
            raise InputError(
                f"{option('costs' if numbers else 'differences')} does not apply to {comparison.data.kind}."
            )
        if numbers:
            return NumberWarping(comparison, Squares() if self.power == 2 else Magnitudes(), self._radii)
        prices = Equality(0.0, 1.0) if self._matrix is None else Table(self._matrix.over(comparison.alphabet, "costs"))
        return Warping(comparison, prices, self._radii, self.symmetric)
