from datetime import datetime

import pandas as pd
import pytest

from seqmine.errors import InputError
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


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("user_id,timestamp,date,event|u,1704103260,2024-01-01,B|u,1704103200,2024-01-01,A", datetime(2024, 1, 1, 10)),
        ("id,event,timestamp,due_date|1,A,1704103200,2024-03-01|1,B,1704103260,2024-02-01", datetime(2024, 1, 1, 10)),
        ("id,event,timestamp,due_date|1,A,5,2024-03-01|1,B,6,2024-02-01", 5),
        (f"id,event,created_at,due_at|1,A,{T1},{T3}:00|1,B,{T2},{T4}:00", datetime(2024, 1, 1, 10)),
        ("id,date,hour,event|1,2024-01-01,11,B|1,2024-01-01,9,A", datetime(2024, 1, 1, 9)),
        ("id,date,hour,minute,event|1,2024-01-01,9,30,B|1,2024-01-01,9,5,A", datetime(2024, 1, 1, 9, 5)),
    ],
)
def test_time_beside_a_column_of_dates(read_written, by_id, text, first):
    data = read_written(lines(text))
    assert (list(by_id(data).values()), data.times.values[0].item()) == ([["A", "B"]], first)


@pytest.mark.parametrize("hours", [[11, 9], ["11:00", "09:00"]])
def test_hours_beside_dates_held_as_midnights(hours):
    data = read(pd.DataFrame({"id": 1, "date": pd.to_datetime(["2024-01-01"] * 2), "hour": hours, "x": [2, 1]}))
    assert data.times.values.tolist() == [datetime(2024, 1, 1, 9), datetime(2024, 1, 1, 11)]


@pytest.mark.parametrize(
    ("text", "message", "time"),
    [
        (f"id,event,created_at,due_at|1,A,{T1},{T4}:00|1,B,{T2},{T3}:00", "created_at.*due_at", "created_at"),
        (f"made,due,x|{T1},{T4},1|{T2},{T3},2", "made.*due", "made"),
        ("id,date,timestamp,event|1,2024-01-01,50,A|1,2024-01-02,7,B", "date.*timestamp", "date"),
        ("id,date,hour,event|1,2024-01-01,23,A|1,2024-01-01,24,B", "hour.* from 0 to 23", "date"),
    ],
)
def test_unclear_times_are_refused(read_written, text, message, time):
    with pytest.raises(InputError, match=f"{message}.*time="):
        read_written(lines(text))
    assert read_written(lines(text), time=time).times.dated


@pytest.mark.parametrize(
    ("header", "a", "b"),
    [
        ("timestamp,userid,event,note", "1", "2"),
        ("timestamp,visitorid,event,itemid", "1", "2"),
        ("timestamp,user,event,product_id", "ann", "bob"),
        ("timestamp,user_id,event,product_id", "1", "2"),
        ("timestamp,ip,event,size", "10.0.0.1", "10.0.0.2"),
    ],
)
def test_events_belong_to_whoever_acts(read_written, by_id, header, a, b):
    text = f"{header}|{T1},{a},A,1|{T2},{a},B,1|{T3},{b},A,2|{T4},{b},C,1"
    assert by_id(read_written(lines(text))) == {a: ["A", "B"], b: ["A", "C"]}


@pytest.mark.parametrize(
    "text",
    [
        "order,activity_id,activity,time|1,1,A,1|1,2,B,2|2,1,A,3|2,2,B,4",
        "order,activity_id,activity,time|1,1,A,1|1,2,B,2|2,3,A,3|2,2,B,4",
        "time,visitorid,event,itemid,transactionid|1,1,A,5,|2,1,B,6,9|3,2,A,5,|4,2,B,7,8",
        "time,task_id,event|1,1,A|2,1,B|3,2,A|4,2,B",
    ],
)
def test_ids_among_other_codes(read_written, by_id, text):
    assert by_id(read_written(lines(text))) == {"1": ["A", "B"], "2": ["A", "B"]}


def test_first_column_or_thing_is_refused(read_written):
    with pytest.raises(InputError, match=r"team.*task_id.*id="):
        read_written(lines("team,task_id,event,time|x,1,A,1|x,2,B,2|y,1,A,3|y,2,B,4"))


def test_words_that_end_in_id_are_series(read_written):
    assert read_written(lines("time,humid,paid|1,5,7|2,5,7|3,6,8")).ids == ("humid", "paid")
