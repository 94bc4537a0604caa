from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from seqmine.data.columns import listed, readable
from seqmine.data.durations import duration
from seqmine.io.writing import save_table


@pytest.mark.parametrize(
    ("seconds", "exact", "rounded"),
    [
        (0, "0s", "0s"),
        (90, "1min 30s", "1min 30s"),
        (7199, "1h 59min 59s", "2h"),
        (183_600.25, "2d 3h 250ms", "2d 3h"),
    ],
)
def test_a_duration_is_written_as_options_take_it(seconds, exact, rounded):
    column = pl.Series([timedelta(seconds=seconds), None])
    assert readable(column).to_list() == [exact, None]
    assert readable(column, rounded=True).to_list() == [rounded, None]
    assert duration(exact, "length") == np.timedelta64(column[0])


def test_an_empty_column_keeps_its_type():
    assert listed(pl.Series([], dtype=pl.String), np.array([0])).dtype == pl.List(pl.String)


def test_patterns_and_waits_are_text_in_a_csv(tmp_path):
    hour = timedelta(hours=1)
    table = pl.DataFrame({"pattern": [[["=a", "b"], ["c"], ["d"]], [["c"]]], "waits": [[hour, -2 * hour], []]})
    save_table(table, tmp_path / "out.csv", "csv")
    assert (tmp_path / "out.csv").read_text() == 'pattern,waits\n\'=a + b -> c -> d,"1h, -2h"\nc,""\n'
