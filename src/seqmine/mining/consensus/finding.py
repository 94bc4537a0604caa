"""From distinct sequences to pathways: cluster, align, drop what chance explains, merge, and assign.

A pathway with fewer members than a sequence has neighbours is swallowed by the clusters around it, where its members
fit badly. So the sequences that fit worst are clustered twice more, with fewer neighbours each time.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from seqmine.compute.blocks import run_blocks
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Sequences
from seqmine.learning.density import density_clusters, usual_neighbors
from seqmine.measures.kernels.relative import relative_edit
from seqmine.mining.consensus.aligning import Alignment, align
from seqmine.mining.consensus.fitting import NO_PATHWAY, UNRELATED, Chance, Guides, as_itemsets
from seqmine.mining.consensus.merging import Likeness
from seqmine.retrieval.neighbors import neighbor_graph

# The share of the sequences that a round takes, and of the neighbours that so many would usually have.
_LATER_ROUNDS = (1 / 2, 1 / 4)
_BAD_FIT, _FEWEST_NEIGHBORS, _FEWEST_MEMBERS, _CUT = 0.55, 3, 5, 3


class Found(NamedTuple):
    """The pathways, largest first. Their members are just the sequences that `guides` assigns to them.

    Attributes:
        places: For each of the guides' patterns its place among the `clusters`, and then `NO_PATHWAY`.
    """

    clusters: list[Alignment]
    guides: Guides
    places: Integers

    def assign(self, data: Sequences) -> Integers:
        return self.places[self.guides.assign(as_itemsets(data))[0]]


class Finder:
    """One search among distinct sequences, none of them empty, of which at most `sample` are clustered at a time.

    Attributes:
        work: Counts for a result's `stats`.
    """

    def __init__(self, data: Sequences, copies: Integers, likeness: Likeness, sample: int, seed: int) -> None:
        self._data, self._baskets, self._copies = data, as_itemsets(data), copies
        self._likeness, self._sample, self._random = likeness, sample, np.random.default_rng(seed)
        self._chance = Chance(self._baskets, copies, self._random)
        self._turns = np.full(len(data), len(data))
        self.work = {"compared": 0, "density_clusters": 0, "merged": 0}

    def find(self, neighbors: int) -> Found:
        with Task("Finding pathways", 1.1 + sum(share**2 + 0.05 for share in _LATER_ROUNDS)) as task:
            task.step(1)
            clusters = self._discover(np.arange(len(self._data)), neighbors)
            task.step(0.1)
            found, distances = self._settle(clusters)
            for share in _LATER_ROUNDS if found.clusters and self._chance.judges else ():
                # A sequence with about half of its pathway is only a variant, even if most others fit better.
                rows = np.flatnonzero(distances >= max(float(np.quantile(distances, 1 - share)), _BAD_FIT))
                if self._copies[rows].sum() < self._likeness.min_count:
                    break
                fewer = int(share * min(neighbors, usual_neighbors(min(len(rows), self._sample))))
                task.step(share**2)
                clusters = self._discover(rows, max(fewer, min(neighbors, _FEWEST_NEIGHBORS)))
                task.step(0.05)
                if len(clusters := self._merged(found.clusters + clusters)) > len(found.clusters):
                    found, distances = self._settle(clusters)
        return found

    def _discover(self, rows: Integers, neighbors: int) -> list[Alignment]:
        """The clusters that stand out among some rows, or among a sample of them."""
        among = self._copies.sum() * min(self._sample / len(rows), 1)
        if len(rows) > self._sample:
            chances = self._copies[rows] / self._copies[rows].sum()
            rows = np.sort(self._random.choice(rows, self._sample, replace=False, p=chances))
        some = self._data.take(rows)
        with Task("Clustering", 20) as task:
            task.step(18)
            k = max(min(neighbors, len(rows) - 1), 1)
            graph = neighbor_graph(relative_edit(some, some), k, self._copies[rows], symmetric=True)
            task.step(1)
            labels, order = density_clusters(graph, UNRELATED)
            # A sequence keeps the turn that it was first given, and those that no sample drew come last.
            fresh = rows[order][self._turns[rows[order]] == len(self._data)]
            self._turns[fresh] = (self._turns < len(self._data)).sum() + np.arange(len(fresh))
            task.step(1)
            self.work["compared"] += len(rows) * (len(rows) - 1) // 2
            self.work["density_clusters"] += int(labels.max()) + 1
            return self._real(_groups(rows[order], labels[order]), among)

    def _real(self, groups: list[Integers], among: float) -> list[Alignment]:
        """The groups that have a core which chance does not explain. Each is in falling density.

        Outliers attach themselves to any peak, and may drown it, so a group that fails is cut to its densest part.
        """
        real: list[Alignment] = []
        taken = np.zeros(len(self._data), bool)
        while groups:
            clusters = self._aligned(groups)
            explained = self._chance.explains(self._likeness.cores(clusters), [one.rows for one in clusters], among)
            for cluster in compress(clusters, ~explained):
                real.append(cluster)
                taken[cluster.rows] = True
            groups = [rows[: len(rows) // _CUT] for rows in groups if len(rows) >= _CUT and not taken[rows[0]]]
        return real

    def _settle(self, clusters: list[Alignment]) -> tuple[Found, Floats]:
        """Give every sequence to the nearest pathway that it fits: twice, and until none merges or falls away."""
        clusters, again = self._merged(clusters), False
        while True:
            # Among a few sequences, a lone one is a pathway only where nothing better was found.
            clusters = [cluster for cluster in clusters if cluster.size > 1] or clusters
            guides = self._chance.guides(self._likeness.cores(clusters))
            labels, distances = guides.assign(self._baskets)
            clusters = self._merged(self._aligned(_groups(np.arange(len(labels)), labels), clusters))
            if again and len(clusters) == len(guides.patterns):
                places = np.argsort([labels[cluster.rows[0]] for cluster in clusters])
                return Found(clusters, guides, np.append(places, NO_PATHWAY)), distances
            again = True

    def _merged(self, clusters: list[Alignment]) -> list[Alignment]:
        while len(clusters := sorted(clusters, key=lambda cluster: -cluster.size)) > 1 and self._likeness.merge:
            parts = _groups(np.arange(len(clusters)), self._likeness.absorbers(clusters))
            if len(parts) == len(clusters):
                return list(compress(clusters, ~self._likeness.blends(clusters)))
            self.work["merged"] += len(clusters) - len(parts)
            joined = [np.unique(np.concatenate([clusters[at].rows for at in part])) for part in parts if len(part) > 1]
            clusters = [clusters[part[0]] for part in parts if len(part) == 1] + self._aligned(joined)
        return clusters

    def _aligned(self, groups: list[Integers], known: Sequence[Alignment] = ()) -> list[Alignment]:
        """Align each group in falling density, unless it is `known` already, and keep those that have a core."""
        by_first = {cluster.rows[0]: cluster for cluster in known}
        strength, min_count = self._likeness.strength, self._likeness.min_count

        def work(rows: Integers) -> Alignment:
            rows = rows[self._turns[rows].argsort(kind="stable")]
            old = by_first.get(rows[0])
            return old if old and np.array_equal(old.rows, rows) else align(self._baskets, rows, self._copies[rows])

        fewest = max(min_count, _FEWEST_MEMBERS * self._chance.judges)
        made = run_blocks(work, [rows for rows in groups if self._copies[rows].sum() >= fewest], "Aligning")
        return [cluster for cluster in made if len(cluster.strong(strength, min_count).items)]


def _groups(rows: Integers, labels: Integers) -> list[Integers]:
    """The rows that have each label, other than `NO_PATHWAY`."""
    order = labels.argsort(kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(labels[order], prepend=NO_PATHWAY)))[1:]
