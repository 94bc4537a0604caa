from dataclasses import replace
from itertools import product

import numpy as np
import pyhmmer
import pytest

import seqmine as sm
from seqmine.models import profile_scoring
from tests.oracles.chains import global_paths, local_paths

pytestmark = pytest.mark.kernels
PLAIN = sm.ProfileHMM("global", smoothing=0, weighting=False)


def random_profile(length, size, mode, seed=0):
    random = np.random.default_rng(seed)
    moves = random.dirichlet([1] * 3, (length + 1, 3))
    moves[-1, :, 2] = 0
    return sm.ProfileHMM(
        mode,
        alphabet=[f"s{n}" for n in range(size)],
        frequencies=random.dirichlet([5] * size),
        emissions=random.dirichlet([1] * size, length),
        transitions=moves / moves.sum(axis=2, keepdims=True),
    )


def test_the_published_probabilities():
    model = sm.fit(["AGAAACT", "AGGAATT", "TGAATCT"], PLAIN)
    bits = sm.score(["AGAAACT", "TGGATTT", "CGAAACT"], model).table["bits"].to_numpy()
    assert np.exp2(-bits) == pytest.approx([16 / 81, 1 / 81, 0])


def test_the_published_counts():
    counts = sm.fit(["AG---C", "A-AG-C", "AG-AA-", "--AAAC", "AG---C"], replace(PLAIN, matches=[0, 1, 5])).counts
    moves = {
        f"{'MID'[a]}{node}>{'MID'[b]}{node + (b != 1)}": count
        for (node, a, b), count in np.ndenumerate(counts["moves"])
        if count
    }
    assert moves == {
        **{"M0>M1": 4, "M0>D1": 1, "M1>M2": 3, "M1>D2": 1, "D1>D2": 1, "M2>M3": 2, "M2>I2": 1},
        **{"D2>I2": 2, "I2>I2": 4, "I2>M3": 2, "I2>D3": 1, "M3>M4": 4, "D3>M4": 1},
    }
    assert counts["matches"][:, :3].tolist() == [[4, 0, 0], [0, 0, 3], [0, 4, 0]]
    assert counts["inserts"][2, :3].tolist() == [6, 0, 1]


@pytest.mark.parametrize("at_once", [1, 1 << 22])
@pytest.mark.parametrize("mode", ["global", "local"])
@pytest.mark.parametrize(("length", "size"), [(1, 2), (2, 31), (3, 4), (3, 40)])
def test_small_profiles_equal_the_enumeration_of_all_paths(length, size, mode, at_once, monkeypatch):
    monkeypatch.setattr(profile_scoring, "_CELLS_AT_ONCE", at_once)
    model, random = random_profile(length, size, mode, length), np.random.default_rng(0)
    lists = [random.integers(0, size, n % 5).tolist() for n in range(19)]
    data = sm.read([[model.alphabet[code] for code in codes] for codes in lists], kind="symbols")
    table, (slots, _) = sm.score(data, model).table, model._scorer.paths(*model.residues(data))
    parameters = model.emissions, model.transitions, model.frequencies
    used = profile_scoring.occupancy(model.transitions)
    for row, codes in enumerate(lists):
        own = tuple(slots[data.offsets[row] : data.offsets[row + 1]])
        if mode == "global":
            paths = global_paths(*parameters, codes)
            assert 2 ** -table["bits"][row] == pytest.approx(sum(p for _, p in paths), rel=1e-9)
            assert max(p for path, p in paths if path == own) == pytest.approx(max(p for _, p in paths))
        else:
            paths = local_paths(*parameters, used / (used @ np.arange(length, 0, -1)), codes)
            assert 2 ** table["log_odds"][row] == pytest.approx(sum(p for _, p in paths), rel=1e-5)


def test_global_scores_survive_what_underflows():
    model = random_profile(900, 4, "global")
    moves = np.array(model.transitions)
    moves[:-1] = [0.98, 0.01, 0.01]
    model = replace(model, transitions=moves)
    # One symbol has to pass some 900 deletes, at 6.6 bits each.
    assert 5900 < model.bits(["s0"]) < 6000
    short = random_profile(3, 4, "global")
    codes = np.array([0, 3, 1, 1, 4, 2], np.int32)
    assert short._scorer._in_logs(codes) == pytest.approx(short._scorer.log_odds(codes, np.array([0, 6])))


def test_generated_sequences_have_the_profiles_probabilities():
    model = random_profile(2, 2, "global")
    drawn = [tuple(sequence) for sequence in sm.generate(model, 20_000)]
    for sequence in (s for n in range(4) for s in product(model.alphabet, repeat=n)):
        assert drawn.count(sequence) / len(drawn) == pytest.approx(
            2 ** -model.costs(sm.read([list(sequence), ["s0"]]))[0], abs=0.01
        )


def test_sequences_that_merely_have_one_length_are_aligned_first():
    text = "".join(sm.sample("dna")[0])
    shifted = [text[start : start + 60] for start in (0, 2, 3, 5)]
    chosen, taken = (sm.fit(shifted, sm.ProfileHMM(aligned=aligned)).report.bits for aligned in (None, True))
    assert chosen < 0.6 * taken


def test_copies_count_for_little():
    family = ["ACGTACGT"] * 20 + ["TTGTACGA"]
    weighted, plain = (sm.fit(family, replace(PLAIN, weighting=on)).emissions[0, 3] for on in (True, False))
    assert plain == pytest.approx(1 / 21)
    assert weighted > 0.2


def test_a_profile_trained_without_an_alignment_finds_its_family_and_where_it_lies():
    data = sm.sample("dna")
    model = sm.fit(data.take(range(6)), "profilehmm")
    odds = sm.score(data, model).table["log_odds"]
    assert odds[:8].min() > 50 > 10 > odds[8:].max()
    runs = sm.decode([data[10] + data[7] + data[20] + data[6]], model).table.filter(state="outside")
    edges = np.cumsum([0, *data.lengths[[10, 7, 20]]])
    assert np.abs(runs.filter(runs["length"] > 10).select("start", "end").to_numpy().ravel() - edges).max() < 10


def test_a_profile_of_four_globins_ranks_all_45_first(real_data):
    model = sm.fit(real_data / "symbols/families/globins4.sto", "profilehmm")
    globins, others = (
        sm.score(real_data / f"symbols/{name}", model).table for name in ("families/globins45.fa", "proteome.faa")
    )
    assert len(globins) == 45
    assert globins["log_odds"].min() > others["log_odds"].max()


def test_hmmers_profile_gives_hmmers_scores_and_top_three(real_data):
    path, proteome = real_data / "symbols/families/Pkinase.hmm", sm.read(real_data / "symbols/proteome.faa")
    amino = pyhmmer.easel.Alphabet.amino()
    targets = [
        pyhmmer.easel.TextSequence(name=id, sequence="".join(proteome[id])).digitize(amino) for id in proteome.ids
    ]
    with pyhmmer.plan7.HMMFile(path) as file:
        (hits,) = pyhmmer.hmmsearch(file.read(), targets, cpus=1)
    table = sm.score(proteome, path).table.sort("log_odds", descending=True)
    assert table["id"][:3].to_list() == [hit.name for hit in hits][:3]
    assert table["log_odds"][:3].to_list() == pytest.approx([hit.pre_score for hit in hits][:3], abs=0.02)
