import numpy as np
import pytest

import seqmine as sm
from benchmarks.alignments import reference_rows, shared_pairs


def test_the_reference_pairs_of_balifam(real_data):
    paths = sorted(real_data.glob("symbols/balifam/*.afa"))
    shares = [shared_pairs(reference_rows(path), dict(sm.multialign(path).table.rows())) for path in paths]
    assert len(shares) == 6
    assert np.mean(shares) >= 0.85


def test_every_residue_is_kept_in_order_and_no_column_is_empty():
    family = dict(zip("abcdef", [*map("".join, sm.sample("dna").take(range(4))), "", "NNA"], strict=True))
    result = sm.multialign(family)
    assert {id: row.replace("-", "") for id, row in result.table.rows()} == family
    assert result.data.common_length == len(result.columns) == result.stats["columns"]
    assert result.columns["filled"].min() > 0


def test_events_align_too():
    steps = ["open", "triage", "ask", "answer", "solve", "close"]
    table = sm.multialign([steps, steps[:2] + steps[4:], steps]).table
    assert table["aligned"][1] == "open -> triage -> - -> - -> solve -> close"


def test_new_sequences_align_to_a_given_profile():
    profile = sm.fit(["GATTACAGG", "GATTACAGG", "GATCACAGG"], "profilehmm")
    assert sm.multialign(["TTACAGG", "GATTAC"], profile).table["aligned"].to_list() == ["--TTACAGG", "GATTAC---"]
    with pytest.raises(sm.InputError, match="must be a profile"):
        sm.multialign(["GATT"], sm.Markov())


@pytest.mark.parametrize("name", ["a.fasta", "a.sto"])
def test_an_alignment_saves_as_one(name, tmp_path):
    result = sm.multialign(sm.sample("dna").take(range(5)))
    result.save(tmp_path / name)
    assert list(sm.read(tmp_path / name)) == list(result.data)
