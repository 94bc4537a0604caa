"""Markov chains, hidden Markov models and profiles, by counting and by listing every path."""

from collections import Counter
from itertools import product
from math import exp, log2, pi, prod, sqrt


def contexts(text, order):
    """Each symbol with the symbols before it, padded at the start."""
    padded = "^" * order + text
    return [(padded[at : at + order], symbol) for at, symbol in enumerate(text)]


def markov_bits(training, text, order, alphabet, smoothing, adaptive=False):
    """Every context of the text must be in the training sequences, unless the chain is adaptive."""
    counts = Counter(gram for other in training for gram in contexts(other, order))
    bits = []
    for context, symbol in contexts(text, order):
        total = sum(counts[context, other] + smoothing for other in alphabet)
        bits.append(-log2((counts[context, symbol] + smoothing) / total))
        counts[context, symbol] += adaptive
    return bits


def normal_density(values, means, variances):
    """A value that is NaN is left out."""
    return prod(
        exp(-((x - m) ** 2) / (2 * v)) / sqrt(2 * pi * v)
        for x, m, v in zip(values, means, variances, strict=True)
        if x == x
    )


def hidden_paths(start, transitions, likelihoods):
    """The joint probability of each path, given each element's likelihood in each state."""
    return {
        path: prod(
            (transitions[path[at - 1]][state] if at else start[state]) * likelihoods[at][state]
            for at, state in enumerate(path)
        )
        for path in product(range(len(start)), repeat=len(likelihoods))
    }


def global_paths(emissions, transitions, background, codes):
    """Each path through a whole profile, as the slot of each element, with its probability."""

    def onward(node, state, rest):
        to_match, to_insert, to_delete = transitions[node][state]
        if node == len(emissions) and not rest:
            yield (), to_match
        if node < len(emissions):
            yield from ((slots, to_delete * p) for slots, p in onward(node + 1, 2, rest))
        if rest and node < len(emissions):
            for slots, p in onward(node + 1, 0, rest[1:]):
                yield (2 * node + 1, *slots), to_match * emissions[node][rest[0]] * p
        if rest:
            for slots, p in onward(node, 1, rest[1:]):
                yield (2 * node, *slots), to_insert * background[rest[0]] * p

    return list(onward(0, 0, tuple(codes)))


def local_paths(emissions, transitions, background, entries, codes):
    """Each way of placing one or more hits, with its odds against the null model. -1 is outside any hit."""
    stay, last = len(codes) / (len(codes) + 3), len(emissions)

    def matching(node, rest):
        odds = emissions[node - 1][rest[0]] / background[rest[0]]
        yield from (((2 * node - 1, *slots), odds * p) for slots, p in inside(node, 0, rest[1:]))

    def inside(node, state, rest):
        if state != 1:
            yield (-1,) * len(rest), 0.5 * stay ** len(rest) * (1 - stay)
            yield from ((slots, 0.5 * p) for slots, p in outside(rest))
        if node < last:
            to_match, to_insert, to_delete = transitions[node][state]
            yield from ((slots, to_delete * p) for slots, p in inside(node + 1, 2, rest))
            if rest:
                yield from ((slots, to_match * p) for slots, p in matching(node + 1, rest))
                yield from (((2 * node, *slots), to_insert * p) for slots, p in inside(node, 1, rest[1:]))

    def outside(rest):
        if rest:
            yield from (((-1, *slots), stay * p) for slots, p in outside(rest[1:]))
            for node in range(1, last + 1):
                yield from ((slots, (1 - stay) * entries[node - 1] * p) for slots, p in matching(node, rest))

    null = (len(codes) / (len(codes) + 1)) ** len(codes) / (len(codes) + 1)
    return [(slots, p / null) for slots, p in outside(tuple(codes))]
