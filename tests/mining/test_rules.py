from fractions import Fraction
from math import inf
from random import Random

import polars as pl
import pytest

import seqmine as sm
from tests.event_cases import as_tuples, random_limits, random_log, random_wishes, some
from tests.oracles import patterns as oracle

pytestmark = pytest.mark.kernels


def figures_of(result):
    rows = result.table.select("antecedent", "consequent", "count", "support", "confidence", "lift").rows()
    return {as_tuples(x + y): pytest.approx(figures) for x, y, *figures in rows}


def measured(pattern, counts, total):
    count, confidence = counts[pattern], Fraction(counts[pattern], counts[pattern[:-1]])
    return [count, Fraction(count, total), confidence, confidence / Fraction(counts[pattern[-1:]], total)]


@pytest.mark.parametrize("seed", range(6))
def test_rules_equal_brute_force(seed):
    random = Random(seed)
    for _ in range(40):
        (data, logs), any_order = random_log(random), random.random() < 0.4
        limits = random_limits(random, "window", *("max_gap", "contiguous") * any_order)
        wishes = random_wishes(random, data.alphabet.symbols) | some(random, max_length=[2, 3])
        least, confidence, lift = random.randint(1, 2), random.choice([0, 0.5, 1]), random.choice([0, 1])
        counts = oracle.counted(logs, window=inf if any_order else None, **limits)
        expected = {
            pattern: figures
            for pattern in oracle.selected(counts, least, **wishes)
            if len(pattern) > 1 and (not any_order or (len(pattern) == 2 and not set(pattern[0]) & set(pattern[1])))
            if (figures := measured(pattern, counts, len(logs)))[2] >= confidence and figures[3] >= lift
        }
        options = {"min_count": least, "min_confidence": confidence, "min_lift": lift, "any_order": any_order}
        found = sm.rules(data, **options, **limits, **wishes)
        assert figures_of(found) == {p: list(map(float, f)) for p, f in expected.items()}, (
            logs,
            options,
            limits,
            wishes,
        )
        assert sm.rules(data, top=3, **options, **limits, **wishes).table.equals(found.table.head(3))
        last_waits = found.matches().tables["patterns"]["waits"].list.last()
        assert found.table["lag"].to_list() == last_waits.to_list()


def test_improvements_equal_brute_force():
    random = Random(0)
    for _ in range(60):
        (data, logs), limits = random_log(random, sequences=7), random_limits(random, "window")
        counts, options = oracle.counted(logs, **limits), {"min_count": 1, "min_confidence": 0} | limits

        def gain(rule, counts=counts, limits=limits, logs=logs):
            parts = [
                (*rule[:at], tuple(set(step) - {item}), *rule[at + 1 :])
                for at, step in enumerate(rule[:-1])
                for item in step
            ]
            simpler = [as_tuples(filter(None, part)) for part in parts if len(parts) > 1]
            best = max((Fraction(counts[part], counts[part[:-1]] or 1) for part in simpler), default=-1)
            if not simpler and not limits.keys() - {"min_gap"}:
                best = Fraction(counts[rule[-1:]], len(logs))
            return Fraction(counts[rule], counts[rule[:-1]]) - best

        expected = {rule for rule in figures_of(sm.rules(data, **options)) if gain(rule) >= Fraction(1, 10)}
        assert set(figures_of(sm.rules(data, min_improvement="10%", **options))) == expected


def test_lifespans_equal_brute_force():
    random = Random(0)
    for _ in range(80):
        data, logs = random_log(random, sequences=6)
        if data.times is None:
            continue
        expected = {}
        for pattern in oracle.counted(logs):
            seen = [[t for log in logs for t, items in log if item in items] for step in pattern for item in step]
            since, until = max(map(min, seen)), min(map(max, seen))
            counts = oracle.counted([[event for event in log if since <= event[0] <= until] for log in logs])
            total = sum(log[0][0] <= until and log[-1][0] >= since for log in logs)
            if len(pattern) > 1 and counts[pattern] >= max(1, total / 2):
                expected[pattern] = list(map(float, measured(pattern, counts, total)))
        assert figures_of(sm.rules(data, min_support="50%", min_count=1, min_confidence=0, lifespan=True)) == expected


def test_a_new_product_appears_only_with_lifespans():
    rows = [(n, day, item) for n in range(100) for day, item in ((n, "tea"), (n + 1, "milk"))]
    rows += [(n, day, item) for n in range(92, 100) for day, item in ((n, "pods"), (n + 1, "pods"))]
    log = sm.read(pl.DataFrame(rows, schema=["id", "time", "item"], orient="row"))
    options = {"min_support": "50%", "contains": "pods", "excludes": ["tea", "milk"]}
    assert not len(sm.rules(log, **options))
    found = sm.rules(log, lifespan=True, **options).table
    assert found.select("count", "support", "start_time", "last_time").rows() == [(8, 8 / 9, 92, 100)]
