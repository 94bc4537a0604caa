from typing import get_args

import numpy as np
import pytest

import seqmine as sm
from seqmine.io.formats import FORMATS
from seqmine.io.saving import Written
from seqmine.io.writing import TABLE_FORMATS

TEXT = {
    "stocks": ["csv", "tsv", "jsonl", "json", "ts", "alz"],
    "dna": ["csv", "jsonl", "fa", "spmf", "seq", "cspade", "xes"],
    "baskets": ["csv", "spmf", "cspade"],
    "motion": ["csv", "ts"],
}
BINARY = {"stocks": ["npy"], "motion": ["npy"]}


def test_every_format_that_can_be_written_is_offered():
    assert set(get_args(Written)) == {*TABLE_FORMATS, *(name for name, known in FORMATS.items() if known.written)}


@pytest.mark.parametrize("name", TEXT)
def test_values_survive_every_file_that_holds_them(name, tmp_path):
    data = sm.sample(name)
    endings = [
        *TEXT[name],
        *(f"{ending}.gz" for ending in TEXT[name]),
        "xlsx",
        "parquet",
        "arrow",
        *BINARY.get(name, []),
    ]
    for ending in endings:
        result = sm.convert(data, file := tmp_path / f"out.{ending}")
        again = sm.read(file)
        assert result.summary.startswith(f"Wrote {file}: {data.describe()}")
        assert (again.kind, again.lengths.tolist()) == (data.kind, data.lengths.tolist())
        if data.kind == "numbers":
            # Excel keeps 16 digits.
            np.testing.assert_allclose(again.values, data.values, rtol=1e-15 * (ending == "xlsx"))
        else:
            assert list(again) == list(data)


def test_what_is_lost_is_said_and_what_does_not_fit_is_refused(tmp_path):
    assert sm.convert("sample:stocks", tmp_path / "s.npy").summary.endswith("npy could not keep ids, times.")
    with pytest.raises(sm.InputError, match="cannot be written as fasta"):
        sm.convert("sample:stocks", tmp_path / "s.fa")
    assert [file.name for file in tmp_path.iterdir()] == ["s.npy"]
