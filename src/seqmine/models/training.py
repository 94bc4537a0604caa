"""Fitting from statistics that add up: one step where that is enough, and otherwise expectation-maximisation.

Above that come restarts, and above those the choice of a form, such as an order, by the shortest two-part message.
"""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from math import inf, isfinite
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats
from seqmine.data.sequences import UNTIED, Sequences
from seqmine.errors import InputError, counted, quote
from seqmine.models.symbols import GAP, totals

if TYPE_CHECKING:
    from seqmine.models.model import Model

M = TypeVar("M", bound="Model")

_TRIAL_STEPS = 15
_PATIENCE = 2


@dataclass(frozen=True, eq=False)
class Plan:
    """How to fit. See `seqmine.fit`."""

    weights: Floats | None = None
    paths: Sequences | None = None
    restarts: int = 4
    max_iterations: int = 500
    tolerance: float = 1e-6
    seed: int = 0

    def weights_for(self, data: Sequences) -> Floats:
        return np.ones(len(data)) if self.weights is None else self.weights


@dataclass(frozen=True)
class Report:
    """How a model was fitted.

    Attributes:
        elements: How many elements were observed, by weight.
        bits: The cost of the data under the model.
        history: What fitting lowers, at the start and after each step: the bits, plus those that smoothing adds.
        candidates: Each form that was tried, with its bits and those of its parameters.
        channels: The names of the data's channels.
        untied: Whether events at one time were taken in the order of the file.
        sampled: How many elements the candidates were tried on, if that was not all.
    """

    sequences: float
    elements: float
    bits: float
    parameter_bits: float
    converged: bool = True
    history: tuple[float, ...] = ()
    candidates: tuple[tuple[str, float, float], ...] = ()
    channels: tuple[str, ...] = ()
    untied: bool = False
    sampled: int = 0

    @property
    def iterations(self) -> int:
        return max(len(self.history) - 1, 0)

    @property
    def message_bits(self) -> float:
        return self.bits + self.parameter_bits

    @property
    def largest_won(self) -> bool:
        """Whether the last of the candidates was the best, so that a larger one might be better still."""
        lengths = [bits + stating for _, bits, stating in self.candidates]
        return len(lengths) > _PATIENCE and lengths[-1] < min(lengths[:-1])

    def describe(self) -> str:
        parts = [f"{self.bits / self.elements:.4g} bits an element", f"{self.parameter_bits:,.0f} for the parameters"]
        if len(self.candidates) > 1:
            sample = f" on {self.sampled:,} elements" * bool(self.sampled)
            parts.append(f"the best {'and the largest ' * self.largest_won}of {len(self.candidates)} tried{sample}")
        if self.history or not self.converged:
            steps = f" in {counted(self.iterations, 'step')}" * bool(self.history)
            parts.append(f"{'converged' if self.converged else 'did not converge'}{steps}")
        return ", ".join(parts + [UNTIED] * self.untied)


@dataclass(frozen=True, eq=False)
class Sums:
    """Statistics in several parts, each of which adds up, with the bits of the data that they were taken from."""

    parts: tuple[Any, ...]
    bits: float | None = None

    def __add__(self, other: Sums) -> Sums:
        bits = None if self.bits is None or other.bits is None else self.bits + other.bits
        return Sums(tuple(ours + theirs for ours, theirs in zip(self.parts, other.parts, strict=True)), bits)


def train(model: Model, data: Sequences, plan: Plan) -> Model:
    if plan.paths is not None:
        return _follow(model, data, plan, plan.paths)
    forms = list(model.candidates(data))
    tried: list[Model] = []
    lengths: list[float] = []
    with Task("Fitting", len(forms)) as task:
        for form in forms:
            task.step(1)
            tried.append(fitted := _fitted(form, data, plan) if form.can("sum") else form.trained(data, plan))
            lengths.append(report_of(fitted).message_bits)
            if len(lengths) - 1 - int(np.argmin(lengths)) >= _PATIENCE:
                break
    return shortest(tried)


def shortest(tried: list[M]) -> M:
    """The fitted model that gives the shortest message, with a record of the others."""
    best = min(tried, key=lambda model: report_of(model).message_bits)
    rows = tuple((model.describe(), report_of(model).bits, report_of(model).parameter_bits) for model in tried)
    return with_report(best, replace(report_of(best), candidates=rows if len(rows) > 1 else ()))


def reported(model: M, data: Sequences, plan: Plan, **facts: Any) -> M:
    """A model that has just been fitted, with its report."""
    weights = plan.weights_for(data)
    elements = float(totals(model.observed(data), data.offsets) @ weights)
    if not elements:
        raise InputError(f"{data.source.name} holds only gaps, so there is nothing to learn from.")
    bits, stating = weighted(model.costs(data), weights), model.stating_bits(elements)
    facts |= {"channels": data.channels, "untied": UNTIED in data.source.account}
    return with_report(model, Report(float(weights.sum()), elements, bits, stating, **facts))


def with_report(model: M, report: Report | None) -> M:
    model = copy(model)
    vars(model).pop("parameter_bits", None)
    vars(model)["report"] = report
    return model


def report_of(model: Model) -> Report:
    assert model.report is not None
    return model.report


def weighted(costs: Floats, weights: Floats) -> float:
    """A sequence with no weight counts for nothing, even if it is impossible."""
    return float((np.where(weights > 0, costs, 0) * weights).sum())


def impossible(model: Model, data: Sequences, row: int) -> InputError:
    return InputError(
        f"{data.source.name}: {quote(data.id(row))} cannot occur under {model.describe()}, since it needs a "
        "probability that is 0. Give every possibility a little."
    )


def _fitted(form: Model, data: Sequences, plan: Plan) -> Model:
    randoms = np.random.default_rng(plan.seed).spawn(plan.restarts)
    first = form.initial(data, randoms[0])
    if not first.iterative:
        return reported(first.refitted(first.statistics(data, plan.weights_for(data))), data, plan)
    others = [] if form.ready else [form.initial(data, random) for random in randoms[1:]]
    climbs = [_Climb(start, data, plan) for start in (first, *others)]
    with Task("Fitting", _TRIAL_STEPS * len(others) + plan.max_iterations) as task:
        for climb in climbs if others else ():
            climb.advance(min(_TRIAL_STEPS, plan.max_iterations), task)
        best = min(climbs, key=lambda climb: climb.history[-1])
        best.advance(plan.max_iterations, task)
    return reported(best.model, data, plan, converged=best.converged, history=tuple(best.history))


def _follow(model: Model, data: Sequences, plan: Plan, paths: Sequences) -> Model:
    """Training from labelled paths, which is one count."""
    model.require("follow")
    assert paths.alphabet is not None
    if GAP in paths.alphabet.symbols:
        raise InputError(f"The paths have a gap, {quote(GAP)}. Give a state for each element, or cut the data there.")
    start = model.with_states(paths.alphabet.symbols).initial(data, np.random.default_rng(plan.seed))
    names = start.state_names
    for name in paths.alphabet.symbols:
        if names.count(name) != 1:
            cause = "several states" if name in names else "no state"
            raise InputError(
                f"The paths name {quote(name)}, and the model has {cause} of that name. Give each its own."
            )
    path: Array = np.array([names.index(name) for name in paths.alphabet.symbols], np.int32)[paths.values]
    return reported(start.refitted(start.path_statistics(data, plan.weights_for(data), path)), data, plan)


class _Climb:
    """One run of expectation-maximisation, which can be paused. It never takes a step that is for the worse."""

    def __init__(self, model: Model, data: Sequences, plan: Plan) -> None:
        self._data, self._weights = data, plan.weights_for(data)
        self._least_gain = plan.tolerance * float(data.lengths @ self._weights)
        self.model, (self._statistics, objective) = model, self._measured(model)
        if not isfinite(objective):
            raise impossible(model, data, int(np.where(self._weights > 0, model.costs(data), 0).argmax()))
        self.history = [objective]
        self.converged = self._stopped = False

    def advance(self, iterations: int, task: Task) -> None:
        while len(self.history) <= iterations and not self._stopped:
            task.step(1)
            model = self.model.refitted(self._statistics)
            statistics, objective = self._measured(model)
            gain = self.history[-1] - objective
            if gain >= 0:
                self.model, self._statistics = model, statistics
                self.history.append(objective)
            self.converged = abs(gain) <= max(self._least_gain, 1e-12 * abs(self.history[-1]))
            self._stopped = self.converged or not gain > 0

    def _measured(self, model: Model) -> tuple[Any, float]:
        statistics = model.statistics(self._data, self._weights)
        if (bits := getattr(statistics, "bits", None)) is None:
            bits = weighted(model.costs(self._data), self._weights)
        return statistics, float(bits + model.prior_bits) if isfinite(bits) else inf
