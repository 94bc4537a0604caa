"""Where a hidden Markov model's fit can start: random parameters, and a sample of much data."""

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats, positions_in
from seqmine.data.sequences import Sequences
from seqmine.models.model import Model
from seqmine.models.stepping import Normal
from seqmine.models.symbols import codes_of, totals

SAMPLED, _STRETCH = 1 << 17, 1024


def stretches_of(data: Sequences, plain: Model) -> Sequences:
    """A sample, from the stretches that a plain model finds cheapest to those that it finds dearest.

    It takes more at both extremes, since a rare state would otherwise be missed.
    """
    counts = -(-data.lengths // _STRETCH)
    rows, starts = np.arange(len(data)).repeat(counts), positions_in(counts) * _STRETCH
    ends = np.minimum(starts + _STRETCH, data.lengths[rows])
    edges = np.append(data.offsets[rows] + starts, len(data.values))
    bits, seen = totals(plain.surprise(data), edges), totals(plain.observed(data), edges)
    ranked = np.flatnonzero(seen)[(bits[seen > 0] / seen[seen > 0]).argsort(kind="stable")]
    wanted = max(SAMPLED * len(rows) // len(data.values), 1)
    even, rare = np.linspace(0, len(ranked) - 1, wanted).astype(np.int64), wanted // 32 + 1
    chosen = np.unique(np.concatenate([ranked[:rare], ranked[even], ranked[-rare:]]))
    return data.cut(rows[chosen], starts[chosen], ends[chosen])


def starting_emissions(
    data: Sequences, symbols: Alphabet, count: int, length: int, random: np.random.Generator
) -> Floats:
    """For each state, the frequencies in one stretch of this length, blended with those of all the data, shaken."""
    codes, size = codes_of(symbols, data), len(symbols)
    common = np.bincount(codes, minlength=size + 1)[:size] + 1.0
    rows = common / common.sum() * random.gamma(4, 0.25, (count, size))
    for row, at in zip(rows, random.integers(0, max(len(codes), 1), count), strict=True):
        stretch = codes[at : at + length]
        row += np.bincount(stretch, minlength=size + 1)[:size] / max(len(stretch), 1)
    return rows / rows.sum(axis=1, keepdims=True)


def starting_means(data: Sequences, spread: Normal, count: int, random: np.random.Generator) -> Floats:
    """Elements that tend to lie far from each other, in rising order of the first channel."""
    points = np.nan_to_num((data.values[random.integers(0, len(data.values), 2000)] - spread.mean) / spread.sd)
    chosen, distances = [], np.full(len(points), 1e3)
    for _ in range(count):
        chosen.append(points[random.choice(len(points), p=distances / distances.sum())])
        distances = np.minimum(distances, np.linalg.norm(points - chosen[-1], axis=1) + 1e-9)
    centres = np.array(chosen) + random.normal(0, 0.01, (count, data.width))
    return centres[centres[:, 0].argsort()] * spread.sd + spread.mean
