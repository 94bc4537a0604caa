import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import fisher_exact

import seqmine as sm
from tests.event_cases import as_tuples
from tests.oracles import patterns as oracle


def noise(random, count):
    return [list(random.choice(list("abcdef"), random.integers(3, 9))) for _ in range(count)]


@pytest.mark.kernels
@pytest.mark.parametrize("names", ["xy", "xyz"])
def test_counts_and_p_values_equal_those_of_brute_force_and_scipy(names):
    random = np.random.default_rng(0)
    logs, groups = noise(random, 90), random.choice([*names, None], 90)
    logs = [log + ["a", "b"] * (group == "x") for log, group in zip(logs, groups, strict=True)]
    tried = sm.contrast(logs, by=groups, max_length=2).tried
    for pattern, group, count, elsewhere, p in tried.select(
        "pattern", "group", "count", "count_elsewhere", "p_value"
    ).rows():
        held = np.array([oracle.contains([[item] for item in log], pattern) for log in logs])
        sides = groups == group, (groups != group) & (groups != None)  # noqa: E711
        assert (count, elsewhere) == tuple(held[side].sum() for side in sides)
        assert p == pytest.approx(fisher_exact([[held[side].sum(), (~held[side]).sum()] for side in sides]).pvalue)
    tried = tried.sort("p_value")
    holm = np.maximum.accumulate(tried["p_value"].to_numpy() * np.arange(len(tried), 0, -1))
    np.testing.assert_allclose(tried["corrected_p"], np.minimum(holm, 1), rtol=1e-6)


def test_two_planted_differences_come_back_once_each():
    random = np.random.default_rng(1)
    logs, groups = noise(random, 600), np.arange(600) % 2
    for log, group in zip(logs, groups, strict=True):
        for items, chance in ((["p", "q"], 0.9), (["r", "s"], 0.7)):
            log += items if random.random() < (chance if group else 1 - chance) else items[::-1]
    found = sm.contrast(logs, by=groups)
    assert [{item for step in pattern for item in step} for pattern in found.table["pattern"].to_list()] == [
        set("pq"),
        set("rs"),
    ]
    assert found.table["folded"].sum() == found.stats["significant"] - 2 > 20
    assert sm.contrast(logs, by=groups, top=1).stats["beyond_top"] > 0


def test_a_series_of_groups_goes_by_its_index_and_those_without_one_are_still_matched():
    logs = {f"c{n}": "abc" if n < 30 or n >= 60 else "acb" for n in range(70)}
    groups = pd.Series({f"c{n}": "old" if n < 30 else "None" for n in range(60)}).sort_values()
    found = sm.contrast(logs, by=groups, starts_with="b", ends_with="c")
    assert found.table.select("group", "support", "support_elsewhere").rows() == [("old", 1, 0)]
    assert found.matrix.sum() == 40


def test_a_longer_pattern_of_the_other_group_is_not_folded_away():
    found = sm.contrast(["a"] * 270 + ["x"] * 270 + ["aaa"] * 60, by=["A"] * 300 + ["B"] * 300, excludes="x")
    assert found.table.select(pl.col("pattern").list.len(), "group").rows() == [(1, "A"), (3, "B")]


def test_a_rare_pair_in_a_small_group_is_found_among_many_common_ones():
    random = np.random.default_rng(0)
    logs = [[*map(str, row), *("uv" if n < 30 else "vu")] for n, row in enumerate(random.integers(0, 110, (1000, 60)))]
    found = sm.contrast(logs, by=np.arange(1000) < 100, max_length=3)
    assert found.table["pattern"].to_list() == [[["u"], ["v"]]]
    assert "Not tried, for being too many: patterns of 3 items" in found.summary


def test_random_splits_of_sepsis_rarely_report_anything(real_data):
    data, random = sm.read(real_data / "events/sepsis.csv"), np.random.default_rng(0)
    assert sum(not len(sm.contrast(data, by=random.permutation(1050) % 2)) for _ in range(100)) >= 90


@pytest.mark.parametrize("planted", [("Audit", "Recall"), ("Release A", "ER Triage")])
def test_a_difference_planted_in_sepsis_comes_first(real_data, planted):
    random = np.random.default_rng(0)
    logs, groups = list(sm.read(real_data / "events/sepsis.csv")), random.permutation(1050) % 2
    logs = [
        log + [[item] for item in planted] * bool(group and random.random() < 0.2)
        for log, group in zip(logs, groups, strict=True)
    ]
    first = sm.contrast(logs, by=groups).table.row(0, named=True)
    assert (as_tuples(first["pattern"]), first["group"]) == (tuple((item,) for item in planted), "1")
