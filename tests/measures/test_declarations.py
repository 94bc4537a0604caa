"""The options of the measures, and measures that users write."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from Bio.Align import substitution_matrices

import seqmine as sm

COSTS = {"a": {"a": 0, "b": 0.5}, "b": {"a": 0.25, "b": 0}}


def test_a_matrix_in_every_form(tmp_path):
    files = {
        "ncbi": "# note\n   a  b\na  0  .5\nb .25  0\n",
        "csv": "Costs\n,b,a\nb,0,0.25\na,0.5,0\n\n",
        "de": "x;a;b\r\na;0;0,5\r\nb;0,25;0",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, newline="")
    frames = [
        pd.DataFrame(COSTS).T,
        pd.DataFrame(COSTS).T.reset_index(),
        pd.DataFrame(COSTS).T.reset_index(drop=True),
        pl.DataFrame({"from": ["b", "a"], "a": [0.25, 0], "b": [0.0, 0.5]}),
    ]
    for given in (
        COSTS,
        {("a", "b"): 0.5, ("b", "a"): 0.25},
        [[0, 0.5], [0.25, 0]],
        *frames,
        *tmp_path.iterdir(),
        str(tmp_path / "de"),
    ):
        assert sm.distances(["b", "a"], measure=sm.Edit(given)).matrix.tolist() == [[0, 0.25], [0.5, 0]]
    assert sm.distance("b", "a", measure=sm.Edit({("a", "b"): 0.5})) == 0.5


def test_rates_come_from_the_data_and_never_cross_sequences():
    # After a: a once and b twice. After b: b once. The last b of one sequence is not followed by the next one's a.
    data = ["aab", "abb", "a", "", "b"]
    assert sm.distances(data, measure=sm.Edit("rates", indel=5)).matrix[2, 4] == pytest.approx(2 - 2 / 3)
    assert sm.search(data, "c", measure=sm.Edit("rates", indel=5), k=1).table["distance"][0] == 2


@pytest.mark.parametrize(
    ("a", "scheme"),
    [
        ("GATTACA", "+2 and -3, gaps 5 and 2"),
        ("MKVHSW", "BLOSUM62, gaps 11 and 1"),
        ("heagawghe", "BLOSUM62, gaps 11 and 1"),
        ("CCTAYGGGRBGCASCAG", "+2 and -3, gaps 5 and 2"),
        ("4 o'clock", "+1 and -1, gaps 1 and 1"),
    ],
)
def test_default_scores_follow_the_data_and_are_reported(a, scheme):
    result = sm.align(a, a, measure="scoring")
    assert f"global, {scheme}" in result.summary
    assert sm.align(a, **result.settings).score == result.score


def test_case_and_unknown_letters():
    assert sm.align("acgt", "ACGT", measure="scoring").cigar == "4="
    assert sm.distance("acgt", "ACGT") == 4
    result = sm.search(["AJWO"], "AXWX", measure=sm.Scoring(matrix="BLOSUM62"))
    assert (result.table["score"][0], result.stats["unknown_letters"]) == (4 - 1 + 11 - 1, 2)
    assert "2 letters not in the matrix" in result.summary
    assert sm.distance("ACGU", "ACGT", measure=sm.Scoring(matrix="NUC.4.4")) == 20


def test_u_is_t_among_bases():
    for measure in (sm.Scoring(), sm.Scoring(matrix="NUC.4.4")):
        assert sm.align("ACGUUU", "acgttt", measure=measure).cigar == "6="
    assert sm.distance("ACGUUU", "ACGTTT", measure="scoring") == 12


def test_matrices_keep_their_labels_and_numbers_their_order():
    assert sm.distance("ACGT", "GCGT", measure=sm.Scoring(matrix=substitution_matrices.load("TRANS"))) == 19
    states, steps = (
        sm.read([[n] for n in range(1, 13)], kind="symbols"),
        np.abs(np.subtract.outer(range(12), range(12))),
    )
    assert sm.distances(states, measure=sm.Edit(steps, indel=99)).matrix.tolist() == steps.tolist()


def test_dtw_honours_min_overlap_when_it_is_given():
    data = {"whole": [5.3, 4.8] * 3, "sparse": [None] * 5 + [5]}
    assert len(sm.search(data, [5, 5.1] * 3, measure="dtw")) == 2
    assert sm.search(data, [5, 5.1] * 3, measure="dtw", min_overlap=0.5).table["id"].to_list() == ["whole"]


def test_a_measure_may_consume_its_arguments():
    assert sm.distances(["ab", "cb", "bc"], measure=lambda a, b: a.pop() != b.pop()).matrix[0].tolist() == [0, 0, 1]


def test_both_strands():
    measure, text = sm.Scoring("local", both_strands=True), "CCCCCAAGGTCATGCCCCCCCCATGACCTTCC"
    found = sm.find([text], "AAGGTCATG", measure=measure, min_score=18).table
    assert found.select("start", "end", "score", "strand").rows() == [(5, 14, 18, "+"), (21, 30, 18, "-")]
    ranked = sm.search([text[:16], text[16:]], "AAGGTCATG", measure=measure).table
    assert ranked.select("score", "strand").rows() == [(18, "+"), (18, "-")]
    result = sm.align("AAGGTCATG", text[16:], measure=measure)
    assert (result.strand, result.cigar, result.table["i"].to_list()) == ("-", "9=", list(range(8, -1, -1)))
    assert result.text.splitlines()[0] == "a  9 CATGACCTT 0"
    assert sm.distance("AAC", "GUU", measure=sm.Scoring(both_strands=True)) == 6


def test_empty_sequences_of_symbols_are_valid():
    expected = {"edit": [[0, 2], [2, 0]], "lcs": [[0, 1], [1, 0]], "dtw": [[0, np.inf], [np.inf, 0]]}
    assert {name: sm.distances(["", "ab"], measure=name).matrix.tolist() for name in expected} == expected
    assert sm.distance("", "", measure="hamming") == 0
    assert (sm.align("", "ab").cigar, sm.align([], ["in", "out"]).distance) == ("2D", 2)


def test_dtw_passes_over_gaps_and_reports_the_original_positions():
    result = sm.align([1, None, None, 2, 3], [1, 2, None, 3])
    assert (result.distance, result.table.select("i", "j").rows()) == (0, [(0, 0), (3, 1), (4, 3)])
    assert sm.search([[None], [1]], [1, 1], measure="dtw").stats["not_comparable"] == 1


class Ends(sm.Measure):
    """Compares only the first and last elements."""

    symmetric = True

    def __init__(self):
        self.calls = 0

    def compare(self, a, b):
        self.calls += 1
        return abs(len(a) - len(b)) + sum(np.any(a[at] != b[at]) for at in (0, -1))

    def bound(self, a, b):
        return abs(len(a) - len(b))

    def align(self, a, b):
        return [(0, 0), (len(a) - 1, len(b) - 1)]


@pytest.mark.parametrize("form", [lambda s: [ord(c) for c in s], list, lambda s: [[c, "x"] for c in s]])
def test_a_users_measure_serves_every_verb(form):
    data, measure = sm.read([form(word) for word in ("abc", "axc", "abd", "zzabczz")]), Ends()
    assert sm.distances(data, measure=measure).matrix[0].tolist() == [0, 0, 1, 6]
    assert sm.distance(data.take([0]), data.take([2]), measure=measure) == 1
    assert sm.pairs(data, within=0, measure=measure).table.select("id_a", "id_b").rows() == [("0", "1")]
    assert sm.find(data, like=0, within=0, measure=measure).table.select("row", "start").rows() == [(1, 0), (3, 2)]
    assert sm.align(data.take([0]), data.take([3]), measure=measure).table.select("i", "j").rows() == [(0, 0), (2, 6)]
    measure.calls = 0
    assert sm.search(data, like=0, within=1, measure=measure).table["row"].to_list() == [1, 2]
    assert measure.calls == 3


def test_a_bare_function_and_a_users_score():
    class Shared(sm.Measure):
        is_score = True

        def compare(self, a, b):
            return len(set(a) & set(b))

    assert sm.search(["ab", "abc", "x"], "abc", measure=Shared(), min_score=1).table.select("row", "score").rows() == [
        (1, 3),
        (0, 2),
    ]
    assert len(sm.pairs([[1, 3], [0, 9]], measure=lambda a, b: a.max() - b.min())) == 2
    assert sm.distance([1, 3], [0, 9], measure=lambda a, b: a[1] + b[1], normalize="zscore") == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sm.DTW(band=10), "For a number of positions, use radius="),
        (lambda: sm.DTW(band="wide"), "band= takes a share"),
        (lambda: sm.DTW(radius=1, band=0.1), "not both"),
        (lambda: sm.DTW(radius=-1), "of at least 0"),
        (lambda: sm.DTW(costs="a,b,a"), "lists a symbol twice"),
        (lambda: sm.DTW(costs="absent.csv"), "absent.csv cannot be read"),
        (lambda: sm.DTW(costs=[[0, -1], [1, 0]]), "below zero"),
        (lambda: sm.DTW(costs=[[0, 1]]), "not a square matrix"),
        (lambda: sm.Edit(indel=0), "above 0"),
        (lambda: sm.Edit(-1), "a cost of 0 or more"),
        (lambda: sm.Edit({("a", "b"): 1, ("a", "c"): 1}), 'nothing for the pair "b", "c"'),
        (lambda: sm.Scoring("glocal"), "Did you mean"),
        (lambda: sm.Scoring(matrix="BLOSUM26"), '"BLOSUM62"'),
        (lambda: sm.Scoring(gap_open=-11), "gap_open= takes a number of at least 0"),
        (lambda: sm.Scoring(mismatch=4), "of at most 0"),
        (lambda: sm.Scoring(matrix="PAM30", match=1), "but not both"),
        (lambda: sm.distance("ab", "ac", measure=sm.Edit(COSTS)), 'nothing for "c"'),
        (lambda: sm.distance("ab", "ac", measure=sm.Edit([[0, 1], [1, 0]])), "there are 3 symbols"),
        (lambda: sm.distance(["in"], ["out"], measure=sm.Scoring(matrix="PAM30")), 'nothing for "in"'),
        (lambda: sm.distance("PEPTIDE", "A", measure=sm.Scoring(both_strands=True)), "cannot be a base"),
        (lambda: sm.distance([1], [2], measure=sm.DTW(costs="a,b")), "costs= does not apply to numbers"),
        (lambda: sm.distance([1], [2], measure="edit"), "Measures for numbers: euclidean, manhattan, affine, dtw"),
        (lambda: sm.distance("a", "b", normalize="zscore"), "applies to numbers"),
        (lambda: sm.distance("a", "bc", measure="hamming"), 'Use measure="edit"'),
        (lambda: sm.search(["a"], "a", measure="scoring", within=1), "use min_score="),
        (lambda: sm.search(["a"], "a", min_score=1), "use within="),
        (lambda: sm.search(["a"], "a", within="5%"), "Energy has no meaning"),
        (lambda: sm.find(["a"], ""), 'the query: "0" is empty'),
        (lambda: sm.align("", "a", measure="dtw"), "no alignment"),
        (lambda: sm.align("a"), "needs two sequences"),
        (lambda: sm.align("a", "b", measure=lambda a, b: 0), "Give it a method align"),
        (lambda: sm.distance("a", "b", measure=lambda a, b: None), "must give one number"),
        (lambda: sm.distance("a", "b", measure=sm.Measure()), "needs a method compare"),
    ],
)
def test_mistakes_get_a_clear_error(call, message):
    with pytest.raises(sm.InputError, match=message):
        call()
