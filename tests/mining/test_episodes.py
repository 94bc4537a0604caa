from collections import Counter
from math import inf
from random import Random

import numpy as np
import polars as pl
import pytest

import seqmine as sm
from tests.event_cases import as_tuples, counts_in, random_log, random_wishes, some
from tests.oracles import patterns as oracle

pytestmark = pytest.mark.kernels


def rules_of(episode, order):
    if order == "serial":
        return [(episode[:-1], episode[-1:])] * (len(episode) > 1)
    return [((tuple(x for x in episode[0] if x != item),), ((item,),)) for item in episode[0] if len(episode[0]) > 1]


@pytest.mark.parametrize("order", ["serial", "parallel"])
@pytest.mark.parametrize("counting", ["windows", "occurrences"])
def test_episodes_and_their_rules_equal_brute_force(order, counting):
    random = Random(0)
    for _ in range(60):
        data, logs = random_log(random, sequences=2, longest=7)
        width, least = random.randint(1, 6), random.randint(1, 3)
        wishes = {k: v for k, v in random_wishes(random, data.alphabet.symbols).items() if "with" not in k}
        wishes |= some(random, min_length=[2], max_length=[2, 3], keep=["closed", "maximal"])
        windows = [window for log in logs for window in oracle.windows(log, width)]
        in_windows = counts = Counter(episode for window in windows for episode in oracle.episodes_in(window, order))

        def spans(log, episode, width=width):
            window = inf if order == "parallel" else None
            found = oracle.minimal(oracle.occurrences(log, episode, max_span=width - 1, window=window))
            return oracle.most_apart(found) if order == "parallel" else found

        if counting == "occurrences":
            counts = {episode: sum(len(spans(log, episode)) for log in logs) for episode in in_windows}
        options = {"window": width, "order": order, "counting": counting, "min_confidence": 0} | wishes
        found, expected = sm.episodes(data, min_count=least, **options), oracle.selected(counts, least, **wishes)
        assert counts_in(found) == expected, (logs, options, least)
        assert found.stats["windows"] == len(windows)
        assert sm.episodes(data, min_count=least, top=4, **options).table.equals(found.table.head(4))
        rules = {}
        for episode in expected:
            for x, y in rules_of(episode, order):
                completed = sum(
                    any(start <= a and log[b][0] - log[start][0] < width for a, b in spans(log, episode))
                    for log in logs
                    for start, _ in spans(log, x)
                )
                confidence = (counts[episode] if counting == "windows" or order == "parallel" else completed) / counts[
                    x
                ]
                rules[x, y] = pytest.approx(confidence)
        rows = found.rules.select("antecedent", "consequent", "confidence").rows()
        assert {(as_tuples(x), as_tuples(y)): figure for x, y, figure in rows} == rules


@pytest.mark.parametrize("counting", ["windows", "occurrences"])
@pytest.mark.parametrize("window", [6, 300])
def test_a_long_stream_of_many_items_agrees_with_matching(counting, window):
    data = sm.read(np.random.default_rng(0).zipf(1.2, (2, 1500)) % 200, kind="symbols")
    found = sm.episodes(data, window=window, counting=counting, top=600, max_length=3)
    listing = found.listing
    assert found.table["count"].to_list() == listing.matcher.counts().tolist()
    assert max(found.table["length"]) == 3


@pytest.mark.parametrize("order", ["serial", "parallel"])
@pytest.mark.parametrize("counting", ["windows", "occurrences"])
@pytest.mark.parametrize("window", [2, 5])
def test_lift_is_one_on_random_data_and_two_when_certain(order, counting, window):
    options = {"order": order, "counting": counting, "max_length": 2, "min_confidence": 0}
    stream = "".join(np.random.default_rng(0).choice(list("abcd"), 40_000))
    assert sm.episodes([stream], window=window, **options).rules["lift"].to_numpy() == pytest.approx(1, abs=0.06)
    assert sm.episodes(["ab" * 200], window=2, **options).rules["lift"].to_numpy() == pytest.approx(2, abs=0.02)


def test_one_event_serves_only_one_occurrence_of_a_parallel_episode():
    assert counts_in(sm.episodes(["bab"], window=2, order="parallel", min_length=2)) == {(("a", "b"),): 1}


def test_windows_move_by_the_resolution_of_the_times():
    days = pl.Series(["2024-01-01", "2024-01-03", "2024-01-09"]).str.to_date()
    found = sm.episodes(pl.DataFrame({"id": "x", "date": days, "item": list("aba")}), window="4d", min_support="10%")
    assert found.stats["windows"] == 12
    assert counts_in(found) == {(("a",),): 8, (("b",),): 4, (("a",), ("b",)): 2}
