"""The neighbour graph and the density clusters equal their definitions, ties included."""

import numpy as np
import pytest

import seqmine as sm
from seqmine.compute.blocks import thread_limit
from seqmine.data.spans import whole
from seqmine.learning.density import density_clusters
from seqmine.measures.kernels.relative import relative_edit
from seqmine.measures.measure import Comparison
from seqmine.retrieval import neighbors
from seqmine.retrieval.neighbors import NOBODY, neighbor_graph
from tests.oracles import pathways as oracle
from tests.pathway_cases import collection, random_sets

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize(
    "shape", [{}, {"largest": 1}, {"largest": 40, "items": 300, "longest": 3}, {"largest": 1, "longest": 70}]
)
def test_relative_distances_equal_the_definition(shape):
    sequences = random_sets(0, 35, **shape)
    queries, data = collection(sequences).take([0, 1, 2]), collection(sequences)
    grid = relative_edit(queries, data).grid(whole(queries), whole(data), np.full(3, np.inf))
    expected = np.array([[oracle.distance(a, b) for b in sequences] for a in sequences[:3]], float)
    np.testing.assert_allclose(grid, expected, rtol=0, atol=1e-11 if "items" in shape else 0)


@pytest.mark.parametrize("shape", [{}, {"largest": 1}, {"largest": 1, "longest": 2, "items": 12}])
@pytest.mark.parametrize("seed", range(3))
def test_graph_and_clusters_equal_the_definition(shape, seed, monkeypatch):
    monkeypatch.setattr(neighbors, "_STRIP", 33)
    sequences = random_sets(seed, 70, **shape)
    data, matrix = collection(sequences), [[oracle.distance(a, b) for b in sequences] for a in sequences]
    weights = np.random.default_rng(seed).choice([1, 1, 1, 1, 2, 9], 70) if seed else np.ones(70, np.int64)
    for k in (1, 3, 8, 9, 17, 69):
        graph, near = (
            neighbor_graph(relative_edit(data, data), k, weights, symmetric=True),
            oracle.neighborhoods(matrix, k),
        )
        for rank in (0, -1):
            np.testing.assert_allclose(graph.distances(rank), [float(pairs[rank][0]) for pairs in near])
        assert (graph.masses() - weights).tolist() == [sum(weights[j] for _, j in pairs) for pairs in near]
        for unrelated in (1, np.inf):
            peaks, order = oracle.density_clusters(matrix, weights.tolist(), k, unrelated)
            found = density_clusters(graph, unrelated)
            assert found.labels.tolist() == np.unique(peaks, return_inverse=True)[1].tolist()
            assert found.order.tolist() == order


def test_the_graph_is_the_same_on_any_number_of_threads():
    data, graphs = sm.Baskets(items=8, length=3, pattern_length=2).generate(2000), []
    for threads in (1, 5):
        token = thread_limit.set(threads)
        graphs.append(neighbor_graph(relative_edit(data, data), 10, np.ones(2000, np.int64), symmetric=True))
        thread_limit.reset(token)
    assert graphs[0].tied.any()
    assert (graphs[0].keys == graphs[1].keys).all()
    assert (graphs[0].tied == graphs[1].tied).all()


def test_any_measure_serves_even_one_sided_or_with_pairs_that_cannot_be_compared(monkeypatch):
    class Uphill(sm.Measure):
        def compare(self, a, b):
            return np.nan if 99 in (a[0], b[0]) else max(b[0] - a[0], 3 * (a[0] - b[0]))

    monkeypatch.setattr(neighbors, "_STRIP", 2)
    data = sm.read([[0], [2], [6], [99], [7]])
    comparer = Uphill().comparer(Comparison(data, data, (data,), "none", 0))
    graph = neighbor_graph(comparer, 1, np.ones(5, np.int64), symmetric=False)
    assert graph.distances(0).tolist() == [2, 4, 1, np.inf, 3]
    assert graph.nearest(np.arange(5), np.not_equal).tolist() == [1, 2, 4, NOBODY, 2]
    assert density_clusters(graph).labels.tolist() == [0, 1, 1, 2, 1]
