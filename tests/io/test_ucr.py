import gzip

import numpy as np
import pytest

import seqmine as sm

ROWS = [[1, 0.5, 1.25, -2], [-1, 3.5, 0.75, 4], [1, 2.5, 2, 1.5]]
TEXT = "".join("\t".join(map(str, row)) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Toy_TRAIN.tsv", TEXT),
        ("toy_test.csv", TEXT.replace("\t", ",").replace("\n", "\r\n")),
        ("Toy_TEST", TEXT.replace("\t", ";").replace(".", ",")),
        ("Toy_TRAIN.txt", "".join("".join(f"{value:16.7e}" for value in row) + "\n" for row in ROWS)),
        ("Toy_TRAIN.tsv", "".join("\t".join(f"{value:.7e}" for value in row) + "\n" for row in ROWS)),
        ("Toy_TRAIN.tsv.gz", gzip.compress(TEXT.encode(), mtime=0)),
    ],
)
def test_the_archive_is_known_by_its_names(read_written, by_id, name, content):
    data = read_written(content, name)
    assert by_id(data) == {str(at): row[1:] for at, row in enumerate(ROWS)}
    assert data.attributes["label"].to_list() == ["1", "-1", "1"]


def test_padding_ends_a_series_and_an_inner_gap_stays(read_written, by_id):
    data = read_written("1\t0.5\tNaN\t2\n2\t1.5\tNaN\tNaN\n1\tNaN\t3\n", "Toy_TEST.tsv")
    assert by_id(data) == {"0": [0.5, None, 2], "1": [1.5], "2": [None, 3]}
    assert data.missing == 2
    assert "ended 2 shorter sequences at the last number" in data.source.account


def test_any_other_name_needs_the_option(read_written):
    with pytest.raises(sm.InputError, match='input_format="ucr"'):
        read_written(TEXT, "toy.tsv")
    assert read_written(TEXT, "toy.tsv", input_format="ucr").lengths.tolist() == [3, 3, 3]


@pytest.mark.parametrize("labels", [["up", "down"], ["007", "7"], ["0.25", "10"]])
def test_the_option_takes_any_labels(read_written, labels):
    data = read_written("".join(f"{label},1.5,0.5\n" for label in labels), input_format="ucr")
    assert data.attributes["label"].to_list() == labels


def test_a_header_or_an_option_makes_an_ordinary_table(read_written):
    assert read_written("a\tb\tc\td\n" + TEXT, "Toy_TRAIN.tsv").ids == ("a", "b", "c", "d")
    assert read_written(TEXT, "Toy_TRAIN.tsv", layout="rows")[0].tolist() == ROWS[0]
    assert read_written("1\n2\n1\n", "y_train.txt")[0].tolist() == [1, 2, 1]
    assert read_written("2024-01-01,1,2\n2024-01-02,3,4\n", "x_train.csv").times is not None


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("0.5,2,1\n1.5,2,1\n", {}, "each row or in each column"),
        ("".join(f"{step},0.5,0.25\n" for step in range(20)), {}, "each row or in each column"),
        (TEXT, {"input_format": "table"}, "each row or in each column"),
        (TEXT + "\n2\tNaN\tNaN\tNaN\n", {}, "line 5 has no values"),
        (TEXT + "2\t1\tx\t3\n", {}, 'line 4.*"x" is not a number'),
        (TEXT + "\t1\t2\t3\n", {"input_format": "ucr"}, "line 4 has no label"),
        ("1\n2\n", {"input_format": "ucr"}, "line 1 has no values"),
        (TEXT, {"input_format": "ucr", "layout": "rows"}, "does not apply"),
    ],
)
def test_refusals(read_written, content, options, message):
    with pytest.raises(sm.InputError, match=message):
        read_written(content, "Toy_TRAIN.tsv", **options)


def test_public_files_match_numpy(real_data):
    paths = [path for path in (real_data / "numeric/ucr").iterdir() if path.suffix in (".tsv", ".txt")]
    assert paths
    for path in paths:
        data, grid = sm.read(path), np.loadtxt(path)
        assert np.array_equal(list(data), grid[:, 1:])
        assert data.attributes["label"].to_list() == [str(int(label)) for label in grid[:, 0]]


def test_a_label_may_be_spelled_like_a_gap(read_written):
    data = read_written("null\t1\t2\n1\t3\t4\n", "t", input_format="ucr")
    assert data.attributes["label"].to_list() == ["null", "1"]
