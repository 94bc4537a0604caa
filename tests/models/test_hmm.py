from dataclasses import replace
from math import log

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM, GaussianHMM

import seqmine as sm
from seqmine.models import trellis
from tests.oracles.chains import hidden_paths, normal_density

pytestmark = pytest.mark.kernels


def random_hmm(states, channels=0, seed=0, zeros=False):
    random = np.random.default_rng(seed)

    def rows(size):
        values = random.dirichlet([1] * size, states) * (random.random((states, size)) > 0.3 * zeros)
        values[np.arange(states), random.integers(0, size, states)] += 0.1
        return values / values.sum(axis=1, keepdims=True)

    chain = {"start": rows(states)[0], "transitions": rows(states), "smoothing": 0}
    if channels:
        shape = states, channels
        return sm.HMM(**chain, means=random.normal(0, 2, shape), variances=random.uniform(0.5, 2, shape))
    return sm.HMM(**chain, emissions=rows(4), alphabet="abcd")


def with_gaps(data, random):
    if data.alphabet is None:
        return data.with_numbers(np.where(random.random(data.values.shape) < 0.2, np.nan, data.values))
    return sm.read([[s if random.random() > 0.2 else "?" for s in sequence] for sequence in data], kind="symbols")


@pytest.fixture(params=["scaled", "in parts", "in logs", "in logs and parts"])
def _every_way(request, monkeypatch):
    if "logs" in request.param:
        monkeypatch.setattr(trellis, "_TRUSTED", 2)
    if "parts" in request.param:
        monkeypatch.setattr(trellis, "_CELLS_AT_ONCE", 1)
        monkeypatch.setattr(trellis, "_LEAST_AT_ONCE", 1)


@pytest.mark.usefixtures("_every_way")
@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.parametrize("channels", [0, 2])
@pytest.mark.parametrize(("states", "longest"), [(1, 4), (2, 7), (3, 5), (9, 3)])
def test_small_models_equal_the_enumeration_of_all_paths(states, longest, channels, zeros):
    model, random = random_hmm(states, channels, states, zeros), np.random.default_rng(1)
    data = with_gaps(model.sample(np.array([longest, 0, 1, 2, longest, 3]), random), random)
    weights, best, shares = random.random(len(data)), model.decode(data), model.posteriors(data)
    starts, moves = np.zeros(states), np.zeros((states, states))
    for row, (sequence, bits) in enumerate(zip(data, model.costs(data), strict=True)):
        if channels:
            table = [
                [normal_density(x, *own) for own in zip(model.means, model.variances, strict=True)] for x in sequence
            ]
        else:
            table = [np.ones(states) if s == "?" else model.emissions[:, "abcd".index(s)] for s in sequence]
        paths, own = hidden_paths(model.start, model.transitions, table), slice(*data.offsets[row : row + 2])
        whole, wanted = sum(paths.values()), np.zeros((len(sequence), states))
        for path, chance in paths.items():
            wanted[np.arange(len(path)), path] += chance / whole
            np.add.at(moves, (path[:-1], path[1:]), weights[row] * chance / whole) if len(path) > 1 else None
        starts += weights[row] * wanted[:1].sum(axis=0)
        assert 2**-bits == pytest.approx(whole, rel=1e-9)
        assert shares[own] == pytest.approx(wanted, abs=1e-12)
        assert paths[tuple(best[own])] == pytest.approx(max(paths.values()), rel=1e-9)
    counted = model.statistics(data, weights).parts
    assert counted[0] == pytest.approx(starts, abs=1e-12)
    assert counted[1] == pytest.approx(moves, abs=1e-12)


@pytest.mark.parametrize(("states", "channels"), [(2, 0), (8, 0), (17, 0), (3, 1), (8, 3)])
def test_likelihoods_paths_and_a_training_step_equal_hmmlearns(states, channels):
    model = random_hmm(states, channels)
    data = model.sample(np.array([70_000, 1, 300, 40, 500, 2]), np.random.default_rng(0))
    options = {"n_iter": 1, "init_params": "", "implementation": "log"}
    if channels:
        peer = GaussianHMM(states, min_covar=0, covars_prior=0, **options)
        peer.means_, peer.covars_ = model.means.copy(), model.variances.copy()
    else:
        peer = CategoricalHMM(states, n_features=4, **options)
        peer.emissionprob_ = model.emissions.copy()
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    given = data.values if channels else data.values[:, None].astype(int), data.lengths
    assert sm.score(data, model).stats["bits"] * -log(2) == pytest.approx(peer.score(*given), rel=1e-10)
    assert (sm.decode(data, model).path == peer.predict(*given)).all()
    assert np.abs(model.posteriors(data) - peer.predict_proba(*given)).max() < 1e-7
    ours, theirs = sm.fit(data, model, max_iterations=1), peer.fit(*given)
    assert ours.start == pytest.approx(theirs.startprob_, abs=1e-6)
    assert ours.transitions == pytest.approx(theirs.transmat_, abs=1e-6)
    if channels:
        assert ours.means == pytest.approx(theirs.means_, abs=1e-6)
        assert ours.variances == pytest.approx(theirs.covars_.diagonal(axis1=1, axis2=2), abs=1e-6)
    else:
        assert ours.emissions == pytest.approx(theirs.emissionprob_, abs=1e-6)


def test_published_values_that_plain_scaling_gets_wrong():
    stuck = sm.HMM(start=[0.5, 0.5], transitions=np.eye(2), emissions=[[0.9, 0.1], [0.1, 0.9]])
    values = [0] * 400 + [1] * 800
    assert sm.score(values, stuck).table["bits"][0] * -log(2) == pytest.approx(-1006.015597, abs=1e-6)
    assert sm.decode(values, stuck).posteriors["p_1"].min() == pytest.approx(1)
    far = sm.HMM(transitions=np.full((2, 2), 0.5), means=[0, 1], variances=[1, 1])
    assert sm.score([0, 50], far).table["bits"][0] * -log(2) == pytest.approx(-1203.250094, abs=1e-6)


def test_a_value_that_only_an_unreachable_state_could_explain():
    model = sm.HMM(start=[1, 0], transitions=np.eye(2), means=[0, 1000], variances=[1, 1])
    assert model.bits([1000.0]) * log(2) == pytest.approx(500_000 + log(2 * np.pi) / 2)
    narrow = sm.HMM(transitions=[[1]], means=[0], variances=[1e-200])
    assert np.isfinite(sm.score([1e99, -1e99], narrow).table.row(0)[1:]).all()


@pytest.mark.parametrize("channels", [0, 2])
def test_generating_and_fitting_recovers_the_model_and_its_size(channels):
    emitted = {"means": [[0, 0], [3, 0], [5, 4]], "variances": [[1, 1], [0.5, 2], [1, 1]]}
    if not channels:
        emitted = {"emissions": [[0.7, 0.1, 0.1, 0.1], [0.1, 0.6, 0.2, 0.1], [0.05, 0.05, 0.2, 0.7]]}
    true = sm.HMM(transitions=[[0.9, 0.07, 0.03], [0.05, 0.9, 0.05], [0.1, 0.05, 0.85]], **emitted)
    found = sm.fit(sm.generate(true, 40, length=500), "hmm")
    assert len(found.states) == 3
    assert found.report.converged
    order = found.means[:, 0].argsort() if channels else found.emissions.argmax(axis=1).argsort()
    assert found.transitions[np.ix_(order, order)] == pytest.approx(true.transitions, abs=0.03)
    for name, values in emitted.items():
        assert getattr(found, name)[order] == pytest.approx(np.array(values), abs=0.1 if channels else 0.03)


def island_model(stay):
    """Eight states, each of which emits one base. In islands C and G are common, and elsewhere CG is rare."""
    inside = np.tile([0.16, 0.34, 0.34, 0.16], (4, 1))
    outside = np.tile([0.3, 0.2, 0.2, 0.3], (4, 1))
    outside[1] = [0.35, 0.27, 0.04, 0.34]
    moves = np.block([[inside * stay[0], outside * (1 - stay[0])], [inside * (1 - stay[1]), outside * stay[1]]])
    return sm.HMM(["island"] * 4 + ["sea"] * 4, None, moves, np.tile(np.eye(4), (2, 1)), "ACGT"), inside, outside


def test_eight_states_find_planted_cpg_islands():
    vague, inside, outside = island_model([0.99, 0.99])
    island, sea = (sm.Markov(transitions=rows, alphabet="ACGT") for rows in (inside, outside))
    pieces = [sm.generate(island if n % 2 else sea, length=800 if n % 2 else 6000, seed=n)[0] for n in range(21)]
    genome, planted = ["".join(map("".join, pieces))], np.cumsum([len(piece) for piece in pieces])[:-1].reshape(-1, 2)
    flat = replace(
        vague, transitions=0.7 * np.kron([[0.99, 0.01], [0.01, 0.99]], np.full((4, 4), 0.25)) + 0.3 * vague.transitions
    )
    for model in (island_model([0.999, 0.9998])[0], sm.fit(genome, flat)):
        found = sm.decode(genome, model).table.filter(state="island").select("start", "end").to_numpy()
        assert found.shape == planted.shape
        assert np.abs(found - planted).max() < 100


def test_training_from_labelled_paths_is_counting():
    model = sm.fit(["HHTH", "TT"], sm.HMM(smoothing=0), paths=["ffbb", "bf"])
    assert model.states == ("b", "f")
    assert model.transitions.tolist() == [[0.5, 0.5], [0.5, 0.5]]
    assert model.emissions == pytest.approx(np.array([[1, 2], [2, 1]]) / 3)
    numeric = sm.fit([[1.0, 3.1, 10, 14.2]], "hmm", paths=["aabb"])
    assert numeric.means.ravel() == pytest.approx([2.05, 12.1])
    assert numeric.variances.ravel() == pytest.approx([1.05**2, 2.1**2])
    with pytest.raises(sm.InputError, match="has 4 elements, but its path has 3"):
        sm.fit(["HHTH"], "hmm", paths=["ffb"])


def test_viterbi_training_ends_at_the_counts_of_its_own_path():
    data = sm.generate(sm.HMM(transitions="0.95 0.05; 0.05 0.95", means=[0, 4], variances=[1, 1]), 5, length=400)
    model = sm.fit(data, sm.HMM(2, method="viterbi"), tolerance=0)
    path = model.decode(data)
    assert model.report.converged
    assert model.means[:, 0] == pytest.approx([data.values[path == state].mean() for state in (0, 1)])


def test_a_state_that_is_never_left_or_never_reached_keeps_valid_rows():
    start = sm.HMM(
        None, [1, 0, 0], [[0, 1, 0], [0.5, 0.5, 0], [0.2, 0.3, 0.5]], [[1, 0], [0, 1], [0.4, 0.6]], "ab", smoothing=0
    )
    model = sm.fit(["ab"], start)
    assert model.transitions.tolist() == start.transitions.tolist()
    assert model.emissions[2].tolist() == [0.4, 0.6]


def test_a_collapsing_state_is_held_and_named():
    values = np.append(np.random.default_rng(0).normal(0, 1, 300), [7.0] * 50)
    model = sm.fit(values, sm.HMM(2))
    assert "1 held at the least variance" in repr(model)
    assert np.isfinite(model.report.bits)


def test_a_flat_channel_is_refused():
    with pytest.raises(sm.InputError, match='the channel "1" is 4 throughout'):
        sm.fit(np.stack([np.arange(9), np.full(9, 4)], axis=1)[None], "hmm")


def test_a_fit_that_is_cut_short_says_so():
    report = sm.fit(sm.generate(random_hmm(3), 5), sm.HMM(3), max_iterations=2).report
    assert (report.converged, report.iterations) == (False, 2)
    assert "did not converge" in report.describe()


def test_an_impossible_sequence_costs_infinity_and_has_no_path():
    model = sm.HMM(transitions=np.eye(2), emissions=np.eye(2), alphabet="ab")
    result = sm.score(["aa", "abab"], model)
    assert result.table["bits"].to_list() == [1, np.inf]
    assert not result.positions["bits"].is_nan().any()
    for verb in (sm.decode, sm.fit):
        with pytest.raises(sm.InputError, match='"1" cannot occur'):
            verb(["aa", "abab"], model)


def test_state_distributions():
    model = random_hmm(3)
    assert model.distributions(3)[2] == pytest.approx(model.start @ model.transitions @ model.transitions)
    assert model.stationary() @ model.transitions == pytest.approx(model.stationary())


@pytest.mark.parametrize("switch", [0, 1e-6, 0.3])
def test_a_path_traced_in_parts_equals_the_one_traced_whole(switch, monkeypatch):
    moves = np.full((3, 3), switch) + np.eye(3) * (1 - 3 * switch)
    model = sm.HMM(transitions=moves, means=[0, 0.1, 0.2], variances=[1, 1, 1])
    data = sm.read([np.random.default_rng(seed).normal(0.1, 1, 5121 + seed) for seed in range(6)])
    whole, bits = model._trellis(data).best_paths()
    monkeypatch.setattr(trellis, "_CELLS_AT_ONCE", 2048)
    in_parts, bits_in_parts = model._trellis(data).best_paths()
    assert (in_parts == whole).all()
    assert (bits_in_parts == bits).all()


def test_states_chosen_on_a_sample_include_a_rare_one():
    random = np.random.default_rng(0)
    values = random.normal(np.arange(300_000) // 700 % 2 * 4)
    values[123_456:123_556] += 30
    model = sm.fit(values, "hmm", restarts=2, max_iterations=30)
    assert model.report.sampled < model.report.elements == 300_000
    assert np.sort(model.means[:, 0]) == pytest.approx([0, 4, 30], abs=0.3)
    assert f"tried on {model.report.sampled:,} elements" in repr(model)


def test_a_gap_in_a_path_is_not_a_state():
    with pytest.raises(sm.InputError, match="paths have a gap"):
        sm.fit(["ab", "ba"], "hmm", paths=["x?", "yx"])
