"""Mixtures, in which each whole sequence comes from one of several models."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats, Integers, offsets_of, ranges
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option
from seqmine.models import stepping
from seqmine.models.combined import Combined, each_refitted
from seqmine.models.model import Capability, Model
from seqmine.models.probabilities import estimated, probabilities
from seqmine.models.stepping import Normal, bits_of, expected
from seqmine.models.training import Plan, Sums, impossible, weighted
from seqmine.results.matrices import Matrix
from seqmine.signatures import Count, check_fields

_MOST_TRIED = 10


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(Combined):
    """Each sequence comes from one of several models. Decoding says which.

    >>> groups = sm.fit(["abababab", "babababa", "aaaabbbb", "bbbbaaaa"], Mixture(sm.Markov(1, smoothing=0.5), 2))
    >>> groups.weights.round(1).tolist()
    [0.5, 0.5]

    Args:
        model: The model that each component is to be like, or a list of the components.
        components: Make it a mixture of this many such models, each sequence coming from one.
        weights: The share of the sequences that each component accounts for. By default, equal.
    """

    model: Any
    components: Count | None = None
    weights: Any = None

    def __post_init__(self) -> None:
        check_fields(self)
        self._check_parts()
        if isinstance(self.model, tuple):
            if self.components not in (None, count := len(self.parts)):
                raise InputError(f"{option('components')} is {self.components}, but {count} models were given.")
            weights = np.full(count, 1 / count) if self.weights is None else self.weights
            vars(self).update(components=count, weights=probabilities(weights, "weights", (count,)))
        elif self.weights is not None:
            raise InputError(f"{option('weights')} goes with a list of models.")

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return self.part_names

    @cached_property
    def free_parameters(self) -> int:
        return len(self.parts) - 1

    @cached_property
    def background(self) -> Any:
        parts = [part.background for part in self.parts]
        return None if any(part is None for part in parts) else self._blended(parts, self.weights)

    def can(self, capability: Capability) -> bool:
        return capability in ("decode", "weigh") or super().can("sum" if capability == "fit" else capability)

    def describe(self) -> str:
        return f"mixture of {counted(self.components, 'component') if self.components else 'components'} ({self._of()})"

    def costs(self, data: Sequences) -> Floats:
        return _shared(self._joint_bits(data))[1]

    def memberships(self, data: Sequences) -> Floats:
        """For each sequence, the probability that it came from each component."""
        shares, bits = _shared(self._joint_bits(data))
        if np.isinf(bits).any():
            raise impossible(self, data, int(bits.argmax()))
        return shares

    def decode(self, data: Sequences) -> Array:
        return self.memberships(data).argmax(axis=1).repeat(data.lengths)

    def posteriors(self, data: Sequences) -> Floats:
        return self.memberships(data).repeat(data.lengths, axis=0)

    def surprise(self, data: Sequences) -> Floats:
        bits = np.column_stack([part.surprise(data) for part in self.parts])
        return np.where(bits.any(axis=1), _shared(bits + bits_of(self._beliefs(bits, data)))[1], 0)

    def _beliefs(self, bits: Floats, data: Sequences) -> Floats:
        """The share of each component before each element. Impossible elements are counted apart from the bits."""
        firsts, never = data.offsets[:-1].repeat(data.lengths), np.isinf(bits)
        spent, ruled_out = (values.cumsum(axis=0) - values for values in (np.where(never, 0, bits), never.astype(int)))
        return _shared(np.where(ruled_out > ruled_out[firsts], np.inf, spent - spent[firsts]) + bits_of(self.weights))[
            0
        ]

    def begin(self) -> Any:
        """The state of each component, and the bits of each so far above the mixture's."""
        return tuple(part.begin() for part in self.parts), tuple(bits_of(self.weights).tolist())

    def predict(self, state: Any) -> Any:
        return self._blended(self._predictions(state), _shared(np.array([state[1]]))[0][0])

    def step(self, state: Any, element: Any) -> Any:
        if self.numeric:
            spent = [prediction.bits(np.array(element, ndmin=1)) for prediction in self._predictions(state)]
        else:
            spent = bits_of(np.array(self._predictions(state))[:, self.symbols.codes[element]]).tolist()
        bits = np.add(state[1], spent)
        states = tuple(part.step(own, element) for part, own in zip(self.parts, state[0], strict=True))
        return states, tuple((bits - bits.min()).tolist()) if bits.min() < np.inf else state[1]

    def skip(self, state: Any) -> Any:
        return tuple(part.skip(own) for part, own in zip(self.parts, state[0], strict=True)), state[1]

    def last_states(self, data: Sequences) -> list[Any]:
        states = zip(*(part.last_states(data) for part in self.parts), strict=True)
        return list(zip(states, map(tuple, bits_of(_shared(self._joint_bits(data))[0]).tolist()), strict=True))

    def sample(self, lengths: Integers, random: np.random.Generator) -> Sequences:
        chosen = random.choice(len(self.parts), len(lengths), p=self.weights)
        drawn = [self.parts[number].sample(lengths[chosen == number], random) for number in np.unique(chosen)]
        sizes, order = np.concatenate([part.lengths for part in drawn]), chosen.argsort(kind="stable").argsort()
        values = np.concatenate([part.values for part in drawn])[ranges(offsets_of(sizes)[order], sizes[order])]
        return stepping.sampled(self, values, sizes[order])

    @cached_property
    def iterative(self) -> bool:
        return len(self.parts) > 1 or self.parts[0].iterative

    def candidates(self, data: Sequences) -> Iterable[Model]:
        """Parts that lack parameters first settle their form on all of the data."""
        if (self.components or 1) > len(data):
            raise InputError(
                f"{data.source.name} has {counted(len(data), 'sequence')}, too few for {self.components} components. "
                "Ask for fewer, or cut the data into more sequences."
            )
        if isinstance(self.model, tuple):
            return [self]
        whole = self.model if self.model.ready else self.model.trained(data, Plan())
        counts = [self.components] if self.components else range(1, min(_MOST_TRIED, len(data)) + 1)
        return [Mixture(whole, count) for count in counts]

    def initial(self, data: Sequences, random: np.random.Generator) -> Mixture:
        """Each component starts near one sequence, drawn from those that the components so far suit least."""
        if self.ready:
            return self
        forms = self.parts if isinstance(self.model, tuple) else self.parts * (self.components or 1)
        parts, need, least = [], (data.lengths > 0) * 1.0, np.full(len(data), np.inf)
        for form in forms:
            whole = form if form.ready else form.trained(data, Plan())
            weights = np.full(len(data), 1 / len(data))
            weights[random.choice(len(data), p=need / need.sum())] += 1
            start = whole.initial(data, random)
            parts.append(start.refitted(start.statistics(data, weights)))
            with np.errstate(invalid="ignore"):
                least = np.fmin(least, (parts[-1].costs(data) - whole.costs(data)) / data.lengths.clip(1))
            need = np.nan_to_num(least, posinf=100).clip(0, 100) ** 2 + 1e-12
        return Mixture(parts)

    def statistics(self, data: Sequences, weights: Floats) -> Sums:
        shares, bits = _shared(self._joint_bits(data))
        shares *= weights[:, None]
        own = (part.statistics(data, column.copy()) for part, column in zip(self.parts, shares.T, strict=True))
        return Sums((shares.sum(axis=0), *own), weighted(bits, weights))

    def refitted(self, statistics: Sums) -> Mixture:
        sizes, *own = statistics.parts
        return Mixture(each_refitted(self.parts, own), weights=estimated(sizes, self.weights, 0))

    def matrices(self) -> Iterator[Matrix]:
        yield Matrix("weights", ["share"], self.part_names, self.weights[None])
        yield from super().matrices()

    def _joint_bits(self, data: Sequences) -> Floats:
        self._check_ready()
        return np.column_stack([part.costs(data) for part in self.parts]) + bits_of(self.weights)

    def _predictions(self, state: Any) -> list[Any]:
        return [expected(part, own) for part, own in zip(self.parts, state[0], strict=True)]

    def _blended(self, predictions: list[Any], shares: Floats) -> Any:
        stacked = np.array(predictions)
        return Normal(stacked[:, 0], stacked[:, 1]).blended(shares) if self.numeric else shares @ stacked


def _shared(bits: Floats) -> tuple[Floats, Floats]:
    """From the bits of each row's alternatives: their shares, and the bits of them all. With none possible, even."""
    least = bits.min(axis=1, keepdims=True)
    chances = np.exp2(np.subtract(least, bits, np.zeros_like(bits), where=least < np.inf))
    sums = chances.sum(axis=1, keepdims=True)
    return chances / sums, (least - np.log2(sums))[:, 0]
