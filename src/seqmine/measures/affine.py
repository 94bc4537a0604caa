"""Distance after the best scaling and shifting within bounds: the query of Goldin and Kanellakis (1995)."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any

from seqmine.errors import InputError, option, quote
from seqmine.measures.measure import Comparison, Measure

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer


@dataclass(frozen=True)
class Affine(Measure):
    """The least Euclidean distance from the query to `scale * sequence + shift`. Results report both numbers.

    >>> sm.distance([3, 5, 7], [1, 2, 3], measure=Affine())
    0.0
    >>> sm.distance([3, 5], [1, 2], measure=Affine(scale=(0, 1), shift=(0, 2)))
    1.0

    Args:
        scale: The lowest and highest scale allowed. A scale below zero turns a sequence upside down.
        shift: The lowest and highest shift allowed.
    """

    scale: tuple[float, float] = (-inf, inf)
    shift: tuple[float, float] = (-inf, inf)

    kinds = ("numbers",)
    same_length = True
    power = 2

    def __post_init__(self) -> None:
        for name in ("scale", "shift"):
            object.__setattr__(self, name, _bounds(name, getattr(self, name)))

    def comparer(self, comparison: Comparison) -> Comparer:
        from seqmine.measures.kernels.affine import AffineComparer, Bounds

        if comparison.data.width > 1:
            raise InputError(
                f"affine fits one channel, and {comparison.data.source.name} has {comparison.data.width}. "
                f"Pick one with {option('columns')}, or use {option('normalize', 'zscore')} with euclidean."
            )
        return AffineComparer(Bounds(*self.scale, *self.shift), comparison)


def _bounds(name: str, given: Any) -> tuple[float, float]:
    """None is no bound, for the pair or for either end."""
    try:
        low, high = (None, None) if given is None else given
        bounds = (-inf if low is None else float(low), inf if high is None else float(high))
        if bounds[0] <= bounds[1] and bounds[0] < inf and bounds[1] > -inf:
            return bounds
    except (TypeError, ValueError):
        pass
    raise InputError(f"{option(name)} takes two numbers, the lowest and then the highest, not {quote(given)}.")
