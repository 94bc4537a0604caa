from datetime import date, datetime, timedelta
from itertools import combinations
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqmine as sm

WEATHER = sm.Markov(transitions=[[0.9, 0.1], [0.3, 0.7]], alphabet="sr")


def test_next_symbols_over_several_steps():
    table = sm.predict({"x": "ssr", "y": "s"}, WEATHER, steps=2, k=1).table
    assert table.drop("probability").rows() == [("x", 1, "r"), ("x", 2, "r"), ("y", 1, "s"), ("y", 2, "s")]
    assert table["probability"].to_list() == pytest.approx([0.7, 0.52, 0.9, 0.84])


def test_a_backtest_of_symbols_never_sees_what_it_guesses():
    table = sm.predict(["abcabcabcabc"] * 5 + ["abcabcabcabd"] * 5, sm.Markov(11), backtest=1).backtest
    assert table["accuracy"].to_list() == [0.5, 0, 0]


@pytest.mark.parametrize("name", ["airline_passengers", "vic_elec"])
def test_the_backtest_beats_every_naive_forecast(real_data, name):
    table = sm.predict(real_data / f"numeric/{name}.csv").backtest
    assert table["method"].str.starts_with("seasonal naive").any()
    assert table.filter(method="model")["relative"].max() < 0.9


def test_a_backtest_is_of_forecasts_made_without_the_future():
    values = np.tile([1.0, 5, 2, 9], 10) + np.random.default_rng(0).normal(0, 0.3, 40)
    table = sm.predict(values, sm.AR(4), steps=3, backtest=2).backtest
    model = sm.fit(values[:34], sm.AR(4))
    made = np.concatenate([sm.predict(values[:end], model, steps=3).table["forecast"] for end in (34, 37)])
    naive = [made, values[[33, 36]].repeat(3), values[30:36]]
    assert table["method"].to_list() == ["model", "naive", "seasonal naive (4)"]
    assert table["mae"].to_list() == pytest.approx([np.abs(guess - values[34:]).mean() for guess in naive])


def test_intervals_hold_as_often_as_they_say():
    data = sm.generate(sm.AR(coefficients=[0.7, 0.1]), 8, length=900)
    assert sm.predict(data, steps=5, level=0.8).stats["coverage"] == pytest.approx(0.8, abs=0.04)


def test_growth_by_proportion_is_forecast_on_logarithms():
    values = np.exp(np.random.default_rng(0).normal(0.01, 0.05, 600).cumsum())
    assert sm.predict(values).models["0"].describe().startswith("exp of AR")


@pytest.mark.parametrize("at", [-1, -100])
def test_a_late_zero_does_not_lose_the_backtest(at):
    values = np.exp(np.random.default_rng(0).normal(0.01, 0.05, 600).cumsum())
    values[at] = 0
    assert sm.predict(values).backtest.equals(sm.predict(values, "ar").backtest)


@pytest.mark.parametrize(
    ("times", "later"),
    [
        (pl.date_range(date(2020, 1, 1), date(2021, 12, 1), "1mo", eager=True), [date(2022, 1, 1), date(2022, 2, 1)]),
        (
            pl.date_range(date(2020, 1, 1), date(2021, 12, 1), "1mo", eager=True).dt.month_end(),
            [date(2022, 1, 31), date(2022, 2, 28)],
        ),
        (
            pl.Series(np.busday_offset("2024-01-04", np.arange(21))),
            [date(2024, 2, 2), date(2024, 2, 5)],
        ),
        (
            pl.datetime_range(datetime(2024, 1, 1), datetime(2024, 1, 2), "1h", time_zone="Asia/Tokyo", eager=True),
            [datetime(2024, 1, 2, hour, tzinfo=ZoneInfo("Asia/Tokyo")) for hour in (1, 2)],
        ),
        (pl.Series([date(2024, 1, 1) + timedelta(n**2) for n in range(20)]), [None, None]),
    ],
)
def test_times_go_on_as_they_went(times, later):
    frame = pl.DataFrame({"date": times, "level": np.random.default_rng(0).normal(size=len(times))})
    result = sm.predict(frame, steps=2)
    assert result.table["time"].to_list() == later
    assert result.plot().data


def test_a_series_that_cannot_be_forecast_is_named_and_left_out():
    result = sm.predict({"flat": [3.0] * 30, "wave": np.sin(np.arange(30))})
    assert result.table["id"].unique().to_list() == ["wave"]
    assert '"flat" is 3 throughout' in result.stats["left_out"]["flat"]
    assert 'Left out "flat"' in result.summary


def pending_items(text, rules, max_gap):
    """By listing every match of every antecedent."""
    best = {}
    for antecedent, consequent, confidence in rules:
        ends = [
            places[-1]
            for places in combinations(range(len(text)), len(antecedent))
            if [[text[at]] for at in places] == antecedent and np.diff([*places, len(text)]).max() <= (max_gap or 99)
        ]
        if ends and (item := consequent[0][0]) not in text[max(ends) + 1 :]:
            best[item] = max(best.get(item, 0), confidence)
    return best


@pytest.mark.kernels
@given(st.lists(st.text("abcd", max_size=7), min_size=1, max_size=6), st.sampled_from([None, 1, 2]))
def test_pending_rules_equal_the_listing_of_all_matches(texts, max_gap):
    rules = sm.rules(["abcab", "acbdd", "bcada", "cab"], min_count=1, min_confidence=0.3, max_length=4, max_gap=max_gap)
    table, rows = (
        sm.predict([*texts, "a"], rules).table,
        rules.table.select("antecedent", "consequent", "confidence").rows(),
    )
    for row, text in enumerate(texts):
        own = table.filter(id=str(row))
        assert dict(own.select("symbol", "probability").rows()) == pending_items(text, rows, max_gap)
        assert own["probability"].is_sorted(descending=True)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json", "xlsx"])
@pytest.mark.parametrize(("name", "limits"), [("tickets", {"max_gap": "1d"}), ("baskets", {"any_order": True})])
def test_a_saved_table_of_rules_predicts_the_same(name, limits, suffix, tmp_path):
    data = sm.sample(name)
    rules = sm.rules(data, **limits)
    data = data.cut(np.arange(50), np.zeros(50, int), np.minimum(data.lengths[:50], 2))
    rules.save(path := tmp_path / f"rules.{suffix}")
    direct, saved = sm.predict(data, rules).table, sm.predict(data, path, **limits).table
    assert len(direct)
    assert saved.drop("probability").equals(direct.drop("probability"))


def test_rules_that_are_none_or_wrong():
    assert sm.predict(["ab", "a"], sm.rules(["ab", "ab"])).stats["without_rule"] == 1
    with pytest.raises(sm.InputError, match="no rules"):
        sm.predict(["ab"], sm.rules(["ab", "cd"], min_count=2))
    with pytest.raises(sm.InputError, match='no column "antecedent"'):
        sm.predict(["ab"], sm.patterns(["ab"]))
    with pytest.raises(sm.InputError, match="a confidence from 0 to 1"):
        sm.predict(["ab"], pl.DataFrame({"antecedent": ["a"], "consequent": ["b"], "confidence": [80]}))
    with pytest.raises(sm.InputError, match="max_gap= does not apply"):
        sm.predict(["ab"], max_gap=2)
