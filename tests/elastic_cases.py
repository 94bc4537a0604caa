"""A drawn measure on symbols, with the same thing spelled out for the oracles."""

from dataclasses import dataclass

import numpy as np

import seqmine as sm
from tests.oracles import elastic

LETTERS = "ACGT"
FAMILIES = ["levenshtein", "edit", "lcs", "dtw", "global", "local", "semiglobal"]


@dataclass
class Case:
    measure: sm.Measure
    price: object
    opening: float = 1
    extending: float = 1
    mode: str = "global"

    def solve(self, a, b):
        """The value that a verb reports, and the path."""
        if isinstance(self.measure, sm.DTW):
            return elastic.warp(
                a, b, self.price, elastic.radius_of(len(a), len(b), self.measure.radius, self.measure.band)
            )
        cost, path = elastic.gapped(a, b, self.price, self.opening, self.extending, self.mode)
        return (
            cost / max(len(a) + len(b), 1) if self.measure.name == "lcs" else -cost if self.measure.is_score else cost
        ), path


def draw_band(random):
    return [{}, {"radius": int(random.choice([0, 1, 5, 40]))}, {"band": float(random.choice([0, 0.07, 0.3]))}][
        random.integers(3)
    ]


def draw_case(random, family):
    """Costs are multiples of a power of two, so that sums are exact and ties are real. Sizes reach each number type."""
    unit = float(random.choice([1, 1, 0.25, 4096, 2**32]))
    matrix = random.integers(0, 5, (4, 4)) * unit
    matrix = matrix + matrix.T if random.random() < 0.5 else matrix
    by_matrix, scalar = random.random() < 0.5, float(random.integers(0, 4)) * unit

    def table(values):
        return {a: dict(zip(LETTERS, row, strict=True)) for a, row in zip(LETTERS, values, strict=True)}

    def looked_up(values):
        return lambda x, y: values[LETTERS.index(x), LETTERS.index(y)]

    if family == "levenshtein":
        return Case(sm.Edit(), lambda x, y: x != y)
    if family == "lcs":
        return Case(sm.LCS(), lambda x, y: 3 * (x != y))
    if family == "dtw":
        band = draw_band(random)
        return (
            Case(sm.DTW(costs=table(matrix), **band), looked_up(matrix))
            if by_matrix
            else Case(sm.DTW(**band), lambda x, y: x != y)
        )
    opening, extending = (float(random.integers(family == "edit", 6)) * unit for _ in "oe")
    if family == "edit":
        price = looked_up(matrix) if by_matrix else lambda x, y: scalar * (x != y)
        return Case(sm.Edit(table(matrix) if by_matrix else scalar, opening), price, opening, opening)
    scores = np.eye(4) * 6 * unit - matrix if by_matrix else np.where(np.eye(4), 2 * unit, -scalar)
    given = {"matrix": table(scores)} if by_matrix else {"match": 2 * unit, "mismatch": -scalar}
    return Case(
        sm.Scoring(family, gap_open=opening, gap_extend=extending, **given),
        looked_up(-scores),
        opening,
        extending,
        family,
    )
