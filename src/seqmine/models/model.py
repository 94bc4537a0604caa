"""What a model declares. Verbs ask what a model can do, and never which model they have.

Each capability has a plain form, on one sequence or one element, and a form on whole collections that falls back on
it. A user's model writes the first; the built-in ones also write the second, for speed.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import log2
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from seqmine.compute.memory import Array
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Kind, Sequences
from seqmine.errors import InputError, option, printable
from seqmine.models import stepping
from seqmine.models.stepping import Belief, Forecast
from seqmine.models.symbols import checked_alphabet, observed, totals
from seqmine.models.training import Plan, Report, train
from seqmine.results.matrices import Matrix, matrices_figure, matrices_table

if TYPE_CHECKING:
    import polars as pl
    from plotly.graph_objects import Figure

Capability = Literal["step", "surprise", "forecast", "sample", "decode", "weigh", "fit", "sum", "tally", "follow"]

# For each capability: what it is, in a message, and the methods of which any one gives it.
_CAPABILITIES: dict[Capability, tuple[str, tuple[str, ...]]] = {
    "step": ("predict what comes next", ("predict",)),
    "surprise": ("price each position", ("predict", "surprise")),
    "forecast": ("forecast", ("predict", "forecast")),
    "sample": ("generate sequences", ("predict", "sample")),
    "decode": ("find hidden states", ("decode",)),
    "weigh": ("give the probabilities of hidden states", ("posteriors",)),
    "fit": ("be fitted", ("refitted", "trained")),
    "sum": ("be fitted from statistics that add up", ("refitted",)),
    "tally": ("be fitted to some positions only", ("tally",)),
    "follow": ("be fitted to known paths", ("path_statistics",)),
}
_USUAL_LENGTH = 100


class Model:
    """A way to price a sequence in bits. To write your own, extend this and define `predict`, or only `bits`.

    `predict` takes a state. Unless you also define `begin` and `step`, that is the tuple of the elements so far.

    >>> class Sticky(Model):
    ...     alphabet = "ab"
    ...
    ...     def predict(self, context):
    ...         return {"a": 0.75, "b": 0.25} if context[-1:] == ("a",) else {"a": 0.5, "b": 0.5}
    >>> Sticky().bits("bab")
    4.0

    Attributes:
        alphabet: The symbols that it gives probabilities to, as a string of letters or a list.
        report: How it was fitted, if it was.
    """

    alphabet: Any = None
    report: Report | None = None

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of data that it takes."""
        return ("symbols",)

    @cached_property
    def name(self) -> str:
        return type(self).__name__

    @cached_property
    def ready(self) -> bool:
        """Whether it has its parameters. Verbs first fit one that does not."""
        return True

    @cached_property
    def symbols(self) -> Alphabet:
        if self.alphabet is None:
            raise InputError(f'{self.name} needs an alphabet. Give its class one, such as alphabet = "ACGT".')
        return Alphabet(checked_alphabet(self.alphabet))

    @cached_property
    def numeric(self) -> bool:
        return self.alphabet is None and "numbers" in self.kinds

    @cached_property
    def background(self) -> Any:
        """What it expects of an element by itself, as `predict` would give it. Log-odds are taken against this."""
        return None

    def can(self, capability: Capability) -> bool:
        return any(self._defines(method) for method in _CAPABILITIES[capability][1])

    def require(self, capability: Capability) -> None:
        if not self.can(capability):
            raise InputError(f"{self.describe()} cannot {_CAPABILITIES[capability][0]}. Use another model.")

    def _defines(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Model, method)

    def _check_ready(self) -> None:
        if not self.ready:
            raise InputError(f"{self.describe()} has no parameters yet. Pass it to fit, and use what that returns.")

    # Pricing

    def bits(self, sequence: Any) -> float:
        """The cost of one sequence: minus the base-2 logarithm of its probability, or of its density for numbers."""
        from seqmine.io.reading import read

        self._check_ready()
        if not (self.can("surprise") or self._defines("costs")):
            raise InputError(f"{self.name} needs a method bits(self, sequence) or predict(self, state).")
        return float(self.costs(read([sequence], kind=self.kinds[0] if len(self.kinds) == 1 else None))[0])

    def costs(self, data: Sequences) -> Floats:
        """The bits of each sequence. One that cannot occur costs infinity."""
        if self.can("surprise") and not self._defines("bits"):
            return totals(self.surprise(data), data.offsets)
        return stepping.plain_costs(self, data)

    def surprise(self, data: Sequences) -> Floats:
        """The bits of each element, given those before it. A gap costs nothing."""
        return stepping.surprise(self, data)

    def observed(self, data: Sequences) -> Array:
        """Whether each element is more than a gap."""
        return observed(data, None if self.alphabet is None else self.symbols)

    @cached_property
    def parameter_bits(self) -> float:
        """The cost of stating the parameters that were fitted. Those that were given cost nothing."""
        return self.report.parameter_bits if self.report else 0.0

    @cached_property
    def free_parameters(self) -> int:
        return 0

    def stating_bits(self, elements: float) -> float:
        """The cost of stating the parameters as precisely as so many elements can settle them."""
        return self.free_parameters * log2(max(elements, 2)) / 2

    # Stepping

    @cached_property
    def memory(self) -> int | None:
        """How many of the latest elements bear on the next one, if there is a bound. Contexts are cut to that."""
        return None

    def begin(self) -> Any:
        """The state before the first element. States are never changed, so that any of them can be taken up again."""
        return ()

    def predict(self, state: Any) -> Any:
        """What comes next: probabilities by symbol or in the alphabet's order, or a mean and a standard deviation."""
        raise NotImplementedError

    def step(self, state: Any, element: Any) -> Any:
        """The state after one more element."""
        context = (*state, element)
        return context if self.memory is None else context[max(len(context) - self.memory, 0) :]

    def skip(self, state: Any) -> Any:
        """The state after a gap."""
        return state

    def among(self, belief: Belief, allowed: Array) -> Belief:
        """The weighted states after a symbol of which it is known only that it is one of those `allowed`."""
        return stepping.among(self, belief, allowed)

    def last_states(self, data: Sequences) -> list[Any]:
        """The state at the end of each sequence."""
        return stepping.last_states(self, data)

    def predictions(self, data: Sequences) -> Floats:
        """For each element, the probability of every symbol given those before it."""
        return stepping.predictions(self, data)

    def forecast(self, series: Sequences, steps: int, level: float, random: np.random.Generator) -> Forecast:
        """The next values of one series of numbers, with an interval that holds each with probability `level`."""
        return stepping.simulated(self, series, steps, level, random)

    def forecasts(
        self, series: Sequences, origins: Integers, steps: int, level: float, random: np.random.Generator
    ) -> Forecast:
        """A forecast from each of some positions, knowing only the values before it, one after the other."""
        return stepping.forecasts(self, series, origins, steps, level, random)

    # Sampling

    def generate(self, count: int, seed: int = 0, length: int | None = None) -> Sequences:
        """Random sequences, by default as long as those that it was fitted to."""
        self._check_ready()
        self.require("sample")
        usual = max(round(self.report.elements / self.report.sequences), 1) if self.report else _USUAL_LENGTH
        stepping.check_size(count * (length or usual))
        drawn = self.sample(np.full(count, length or usual), np.random.default_rng(seed))
        return replace(drawn, channels=self.report.channels) if self.report and self.numeric else drawn

    def sample(self, lengths: Integers, random: np.random.Generator) -> Sequences:
        return stepping.sample(self, lengths, random)

    # Decoding

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        """The names of its hidden states. Several may share one."""
        return ()

    def decode(self, data: Sequences) -> Array:
        """The number of each element's hidden state, on the likeliest path."""
        raise NotImplementedError

    def posteriors(self, data: Sequences) -> Floats:
        """For each element, the probability of every hidden state."""
        raise NotImplementedError

    # Fitting

    @cached_property
    def iterative(self) -> bool:
        """Whether its statistics depend on its parameters, so that fitting must be repeated until they settle."""
        return False

    @cached_property
    def prior_bits(self) -> float:
        """What its smoothing adds to the bits that fitting lowers."""
        return 0.0

    def candidates(self, data: Sequences) -> Iterable[Model]:
        """The forms to choose from by message length, simplest first."""
        return [self]

    def initial(self, data: Sequences, random: np.random.Generator) -> Model:
        """A model of the same form from which fitting can start."""
        return self

    def statistics(self, data: Sequences, weights: Floats) -> Any:
        """All that fitting needs from weighted sequences. Those of two parts of the data add up with `+`."""
        return self.tally(data, weights.repeat(data.lengths))

    def tally(self, data: Sequences, weights: Floats) -> Any:
        """As `statistics`, with a weight for each element."""
        raise InputError(f"{self.name} needs a method statistics(self, data, weights) to be fitted.")

    def path_statistics(self, data: Sequences, weights: Floats, path: Array) -> Any:
        """As `statistics`, given the number of each element's hidden state."""
        raise NotImplementedError

    def with_states(self, names: Sequence[str]) -> Model:
        """This model, with hidden states of these names unless it has names of its own."""
        return self

    def refitted(self, statistics: Any) -> Model:
        """A new model, with the parameters that suit these statistics best."""
        raise NotImplementedError

    def trained(self, data: Sequences, plan: Plan) -> Model:
        """The whole of fitting. A model that has no statistics overrides this instead."""
        return train(self, data, plan)

    # Showing and saving

    def describe(self) -> str:
        """Its name, with any settings that a reader needs."""
        return self.name

    def matrices(self) -> Iterator[Matrix]:
        """Its parameters, for `table` and `plot`."""
        yield from ()

    @property
    def table(self) -> pl.DataFrame:
        """Its parameters, as a Polars data frame."""
        self._check_ready()
        return matrices_table(list(self.matrices()))

    def plot(self) -> Figure:
        """Its parameters, as a Plotly figure."""
        self._check_ready()
        return matrices_figure(list(self.matrices()), self.describe(), self.report.describe() if self.report else "")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON, for `load` or for any verb to open."""
        from seqmine.models.saving import save_model

        self._check_ready()
        save_model(self, path)

    def __repr__(self) -> str:
        state = f": {self.report.describe()}" if self.report else "" if self.ready else ", not fitted"
        return printable(f"<{self.describe()}{state}>")


def check_width(model: Model, width: int, data: Sequences) -> None:
    """Hold the data to the numbers that a model's kernels expect."""
    if data.kind != "numbers" or data.width != width:
        remedy = f" Read its columns as one series with {option('layout', 'channels')}." * (len(data) == width > 1)
        raise InputError(
            f"{model.describe()} takes numbers in {width} channel{'s' * (width > 1)}, but {data.source.name} has "
            f"{data.describe()}.{remedy}"
        )
