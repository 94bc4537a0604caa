from random import Random

import numpy as np
import pytest

import seqmine as sm
from seqmine.mining.patterns import distances, ranking, scheduling, searching
from tests.event_cases import TAXONOMY, counts_in, random_limits, random_log, random_wishes, some
from tests.oracles import patterns as oracle

pytestmark = pytest.mark.kernels
ALGORITHMS = ("auto", "spade", "gsp")


def random_request(random):
    taxonomy = TAXONOMY if random.random() < 0.2 else None
    data, logs = random_log(random, longest=4 if taxonomy else 5)
    taxonomy = taxonomy if set(data.alphabet.symbols) & set("ab") else None
    limits = random_limits(random)
    options = random_wishes(random, oracle.widened(data.alphabet.symbols, taxonomy))
    options |= some(random, min_length=[2, 3], max_length=[3, 4], keep=["closed", "maximal"]) | {"taxonomy": taxonomy}
    return data, oracle.counted(logs, taxonomy, **limits), limits, options


@pytest.mark.parametrize("seed", range(12))
def test_every_mix_of_options_equals_brute_force(seed, monkeypatch):
    random = Random(seed)
    if seed % 2:
        monkeypatch.setattr(distances, "_WORTH_A_TABLE", np.inf)
    if seed % 3 == 0:
        monkeypatch.setattr(scheduling, "_FOUND_AT_ONCE", 3)
        monkeypatch.setattr(searching, "_WARNING_SHARE", 10**7)
        monkeypatch.setattr(scheduling, "_WORK_A_BLOCK", 1)
    for _ in range(40):
        data, counts, limits, options = random_request(random)
        least = random.randint(1, 3)
        tables = [sm.patterns(data, min_count=least, algorithm=name, **limits, **options) for name in ALGORITHMS]
        assert counts_in(tables[0]) == oracle.selected(counts, least, **options), (list(data), limits, options)
        assert all(other.table.equals(tables[0].table) for other in tables[1:]), (list(data), limits, options)


@pytest.mark.parametrize("seed", range(6))
def test_the_top_are_the_head_of_the_full_result(seed, monkeypatch):
    random = Random(100 + seed)
    if seed % 2:
        monkeypatch.setattr(ranking, "_SMALL_SEARCH", 0)
        monkeypatch.setattr(ranking, "_GROWTH", 2.5)
    if seed % 3 == 0:
        monkeypatch.setattr(ranking, "_SAMPLED", 2)
        monkeypatch.setattr(ranking, "_LEAST_SAMPLE", 1)
        monkeypatch.setattr(ranking, "_LEAST_TELLING", 1)
    for _ in range(40):
        data, _, limits, options = random_request(random)
        top, least = random.choice([1, 3, 10, 40]), random.randint(1, 2)
        full = sm.patterns(data, min_count=least, **limits, **options).table
        assert full.equals(full.sort("count", "length", descending=[True, False], maintain_order=True))
        found = sm.patterns(data, min_count=least, top=top, algorithm=random.choice(ALGORITHMS), **limits, **options)
        assert found.table.equals(full.head(top)), (list(data), limits, options, top, least)


@pytest.mark.parametrize("itemsets", [False, True])
@pytest.mark.parametrize(
    "limits", [{}, {"max_gap": 300}, {"max_span": 255}, {"min_gap": 254}, {"max_gap": 9, "keep": "maximal"}]
)
def test_growth_equals_spade_on_long_sequences_over_many_items(itemsets, limits):
    random = np.random.default_rng(0)
    shape = (2,) * itemsets
    logs = [(random.zipf(1.15, (size, *shape)) % 900).astype(str).tolist() for size in [700, 256, 255, *[12] * 150]]
    data = sm.read(logs + logs[-1:] * 300, kind="itemsets" if itemsets else "symbols")
    found = [sm.patterns(data, min_count=4, max_length=2, algorithm=name, **limits) for name in ALGORITHMS[:2]]
    assert found[0].table.equals(found[1].table)
    assert found[0].table["count"].max() > 300


@pytest.mark.parametrize("top", [50, 300, 1000])
def test_a_threshold_that_rises_between_the_parts_of_a_subtree_loses_nothing(top, monkeypatch):
    monkeypatch.setattr(scheduling, "_WORK_A_BLOCK", 1)
    data = sm.read(np.random.default_rng(2).zipf(1.4, (600, 10)) % 30, kind="symbols")
    assert sm.patterns(data, top=top, threads=12).table.equals(sm.patterns(data, min_count=5).table.head(top))


def test_threads_change_nothing():
    data = sm.read(np.random.default_rng(1).integers(0, 12, (400, 14)), kind="symbols")
    one, many = (sm.patterns(data, min_count=12, threads=threads).table for threads in (1, 5))
    assert len(one) > 2000
    assert one.equals(many)
