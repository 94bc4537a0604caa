import numpy as np
import pytest

import seqmine as sm


def test_a_file_is_mapped_and_not_copied(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(6.0).reshape(2, 3))
    data = sm.read(tmp_path / "x.npy")
    np.load(tmp_path / "x.npy", mmap_mode="r+")[1, 2] = 9
    assert [series.tolist() for series in data] == [[0, 1, 2], [3, 4, 9]]


def test_layouts(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(6).reshape(3, 2))
    assert sm.read(tmp_path / "x.npy", layout="columns")[1].tolist() == [1, 3, 5]
    assert sm.read(tmp_path / "x.npy", layout="channels")[0].tolist() == [[0, 1], [2, 3], [4, 5]]


def test_damaged_and_pickled_files_are_refused(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, np.arange(100.0))
    for content in (path.read_bytes()[:-8], path.read_bytes()[:20], b"", b"1,2,3\n"):
        path.write_bytes(content)
        with pytest.raises(sm.InputError, match=r"x\.npy is not a whole"):
            sm.read(path)
    np.save(path, np.array([[1], [2, 3]], object))
    with pytest.raises(sm.InputError, match=r"x\.npy is not a whole"):
        sm.read(path)


def test_a_missing_file_gets_a_hint(tmp_path):
    np.save(tmp_path / "prices.npy", np.ones(2))
    with pytest.raises(sm.InputError, match=r'no such file.*Did you mean "prices\.npy"'):
        sm.read(tmp_path / "price.npy")
