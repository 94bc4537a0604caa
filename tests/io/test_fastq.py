import pytest

import seqmine as sm

TIDY = "@a lane 1\nGATn\n+a lane 1\n@+II\n@b\nT\n+\n+\n"


@pytest.mark.parametrize("content", [TIDY, TIDY.rstrip(), "\n" + TIDY.replace("\n", " \r\n").replace("@b", "\n@b")])
@pytest.mark.parametrize("name", ["t.fq", "t.txt"])
def test_qualities_may_look_like_titles(read_written, by_id, content, name):
    data = read_written(content, name)
    assert by_id(data) == {"a": list("GATN"), "b": ["T"]}
    assert data.attributes["description"].to_list() == ["lane 1", None]
    assert data.source.account == ("FASTQ", "left out the qualities", "lower case read as upper")


@pytest.mark.parametrize("end", ["", "\n", "\n\n", "\n\n\n"])
def test_reads_trimmed_to_nothing(read_written, by_id, end):
    assert by_id(read_written("@a\n\n+\n\n@b\nA\n+\n@\n@c\n\n+" + end, "t.fq")) == {"a": [], "b": ["A"], "c": []}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (TIDY + "c\nA\n+\nI\n", "line 9: a read's title"),
        (TIDY + "@c\nAC\nGT\n+\nII\nII\n", 'line 11: a line that starts with "\\+"'),
        (TIDY + "@c\nAC\n+\nI", "line 12: there is not one quality"),
        (TIDY + "@c\nAC\n", "line 10: the last read stops short"),
        (TIDY + "@c\nA3\n+\nII\n", 'line 10: "3" is not a letter'),
    ],
)
def test_refusals(read_written, content, message):
    with pytest.raises(sm.InputError, match=message):
        read_written(content, "t.fastq")
