"""Every path to the best windows gives the very same bits as choosing greedily from all their distances."""

from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import seqmine as sm
from seqmine.measures.kernels import euclidean
from seqmine.retrieval import subsequences
from seqmine.transforms.bases import Transform
from tests.awkward import normalizations, numbers, randoms
from tests.oracles import selection

pytestmark = pytest.mark.kernels
lengths = st.sampled_from([1, 2, 3, 4, 15, 16, 17, 63, 64, 70, 257])


def assert_find_is_exact(random, length, width, make_source, longest=1500, **options):
    sizes = [length + int(random.integers(longest)), *random.integers(1, 3 * length + 1, random.integers(3))]
    values = numbers(random, 1, sum(sizes), width, gaps=random.random() < 0.1)[0]
    values[random.integers(len(values), size=random.choice([0, 0, 2]))] = np.nan
    series = np.split(values, np.cumsum(sizes)[:-1])
    start = int(random.integers(sizes[0] - length + 1))
    query, own = (
        series[0][start : start + length],
        (0, start) if len(values) > length and random.random() < 0.5 else None,
    )
    if own is None:
        query = query[:: random.choice([1, -1])]

    def profile(x):
        windows = sliding_window_view(x, length, axis=0).transpose(0, 2, 1)
        return sm.distances(query[None], windows, **options).matrix[0]

    profiles = [profile(x) if len(x) >= length else [] for x in series]
    finite = np.sort([d for d in np.concatenate(profiles) if not np.isnan(d)] or [1.0])
    within, k = float(finite[int(random.random() ** 4 * len(finite))]), int(random.choice([1, 4, 30]))
    goal = [{"k": k}, {"k": k}, {"within": within}, {"k": k, "within": within}][random.integers(4)]
    asked = {"like": 0, "start": start, "length": length} if own else {"query": sm.read(query[None])}
    result = sm.find(make_source(series), **asked, **goal, **options)
    assert result.table.select("row", "start", "distance").rows() == selection.greedy(profiles, length, own=own, **goal)
    assert (result.table["end"] - result.table["start"] == length).all()
    if own is None:
        assert result.stats["not_comparable"] == np.isnan(np.concatenate(profiles)).sum()
    return result


@settings(max_examples=500)
@given(randoms, lengths, st.integers(1, 2), normalizations, st.sampled_from([50, 8192]))
def test_scan(random, length, width, how, first_block):
    measure = random.choice(["euclidean", "euclidean", "manhattan"] + ["affine"] * (width == 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subsequences, "_FIRST_BLOCK", first_block)
        assert_find_is_exact(random, length, width, sm.read, normalize=how, measure=str(measure))


@settings(max_examples=200)
@given(randoms, lengths, st.integers(1, 2), normalizations)
def test_scan_by_fft(random, length, width, how):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(euclidean, "_FFT_STEPS", 0)
        patch.setattr(euclidean, "_LONG_RUN", 1)
        assert_find_is_exact(random, length, width, sm.read, normalize=how)


@settings(max_examples=300)
@given(randoms, lengths, st.integers(1, 2), normalizations, st.sampled_from(get_args(Transform)), st.integers(1, 33))
def test_index(random, length, width, how, transform, size):
    def indexed(series):
        return sm.Index(series, window=length, transform=transform, size=size, normalize=how)

    assert_find_is_exact(random, length, width, indexed, longest=3000, normalize=how)


def test_a_window_index_is_used_and_prunes():
    walk = np.random.default_rng(0).standard_normal(200_000).cumsum()
    result = sm.find(sm.Index(walk, window=100, normalize="zscore"), start=5000)
    assert result.stats["method"] == "index"
    assert result.stats["compared"] < 2000
    assert result.table.equals(sm.find(walk, start=5000, end=5100, normalize="zscore").table)


def test_a_long_query_is_found_in_noise():
    noise = np.random.default_rng(0).standard_normal(300_000)
    assert sm.find(noise, noise[123_456:133_456] * 3 + 1, k=2, normalize="zscore").table["start"][0] == 123_456


def test_queries_of_different_lengths_keep_their_own_matches():
    table = sm.find([0, 1, 2, 3, 9, 9, 5], {"rise": [1, 2, 3], "top": [9, 9]}, k=1).table
    assert table.select("query", "start", "end", "distance").rows() == [("rise", 1, 4, 0), ("top", 4, 6, 0)]


def test_an_overlap_of_exactly_half_is_allowed():
    assert sm.find(np.zeros(10), np.zeros(4), within=0).table["start"].to_list() == [0, 2, 4, 6]
    assert sm.find(np.zeros(10), np.zeros(3), within=0).table["start"].to_list() == [0, 2, 4, 6]
