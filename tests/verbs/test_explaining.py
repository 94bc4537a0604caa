import numpy as np
import polars as pl
import pytest
import scipy.fft

import seqmine as sm


def test_candidates_are_those_whose_coefficients_are_within_the_tolerance():
    x = np.random.default_rng(0).standard_normal((500, 40)).cumsum(axis=1)
    result = sm.search(sm.Index(x, size=3), like=0, k=5, explain=True)
    true = np.linalg.norm(x - x[0], axis=1)
    bounds = np.sqrt(np.square(scipy.fft.dct(x - x[0], norm="ortho")).cumsum(axis=1))
    tolerance = np.sort(true)[5]
    rows = [row for row in true.argsort()[1:] if bounds[row, 2] <= tolerance]
    assert result.candidates["row"].to_list() == rows
    assert result.candidates["false_positive"].to_list() == [False] * 5 + [True] * (len(rows) - 5)
    np.testing.assert_allclose(result.candidates["index_distance"], bounds[rows, 2])
    np.testing.assert_allclose(result.table["index_distance"], bounds[rows[:5], 2])
    assert (result.stats["candidates"], result.stats["false_positives"]) == (len(rows), len(rows) - 5)
    for size, count in result.false_positives.filter(transform="cosine").drop("transform").rows():
        assert count == ((bounds[:, size - 1] <= tolerance) & (true > tolerance)).sum()
    np.testing.assert_allclose(result.coefficients.drop("id", "row"), scipy.fft.dct(x, norm="ortho")[:, :3])
    assert {trace.name for trace in result.plot().data} > {"cosine", "fourier", "walsh", "haar"}


def test_fourier_prunes_walks_as_the_docs_say():
    x = np.random.default_rng(0).standard_normal((40_000, 256), np.float32).cumsum(axis=1)
    counts = sm.search(x, like=range(3), normalize="zscore", explain=True).false_positives.filter(transform="fourier")
    share = dict(counts.select("size", pl.col("false_positives") / 120_000).rows())
    assert share[4] > 5 * share[16] > 10 * share[32]
    assert share[32] < 0.005


def test_find_is_explained_by_its_windows():
    result = sm.find("sample:stocks", like="FB", start=10, length=20, k=3, normalize="zscore", explain=True)
    assert (result.table["index_distance"] <= result.table["distance"]).all()
    assert result.coefficients["start"].equals(result.table["start"])
    assert result.candidates.filter(pl.col("id") == "FB", (pl.col("start") - 10).abs() < 10).is_empty()


def test_sequences_with_gaps_have_no_index_distance():
    result = sm.search([[1, 2, 3, 4, None], [0, 0, 0, 0, 0]], [1, 2, 3, 4, 5], explain=True)
    assert result.table["index_distance"].is_null().to_list() == [True, False]
    assert result.coefficients["c0"].to_list() == [None, 0]


def test_only_an_indexable_measure_is_explained():
    with pytest.raises(sm.InputError, match="no index serves manhattan"):
        sm.search([[1]], [1], measure="manhattan", explain=True)
