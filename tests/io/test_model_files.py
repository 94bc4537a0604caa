import gzip
import json
from pathlib import Path

import numpy as np
import pytest

import seqmine as sm

SAVED = Path(__file__).parents[1] / "saved"
PROFILE = """\
HMMER3/f [3.4 | Aug 2023]
NAME  tiny
LENG  2
ALPH  DNA
HMM          A        C        G        T
            m->m     m->i     m->d     i->m     i->i     d->m     d->d
  COMPO   1.38629  1.38629  1.38629  1.38629
          1.38629  1.38629  1.38629  1.38629
          0.69315  1.38629  1.38629  0.69315  0.69315  0.00000        *
      1   0.69315  0.69315        *        *      1 a - - -
          1.38629  1.38629  1.38629  1.38629
          0.00000        *        *  0.69315  0.69315  0.69315  0.69315
      2         *        *  0.28768  1.38629      2 g - - -
          1.38629  1.38629  1.38629  1.38629
          0.00000        *        *  0.69315  0.69315  0.00000        *
//
"""


@pytest.fixture
def written(tmp_path):
    def write(text, name="m.hmm"):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["m.hmm", "m.hmm.gz"])
def test_a_hmmer_profile(written, name):
    model = sm.load(written(PROFILE.replace("\n", "\r\n"), name))
    assert model.describe() == "local profile tiny of 2 columns"
    assert model.emissions == pytest.approx(np.array([[0.5, 0.5, 0, 0], [0, 0, 0.75, 0.25]]), abs=1e-5)
    assert model.transitions[0] == pytest.approx(np.array([[0.5, 0.25, 0.25], [0.5, 0.5, 0], [1, 0, 0]]), abs=1e-5)


def test_one_of_several_profiles(written):
    path = written(PROFILE + PROFILE.replace("tiny", "other"))
    assert sm.load(path, name="other").title == "other"
    with pytest.raises(sm.InputError, match='has the profiles "tiny", "other"'):
        sm.load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("//", "", 'does not end in a line "//"'),
        ("LENG  2", "LENG  3", "LENG says 3 nodes"),
        ("LENG  2\n", "", "needs a LENG line"),
        ("0.28768", "0.9", "line 13: there should be 4 numbers"),
        ("0.28768", "nan", "line 13"),
        ("HMMER3/f", "HMMER2.0", "hmmconvert"),
    ],
)
def test_a_broken_profile(written, old, new, message):
    with pytest.raises(sm.InputError, match=message):
        sm.load(written(PROFILE.replace(old, new)))


@pytest.mark.parametrize(
    ("name", "sequence", "bits"),
    [
        ("combined", "abca", 6.17492),
        ("hmm", "abca", 6.29527),
        ("profile", "ACG", 3.34563),
        ("frames", [2, 3, 2.5], 4.98002),
        ("arima", [2, 3, 2.5], 6.24229),
    ],
)
def test_saved_models_keep_opening(name, sequence, bits):
    assert sm.load(SAVED / f"{name}-1.model").bits(sequence) == pytest.approx(bits, abs=1e-4)


def test_a_saved_autoregression_keeps_the_error_of_its_parameters():
    table = sm.predict([2, 3, 2.5], SAVED / "ar-1.model", steps=1, backtest=0).table
    assert table["upper"][0] == pytest.approx(5.94003, abs=1e-4)


def test_white_space_may_change_but_nothing_else(written):
    text = (SAVED / "hmm-1.model").read_text()
    assert sm.load(written(json.dumps(json.loads(text)))).states == ("0", "1")
    for changed, message in (
        (text.replace('"0"', '"x"'), "fails its checksum"),
        (text[:200], "fails its checksum"),
        (text.replace('"version": 1', '"version": 2'), "Upgrade seqmine"),
        ("[1, 2]", "not a file saved by seqmine"),
    ):
        with pytest.raises(sm.InputError, match=message):
            sm.load(written(changed))
    with pytest.raises(sm.InputError, match="is a saved model, not data"):
        sm.read(written(text))
