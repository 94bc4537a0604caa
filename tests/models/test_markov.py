from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqmine as sm
from seqmine.models import markov
from tests.oracles.chains import markov_bits

TEXTS = st.lists(st.text("abc", max_size=30), min_size=1, max_size=5).filter(any)
WEATHER = sm.Markov(transitions=[[0.9, 0.1], [0.3, 0.7]], start=[0, 1], alphabet="sun,rain")


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("at_once", [16, 1 << 20])
@given(texts=TEXTS, order=st.integers(0, 4), smoothing=st.sampled_from([0.1, 1]))
def test_bits_equal_plain_counting(texts, order, smoothing, adaptive, at_once):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(markov, "_CODES_AT_ONCE", at_once)
        model = sm.fit(texts, sm.Markov(order, adaptive, smoothing, "abc"))
        wanted = [
            b for text in texts for b in markov_bits([] if adaptive else texts, text, order, "abc", smoothing, adaptive)
        ]
        assert model.surprise(sm.read(texts)) == pytest.approx(wanted)


@given(texts=TEXTS, order=st.integers(0, 3))
def test_the_two_part_message_is_as_long_as_learning_on_the_way(texts, order):
    text = "".join(texts)
    report = sm.fit([text], sm.Markov(order, smoothing=1, alphabet="abc")).report
    assert report.message_bits == pytest.approx(sum(markov_bits([], text, order, "abc", 1, adaptive=True)))


@pytest.mark.parametrize("order", [0, 1, 3])
def test_all_sequences_of_one_length_sum_to_one_even_in_unseen_contexts(order):
    model = sm.fit(["abcabba", "cc"], sm.Markov(order))
    every = sm.read(["".join(letters) for letters in product("abc", repeat=5)])
    assert np.exp2(-model.costs(every)).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "bits"), [("humhbb", 1.9151), ("humghcsa", 1.9312), ("humdystrop", 1.9150), ("mpocpcg", 1.8415)]
)
def test_published_bits_per_base(real_data, name, bits):
    table = sm.score(real_data / f"symbols/dna/{name}.fna", sm.Markov(2, adaptive=True)).table
    assert table["bits_per_symbol"][0] == pytest.approx(bits, abs=1e-4)


@pytest.mark.kernels
@pytest.mark.parametrize("order", [0, 1, 2, 3])
def test_generating_and_fitting_recovers_the_order_and_the_chain(order):
    rows = np.random.default_rng(order).dirichlet([3] * 4, 4**order)
    data = sm.generate(sm.Markov(transitions=rows, alphabet="ACGT"), 20, length=20_000)
    model = sm.fit(data)
    states = model.last_states(sm.read(["AAA" + "".join(context) for context in product("ACGT", repeat=order)]))
    assert model.order == order
    assert np.array([model.predict(state) for state in states]) == pytest.approx(rows, abs=0.04)


def test_a_high_order_on_a_large_alphabet():
    random = np.random.default_rng(0)
    walks = (random.integers(0, 50_000, (300, 1)) + np.arange(40)) % 50_000
    data = sm.read(np.tile(walks, (3, 1)), kind="symbols")
    assert sm.fit(data).order == 1
    deep = sm.fit(data, sm.Markov(9))
    assert sm.predict(sm.read(walks[:1, :20], kind="symbols"), deep, k=1).table["symbol"][0] == str(walks[0, 20])


def test_distributions_over_time_and_in_the_long_run():
    powers = [np.linalg.matrix_power(WEATHER.transitions, n)[1] for n in range(6)]
    assert WEATHER.distributions(6) == pytest.approx(np.array(powers))
    assert WEATHER.distributions(1, after=["sun"]) == pytest.approx(np.array([[0.9, 0.1]]))
    assert WEATHER.stationary() == pytest.approx([0.75, 0.25])
    assert sm.Markov(transitions=[[0, 1], [1, 0]], start=[1, 0]).stationary() == pytest.approx([0.5, 0.5])
    trapped = sm.Markov(transitions=[[0, 0.2, 0.8], [0, 1, 0], [0, 0, 1]], start=[1, 0, 0])
    assert trapped.stationary() == pytest.approx([0, 0.2, 0.8], abs=1e-6)
    second = sm.fit(["aabaabbab" * 5], sm.Markov(2))
    assert second.stationary() == pytest.approx(second.distributions(400)[-1], abs=1e-6)


def test_a_gap_costs_nothing_and_starts_the_context_afresh():
    bits = WEATHER.surprise(sm.read([["rain", "?", "sun", "sun"]]))
    assert np.exp2(-bits) == pytest.approx([1, 1, 0.75, 0.9])
    assert sm.fit(["ACGTNNACGTacgt".upper()], "markov").alphabet == tuple("ACGT")


def test_transitions_by_name_and_as_text():
    named = sm.Markov(transitions={"sun": {"sun": 0.9, "rain": 0.1}, "rain": {"rain": 0.7, "sun": 0.3}})
    typed = sm.Markov(transitions="0.9 0.1; 0.3 0.7", alphabet=["sun", "rain"])
    framed = sm.Markov(transitions=pd.DataFrame([[0.3, 0.7], [0.9, 0.1]], ["rain", "sun"], ["sun", "rain"]))
    assert framed.table.equals(named.table)
    assert named.alphabet == typed.alphabet
    assert named.transitions.tolist() == typed.transitions.tolist() == WEATHER.transitions.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transitions": [[0.9, 0.2], [0.1, 0.8]]}, "Row 0 of transitions= sums to 1.1.*transpose"),
        ({"transitions": [[1.5, -0.5], [0.5, 0.5]]}, "below 0"),
        ({"transitions": [[np.nan, 1], [0.5, 0.5]]}, "finite numbers"),
        ({"transitions": [[1], [0.5, 0.5]]}, "rows of one length"),
        ({"transitions": [[0.5, 0.5]] * 3}, "must have 4 by 2"),
        ({"transitions": [[0.5, 0.5]] * 2, "alphabet": "aa"}, "each symbol once"),
        ({"start": [1, 0]}, "goes with transitions"),
        ({"order": -1}, "whole number"),
    ],
)
def test_invalid_parameters(options, message):
    with pytest.raises(sm.InputError, match=message):
        sm.Markov(**options)


def test_a_dict_may_have_a_symbol_that_nothing_leads_to():
    chain = sm.Markov(transitions={"new": {"open": 1}, "open": {"open": 0.5, "done": 0.5}, "done": {"done": 1}})
    assert chain.alphabet == ("new", "open", "done")
    assert chain.transitions.tolist() == [[0, 1, 0], [0, 0.5, 0.5], [0, 0, 1]]
    assert sm.Markov(transitions={"H": 0.25, "T": 0.75}).bits("H") == 2


def test_the_figure_keeps_the_latest_symbols_of_a_long_context():
    steps = ["the first step of three", "the second step of three", "the last"]
    assert any(
        tick.endswith("the last") and len(tick) > 30 and tick.startswith("…")
        for tick in sm.fit([steps * 3], sm.Markov(3)).plot().layout.yaxis.ticktext
    )
