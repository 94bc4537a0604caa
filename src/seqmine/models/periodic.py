"""A model for each phase of a cycle."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, positions_in
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option
from seqmine.models.combined import Combined, each_refitted
from seqmine.models.model import Capability, Model
from seqmine.models.training import Sums
from seqmine.signatures import Between, check_fields


@dataclass(frozen=True, eq=False, repr=False)
class Periodic(Combined):
    """Position i is predicted by part i modulo the period. Every part sees all that came before.

    >>> codons = sm.fit(["GATGACGAAGAG"], Periodic(sm.Markov(0, smoothing=0), period=3))
    >>> codons.bits("GACGAT")
    4.0

    Args:
        model: The model that each phase's is to be like, or a list with one for each phase.
        period: Have such a model for each phase of a cycle of this many positions, such as 3 for codons.
    """

    model: Any
    period: Annotated[int, Between(1, 1000)] | None = None

    def __post_init__(self) -> None:
        check_fields(self)
        if not isinstance(self.model, tuple | list):
            if self.period is None:
                raise InputError(f"Periodic needs a {option('period')}, or a list with a model for each phase.")
            vars(self)["model"] = (self.model,) * self.period
        self._check_parts()
        if self.period not in (None, len(self.parts)):
            raise InputError(f"{option('period')} is {self.period}, but {len(self.parts)} models were given.")
        vars(self)["period"] = len(self.parts)

    @cached_property
    def part_names(self) -> tuple[str, ...]:
        return tuple(f"phase {phase}" for phase in range(len(self.parts)))

    @cached_property
    def background(self) -> Any:
        from seqmine.models.mixture import Mixture

        return Mixture(self.parts).background

    def can(self, capability: Capability) -> bool:
        own: dict[Capability, Capability] = {"fit": "tally", "sum": "tally", "sample": "step", "forecast": "step"}
        return super().can(own.get(capability, capability))

    def describe(self) -> str:
        return f"cycle of {self.period} phases ({self._of()})"

    def surprise(self, data: Sequences) -> Floats:
        phases, bits = self._phases(data), np.empty(data.offsets[-1])
        with Task("Scoring", len(self.parts)) as task:
            for phase, part in enumerate(self.parts):
                task.step(1)
                part.require("surprise")
                np.copyto(bits, part.surprise(data), where=phases == phase)
        return bits

    def costs(self, data: Sequences) -> Floats:
        self.require("surprise")
        return super().costs(data)

    def begin(self) -> Any:
        """The phase, and the state of each part."""
        return 0, tuple(part.begin() for part in self.parts)

    def predict(self, state: Any) -> Any:
        phase, states = state
        return self.parts[phase].predict(states[phase])

    def step(self, state: Any, element: Any) -> Any:
        states = (part.step(own, element) for part, own in zip(self.parts, state[1], strict=True))
        return (state[0] + 1) % len(self.parts), tuple(states)

    def skip(self, state: Any) -> Any:
        states = (part.skip(own) for part, own in zip(self.parts, state[1], strict=True))
        return (state[0] + 1) % len(self.parts), tuple(states)

    def last_states(self, data: Sequences) -> list[Any]:
        states = zip(*(part.last_states(data) for part in self.parts), strict=True)
        return list(zip((data.lengths % len(self.parts)).tolist(), states, strict=True))

    def candidates(self, data: Sequences) -> Iterable[Model]:
        if len(self.parts) > data.lengths.max():
            raise InputError(f"No sequence in {data.source.name} lasts a whole cycle. Lower {option('period')}.")
        forms = {id(part): part for part in self.parts}
        choices = {key: list(part.candidates(data)) for key, part in forms.items()}
        rounds = range(max(map(len, choices.values())))
        return [Periodic([choices[id(part)][: at + 1][-1] for part in self.parts]) for at in rounds]

    def initial(self, data: Sequences, random: np.random.Generator) -> Periodic:
        parts, lengths = [part.initial(data, random) for part in self.parts], data.lengths
        for part in parts:
            if (each := int((lengths - (part.memory or 0)).clip(0).sum()) // len(parts)) < part.free_parameters:
                raise InputError(
                    f"{data.source.name} has {counted(each, 'element')} for each phase, too few to fit "
                    f"{part.describe()} to. Lower {option('period')} or {option('order')}."
                )
        return Periodic(parts)

    def tally(self, data: Sequences, weights: Floats) -> Sums:
        phases = self._phases(data)
        return Sums(tuple(part.tally(data, weights * (phases == phase)) for phase, part in enumerate(self.parts)))

    def refitted(self, statistics: Sums) -> Periodic:
        return Periodic(each_refitted(self.parts, statistics.parts))

    def _phases(self, data: Sequences) -> Array:
        return positions_in(data.lengths) % len(self.parts)
