"""A family of sequences laid along a profile, and the probabilities that it implies.

Each element has a slot: 2k - 1 in match state `k`, which counts from 1, and 2k in the insert state after it.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from seqmine.compute.memory import Array, check_fits
from seqmine.data.ragged import Floats, Integers, offsets_of, positions_in
from seqmine.models.probabilities import estimated
from seqmine.models.symbols import AMINO_ACIDS
from seqmine.models.training import Sums

# The composition of Swiss-Prot, which HMMER's profiles are scored against.
AMINO_SHARES = (
    np.array(
        [
            *(787945, 151600, 535222, 668298, 397062, 695071, 229198, 590092, 594422, 963728),
            *(237718, 414386, 482904, 395639, 540978, 683364, 540687, 673417, 114135, 304133),
        ]
    )
    / 9999999
)
# Pseudocounts from a match, an insert and a delete state. Sequences may well overhang or fall short at the ends.
_MOVES = np.array([[1.94, 0.03, 0.03], [0.3, 0.4, 0.02], [0.3, 0.02, 0.4]])
_END_MOVES = np.array([[1.0, 0.5, 0.5], [0.2, 0.8, 0.05], [0.3, 0.1, 0.6]])
_BLOSUM_COUNTS = 6.0


@dataclass(frozen=True, eq=False)
class Family:
    """`codes` run up to `size`, which stands for an unknown symbol."""

    codes: Array
    offsets: Integers
    size: int
    slots: Array
    length: int

    @classmethod
    def of_columns(cls, codes: Array, offsets: Integers, size: int, columns: Integers, matches: Array) -> Family:
        """From each element's column in an alignment, and whether each column is a match state."""
        slots = (2 * matches.cumsum() - matches).astype(np.int32)
        return cls(codes, offsets, size, slots[columns], int(matches.sum()))

    @cached_property
    def owners(self) -> Integers:
        return np.arange(len(self.offsets) - 1).repeat(np.diff(self.offsets))

    def columns(self) -> tuple[Integers, int]:
        """Each element's column, and how many there are. Inserts lie to the left, but the first lie to the right."""
        filled = self._filled
        starts = offsets_of(filled.max(axis=0))
        within = positions_in(filled[filled > 0])
        return starts[self.slots] + within + (self.slots == 0) * (starts[1] - filled[self.owners, 0]), int(starts[-1])

    def weights(self) -> Floats:
        """Henikoff's position-based weights, with a mean of 1: a sequence counts for less the more are like it."""
        scored = (self.slots % 2 == 1) & (self.codes < self.size)
        nodes, owners, count = self.slots[scored] // 2, self.owners[scored], len(self.offsets) - 1
        cells, numbers, copies = np.unique(
            nodes.astype(np.int64) * self.size + self.codes[scored], return_inverse=True, return_counts=True
        )
        shares = 1 / (copies[numbers] * np.bincount(cells // self.size)[nodes])
        weights = np.bincount(owners, shares, count) / np.bincount(owners, minlength=count).clip(1)
        return weights / weights.mean() if weights.any() else np.ones(count)

    def counts(self, weights: Floats) -> Sums:
        """The moves (node, from, to), the symbols of each match state, and those of each insert state."""
        used, inserted = np.pad(self._filled[:, 1::2], ((0, 0), (1, 1)), constant_values=1), self._filled[:, ::2]
        kinds, nodes = 2 - 2 * used, 9 * np.arange(self.length + 1)
        sources, targets, through = nodes + 3 * kinds[:, :-1], kinds[:, 1:], inserted > 0
        steps = (
            (sources + np.where(through, 1, targets), np.ones_like(inserted)),
            (np.broadcast_to(nodes + 4, through.shape), inserted - through),
            (nodes + 3 + targets, through),
        )
        moves = sum(np.bincount(at.ravel(), (times * weights[:, None]).ravel(), 9 * len(nodes)) for at, times in steps)
        cells = self.slots.astype(np.int64) * (self.size + 1) + self.codes
        emitted = np.bincount(cells, weights[self.owners], self._filled.shape[1] * (self.size + 1))
        emitted = emitted.reshape(-1, self.size + 1)[:, :-1].astype(np.float64)
        return Sums((np.reshape(moves, (-1, 3, 3)), emitted[1::2], emitted[::2]))

    @cached_property
    def _filled(self) -> Integers:
        """How many elements each sequence has in each slot."""
        shape = len(self.offsets) - 1, 2 * self.length + 1
        check_fits(4 * shape[0] * max(shape[1], 1) + 2 * shape[1] * self.size, "Use fewer sequences.")
        return np.bincount(self.owners * shape[1] + self.slots, minlength=shape[0] * shape[1]).reshape(shape)


def common_columns(columns: Integers, width: int, weights: Floats, whole: float) -> Array:
    """Those that half of the family fills, by the weight of each element; or failing that, the fullest."""
    filled = np.bincount(columns, weights, width)
    return filled >= min(whole / 2 * (1 - 1e-9), filled.max())


def background_of(alphabet: tuple[str, ...], codes: Array) -> Floats:
    """Proteins are set against proteins at large, DNA against even odds, and other symbols against the family."""
    if alphabet == AMINO_ACIDS:
        return AMINO_SHARES / AMINO_SHARES.sum()
    counts = np.bincount(codes, minlength=len(alphabet) + 1)[:-1] * (set(alphabet) - set("TU") != set("ACG")) + 1
    return counts / counts.sum()


def estimates(counts: Sums, alphabet: tuple[str, ...], background: Floats, smoothing: float) -> tuple[Floats, Floats]:
    """The emissions and the transitions, from counts and `smoothing` times the usual pseudocounts."""
    moves, emitted, _ = counts.parts
    prior = np.array([_END_MOVES, *[_MOVES] * (len(emitted) - 1), _END_MOVES])
    prior[-1, :, 2] = 0
    plain = np.broadcast_to(background, emitted.shape)
    pseudocounts = plain
    if alphabet == AMINO_ACIDS and smoothing:
        # Related sequences say much the same, so a family counts for as many as its columns have different residues.
        worth = min(max((emitted > 1e-9).sum(axis=1).mean(), 1) / max(moves[0, 0].sum(), 1e-300), 1)
        moves, emitted = moves * worth, emitted * worth
        pseudocounts = _BLOSUM_COUNTS * estimated(emitted, plain, 0) @ _substitutions()
    usual = prior / prior.sum(axis=2, keepdims=True)
    return estimated(emitted + smoothing * pseudocounts, plain, 0), estimated(moves + smoothing * prior, usual, 0)


@cache
def _substitutions() -> Floats:
    """For each amino acid, the probability of each in its place, from BLOSUM62's scores in half bits."""
    from scoring_matrices import ScoringMatrix

    scores = np.array(ScoringMatrix.from_name("BLOSUM62").shuffle("".join(AMINO_ACIDS)), np.float64)
    chances = AMINO_SHARES * np.exp2(scores / 2)
    return chances / chances.sum(axis=1, keepdims=True)
