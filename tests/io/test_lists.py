import numpy as np
import pandas as pd
import polars as pl
import pytest

from seqmine.errors import InputError
from seqmine.io.reading import read


@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({"id": ["a", "b", "c"], "path": [["x", "y"], [], None]}, {}, {"a": ["x", "y"], "b": [], "c": []}),
        ({"x": [[1.5, None], [2.0]]}, {}, {"0": [1.5, None], "1": [2]}),
        ({"x": [[1, 2]], "y": [[3, 4]]}, {}, {"0": [[1, 3], [2, 4]]}),
        ({"x": [[[1, 2], [3, 4]]]}, {}, {"0": [[1, 2], [3, 4]]}),
        ({"items": [[7, 8]]}, {}, {"0": ["7", "8"]}),
        ({"x": [[7, 8]]}, {"kind": "itemsets"}, {"0": [["7"], ["8"]]}),
        ({"x": [[["b", "a", "b"], ["c"]], [["a"]]]}, {}, {"0": [["a", "b"], ["c"]], "1": [["a"]]}),
        ({"id": [1, 1], "t": [2, 1], "items": [["c"], ["b", "a"]]}, {}, {"1": [["a", "b"], ["c"]]}),
        ({"id": [1, 2, 1], "items": [["c"], ["a"], ["b"]]}, {}, {"1": [["c"], ["b"]], "2": [["a"]]}),
    ],
)
def test_lists(by_id, make, columns, options, expected):
    assert by_id(read(make(columns), **options)) == expected


def test_times_and_attributes():
    data = read(pl.DataFrame({"label": [1, 2], "age": [3, 4], "time": [[1, 5], [2]], "x": [[1, 2], [3]]}))
    assert (data.times.values.tolist(), data.attributes.rows()) == ([1, 5, 2], [("1", 3), ("2", 4)])


def test_series_of_arrays():
    assert read(pl.Series(np.arange(6).reshape(2, 3)))["1"].tolist() == [3, 4, 5]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [["a"], ["b", None]]}, 'row 1, column "x": the item is missing'),
        ({"x": [[1], [2]], "y": [[1], [2, 3]]}, "row 1.*not as long"),
        ({"x": [[[1]], [[2, 3]]]}, 'row 1.*kind="itemsets"'),
        ({"x": [["a"]], "y": [["b"]]}, "item="),
        ({"time": [[2, 1]], "x": [[1, 2]]}, "backwards"),
        ({"time": [[[1]]], "x": [[1]]}, "cell of its own"),
        ({"x": [[]]}, "no values"),
    ],
)
def test_refusals(columns, message):
    with pytest.raises(InputError, match=message):
        read(pl.DataFrame(columns))
