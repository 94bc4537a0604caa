import gzip
import subprocess
import sys

import numpy as np
import pytest

from seqmine.errors import InputError

CLEAN = "Date,a,b\n2020-01-01,1234.5,3\n2020-01-02,2.25,\n2020-01-13,-3.5,6000\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "aligned": "  " + CLEAN.replace(",\n", ",NA\n").replace(",", "   "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234").replace("6000", "6.000"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234").replace("6000", "6\xa0000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("6000", ' "6,000"'),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.split()),
    "stray spaces": CLEAN.replace(",", " , "),
    "typographic minus": CLEAN.replace("-3", "\u22123"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n").replace("3\n", "3\n  \n,,\n"),
    "empty column": CLEAN.replace("\n", ",\n"),
    "separator after each row": CLEAN.replace("\n", ",\n").replace("b,", "b"),
    "title": "Prices,,\n,,\n" + CLEAN,
    "export details": "Source,Bank\nExported,2024-01-01\n\n" + CLEAN,
    "comments": "# one, two, three\n# four\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "excel hint": "sep=;\n" + GERMAN,
    "newest first": "\n".join(CLEAN.split()[:1] + CLEAN.split()[:0:-1]),
    "gzip": gzip.compress(CLEAN.encode()),
    **{gap: CLEAN.replace(",\n", f",{gap}\n") for gap in [".", "NA", "n/a", "NaN", "null", "#N/A", '""']},
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_same_result_however_saved(read_written, by_id, form):
    data = read_written(SAVED_AS[form])
    assert by_id(data) == {"a": [1234.5, 2.25, -3.5], "b": [3, None, 6000]}
    assert data.times.values.astype(str).tolist() == ["2020-01-01", "2020-01-02", "2020-01-13"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\n2\n3", {"t": [1, 2, 3]}),
        ("1,2,3\n", {"0": [1, 2, 3]}),
        ("closing price\n1\n\n3\n\n\n", {"closing price": [1, None, 3]}),
        ("Prices\n\nx\n1\n2\n", {"x": [1, 2]}),
        ("x\n1,5\n2\n2,25\n", {"x": [1.5, 2, 2.25]}),
        ("x\n1,5\nNA\n1.234,5\n", {"x": [1.5, None, 1234.5]}),
        ("a,a,,A\n1,2,3,4\n", {"a": [1], "a_2": [2], "column_3": [3], "A": [4]}),
        ("*,^a$\n1,2\n", {"*": [1], "^a$": [2]}),
        ('"a" "b c"\n"1" 5 6\n"2" 7 8\n', {"a": [5, 7], "b c": [6, 8]}),
        ("date,7,9\n2020-01-01,1,2\n", {"7": [1], "9": [2]}),
        ("2020-01-01,1\n2020-01-02,2\n", {"t": [1, 2]}),
        ("a,1,2,3\nb,3,2,1\n", {"a": [1, 2, 3], "b": [3, 2, 1]}),
        ("a,b,note\n1,2,x\n3,4,y;z\n5,6,k\n", {"a": [1, 3, 5], "b": [2, 4, 6]}),
        ("date,x\n2020-01-01,1\n2020-01-02\n2020-01-03,3\n", {"x": [1, None, 3]}),
        ("a,b\n1.234,2.345\n", {"a": [1.234], "b": [2.345]}),
        ("a;b\n1,234;0,345\n", {"a": [1.234], "b": [0.345]}),
    ],
)
def test_small_files(read_written, by_id, text, expected):
    assert by_id(read_written(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "header but no rows"),
        ("Title\n\na,b\n1,2\n\n3,oops\n", 'line 6, column "b": "oops" is not a number'),
        ("a,b\noops,2\n3,4\n", 'line 2, column "a": "oops"'),
        ('a,note,b\n1,"two\nlines",2\n3,x,-inf\n', 'line 4, column "b": -inf is not a finite'),
        ("x\n1\nabout 5\n3\n", 'line 3, column "x": "about 5"'),
        ("a,b\n1,1e200\n", 'line 2, column "b": .* beyond the limit'),
        ("a,b\n$1.50,2\n$2.50,3\n", 'line 2, column "a"'),
        ("2020-01-01,oops\n2020-01-02,1\n", "line 1"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ('a,b\n1,2\n3,4"\n5,6"\n', "line 3: a quotation mark"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3: a quotation mark"),
        ("a;b\n987;1.234\n", 'line 2, column "b": "1.234" may be 1234 .*decimal='),
        ('a,b\n987,"1,234"\n', "decimal="),
        ("a;b\n1,5;2,5\n3,5;4.5\n", 'line 3, column "b": "4.5" is not a number with "," as'),
        ("probe,0,7,14\nx,0.5,0.25,1.5\ny,1.5,2.5,0.5\n", "header=True"),
    ],
)
def test_refusals_name_the_place_and_cause(read_written, text, message):
    with pytest.raises(InputError, match=message):
        read_written(text)


@pytest.mark.parametrize(("mark", "expected"), [(".", 1.234), (",", 1234)])
def test_decimal_settles_the_doubt(read_written, mark, expected):
    assert read_written("a;b\n987;1.234\n", decimal=mark)["b"].tolist() == [expected]


def test_header_option(read_written, by_id):
    assert by_id(read_written("5,3\n1,2\n", header=True)) == {"5": [1], "3": [2]}
    assert by_id(read_written("a,b\nc,d\n", header=False, layout="columns", kind="symbols"))["column_1"] == ["a", "c"]


@pytest.mark.parametrize(("cell", "expected"), [("n/a", None), ("7 ", 7), ('"1,234.5"', 1234.5), ("1e3", 1000)])
def test_surprises_after_the_first_lines(read_written, by_id, cell, expected):
    assert by_id(read_written("a,b\n" + "1,2\n" * 5000 + f"3,{cell}\n"))["b"][-2:] == [2, expected]


@pytest.mark.parametrize(("last", "message"), [("3,x", "line 5002"), ("3,4,5", "line 5002 has 3")])
def test_faults_after_the_first_lines(read_written, last, message):
    with pytest.raises(InputError, match=message):
        read_written("a,b\n" + "1,2\n" * 5000 + last)


def test_a_late_number_in_a_column_of_text_is_not_dropped(read_written):
    with pytest.raises(InputError, match='line 2, column "b"'):
        read_written("a,b\n" + "1,off\n" * 5000 + "3,4\n")


def test_longest_row_comes_late(read_written):
    text = "".join(f"s{n},1,2\n" for n in range(3000)) + "last,1,2,3,4\n"
    assert read_written(text).lengths[[0, -1]].tolist() == [2, 4]


@pytest.mark.parametrize("separator", [",", "\t", ";", " "])
@pytest.mark.parametrize("shape", [(3, 5000), (5000, 3)])
def test_floats_come_back_exactly(read_written, separator, shape):
    values = np.random.default_rng(0).standard_normal(shape) * 10.0 ** np.arange(-4, 4).take(
        range(shape[1]), mode="wrap"
    )
    text = "\n".join(separator.join(map(repr, row)) for row in values.tolist())
    assert np.array_equal(read_written(text, layout="rows").values.reshape(shape), values)


def test_reading_imports_nothing_heavy(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    script = "import sys, seqmine.io.reading as r; r.read('t.csv'); print({'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "set()"
