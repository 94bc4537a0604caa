"""Hidden Markov models of symbols or of numbers. A pass costs O(n * states²) time, and memory that n hardly raises."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.memory import Array
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Kind, Sequences
from seqmine.errors import InputError, LimitError, counted, option, quote
from seqmine.models import stepping
from seqmine.models.markov import Markov
from seqmine.models.model import Model, check_width
from seqmine.models.probabilities import (
    Learned,
    Square,
    estimated,
    freedom,
    labels_of,
    long_run,
    numbers,
    probabilities,
    smoothing_bits,
)
from seqmine.models.spreads import least_variances, spread_of
from seqmine.models.starts import SAMPLED, starting_emissions, starting_means, stretches_of
from seqmine.models.stepping import Belief, Forecast, Normal
from seqmine.models.symbols import alphabet_of, checked_alphabet, coder
from seqmine.models.training import Plan, Sums, impossible, report_of, train, weighted, with_report
from seqmine.results.matrices import Matrix
from seqmine.signatures import Between, check_fields

if TYPE_CHECKING:
    from seqmine.models.emissions import Emissions
    from seqmine.models.trellis import Trellis

_MOST_TRIED, _MOST_STATES = 10, 2000
_LEAST_VARIANCE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class HMM(Model):
    """A chain of hidden states, each of which emits symbols, or numbers from a normal distribution for each channel.

    Fitting starts from the parameters that are given, and a probability given as 0 stays 0.

    >>> coins = HMM(states=["fair", "bent"], transitions="0.9 0.1; 0.1 0.9", emissions="0.5 0.5; 1 0", alphabet="HT")
    >>> sm.decode(["THTTHHHHHHHHH"], coins).table.select("state", "start", "end").rows()
    [('fair', 0, 4), ('bent', 4, 13)]

    Args:
        states: How many states, or their names such as "fair,bent". By default, the number up to 10 that gives the
            shortest message.
        start: The probabilities of the first state. By default, equal.
        transitions: The probabilities of the next state, a row for each state.
        emissions: The probabilities of the symbols, a row for each state.
        alphabet: The symbols, such as "ACGT" or "sun,rain". By default, those of the data.
        means: For numbers, a row of the channels' means for each state.
        variances: For numbers, a row of the channels' variances for each state.
        method: Learn from all paths by their probabilities (baum-welch), or from the likeliest alone (viterbi).
        smoothing: Add this to every count of something that is possible.
    """

    states: Any = None
    start: Any = None
    transitions: Square = None
    emissions: Any = None
    alphabet: Any = None
    means: Any = None
    variances: Any = None
    method: Literal["baum-welch", "viterbi"] = "baum-welch"
    smoothing: Annotated[float, Between(0, 1e9)] = 0.01
    floors: Learned = None

    def __post_init__(self) -> None:
        check_fields(self)
        fields = vars(self)
        if (self.emissions is not None or self.alphabet is not None) and self.means is not None:
            raise InputError(f"Give {option('emissions')} for symbols or {option('means')} for numbers, not both.")
        if (self.means is None) != (self.variances is None):
            raise InputError(f"{option('means')} and {option('variances')} go together. Give both.")
        if (
            symbols := labels_of(self.emissions, of_columns=True) if self.alphabet is None else self.alphabet
        ) is not None:
            fields["alphabet"] = checked_alphabet(symbols)
        if (names := self._names()) is None:
            return
        fields["states"], count = names, len(names)
        if self.start is not None or self.transitions is not None:
            start = np.full(count, 1 / count) if self.start is None else self.start
            fields["start"] = probabilities(start, "start", (count,), names)
        if self.transitions is not None:
            fields["transitions"] = probabilities(self.transitions, "transitions", (count, count), names, names)
        if self.emissions is not None:
            rows = numbers(self.emissions, "emissions", names, self.alphabet)
            fields["alphabet"] = self.alphabet or checked_alphabet(range(np.atleast_1d(rows).shape[-1]))
            fields["emissions"] = probabilities(rows, "emissions", (count, len(self.alphabet)))
        if self.means is not None:
            means, variances = (numbers(fields[name], name, names) for name in ("means", "variances"))
            if len(np.atleast_1d(means)) != count or means.ndim > 2 or variances.size != means.size:
                raise InputError(
                    f"{option('means')} and {option('variances')} each need a row for each of {count} states."
                )
            if variances.min() < 1e-250:
                raise InputError(f"{option('variances')} must be above 0.")
            fields["means"], fields["variances"] = means.reshape(count, -1), variances.reshape(count, -1)
        if self.floors is not None:
            fields["floors"] = numbers(self.floors, "floors")

    def _names(self) -> tuple[str, ...] | None:
        states = self.states
        if states is None:
            fields = {name: vars(self)[name] for name in ("transitions", "emissions", "means", "start")}
            name, given = next(((name, given) for name, given in fields.items() if given is not None), ("", None))
            if given is None:
                return None
            states = labels_of(given) or len(np.atleast_1d(numbers(given, name)))
        if isinstance(states, str):
            states = int(states) if states.isdecimal() else [name.strip() for name in states.split(",")]
        if isinstance(states, Integral) and not isinstance(states, bool):
            states = range(min(int(states), _MOST_STATES + 1))
        if not (isinstance(states, Iterable) and (names := tuple(map(str, states)))):
            raise InputError(f"{option('states')} takes a number of at least 1, or names, not {quote(self.states)}.")
        if len(names) > _MOST_STATES:
            raise LimitError(f"An HMM has up to {_MOST_STATES:,} states. Lower {option('states')}.")
        return names

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return ("numbers",) if self.means is not None else ("symbols",) if self.alphabet else ("symbols", "numbers")

    @cached_property
    def ready(self) -> bool:
        return self.transitions is not None and (self.emissions is not None or self.means is not None)

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return self.states or ()

    @cached_property
    def background(self) -> Any:
        return self.predict(self.stationary())

    @cached_property
    def free_parameters(self) -> int:
        return freedom(*self._probabilities) + (2 * self.means.size if self.numeric else 0)

    def describe(self) -> str:
        states = f" with {counted(len(self.states), 'state')}" if self.states else ""
        if self.means is None:
            return f"HMM{states}" + (f" over {counted(len(self.alphabet), 'symbol')}" if self.alphabet else "")
        narrow = 0 if self.floors is None else int((self.variances <= self.floors).any(axis=1).sum())
        return f"Gaussian HMM{states}" + f" ({narrow} held at the least variance)" * bool(narrow)

    def distributions(self, steps: int) -> Floats:
        """The probability of each state at each of so many steps from the start."""
        return self._chain.distributions(steps)

    def stationary(self) -> Floats:
        """The share of each state in the long run."""
        self._check_ready()
        return long_run(self.transitions, self.start)

    def costs(self, data: Sequences) -> Floats:
        return self._trellis(data).costs()

    def surprise(self, data: Sequences) -> Floats:
        return np.where(self.observed(data), self._trellis(data).surprise(), 0)

    def begin(self) -> Any:
        """The probability of each state at the next element."""
        return tuple(self.start.tolist())

    def predict(self, state: Any) -> Any:
        shares = np.asarray(state)
        return Normal(self.means, np.sqrt(self.variances)).blended(shares) if self.numeric else shares @ self.emissions

    def step(self, state: Any, element: Any) -> Any:
        if not self.numeric:
            return self._after(state, self.emissions[:, self.symbols.codes[element]])
        bits = Normal(self.means, np.sqrt(self.variances)).bits(np.array(element, ndmin=1)) + stepping.bits_of(state)
        return self._after(np.exp2(bits.min() - bits), 1)

    def skip(self, state: Any) -> Any:
        return self._after(state, 1)

    def among(self, belief: Belief, allowed: Array) -> Belief:
        shares = sum(weight * np.asarray(state) for state, weight in belief)
        return [(self._after(shares, self.emissions @ allowed), 1.0)]

    def _after(self, state: Any, likelihoods: Any) -> Any:
        joint = np.multiply(state, likelihoods)
        return tuple(((joint / joint.sum() if joint.any() else state) @ self.transitions).tolist())

    def last_states(self, data: Sequences) -> list[Any]:
        return list(map(tuple, self._trellis(data).last_predictions().tolist()))

    def forecast(self, series: Sequences, steps: int, level: float, random: np.random.Generator) -> Forecast:
        onward = replace(self, start=self.last_states(series)[0])
        paths = onward.sample(np.full(4 * stepping.SIMULATIONS, steps), random).values
        return Forecast.of_paths(paths.reshape(-1, steps, series.width), level)

    def sample(self, lengths: Integers, random: np.random.Generator) -> Sequences:
        path = self._chain.sample(lengths, random).values
        if self.numeric:
            return stepping.sampled(self, random.normal(self.means[path], np.sqrt(self.variances)[path]), lengths)
        codes = np.empty(len(path), np.int32)
        for state, chances in enumerate(self.emissions):
            there = path == state
            codes[there] = random.choice(len(chances), there.sum(), p=chances)
        return stepping.sampled(self, codes, lengths)

    def decode(self, data: Sequences) -> Array:
        path, bits = self._trellis(data).best_paths()
        if np.isinf(bits).any():
            raise impossible(self, data, int(bits.argmax()))
        return path

    def posteriors(self, data: Sequences) -> Floats:
        if np.isinf(bits := self.costs(data)).any():
            raise impossible(self, data, int(bits.argmax()))
        return self._trellis(data).posteriors()

    @cached_property
    def iterative(self) -> bool:
        return len(self.states) > 1

    @cached_property
    def prior_bits(self) -> float:
        return smoothing_bits(self.smoothing, *self._probabilities)

    def trained(self, data: Sequences, plan: Plan) -> Model:
        """On much data, the number of states is chosen on a sample, and the winner goes on to learn from all of it."""
        weighed = plan.weights is not None or plan.paths is not None
        if self.states or weighed or not self.smoothing or len(data.values) <= 2 * SAMPLED:
            return train(self, data, plan)
        plain = train(replace(self, states=1), data, plan)
        sample = stretches_of(data, plain)
        start = train(replace(self, alphabet=plain.alphabet), sample, plan)
        model, tried = train(start, data, plan), report_of(start).candidates
        return with_report(model, replace(report_of(model), candidates=tried, sampled=len(sample.values)))

    def candidates(self, data: Sequences) -> Iterable[Model]:
        return [self] if self.states else [replace(self, states=count) for count in range(1, _MOST_TRIED + 1)]

    def with_states(self, names: Sequence[str]) -> HMM:
        numbered = self.state_names == tuple(map(str, range(len(names)))) and not self.ready
        return replace(self, states=names) if numbered or not self.states else self

    def initial(self, data: Sequences, random: np.random.Generator) -> HMM:
        """What is not given starts from a part of the data for each state, in a chain that tends to stay."""
        count, stay = len(self.states), random.choice([0.3, 0.8, 0.95]) if data.alphabet else 0.9
        made: dict[str, Any] = {}
        if self.transitions is None:
            made["transitions"] = stay * np.eye(count) + (1 - stay) * random.dirichlet(np.full(count, 5), count)
        if data.alphabet is None:
            made["floors"] = least_variances(data, spread := spread_of(data), _LEAST_VARIANCE)
            if self.means is None:
                made["means"] = starting_means(data, spread, count, random)
                made["variances"] = np.tile(spread.sd**2, (count, 1))
            else:
                check_width(self, self.means.shape[1], data)
                made["floors"] = np.minimum(made["floors"], self.variances.min(axis=0))
        elif self.emissions is None:
            made["alphabet"] = symbols = Alphabet(self.alphabet or alphabet_of(data))
            made["emissions"] = starting_emissions(data, symbols, count, round(2 / (1 - stay)), random)
        return replace(self, **made)

    def statistics(self, data: Sequences, weights: Floats) -> Sums:
        if self.method == "baum-welch":
            return self._trellis(data).statistics(weights)
        path, bits = self._trellis(data).best_paths()
        return replace(self.path_statistics(data, weights, path), bits=weighted(bits, weights))

    def path_statistics(self, data: Sequences, weights: Floats, path: Array) -> Sums:
        count, each, filled = len(self.states), weights.repeat(data.lengths), data.lengths > 0
        firsts, arriving = data.offsets[:-1][filled], each.copy()
        arriving[firsts] = 0
        moves = np.bincount(path[:-1] * count + path[1:], arriving[1:], count * count).reshape(count, count)
        emissions = self._emissions(data)
        emitted = sum(
            emissions.statistics(part, emissions.occupancy(part, path[part], each[part]))
            for part in slices(0, len(path), 1 << 16) or [slice(0, 0)]
        )
        return Sums((np.bincount(path[firsts], weights[filled], count), moves, emitted))

    def refitted(self, statistics: Sums) -> HMM:
        starts, moves, emitted = statistics.parts
        made: dict[str, Any] = {
            "start": estimated(starts, self.start, self.smoothing),
            "transitions": estimated(moves, self.transitions, self.smoothing),
        }
        if not self.numeric:
            return replace(self, **made, emissions=estimated(emitted, self.emissions, self.smoothing))
        used = emitted[0] > 1e-100
        shift, square = emitted[1:] / np.where(used, emitted[0], np.inf)
        floors = self.variances.min(axis=0) * _LEAST_VARIANCE if self.floors is None else self.floors
        variances = np.where(used, np.maximum(square - shift**2, floors), self.variances)
        return replace(self, **made, means=self.means + shift, variances=variances)

    def matrices(self) -> Iterator[Matrix]:
        yield Matrix("transitions", ["start", *self.states], self.states, np.vstack([self.start, self.transitions]))
        if not self.numeric:
            yield Matrix("emissions", self.states, self.alphabet, self.emissions)
            return
        channels = (self.report and self.report.channels) or list(map(str, range(self.means.shape[1])))
        yield Matrix("means", self.states, channels, self.means, probabilities=False)
        yield Matrix("variances", self.states, channels, self.variances, probabilities=False)

    @cached_property
    def _probabilities(self) -> tuple[Floats, ...]:
        return (self.start, self.transitions, *([] if self.numeric else [self.emissions]))

    @cached_property
    def _chain(self) -> Markov:
        self._check_ready()
        return Markov(1, transitions=self.transitions, start=self.start)

    def _emissions(self, data: Sequences) -> Emissions:
        from seqmine.models.emissions import Categorical, Gaussian

        if not self.numeric:
            return Categorical(self.emissions, data.values, coder(self.symbols, data))
        check_width(self, self.means.shape[1], data)
        return Gaussian(self.means, self.variances, data.values)

    def _trellis(self, data: Sequences) -> Trellis:
        from seqmine.models.trellis import Trellis

        self._check_ready()
        return Trellis(self.start, self.transitions, self._emissions(data), data.offsets)
