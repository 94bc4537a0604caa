"""Piecewise-stationary autoregression: a model for each frame, with neighbours joined while the message shortens."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import log2
from typing import Any

import numpy as np

from seqmine.compute.blocks import run_blocks
from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, positions_in, ranges
from seqmine.data.sequences import Sequences
from seqmine.models.autoregression import AR
from seqmine.models.combined import Combined
from seqmine.models.model import Capability
from seqmine.models.stepping import Forecast
from seqmine.models.training import Plan, reported

_UNFIT = 1e15


@dataclass(frozen=True, eq=False, repr=False)
class Piecewise(Combined):
    """What fitting `AR(frame=...)` gives. Decoding gives its segments.

    Attributes:
        model: An `AR` for each segment, all with the same lags.
        starts: The position at which each segment begins. The last has no end.
    """

    model: Any
    starts: Any

    def __post_init__(self) -> None:
        self._check_parts()
        vars(self)["starts"] = tuple(map(int, self.starts))

    @cached_property
    def part_names(self) -> tuple[str, ...]:
        return tuple(f"from {start}" for start in self.starts)

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return self.part_names

    @cached_property
    def background(self) -> Any:
        return self.parts[0].background

    @cached_property
    def free_parameters(self) -> int:
        return len(self.parts) - 1

    def can(self, capability: Capability) -> bool:
        return capability == "decode" or super().can(capability)

    def describe(self) -> str:
        return f"{self._of()} in {len(self.parts)} segment{'s' * (len(self.parts) > 1)}"

    def surprise(self, data: Sequences) -> Floats:
        bits = np.empty(len(data.values))

        def price(number: int) -> None:
            start, end = (*self.starts, len(bits))[number : number + 2]
            stretch, elements, own = _stretch(data, start, end, self.parts[number].memory or 0)
            bits[elements[own]] = self.parts[number].surprise(stretch)[own]

        run_blocks(price, range(len(self.parts)), "Scoring")
        return bits

    def decode(self, data: Sequences) -> Array:
        return self._segment(positions_in(data.lengths))

    def begin(self) -> Any:
        """The position, and the latest values."""
        return 0, ()

    def predict(self, state: Any) -> Any:
        return self.parts[self._segment(state[0])].predict(state[1])

    def step(self, state: Any, element: Any) -> Any:
        return state[0] + 1, self.parts[0].step(state[1], element)

    def skip(self, state: Any) -> Any:
        return state[0] + 1, self.parts[0].skip(state[1])

    def last_states(self, data: Sequences) -> list[Any]:
        return list(zip(data.lengths.tolist(), self.parts[0].last_states(data), strict=True))

    def forecast(self, series: Sequences, steps: int, level: float, random: np.random.Generator) -> Forecast:
        """The segment that the series ends in is taken to go on."""
        return self.parts[self._segment(max(len(series.values) - 1, 0))].forecast(series, steps, level, random)

    def _segment(self, positions: Any) -> Any:
        return np.searchsorted(self.starts, positions, "right") - 1


def fitted_by_frames(form: AR, frame: int, data: Sequences, plan: Plan) -> Piecewise:
    (chosen,) = form.candidates(data)
    assert isinstance(chosen, AR)
    whole, longest = chosen.initial(data, np.random.default_rng(plan.seed)), int(data.lengths.max())
    starts, weights = list(range(0, longest, frame)), plan.weights_for(data).repeat(data.lengths)

    def tally(start: int) -> Floats:
        stretch, elements, own = _stretch(data, start, start + frame, whole.memory)
        return whole.tally(stretch, weights[elements] * own)

    def length(statistics: Floats) -> float:
        return min(whole.message_bits(statistics), _UNFIT) + log2(longest / frame + 1)

    def gain(at: int) -> float:
        return length(sums[at]) + length(sums[at + 1]) - length(sums[at] + sums[at + 1])

    with Task("Fitting", 3 * len(starts)) as task:
        task.step(len(starts))
        sums, gains = run_blocks(tally, starts, "Fitting"), []
        for at in range(len(sums) - 1):
            task.step(1)
            gains.append(gain(at))
        while gains and gains[at := int(np.argmax(gains))] > 0:
            task.step(1)
            sums[at : at + 2] = [sums[at] + sums[at + 1]]
            del starts[at + 1], gains[at]
            for near in range(max(at - 1, 0), min(at + 1, len(gains))):
                gains[near] = gain(near)
    return reported(Piecewise(tuple(map(whole.refitted, sums)), starts), data, plan)


def _stretch(data: Sequences, start: int, end: int, memory: int) -> tuple[Sequences, Array, Array]:
    """Some positions of every sequence, after the `memory` before them; their elements; and which are not memory."""
    first = max(start - memory, 0)
    starts, ends = np.minimum(first, data.lengths), np.minimum(max(end, first), data.lengths)
    elements = ranges(data.offsets[:-1] + starts, ends - starts)
    return data.cut(np.arange(len(data)), starts, ends), elements, ranges(starts, ends - starts) >= start
