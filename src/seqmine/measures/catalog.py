"""The built-in measures, by name."""

from collections.abc import Callable
from typing import Any, get_args

from seqmine.data.sequences import Kind, Sequences
from seqmine.errors import InputError, option, quote, suggestion
from seqmine.measures.affine import Affine
from seqmine.measures.dtw import DTW
from seqmine.measures.edit import Edit
from seqmine.measures.euclidean import Euclidean
from seqmine.measures.hamming import Hamming
from seqmine.measures.lcs import LCS
from seqmine.measures.manhattan import Manhattan
from seqmine.measures.measure import FromFunction, Measure
from seqmine.measures.scoring import Scoring

MeasureLike = Measure | str | Callable[[Any, Any], float]

# The first one that takes a kind of data is that kind's default.
MEASURES: dict[str, type[Measure]] = {
    m.__name__.lower(): m for m in (Euclidean, Manhattan, Affine, Edit, DTW, Hamming, LCS, Scoring)
}


def named(name: str) -> type[Measure]:
    if name.lower() not in MEASURES:
        raise InputError(f"There is no measure called {quote(name)}. {suggestion(name, MEASURES)}")
    return MEASURES[name.lower()]


def measure_for(data: Sequences, given: MeasureLike | None) -> Measure:
    """The measure that the user gave, if it takes this data, or else the default."""
    if isinstance(given, str):
        given = named(given)()
    elif callable(given) and not isinstance(given, type | Measure):
        given = FromFunction(given)
    if not (given is None or isinstance(given, Measure)):
        raise InputError(
            f"{option('measure')} takes a name, an object such as DTW() or a function, not {quote(given)}."
        )
    if given is not None and data.kind in given.kinds:
        return given
    fitting = [name for name, measure in MEASURES.items() if data.kind in measure.kinds]
    if given is None:
        return MEASURES[fitting[0]]()
    kinds = " and ".join(kind for kind in get_args(Kind) if kind in given.kinds)
    raise InputError(
        f"{given.name} compares {kinds}, but {data.source.name} holds {data.kind}. "
        f"Measures for {data.kind}: {', '.join(fitting)}."
    )
