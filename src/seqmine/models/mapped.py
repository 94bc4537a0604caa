"""A model of another model's outputs, passed through a function."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from seqmine.compute.memory import Array
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Kind, Sequences
from seqmine.errors import InputError, listing, option, quote, suggestion
from seqmine.models import stepping
from seqmine.models.model import Capability, Model
from seqmine.models.stepping import Belief, Forecast
from seqmine.models.symbols import GAP, codes_of, totals
from seqmine.models.training import Plan, report_of, reported
from seqmine.results.matrices import Matrix

_NAMED = {"exp": (np.exp, np.log), "expm1": (np.expm1, np.log1p), "sinh": (np.sinh, np.arcsinh)}


@dataclass(frozen=True, eq=False, repr=False)
class Mapped(Model):
    """What another model gives, passed through a function.

    Several symbols may map to one, and all that could lie behind it are then summed over. A function of numbers must
    have an inverse: `Mapped(AR(), "exp")` is an autoregression of the logarithms, priced and forecast as the values.

    >>> bases = sm.Markov(transitions=[0.4, 0.1, 0.1, 0.4], alphabet="ACGT")
    >>> Mapped(bases, {"A": "R", "G": "R", "C": "Y", "T": "Y"}).bits("RRY")
    3.0

    Args:
        model: The model whose outputs are mapped.
        function: Take the numbers as this function of what the model describes: exp (so it sees their logarithms),
            expm1 or sinh. In Python, also a dict or a function of symbols, or a function of arrays.
        inverse: For a function of arrays, the one that undoes it.
    """

    model: Any
    function: Any
    inverse: Any = None

    def __post_init__(self) -> None:
        function = self.function
        if not isinstance(self.model, Model):
            raise InputError(f"Mapped takes a model such as AR(), not {quote(self.model)}.")
        if isinstance(function, str) and function not in _NAMED:
            raise InputError(f"{option('function')} cannot be {quote(function)}. {suggestion(function, _NAMED)}")
        if isinstance(function, str) or self.inverse is not None:
            if "numbers" not in self.model.kinds or not all(map(callable, self._functions)):
                raise InputError(f"{option('function')} and its inverse must be functions, for a model of numbers.")
            return
        if self.model.alphabet is None or not (callable(function) or isinstance(function, Mapping)):
            raise InputError(
                "Mapped takes a dict or a function for a model that has an alphabet, or else a function of numbers "
                f"with its {option('inverse')}."
            )
        inner = self.model.symbols.symbols
        names = {s: function(s) for s in inner} if callable(function) else {str(k): v for k, v in function.items()}
        if absent := [symbol for symbol in inner if symbol not in names]:
            raise InputError(f"{option('function')} does not say what becomes of {listing(absent)}.")
        names = {symbol: str(names[symbol]) for symbol in inner}
        vars(self).update(function=names, alphabet=tuple(dict.fromkeys(names.values())))

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return ("symbols",) if self.alphabet else ("numbers",)

    @cached_property
    def ready(self) -> bool:
        return bool(self.model.ready)

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return self.model.state_names

    @cached_property
    def background(self) -> Any:
        return (
            None if self.numeric or self.model.background is None else np.bincount(self._images, self.model.background)
        )

    def can(self, capability: Capability) -> bool:
        if self._merging:
            return capability in ("step", "surprise", "sample") and self.model.can(
                "sample" if capability == "sample" else "step"
            )
        return super().can(capability) and self.model.can(capability) and not (self.numeric and capability == "step")

    def describe(self) -> str:
        name = self.function if isinstance(self.function, str) else getattr(self.function, "__name__", "a mapping")
        return f"{name} of {self.model.describe()}"

    def costs(self, data: Sequences) -> Floats:
        if self._merging:
            return totals(self.surprise(data), data.offsets)
        return self.model.costs(self._undone(data)) + totals(self._stretching(data), data.offsets)

    def surprise(self, data: Sequences) -> Floats:
        return (
            super().surprise(data)
            if self._merging
            else self.model.surprise(self._undone(data)) + self._stretching(data)
        )

    def stating_bits(self, elements: float) -> float:
        return self.model.stating_bits(elements)

    def begin(self) -> Any:
        """The states that the inner model may be in, with their probabilities."""
        return ((self.model.begin(), 1.0),)

    def predict(self, state: Any) -> Array:
        return np.bincount(self._images, stepping.blend(self.model, state))

    def step(self, state: Any, element: str) -> Any:
        return tuple(self.model.among(list(state), self._images == self.symbols.codes[element]))

    def skip(self, state: Any) -> Any:
        return tuple((self.model.skip(own), weight) for own, weight in state)

    def among(self, belief: Belief, allowed: Array) -> Belief:
        inner = [(own, share * weight) for state, weight in belief for own, share in state]
        return [(tuple(self.model.among(inner, allowed[self._images])), 1.0)]

    def forecast(self, series: Sequences, steps: int, level: float, random: np.random.Generator) -> Forecast:
        return self.forecasts(series, np.array([len(series.values)]), steps, level, random)

    def forecasts(
        self, series: Sequences, origins: Integers, steps: int, level: float, random: np.random.Generator
    ) -> Forecast:
        centre, *ends = map(self._applied, self.model.forecasts(self._undone(series), origins, steps, level, random))
        stepping.check_bounded(self, centre, "steps")
        return Forecast(centre, np.minimum(*ends), np.maximum(*ends))

    def sample(self, lengths: Integers, random: np.random.Generator) -> Sequences:
        drawn = self.model.sample(lengths, random)
        values = self._applied(drawn.values) if self.numeric else self._images[drawn.values]
        return stepping.sampled(self, values, drawn.lengths)

    def decode(self, data: Sequences) -> Array:
        return self.model.decode(self._undone(data))

    def posteriors(self, data: Sequences) -> Floats:
        return self.model.posteriors(self._undone(data))

    def trained(self, data: Sequences, plan: Plan) -> Model:
        inner = self.model.trained(self._undone(data), plan)
        report = report_of(inner)
        return reported(replace(self, model=inner), data, plan, converged=report.converged, history=report.history)

    def matrices(self) -> Iterator[Matrix]:
        return self.model.matrices()

    @cached_property
    def _images(self) -> Array:
        return self.symbols.encode(list(self.function.values()))

    @cached_property
    def _merging(self) -> bool:
        return not self.numeric and len(self.symbols) < len(self.function)

    @cached_property
    def _functions(self) -> Any:
        return _NAMED[self.function] if isinstance(self.function, str) else (self.function, self.inverse)

    def _applied(self, values: Array, *, inverse: bool = False) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self._functions[inverse](values.astype(np.float64)), np.float64)

    def _undone(self, data: Sequences) -> Sequences:
        """The data as the inner model gave it."""
        if not self.numeric:
            wider = Alphabet((*self.function, GAP))
            return replace(data, values=codes_of(self.symbols, data).astype(wider.dtype), alphabet=wider)
        values = self._applied(data.values, inverse=True)
        wrong = ~(
            np.isclose(self._applied(values), data.values, 1e-6, 1e-9) & np.isfinite(values) | np.isnan(data.values)
        )
        if wrong.any():
            at = int(wrong.argmax())
            raise InputError(
                f"{data.place(at // data.width)}: {self.describe()} cannot give {data.values.flat[at]:g}. Use another "
                f"{option('function')}, such as expm1 for counts or sinh for any sign."
            )
        return data.with_numbers(values)

    def _stretching(self, data: Sequences) -> Floats:
        """The bits by which the function thins the density at each element."""
        if not self.numeric:
            return np.zeros(len(data.values))
        inner = self._applied(data.values, inverse=True)
        nudge = 1e-6 * np.maximum(np.abs(inner), 1e-2)
        slopes = np.abs(self._applied(inner + nudge) - self._applied(inner - nudge)) / (2 * nudge)
        return np.nansum(np.log2(slopes.clip(1e-300)), axis=1)
