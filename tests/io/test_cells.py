"""Cells of texts and sheets keep their values and their places."""

import pytest
import xlsxwriter

from seqmine.errors import InputError
from seqmine.io.cells import content_of
from seqmine.io.reading import read


@pytest.fixture
def read_sheet(tmp_path):
    def run(rows, **options):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
        return read(tmp_path / "t.xlsx", **options)

    return run


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,5", 2.125, "3,25"], None, [1.5, 2.125, 3.25]),
        (["1,5", 2.125, "2.125", 0, "NA", 0.5], None, [1.5, 2.125, 2125, 0, None, 0.5]),
        (["1.234.567", ",5", 2.125], None, [1234567, 0.5, 2.125]),
        (["1,234.5", 2.125, "2.125"], None, [1234.5, 2.125, 2.125]),
        ([1.125, 2.5, 3], ",", [1.125, 2.5, 3]),
        ([1.125, "1.125"], ",", [1.125, 1125]),
    ],
)
def test_the_decimal_mark_applies_only_to_text_cells(read_sheet, by_id, cells, decimal, expected):
    assert by_id(read_sheet([["x"], *([cell] for cell in cells)], decimal=decimal)) == {"x": expected}


def test_a_numeric_cell_does_not_show_the_decimal_mark(read_sheet):
    with pytest.raises(InputError, match=r'row 3.*"1,234" may be 1234'):
        read_sheet([["x"], [2.5], ["1,234"]])


def test_ids_and_symbols_keep_their_spelling_beside_decimal_commas(read_sheet, by_id):
    rows = [["id", "item"], [1.5, "a"], ["1.5", "1.10"], [1.5, 2.125]]
    assert by_id(read_sheet(rows, decimal=",", kind="symbols")) == {"1.5": ["a", "1.10", "2.125"]}


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ('date,sales,note\n2024-01-01,"1,234","1,2"\n2024-01-02,987,none of them\n2024-01-03,5,all\n', "sales"),
        ("Datum;Umsatz;Version\n13.01.2024;1.234;2.1\n14.01.2024;987;2.2\n", "Umsatz"),
    ],
)
def test_unused_columns_do_not_show_the_decimal_mark(read_written, text, column):
    with pytest.raises(InputError, match="may be 1234"):
        read_written(text, columns=column)


def test_one_column_of_values_shows_the_decimal_mark_for_another(read_written, by_id):
    assert by_id(read_written("a;b;c\n1.234;1,5;2.1\n", columns="a:b")) == {"a": [1234], "b": [1.5]}


@pytest.mark.parametrize("gap", ["NA", "NaN", "null"])
@pytest.mark.parametrize("names", ["a", "ab"])
def test_rows_of_gaps_keep_their_places(read_written, read_sheet, by_id, gap, names):
    rows = [list(names), *([cell] * len(names) for cell in (1, gap, 2, gap))]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    for data in (read_written(text), read_written(text + "\n"), read_sheet(rows)):
        assert by_id(data) == {name: [1, None, 2, None] for name in names}
        assert not any("blank" in phrase for phrase in data.source.account)


def test_empty_rows_among_rows_of_gaps_are_skipped(read_written, by_id):
    data = read_written("a,b\n1,1\n\nNA,NA\n,\nNA,\n2,2\n")
    assert by_id(data) == {"a": [1, None, None, 2], "b": [1, None, None, 2]}
    assert "skipped 2 blank lines" in data.source.account


def test_a_padded_quote_leaves_empty_cells_between_tabs(read_written, by_id):
    data = read_written('time\ta\tb\tnote\n1\t1\t2\t "x"\n2\t\t4\t\n3\t5\t6\t\n', columns="a,b")
    assert by_id(data) == {"a": [1, None, 5], "b": [2, 4, 6]}


def test_dotted_groups_are_numbers_only_as_thousands():
    assert {content_of(cell) for cell in ("192.168.0.1", "10.0.0.1", "1.2.3.4", "1.234.5")} == {"text"}
    assert {content_of(cell) for cell in ("1.234.567", "1.234.567,5", "1.234")} == {"numbers"}


def test_ip_addresses_are_ids(read_written, by_id):
    text = "ip,timestamp,url\n" + "".join(f"192.168.0.{n % 2},2024-01-01 10:0{n},/{n}\n" for n in range(4))
    assert by_id(read_written(text, id="ip")) == {"192.168.0.0": ["/0", "/2"], "192.168.0.1": ["/1", "/3"]}


@pytest.mark.parametrize("title", ["", "Our baskets\n"])
def test_a_first_basket_of_one_item_is_not_a_title(read_written, by_id, title):
    baskets = [["milk"], ["bread", "eggs", "tea"], ["milk", "eggs", "jam"], ["tea", "jam", "bread"]]
    data = read_written(title + "\n".join(map(",".join, baskets)), layout="rows")
    assert list(by_id(data).values()) == baskets


def test_a_title_may_repeat_a_name_in_the_header(read_written, by_id):
    assert by_id(read_written("item\nid,item\nx,a\nx,b\n")) == {"x": ["a", "b"]}
