"""All that follows from `predict` and `step`, an element at a time. It serves any model, a user's own included."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from math import inf, isnan, log, pi
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from seqmine.compute.memory import Array, check_fits
from seqmine.compute.progress import Task
from seqmine.data.building import LARGEST, from_codes, from_numbers
from seqmine.data.ragged import Floats, Integers, offsets_of
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, LimitError, option, quote
from seqmine.models.symbols import GAP, codes_of

if TYPE_CHECKING:
    from seqmine.models.model import Model

Belief = list[tuple[Any, float]]
"""The states that a model may be in, with weights."""

SIMULATIONS = 500
_MOST_BRANCHES = 1 << 18
_REPORTED_EVERY = 256


class Normal(NamedTuple):
    """A normal distribution for each channel."""

    mean: Any
    sd: Any

    def bits(self, values: Array) -> Floats:
        """The cost of each row of values, by its density. A gap costs nothing."""
        twice = np.square(((values - self.mean) / self.sd).clip(-1e140, 1e140))
        twice += 2 * np.log(self.sd) + log(2 * pi)
        np.copyto(twice, 0, where=np.isnan(values))
        return np.einsum("...c->...", twice) / log(4)

    def blended(self, shares: Floats) -> Normal:
        """The one with the mean and the variance of a mixture of these, which are given a row each."""
        mean = shares @ self.mean
        return Normal(mean, np.sqrt(shares @ (self.sd**2 + (self.mean - mean) ** 2)))


class Forecast(NamedTuple):
    """Steps by channels."""

    centre: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def around(cls, normal: Normal, level: float) -> Forecast:
        half = critical(level) * normal.sd
        return cls(normal.mean, normal.mean - half, normal.mean + half)

    @classmethod
    def of_paths(cls, paths: Floats, level: float) -> Forecast:
        return cls(*np.quantile(paths, [0.5, (1 - level) / 2, (1 + level) / 2], axis=0))


def critical(level: float, freedom: float = inf) -> float:
    """How many standard deviations an interval reaches each way, if they were estimated with so much freedom.

    >>> round(critical(0.95), 2), round(critical(0.95, 4), 2)
    (1.96, 2.78)
    """
    from scipy.special import stdtrit

    return float(stdtrit(min(freedom, 1e15), (1 + level) / 2))


def expected(model: Model, state: Any) -> Any:
    """A model's prediction, checked: probabilities in the order of its alphabet, or a `Normal` of arrays."""
    given = model.predict(state)
    try:
        if model.numeric:
            mean, sd = np.broadcast_arrays(*(np.array(part, float, ndmin=1) for part in given))
            if mean.ndim == 1 and np.isfinite(mean + sd).all() and sd.min() > 0:
                return Normal(mean, sd)
        else:
            listed = [given.get(s, 0) for s in model.symbols.symbols] if isinstance(given, Mapping) else given
            chances = np.asarray(listed, float)
            if chances.shape == (len(model.symbols),) and chances.min() >= 0 and abs(chances.sum() - 1) < 1e-6:
                return chances
    except InputError:
        raise
    except (TypeError, ValueError):
        pass
    wanted = (
        "a mean and a standard deviation above 0"
        if model.numeric
        else "probabilities for the symbols of its alphabet that sum to 1"
    )
    raise InputError(f"{model.name}.predict gave {quote(given)}. It must give {wanted}.")


def plain_costs(model: Model, data: Sequences) -> Floats:
    costs = np.empty(len(data))
    with Task("Scoring", len(data)) as task:
        for row, elements in enumerate(_elements(model, data)):
            task.step(1)
            bits = model.bits(data[row].copy() if data.alphabet is None else [e for e in elements if e is not None])
            if not isinstance(bits, Real) or isnan(bits):
                raise InputError(
                    f"{model.name}.bits gave {quote(bits)} for {quote(data.id(row))}. It must be a number."
                )
            costs[row] = bits
    return costs


def surprise(model: Model, data: Sequences) -> Floats:
    values = np.zeros(data.offsets[-1]) if model.numeric else np.ones(data.offsets[-1])
    for at, state, element in _walk(model, data):
        if element is None:
            continue
        prediction = expected(model, state)
        if not model.numeric:
            values[at] = prediction[model.symbols.codes[element]]
        elif len(prediction.mean) in (1, data.width):
            values[at] = prediction.bits(data.values[at])
        else:
            raise InputError(f"{model.name} predicts {len(prediction.mean)} channels, but the data has {data.width}.")
    return values if model.numeric else bits_of(values)


def predictions(model: Model, data: Sequences) -> Floats:
    check_fits(int(data.offsets[-1]) * len(model.symbols), "Use fewer sequences.")
    table = np.empty((data.offsets[-1], len(model.symbols)))
    for at, state, _ in _walk(model, data):
        table[at] = expected(model, state)
    return table


def last_states(model: Model, data: Sequences) -> list[Any]:
    states: list[Any] = []
    for _ in _walk(model, data, states):
        pass
    return states


def blend(model: Model, belief: Belief) -> Floats:
    """The probability of each symbol, over the states that a model may be in."""
    return sum(weight * expected(model, state) for state, weight in belief)  # type: ignore[return-value]


def among(model: Model, belief: Belief, allowed: Array) -> Belief:
    check_branches(model, len(belief) * int(allowed.sum()))
    merged: dict[Any, list[Any]] = {}
    with Task("Predicting", len(belief)) as task:
        for state, weight in belief:
            task.step(1)
            chances = expected(model, state)
            for code in np.flatnonzero(allowed & (chances > 0)).tolist():
                after = model.step(state, model.symbols.symbols[code])
                merged.setdefault(identity(after), [after, 0.0])[1] += weight * chances[code]
    whole = sum(weight for _, weight in merged.values())
    return [(state, weight / whole) for state, weight in merged.values()] if whole else belief


def ahead(model: Model, state: Any, steps: int) -> Floats:
    """The probability of each symbol at each of the next steps, whatever comes between."""
    belief, table = [(state, 1.0)], [expected(model, state)]
    for _ in range(steps - 1):
        belief = model.among(belief, np.ones(len(model.symbols), bool))
        table.append(blend(model, belief))
    return np.array(table)


def identity(state: Any) -> Hashable:
    """A key that equal states share, if they can be hashed. It holds for as long as the state is kept."""
    try:
        hash(state)
    except TypeError:
        return object, id(state)
    return state


def sample(model: Model, lengths: Integers, random: np.random.Generator) -> Sequences:
    with Task("Generating", len(lengths)) as task:
        drawn = []
        for length in lengths.tolist():
            task.step(1)
            drawn += _drawn(model, model.begin(), length, random)
    return sampled(model, np.array(drawn), lengths)


def sampled(model: Model, values: Array, lengths: Integers) -> Sequences:
    """Wrap the numbers or the codes that a model drew."""
    if not model.numeric:
        return from_codes(values, offsets_of(lengths), model.symbols)
    check_bounded(model, values, "length")
    return from_numbers(values, offsets_of(lengths))


def simulated(model: Model, series: Sequences, steps: int, level: float, random: np.random.Generator) -> Forecast:
    (state,) = model.last_states(series)
    with Task("Forecasting", SIMULATIONS) as task:
        paths = []
        for _ in range(SIMULATIONS):
            task.step(1)
            paths.append(_drawn(model, state, steps, random))
    return Forecast.of_paths(np.array(paths), level)


def forecasts(
    model: Model, series: Sequences, origins: Integers, steps: int, level: float, random: np.random.Generator
) -> Forecast:
    with Task("Forecasting", len(origins)) as task:
        made = []
        for origin in origins.tolist():
            task.step(1)
            made.append(model.forecast(before(series, origin), steps, level, random))
    return Forecast(*np.hstack(made))


def before(series: Sequences, end: int) -> Sequences:
    return series.cut(*np.array([[0], [0], [end]]))


def check_branches(model: Model, states: int) -> None:
    if states > _MOST_BRANCHES:
        raise LimitError(
            f"{model.describe()} could be in over {_MOST_BRANCHES:,} states here, which is too many to follow. Ask "
            f"for fewer {option('steps')}, or use a model with a shorter memory."
        )


def check_size(elements: int) -> None:
    check_fits(4 * elements, f"Lower {option('count')} or {option('length')}.")


def check_bounded(model: Model, values: Array, name: str) -> None:
    if not (np.abs(values) <= LARGEST).all():
        raise InputError(f"{model.describe()} grows without bound, beyond {LARGEST:g}. Lower {option(name)}.")


def bits_of(probabilities: Array) -> Floats:
    with np.errstate(divide="ignore"):
        return 0.0 - np.log2(probabilities)


def _drawn(model: Model, state: Any, length: int, random: np.random.Generator) -> list[Any]:
    drawn = []
    with Task("Generating", length) as task:
        for at in range(length):
            if not at % _REPORTED_EVERY:
                task.step(_REPORTED_EVERY)
            prediction = expected(model, state)
            if model.numeric:
                value = random.normal(*prediction)
                element = float(value[0]) if len(value) == 1 else value
            else:
                edges = prediction.cumsum()
                value = edges.searchsorted(random.random() * edges[-1], "right")
                element = model.symbols.symbols[value]
            drawn.append(value)
            state = model.step(state, element)
    return drawn


def _walk(model: Model, data: Sequences, ends: list[Any] | None = None) -> Iterator[tuple[int, Any, Any]]:
    """Each element with its flat position and the state before it. The last state of each sequence goes to `ends`."""
    model.require("step")
    with Task("Scoring", data.offsets[-1]) as task:
        for row, elements in enumerate(_elements(model, data)):
            state = model.begin()
            for at, element in enumerate(elements, int(data.offsets[row])):
                if not at % _REPORTED_EVERY:
                    task.step(_REPORTED_EVERY)
                yield at, state, element
                state = model.skip(state) if element is None else model.step(state, element)
            if ends is not None:
                ends.append(state)


def _elements(model: Model, data: Sequences) -> Iterator[list[Any]]:
    """The elements of each sequence as a model is given them, with None for a gap."""
    if data.alphabet is None:
        for row in range(len(data)):
            values = np.array(data[row], float)
            yield [None if np.isnan(v).all() else v for v in values] if data.width > 1 else _floats(values)
    elif model.alphabet is None:
        yield from ([None if element == GAP else element for element in sequence] for sequence in data)
    else:
        names, codes = [*model.symbols.symbols, None], codes_of(model.symbols, data)
        yield from ([names[code] for code in part.tolist()] for part in np.split(codes, data.offsets[1:-1]))


def _floats(values: Floats) -> list[float | None]:
    return [None if isnan(value) else value for value in values.tolist()]
