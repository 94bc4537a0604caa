import gzip

import numpy as np
import pytest

import seqmine as sm

TOY = """# Two channels: of unequal length
@problemName Toy
@timeStamps false
@univariate false
@dimensions 2
@equalLength false
@classLabel true Up 007
@data
1,2,3:4,?,6:Up
7.5,NaN:-9,1e1:007
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.ts", TOY),
        ("t.txt", TOY),
        ("t.ts.gz", gzip.compress(TOY.encode(), mtime=0)),
        ("t.ts", TOY.replace("\n", " \r\n\r\n").rstrip().encode("utf-8-sig")),
        ("t.ts", TOY.replace(",", ", ").replace(":", " : ").replace("#", "%")),
        ("t.ts", TOY.replace("@classLabel true", "@CLASSLABEL\tTrue").replace("@data", "@DATA\n# note")),
        ("t.ts", TOY.replace("@dimensions 2", "@seriesLength 3")),
    ],
)
def test_spellings_of_one_file(read_written, name, content):
    data = read_written(content, name)
    np.testing.assert_array_equal(data["0"], [[1, 4], [2, np.nan], [3, 6]])
    np.testing.assert_array_equal(data["1"], [[7.5, -9], [np.nan, 10]])
    assert (data.attributes["label"].to_list(), data.missing) == (["Up", "007"], 2)


def test_regression_targets_are_labels(read_written):
    data = read_written("@targetLabel true\n@data\n1,2:0.50\n3,4:7\n", "t.ts")
    assert data.attributes["label"].to_list() == ["0.50", "7"]


@pytest.mark.parametrize("tags", ["", "@classLabel false\n@seriesLength -1\n"])
def test_no_labels(read_written, by_id, tags):
    data = read_written(tags + "@data\n1,2\n3,4,?:\n", "t.ts")
    assert (by_id(data), data.attributes) == ({"0": [1, 2], "1": [3, 4, None]}, None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("@timeStamps false", "@timestamps TRUE", "pairs are not read"),
        ("@dimensions 2", "@dimensions 3", "line 9: .* 2 channels, but the header declares 3"),
        ("false\n@dimensions 2", "true\n", "line 9: .* 2 channels, but the header declares 1"),
        ("@equalLength false", "@equalLength true", "line 10: .* 2 values, but the first has 3"),
        ("@equalLength false", "@seriesLength 2", "line 9: .* 3 values, but @seriesLength is 2"),
        ("-9,1e1", "-9", "line 10: the channels have 1 to 2 values"),
        (":007", ":7", 'line 10: the label "7" is not among'),
        (":-9,1e1:007", "", "line 10: the header promises a label"),
        ("7.5", "\n\n7.5x", 'line 12: "7.5x" is not a number'),
        ("6:Up", "inf:Up", 'line 9: "inf" is not within the limit'),
        ("@data\n", "", "line 8: .* comes before @data"),
        (TOY[TOY.index("1,2,3") :], "", "has no series"),
        (TOY, "", "has no series"),
    ],
)
def test_refusals(read_written, old, new, message):
    with pytest.raises(sm.InputError, match=message):
        read_written(TOY.replace(old, new), "t.ts")


def test_table_options_are_refused(read_written):
    with pytest.raises(sm.InputError, match='label="x" does not apply'):
        read_written(TOY, "t.ts", label="x")


def test_public_files_match_a_plain_parser(real_data):
    paths = list((real_data / "numeric/ucr").glob("*.ts"))
    assert paths
    for path in paths:
        data = sm.read(path)
        rows = [row.split(":") for row in path.read_text(encoding="utf-8").split("@data")[1].split()]
        assert data.attributes["label"].to_list() == [row[-1] for row in rows]
        for series, row in zip(data, rows, strict=True):
            assert np.array_equal(series.reshape(len(series), -1).T, np.loadtxt(row[:-1], delimiter=",", ndmin=2))
