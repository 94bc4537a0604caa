"""Every model keeps the promises of the capabilities that it declares."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import log2

import numpy as np
import pytest

import seqmine as sm
from seqmine.models import stepping

WORDS = sm.read(["abcabcabba", "ccab?cab", "", "aabbccaabbcc", "cbacbacba", "b", "abcabcabcabc"])
WAVES = sm.read(
    [
        np.sin(np.arange(n) / rate) + np.random.default_rng(n).normal(2, 0.1, n)
        for n, rate in ((60, 2), (45, 1), (70, 4))
    ]
)
WAVES = WAVES.with_numbers(np.where(np.arange(175)[:, None] == 20, np.nan, WAVES.values))


class Echo(sm.Model):
    """By context."""

    alphabet, memory = "abc", 2

    def predict(self, context):
        return {s: (1 + context.count(s)) / (3 + len(context)) for s in "abc"}


class Urn(sm.Model):
    """By state."""

    alphabet = "abc"

    def begin(self):
        return [1, 1, 1]

    def predict(self, state):
        return np.array(state) / sum(state)

    def step(self, state, symbol):
        return [count + (s == symbol) for s, count in zip("abc", state, strict=True)]


class Drift(sm.Model):
    kinds, memory = ("numbers",), 1

    def predict(self, context):
        return (context[-1], 0.5) if context else (0, 3)


@dataclass
class Dice(sm.Model):
    """Fitted from statistics."""

    chances: dict | None = None
    alphabet, free_parameters = "abc", 2
    ready = property(lambda self: self.chances is not None)

    def predict(self, context):
        return self.chances

    def statistics(self, data, weights):
        return np.array([[sequence.count(s) for s in "abc"] for sequence in data]).T @ weights

    def refitted(self, counts):
        return Dice(dict(zip("abc", counts / counts.sum(), strict=True)))


FORMS = {
    "markov": (sm.Markov(2), WORDS),
    "adaptive": (sm.Markov(1, adaptive=True), WORDS),
    "hmm": (sm.HMM(3), WORDS),
    "viterbi": (sm.HMM(2, method="viterbi"), WORDS),
    "profile": (sm.ProfileHMM("global"), WORDS),
    "mixture": (sm.Mixture(sm.Markov(1), 2), WORDS),
    "mixed hmms": (sm.Mixture(sm.HMM(2), 2), WORDS),
    "mixed dice": (sm.Mixture(Dice(), 2), WORDS),
    "unlike parts": (sm.Mixture([Echo(), Urn(), sm.Markov(transitions=np.full(3, 1 / 3), alphabet="abc")]), WORDS),
    "periodic": (sm.Periodic(sm.Markov(1), 3), WORDS),
    "mixed cycles": (sm.Mixture(sm.Periodic(sm.Markov(0), 2), 2), WORDS),
    "renamed": (sm.Mapped(sm.HMM(2, alphabet="xyz"), dict(zip("xyz", "cab", strict=True))), WORDS),
    "context": (Echo(), WORDS),
    "state": (Urn(), WORDS),
    "gaussian": (sm.HMM(2), WAVES),
    "ar": (sm.AR(3), WAVES),
    "frames": (sm.AR(1, frame=20), WAVES),
    "mixed ars": (sm.Mixture(sm.AR(2), 2), WAVES),
    "periodic ar": (sm.Periodic(sm.AR(1), 2), WAVES),
    "exp": (sm.Mapped(sm.AR(2), "exp"), WAVES),
    "arima": (sm.ARIMA((1, 0, 1)), WAVES.take([0])),
    "regressor": (sm.Regressor("linear", 2), WAVES),
    "drift": (Drift(), WAVES),
}


@cache
def made(name):
    form, data = FORMS[name]
    return form if form.ready else sm.fit(data, form), data


def able(capability, data=None):
    return [name for name, (form, own) in FORMS.items() if form.can(capability) and data in (None, own)]


@pytest.mark.parametrize("name", FORMS)
def test_the_positions_add_up_to_the_sequence(name):
    model, data = made(name)
    result = sm.score(data, model)
    bits = result.positions["bits"].to_numpy()
    assert np.isfinite(bits).all()
    assert not bits[~model.observed(data)].any() or name == "profile"
    sums = [part.sum() for part in np.split(bits, data.offsets[1:-1])]
    assert result.table["bits"].filter(data.lengths > 0).to_list() == pytest.approx(np.array(sums)[data.lengths > 0])


@pytest.mark.parametrize("name", [name for name in able("step") if name != "gaussian" and name != "mixed ars"])
def test_stepping_gives_the_same_bits(name):
    model, data = made(name)
    assert stepping.surprise(model, data) == pytest.approx(model.surprise(data))


@pytest.mark.parametrize("name", able("step"))
def test_last_states_predict_as_stepping_does(name):
    model, data = made(name)
    for quick, plain in zip(model.last_states(data), stepping.last_states(model, data), strict=True):
        assert np.array(stepping.expected(model, quick)) == pytest.approx(np.array(stepping.expected(model, plain)))


@pytest.mark.parametrize("name", able("step", WORDS))
def test_samples_and_later_steps_follow_the_probabilities(name):
    model, every = made(name)[0], ["".join(letters) for letters in product("abc", repeat=3)]
    chances = np.exp2(-model.costs(sm.read(every)))
    drawn = Counter(map("".join, sm.generate(model, 1500, length=3)))
    assert chances.sum() == pytest.approx(1)
    assert np.array([drawn[word] for word in every]) / 1500 == pytest.approx(chances, abs=0.04)
    third = dict(zip(model.symbols.symbols, stepping.ahead(model, model.begin(), 3)[2], strict=True))
    assert [third[s] for s in "abc"] == pytest.approx(chances.reshape(9, 3).sum(axis=0))
    assert model.predictions(WORDS).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", able("sample", WAVES))
def test_numbers_are_generated_and_forecast(name):
    model, data = made(name)
    assert np.isfinite(model.costs(sm.generate(model, 2, length=30))).all()
    table = sm.predict(data.take([0]), model, steps=2, backtest=0).table
    assert ((table["lower"] < table["forecast"]) & (table["forecast"] < table["upper"])).all()


@pytest.mark.parametrize("name", [name for name in able("sum") if name != "arima"])
def test_statistics_of_partitions_add_up(name):
    model, data = made(name)
    weights, halves = np.linspace(0.5, 2, len(data)), np.split(np.arange(len(data)), [2])
    first, second = (model.statistics(data.take(rows), weights[rows]) for rows in halves)
    whole = model.refitted(model.statistics(data, weights))
    assert model.refitted(first + second).costs(data) == pytest.approx(whole.costs(data))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "name", ["hmm", "viterbi", "gaussian", "mixture", "mixed hmms", "mixed ars", "mixed cycles", "mixed dice"]
)
def test_no_em_step_is_for_the_worse(name, seed):
    form, data = FORMS[name]
    (form,) = form.candidates(data)
    model, objectives = form.initial(data, np.random.default_rng(seed)), []
    for _ in range(25):
        statistics = model.statistics(data, np.linspace(0.5, 2, len(data)))
        objectives.append(statistics.bits + model.prior_bits)
        model = model.refitted(statistics)
    assert np.diff(objectives).max() < 1e-8
    assert objectives[-1] < objectives[0]


@pytest.mark.parametrize("name", FORMS)
def test_saved_models_open_to_the_same_bits(name, tmp_path):
    model, data = made(name)
    if name in ("mixed dice", "unlike parts", "context", "state", "regressor", "drift"):
        with pytest.raises(sm.InputError, match="cannot be saved"):
            model.save(tmp_path / "m.json")
        return
    model.save(tmp_path / "m.json")
    opened = sm.load(tmp_path / "m.json")
    assert opened.costs(data).tolist() == model.costs(data).tolist()
    assert (repr(opened), opened.report, opened.parameter_bits) == (repr(model), model.report, model.parameter_bits)
    assert opened.table.equals(model.table)
    assert opened.plot().layout.title.text


def test_a_mixture_finds_planted_groups_and_their_number():
    random = np.random.default_rng(0)
    true = sm.Mixture([sm.Markov(transitions=random.dirichlet([1] * 4, 4)) for _ in range(3)], weights=[0.5, 0.3, 0.2])
    data = sm.generate(true, 150, length=80)
    found = sm.fit(data, sm.Mixture(sm.Markov(1)))
    assert found.components == 3
    assert len(set(zip(*(model.memberships(data).argmax(axis=1) for model in (true, found)), strict=True))) == 3


@pytest.mark.parametrize("name", ["markov", "hmm", "state"])
def test_mapping_sums_over_all_that_could_lie_behind(name):
    model, names = made(name)[0], {"a": "x", "b": "y", "c": "x"}
    behind = ["".join(word) for word in product("abc", repeat=5) if "".join(map(names.get, word)) == "xxyxx"]
    assert 2 ** -sm.Mapped(model, names.get).bits("xxyxx") == pytest.approx(
        np.exp2(-model.costs(sm.read(behind))).sum()
    )


def test_a_mixture_of_profiles_tells_families_apart():
    data = sm.sample("dna").take(range(16))
    groups = sm.decode(data, sm.Mixture([sm.fit(data.take([row]), "profilehmm") for row in (0, 8)])).table["state"]
    assert groups.to_list() == ["0"] * 8 + ["1"] * 8


def test_a_mapped_density_integrates_to_one():
    model, grid = sm.Mapped(sm.AR(coefficients=[0.5], variance=0.1), np.exp, np.log), np.linspace(1e-3, 12, 3000)
    assert np.trapezoid(np.exp2(-model.costs(sm.read(grid[:, None]))), grid) == pytest.approx(1, abs=1e-4)
    with pytest.raises(sm.InputError, match=r"position 1: .* cannot give -2"):
        model.bits([1, -2])


def test_a_model_with_only_bits_is_scored_and_nothing_more():
    class Sizes(sm.Model):
        kinds = ("itemsets",)

        def bits(self, sequence):
            return sum(map(len, sequence)) * log2(3)

    data = [[["a", "b"], ["c"]]]
    assert sm.score(data, Sizes()).table["bits"][0] == pytest.approx(3 * log2(3))
    for verb in (sm.fit, sm.decode, sm.predict):
        with pytest.raises(sm.InputError, match="Sizes cannot"):
            verb(data, Sizes())


@pytest.mark.parametrize("prediction", [{"a": 0.5}, {"a": 0.5, "z": 0.5}, [0.5, np.nan, 0.5], None, "a"])
def test_a_wrong_prediction_is_caught(prediction):
    broken = type("Broken", (Echo,), {"predict": lambda self, context: prediction})()
    with pytest.raises(sm.InputError, match=r"Broken\.predict gave"):
        sm.score(["ab"], broken)
