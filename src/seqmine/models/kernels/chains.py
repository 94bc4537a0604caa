"""The recursions of a hidden Markov model, with a state in each lane. They know nothing of what is emitted.

Element `t` is emitted with the likelihoods in row `rows[t]` of `table`. Sequence `s` runs from `edges[s]` to
`edges[s + 1]`. Rows are padded to whole vectors. A forward pass takes in `ahead`, the prediction for each sequence's
first element, and leaves there that for the one after its last.

Each step waits for the one before, so a few sequences take turns to keep the processor busy.
"""

import math

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import fma, load, lowest, maximum, minimum, select, splat, store, total
from seqmine.compute.memory import Array

LANES = 8
TURNS = 4


@kernel
def forward(
    moves: Array, table: Array, rows: Array, edges: Array, ahead: Array, held: Array, scales: Array, work: Array
) -> float:
    """Scaled. Keeps each prediction in `held`, unless that is empty. Returns the least positive number that it met."""
    states, width = moves.shape
    least, keep = splat(1.0, LANES), len(held) > 0
    for group in range(0, len(edges) - 1, TURNS):
        last = min(group + TURNS, len(edges) - 1)
        for step in range(_longest(edges, group, last)):
            for s in range(group, last):
                t, own = edges[s] + step, (s - group) * width
                if t >= edges[s + 1]:
                    continue
                sums = splat(0.0, LANES)
                for v in range(0, width, LANES):
                    predicted = load(ahead, s * width + v, LANES)
                    if keep:
                        store(held, t * width + v, predicted)
                    least = minimum(least, select(predicted > 0.0, predicted, 1.0))
                    joint = predicted * load(table, rows[t] * width + v, LANES)
                    store(work, own + v, joint)
                    sums += joint
                scale = total(sums)
                scales[t], least = scale, minimum(least, scale)
                for v in range(0, width, LANES):
                    even, odd = splat(0.0, LANES), splat(0.0, LANES)
                    for i in range(0, states, 2):
                        even = fma(load(moves, i * width + v, LANES), work[np.uint64(own + i)], even)
                        odd = fma(load(moves, (i + 1) * width + v, LANES), work[np.uint64(own + i + 1)], odd)
                    store(ahead, s * width + v, (even + odd) * (1.0 / max(scale, 1e-300)))
    return lowest(least)


@kernel
def backward(
    arrivals: Array,
    table: Array,
    rows: Array,
    edges: Array,
    held: Array,
    scales: Array,
    weights: Array,
    closed: bool,
    slots: Array,
    occupancy: Array,
    flows: Array,
    opening: Array,
    work: Array,
) -> None:
    """Add each element's posterior to row `slots[t]` of `occupancy`, and each sequence's first to `opening`.

    `arrivals` and `flows` have a row for each state that is moved to. A lone sequence that is not `closed` takes up
    from what the call for its next part left in `work`.
    """
    states, width = arrivals.shape
    spare = TURNS * width
    for group in range(0, len(edges) - 1, TURNS):
        last = min(group + TURNS, len(edges) - 1)
        for step in range(_longest(edges, group, last)):
            for s in range(group, last):
                t, own = edges[s + 1] - 1 - step, (s - group) * width
                if t < edges[s]:
                    continue
                inverse = 1.0 / scales[t]
                for v in range(0, width, LANES):
                    predicted = load(held, t * width + v, LANES)
                    # A state that cannot be reached may have an unbounded future, which must not come in.
                    gain = select(predicted > 0.0, load(table, rows[t] * width + v, LANES) * inverse, 0.0)
                    filtered, future = predicted * gain, splat(0.0, LANES)
                    if step == 0 and closed:
                        future += weights[s]
                    else:
                        for j in range(states):
                            later = work[np.uint64(own + j)]
                            future = fma(load(arrivals, j * width + v, LANES), later, future)
                            store(flows, j * width + v, fma(filtered, later, load(flows, j * width + v, LANES)))
                    at = slots[t] * width + v
                    store(occupancy, at, fma(filtered, future, load(occupancy, at, LANES)))
                    if t == edges[s]:
                        store(opening, v, fma(filtered, future, load(opening, v, LANES)))
                    store(work, spare + v, future * gain)
                for v in range(0, width, LANES):
                    store(work, own + v, load(work, spare + v, LANES))
    for at in range(0, states * width, LANES):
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
def backward_in_logs(
    arrivals: Array,
    table: Array,
    rows: Array,
    edges: Array,
    held: Array,
    scales: Array,
    weights: Array,
    closed: bool,
    slots: Array,
    occupancy: Array,
    flows: Array,
    opening: Array,
    work: Array,
) -> None:
    """As `backward`, from logarithms. `work` holds the log of the next element's posterior over its prediction."""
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
    states, width = moves.shape
    for group in range(0, len(edges) - 1, TURNS):
        last = min(group + TURNS, len(edges) - 1)
        for step in range(_longest(edges, group, last)):
            for s in range(group, last):
                t = edges[s] + step
                if t >= edges[s + 1]:
                    continue
                for v in range(0, width, LANES):
                    emitted = load(table, rows[t] * width + v, LANES)
                    store(held, t * width + v, load(ahead, s * width + v, LANES) + emitted)
                scores = held[t]
                for v in range(0, width, LANES):
                    even, odd = splat(-math.inf, LANES), splat(-math.inf, LANES)
                    for i in range(0, states, 2):
                        even = maximum(load(moves, i * width + v, LANES) + scores[np.uint64(i)], even)
                        odd = maximum(load(moves, (i + 1) * width + v, LANES) + scores[np.uint64(i + 1)], odd)
                    store(ahead, s * width + v, maximum(even, odd))
    return 1.0


@kernel
def trace_best(arrivals: Array, edges: Array, held: Array, following: int, path: Array, scores: Array) -> None:
    """Walk back along the best paths. `following` is the state after the end of a lone sequence's part, or -1."""
    states = arrivals.shape[0]
    for group in range(0, len(edges) - 1, TURNS):
        last = min(group + TURNS, len(edges) - 1)
        for step in range(_longest(edges, group, last)):
            for s in range(group, last):
                t = edges[s + 1] - 1 - step
                if t < edges[s]:
                    continue
                later = np.int64(path[t + 1]) if step else following
                best, state, reached = -math.inf, 0, held[t]
                if later < 0:
                    for i in range(states):
                        if reached[i] > best:
                            best, state = reached[i], i
                    scores[s] = best
                else:
                    onward = arrivals[later]
                    for i in range(states):
                        score = reached[np.uint64(i)] + onward[np.uint64(i)]
                        state = i if score >= best else state
                        best = max(score, best)
                path[t] = state if best > -math.inf else 0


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
            store(out, t * width + v, logs)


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
