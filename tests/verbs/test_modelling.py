from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

import seqmine as sm

COIN = sm.Markov(transitions=[0.75, 0.25], alphabet="HT")


def test_log_odds_are_against_the_background_or_another_model():
    chain = sm.Markov(transitions=[[0.875, 0.125], [0.125, 0.875]], alphabet="HT")
    assert sm.score(["HHH"], chain).table["log_odds"][0] == pytest.approx(2 * np.log2(1.75))
    assert sm.score(["HT"], COIN, against=chain).table["log_odds"][0] == pytest.approx(np.log2(3))


def test_an_unseen_symbol_is_refused_or_skipped():
    with pytest.raises(sm.InputError, match=r'"b", position 1: the model has no symbol "E".*unseen="skip"'):
        sm.score({"a": "HT", "b": "TET"}, COIN)
    result = sm.score({"a": "HT", "b": "TET"}, COIN, unseen="skip")
    assert result.table.row(1)[:4] == ("b", 3, 4, 2)
    assert result.stats["gaps"] == 1


def test_case_and_unknown_residues():
    model = sm.Markov(transitions=[0.125, 0.125, 0.25, 0.5], alphabet="ACGT")
    assert sm.score(["acgt", "ACNNG-T"], model).table["bits"].to_list() == pytest.approx([9, 9])


def test_tied_events_are_taken_in_order_and_itemsets_are_refused():
    log = pl.DataFrame({"id": [1, 1, 1], "time": [1, 1, 2], "item": ["T", "H", "H"]})
    assert sm.score(log, COIN).positions["symbol"].to_list() == ["T", "H", "H"]
    for said in (sm.score(log, COIN), sm.fit(log), sm.multialign(log)):
        assert "tied events in the order of the file" in repr(said)
    with pytest.raises(sm.InputError, match="holds itemsets"):
        sm.score([[["H", "T"], ["H"]]], COIN)


def test_channels_go_by_name():
    frame = pl.DataFrame({"x": np.sin(np.arange(50)), "y": np.arange(50) % 7 * 10.0})
    data, swapped = (sm.read(frame.select(*names), layout="channels") for names in ("xy", "yx"))
    model = sm.fit(data, sm.HMM(2))
    assert sm.score(swapped, model).stats["bits"] == model.report.bits


def test_weights_count_as_copies():
    weighted, copied = sm.fit(["aab", "bb"], sm.Markov(1), weights=[3, 1]), sm.fit(["aab"] * 3 + ["bb"], sm.Markov(1))
    assert weighted.table.equals(copied.table)
    assert weighted.report == copied.report
    with pytest.raises(sm.InputError, match="a number of at least 0 for each"):
        sm.fit(["aab", "bb"], weights=[1, -1])


def test_runs_carry_times_and_agree_with_the_positions():
    result = sm.decode(sm.sample("stocks"), sm.HMM(3))
    runs, positions = result.table, result.positions
    assert runs["state"].gather(np.arange(len(runs)).repeat(runs["length"])).equals(positions["state"])
    assert runs.join(positions, left_on=["id", "start"], right_on=["id", "position"]).select(
        (pl.col("start_time") == pl.col("time")).all()
    )[0, 0]
    likeliest = result.posteriors.select("^p_.*$").to_numpy().argmax(axis=1)
    assert (sm.decode(sm.sample("stocks"), result.model, path="posterior").path == likeliest).all()


@pytest.mark.parametrize("form", [sm.HMM(3), sm.Markov(3), sm.Mixture(sm.Markov(1), 2)])
def test_any_number_of_threads_gives_the_same_model(form):
    data = sm.generate(sm.fit(sm.sample("dna"), sm.Markov(2)), 600, length=400)
    one, four = (sm.fit(data, form, max_iterations=2, restarts=1, threads=threads) for threads in (1, 4))
    assert one.table.equals(four.table)


def test_generate_takes_anything_that_generates():
    @dataclass(frozen=True)
    class Stutter:
        length: int = 2

        def generate(self, count: int, seed: int = 0):
            return sm.read([str(seed) * self.length] * count)

    assert list(sm.generate(Stutter(), 2, seed=7)) == [["7", "7"]] * 2
    assert sm.generate(Stutter(), length=3)[0] == ["0"] * 3
    assert sm.generate(COIN, seed=1)[0] == sm.generate(COIN, seed=1)[0] != sm.generate(COIN, seed=2)[0]
    with pytest.raises(sm.InputError, match="no parameters yet"):
        sm.generate("hmm")
    with pytest.raises(sm.LimitError, match="Lower count="):
        sm.generate(COIN, 10**9, length=10**9)


def test_baskets_are_generated_like_a_model():
    baskets = sm.Baskets(noise=0.1)
    assert list(sm.generate(baskets, 50, seed=3)) == list(baskets.generate(50, 3))
    assert list(sm.generate("baskets", 50, length=30)) == list(sm.Baskets(length=30).generate(50))


def test_generated_channels_keep_their_names():
    data = sm.read(pl.DataFrame({"x": np.sin(np.arange(50)), "y": np.arange(50) % 7 * 10.0}), layout="channels")
    assert sm.generate(sm.fit(data, sm.HMM(2))).channels == ("x", "y")


def test_a_summary_says_when_the_largest_form_won():
    assert "10 states, fitted to this data, the largest tried" in sm.decode(np.arange(1000.0)).summary
    assert "largest" not in sm.score("sample:tickets").summary
