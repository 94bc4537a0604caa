"""The recursions of a hidden Markov model, with a state in each lane. They know nothing of what is emitted.

Element `t` is emitted with the likelihoods in row `rows[t]` of `table`. Sequence `s` runs from `edges[s]` to
`edges[s + 1]`. Rows are padded to whole vectors. A forward pass takes in `ahead`, the prediction for each sequence's
first element, and leaves there that for the one after its last.

Each step waits for the one before, so a few sequences take turns to keep the processor busy. Up to 8 states, the
common case, get a copy of the loops that is compiled for exactly one vector.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import (
    bits,
    fma,
    highest,
    highest_bit,
    load,
    lowest,
    maximum,
    minimum,
    select,
    splat,
    store,
    total,
)
from seqmine.compute.memory import Array

LANES = 8
TURNS = 4


@kernel
def forward(
    moves: Array, table: Array, rows: Array, edges: Array, ahead: Array, held: Array, scales: Array, work: Array
) -> float:
    """Scaled. Keeps each prediction in `held`, unless that is empty. Returns the least positive number that it met."""
    if len(moves) == LANES:
        return _forward(LANES, moves, table, rows, edges, ahead, held, scales, work)
    return _forward(len(moves), moves, table, rows, edges, ahead, held, scales, work)


@inline
def _forward(
    width: int,
    moves: Array,
    table: Array,
    rows: Array,
    edges: Array,
    ahead: Array,
    held: Array,
    scales: Array,
    work: Array,
) -> float:
    least, keep = splat(1.0, LANES), len(held) > 0
    for group in range(0, len(edges) - 1, TURNS):
        last = min(group + TURNS, len(edges) - 1)
        for step in range(_longest(edges, group, last)):
            for s in range(group, last):
                t, own = _at(edges, s) + step, (s - group) * width
                if t >= _at(edges, s + 1):
                    continue
                sums, row = splat(0.0, LANES), _at(rows, t) * width
                for v in range(0, width, LANES):
                    predicted = load(ahead, s * width + v, LANES)
                    if keep:
                        store(held, t * width + v, predicted)
                    least = minimum(select(predicted > 0.0, predicted, 1.0), least)
                    joint = predicted * load(table, row + v, LANES)
                    store(work, own + v, joint)
                    sums += joint
                scale = total(sums)
                scales[np.uint64(t)], least = scale, minimum(scale, least)
                for v in range(0, width, LANES):
                    even, odd = splat(0.0, LANES), splat(0.0, LANES)
                    for i in range(0, width, 2):
                        even = fma(load(moves, i * width + v, LANES), _at(work, own + i), even)
                        odd = fma(load(moves, (i + 1) * width + v, LANES), _at(work, own + i + 1), odd)
                    store(ahead, s * width + v, (even + odd) * (1.0 / scale))
    return lowest(least)


class Smoothing(NamedTuple):
    """What a backward pass needs, and where it adds what it finds.

    Attributes:
        arrivals: The transitions, with a row for each state that is moved to.
        closed: False for a lone sequence that goes on, in which case `work` is as the call for its next part left it.
        occupancy: Gets each element's posterior, in the row `slots[t]`.
        flows: Gets the expected transitions, laid out as `arrivals`.
        opening: Gets the posterior of each sequence's first element.
    """

    arrivals: Array
    weights: Array
    closed: bool
    slots: Array
    occupancy: Array
    flows: Array
    opening: Array
    work: Array


@kernel
def backward(given: Smoothing, table: Array, rows: Array, edges: Array, held: Array, scales: Array) -> None:
    if len(given.arrivals) == LANES:
        _backward(LANES, given, table, rows, edges, held, scales)
    else:
        _backward(len(given.arrivals), given, table, rows, edges, held, scales)


@inline
def _backward(
    width: int, given: Smoothing, table: Array, rows: Array, edges: Array, held: Array, scales: Array
) -> None:
    arrivals, weights, closed, slots, occupancy, flows, opening, work = given
    spare = TURNS * width
    for group in range(0, len(edges) - 1, TURNS):
        last = min(group + TURNS, len(edges) - 1)
        for step in range(_longest(edges, group, last)):
            for s in range(group, last):
                t, first, own = _at(edges, s + 1) - 1 - step, _at(edges, s), (s - group) * width
                if t < first:
                    continue
                inverse, row, slot = 1.0 / _at(scales, t), _at(rows, t) * width, _at(slots, t) * width
                for v in range(0, width, LANES):
                    predicted = load(held, t * width + v, LANES)
                    # A state that cannot be reached may have an unbounded future, which must not come in.
                    gain = select(predicted > 0.0, load(table, row + v, LANES) * inverse, 0.0)
                    filtered, future = predicted * gain, splat(0.0, LANES)
                    if step == 0 and closed:
                        future += weights[s]
                    else:
                        for j in range(width):
                            later = _at(work, own + j)
                            future = fma(load(arrivals, j * width + v, LANES), later, future)
                            store(flows, j * width + v, fma(filtered, later, load(flows, j * width + v, LANES)))
                    store(occupancy, slot + v, fma(filtered, future, load(occupancy, slot + v, LANES)))
                    if t == first:
                        store(opening, v, fma(filtered, future, load(opening, v, LANES)))
                    store(work, spare + v, future * gain)
                for v in range(0, width, LANES):
                    store(work, own + v, load(work, spare + v, LANES))
    for at in range(0, width * width, LANES):
        store(flows, at, load(flows, at, LANES) * load(arrivals, at, LANES))


@kernel
def forward_in_logs(
    moves: Array, table: Array, rows: Array, edges: Array, ahead: Array, held: Array, scales: Array, work: Array
) -> float:
    """As `forward`, with every number a logarithm. An impossible element is passed over, once its scale says so."""
    states = moves.shape[0]
    for s in range(len(edges) - 1):
        for t in range(edges[s], edges[s + 1]):
            for i in range(states):
                work[i] = ahead[s, i] + table[rows[t], i]
                if len(held):
                    held[t, i] = ahead[s, i]
            scales[t] = _log_sum(work, moves[:, 0], 0.0)
            for i in range(states):
                work[i] = work[i] - scales[t] if scales[t] > -math.inf else ahead[s, i]
            for j in range(states):
                ahead[s, j] = _log_sum(work, moves[:, j], 1.0)
    return 1.0


@kernel
def backward_in_logs(given: Smoothing, table: Array, rows: Array, edges: Array, held: Array, scales: Array) -> None:
    """As `backward`, from logarithms. `work` holds the log of the next element's posterior over its prediction."""
    arrivals, weights, closed, slots, occupancy, flows, opening, work = given
    states, width = arrivals.shape
    for s in range(len(edges) - 1):
        for t in range(edges[s + 1] - 1, edges[s] - 1, -1):
            for i in range(states):
                filtered = held[t, i] + table[rows[t], i] - scales[t] if scales[t] > -math.inf else held[t, i]
                posterior = 0.0
                if t == edges[s + 1] - 1 and closed:
                    posterior = weights[s] * math.exp(filtered)
                else:
                    for j in range(states):
                        flow = math.exp(filtered + arrivals[j, i] + work[j])
                        flows[j, i] += flow
                        posterior += flow
                occupancy[slots[t], i] += posterior
                if t == edges[s]:
                    opening[i] += posterior
                work[width + i] = math.log(posterior) - held[t, i] if posterior > 0 else -math.inf
            for i in range(states):
                work[i] = work[width + i]


@kernel
def forward_best(
    moves: Array, table: Array, rows: Array, edges: Array, ahead: Array, held: Array, scales: Array, work: Array
) -> float:
    """Viterbi's recursion, in logarithms. `held` gets the score of the best path to each state."""
    if len(moves) == LANES:
        _forward_best(LANES, moves, table, rows, edges, ahead, held)
    else:
        _forward_best(len(moves), moves, table, rows, edges, ahead, held)
    return 1.0


@inline
def _forward_best(width: int, moves: Array, table: Array, rows: Array, edges: Array, ahead: Array, held: Array) -> None:
    for group in range(0, len(edges) - 1, TURNS):
        last = min(group + TURNS, len(edges) - 1)
        for step in range(_longest(edges, group, last)):
            for s in range(group, last):
                t = _at(edges, s) + step
                if t >= _at(edges, s + 1):
                    continue
                row, scores = _at(rows, t) * width, held[np.uint64(t)]
                for v in range(0, width, LANES):
                    store(scores, v, load(ahead, s * width + v, LANES) + load(table, row + v, LANES))
                for v in range(0, width, LANES):
                    even, odd = splat(-math.inf, LANES), splat(-math.inf, LANES)
                    for i in range(0, width, 2):
                        even = maximum(load(moves, i * width + v, LANES) + _at(scores, i), even)
                        odd = maximum(load(moves, (i + 1) * width + v, LANES) + _at(scores, i + 1), odd)
                    store(ahead, s * width + v, maximum(even, odd))


@kernel
def trace_best(arrivals: Array, edges: Array, held: Array, path: Array, scores: Array) -> None:
    """Walk back along the best paths."""
    width = len(arrivals)
    for group in range(0, len(edges) - 1, TURNS):
        last = min(group + TURNS, len(edges) - 1)
        for step in range(_longest(edges, group, last)):
            for s in range(group, last):
                t = _at(edges, s + 1) - 1 - step
                if t < _at(edges, s):
                    continue
                later = np.int64(_at(path, t + 1)) if step else -1
                best, state, v = -math.inf, 0, 0
                while v < width:
                    reached = load(held, t * width + v, LANES)
                    if later >= 0:
                        reached += load(arrivals, later * width + v, LANES)
                    top = highest(reached)
                    if top >= best and top > -math.inf:
                        best, state = top, v + highest_bit(bits(reached == top))
                    v += LANES
                path[np.uint64(t)] = state
                if later < 0:
                    scores[s] = best


@kernel
def mend_best(arrivals: Array, held: Array, later: int, path: Array) -> bool:
    """Walk back from the state that comes after `path` until the two meet, and say whether they did."""
    for t in range(len(path) - 1, -1, -1):
        best, state = -math.inf, 0
        for i in range(len(arrivals)):
            reached = held[t, i] + arrivals[later, i]
            if reached >= best and reached > -math.inf:
                best, state = reached, i
        if state == path[t]:
            return True
        path[t] = later = state
    return False


@inline
def _at(array: Array, at: int) -> Any:
    """Indexing, without the test for a negative position."""
    return array[np.uint64(at)]


@inline
def _longest(edges: Array, first: int, last: int) -> int:
    longest = 0
    for s in range(first, last):
        longest = max(longest, edges[s + 1] - edges[s])
    return longest


@helper
def _log_sum(values: Array, others: Array, share: float) -> float:
    """The log of the sum of exp(values + others), or with no `share`, of as many of the values alone."""
    top = -math.inf
    for i in range(len(others)):
        top = max(top, values[i] + (others[i] if share else 0.0))
    if top == -math.inf:
        return top
    sums = 0.0
    for i in range(len(others)):
        sums += math.exp(values[i] + (others[i] if share else 0.0) - top)
    return top + math.log(sums)


@kernel
def normal_logs(values: Array, means: Array, halves: Array, peaks: Array, out: Array) -> None:
    """The log density of each element in each state. The others have a row for each channel; a gap adds nothing."""
    width = means.shape[1]
    for t in range(values.shape[0]):
        for v in range(0, width, LANES):
            logs = splat(0.0, LANES)
            for c in range(values.shape[1]):
                if not math.isnan(values[t, c]):
                    away = load(means, c * width + v, LANES) - values[t, c]
                    logs += load(peaks, c * width + v, LANES) - away * load(halves, c * width + v, LANES) * away
            store(out, t * width + v, maximum(logs, -1e280))


@kernel
def lower_to_peak(logs: Array, states: int, floor: float, peaks: Array) -> None:
    """Take each row's highest value off it, and raise what is then below `floor`."""
    for t in range(logs.shape[0]):
        peak = -math.inf
        for i in range(states):
            peak = max(peak, logs[t, np.uint64(i)])
        peaks[t] = peak
        for at in range(t * logs.shape[1], (t + 1) * logs.shape[1], LANES):
            store(logs, at, minimum(maximum(load(logs, at, LANES) - peak, floor), 0.0))


@kernel
def normal_moments(values: Array, means: Array, shares: Array, sums: Array) -> None:
    """Add up each state's share of each channel, and of its distance and squared distance from the state's mean."""
    channels, width = means.shape
    for t in range(values.shape[0]):
        for c in range(channels):
            if not math.isnan(values[t, c]):
                for v in range(0, width, LANES):
                    term = load(shares, t * width + v, LANES)
                    away = values[t, c] - load(means, c * width + v, LANES)
                    for power in range(3):
                        at = (power * channels + c) * width + v
                        store(sums, at, load(sums, at, LANES) + term)
                        term *= away
