from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

import seqmine as sm
from seqmine.data.times import Times

ROOT_3 = np.sqrt(3)


def profile(series, query, **options):
    """The distance at every window. `find` would leave out those that overlap a better one."""
    windows = np.lib.stride_tricks.sliding_window_view(series, len(query))
    return sm.search(windows, query, within=np.inf, **options).table.sort("row")["distance"].to_numpy()


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-8, 0), (1, 1e9)])
def test_zscore_along_a_series(scale, offset):
    series, query = np.array([0, 0, 1, 3, 2, 5, 4]) * scale + offset, np.array([1, 3, 2]) * scale + offset
    expected = np.array([2.44949, 2.00899, 0, 2.82205, 0.32881])
    np.testing.assert_allclose(profile(series, query, normalize="zscore"), expected, atol=1e-5)
    for source in (series, sm.Index(series, window=3, normalize="zscore")):
        table = sm.find(source, query, normalize="zscore").table
        assert table["start"].to_list() == [2, 4, 0]
        np.testing.assert_allclose(table["distance"], expected[[2, 4, 0]], atol=1e-5)


def test_a_flat_query_along_a_series():
    series = [0.1, 0.1, 0.1, 1, 2]
    np.testing.assert_allclose(profile(series, [5, 5, 5], normalize="zscore"), [0, ROOT_3, ROOT_3])
    np.testing.assert_allclose(sm.find(series, [5, 5, 5], normalize="zscore").table["distance"], [0, ROOT_3])


def test_within_is_inclusive():
    for source in ([[3, 4]], sm.Index([[3, 4]])):
        assert sm.search(source, [0, 0], within=5).table["distance"].to_list() == [5]
        assert len(sm.search(source, [0, 0], within=np.nextafter(5, 0))) == 0


def test_shares_like_microsoft(real_data):
    data = sm.read(real_data / "numeric/sp500_close_wide_2012_2017.csv")
    for source in (data, sm.Index(data, normalize="zscore")):
        result = sm.search(source, like="MSFT", normalize="zscore")
        assert result.table["id"][:3].to_list() == ["ADBE", "RTN", "FB"]
        np.testing.assert_allclose(result.table["distance"][:3], [7.612549, 7.940010, 8.701926], atol=1e-6)
        assert (len(result), result.stats["not_comparable"]) == (10, 37)


def test_heartbeats_like_a_chosen_one(real_data):
    data = sm.read(real_data / "numeric/mitdb_100.csv.gz", columns="MLII")
    starts = sm.find(data, start=250, length=280, normalize="zscore", within=12).table["start"].sort().to_numpy()
    # The record has 2,273 beats at about 75 a minute, sampled at 360 Hz. The query's own peak is 120 points in.
    assert 2200 < len(starts) < 2273
    assert np.median(np.diff(starts)) == pytest.approx(287, abs=5)
    assert all(abs(data[0][start + 90 : start + 150].argmax() - 30) <= 3 for start in starts)


def test_within_a_share_of_the_energy():
    data = [[3, 5], [3, 5.01], [4, 5]]
    assert sm.search(data, [3, 4], within="4%").table["row"].to_list() == [0]
    assert sm.search(data, [3, 4], within="15 %", measure="manhattan").table["row"].to_list() == [0, 1]
    assert sm.search(data, [[3, 4], [0, 50]], within="1%").table.is_empty()
    # Z-scores have an energy of 1 a point, whatever the query.
    walks = sm.sample("walks")
    by_share, by_distance = (sm.search(walks, like=0, normalize="zscore", within=w) for w in ("25%", 32**0.5))
    assert len(by_share) > 10
    assert by_share.table.equals(by_distance.table)


def test_like_leaves_out_itself_but_not_its_copies():
    table = sm.search({"a": [1, 2], "b": [1, 2], "7": [9, 9]}, like=["a", 7], k=1).table
    assert table.select("query", "id").rows() == [("a", "b"), ("7", "a")]
    assert len(sm.search([[1, 2]], like=0)) == 0


def test_queries_in_every_form(tmp_path):
    (tmp_path / "q.csv").write_text("1\n2\n4\n")
    for query in ([1, 2, 4], (1, 2, 4), np.array([[1, 2, 4]]), "1, 2 4", tmp_path / "q.csv", {"q": [1, 2, 4]}):
        assert sm.search([[0, 0, 0], [1, 2, 3]], query, k=1).table.select("row", "distance").row(0) == (1, 1)


def test_channels_are_matched_by_name():
    data = sm.sample("motion")
    one = data.take([4])
    turned = replace(one, values=np.ascontiguousarray(one.values[:, ::-1]), channels=("z", "y", "x"))
    for query in (data[4], data[4].tolist(), turned):
        assert sm.search(data, query, k=1).table.select("row", "distance").row(0) == (4, 0)


@pytest.mark.parametrize(
    "cut",
    [
        {"start": 39, "end": 51},
        {"start": "39", "length": "12"},
        {"start": "2018-10-01", "end": "2018-12-24"},
        {"start": "25 Sep 2018", "end": "2018-12-17 00:00:01"},
        {"start": date(2018, 10, 1), "length": "12w"},
        {"start": np.datetime64("2018-10-01"), "length": timedelta(days=80)},
        {"end": datetime(2018, 12, 24), "length": "84d"},
    ],
)
def test_dates_in_and_out(cut):
    stocks = sm.sample("stocks")
    result = sm.find(stocks, like="AAPL", normalize="zscore", **cut)
    assert '"AAPL" 39 to 51' in result.summary
    for match in result.table.iter_rows(named=True):
        assert match["start_time"] == date(2018, 1, 1) + timedelta(weeks=match["start"])
        assert match["last_time"] == match["start_time"] + timedelta(weeks=11)
        assert match["id"] != "AAPL" or abs(match["start"] - 39) >= 6


def test_times_with_a_zone_and_plain_numbers_as_times():
    hours = np.datetime64("2024-06-01T00", "us") + np.arange(48) * np.timedelta64(1, "h")
    data = replace(sm.read(np.arange(48) % 24), times=Times(hours, zone="Europe/Paris"))
    for start in ("2024-06-01 05:00", "2024-06-01T03:00Z"):
        found = sm.find(data, start=start, length="4h", k=1).table.row(0, named=True)
        assert (found["start"], found["start_time"]) == (27, datetime(2024, 6, 2, 3, tzinfo=UTC))
    assert '"Rwanda" 6 to 10' in sm.find("sample:gapminder", like="Rwanda", start="@1982", end="@2000").summary


def test_find_says_which_sequences_were_too_short():
    result = sm.find([[1, 2, 3, 4], [1], [2, 3]], [2, 3, 4])
    assert result.stats["too_short"] == 2
    assert "2 sequences shorter" in result.summary


def test_settings_run_it_again():
    index = sm.Index("sample:stocks", window=9, normalize="zscore")
    for verb, result in (
        (sm.find, sm.find(index, like="FB", start=4)),
        (sm.search, sm.search(index, index.data[0] + 1, k=2)),
    ):
        assert verb(index.data, **result.settings).table.equals(result.table)


def test_the_figure_overlays_the_matches_on_the_query():
    data = sm.sample("stocks")
    result = sm.search(data, like="MSFT", k=2, measure=sm.Affine(scale=(0, None)))
    *matches, query = result.plot().data
    np.testing.assert_array_equal(query.y, data["MSFT"])
    np.testing.assert_array_equal(query.x, data.times.values)
    gaps = sorted(np.linalg.norm(match.y - query.y) for match in matches)
    np.testing.assert_allclose(gaps, result.table["distance"])


def test_a_long_series_is_drawn_thinned_with_its_spike():
    series = np.sin(np.arange(1_000_000) / 9)
    series[777_777] = 50
    backdrop = sm.find(series, start=0, length=60).plot().data[0]
    assert len(backdrop.y) <= 8000
    assert backdrop.x[backdrop.y.argmax()] == 777_777


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sm.search({"a": [1, 2], "b": [1]}, [1, 2]), '"a" has 2 points and "b" has 1.*use find'),
        (lambda: sm.search([[1, 2]], [1]), "the query has 1 point and the data has 2"),
        (lambda: sm.find([1, 2], [1, 2, 3]), "The query has 3 points, but the longest sequence in the data has 2"),
        (lambda: sm.search([[1, 2]], []), "the query.* is empty"),
        (lambda: sm.search([[1, 2]], [1, np.inf]), "the query, .*position 1: inf"),
        (lambda: sm.search([[1, 2]], [1, "x"]), 'the query, .*position 1: "x"'),
        (lambda: sm.search([[1, 2]], "1 x"), "not a list of numbers"),
        (lambda: sm.search([[1, 2]], __file__), "names a file"),
        (lambda: sm.search([[1, 2]], Path("absent.csv")), "absent.csv cannot be read"),
        (lambda: sm.search([[1, 2]]), "Say what to look for"),
        (lambda: sm.search([[1, 2]], like=[]), "like= is empty"),
        (lambda: sm.search([[1, 2]], [1, 2], like=0), "Leave one of them out"),
        (lambda: sm.search("sample:stocks", like="MSFX"), 'Did you mean "MSFT"'),
        (lambda: sm.search("sample:motion", np.ones((1, 100, 2))), "has 2 channels, but sample:motion has 3"),
        (lambda: sm.search("sample:motion", like=0, measure="affine"), "affine fits one channel"),
        (
            lambda: sm.search("sample:dna", like="a1", measure="euclidean"),
            "compares numbers, but sample:dna holds symbols",
        ),
        (lambda: sm.search([[1]], [1], measure="euclid"), 'Did you mean "euclidean"'),
        (lambda: sm.search([[1]], [1], measure=sm.Euclidean), "takes a name, an object"),
        (lambda: sm.search([[1]], [1], normalize="z-score"), 'Did you mean "zscore"'),
        (lambda: sm.search([[1]], [1], k=0), "k= takes a whole number of at least 1"),
        (lambda: sm.search([[1]], [1], k=2.5), "k= takes a whole number"),
        (lambda: sm.search([[1]], [1], threads=True), "threads= takes a whole number"),
        (lambda: sm.search([[1]], [1], min_overlap=80), "from 0 to 1"),
        (lambda: sm.search([[1]], [1], within=-1), "within= takes a distance"),
        (lambda: sm.search([[1]], [1], within=np.nan), "within= takes a distance"),
        (lambda: sm.search([[1]], [1], within="near"), "within= takes a distance"),
        (lambda: sm.pairs([[1]], within="5%"), "within= takes a number"),
        (lambda: sm.find([1, 2, 3], like=0), "The query is all of the data"),
        (lambda: sm.find([1, 2, 3], start=2, end=9), "runs outside the sequence. Its positions run from 0 to 2"),
        (lambda: sm.find([1, 2, 3], start=2, end=1), "is empty"),
        (lambda: sm.find([1, 2, 3], start=0, end=1, length=1), "not both"),
        (lambda: sm.find([1, 2, 3], start="2020-01-01"), "has no times"),
        (lambda: sm.find([1, 2, 3], start=0, length="1d"), "has no dates"),
        (lambda: sm.find("sample:stocks", like="FB", start="2031-01-01"), "times from 2018-01-01 to 2019-12-30"),
        (lambda: sm.find("sample:stocks", like="FB", start="03/04/2018"), "date_format"),
        (lambda: sm.find("sample:stocks", like="FB", start="2018-03-04T00:00Z"), "has a time zone"),
        (lambda: sm.find("sample:gapminder", like="Peru", start=1982), '"@1952"'),
        (lambda: sm.Index([[1, 2], [1]]), "Pass window="),
        (lambda: sm.Index([1, 2], window=3), "The window has 3 points"),
        (lambda: sm.Index([1, 2], transform="wavelet"), "Choose from"),
        (lambda: sm.distance([1], ["in", "out"]), "holds symbols, but the first sequence holds numbers"),
        (lambda: sm.distance(sm.sample("stocks"), [1]), "Use distances"),
    ],
)
def test_mistakes_get_a_clear_error(call, message):
    with pytest.raises(sm.InputError, match=message):
        call()


def test_matches_in_a_text_are_drawn_under_the_query():
    measure = sm.Scoring("local", both_strands=True)
    figure = sm.find(["CCAAGGTCATGCC", "TTCATGACC"], "AAGGTCATG", measure=measure, k=2).plot()
    assert ["".join(cell or "." for cell in row) for row in figure.data[0].text] == [
        "AAGGTCATG",
        "AAGGTCATG",
        "..GGTCATG",
    ]
