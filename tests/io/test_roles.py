import pandas as pd
import pytest

from seqmine.io.reading import read

T1, T2, T3, T4 = (f"2024-01-01 10:0{minute}" for minute in range(4))


def lines(text):
    return text.replace("|", "\n") + "\n"


@pytest.mark.parametrize("title", ["", "Unnamed: 0", "index"])
@pytest.mark.parametrize("ids", [("o1", "o2"), ("7", "8")])
def test_first_column_after_an_index_gives_ids(read_written, by_id, title, ids):
    a, b = ids
    text = f"{title},order,activity,timestamp|0,{a},A,{T1}|1,{b},A,{T2}|2,{a},B,{T3}|3,{b},C,{T4}"
    assert by_id(read_written(lines(text))) == {a: ["A", "B"], b: ["A", "C"]}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"company": [*"ABC"], "jan": [1, 2, 3], "feb": [4, 5, 6]}, {"A": [1, 4], "C": [3, 6]}),
        ({"shop_id": [7, 8, 9], "jan": [1, 2, 3], "feb": [4, 5, 6]}, {"7": [1, 4], "9": [3, 6]}),
        ({"label": [*"aaa"], "jan": [1, 2, 3], "feb": [4, 5, 6]}, {"0": [1, 4], "2": [3, 6]}),
        ({"x": [[1, 4], [2], [3, 6]], "age": [4, 5, 6]}, {"0": [1, 4], "2": [3, 6]}),
    ],
)
def test_filtered_frame_keeps_a_sequence_per_row(by_id, columns, expected):
    data = read(pd.DataFrame(columns).iloc[[0, 2]])
    assert (by_id(data), data.times) == (expected, None)


def test_sliced_frame_keeps_its_series_apart():
    frame = pd.DataFrame({"machine": [*"ababab"], "time": [1, 1, 2, 2, 3, 3], "temp": [1.5, 2, 3, 4, 5, 6]})
    data = read(frame[1:])
    assert (data.ids, data.values[:, 0].tolist()) == (("b", "a"), [2, 4, 6, 3, 5])
