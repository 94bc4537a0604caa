import numpy as np
import pytest

import seqmine as sm

LONG = [f"e{number:04}" for number in range(1500)]


@pytest.mark.parametrize("options", [{}, {"contiguous": True}, {"max_span": 5000}], ids=str)
@pytest.mark.parametrize("keep", ["closed", "maximal"])
def test_a_pattern_of_1500_steps(keep, options):
    if "max_span" in options:
        options |= {"starts_with": LONG[0]}
    found = sm.patterns([LONG, LONG], min_count=2, keep=keep, **options)
    assert found.table.rows() == [([[item] for item in LONG], 2, 1.0, 1500)]
    assert found.matches().table["end"].to_list() == [1500, 1500]


@pytest.mark.parametrize("algorithm", ["auto", "spade", "gsp"])
def test_a_long_run(algorithm):
    # GSP starts afresh at every level, which takes the cube of the length.
    length = 300 if algorithm == "gsp" else 1500
    found = sm.patterns(["a" * length, "a" * 1600], min_count=2, algorithm=algorithm)
    assert found.table["length"].to_list() == list(range(1, length + 1))


@pytest.mark.parametrize("options", [{}, {"min_length": 12}, {"keep": "closed"}, {"keep": "maximal"}], ids=str)
def test_the_first_run_answers_though_all_patterns_tie(options):
    found = sm.patterns([LONG[:300], LONG[:300]], **options).table
    assert len(found) == (1 if "keep" in options else 100)
    assert found["length"].max() == options.get("min_length", 300 if options else 1)


def test_a_sequence_of_100_000_events():
    events = np.random.default_rng(0).integers(0, 20, (1, 100_000))
    data = sm.read(events, kind="symbols")
    assert sm.patterns(data).table["length"].to_list() == [1] * 20 + [2] * 80
    triples = np.unique(np.lib.stride_tricks.sliding_window_view(events[0], 4), axis=0)
    assert len(sm.patterns(data, min_count=1, contiguous=True, min_length=4, max_length=4)) == len(triples)


@pytest.mark.parametrize("algorithm", ["auto", "spade", "gsp"])
def test_an_explosion_is_refused_with_advice(algorithm):
    with pytest.raises(sm.LimitError, match=r"over 2,000,000 patterns\. Raise min_count=.*top=100.*max_patterns="):
        sm.patterns([LONG, LONG], min_count=2, algorithm=algorithm)


def test_a_wide_explosion_of_short_patterns_is_refused_too():
    data = sm.read(np.random.default_rng(0).integers(0, 40, (300, 300)), kind="symbols")
    with pytest.raises(sm.LimitError, match="over 1,000,000"):
        sm.patterns(data, min_support="50%", max_gap=250, max_patterns=1_000_000)


def test_an_explosion_of_costly_patterns_is_refused_before_it_reaches_the_limit():
    stream = sm.read(np.random.default_rng(0).integers(0, 4, (1, 100_000)), kind="symbols")
    with pytest.raises(sm.LimitError):
        sm.episodes(stream, window=200, min_count=1000, max_patterns=10**9)


def test_the_limit_is_inclusive():
    assert len(sm.patterns(["abc"], min_count=1, max_patterns=7)) == 7
    with pytest.raises(sm.LimitError, match='keep="closed"'):
        sm.patterns(["abc"], min_count=1, max_patterns=6)
