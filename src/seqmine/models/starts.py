"""Random parameters from which a hidden Markov model's fit can start."""

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats
from seqmine.data.sequences import Sequences
from seqmine.models.stepping import Normal
from seqmine.models.symbols import codes_of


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
