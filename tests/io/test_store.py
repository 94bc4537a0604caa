import mmap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import seqmine as sm
from seqmine.data.times import Times
from seqmine.io import store

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture
def saved(tmp_path):
    sm.Index(sm.sample("stocks"), size=2).save(tmp_path / "stocks.index")
    return tmp_path / "stocks.index"


@pytest.mark.parametrize("window", [None, 20])
def test_an_index_comes_back_whole(tmp_path, window):
    data = sm.sample("motion")
    values = data.values.astype(np.float32)
    values[5] = np.nan
    times = Times(np.arange(len(values)).astype("datetime64[us]"), zone="Europe/Paris")
    data = replace(
        data, values=values, missing=3, times=times, names=data.attributes["label"] + data.id_column(np.arange(60))
    )
    index = sm.Index(data, transform="haar", size=7, normalize="shift", window=window)
    index.save(tmp_path / "x")
    again = sm.load(tmp_path / "x")
    assert repr(again) == repr(index)
    assert sm.info(again).table.equals(sm.info(data).table)
    assert again.coefficients().equals(index.coefficients())
    call = (lambda x: sm.find(x, like="run1", start=3)) if window else (lambda x: sm.search(x, like="run1"))
    assert call(tmp_path / "x").table.equals(call(index).table)
    assert call(again).stats == call(index).stats
    assert call(again).stats["method"] == "index"


def test_an_index_is_mapped_and_can_be_saved_over_itself(saved):
    index = sm.load(saved)
    base = index.data.values
    while isinstance(base, np.ndarray):
        base = base.base
    assert isinstance(base, mmap.mmap)
    before = saved.read_bytes()
    index.save(saved)
    assert saved.read_bytes() == before


def test_format_version_1_opens():
    """Saved from generated walks with one gap, dates, ids and labels."""
    for name, call in (
        ("sequences-1.index", lambda x: sm.search(x, like="s3", normalize="zscore")),
        ("windows-1.index", lambda x: sm.find(x, like="s3", start=2, length=8, normalize="zscore")),
    ):
        index = sm.load(SAVED / name)
        assert (index.data.ids[-1], index.data.missing, str(index.data.times.values[0])) == ("s19", 1, "2024-01-01")
        assert index.data.attributes["label"][:2].to_list() == ["a", "b"]
        assert index.data["s0"][:3].tolist() == [0, 1, 3]
        assert call(index).stats["method"] == "index"
        assert call(index).table.equals(call(index.data).table)


def test_any_changed_byte_that_matters_is_noticed(saved):
    content, expected = saved.read_bytes(), sm.search(saved, like="FB").table
    noticed = 0
    for at in [*range(24), *np.random.default_rng(0).integers(len(content), size=200)]:
        saved.write_bytes(content[:at] + bytes([content[at] ^ 0x10]) + content[at + 1 :])
        try:
            index = sm.load(saved)
        except sm.InputError as error:
            noticed += "stocks.index" in str(error)
        else:
            assert sm.search(index, like="FB").table.equals(expected)
    assert noticed > 215


@pytest.mark.parametrize("size", [0, 10, 100, -1])
def test_a_truncated_file(saved, size):
    saved.write_bytes(saved.read_bytes()[:size])
    with pytest.raises(sm.InputError, match=r"stocks\.index .*damaged"):
        sm.load(saved)


def test_verify_spares_only_the_values(saved):
    content, values = saved.read_bytes(), sm.sample("stocks").values.tobytes()
    saved.write_bytes(content.replace(values, bytes(len(values))))
    with pytest.raises(sm.InputError, match='"values" fails its checksum'):
        sm.load(saved)
    assert not sm.load(saved, verify=False).data.values.any()


def test_a_newer_format_is_named(saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "VERSION", store.VERSION + 1)
        sm.Index([[1]]).save(saved)
    with pytest.raises(sm.InputError, match="Upgrade seqmine"):
        sm.load(saved)
