from datetime import date, datetime

import pytest

from seqmine.errors import InputError
from seqmine.io.reading import read

WIDE = "day,a,b,c\n1,1,2,3\n2,4,5,6\n"


def test_columns_account_for_everything(read_written, by_id):
    data = read_written(",When,x,ok,note\n0,2020-01-02,2,true,b\n1,2020-01-01,1,false,a\n")
    assert by_id(data) == {"x": [1, 2]}
    assert data.source.account == (
        "a series per column",
        'times from "When"',
        "rows sorted by time",
        'left out "column_1", "ok", "note"',
    )


def test_channels(read_written):
    data = read_written("t,x,y\n2,3,4\n1,1,2\n", name="walk.csv", layout="channels")
    assert (data.ids, data.channels, data["walk"].tolist()) == (("walk",), ("x", "y"), [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("columns", "ids"), [("a:c", "abc"), ("b:", "bc"), (" C, a", "ca"), (["b"], "b"), ("c,a:b", "cab")]
)
def test_picking_columns(read_written, columns, ids):
    assert read_written(WIDE, columns=columns).ids == tuple(ids)


def test_range_of_names_with_colons(read_written):
    assert read_written("id,9:00,9:30,10:00\na,1,2,3\n", columns="9:30:10:00")["a"].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("text", "options", "times"),
    [
        ("Year,x\n2001,1\n2000,2\n", {}, [2000, 2001]),
        ("Time (s);x\n0,5;1\n1,5;2\n", {}, [0.5, 1.5]),
        ("timestamp,x\n1700000000000000001,1\n1700000000000000002,2\n", {}, [1700000000000000001, 1700000000000000002]),
        ("date,x\n20200131,1\n", {}, [date(2020, 1, 31)]),
        ("year,month,x\n1999,12,1\n2000,1,2\n", {}, [date(1999, 12, 1), date(2000, 1, 1)]),
        ("Year,Month,x\n1999,Dec,1\n2000,May,2\n", {}, [date(1999, 12, 1), date(2000, 5, 1)]),
        ("year,month,day,hour,x\n61,1,2,3,1\n", {}, [datetime(1961, 1, 2, 3)]),
        ("Date,Time,x\n13/01/2020,9:30,1\n", {}, [datetime(2020, 1, 13, 9, 30)]),
        ("clock,x\n00:01:00,1\n00:01:30,2\n", {}, [60, 90]),
        ("on,x\n03/04/2024,1\n", {"date_format": "%m/%d/%Y"}, [date(2024, 3, 4)]),
        ("on,x\n2024w01d1,1\n", {"date_format": "%Gw%Vd%u"}, [date(2024, 1, 1)]),
        ("timestamp,x\n90,1\n", {"date_format": "%s"}, [datetime(1970, 1, 1, 0, 1, 30)]),
        ("x,depth\n1,20\n2,10\n", {"time": "DEPTH"}, [10, 20]),
    ],
)
def test_times(read_written, text, options, times):
    data = read_written(text, **options)
    assert (data.ids, data.times.values.tolist()) == (("x",), times)


def test_a_temperature_is_not_a_time(read_written):
    data = read_written("T,P\n20,1\n18,2\n21,3\n")
    assert (data.ids, data.times) == (("T", "P"), None)


def test_offsets_tell_repeated_clock_times_apart(read_written):
    times = read_written("time,x\n2020-10-25 02:30+02:00,1\n2020-10-25 02:30+01:00,2\n").times
    assert (times.zone, [time.hour for time in times.values.tolist()]) == ("CET", [0, 1])


def test_clock_change_keeps_every_reading_in_file_order(read_written):
    clocks = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]
    data = read_written("time,x\n" + "".join(f"2020-10-25 {clock},{n}\n" for n, clock in enumerate(clocks)))
    assert data["x"].tolist() == [0, 1, 3, 2, 4, 5]
    assert "kept 2 repeated times" in data.source.account


def test_a_stated_layout_allows_repeated_times(read_written):
    assert read_written("t,x\n1,1\n1,2\n2,3\n2,4\n", layout="columns")["x"].tolist() == [1, 2, 3, 4]


def test_ids_are_text(read_written):
    for name in ("id", "sku"):
        assert read_written(f"{name},a,b\n007,1,2\n7,1,2\n1.10,1,2\nNA,1,2\n").ids == ("007", "7", "1.10", "NA")
    assert read_written("a,k,b\n1,1.10,2\n1,1.1,2\n", id="K").ids == ("1.10", "1.1")


def test_absent_cells_shorten_and_empty_cells_are_gaps(read_written, by_id):
    data = read_written('id,2001,2002,2003\n"a,x",1\n\nb,1,,\nc,1,NA\nd,,2,3\n')
    assert by_id(data) == {"a,x": [1], "b": [1, None, None], "c": [1, None], "d": [None, 2, 3]}
    assert data.times_of(2).values.tolist() == [2001, 2002]


def test_labels_and_attributes(read_written, by_id):
    data = read_written("name,kind,zip,age,v1,v2\na,1,007,30,1,2\nb,2,010,,3,4\n", label="kind", columns="v1:v2")
    assert by_id(data) == {"a": [1, 2], "b": [3, 4]}
    assert data.attributes.to_dict(as_series=False) == {"label": ["1", "2"], "zip": ["007", "010"], "age": [30, None]}


@pytest.mark.parametrize(
    ("header", "times"), [("2002,2001", [2001, 2002]), ("2020-02-01,2020-01-01", [date(2020, 1, 1), date(2020, 2, 1)])]
)
def test_header_gives_the_times_and_the_values(read_written, by_id, header, times):
    data = read_written(f"firm,staff,{header}\na,9,2,1\nb,8,4,3\n")
    assert (by_id(data), data.times.values.tolist()) == ({"a": [1, 2], "b": [3, 4]}, times)
    assert data.attributes.columns == ["staff"]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("id,s1,s2\na,up,NA\nb,down,\n", {}, {"a": ["up", "NA"], "b": ["down"]}),
        ("id,s1,s2,s3\na,x,1,y\n", {"columns": "s1:s3"}, {"a": ["x", "1", "y"]}),
        ("id,s1,s2\na,01,1\n", {"kind": "symbols"}, {"a": ["01", "1"]}),
        ("x,up,down\ny,down\nz,up,up,up\n", {}, {"x": ["up", "down"], "y": ["down"], "z": ["up"] * 3}),
        ("a,b,c\nb,c,a\n", {"layout": "rows"}, {"0": ["a", "b", "c"], "1": ["b", "c", "a"]}),
        ("t,state\n2,off\n1,on\n", {"kind": "symbols"}, {"state": ["on", "off"]}),
        ("month,sales\nJan,1\nFeb,2\n", {}, {"sales": [1, 2]}),
        ("label,a,b\n1,1,2\n1,3,4\n", {}, {"0": [1, 2], "1": [3, 4]}),
        ("1,2\n3,4\n", {"layout": "columns"}, {"column_1": [1, 3], "column_2": [2, 4]}),
        ("1,2,3\n2,4,5\n", {"label": "column_1"}, {"0": [2, 3], "1": [4, 5]}),
        ("date,a,b\n2020-01-01,1,2\n", {"layout": "rows"}, {"2020-01-01": [1, 2]}),
        ("date,city,x\n2020-01-01,Oslo,1\n2020-01-02,Oslo,2\n", {}, {"x": [1, 2]}),
    ],
)
def test_layouts(read_written, by_id, text, options, expected):
    assert by_id(read_written(text, **options)) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,2\n3,4\n", {}, 'layout="rows"'),
        ("name,year,a,b\nx,2001,1,2\ny,2002,3,4\n", {}, 'layout="rows"'),
        ("on,x\n03/04/2024,1\n", {}, "line 2.*date_format"),
        ("date,x\n2020-01-01,1\n,2\n", {}, "line 3.*time is missing"),
        ("t,x\n1,1\nNA,2\n", {}, "line 3.*time is missing"),
        ("clock,x\n23:58,1\n23:59,1\n00:00,2\n", {}, "line 4.*next day"),
        ("id,a,b\nx,1,2\n,3,4\n", {}, "line 3.*id is missing"),
        ("id,a,b\nx,1,2\ny\n", {}, "line 3 has no values"),
        ("id,a,b,c\nx,1,oops,3\n", {}, 'column "b": "oops"'),
        ("id,a,b,c\nx,up,,down\n", {}, 'line 2, column "b" is empty'),
        ("id,age,a,b\nx,30,up,down\n", {}, "columns="),
        (WIDE, {"time": "dai"}, "no column"),
        (WIDE, {"columns": "a:z"}, 'no column "z"'),
        (WIDE, {"columns": "a,a"}, "twice"),
        (WIDE, {"columns": []}, "names no column"),
        (WIDE, {"columns": "day:b", "time": "day"}, "another role"),
        (WIDE, {"layout": "columns", "label": "a"}, "does not apply"),
        (WIDE, {"kind": "itemsets", "layout": "rows"}, "itemsets"),
        ("word\nup\nup\n", {}, 'kind="symbols"'),
        ("Ab,aB\n1,2\n", {"columns": "ab"}, "may mean"),
    ],
)
def test_refusals(read_written, text, options, message):
    with pytest.raises(InputError, match=message):
        read_written(text, **options)


@pytest.mark.parametrize(
    ("name", "count", "length", "first_id", "first_time", "first_value"),
    [
        ("ETTh1.csv", 7, 17_420, "HUFL", datetime(2016, 7, 1), 5.827000141143799),
        ("airline_passengers.csv", 1, 144, "value", 1949, 112),
        ("eeg_eye_state.csv", 14, 14_980, "AF3", None, 4329.23),
        ("irish_wind.csv", 12, 6574, "RPT", date(1961, 1, 1), 15.04),
        ("mitdb_100.csv.gz", 2, 650_000, "MLII", None, 995),
        ("nasdaq_composite_1971_2024.csv", 1, 13_983, "NASDAQCOM", date(1971, 2, 5), 100),
        ("sp500_close_wide_2012_2017.csv", 504, 1258, "AAL", date(2012, 8, 13), None),
        ("spellman.tsv", 6178, 77, "YAL001C", None, 0.15),
        ("sunspots_yearly.csv", 1, 289, "value", 1700, 5),
        ("vic_elec.csv", 2, 52_608, "Demand", datetime(2011, 12, 31, 13), 4382.825174),
    ],
)
def test_public_tables(real_data, by_id, name, count, length, first_id, first_time, first_value):
    data = read(real_data / "numeric" / name)
    assert (len(data), data.common_length, data.ids[0]) == (count, length, first_id)
    assert (data.times and data.times.values[0].item(), by_id(data.take([0]))[first_id][0]) == (first_time, first_value)


@pytest.mark.parametrize("columns", [None, "Jul.93:Jun.99"])
def test_public_careers(real_data, columns):
    data = read(real_data / "events/mvad.csv", columns=columns)
    assert (len(data), data.common_length, len(data.alphabet)) == (712, 72, 6)
    assert data["1"][1:3] == ["training", "employment"]
    assert data.attributes.row(0)[:2] == (0.33, "no")


def test_the_account_says_when_column_names_are_not_kept(read_written):
    data = read_written("company,jan,feb,mar\nA,1,2,3\nB,4,5,6\n")
    assert 'positions in place of the column names "jan" to "mar"' in data.source.account
