import gzip
import textwrap

import numpy as np
import pytest

import seqmine as sm

TIDY = ">a first  of two\nGATT\nACA\n>b\nTAG\n"


def spelled(data):
    return {id: "".join(letters) for id, letters in zip(data.ids, data, strict=True)}


@pytest.mark.parametrize(
    "content",
    [
        TIDY,
        TIDY.rstrip(),
        TIDY.replace("\n", "\r\n"),
        TIDY.replace("\n", "\r"),
        TIDY.replace("\n", " \n\n"),
        TIDY.encode("utf-8-sig"),
        TIDY.encode("utf-16"),
        gzip.compress(TIDY.encode(), mtime=0),
        "\n; made in 2024\n" + TIDY.replace("ACA", "; a > b\nACA"),
        "  > a\t first  of two\n GA TT\t\nA\u00a0CA\n >b \nTAG",
    ],
)
@pytest.mark.parametrize("name", ["t.fa", "t.txt"])
def test_spellings_of_one_file(read_written, content, name):
    data = read_written(content, name)
    assert spelled(data) == {"a": "GATTACA", "b": "TAG"}
    assert data.alphabet.symbols == ("A", "C", "G", "T")
    assert data.attributes["description"].to_list() == ["first  of two", None]
    assert data.source.account == ("FASTA",)


@pytest.mark.parametrize(
    ("content", "expected", "said"),
    [
        (">a\n>b\nAC\n>c", {"a": "", "b": "AC", "c": ""}, ()),
        (">a", {"a": ""}, ()),
        (">007\nA\n>7\nC\n>NA\nNA", {"007": "A", "7": "C", "NA": "NA"}, ()),
        (">a\nacGT\n", {"a": "ACGT"}, ("lower case read as upper",)),
        (">a\nM*K\n", {"a": "M*K"}, ()),
        (
            ">e\n>a\nM*K*\n>b\n>c\n*\n",
            {"e": "", "a": "M*K", "b": "", "c": ""},
            ('dropped the closing "*" of 2 sequences',),
        ),
        (">a\nA-C\n>b\nA.C\n", {"a": "A-C", "b": "A.C"}, ('looks aligned, with "-", "." kept as gaps',)),
        (">a\nA\n>a\nC\n>a_2\nG\n", {"a": "A", "a_3": "C", "a_2": "G"}, ('repeated ids numbered as "a_3"',)),
        (">a\nA\n>\nC\n", {"a": "A", "1": "C"}, ("row numbers for 1 missing id",)),
    ],
)
def test_what_is_changed_is_said(read_written, content, expected, said):
    data = read_written(content, "t.fa")
    assert spelled(data) == expected
    assert data.alphabet.symbols == tuple(sorted(set("".join(expected.values()))))
    assert data.source.account[1:] == said
    assert data.attributes is None


def test_random_records_wrapped_at_any_width(read_written):
    random = np.random.default_rng(0)
    records = {f"s{n}": "".join(random.choice(list("ACDEFwy"), random.integers(200))) for n in range(100)}
    text = "".join(f">{id}\n{textwrap.fill(s + '*', random.integers(1, 80))}\n" for id, s in records.items())
    assert spelled(read_written(text, "t.FAA")) == {id: letters.upper() for id, letters in records.items()}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("\n; note\nACGT\n>a\nAC\n", {}, r"t\.fa, line 3 comes before any header"),
        ("ACGT\n", {}, "line 1.*before any header"),
        ("", {}, "is empty"),
        ("\n; note\n", {}, "is empty"),
        (">a 1\r\n\r\nAC GT\r\n; 2\r\nAC3T\r\n", {}, 'line 5: "3" is not a letter'),
        (">a\nAC\nGT>b\nAC\n", {}, "line 3.*on a line of its own"),
        (">a\nAC\u2013GT\n".encode("utf-8-sig"), {}, 'line 2: "\u2013" is not a letter'),
        (TIDY, {"layout": "rows"}, 'is a FASTA file, so layout="rows" does not apply'),
        (TIDY, {"kind": "numbers"}, "does not apply"),
    ],
)
def test_refusals(read_written, content, options, message):
    with pytest.raises(sm.InputError, match=message):
        read_written(content, "t.fa", **options)


def test_options(read_written):
    assert len(read_written(TIDY, "t.npy", input_format="fasta", kind="symbols")) == 2
    assert read_written(">5,rest\n1,2\n3,4\n", input_format="table").ids == (">5", "rest")
    with pytest.raises(sm.LimitError):
        read_written(gzip.compress(TIDY.encode()), "t.fa.gz", max_bytes=10)


def test_public_files_match_a_plain_parser(real_data):
    paths = [path for path in (real_data / "symbols").rglob("*") if {".fa", ".fna", ".faa", ".afa"} & {*path.suffixes}]
    assert paths
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as stream:
            records = [record.partition("\n") for record in ("\n" + stream.read()).split("\n>")[1:]]
        expected = {head.split()[0]: "".join(body.split()).upper().removesuffix("*") for head, _, body in records}
        assert spelled(sm.read(path)) == expected


def test_letters_that_first_appear_late(read_written):
    start = ">a\n" + "ACGT\n" * 20_000
    data = read_written(start + "n-\n", "t.fa")
    assert data[0][-4:] == ["G", "T", "N", "-"]
    assert len(data.source.account) == 3
    with pytest.raises(sm.InputError, match='line 20002: "!"'):
        read_written(start + "!", "t.fa")
