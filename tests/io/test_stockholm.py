import pytest
from Bio import AlignIO

import seqmine as sm

TIDY = """# STOCKHOLM 1.0
#=GF DE a family
#=GS b/1-5 DE heat shock
#=GS b/1-5 AC P1
#=GS b/1-5 DE protein

b/1-5  AC-g
#=GR b/1-5 SS <<>>
a      A..T
#=GC SS_cons <<>>

b/1-5  T*
a      GG
//
"""


@pytest.mark.parametrize("name", ["t.sto", "t.txt"])
def test_blocks_continue_each_other(read_written, name):
    data = read_written(TIDY, name)
    assert data.ids == ("b/1-5", "a")
    assert list(map("".join, data)) == ["AC-GT*", "A..TGG"]
    assert data.attributes.to_dict(as_series=False) == {"description": ["heat shock protein", None]}


def test_several_alignments(read_written):
    data = read_written(TIDY + "# STOCKHOLM 1.0\na AC\n//", "t.sto")
    assert data.ids == ("b/1-5", "a", "a_2")
    assert data.attributes["alignment"].to_list() == [0, 0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# STOCKHOLM 1.0\n//\n", "holds no sequences"),
        (TIDY.removesuffix("//\n"), "line 13: the alignment does not end"),
        (TIDY.replace("GG", "G"), 'line 13: "a" has 5 columns, but others have 6'),
        (TIDY.replace("a      GG\n", ""), 'line 9: "a" has 4 columns'),
        (TIDY.replace("GG", "G G"), "line 13: the line is not a name and its letters"),
        (TIDY.replace("GG", "G?"), r'line 13: "\?" is not a letter'),
    ],
)
def test_refusals(read_written, content, message):
    with pytest.raises(sm.InputError, match=message):
        read_written(content, "t.sto")


@pytest.mark.parametrize("name", ["globins4", "Pkinase"])
def test_public_files_match_biopython(real_data, name):
    path = real_data / "symbols" / "families" / f"{name}.sto"
    data, expected = sm.read(path), AlignIO.read(path, "stockholm")
    assert list(data.ids) == [record.id for record in expected]
    assert ["".join(row).replace(".", "-") for row in data] == [str(record.seq).upper() for record in expected]
