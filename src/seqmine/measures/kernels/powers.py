"""Summed powers of differences: the Euclidean and Manhattan distances, which differ in one step."""

from typing import Any, NamedTuple

from seqmine.compute.kernel import by_type
from seqmine.compute.lanes import Vector, fma, load, magnitude, splat, total
from seqmine.compute.memory import Array
from seqmine.measures.kernels.lockstep import summed
from seqmine.transforms.staging import LANES


class Squares(NamedTuple):
    power: int = 2


class Magnitudes(NamedTuple):
    power: int = 1


@by_type
def accumulate(form: Any, sums: Vector, differences: Vector) -> Vector:
    raise NotImplementedError


@accumulate.register(Squares)
def _add_squares(form: Any, sums: Vector, differences: Vector) -> Vector:
    return fma(differences, differences, sums)


@accumulate.register(Magnitudes)
def _add_magnitudes(form: Any, sums: Vector, differences: Vector) -> Vector:
    return sums + magnitude(differences)


@summed.register(Squares)
@summed.register(Magnitudes)
def _summed(form: Any, x: Array, y: Array, length: int) -> float:
    sums = splat(0.0, LANES)
    for t in range(0, len(x), LANES):
        sums = accumulate(form, sums, load(x, t, LANES) - load(y, t, LANES))
    return float(total(sums))
