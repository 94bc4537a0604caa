"""What a table holds is still there after it is read and written."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

import seqmine as sm
from seqmine.io.writing import save_table


def with_facts(tmp_path, cells, separator=","):
    rows = [["id", "fact", "value_0", "value_1"], *([f"s{at}", cell, "1", "2"] for at, cell in enumerate(cells))]
    (path := tmp_path / "facts.csv").write_text("".join(separator.join(row) + "\n" for row in rows))
    return path


def sheet(path):
    return pl.read_excel(path, infer_schema_length=0, drop_empty_rows=False)


@pytest.mark.parametrize(
    "cells",
    [
        ["1.10", "1.2"],
        ["1", "1.0"],
        ["+4915112345", "+4915112346"],
        ["90210"] * 398 + ["02134"],
        ["12E3", "14E2"],
        ["100000000000000000000", "1"],
        ["0.12345678901234567891", "1.5"],
        ["1234567890123456789", "1.5"],
        ["1.5", "x"],
    ],
)
def test_attributes_stay_text_if_a_number_would_lose_something(tmp_path, cells):
    assert sm.read(with_facts(tmp_path, cells)).attributes["fact"].to_list() == cells


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1234567890123456789", "1234567890123456788"], ",", [1234567890123456789, 1234567890123456788]),
        (["70", "NA", "", "-3", "0"], ",", [70, None, None, -3, 0]),
        (["1.5", "2", "3.0", "NaN", "1e-07", "0.30000000000000004"], ",", [1.5, 2.0, 3.0, None, 1e-7, 0.1 + 0.2]),
        (["1,5", "1.000"], ";", [1.5, 1000.0]),
        (['"1,000,000"', "0"], ",", [1_000_000, 0]),
    ],
)
def test_attributes_are_numbers_if_that_loses_nothing(tmp_path, cells, separator, expected):
    facts = sm.read(with_facts(tmp_path, cells, separator)).attributes["fact"]
    assert repr(facts.to_list()) == repr(expected)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_long_whole_numbers_keep_their_digits(tmp_path, suffix):
    accounts = [1234567890123456789, 1234567890123456788]
    sm.convert(with_facts(tmp_path, map(str, accounts)), out := tmp_path / f"out.{suffix}", output_layout="rows")
    assert sm.read(out).attributes["fact"].to_list() == accounts


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ({"a": [1, None, 2, None], "b": [1, None, 2, None]}, "a,b\n1.0,1.0\nNaN,NaN\n2.0,2.0\nNaN,NaN\n"),
        ({"a": [None, 1, 2, None, None]}, "a\nNaN\n1.0\n2.0\nNaN\nNaN\n"),
        (np.array([[[1, 2], [np.nan, np.nan], [3, 4]]]), "channel_0,channel_1\n1.0,2.0\nNaN,NaN\n3.0,4.0\n"),
    ],
)
def test_gaps_are_spelled_out_where_no_time_holds_the_row(tmp_path, data, text):
    sm.convert(data, tmp_path / "gaps.csv")
    sm.convert(data, tmp_path / "gaps.xlsx")
    assert (tmp_path / "gaps.csv").read_text() == text
    assert sheet(tmp_path / "gaps.xlsx").height == text.count("\n") - 1


def test_each_column_of_instants_has_its_own_format(tmp_path):
    table = pl.DataFrame({"time": [datetime(2024, 1, 1, 10, tzinfo=UTC)], "since": [datetime(2020, 1, 1, 9, 30)]})
    save_table(table, path := tmp_path / "t.csv", "csv")
    assert path.read_text() == "time,since\n2024-01-01T10:00:00+00:00,2020-01-01T09:30:00\n"


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_nested_cells_are_json(tmp_path, form):
    table = pl.DataFrame({"id": ["a", "b"], "meta": [{"k": 1}, None], "tags": [["é", "y"], []]})
    save_table(table, path := tmp_path / f"t.{form}", form)
    rows = (pl.read_csv if form == "csv" else sheet)(path).rows()
    assert rows == [("a", '{"k":1}', '["é","y"]'), ("b", None, "[]")]


def test_attributes_of_events_are_kept_as_written(tmp_path):
    (path := tmp_path / "log.csv").write_text(
        "case_id,activity,account,version\n"
        "1,A,1234567890123456789,1.10\n1,B,1234567890123456789,1.10\n2,A,1234567890123456788,1.1\n"
    )
    assert sm.read(path).attributes.rows() == [(1234567890123456789, "1.10"), (1234567890123456788, "1.1")]
