import pytest

import seqmine as sm


def test_lines_are_sorted_and_those_of_one_time_joined(read_written, by_id):
    data = read_written("# note\n7 20 1 c\n007 5 1 a\n7 10 2 b a\n7 20 1 a\n", "t.cspade")
    assert by_id(data) == {"7": [["a", "b"], ["a", "c"]], "007": [["a"]]}
    assert data.ids == ("7", "007")
    assert data.times.values.tolist() == [10, 20, 5]
    assert data.source.account == ("cSPADE format", "lines sorted by sequence and time")


def test_single_items_are_symbols(read_written):
    assert list(read_written("1 1 1 a\n1 2 1 b\n", "t.cspade")) == [["a", "b"]]


def test_counts_that_vary_tell_the_format(read_written):
    assert read_written("1 1 1 5\n1 2 2 5 6\n1 3 1 5\n2 1 1 6\n2 2 1 6\n", "t.txt").kind == "itemsets"
    assert read_written("1 1 1 5\n" * 5, "t.txt", layout="rows").kind == "numbers"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2 0", "a line needs"),
        ("1 2 2 a", "the count is 2, but the line has 1 item"),
        ("1 x 1 a", '"x" is not a whole number, as a time'),
        ("1 2 a b", '"a" is not a whole number, as the count'),
    ],
)
def test_refusals(read_written, line, message):
    with pytest.raises(sm.InputError, match=rf"t\.cspade, line 3: {message}"):
        read_written(f"1 1 1 a\n\n{line}\n", "t.cspade")


def test_a_public_file_matches_a_plain_parser(real_data, by_id):
    path, expected = real_data / "events" / "zaki.cspade", {}
    for id, _, _, *items in map(str.split, path.read_text().splitlines()):
        expected.setdefault(id, []).append(sorted(items))
    assert by_id(sm.read(path)) == expected
