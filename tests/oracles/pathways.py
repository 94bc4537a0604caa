"""ApproxMAP's steps as they are defined, in exact fractions. A sequence is a list of sets."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import inf


def replacement(x, y):
    return Fraction(len(set(x) ^ set(y)), max(len(x) + len(y), 1))


def distance(a, b):
    @cache
    def cost(i, j):
        if not (i and j):
            return i + j
        return min(cost(i - 1, j - 1) + replacement(a[i - 1], b[j - 1]), cost(i - 1, j) + 1, cost(i, j - 1) + 1)

    return Fraction(cost(len(a), len(b)), max(len(a), len(b), 1))


def neighborhoods(matrix, k):
    """For each row, the (distance, other) pairs up to the k-th nearest, with its ties."""
    ranked = [sorted((d, j) for j, d in enumerate(row) if j != i) for i, row in enumerate(matrix)]
    return [[pair for pair in pairs if pair[0] <= pairs[k - 1][0]] for pairs in ranked]


def density_clusters(matrix, weights, k, unrelated=inf):
    """Each row's peak, and the rows in falling density."""
    near, rows = neighborhoods(matrix, k), range(len(matrix))
    density = [(weights[i] + sum(weights[j] for _, j in near[i])) / near[i][-1][0] for i in rows]

    def nearest(i, wanted):
        return next((j for d, j in near[i] if d < unrelated and weights[i] <= k and wanted(i, j)), i)

    def peak(i):
        return i if links[i] == i else peak(links[i])

    links = [nearest(i, lambda i, j: density[j] > density[i]) for i in rows]
    height = [density[peak(i)] for i in rows]
    level = [nearest(i, lambda i, j: density[j] == density[i] and height[j] > height[i]) for i in rows]
    links = [level[i] if links[i] == i else links[i] for i in rows]
    return [peak(i) for i in rows], sorted(rows, key=lambda i: (-density[i], near[i][0][0]))


def aligned(sequences):
    """The sequences with an empty set for each gap, aligned one at a time in the order given."""
    rows = []
    for sequence in sequences:
        steps = _path(list(zip(*rows, strict=True)), sequence)
        rows = [[set() if j is None else row[j] for j, _ in steps] for row in rows]
        rows.append([set() if i is None else set(sequence[i]) for _, i in steps])
    return rows


def _path(columns, sequence):
    def price(column, y):
        w, n, v = Counter(item for x in column for item in x), len(column), sum(map(bool, column))
        e = Fraction(w.total() + len(y) * v - 2 * sum(w[item] for item in y), w.total() + len(y) * v)
        return (e * v + n - v) / n

    @cache
    def best(j, i):
        moves = [(j - 1, i - 1, price(columns[j - 1], sequence[i - 1]), (j - 1, i - 1))] if i and j else []
        moves += [(j - 1, i, 1, (j - 1, None))] * (j > 0) + [(j, i - 1, 1, (None, i - 1))] * (i > 0)
        offers = [(best(a, b)[0] + cost, [*best(a, b)[1], step]) for a, b, cost, step in moves]
        return min(offers, key=lambda offer: offer[0], default=(0, []))

    return best(len(columns), len(sequence))[1]


def sum_of_pairs(rows):
    return sum(replacement(x, y) for a, b in combinations(rows, 2) for x, y in zip(a, b, strict=True))


def shared_items(a, b):
    """By trying every way to pair some itemsets of each in order."""
    return max(
        sum(len(set(x) & set(y)) for x, y in zip(xs, ys, strict=True))
        for size in range(min(len(a), len(b)) + 1)
        for xs in combinations(a, size)
        for ys in combinations(b, size)
    )
