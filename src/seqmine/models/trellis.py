"""Runs the recursions of a hidden Markov model over a collection, in blocks.

A long sequence is worked in parts, which are filled a second time on the way back, so memory hardly grows with it.

Scaled arithmetic is exact for as long as nothing underflows. Positive transitions and emissions are raised to floors
that keep every product in range, and that are too low to matter while no probability falls below `_TRUSTED`. A block
in which one does is done again in logarithms.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from math import log
from operator import add
from typing import Any, NamedTuple, TypeVar

import numpy as np

from seqmine.compute.blocks import row_blocks, run_blocks, slices
from seqmine.compute.memory import Array, aligned, check_fits, round_up
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.models.emissions import Emissions, Likelihoods, logs_of, padded
from seqmine.models.kernels import chains
from seqmine.models.symbols import totals
from seqmine.models.training import Sums, weighted

Outcome = TypeVar("Outcome")

_TRUSTED, _LEAST_MOVE = 1e-60, 1e-80
_CELLS_AT_ONCE, _LEAST_AT_ONCE = 1 << 18, 16
_TAILS_IN_A_PART = 64


class _Doubt(Exception):
    """Scaled arithmetic may have lost a path that matters."""


class _Way(NamedTuple):
    """One form of the recursions, with the chain as it takes it."""

    forward: Callable[..., float]
    backward: Callable[..., None]
    start: Floats
    moves: Floats
    arrivals: Floats
    in_logs: bool


class _Part(NamedTuple):
    """Some elements, after the forward pass."""

    elements: slice
    edges: Integers
    likelihoods: Likelihoods
    held: Floats
    scales: Floats
    before: Floats
    ahead: Floats


class Trellis:
    def __init__(self, start: Floats, transitions: Floats, emissions: Emissions, offsets: Integers) -> None:
        self._start, self._transitions, self._emissions, self._offsets = start, transitions, emissions, offsets
        self._states, self._width = len(start), round_up(len(start), chains.LANES)
        self._at_once = max(_CELLS_AT_ONCE // self._width // max(self._width // 32, 1), _LEAST_AT_ONCE)

    def surprise(self) -> Floats:
        bits = np.empty(self._offsets[-1])

        def price(way: _Way, rows: slice) -> None:
            for part in self._forwards(way, rows, keep=False):
                bits[part.elements] = self._bits(way, part)

        self._each_block(price, "Scoring")
        return bits

    def costs(self) -> Floats:
        def price(way: _Way, rows: slice) -> Any:
            return sum(totals(self._bits(way, part), part.edges) for part in self._forwards(way, rows, keep=False))

        return np.concatenate(self._each_block(price, "Scoring"))

    def last_predictions(self) -> Floats:
        """The probability of each state just after each sequence."""

        def predict(way: _Way, rows: slice) -> Floats:
            for part in self._forwards(way, rows, keep=False):
                ahead = part.ahead[:, : self._states]
            return np.exp(ahead) if way.in_logs else ahead

        return np.concatenate(self._each_block(predict, "Predicting"))

    def posteriors(self) -> Floats:
        check_fits(int(self._offsets[-1]) * self._states, "Use fewer sequences, or the likeliest path alone.")
        shares, ones = np.empty((self._offsets[-1], self._states)), np.ones(len(self._offsets) - 1)

        def weigh(way: _Way, rows: slice) -> None:
            for part, occupancy, _, _ in self._smoothed(way, rows, ones, pooled=False):
                shares[part.elements] = occupancy[:, : self._states]

        self._each_block(weigh, "Decoding")
        return shares

    def statistics(self, weights: Floats) -> Sums:
        """The expected starts, transitions and emissions."""

        def count(way: _Way, rows: slice) -> Sums:
            bits, moves, emitted = 0.0, 0.0, 0.0
            for part, occupancy, flows, opening in self._smoothed(way, rows, weights, self._emissions.pooled):  # noqa: B007
                bits += weighted(totals(self._bits(way, part), part.edges), weights[rows])
                moves += flows[: self._states, : self._states].T
                emitted += self._emissions.statistics(part.elements, occupancy)
            return Sums((opening[: self._states], moves, emitted), bits)

        return reduce(add, self._each_block(count, "Fitting"))

    def best_paths(self) -> tuple[Array, Floats]:
        """The state of each element, and the bits of each sequence together with its path."""
        path, scores = np.empty(self._offsets[-1], np.int32), np.zeros(len(self._offsets) - 1)
        way = self._best

        def trace(rows: slice) -> None:
            if self._in_parts(rows):
                scores[rows] = self._trace_long(rows, path)
                return
            for part in self._forwards(way, rows, keep=True):
                way.backward(way.arrivals, part.edges, part.held, path[part.elements], scores[rows])

        run_blocks(trace, row_blocks(self._offsets, self._at_once), "Decoding")
        return path, scores / -log(2)

    def _trace_long(self, rows: slice, path: Array) -> float:
        """Each stretch is traced as if the sequence ended there, and then mended from the stretch after it.

        The two paths soon meet, as a rule, so only the tail of a part is kept. Where they do not, it is filled again.
        """
        way, marks, scores = self._best, [], np.zeros(chains.TURNS)
        for part in self._forwards(way, rows, keep=True):
            own = path[part.elements]
            edges = np.arange(chains.TURNS + 1) * len(own) // chains.TURNS
            way.backward(way.arrivals, edges, part.held, own, scores)
            for edge in edges[-2:0:-1]:
                chains.mend_best(way.arrivals, part.held, int(own[edge]), own[:edge])
            marks.append((part.elements, part.before, part.held[len(own) - len(own) // _TAILS_IN_A_PART :].copy()))
        with Task("Decoding", len(marks)) as task:
            for elements, before, tail in marks[-2::-1]:
                task.step(1)
                cut = elements.stop - len(tail)
                if not chains.mend_best(way.arrivals, tail, int(path[elements.stop]), path[cut : elements.stop]):
                    held = self._filled(way, rows, elements, before, keep=True).held
                    chains.mend_best(way.arrivals, held, int(path[cut]), path[elements.start : cut])
        return float(scores[-1])

    def _in_parts(self, rows: slice) -> bool:
        return bool(self._offsets[rows.stop] - self._offsets[rows.start] > 2 * self._at_once)

    def _each_block(self, work: Callable[[_Way, slice], Outcome], task: str) -> list[Outcome]:
        def carefully(rows: slice) -> Outcome:
            try:
                return work(self._scaled, rows)
            except _Doubt:
                return work(self._in_logs, rows)

        return run_blocks(carefully, row_blocks(self._offsets, self._at_once), task)

    def _smoothed(self, way: _Way, rows: slice, weights: Floats, pooled: bool) -> Iterator[tuple[_Part, Any, Any, Any]]:
        """From the last part back: the posteriors, by element or by row of the table, the flows, and the starts."""
        work, own = aligned((chains.TURNS + 1) * self._width), np.array(weights[rows], np.float64)
        for number, part in enumerate(self._backwards(way, rows)):
            table, table_rows, _ = part.likelihoods
            slots = table_rows if pooled else np.arange(len(table_rows), dtype=np.int32)
            occupancy = aligned((len(table if pooled else slots), self._width))
            flows, opening = aligned(way.arrivals.shape), aligned(self._width)
            given = chains.Smoothing(way.arrivals, own, number == 0, slots, occupancy, flows, opening, work)
            way.backward(given, table, table_rows, part.edges, part.held, part.scales)
            yield part, occupancy, flows, opening

    def _forwards(self, way: _Way, rows: slice, *, keep: bool) -> Iterator[_Part]:
        low, high = self._offsets[[rows.start, rows.stop]].tolist()
        pieces = slices(low, high, 2 * self._at_once) or [slice(low, high)]
        before = way.start
        with Task("Scoring", len(pieces)) as task:
            for elements in pieces:
                task.step(1)
                yield (part := self._filled(way, rows, elements, before, keep))
                before = part.ahead[0]

    def _backwards(self, way: _Way, rows: slice) -> Iterator[_Part]:
        if not self._in_parts(rows):
            yield from self._forwards(way, rows, keep=True)
            return
        with Task("Decoding", 3) as task:
            task.step(1)
            marks = [(part.elements, part.before) for part in self._forwards(way, rows, keep=False)]
            for elements, before in reversed(marks):
                task.step(2 / len(marks))
                yield self._filled(way, rows, elements, before, keep=True)

    def _filled(self, way: _Way, rows: slice, elements: slice, before: Floats, keep: bool) -> _Part:
        size = elements.stop - elements.start
        edges = (self._offsets[rows.start : rows.stop + 1] - elements.start).clip(0, size)
        likelihoods = self._emissions.likelihoods(elements, in_logs=way.in_logs)
        held = aligned((size * keep, self._width), cleared=False)
        scales, ahead = np.empty(size), aligned((len(edges) - 1, self._width), cleared=False)
        ahead[:] = before
        work = aligned(chains.TURNS * self._width)
        least = way.forward(way.moves, likelihoods.table, likelihoods.rows, edges, ahead, held, scales, work)
        if least < _TRUSTED and not way.in_logs:
            raise _Doubt
        return _Part(elements, edges, likelihoods, held, scales, before, ahead)

    @staticmethod
    def _bits(way: _Way, part: _Part) -> Floats:
        return ((part.scales if way.in_logs else np.log(part.scales)) + part.likelihoods.shifts) / -log(2)

    @cached_property
    def _scaled(self) -> _Way:
        moves = self._square(np.where(self._transitions > 0, self._transitions.clip(_LEAST_MOVE), 0))
        return _Way(chains.forward, chains.backward, padded(self._start), padded(moves), padded(moves.T), False)

    @cached_property
    def _in_logs(self) -> _Way:
        return _Way(chains.forward_in_logs, chains.backward_in_logs, *self._logs(self._transitions), True)

    @cached_property
    def _best(self) -> _Way:
        return _Way(chains.forward_best, chains.trace_best, *self._logs(self._square(self._transitions)), True)

    def _logs(self, moves: Floats) -> tuple[Floats, Floats, Floats]:
        return logs_of(padded(self._start)), logs_of(padded(moves)), logs_of(padded(moves.T))

    def _square(self, moves: Floats) -> Floats:
        """With states that are never entered, to fill the last vector."""
        square = np.zeros((self._width, self._width))
        square[: self._states, : self._states] = moves
        return square
