"""Clustering by density on the nearest-neighbour graph, as in ApproxMAP (Kum, Pei, Wang and Duncan 2003).

Every sequence climbs to its nearest denser neighbour, and each peak with all that climb to it is a cluster.
"""

from typing import NamedTuple

import numpy as np

from seqmine.data.ragged import Floats, Integers
from seqmine.retrieval.neighbors import NOBODY, Graph

# The graph rounds its distances, so 2 / 0.2 and 3 / 0.3 may differ by this much.
_EQUAL = 1e-9


class Clustering(NamedTuple):
    """Each sequence's cluster, from 0, and the sequences in falling density, then by their nearest neighbour."""

    labels: Integers
    order: Integers


def usual_neighbors(distinct: int) -> int:
    """Fewer neighbours than this shatter real logs into dozens of clusters, and many more lose the rare ones."""
    return max(round(0.6 * distinct**0.5), 1)


def density_clusters(graph: Graph, unrelated: float = np.inf) -> Clustering:
    """Cluster the sequences of a graph, whose weights count their copies. Those that are `unrelated` never link."""
    with np.errstate(divide="ignore"):
        levels = _levels(graph.masses() / graph.distances(-1))
    rows = np.arange(len(levels))
    # With more than k copies, a sequence is all of its own nearest neighbours, and so a peak however sparse the rest.
    free = rows[graph.weights <= graph.keys.shape[1]]
    links = np.full(len(rows), NOBODY)
    links[free] = graph.nearest(free, lambda row, other: levels[other] > levels[row], unrelated)
    heights = levels[_peaks(links)]
    stuck = free[links[free] == NOBODY]
    links[stuck] = graph.nearest(
        stuck, lambda row, other: (levels[other] == levels[row]) & (heights[other] > heights[row]), unrelated
    )
    return Clustering(np.unique(_peaks(links), return_inverse=True)[1], np.lexsort((graph.distances(0), -levels)))


def _levels(densities: Floats) -> Integers:
    """Ranks, which equal densities share."""
    values, places = np.unique(densities, return_inverse=True)
    return np.append(0, values[1:] > values[:-1] * (1 + _EQUAL)).cumsum()[places]


def _peaks(links: Integers) -> Integers:
    """Where each chain of links ends."""
    ends = np.where(links == NOBODY, np.arange(len(links)), links)
    while ((further := ends[ends]) != ends).any():
        ends = further
    return ends
