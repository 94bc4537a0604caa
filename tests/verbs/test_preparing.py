from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import groupby

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqmine as sm
from seqmine.data.alphabet import Alphabet
from seqmine.data.events import from_events
from seqmine.data.times import Times
from tests.awkward import randoms


def timed(series, times, zone=None):
    return replace(sm.read(series), times=Times(np.asarray(times), zone=zone))


@pytest.fixture
def log():
    """Case x has b and a at one time, then b twice at once, and c the next day. Case y has one event."""
    times = np.array(["2024-01-01T09"] * 2 + ["2024-01-01T10"] * 2 + ["2024-01-02T09", "2024-01-09T00"], "M8[us]")
    codes, names = np.array([1, 0, 1, 1, 2, 0]), pl.Series(["x", "y"])
    return from_events(codes, np.array([0, 5, 6]), Alphabet(("a", "b", "c")), Times(times), names=names)


def test_tied_events_are_itemsets_but_lock_no_measure_out(log):
    assert (log["x"], log.untied()["x"], log.take([1, 0]).untied()["x"]) == (
        [["a", "b"], ["b"], ["c"]],
        list("babbc"),
        list("babbc"),
    )
    assert sm.distances(log).matrix[0, 1] == pytest.approx(2 + 1 / 3)
    for measure, expected in (("lcs", 2 / 3), (sm.Edit(2), 4), ("dtw", 4)):
        result = sm.search(log, like="x", measure=measure)
        assert result.table["distance"][0] == pytest.approx(expected)
        assert "in the order of the file" in result.summary
    assert sm.align(log, measure="lcs").distance == pytest.approx(2 / 3)
    assert sm.find(sm.Index(log, window=2), "bb", measure="hamming", k=1).table["start"][0] == 2
    with pytest.raises(sm.InputError, match="lcs compares symbols"):
        sm.distances(list(log), measure="lcs")


def test_select(log):
    motion = sm.select("sample:motion", [3, 1], channels=["z", "x"], start=10, end=12)
    assert (motion.ids, motion.channels, motion.attributes["label"].to_list()) == (
        ("3", "1"),
        ("z", "x"),
        ["walk", "run"],
    )
    np.testing.assert_array_equal(motion["1"], sm.sample("motion")[1][10:12, [2, 0]])
    early = sm.select(log, start="2024-01-01 10:00", end=date(2024, 1, 9))
    assert (list(early), early.source.account[-1]) == ([[["b"], ["c"]]], "kept 2 of 4 elements, and none in 1 sequence")
    assert sm.select("sample:gapminder", "Peru", start="@2000").times.values.tolist() == [2002, 2007]


@given(
    randoms,
    st.sampled_from(["mean", "median", "sum", "min", "max", "first", "last"]),
    st.sampled_from([None, "Europe/Paris"]),
)
def test_resample_equals_pandas(random, how, zone):
    every, rule = [("6h", "6h"), ("day", "D"), ("week", "W-MON"), ("month", "MS"), ("1q", "QS"), ("year", "YS")][
        random.integers(bool(zone), 6)
    ]
    times = np.datetime64("2023-10-01", "us") + np.sort(random.integers(0, 200 * 24, 60)) * np.timedelta64(1, "h")
    values = np.where(random.random(60) < 0.3, np.nan, random.standard_normal(60))
    index = pd.DatetimeIndex(times).tz_localize("UTC").tz_convert(zone) if zone else pd.DatetimeIndex(times)
    groups = pd.Series(values, index).resample(rule, label="left", closed="left")
    expected = groups.sum(min_count=1) if how == "sum" else groups.agg(how)
    found = sm.resample(timed([values, values[:1]], np.append(times, times[0]), zone), every, how=how)
    np.testing.assert_allclose(found[0], expected)
    np.testing.assert_array_equal(found.times_of(0).values, expected.index.tz_localize(None))


def test_resample_by_points_and_to_a_length():
    assert [s.tolist() for s in sm.resample([[1, 3, 5, 7, 9], [2]], 2)] == [[2, 6, 9], [2]]
    np.testing.assert_array_equal(
        list(sm.resample([[0, 4, None], [7]], points=5)), [[0, 2, 4, np.nan, np.nan], [7] * 5]
    )
    assert sm.resample("sample:stocks", "month").times.shared


def test_resampled_events_become_itemsets(log):
    for given_log in (log, log.untied(), replace(log, tied=None)):
        daily = sm.resample(given_log, "day")
        assert (daily["x"], daily.times.values.tolist()) == ([["a", "b"], ["c"]], [date(2024, 1, n) for n in (1, 2, 9)])
    assert sm.resample(["abca"], 3)[0] == [["a", "b", "c"], ["a"]]


def test_interpolate_goes_by_time_and_never_across_sequences():
    data = timed([[0, None, 10, None], [None, 1, None, None, 4]], [0, 1, 5, 6, 0, 1, 2, 3, 4])
    np.testing.assert_array_equal(sm.interpolate(data).values[:, 0], [0, 2, 10, np.nan, np.nan, 1, 2, 3, 4])
    assert sm.interpolate(data, max_gap=1).source.account[-1] == "filled 1 of 5 gaps"


def test_cut_by_the_calendar_of_the_zone():
    hours = np.datetime64("2024-03-29T23", "us") + np.arange(71) * np.timedelta64(1, "h")
    days = sm.cut(timed([np.arange(71)], hours, "Europe/Paris"), "day")
    assert dict(zip(days.ids, days.lengths, strict=True)) == {"2024-03-30": 24, "2024-03-31": 23, "2024-04-01": 24}
    assert sm.cut(days, "week").ids[1:] == ("2024-03-31 2024-03-25", "2024-04-01 2024-04-01")


def test_nasdaq_cuts_into_54_years(real_data):
    years = sm.cut(real_data / "numeric/nasdaq_composite_1971_2024.csv", "year")
    assert (years.ids, years.missing) == (tuple(map(str, range(1971, 2025))), 467)


def test_windows_say_what_is_left_over():
    windows = sm.cut({"a": "abcdefg", "b": "xy"}, 3, step=2)
    assert dict(zip(windows.ids, map("".join, windows), strict=True)) == {"a 0": "abc", "a 2": "cde", "a 4": "efg"}
    assert windows.source.account[-1].endswith("leaving 2 elements over")


def test_visits_split_only_past_the_pause(log):
    assert sm.visits(log, "1h").ids == ("x 1", "x 2", "y 1")
    assert sm.visits(log, "59min").untied()["x 2"] == ["b", "b"]
    assert sm.visits(timed(["abc"], [1, 2, 9]), 5).lengths.tolist() == [2, 1]


@given(st.lists(st.lists(st.lists(st.sampled_from("ab"), unique=True).map(sorted), max_size=6), min_size=1, max_size=4))
def test_collapse(sequences):
    letters = [[str(len(itemset)) for itemset in sequence] for sequence in sequences]
    for given_lists, kind in ((sequences, "itemsets"), (letters, "symbols")):
        assert list(sm.collapse(sm.read(given_lists, kind=kind))) == [[e for e, _ in groupby(s)] for s in given_lists]


def test_collapse_takes_a_run_of_gaps_as_one():
    np.testing.assert_array_equal(sm.collapse([1, 1, None, None, 1])[0], [1, np.nan, 1])


def test_normalize_takes_each_channel_by_itself():
    np.testing.assert_array_equal(
        sm.normalize([[[1, 5], [3, None], [None, 5]]])[0], [[-1, 0], [1, np.nan], [np.nan, 0]]
    )
    assert sm.normalize([[1, 2, 6], [4]], how="shift").values[:, 0].tolist() == [-2, -1, 3, 0]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([0, 1, 2, 5, 10, None], {"method": "width", "levels": 2}, "aaabb?"),
        ([8, 1, 2, 3, 4, 5, 6, 700], {}, "daabbccd"),
        ([0] * 7 + [3], {"levels": 2}, "aaaaaaab"),
        ([3, 3, 3], {"method": "persist"}, "aaa"),
        ([-9, -9, -1, 0, 1, 0, 9, 9], {"method": "sax", "segment": 2}, "abcd"),
        ([-9, -9, -1, 0, 1, 0, 9, 9], {"method": "sax", "segment": 2, "levels": 3}, "abbc"),
    ],
)
def test_symbolize(values, options, expected):
    assert "".join(sm.symbolize(values, **options)[0]) == expected


def test_symbolize_together_or_each_and_with_channels():
    assert [list(map("".join, sm.symbolize([[1, 2], [10, 20]], levels=2, each=each))) for each in (False, True)] == [
        ["aa", "bb"],
        ["ab", "ab"],
    ]
    assert sm.symbolize([[[1, 9], [2, None], [2, 0]]], method="width", levels=2)[0] == [
        ["0=a", "1=b"],
        ["0=b"],
        ["0=b", "1=a"],
    ]


def test_persist_finds_states_that_width_and_frequency_miss():
    random = np.random.default_rng(0)
    states = random.choice(3, 200, p=[0.65, 0.25, 0.1]).repeat(20)
    values = np.array([0, 1, 5])[states] + random.normal(0, 0.15, len(states))
    right = {
        m: (sm.symbolize(values, method=m, levels=3).values == states).mean() for m in ("persist", "width", "frequency")
    }
    assert right["persist"] > 0.98 > 0.8 > max(right["width"], right["frequency"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cut": "fortnight"}, "cut= is .*not a duration"),
        ({"cut": "6m"}, "not a duration"),
        ({"cut": 0}, "cut= takes a period"),
        ({"cut": 999}, "The window has 999 points"),
        ({"cut": "year", "step": 2}, "not with periods"),
        ({"resample": "0d"}, "resample= must be longer"),
        ({"resample": "1us"}, "half of the free memory"),
        ({"step": 2}, "step= goes with cut="),
        ({"levels": 3}, "levels= goes with symbolize="),
        ({"symbolize": "sax", "levels": 99}, "from 2 to 26"),
        ({"ids": "IBM"}, "no sequence with the id"),
        ({"start": "2040-01-01"}, "Nothing in sample:stocks"),
        ({"start": -1}, "a position from 0"),
        ({"pause": 30}, "not a duration"),
        ({"out": "x.doc"}, "does not say which format"),
        ({"out": "x.parquet.gz"}, "Leave out the .gz"),
        ({"out": "x.spmf", "output_layout": "rows"}, "is for tables"),
        ({"output_format": "ucr"}, "needs a file"),
    ],
)
def test_mistakes_get_a_clear_error(options, message):
    with pytest.raises(sm.InputError, match=message):
        sm.convert("sample:stocks", **options)


@pytest.mark.parametrize(
    ("zone", "first", "hours"),
    [
        ("Australia/Brisbane", datetime(2024, 1, 1), [24, 24]),
        ("Asia/Kolkata", datetime(2024, 1, 1), [24, 24]),
        ("Europe/Rome", datetime(2024, 3, 30), [24, 23]),
        ("Europe/Lisbon", datetime(2024, 10, 26), [24, 25]),
        ("Australia/Adelaide", datetime(2024, 4, 6), [24, 25]),
    ],
)
def test_days_are_those_that_a_file_with_offsets_shows(tmp_path, zone, first, hours):
    times = pl.datetime_range(first, first + timedelta(2), "1h", closed="left", time_zone=zone, eager=True)
    (tmp_path / "local.csv").write_text("time,n\n" + "".join(f"{time.isoformat()},1\n" for time in times))
    days = sm.resample(tmp_path / "local.csv", "day", how="sum")
    assert days[0].tolist() == hours
    assert days.times.column()[0] == first.date()


def test_offsets_that_no_zone_gives_are_read_in_utc(tmp_path):
    (tmp_path / "mixed.csv").write_text("time,n\n2024-01-01T00:00+09:00,1\n2024-01-01T00:00-03:00,2\n")
    assert sm.read(tmp_path / "mixed.csv").times.zone == "UTC"


@pytest.mark.parametrize(("sample", "remedy"), [("gapminder", "@1980"), ("stocks", "2020-01-31")])
@pytest.mark.parametrize("edge", ["start", "end"])
def test_a_year_is_not_taken_for_a_position(sample, remedy, edge):
    with pytest.raises(sm.InputError, match=remedy):
        sm.select(f"sample:{sample}", **{edge: 1980})
