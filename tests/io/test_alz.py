import pytest

import seqmine as sm


@pytest.mark.parametrize("header", ["2,3", "2 3", "2\n3", "3,2", "2,3,\n"])
def test_numbers(read_written, by_id, header):
    assert by_id(read_written(f"{header}\n1,2,3\n4.5,?,-6e1\n", "t.ALZ")) == {"0": [1, 2, 3], "1": [4.5, None, -60]}


@pytest.mark.parametrize(
    "header",
    ["2,4,ACGT", "2 4\nACGT", "4\n2\nA,C,G,T", "ACGT\n2,4", "2,4,4\nACGT", "2\n4\n4\nA\nC\nG\nT", "2,4 A C G T"],
)
def test_symbols(read_written, header):
    assert list(map("".join, read_written(f"{header}\nGATT\nACAT\n", "t.alz"))) == ["GATT", "ACAT"]


def test_digits_are_symbols_if_there_is_an_alphabet(read_written):
    assert list(read_written("2,1\n01\n1\n0\n", "t.alz")) == [["1"], ["0"]]
    assert read_written("2,1\n1\n0\n", "t.alz").kind == "numbers"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0.5,1.5\n2.5,3.5\n", "line 1: there is no header"),
        ("3,2\n1,2\n3,4\n", "line 1: the header calls for 3 rows, which the 2 lines"),
        ("2,3\n1,2,3\n\n4,5\n", "line 4: the row has 2 values, but the header says 3"),
        ("2,3\n1,2,3\n4,x,6\n", 'line 3: "x" is not a number'),
        ("2,3\nACG\nCCA\n", "calls for an alphabet and 2 rows"),
        ("2,3\nACGT\nACG\nCCA\nTTT\n", "calls for an alphabet and 2 rows"),
        ("2,3\nACGT\nACG\nCNA\n", 'line 4: "N" is not in the alphabet'),
    ],
)
def test_refusals(read_written, content, message):
    with pytest.raises(sm.InputError, match=message):
        read_written(content, "t.alz")
