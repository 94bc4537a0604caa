"""However a query is written, it is read as the user meant it."""

import numpy as np
import pandas as pd
import pytest

import seqmine as sm

X = np.random.default_rng(0).standard_normal((5, 20))


def test_a_single_row_or_column_is_one_series():
    assert sm.distance(X[:1], X[1:2], normalize="zscore") == sm.distance(X[0], X[1], normalize="zscore") > 0
    assert sm.find(X[0], X[0, 3:9, None], k=1).table.select("start", "end").rows() == [(3, 9)]
    assert len(sm.search(X[:, :1], X[:2, :1], k=1)) == 2


@pytest.mark.parametrize("typed", ["1,,3,4,5", "[1, NA, 3, 4, 5]", "1 nan 3 4 5", "1; ?; 3; 4; 5"])
def test_typed_numbers_keep_their_gaps(typed):
    assert sm.distance(typed, "1 2 3 4 6", measure="manhattan") == 1.25


@pytest.mark.parametrize(
    "query", ["log in -> pay", "log in, pay", ["log in", "pay"], [["log in", "pay"]], {"q": ["log in", "pay"]}]
)
def test_words(query):
    assert sm.search([["pay"], ["log in", "pay"]], query, k=1).table.select("row", "distance").rows() == [(1, 0)]


def test_letters_one_or_many():
    assert [len(sm.search(["ab", "b"], query, k=1)) for query in ("ab", ["a", "b"], ["ab"], ["ab", "ba"], [])] == [
        1,
        1,
        1,
        2,
        1,
    ]
    assert sm.distance("a + b -> c", "a -> c") == pytest.approx(1 / 3)


def test_separators_case_and_slips(tmp_path):
    states = sm.read([[1, 2, 3], [1, 3]], kind="symbols")
    assert [sm.search(states, query, k=1).table["distance"][0] for query in ("123", "1,2,3", "1, 2, 3", "1 2 3")] == [
        0
    ] * 4
    assert 'The data has no "4".' in sm.search(states, "1 2 4").summary
    (file := tmp_path / "l.fa").write_text(">a\nacgt\n")
    assert sm.distance(list("acgt"), file) == sm.distance(file, list("acgt")) == sm.distance(file, ">q\nAC\nGT") == 0
    assert sm.distance(["A", "B"], ["AB", "B"]) == 1


def test_a_query_file_is_read_as_the_data_was(tmp_path):
    (tmp_path / "d.csv").write_text("a,b\n1,7\n2,8\n3,9\n")
    (tmp_path / "q.csv").write_text("B,A\n8,2\n9,3\n")
    (tmp_path / "other.csv").write_text("b,c\n8,2\n9,3\n")
    channels = sm.read(tmp_path / "d.csv", layout="channels")
    sm.Index(channels, window=2).save(tmp_path / "d.index")
    for data in (sm.read(tmp_path / "d.csv", columns="b"), channels, tmp_path / "d.index"):
        assert sm.find(data, tmp_path / "q.csv", k=1).table.select("start", "distance").rows() == [(1, 0)]
    with pytest.raises(sm.InputError, match='has the channels "b", "c"'):
        sm.find(channels, tmp_path / "other.csv")


@pytest.mark.parametrize("zone", [None, "+10:00", "Australia/Brisbane"])
def test_a_pandas_series_keeps_its_name_and_its_clock(zone):
    series = pd.Series(np.arange(100.0), pd.date_range("2024-03-30", periods=100, freq="h", tz=zone), name="load")
    assert '"load" 24 to 48' in sm.find(series[::-1], start="2024-03-31", length="1d").summary


@pytest.mark.parametrize(
    "call",
    [
        lambda: sm.find("sample:stocks", like="FB", start=pd.NaT),
        lambda: sm.read("~no-such-user/x.csv"),
        lambda: sm.search(X, np.array(5.0)),
        lambda: sm.search(X, like=[[0], [1, 2]]),
        lambda: sm.search(X, like=0, within=10**400),
        lambda: sm.load(sm.Index(X)),
    ],
)
def test_odd_arguments_get_an_input_error(call):
    with pytest.raises(sm.InputError):
        call()
