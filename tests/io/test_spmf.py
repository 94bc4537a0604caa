import gzip
from io import BytesIO

import pytest

import seqmine as sm
from seqmine.io import spmf

TIDY = "1 -1 3 2 -1 -2\n10 -1 1 -1 -2\n"


@pytest.mark.parametrize(
    "content",
    [
        TIDY,
        TIDY.rstrip(),
        TIDY.replace("\n", " \r\n\r\n"),
        TIDY.replace(" ", " \t"),
        TIDY.replace("-1 -2", "-2"),
        TIDY.replace("3 2", "2 3 2"),
        "# made in 2024\n% by hand\n@NAME=baskets\n" + TIDY,
        TIDY.encode("utf-16"),
        gzip.compress(TIDY.encode(), mtime=0),
    ],
)
@pytest.mark.parametrize("name", ["t.spmf", "t.txt", "t.seq"])
def test_spellings_of_one_file(read_written, content, name):
    data = read_written(content, name)
    assert list(data) == [[["1"], ["2", "3"]], [["10"], ["1"]]]
    assert data.alphabet.symbols == ("1", "10", "2", "3")
    assert data.untied().kind == "itemsets"


def test_single_items_are_symbols_unless_asked(read_written):
    content = "007 -1 7 -1 -2\n-2\nNA -1 -2"
    assert list(read_written(content, "t.spmf")) == [["007", "7"], [], ["NA"]]
    assert list(read_written(content, "t.spmf", kind="itemsets")) == [[["007"], ["7"]], [], [["NA"]]]


def test_names(read_written):
    names = "@CONVERTED_FROM_TEXT\n@ITEM=1=rye bread\n@ITEM=2=a=b\n@ITEM=3=4\n@ITEM=9=unused\n@ITEM=-1=|\n"
    data = read_written(names + "1 -1 2 -1 3 -1 4 -1 5 -1 -2\n", "t.txt")
    assert data[0] == ["rye bread", "a=b", "4", "4_2", "5"]
    assert data.source.account[1:] == ("names from @ITEM lines", 'repeated names numbered as "4_2"')
    assert len(data.alphabet) == 5


def test_times(read_written):
    data = read_written("<3> 1 -1 <7> 1 2 -1 -2\n<0> 2 -1 <1> -1 -2\n", "t.txt")
    assert list(data) == [[["1"], ["1", "2"]], [["2"]]]
    assert data.times.values.tolist() == [3, 7, 0]
    assert "skipped empty itemsets" in data.source.account


def test_a_table_that_ends_a_row_like_spmf_stays_a_table(read_written):
    assert read_written("5 -1 -2\n4 0 3\n", "t.txt", layout="rows").kind == "numbers"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("# note\n", {}, "is empty"),
        ("# note\n\n1 -1 -2\n2 -1 3", {}, r"t\.spmf, line 4: the sequence does not end in -2"),
        ("1 2 3\n", {}, 'input_format="lines"'),
        ("1 -1 -2\n1 -1 2-1 -2\n", {}, 'line 2: "2-1" is not an item'),
        ("1 -3 -2\n", {}, '"-3" is not an item'),
        ("<1> 1 -1 -2\n2 -1 -2\n", {}, 'line 2: "2" starts an itemset with no time'),
        ("<1> 1 <2> 2 -1 -2\n", {}, '"<2>" is inside an itemset'),
        ("<1> 1 -1 -2\n<x> 2 -1 -2\n", {}, 'line 2: "<x>" is not a whole number'),
        ("<1> 1 -1 -2\n<5> 2 -1 <4> 2 -1 -2\n", {}, 'line 2: "<4>" is earlier'),
        ("@ITEM=1=a\n@ITEM=1=b\n1 -1 -2\n", {}, 'line 2: the item "1" has another name'),
        ("@ITEM=1\n1 -1 -2\n", {}, "line 1: an item's name"),
        ("1 -1 -2\n1 2 -1 -2\n", {"kind": "symbols"}, "line 2: an itemset has several items"),
        (TIDY, {"kind": "numbers"}, "does not apply"),
    ],
)
def test_refusals(read_written, content, options, message):
    with pytest.raises(sm.InputError, match=message):
        read_written(content, "t.spmf", **options)


@pytest.mark.parametrize(
    ("sequences", "text"),
    [
        ([[["10", "9"], ["2"]], []], "9 10 -1 2 -1 -2\n-2\n"),
        ([["0", "7"]], "@CONVERTED_FROM_TEXT\n@ITEM=1=0\n@ITEM=2=7\n@ITEM=-1=|\n1 -1 2 -1 -2\n"),
    ],
)
def test_written_items_are_positive_and_rise(sequences, text):
    spmf.write(sm.read(sequences), file := BytesIO(), [])
    assert file.getvalue().decode() == text


@pytest.mark.parametrize(
    ("name", "count"),
    [("SIGN", 730), ("BMS1", 59_601), ("LEVIATHAN", 5834), ("kosarak10k", 10_000), ("OnlineRetail_II_best", 4383)],
)
def test_public_files_match_a_plain_parser(real_data, name, count):
    path = real_data / "events" / f"{name}.spmf"
    expected = [[sorted(set(part.split())) for part in line.split("-1")[:-1]] for line in path.read_text().splitlines()]
    assert len(expected) == count
    assert list(sm.read(path, kind="itemsets")) == expected
