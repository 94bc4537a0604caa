import sys
from datetime import date, datetime, time

import pytest
import xlsxwriter

from seqmine.errors import InputError, LimitError
from seqmine.io.reading import read

LOG = [["id", "item"], [7, "a"], [7, "b"]]


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 1, row)
        return tmp_path / "t.xlsx"

    return write


def test_a_sheet_as_people_make_them(workbook, by_id):
    noon, day = datetime(2020, 1, 1, 12), date(2020, 1, 1)
    rows = [[7, noon, 1.5], [], ["007", day, "1.10"], [7, day, "NA"], ["NA", day, 12_345_678_901]]
    data = read(workbook(Empty=[], Log=[[], ["Our log"], [], ["Case ID", "When", "Activity"], *rows]))
    assert by_id(data) == {"7": ["NA", "1.5"], "007": ["1.10"], "NA": ["12345678901"]}
    assert data.times_of(0).values.tolist() == [datetime(2020, 1, 1), noon]
    assert {'sheet "Log"', "skipped 1 row above the table", "skipped 1 blank row"} < set(data.source.account)


def test_numbers_keep_their_digits_and_dates_join_times(workbook, by_id):
    rows = [[date(2020, 1, 1), time(9, minute), x] for minute, x in enumerate([1 / 3, 1e-12, "n/a"])]
    data = read(workbook(A=[["Date", "Time", "x"], *rows]))
    assert (by_id(data), data.times.values[1].item()) == ({"x": [1 / 3, 1e-12, None]}, datetime(2020, 1, 1, 9, 1))


def test_choosing_a_sheet(workbook):
    assert read(workbook(A=[["x"], [1]], B=LOG), sheet="b")["7"] == ["a", "b"]


@pytest.mark.parametrize(
    ("sheets", "options", "message"),
    [
        ({"A": LOG, "B": LOG}, {}, '"A", "B".*sheet='),
        ({"Log": LOG}, {"sheet": "Logs"}, 'Did you mean "Log"'),
        ({"A": []}, {}, "is empty"),
        ({"A": [[], *LOG, [], [7]]}, {}, 'row 6, column "item"'),
    ],
)
def test_refusals(workbook, sheets, options, message):
    with pytest.raises(InputError, match=message):
        read(workbook(**sheets), **options)


def test_limits(workbook):
    with pytest.raises(LimitError, match="max_bytes"):
        read(workbook(A=LOG), max_bytes=1000)
    with pytest.raises(LimitError, match="max_bytes"):
        read(workbook(A=[*LOG, *[[]] * 10_000, [None] * 10_000 + [1]]))


def test_missing_extra(workbook, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastexcel", None)
    with pytest.raises(InputError, match="pip install fastexcel"):
        read(workbook(A=LOG))
