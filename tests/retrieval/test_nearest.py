"""Every path to the nearest sequences gives the very same bits as choosing from all the distances.

The distances themselves are held to their definition in the tests of the measures.
"""

from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seqmine as sm
from seqmine.retrieval import tree
from seqmine.transforms.bases import Transform
from tests.awkward import FRAMES, SHAPES, normalizations, numbers, randoms
from tests.oracles import lockstep, selection

pytestmark = pytest.mark.kernels
lengths = st.sampled_from([1, 2, 5, 16, 33, 70])
transforms = st.sampled_from(get_args(Transform))
sizes = st.sampled_from([1, 2, 3, 4, 5, 16, 32, 33, 128])


def draw_goal(random, matrix):
    """A limit that some distance meets exactly, to show that limits are inclusive."""
    finite = np.sort(matrix[~np.isnan(matrix)])
    within = float(finite[int(random.random() ** 4 * len(finite))]) if len(finite) else 1.0
    k = int(random.choice([1, 3, 10, 70]))
    return [{"k": k}, {"within": within}, {"k": k, "within": within}][random.integers(3)]


def assert_search_is_exact(random, x, queries, source, **options):
    matrix = sm.distances(queries, x, **options).matrix
    goal = draw_goal(random, matrix)
    result = sm.search(source, sm.read(queries), **goal, **options)
    expected = [(str(q), *match) for q, row in enumerate(matrix) for match in selection.nearest(row, **goal)]
    assert result.table.select("query", "row", "distance").rows() == expected
    assert result.stats["not_comparable"] == np.isnan(matrix).sum()
    return result


@settings(max_examples=200)
@given(randoms, lengths, st.integers(1, 2), normalizations, st.sampled_from([1, 7, 8, 65]))
def test_scan(random, length, width, how, queries):
    x = numbers(random, int(random.choice([1, 63, 64, 67, 300])) + queries, length, width)
    measure = random.choice(["euclidean", "euclidean", "manhattan"] + ["affine"] * (width == 1))
    assert_search_is_exact(random, x[queries:], x[:queries], x[queries:], normalize=how, measure=str(measure))


@settings(max_examples=400)
@given(randoms, lengths, st.integers(1, 2), normalizations, transforms, sizes)
def test_index(random, length, width, how, transform, size):
    x = numbers(random, int(random.choice([4, 64, 65, 300, 2049])), length, width)
    index = sm.Index(x, transform=transform, size=size, normalize=how)
    queries = x[:3] + (x[1:4] - x[:3]) * random.choice([0, 1e-6, 0.3, 1e6])
    assert_search_is_exact(random, x, queries, index, normalize=how)


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("how", ["none", "shift", "zscore"])
@pytest.mark.parametrize("transform", get_args(Transform))
def test_index_equals_the_definition(transform, how, frame):
    x = numbers(np.random.default_rng(1), 100, 24, shape="walk", frame=frame, gaps=True)
    query = x[~np.isnan(x).any(axis=(1, 2))][0, ::-1, 0]
    rows, distances = zip(*selection.nearest([lockstep.distance(query, b, how=how) for b in x], k=5), strict=True)
    for size in (1, 2, 3, 4, 5, 16, 32):
        result = sm.search(sm.Index(x, transform=transform, size=size, normalize=how), query, k=5)
        assert result.stats["method"] == "index"
        np.testing.assert_allclose(result.table["distance"], distances, rtol=1e-11)
        assert len(set(distances)) < 5 or tuple(result.table["row"]) == rows


@pytest.mark.parametrize("shape", SHAPES)
def test_index_over_several_segments(shape, monkeypatch):
    monkeypatch.setattr(tree, "_SEGMENT", 17 * tree.GROUP)
    random = np.random.default_rng(2)
    x = numbers(random, 80_000, 12, shape=shape, frame="plain")
    assert_search_is_exact(random, x, x[:2] * 1.01, sm.Index(x, size=4))


def test_index_prunes_walks_and_gives_way_to_a_scan_on_noise():
    random = np.random.default_rng(3)
    noise = random.standard_normal((20_000, 128))
    walks = sm.search(sm.Index(noise.cumsum(axis=1), normalize="zscore"), like=0)
    assert walks.stats["method"] == "index"
    assert walks.stats["compared"] < 200
    for count in (1, 20):
        assert (
            assert_search_is_exact(random, noise, noise[:count] + 1, sm.Index(noise, size=2)).stats["method"] == "scan"
        )


def test_noise_gets_all_its_coefficients_and_walks_do_not():
    noise = np.random.default_rng(3).standard_normal((20_000, 128))
    index = sm.Index(noise)
    assert (index.size, sm.Index(noise.cumsum(axis=1)).size) == (128, 32)
    one, many = sm.search(index, like=0), sm.search(index, like=range(20))
    assert (one.stats["method"], many.stats["method"]) == ("index", "scan")
    assert one.table.equals(many.table.head(10))


def test_many_queries_get_an_index_unasked():
    x = np.random.default_rng(4).standard_normal((10_000, 16)).cumsum(axis=1)
    many, few = sm.search(x, like=range(2000), k=2), sm.search(x, like=range(100), k=2)
    assert (many.stats["method"], few.stats["method"]) == ("index", "scan")
    assert many.table.head(200).equals(few.table)


def test_an_index_that_does_not_fit_the_search_is_passed_over():
    x = sm.sample("walks")
    for options in ({"normalize": "shift"}, {"normalize": "zscore", "measure": "manhattan"}):
        result = sm.search(sm.Index(x, normalize="zscore"), like=5, **options)
        assert result.stats["method"] == "scan"
        assert result.table.equals(sm.search(x, like=5, **options).table)


@settings(max_examples=100)
@given(randoms, lengths, normalizations, st.booleans(), st.sampled_from(["euclidean", "manhattan", "affine"]))
def test_pairs(random, length, how, indexed, measure):
    x = numbers(random, int(random.choice([1, 2, 9, 130, 300])), length)
    matrix = sm.distances(x, measure=measure, normalize=how).matrix
    goal = draw_goal(random, matrix)
    counted = ~np.eye(len(x), dtype=bool) if measure == "affine" else np.triu(np.ones_like(matrix, bool), 1)
    result = sm.pairs(sm.Index(x, normalize=how, size=4) if indexed else x, measure=measure, normalize=how, **goal)
    expected = selection.nearest(np.where(counted, matrix, np.nan).ravel(), **goal)
    assert result.table.select("row_a", "row_b", "distance").rows() == [(*divmod(at, len(x)), d) for at, d in expected]
    assert result.stats["not_comparable"] == np.isnan(matrix[counted]).sum()


def test_threads_change_nothing():
    x = numbers(np.random.default_rng(5), 6000, 40, shape="flat", frame="plain", gaps=True)
    for call in (
        lambda threads: sm.search(x, like=range(70), threads=threads),
        lambda threads: sm.pairs(x[:1500], k=500, threads=threads),
        lambda threads: sm.find(x, x[0, :9, 0], k=50, threads=threads),
    ):
        assert call(1).table.equals(call(5).table)


def test_too_many_matches_are_refused():
    x = np.zeros((500, 4))
    for call in (sm.pairs, lambda data, **options: sm.search(data, like=range(9), **options)):
        for source in (x, sm.Index(x)):
            with pytest.raises(sm.LimitError, match="raise max_matches="):
                call(source, within=1, max_matches=1000)
    with pytest.raises(sm.LimitError, match="Use pairs"):
        sm.distances(np.zeros((2_000_000, 1)))


def test_a_large_k_is_no_obstacle_when_a_limit_leaves_few():
    x = np.arange(50.0)[:, None]
    assert sm.search(x, like=[0, 9], k=40, within=2, max_matches=9).table["row"].to_list() == [1, 2, 8, 10, 7, 11]
    assert sm.search(x, like=[0, 9], k=3, within=2, max_matches=6).table["row"].to_list() == [1, 2, 8, 10, 7]
    assert len(sm.pairs(x, k=10**9, within=1)) == 49
