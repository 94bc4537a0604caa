"""The recursions of a profile.

Node `k` has a match, an insert and a delete state, and `moves[k, a, b]` leads from its state `a` to the next node's
match, to its own insert, or to the next node's delete. Only what flows out of a node is kept from row to row, in
`flows`. Emissions are odds against the background, so an insert's are 1.
"""

import math

import numpy as np

from seqmine.compute.kernel import helper, inline, kernel
from seqmine.compute.lanes import Vector, convert, fma, gather, load, look_up_row, maximum, store
from seqmine.compute.memory import Array

LANES = 16
NARROW = 32
MATCH, INSERT, DELETE = 0, 1, 2
OUTSIDE = -1
_ENTERED = 64


@kernel
def forward(
    odds: Array,
    moves: Array,
    entries: Array,
    codes: Array,
    starts: Array,
    lengths: Array,
    rows: tuple[int, int],
    local: float,
    floor: float,
    flows: Array,
    outside: Array,
    letters: Array,
    ratios: Array,
) -> None:
    """Sum over all paths for some `rows`, with a sequence in each lane, rescaling every row.

    `ratios` gets the factor by which each element changes the odds, and for the last, the odds of ending too.
    `outside` holds, by lane: the odds before any hit, those after one, the scale that is due, the chance of beginning
    a hit, what an element inside one gains on one outside, and room for the odds of ending.
    """
    (nodes, width), to_match, to_insert = odds.shape, flows[MATCH], flows[INSERT]
    for i in range(rows[0], rows[1]):
        for lane in range(LANES):
            letters[lane] = codes[starts[lane] + i] if i < lengths[lane] else width - 1
        places, scale = load(letters, 0, LANES), load(outside, 2 * LANES, LANES)
        before, after = load(outside, 0, LANES), load(outside, LANES, LANES)
        begin = convert((before + after) * load(outside, 3 * LANES, LANES), odds.dtype.type)
        gain = convert(scale * load(outside, 4 * LANES, LANES), odds.dtype.type)
        arriving, inserts = load(to_match, 0, LANES), load(to_insert, 0, LANES) * gain
        store(to_match, 0, inserts * moves[0, INSERT, MATCH])
        store(to_insert, 0, maximum(inserts * moves[0, INSERT, INSERT], floor))
        delete, exits = inserts * moves[0, INSERT, DELETE], gain * 0.0
        for k in range(1, nodes):
            at, own = k * LANES, moves[np.uint64(k)]
            emitted = look_up_row(odds, k * width, places) if width == NARROW else gather(odds, places + k * width)
            match = fma(begin, entries[np.uint64(k)], arriving) * (emitted * gain)
            insert = load(to_insert, at, LANES) * gain
            arriving = load(to_match, at, LANES)
            exits += fma(delete, local, match)
            inserts += insert
            store(to_match, at, maximum(_flow(own, MATCH, match, insert, delete), floor))
            store(to_insert, at, maximum(_flow(own, INSERT, match, insert, delete), floor))
            delete = _flow(own, DELETE, match, insert, delete)
        left = convert(exits, np.float64)
        before, after = maximum(before * scale * local, 1e-300 * local), fma(left, 0.5 * local, after * scale)
        last = convert(load(to_match, (nodes - 1) * LANES, LANES), np.float64)
        store(outside, 0, before)
        store(outside, LANES, after)
        store(outside, 2 * LANES, 1.0 / maximum(left + convert(inserts, np.float64) + before + after, floor))
        store(outside, 5 * LANES, fma(last, 1.0 - local, after))
        for lane in range(LANES):
            if i < lengths[lane]:
                ratios[starts[lane] + i] = outside[5, lane] if i == lengths[lane] - 1 else 1.0 / outside[2, lane]


@inline
def _flow(own: Array, to: int, match: Vector, insert: Vector, delete: Vector) -> Vector:
    return fma(delete, own[DELETE, to], fma(match, own[MATCH, to], insert * own[INSERT, to]))


@kernel
def forward_in_logs(odds: Array, moves: Array, codes: Array, flows: Array, ratios: Array) -> None:
    """As `forward`, globally, for the next elements of one sequence, with every number a logarithm."""
    to_match, to_insert = flows[MATCH], flows[INSERT]
    for i in range(len(codes)):
        arriving = delete = alive = -math.inf
        for k in range(len(odds)):
            match, insert, own = arriving + odds[k, codes[i]], to_insert[k], moves[k]
            arriving, alive = to_match[k], _log_sum(alive, match, insert)
            to_match[k] = _log_sum(match + own[MATCH, MATCH], insert + own[INSERT, MATCH], delete + own[DELETE, MATCH])
            to_insert[k] = _log_sum(
                match + own[MATCH, INSERT], insert + own[INSERT, INSERT], delete + own[DELETE, INSERT]
            )
            delete = _log_sum(match + own[MATCH, DELETE], insert + own[INSERT, DELETE], delete + own[DELETE, DELETE])
        ratios[i] = alive
        for k in range(len(odds) if alive > -math.inf else 0):
            to_match[k] -= alive
            to_insert[k] -= alive


@helper
def _log_sum(a: float, b: float, c: float) -> float:
    top = max(a, b, c)
    return top + math.log(math.exp(a - top) + math.exp(b - top) + math.exp(c - top)) if top > -math.inf else top


@kernel
def best(
    odds: Array,
    moves: Array,
    entries: Array,
    codes: Array,
    rows: tuple[int, int],
    flows: Array,
    after: float,
    choices: Array,
    exits: Array,
) -> float:
    """Viterbi's recursion for some `rows` of one sequence, in logarithms. Row 0 is before its first element.

    A cell's byte in `choices` names the best source of each of its three flows. `exits[i]` is the node at which a
    hit best ends in row `i`, or 0. `after` is the best score so far of a path that has made a hit, and is returned.
    """
    to_match, to_insert = flows[MATCH], flows[INSERT]
    for i in range(rows[0], rows[1]):
        begin, arriving, delete, chosen = max(after, 0.0), -math.inf, -math.inf, choices[i]
        code, exits[i, 0], exits[i, 1] = codes[i - 1] if i else 0, 0, after > 0
        for k in range(len(odds)):
            node = np.uint64(k)
            own, entering = moves[node], begin + entries[node]
            match = max(arriving, entering) + odds[node, np.uint64(code)] if i else 0.0 if k == 0 else -math.inf
            entered, insert, arriving = entering > arriving, to_insert[node], to_match[node]
            to_match[node], first = _best_flow(own, MATCH, match, insert, delete)
            to_insert[node], second = _best_flow(own, INSERT, match, insert, delete)
            delete, third = _best_flow(own, DELETE, match, insert, delete)
            chosen[node] = first | second << 2 | third << 4 | entered * _ENTERED
            if k and match - math.log(2) > after:
                after, exits[i, 0] = match - math.log(2), k
    return after


@inline
def _best_flow(own: Array, to: int, match: float, insert: float, delete: float) -> tuple[float, int]:
    a, b, c = match + own[MATCH, to], insert + own[INSERT, to], delete + own[DELETE, to]
    top = max(a, b)
    return max(top, c), DELETE if c > top else INSERT if b > a else MATCH


@kernel
def trace(choices: Array, exits: Array, local: bool, slots: Array) -> None:
    """Give each element its slot: 2k - 1 in match state `k`, 2k in the insert state after it, or `OUTSIDE`."""
    i, k = len(slots), choices.shape[1] - 1
    state, hits_left = OUTSIDE if local else choices[i, k] & 3, local
    while i > 0:
        if state == OUTSIDE:
            if hits_left and exits[i, 0]:
                state, k = MATCH, exits[i, 0]
            else:
                i -= 1
                slots[i] = OUTSIDE
        elif state == DELETE:
            k -= 1
            state = choices[i, k] >> 4 & 3
        elif state == INSERT:
            i -= 1
            slots[i], state = 2 * k, choices[i, k] >> 2 & 3
        elif choices[i, k] & _ENTERED:
            hits_left = exits[i, 1] > 0
            i -= 1
            slots[i], state = 2 * k - 1, OUTSIDE
        else:
            i, k = i - 1, k - 1
            slots[i], state = 2 * k + 1, choices[i, k] & 3
