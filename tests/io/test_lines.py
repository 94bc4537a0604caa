import pytest

import seqmine as sm


def test_items_stay_text(read_written):
    data = read_written("007 7\t NA\n\n  #tag\u00a0é 1.0 \n", "t.seq")
    assert list(data) == [["007", "7", "NA"], ["#tag", "é", "1.0"]]
    assert read_written("a b", "t.txt", input_format="lines", kind="itemsets")[0] == [["a"], ["b"]]


def test_another_format_under_this_name_is_recognised(read_written):
    assert read_written(">a\nAC\n", "t.seq").ids == ("a",)
    assert list(read_written(">a\nAC\n", "t.seq", input_format="lines")) == [[">a"], ["AC"]]


def test_refusals(read_written):
    with pytest.raises(sm.InputError, match=r"t\.seq is empty"):
        read_written(" \n", "t.seq")
    with pytest.raises(sm.InputError, match="does not apply"):
        read_written("1 2\n", "t.seq", kind="numbers")


@pytest.mark.parametrize(("name", "count"), [("FIFA", 20_450), ("MSNBC", 31_790)])
def test_public_files_match_a_plain_parser(real_data, name, count):
    path = real_data / "events" / f"{name}.seq"
    data = sm.read(path)
    assert len(data) == count
    assert list(data) == [line.split() for line in path.read_text().splitlines()]
