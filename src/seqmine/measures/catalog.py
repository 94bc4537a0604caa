"""The built-in measures, by name."""

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, quote, suggestion
from seqmine.measures.affine import Affine
from seqmine.measures.euclidean import Euclidean
from seqmine.measures.manhattan import Manhattan
from seqmine.measures.measure import Measure

# The first one that takes a kind of data is that kind's default.
MEASURES: dict[str, type[Measure]] = {m.__name__.lower(): m for m in (Euclidean, Manhattan, Affine)}


def named(name: str) -> type[Measure]:
    if name.lower() not in MEASURES:
        raise InputError(f"There is no measure called {quote(name)}. {suggestion(name, MEASURES)}")
    return MEASURES[name.lower()]


def measure_for(data: Sequences, given: Measure | str | None) -> Measure:
    """The measure that the user gave, if it takes this data, or else the default."""
    if isinstance(given, str):
        given = named(given)()
    if not (given is None or isinstance(given, Measure)):
        raise InputError(f"{option('measure')} takes a name or an object such as Euclidean(), not {quote(given)}.")
    if given is not None and data.kind in given.kinds:
        return given
    fitting = [name for name, measure in MEASURES.items() if data.kind in measure.kinds]
    if given is None and fitting:
        return MEASURES[fitting[0]]()
    refusal = "" if given is None else f"{given.name} compares {' and '.join(given.kinds)}, but "
    remedy = f"Measures for {data.kind}: {', '.join(fitting) or 'none'}."
    raise InputError(f"{refusal}{data.source.name} holds {data.kind}. {remedy}")
