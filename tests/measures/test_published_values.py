"""Values from the literature, and agreement with other tools on public data."""

import numpy as np
import pytest
from Bio import Align
from Bio.Align import substitution_matrices
from dtaidistance import dtw, dtw_ndim
from rapidfuzz import distance as fuzz
from rapidfuzz.process import cdist

import seqmine as sm
from tests.oracles import elastic


def test_dtw_of_a_moved_spike():
    a, b = [0, 2, 0, 0], [0, 0, 2, 0]
    assert [sm.distance(a, b, measure=sm.DTW(radius=radius)) for radius in (0, 1)] == [np.sqrt(8), 0]


def test_dtw_on_symbols_under_three_matrices():
    abstract = [[0, 0.2, 0.5, 0.3], [0.2, 0, 0.8, 0.4], [0.5, 0.8, 0, 0.1], [0.3, 0.4, 0.1, 0]]
    found = [sm.distance("zxxyxu", "xyyzuz", measure=sm.DTW(costs=costs)) for costs in (None, "u,x,y,z", abstract)]
    assert found == pytest.approx([3, 7, 1.0])


def test_the_band_is_rounded_up_exactly():
    a, b = np.eye(100)[[50, 58]]
    assert [sm.distance(a, b, measure=sm.DTW(band=band)) > 0 for band in (0.07, "7%", 0.0701, "8%")] == [
        True,
        True,
        False,
        False,
    ]


def test_longest_common_subsequence():
    a, b = "abcdabcefghijk", "xbcaghaehijk"
    assert sm.distance(a, b, measure="lcs") == pytest.approx(1 - 2 * 8 / 26)
    assert len(sm.align(a, b, measure="lcs").table.drop_nulls()) == 8


def test_heagawghe():
    assert sm.align("HEAGAWGHE", "PAWHE", measure=sm.Scoring("global", "BLOSUM50", gap_open=8)).score == 3
    local = sm.align("HEAGAWGHE", "PAWHE", measure=sm.Scoring("local", "blosum50", gap_open=8, gap_extend=8))
    assert (local.score, local.cigar, local.identity) == (28, "2=1I2=", 0.8)
    assert local.text == "a 4 AWGHE 9\n    || ||\nb 1 AW-HE 5"


@pytest.mark.parametrize(
    ("a", "b", "score"),
    [("W" * 3000, "W" * 3000, 33000), ("acdw", "ACDW", 30), ("", "ACD", -13), ("WWWWAAAWWWW", "W" * 8, 75)],
    ids=range(4),
)
def test_blosum62(a, b, score):
    measure = sm.Scoring(matrix="BLOSUM62", gap_open=11, gap_extend=1)
    assert sm.align(a, b, measure=measure).score == score
    others = [b + "P" * extra for extra in range(32)]
    assert sm.search(others, a, measure=measure).table.select("row", "score").row(0) == (0, score)


def test_a_gap_cannot_reopen_to_dodge_a_dearer_extension():
    assert (
        sm.align("AAAATTTAAAA", "A" * 8, measure=sm.Scoring(match=5, mismatch=-4, gap_open=1, gap_extend=3)).score == 33
    )


def test_optimal_matching_on_mvad(real_data):
    careers = sm.read(real_data / "events/mvad.csv", columns="Jul.93:Jun.99")
    assert sm.distances(careers, measure=sm.Edit("rates", indel=1)).matrix.sum() == pytest.approx(
        44_121_960.91, abs=0.01
    )


@pytest.mark.parametrize(
    ("name", "band", "errors"),
    [
        ("GunPoint", "0%", (0.0867, 0.0867, 0.0933)),
        ("ItalyPowerDemand", "0%", (0.0447, 0.0447, 0.0496)),
        ("OSULeaf", "7%", (0.4793, 0.3884, 0.4091)),
        ("ECG200", "0%", (0.1200, 0.1200, 0.2300)),
        ("CBF", "11%", (0.1478, 0.0044, 0.0033)),
        ("Coffee", "0%", (0, 0, 0)),
    ],
)
def test_ucr_error_rates(real_data, name, band, errors):
    train, test = (sm.read(next(real_data.glob(f"numeric/ucr/{name}_{part}.*"))) for part in ("TRAIN", "TEST"))
    for measure, error in zip(("euclidean", sm.DTW(band=band), "dtw"), errors, strict=True):
        nearest = sm.search(train, test, k=1, measure=measure).table["row"]
        assert round((train.attributes["label"][nearest] != test.attributes["label"]).mean(), 4) == error


@pytest.mark.parametrize("radius", [None, 0, 4])
@pytest.mark.parametrize(("name", "peer"), [("PickupGestureWiimoteZ", dtw), ("JapaneseVowels", dtw_ndim)])
def test_dtw_equals_dtaidistance(real_data, name, peer, radius):
    data = sm.read(real_data / f"numeric/ucr/{name}_TRAIN.ts").take(range(50))
    window = None if radius is None else radius + 1
    expected = [[peer.distance_fast(a.copy(), b.copy(), window=window, use_pruning=False) for b in data] for a in data]
    np.testing.assert_allclose(sm.distances(data, measure=sm.DTW(radius=radius)).matrix, expected, rtol=1e-12)


@pytest.fixture(scope="module")
def proteins(real_data):
    data = sm.read(real_data / "symbols/proteome.faa").take(range(0, 2100, 30))
    return data, ["".join(protein) for protein in data]


def test_edit_lcs_and_hamming_equal_rapidfuzz(proteins):
    data, texts = proteins
    np.testing.assert_array_equal(sm.distances(data).matrix, cdist(texts, texts, scorer=fuzz.Levenshtein.distance))
    expected = cdist(texts, texts, scorer=fuzz.Indel.normalized_distance, dtype=np.float64)
    np.testing.assert_allclose(sm.distances(data, measure="lcs").matrix, expected)
    heads = [text[:70] for text in texts if len(text) >= 70]
    np.testing.assert_array_equal(
        sm.distances(heads, measure="hamming").matrix, cdist(heads, heads, scorer=fuzz.Hamming.distance)
    )


@pytest.mark.parametrize("mode", ["global", "local", "semiglobal"])
def test_scores_equal_biopython_and_paths_rescore(proteins, real_data, mode):
    (data, texts), file = proteins, real_data / "symbols/BLOSUM50"
    matrix = substitution_matrices.read(file)
    peer = Align.PairwiseAligner(
        mode=mode.removeprefix("semi"), substitution_matrix=matrix, open_gap_score=-12, extend_gap_score=-2
    )
    if mode == "semiglobal":
        peer.end_gap_score = 0
    measure, expected = (
        sm.Scoring(mode, file, gap_open=12, gap_extend=2),
        [[peer.score(a, b) for b in texts] for a in texts[:4]],
    )
    np.testing.assert_array_equal(sm.distances(texts[:4], data, measure=measure).matrix, expected)
    for b, score in list(zip(texts, expected[0], strict=True))[:10]:
        result = sm.align(texts[0], b, measure=measure)
        path = result.table.select("i", "j").rows()
        assert (
            result.score
            == score
            == -elastic.rescored(texts[0], b, path, lambda x, y: -matrix[x][y], 12, 2, mode == "semiglobal")
        )


def test_lanes_stay_filled_on_unequal_lengths(real_data):
    proteome, vowels = (
        sm.read(real_data / name) for name in ("symbols/proteome.faa", "numeric/ucr/JapaneseVowels_TEST.ts")
    )
    assert sm.search(proteome, like=proteome.id(0), measure=sm.Scoring("local")).stats["lane_fill"] > 0.8
    assert sm.distances(vowels, measure="dtw").stats["lane_fill"] > 0.8


def test_restriction_sites_in_phage_lambda(real_data):
    genome = sm.read(real_data / "symbols/dna/lambda_virus.fa")
    for measure in ("edit", "hamming"):
        assert sm.find(genome, "gaattc", within=0, measure=measure).table["start"].to_list() == [
            21225,
            26103,
            31746,
            39167,
            44971,
        ]
