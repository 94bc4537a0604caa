"""Which clusters are one pathway, and which are only two others at once.

Density clustering often splits a pathway by which of its items happen to be missing.
"""

from typing import NamedTuple

import numpy as np

from seqmine.compute.memory import Array
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Sequences
from seqmine.mining.consensus.aligning import Alignment, Cells, as_sequences
from seqmine.mining.consensus.fitting import distances_to
from seqmine.mining.recovery import item_counts, shared_items

_USUAL, _OCCASIONAL = 0.6, 0.2
_VARIANT_SIZE, _VARIANT_DISTANCE = 0.05, 0.4
_HELD, _COVERED, _FIRM = 0.5, 0.6, 0.85


class Likeness(NamedTuple):
    """How clusters are compared: by their *cores*, the items nearly as usual as their strongest.

    Attributes:
        strength: The least for an item of a core, which also needs `min_count` members.
        merge: The share of one cluster's usual items that may be rare in another, for the two still to merge.
    """

    alphabet: Alphabet
    strength: float
    min_count: int
    merge: float

    def cores(self, clusters: list[Alignment]) -> Sequences:
        return as_sequences([self._core(cluster) for cluster in clusters], self.alphabet)

    def absorbers(self, clusters: list[Alignment]) -> Integers:
        """For each of some clusters, largest first, the one to merge it into, which is itself if it stands alone.

        The nearest pairs go first. A cluster that takes in others is not itself merged, so no chain forms in one call.
        """
        gaps, into, grown = self._gaps(clusters), np.arange(len(clusters)), np.zeros(len(clusters), bool)
        pairs = np.argwhere(np.tril(gaps <= 1 + 1e-9, -1))
        for smaller, larger in pairs[gaps[*pairs.T].argsort(kind="stable")]:
            if into[smaller] == smaller and into[larger] == larger and not grown[smaller]:
                into[smaller], grown[larger] = larger, True
        return into

    def blends(self, clusters: list[Alignment]) -> Array:
        """Which clusters hold most of two unlike others and little else, with items too weak to have a fixed order."""
        cores = self.cores(clusters)
        shared, sizes, found = shared_items(cores, cores), item_counts(cores), np.zeros(len(clusters), bool)
        for at, cluster in enumerate(clusters):
            parts = np.flatnonzero((shared[at] >= _HELD * sizes) & (np.arange(len(sizes)) != at))
            held, overlaps = shared[at, parts], shared[np.ix_(parts, parts)]
            unlike = 2 * overlaps < np.minimum.outer(sizes[parts], sizes[parts])
            covered = (unlike & (held[:, None] + held - overlaps >= _COVERED * sizes[at])).any()
            found[at] = covered and self._core(cluster).weights.mean() < _FIRM * cluster.size
        return found

    def _core(self, cluster: Alignment) -> Cells:
        # In noisy data no item reaches a half, so what is usual is judged by the strongest.
        return cluster.strong(max(self.strength, _USUAL * cluster.cells.weights.max() / cluster.size), self.min_count)

    def _gaps(self, clusters: list[Alignment]) -> Floats:
        """How far each cluster is from each larger one, on a scale where 1 is just near enough to merge.

        Two are alike if what is usual in each is at least occasional in the other. That keeps a pathway apart from one
        that is only its beginning. A lone sequence, or a cluster tiny beside the other, need only be near it.
        """
        sizes, cores = np.array([cluster.size for cluster in clusters]), self.cores(clusters)
        occasional = [cluster.strong(min(_OCCASIONAL, self.strength), 1) for cluster in clusters]
        missing = 1 - shared_items(cores, as_sequences(occasional, self.alphabet)) / item_counts(cores)[:, None]
        variants = np.where(sizes[:, None] <= np.maximum(_VARIANT_SIZE * sizes, 1), distances_to(cores, cores), np.inf)
        return np.minimum(np.maximum(missing, missing.T) / self.merge, variants / _VARIANT_DISTANCE)
