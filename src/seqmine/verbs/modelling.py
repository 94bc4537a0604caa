"""`fit` and `generate`: from data to a model, and back."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import Annotated, Any, Protocol, cast, runtime_checkable

import numpy as np

from seqmine.data.ragged import Floats
from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, option, quote
from seqmine.io.reading import Data, read
from seqmine.mining.planting import Baskets
from seqmine.models.catalog import MODELS
from seqmine.models.model import Model
from seqmine.models.training import Plan, report_of
from seqmine.results.result import Result
from seqmine.signatures import Between, Count, options_of
from seqmine.verbs.models import Catalog, ModelLike, Seed, chosen
from seqmine.verbs.verb import AS_GIVEN, verb

GENERATORS = Catalog({**MODELS, "baskets": Baskets})


@runtime_checkable
class Generator(Protocol):
    """Anything that `generate` can draw from. To take a `length` too, it has that as a parameter or as a field."""

    def generate(self, count: int, seed: int = 0) -> Sequences: ...


@verb
def fit(
    data: Data,
    model: ModelLike = None,
    *,
    paths: Data = None,
    weights: Any = None,
    restarts: Count = Plan.restarts,
    max_iterations: Count = Plan.max_iterations,
    tolerance: Annotated[float, Between(0, inf)] = Plan.tolerance,
    seed: Seed = 0,
    threads: Count | None = None,
) -> Model:
    """Learn a model from sequences.

    What the model leaves open, such as its order or its number of states, is chosen to give the shortest message: the
    bits of the parameters plus those of the data. The model's `report` has the evidence, and says whether it converged.

    >>> fit(["abcabcabcabc", "bcabcabca"]).describe()
    'Markov chain of order 1 over 3 symbols'

    Args:
        data: The sequences: a file, or anything else that `read` takes.
        model: The model to fit, or a saved one to start from. The default is markov for symbols, and ar for numbers.
        paths: The hidden state of every element, if that is known, as sequences of the same lengths.
        weights: How much each sequence counts: the name of one of its attributes, or in Python a number for each.
        restarts: How many random starts to try, where the fit depends on its start.
        max_iterations: The most steps to take.
        tolerance: Stop once a step gains fewer bits than this for each element.
        seed: The seed of the random starts.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine fit sample:dna --model markov --out dna.model
        seqmine fit sample:stocks --model hmm --states 3 --plot states.html
    """
    sequences, form = chosen(data, model, "fit")
    if paths is not None:
        form.require("follow")
    known = None if paths is None else _paths_for(sequences, paths)
    return form.trained(
        sequences, Plan(_weights_for(sequences, weights), known, restarts, max_iterations, tolerance, seed)
    )


@verb
def generate(
    model: Annotated[Any, GENERATORS, AS_GIVEN],
    count: Annotated[Count, AS_GIVEN] = 1,
    *,
    length: Count | None = None,
    seed: Seed = 0,
) -> Sequences:
    """Draw random sequences from a model.

    >>> generate(sm.Markov(transitions=[[0, 1], [1, 0]], start=[1, 0], alphabet="AT"), length=5)[0]
    ['A', 'T', 'A', 'T', 'A']

    Args:
        model: A model that has its parameters, a saved one, or baskets for itemsets with planted patterns.
        count: How many sequences.
        length: How long each is. By default, as long as those that the model was fitted to, or else 100.
        seed: The same seed gives the same sequences.

    Examples:
        seqmine generate markov --alphabet ACGT --transitions "0.3 0.2 0.2 0.3" --length 500 --out random.fa
        seqmine generate ar --coefficients "1.6 -0.8" --count 3 --length 200
        seqmine generate baskets 1000 --noise 0.1 --out baskets.parquet
    """
    source = GENERATORS.resolved(model)
    if isinstance(source, type) or not isinstance(source, Generator):
        raise InputError(f"{option('model')} takes a model such as one that fit gives, or a file, not {quote(model)}.")
    options: dict[str, Any] = {} if length is None else {"length": length}
    if options and "length" not in options_of(type(source).generate):
        if "length" not in getattr(source, "__dataclass_fields__", ()):
            raise InputError(f"{type(source).__name__} takes no {option('length')}. Leave it out.")
        source, options = replace(cast("Any", source), **options), {}
    return replace(source.generate(count, seed, **options), source=Source("the generated data"))


def account_of_fit(model: Model) -> Result:
    """A fitted model as a result, for a face to show."""
    import polars as pl

    report = report_of(model)
    tried = report.candidates or ((model.describe(), report.bits, report.parameter_bits),)
    tables = {
        "parameters": lambda: model.table,
        "candidates": lambda: pl.DataFrame(tried, ["model", "bits", "parameter_bits"], orient="row").with_columns(
            message_bits=pl.col("bits") + pl.col("parameter_bits")
        ),
        "history": lambda: pl.DataFrame({"bits": report.history}, {"bits": pl.Float64}).with_row_index("step"),
    }
    stats = {"bits": report.bits, "parameter_bits": report.parameter_bits, "converged": report.converged}
    return Result(tables, model.plot, f"{model.describe()}: {report.describe()}.", stats)


def _paths_for(data: Sequences, given: Data) -> Sequences:
    """The paths, in the order of the data. They go by id if they have the data's ids, and otherwise by row."""
    paths = read(given, kind=None if isinstance(given, Sequences) else "symbols").untied()
    if paths.kind != "symbols" or len(paths) != len(data):
        raise InputError(
            f"{option('paths')} needs a sequence of states for each of {len(data):,}, but has {paths.describe()}."
        )
    if set(paths.ids) == set(data.ids):
        paths = paths.take(paths.rows(data.ids))
    if (differ := paths.lengths != data.lengths).any():
        row = int(differ.argmax())
        raise InputError(
            f"{quote(data.id(row))} has {data.lengths[row]:,} elements, but its path has {paths.lengths[row]:,}. "
            "Give a state for each element."
        )
    return paths


def _weights_for(data: Sequences, given: Any) -> Floats | None:
    if given is None:
        return None
    if isinstance(given, str):
        given = given if data.attributes is None else data.attributes.get_column(given, default=given)
    elif isinstance(given, Mapping):
        given = [given.get(id) for id in data.ids]
    try:
        weights = np.array(given, np.float64)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != (len(data),) or not (weights.min() >= 0 and 0 < weights @ data.lengths < 1e100):
        raise InputError(
            f"{option('weights')} needs a number of at least 0 for each of the {len(data):,} sequences, not all 0, "
            "or the name of an attribute that holds those."
        )
    return weights
