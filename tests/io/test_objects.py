import numpy as np
import pandas as pd
import polars as pl
import pytest

import seqmine as sm


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("shape", "expected"), [((6,), (1, 6, 1)), ((2, 3), (2, 3, 1)), ((2, 3, 4), (2, 3, 4))])
def test_float_arrays_are_wrapped_without_a_copy(shape, expected, dtype):
    array = np.ones(shape, dtype)
    data = sm.read(array)
    assert (len(data), data.common_length, data.width) == expected
    assert np.shares_memory(data.values, array)


@pytest.mark.parametrize(
    "given",
    [
        [1, None, 3],
        [1.0, float("nan"), 3],
        [[1, None, 3]],
        (np.array([1, np.nan, 3]),),
        np.array([1, np.nan, 3], ">f8"),
        np.array([1, 0, np.nan, 0, 3], np.float16)[::2],
        np.ma.array([1, 99, 3], mask=[0, 1, 0]),
        pd.Series([1, None, 3]),
        pd.Series([1, None, 3], dtype="Int64"),
        pl.Series([1, None, 3]),
    ],
)
def test_every_way_to_write_a_series_with_a_gap(given):
    data = sm.read(given)
    np.testing.assert_array_equal(list(data), [[1, np.nan, 3]])
    assert data.missing == 1


def test_kind_decides_what_digits_are():
    assert sm.read([[1, 20]], kind="symbols")[0] == ["1", "20"]
    assert sm.read([[[2, 1, 2], 3]], kind="itemsets")[0] == [["1", "2"], ["3"]]
    assert sm.read([[[2, 1], [3, 4]]]).width == 2
    assert list(sm.read(["añ€", ""])) == [["a", "ñ", "€"], []]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "holds no sequences"),
        (np.empty((0, 3)), "holds no sequences"),
        (np.empty((3, 0)), "holds no values"),
        ({"a": [1], "b": []}, 'sequence "b" is empty'),
        ([[1, 2], [3, "x"]], 'sequence "1", position 1: "x" is not a number'),
        (["x", 2, 3], 'position 0: "x" is not a number'),
        ([[1, 2], ["3", "4"]], '"3" is not a number'),
        ([[1, 2j]], "is not a number"),
        (np.array([[1, 2], [np.nan, -np.inf]]), 'sequence "1", position 1: -inf is not a finite number'),
        (np.array([1, np.inf], np.float32), "position 1: inf"),
        ([1e200], "beyond the limit"),
        ([[[1, 2]], [[1]]], "has 1 channel, but the first has 2"),
        ([[[1, 2], [3]]], "one number for each channel"),
        ([["a", None]], "is not a symbol"),
        ({1: [1], "1": [2]}, 'the id "1" names more than one'),
        ({"a": 1}, "is not a list"),
        (np.ones((1, 1, 1, 1)), "4 dimensions"),
        (np.array(["2020-01-01"], "datetime64[ns]"), "holds dates"),
        (3.5, "of type float"),
        (None, "of type NoneType"),
    ],
)
def test_bad_values_are_named_with_their_place(given, message):
    with pytest.raises(sm.InputError, match=message):
        sm.read(given)


def test_options_that_do_not_apply_are_refused():
    for given, options in (([1], {"time": "t"}), (sm.read([1]), {"kind": "symbols"})):
        with pytest.raises(sm.InputError, match="does not apply"):
            sm.read(given, **options)
