from datetime import date, datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from seqmine.errors import InputError
from seqmine.io.reading import read

DAYS = [date(2020, 1, 1), date(2020, 1, 2)]


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"on": DAYS[::-1], "x": [None, 1], "ok": [True, False], "parts": [[1], [2]]}),
        pl.DataFrame({"on": ["2020-01-01", "2020-01-02"], "x": ["1", "n/a"]}),
        pl.DataFrame({"year": [2020.0] * 2, "month": [1, 1], "day": [1, 2], "x": [1.0, np.nan]}),
        pd.DataFrame({"x": [1, np.nan]}, index=pd.to_datetime(DAYS)),
        pd.DataFrame({"x": pd.array([1, None], "Int64")}, index=pd.period_range("2020-01-01", periods=2)),
        pd.DataFrame({"on": DAYS, "x": pd.array([1, None], "Float32")}, index=[7, 3]),
        pd.DataFrame({"on": DAYS, "x": np.array([1, None], object), "tag": pd.Categorical(["a", None])}),
    ],
)
def test_dated_frames(by_id, frame):
    data = read(frame)
    assert (by_id(data), data.times.values.tolist()) == ({"x": [1, None]}, DAYS)


def test_zones_are_kept():
    frame = pd.DataFrame({"x": [1, 2]}, index=pd.date_range("2020-06-01", periods=2, freq="h", tz="Europe/Oslo"))
    times = read(frame).times
    assert (times.zone, times.values[0].item()) == ("Europe/Oslo", datetime(2020, 5, 31, 22))


@pytest.mark.parametrize(
    ("frame", "times"),
    [
        (pd.DataFrame({"x": [1, 2]}, index=[1999, 2000]), [1999, 2000]),
        (pd.DataFrame({"x": [1, 2]}, index=pd.to_timedelta([0.5, 2], "s")), [0.5, 2]),
        (pl.DataFrame({"at": [time(0, 1), time(0, 2)], "x": [1, 2]}), [60, 120]),
        (pd.DataFrame({"x": [1, 2]}), None),
    ],
)
def test_plain_times(frame, times):
    data = read(frame)
    assert (data.ids, data.times and data.times.values.tolist()) == (("x",), times)


def test_index_of_names_gives_rows(by_id):
    data = read(pd.DataFrame([[1, 2], [3, 4]], index=["007", "NA"], columns=pd.to_datetime(DAYS)))
    assert (by_id(data), data.times.values.tolist()) == ({"007": [1, 2], "NA": [3, 4]}, DAYS)


def test_float32_stays_narrow():
    assert read(pl.DataFrame(np.ones((3, 2), np.float32))).values.dtype == np.float32


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (pd.DataFrame(np.ones((3, 3))), {}, "layout="),
        (pd.DataFrame(), {}, "no values"),
        (pl.DataFrame({"x": []}), {}, "no values"),
        (pl.DataFrame({"x": [1.0, np.inf]}), {}, 'row 1, column "x"'),
        (pd.DataFrame({"x": [1, 2, "oops"]}), {}, 'row 2, column "x": "oops"'),
        (pl.DataFrame({"x": [{"a": 1}, {"a": 2}]}), {"columns": "x"}, "cell of its own"),
        (pl.DataFrame({"x": [1]}), {"header": False}, "does not apply"),
    ],
)
def test_refusals(frame, options, message):
    with pytest.raises(InputError, match=message):
        read(frame, **options)


LOG = {"id": [7, 8, 7], "time": [2, 1, 1], "item": ["b", "c", "a"]}


@pytest.mark.parametrize(
    "make",
    [
        pl.LazyFrame,
        pa.table,
        lambda log: pa.table(log).to_reader(),
        lambda log: pl.DataFrame(log).to_struct(),
        lambda log: pl.DataFrame(log).cast({"item": pl.Categorical}),
        lambda log: pd.DataFrame(log, index=[3, 5, 9]).astype({"id": float}),
        lambda log: pd.DataFrame(log).set_index(["id", "time"]),
    ],
)
def test_logs_in_any_frame(by_id, make):
    assert by_id(read(make(LOG))) == {"7": ["a", "b"], "8": ["c"]}


@pytest.mark.parametrize("series", [pl.Series("x", [1, None]), pa.chunked_array([[1], [None]])])
def test_series(by_id, series):
    assert by_id(read(series)) == {"0": [1, None]}
