import csv
import json
import pickle
from datetime import date
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest

import seqmine as sm
from seqmine.files import write_whole
from seqmine.results.text import as_text

HOSTILE = ["=1+1", "<b>x</b>", "\x1b[31mred", "</script><i>", "$a$ %{y}", "-7", "007"]


@pytest.fixture(scope="module")
def hostile():
    return sm.search({id: [number, 0] for number, id in enumerate(HOSTILE)}, [0, 0])


def test_tables_survive_saving(hostile, tmp_path):
    for name in ("r.parquet", "r.json", "r.jsonl", "r.arrow"):
        hostile.save(tmp_path / name)
    assert pl.read_parquet(tmp_path / "r.parquet").equals(hostile.table)
    assert pl.read_ndjson(tmp_path / "r.jsonl").equals(pl.read_ipc(tmp_path / "r.arrow"))
    assert json.loads((tmp_path / "r.json").read_text()) == hostile.table.to_dicts()
    assert hostile.to_pandas()["id"].tolist() == HOSTILE


@pytest.mark.parametrize(("name", "delimiter"), [("r.csv", ","), ("R.TSV", "\t")])
def test_a_formula_stays_text_in_a_spreadsheet(tmp_path, name, delimiter):
    sm.distances({id: [0] for id in [*HOSTILE, "id"]}).save(tmp_path / name)
    header, *rows = csv.reader((tmp_path / name).read_text().splitlines(), delimiter=delimiter)
    assert header[1:] == [row[0] for row in rows] == ["'=1+1", *HOSTILE[1:], "id"]


def test_ids_stay_text_in_a_terminal_a_notebook_and_a_figure(hostile, tmp_path):
    assert "\x1b" not in repr(hostile)
    assert "\\x1b[31mred" in repr(hostile)
    assert "<b>" not in hostile._repr_html_()
    names = " ".join(trace.name for trace in hostile.plot().data)
    assert "&lt;b&gt;x&lt;/b&gt;" in names
    assert not any(special in names for special in ("<", "$", "%{"))
    hostile.save(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "</script><i>" not in page
    assert "<script src" not in page


def test_a_workbook_holds_text_as_text_and_dates_as_dates(tmp_path):
    ids = ["=1+1", "{=A1}", "http://example.invalid", "007"]
    days = pl.DataFrame(
        {"date": pl.date_range(date(2024, 1, 1), date(2024, 1, 3), eager=True)} | {id: [1.5, 2, 3] for id in ids}
    )
    result = sm.find(days, [1.5, 2, 3])
    result.save(tmp_path / "r.xlsx")
    with ZipFile(tmp_path / "r.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<f" not in sheet
    assert "hyperlink" not in sheet
    assert pl.read_excel(tmp_path / "r.xlsx").rows() == result.table.rows()


def test_a_report_has_the_summary_figure_table_and_settings(hostile, tmp_path):
    hostile.save(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for part in (
        hostile.summary,
        "Plotly.newPlot",
        "<td>&lt;b&gt;x&lt;/b&gt;</td>",
        "<td>measure</td><td>Euclidean()</td>",
    ):
        assert part in page


def test_text_says_what_it_leaves_out():
    table = pl.DataFrame({"name": ["a", "b", "c"], "x": [1.5, None, 2], "wide": ["w" * 30] * 3})
    assert as_text(table, 2, width=30) == "name         x\na     1.500000\nb\n… and 1 more row and 1 more column."


def test_the_matrix_saves_as_npy_and_other_results_do_not(hostile, tmp_path):
    sm.distances([[0], [2]]).save(tmp_path / "m.npy")
    assert np.load(tmp_path / "m.npy").tolist() == [[0, 2], [2, 0]]
    with pytest.raises(sm.InputError, match=r"End it in \.csv"):
        hostile.save(tmp_path / "m.npy")


def test_a_result_crosses_processes_with_its_tables(hostile):
    again = pickle.loads(pickle.dumps(hostile))
    assert (repr(again), again.stats) == (repr(hostile), hostile.stats)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.csv"
    path.write_text("old")

    def write(error):
        with write_whole(path) as file:
            file.write(b"half")
            raise error

    with pytest.raises(KeyboardInterrupt):
        write(KeyboardInterrupt())
    with pytest.raises(sm.InputError, match=r"kept\.csv cannot be written: No space"):
        write(OSError(28, "No space left on device"))
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kept.csv", "old")]
