"""Each format gives back what was written to it, or says what it could not keep."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqmine as sm
from seqmine.data.alphabet import Alphabet
from seqmine.data.events import from_events
from seqmine.data.times import Times
from seqmine.io.formats import FORMATS, module_of

WRITTEN = [name for name, known in FORMATS.items() if known.written]
AWKWARD = ["007", "7", "NA", "=1+1", "<b>", "é", "日本", "-1", "-2", "0", "a&b", '"', "a,b", "@x", "%", "1.0", "null"]
WORDS = st.sampled_from(AWKWARD)
PHRASES = st.sampled_from([*AWKWARD, "two words", "#1", "//", "a:b"])
RESIDUES = st.sampled_from("ACGT-.")
NUMBERS = st.floats(-1e100, 1e100)
GAPPY = NUMBERS | st.just(float("nan"))


def ragged(elements, shortest=0):
    return st.lists(st.lists(elements, min_size=shortest, max_size=5), min_size=1, max_size=4)


def equal(elements):
    rows = st.integers(1, 5).map(lambda length: st.lists(elements, min_size=length, max_size=length))
    return rows.flatmap(lambda row: st.lists(row, min_size=1, max_size=4))


def sets(items):
    return st.lists(items, min_size=1, max_size=3)


# A format, a kind, values that it can hold, and what else it keeps.
CASES = [
    ("spmf", "symbols", ragged(PHRASES), "whole"),
    ("spmf", "itemsets", ragged(sets(PHRASES)), "whole"),
    ("spmf", "itemsets", ragged(sets(st.integers(1, 12))), ""),
    ("cspade", "symbols", ragged(WORDS, 1), "ids whole"),
    ("cspade", "itemsets", ragged(sets(WORDS), 1), "ids whole"),
    ("lines", "symbols", ragged(WORDS.filter("-2".__ne__), 1), ""),
    ("xes", "symbols", ragged(PHRASES | st.just(" a\n\tb ")), "ids dates label description"),
    ("fasta", "symbols", ragged(RESIDUES) | st.just([["A"] * 120, ["C"] * 61]), "ids description"),
    ("stockholm", "symbols", equal(RESIDUES), "ids description"),
    ("alz", "symbols", equal(st.sampled_from('Aaé0123#"')), ""),
    ("alz", "numbers", equal(GAPPY), ""),
    ("ts", "numbers", ragged(GAPPY, 1) | ragged(st.tuples(GAPPY, GAPPY), 1), "label"),
    ("ucr", "numbers", ragged(NUMBERS, 1), "label"),
    ("npy", "numbers", equal(GAPPY) | equal(st.tuples(GAPPY, GAPPY)), ""),
    ("npy", "symbols", equal(PHRASES), ""),
]


def written(data, format):
    module_of(format).write(data, file := BytesIO(), notes := [])
    return file.getvalue(), notes


@pytest.mark.parametrize(("format", "kind", "values", "keeps"), CASES, ids=[f"{c[0]}-{c[1]}" for c in CASES])
@given(drawn=st.data())
def test_reading_gives_back_what_was_written(read_written, format, kind, values, keeps, drawn):
    def column(texts, unique=False):
        return pl.Series(values=drawn.draw(st.lists(texts, min_size=len(data), max_size=len(data), unique=unique)))

    data = sm.read(drawn.draw(values), kind=kind)
    texts = {
        "label": WORDS.filter(lambda word: format != "ucr" or word not in ('"', "a,b", "1.0")),
        "description": PHRASES,
    }
    attributes = pl.DataFrame({name: column(texts[name]) for name in texts if name in keeps})
    data = replace(data, attributes=attributes if attributes.width else None)
    if "ids" in keeps:
        data = replace(data, names=column(WORDS, unique=True))
    if (steps := np.arange(data.offsets[-1]) * 1001).size and "whole" in keeps:
        data = replace(data, times=Times(steps))
    elif steps.size and "dates" in keeps:
        zone = drawn.draw(st.sampled_from([None, "UTC", "Asia/Kolkata"]))
        data = replace(data, times=Times(np.datetime64("2024-03-31", "us") + steps * 500, zone=zone))
    content, notes = written(data, format)
    back = read_written(content, "t", input_format=format, kind=kind if kind == "itemsets" else None)
    assert (notes, back.kind, back.ids) == ([], kind, data.ids)
    np.testing.assert_equal(list(back), list(data))
    np.testing.assert_equal(back.times and back.times.values, data.times and data.times.values)
    assert back.attributes.equals(attributes) if attributes.width else back.attributes is None


def log():
    times = Times(np.array(["2024-01-01"] * 3 + ["2024-01-02"], "datetime64[D]"))
    parts = {"names": pl.Series(["case 1"]), "attributes": pl.DataFrame({"age": [3]})}
    return from_events(np.array([1, 0, 1, 0]), np.array([0, 4]), Alphabet(("A", "C")), times, **parts)


MENDED = 'some characters of ids ("case 1" is written "case_1")'


@pytest.mark.parametrize(
    ("format", "expected", "lost"),
    [
        ("xes", [["A", "C"], ["A"]], []),
        ("spmf", [["A", "C"], ["A"]], ["ids", "times", "repeats of an item at one time", 'the attribute "age"']),
        ("lines", list("CACA"), ["ids", "times", "which events were simultaneous", 'the attribute "age"']),
        ("fasta", list("CACA"), [MENDED, "times", "which events were simultaneous", 'the attribute "age"']),
    ],
)
def test_what_is_lost_is_noted(read_written, format, expected, lost):
    content, notes = written(log(), format)
    assert (read_written(content, "t", input_format=format)[0], notes) == (expected, lost)


def test_mended_ids_stay_distinct(read_written):
    content, _ = written(sm.read({"a b": "A", "a_b": "C", "": "G"}), "fasta")
    assert read_written(content, "t.fa").ids == ("a_b", "a_b_2", "_")


@pytest.mark.parametrize(
    ("format", "values", "message"),
    [
        ("fasta", [[1.5]], "it holds numbers, .* Write it as ts, ucr, npy, alz, csv or parquet"),
        ("fasta", [["ab"]], 'the symbol "ab"'),
        ("lines", [["a b"]], 'the symbol "a b", .* Write it as spmf, xes, npy, csv or parquet'),
        ("lines", [["a"], []], 'the sequence "1" is empty'),
        ("lines", [[">a"], ["b"]], "would make the file read as fasta"),
        ("xes", [[["a", "b"]]], "it holds itemsets, .* Write it as spmf, cspade, csv"),
        ("xes", [["\0"]], r'the symbol "\\x00"'),
        ("spmf", [[["a"], []]], "no empty itemsets"),
        ("stockholm", ["AC", "A"], "its lengths run from 1 to 2"),
        ("ucr", [[[1, 2]]], "it has 2 channels"),
        ("ucr", [[1, 2], [None]], 'the sequence "1" is all gaps'),
    ],
)
def test_values_that_do_not_fit_are_refused(format, values, message):
    with pytest.raises(sm.InputError, match=f"cannot be written as {format}: .*{message}"):
        written(sm.read(values), format)


@pytest.mark.parametrize("format", [name for name in WRITTEN if not FORMATS[name].binary])
@given(drawn=st.data())
def test_a_damaged_file_is_read_or_refused(read_written, format, drawn):
    data = sm.read([[1.5, 2], [3, 4]]) if format in ("ts", "ucr") else log()
    content, _ = written(data, format)
    start, cut = drawn.draw(st.integers(0, len(content))), drawn.draw(st.sampled_from([0, 1, 5, 1000]))
    stray = drawn.draw(st.sampled_from(["", "\n", " ", "x", "9", "é", "<", "-1", ",", "#"]))
    with suppress(sm.InputError):
        read_written(content[:start] + stray.encode() + content[start + cut :], "t", input_format=format)
