"""What users type into the pattern verbs, and what they are told."""

import pickle
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import seqmine as sm
from seqmine.cli.main import main
from seqmine.results.text import as_text
from tests.event_cases import counts_in

TICKETS = sm.sample("tickets")
SHOP = [[["milk"], ["tea"]], [["cheese"], ["tea"]], [["cheese"], ["coffee"]]]


def timed(times, items="ab"):
    return sm.read(pl.DataFrame({"id": "x", "time": times, "item": list(items)}), id="id", time="time", item="item")


@pytest.mark.parametrize(
    ("share", "total", "count"),
    [(0.07, 100, 7), ("7%", 100, 7), ("0,07", 100, 7), (5 / 7, 7, 5), (0, 9, 1), (1, 9, 9), ("7.1 %", 100, 8)],
)
def test_a_share_is_rounded_up_exactly_and_shown(share, total, count):
    found = sm.patterns(["a"] * total, min_support=share)
    assert found.stats["min_count"] == count
    assert f"at least {count} of {total} sequences" in found.summary


@pytest.mark.parametrize(
    ("times", "gap"),
    [
        ([0.1, 0.8], 0.7),
        ([1e6 + 0.1, 1e6 + 0.8], "0.7"),
        ([5 * 10**18, 5 * 10**18 + 3], 3),
        (np.array([0.1, 0.8], np.float32), 0.7),
        ([2**53, 2**53 + 3], 3),
        (np.array(["2024-02-28", "2024-03-01"], "M8[D]"), timedelta(2)),
    ],
)
def test_limits_are_inclusive_in_any_unit(times, gap):
    assert len(sm.patterns(timed(times), min_gap=gap, max_gap=gap, max_span=gap).matches()) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sm.patterns(TICKETS, max_gap=2), 'needs a unit, such as "2d".*contiguous=True'),
        (lambda: sm.patterns(["ab"], max_gap="2d"), "has no dates, so max_gap= counts events"),
        (lambda: sm.patterns(["ab"], max_span=-1), "zero or more"),
        (lambda: sm.patterns(["ab"], min_gap=3, max_gap=2), "no step could follow"),
        (lambda: sm.patterns(["ab"], window=1, contiguous=True), "do not go together"),
        (lambda: sm.patterns(["ab"], min_support=30), "For a count, use min_count="),
        (lambda: sm.patterns(["ab"], min_length=3, max_length=2), "Nothing can have"),
        (lambda: sm.patterns(TICKETS, contains="closed"), 'Did you mean "Closed"'),
        (lambda: sm.patterns(["ab"], contains="a", excludes="a"), "both asked for and excluded"),
        (lambda: sm.patterns([[1.5, 2.5]]), "holds numbers"),
        (lambda: sm.patterns(["ab"], taxonomy={"a": "X", "X": "Y", "Y": "X"}), "circle"),
        (lambda: sm.patterns([["1", "2"]], taxonomy={1: 7, 2: 1}), "both an item and a category"),
        (lambda: sm.matches(TICKETS, "missing.csv"), "missing.csv cannot be read"),
        (lambda: sm.contrast(["a", "b"], by=pd.Series(["x", "y"], index=[5, 9])), "does not hold the ids"),
        (lambda: sm.patterns(["ab"], taxonomy={"q": "X"}), "none of the data's items"),
        (lambda: sm.matches(TICKETS, "Opened -> Closd"), 'Did you mean "Closed"'),
        (lambda: sm.matches(TICKETS, "Opened -> "), "empty step"),
        (lambda: sm.matches(TICKETS, pl.DataFrame({"a": [1]})), 'no column "pattern"'),
        (lambda: sm.patterns(["ab"]).matches(7), "no row"),
        (lambda: sm.patterns(["ab"]).plot("flo"), 'Did you mean "flow"'),
        (lambda: sm.rules(["ab"], lifespan=True, min_support=0.5), "needs data with times"),
        (lambda: sm.rules(["ab"], any_order=True, max_gap=1), "Use max_span="),
        (lambda: sm.episodes(["ab"], window=0), "can hold nothing"),
        (lambda: sm.episodes(["ab"], counting="occurrences", min_support=0.1), "share of windows"),
        (lambda: sm.contrast(TICKETS), 'Say with by=.*"plan"'),
        (lambda: sm.contrast(["a", "b"], by=["x", "x"]), "compares 2 to 100 groups"),
        (lambda: sm.contrast(["a", "b"], by=["x"]), "a group for each of the 2"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(sm.InputError, match=message):
        call()


@pytest.mark.parametrize(
    "text",
    [
        "item,category\nmilk,dairy\ncheese,dairy\n",
        "sku,item,category,shelf\n1,MILK,dairy,top\n2,Cheese,Dairy,bottom\n",
        "milk;dairy\r\ncheese;dairy\r\n",
        "Our products\n\ncategory\titem\ndairy\tmilk\n\ndairy\tcheese \n",
    ],
)
def test_a_taxonomy_in_any_form(tmp_path, text):
    (path := tmp_path / "groups.csv").write_text(text)
    frame = pl.DataFrame({"item": ["milk", "cheese"], "category": "dairy"})
    for taxonomy in (path, str(path), frame, {"dairy": ["milk", "cheese"]}, {"milk": "dairy", "cheese": "dairy"}):
        assert counts_in(sm.patterns(SHOP, min_count=2, starts_with="dairy", ends_with="tea", taxonomy=taxonomy)) == {
            (("dairy",), ("tea",)): 2
        }


@pytest.mark.parametrize(
    "pattern",
    [
        "cheese -> tea",
        "cheese->tea",
        "cheese ⇒ tea",
        ["cheese", "tea"],
        [["cheese"], ["tea"]],
        ["cheese -> tea"],
        [[["cheese"], ["tea"]]],
    ],
    ids=str,
)
def test_a_pattern_in_any_form(pattern):
    assert sm.matches(SHOP, pattern).table.select("row", "positions").rows() == [(1, [0, 1])]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet", "arrow", "xlsx"])
@pytest.mark.parametrize(
    "data",
    [
        sm.sample("baskets"),
        sm.read([["007", "7", "NA", "=a, b"]]),
        sm.read(["ab-c"]),
        sm.read([[["Nuts, salted", "milk"], ["Salt + Pepper", "C++"], ["a -> b"]]]),
    ],
)
def test_saved_patterns_match_again(tmp_path, suffix, data):
    found = sm.patterns(data, top=40)
    found.save(path := tmp_path / f"found.{suffix}")
    assert sm.matches(data, path).patterns.drop("waits").equals(found.table)


@pytest.mark.parametrize("verb", [sm.patterns, sm.rules, sm.episodes, sm.contrast])
@pytest.mark.parametrize("least", [50, 10**6])
def test_every_table_and_figure_even_of_nothing(verb, least, tmp_path):
    result = verb(TICKETS, min_count=least, max_length=3, **{"by": "plan"} if verb is sm.contrast else {})
    assert bool(len(result)) == (least == 50)
    assert verb(TICKETS, **result.settings).table.equals(result.table)
    assert result.matrix.shape == (500, len(result))
    assert len(sm.matches(TICKETS, result).patterns) == len(result)
    for suffix in ("csv", "json", "parquet"):
        result.save(path := tmp_path / f"saved.{suffix}")
        assert len(sm.matches(TICKETS, path).patterns) == len(result)
    for made in (result, result.matches()):
        assert all(made.plot(name).layout.title.text for name in made.figures)
        for name in made.tables:
            made.save(tmp_path / "out.csv", name)
        assert pickle.loads(pickle.dumps(made)).table.equals(made.table)


def test_saved_rules_and_episodes_match_again(tmp_path):
    found = sm.rules(TICKETS, top=9)
    found.save(path := tmp_path / "rules.csv")
    assert sm.matches(TICKETS, path).patterns["count"].equals(found.table["count"])
    assert 'has no "Closed"' in sm.matches([["Opened", "Triaged", "Solved"]], path).summary
    found = sm.episodes("sample:alarms", order="parallel", min_length=2, top=3)
    assert len(sm.matches("sample:alarms", found)) == found.table["count"].sum()
    assert [trace.name for trace in found.plot("timeline").data[2:]] == ["1. Link down", "2. Timeout"]


def test_rules_without_a_threshold_stop_where_the_search_grows_large():
    data = sm.read(np.random.default_rng(0).integers(0, 5, (200, 40)), kind="symbols")
    found = sm.rules(data, min_lift=3)
    assert not len(found)
    assert found.stats["met"] < 200_000
    assert f"at least {found.stats['min_count']} of 200" in found.summary


def test_an_item_stays_text_in_every_figure():
    result = sm.patterns([["<b>x</b>", "$y$"]] * 2)
    for name in result.figures:
        assert not any(mark in str(result.plot(name).to_dict()) for mark in ("<b>", "$y"))


def test_a_long_pattern_is_wrapped_and_its_count_stays_in_view():
    steps = [f"step {number}" for number in range(12)]
    lines = as_text(sm.patterns([steps], keep="maximal").table, 10, 70).splitlines()
    assert max(map(len, lines)) <= 70
    assert lines[1].split()[-3:] == ["1", "1", "12"]
    assert all(step in " ".join(lines) for step in steps)


def test_a_refusal_leaves_no_file(tmp_path, capsys):
    assert (
        main(
            [
                "patterns",
                "sample:dna",
                "--min-count",
                "20",
                "--max-patterns",
                "9999",
                "--out",
                str(tmp_path / "all.csv"),
            ]
        )
        == 2
    )
    assert "Raise --min-count" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
