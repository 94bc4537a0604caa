import gzip
import sys
from io import BytesIO, TextIOWrapper

import polars as pl
import pytest

from seqmine.errors import InputError
from seqmine.io.reading import read

LOG = pl.DataFrame({"id": ["007", "NA", "007"], "time": [2, 1, 1], "item": ["b", "c", "a"]})
EXPECTED = {"007": ["a", "b"], "NA": ["c"]}


def written(form):
    getattr(LOG, f"write_{form}")(file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("form", ["csv", "ndjson", "json", "parquet", "ipc", "ipc_stream", "excel"])
def test_standard_input_in_any_format(monkeypatch, by_id, form):
    monkeypatch.setattr(sys, "stdin", TextIOWrapper(BytesIO(written(form))))
    assert by_id(read("-")) == EXPECTED


def test_gzipped_json(read_written, by_id):
    assert by_id(read_written(gzip.compress(written("ndjson")), "t.jsonl.gz")) == EXPECTED


def test_a_name_is_not_a_pattern(read_written, by_id):
    assert by_id(read_written(written("parquet"), "t[1].parquet")) == EXPECTED


@pytest.mark.parametrize(("form", "name"), [("parquet", "t.parquet"), ("ipc", "t.arrow"), ("excel", "t.xlsx")])
@pytest.mark.parametrize("kept", [0, 10, -30])
def test_damaged_files(read_written, form, name, kept):
    with pytest.raises(InputError, match=f"{name} is not a.*damaged"):
        read_written(written(form)[:kept], name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"x": 1}\n\n{"x": ', "line 3 is not valid JSON"),
        ('[\n{"x": 1},\n{"x" 2}]', "line 3 is not valid JSON"),
        ('{"x": 1}\n5', "line 2: this is not an object"),
        ('{"x": 1}\n{"x": NaN}', "line 2: NaN"),
        ('{"x": 1}\n{"x": [1]}', 'line 2: "x" holds another type'),
        ('{"id": 1, "item": "a"}\n\n{"id": 1}', 'line 3, column "item"'),
        ('[{"id": 1, "item": "a"}, {"id": 1}]', 'object 2, column "item"'),
        ("[]", "no values"),
        ("\n", "is empty"),
    ],
)
def test_faults_in_json(read_written, text, message):
    with pytest.raises(InputError, match=message):
        read_written(text, "t.jsonl")
